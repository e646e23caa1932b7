# RUN: %pytest %s
"""Large weights keep their values, in any resource syntax, and are stored once in the library."""

from pathlib import Path

import numpy as np
from harness import SINGLE_CALL, assert_close, get_error, get_outputs, run_bench_opt

GENERATOR = np.random.default_rng(3)
MODEL_PATH, LIBRARY_PATH = Path("model.mlir"), Path("model.so")
WEIGHTS = {
    "first.w_0": GENERATOR.uniform(-1, 1, (256, 512)).astype("f4"),
    "small": GENERATOR.uniform(-1, 1, 512).astype("f4"),
    "second": GENERATOR.uniform(-1, 1, (8, 512)).astype("f4"),
}
RESOURCES = [f'{key}: "0x04000000{value.tobytes().hex()}"' for key, value in WEIGHTS.items()]
TEXT = """func.func @f(%x: tensor<8x256xf32>) -> (tensor<8x512xf32>, tensor<512xf32>) {
  %w = arith.constant dense_resource<first.w_0> : tensor<256x512xf32>
  %s = arith.constant dense_resource<small> : tensor<512xf32>
  %c = arith.constant dense_resource<second> : tensor<8x512xf32>
  %y = linalg.matmul ins(%x, %w : tensor<8x256xf32>, tensor<256x512xf32>)
      outs(%c : tensor<8x512xf32>) -> tensor<8x512xf32>
  return %y, %s : tensor<8x512xf32>, tensor<512xf32>
}
{-# dialect_resources: { builtin: {
""" + (",\n".join(RESOURCES) + "\n} } #-}\n")


def test_values_are_independent_of_the_syntax():
    expected = {
        "result0": WEIGHTS["first.w_0"].sum(axis=0) + WEIGHTS["second"],
        "result1": WEIGHTS["small"],
    }
    for text in [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(RESOURCES[2], RESOURCES[2][:12] + RESOURCES[2][12:].upper()),
        TEXT.replace("small:", "// A comment.\nsmall:"),
        TEXT.replace("second:", '"second":'),
        f"// {{-# dialect_resources: {{ builtin: {{ {RESOURCES[2]}\n{TEXT}",
    ]:
        MODEL_PATH.write_text(text, newline="")
        assert_close(get_outputs(MODEL_PATH, "--fill=ones"), expected)


def test_library_stores_each_weight_once():
    MODEL_PATH.write_text(TEXT)
    # The matmul's weight is packed, and the original is dropped.
    run_bench_opt(MODEL_PATH, "--emit=lib", "-o", LIBRARY_PATH)
    assert LIBRARY_PATH.stat().st_size < 1.3 * sum(value.nbytes for value in WEIGHTS.values())


def test_corrupt_resources_are_errors():
    for corrupt in (RESOURCES[2][:-2] + 'g"', RESOURCES[2][:-2] + '"'):
        MODEL_PATH.write_text(TEXT.replace(RESOURCES[2], corrupt))
        assert ":12:1: error: the resource is not" in get_error(*SINGLE_CALL, MODEL_PATH)
    # These are the neighbors of the digits and letters, also in the bits that the decoder ignores.
    for character in "/:@G`g\x11":
        corrupt = RESOURCES[2][:100] + character + RESOURCES[2][101:]
        MODEL_PATH.write_text(TEXT.replace(RESOURCES[2], corrupt))
        assert ":12:1: error: the resource is not" in get_error(*SINGLE_CALL, MODEL_PATH)
    MODEL_PATH.write_text(TEXT[: TEXT.index(RESOURCES[2]) + 9000])
    assert ":12:" in get_error(*SINGLE_CALL, MODEL_PATH)


def test_resource_whose_size_is_no_multiple_of_a_vector():
    values = GENERATOR.integers(-128, 128, 2053, dtype="i1")
    text = f"""func.func @f() -> tensor<2053xi8> {{
      %w = arith.constant dense_resource<w> : tensor<2053xi8>
      return %w : tensor<2053xi8> }}
    {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{values.tobytes().hex()}" }} }} #-}}"""
    assert_close(get_outputs("-", text=text), {"result0": values})


def test_paths_with_special_characters_reach_the_linker(monkeypatch):
    directory = Path("a b\\'\"\né").absolute()
    directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(directory))
    assert_close(
        get_outputs("-", "--no-cache", "--fill=ones", text=TEXT),
        {
            "result0": WEIGHTS["first.w_0"].sum(axis=0) + WEIGHTS["second"],
            "result1": WEIGHTS["small"],
        },
    )
