"""Compares the time from the start of the command to the per-node table."""

from collections.abc import Iterable
from functools import partial

from . import bench_opt_runner, iree, models, onnx_peers
from .measurement import MeasureFunction, Measurement, measure_interleaved, select_fastest
from .models import Model
from .output_checker import OutputChecker
from .process import BenchmarkError, run_command
from .report import Table, format_ratio
from .settings import Settings


def measure_cold_latency(settings: Settings, model: Model) -> float:
    return bench_opt_runner.run_model(settings, model, "--instrument-nodes").seconds


def print_model_row(settings: Settings, model: Model, table: Table) -> None:
    outputs = settings.create_directory()
    configurations = {iree.NAME: iree.create_latency_benchmark(settings, model)}
    ort_functions: dict[str, MeasureFunction] = {}
    if onnx := model.onnx:
        configurations[onnx_peers.TVM] = onnx_peers.create_tvm_latency_benchmark(
            settings, onnx, outputs
        )
        session = partial(onnx_peers.run_ort, settings, onnx, 1, settings.create_directory())
        ort_functions[onnx_peers.ORT] = lambda: session().seconds
    functions: dict[str, MeasureFunction] = {
        bench_opt_runner.NAME: partial(measure_cold_latency, settings, model),
        **configurations,
        **ort_functions,
    }
    measurements = measure_interleaved(functions, settings.round_count)

    if onnx and not measurements[onnx_peers.TVM].failure:
        try:
            OutputChecker(settings, model, 1).check_outputs(outputs)
        except BenchmarkError as error:
            measurements[onnx_peers.TVM] = Measurement(failure=error)
    cells = dict(zip(measurements, table.format_cells(model.name, measurements), strict=True))
    for name, configuration in configurations.items():
        if not measurements[name].failure:
            cells[name] += f" ({configuration.selected})"
    table.print_row(
        model.name,
        *(cells.get(name, "") for name in (bench_opt_runner.NAME, iree.NAME, onnx_peers.TVM)),
        format_ratio(
            measurements[bench_opt_runner.NAME],
            select_fastest(measurements[name] for name in configurations),
            0.33,
        ),
        cells.get(onnx_peers.ORT, ""),
    )


def compare_latencies(settings: Settings, selected_models: Iterable[Model]) -> None:
    caption = (
        "bench-opt with an empty cache, against a peer's compile plus benchmark at its fastest"
        " settings. The target is at most 0.33 of the faster of IREE and TVM."
    )
    columns = ["Model", bench_opt_runner.NAME, iree.NAME, onnx_peers.TVM, "Ratio", onnx_peers.ORT]
    with Table("From the command to the table", caption, *columns) as table:
        for model in selected_models:
            print_model_row(settings, model, table)


def compare_with_mlir_opt(settings: Settings) -> None:
    model = models.load_model("matmul", None, settings.scratch_directory)
    functions: dict[str, MeasureFunction] = {
        bench_opt_runner.NAME: partial(measure_cold_latency, settings, model),
        "`mlir-opt`": lambda: (
            run_command("mlir-opt-22", model.mlir, timeout=settings.timeout).seconds
        ),
    }
    # These commands are short and therefore noisy, so they get three times the rounds.
    measurements = measure_interleaved(functions, 3 * settings.round_count)
    candidate, reference = measurements.values()
    caption = "An empty cache, against parsing and printing. The target is a ratio of at most 6."
    with Table("The table for one matmul", caption, *measurements, "Ratio") as table:
        table.print_row(
            *table.format_cells(model.name, measurements), format_ratio(candidate, reference, 6)
        )
