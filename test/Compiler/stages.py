# RUN: %pytest %s
"""`--emit` and `--extract` write the IR of `--stage`, for the nodes of `--nodes`."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import assert_close, get_error, get_outputs, get_report, get_stdout, write_file

WEIGHT = np.random.default_rng(0).uniform(-1, 1, (64, 64)).astype("f4").tobytes().hex()
MODEL = f"""func.func @f(%x: !tensor) -> !tensor {{
  %weight = arith.constant dense_resource<weight> : !tensor
  %exp = math.exp %x : !tensor
  %product = linalg.matmul ins(%exp, %weight : !tensor, !tensor) outs(%x : !tensor) -> !tensor
  return %product : !tensor
}}
{{-# dialect_resources: {{ builtin: {{ weight: "0x04000000{WEIGHT}" }} }} #-}}
""".replace("!tensor", "tensor<64x64xf32>")
MARKERS = {
    "source": r"linalg.matmul ins.*tensor",
    "bufferized": r"linalg.\w+ .*memref",
    "scheduled": r"vector<",
    "instrumented": r"bench.measure",
}


@pytest.fixture(autouse=True)
def model():
    write_file("model.mlir", MODEL)


@pytest.mark.parametrize("stage", MARKERS)
def test_stage_of_the_model_and_of_a_node(stage):
    whole = get_stdout("model.mlir", "--emit=mlir", f"--stage={stage}")
    node = get_stdout("model.mlir", "--emit=mlir", f"--stage={stage}", "--nodes=line:4")
    for text in (whole, node):
        assert re.search(MARKERS[stage], text) and not re.search(r"\w{4096}", text)
        assert ("bench.measure" in text) == (stage == "instrumented")
    assert "math.exp" not in node and len(node) < len(whole)


def test_extracted_stages_compute_the_same():
    outputs = []
    for stage in ("source", "bufferized", "scheduled"):
        extract = ["--nodes=line:4", f"--extract={stage}", f"--stage={stage}"]
        [path] = get_stdout("model.mlir", *extract).split()
        assert re.search(MARKERS[stage], Path(path).read_text())
        [output] = get_outputs(path, "--fill=ones").values()
        outputs.append({"product": output})
    assert_close(outputs[1], outputs[0])
    assert_close(outputs[2], outputs[0])


def test_code_has_only_the_selected_nodes():
    [node] = get_report("model.mlir", "--list-nodes", "--nodes=*matmul*")["nodes"]
    select = f"--nodes={node['id']}"
    functions = re.findall(r"define .*@(\S+)\(", get_stdout("model.mlir", "--emit=llvm", select))
    assert functions == [f"node{node['id']}"]
    assert f"\nnode{node['id']}:" in get_stdout("model.mlir", "--emit=asm", select)
    ptx = get_stdout("model.mlir", "--emit=ptx", "--device=cuda", "--nodes=*matmul*")
    assert ptx.count(".entry") == 1


def test_weights_are_elided_only_on_request():
    weight_definition = r"@bench.weight\d+ = .*constant \[16384 x i8\] c"
    assert re.search(weight_definition, get_stdout("model.mlir", "--emit=llvm"))
    elided = get_stdout("model.mlir", "--emit=llvm", "--stage=instrumented")
    assert not re.search(weight_definition, elided)
    assert "only --stage=instrumented" in get_error("model.mlir", "--emit=asm", "--stage=source")
