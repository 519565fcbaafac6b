"""Exports a PyTorch model as an ONNX graph with 8-bit weights.

ONNX Runtime's own quantizer scales a whole batch at once, so a pair's vectors would depend on its
batch, and a few large channels cost the rest their precision. Here each token has its own scale,
and those channels are first scaled into the weights (SmoothQuant; Xiao et al., 2023).
"""

import io
import warnings
from typing import Any

import numpy as np

from ..util.extras import require
from .masked_lm import MaskedLM
from .runtime import INPUTS, open_session

ZERO_POINT = 128


def export(masked_lm: MaskedLM) -> bytes:
    """Return the model's body, without its head, as a quantized ONNX graph."""
    torch = require("torch")
    module = torch.nn.Module()
    module.model, module.forward = masked_lm.model.base_model, masked_lm.forward
    axes = {
        name: dict(enumerate(("rows", "tokens", "tokens")[: a.ndim]))
        for name, a in zip(INPUTS, masked_lm.probe, strict=True)
    }
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"):
        arguments = tuple(map(torch.from_numpy, masked_lm.probe))
        torch.onnx.export(
            module.eval(),
            arguments,
            file,
            input_names=INPUTS,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        graph = require("onnx").load_from_string(file.getvalue())
    return quantize(graph, masked_lm.probe)


def quantize(model: Any, probe: tuple[np.ndarray, ...]) -> bytes:
    """Return the ONNX model with 8-bit matrix products and half-precision embeddings.

    probe: inputs on which to measure how large each channel gets.
    """
    onnx, graph = require("onnx"), model.graph
    weights = {each.name: each for each in graph.initializer}
    tables = {name for name, each in weights.items() if len(each.dims) == 2}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    peaks = _peaks(model, list(dict.fromkeys(node.input[0] for node in products)), probe)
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
        matrix = matrix / self.arrays[f"{x}/even"][:, None]
        self.arrays[f"{y}/steps"] = steps = abs(matrix).max(axis=0).clip(1e-12) / 127
        self.arrays[f"{y}/weights"] = np.round(matrix / steps).astype("i1")
        # The weights' zero points are optional, but some ONNX Runtimes abort without them.
        self.arrays[f"{y}/zeros"] = np.zeros(len(steps), "i1")
        inputs = [f"{x}/bytes", f"{y}/weights", "step", f"{y}/steps", "zero", f"{y}/zeros"]
        self._add("MatMulIntegerToFloat", inputs, f"{y}/unit", domain="com.microsoft")
        self._add("Mul", [f"{y}/unit", f"{x}/peak"], y)

    def add_embedding(self, lookup: Any, table: np.ndarray) -> None:
        """Replace a look-up by one in a half-precision copy of its table."""
        (name, ids), y = lookup.input, lookup.output[0]
        self.arrays[f"{name}/half"] = table.astype("f2")
        self._add("Gather", [f"{name}/half", ids], f"{y}/half")
        self._add("Cast", [f"{y}/half"], y, to=self.onnx.TensorProto.FLOAT)

    def _quantize_input(self, x: str, peaks: np.ndarray) -> None:
        """Even out the channels of x, scale each token to [-1, 1], and round it to bytes."""
        self.arrays[f"{x}/even"] = 1 / np.sqrt(peaks.clip(np.median(peaks) + 1e-6))
        self._add("Mul", [x, f"{x}/even"], f"{x}/evened")
        self._add("Abs", [f"{x}/evened"], f"{x}/size")
        self._add("ReduceMax", [f"{x}/size"], f"{x}/peak", axes=[-1])
        self._add("Div", [f"{x}/evened", f"{x}/peak"], f"{x}/unit")
        self._add("QuantizeLinear", [f"{x}/unit", "step", "zero"], f"{x}/bytes")

    def _add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> None:
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [output], **attributes))


def _peaks(model: Any, names: list[str], probe: tuple[np.ndarray, ...]) -> dict[str, np.ndarray]:
    """Return the greatest absolute value of each channel of the named tensors, on the probe."""
    n_outputs = len(model.graph.output)
    model.graph.output.extend(require("onnx").ValueInfoProto(name=name) for name in names)
    values = open_session(model.SerializeToString()).run(
        names, dict(zip(INPUTS, probe, strict=True))
    )
    del model.graph.output[n_outputs:]
    return {
        name: abs(v).reshape(-1, v.shape[-1]).max(axis=0)
        for name, v in zip(names, values, strict=True)
    }
