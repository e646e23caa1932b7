# RUN: %pytest %s
"""The default schedule's rewrites of contractions preserve their results."""

import math
import os
import random

import numpy as np
import pytest
from harness import SINGLE_CALL, assert_close, get_outputs, get_results, run_bench_opt

FIRST_SEED = int(os.environ.get("BENCH_TEST_SEED", 1))


def format_tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def format_transposed_convolution(rng, index):
    """Returns the arguments, the body and the result type of a random transposed convolution."""
    rank = rng.choice([1, 2, 2, 3])
    channels, filters = rng.randint(3, 6), rng.choice([3, 8, 19])
    sizes, taps, strides, offsets = (
        [rng.randint(*bounds) for _ in range(rank)] for bounds in [(3, 7), (1, 5), (1, 4), (0, 5)]
    )
    padded = [
        max(offset + (size - 1) * stride + 1, tap) + rng.randint(0, 3)
        for size, tap, stride, offset in zip(sizes, taps, strides, offsets, strict=True)
    ]
    outputs = [size - tap + 1 for size, tap in zip(padded, taps, strict=True)]
    x, w = format_tensor([2, channels, *sizes]), format_tensor([filters, channels, *taps])
    stuffed, y = format_tensor([2, channels, *padded]), format_tensor([2, filters, *outputs])
    op = ["conv_1d_ncw_fcw", "conv_2d_nchw_fchw", "conv_3d_ncdhw_fcdhw"][rank - 1]
    # A nonzero fill must not be skipped.
    fill = rng.choice([0.0] * 5 + [1.0])
    body = f"""%c# = arith.constant {fill} : f32
      %e# = tensor.empty() : {stuffed}
      %f# = linalg.fill ins(%c# : f32) outs(%e# : {stuffed}) -> {stuffed}
      %s# = tensor.insert_slice %x# into %f#{[0, 0, *offsets]} {[2, channels, *sizes]}
        {[1, 1, *strides]} : {x} into {stuffed}
      %r# = linalg.{op} ins(%s#, %w# : {stuffed}, {w}) outs(%y# : {y}) -> {y}"""
    arguments = f"%x#: {x}, %w#: {w}, %y#: {y}"
    return arguments.replace("#", str(index)), body.replace("#", str(index)), y


@pytest.mark.parametrize(("option", "count"), [("--cpu=native", 10), ("--device=cuda", 2)])
def test_transposed_convolutions_match_unscheduled_loops(option, count):
    rng = random.Random(FIRST_SEED + count)
    cases = [format_transposed_convolution(rng, index) for index in range(count)]
    arguments, bodies, types = zip(*cases, strict=True)
    results = ", ".join(f"%r{index}" for index in range(count))
    text = f"""func.func @f({", ".join(arguments)}) -> ({", ".join(types)}) {{
      {" ".join(bodies)}
      return {results} : {", ".join(types)} }}"""
    assert_close(
        get_outputs("-", option, "--no-check", text=text),
        get_outputs("-", "--schedule=none", text=text),
    )


def test_transposed_convolution_keeps_an_infinity_in_its_window():
    text = """func.func @f(%x: tensor<1x4x100xf32>, %w: tensor<8x4x3xf32>, %y: tensor<1x8x197xf32>)
        -> tensor<1x8x197xf32> {
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : tensor<1x4x199xf32>
      %f = linalg.fill ins(%zero : f32) outs(%e : tensor<1x4x199xf32>) -> tensor<1x4x199xf32>
      %s = tensor.insert_slice %x into %f[0, 0, 0] [1, 4, 100] [1, 1, 2]
          : tensor<1x4x100xf32> into tensor<1x4x199xf32>
      %r = linalg.conv_1d_ncw_fcw ins(%s, %w : tensor<1x4x199xf32>, tensor<8x4x3xf32>)
          outs(%y : tensor<1x8x197xf32>) -> tensor<1x8x197xf32>
      return %r : tensor<1x8x197xf32> }"""
    inputs = np.ones((1, 4, 100), np.float32)
    inputs[0, 0, 50] = np.inf
    np.save("x.npy", inputs)
    [output] = get_outputs("-", "--input=0=@x.npy", "--no-check", text=text).values()
    assert np.flatnonzero(~np.isfinite(output).all(axis=(0, 1))).tolist() == [98, 99, 100]


