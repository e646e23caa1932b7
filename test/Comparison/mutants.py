# RUN: %pytest %s
"""The output check catches seeded mutants, and accepts correct reassociations.

The baseline is linalg. The candidate computes the same function with tiled loops, to which one
mutation or one reassociation is applied. The environment variable BENCH_TEST_CASE_COUNT sets the
number of mutants, and half as many reassociations are checked. BENCH_TEST_SEED sets the first seed.
"""

import itertools
import json
import os
import random
import subprocess
from collections import Counter
from dataclasses import dataclass

from harness import SINGLE_CALL, write_file

MUTANT_COUNT = int(os.environ.get("BENCH_TEST_CASE_COUNT", 12))
FIRST_SEED = int(os.environ.get("BENCH_TEST_SEED", 0))
KINDS = ["contraction", "convolution", "sum", "max", "softmax"]
TYPES = ["f32", "f16", "bf16", "i8"]
MUTATIONS = ["dropped tile", "wrong padding", "missing init", "off by one", "swapped operands"]
REASSOCIATIONS = ["partial sums", "reversed", "interleaved", "wide accumulator"]
MIN_VALUES = {"f32": "0xFF800000", "f16": "0xFC00", "bf16": "0xFF80", "i32": "-128"}


@dataclass
class Program:
    """Computes row_count x column_count outputs, each from a reduction of `length` terms."""

    kind: str
    element: str
    change: str
    rng: random.Random

    def __post_init__(self):
        rng = self.rng
        self.tile_size = rng.choice([4, 8, 16, 32])
        is_square = self.change == "swapped operands"
        max_length = 100 if is_square else 600 if self.kind == "softmax" else 3000
        self.length = round(40 * (max_length / 40) ** rng.random()) | 1
        self.row_count = self.length if is_square else rng.choice([1, 8, 33, 64])
        self.column_count = self.length if is_square else rng.choice([1, 5, 16])
        if self.kind in ("max", "softmax"):
            self.row_count = max(self.row_count, 8)
        self.dropped_tile = rng.randrange(self.length // self.tile_size) * self.tile_size
        self.drops_first = rng.random() < 0.5
        self.is_float = self.element != "i8" or self.kind == "softmax"
        self.compute_type = (
            self.element if self.element != "i8" else "f32" if self.is_float else "i32"
        )
        self.suffix = "f" if self.is_float else "i"
        self.has_weights = self.kind in ("contraction", "convolution")
        input_shape = f"{self.row_count}x{self.length}"
        if self.kind == "convolution":
            input_shape = f"{self.row_count + self.length - 1}"
        self.a_type = f"memref<{input_shape}x{self.element}>"
        self.b_type = f"memref<{self.length}x{self.column_count}x{self.element}>"
        self.out_type = f"memref<{self.row_count}x{self.compute_type}>"
        if self.has_weights:
            self.out_type = f"memref<{self.row_count}x{self.column_count}x{self.compute_type}>"
        self.result_type = self.a_type if self.kind == "softmax" else self.out_type

    def format_number(self, value):
        return f"{value}.0" if self.is_float else f"{value}"

    def widen(self, name, source):
        if self.element != "i8":
            return f"%{name} = arith.bitcast %{source} : {self.element} to {self.element}"
        if not self.is_float:
            return f"%{name} = arith.extsi %{source} : i8 to i32"
        return f"""%{name}_f = arith.sitofp %{source} : i8 to f32
          %{name}_scale = arith.constant 0.0625 : f32
          %{name} = arith.mulf %{name}_f, %{name}_scale : f32"""

    def get_combiner(self, is_max):
        if is_max:
            return "arith.maximumf" if self.is_float else "arith.maxsi"
        return f"arith.add{self.suffix}"

    def get_identity(self, is_max):
        return MIN_VALUES[self.compute_type] if is_max else self.format_number(0)

    def compute_term(self, stage, is_swapped=False):
        """Computes %term from %x, and from %y or %row_max."""
        text = self.widen("wx", "x")
        if self.has_weights:
            product = f"%term = arith.mul{self.suffix} %wx, %wy : {self.compute_type}"
            return f"{text}\n{self.widen('wy', 'y')}\n{product}"
        if stage != "exp":
            return f"{text}\n%term = arith.bitcast %wx : {self.compute_type} to {self.compute_type}"
        operands = "%row_max, %wx" if is_swapped else "%wx, %row_max"
        return f"""{text}
          %shifted = arith.subf {operands} : {self.compute_type}
          %term = math.exp %shifted : {self.compute_type}"""

    def reduce_with_linalg(self, stage, target):
        is_max = stage == "max"
        dims, kinds = "i, k", '"parallel", "reduction"'
        operands = [("%a", self.a_type, "i, k", f"%x: {self.element}")]
        if self.has_weights:
            dims, kinds = "i, j, k", f'"parallel", {kinds}'
            first = "i + k" if self.kind == "convolution" else "i, k"
            operands = [(*operands[0][:2], first, operands[0][3])]
            operands.append(("%b", self.b_type, "k, j", f"%y: {self.element}"))
        if stage == "exp":
            operands.append(("%maxima", self.out_type, "i", f"%row_max: {self.compute_type}"))
        names, types, indices, arguments = map(list, zip(*operands, strict=True))
        indices.append("i, j" if self.has_weights else "i")
        maps = ", ".join(f"affine_map<({dims}) -> ({index})>" for index in indices)
        return f"""%init_{stage} = arith.constant {self.get_identity(is_max)} : {self.compute_type}
          linalg.fill ins(%init_{stage} : {self.compute_type}) outs({target} : {self.out_type})
          linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins({", ".join(names)} : {", ".join(types)}) outs({target} : {self.out_type}) {{
          ^bb0({", ".join(arguments)}, %acc: {self.compute_type}):
            {self.compute_term(stage)}
            %next = {self.get_combiner(is_max)} %acc, %term : {self.compute_type}
            linalg.yield %next : {self.compute_type}
          }}"""

    def reduce_with_loops(self, stage, target):
        change, compute, is_max = self.change, self.compute_type, stage == "max"
        is_wide = change == "wide accumulator" and compute in ("f16", "bf16")
        accumulator = "f32" if is_wide else compute
        identity = MIN_VALUES["f32"] if is_wide and is_max else self.get_identity(is_max)
        combine = self.get_combiner(is_max)
        padded = -(-self.length // self.tile_size) * self.tile_size
        position = {
            "reversed": f"{padded - 1} - t - u",
            "interleaved": f"u * {padded // self.tile_size} + t floordiv {self.tile_size}",
        }.get(change, "t + u")
        skipped = -1
        if change == "off by one":
            skipped = 0 if self.drops_first else self.length - 1
        padding = identity
        if change == "wrong padding":
            padding = self.format_number(0 if is_max else 1)
        is_swapped = change == "swapped operands"
        a_index = "%window" if self.kind == "convolution" else "%i, %k"
        if is_swapped and stage != "exp" and not self.has_weights:
            a_index = "%k, %i"
        b_index = "%j, %k" if is_swapped else "%k, %j"
        out = f"{target}[{'%i, %j' if self.has_weights else '%i'}] : {self.out_type}"
        init = f"%start = arith.constant {identity} : {accumulator}"
        if change == "missing init":
            init = f"%start = affine.load {out}"
        dropped = self.dropped_tile if change == "dropped tile" else -1
        extra = f"%y = memref.load %b[{b_index}] : {self.b_type}" if self.has_weights else ""
        if stage == "exp":
            extra = f"%row_max = affine.load %maxima[%i] : {self.out_type}"
        extend, truncate = ("extf", "truncf") if is_wide else ("bitcast", "bitcast")
        return f"""affine.for %i = 0 to {self.row_count} {{
          affine.for %j = 0 to {self.column_count if self.has_weights else 1} {{
            {init}
            %identity = arith.constant {identity} : {accumulator}
            %padding = arith.constant {padding} : {accumulator}
            %total = affine.for %t = 0 to {padded} step {self.tile_size}
                iter_args(%outer = %start) -> {accumulator} {{
              %part = affine.for %u = 0 to {self.tile_size}
                  iter_args(%inner = %identity) -> {accumulator} {{
                %position = affine.apply affine_map<(t, u) -> ({position})>(%t, %u)
                %last = arith.constant {self.length - 1} : index
                %skipped = arith.constant {skipped} : index
                %k = arith.minsi %position, %last : index
                %window = arith.addi %i, %k : index
                %x = memref.load %a[{a_index}] : {self.a_type}
                {extra}
                {self.compute_term(stage, is_swapped)}
                %extended = arith.{extend} %term : {compute} to {accumulator}
                %is_padding = arith.cmpi sgt, %position, %last : index
                %padded = arith.select %is_padding, %padding, %extended : {accumulator}
                %is_skipped = arith.cmpi eq, %position, %skipped : index
                %value = arith.select %is_skipped, %identity, %padded : {accumulator}
                %next = {combine} %inner, %value : {accumulator}
                affine.yield %next : {accumulator}
              }}
              %combined = {combine} %outer, %part : {accumulator}
              %dropped = arith.constant {dropped} : index
              %is_dropped = arith.cmpi eq, %t, %dropped : index
              %kept = arith.select %is_dropped, %outer, %combined : {accumulator}
              affine.yield %kept : {accumulator}
            }}
            %rounded = arith.{truncate} %total : {accumulator} to {compute}
            affine.store %rounded, {out}
          }}
        }}"""

    def normalize(self):
        store = f"linalg.yield %ratio : {self.compute_type}"
        if self.element == "i8":
            store = """%range = arith.constant 127.0 : f32
              %scaled = arith.mulf %ratio, %range : f32
              %nearest = math.roundeven %scaled : f32
              %quantized = arith.fptosi %nearest : f32 to i8
              linalg.yield %quantized : i8"""
        maps = ", ".join(f"affine_map<(i, k) -> ({i})>" for i in ("i, k", "i", "i", "i, k"))
        return f"""%result = memref.alloc() : {self.a_type}
          linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
            ins(%a, %maxima, %sums : {self.a_type}, {self.out_type}, {self.out_type})
            outs(%result : {self.a_type}) {{
          ^bb0(%x: {self.element}, %row_max: {self.compute_type}, %sum: {self.compute_type},
               %unused: {self.element}):
            {self.compute_term("exp")}
            %ratio = arith.divf %term, %sum : {self.compute_type}
            {store}
          }}"""

    def format(self, reduce):
        body = f"%result = memref.alloc() : {self.out_type}\n{reduce(self.kind, '%result')}"
        if self.kind == "softmax":
            body = f"""%maxima = memref.alloc() : {self.out_type}
              %sums = memref.alloc() : {self.out_type}
              {self.reduce_with_linalg("max", "%maxima")}
              {reduce("exp", "%sums")}
              {self.normalize()}"""
        return f"""func.func @f(%a: {self.a_type}, %b: {self.b_type}) -> {self.result_type} {{
          {body}
          return %result : {self.result_type}
        }}"""


def get_check(program, seed):
    baseline = write_file("baseline.mlir", program.format(program.reduce_with_linalg))
    candidate = write_file("candidate.mlir", program.format(program.reduce_with_loops))
    options = [f"--baseline={baseline}", f"--seed={seed}", "--format=json", *SINGLE_CALL]
    process = subprocess.run(["bench-opt", candidate, *options], capture_output=True, text=True)
    assert process.returncode in (0, 2), (seed, process.stderr)
    return json.loads(process.stdout)["results"][1]["check"]


def check_program(seed, changes):
    """Returns the program of `seed` and the result of its output check."""
    combinations = list(itertools.product(KINDS, TYPES, changes))
    random.Random(0).shuffle(combinations)
    program = Program(*combinations[seed % len(combinations)], random.Random(seed))
    return program, get_check(program, seed)["outputs"]


def count_outcomes(seeds, changes, expected):
    outcomes = Counter()
    for seed in seeds:
        program, outcome = check_program(seed, changes)
        outcomes[outcome] += 1
        if outcome != expected:
            shape = f"{program.row_count}x{program.column_count}x{program.length}"
            shape += f", tile {program.tile_size}"
            print(seed, program.kind, program.element, program.change, shape, outcome, flush=True)
    print(f"expected {expected}:", dict(outcomes), flush=True)
    return outcomes


def test_mutants_are_caught():
    seeds = range(FIRST_SEED, FIRST_SEED + MUTANT_COUNT)
    assert count_outcomes(seeds, MUTATIONS, "differ")["differ"] >= 0.99 * len(seeds)


def test_reassociations_match():
    seeds = range(FIRST_SEED, FIRST_SEED + MUTANT_COUNT // 2)
    assert count_outcomes(seeds, REASSOCIATIONS, "match")["match"] == len(seeds)


def test_tile_that_is_dropped_from_a_long_bf16_softmax_is_caught():
    """The rounding error of the sum exceeds the tile, unless one of its terms dominates."""
    program = Program("softmax", "bf16", "dropped tile", random.Random(32))
    assert program.length > 256 and program.tile_size == 4
    check = get_check(program, 0)
    assert (check["outputs"], check["inputs"]) == ("differ", "inputs with a wide range")


def test_small_tile_that_is_dropped_from_a_maximum_is_caught():
    for seed in (72, 141, 170):
        program, outcome = check_program(seed, MUTATIONS)
        assert (program.kind, program.change, outcome) == ("max", "dropped tile", "differ")


def test_missing_init_of_a_small_buffer_is_caught():
    """One is a result from malloc's per-thread cache, and one a temporary that calls share."""
    for seed, kind in [(473, "sum"), (475, "softmax")]:
        program, outcome = check_program(seed, MUTATIONS)
        assert (program.kind, program.change, outcome) == (kind, "missing init", "differ")
