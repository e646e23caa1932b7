# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Converts Python values to a bench-opt command line, and runs it."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypedDict, cast

from bench_opt._blob import Blob
from bench_opt._models import is_mlir_source, is_path, serialize_model, to_numpy
from bench_opt._results import BenchmarkResult
from bench_opt._tool import BenchError, run_tool

FilePath = str | os.PathLike[str]
# A string that contains a newline or `{` is MLIR source. Any other value is a path.
Source = FilePath
# A source, the bytes of a file, or an object of MLIR, PyTorch, JAX or ONNX.
Model = Source | bytes | object
# A path names an archive that has an entry for every argument.
Inputs = Sequence[Any] | Mapping[str, Any] | Mapping[int, Any] | FilePath

# A blob does not store these options, so they are passed again to print its table.
REPORT_OPTIONS = ("group_by", "columns", "sort_by", "top", "no_check")


class Options(TypedDict, total=False):
    """The options of bench-opt, with underscores for dashes."""

    entry: str
    instrument_nodes: bool
    nodes: Sequence[int | str]
    node_depth: int
    isolate: bool
    no_roofline: bool
    schedule: Source | Sequence[Source]
    param: Mapping[str, int | str | Sequence[int | str]]
    dim: Mapping[str, int | str | Sequence[int]]
    dim_samples: int
    input_range: Mapping[str, tuple[float, float] | str]
    opt_tool: str
    baseline_opt_tool: str
    pass_pipeline: str
    baseline_pass_pipeline: str
    implementation: FilePath
    baseline_implementation: FilePath
    node_schedule: Mapping[str, FilePath]
    schedule_library: Sequence[FilePath]
    schedule_entry: str
    tune: bool
    save_schedule: FilePath
    explain: bool
    density: float
    measure_identical: bool
    split_input_file: bool
    shard: str
    label: Mapping[str, str]
    cpu: str
    threads: int
    no_cache: bool
    shared_libs: Sequence[FilePath]
    stub: Sequence[str]
    warmup: int
    repeat: int
    number: int
    min_repeat_ms: float
    cooldown_interval_ms: float
    repeats_to_cooldown: int
    preproc: str
    keep_state: bool
    flush_cache: bool
    budget_ms: float
    timeout: float
    seed: int
    fill: Literal["random", "zeros", "ones"]
    device: Literal["cpu", "cuda"]
    scope: Literal["end-to-end", "compute"]
    resident: Sequence[str]
    host_memory: Literal["pinned", "pageable"]
    remote: str
    no_check: bool
    rtol: float
    atol: float
    resolution: float
    max_slowdown: float
    min_speedup: float
    max_allocs: int
    max_copies: int
    blob: FilePath
    save_outputs: FilePath | Literal[False]
    expected_output: Inputs
    group_by: str
    columns: Sequence[str]
    sort_by: str
    top: int


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def format_option(name: str, value: Any, directory: Path) -> Iterator[str]:
    """Yields the arguments for option `name`. MLIR source is written to a file in `directory`."""
    flag = "--" + name.replace("_", "-")
    if value is True:
        yield flag
    elif isinstance(value, Mapping):
        separator = ":" if name == "input_range" else ","
        for key, values in value.items():
            yield f"{flag}={key}={separator.join(map(str, as_list(values)))}"
    elif value is not None and value is not False:
        for index, element in enumerate(as_list(value)):
            if name in ("schedule", "baseline_schedule") and is_mlir_source(element):
                file = directory / f"{name}{index}.mlir"
                file.write_text(element, encoding="utf-8")
                element = file
            yield f"{flag}={os.fspath(element) if isinstance(element, os.PathLike) else element}"


def format_values(option: str, values: Inputs, directory: Path) -> Iterator[str]:
    """Yields `--option=NAME=VALUE` for each value. An array is saved to a file in `directory`."""
    if isinstance(values, str | os.PathLike):
        yield f"--{option}=@{os.fspath(values)}"
        return
    if hasattr(values, "shape"):
        raise TypeError(f"the values of --{option} are a list or a dict of arrays, not one array")
    pairs: Any = values.items() if isinstance(values, Mapping) else enumerate(values)
    for index, (name, value) in enumerate(pairs):
        if type(value) in (bool, int, float, str):
            yield f"--{option}={name}={int(value) if isinstance(value, bool) else value}"
        elif value is not None:
            # Import lazily, so that callers without arrays do not load NumPy.
            import numpy

            file = directory / f"{option}{index}.npy"
            numpy.save(file, to_numpy(value), allow_pickle=False)
            yield f"--{option}={name}=@{file}"


def read_result(
    arguments: Sequence[str],
    blobs: Sequence[Path],
    report_arguments: Sequence[str] = (),
    stdin: bytes = b"",
) -> BenchmarkResult:
    """Runs bench-opt, which reads or writes `blobs`. Raises BenchError unless it succeeds."""
    process = run_tool(["--format=json", *arguments], stdin)
    diagnostics = process.stderr.decode(errors="replace").strip()
    report = json.loads(process.stdout) if process.stdout else {}
    result = None
    if report.get("results"):
        contents = b"".join(blob.read_bytes() for blob in blobs if blob.is_file())
        result = BenchmarkResult(report, diagnostics, blob=Blob(contents, report_arguments))
    if process.returncode != 0 or result is None:
        error = BenchError(diagnostics, process.returncode, result)
        # The diagnostics do not say which elements differ.
        if result and any(case.data["status"] == "wrong" for case in result.cases):
            error.add_note(result.table)
        raise error
    return result


def is_blob(source: Any) -> bool:
    if not is_path(source) or not os.path.isfile(source):
        return False
    with open(source, "rb") as file:
        return b"BNCH" in file.read(8)


def run_models(
    models: Sequence[Model], inputs: Inputs, user_options: Mapping[str, Any]
) -> BenchmarkResult:
    """Runs bench-opt on one model of any kind, or on several paths."""
    with TemporaryDirectory(prefix="bench-opt-") as name:
        directory = Path(name)
        options: dict[str, Any] = {
            "blob": directory / "results.blob",
            "save_outputs": directory / "outputs",
        }
        # --tune rejects --save-outputs.
        if user_options.get("tune"):
            del options["save_outputs"]
        options |= {key: value for key, value in user_options.items() if value is not None}
        baseline: Any = options.get("baseline")
        if baseline is not None and not is_path(baseline):
            options["baseline"] = directory / "baseline"
            options["baseline"].write_bytes(serialize_model(baseline, inputs).contents)

        expected_outputs: Any = options.pop("expected_output", None)
        paths, stdin = ["-"], b""
        if all(map(is_path, models)):
            paths = [os.fspath(cast(FilePath, model)) for model in models]
        else:
            computes_outputs = expected_outputs is None and not options.get("no_check")
            serialized = serialize_model(models[0], inputs, computes_outputs)
            stdin, inputs = serialized.contents, serialized.inputs
            if computes_outputs:
                expected_outputs = serialized.expected_outputs

        arguments = list(format_values("input", inputs, directory))
        if expected_outputs is not None:
            arguments += format_values("expected-output", expected_outputs, directory)
        report_arguments = [f"--baseline={os.path.abspath(baseline)}"] if is_blob(baseline) else []
        for option, value in options.items():
            formatted = list(format_option(option, value, directory))
            arguments += formatted
            report_arguments += formatted if option in REPORT_OPTIONS else []
        return read_result(
            [*arguments, "--", *paths], [Path(options["blob"])], report_arguments, stdin
        )
