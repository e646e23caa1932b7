# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Configures a lit suite for bench-opt. In lit.cfg.py:

    import bench_opt_lit
    bench_opt_lit.configure(config, lit_config)

See docs/validating.md.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from shlex import quote
from typing import Any

import lit.formats
import lit.Test

PARALLELISM_GROUP = "bench-opt"
# lit hides most of the environment from tests.
FORWARDED_VARIABLES = (
    "BENCH_OPT_LOCK",
    "BENCH_OPT_LOCK_TIMEOUT",
    "CUDA_VISIBLE_DEVICES",
    "HOME",
    "XDG_CACHE_HOME",
)


def find_tool(lit_config: Any) -> Path:
    """Returns `--param bench-opt=FILE`, the tool installed with this file, or the one in PATH."""
    installed_tool = Path(__file__).resolve().parent.parent.parent / "bin/bench-opt"
    requested_tool = lit_config.params.get("bench-opt")
    tool = (
        shutil.which(requested_tool)
        if requested_tool
        else shutil.which(installed_tool) or shutil.which("bench-opt")
    )
    if not tool:
        lit_config.fatal(
            f"cannot find {requested_tool or 'bench-opt'}; pass --param bench-opt=FILE"
        )
    return Path(str(tool)).resolve()


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text().split()


def has_cuda(tool: Path, environment: dict[str, str]) -> bool:
    """Returns whether `tool` can run on a GPU of this host, by running a small model."""
    model = "func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {\n"
    model += "%y = arith.addf %x, %x : tensor<8xf32>\nreturn %y : tensor<8xf32>\n}"
    command = [str(tool), "-", "--device=cuda", "--warmup=0", "--repeat=1", "--number=1"]
    process = subprocess.run(command, input=model.encode(), capture_output=True, env=environment)
    return process.returncode == 0


def get_parallelism_group(test: Any) -> str | None:
    """Returns the serial group for a test that mentions bench-opt. Other tests run in parallel."""
    return PARALLELISM_GROUP if b"bench-opt" in Path(test.getSourcePath()).read_bytes() else None


def read_metrics(report_directory: Path) -> dict[str, dict[str, float]]:
    """Returns the metrics of each timed candidate in the JSON reports of `report_directory`."""
    metrics_by_name: dict[str, dict[str, float]] = {}
    for path in sorted(report_directory.glob("*.json")):
        report = json.loads(path.read_bytes())
        ratios = {entry["candidate"]: entry["ratio"] for entry in report["comparisons"]}
        for index, result in enumerate(report["results"]):
            seconds = result["time"]["median"]
            if result["status"] != "ok" or result.get("is_baseline") or seconds is None:
                continue
            name, number = result["name"], 1
            while name in metrics_by_name:
                number += 1
                name = f"{result['name']}#{number}"
            metrics_by_name[name] = {"exec_time": seconds}
            if ratios.get(index) is not None:
                metrics_by_name[name]["ratio"] = ratios[index]
    return metrics_by_name


def add_metrics(result: Any, metrics_by_name: dict[str, dict[str, float]]) -> None:
    """Attaches a single time to `result` itself, and several as its micro-results."""
    for name, metrics in metrics_by_name.items():
        target = result
        if len(metrics_by_name) > 1:
            target = lit.Test.Result(result.code)
            result.addMicroResult(name, target)
        for key, value in metrics.items():
            if key not in target.metrics:
                target.addMetric(key, lit.Test.RealMetricValue(float(value)))


class MetricsFormat:
    """Wraps a lit test format, and attaches the times that bench-opt measures to each result."""

    def __init__(self, test_format: Any) -> None:
        self.test_format = test_format

    def getTestsForPath(self, *arguments: Any) -> Any:
        return self.test_format.getTestsForPath(*arguments)

    def getTestsInDirectory(self, *arguments: Any) -> Any:
        return self.test_format.getTestsInDirectory(*arguments)

    def execute(self, test: Any, lit_config: Any) -> Any:
        with tempfile.TemporaryDirectory() as report_directory:
            # A lit worker is a process that runs one test at a time.
            test.config.environment["BENCH_OPT_REPORT_DIR"] = report_directory
            result = self.test_format.execute(test, lit_config)
            if isinstance(result, lit.Test.Result):
                add_metrics(result, read_metrics(Path(report_directory)))
        return result


def configure(config: Any, lit_config: Any) -> None:
    """Adds `%bench-opt`, the features and the metrics, and serializes the tests that use bench-opt.

    A suite that has no format or suffixes yet gets shell tests in `.mlir` and `.test` files.
    """
    tool = find_tool(lit_config)
    config.substitutions.append(("%bench-opt", quote(str(tool))))
    config.environment.update(
        {name: os.environ[name] for name in FORWARDED_VARIABLES if name in os.environ}
    )
    search_path = [str(tool.parent), config.environment.get("PATH", os.defpath)]
    # Debian keeps FileCheck and `not` out of PATH.
    if filecheck := shutil.which("FileCheck-22"):
        search_path.append(str(Path(filecheck).resolve().parent))
    config.environment["PATH"] = os.pathsep.join(search_path)

    if has_avx512():
        config.available_features.add("avx512")
    if has_cuda(tool, config.environment):
        config.available_features.add("cuda")

    lit_config.parallelism_groups[PARALLELISM_GROUP] = 1
    config.parallelism_group = config.parallelism_group or get_parallelism_group
    config.test_format = MetricsFormat(config.test_format or lit.formats.ShTest())
    config.suffixes = config.suffixes or [".mlir", ".test"]
