# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Prints an ONNX model or a .pt2 archive in the torch dialect; lib/Frontend/Importer.cpp runs it.

Usage: python importers onnx|pt2 MODEL DATA_DIRECTORY WEIGHTS DEPENDENCIES

It writes the large tensors to WEIGHTS. It writes the paths of the other files that the result
depends on to DEPENDENCIES, each followed by a null character. A relative one is in DATA_DIRECTORY.
"""

import gc
import os
import sys
from pathlib import Path

from weights import WeightFile

# bench-opt prints the command that installs the converter after this exit status.
MISSING_PACKAGE_STATUS = 69


def main() -> None:
    model_format, *paths = sys.argv[1:]
    model, data_directory, weights_path, dependencies_path = map(Path, paths)
    # Libraries print to standard output, which must hold only the IR.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        with weights_path.open("wb") as file:
            if model_format == "onnx":
                from onnx_model import import_onnx

                module, dependencies = import_onnx(model, data_directory, WeightFile(file))
            else:
                from torch_program import import_pt2

                module, dependencies = import_pt2(model, WeightFile(file))
        module.operation.verify()
    except ModuleNotFoundError as error:
        print(f"{sys.executable}: {error}", file=sys.stderr)
        sys.exit(MISSING_PACKAGE_STATUS)
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    with output:
        module.operation.print(file=output, binary=True, enable_debug_info=True)
    dependencies += map(str, Path(__file__).absolute().parent.glob("*.py"))
    dependencies_path.write_bytes(b"".join(os.fsencode(path) + b"\0" for path in dependencies))


if __name__ == "__main__":
    # Collecting and destroying PyTorch's objects would take a large part of this process's time.
    gc.disable()
    main()
    os._exit(0)