def test_zeros_are_not_skipped_if_the_body_makes_them_nonzero():
    text = """func.func @f(%x: tensor<200xf32>, %w: tensor<4xf32>, %y: tensor<396xf32>)
        -> tensor<396xf32> {
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : tensor<399xf32>
      %f = linalg.fill ins(%zero : f32) outs(%e : tensor<399xf32>) -> tensor<399xf32>
      %s = tensor.insert_slice %x into %f[0] [200] [2] : tensor<200xf32> into tensor<399xf32>
      %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
          affine_map<(o, k) -> (o + k)>, affine_map<(o, k) -> (k)>, affine_map<(o, k) -> (o)>]}
          ins(%s, %w : tensor<399xf32>, tensor<4xf32>) outs(%y : tensor<396xf32>) {
      ^bb0(%a: f32, %b: f32, %c: f32):
        %0 = math.exp %a : f32
        %1 = arith.mulf %0, %b : f32
        %2 = arith.addf %c, %1 : f32
        linalg.yield %2 : f32
      } -> tensor<396xf32>
      return %r : tensor<396xf32> }"""
    assert_close(get_outputs("-", text=text), get_outputs("-", "--schedule=none", text=text))


def format_matmul(element, m, n, k):
    a, b, c = (format_tensor(shape, element) for shape in [(m, k), (k, n), (m, n)])
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c} }}"""


@pytest.mark.parametrize(
    ("element", "m", "n", "k"),
    [("bf16", 37, 51, 300), ("bf16", 9, 1, 1003), ("f16", 1, 21, 4100)],
)
def test_narrow_contraction_rounds_once(tmp_path, element, m, n, k):
    # The sums are integers that f32 represents exactly, and `element` does not.
    rng = np.random.default_rng(FIRST_SEED)
    a, b, c = (rng.integers(0, 4, shape) for shape in [(m, k), (k, n), (m, n)])
    dtype = "f2" if element == "f16" else "f4"
    np.savez(tmp_path / "inputs.npz", a=a.astype(dtype), b=b.astype(dtype), c=c.astype(dtype))
    mantissa, exponent = np.frexp(a @ b + c)
    precision = 11 if element == "f16" else 8
    expected = np.ldexp(np.rint(np.ldexp(mantissa, precision)), exponent - precision)

    arguments = ["-", f"--input=@{tmp_path}/inputs.npz"]
    text = format_matmul(element, m, n, k)
    np.testing.assert_array_equal(get_outputs(*arguments, text=text)["result0"], expected)
    assert (get_outputs(*arguments, "--schedule=none", text=text)["result0"] != expected).any()


def test_output_check_accepts_the_wider_sum(tmp_path):
    model = tmp_path / "matmul.mlir"
    model.write_text(format_matmul("bf16", 8, 16, 512))
    report = run_bench_opt(model, *SINGLE_CALL, "--baseline-schedule=none")
    assert "outputs: match" in report.stdout


def test_bias_and_activation_share_the_node_and_its_flops():
    m, n, k = 24, 40, 16
    a, b, c, bias = (format_tensor(shape) for shape in [(m, k), (k, n), (m, n), (n,)])
    y = format_tensor((2, m // 2, n))
    text = f"""func.func @f(%a: {a}, %b: {b}, %bias: {bias}) -> {y} {{
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : {c}
      %0 = linalg.fill ins(%zero : f32) outs(%e : {c}) -> {c}
      %1 = linalg.matmul ins(%a, %b : {a}, {b}) outs(%0 : {c}) -> {c}
      %2 = linalg.broadcast ins(%bias : {bias}) outs(%e : {c}) dimensions = [0]
      %3 = linalg.add ins(%1, %2 : {c}, {c}) outs(%e : {c}) -> {c}
      %4 = tensor.expand_shape %3 [[0, 1], [2]] output_shape [2, {m // 2}, {n}] : {c} into {y}
      %f = tensor.empty() : {y}
      %5 = linalg.square ins(%4 : {y}) outs(%f : {y}) -> {y}
      return %5 : {y} }}"""
    [result] = get_results("-", *SINGLE_CALL, "--instrument-nodes", text=text)
    [node] = [node for node in result["nodes"] if node["name"] != "memref.alloc"]
    assert node["name"] == "linalg.matmul+linalg.add+linalg.square"
    assert node["flops"] == math.prod([m, n, 2 * k + 2])
    assert_close(get_outputs("-", text=text), get_outputs("-", "--schedule=none", text=text))
