# RUN: %pytest %s
"""IREE's iree-opt, from a newer MLIR, and Debian's mlir-opt-19 work as --opt-tool."""

import shlex

import numpy as np
from harness import INPUTS_DIR, SINGLE_CALL, get_error, get_outputs, get_report, write_file
from iree.compiler.tools.binaries import find_tool

IREE_OPT = shlex.quote(find_tool("iree-opt"))
TENSOR = "tensor<8xf32>"
# MLIR 21 removed linalg.elemwise_unary.
OLD_MODEL = f"""#inner = loc("exp")
func.func @f(%x: {TENSOR}) -> {TENSOR} {{
  %empty = tensor.empty() : {TENSOR}
  %y = linalg.elemwise_unary {{fun = #linalg.unary_fn<exp>}} ins(%x : {TENSOR})
    outs(%empty : {TENSOR}) -> {TENSOR} loc(callsite(#inner at "block"))
  return %y : {TENSOR} loc("other")
}}"""


def test_the_hint_for_older_syntax_works():
    model = write_file("old.mlir", OLD_MODEL)
    assert "--opt-tool='OLD-MLIR-OPT --linalg-generalize-named-ops'" in get_error(model)
    tool = "--opt-tool=mlir-opt-19 --linalg-generalize-named-ops"
    outputs = get_outputs(model, tool, "--input=x=1")
    np.testing.assert_allclose(outputs["result0"], np.full(8, np.e), rtol=1e-6)
    nodes = get_report("--list-nodes", model, tool)["nodes"]
    assert (nodes[-1]["layer"], nodes[-1]["location"]) == ("block/exp", f"{model}:4:8")


def test_two_compilers_are_compared():
    report = get_report(
        *SINGLE_CALL,
        INPUTS_DIR / "matmul.mlir",
        f"--opt-tool={IREE_OPT} --linalg-generalize-named-ops",
        "--baseline-opt-tool=mlir-opt-19 --canonicalize",
    )
    assert report["comparisons"][0]["outputs"] == "match"


def test_a_tool_may_lower_a_dialect_that_has_an_importer():
    text = f"""func.func @f(%x: {TENSOR}) -> {TENSOR} {{
      %y = stablehlo.add %x, %x : {TENSOR}
      return %y : {TENSOR} }}"""
    tool = f"--opt-tool={IREE_OPT} --iree-stablehlo-input-transformation-pipeline"
    assert (get_outputs("-", tool, "--input=x=2", text=text)["result0"] == 4).all()
