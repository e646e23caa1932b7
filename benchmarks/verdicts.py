#!/usr/bin/env python3
"""Measures the verdict error rates of bench-opt and Google Benchmark; see docs/performance.md.

Run `scripts/setup test` first, and run this with build/venv/bin/python3. Each trial is appended
to LOG, so an interrupted run can resume.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import product
from math import log as natural_log
from pathlib import Path
from statistics import correlation, mean, median

from accuracy import TOOL_DIRECTORY
from common import ROOT, read_stdout
from scipy.stats import mannwhitneyu

KERNELS = ("100 ns", "30 us", "5 ms")
LOADS = ("quiet", "busy")
TOOLS = ("bench-opt", "Google Benchmark")
PERCENTS = (0, 2, 1)
TOOL = TOOL_DIRECTORY / "bench-opt"
# The global of DEPENDENCY_CHAIN must persist between calls, as it does under Google Benchmark.
KEEP_STATE = "--keep-state"

# Each iteration depends on the previous one, also across calls, so the time is proportional to the
# trip count. If the CPU could overlap iterations, the true ratio would be unknown.
DEPENDENCY_CHAIN = """
memref.global @state : memref<i64> = dense<3>
func.func @matmul(%a: memref<1x1xf32>, %b: memref<1x1xf32>, %c: memref<1x1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 100 : index
  %key = arith.constant 1234567 : i64
  %state = memref.get_global @state : memref<i64>
  %first = memref.load %state[] : memref<i64>
  %last = scf.for %row = %c0 to %rows step %c1 iter_args(%x = %first) -> i64 {
    %square = arith.muli %x, %x : i64
    %next = arith.xori %square, %key : i64
    scf.yield %next : i64
  }
  memref.store %last, %state[] : memref<i64>
  linalg.mul ins(%a, %b : memref<1x1xf32>, memref<1x1xf32>) outs(%c : memref<1x1xf32>)
  return
}
"""

# This program streams through memory in bursts of a few milliseconds.
BACKGROUND_LOAD = """
import random, time
source, target = bytearray(32 << 20), bytearray(32 << 20)
print(flush=True)
while True:
    for _ in range(random.randint(1, 20)):
        target[:] = source
    time.sleep(random.uniform(0, 0.005))
