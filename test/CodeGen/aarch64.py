# RUN: %pytest %s
"""Models compile for AArch64 Linux, and run under qemu-user."""

import platform
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import (
    EXAMPLES_DIR,
    INPUTS_DIR,
    SINGLE_CALL,
    assert_close,
    get_error,
    get_outputs,
    get_report,
    get_results,
    get_stdout,
    run_bench_opt,
)

MODEL = EXAMPLES_DIR / "bare-metal/model.mlir"
TARGET = "--target=aarch64-linux-gnu"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu"]


def get_emulator_options(cpu):
    return [TARGET, f"--emulator={shlex.join([*QEMU, cpu])}"]


def test_outputs_match_the_host():
    for model in (MODEL, INPUTS_DIR / "embedding.mlir", INPUTS_DIR / "dot.mlir"):
        assert_close(get_outputs(model, *get_emulator_options("cortex-a53")), get_outputs(model))


def test_comparison_runs_under_the_emulator():
    report = get_report(
        MODEL,
        *get_emulator_options("neoverse-n1"),
        *SINGLE_CALL,
        "--instrument-nodes",
        "--baseline-schedule=none",
    )
    context = report["context"]
    assert (context["target_cpu"], context["clock"]) == ("neoverse-n1", "cntvct"), context
    assert context["simulated"] and report["comparisons"][0]["outputs"] == "match", report
    assert all(result["nodes"] for result in report["results"])


def test_explanation_under_the_emulator():
    options = [*get_emulator_options("neoverse-n1"), *SINGLE_CALL, "--explain", "--schedule=none"]
    loops = INPUTS_DIR / "defects/loops.mlir"
    sizes = ["--dim=arg0.0=64", "--dim=arg0.1=100"]
    code = get_results(loops, "--entry=column_order", *sizes, *options)[0]["code"]
    loop = code["hot_loop"]
    assert code["findings"] == ["stride", "scalar"] and loop["stride_bytes"] == 400
    assert loop["iterations"] * loop["mix"]["scalar_arithmetic"] == 6400
    assert loop["model"]["cpu"] == "neoverse-n1" and loop["measured_cycles"] is None
    code = get_results(loops, "--entry=eight_accumulators", *options)[0]["code"]
    assert (code["findings"], code["vector_bits"]) == ([], 128)
    # The prologue saves vector registers, which are not spills.
    assert code["spills"] == code["hot_loop"]["spills"]


def test_assembly_uses_the_counter_and_neon():
    assembly = get_stdout(MODEL, TARGET, "--cpu=cortex-a72", "--instrument-nodes", "--emit=asm")
    assert "cntvct_el0" in assembly.lower() and "fmla\tv" in assembly and ".4s" in assembly


def test_unusable_targets_are_errors():
    error = get_error(MODEL, *get_emulator_options("cortex-a53"), "--cpu=neoverse-n1")
    assert "this CPU lacks lse" in error, error
    assert "--remote, --emulator or --emit" in get_error(MODEL, TARGET)
    assert "is not supported" in get_error(MODEL, "--target=aarch64-apple-darwin")


# The library's initializer fills in this splat, so the CPU check must precede it.
SPLAT = """func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
  %w = arith.constant dense<1.5> : tensor<64xf32>
  %y = arith.mulf %x, %w : tensor<64xf32>
  return %y : tensor<64xf32>
}"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
def test_missing_x86_features_are_detected_before_initializers_run():
    nehalem = "--emulator=qemu-x86_64 -cpu Nehalem"
    assert "lacks avx" in get_error("-", nehalem, "--cpu=x86-64-v4", text=SPLAT)
    assert get_report("-", nehalem, *SINGLE_CALL, text=SPLAT)["context"]["target_cpu"] == "nehalem"


def test_bundle_runs_under_the_emulator():
    run_bench_opt(MODEL, TARGET, "--emit=bundle", "-o", Path("bundle"))
    with open(Path("run.blob"), "wb") as blob:
        command = [*QEMU, "max", Path("bundle/bench-run"), *SINGLE_CALL, Path("bundle/kernel.so")]
        subprocess.run(command, stdout=blob, check=True)
    assert get_results("--decode", Path("run.blob"))[0]["status"] == "ok"
