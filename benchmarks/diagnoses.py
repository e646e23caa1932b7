#!/usr/bin/env python3
"""Checks --explain on the real clock: which planted defects it finds, and what else it reports.

A finding on the default schedule is printed with its node's share of the time, to be judged.
"""

import argparse
import json
import time
from pathlib import Path

from common import ROOT, Result, read_stdout

INPUTS_DIR = ROOT / "test/Inputs"
MATMUL = str(INPUTS_DIR / "matmul.mlir")
LOOPS = [str(INPUTS_DIR / "defects/loops.mlir"), "--schedule=none"]
TILE = [MATMUL, f"--schedule={INPUTS_DIR}/defects/register-tile.mlir", "--cpu=x86-64-v3"]
MATRICES = ["--dim=arg0.0=256", "--dim=arg0.1=256"]
# Each case has a name, its arguments, and the expected finding, or None for good code.
CASES: list[tuple[str, list[str], str | None]] = [
    ("8x32 tile", TILE, "spills"),
    ("4x16 tile", [*TILE, "--param=rows=4", "--param=columns=16"], None),
    ("unvectorized loop", [*LOOPS, "--entry=unvectorized"], "scalar"),
    ("one accumulator", [*LOOPS, "--entry=one_accumulator"], "latency"),
    ("eight accumulators", [*LOOPS, "--entry=eight_accumulators"], None),
    ("column order", [*LOOPS, "--entry=column_order", *MATRICES], "stride"),
    ("row order", [*LOOPS, "--entry=row_order", *MATRICES], None),
    ("allocation", [*LOOPS, "--entry=allocation"], "allocation"),
    ("default matmul", [MATMUL], None),
]


def explain_model(tool: str, arguments: list[str]) -> Result:
    command = [tool, *arguments, "--explain", "--no-roofline", "--no-check", "--format=json"]
    result: Result = json.loads(read_stdout(*command))["results"][0]
    return result


def check_planted_defects(tool: str) -> None:
    for name, arguments, expected in CASES:
        code = explain_model(tool, arguments)["code"]
        findings, loop = code["findings"], code["hot_loop"]
        is_correct = expected in findings if expected else not findings
        model_cycles = loop["model"]["cycles"] if loop["model"] else float("nan")
        print(
            f"{name:20} {'ok' if is_correct else 'WRONG':6}"
            f"cycles {loop['measured_cycles'] or float('nan'):6.1f}, model {model_cycles:6.1f}  "
            f"{', '.join(findings)}",
            flush=True,
        )


def check_default_schedule(tool: str, model: Path) -> None:
    start = time.monotonic()
    result = explain_model(tool, [str(model), "--repeat=3"])
    nodes = [node for node in result["nodes"] if node["code"] and node["code"]["hot_loop"]]
    diagnosed = [node for node in nodes if node["code"]["findings"]]
    print(
        f"{model.name}: {len(diagnosed)} of {len(nodes)} nodes with a hot loop have a diagnosis; "
        f"{result['code']['spills']} spills; {time.monotonic() - start:.1f} s",
        flush=True,
    )
    for node in diagnosed:
        share = node["time"]["median"] / result["time"]["median"]
        print(f"  node {node['id']} {node['name']} ({share:.1%}): {node['code']['diagnosis']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the path of bench-opt")
    parser.add_argument("models", nargs="*", type=Path, help="default: the example models")
    parser.add_argument("--no-defects", action="store_true", help="skip the planted defects")
    arguments = parser.parse_args()
    if not arguments.no_defects:
        check_planted_defects(arguments.tool)
    for model in arguments.models or sorted(ROOT.glob("examples/*.mlir")):
        check_default_schedule(arguments.tool, model)


if __name__ == "__main__":
    main()
