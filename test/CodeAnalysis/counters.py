# RUN: %pytest %s
"""--counters counts the events of the function and its nodes, or refuses with the reason."""

import os
import subprocess

import pytest
from harness import (
    BUILD_DIR,
    CPU_COUNT,
    FAKE_CLOCK,
    INPUTS_DIR,
    SINGLE_CALL,
    get_error,
    get_results,
    get_stdout,
)

OPTIONS = [FAKE_CLOCK, *SINGLE_CALL]
MOCK_LIBRARY = BUILD_DIR / "lib/libMockPerfEvents.so"
MOCK_OPTIONS = ["-", f"--shared-libs={MOCK_LIBRARY}", *OPTIONS]
COUNTING_MODEL = """func.func private @count_events(i64)
func.func private @tick(i64)
func.func @f() {
  %first = arith.constant 100 : i64
  %second = arith.constant 4000 : i64
  func.call @count_events(%first) : (i64) -> ()
  func.call @count_events(%second) : (i64) -> ()
  func.call @tick(%first) : (i64) -> ()
  return
}
func.func private @prepare() {
  %many = arith.constant 1000000 : i64
  func.call @count_events(%many) : (i64) -> ()
  return
}"""
# Discarding a page makes the next write to it fault. The buffer holds 16 aligned 4 KiB pages.
FAULTING_MODEL = """func.func private @madvise(i64, i64, i32) -> i32
func.func @f(%buffer: memref<17x4096xi8>) {
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<17x4096xi8> -> index
  %start = arith.index_cast %address : index to i64
  %mask = arith.constant -4096 : i64
  %page = arith.constant 4096 : i64
  %base = arith.andi %start, %mask : i64
  %aligned = arith.addi %base, %page : i64
  %length = arith.constant 65536 : i64
  %dontneed = arith.constant 4 : i32
  %status = func.call @madvise(%aligned, %length, %dontneed) : (i64, i64, i32) -> i32
  %byte = arith.trunci %status : i32 to i8
  linalg.fill ins(%byte : i8) outs(%buffer : memref<17x4096xi8>)
  return
}"""


def can_count_events():
    command = ["bench-run", "--check-events", "--event=page-faults"]
    return subprocess.run(command, capture_output=True).returncode == 0


needs_perf = pytest.mark.skipif(not can_count_events(), reason="perf_event_open is not permitted")


@pytest.fixture
def mock_perf():
    os.environ["LD_PRELOAD"] = str(MOCK_LIBRARY)


@needs_perf
@pytest.mark.skipif(os.sysconf("SC_PAGESIZE") != 4096, reason="needs 4 KiB pages")
def test_page_faults_are_attributed_to_their_node():
    [result] = get_results("-", "--counters=page-faults,task-clock", *OPTIONS, text=FAULTING_MODEL)
    assert result["counters"]["page-faults"] == pytest.approx(16, abs=0.5)
    assert result["counters"]["task-clock"] > 0
    faults = {node["name"]: node["counters"]["page-faults"] for node in result["nodes"]}
    assert faults.pop("linalg.fill") == pytest.approx(16, abs=0.5)
    assert faults and max(faults.values()) < 0.5


@needs_perf
@pytest.mark.skipif(CPU_COUNT < 2, reason="needs two CPUs")
def test_threads_and_table():
    table = get_stdout(INPUTS_DIR / "matmul.mlir", "--threads=2", "--counters=task-clock", *OPTIONS)
    header, function, node = table.splitlines()[-3:]
    assert header.split() == ["events", "per", "call", "task-clock"]
    assert function.startswith("@matmul") and node.startswith("  node 0 (linalg.matmul")


def test_counts_exclude_the_readings_and_the_preprocessing(mock_perf):
    [result] = get_results(
        *MOCK_OPTIONS, "--counters=cycles", "--preproc=prepare", text=COUNTING_MODEL
    )
    assert result["counters"] == {"cycles": 8200, "instructions": 12300, "ipc": 1.5}
    assert [node["counters"]["cycles"] for node in result["nodes"]] == [200, 8000, 0]
    assert [node["counters"].get("ipc") for node in result["nodes"]] == [1.5, 1.5, None]
    assert result["time"]["samples"] == [pytest.approx(100e-9)]


def test_missing_event_is_refused_before_compiling(mock_perf):
    os.environ["MOCK_PERF"] = "missing"
    error = get_error(*MOCK_OPTIONS, "--counters=cycles", text="not a model")
    assert "cannot count 'cycles': perf_event_open: No such file or directory" in error


def test_multiplexed_count_is_refused(mock_perf):
    os.environ["MOCK_PERF"] = "multiplexed"
    error = get_error(*MOCK_OPTIONS, "--counters=cycles", text=COUNTING_MODEL)
    assert "cannot count 'cycles': the counter did not run the whole time" in error


def test_invalid_events():
    model = INPUTS_DIR / "dot.mlir"
    error = get_error(model, "--counters=cylces")
    assert "'cylces': the event is unknown" in error and "the events are cycles, " in error
    assert "an event name is empty" in get_error(model, "--counters=")
    assert "--device=cuda" in get_error(model, "--counters=cycles", "--device=cuda")
