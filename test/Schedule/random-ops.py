# RUN: %pytest %s
"""On random ops, shapes and types, the default schedule agrees with unscheduled loops."""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from harness import CPU_COUNT, assert_close, get_outputs

FIRST_SEED = int(os.environ.get("BENCH_TEST_SEED", 1))
HAS_AVX2 = " avx2 " in Path("/proc/cpuinfo").read_text()
rng = random.Random()


def sample_size(maximum=70):
    return rng.choice([1, 2, 3, 6, 16, 17, rng.randint(4, maximum), rng.randint(4, maximum)])


def sample_matmul():
    b, m, n, k = rng.randint(1, 3), sample_size(), sample_size(150), sample_size(200)
    return rng.choice(
        [
            ("matmul", [(m, k), (k, n)], (m, n)),
            ("batch_matmul", [(b, m, k), (b, k, n)], (b, m, n)),
            ("matvec", [(m, k), (k,)], (m,)),
            ("dot", [(k * n,), (k * n,)], ()),
            (
                "matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,"
                "affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]",
                [(m, k), (n, k)],
                (m, n),
            ),
        ]
    )


def sample_window_op():
    n, c, f, h, w = (
        rng.randint(1, 2),
        sample_size(20),
        sample_size(40),
        sample_size(9),
        sample_size(20),
    )
    k, stride, dilation = rng.randint(1, 3), rng.randint(1, 2), rng.randint(1, 2)
    y, x = ((out - 1) * stride + (k - 1) * dilation + 1 for out in (h, w))
    name, ins, out = rng.choice(
        [
            ("conv_2d_nchw_fchw", [(n, c, y, x), (f, c, k, k)], (n, f, h, w)),
            ("conv_2d_nhwc_hwcf", [(n, y, x, c), (k, k, c, f)], (n, h, w, f)),
            ("conv_2d_nhwc_fhwc", [(n, y, x, c), (f, k, k, c)], (n, h, w, f)),
            ("depthwise_conv_2d_nchw_chw", [(n, c, y, x), (c, k, k)], (n, c, h, w)),
            ("depthwise_conv_2d_nhwc_hwc", [(n, y, x, c), (k, k, c)], (n, h, w, c)),
            ("pooling_nchw_max", [(n, c, y, x), (k, k)], (n, c, h, w)),
            ("pooling_nhwc_max", [(n, y, x, c), (k, k)], (n, h, w, c)),
            ("pooling_nchw_sum", [(n, c, y, x), (k, k)], (n, c, h, w)),
        ]
    )
    strides = f"strides = dense<{stride}> : tensor<2xi64>"
    return f"{name} {{{strides}, dilations = dense<{dilation}> : tensor<2xi64>}}", ins, out


def sample_elementwise():
    shape = (sample_size(9), sample_size(), sample_size())
    order = rng.sample(range(3), 3)
    permuted = ", ".join(f"d{i}" for i in order)
    kept = sorted(rng.sample(range(3), rng.randint(0, 3)))
    maps = [permuted, ", ".join(f"d{i}" for i in kept), "d0, d1, d2"]
    map_list = ", ".join(f"affine_map<(d0, d1, d2) -> ({m})>" for m in maps)
    return (
        f"elementwise kind=#linalg.elementwise_kind<mul> indexing_maps = [{map_list}]",
        [tuple(shape[i] for i in order), tuple(shape[i] for i in kept)],
        shape,
    )


