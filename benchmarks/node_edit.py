"""Measures how soon a verdict follows an edit to one node's script.

build/venv/bin/python benchmarks/node_edit.py [--tool=BENCH_OPT] [--model=NAME|FILE] [--edits=N]

The first table is `--instrument-nodes` with an empty cache. Each edit changes the tile size in the
script of the classifier's matmul, and compares the model with its default schedule.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from common import ROOT, Result
from peer_comparison.models import PRETRAINED, load_pretrained_model

TARGET_RATIO = 0.25
# Each of these divides the 1000 classes.
TILE_SIZES = [8, 40, 20, 10, 25, 50, 4, 5]
SCRIPT = """!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [0, SIZE, 1]
      : (!op) -> (!op, !op, !op)
    transform.structured.vectorize %tile : !op
    transform.yield
  }
}
"""


def time_command(command: list[str], cache_directory: Path) -> tuple[float, Result]:
    """Returns the wall-clock seconds of a bench-opt command, and its report."""
    environment = os.environ | {"XDG_CACHE_HOME": str(cache_directory)}
    start = time.perf_counter()
    process = subprocess.run(
        [*command, "--format=json"], env=environment, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    # The statuses 2 and 4 are those of a gate that failed or is undecided.
    if process.returncode not in (0, 2, 4):
        sys.exit(process.stderr)
    return seconds, json.loads(process.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=str(ROOT / "build/bin/bench-opt"))
    parser.add_argument("--model", default="resnet50", help="a pretrained model's name, or a file")
    parser.add_argument("--edits", type=int, default=3, choices=range(1, len(TILE_SIZES)))
    options = parser.parse_args()
    is_pretrained = options.model in PRETRAINED
    model = load_pretrained_model(options.model).mlir if is_pretrained else options.model
    command = [options.tool, str(model)]

    with tempfile.TemporaryDirectory() as directory:
        cache_directory, script = Path(directory) / "cache", Path(directory) / "tile.mlir"
        table_seconds, _ = time_command([*command, "--instrument-nodes"], cache_directory)
        print(
            "| Command | Time | Ratio | Of which measuring | Verdict |" + "\n" + "| --- " * 5 + "|"
        )
        print(f"| First table | {table_seconds:.2f} s | | | |", flush=True)
        command += [f"--node-schedule=*matmul*={script}", "--baseline-schedule=default"]
        ratios = []
        for index, size in enumerate(TILE_SIZES[: options.edits + 1]):
            script.write_text(SCRIPT.replace("SIZE", str(size)))
            seconds, report = time_command([*command, "--min-speedup=1.02"], cache_directory)
            [comparison], [gate] = report["comparisons"], report["gates"]
            if comparison["outputs"] != "match":
                sys.exit(f"the outputs of tile size {size} are `{comparison['outputs']}`")
            ratios.append(seconds / table_seconds)
            print(
                f"| {f'Edit {index}' if index else 'First verdict'} | {seconds:.2f} s"
                f" | {ratios[-1]:.2f} | {comparison['measuring_time']:.2f} s"
                f" | {comparison['verdict']}, gate {gate['outcome']} |",
                flush=True,
            )
    print(f"\nMedian ratio after an edit: {median(ratios[1:]):.2f}; the target is {TARGET_RATIO}.")


if __name__ == "__main__":
    main()
