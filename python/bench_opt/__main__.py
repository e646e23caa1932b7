# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Implements the `bench-opt` command that the wheel installs."""

import os
import sys

from bench_opt._tool import find_tool, get_environment


def main() -> None:
    tool = find_tool()
    os.execve(tool, [tool, *sys.argv[1:]], get_environment())


if __name__ == "__main__":
    main()
