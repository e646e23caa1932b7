# RUN: %pytest %s
"""A command creates one CUDA context, and its runs do not affect each other."""

import os
from unittest.mock import patch

from harness import FAKE_CLOCK, get_report, run_bench_opt, write_file

OPTIONS = ["--device=cuda", FAKE_CLOCK, "--scope=compute"]
COUNTS = ["--repeat=6", "--number=1", "--warmup=1"]


def write_kernel(name, body):
    return write_file(
        f"{name}.mlir",
        f"""func.func @f(%x: memref<4xi64>) {{
          %c1 = arith.constant 1 : index
          %c4 = arith.constant 4 : index
          gpu.launch blocks(%i, %j, %k) in (%a = %c1, %b = %c1, %c = %c1)
                     threads(%t, %u, %v) in (%d = %c4, %e = %c1, %f = %c1) {{
            %value = arith.index_cast %t : index to i64
            {body}
            gpu.terminator
          }}
          return
        }}""",
    )


def run_logged(*options, **keywords):
    """Returns the report, and the lines of the mock's log."""
    log = write_file("log", "")
    with patch.dict(os.environ, MOCK_CUDA_LOG=str(log)):
        return get_report(*OPTIONS, *options, **keywords), log.read_text().splitlines()


DYNAMIC = """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.addf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""


def test_checks_rounds_and_shapes_share_one_context():
    model = write_file("dynamic.mlir", DYNAMIC)
    sweep = ["--schedule=default", "--schedule=none", "--dim=all=8,32"]
    report, log = run_logged(model, *sweep, *COUNTS)
    assert [result["status"] for result in report["results"]] == ["ok"] * 4
    assert log.count("context created") == 1
    assert 1 <= sum(line.startswith("load") and "kernel" in line for line in log) <= 2, log


def test_a_stored_library_shares_the_context():
    model = write_kernel("correct", "memref.store %value, %x[%t] : memref<4xi64>")
    library = "baseline.so"
    run_bench_opt(model, *OPTIONS, "--emit=lib", "-o", library)
    report, log = run_logged(model, f"--baseline={library}", "--measure-identical", *COUNTS)
    assert report["comparisons"][0]["verdict"] == "same" and log.count("context created") == 1


def test_a_crash_ends_only_its_own_variant():
    store = "memref.store %value, %x[%t] : memref<4xi64>"
    crash = """%p = llvm.inttoptr %value : i64 to !llvm.ptr
        llvm.store volatile %value, %p : i64, !llvm.ptr"""
    candidate, baseline = (
        write_kernel("correct", store),
        write_kernel("crashing", f"{store}\n{crash}"),
    )
    report, log = run_logged(candidate, f"--baseline={baseline}", "--no-check", *COUNTS, status=3)
    assert [result["status"] for result in report["results"]] == ["crashed", "ok"]
    assert log.count("context created") == 2


def test_each_run_frees_its_device_memory():
    # The mock has 1 GiB, and six rounds allocate 1.2 GB.
    text = write_kernel("leak", "memref.store %value, %x[%t] : memref<4xi64>").read_text()
    large, view = "memref<25000000xi64>", "memref<4xi64, strided<[1]>>"
    allocation = f"""%large = gpu.alloc () : {large}
        %part = memref.subview %large[0] [4] [1] : {large} to {view}
        gpu.memcpy %part, %x : {view}, memref<4xi64>
        gpu.dealloc %large : {large}
        return"""
    text = text.replace("return", allocation)
    model = write_file("leak.mlir", text)
    report, log = run_logged(
        model, f"--baseline={model}", "--no-check", "--measure-identical", *COUNTS
    )
    assert [result["status"] for result in report["results"]] == ["ok", "ok"]
    assert log.count("allocate 200000000") == 6, log
