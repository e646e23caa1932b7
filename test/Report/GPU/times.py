# RUN: %pytest %s
"""Each reported GPU time equals the time that the mock driver simulated."""

import os
from collections import Counter
from math import isclose

import pytest
from harness import FAKE_CLOCK, get_report, get_results, get_stdout, write_file

OPTIONS = ["--device=cuda", FAKE_CLOCK, "--no-check"]
OPTIONS.append("--gpu-timer=events")
COUNTS = ["--warmup=1", "--repeat=2", "--number=3"]
NODES = "--instrument-nodes"
TENSOR = "tensor<1024xf32>"
MODEL = f"""func.func @f(%x: {TENSOR}, %w: {TENSOR}) -> {TENSOR} {{
      %bias = arith.constant dense<{[float(i) for i in range(1024)]}> : {TENSOR}
      %e = tensor.empty() : {TENSOR}
      %a = linalg.mul ins(%x, %w : {TENSOR}, {TENSOR}) outs(%e : {TENSOR}) -> {TENSOR}
      %b = linalg.add ins(%a, %bias : {TENSOR}, {TENSOR}) outs(%e : {TENSOR}) -> {TENSOR}
      return %b : {TENSOR}
    }}"""
TWO_KERNELS = ["model.mlir", "--schedule=none", *OPTIONS]
KERNEL_NS, COPY_NS, HOST_CALL_NS = 1000 + 1024, 2000 + 4096 / 16, 3000
EXPECTED_NODE_NS = {
    "copy_in arg0": COPY_NS,
    "copy_in arg1": COPY_NS,
    "linalg.mul": KERNEL_NS,
    "linalg.add": KERNEL_NS,
    "copy_out result0": COPY_NS,
}


@pytest.fixture(autouse=True)
def write_model(isolate_test):
    write_file("model.mlir", MODEL)


def has_samples_of(time, nanoseconds):
    return all(isclose(sample * 1e9, nanoseconds, abs_tol=1) for sample in time["samples"])


def test_nodes_and_phases():
    report = get_report(*TWO_KERNELS, *COUNTS, NODES)
    assert report["context"]["simulated"] and report["context"]["gpu"]["name"] == "Mock GPU"
    assert report["context"]["gpu"]["peak_bandwidth"] == 2 * 1e9 * 128 / 8
    assert isclose(report["context"]["gpu"]["measured_clock"], 1e9, rel_tol=1e-4)
    [result] = report["results"]
    assert [node["name"] for node in result["nodes"]] == list(EXPECTED_NODE_NS), result["nodes"]
    for node in result["nodes"]:
        assert has_samples_of(node["time"], EXPECTED_NODE_NS[node["name"]]), node
        assert isclose(node["launch_cost"] * 1e9, HOST_CALL_NS), node
    assert result["nodes"][0]["launches"] == [{"copied_bytes": 4096}]
    [launch] = result["nodes"][2]["launches"]
    assert (launch["grid"], launch["block"], launch["registers"]) == ([4, 1, 1], [256, 1, 1], 32)
    phases = result["phases"]
    assert has_samples_of(phases["copy_in"], 2 * COPY_NS), phases
    assert has_samples_of(phases["copy_out"], COPY_NS), phases
    assert has_samples_of(phases["compute"], 2 * KERNEL_NS), phases
    assert has_samples_of(phases["launch_cost"], 5 * HOST_CALL_NS), phases
    # The host's launch rate is the bottleneck, and the last copy follows the last launch.
    assert has_samples_of(result["time"], 5 * HOST_CALL_NS + COPY_NS), result["time"]


def test_table_shows_phases_and_launches():
    table = get_stdout(*TWO_KERNELS, *COUNTS, NODES, "--blob=f.blob")
    for expected in ("end to end", "copy in", "launch cost 15.00 us", "simulated", "grid", "regs"):
        assert expected in table, table
    assert get_stdout("--decode", "f.blob") == table


def test_compute_scope_excludes_the_launch_cost():
    # 700 calls need several blocking kernels.
    for number in (1, 3, 700):
        counts = ["--warmup=1", "--repeat=2", f"--number={number}"]
        [result] = get_results(*TWO_KERNELS, "--scope=compute", *counts)
        assert has_samples_of(result["time"], 2 * KERNEL_NS), result["time"]


def test_isolated_nodes():
    [result] = get_results(*TWO_KERNELS, *COUNTS, NODES, "--isolate", "--no-roofline")
    assert len(result["nodes"]) == len(EXPECTED_NODE_NS)
    for node in result["nodes"]:
        assert has_samples_of(node["time"], EXPECTED_NODE_NS[node["name"]]), node


DYNAMIC = """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.addf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""


def test_dynamic_shapes():
    results = get_results(
        "-", *OPTIONS, *COUNTS, "--scope=compute", "--dim=all=256,1000", text=DYNAMIC
    )
    assert has_samples_of(results[0]["time"], 1256), results
    assert has_samples_of(results[1]["time"], 2024), results


def test_paired_comparison():
    options = [
        "model.mlir",
        *OPTIONS,
        "--scope=compute",
        "--schedule=default",
        "--baseline-schedule=none",
        "--warmup=1",
        "--number=3",
    ]
    [comparison] = get_report(*options)["comparisons"]
    assert comparison["paired"] and comparison["verdict"] == "faster", comparison
    assert isclose(comparison["ratio"], 0.5, rel_tol=1e-3), comparison


def count_driver_calls(*options):
    """Returns the number of occurrences of each line of the mock's log, and the result."""
    log = write_file("log", "")
    os.environ["MOCK_CUDA_LOG"] = str(log)
    [result] = get_results(*TWO_KERNELS, "--warmup=1", *options)
    return Counter(log.read_text().splitlines()), result


@pytest.fixture
def kernel_name():
    [result] = get_results(*TWO_KERNELS, *COUNTS, NODES, "--no-roofline")
    return result["nodes"][2]["launches"][0]["kernel"]


def measure_extra_repeat(kernel_name, *options):
    """Returns one more repeat's copies and allocations per call, its log lines, and the result."""
    two_repeats, _ = count_driver_calls("--repeat=2", "--number=1", *options)
    three_repeats, result = count_driver_calls("--repeat=3", "--number=1", *options)
    extra = three_repeats - two_repeats
    call_count = extra[f"launch {kernel_name}"]
    per_call = {
        line: count / call_count
        for line, count in extra.items()
        if line.startswith(("copy", "allocate"))
    }
    return per_call, extra, result


def test_calls_neither_copy_weights_nor_allocate(kernel_name):
    assert measure_extra_repeat(kernel_name)[0] == {
        "copy pinned device 4096": 2,
        "copy device pinned 4096": 1,
    }
    assert measure_extra_repeat(kernel_name, "--scope=compute")[0] == {}
    copies, _, result = measure_extra_repeat(
        kernel_name, "--resident=arg1", "--host-memory=pageable"
    )
    assert copies == {"copy pageable device 4096": 1, "copy device pageable 4096": 1}, copies
    assert (result["settings"]["host_memory"], result["settings"]["resident"]) == ("pageable", [1])
    _, extra, result = measure_extra_repeat(kernel_name, "--flush-cache", "--scope=compute")
    assert extra["launch read"] > 0, (extra, result)
    assert has_samples_of(result["time"], 2 * KERNEL_NS), (extra, result)
