#!/usr/bin/env python3
"""Measures how compile time depends on node timing, on shape analysis and on the node count."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from common import ROOT

SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
MEASURES = ["nodes", "shapes", "scaling"]


@dataclass(frozen=True)
class Run:
    seconds: float
    # The stages of --timing, in seconds.
    stages: dict[str, float]
    stdout: str

    @property
    def compile_seconds(self) -> float:
        return self.seconds - self.stages.get("measuring", 0)


def run_tool(tool: Path, *arguments: object) -> Run:
    """Runs `tool` with an empty cache."""
    with tempfile.TemporaryDirectory() as cache_directory:
        start = time.perf_counter()
        process = subprocess.run(
            [tool, *map(str, arguments), "--timing"],
            capture_output=True,
            text=True,
            env=os.environ | {"XDG_CACHE_HOME": cache_directory},
        )
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{tool} {' '.join(map(str, arguments))} failed:\n{process.stderr}")
    stages = re.findall(r"^ *([\d.]+) (ns|us|ms|s)  (.+)$", process.stderr, re.MULTILINE)
    return Run(
        seconds,
        {name: float(value) * SECONDS_PER_UNIT[unit] for value, unit, name in stages},
        process.stdout,
    )


def measure_node_overhead(tool: Path, models: list[list[str]], round_count: int) -> None:
    print("Compile time with --instrument-nodes, over that without (target 1.2)")
    options = ["--no-roofline", "--warmup=0", "--repeat=1", "--number=1"]
    for model in models:
        pairs = [
            (
                run_tool(tool, *model, *options, "--instrument-nodes").compile_seconds,
                run_tool(tool, *model, *options[1:]).compile_seconds,
            )
            for _ in range(round_count)
        ]
        with_nodes, without_nodes = map(median, zip(*pairs, strict=True))
        ratio = median(first / second for first, second in pairs)
        print(
            f"  {Path(model[0]).name}: {with_nodes:.2f} s over {without_nodes:.2f} s, {ratio:.2f}"
        )


def create_call_tree(depth: int) -> str:
    """Returns a model in which each of `depth` functions calls the next one twice."""
    tensor = "tensor<?xf32>"
    lines = [
        f"func.func private @f0(%x: {tensor}) -> {tensor} {{",
        f"%y = arith.addf %x, %x : {tensor}\nreturn %y : {tensor}\n}}",
    ]
    for level in range(1, depth + 1):
        visibility = "" if level == depth else "private"
        lines += [
            f"func.func {visibility} @f{level}(%x: {tensor}) -> {tensor} {{",
            f"%y = call @f{level - 1}(%x) : ({tensor}) -> {tensor}",
            f"%z = call @f{level - 1}(%y) : ({tensor}) -> {tensor}",
            f"return %z : {tensor}\n}}",
        ]
    return "\n".join(lines)


def create_lookups(count: int) -> str:
    """Returns a model with `count` index arguments, each into a table of another size."""
    arguments = (f"%t{i}: memref<{300 + i}xf32>, %i{i}: index" for i in range(count))
    lines = [f"func.func @f({', '.join(arguments)}) -> f32 {{", "%s0 = arith.constant 0.0 : f32"]
    for i in range(count):
        lines += [
            f"%v{i} = memref.load %t{i}[%i{i}] : memref<{300 + i}xf32>",
            f"%s{i + 1} = arith.addf %s{i}, %v{i} : f32",
        ]
    return "\n".join(lines) + f"\nreturn %s{count} : f32\n}}"


def measure_shape_analysis(
    tool: Path, models: list[list[str]], round_count: int, directory: Path
) -> None:
    print("Choosing inputs, which includes generating elided weights (target 0.2 s)")
    for name, text in (("call-tree", create_call_tree(24)), ("lookups", create_lookups(500))):
        (path := directory / f"{name}.mlir").write_text(text)
        models = [*models, [str(path)]]
    for model in models:
        runs = [run_tool(tool, *model, "--list-nodes") for _ in range(round_count)]
        seconds = median(run.stages["choosing inputs"] for run in runs)
        print(f"  {Path(model[0]).name}: {seconds:.3f} s")


def create_chain(kind: str, op_count: int) -> str:
    """Returns a chain of additions or matmuls, each with a separate weight and result."""
    tensor = "tensor<1024xf32>" if kind == "add" else "tensor<16x16xf32>"
    lines = [f"func.func @f(%v0: {tensor}) -> {tensor} {{", "%zero = arith.constant 0.0 : f32"]
    for i in range(op_count):
        lines.append(f"%w{i} = arith.constant dense<{0.0625 + i / 1e8:.8f}> : {tensor}")
        if kind == "add":
            lines.append(f"%init{i} = tensor.empty() : {tensor}")
        else:
            lines += [
                f"%e{i} = tensor.empty() : {tensor}",
                f"%init{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {tensor}) -> {tensor}",
            ]
        lines.append(
            f"%v{i + 1} = linalg.{kind} ins(%v{i}, %w{i} : {tensor}, {tensor})"
            f" outs(%init{i} : {tensor}) -> {tensor}"
        )
    return "\n".join(lines) + f"\nreturn %v{op_count} : {tensor}\n}}"


def measure_scaling(tool: Path, node_counts: list[int], kinds: list[str], directory: Path) -> None:
    print("The whole command, on a chain of ops (target 20 s for 20,000 nodes, and linear)")
    for kind in kinds:
        # Without a schedule, additions are not fused, and each has a node for its allocation.
        schedule, nodes_per_op = ("none", 2) if kind == "add" else ("default", 1)
        for node_count in node_counts:
            path = directory / "chain.mlir"
            path.write_text(create_chain(kind, node_count // nodes_per_op))
            listing = run_tool(tool, path, f"--schedule={schedule}", "--list-nodes")
            listed_count = len(re.findall(r"^ *\d+  ", listing.stdout, re.MULTILINE))
            table = run_tool(tool, path, f"--schedule={schedule}", "--instrument-nodes")
            print(
                f"  {kind}, --schedule={schedule}: {listed_count} nodes, table"
                f" {table.seconds:.1f} s, --list-nodes {listing.seconds:.1f} s",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"of {', '.join(MEASURES)}; default: all")
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/bench-opt")
    parser.add_argument("--rounds", type=int, default=3)
    model_help = "a model and its options, separated by spaces, for `{}`; may be repeated"
    for option, measure in (("--nodes-model", "nodes"), ("--shapes-model", "shapes")):
        parser.add_argument(
            option, type=str.split, action="append", default=[], help=model_help.format(measure)
        )
    parser.add_argument("--node-counts", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--chains", nargs="+", choices=["add", "matmul"], default=["add", "matmul"])
    options = parser.parse_args()
    measures = options.measures or MEASURES
    for measure in set(measures) - set(MEASURES):
        parser.error(f"unknown measure '{measure}'; expected one of {', '.join(MEASURES)}")

    with tempfile.TemporaryDirectory() as name:
        if "nodes" in measures:
            models = options.nodes_model or [[str(ROOT / "examples/transformer-block.mlir")]]
            measure_node_overhead(options.tool, models, options.rounds)
        if "shapes" in measures:
            measure_shape_analysis(options.tool, options.shapes_model, options.rounds, Path(name))
        if "scaling" in measures:
            measure_scaling(options.tool, options.node_counts, options.chains, Path(name))


if __name__ == "__main__":
    main()
