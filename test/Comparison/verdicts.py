# RUN: %pytest %s
"""Verdicts, gates and exit statuses follow the times that the model sets on the fake clock."""

import json
import struct
import subprocess
from collections import Counter
from math import isclose

import blobs
import pytest
from harness import (
    FAKE_CLOCK,
    TEST_HOOKS,
    get_error,
    get_report,
    get_stdout,
    run_bench_opt,
    write_file,
)

BLOB_PATH = "run.blob"


def write_model(name, time, per_element=0):
    """Writes a model that takes `time` microseconds, plus `per_element` for each element."""
    return write_file(
        f"{name}.mlir",
        f"""func.func private @tick(i64)
        func.func @f(%x: memref<?xf32>, %y: memref<?xf32>) {{
          linalg.copy ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
          %c0 = arith.constant 0 : index
          %size = memref.dim %x, %c0 : memref<?xf32>
          %n = arith.index_cast %size : index to i64
          %base = arith.constant {round(time * 1000)} : i64
          %per_element = arith.constant {per_element * 1000} : i64
          %variable = arith.muli %n, %per_element : i64
          %time = arith.addi %base, %variable : i64
          call @tick(%time) : (i64) -> ()
          return
        }}""",
    )


@pytest.fixture
def baseline():
    return write_model("old", 100)


@pytest.fixture
def options(baseline):
    return [FAKE_CLOCK, f"--baseline={baseline}", "--dim=all=8"]


@pytest.fixture
def candidate():
    return write_model("new", 102)


@pytest.fixture
def size_dependent():
    return write_model("size-dependent", 90, per_element=1)


def test_verdict_follows_the_ratio(options):
    for time, verdict in [(100, "same"), (100.8, "same"), (102, "slower"), (50, "faster")]:
        report = get_report(write_model("new", time), *options, "--measure-identical")
        [comparison] = report["comparisons"]
        assert (comparison["verdict"], comparison["outputs"]) == (verdict, "match"), comparison
        assert isclose(comparison["ratio"], time / 100)
        assert comparison["low"] < time / 100 < comparison["high"]
        assert comparison["measuring_time"] > 0
        times = [report["results"][comparison[role]]["time"] for role in ("baseline", "candidate")]
        assert isclose(times[0]["median"], 100e-6) and isclose(times[1]["median"], time * 1e-6)


def test_gates_on_live_and_decoded_results(candidate, options):
    live = run_bench_opt(candidate, *options, "--max-slowdown=1", f"--blob={BLOB_PATH}", status=2)
    assert "\nverdict: slower; 2.0% more time; ratio 1.0200, 95% interval 1.0190 to" in live.stdout
    assert "\ngate --max-slowdown=1: failed;" in live.stdout and "error: gate" in live.stderr
    assert get_stdout("--decode", BLOB_PATH, status=2) == live.stdout
    assert "verdict: same" in get_stdout(
        "--decode", BLOB_PATH, "--resolution=5", "--max-slowdown=3"
    )
    for gate, status in [("0.9", 0), ("0.98", 4), ("1", 2)]:
        run_bench_opt("--decode", BLOB_PATH, f"--min-speedup={gate}", status=status)


def test_threshold_inside_the_interval_is_undecided(candidate, options):
    undecided = run_bench_opt(candidate, *options, "--max-slowdown=2", "--budget-ms=100", status=4)
    assert "gate --max-slowdown=2: undecided" in undecided.stdout
    assert "--budget-ms" in undecided.stderr


def test_repeat_and_number_apply_to_comparisons(candidate, options):
    for result in get_report(candidate, *options, "--repeat=14", "--number=3")["results"]:
        assert result["settings"]["numbers"] == [3] * 14
    [single] = get_report(candidate, *options, "--repeat=1")["comparisons"]
    assert (single["verdict"], single["low"]) == ("inconclusive", None)


def test_each_shape_must_pass_the_gate(baseline, size_dependent):
    report = get_report(
        size_dependent,
        FAKE_CLOCK,
        f"--baseline={baseline}",
        "--dim=all=2,40",
        "--max-slowdown=5",
        status=2,
    )
    assert [comparison["verdict"] for comparison in report["comparisons"]] == ["faster", "slower"]
    assert [gate["outcome"] for gate in report["gates"]] == ["passed", "failed"]


