# RUN: %pytest %s
"""Timer overheads, clock changes and throttling of the mock GPU do not bias reported times."""

import os
from math import isclose
from pathlib import Path
from unittest.mock import patch

import pytest
from harness import FAKE_CLOCK, get_results, run_bench_opt, write_file

TENSOR = "tensor<64xf32>"
MODEL = f"""func.func @f(%x: {TENSOR}, %w: {TENSOR}) -> {TENSOR} {{
      %e = tensor.empty() : {TENSOR}
      %a = linalg.mul ins(%x, %w : {TENSOR}, {TENSOR}) outs(%e : {TENSOR}) -> {TENSOR}
      %b = linalg.add ins(%a, %w : {TENSOR}, {TENSOR}) outs(%e : {TENSOR}) -> {TENSOR}
      return %b : {TENSOR}
    }}"""
OPTIONS = ["model.mlir", "--device=cuda", FAKE_CLOCK, "--schedule=none"]
OPTIONS += ["--no-check", "--no-roofline"]
COMPUTE, NODES = "--scope=compute", "--instrument-nodes"
COUNTS = ["--warmup=1", "--repeat=3", "--number=2"]
# These are the mock's nanoseconds for one kernel, with and without the gap before it.
EVENT_TIME, CUPTI_TIME = 1064, 664


@pytest.fixture(autouse=True)
def write_model(isolate_test):
    write_file("model.mlir", MODEL)


def run_logged(*options, **environment):
    """Returns the results, and the lines of the mock's log."""
    log = write_file("log", "")
    with patch.dict(os.environ, MOCK_CUDA_LOG=str(log), **environment):
        return get_results(*OPTIONS, *options), log.read_text().splitlines()


def assert_samples(timing, nanoseconds):
    samples = [sample * 1e9 for sample in timing["samples"]]
    assert samples and all(isclose(sample, nanoseconds, abs_tol=1) for sample in samples), samples


def assert_rows(result, timer):
    assert result["gpu_timing"]["node_timer"] == timer, result["gpu_timing"]
    rows = [node for node in result["nodes"] if node["name"].startswith("linalg")]
    assert len(rows) == 2
    for node in rows:
        assert_samples(node["time"], CUPTI_TIME if timer == "cupti" else EVENT_TIME)
        assert node["resolved"] == (timer == "cupti"), node


def test_cupti_times_the_rows_but_not_the_total():
    [result], _ = run_logged(COMPUTE, NODES, *COUNTS)
    assert_rows(result, "cupti")
    assert_samples(result["time"], 2 * EVENT_TIME)
    assert isclose(result["nodes"][0]["launch_cost"], 3e-6)
    [isolated], _ = run_logged(COMPUTE, NODES, *COUNTS, "--isolate")
    assert_rows(isolated, "cupti")


def test_cupti_is_detached_before_the_next_round():
    comparison = ["--baseline-schedule=none", "--measure-identical"]
    results, _ = run_logged(COMPUTE, NODES, *comparison, "--repeat=6", "--number=2")
    assert len(results) == 2
    for result in results:
        assert_rows(result, "cupti")
        assert_samples(result["time"], 2 * EVENT_TIME)


def test_events_replace_a_missing_or_lossy_cupti():
    assert_rows(run_logged(COMPUTE, NODES, *COUNTS, "--gpu-timer=events")[0][0], "events")
    for mode in ("no-cupti", "lossy-cupti"):
        [result], _ = run_logged(COMPUTE, NODES, *COUNTS, MOCK_CUDA=mode)
        assert_rows(result, "events")
        assert len(result["nodes"][0]["time"]["samples"]) == 3
        with patch.dict(os.environ, MOCK_CUDA=mode):
            process = run_bench_opt(*OPTIONS, NODES, *COUNTS, "--gpu-timer=cupti", status=1)
        assert "cannot be timed with --gpu-timer=cupti" in process.stdout + process.stderr


def test_cupti_is_found_in_a_python_environment(tmp_path):
    mock = Path(os.environ["LD_LIBRARY_PATH"]) / "libcuda.so.1"
    root = tmp_path / "installation"
    package = "venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12"
    for link in (root / "driver/libcuda.so.1", root / package):
        link.parent.mkdir(parents=True)
        link.symlink_to(mock)
    (root / "venv/bin").mkdir()
    environment = {"LD_LIBRARY_PATH": str(root / "driver"), "MOCK_CUDA_VERSION": "12080"}
    assert_rows(run_logged(COMPUTE, NODES, *COUNTS, **environment)[0][0], "events")
    environment["PATH"] = f"{os.environ['PATH']}:{root}/venv/bin"
    assert_rows(run_logged(COMPUTE, NODES, *COUNTS, **environment)[0][0], "cupti")


def test_events_are_calibrated_again_when_the_clock_changes():
    options = [COMPUTE, "--warmup=1", "--number=1", "--repeat=8"]
    assert_samples(run_logged(*options, MOCK_CUDA="cold")[0][0]["time"], 2 * EVENT_TIME)


def test_a_shallow_queue_shortens_the_windows():
    options = [COMPUTE, NODES, "--gpu-timer=events", "--repeat=2", "--number=40"]
    [result], _ = run_logged(*options, MOCK_CUDA="shallow-queue")
    assert_samples(result["time"], 2 * EVENT_TIME)
    assert_rows(result, "events")


def test_synchronous_launches_give_no_time_from_events():
    with patch.dict(os.environ, CUDA_LAUNCH_BLOCKING="1"):
        for options in ([COMPUTE], [NODES, "--gpu-timer=events"]):
            process = run_bench_opt(*OPTIONS, *COUNTS, *options, status=1)
            assert "CUDA_LAUNCH_BLOCKING" in process.stdout + process.stderr
            assert COMPUTE not in options or "per call" not in process.stdout
    [result], _ = run_logged(NODES, *COUNTS, CUDA_LAUNCH_BLOCKING="1")
    assert_rows(result, "cupti")
    assert "phases" not in result and "synchronous" in " ".join(result["notes"]), result


def test_throttled_samples_are_discarded():
    options = [COMPUTE, "--warmup=1", "--repeat=4", "--number=2"]
    [result], _ = run_logged(*options, MOCK_CUDA="throttled")
    assert_samples(result["time"], 2 * EVENT_TIME)
    timing = result["gpu_timing"]
    assert timing["throttled_samples_discarded"] > 0 and timing["throttled_samples_kept"] == 0
    assert timing["throttle_reasons"] == ["sw_power_cap"]

    [result], _ = run_logged(*options, MOCK_CUDA="always-throttled")
    assert_samples(result["time"], 4 * EVENT_TIME)
    assert "stayed throttled (sw_power_cap)" in " ".join(result["notes"]), result["notes"]
    [result], _ = run_logged(*options, MOCK_CUDA="no-nvml")
    assert not result["gpu_timing"]["throttling_monitored"]


def test_the_jit_does_not_change_the_protocol():
    [fast], _ = run_logged("--timeout=2")
    [slow], log = run_logged("--timeout=2", MOCK_CUDA="slow-jit")
    assert fast["settings"] == slow["settings"] and fast["time"] == slow["time"], (fast, slow)
    events = [line.split()[0] for line in log if "kernel" in line]
    assert events[:3] == ["load", "load", "launch"], events[:3]
