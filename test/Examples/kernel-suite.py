# RUN: %pytest %s
"""The bisection script, the CI workflow and the lit helper's metrics work as documented."""

import json
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from harness import BUILD_DIR, EXAMPLES_DIR, FAKE_CLOCK, write_file
from suite_cases import make_model, write_suite

EXAMPLE_DIR = EXAMPLES_DIR / "kernel-suite"


def write_program(path, body):
    write_file(path, "#!/bin/bash\n" + body).chmod(0o755)


def write_compiler(path, microseconds):
    """Writes a tool that changes a time of 100 us to `microseconds`."""
    write_program(path, f'sed s/100000/{microseconds}000/ "$1"\n')


def run_git(*arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def test_bisection_finds_the_regression_past_a_broken_commit():
    write_suite("kernels", {"a": 100})
    write_compiler("good-opt", 100)
    run_git("init", "-q")
    for index, microseconds in enumerate([100, 100, None, 101, 105, 105]):
        write_compiler("my-opt", microseconds)
        write_program("build", f"exit {int(microseconds is None)} # {index}\n")
        run_git("add", "my-opt", "build")
        run_git("commit", "-qm", f"commit {index}")
    run_git("bisect", "start", "HEAD", "HEAD~5")
    options = ["--opt-tool=./my-opt", "--baseline-opt-tool=./good-opt", "--max-slowdown=2"]
    run_git(
        "bisect", "run", EXAMPLE_DIR / "bisect-step", "./build", "kernels", FAKE_CLOCK, *options
    )
    assert run_git("log", "-1", "--format=%s", "refs/bisect/bad") == "commit 4"


def test_workflow_posts_the_report_of_a_failed_gate():
    write_suite("new/kernels", {"slow": 100, "other": 200})
    write_compiler("old/my-opt", 100)
    write_compiler("new/my-opt", 105)
    write_program("bin/gh", "cat >comment.md\n")
    write_program("bin/bench-opt", f'exec "{BUILD_DIR}/bin/bench-opt" "{FAKE_CLOCK}" "$@"\n')
    os.environ["PATH"] = f"{Path('bin').absolute()}:{os.environ['PATH']}"
    os.environ.update(GITHUB_SHA="abc", GITHUB_STEP_SUMMARY="summary.md")
    workflow = (EXAMPLE_DIR / "github-workflow.yml").read_text()
    _, *steps = map(textwrap.dedent, re.findall(r"run: \|\n((?: {10}.*\n)+)", workflow))
    assert [subprocess.run(["bash", "-ec", step]).returncode for step in steps] == [2, 0]
    comment = Path("comment.md").read_text()
    assert comment == Path("summary.md").read_text()
    assert re.search(r"\| slow \| 100.0 us \| 105.0 us \| 1.0500 .* slower \| failed \|", comment)


def test_lit_output_has_the_times_as_metrics():
    write_file(
        "suite/lit.cfg.py",
        f"""import sys
sys.path.insert(0, "{BUILD_DIR}/share/bench-opt")
import bench_opt_lit
config.name = "kernels"
bench_opt_lit.configure(config, lit_config)""",
    )
    run_line = "// RUN" + f": %bench-opt %s {FAKE_CLOCK} --split-input-file | grep -c ok\n"
    write_file("suite/one.mlir", run_line + make_model(10))
    write_file("suite/two.mlir", f"{run_line}{make_model(20, 'f')}// -----\n{make_model(30, 'g')}")
    subprocess.run(["lit", "-v", "suite", "-o", "results.json"], check=True)
    # The LLVM test suite's compare.py reads `metrics.exec_time` of each uniquely named test.
    tests = json.loads(Path("results.json").read_text())["tests"]
    assert {test["name"]: test["metrics"]["exec_time"] for test in tests if "metrics" in test} == {
        "kernels :: one.mlir": pytest.approx(10e-6),
        "kernels :: two.mlir:two@f": pytest.approx(20e-6),
        "kernels :: two.mlir:two@g": pytest.approx(30e-6),
    }
