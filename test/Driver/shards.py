# RUN: %pytest %s
"""Shards and stored suites merge into the report of one run."""

from math import isclose
from pathlib import Path

import bench_opt
import pytest
from harness import FAKE_CLOCK, get_error, get_report, run_bench_opt
from suite_cases import get_outcomes, write_suite


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    directory = tmp_path_factory.mktemp("suites")
    write_suite(directory / "old", {"a": 100, "b": 100, "c": 100})
    write_suite(directory / "new", {"a": 100, "b": 103, "c": 50})
    return directory


@pytest.fixture(scope="module")
def options(suites):
    return [suites / "new", f"--baseline={suites}/old", FAKE_CLOCK, "--max-slowdown=2"]


@pytest.fixture(scope="module")
def shards(suites, options):
    for index, status in [(1, 0), (2, 2)]:
        run_bench_opt(
            *options, f"--shard={index}/2", f"--blob={suites}/{index}.blob", status=status
        )
    return [suites / "1.blob", suites / "2.blob"]


def test_shards_merge_into_the_report_of_one_run(options, shards):
    expected = get_report(*options, status=2)["suite"]
    assert get_report("--decode", *reversed(shards), status=2)["suite"] == expected
    Path("all.blob").write_bytes(b"".join(shard.read_bytes() for shard in shards))
    assert get_report("--decode", "all.blob", status=2)["suite"] == expected
    # Each interval has a third of the error rate, although no shard has three cases.
    assert all(b'"contests":3' in shard.read_bytes() for shard in shards)


def test_missing_duplicate_and_foreign_shards_are_named(suites, shards):
    first, second = shards
    assert "error: shard 2/2 is missing" in get_error("--decode", first)
    assert "error: shard 1/2 is missing" in get_error("--decode", second, status=2)
    assert "duplicate shard 1/2" in get_error("--decode", first, second, first)
    run_bench_opt(suites / "old", FAKE_CLOCK, "--shard=2/2", "--blob=other.blob")
    assert "source files differ" in get_error("--decode", first, "other.blob")


def test_unrelated_comparisons_are_not_ranked(suites):
    for name in ("b", "c"):
        pair = [suites / f"new/{name}.mlir", f"--baseline={suites}/old/{name}.mlir"]
        run_bench_opt(*pair, FAKE_CLOCK, f"--blob={name}.blob")
    Path("all.blob").write_bytes(Path("b.blob").read_bytes() + Path("c.blob").read_bytes())
    report = get_report("--decode", "all.blob")
    assert get_outcomes(report) == [("b", "slower"), ("c", "faster")]
    assert not any("rank" in result for result in report["results"])


def test_stored_suite_is_a_baseline(suites):
    run_bench_opt(suites / "old/b.mlir", suites / "old/c.mlir", FAKE_CLOCK, "--blob=old.blob")
    run_bench_opt(suites / "new", FAKE_CLOCK, "--blob=new.blob")
    for source in (["--decode", "new.blob"], [suites / "new", FAKE_CLOCK]):
        report = get_report(*source, "--baseline=old.blob", status=1)
        assert get_outcomes(report) == [
            ("a", "not-compiled"),
            ("c", "faster"),
            ("b", "inconclusive"),
        ]
        assert "has no case 'a'" in report["results"][0]["failure"]["message"]
        assert isclose(report["suite"]["geomean"], (1.03 * 0.5) ** 0.5)


def test_python_runs_and_merges_shards(suites):
    runner = FAKE_CLOCK.removeprefix("--runner=")
    for index in (1, 2):
        options = {"runner": runner, "shard": f"{index}/2", "blob": f"{index}.blob"}
        bench_opt.run_suite(suites / "new", baseline=suites / "old", **options)
    merged = bench_opt.load("1.blob", "2.blob")
    rows = [(case.name, case.comparison.identical) for case in merged.cases]
    assert rows == [("b", False), ("c", False), ("a", True)]
    assert isclose(merged.suite["geomean"], (1.03 * 0.5) ** (1 / 3))
