# RUN: %pytest %s
"""A suite finds and names its cases, times only what changed, and has one report and status."""

import csv
import json
import os
import signal
from math import isclose
from pathlib import Path

import numpy as np
import pytest
from harness import (
    FAKE_CLOCK,
    INPUTS_DIR,
    SINGLE_CALL,
    get_error,
    get_report,
    get_stdout,
    run_bench_opt,
    write_file,
)
from suite_cases import get_outcomes, make_model, write_suite

CRASH = (INPUTS_DIR / "crashes.mlir").read_text()


def write_script(body):
    path = write_file("script", "#!/bin/bash\n" + body)
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def mixed_blob(tmp_path_factory):
    """Returns the blob and the process of a suite that has each kind of row."""
    directory = tmp_path_factory.mktemp("mixed")
    old = dict.fromkeys(["a", "allowed", "faster", "sub/slow", "wrong", "broken", "removed"], 100)
    write_suite(directory / "old", old | {"crash": CRASH, "renamed": make_model(100)})
    new = {
        "a": 100,
        "allowed": make_model(104, comment="--max-slowdown=5"),
        "faster": 50,
        "sub/slow": 103,
        "wrong": make_model(100, operation="mulf"),
        "broken": "func.func @main(",
        "crash": CRASH,
        "added": 100,
        # Another text, but the same code.
        "renamed": "\ufeff" + make_model(100).replace("%y", "%sum").replace("\n", "\r\n"),
        "Inputs/ignored": "not a model",
    }
    blob = directory / "run.blob"
    process = run_bench_opt(
        write_suite(directory / "new", new),
        *(f"--baseline={directory}/old", FAKE_CLOCK, "--max-slowdown=2", f"--blob={blob}"),
        "--label=branch=a=b",
        status=2,
    )
    return blob, process


def test_each_case_is_a_row_with_regressions_first(mixed_blob):
    blob, process = mixed_blob
    report = get_report("--decode", blob, status=2)
    assert get_outcomes(report) == [
        ("sub/slow", "slower"),
        ("allowed", "slower"),
        ("added", "not-compiled"),
        ("broken", "not-compiled"),
        ("crash", "crashed"),
        ("wrong", "wrong"),
        ("faster", "faster"),
        ("a", "identical"),
        ("renamed", "identical"),
    ]
    suite = report["suite"]
    assert [case["gate"] for case in suite["cases"][:2]] == ["failed", "passed"]
    assert [case["remeasured"] for case in suite["cases"]] == [True] * 2 + [False] * 7
    assert suite["case_count"] == 9
    assert isclose(suite["geomean"], (1.03 * 1.04 * 0.5) ** (1 / 5))
    assert suite["low"] < suite["geomean"] < suite["high"] < suite["geomean"] * 1.001
    names = [result["name"] for result in report["results"]]
    assert len(set(names)) == len(names)
    for comparison in report["comparisons"]:
        candidate = report["results"][comparison["candidate"]]
        assert comparison["identical"] == (candidate["name"] in ("a", "renamed"))
        if comparison["identical"]:
            assert (comparison["verdict"], candidate["time"]["samples"]) == ("same", [])
    assert "has no case 'added'" in process.stderr
    assert "only the baseline has the cases removed\n" in process.stderr
    assert "\ngate --max-slowdown=2: failed; 1 failed, 3 passed, 4 without" in process.stdout
    assert get_stdout("--decode", blob, status=2) == process.stdout

    context = report["context"]
    assert (context["labels"], context["host"]) == ({"branch": "a=b"}, os.uname().nodename)
    assert context["date"].endswith("Z") and context["version"] in get_stdout("--version")


def test_every_format_has_the_names_and_the_geomean(mixed_blob):
    for name in ("markdown", "html", "csv", "trace", "gbench", "tvm"):
        text = get_stdout("--decode", mixed_blob[0], f"--format={name}", status=2)
        assert all(case in text for case in ("sub/slow", "broken", "renamed", "0.882")), name
        if name == "csv":
            row = list(csv.DictReader(text.splitlines()))[1]
            assert (row["name"], row["verdict"]) == ("sub/slow", "slower")
            assert float(row["geomean_low"]) < float(row["geomean"]) < float(row["geomean_high"])
        if name in ("trace", "gbench"):
            json.loads(text)


