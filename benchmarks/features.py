#!/usr/bin/env python3
"""Times each feature through the command line, Python and lit; see docs/performance.md.

Run it with build/venv/bin/python3. The model is a chain of dense layers of different widths, and
the large one has ten times as many. Every run starts with an empty cache.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from common import ROOT

BUILD_DIRECTORY = ROOT / "build"
LLVM_TOOL_DIRECTORY = Path("/usr/lib/llvm-22/bin")
LAYER_COUNTS = (12, 120)
BATCH_SIZE = 8
SCRIPT = """!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %rows = transform.tune.knob<"rows"> = 2 from options = [1, 2, 4, 8] -> !transform.param<i64>
    %matmuls = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.foreach %matmuls : !op {
    ^bb0(%matmul: !op):
      %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [%rows, 8, 1]
        : (!op, !transform.param<i64>) -> (!op, !op, !op, !op)
      transform.structured.vectorize %tile : !op
    }
    transform.yield
  }
}
"""
LIT_CONFIG = """import sys
sys.path.insert(0, {directory!r})
import bench_opt_lit
config.name = "features"
config.suffixes = [".test"]
bench_opt_lit.configure(config, lit_config)
"""
NODES = {"instrument_nodes": True}
# Each feature has its input and the options of the Python package.
FEATURES: dict[str, tuple[str, dict[str, Any]]] = {
    "table": ("model.mlir", NODES),
    "isolate": ("model.mlir", {"isolate": True}),
    "layers": ("model.mlir", {**NODES, "group_by": "layer"}),
    "explain": ("model.mlir", {"explain": True}),
    "onnx": ("model.onnx", NODES),
    "opt-tool": ("model.mlir", {"opt_tool": "mlir-opt-22 --linalg-generalize-named-ops"}),
    "checked-script": ("model.mlir", {"schedule": "script.mlir"}),
    "comparison": ("model.mlir", {"schedule": "script.mlir", "baseline_schedule": "default"}),
    "node-schedule": (
        "model.mlir",
        {**NODES, "node_schedule": "layer:layer0=script.mlir", "baseline_schedule": "default"},
    ),
    "tune": ("model.mlir", {"node_schedule": "layer:layer0=script.mlir", "tune": True}),
    "suite": ("suite", {"baseline_schedule": "none"}),
}


def create_weights(layer_count: int) -> list[Any]:
    generator = np.random.default_rng(0)
    widths = [128 + 8 * (7 * index % 41) for index in range(layer_count + 1)]
    return [
        generator.normal(0, (2 / rows) ** 0.5, (rows, columns)).astype("f4")
        for rows, columns in pairwise(widths)
    ]


def create_mlir(weights: list[Any]) -> str:
    """Returns a function that multiplies by each of `weights`, and applies a ReLU."""
    types = [f"tensor<{BATCH_SIZE}x{weights[0].shape[0]}xf32>"]
    body, resources = "", []
    for index, weight in enumerate(weights):
        matrix = f"tensor<{weight.shape[0]}x{weight.shape[1]}xf32>"
        types.append(output := f"tensor<{BATCH_SIZE}x{weight.shape[1]}xf32>")
        location = f'loc("layer{index}")'
        body += f"""
  %w{index} = arith.constant dense_resource<w{index}> : {matrix}
  %e{index} = tensor.empty() : {output}
  %z{index} = linalg.fill ins(%zero : f32) outs(%e{index} : {output}) -> {output}
  %m{index} = linalg.matmul ins(%x{index}, %w{index} : {types[-2]}, {matrix})
      outs(%z{index} : {output}) -> {output} {location}
  %x{index + 1} = linalg.max ins(%m{index}, %z{index} : {output}, {output})
      outs(%e{index} : {output}) -> {output} {location}"""
        resources.append(f'w{index}: "0x04000000{weight.tobytes().hex()}"')
    separator = ",\n"
    return f"""func.func @model(%x0: {types[0]}) -> {types[-1]} {{
  %zero = arith.constant 0.0 : f32{body}
  return %x{len(weights)} : {types[-1]}
}}
{{-# dialect_resources: {{ builtin: {{ {separator.join(resources)} }} }} #-}}
"""


def create_onnx(weights: list[Any]) -> bytes:
    nodes = []
    for index in range(len(weights)):
        nodes.append(onnx.helper.make_node("MatMul", [f"x{index}", f"w{index}"], [f"m{index}"]))
        nodes.append(onnx.helper.make_node("Relu", [f"m{index}"], [f"x{index + 1}"]))
    arguments, results = (
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [BATCH_SIZE, width])]
        for name, width in (("x0", weights[0].shape[0]), (f"x{len(weights)}", weights[-1].shape[1]))
    )
    initializers = [onnx.numpy_helper.from_array(w, f"w{i}") for i, w in enumerate(weights)]
    graph = onnx.helper.make_graph(nodes, "model", arguments, results, initializers)
    opsets = [onnx.helper.make_opsetid("", 17)]
    return bytes(onnx.helper.make_model(graph, opset_imports=opsets).SerializeToString())


def write_inputs(layer_count: int) -> None:
    """Writes the files of `FEATURES` to the working directory."""
    weights = create_weights(layer_count)
    Path("model.mlir").write_text(create_mlir(weights))
    Path("model.onnx").write_bytes(create_onnx(weights))
    Path("script.mlir").write_text(SCRIPT)
    Path("suite").mkdir()
    for index, weight in enumerate(weights):
        Path(f"suite/layer{index}.mlir").write_text(create_mlir([weight]))
    helper_directory = str(BUILD_DIRECTORY / "share/bench-opt")
    Path("lit.cfg.py").write_text(LIT_CONFIG.format(directory=helper_directory))


def format_arguments(source: str, options: dict[str, Any]) -> list[str]:
    flags = {f"--{name.replace('_', '-')}": value for name, value in options.items()}
    return [source, *(key if value is True else f"{key}={value}" for key, value in flags.items())]


def run_command_line(source: str, options: dict[str, Any]) -> None:
    command = ["bench-opt", *format_arguments(source, options)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def run_python(source: str, options: dict[str, Any]) -> None:
    import bench_opt

    (bench_opt.run_suite if Path(source).is_dir() else bench_opt.benchmark)(source, **options)


def run_lit(source: str, options: dict[str, Any]) -> None:
    arguments = shlex.join(format_arguments(source, options))
    Path("feature.test").write_text(f"RUN: cd %S && bench-opt {arguments}\n")
    subprocess.run(["lit", "feature.test"], check=True, stdout=subprocess.DEVNULL)


INTERFACES = {"Command": run_command_line, "Python": run_python, "lit": run_lit}


def time_with_empty_cache(run: Callable[[str, dict[str, Any]], None], feature: str) -> float:
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ["XDG_CACHE_HOME"] = cache_directory
        start = time.perf_counter()
        run(*FEATURES[feature])
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="globs of the features to time")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--keep", type=Path, help="a new directory that keeps the inputs")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT / "python"))
    directories = [BUILD_DIRECTORY / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    directories.append(LLVM_TOOL_DIRECTORY)
    os.environ["PATH"] = os.pathsep.join(map(str, directories))
    columns = [f"{name}, {count}" for count in LAYER_COUNTS for name in options.interfaces]
    print("| Feature |", " | ".join(columns), "|\n|" + " --- |" * (1 + len(columns)))
    with tempfile.TemporaryDirectory() as scratch:
        input_directories = [(options.keep or Path(scratch)) / str(count) for count in LAYER_COUNTS]
        for directory, layer_count in zip(input_directories, LAYER_COUNTS, strict=True):
            directory.mkdir(parents=True)
            with chdir(directory):
                write_inputs(layer_count)
        for feature in FEATURES:
            if not any(fnmatchcase(feature, pattern) for pattern in options.patterns):
                continue
            seconds = []
            for directory in input_directories:
                with chdir(directory):
                    for name in options.interfaces:
                        seconds.append(time_with_empty_cache(INTERFACES[name], feature))
            print(f"| {feature} |", " | ".join(f"{s:.2f} s" for s in seconds), "|", flush=True)


if __name__ == "__main__":
    main()
