# RUN: %pytest %s
"""The default schedule's polynomials are accurate on every class of float."""

import math
import tempfile
from pathlib import Path

import numpy as np
from harness import get_outputs, get_stdout

NUMPY_FUNCTIONS = [
    "exp",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "tanh",
    "asin",
    "acos",
    "sin",
    "cos",
    "tan",
    "atan",
]
REFERENCES = {name: getattr(np, name) for name in NUMPY_FUNCTIONS} | {"erf": np.vectorize(math.erf)}
MAX_ERROR_ULPS = 5


def check_functions(arguments, element_type, references=REFERENCES):
    tensor = f"tensor<{len(arguments)}x{element_type}>"
    types = ", ".join([tensor] * len(references))
    body = "".join(f"%{name} = math.{name} %x : {tensor}\n" for name in references)
    names = ", ".join(f"%{name}" for name in references)
    model = f"func.func @f(%x: {tensor}) -> ({types}) {{ {body} return {names} : {types} }}"
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "x.npy"
        np.save(path, arguments)
        results = get_outputs("-", f"--input=0=@{path}", text=model)

    for index, (name, reference) in enumerate(references.items()):
        actual = results[f"result{index}"]
        with np.errstate(all="ignore"):
            expected = reference(arguments.astype("f8")).astype(arguments.dtype)
            is_close = np.abs(actual - expected) <= MAX_ERROR_ULPS * np.spacing(np.abs(expected))
        is_correct = (is_close | (actual == expected)) & (
            np.signbit(actual) == np.signbit(expected)
        )
        is_correct |= np.isnan(actual) & np.isnan(expected)
        assert is_correct.all(), (name, arguments[~is_correct], actual[~is_correct])


def test_f32():
    limits = np.finfo("f4")
    magnitudes = [0, np.inf, np.nan, limits.smallest_subnormal, limits.tiny, limits.max, 1]
    exp_limits = [*np.linspace(-105, -86, 500), *np.linspace(88, 89.5, 100)]
    bit_patterns = np.arange(77, 1 << 32, 1 << 16).astype("u4").view("f4")
    special = np.array([*magnitudes, *(-value for value in magnitudes), -0.0, *exp_limits], "f4")
    sine_zeros = (np.arange(2000) * np.pi / 2).astype("f4")
    check_functions(np.concatenate([special, bit_patterns, sine_zeros]), "f32")


def test_f64_exp():
    special = [0, -0.0, np.inf, -np.inf, np.nan, 1e300, -1e300, 5e-324]
    check_functions(np.concatenate([special, np.linspace(-750, 715, 3000)]), "f64", {"exp": np.exp})


def test_every_f16():
    check_functions(np.arange(1 << 16).astype("u2").view("f2"), "f16")


def test_remainder_is_exact():
    generator = np.random.default_rng(5)
    special = np.array([0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 3e38, 1, -1, 0.7], "f4")
    # Whole vectors have small quotients, or exact multiples and their neighbors.
    divisors = generator.normal(size=4096).astype("f4")
    multiples = divisors * np.rint(2 ** generator.uniform(0, 30, 4096)).astype("f4")
    random_bits = generator.integers(0, 1 << 32, (2, 4096), dtype="u4").view("f4")
    pairs = [
        (100 * generator.normal(size=4096).astype("f4"), divisors),
        (np.sort(np.abs(multiples)), np.full(4096, 0.7, "f4")),
        (multiples, divisors),
        (np.nextafter(multiples, np.float32(0)), divisors),
        random_bits,
        [np.repeat(values.ravel(), 32) for values in np.meshgrid(special, special)],
    ]
    x, y = (np.concatenate(values) for values in zip(*pairs, strict=True))
    np.savez("inputs.npz", x=x, y=y)
    tensor = f"tensor<{len(x)}xf32>"
    model = f"""func.func @f(%x: {tensor}, %y: {tensor}) -> {tensor} {{
      %r = arith.remf %x, %y : {tensor}
      return %r : {tensor} }}"""
    actual = get_outputs("-", "--input=@inputs.npz", text=model)["result0"]
    with np.errstate(all="ignore"):
        expected = np.fmod(x, y)
    assert ((actual.view("u4") == expected.view("u4")) | np.isnan(actual + expected)).all()
    assert (np.isnan(actual) == np.isnan(expected)).all()


def test_bf16_math_calls_no_conversion_function():
    tensor = "tensor<4096xbf16>"
    model = f"""func.func @f(%x: {tensor}) -> {tensor} {{
      %y = math.erf %x : {tensor}
      return %y : {tensor} }}"""
    assembly = get_stdout("-", "--emit=asm", "--cpu=x86-64-v3", text=model)
    assert "vfmadd" in assembly and "__truncsfbf2" not in assembly
