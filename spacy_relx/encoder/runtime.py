"""Runs an exported graph with ONNX Runtime, which needs neither PyTorch nor the network."""

import os
from typing import Any

import numpy as np

from ..util.extras import require

# The names that stored graphs have for the token ids, the position ids and the attention mask.
INPUTS = ["ids", "positions", "sees"]


def open_session(graph: bytes) -> Any:
    runtime = require("onnxruntime")
    options = runtime.SessionOptions()
    options.log_severity_level = 3
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Without it, 8-bit products overflow on processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Runtime:
    """Runs an ONNX graph on the CPU.

    lacks_zero_points: whether the graph has format version 1, and must first be repaired.
    """

    def __init__(self, graph: bytes, lacks_zero_points: bool = False) -> None:
        self.graph, self.lacks_zero_points = graph, lacks_zero_points
        # A forked process has none of its parent's threads, so it opens a session of its own.
        self._sessions: dict[int, Any] = {}

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        if (process := os.getpid()) not in self._sessions:
            self._sessions[process] = open_session(self._usable_graph())
        return self._sessions[process].run(None, dict(zip(INPUTS, arrays, strict=True)))

    def _usable_graph(self) -> bytes:
        if not self.lacks_zero_points:
            return self.graph
        require("onnxruntime")  # it brings protobuf
        from .repair import with_zero_points

        return with_zero_points(self.graph)
