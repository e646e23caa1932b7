# RUN: %pytest %s
"""A reordered reduction passes the output check; a wrong element or access fails it."""

import numpy as np
from harness import INPUTS_DIR, SINGLE_CALL, get_report, make_script, run_bench_opt, write_file


def compare_models(candidate, baseline, *options, status=0):
    paths = write_file("new.mlir", candidate), write_file("old.mlir", baseline)
    report = get_report(paths[0], f"--baseline={paths[1]}", *SINGLE_CALL, *options, status=status)
    [comparison] = report["comparisons"]
    result = report["results"][comparison["candidate"]]
    assert (result["status"] == "wrong") == (comparison["outputs"] == "differ") == (status == 2)
    assert status == 0 or (comparison["ratio"], comparison["verdict"]) == (None, "inconclusive")
    return result


def make_matmul(element, k_range="0 to 128", k="%k", epilogue=""):
    """Returns a matmul that updates %c in place. %c is 9x5, so padding follows its end."""
    add, multiply = ("addi", "muli") if element[0] == "i" else ("addf", "mulf")
    a, b, c = (f"memref<{shape}x{element}>" for shape in ("9x128", "128x5", "9x5"))
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
      affine.for %i = 0 to 9 {{ affine.for %j = 0 to 5 {{
        %first = affine.load %c[%i, %j] : {c}
        %sum = affine.for %k = {k_range} iter_args(%partial = %first) -> {element} {{
          %x = affine.load %a[%i, {k}] : {a}
          %y = affine.load %b[{k}, %j] : {b}
          %product = arith.{multiply} %x, %y : {element}
          %next = arith.{add} %partial, %product : {element}
          affine.yield %next : {element}
        }}
        affine.store %sum, %c[%i, %j] : {c}
      }} }}
      {epilogue.replace("#c", c).replace("#a", a)}
      return
    }}"""


def make_copy(source, target):
    return f"%moved = affine.load {source}\naffine.store %moved, {target}"


def test_tolerance_follows_the_element_type():
    for element in ["f64", "f32", "f16", "bf16", "i32"]:
        correct = make_matmul(element)
        actual = compare_models(make_matmul(element, k="127 - %k"), correct)["check"]["outputs"]
        assert actual == "match"
        compare_models(make_matmul(element, k_range="0 to 112"), correct, status=2)
        wrong_corner = make_matmul(element, epilogue=make_copy("%c[0, 0] : #c", "%c[8, 4] : #c"))
        [mismatch] = compare_models(wrong_corner, correct, status=2)["check"]["mismatches"]
        assert (mismatch["output"], mismatch["differing"], mismatch["index"]) == ("arg2", 1, [8, 4])


CORRECT, TRUNCATED = make_matmul("f32"), make_matmul("f32", k_range="0 to 127")


def test_tolerance_options():
    compare_models(TRUNCATED, CORRECT, status=2)
    compare_models(TRUNCATED, CORRECT, "--atol=1")
    assert "check" not in compare_models(TRUNCATED, CORRECT, "--no-check")
    compare_models(make_matmul("f32", k="127 - %k"), CORRECT, "--rtol=0", status=2)


def test_input_that_only_the_candidate_writes_is_compared():
    clobbering = make_matmul("f32", epilogue=make_copy("%c[0, 0] : #c", "%a[3, 3] : #a"))
    actual = compare_models(clobbering, CORRECT, status=2)["check"]["mismatches"][0]["output"]
    assert actual == "arg0"


def test_degenerate_inputs_do_not_give_a_match():
    # Zeros hide the missing term, but the other input sets expose it. A NaN input hides it in all.
    actual = compare_models(TRUNCATED, CORRECT, "--fill=zeros", status=2)["check"]["inputs"]
    assert "second call" in actual
    result = compare_models(TRUNCATED, CORRECT, "--input=2=nan")["check"]
    assert result["outputs"] == "unchecked"
    assert "so the comparison is inconclusive" in result["notes"][0]


def test_non_finite_values_are_compared():
    # The dropped term is the only one that is not finite.
    for special in [np.nan, np.inf]:
        a = np.ones((9, 128), np.float32)
        a[2, 127] = special
        np.save("a.npy", a)
        result = compare_models(TRUNCATED, CORRECT, "--input=a=@a.npy", "--atol=1e9", status=2)
        assert result["check"]["mismatches"][0]["differing"] == 5
        assert compare_models(CORRECT, CORRECT, "--input=a=@a.npy")["check"]["outputs"] == "match"


def test_out_of_bounds_accesses_are_reported():
    for target, message in [
        ("%c[9, 0]", "wrote 1 byte past the end of arg2"),
        ("%c[0, -1]", "wrote 4 bytes before the start of arg2"),
        ("%c[40, 0]", "reached 621 bytes past the end of arg2"),
    ]:
        result = compare_models(
            make_matmul("f32", epilogue=make_copy("%c[0, 0] : #c", f"{target} : #c")),
            CORRECT,
            status=3,
        )
        assert result["failure"]["message"].startswith(message), result["failure"]
    overreading = make_matmul("f32", epilogue=make_copy("%c[9, 1] : #c", "%c[8, 4] : #c"))
    actual = compare_models(overreading, CORRECT, status=2)["check"]["mismatches"][0]["value"]
    assert actual == "nan"


def test_schedule_that_is_wrong_for_one_shape():
    # The script vectorizes with a mask that is too short for the larger dynamic size.
    dynamic = INPUTS_DIR / "matmul-dynamic.mlir"
    masked = make_script("""%matmul = transform.structured.match ops{["linalg.matmul"]} in %root
        : (!op) -> !op
    transform.structured.vectorize %matmul vector_sizes [4, 4, 4] : !op""")
    schedule = f"--schedule={write_file('masked.mlir', masked)}"
    report = get_report(dynamic, schedule, "--dim=all=3,5", *SINGLE_CALL, status=2)
    sweep_results = report["results"]
    assert [(r["status"], r["check"]["against"]) for r in sweep_results] == [
        ("ok", "default"),
        ("wrong", "none"),
    ]
    assert sweep_results[1]["time"]["samples"] == []


LAYER = """%e{0} = tensor.empty() : tensor<8x8xf32>
  %v{1} = linalg.{2} ins(%v{0}, %w : tensor<8x8xf32>, tensor<8x8xf32>)
    outs(%e{0} : tensor<8x8xf32>) -> tensor<8x8xf32>"""


def test_first_differing_node_is_named():
    layers = "\n".join(LAYER.format(i, i + 1, op) for i, op in enumerate(["add", "mul", "sub"]))
    chain = f"""func.func @f(%v0: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {{
  {layers}
  return %v3 : tensor<8x8xf32>
}}"""
    # The second of the three layers reads the wrong operand.
    miscompiled = "// Shifts the lines.\n" + chain.replace("ins(%v1, %w", "ins(%v1, %v0")
    result = compare_models(
        miscompiled, chain, "--schedule=none", "--baseline-schedule=none", status=2
    )["check"]
    assert "(linalg.mul, line 7)" in result["node"] and result["location"].endswith("new.mlir:7:9")
    process = run_bench_opt("new.mlir", "--baseline=old.mlir", "--schedule=none", status=2)
    assert "result0: 64 of 64 elements differ; the worst, at [" in process.stdout
    assert "faster" not in process.stdout and "error: @f gives wrong outputs" in process.stderr


def test_cached_reference_outputs_follow_the_inputs():
    def write_model(name, op):
        return write_file(
            f"{name}.mlir",
            f"""func.func @f(%x: tensor<300xi32>) -> tensor<300xi32> {{
              %y = arith.{op} %x, %x : tensor<300xi32>
              return %y : tensor<300xi32>
            }}""",
        )

    models = [write_model("square", "muli"), f"--baseline={write_model('double', 'addi')}"]
    # With the reference of the first input, 4, the second would match too.
    for value, status in [(2, 0), (-2, 2), (2, 0)]:
        run_bench_opt(*models, f"--input=0={value}", "--repeat=1", status=status)