def test_decoding_keeps_the_gate_of_a_case(mixed_blob):
    report = get_report("--decode", mixed_blob[0], "--max-slowdown=3.5", status=2)
    assert {gate["outcome"] for gate in report["gates"]} == {"passed"}


def test_identical_code_is_timed_only_on_request():
    options = [write_suite("new", {"a": 100}) + "/a.mlir", FAKE_CLOCK]
    options.append(f"--baseline={write_suite('old', {'a': 100})}/a.mlir")
    text = get_stdout(*options, "--nodes=*", "--max-slowdown=0", "--blob=run.blob")
    assert "gate --max-spills=99: passed" in get_stdout(*options, "--max-spills=99")
    assert "\nverdict: same; identical code and data" in text and "passed; identical" in text
    assert "--measure-identical" in get_error("--decode", "run.blob", "--baseline=run.blob")
    [comparison] = get_report(*options, "--measure-identical")["comparisons"]
    assert not comparison["identical"] and comparison["rounds"] > 0


def test_regression_must_repeat_in_fresh_rounds():
    """The wrapper of the runner gives the candidate a slower library in the first rounds only."""
    write_suite("old", {"a": 100})
    write_suite("new", {"a": 100.1})
    slow_model = write_file("slow.mlir", make_model(150))
    run_bench_opt(slow_model, FAKE_CLOCK, "--emit=lib", "-o", "slow.so")
    run_bench_opt("old/a.mlir", FAKE_CLOCK, "--emit=lib", "-o", "old/a.so")
    Path("old/a.mlir").unlink()
    wrapper = write_script(
        """[[ $* == *--round* ]] && echo >>rounds && (($(wc -l <rounds) <= 6)) &&
          set -- "${@/#*bench-opt-tmp*.so/$PWD/slow.so}"
        exec "$@"
        """
    )
    options = [FAKE_CLOCK, f"--emulator={wrapper}", "--max-slowdown=2"]
    report = get_report("new", "--baseline=old", *options)
    [case] = report["suite"]["cases"]
    assert case["remeasured"] and case["gate"] == "passed" and isclose(case["ratio"], 1.001)


def test_budget_goes_to_undecided_cases():
    write_suite("old", {"decided": 100, "threshold": 100})
    write_suite("new", {"decided": 100.1, "threshold": 100.3})
    options = ["new", "--baseline=old", FAKE_CLOCK, "--max-slowdown=0.3", "--budget-ms=400"]
    options.append("--max-spills=99")
    report = get_report(*options, status=4)
    undecided, decided = (comparison["rounds"] for comparison in report["comparisons"])
    assert decided <= 6 and undecided >= decided
    assert report["results"][1]["stopped"] == "budget"
    assert [gate["outcome"] for gate in report["gates"]] == ["undecided"] + ["passed"] * 3


def test_chunks_patterns_and_case_options():
    two_functions = make_model(1, "mul_a") + make_model(2, "mul_b").replace(
        "func.func private @tick(i64)", "func.func @other() { return }"
    )
    np.save(write_file("kernels/Inputs/x.npy", ""), np.ones(3, np.float32))
    chunks = [
        "// A header without code.",
        make_model(10),
        make_model(20),
        make_model(30, "sized", shape="?", comment="--dim=arg0.0=4,16 --max-slowdown=1"),
        make_model(40, shape="?", comment="--name=custom --input=0=@Inputs/x.npy"),
        "// BENCH-OPT: --entry='mul_*'\n" + two_functions,
        make_model(1, "unsafe", comment="--opt-tool=true"),
        make_model(1, "invalid", operation="unknown"),
    ]
    path = write_file("kernels/all.mlir", "\n// -----\n".join(chunks))
    options = ["kernels", "--split-input-file", FAKE_CLOCK, *SINGLE_CALL]
    results = {result["name"]: result for result in get_report(*options, status=1)["results"]}
    assert "cannot set `--opt-tool=true`" in results.pop("all@unsafe")["failure"]["message"]
    line = 1 + path.read_text().split("arith.unknown")[0].count("\n")
    assert f"all.mlir:{line}:" in results.pop("all@invalid")["failure"]["message"]
    assert {name: round(result["time"]["median"] * 1e6) for name, result in results.items()} == {
        "all#1@main": 10,
        "all#2@main": 20,
        "all@sized[arg0=4]": 30,
        "all@sized[arg0=16]": 30,
        "custom[arg0=3]": 40,
        "all@mul_a": 1,
        "all@mul_b": 2,
    }


