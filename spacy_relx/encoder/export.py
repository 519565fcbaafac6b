"""From PyTorch to an ONNX graph with 8-bit weights.

ONNX Runtime's own quantizer scales a whole batch at once, so a pair's vectors would depend on its
batch, and a few large channels cost the rest their precision. Here each token has its own scale,
and those channels are first moved into the weights (Xiao et al., 2023).
"""

import io
import warnings
from typing import Any

import numpy as np

from ..util.extras import require
from .runtime import INPUTS, open_session
from .source import Source

ZERO_POINT = 128


def export(source: Source) -> bytes:
    torch = require("torch")
    module = torch.nn.Module()
    module.model, module.forward = source.model.base_model, source.forward
    axes = {
        name: dict(enumerate(("rows", "tokens", "tokens")[: a.ndim]))
        for name, a in zip(INPUTS, source.probe, strict=True)
    }
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"):
        arguments = tuple(map(torch.from_numpy, source.probe))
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
    return quantize(graph, source.probe)


def quantize(model: Any, probe: tuple[np.ndarray, ...]) -> bytes:
    onnx = require("onnx")
    graph, make = model.graph, onnx.helper.make_node
    weights = {each.name: each for each in graph.initializer}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    peaks = _peaks(model, list(dict.fromkeys(node.input[0] for node in products)), probe)
    added: dict[str, np.ndarray] = {
        "step": np.array(1 / 127, "f4"),
        "zero": np.array(ZERO_POINT, "u1"),
    }
    nodes = []
    for node in graph.node:
        if node in products:
            (x, w), y = node.input, node.output[0]
            if f"{x}/even" not in added:
                added[f"{x}/even"] = 1 / np.sqrt(peaks[x].clip(np.median(peaks[x]) + 1e-6))
                nodes += [
                    make("Mul", [x, f"{x}/even"], [f"{x}/evened"]),
                    make("Abs", [f"{x}/evened"], [f"{x}/size"]),
                    make("ReduceMax", [f"{x}/size"], [f"{x}/peak"], axes=[-1]),
                    make("Div", [f"{x}/evened", f"{x}/peak"], [f"{x}/unit"]),
                    make("QuantizeLinear", [f"{x}/unit", "step", "zero"], [f"{x}/bytes"]),
                ]
            matrix = onnx.numpy_helper.to_array(weights[w]) / added[f"{x}/even"][:, None]
            added[f"{y}/steps"] = steps = abs(matrix).max(axis=0).clip(1e-12) / 127
            added[f"{y}/weights"] = np.round(matrix / steps).astype("i1")
            # The weights' zero points are optional, but some ONNX Runtimes abort without them.
            added[f"{y}/zeros"] = np.zeros(len(steps), "i1")
            inputs = [f"{x}/bytes", f"{y}/weights", "step", f"{y}/steps", "zero", f"{y}/zeros"]
            nodes.append(
                make("MatMulIntegerToFloat", inputs, [f"{y}/unit"], domain="com.microsoft")
            )
            nodes.append(make("Mul", [f"{y}/unit", f"{x}/peak"], [y]))
        elif (
            node.op_type == "Gather"
            and len(getattr(weights.get(table := node.input[0]), "dims", ())) == 2
        ):
            added[f"{table}/half"] = onnx.numpy_helper.to_array(weights[table]).astype("f2")
            nodes.append(
                make("Gather", [f"{table}/half", node.input[1]], [half := f"{node.output[0]}/half"])
            )
            nodes.append(make("Cast", [half], node.output, to=onnx.TensorProto.FLOAT))
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [each for name, each in weights.items() if name in used]
    kept += [onnx.numpy_helper.from_array(array, name) for name, array in added.items()]
    small = onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, kept)
    opsets = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(
        small, opset_imports=opsets, ir_version=model.ir_version
    ).SerializeToString()


def _peaks(model: Any, names: list[str], probe: tuple[np.ndarray, ...]) -> dict[str, np.ndarray]:
    """The greatest size of each channel of these values, on the probe."""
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
