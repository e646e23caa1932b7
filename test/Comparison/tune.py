# RUN: %pytest %s
"""--tune searches the knobs, --param=NAME=all lists them, and --save-schedule keeps the winner."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    EXAMPLES_DIR,
    FAKE_CLOCK,
    SINGLE_CALL,
    get_error,
    get_report,
    get_results,
    get_stdout,
    make_script,
    write_file,
)

# A call takes 100 + 10 (a - 3)^2 + b n microseconds, for n elements. With a = 7 it gives a wrong
# output, and with a = 8 it crashes.
MODEL = """func.func private @tick(i64)
func.func private @abort()
func.func @f(%x: memref<?xf32>, %y: memref<4xf32>) {
  %a = arith.constant {a} 1 : i64
  %b = arith.constant {b} 2 : i64
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : memref<?xf32>
  %ai = arith.index_cast %a : i64 to index
  %bi = arith.index_cast %b : i64 to index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %distance = arith.subi %ai, %c3 : index
  %square = arith.muli %distance, %distance : index
  %product = arith.muli %bi, %size : index
  %time = affine.apply affine_map<(s, p) -> (100000 + 10000 * s + 1000 * p)>(%square, %product)
  %ticks = arith.index_cast %time : index to i64
  call @tick(%ticks) : (i64) -> ()
  %is_wrong = arith.cmpi eq, %ai, %c7 : index
  %crashes = arith.cmpi eq, %ai, %c8 : index
  scf.if %crashes { func.call @abort() : () -> () }
  %element = memref.load %x[%c0] : memref<?xf32>
  %negated = arith.negf %element : f32
  %value = arith.select %is_wrong, %negated, %element : f32
  memref.store %value, %y[%c0] : memref<4xf32>
  return
}"""
OPTIONS = [FAKE_CLOCK, "--dim=arg0.0=10"]


@pytest.fixture
def model():
    return write_file("model.mlir", MODEL)


def write_schedule(a_options, b_options="2", extra_ops=""):
    body = extra_ops
    for name, selected, options in [("a", 1, a_options), ("b", 2, b_options)]:
        body += f"""
        %{name} = transform.tune.knob<"{name}"> = {selected} from options = [{options}] -> !any
        %{name}_op = transform.structured.match attributes {{{name}}} in %root : (!op) -> !op
        transform.annotate %{name}_op "value" = %{name} : !op, !any"""
    script = make_script(body).replace("!any", "!transform.any_param")
    return f"--schedule={write_file('script.mlir', script)}"


def get_table_times(table):
    return [float(time) for time in re.findall(r"a=\d.*? ([\d.]+) us", table)]


def test_search_confirms_the_winner_and_keeps_failures_as_rows(model):
    schedule = write_schedule('8, 1, 7, 3, 4, 5, "invalid"')
    files = ["--save-schedule=best.mlir", "--blob=search.blob"]
    report = get_report(model, *OPTIONS, schedule, "--tune", *files, status=2)
    rows = {row["params"]["a"]: row for row in report["results"]}
    failures = {a: row["status"] for a, row in rows.items() if "rank" not in row}
    assert failures == {7: "wrong", 8: "crashed", "invalid": "not-compiled"}
    assert [a for a, row in rows.items() if row.get("winner")] == [3]
    assert {a for a, row in rows.items() if row["search"]["confirmed"]} == {3, 4, 1}
    times = {a: round(row["rank_time"] * 1e6) for a, row in rows.items() if "rank" in row}
    assert times == {3: 120, 4: 130, 1: 160, 5: 160}
    # Only the fresh samples of the finalists give intervals.
    for comparison in report["comparisons"]:
        candidate = report["results"][comparison["candidate"]]
        assert (comparison["low"] is not None) == candidate["search"]["confirmed"]

    table = get_stdout("--decode", "search.blob", status=2)
    assert "searched 7 of 7 combinations; confirmed 3 on fresh samples" in table
    assert "winner: a=3 b=2; 1.33x as fast as the script's own values, 95% interval" in table
    markdown = get_stdout("--decode", "search.blob", "--format=markdown", status=2)
    assert get_table_times(table) == get_table_times(markdown) == [120, 130, 160, 160]
    [saved] = get_results(model, *OPTIONS, "--schedule=best.mlir")
    assert saved["time"]["median"] == pytest.approx(120e-6)


def test_search_is_gated_by_its_winner_on_every_shape(model):
    """An invalid combination does not fail the search, and neither do the losers' gates."""
    schedule = write_schedule('1, 3, 5, "invalid"')
    options = [model, FAKE_CLOCK, "--dim=arg0.0=10,20", schedule, "--tune"]
    report = get_report(*options, "--baseline-schedule=none", "--min-speedup=1.2")
    gates = [(report["results"][g["result"]]["variant"], g["outcome"]) for g in report["gates"]]
    assert gates == [("a=3 b=2", "passed")] * 2
    get_report(*options, "--baseline-schedule=none", "--min-speedup=1.3", status=2)


