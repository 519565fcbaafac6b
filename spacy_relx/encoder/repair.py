"""Migrates the graph of an encoder that was saved in format version 1.

Its 8-bit products have no zero point for their weights. ONNX Runtime 1.20 to 1.29 aborts the
process over that on an x86 processor without VNNI. A deployed pipeline need not have the `onnx`
package, so the graph is edited with protobuf, which ONNX Runtime depends on.
"""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory, text_format  # type: ignore[import-untyped]

_INT8 = 3
# The part of onnx.proto that is needed here. Protobuf keeps the other fields as they are.
_SCHEMA = """
name: "relx_onnx.proto"
message_type { name: "Model" field { name: "graph" number: 7 type_name: "Graph" } }
message_type {
  name: "Graph"
  field { name: "node" number: 1 type_name: "Node" label: LABEL_REPEATED }
  field { name: "initializer" number: 5 type_name: "Tensor" label: LABEL_REPEATED }
}
message_type {
  name: "Node"
  field { name: "input" number: 1 type: TYPE_STRING label: LABEL_REPEATED }
  field { name: "op_type" number: 4 type: TYPE_STRING }
}
message_type {
  name: "Tensor"
  field { name: "dims" number: 1 type: TYPE_INT64 label: LABEL_REPEATED }
  field { name: "data_type" number: 2 type: TYPE_INT32 }
  field { name: "name" number: 8 type: TYPE_STRING }
  field { name: "raw_data" number: 9 type: TYPE_BYTES }
}
"""


def with_zero_points(graph: bytes) -> bytes:
    """Give each 8-bit product a zero point of 0 for each column of its weights."""
    schema = text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto())
    model: Any = message_factory.GetMessages([schema])["Model"].FromString(graph)
    shapes = {tensor.name: list(tensor.dims) for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "MatMulIntegerToFloat":
            name, width = f"{node.input[1]}/zeros", shapes[node.input[1]][-1]
            model.graph.initializer.add(
                name=name, dims=[width], data_type=_INT8, raw_data=bytes(width)
            )
            node.input.append(name)
    return model.SerializeToString()
