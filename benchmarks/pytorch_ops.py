"""Compares the default schedule with PyTorch eager and with plain loops, on one thread.

Run it with a Python that has the packages of examples/pytorch/requirements.txt. Each op is exported
once; delete its directory after changing its definition.
"""

import argparse
import ctypes
import json
import math
import subprocess
import sys
import timeit
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from common import ROOT, read_stdout
from pytorch_op_set import OPS, Operand

REPEAT_COUNT = 15
LOOP_BUDGET_MS = 300
MIN_REPEAT_SECONDS = 1e-3
# The bounds are relative to the largest element of PyTorch's output.
TOLERANCES = {torch.bfloat16: 2e-2, torch.float16: 4e-3}
DEFAULT_TOLERANCE = 1e-4
STATISTICS: dict[str, Callable[[list[float]], float]] = {"median": median, "min": min}


def disable_heap_trimming() -> None:
    """Makes glibc keep freed memory, as the runner does, so that PyTorch has no page faults."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


def export_op(function: Any, inputs: list[Any], path: Path) -> None:
    from torch_mlir import fx  # This import takes seconds, and a cached op does not need it.

    members = {"forward": lambda _, *arguments: function(*arguments)}
    is_module = isinstance(function, torch.nn.Module)
    module = function if is_module else type("Op", (torch.nn.Module,), members)()
    exported = fx.export_and_import(module, *inputs, output_type="linalg-on-tensors")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(exported))


def time_pytorch(call: Callable[[], object]) -> list[float]:
    """Returns samples of the seconds per call."""
    timer = timeit.Timer(call)
    number = math.ceil(MIN_REPEAT_SECONDS / min(timer.repeat(3, 1)))
    return [seconds / number for seconds in timer.repeat(REPEAT_COUNT, number)]


def time_bench_opt(*command: object) -> list[float]:
    """Returns samples of the seconds per call."""
    report = json.loads(read_stdout(*command, "--format=json", "--no-roofline", "--warmup=2"))
    return list(report["results"][0]["time"]["samples"])


def measure_ratio_to_loops(*command: object) -> float:
    """Returns the paired ratio of the default schedule's time to that of plain loops."""
    options = ["--baseline-schedule=none", "--measure-identical", "--no-check", "--format=json"]
    report = json.loads(read_stdout(*command, *options, f"--budget-ms={LOOP_BUDGET_MS}"))
    return float(report["comparisons"][0]["ratio"])


def is_output_correct(path: Path, expected: Any) -> bool:
    actual = np.load(path).astype(np.float64)
    reference = expected.double().numpy()
    limit = TOLERANCES.get(expected.dtype, DEFAULT_TOLERANCE) * np.abs(reference).max()
    return actual.shape == reference.shape and bool(np.abs(actual - reference).max() <= limit)


def measure_op(name: str, args: argparse.Namespace, scratch: Path) -> dict[str, list[float]]:
    """Returns the seconds per call of each implementation in each round."""
    function, operands = OPS[name]
    if isinstance(function, torch.nn.Module):
        function.eval().requires_grad_(False)
    torch.manual_seed(0)
    inputs = [(o if isinstance(o, Operand) else Operand(o)).create_tensor() for o in operands]
    model = args.directory / name / "model.mlir"
    if not model.exists():
        export_op(function, inputs, model)
    command = [args.bench_opt, model]
    for index, tensor in enumerate(inputs):
        path = scratch / f"input{index}.npy"
        np.save(path, (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy())
        command.append(f"--input={index}=@{path}")

    timers = {
        "default": partial(
            time_bench_opt, *command, f"--repeat={REPEAT_COUNT}", f"--save-outputs={scratch}"
        ),
        "pytorch": partial(time_pytorch, partial(function, *inputs)),
    }
    seconds: dict[str, list[float]] = {key: [] for key in timers}
    with torch.inference_mode():
        for index in range(args.rounds):
            for key in list(timers)[:: -1 if index % 2 else 1]:
                seconds[key].append(STATISTICS[args.statistic](timers[key]()))
        if not is_output_correct(scratch / "result0.npy", function(*inputs)):
            raise ValueError("the output differs from PyTorch's")
    if not args.no_loops:
        ratio = measure_ratio_to_loops(*command)
        seconds["loops"] = [default / ratio for default in seconds["default"]]
    return seconds


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="globs of the ops to time")
    parser.add_argument("--bench-opt", type=Path, default=ROOT / "build/bin/bench-opt")
    parser.add_argument(
        "--directory", type=Path, default=ROOT / "build/pytorch-ops", help="the exported ops"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--statistic", choices=STATISTICS, default="median", help="use min on a loaded machine"
    )
    parser.add_argument("--no-loops", action="store_true", help="do not time --schedule=none")
    args = parser.parse_args()
    for pattern in args.patterns:
        if not any(fnmatchcase(name, pattern) for name in OPS):
            parser.error(f"no op matches '{pattern}'")
    return args


def main() -> None:
    args = parse_arguments()
    disable_heap_trimming()
    torch.set_num_threads(1)
    ratios: dict[str, dict[str, float]] = {"pytorch": {}, "loops": {}}
    failure_count = 0
    print("| Op | Default, µs | PyTorch, µs | Ratio | Loops, µs | Ratio |" + "\n|" + " --- |" * 6)
    for name in OPS:
        if not any(fnmatchcase(name, pattern) for pattern in args.patterns):
            continue
        try:
            with TemporaryDirectory() as scratch:
                seconds = measure_op(name, args, Path(scratch))
        except (ValueError, subprocess.CalledProcessError) as error:
            failure_count += 1
            print(f"| {name} | error: {getattr(error, 'stderr', error)} |", flush=True)
            continue
        default = seconds.pop("default")
        cells = [name, f"{median(default) * 1e6:.1f}"]
        for key, values in seconds.items():
            ratios[key][name] = median(a / b for a, b in zip(default, values, strict=False))
            cells += [f"{median(values) * 1e6:.1f}", f"{ratios[key][name]:.2f}"]
        print("|", " | ".join(cells), "|", flush=True)
    for key, by_name in ratios.items():
        if by_name:
            worst = max(by_name, key=by_name.__getitem__)
            print(
                f"\nOver {key}, on {len(by_name)} ops: geometric mean"
                f" {geometric_mean(by_name.values()):.2f}, worst {by_name[worst]:.2f} ({worst})"
            )
    if failure_count:
        sys.exit(f"error: {failure_count} ops failed")


if __name__ == "__main__":
    main()