def test_baseline_library_runs_on_the_inputs_of_the_candidate(baseline, size_dependent):
    library = "old.so"
    run_bench_opt(size_dependent, FAKE_CLOCK, "--emit=lib", "--dim=all=3", "-o", library)
    report = get_report(baseline, FAKE_CLOCK, f"--baseline={library}", "--dim=all=110")
    [comparison] = report["comparisons"]
    assert isclose(comparison["ratio"], 0.5) and comparison["outputs"] == "match"
    assert report["results"][0]["dims"] == report["results"][1]["dims"]
    assert "no probes" in get_error(baseline, FAKE_CLOCK, f"--baseline={library}", "--nodes=0")


def test_order_within_a_round_is_abba(size_dependent):
    library = "library.so"
    run_bench_opt(size_dependent, FAKE_CLOCK, "--emit=lib", "--dim=all=3", "-o", library)
    command = ["bench-run-fake-clock", "--round=0", "--repeat=4", library, library]
    order, library_name = "", ""
    for kind, payload in blobs.decode_records(subprocess.run(command, capture_output=True).stdout):
        if kind == blobs.LIBRARY_SWITCH:
            library_name = "AB"[struct.unpack("<Q", payload)[0]]
        elif kind == blobs.SAMPLE:
            order += library_name
    assert order == "ABBAABBA", order


def test_blob_baseline_resolves_only_large_changes(baseline):
    baseline_blob = "old.blob"
    run_bench_opt(baseline, FAKE_CLOCK, "--dim=all=8", f"--blob={baseline_blob}")
    for time, verdict in [(102, "inconclusive"), (200, "slower")]:
        arguments = [
            write_model("new", time),
            FAKE_CLOCK,
            "--dim=all=8",
            f"--baseline={baseline_blob}",
        ]
        live = get_stdout(*arguments, f"--blob={BLOB_PATH}")
        assert f"verdict: {verdict}" in live and "not paired" in live and "outputs: match" in live
        assert f"verdict: {verdict}" in get_stdout(
            "--decode", BLOB_PATH, f"--baseline={baseline_blob}"
        )
    run_bench_opt(
        "--decode", BLOB_PATH, f"--baseline={baseline_blob}", "--max-slowdown=2", status=2
    )
    assert "require a baseline, but 'run.blob' has none" in get_error(
        "--decode", BLOB_PATH, "--max-slowdown=2"
    )
    error = get_error(baseline, FAKE_CLOCK, "--dim=all=9", f"--baseline={baseline_blob}")
    assert "no result at arg0=9" in error


@pytest.mark.parametrize(("sleep_microseconds", "call_count"), [(10_000, 5), (0, 9)])
def test_later_rounds_call_only_the_probed_function_if_probes_are_negligible(
    sleep_microseconds, call_count
):
    """Probes read the real clock, on which the sleep is a lower bound of the call's time."""

    def write_nodes(name, nanoseconds):
        sleep = "%status = call @usleep(%sleep) : (i32) -> i32" if sleep_microseconds else ""
        return write_file(
            f"{name}.mlir",
            f"""func.func private @tick(i64)
            func.func private @show_pid()
            func.func private @usleep(i32) -> i32
            func.func @f() {{
              %time = arith.constant {nanoseconds} : i64
              %sleep = arith.constant {sleep_microseconds} : i32
              call @tick(%time) : (i64) -> ()
              call @show_pid() : () -> ()
              {sleep}
              return
            }}""",
        )

    options = [FAKE_CLOCK, TEST_HOOKS, "--instrument-nodes", "--no-check", "--format=json"]
    baseline = f"--baseline={write_nodes('old', 50_000_000)}"
    process = run_bench_opt(write_nodes("new", 52_000_000), baseline, *options, "--repeat=12")
    # Round 0 has two warm-up calls and two pairs of both functions. Later rounds have one warm-up
    # call, and two pairs of the probed function or of both.
    assert list(Counter(process.stderr.splitlines()).values()) == [10] + 5 * [call_count]
    report = json.loads(process.stdout)
    assert isclose(report["comparisons"][0]["ratio"], 52 / 50)
    for result, seconds in zip(report["results"], (0.05, 0.052), strict=True):
        assert result["time"]["samples"] == pytest.approx([seconds] * 12)
        assert all(len(node["time"]["samples"]) == 12 for node in result["nodes"])