@pytest.mark.parametrize("options", [["--tune"], ["--param=a=all", "--param=unused=all"]])
def test_identical_code_is_timed_once(model, options):
    unused = 'transform.tune.alternatives<"unused"> {transform.yield}, {transform.yield}'
    schedule = write_schedule("1, 3", extra_ops=unused)
    rows = get_results(model, *OPTIONS, schedule, *options, "--save-schedule=best.mlir")
    names = {row["variant"]: row["params"]["a"] for row in rows}
    duplicates = [row for row in rows if "identical_to" in row]
    assert len(rows) == 4 and len(duplicates) == 2
    assert all(names[row["identical_to"]] == row["params"]["a"] for row in duplicates)
    [saved] = get_results(model, *OPTIONS, "--schedule=best.mlir")
    assert saved["time"]["median"] == pytest.approx(120e-6)


def test_knobs_of_a_node_schedule_are_searched_and_saved():
    inputs = EXAMPLES_DIR / "regression-suite/Inputs"
    options = [inputs / "matmul.mlir", *SINGLE_CALL]
    search = ["--tune", "--param=rows=2,8", "--save-schedule=best.mlir"]
    rows = get_results(*options, f"--node-schedule=*matmul*={inputs / 'new.mlir'}", *search)
    assert sorted(row["params"]["rows"] for row in rows) == [2, 8]
    [winner] = [row for row in rows if row["winner"]]
    assert f'<"rows"> = {winner["params"]["rows"]} ' in Path("best.mlir").read_text()
    [saved] = get_results(*options, "--node-schedule=*matmul*=best.mlir")
    assert saved["check"]["outputs"] == "match"


def test_interrupt_keeps_the_ranking_of_a_large_search(model):
    # The space has 100,000 combinations.
    schedule = write_schedule("1, 2, 3, 4, 5", ", ".join(map(str, range(2, 20_002))))
    command = ["bench-opt", model, *OPTIONS, schedule, "--tune", "--budget-ms=1e6"]
    command += ["--format=json", "--save-schedule=best.mlir"]
    terminal, child_terminal = pty.openpty()
    process = subprocess.Popen(
        # A shell's background job inherits an ignored SIGINT.
        ["env", "--default-signal=INT", "TERM=xterm", *command],
        stdout=subprocess.PIPE,
        stderr=child_terminal,
    )
    os.close(child_terminal)
    progress = b""
    while b" of 100000 combinations, best " not in progress:
        progress += os.read(terminal, 4096)
    process.send_signal(signal.SIGINT)
    rows = json.loads(process.communicate()[0])["results"]
    os.close(terminal)
    assert process.returncode == -signal.SIGINT
    assert len(rows) >= 4 and not any(row["search"]["confirmed"] for row in rows)
    winner = min(rows, key=lambda row: row["time"]["median"])
    assert winner["winner"]
    assert f'<"b"> = {winner["params"]["b"]} ' in Path("best.mlir").read_text()


def test_spent_budget_ends_the_search(model):
    schedule = write_schedule("1, 2, 3, 4, 5", ", ".join(map(str, range(2, 202))))
    assert len(get_results(model, *OPTIONS, schedule, "--tune", "--budget-ms=1")) <= 2


def test_errors_precede_the_search(model):
    schedule = write_schedule("1, 3")
    assert re.match(
        r".*script.mlir:\d+:\d+: error: --param=c: no schedule has",
        get_error(model, schedule, "--tune", "--param=c=all"),
    )
    assert "model.mlir: error: --tune: no schedule has" in get_error(model, "--tune")
    assert "there is no transform script" in get_error(model, "--save-schedule=best.mlir")
    assert "also passed as --schedule" in get_error(model, schedule, "--save-schedule=script.mlir")
    unlisted = '%c = transform.tune.knob<"c"> options = "any" -> !any'
    error = get_error(model, write_schedule("1", extra_ops=unlisted), "--tune")
    assert re.search(r'script.mlir:3:\d+: error: the knob "c" has no list of options', error)
    many = ", ".join(map(str, range(1, 400)))
    assert "more than 100000" in get_error(model, write_schedule(many, many), "--tune")
