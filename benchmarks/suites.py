#!/usr/bin/env python3
"""Measures the error rates, the time and the growth of a suite; see docs/performance.md.

Run `scripts/setup test` first, and run this with build/venv/bin/python3. Each run is appended to
LOG, so that a later command can resume. The scenarios are:

  regressions  Ten kernels have other code, and three of those are 3% slower. The gate is 2%.
  unchanged    Nothing has changed, and --measure-identical times every kernel.
  peers        The first scenario, against Google Benchmark and a loop over IREE's tools.
  growth       The first scenario with more cases.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from statistics import median

from common import ROOT, Result, read_stdout
from suite_kernels import FUNCTION, Kernel, list_kernels, write_kernels
from verdicts import LOADS, run_background_load

SCENARIOS = ("regressions", "unchanged", "peers", "growth")
GOOGLE_BENCHMARK_FLAGS = [
    f"--benchmark_{option}"
    for option in ("repetitions=100", "min_time=0.001", "enable_random_interleaving")
]
IREE_COMPILE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


class Experiment:
    def __init__(self, options: argparse.Namespace, directory: Path) -> None:
        self.options, self.directory = options, directory
        self.kernels = list_kernels(options.cases)
        self.baseline = write_kernels(directory / "old", self.kernels)

    def write_candidate(self, kernels: list[Kernel], seed: int) -> tuple[Path, set[str]]:
        """Returns a new candidate directory, and the names of its slower kernels."""
        loops = [kernel.name for kernel in kernels if kernel.is_loop]
        slower = set(random.Random(seed).sample(loops, min(3, len(loops))))
        return write_kernels(self.directory / f"new{len(kernels)}", kernels, slower), slower

    def run_suite(self, candidate: Path, baseline: Path, *flags: str, cache: str) -> Result:
        """Runs a gated suite with the cache directory `cache`, and summarizes the report."""
        report_path = self.directory / "report.json"
        command = [self.options.tool, candidate, f"--baseline={baseline}", "--max-slowdown=2"]
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, *flags, "--format=json", "-o", report_path],
            env=os.environ | {"XDG_CACHE_HOME": str(self.directory / cache)},
            stderr=subprocess.DEVNULL,
        )
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        assert process.returncode in (0, 2, 4), f"{command} exited with {process.returncode}"
        cases = json.loads(report_path.read_bytes())["suite"]["cases"]
        assert all(case["ratio"] for case in cases), "a case has failed"
        return {
            "seconds": seconds,
            "peak_bytes": usage.ru_maxrss * 1024,
            "identical_count": sum(case["outcome"] == "identical" for case in cases),
            "failed": sorted(case["name"] for case in cases if case["gate"] == "failed"),
            "ratios": {
                case["name"]: case["ratio"]
                for case in cases
                if case["outcome"] == "slower" or case["gate"] != "passed"
            },
            "slower": sorted(case["name"] for case in cases if case["outcome"] == "slower"),
            "undecided": [case["name"] for case in cases if case["gate"] == "undecided"],
        }

    def run_regressions(self, index: int) -> Result:
        candidate, slower = self.write_candidate(self.kernels, index)
        outcome = self.run_suite(candidate, self.baseline, cache="cache")
        return outcome | {"is_correct": set(outcome["failed"]) == slower}

    def run_unchanged(self, index: int) -> Result:
        candidate = write_kernels(self.directory / "copy", self.kernels)
        outcome = self.run_suite(candidate, self.baseline, "--measure-identical", cache="cache")
        return outcome | {"is_correct": not outcome["failed"] and not outcome["slower"]}

    def run_google_benchmark(self, models: list[Path]) -> float:
        """Returns the seconds to time the libraries of `models`, without compiling them."""
        libraries = [self.directory / f"{index}.so" for index in range(len(models))]
        for model, library in zip(models, libraries, strict=True):
            read_stdout(self.options.tool, model, "--emit=lib", "-o", library)
        timer = self.options.tool.with_name("reference-timer")
        command = [timer, *GOOGLE_BENCHMARK_FLAGS, *libraries, FUNCTION]
        return measure_seconds(lambda: read_stdout(*command))

    def run_iree(self, kernel: Kernel) -> None:
        tools, module = self.options.iree, self.directory / "module.vmfb"
        model = self.directory / "iree.mlir"
        model.write_text(kernel.get_text(is_for_iree=True))
        read_stdout(tools / "iree-compile", *IREE_COMPILE_FLAGS, model, "-o", module)
        flags = [f"--module={module}", f"--function={FUNCTION}", "--device=local-sync"]
        inputs = [f"--input={shape}=1" for shape in kernel.get_shapes()]
        read_stdout(tools / "iree-benchmark-module", *flags, *inputs)

    def run_peers(self, index: int) -> Result:
        """Times each peer on a sample of the kernels, and scales the total to all of them."""
        candidate, _ = self.write_candidate(self.kernels, index)
        cache = tempfile.mkdtemp(dir=self.directory)
        outcome = {
            name: self.run_suite(candidate, self.baseline, cache=cache)["seconds"]
            for name in ("cold_seconds", "warm_seconds")
        }
        # A stride of 11 visits each kind and each size once in ten steps.
        count = min(self.options.peer_cases, len(self.kernels))
        sample = [self.kernels[11 * step % len(self.kernels)] for step in range(count)]
        google_seconds = iree_seconds = 0.0
        for kernel in sample:
            models = [side / f"{kernel.name}.mlir" for side in (self.baseline, candidate)]
            google_seconds += self.run_google_benchmark(models)
            start = time.perf_counter()
            for _ in models:
                self.run_iree(kernel)
            iree_seconds += time.perf_counter() - start
        scale = len(self.kernels) / count
        return outcome | {
            "sample_count": count,
            "google_benchmark_seconds": google_seconds * scale,
            "iree_seconds": iree_seconds * scale,
        }

    def run_growth(self, case_count: int) -> Result:
        kernels = list_kernels(case_count)
        baseline = write_kernels(self.directory / f"old{case_count}", kernels)
        candidate, _ = self.write_candidate(kernels, 0)
        return self.run_suite(candidate, baseline, cache=f"cache{case_count}")


def list_runs(options: argparse.Namespace) -> Iterator[tuple[str, str, int]]:
    """Yields the scenario, the load and the index of each run, alternating between the loads."""
    for scenario in options.scenarios:
        if scenario == "growth":
            yield from ((scenario, "quiet", count) for count in options.growth_cases)
            continue
        run_count = 1 if scenario == "peers" else options.runs
        yield from ((scenario, load, i) for i, load in product(range(run_count), options.loads))


def read_log(log: Path) -> list[Result]:
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def print_summary(rows: list[Result]) -> None:
    for scenario, load in product(SCENARIOS, LOADS):
        runs = [row for row in rows if (row["scenario"], row["load"]) == (scenario, load)]
        if runs and scenario in ("regressions", "unchanged"):
            print(
                f"{scenario}, {load}: {sum(run['is_correct'] for run in runs)} of {len(runs)} "
                f"correct, {sum(bool(run['undecided']) for run in runs)} with an undecided gate; "
                f"median {median(run['seconds'] for run in runs):.2f} s"
            )
        for run in runs if scenario == "peers" else []:
            cold, warm = run["cold_seconds"], run["warm_seconds"]
            google, iree = run["google_benchmark_seconds"], run["iree_seconds"]
            print(
                f"peers, {load}, from {run['sample_count']} kernels: with an empty cache "
                f"{cold:.2f} s, {cold / iree:.3f} of IREE's {iree:.0f} s and {cold / google:.3f} "
                f"of Google Benchmark's {google:.1f} s; cached {warm:.2f} s, {warm / google:.3f}"
            )
        for run in runs if scenario == "growth" else []:
            print(
                f"growth, {run['index']} cases: {run['seconds']:.1f} s, "
                f"{1e3 * run['seconds'] / run['index']:.0f} ms per case, "
                f"{run['peak_bytes'] / 2**20:.0f} MiB in the largest process"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/bench-opt")
    parser.add_argument("--iree", type=Path, help="the directory of IREE's tools, for `peers`")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=LOADS)
    parser.add_argument("--runs", type=int, default=40, help="for each scenario and load")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--peer-cases", type=int, default=100, help="the kernels that peers run")
    parser.add_argument("--growth-cases", nargs="+", type=int, default=[100, 300, 1000])
    parser.add_argument("--seconds", type=float, default=float("inf"), help="the time budget")
    options = parser.parse_args()
    if "peers" in options.scenarios and not options.iree:
        parser.error("the scenario `peers` requires --iree")
    finished = {(row["scenario"], row["load"], row["index"]) for row in read_log(options.log)}
    deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as directory:
        experiment = Experiment(options, Path(directory))
        for scenario, load, index in list_runs(options):
            if (scenario, load, index) in finished or time.monotonic() > deadline:
                continue
            with run_background_load(int(load == "busy")):
                outcome = getattr(experiment, f"run_{scenario}")(index)
            line = json.dumps({"scenario": scenario, "load": load, "index": index} | outcome)
            print(line, flush=True)
            with options.log.open("a") as log:
                print(line, file=log)
    print_summary(read_log(options.log))


if __name__ == "__main__":
    main()
