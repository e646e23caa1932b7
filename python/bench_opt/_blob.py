# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Decodes the table and the outputs of a run on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

from bench_opt._tool import BenchError, run_tool


@dataclass
class Blob:
    contents: bytes = b""
    # The options that shape the report, and that `contents` does not store.
    report_arguments: Sequence[str] = ()

    @property
    def has_stored_baseline(self) -> bool:
        """Whether the report also has the results of another blob."""
        return any(argument.startswith("--baseline=") for argument in self.report_arguments)

    def _decode(self, *arguments: str) -> str:
        process = run_tool(["--decode=-", *arguments], self.contents)
        # Any other exit status is the outcome of the run, such as a failed gate.
        if not process.stdout or process.returncode < 0:
            raise BenchError(process.stderr.decode(errors="replace").strip(), process.returncode)
        return process.stdout.decode(errors="replace")

    @cached_property
    def table(self) -> str:
        return self._decode(*self.report_arguments).rstrip("\n")

    @cached_property
    def outputs(self) -> dict[str, dict[str, Any]]:
        """Maps each result's subdirectory of --save-outputs to its arrays, results first."""
        import numpy

        def get_sort_key(file: Path) -> tuple[bool, int, str]:
            return not file.stem.startswith("result"), len(file.stem), file.stem

        outputs: dict[str, dict[str, Any]] = {}
        with TemporaryDirectory(prefix="bench-opt-") as directory:
            self._decode(f"--save-outputs={directory}")
            for file in sorted(Path(directory).rglob("*.npy"), key=get_sort_key):
                name = unquote(str(file.parent.relative_to(directory)))
                outputs.setdefault(name, {})[file.stem] = numpy.load(file)
        return outputs
