# RUN: %pytest %s
"""`--node-schedule` changes only the selected nodes, and `--extract --stage=source` inverts it."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import (
    SINGLE_CALL,
    assert_close,
    get_error,
    get_outputs,
    get_report,
    get_stdout,
    make_script,
    write_file,
)

WEIGHT = np.random.default_rng(0).uniform(-1, 1, (20, 24)).astype("f4")
# The matmul on line 8 has a transposed constant, and shares its fill with the one on line 9.
MODEL = f"""func.func @f(%x: tensor<16x24xf32>, %w: tensor<20x20xf32>) -> tensor<16x20xf32> {{
  %zero = arith.constant 0.0 : f32
  %weight = arith.constant dense<"0x{WEIGHT.tobytes().hex()}"> : tensor<20x24xf32>
  %e0 = tensor.empty() : tensor<24x20xf32>  %e1 = tensor.empty() : !out
  %t = linalg.transpose ins(%weight : tensor<20x24xf32>) outs(%e0 : !rhs) permutation = [1, 0]
  %init = linalg.fill ins(%zero : f32) outs(%e1 : !out) -> !out
  %exp = math.exp %x : tensor<16x24xf32>
  %a = linalg.matmul ins(%exp, %t : tensor<16x24xf32>, !rhs) outs(%init : !out) -> !out
  %b = linalg.matmul ins(%a, %w : !out, tensor<20x20xf32>) outs(%init : !out) -> !out loc("second")
  %c = linalg.matmul ins(%a, %w : !out, tensor<20x20xf32>) outs(%b : !out) -> !out
  %d = math.tanh %c : !out
  return %d : !out
}}""".replace("!out", "tensor<16x20xf32>").replace("!rhs", "tensor<24x20xf32>")
MATCH = '%op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op\n'
TILE = MATCH + (
    "%tiled, %loop = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)\n"
)
PACK = MATCH + (
    "%packed = transform.structured.pack %op packed_sizes = [4, 8, 0]"
    ' : (!op) -> !transform.op<"linalg.generic">\n'
)
BUFFERIZE = """%bufferized = transform.bufferization.one_shot_bufferize
  layout{IdentityLayoutMap} %root {bufferize_function_boundaries = true} : (!op) -> !op"""


@pytest.fixture(autouse=True)
def files():
    write_file("model.mlir", MODEL)
    write_file("tile.mlir", make_script(TILE))
    write_file("pack.mlir", make_script(PACK))


def list_nodes(*options):
    nodes = get_report("model.mlir", "--list-nodes", *options)["nodes"]
    return [(node["name"], int(node["location"].split(":")[1])) for node in nodes]


def get_node_code(*options):
    """Returns the LLVM IR of the nodes on lines 7 and 9, without their ids."""
    text = get_stdout("model.mlir", "--emit=llvm", "--nodes=line:7,line:9", *options)
    return re.sub(r"node\d+", "node", text)


def test_other_nodes_keep_their_code():
    code = get_node_code()
    assert code.count("define ") >= 2
    assert get_node_code("--node-schedule=line:8=pack.mlir") == code
    assert get_node_code("--node-schedule=line:9=tile.mlir") != code


def test_unchanged_epilogue_is_still_vectorized():
    options = ["--emit=mlir", "--stage=scheduled", "--node-schedule=line:10=tile.mlir"]
    text = get_stdout("model.mlir", *options)
    assert re.search(r"math.tanh .*vector<", text) and not re.search(r"math.tanh .*: f32", text)


def test_outputs_are_unchanged():
    write_file("bufferize.mlir", make_script(TILE + BUFFERIZE).replace("readonly", "consumed"))
    expected = get_outputs("model.mlir", "--schedule=none")
    for options in (
        ["--node-schedule=*matmul*=pack.mlir"],
        ["--node-schedule=layer:second=pack.mlir", "--node-schedule=line:8,line:10=bufferize.mlir"],
    ):
        assert_close(get_outputs("model.mlir", "--no-check", *options), expected, 1e-4)


def test_packing_has_rows_unless_it_is_constant():
    def count_packs(line):
        nodes = list_nodes(f"--node-schedule=line:{line}=pack.mlir")
        assert ("linalg.unpack", line) in nodes and ("linalg.matmul", line) in nodes
        assert not any("transpose" in name for name, _ in nodes)
        return nodes.count(("linalg.pack", line))

    assert count_packs(8) == count_packs(9) - 1 > 0


def test_split_reduction_has_two_rows_and_a_peeled_loop_one():
    split = """%a, %b, %c, %d = transform.structured.split_reduction %op
      {split_factor = 4, insert_split_dimension = 2} : (!op) -> (!op, !op, !op, !op)"""
    peel = """%for = transform.cast %loop : !op to !transform.op<"scf.for">
      %main, %rest = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!op, !op)"""
    for body, row_count in [(MATCH + split, 2), (TILE.replace("[4]", "[6]") + peel, 1)]:
        write_file("script.mlir", make_script(body))
        nodes = list_nodes("--node-schedule=line:9=script.mlir", "--nodes=line:9")
        assert sum(name.startswith("linalg.matmul") for name, _ in nodes) == row_count


def test_extracted_source_has_its_fill_and_constant():
    [path] = get_stdout("model.mlir", "--nodes=line:8", "--extract=ops", "--stage=source").split()
    text = Path(path).read_text()
    assert text.count("linalg.matmul ins") == 1 and "linalg.fill" in text
    assert re.search(r"@node\d+\(%arg0: tensor<16x24xf32>\)", text)
    inputs = np.random.default_rng(1).uniform(-1, 1, (16, 24)).astype("f4")
    np.save("x.npy", inputs)
    outputs = get_outputs(path, "--schedule=pack.mlir", "--input=arg0=@x.npy", "--no-check")
    assert_close(outputs, {"result0": inputs @ WEIGHT.T})


def test_sweep_against_the_default_schedule():
    knob = '%size = transform.tune.knob<"rows"> options = [2, 4] -> !size\n'
    tile = TILE.replace("[4] : (!op)", "[%size] : (!op, !size)")
    write_file("knob.mlir", make_script(knob + tile))
    options = ["--node-schedule=line:8=knob.mlir", "--baseline-schedule=default", *SINGLE_CALL]
    report = get_report("model.mlir", *options, "--param=rows=2,4")
    assert [comparison["outputs"] for comparison in report["comparisons"]] == ["match"] * 2
    assert [result["schedule"] for result in report["results"]] == [
        "default",
        *["default with line:8=knob.mlir"] * 2,
    ]
    assert "no schedule has" in get_error("model.mlir", *options, "--param=columns=2")
    no_match = ["--node-schedule=line:99=knob.mlir", "--param=rows=2,4"]
    assert get_error("model.mlir", *no_match).count("no node matches") == 1


@pytest.mark.parametrize(
    "model",
    [
        """func.func @f(%a: tensor<?x24xf32>, %b: tensor<24x24xf32>) -> tensor<?x24xf32> {
          %c0 = arith.constant 0 : index
          %zero = arith.constant 0.0 : f32
          %exp = math.exp %a : tensor<?x24xf32>
          %rows = tensor.dim %exp, %c0 : tensor<?x24xf32>
          %e = tensor.empty(%rows) : tensor<?x24xf32>
          %init = linalg.fill ins(%zero : f32) outs(%e : tensor<?x24xf32>) -> tensor<?x24xf32>
          %c = linalg.matmul ins(%exp, %b : tensor<?x24xf32>, tensor<24x24xf32>)
            outs(%init : tensor<?x24xf32>) -> tensor<?x24xf32>
          return %c : tensor<?x24xf32>
        }""",
        """func.func @f(%a: memref<8x8xf32>, %c: memref<8x8xf32>) {
          affine.for %i = 0 to 2 {
            linalg.matmul ins(%a, %a : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
          }
          return
        }""",
        """func.func @f(%a: tensor<8x16xf32>, %c: tensor<8x8xf32>)
            -> (tensor<8x8xf32>, tensor<8x8xf32>) {
          %s = tensor.extract_slice %a[0, 3][8, 8][1, 1] : tensor<8x16xf32> to tensor<8x8xf32>
          %r = linalg.matmul ins(%s, %c : tensor<8x8xf32>, tensor<8x8xf32>)
            outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
          %sum = arith.addf %c, %s : tensor<8x8xf32>
          return %r, %sum : tensor<8x8xf32>, tensor<8x8xf32>
        }""",
    ],
    ids=["dynamic", "memrefs-in-a-loop", "slice-and-live-init"],
)
def test_operand_forms(model):
    write_file("model.mlir", model)
    options = ["--dim=all=12"] if "?" in model else []
    actual = get_outputs("model.mlir", "--node-schedule=*matmul=tile.mlir", "--no-check", *options)
    assert_close(actual, get_outputs("model.mlir", "--schedule=none", *options))


def test_node_schedule_on_a_gpu():
    forall = """%tiled, %blocks = transform.structured.tile_using_forall %op tile_sizes [4]
      (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)"""
    write_file("blocks.mlir", make_script(MATCH + forall))
    options = ["--device=cuda", "--node-schedule=line:8=blocks.mlir", "--nodes=line:8,line:9"]
    [result] = get_report("model.mlir", *options, *SINGLE_CALL, "--no-roofline")["results"]
    assert result["check"]["outputs"] == "match"
    [scheduled, _] = [node for node in result["nodes"] if node["kind"] == "linalg.matmul"]
    assert scheduled["launches"][0]["grid"] == [4, 1, 1]


def test_library_and_entry_point():
    library = make_script(TILE).replace("__transform_main", "tile")
    write_file("library.mlir", library)
    write_file(
        "script.mlir",
        make_script("transform.include @tile failures(propagate) (%root) : (!op) -> ()").replace(
            "transform.named_sequence",
            "transform.named_sequence private @tile(!transform.any_op {transform.readonly})\n"
            "transform.named_sequence",
        ),
    )
    emit = ["model.mlir", "--emit=mlir", "--stage=scheduled"]
    expected = get_stdout(*emit, "--schedule=tile.mlir")
    assert "scf.for" in expected
    assert (
        get_stdout(*emit, "--schedule=script.mlir", "--schedule-library=library.mlir") == expected
    )
    assert get_stdout(*emit, "--schedule=library.mlir", "--schedule-entry=tile") == expected
    error = get_error(*emit, "--schedule=library.mlir", "--schedule-entry=other")
    assert re.search(r"library.mlir:\d+:\d+: error: .*no such named sequence; it has tile", error)
    assert "require a transform script" in get_error("model.mlir", "--schedule-entry=tile")


def test_errors_are_located():
    write_file("bad.mlir", make_script(TILE.replace("linalg.matmul", "func.return")))
    for options, pattern in [
        (["line:2=tile.mlir"], r"model.mlir:1:1: error: no node matches `line:2`"),
        (["line:8=bad.mlir"], r"(?s)bad.mlir:4:\d+: error.*model.mlir:8:8: error: cannot apply"),
        (["line:8=tile.mlir", "*matmul*=pack.mlir"], r"model.mlir:8:8: error: .* selected by"),
        (["tile.mlir"], "expected SELECTOR=FILE"),
    ]:
        arguments = [f"--node-schedule={option}" for option in options]
        assert re.search(pattern, get_error("model.mlir", *arguments))
