"""Exports a PyTorch model as an ONNX graph with 8-bit weights.

ONNX Runtime's own quantizer scales a whole batch at once, so a pair's vectors would depend on its
batch, and a few large channels cost the rest their precision. Here each token has its own scale.
The largest channels stay in floating point (Dettmers et al., 2022), and the other large ones are
scaled into the weights (SmoothQuant; Xiao et al., 2023).
"""

import tempfile
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError
from ..util.extras import require
from .runtime import open_session

# Raise it when the same model would give another graph.
EXPORT_VERSION = 1
#: A text on which to trace a model, and to measure how large its channels get.
PROBE_TEXT = (
    "In 2019 Mira Voss, a chemist from Oslo, founded Quillon Labs. The wine was poured (slowly) "
    "into two bottles; it cost $40!"
)
ZERO_POINT = 128
# Of an input's channels, at most so many are outliers: those this much larger than the median one.
MAX_OUTLIERS, OUTLIER_SIZE = 16, 12


def export(
    model: Any, forward: Callable[..., Any], probe: Mapping[str, np.ndarray], where: object
) -> bytes:
    """Trace a function of a PyTorch model, and return it as a quantized ONNX graph.

    probe: an example of each argument, by the name that it is to have. Its first axis is for the
        rows of a batch, and any other for their tokens.
    where: what an error should call the model.
    """
    torch = require("torch")
    module = torch.nn.Module()
    module.model, module.forward = model, forward
    axes = {
        name: dict(enumerate(("rows", "tokens", "tokens")[: array.ndim]))
        for name, array in probe.items()
    }
    # A file, as PyTorch would otherwise hold two more copies of the weights.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        try:
            torch.onnx.export(
                module.eval(),
                tuple(map(torch.from_numpy, probe.values())),
                path,
                input_names=list(probe),
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
            return _quantized(path, probe)
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"This model cannot be converted to ONNX: {error}", where) from None


def _quantized(path: Path, probe: Mapping[str, np.ndarray]) -> bytes:
    """Return an ONNX file's model with 8-bit matrix products and half-precision embeddings."""
    onnx = require("onnx")
    model = onnx.load(path)
    graph = model.graph
    weights = {each.name: each for each in graph.initializer}
    tables = {name for name, each in weights.items() if len(each.dims) == 2}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in tables]
    peaks = _peaks(model, list(dict.fromkeys(node.input[0] for node in products)), probe, path)
    new = _GraphBuilder(onnx)
    for node in graph.node:
        if node in products:
            x, matrix = node.input[0], onnx.numpy_helper.to_array(weights[node.input[1]])
            new.add_product(x, peaks[x], matrix, node.output[0])
        elif node.op_type == "Gather" and node.input[0] in tables:
            new.add_embedding(node, onnx.numpy_helper.to_array(weights[node.input[0]]))
        else:
            new.nodes.append(node)
    used = {name for node in new.nodes for name in node.input}
    kept = [each for name, each in weights.items() if name in used]
    kept += [onnx.numpy_helper.from_array(array, name) for name, array in new.arrays.items()]
    small = onnx.helper.make_graph(new.nodes, graph.name, graph.input, graph.output, kept)
    opsets = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    quantized = onnx.helper.make_model(small, opset_imports=opsets, ir_version=model.ir_version)
    return quantized.SerializeToString()


class _GraphBuilder:
    """Collects the nodes of the quantized graph, and the constant arrays that they add."""

    def __init__(self, onnx: Any) -> None:
        self.onnx = onnx
        self.nodes: list[Any] = []
        self.arrays: dict[str, np.ndarray] = {
            "step": np.array(1 / 127, "f4"),
            "zero": np.array(ZERO_POINT, "u1"),
        }

    def add_product(self, x: str, peaks: np.ndarray, matrix: np.ndarray, y: str) -> None:
        """Compute y = x @ matrix in 8 bits, with a scale for each token and for each column."""
        if f"{x}/even" not in self.arrays:  # a query, a key and a value share their input
            self._quantize_input(x, peaks)
        even, outliers = self.arrays[f"{x}/even"][:, None], _outliers(peaks)
        if len(outliers):
            self.arrays[f"{y}/exact_weights"] = matrix[outliers]
            self._add("MatMul", [f"{x}/outliers", f"{y}/exact_weights"], f"{y}/exact")
        matrix = np.divide(matrix, even, out=np.zeros_like(matrix), where=even > 0)
        self.arrays[f"{y}/steps"] = steps = abs(matrix).max(axis=0).clip(1e-12) / 127
        self.arrays[f"{y}/weights"] = np.round(matrix / steps).astype("i1")
        # The weights' zero points are optional, but some ONNX Runtimes abort without them.
        self.arrays[f"{y}/zeros"] = np.zeros(len(steps), "i1")
        inputs = [f"{x}/bytes", f"{y}/weights", "step", f"{y}/steps", "zero", f"{y}/zeros"]
        self._add("MatMulIntegerToFloat", inputs, f"{y}/unit", domain="com.microsoft")
        self._add("Mul", [f"{y}/unit", f"{x}/peak"], f"{y}/rounded" if len(outliers) else y)
        if len(outliers):
            self._add("Add", [f"{y}/rounded", f"{y}/exact"], y)

    def add_embedding(self, lookup: Any, table: np.ndarray) -> None:
        """Replace a look-up by one in a half-precision copy of its table."""
        (name, ids), y = lookup.input, lookup.output[0]
        self.arrays[f"{name}/half"] = table.astype("f2")
        self._add("Gather", [f"{name}/half", ids], f"{y}/half")
        self._add("Cast", [f"{y}/half"], y, to=self.onnx.TensorProto.FLOAT)

    def _quantize_input(self, x: str, peaks: np.ndarray) -> None:
        """Set the outliers aside, even out the other channels, and round each token to bytes."""
        self.arrays[f"{x}/even"] = even = 1 / np.sqrt(peaks.clip(np.median(peaks) + 1e-6))
        if len(outliers := _outliers(peaks)):
            even[outliers], self.arrays[f"{x}/channels"] = 0, outliers
            self._add("Gather", [x, f"{x}/channels"], f"{x}/outliers", axis=-1)
        self._add("Mul", [x, f"{x}/even"], f"{x}/evened")
        self._add("Abs", [f"{x}/evened"], f"{x}/size")
        self._add("ReduceMax", [f"{x}/size"], f"{x}/peak", axes=[-1])
        self._add("Div", [f"{x}/evened", f"{x}/peak"], f"{x}/unit")
        self._add("QuantizeLinear", [f"{x}/unit", "step", "zero"], f"{x}/bytes")

    def _add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> None:
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [output], **attributes))


def _outliers(peaks: np.ndarray) -> np.ndarray:
    """Return the channels that are so large that even the rounding of their weights would show."""
    largest = np.argsort(-peaks)[:MAX_OUTLIERS]
    return largest[peaks[largest] > OUTLIER_SIZE * np.median(peaks)]


def _peaks(
    model: Any, names: list[str], probe: Mapping[str, np.ndarray], path: Path
) -> dict[str, np.ndarray]:
    """Return the greatest absolute value of each channel of the named tensors, on the probe.

    path: a file that may be overwritten.
    """
    onnx, n_outputs = require("onnx"), len(model.graph.output)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    onnx.save(model, path)
    values = open_session(path).run(names, dict(probe))
    del model.graph.output[n_outputs:]
    return {
        name: abs(v).reshape(-1, v.shape[-1]).max(axis=0)
        for name, v in zip(names, values, strict=True)
    }
