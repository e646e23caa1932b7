# RUN: %pytest %s
"""A kernel library's build ID identifies its code and data, and nothing else."""

import re
import subprocess

from harness import run_bench_opt, write_file

MODEL = """memref.global "private" constant @weights : memref<32xf32> = dense<[WEIGHTS, 7.0]>
memref.global "private" constant @bias : memref<2xf32> = dense<[0.25, 0.75]>
func.func @first(%x: memref<32xf32>, %y: memref<2xf32>) {
  %weights = memref.get_global @weights : memref<32xf32>
  %bias = memref.get_global @bias : memref<2xf32>
  linalg.mul ins(%x, %weights : memref<32xf32>, memref<32xf32>) outs(%x : memref<32xf32>)
  linalg.add ins(%y, %bias : memref<2xf32>, memref<2xf32>) outs(%y : memref<2xf32>)
  linalg.exp ins(%y : memref<2xf32>) outs(%y : memref<2xf32>)
  return
}""".replace("WEIGHTS", ", ".join(f"{index}.5" for index in range(31)))


def get_digest(text, path="model.mlir"):
    run_bench_opt(write_file(path, text), "--schedule=none", "--emit=lib", "-o", "model.so")
    notes = subprocess.check_output(["llvm-readelf", "--notes", "model.so"], text=True)
    return re.search(r"Build ID: ([0-9a-f]{32})$", notes, re.MULTILINE)[1]


def test_digest_ignores_paths_names_and_locations():
    renamed = "\n\n" + MODEL.replace("@first", "@a_much_longer_name").replace("@weights", "@w")
    assert get_digest(renamed, "directory/" * 12 + "other.mlir") == get_digest(MODEL)


def test_digest_covers_code_constants_weights_and_callees():
    edits = [("", ""), ("mul", "sub"), ("0.75", "0.5"), ("7.0", "8.0"), ("exp", "tanh")]
    assert len({get_digest(MODEL.replace(*edit)) for edit in edits}) == len(edits)
