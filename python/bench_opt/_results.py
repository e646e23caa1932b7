# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Defines typed views of the JSON report. Times are seconds per call."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from bench_opt._blob import Blob

Json = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Timing:
    samples: list[float]
    min: float
    mean: float
    median: float
    max: float
    std: float | None


@dataclass(frozen=True)
class Node:
    id: int
    name: str
    location: str
    shapes: str
    calls: float
    time: Timing
    resolved: bool
    flops: float | None
    bytes: float | None
    roofline: float | None
    bound: str | None
    headroom: float | None
    flop_rate: float | None
    byte_rate: float | None
    layer: str | None = None


@dataclass(frozen=True)
class Comparison:
    """The candidate's time divided by the baseline's, with its 95% confidence interval."""

    ratio: float | None
    low: float | None
    high: float | None
    verdict: str
    outputs: str
    # Both sides have the same code and data, so they were not timed.
    identical: bool = False


def from_json(cls: type[T], data: Json, **overrides: object) -> T:
    """Constructs the dataclass `cls` from the keys of `data` that match its fields."""
    values = {field.name: data[field.name] for field in fields(cls) if field.name in data}  # type: ignore[arg-type]
    return cls(**(values | overrides))


class BenchmarkResult:
    """A result with the attributes of TVM's BenchmarkResult. For a sweep, use `cases`."""

    def __init__(
        self,
        report: Json,
        diagnostics: str = "",
        index: int | None = None,
        blob: Blob | None = None,
    ):
        self.report = report
        self.diagnostics = diagnostics
        self._index = index
        self._blob = blob or Blob()

    def _select_result(self, index: int) -> "BenchmarkResult":
        return BenchmarkResult(self.report, self.diagnostics, index, self._blob)

    @property
    def cases(self) -> list["BenchmarkResult"]:
        """One result for each shape and variant, excluding baselines."""
        return [self._select_result(index) for index in self._get_indices()]

    def _get_indices(self) -> list[int]:
        if self._index is not None:
            return [self._index]
        results = self.report["results"]
        return [index for index, result in enumerate(results) if not result.get("is_baseline")]

    @property
    def data(self) -> Json:
        """This result's part of `report`."""
        first, *others = self._get_indices()
        if others:
            raise ValueError(f"there are {len(others) + 1} results; take one of .cases")
        result: Json = self.report["results"][first]
        return result

    @property
    def name(self) -> str:
        """The result's name, which is unique in a suite."""
        return str(self.data.get("name", self.data["function"]))

    @property
    def suite(self) -> Json | None:
        """The summary of a suite, with the geometric mean of its ratios."""
        return self.report.get("suite")

    @property
    def time(self) -> Timing:
        if self.data["stopped"] == "identical":
            raise ValueError(
                "there is no time: the variants are identical; pass measure_identical=True"
            )
        if self.data["time"]["median"] is None:
            raise ValueError(f"there is no time: the status is {self.data['status']}")
        return from_json(Timing, self.data["time"])

    @property
    def results(self) -> tuple[float, ...]:
        return tuple(self.data["time"]["samples"])

    @property
    def min(self) -> float:
        return self.time.min

    @property
    def mean(self) -> float:
        return self.time.mean

    @property
    def median(self) -> float:
        return self.time.median

    @property
    def max(self) -> float:
        return self.time.max

    @property
    def std(self) -> float | None:
        """The population standard deviation, or None with one sample."""
        return self.time.std

    @property
    def settings(self) -> Json:
        return dict(self.data["settings"])

    @property
    def nodes(self) -> list[Node]:
        return [
            from_json(Node, node, time=from_json(Timing, node["time"]))
            for node in self.data["nodes"]
        ]

    @property
    def groups(self) -> list[Json]:
        """The groups of nodes that `group_by` selects."""
        return list(self.data.get("groups") or [])

    @property
    def outputs(self) -> dict[str, Any]:
        """The arrays of the first call, named `result0`, `arg1` or `@global`."""
        index = next(i for i, result in enumerate(self.report["results"]) if result is self.data)
        if self._blob.has_stored_baseline:
            if self.data["is_baseline"]:
                raise ValueError("the outputs of a stored baseline are in bench_opt.load(baseline)")
            index = sum(not result["is_baseline"] for result in self.report["results"][:index])
        names = [unquote(self.name), f"variant{index}", f"shape{index}", "."]
        outputs = next(
            (self._blob.outputs[name] for name in names if name in self._blob.outputs), {}
        )
        if not outputs and self.data["outputs"]:
            raise ValueError("the outputs were not saved; see save_outputs in docs/python.md")
        return outputs

    @property
    def table(self) -> str:
        """The report as the command prints it, with all cases."""
        return self._blob.table

    @property
    def interference(self) -> float | None:
        """The median of the nodes' per-sample sums, minus the sum of their medians."""
        seconds: float | None = self.data["interference"]
        return seconds

    @property
    def unattributed(self) -> float | None:
        """The median, minus the sum of the nodes' medians and the interference."""
        seconds: float | None = self.data["unattributed"]
        return seconds

    def _find_comparison(self) -> Json | None:
        results = self.report["results"]
        for comparison in self.report["comparisons"]:
            if results[comparison["candidate"]] is self.data:
                return cast(Json, comparison)
        return None

    @property
    def comparison(self) -> Comparison | None:
        comparison = self._find_comparison()
        return from_json(Comparison, comparison) if comparison else None

    @property
    def baseline(self) -> "BenchmarkResult | None":
        comparison = self._find_comparison()
        if comparison is None:
            return None
        return self._select_result(comparison["baseline"])

    def __str__(self) -> str:
        return self.table

    def __repr__(self) -> str:
        if len(self._get_indices()) > 1:
            return f"BenchmarkResult(cases={self.cases})"
        summary = {key: self.data[key] for key in ("function", "status", "dims", "params")}
        summary["median"] = self.data["time"]["median"]
        return f"BenchmarkResult({', '.join(f'{k}={v!r}' for k, v in summary.items() if v)})"
