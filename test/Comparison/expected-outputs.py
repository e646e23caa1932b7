# RUN: %pytest %s
"""--expected-output accepts another implementation's rounding, and reports any larger error."""

import numpy as np
import pytest
from harness import SINGLE_CALL, get_error, get_report, get_stdout, write_file

SIZE = 64


def make_model(element):
    """Returns the arguments for a function that returns x @ x, and the index of each row."""
    matrix, vector = f"tensor<{SIZE}x{SIZE}x{element}>", f"tensor<{SIZE}xi32>"
    text = f"""func.func @f(%x: {matrix}) -> ({matrix}, {vector}) {{
      %zero = arith.constant dense<0.0> : {matrix}
      %y = linalg.matmul ins(%x, %x : {matrix}, {matrix}) outs(%zero : {matrix}) -> {matrix}
      %rows = arith.constant dense<{list(range(SIZE))}> : {vector}
      return %y, %rows : {matrix}, {vector} }}"""
    return [*SINGLE_CALL, write_file("model.mlir", text), "--input=x=@x.npy"]


def save_product(dtype):
    """Saves the input, and returns its correctly rounded product."""
    x = np.random.default_rng(0).standard_normal((SIZE, SIZE)).astype(dtype)
    np.save("x.npy", x)
    return (x.astype(np.float64) @ x.astype(np.float64)).astype(dtype)


def get_check(*arguments, status=0):
    return get_report(*arguments, status=status)["results"][-1]["check"]


@pytest.mark.parametrize("element, dtype, error", [("f32", "f4", 0.01), ("f16", "f2", 2)])
def test_rounding_passes_and_one_wrong_element_fails(element, dtype, error):
    product = save_product(dtype)
    arguments = [*make_model(element), "--expected-output=result0=@y.npy"]
    np.save("y.npy", product)
    check = get_check(*arguments)
    assert (check["outputs"], check["against"]) == ("match", "y.npy")
    assert check["notes"] == ["there is no --expected-output for result1"]
    product[3, 5] += error
    np.save("y.npy", product)
    assert "1 of 4096 elements differ; the worst, at [3, 5]" in get_stdout(*arguments, status=2)
    assert get_check(*arguments, "--rtol=0", "--atol=3")["outputs"] == "match"


def test_integers_infinities_and_shapes_must_be_equal():
    product, rows = save_product("f4"), np.arange(SIZE, dtype=np.int32)
    arguments = [*make_model("f32"), "--expected-output=@y.npz"]
    np.savez("y.npz", product, rows)
    assert get_check(*arguments, "--baseline-schedule=none")["against"] == "none and y.npz"
    infinite = np.where(product == product.max(), np.inf, product)
    for outputs in [(product, rows + (rows == 9)), (infinite, rows), (product[1:], rows)]:
        np.savez("y.npz", *outputs)
        assert len(get_check(*arguments, status=2)["mismatches"]) == 1


def test_a_written_argument_is_an_output_and_the_blob_has_the_check():
    text = """func.func @f(%x: memref<4xf32>) { %two = arith.constant 2.0 : f32
      linalg.fill ins(%two : f32) outs(%x : memref<4xf32>)
      return }"""
    assert "outputs: match" in get_stdout(*SINGLE_CALL, "-", "--expected-output=arg0=2", text=text)
    get_error("-", "--expected-output=arg0=3", "--blob=wrong.blob", text=text, status=2)
    assert "the inputs were generated" in get_stdout("--decode=wrong.blob", status=2)


def test_gpu_outputs_are_checked_and_then_timed():
    text = """func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = arith.addf %x, %x : tensor<4xf32>
      return %y : tensor<4xf32> }"""
    arguments = [*SINGLE_CALL, "-", "--device=cuda", "--input=x=[1,2,3,4]"]
    [result] = get_report(*arguments, "--expected-output=0=[2,4,6,8]", text=text)["results"]
    assert result["time"]["samples"] and "--expected-output" in result["check"]["against"]
    get_error(*arguments, "--expected-output=0=[2,4,6,9]", text=text, status=2)


def test_invalid_values_are_reported():
    np.save("y.npy", save_product("f4"))
    for options, message in [
        (["--expected-output=y.npy"], "expected NAME=@FILE"),
        (["--expected-output=logits=@y.npy"], "no such output; it has result0, result1"),
        (["--expected-output=0=@absent.npy"], "cannot read 'absent.npy'"),
        (["--expected-output=1=@y.npy"], "i32"),
        (["--expected-output=0=@y.npy", "--expected-output=result0=0"], "given twice"),
        (["--expected-output=0=@y.npy", "--no-check"], "--no-check would ignore it"),
    ]:
        assert message in get_error(*make_model("f32"), *options)
    dynamic = "func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }"
    assert "needs one input case" in get_error("-", "--expected-output=0=1", text=dynamic)
