# RUN: %pytest %s
"""A script, pipeline or tool may lower the model to branches or to the LLVM dialect."""

import pytest
from harness import CPU_COUNT, SINGLE_CALL, get_error, get_results, get_stdout, write_file

# The first product is a temporary buffer, and the second updates an argument.
MODEL = """!t = tensor<8x8xf32>
func.func @f(%a: !t, %b: !t, %c: !t, %v: f32) -> (!t, f32) {
  %e = tensor.empty() : !t
  %z = linalg.fill ins(%v : f32) outs(%e : !t) -> !t
  %p = linalg.matmul ins(%a, %b : !t, !t) outs(%z : !t) -> !t
  %r = linalg.matmul ins(%p, %b : !t, !t) outs(%c : !t) -> !t
  return %r, %v : !t, f32
}"""
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
TO_CF = "convert-linalg-to-loops,convert-scf-to-cf"
TO_LLVM = f"{TO_CF},convert-to-llvm"
OPTIONS = [*SINGLE_CALL, "--instrument-nodes", "--no-roofline", "--node-depth=2"]


def make_option(kind, passes):
    if kind == "tool":
        return f"--opt-tool=mlir-opt '--pass-pipeline=builtin.module({passes})'"
    if kind == "pipeline":
        return f"--pass-pipeline={passes}"
    lines = ["module attributes {transform.with_named_sequence} {"]
    lines.append("transform.named_sequence @__transform_main(%m0: !op) {")
    for index, text in enumerate(passes.split(",")):
        name, _, flag = text.rstrip("}").partition("{")
        flags = f'with options = {{"{flag}" = true}}' if flag else ""
        lines.append(
            f'%m{index + 1} = transform.apply_registered_pass "{name}" {flags} to %m{index}'
            " : (!op) -> !op"
        )
    text = "\n".join([*lines, "transform.yield } }"]).replace("!op", "!transform.any_op")
    return f"--schedule={write_file('script.mlir', text)}"


@pytest.mark.parametrize("kind", ["script", "pipeline", "tool"])
@pytest.mark.parametrize("passes, reason", [(TO_CF, "`cf`"), (TO_LLVM, "LLVM dialect")])
def test_lowered_code_is_checked_and_timed(kind, passes, reason):
    option = make_option(kind, f"{BUFFERIZE},{passes}")
    [result] = get_results("-", option, *OPTIONS, "--input=v=0.5", text=MODEL)
    assert result["check"]["outputs"] == "match" and result["flops"] == 2 * 2 * 8**3
    assert len(result["nodes"]) == 1
    assert any("one node" in note and reason in note for note in result["notes"])
    has_leak = any("frees none" in note for note in result["notes"])
    assert has_leak == (passes == TO_LLVM)


@pytest.mark.parametrize(
    "passes",
    [
        f"symbol-privatize,{BUFFERIZE},drop-equivalent-buffer-results,{TO_LLVM}",
        f"{BUFFERIZE},convert-func-to-llvm",
        f"{BUFFERIZE},convert-linalg-to-parallel-loops,convert-scf-to-openmp,canonicalize,{TO_LLVM}",
    ],
    ids=["dropped-result", "partial", "openmp"],
)
def test_other_lowerings(passes):
    threads = f"--threads={min(CPU_COUNT, 2)}"
    [result] = get_results("-", make_option("pipeline", passes), threads, *SINGLE_CALL, text=MODEL)
    assert result["check"]["outputs"] == "match"
    if "openmp" in passes:
        assert not any("no parallel loop" in note for note in result["notes"])


def test_bare_pointers():
    text = """func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
      linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
      return
    }"""
    passes = f"{TO_CF},convert-func-to-llvm{{use-bare-ptr-memref-call-conv}},convert-to-llvm"
    [result] = get_results("-", f"--pass-pipeline={passes}", *SINGLE_CALL, text=text)
    assert result["check"]["outputs"] == "match"


def test_pipeline_is_named_and_checked():
    report = get_stdout("-", "--pass-pipeline=cse", *SINGLE_CALL, text=MODEL)
    assert "after cse" in report and "default without passes" in report
    # The first product loses its initial value.
    wrong = MODEL.replace("ins(%v : f32)", "ins(%zero : f32)").replace(
        "%e =", "%zero = arith.constant 0.0 : f32\n%e ="
    )
    passes = f"--pass-pipeline=builtin.module({BUFFERIZE},{TO_LLVM})"
    script = f"exec mlir-opt {write_file('wrong.mlir', wrong)} '{passes}' --mlir-print-op-generic"
    option = f"--opt-tool=sh {write_file('tool.sh', script)}"
    assert get_results("-", option, *SINGLE_CALL, text=MODEL, status=2)[0]["status"] == "wrong"


def test_stage_and_extract():
    option = make_option("script", f"{BUFFERIZE},{TO_LLVM}")
    text = get_stdout("-", option, "--emit=mlir", "--stage=scheduled", text=MODEL)
    assert "llvm.func @f(" in text and "bench.measure" not in text
    assert "lowered to one node" in get_error("-", option, "--extract=nodes", text=MODEL)


def test_state_is_refused():
    text = """memref.global "private" @count : memref<f32> = dense<0.0>
    func.func @f(%v: f32) {
      %count = memref.get_global @count : memref<f32>
      memref.store %v, %count[] : memref<f32>
      return
    }"""
    assert "mutable global @count" in get_error("-", "--pass-pipeline=convert-to-llvm", text=text)
