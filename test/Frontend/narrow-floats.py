# RUN: %pytest %s
"""Floats of up to 8 bits are generated, converted, computed on and checked."""

import numpy as np
import pytest
from harness import SINGLE_CALL, get_error, get_outputs, get_results, get_stdout, write_file

# Each format has its exponent bits, fraction bits, bias and largest finite value.
FORMATS = {
    "f8E5M2": (5, 2, 15, 57344),
    "f8E4M3": (4, 3, 7, 240),
    "f8E3M4": (3, 4, 3, 15.5),
    "f8E4M3FN": (4, 3, 7, 448),
    "f8E5M2FNUZ": (5, 2, 16, 57344),
    "f8E4M3FNUZ": (4, 3, 8, 240),
    "f8E4M3B11FNUZ": (4, 3, 11, 30),
    "f6E2M3FN": (2, 3, 1, 7.5),
    "f6E3M2FN": (3, 2, 3, 28),
    "f4E2M1FN": (2, 1, 1, 6),
}
MATMUL = """!a = tensor<8x24xT>
!b = tensor<24x16xT>
!c = tensor<8x16xf32>
func.func @f(%a: !a, %b: !b) -> (!c, !a, !b) {
  %zero = arith.constant dense<0.0> : !c
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%zero : !c) -> !c
  return %r, %a, %b : !c, !a, !b
}"""
ADD = """func.func @f(%a: tensor<4xT>, %b: tensor<4xT>) -> tensor<4xT> {
  %r = arith.addf %a, %b : tensor<4xT>
  return %r : tensor<4xT>
}"""


def list_magnitudes(name):
    """Returns the finite magnitudes of a format in the order of their bits."""
    exponent_bits, fraction_bits, bias, max_value = FORMATS[name]
    exponent, fraction = divmod(np.arange(1 << exponent_bits + fraction_bits), 1 << fraction_bits)
    significand = (exponent > 0) + fraction / (1 << fraction_bits)
    values = significand * 2.0 ** (np.maximum(exponent, 1) - bias)
    return values[values <= max_value]


def test_conversions_round_to_nearest_even():
    """Converts every value, every tie and its neighbors, and the non-finite values."""
    arguments, results, body, options, expected = [], [], [], [], []
    for index, name in enumerate(FORMATS):
        wide = np.float64 if index % 3 == 0 else np.float32
        values = list_magnitudes(name).astype(wide)
        ties = (values[:-1] + values[1:]) / 2
        even = np.where(np.arange(len(ties)) % 2 == 0, values[:-1], values[1:])
        overflow = values[-1] if name[1] != "8" else np.nan if "FN" in name else np.inf
        inputs = [values, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [1e9, np.inf]]
        rounded = [values, even, values[:-1], values[1:], [overflow] * 2]
        if name[1] == "8":
            inputs.append([np.nan])
            rounded.append([np.nan])
        inputs, rounded = np.concatenate(inputs).astype(wide), np.concatenate(rounded)
        np.save(f"x{index}.npy", np.concatenate([inputs, -inputs]))
        options.append(f"--input={index}=@x{index}.npy")
        expected += [np.concatenate([rounded, -rounded])] * 2
        wide_type = f"tensor<{2 * len(inputs)}xf{8 * inputs.itemsize}>"
        narrow_type = f"tensor<{2 * len(inputs)}x{name}>"
        arguments.append(f"%x{index}: {wide_type}")
        results += [(f"%n{index}", narrow_type), (f"%w{index}", wide_type)]
        body.append(f"%n{index} = arith.truncf %x{index} : {wide_type} to {narrow_type}")
        body.append(f"%w{index} = arith.extf %n{index} : {narrow_type} to {wide_type}")
    names, types = (", ".join(column) for column in zip(*results, strict=True))
    lines = "\n".join(body)
    text = (
        f"func.func @f({', '.join(arguments)}) -> ({types}) {{ {lines} return {names} : {types} }}"
    )
    outputs = get_outputs("-", *options, text=text)
    for index, values in enumerate(expected):
        np.testing.assert_array_equal(outputs[f"result{index}"], values, results[index][1])