"""


@dataclass
class Trial:
    tool: str
    kernel: str
    load: str
    percent: int
    truth: float
    verdict: str
    seconds: float
    interval: list[float] | None = None

    def is_correct(self) -> bool:
        if self.percent == 0:
            return self.verdict not in ("faster", "slower")
        return self.verdict == ("slower" if self.truth > 1 else "faster")


def create_kernel(kernel: str, percent: int) -> str:
    """Returns the MLIR text of `kernel` with 100 + `percent` equal iterations."""
    text = (
        DEPENDENCY_CHAIN
        if kernel == "100 ns"
        else (ROOT / "test/Inputs/matmul-loops.mlir").read_text()
    )
    if kernel == "5 ms":
        for old, new in [
            ("32x64", "32x256"),
            ("64x24", "256x408"),
            ("32x24", "32x408"),
            ("constant 64 ", "constant 256 "),
            ("constant 24 ", "constant 408 "),
        ]:
            text = text.replace(old, new)
    return text.replace("constant 100 ", f"constant {100 + percent} ")


class ModelPair:
    """A kernel and a copy with `percent` more iterations, compiled from separate files."""

    def __init__(self, directory: Path, kernel: str, percent: int) -> None:
        pair_directory = Path(tempfile.mkdtemp(dir=directory))
        self.models = [
            pair_directory / "a.mlir",
            pair_directory / f"{'with-a-longer-name-' * 5}b.mlir",
        ]
        for model, change in zip(self.models, (0, percent), strict=True):
            model.write_text(create_kernel(kernel, change))
            read_stdout(TOOL, model, KEEP_STATE, "--emit=lib", "-o", model.with_suffix(".so"))


def compare_with_bench_opt(
    baseline: Path, candidate: Path
) -> tuple[str, float, list[float] | None]:
    library = f"--baseline={baseline.with_suffix('.so')}"
    # The global of DEPENDENCY_CHAIN is an output whose value depends on the trip count.
    options = [KEEP_STATE, "--no-check", "--measure-identical", "--format=json"]
    report = json.loads(read_stdout(TOOL, candidate, library, *options))
    [comparison] = report["comparisons"]
    return (
        comparison["verdict"],
        comparison["measuring_time"],
        [comparison["low"], comparison["high"]],
    )


def compare_with_google_benchmark(
    baseline: Path, candidate: Path
) -> tuple[str, float, list[float] | None]:
    """Runs 100 interleaved repetitions of 1 ms, and applies the U test of compare.py."""
    options = ["format=json", "repetitions=100", "min_time=0.001", "enable_random_interleaving"]
    flags = [f"--benchmark_{option}" for option in options]
    libraries = [model.with_suffix(".so") for model in (baseline, candidate)]
    start = time.perf_counter()
    report = read_stdout(TOOL_DIRECTORY / "reference-timer", *flags, *libraries, "matmul")
    seconds = time.perf_counter() - start
    rows = [row for row in json.loads(report)["benchmarks"] if row["run_type"] == "iteration"]
    baseline_times, candidate_times = (
        [r["real_time"] for r in rows if r["name"] == f"kernel{i}"] for i in (0, 1)
    )
    if mannwhitneyu(baseline_times, candidate_times).pvalue >= 0.05:
        return "same", seconds, None
    return "slower" if median(candidate_times) > median(baseline_times) else "faster", seconds, None


@contextmanager
def run_background_load(count: int) -> Iterator[None]:
    command = [sys.executable, "-c", BACKGROUND_LOAD]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(count)]
    try:
        for process in processes:
            assert process.stdout and process.stdout.readline()
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def read_trials(log: Path) -> dict[tuple[str, str, str, int], list[Trial]]:
    trials = defaultdict(list)
    for line in log.read_text().splitlines() if log.exists() else []:
        trial = Trial(**json.loads(line))
        trials[trial.tool, trial.kernel, trial.load, trial.percent].append(trial)
    return trials


def run_trials(options: argparse.Namespace, directory: Path) -> None:
    """Runs the cases round-robin in batches of 10, so that drift affects all of them equally."""
    deadline = time.monotonic() + options.seconds
    completed_counts = {case: len(trials) for case, trials in read_trials(options.log).items()}
    pairs: dict[tuple[str, int], ModelPair] = {}
    requested_counts = {
        (tool, kernel, load, percent): count
        for (tool, count), kernel, load, percent in product(
            zip(TOOLS, (options.trials, options.peer_trials), strict=True),
            options.kernels,
            options.loads,
            options.percents,
        )
        if count
    }
    while requested_counts and time.monotonic() < deadline:
        case = min(
            requested_counts,
            key=lambda case: completed_counts.get(case, 0) / requested_counts[case],
        )
        tool, kernel, load, percent = case
        first_index = completed_counts.get(case, 0)
        batch = range(first_index, min(first_index + 10, requested_counts[case]))
        if not batch:
            return
        if (kernel, percent) not in pairs:
            pairs[kernel, percent] = ModelPair(directory, kernel, percent)
        compare = compare_with_bench_opt if tool == TOOLS[0] else compare_with_google_benchmark
        process_count = options.load_processes if load == "busy" else 0
        with run_background_load(process_count), options.log.open("a") as log:
            for trial_index in batch:
                order = -1 if trial_index % 2 else 1
                outcome = compare(*pairs[kernel, percent].models[::order])
                trial = Trial(*case, (1 + percent / 100) ** order, *outcome)
                print(json.dumps(asdict(trial)), file=log, flush=True)
        completed_counts[case] = batch.stop


def format_summary(trials: list[Trial]) -> str:
    if not trials:
        return "| |"
    count = sum(trial.is_correct() == (trial.percent > 0) for trial in trials)
    return f"{count} / {len(trials)} | {1e3 * mean(trial.seconds for trial in trials):.0f} ms |"


def format_coverage(trials: list[Trial]) -> str:
    covered = [t.interval[0] <= t.truth <= t.interval[1] for t in trials if t.interval]
    return f"{mean(covered):.1%}" if covered else ""


def print_report(log: Path) -> None:
    trials = read_trials(log)
    for percent in PERCENTS:
        outcome = "detected" if percent else "false positives"
        print(f"\nA change of {percent}%\n")
        print(f"| Kernel | Machine | Covered | bench-opt, {outcome} | Time | {TOOLS[1]} | Time |")
        print("| --- " * 7 + "|")
        rows = {(k, load): [(k, load)] for k, load in product(KERNELS, LOADS)}
        rows["All", ""] = list(product(KERNELS, LOADS))
        for (kernel, load), cases in rows.items():
            bench_opt_trials, peer_trials = (
                [trial for case in cases for trial in trials[tool, *case, percent]]
                for tool in TOOLS
            )
            summaries = f"{format_summary(bench_opt_trials)} {format_summary(peer_trials)}"
            print(f"| {kernel} | {load} | {format_coverage(bench_opt_trials)} | {summaries}")


def measure_round_correlation(directory: Path, kernel: str) -> None:
    """Prints the lag-1 autocorrelation of the rounds' log ratios: 0 if they are independent."""
    baseline, candidate = ModelPair(directory, kernel, 2).models
    options = [f"--baseline={baseline.with_suffix('.so')}", KEEP_STATE, "--no-check"]
    # The threshold is the true ratio, so the gate stays undecided until the budget is spent.
    options += ["--max-slowdown=2", "--budget-ms=6000", "--format=json"]
    report = json.loads(subprocess.run([TOOL, candidate, *options], capture_output=True).stdout)
    baseline_times, candidate_times = (result["time"]["samples"] for result in report["results"])
    log_ratios = [natural_log(b / a) for a, b in zip(baseline_times, candidate_times, strict=True)]
    # A round of long calls has four pairs. For other kernels these blocks approximate the rounds.
    pair_count = round(len(log_ratios) / report["comparisons"][0]["rounds"])
    ratios = [median(log_ratios[i : i + pair_count]) for i in range(0, len(log_ratios), pair_count)]
    print(f"{kernel}: correlation {correlation(ratios[:-1], ratios[1:]):.2f}", end=" ")
    print(f"± {len(ratios) ** -0.5:.2f} over {len(ratios)} rounds", flush=True)


