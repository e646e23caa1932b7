# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Keeps large weights out of the IR, so that no converter prints or parses them."""

from typing import Any, BinaryIO

# A converter may need the values of smaller tensors, such as shapes, axes and scales.
MIN_ELEMENT_COUNT = 1024
ALIGNMENT = 64


class WeightFile:
    """Appends tensors to a file. lib/Frontend/ImportedWeights.cpp maps them back into the IR."""

    def __init__(self, file: BinaryIO):
        self._file = file

    def add_literal(self, ir: Any, data: Any, builtin_type: Any, torch_type: Any) -> Any:
        """Appends the buffer `data`, and returns the value of a literal op that refers to it.

        `ir` is the module of MLIR's bindings. The op's resource has no blob. Its key holds the
        offset and the size of the data instead.
        """
        self._file.write(bytes(-self._file.tell() % ALIGNMENT))
        offset = self._file.tell()
        key = f"bench_weight_{offset}_{self._file.write(data)}"
        value = ir.Attribute.parse(f"dense_resource<{key}> : {builtin_type}")
        return ir.Operation.create(
            "torch.vtensor.literal", results=[torch_type], attributes={"value": value}
        ).result
