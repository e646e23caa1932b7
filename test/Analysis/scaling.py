# RUN: %pytest %s
"""Call summaries and joint searches give the results of visiting and searching one by one."""

import re
import struct

from harness import SINGLE_CALL, get_results, get_stdout

TENSOR = "tensor<?xf32>"


def get_ranges(text):
    """Returns the range of each argument's generated elements."""
    harness = get_stdout("-", "--emit=mlir", "--schedule=none", text=text)
    pattern = r"bench\.argument \d+ in \[([^,]+), ([^\]]+)\]"
    return [(float(low), float(high)) for low, high in re.findall(pattern, harness)]


def test_call_tree_is_counted_exactly():
    # Without summaries, 2^24 calls exceed the interpreter's limit, and the FLOPs are unknown.
    depth = 24
    lines = [
        f"func.func private @f0(%x: {TENSOR}) -> {TENSOR} {{",
        f"%y = arith.addf %x, %x : {TENSOR}\nreturn %y : {TENSOR} }}",
    ]
    for level in range(1, depth + 1):
        lines += [
            f"func.func private @f{level}(%x: {TENSOR}) -> {TENSOR} {{",
            f"%y = call @f{level - 1}(%x) : ({TENSOR}) -> {TENSOR}",
            f"%z = call @f{level - 1}(%y) : ({TENSOR}) -> {TENSOR}\nreturn %z : {TENSOR} }}",
        ]
    options = [f"--entry=f{depth}", "--dim=all=5", "--emit=mlir", "--schedule=none"]
    module = get_stdout("-", *options, text="\n".join(lines))
    # MLIR prints a float with this many digits as its bits.
    bits = struct.pack(">d", 5 << depth).hex().upper()
    assert f"flops = 0x{bits}" in module, module[:1000]


def test_calls_with_other_sizes_or_buffers_are_counted_separately():
    text = """func.func private @square(%x: memref<?xf32>) {
      linalg.mul ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%x : memref<?xf32>)
      return }
    func.func @f(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
      call @square(%a) : (memref<?xf32>) -> ()
      call @square(%a) : (memref<?xf32>) -> ()
      call @square(%b) : (memref<?xf32>) -> ()
      call @square(%c) : (memref<?xf32>) -> ()
      return }"""
    sizes = ["--dim=a.0=10", "--dim=b.0=10", "--dim=c.0=7"]
    [result] = get_results(*SINGLE_CALL, "-", *sizes, text=text)
    assert (result["flops"], result["bytes"]) == (37, 4 * 27)


def create_lookups(table_sizes, extra_ops=""):
    """Returns a model in which the i32 argument `%iN`, times N + 1, indexes a table."""
    indices = ", ".join(f"%i{i}: i32" for i in range(len(table_sizes)))
    tables = ", ".join(f"%t{i}: memref<{size}xf32>" for i, size in enumerate(table_sizes))
    lines = [f"func.func @f({indices}, {tables}) {{", "%one = arith.constant 1.0 : f32"]
    for i, size in enumerate(table_sizes):
        lines += [
            f"%j{i} = arith.index_cast %i{i} : i32 to index",
            f"%k{i} = affine.apply affine_map<(d0) -> (d0 * {i + 1})>(%j{i})",
            f"memref.store %one, %t{i}[%k{i}] : memref<{size}xf32>",
        ]
    return "\n".join([*lines, extra_ops, "return }"])


def test_independent_indices_get_their_whole_ranges():
    sizes = [300, 1, 77, 1000, 12345, 64]
    expected = [(0, (size - 1) // (i + 1)) for i, size in enumerate(sizes)]
    assert get_ranges(create_lookups(sizes))[: len(sizes)] == expected


def test_indices_that_share_a_check_stay_in_bounds():
    extra_ops = """%sum = arith.addi %i1, %i2 : i32
      %index = arith.index_cast %sum : i32 to index
      memref.store %one, %t0[%index] : memref<50xf32>"""
    ranges = get_ranges(create_lookups([50, 1000, 1000, 1000, 1000], extra_ops))
    assert ranges[1][1] + ranges[2][1] == 49 and ranges[4] == (0, 199)
