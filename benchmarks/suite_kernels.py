"""Generates the kernels of suites.py: ten kinds of op, each at ten sizes.

Every kernel writes a matrix from two others, as reference-timer requires. The smallest of each
kind is a loop over equal blocks of rows, so that more iterations give a known slowdown.
"""

from dataclasses import dataclass, replace
from pathlib import Path

FUNCTION = "kernel"
SIZES = (64, 16, 24, 32, 48, 80, 96, 128, 160, 256)
# The blocks fit in the L1 cache. Otherwise the added iterations, which revisit blocks, cost less.
ITERATION_COUNT, BLOCK_COUNT, BLOCK_ROW_COUNT = 100, 5, 4
IDENTITY, ROW = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (i)>"
FIRST_ROW = "affine_map<(i, j) -> (0, j)>"


def make_elementwise(body: str, second: str = "%b", second_map: str = FIRST_ROW) -> str:
    """Returns an op whose `body` computes %r from %x of %a and %y of `second`."""
    second_type = "!b" if second == "%b" else "!row"
    return f"""%result = linalg.generic {{iterator_types = ["parallel", "parallel"],
        indexing_maps = [{IDENTITY}, {second_map}, {IDENTITY}]}}
        ins(%a, {second} : !a, {second_type}) outs(%c : !a) {{
      ^bb0(%x: f32, %y: f32, %unused: f32):
        {body}
        linalg.yield %r : f32
      }} -> !a"""


def make_normalization(term: str, combiner: str, body: str) -> str:
    """Returns ops that reduce `term` over each row, and apply `body` to the row and that value."""
    return f"""%empty = tensor.empty() : !row
      %initial = linalg.fill ins(%zero : f32) outs(%empty : !row) -> !row
      %reduced = linalg.reduce ins(%a : !a) outs(%initial : !row) dimensions = [1]
        (%x: f32, %partial: f32) {{
          %term = {term} : f32
          %next = {combiner} %term, %partial : f32
          linalg.yield %next : f32
        }}
      {make_elementwise(body, "%reduced", ROW)}"""


def make_matmul(attributes: str) -> str:
    return f"""%filled = linalg.fill ins(%zero : f32) outs(%c : !a) -> !a
      %result = linalg.matmul {attributes} ins(%a, %b : !a, !b) outs(%filled : !a) -> !a"""


TRANSPOSED_MAPS = ", ".join(f"affine_map<(i, j, k) -> ({x})>" for x in ("i, k", "j, k", "i, j"))
KINDS = {
    "matmul": make_matmul(""),
    "matmul-transposed": make_matmul(f"indexing_maps = [{TRANSPOSED_MAPS}]"),
    "bias-relu": make_elementwise(
        "%t = arith.addf %x, %y : f32\n%r = arith.maximumf %t, %zero : f32"
    ),
    "exp": make_elementwise("%t = math.exp %x : f32\n%r = arith.mulf %t, %y : f32"),
    "tanh": make_elementwise("%t = arith.addf %x, %y : f32\n%r = math.tanh %t : f32"),
    "erf": make_elementwise("%t = math.erf %x : f32\n%r = arith.mulf %t, %x : f32"),
    "sqrt": make_elementwise("%t = math.absf %x : f32\n%r = math.sqrt %t : f32"),
    "softmax": make_normalization(
        "math.exp %x", "arith.addf", "%t = math.exp %x : f32\n%r = arith.divf %t, %y : f32"
    ),
    "rms-norm": make_normalization(
        "arith.mulf %x, %x", "arith.addf", "%t = math.rsqrt %y : f32\n%r = arith.mulf %x, %t : f32"
    ),
    "max-scale": make_normalization(
        "math.absf %x", "arith.maximumf", "%r = arith.divf %x, %y : f32"
    ),
}


@dataclass
class Kernel:
    name: str
    operations: str
    size: int
    row_count: int
    is_loop: bool

    def get_shapes(self) -> list[str]:
        rows = self.row_count * (BLOCK_COUNT if self.is_loop else 1)
        return [f"{count}x{self.size}xf32" for count in (rows, self.size, rows)]

    def get_text(
        self, first_block: int = 1, slowdown_percent: int = 0, is_for_iree: bool = False
    ) -> str:
        """Returns the MLIR. No parameter changes the output, which for IREE is a result."""
        if is_for_iree and self.is_loop:
            # IREE cannot compile the loop, so it gets one op on all rows.
            row_count = self.row_count * BLOCK_COUNT
            return replace(self, row_count=row_count, is_loop=False).get_text(is_for_iree=True)
        whole, weights, _ = (f"tensor<{shape}>" for shape in self.get_shapes())
        rows, size = self.row_count, self.size
        suffix, body = "", self.operations
        if self.is_loop:
            block = f"[%offset, 0] [{rows}, {size}] [1, 1]"
            last_block = first_block + ITERATION_COUNT * (100 + slowdown_percent) // 100
            suffix = "_all"
            body = f"""%first = arith.constant {first_block} : index
              %last = arith.constant {last_block} : index
              %step = arith.constant 1 : index
              %all = scf.for %i = %first to %last step %step iter_args(%out = %c_all) -> {whole} {{
                %offset = affine.apply affine_map<(i) -> ((i mod {BLOCK_COUNT}) * {rows})>(%i)
                %a = tensor.extract_slice %a_all{block} : {whole} to !a
                %c = tensor.extract_slice %out{block} : {whole} to !a
                {self.operations}
                %updated = tensor.insert_slice %result into %out{block} : !a into {whole}
                scf.yield %updated : {whole}
              }}"""
        output, result = f"%c{suffix}", "%all" if self.is_loop else "%result"
        signature, ending = f"{output}: {whole}) -> {whole}", f"return {result} : {whole}"
        if not is_for_iree:
            buffer = whole.replace("tensor", "memref")
            signature = f"%buffer: {buffer})"
            body = f"""{output} = bufferization.to_tensor %buffer restrict writable
                : {buffer} to {whole}
              {body}"""
            ending = f"""bufferization.materialize_in_destination {result} in writable %buffer
                : ({whole}, {buffer}) -> ()
              return"""
        return f"""!a = tensor<{rows}x{size}xf32>
            !b = {weights}
            !row = tensor<{rows}xf32>
            func.func @{FUNCTION}(%a{suffix}: {whole}, %b: !b, {signature} {{
              %zero = arith.constant 0.0 : f32
              {body}
              {ending}
            }}
            """


def list_kernels(count: int) -> list[Kernel]:
    """Returns `count` distinct kernels. Each further hundred has one more row."""
    kernels = []
    for index in range(count):
        kind, operations = list(KINDS.items())[index // len(SIZES) % len(KINDS)]
        size, is_loop = SIZES[index % len(SIZES)], index % len(SIZES) == 0
        row_count = (BLOCK_ROW_COUNT if is_loop else size) + index // 100
        kernels.append(Kernel(f"{kind}-{row_count}x{size}", operations, size, row_count, is_loop))
    return kernels


def write_kernels(directory: Path, kernels: list[Kernel], slower: set[str] | None = None) -> Path:
    """Writes the baseline, or with `slower` the candidate, in which every loop has other code.

    The loops that `slower` names have 3% more iterations. The others only start at another block.
    """
    directory.mkdir(parents=True, exist_ok=True)
    for kernel in kernels:
        text = kernel.get_text()
        if slower is not None:
            text = kernel.get_text(2, 3 if kernel.name in slower else 0)
        (directory / f"{kernel.name}.mlir").write_text(text)
    return directory
