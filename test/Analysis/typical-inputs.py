# RUN: %pytest %s
"""Generated inputs are valid, and typical of what the function is written for."""

import numpy as np
from harness import SINGLE_CALL, get_error, get_outputs, get_results, run_bench_opt

CONSTANTS = "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index"


def get_dims(model, *options):
    return [result["dims"] for result in get_results(*SINGLE_CALL, "-", *options, text=model)]


def test_boolean_gets_a_row_for_each_value():
    model = """func.func @f(%outer: i1, %inner: i1, %other: i1, %x: memref<8xf32>) -> i1 {
      scf.if %outer {
        linalg.abs ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
        scf.if %inner { linalg.abs ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) }
      }
      return %other : i1
    }"""
    rows = [
        (result["shapes"], result["flops"]) for result in get_results(*SINGLE_CALL, "-", text=model)
    ]
    assert rows == [("arg0=1 arg1=1", 16), ("arg0=1 arg1=0", 8), ("arg0=0", 0)], rows
    assert get_dims(model, "--input=outer=false") == [{"arg0": 0}]


def test_integer_flag_gets_a_row_for_each_branch():
    model = """func.func @f(%mode: index, %x: memref<8xf32>) {
      scf.index_switch %mode
      case 0 { scf.yield }
      case 7 {
        linalg.abs ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
        scf.yield
      }
      default {
        linalg.exp ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
      }
      return
    }"""
    rows = [
        (result["dims"]["arg0"], result["flops"])
        for result in get_results(*SINGLE_CALL, "-", text=model)
    ]
    assert rows == [(7, 8), (1, 8 * 24), (0, 0)], rows


def make_spmv(pointer_count, entry_count, end="%pointers[%next]"):
    """Returns a CSR kernel that outputs the length of each of 20 rows."""
    pointers, columns = f"memref<{pointer_count}xindex>", f"memref<{entry_count}xindex>"
    return f"""func.func @f(%columns: {columns}, %pointers: {pointers}, %ends: {pointers},
                            %x: memref<9xf32>, %lengths: memref<20xindex>) {{
      {CONSTANTS}
      affine.for %row = 0 to 20 {{
        %next = arith.addi %row, %c1 : index
        %begin = memref.load %pointers[%row] : {pointers}
        %end = memref.load {end} : {pointers}
        %length = scf.for %k = %begin to %end step %c1 iter_args(%n = %c0) -> index {{
          %column = memref.load %columns[%k] : {columns}
          %v = memref.load %x[%column] : memref<9xf32>
          %w = arith.negf %v : f32
          memref.store %w, %x[%column] : memref<9xf32>
          %more = arith.addi %n, %c1 : index
          scf.yield %more : index
        }}
        memref.store %length, %lengths[%row] : memref<20xindex>
      }}
      return
    }}"""


def test_row_pointers_are_sorted():
    model = make_spmv(21, 110)
    lengths = get_outputs("-", text=model)["arg4"]
    assert lengths.sum() == 110 and set(lengths) == {5, 6}, lengths
    assert get_results(*SINGLE_CALL, "-", text=model)[0]["flops"] == 110
    lengths = get_outputs("-", text=make_spmv(20, 100, "%ends[%row]"))["arg4"]
    assert set(lengths) == {5}, lengths
    for result in get_results(*SINGLE_CALL, "-", text=make_spmv(21, "?")):
        assert result["flops"] == result["dims"]["arg0.0"] > 20, result["dims"]


def test_row_pointers_stay_sorted_in_an_explicit_range():
    option = "--input-range=pointers=10:70"
    lengths = get_outputs("-", option, text=make_spmv(21, 110))["arg4"]
    assert set(lengths) == {3}, lengths


def make_gemv(flat_size):
    return f"""func.func @f(%m: index, %k: index, %a: memref<{flat_size}xf32>, %y: memref<?xf32>) {{
      {CONSTANTS}
      scf.for %i = %c0 to %m step %c1 {{
        %row = arith.muli %i, %k : index
        scf.for %j = %c0 to %k step %c1 {{
          %index = arith.addi %row, %j : index
          %v = memref.load %a[%index] : memref<{flat_size}xf32>
          memref.store %v, %y[%i] : memref<?xf32>
        }}
      }}
      return
    }}"""


def test_flat_buffer_grows_to_the_loop_sizes():
    for dims in get_dims(make_gemv("?"), "--dim-samples=12"):
        assert min(dims.values()) >= 2 and dims["arg2.0"] == dims["arg0"] * dims["arg1"], dims
    for dims in get_dims(make_gemv(600), "--dim-samples=6"):
        assert min(dims.values()) >= 2 and 300 < dims["arg0"] * dims["arg1"] <= 600, dims