class Model:
    """Builds a random function. A value is a pair of an SSA name and a type."""

    def __init__(self):
        self.arguments, self.lines, self.dims, self.value_count = [], [], [], 0

    def add_op(self, text, type):
        self.value_count += 1
        self.lines.append(f"%v{self.value_count} = {text}")
        return f"%v{self.value_count}", type

    def add_argument(self, shape, element, dynamic_fraction):
        declared = ["?" if rng.random() < dynamic_fraction else n for n in shape]
        index = len(self.arguments)
        self.dims += [
            f"--dim=arg{index}.{i}={n}" for i, n in enumerate(shape) if declared[i] == "?"
        ]
        self.arguments.append((f"%arg{index}", format_tensor(declared, element)))
        return self.arguments[-1]

    def add_constant(self, shape, element):
        values = np.random.default_rng(rng.getrandbits(32)).integers(1, 9, shape)
        values = (values if element[0] == "i" else values / 8).tolist()
        type = format_tensor(shape, element)
        return self.add_op(f"arith.constant dense<{values}> : {type}", type)

    def add_linalg_op(self, op, ins, out, tail=None):
        names, types = (", ".join(part) for part in zip(*ins, strict=True))
        tail = tail or f"-> {out[1]}"
        text = f"linalg.{op} ins({names} : {types}) outs({out[0]} : {out[1]}) {tail}"
        return self.add_op(text, out[1])

    def add_empty(self, shape, element):
        return self.add_op(
            f"tensor.empty() : {format_tensor(shape, element)}", format_tensor(shape, element)
        )

    def add_operand(self, shape, element, dynamic_fraction):
        """Adds an argument or a constant, which may be transposed."""
        if len(shape) > 1 and rng.random() < 0.25:
            order = rng.sample(range(len(shape)), len(shape))
            source = self.add_operand([shape[i] for i in np.argsort(order)], element, 0)
            return self.add_linalg_op(
                "transpose", [source], self.add_empty(shape, element), f"permutation = {order}"
            )
        if rng.random() < 0.3:
            return self.add_constant(shape, element)
        return self.add_argument(shape, element, dynamic_fraction)

    def add_init(self, shape, element, dynamic_fraction):
        """Adds an init operand: an argument, a fill or a broadcast."""
        kind = rng.randrange(3)
        if kind == 0 or not shape:
            return self.add_argument(shape, element, dynamic_fraction)
        if kind == 1:
            one = self.add_op(
                f"arith.constant {'1' if element[0] == 'i' else '1.0'} : {element}", element
            )
            return self.add_linalg_op("fill", [one], self.add_empty(shape, element))
        kept = rng.randrange(len(shape))
        added = [i for i in range(len(shape)) if i != kept]
        bias = self.add_operand([shape[kept]], element, 0)
        return self.add_linalg_op(
            "broadcast", [bias], self.add_empty(shape, element), f"dimensions = {added}"
        )

    def add_named_op(self, sample_op, element, dynamic_fraction):
        op, shapes, shape = sample_op()
        # The schedules round a 16-bit contraction differently, which fusions.py tests.
        if element.endswith("16") and not op.startswith(("elementwise", "pooling")):
            element = "f32"
        operand_element = element
        if sample_op is not sample_elementwise:
            operand_element = "i8" if element == "i32" else element
            if element == "f32" and rng.random() < 0.25:
                operand_element = rng.choice(["bf16", "f16"])
        ins = [
            self.add_operand(operand_shape, operand_element, dynamic_fraction)
            for operand_shape in shapes
        ]
        return self.add_linalg_op(op, ins, self.add_init(shape, element, dynamic_fraction)), shape

    def add_reduction(self, element, dynamic_fraction):
        shape = (sample_size(9), sample_size(), sample_size(150))
        reduced = sorted(rng.sample(range(3), rng.randint(1, 3)))
        kept = [n for i, n in enumerate(shape) if i not in reduced]
        op = rng.choice(["addi", "maxsi"] if element[0] == "i" else ["addf", "maximumf", "minnumf"])
        if dynamic_fraction:
            ins, out = [self.add_argument(shape, element, 1)], self.add_argument(kept, element, 1)
        else:
            ins, out = [self.add_operand(shape, element, 0)], self.add_init(kept, element, 0)
        return self.add_linalg_op(
            f"reduce {{ arith.{op} }}", ins, out, f"dimensions = {reduced}"
        ), kept

    def add_softmax(self, dynamic_fraction):
        shape = (sample_size(9), sample_size(), sample_size(150))
        x = self.add_argument(shape, "f32", dynamic_fraction)
        return self.add_linalg_op(f"softmax dimension({rng.randrange(3)})", [x], x), shape

    def add_result(self):
        element = rng.choice(["f32", "f32", "f32", "f32", "f64", "bf16", "f16", "i32", "i8"])
        dynamic_fraction = rng.choice([0, 0, 0, 0.7])
        sample_op = rng.choice(
            [
                sample_matmul,
                sample_matmul,
                sample_window_op,
                sample_window_op,
                sample_window_op,
                sample_elementwise,
                None,
                None,
            ]
        )
        if sample_op:
            value, shape = self.add_named_op(sample_op, element, dynamic_fraction)
        elif element == "f32" and rng.random() < 0.4:
            value, shape = self.add_softmax(dynamic_fraction)
        else:
            value, shape = self.add_reduction(element, dynamic_fraction)
        element = re.search(r"[<x]([a-z]+\d+)>", value[1])[1]
        for _ in range(rng.choice([0, 1, 1, 3])):
            add_operand = rng.choice([self.add_operand, self.add_init])
            ins = [value, add_operand(shape, element, dynamic_fraction)]
            out = rng.choice([*ins, self.add_empty(shape, element)])
            op = rng.choice(["add", "sub", "max", "select"])
            if op == "select":
                ins.insert(0, self.add_argument(shape, "i1", dynamic_fraction))
            value = self.add_linalg_op(op, ins, out)
        return value

    def format_function(self, result_count):
        names, types = zip(*(self.add_result() for _ in range(result_count)), strict=True)
        arguments = ", ".join(f"{name}: {type}" for name, type in self.arguments)
        head = f"func.func @f({arguments}) -> ({', '.join(types)}) {{"
        return "\n".join([head, *self.lines, f"return {', '.join(names)} : {', '.join(types)} }}"])


def format_tensor(shape, element):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


@pytest.mark.parametrize(
    ("seed_offset", "option"),
    [
        (0, "--cpu=native"),
        pytest.param(
            1, "--cpu=x86-64-v3", marks=pytest.mark.skipif(not HAS_AVX2, reason="no AVX2")
        ),
        pytest.param(2, "--threads=2", marks=pytest.mark.skipif(CPU_COUNT < 2, reason="one CPU")),
        (3, "--device=cuda"),
    ],
)
def test_outputs_match_unscheduled_loops(seed_offset, option):
    rng.seed(FIRST_SEED + seed_offset)
    model = Model()
    is_gpu = option == "--device=cuda"
    text = model.format_function(25 if is_gpu else 60)
    assert_close(
        get_outputs("-", option, *model.dims, "--no-check", text=text),
        get_outputs("-", *([] if is_gpu else [option]), *model.dims, "--schedule=none", text=text),
        tolerance=1e-4,
    )