def test_comment_applies_to_a_single_model():
    model = make_model(1, shape="?", comment="--dim=arg0.0=5")
    process = run_bench_opt("-", FAKE_CLOCK, "--dim=arg0.0=6", text=model)
    assert "at arg0=5" in process.stdout and "replaces the command's --dim" in process.stderr


def test_tools_run_once_for_each_file_and_a_compiler_crash_is_a_row():
    write_suite("kernels", {"a": 100, "b": 200, "c": 300})
    tool = write_script(
        """echo >>calls
        [[ $1 == new ]] && grep -q 200000 "$2" && kill -KILL $PPID
        [[ $1 == new ]] && sed -i s/300000/330000/ "$2"
        exec mlir-opt "${@:2}"
        """
    )
    tools = [f"--opt-tool={tool} new", f"--baseline-opt-tool={tool} old"]
    report = get_report("kernels", *tools, FAKE_CLOCK, status=1)
    assert get_outcomes(report) == [("c", "slower"), ("b", "not-compiled"), ("a", "identical")]
    assert Path("calls").read_text().count("\n") == 5


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_suite_keeps_its_finished_cases(signal_number):
    """The wrapper of the runner signals bench-opt in the second case, and waits to be killed."""
    wait_seconds = 60 if signal_number == signal.SIGINT else 0
    wrapper = write_script(
        f"""[[ $* == *.so* ]] && echo >>runs && (($(wc -l <runs) == 2)) &&
          kill -{int(signal_number)} $PPID && exec sleep {wait_seconds}
        exec "$@"
        """
    )
    options = [FAKE_CLOCK, f"--emulator={wrapper}", "--blob=run.blob", "-o", "report.txt"]
    write_suite("kernels", {"a": 100, "b": 100, "c": 100})
    run_bench_opt("kernels", *options, status=-signal_number)
    report = get_report("--decode", "run.blob", status=1)
    if signal_number == signal.SIGKILL:
        assert get_outcomes(report) == [("a", "ok")] and "lacks 2 of its 3" in report["damage"]
    else:
        assert "suite: 3 cases; 2 interrupted, 1 ok" in Path("report.txt").read_text()
        assert get_outcomes(report)[-1] == ("a", "ok")


def test_suite_on_a_gpu():
    model = "func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {\n"
    model += "%y = arith.addf %x, %x : tensor<64xf32>\nreturn %y : tensor<64xf32>\n}"
    write_suite("old", {"a": model, "b": model})
    write_suite("new", {"a": model, "b": model.replace("addf", "mulf")})
    report = get_report("new", "--baseline=old", "--device=cuda", status=2)
    assert get_outcomes(report) == [("b", "wrong"), ("a", "identical")]
    assert report["context"]["device"] == "cuda"


def test_errors_name_their_cause():
    Path("empty").mkdir()
    write_suite("x", {"a": 1})
    write_suite("y", {"a": 2})
    for arguments, message in [
        ("x empty", "the directory 'empty' has no cases"),
        ("x absent", "'absent': No such file"),
        ("x y", "two cases have the name 'a': x/a.mlir and y/a.mlir"),
        ("x --entry=conv*", "no public function in 'x' matches --entry=conv*"),
        ("x --shard=2/2", "shard 2/2 has no cases"),
        ("x --shard=0/2", "expected INDEX/COUNT"),
        ("x --label=revision=", "expected KEY=VALUE"),
        ("x --emit=obj", "not a suite"),
        ("x --schedule=none --schedule=default", "cannot be a sweep"),
        ("x -o x/a.mlir", "also passed as the model"),
    ]:
        assert message in get_error(*arguments.split())