@pytest.mark.parametrize("name", ["f8E4M3FN", "f4E2M1FN"])
def test_generated_inputs_are_multiplied(name):
    outputs = get_outputs("-", text=MATMUL.replace("T", name))
    lhs, rhs = outputs["result1"], outputs["result2"]
    assert np.isin(np.abs(lhs), list_magnitudes(name)).all() and np.count_nonzero(lhs) > 140
    np.testing.assert_allclose(outputs["result0"], lhs @ rhs, atol=1e-5)


def test_block_scales():
    text = """func.func @f(%x: vector<4xf8E5M2>, %s: vector<4xf8E8M0FNU>, %y: f4E2M1FN, %z: f32)
        -> (vector<4xf32>, f32, f8E8M0FNU) {
      %r = arith.scaling_extf %x, %s : vector<4xf8E5M2>, vector<4xf8E8M0FNU> to vector<4xf32>
      %scale = arith.truncf %z : f32 to f8E8M0FNU
      %t = arith.scaling_extf %y, %scale : f4E2M1FN, f8E8M0FNU to f32
      return %r, %t, %scale : vector<4xf32>, f32, f8E8M0FNU
    }"""
    inputs = ["--input=x=1.5", "--input=s=0.25,1,1024,nan", "--input=y=-3", "--input=z=7"]
    outputs = get_outputs("-", *inputs, text=text)
    np.testing.assert_array_equal(outputs["result0"], [0.375, 1.5, 1536, np.nan])
    assert (outputs["result1"], outputs["result2"]) == (-12, 4)


def test_fp4_vectors_and_resources():
    text = """!m = memref<4xf4E2M1FN>
    memref.global "private" constant @w : !m = dense_resource<w>
    func.func @f(%x: !m) {
      %c0 = arith.constant 0 : index
      %w = memref.get_global @w : !m
      %a = vector.load %w[%c0] : !m, vector<4xf4E2M1FN>
      %b = vector.load %x[%c0] : !m, vector<4xf4E2M1FN>
      %c = arith.addf %a, %b : vector<4xf4E2M1FN>
      vector.transfer_write %c, %x[%c0] : vector<4xf4E2M1FN>, !m
      return
    }
    {-# dialect_resources: { builtin: { w: "0x010000000102040A" } } #-}"""
    assert get_outputs("-", "--input=x=1,2,4,-3", text=text)["arg0"].tolist() == [1.5, 3, 6, -4]


def test_explicit_inputs():
    model = write_file("add.mlir", ADD.replace("T", "f8E4M3FN"))
    np.save("a.npy", np.float32([1, 16, 448, 0.5]))
    np.save("b.npy", np.uint8([0x38, 0x38, 0x7E, 0xB8]).view("V1"))
    outputs = get_outputs(model, "--input=a=@a.npy", "--input=b=@b.npy")
    np.testing.assert_array_equal(outputs["result0"], [2, 16, np.nan, -0.5])
    report = get_stdout(model, *SINGLE_CALL, "--input=a=4xf8E4M3FN=448", "--input=b=0,0,0,448")
    assert "NaN or infinity in 1 of 4" in report
    np.save("a.npy", np.float32([1, 17, 2, 3]))
    assert "[1] has no exact value in f8E4M3FN" in get_error(model, "--input=a=@a.npy")
    for literal in ["500", "inf", "1e-9"]:
        assert "out of the range of f8E4M3FN" in get_error(model, f"--input=a={literal}")


def test_outputs_are_checked():
    text = ADD.replace("4xT", "64xf8E5M2")
    baseline = f"--baseline={write_file('old.mlir', text)}"
    swapped = text.replace("addf %a, %b", "addf %b, %a")
    assert get_results("-", baseline, *SINGLE_CALL, text=swapped)[1]["check"]["outputs"] == "match"
    wrong = text.replace("addf", "subf")
    assert get_results("-", baseline, *SINGLE_CALL, text=wrong, status=2)[1]["status"] == "wrong"
