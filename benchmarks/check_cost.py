#!/usr/bin/env python3
"""Measures the output check's part of a comparison; see docs/performance.md.

The candidate sums in another order than the baseline, so narrow types need their rounding measured.
The first comparison has an empty cache, and the second follows an edit of the script.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import ROOT
from tuning import MODEL

SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %init, %fill, %parts, %sum = transform.structured.split_reduction %matmul
      {split_factor = FACTOR, insert_split_dimension = 0} : (!op) -> (!op, !op, !op, !op)
    %reordered = transform.structured.interchange %parts iterator_interchange = [0, 1, 3, 2]
      : (!op) -> !op
    transform.yield
  }
}
""".replace("!op", "!transform.any_op")


def time_comparison(tool: Path, directory: Path, cache_name: str, *options: str) -> float:
    command = [str(tool), "model.mlir", "--schedule=script.mlir", "--baseline-schedule=default"]
    environment = os.environ | {"XDG_CACHE_HOME": str(directory / cache_name)}
    start = time.perf_counter()
    subprocess.run(
        [*command, *options], cwd=directory, env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/bench-opt")
    parser.add_argument("--types", nargs="+", default=["f32", "f16", "bf16"])
    options = parser.parse_args()
    for element in options.types:
        with tempfile.TemporaryDirectory() as name:
            directory, tool = Path(name), options.tool.resolve()
            (directory / "model.mlir").write_text(MODEL.replace("f32", element))
            for label, factor in [("empty cache", "2"), ("after an edit", "4")]:
                (directory / "script.mlir").write_text(SCRIPT.replace("FACTOR", factor))
                # With one repeat, the difference does not depend on when the sampling stops.
                seconds = time_comparison(tool, directory, "checked", "--repeat=1")
                seconds -= time_comparison(tool, directory, "unchecked", "--repeat=1", "--no-check")
                total = seconds + time_comparison(tool, directory, "full", "--no-check")
                print(f"{element}, {label}: {seconds:.2f} s of {total:.2f} s", flush=True)


if __name__ == "__main__":
    main()
