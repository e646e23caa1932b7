# RUN: %pytest %s
"""The default schedule applies inside the model's own loops."""

from harness import (
    CPU_COUNT,
    SINGLE_CALL,
    assert_close,
    get_outputs,
    get_results,
    get_stdout,
)

CONSTANTS = "\n".join(f"%c{value} = arith.constant {value} : index" for value in (0, 1, 3, 24, 72))
BATCH, SLICE = "memref<3x24x24xf32>", "memref<24x24xf32, strided<[24, 1], offset: ?>>"
MATRIX, ROWS = "tensor<24x24xf32>", "tensor<72x24xf32>"


def check_is_vectorized(model, *options):
    instrumented = get_stdout("-", "--emit=mlir", *options, text=model)
    assert "vector.store" in instrumented and "bench.fallback" not in instrumented, instrumented
    assert "linalg.matmul ins" not in instrumented, instrumented
    assert_close(
        get_outputs("-", *options, text=model), get_outputs("-", "--schedule=none", text=model)
    )
    return instrumented


def make_buffer_model(loop):
    return f"""func.func @f(%a: memref<24x24xf32>, %b: {BATCH}, %c: {BATCH}) {{
      {CONSTANTS}
      {loop} {{
        %x = memref.subview %b[%i, 0, 0] [1, 24, 24] [1, 1, 1] : {BATCH} to {SLICE}
        %y = memref.subview %c[%i, 0, 0] [1, 24, 24] [1, 1, 1] : {BATCH} to {SLICE}
        linalg.matmul ins(%a, %x : memref<24x24xf32>, {SLICE}) outs(%y : {SLICE})
        linalg.add ins(%x, %y : {SLICE}, {SLICE}) outs(%y : {SLICE})
      }}
      return
    }}"""


def test_buffer_loops():
    check_is_vectorized(make_buffer_model("affine.for %i = 0 to 3"))
    thread_count = min(2, CPU_COUNT)
    check_is_vectorized(make_buffer_model("scf.forall (%i) in (3)"), f"--threads={thread_count}")


def test_nodes_inside_a_loop():
    model = make_buffer_model("scf.for %i = %c0 to %c3 step %c1")
    [result] = get_results("-", *SINGLE_CALL, "--node-depth=2", "--no-roofline", text=model)
    rows = {node["name"]: (node["calls"], node["fallback"]) for node in result["nodes"]}
    assert rows == {"linalg.matmul+linalg.add": (3, False)}, rows


def test_recurrence_in_an_affine_loop():
    check_is_vectorized(f"""func.func @f(%w: {MATRIX}, %x: {MATRIX}) -> {MATRIX} {{
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : {MATRIX}
      %init = linalg.fill ins(%zero : f32) outs(%empty : {MATRIX}) -> {MATRIX}
      %last = affine.for %i = 0 to 3 iter_args(%h = %x) -> {MATRIX} {{
        %product = linalg.matmul ins(%h, %w : {MATRIX}, {MATRIX}) outs(%init : {MATRIX}) -> {MATRIX}
        %sum = arith.addf %product, %x : {MATRIX}
        %next = math.tanh %sum : {MATRIX}
        affine.yield %next : {MATRIX}
      }}
      return %last : {MATRIX}
    }}""")


def test_tiles_are_updated_in_place():
    instrumented = check_is_vectorized(f"""func.func @f(%w: {MATRIX}, %x: {ROWS}) -> {ROWS} {{
      {CONSTANTS}
      %result = scf.for %i = %c0 to %c72 step %c24 iter_args(%rows = %x) -> {ROWS} {{
        %tile = tensor.extract_slice %rows[%i, 0] [24, 24] [1, 1] : {ROWS} to {MATRIX}
        %sum = linalg.matmul ins(%w, %w : {MATRIX}, {MATRIX}) outs(%tile : {MATRIX}) -> {MATRIX}
        %scaled = linalg.mul ins(%sum, %w : {MATRIX}, {MATRIX}) outs(%sum : {MATRIX}) -> {MATRIX}
        %next = tensor.insert_slice %scaled into %rows[%i, 0] [24, 24] [1, 1] : {MATRIX} into {ROWS}
        scf.yield %next : {ROWS}
      }}
      return %result : {ROWS}
    }}""")
    assert "memref.copy" not in instrumented, instrumented


def test_loop_around_scalar_code_is_marked():
    buffer = "memref<1000xi32>"
    model = f"""func.func @f(%a: {buffer}, %b: {buffer}, %c: {buffer}) {{
      affine.for %i = 0 to 3 {{
        linalg.div ins(%a, %b : {buffer}, {buffer}) outs(%c : {buffer})
      }}
      return
    }}"""
    [result] = get_results("-", *SINGLE_CALL, "--instrument-nodes", "--no-roofline", text=model)
    assert [node["fallback"] for node in result["nodes"]] == [True], result["nodes"]
