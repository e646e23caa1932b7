# RUN: %pytest %s
"""After a script, ops that rearrange a constant are evaluated at compile time."""

import random
import re

import numpy as np
import pytest
from harness import get_stdout, make_script, write_file

MATCH = """%op = transform.structured.match ops{["linalg.pack"]} in %root
  : (!op) -> !transform.op<"linalg.pack">
"""
LOWER = (
    MATCH
    + """%pad, %expand, %transpose = transform.structured.lower_pack %op
  : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
    !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
"""
)
TILE_PACK = """%tiled, %loop = transform.structured.tile_using_for %op tile_sizes [1]
  : (!transform.op<"linalg.pack">) -> (!op, !op)
"""
TILE_TRANSPOSE = """%tiled, %loop = transform.structured.tile_using_LOOP %transpose
  tile_sizes [SIZE] : (!transform.op<"linalg.transpose">) -> (!op, !op)
"""
VECTORIZE = """%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %v = transform.structured.vectorize_children_and_apply_patterns %f {vectorize_padding}
  : (!op) -> !op
"""
SCRIPTS = {
    "pack": MATCH + 'transform.annotate %op "marked" : !transform.op<"linalg.pack">',
    "tiled-pack": MATCH + TILE_PACK,
    "lowered": LOWER,
    "forall": LOWER + TILE_TRANSPOSE.replace("LOOP", "forall").replace("SIZE", "2"),
    "vectorized": LOWER + TILE_TRANSPOSE.replace("LOOP", "for").replace("SIZE", "1") + VECTORIZE,
}


def format_type(shape):
    return f"tensor<{'x'.join(map(str, shape))}xi16>"


def make_case(index, generator):
    """Returns a function that packs a random constant, and the packed elements."""
    shape = [generator.randint(3, 6) for _ in range(3)]
    inner_dims = generator.sample(range(3), generator.randint(1, 2))
    tiles = {dim: generator.randint(2, 3) for dim in inner_dims}
    outer_dims = generator.sample(range(3), 3)
    source = np.arange(np.prod(shape), dtype="i2").reshape(shape)
    padding = [(0, -size % tiles.get(dim, 1)) for dim, size in enumerate(shape)]
    padded = np.pad(source, padding, constant_values=-7)
    split = [n for d, s in enumerate(padded.shape) for n in (s // tiles.get(d, 1), tiles.get(d, 1))]
    order = [2 * dim for dim in outer_dims] + [2 * dim + 1 for dim in inner_dims]
    unit_dims = [dim for dim in range(6) if dim not in order]
    packed = padded.reshape(split).transpose(order + unit_dims).reshape([split[d] for d in order])
    source_type, packed_type = format_type(shape), format_type(packed.shape)
    function = f"""func.func @f{index}(%x: {packed_type}) -> {packed_type} {{
      %source = arith.constant dense<{source.tolist()}> : {source_type}
      %padding = arith.constant -7 : i16
      %empty = tensor.empty() : {packed_type}
      %packed = linalg.pack %source padding_value(%padding : i16) outer_dims_perm = {outer_dims}
        inner_dims_pos = {inner_dims} inner_tiles = {list(tiles.values())} into %empty
        : {source_type} -> {packed_type}
      %sum = arith.addi %x, %packed : {packed_type}
      return %sum : {packed_type}
    }}"""
    return function, packed


@pytest.mark.parametrize("name", SCRIPTS)
def test_random_packs_equal_numpy(name):
    generator = random.Random(name)
    cases = [make_case(index, generator) for index in range(6)]
    types = [format_type(packed.shape) for _, packed in cases]
    arguments = ", ".join(f"%x{i}: {type}" for i, type in enumerate(types))
    calls = "".join(f"%r{i} = call @f{i}(%x{i}) : ({t}) -> {t}\n" for i, t in enumerate(types))
    main = f"func.func @main({arguments}) {{ {calls} return }}"
    write_file("model.mlir", "\n".join(function for function, _ in cases) + main)
    script = make_script(
        f"""%functions = transform.structured.match ops{{["linalg.pack"]}} in %root : (!op) -> !op
        %parents = transform.get_parent_op %functions {{op_name = "func.func"}} : (!op) -> !op
        transform.foreach %parents : !op {{
        ^bb0(%function: !op):
          {SCRIPTS[name].replace("%root", "%function")}
        }}"""
    )
    write_file("script.mlir", script)
    text = get_stdout(
        "model.mlir", "--entry=main", "--schedule=script.mlir", "--emit=mlir", "--stage=scheduled"
    )
    assert not re.search(r"linalg.pack|linalg.transpose|tensor.pad|scf.for", text)
    # A resource starts with its alignment, in four bytes.
    resources = re.findall(r'folded\w*: "0x\w{8}(\w+)"', text)
    assert sorted(resources) == sorted(packed.tobytes().hex().upper() for _, packed in cases)
