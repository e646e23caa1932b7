# RUN: %pytest %s
"""The Python package passes options and inputs to bench-opt, and returns results and errors."""

import pickle
import re
import shutil
from math import isclose
from pathlib import Path

import bench_opt
import numpy as np
import pytest
from harness import INPUTS_DIR, get_stdout, make_script

SINGLE_CALL_OPTIONS = {"warmup": 1, "repeat": 1, "number": 1}
TENSOR = "tensor<?xf32>"
SCALE = f"""func.func @f(%x: {TENSOR}, %gain: f32) -> {TENSOR} {{
  %g = linalg.fill ins(%gain : f32) outs(%x : {TENSOR}) -> {TENSOR}
  %y = arith.mulf %x, %g : {TENSOR}
  return %y : {TENSOR} }}"""


def catch_error(call, error_type=bench_opt.BenchError):
    with pytest.raises(error_type) as exception_info:
        call()
    return exception_info.value


def make_fake_clock_model(nanoseconds):
    return f"""func.func private @tick(i64)
      func.func @f() {{ %t = arith.constant {nanoseconds} : i64
        call @tick(%t) : (i64) -> ()
        return }}"""


FAKE_CLOCK_OPTIONS = {"runner": shutil.which("bench-run-fake-clock")}


def test_benchmark_returns_statistics_and_writes_a_blob():
    blob = Path("f.blob")
    result = bench_opt.benchmark(
        make_fake_clock_model(1000), repeat=3, min_repeat_ms=0.01, blob=blob, **FAKE_CLOCK_OPTIONS
    )
    for time in (result.min, result.mean, result.median, result.max, *result.results):
        assert isclose(time, 1e-6)
    assert len(result.results) == 3 and result.std < 1e-15 and result.settings["number"] == 11
    assert bench_opt.load(blob).report == result.report and "median" in repr(result)


def test_compare_returns_a_verdict():
    result = bench_opt.compare(
        make_fake_clock_model(50_000), baseline=make_fake_clock_model(100_000), **FAKE_CLOCK_OPTIONS
    )
    assert result.comparison.verdict == "faster" and isclose(result.comparison.ratio, 0.5)
    assert isclose(result.median, 5e-5) and isclose(result.baseline.median, 1e-4)


def test_failed_gate_raises_a_picklable_error():
    options = {"baseline": make_fake_clock_model(1000), "max_slowdown": 2, **FAKE_CLOCK_OPTIONS}
    error = pickle.loads(
        pickle.dumps(catch_error(lambda: bench_opt.compare(make_fake_clock_model(2000), **options)))
    )
    assert error.status == 2 and "--max-slowdown=2: failed" in str(error)
    assert error.result.comparison.verdict == "slower"


def test_numpy_inputs(tmp_path):
    x = np.arange(600, dtype=np.float32)[::2]
    for model_inputs in ([x, 2.0], {"gain": np.float32(2), "x": x}, {0: x, 1: "2"}):
        [*_, node] = bench_opt.profile(
            SCALE, model_inputs, save_outputs=tmp_path, **SINGLE_CALL_OPTIONS
        ).nodes
        assert (np.load(Path("result0.npy")) == 2 * x).all() and node.time.samples
    assert bench_opt.benchmark(SCALE, [x, None], **SINGLE_CALL_OPTIONS).data["dims"] == {
        "arg0.0": 300
    }
    assert "f64" in catch_error(lambda: bench_opt.benchmark(SCALE, [x.astype("f8")])).diagnostic
    assert "not one array" in str(catch_error(lambda: bench_opt.benchmark(SCALE, x), TypeError))


def test_sweep_has_one_case_for_each_shape():
    sweep = bench_opt.benchmark(SCALE, dim={"all": [4, 8]}, **SINGLE_CALL_OPTIONS)
    assert [case.data["dims"]["arg0.0"] for case in sweep.cases] == [4, 8]
    assert ".cases" in str(catch_error(lambda: sweep.median, ValueError))


def test_schedule_may_be_source_text():
    result = bench_opt.compare(INPUTS_DIR / "dot.mlir", schedule=make_script(""), repeat=2)
    assert result.comparison.outputs == "match" and "changed nothing" in result.diagnostics


def test_errors_have_the_exit_status():
    error = catch_error(lambda: bench_opt.benchmark("-absent.mlir"))
    assert error.status == 1 and str(error).startswith("-absent.mlir: error: cannot read")
    assert catch_error(lambda: bench_opt.benchmark(INPUTS_DIR / "crashes.mlir")).status == 3


def test_every_option_exists_in_the_tool():
    tool_options = set(re.findall(r"--([a-z-]+)", get_stdout("--help")))
    assert {name.replace("_", "-") for name in bench_opt.Options.__annotations__} <= tool_options


def test_result_has_outputs_and_a_table():
    x = np.arange(4, dtype=np.float32)
    options = {"expected_output": [3 * x], "columns": ["node"], **SINGLE_CALL_OPTIONS}
    result = bench_opt.profile(SCALE.encode(), [x, 3.0], no_roofline=True, **options)
    assert list(result.outputs) == ["result0"] and (result.outputs["result0"] == 3 * x).all()
    assert "outputs: match" in str(result) and "mul" in result.table
    error = catch_error(lambda: bench_opt.profile(SCALE, [x, 2.0], **options))
    assert error.status == 2 and (error.result.outputs["result0"] == 2 * x).all()


def test_each_case_has_its_own_outputs():
    options = {"dim": {"all": [4, 8]}, **SINGLE_CALL_OPTIONS}
    sweep = bench_opt.benchmark(SCALE, blob="stored.blob", **options)
    for result in (sweep, bench_opt.load("stored.blob")):
        assert [case.outputs["result0"].size for case in result.cases] == [4, 8]
    compared = bench_opt.compare(SCALE, baseline="stored.blob", **options)
    assert [case.outputs["result0"].size for case in compared.cases] == [4, 8]
    assert "verdict" in compared.table
    unsaved = bench_opt.benchmark(SCALE, dim={"all": 4}, save_outputs=False, **SINGLE_CALL_OPTIONS)
    assert "save_outputs" in str(catch_error(lambda: unsaved.outputs, ValueError))


def test_model_may_be_an_mlir_module():
    from iree.compiler import ir

    with ir.Context():
        module = ir.Module.parse(SCALE)
        result = bench_opt.benchmark(module, [np.ones(2, np.float32), 5.0], **SINGLE_CALL_OPTIONS)
    assert result.outputs["result0"].tolist() == [5, 5]
    assert "type int" in str(catch_error(lambda: bench_opt.benchmark(1), TypeError))
