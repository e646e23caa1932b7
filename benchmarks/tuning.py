#!/usr/bin/env python3
"""Measures --tune against an exhaustive sweep, and the time of sweeps; see docs/performance.md.

Every timed command starts with an empty cache. The winner of each search is compared with that of
the exhaustive sweep on fresh samples.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from common import ROOT, Result, read_stdout

MODEL = """
func.func @matmul(%a: tensor<64x256xf32>, %b: tensor<256x512xf32>, %c: tensor<64x512xf32>)
    -> tensor<64x512xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<64x256xf32>, tensor<256x512xf32>)
                     outs(%c : tensor<64x512xf32>) -> tensor<64x512xf32>
  return %r : tensor<64x512xf32>
}
"""

# A cache tile of m x n x k, and in it a register tile of rows x columns: 576 combinations.
SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %m = transform.tune.knob<"m"> = 64 from options = [8, 16, 64] -> !size
    %n = transform.tune.knob<"n"> = 512 from options = [64, 128, 512] -> !size
    %k = transform.tune.knob<"k"> = 256 from options = [4, 16, 64, 256] -> !size
    %rows = transform.tune.knob<"rows"> = 1 from options = [1, 2, 4, 8] -> !size
    %columns = transform.tune.knob<"columns"> = 8 from options = [8, 16, 32, 64] -> !size
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %block, %outer:3 = transform.structured.tile_using_for %matmul tile_sizes [%m, %n, %k]
      : (!op, !size, !size, !size) -> (!op, !op, !op, !op)
    %tile, %inner:3 = transform.structured.tile_using_for %block tile_sizes [%rows, %columns, 1]
      : (!op, !size, !size) -> (!op, !op, !op, !op)
    %func = transform.get_parent_op %tile {op_name = "func.func"} : (!op) -> !op
    %vector = transform.structured.vectorize_children_and_apply_patterns %func : (!op) -> !op
    transform.apply_patterns to %vector { transform.apply_patterns.canonicalization } : !op
    transform.apply_cse to %vector : !op
    %loops = transform.structured.match ops{["scf.for"]} in %vector : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.apply_patterns to %vector {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}
""".replace("!op", "!transform.any_op").replace("!size", "!transform.param<i64>")

ALL_KNOBS = [f"--param={knob}=all" for knob in ("m", "n", "k", "rows", "columns")]
SWEEPS = {
    24: ["--param=rows=all", "--param=columns=8,16,32", "--param=k=64,256"],
    192: ALL_KNOBS[1:],
}


def run_cold(tool: Path, directory: Path, *options: str) -> tuple[float, Result]:
    """Runs bench-opt on the model with an empty cache, and returns its seconds and its report."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        start = time.perf_counter()
        output = read_stdout(tool, directory / "model.mlir", "--format=json", *options)
        return time.perf_counter() - start, json.loads(output)


def get_winner_name(report: Result) -> str:
    return str(next(result["variant"] for result in report["results"] if result.get("winner")))


def compare_searches(tool: Path, directory: Path, seed_count: int) -> None:
    schedule = f"--schedule={directory / 'script.mlir'}"
    best, found = directory / "best.mlir", directory / "found.mlir"
    sweep_path = directory / "exhaustive.json"
    if not sweep_path.exists():
        outcome = run_cold(tool, directory, schedule, *ALL_KNOBS, f"--save-schedule={best}")
        sweep_path.write_text(json.dumps(outcome))
    sweep_seconds, sweep = json.loads(sweep_path.read_text())
    print(f"exhaustive, {len(sweep['results'])} variants: {sweep_seconds:.1f} s;", end=" ")
    print(get_winner_name(sweep), flush=True)
    success_count = 0
    for seed in range(seed_count):
        seconds, search = run_cold(
            tool, directory, schedule, "--tune", f"--seed={seed}", f"--save-schedule={found}"
        )
        _, report = run_cold(
            tool,
            directory,
            f"--schedule={found}",
            f"--baseline-schedule={best}",
            "--budget-ms=1500",
        )
        ratio = report["comparisons"][0]["ratio"]
        success_count += ratio <= 1.03 and seconds <= sweep_seconds / 5
        print(
            f"seed {seed}: {len(search['results'])} variants, {seconds:.1f} s"
            f" ({seconds / sweep_seconds:.2f}), ratio {ratio:.3f}; {get_winner_name(search)}",
            flush=True,
        )
    print(f"within 3% in a fifth of the time: {success_count} of {seed_count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/bench-opt")
    parser.add_argument("--seeds", type=int, default=10, help="0 skips the exhaustive sweep")
    parser.add_argument("--sweeps", nargs="*", type=int, choices=SWEEPS, default=list(SWEEPS))
    parser.add_argument("--directory", type=Path, help="keeps the exhaustive sweep for a rerun")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = options.directory or Path(name)
        directory.mkdir(exist_ok=True)
        (directory / "model.mlir").write_text(MODEL)
        (directory / "script.mlir").write_text(SCRIPT)
        for count in options.sweeps:
            seconds, _ = run_cold(
                options.tool, directory, f"--schedule={directory / 'script.mlir'}", *SWEEPS[count]
            )
            print(f"sweep of {count} variants: {seconds:.1f} s", flush=True)
        if options.seeds:
            compare_searches(options.tool, directory, options.seeds)


if __name__ == "__main__":
    main()
