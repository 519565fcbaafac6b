"""Runs an exported graph with ONNX Runtime, which needs neither PyTorch nor the network."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..util.extras import require


def has_vnni() -> bool:
    """Return whether NumPy has found a processor that sums 8-bit products in 32 bits."""
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    return not {"AVX512_CLX", "AVX512_ICL"}.isdisjoint(found)


def open_session(graph: bytes | Path) -> Any:
    runtime = require("onnxruntime")
    options = runtime.SessionOptions()
    options.log_severity_level = 3
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not has_vnni():  # 8-bit products would overflow. The remedy halves their speed.
        options.add_session_config_entry("session.x64quantprecision", "1")
    return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Runtime:
    """Runs an ONNX graph, or the file of one, on the CPU.

    lacks_zero_points: whether the graph has format version 1, and must first be repaired.
    """

    def __init__(self, graph: bytes | Path, lacks_zero_points: bool = False) -> None:
        self.graph, self.lacks_zero_points = graph, lacks_zero_points
        # A forked process has none of its parent's threads, so it opens a session of its own.
        self._sessions: dict[int, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, (self.graph, self.lacks_zero_points)

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        if (process := os.getpid()) not in self._sessions:
            self._sessions[process] = open_session(self._usable_graph())
        session = self._sessions[process]
        names = (each.name for each in session.get_inputs())
        return session.run(None, dict(zip(names, arrays, strict=True)))

    def _usable_graph(self) -> bytes | Path:
        if isinstance(self.graph, Path) or not self.lacks_zero_points:
            return self.graph
        require("onnxruntime")  # it brings protobuf
        from .repair import with_zero_points

        return with_zero_points(self.graph)
