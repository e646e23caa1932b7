# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Finds and runs the bench-opt executable."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench_opt._results import BenchmarkResult


class BenchError(Exception):
    """bench-opt failed. Holds its diagnostic, its exit status and any partial result."""

    def __init__(self, diagnostic: str, status: int, result: "BenchmarkResult | None" = None):
        super().__init__(diagnostic, status, result)
        self.diagnostic = diagnostic
        self.status = status
        self.result = result

    def __str__(self) -> str:
        return self.diagnostic or f"bench-opt ended with status {self.status}"


def find_tool() -> str:
    """Returns the bench-opt bundled with this package, or else the one in PATH."""
    bundled_tool = Path(__file__).with_name("bin") / "bench-opt"
    tool = str(bundled_tool) if bundled_tool.exists() else shutil.which("bench-opt")
    if tool is None:
        raise BenchError("error: bench-opt is neither in this package nor in PATH", 1)
    return tool


def get_environment() -> dict[str, str]:
    """Returns the environment in which bench-opt also finds this interpreter's converters."""
    script_directories = [
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme(scheme))
        for scheme in ("prefix", "user")
    ]
    return {**os.environ, "PATH": os.pathsep.join([*os.get_exec_path(), *script_directories])}


def run_tool(arguments: Sequence[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = [find_tool(), *arguments]
    # subprocess would write to a pipe 4 KiB at a time, which is slow for a model's weights.
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        return subprocess.run(command, stdin=file, capture_output=True, env=get_environment())
