# RUN: %pytest %s
"""Code from another compiler is checked against the model, and timed in its place."""

import subprocess
from pathlib import Path

import pytest
from harness import SINGLE_CALL, get_error, get_results, get_stdout, write_file

MODEL = """func.func @twice(%x: tensor<64xf32>) -> tensor<64xf32> {
  %r = arith.addf %x, %x : tensor<64xf32>
  return %r : tensor<64xf32>
}"""
# As in MLIR's output, the C interface calls a function with the entry's name.
SOURCE = """#include <stdlib.h>
typedef struct { float *allocated, *aligned; long offset, size, stride; } Vector;
float FUNCTION(float);
__attribute__((noinline)) float twice(float x) { return EXPRESSION; }
void _mlir_ciface_twice(Vector *result, Vector *x) {
  float *data = malloc(128 * sizeof(float));
  *result = (Vector){data, data, 1, 64, 2};
  for (int i = 0; i < 64; ++i)
    data[1 + 2 * i] = twice(x->aligned[i]);
}"""
BUFFERIZE = "convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries %s}"
TO_LLVM = (
    "func.func(llvm-request-c-wrappers),convert-linalg-to-loops,convert-scf-to-cf,convert-to-llvm"
)


def compile_source(path, *flags, expression="2 * x", source=SOURCE):
    Path(path).parent.mkdir(exist_ok=True)
    command = ["cc", "-O1", "-fPIC", "-xc", "-", f"-DEXPRESSION={expression}", "-o", path]
    subprocess.run([*command, *(flags or ["-c"])], input=source, text=True, check=True)
    return path


@pytest.fixture
def model():
    return write_file("model.mlir", MODEL)


def test_object_is_checked_and_part_of_the_cache_key(model):
    option = f"--implementation={compile_source('code.o')}"
    [result] = get_results(model, option, *SINGLE_CALL, "--instrument-nodes", "--no-roofline")
    assert result["check"]["outputs"] == "match" and result["implementation"] == "code.o"
    assert result["flops"] == 64 and len(result["nodes"]) == 1
    assert any("one node, because --implementation" in note for note in result["notes"])
    assert "implementation code.o" in get_stdout(model, option, *SINGLE_CALL)
    compile_source("code.o", expression="x > 0.9 ? x : 2 * x")
    assert get_results(model, option, *SINGLE_CALL, status=2)[0]["status"] == "wrong"


def test_libraries_with_one_soname_stay_apart(model):
    flags = ["-shared", "-Wl,-soname,libcode.so"]
    old = compile_source("old/libcode.so", *flags)
    new = compile_source("new/libcode.so", *flags, expression="3 * x")
    options = [model, *SINGLE_CALL, f"--implementation={new}", f"--baseline-implementation={old}"]
    results = get_results(*options, status=2)
    assert [(result["implementation"], result["status"]) for result in results] == [
        (old, "ok"),
        (new, "wrong"),
    ]
    assert "cannot be combined with --emit" in get_error(
        model, f"--implementation={new}", "--emit=lib", "-o", "saved.so"
    )


def test_wrong_baseline_fails_instead_of_the_model(model):
    option = f"--baseline-implementation={compile_source('code.o', expression='x')}"
    results = get_results(model, option, *SINGLE_CALL, status=2)
    assert [result["status"] for result in results] == ["wrong", "ok"]


def test_object_calls_a_shared_library(model):
    options = [model, f"--implementation={compile_source('code.o', expression='FUNCTION(x)')}"]
    message = get_error(*options)
    assert "'FUNCTION' is declared, but nothing defines it" in message
    compile_source("libhelper.so", "-shared", source="float FUNCTION(float x) { return x + x; }")
    options += ["--shared-libs=libhelper.so", "--baseline-implementation=", *SINGLE_CALL]
    assert [result["status"] for result in get_results(*options)] == ["ok", "ok"]


@pytest.mark.parametrize(
    "extension, passes",
    [
        ("mlir", BUFFERIZE % ""),
        ("ll", BUFFERIZE % ""),
        (
            "bc",
            BUFFERIZE % "function-boundary-type-conversion=identity-layout-map"
            + ",buffer-results-to-out-params{modify-public-functions}",
        ),
    ],
)
def test_output_of_stock_tools(model, extension, passes):
    pipeline = f"--pass-pipeline=builtin.module({passes},{TO_LLVM},reconcile-unrealized-casts)"
    subprocess.run(["mlir-opt", model, pipeline, "-o", "code.mlir"], check=True)
    subprocess.run(["mlir-translate", "--mlir-to-llvmir", "code.mlir", "-o", "code.ll"], check=True)
    subprocess.run(["llvm-as", "code.ll"], check=True)
    [result] = get_results(model, f"--implementation=code.{extension}", *SINGLE_CALL)
    assert result["check"]["outputs"] == "match"


def test_errors_name_the_cause(model):
    compile_source("other.o", source="void _mlir_ciface_other() {}")
    compile_source("data.o", source="int _mlir_ciface_twice = 1;")
    write_file("mangled.ll", "define void @_Z18_mlir_ciface_twicev() { ret void }")
    write_file("plain.mlir", "llvm.func @twice() { llvm.return }")
    write_file("type.ll", "\ufeffdefine void @_mlir_ciface_twice(ptr %x) {\r\n ret void }")
    write_file("syntax.ll", "\ndefine void")
    write_file("arm.ll", 'target triple = "riscv64-linux"')
    write_file("code.c", SOURCE)
    for path, expected in {
        "missing.o": "cannot read the implementation",
        "other.o": "it exports _mlir_ciface_other",
        "data.o": "does not export a function '_mlir_ciface_twice'",
        "mangled.ll": 'declare it extern "C"',
        "plain.mlir": "llvm-request-c-wrappers",
        "type.ll": "requires '!llvm.func<void (ptr, ptr)>'",
        "syntax.ll": "invalid LLVM IR: line 2",
        "arm.ll": "the file is for riscv64",
        "code.c": "compile it first",
        "model.mlir": "lower it to the LLVM dialect",
    }.items():
        assert expected in get_error(model, f"--implementation={path}"), path
    for option in ["--schedule=none", "--max-allocs=1"]:
        message = get_error(model, f"--implementation={compile_source('code.o')}", option)
        assert option.split("=")[0] in message
