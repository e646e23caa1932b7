# RUN: %pytest %s
"""An unranked argument takes its shape from its casts or from --input."""

import numpy as np
from harness import SINGLE_CALL, get_error, get_outputs, get_results

FILL = """func.func private @fill(%p: memref<*xf32>) {
  %one = arith.constant 1.0 : f32
  %v = memref.reinterpret_cast %p to offset: [24], sizes: [500], strides: [2]
    : memref<*xf32> to memref<500xf32, strided<[2], offset: 24>>
  linalg.fill ins(%one : f32) outs(%v : memref<500xf32, strided<[2], offset: 24>>)
  return
}
func.func @f(%p: memref<*xf32>) {
  func.call @fill(%p) : (memref<*xf32>) -> ()
  return
}"""


def test_pointer_gets_the_accessed_extent():
    [result] = get_results("-", *SINGLE_CALL, text=FILL)
    assert result["dims"] == {"arg0.0": 1023}
    output = get_outputs("-", "--input=p=32x32xf32=0", text=FILL)["arg0"]
    assert output.shape == (32, 32) and output.sum() == 500
    assert "1022" in get_error("-", "--input=p=1000xf32=0", text=FILL)


def test_offset_that_a_loop_carries():
    text = """!v = memref<8xf32, strided<[1], offset: ?>>
    func.func @f(%p: memref<*xf32>, %v: f32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 50 : index
      %end = scf.for %i = %c0 to %n step %c1 iter_args(%offset = %c1) -> index {
        %row = memref.reinterpret_cast %p to offset: [%offset], sizes: [8], strides: [1]
          : memref<*xf32> to !v
        linalg.fill ins(%v : f32) outs(%row : !v)
        %next = arith.addi %offset, %n : index
        scf.yield %next : index
      }
      return
    }"""
    [result] = get_results("-", *SINGLE_CALL, text=text)
    assert result["dims"] == {"arg0.0": 1 + 49 * 50 + 8}


def test_casts_give_the_types():
    text = """func.func @f(%x: tensor<*xf32>) -> tensor<*xf32> {
      %y = tensor.cast %x : tensor<*xf32> to tensor<?x3xf32>
      %z = arith.negf %y : tensor<?x3xf32>
      %r = tensor.cast %z : tensor<?x3xf32> to tensor<*xf32>
      return %r : tensor<*xf32>
    }"""
    assert get_outputs("-", "--dim=x.0=5", text=text)["result0"].shape == (5, 3)


def test_input_gives_the_shape():
    text = """func.func @f(%x: tensor<*xf32>) -> tensor<*xf32> {
      %r = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
      return %r : tensor<*xf32>
    }"""
    np.savez("all.npz", x=np.full((2, 3, 4), -2, np.float32))
    result = get_outputs("-", "--input=@all.npz", text=text)["result0"]
    assert result.shape == (2, 3, 4) and (result == 2).all()
    assert "pass --input=arg0=@FILE" in get_error("-", text=text)