def test_sizes_are_constrained_inside_a_branch():
    def make_model(body):
        return f"""func.func @f(%gain: f32, %x: memref<?xf32>, %y: memref<?xf32>) {{
          {CONSTANTS}
          %zero = arith.constant 0.0 : f32
          %runs = arith.cmpf one, %gain, %zero : f32
          scf.if %runs {{ {body} }}
          return
        }}"""

    copy = make_model("linalg.copy ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)")
    assert all(dims["arg1.0"] == dims["arg2.0"] for dims in get_dims(copy))
    assert get_dims(copy, "--dim=x.0=999") == [{"arg1.0": 999, "arg2.0": 999}]
    process = run_bench_opt("-", "--dim=x.0=9", "--dim=y.0=8", text=copy, status=1)
    assert "the sizes contradict each other" in process.stderr
    shifted = make_model("""%n = memref.dim %x, %c0 : memref<?xf32>
      scf.for %i = %c0 to %n step %c1 {
        %twice = arith.addi %i, %i : index
        memref.store %gain, %y[%twice] : memref<?xf32>
      }""")
    assert all(dims["arg2.0"] == 2 * dims["arg1.0"] - 1 for dims in get_dims(shifted))


def test_while_loop_rejects_only_data_dependent_indices():
    def make_model(next_index):
        return f"""func.func @f(%x: memref<64xindex>) -> index {{
          {CONSTANTS}
          %last = arith.constant 63 : index
          %r:2 = scf.while (%i = %last, %sum = %c0) : (index, index) -> (index, index) {{
            %v = memref.load %x[%i] : memref<64xindex>
            %total = arith.addi %sum, %v : index
            %more = arith.cmpi ugt, %i, %c0 : index
            %next = arith.subi %i, %c1 : index
            scf.condition(%more) {next_index}, %total : index, index
          }} do {{
          ^bb0(%i: index, %sum: index):
            scf.yield %i, %sum : index, index
          }}
          return %r#1 : index
        }}"""

    run_bench_opt(*SINGLE_CALL, "-", text=make_model("%next"))
    assert "cannot derive valid values for arg0" in get_error("-", text=make_model("%v"))


def make_attention(element, body):
    """Returns a softmax over rows of three scores, which `body` masks into %masked."""
    scores = "tensor<200x3xf32>"
    return f"""func.func @f(%scores: {scores}, %mask: tensor<200x3x{element}>) -> {scores} {{
      %one = arith.constant 1.0 : f32
      %lowest = arith.constant -3.40282347E+38 : f32
      %minus_infinity = arith.constant 0xFF800000 : f32
      %empty = tensor.empty() : {scores}
      %r = linalg.map ins(%scores, %mask : {scores}, tensor<200x3x{element}>)
          outs(%empty : {scores}) (%score: f32, %m: {element}, %unused: f32) {{
        {body}
        linalg.yield %masked : f32
      }}
      %p = linalg.softmax dimension(1) ins(%r : {scores}) outs(%empty : {scores}) -> {scores}
      return %p : {scores}
    }}"""


def test_attention_mask_keeps_outputs_finite():
    additive = """%real = arith.sitofp %m : i64 to f32
      %inverted = arith.subf %one, %real : f32
      %bias = arith.mulf %inverted, %lowest : f32
      %masked = arith.addf %score, %bias : f32"""
    for element, body in [
        ("i64", additive),
        ("i1", "%masked = arith.select %m, %score, %minus_infinity : f32"),
        ("i1", "%masked = arith.select %m, %minus_infinity, %score : f32"),
    ]:
        weights = get_outputs("-", text=make_attention(element, body))["result0"]
        assert np.isfinite(weights).all() and (weights[:, 0] > 0.01).all(), body
        assert 100 < (weights < 1e-30).sum() < 300, body


def test_vectors_of_narrow_integers_are_passed():
    model = """func.func @f(%keep: vector<2x3xi1>, %x: vector<2x3xi4>)
        -> (vector<2x3xi4>, vector<2x3xi1>) {
      %zero = arith.constant dense<0> : vector<2x3xi4>
      %r = arith.select %keep, %x, %zero : vector<2x3xi1>, vector<2x3xi4>
      return %r, %keep : vector<2x3xi4>, vector<2x3xi1>
    }"""
    actual = get_outputs("-", "--input=keep=1,0,1,0,0,1", "--input=x=1,2,3,4,5,6", text=model)
    assert actual["result0"].tolist() == [[1, 0, 3], [0, 0, 6]]
    assert actual["result1"].tolist() == [[True, False, True], [False, False, True]]


def test_dim_needs_a_name():
    for option in ("--dim=128", "--dim==128"):
        assert "expected NAME=VALUE" in get_error("-", option, text=make_gemv("?"))