def create_network(trip_count: int, changed_node: int | None) -> str:
    """Returns 20 equal nodes. `changed_node` has a fifth more iterations, which adds 1%."""
    buffer = "memref<64x64xf32>"
    text = f"func.func @network(%a: {buffer}, %b: {buffer}, %c: {buffer}) {{\n"
    text += "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
    for node in range(20):
        count = trip_count * 6 // 5 if node == changed_node else trip_count
        text += f"""%count{node} = arith.constant {count} : index
          scf.for %i = %c0 to %count{node} step %c1 {{
            linalg.matmul ins(%a, %b : {buffer}, {buffer}) outs(%c : {buffer})
          }}\n"""
    return text + "return\n}\n"


def measure_node_detection(directory: Path, trial_count: int) -> None:
    """Prints how often the node that adds 1% to a network of 50 ms is found within 3 s."""
    baseline, candidate = directory / "baseline.mlir", directory / "candidate.mlir"
    baseline.write_text(create_network(100, None))
    [result] = json.loads(read_stdout(TOOL, baseline, "--format=json"))["results"]
    trip_count = 5 * round(20 * 0.05 / result["time"]["median"])
    baseline.write_text(create_network(trip_count, None))
    options = ["--instrument-nodes", "--no-roofline", "--no-check", "--budget-ms=2500"]
    found_count = 0
    for trial in range(trial_count):
        changed_node = trial % 20
        candidate.write_text(create_network(trip_count, changed_node))
        output = read_stdout(TOOL, candidate, f"--baseline={baseline}", "--format=json", *options)
        [comparison] = json.loads(output)["comparisons"]
        changes = [
            (index, row["verdict"])
            for index, row in enumerate(comparison["nodes"])
            if row["verdict"] in ("slower", "faster")
        ]
        seconds = comparison["measuring_time"]
        found_count += changes == [(changed_node, "slower")] and seconds <= 3
        print(
            f"node {changed_node}: {changes} in {seconds:.2f} s, {comparison['rounds']} rounds;"
            f" function {comparison['verdict']}, ratio {comparison['ratio']:.4f}",
            flush=True,
        )
    print(f"the changed node, and no other, was found in 3 s: {found_count} of {trial_count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--trials", type=int, default=200, help="for each case")
    parser.add_argument("--peer-trials", type=int, default=200)
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS)
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=LOADS)
    parser.add_argument("--node-trials", type=int, default=20, help="of a change in one node")
    parser.add_argument(
        "--no-correlation", action="store_true", help="skip the rounds' correlation"
    )
    parser.add_argument("--percents", nargs="+", type=int, choices=PERCENTS, default=PERCENTS)
    parser.add_argument("--load-processes", type=int, default=1, help="in the busy cases")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="the time budget")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        run_trials(options, Path(directory))
        print_report(options.log)
        for kernel in [] if options.no_correlation else options.kernels:
            measure_round_correlation(Path(directory), kernel)
        if options.node_trials:
            measure_node_detection(Path(directory), options.node_trials)


if __name__ == "__main__":
    main()
