"""Measures compile times with an empty cache, after a cache hit, and after changing one op."""

import mmap
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from . import bench_opt_runner
from .measurement import Measurement
from .models import Model
from .process import BenchmarkError
from .report import Table, format_ratio
from .settings import Settings

# Prefer an addition of two elements, such as a residual or a bias. An addition of a constant could
# be folded before the cache key is computed.
ADDITION_PATTERNS = [
    re.compile(rb"arith\.(add)f %(?:in|arg)\w*, %(?:in|arg)"),
    re.compile(rb"(?:arith|linalg|tosa)\.(add)f? "),
]


def change_one_op(path: Path) -> int:
    """Turns the middle addition into a subtraction, and returns its line."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as text:
        resources = text.find(b"{-#")
        code = text[: resources if resources >= 0 else None]
        for pattern in ADDITION_PATTERNS:
            if matches := list(pattern.finditer(code)):
                start, end = matches[len(matches) // 2].span(1)
                file.seek(start)
                file.write(b"sub")
                return code.count(b"\n", 0, end) + 1
    raise BenchmarkError("the model has no addition to change")


def get_output_hashes(report: bench_opt_runner.Report) -> list[object]:
    return [output["hash"] for output in report.result["outputs"]]


def measure_compile_times(
    settings: Settings, original: Model, table: Table
) -> tuple[list[float], int]:
    """Returns the cold, cached and post-change compile times, and the changed line's number."""
    directory = settings.create_directory()
    try:
        model = replace(original, mlir=directory / "model.mlir")
        shutil.copyfile(original.mlir, model.mlir)
        # Flush the copy now, so that its writeback does not overlap the first run.
        os.sync()

        def run_model() -> bench_opt_runner.Report:
            # Only the first run would measure the peaks, which would understate the ratios.
            options = ("--instrument-nodes", "--no-roofline")
            return bench_opt_runner.run_model(settings, model, *options, cache=directory / "cache")

        first, second = run_model(), run_model()
        line = change_one_op(model.mlir)
        changed = run_model()
    finally:
        shutil.rmtree(directory)
    if get_output_hashes(second) != get_output_hashes(first):
        raise BenchmarkError("the outputs of the second run differ from those of the first")
    if get_output_hashes(changed) == get_output_hashes(first):
        table.add_note(f"{model.name}: the change does not affect the outputs")
    return [report.compile_seconds for report in (first, second, changed)], line


def compare_compile_times(settings: Settings, selected_models: Iterable[Model]) -> None:
    caption = (
        "Compile time: the whole command minus its measuring phase. The targets are ratios to the"
        " first run of under 0.1 and under 0.2."
    )
    columns = ["Model", "First", "Second", "Ratio", "One op changed", "Ratio", "Changed line"]
    with Table("The compile cache", caption, *columns) as table:
        for model in selected_models:
            try:
                times, lines = zip(
                    *(
                        measure_compile_times(settings, model, table)
                        for _ in range(settings.round_count)
                    ),
                    strict=True,
                )
            except BenchmarkError as error:
                table.add_note(f"{model.name}: {error}")
                continue
            first, second, changed = (
                Measurement(list(samples)) for samples in zip(*times, strict=True)
            )
            table.print_row(
                model.name,
                table.format_cell(model.name, first),
                table.format_cell(model.name, second),
                format_ratio(second, first, 0.1),
                table.format_cell(model.name, changed),
                format_ratio(changed, first, 0.2),
                lines[0],
            )
