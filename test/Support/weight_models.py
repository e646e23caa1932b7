"""Integer models whose weights are large enough to have files of their own."""

import numpy as np

WIDTH = 288
WEIGHT_BYTES = 4 * WIDTH**2
ROW_COUNT = 4


def create_weights(count):
    return list(np.random.default_rng(7).integers(-99, 99, (count, WIDTH, WIDTH), dtype="i4"))


def create_layers(weights, op):
    """Returns a function that multiplies by each of `weights`, and then applies `op` to itself."""
    rows, matrix = f"tensor<{ROW_COUNT}x{WIDTH}xi32>", f"tensor<{WIDTH}x{WIDTH}xi32>"
    lines = [
        f"func.func @f(%x0: {rows}) -> {rows} {{",
        f"%zero = arith.constant dense<0> : {rows}",
    ]
    for i in range(len(weights)):
        lines += [
            f"%w{i} = arith.constant dense_resource<w{i}> : {matrix}",
            f"%x{i + 1} = linalg.matmul ins(%x{i}, %w{i} : {rows}, {matrix})",
            f"    outs(%zero : {rows}) -> {rows}",
        ]
    last = f"%x{len(weights)}"
    lines += [f"%y = arith.{op} {last}, {last} : {rows}", f"return %y : {rows}", "}"]
    resources = (f'w{i}: "0x04000000{weight.tobytes().hex()}"' for i, weight in enumerate(weights))
    lines += ["{-# dialect_resources: { builtin: {", ",\n".join(resources), "} } #-}"]
    return "\n".join(lines)


def compute_layers(weights, op):
    """Returns the result of `create_layers` for an input of ones."""
    values = np.ones((ROW_COUNT, WIDTH), "i4")
    for weight in weights:
        values = values @ weight
    return {"addi": np.add, "muli": np.multiply}[op](values, values)


def list_weight_files(directory):
    """Returns the path and the inode of each file of `directory` that has a weight's size."""
    files = ((path, path.stat()) for path in directory.iterdir())
    return {(path, status.st_ino) for path, status in files if status.st_size == WEIGHT_BYTES}
