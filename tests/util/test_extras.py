import os
import subprocess
import sys

import pytest

from spacy_relx import RelxError
from spacy_relx.util.extras import require

RUN_A_GRAPH = """
from onnx import TensorProto, helper
from spacy_relx.encoder.runtime import open_session

x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
graph = helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "negate", [x], [y])
model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
print(open_session(model.SerializeToString()).run(None, {"x": [2.0]})[0][0])
"""


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(RelxError, match=r'pip install "spacy-relx\[kernels\]"'):
        require("numba")


def test_onnx_runtime_keeps_no_telemetry_to_send(tmp_path):
    variables = {key: value for key, value in os.environ.items() if not key.startswith("ORT_")}
    variables |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", RUN_A_GRAPH], env=variables, text=True)
    assert float(output) == -2 and not list(tmp_path.rglob(".onnxruntime"))
