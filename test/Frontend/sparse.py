# RUN: %pytest %s
"""Sparse tensors run through upstream's sparsifier, with a stated density."""

import numpy as np
import pytest
from harness import SINGLE_CALL, assert_close, get_error, get_outputs, get_results, get_stdout

LEVELS = {
    "csr": "i : dense, j : compressed",
    "dcsc": "j : compressed, i : compressed",
    "coo": "i : compressed(nonunique), j : singleton",
    "soa": "i : compressed(nonunique), j : singleton(soa)",
    "bsr": "i floordiv 2 : dense, j floordiv 4 : compressed, i mod 2 : dense, j mod 4 : dense",
}
MATVEC = """func.func @f(%a: !a, %x: !x, %y: !y) -> !y {
  %r = linalg.matvec ins(%a, %x : !a, !x) outs(%y : !y) -> !y
  return %r : !y
}"""
ADD = """func.func @f(%a: !a, %b: !a) -> !a {
  %e = tensor.empty() : !a
  %r = linalg.add ins(%a, %b : !a, !a) outs(%e : !a) -> !a
  return %r : !a
}"""


def make_model(levels="csr", body=MATVEC, rows=20, columns=40, fields=""):
    encoding = f"#sparse_tensor.encoding<{{map = (i, j) -> ({LEVELS[levels]}){fields}}}>"
    return f"""!a = tensor<{rows}x{columns}xf32, {encoding}>
    !x = tensor<{columns}xf32>
    !y = tensor<{rows}xf32>
    {body}"""


def save_matrix(name, seed):
    random = np.random.default_rng(seed)
    matrix = (random.normal(size=(20, 40)) * (random.random((20, 40)) < 0.08)).astype(np.float32)
    np.save(f"{name}.npy", matrix)
    return matrix


@pytest.mark.parametrize("levels", LEVELS)
def test_explicit_matrix(levels):
    matrix, vector = save_matrix("a", 1), np.arange(40, dtype=np.float32)
    np.save("x.npy", vector)
    inputs = ["--input=a=@a.npy", "--input=x=@x.npy", "--input=y=0"]
    outputs = get_outputs("-", *inputs, text=make_model(levels))
    assert_close({"result0": outputs["result0"]}, {"result0": matrix @ vector})


def test_work_follows_the_density():
    text = make_model(rows=100, columns=200, fields=", posWidth = 32, crdWidth = 16")
    [result] = get_results("-", *SINGLE_CALL, "--density=0.05", text=text)
    assert (result["density"], result["flops"]) == (0.05, 2 * 1000)
    assert result["bytes"] is None or 6 * 1000 < result["bytes"] < 9 * 1000
    ones = ["--input=a=1", "--input=x=1", "--input=y=0"]
    row_lengths = get_outputs("-", *ones, "--density=0.05", text=text)["result0"]
    assert row_lengths.sum() == 1000 and len(set(row_lengths)) > 5
    assert "density 0.01" in get_stdout("-", *SINGLE_CALL, text=text)


def test_dynamic_sizes_agree():
    text = make_model(rows="?", columns="?")
    [result] = get_results("-", *SINGLE_CALL, "--dim=y.0=300", "--dim=x.0=100", text=text)
    assert result["flops"] == 2 * 300
    assert "one shape" in get_error("-", "--dim=a.0=10,20", text=text)


def test_sparse_result():
    expected = save_matrix("a", 2) + save_matrix("b", 3)
    inputs = ["--input=a=@a.npy", "--input=b=@b.npy"]
    outputs = get_outputs("-", *inputs, text=make_model(body=ADD))
    rows, columns = np.nonzero(expected)
    np.testing.assert_array_equal(outputs["result0"], expected[rows, columns])
    np.testing.assert_array_equal(outputs["result1"], np.searchsorted(rows, np.arange(21)))
    np.testing.assert_array_equal(outputs["result2"], columns)


def test_errors():
    dense = "func.func @f(%x: f32) { return }"
    assert "--density does not apply" in get_error("-", "--density=0.5", text=dense)
    narrow = make_model(fields=", posWidth = 8")
    assert "widen posWidth" in get_error("-", "--density=0.5", text=narrow)
