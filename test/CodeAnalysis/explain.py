# REQUIRES: avx2
# RUN: %pytest %s
"""--explain describes the timed code in each format, and --max-spills gates on it."""

import json
import re
import subprocess
from pathlib import Path

import blobs
import pytest
from harness import (
    CPU_COUNT,
    FAKE_CLOCK,
    INPUTS_DIR,
    SINGLE_CALL,
    get_error,
    get_report,
    get_results,
    get_stdout,
    run_bench_opt,
    write_file,
)

OPTIONS = ["--cpu=x86-64-v3", "--no-roofline", *SINGLE_CALL]
MATMUL, LOOPS = INPUTS_DIR / "matmul.mlir", INPUTS_DIR / "defects/loops.mlir"
TILE_SCRIPT = INPUTS_DIR / "defects/register-tile.mlir"
LARGE_TILE = [MATMUL, f"--schedule={TILE_SCRIPT}", "--no-check", *OPTIONS]
CODE_RECORD = 40

MATRIX = "tensor<64x64xf32>"
TWO_MATMULS = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}, %d: {MATRIX})
    -> {MATRIX} {{
  %x = linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%c : {MATRIX}) -> {MATRIX}
  %y = linalg.matmul ins(%a, %x : {MATRIX}, {MATRIX}) outs(%d : {MATRIX}) -> {MATRIX}
  return %y : {MATRIX}
}}"""


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    """Returns the blob and the live table of the 8x32 tile against the default schedule."""
    blob = tmp_path_factory.mktemp("blob") / "run.blob"
    table = get_stdout(*LARGE_TILE, "--baseline-schedule=default", "--explain", f"--blob={blob}")
    return blob, table


def test_table_has_the_difference_and_the_annotated_loop(comparison):
    text = " ".join(comparison[1].split())
    assert re.search(r"difference from .*: instructions \d+ -> \d+, spills 0 -> \d+", text)
    assert re.search(r"diagnosis for \S*register-tile.mlir: the hottest loop spills", text)
    assert re.search(r"measured, at [\d.]+ GHz; [\d.]+ by LLVM's model of x86-64-v3", text)
    assert re.search(r"vmov\w+ %ymm\d+, \S*\(%r[sb]p\) spill", text)
    assert re.search(r"matmul.mlir:\d+: %r = linalg.matmul", text)


def test_stored_blob_gives_the_same_explanation(comparison):
    blob, table = comparison
    assert get_stdout("--decode", blob, "--explain") == get_stdout("--decode", blob) == table


def test_measured_cycles_account_for_the_time(comparison):
    for result in get_results("--decode", comparison[0]):
        code, loop = result["code"], result["code"]["hot_loop"]
        seconds = loop["measured_cycles"] * loop["iterations"] / code["clock_rate"]
        # The time is the median, less the time for which the runner was preempted.
        assert 0 < seconds <= loop["share"] * result["time"]["median"] * (1 + 1e-9)
        assert sum(line["samples"] for line in loop["assembly"]) == pytest.approx(
            loop["share"] * code["samples"]
        )
        assert sum(code["mix"].values()) == code["instructions"]


def test_malformed_record_is_reported(comparison):
    for payload in (b"{", b'{"function": {}, "nodes": [{"node": 99}]}'):
        records = [
            blobs.encode_record(kind, payload if kind == CODE_RECORD else original)
            for kind, original in blobs.decode_records(comparison[0].read_bytes())
        ]
        Path("bad.blob").write_bytes(blobs.HEADER + b"".join(records))
        assert "a record is malformed" in get_error("--decode", "bad.blob")


def test_explaining_does_not_change_the_code():
    """The fake runner copies the library that it is asked to time."""

    def get_timed_code(name, *arguments):
        copy = f'[[ $* == *--repeat* ]] && cp "${{@: -1}}" {name}.so'
        runner = write_file(f"{name}.sh", f'#!/bin/bash\n{copy}\nexec bench-run "$@"')
        runner.chmod(0o755)
        run_bench_opt(*LARGE_TILE, f"--runner={runner}", "--instrument-nodes", *arguments)
        command = ["llvm-objdump", "-d", "--no-addresses", "--disassemble-symbols=matmul.node0"]
        listing = subprocess.check_output([*command, f"{name}.so"], text=True)
        return [line.split("\t")[0] for line in listing.split("matmul.node0>:")[1].splitlines()]

    plain = get_timed_code("plain")
    assert len(plain) > 100 and get_timed_code("explained", "--explain") == plain


def test_identical_nodes_share_their_loop():
    [result] = get_results("-", "--explain", "--schedule=none", *OPTIONS, text=TWO_MATMULS)
    first, second = (node["code"] for node in result["nodes"])
    assert first["samples"] + second["samples"] <= result["code"]["samples"]
    assert first["hot_loop"]["symbol"] == second["hot_loop"]["symbol"]
    loop = second["hot_loop"]
    assert loop["iterations"] * loop["mix"]["scalar_arithmetic"] == 2 * 2 * 64**3


@pytest.mark.skipif(CPU_COUNT < 2, reason="needs two CPUs")
def test_threads_are_sampled_and_counted():
    [result] = get_results(MATMUL, "--explain", "--threads=2", FAKE_CLOCK, *OPTIONS)
    loop = result["nodes"][0]["code"]["hot_loop"]
    multiply_count = sum("vfmadd" in line["text"] for line in loop["assembly"])
    assert 0.9 < loop["iterations"] * multiply_count * 8 / 256**3 <= 1


def test_nested_nodes_are_explained():
    [result] = get_results(
        LOOPS, "--entry=allocation", "--schedule=none", "--node-depth=2", "--explain", *OPTIONS
    )
    loops = [node for node in result["nodes"] if node["code"]]
    assert len(loops) == 2 and all(node["parent"] == 0 for node in loops)
    assert all(node["code"]["hot_loop"]["iterations"] > 0 for node in loops)


def test_loop_of_the_harness_is_not_reported():
    model = """func.func @main(%x: f32) -> f32 {
      %y = arith.addf %x, %x : f32
      return %y : f32
    }"""
    code = get_results("-", "--explain", *OPTIONS, text=model)[0]["code"]
    assert code["hot_loop"] is None and code["mix"]["scalar_arithmetic"] == 1


def test_tuning_explains_the_finalists():
    results = get_results(*LARGE_TILE, "--tune", "--explain", "--param=rows=8")
    [difference] = (
        result["code"]["difference"] for result in results if "difference" in result["code"]
    )
    assert any(change.startswith("spills ") for change in difference["changes"])


def test_suite_explains_and_gates_each_case():
    write_file("cases/first.mlir", TWO_MATMULS)
    write_file("cases/second.mlir", TWO_MATMULS.replace("64", "96"))
    options = ["--baseline-schedule=none", "--no-check", "--explain", "--max-spills=9"]
    run_bench_opt("cases", *options, *OPTIONS, "--blob=suite.blob")
    text = " ".join(get_stdout("--decode=suite.blob").split())
    assert text.count("vector bits scalar -> 256") == 2 and "the code of second:" in text
    assert [gate["outcome"] for gate in get_report("--decode=suite.blob")["gates"]] == [
        "passed"
    ] * 2


def test_spill_gate():
    [gate] = get_report(*LARGE_TILE, "--max-spills=0", "--blob=run.blob", status=2)["gates"]
    count = gate["count"]
    assert gate["outcome"] == "failed" and count >= 16
    assert f"passed; {count} spills" in get_stdout("--decode", "run.blob", f"--max-spills={count}")
    run_bench_opt("--decode", "run.blob", f"--max-spills={count - 1}", status=2)
    assert "the blob has no explanation" in get_error("--decode", "run.blob", "--explain")
    assert "in node 0" in get_error(*LARGE_TILE, "--max-spills=0", "--nodes=0", status=2)
    run_bench_opt(*LARGE_TILE, "--param=rows=4", "--param=columns=16", "--max-spills=0")


def test_spill_gate_is_undecided_without_counts():
    run_bench_opt(*LARGE_TILE, "--blob=run.blob")
    assert "nothing was counted" in get_error("--decode", "run.blob", "--max-spills=0", status=4)


def test_stack_array_is_not_a_spill():
    model = """func.func @f(%x: memref<512xf32>, %i: memref<512xi8>) {
      %table = memref.alloca() : memref<256xf32>
      affine.for %j = 0 to 512 {
        %value = memref.load %x[%j] : memref<512xf32>
        affine.store %value, %table[3] : memref<256xf32>
        %byte = memref.load %i[%j] : memref<512xi8>
        %index = arith.index_castui %byte : i8 to index
        %entry = memref.load %table[%index] : memref<256xf32>
        memref.store %entry, %x[%j] : memref<512xf32>
      }
      return
    }"""
    [result] = get_results("-", "--max-spills=0", "--schedule=none", *OPTIONS, text=model)
    assert (result["code"]["spills"], result["code"]["reloads"]) == (0, 0)


def test_options_are_not_ignored():
    for option in ("--explain", "--max-spills=0", "--counters=task-clock"):
        assert "not apply to --emit" in get_error(MATMUL, option, "--emit=asm")
    assert "require --format=table" in get_error(MATMUL, "--explain", "--format=csv")
    assert "expected a whole number" in get_error(MATMUL, "--max-spills=-1")
    assert "code" not in json.loads(get_stdout(MATMUL, "--format=json", *OPTIONS))["results"][0]
