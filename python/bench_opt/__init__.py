# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Times MLIR models. Each function runs bench-opt once; see docs/python.md."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Unpack

from bench_opt._command import FilePath, Inputs, Model, Options, Source, read_result, run_models
from bench_opt._results import BenchmarkResult, Comparison, Node, Timing
from bench_opt._tool import BenchError

__all__ = [
    "BenchError",
    "BenchmarkResult",
    "Comparison",
    "Node",
    "Options",
    "Timing",
    "benchmark",
    "compare",
    "load",
    "profile",
    "run_suite",
]


def benchmark(model: Model, inputs: Inputs = (), **options: Unpack[Options]) -> BenchmarkResult:
    """Times the entry function of `model`, which is a path, MLIR source or an object."""
    return run_models([model], inputs, options)


def profile(model: Model, inputs: Inputs = (), **options: Unpack[Options]) -> BenchmarkResult:
    """Times the entry function of `model`, and each node in it."""
    return run_models([model], inputs, {**options, "instrument_nodes": True})


def compare(
    model: Model,
    inputs: Inputs = (),
    *,
    baseline: Model | None = None,
    baseline_schedule: Source | None = None,
    **options: Unpack[Options],
) -> BenchmarkResult:
    """Compares the outputs and the time of `model` with those of a baseline.

    Without `baseline` and any `baseline_` option, the baseline is `model` with the default
    schedule.
    """
    has_baseline_option = any(
        name.startswith("baseline_") and value is not None for name, value in options.items()
    )
    if baseline is None and baseline_schedule is None and not has_baseline_option:
        baseline_schedule = "default"
    baseline_options = {"baseline": baseline, "baseline_schedule": baseline_schedule}
    return run_models([model], inputs, {**options, **baseline_options})


def run_suite(
    models: FilePath | Sequence[FilePath],
    *,
    baseline: FilePath | None = None,
    baseline_schedule: Source | None = None,
    **options: Unpack[Options],
) -> BenchmarkResult:
    """Times the files and directories `models`. Only `save_outputs` stores their outputs."""
    paths = [Path(path) for path in ([models] if isinstance(models, str | PathLike) else models)]
    baseline_options = {"baseline": baseline, "baseline_schedule": baseline_schedule}
    return run_models(paths, (), {"save_outputs": False, **options, **baseline_options})


def load(blob: FilePath, *other_blobs: FilePath) -> BenchmarkResult:
    """Returns the results that are stored in the file `blob`, merged with `other_blobs`."""
    arguments = [f"--decode={fspath(blob)}", "--", *(fspath(path) for path in other_blobs)]
    return read_result(arguments, [Path(path) for path in (blob, *other_blobs)])
