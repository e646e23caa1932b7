# RUN: %pytest %s
"""OpenMP worksharing loops run on the runner's threads."""

import numpy as np
from harness import CPU_COUNT, SINGLE_CALL, get_error, get_outputs, get_results

THREADS = f"--threads={min(CPU_COUNT, 2)}"
TEMPLATE = """func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %low = arith.constant 3 : i32
  %high = arith.constant 63 : i32
  %step = arith.constant -2 : i32
  omp.parallel {
    SETUP
    omp.wsloop {
      omp.loop_nest (%j) : i32 = (%high) to (%low) inclusive step (%step) {
        %i = arith.index_cast %j : i32 to index
        %v = memref.load %x[%i] : memref<64xf32>
        BODY
        %d = arith.addf %v, %v : f32
        memref.store %d, %y[%i] : memref<64xf32>
        omp.yield
      }
    }
    omp.barrier
    omp.terminator
  }
  return
}"""


def make_model(setup="", body=""):
    return TEMPLATE.replace("SETUP", setup).replace("BODY", body)


def is_serial(text):
    [result] = get_results("-", *SINGLE_CALL, THREADS, text=text)
    assert result["flops"] == 31
    return any("no parallel loop" in note for note in result["notes"])


def test_descending_inclusive_loop():
    outputs = get_outputs("-", THREADS, "--input=x=1", "--input=y=0", text=make_model())
    assert np.flatnonzero(outputs["arg1"] == 2).tolist() == list(range(3, 64, 2))
    assert not is_serial(make_model())


def test_loop_with_thread_private_storage_is_serial():
    text = make_model("%s = memref.alloca() : memref<f32>", "memref.store %v, %s[] : memref<f32>")
    assert is_serial(text) == (CPU_COUNT > 1)


def test_reduction_from_upstream_lowering():
    text = """func.func @f(%x: memref<64xf32>) -> f32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 64 : index
      %init = arith.constant 5.0 : f32
      %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%init) -> f32 {
        %v = memref.load %x[%i] : memref<64xf32>
        scf.reduce(%v : f32) {
        ^bb0(%a: f32, %b: f32):
          %s = arith.addf %a, %b : f32
          scf.reduce.return %s : f32
        }
      }
      return %sum : f32
    }"""
    pipeline = "--pass-pipeline=convert-scf-to-openmp"
    assert get_outputs("-", THREADS, pipeline, "--input=x=2", text=text)["result0"] == 133


def test_unsupported_construct_is_named():
    message = get_error("-", text=make_model("omp.task { omp.terminator }"))
    assert "cannot lower 'omp.task'" in message and "--implementation" in message
