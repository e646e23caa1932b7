# RUN: %pytest %s
"""StableHLO, the torch dialect and ONNX are recognized by content, converted by IREE and cached."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import (
    INPUTS_DIR,
    SINGLE_CALL,
    get_error,
    get_outputs,
    get_report,
    get_stdout,
    write_file,
)
from iree.compiler.tools.binaries import find_tool
from onnx import TensorProto, helper, numpy_helper

IREE_OPT = find_tool("iree-opt")
NODES = [*SINGLE_CALL, "--instrument-nodes", "--no-roofline"]
TENSOR = "tensor<4x4xf32>"
STABLEHLO = f"""#product = loc("jit(f)/block/dense/dot_general")
func.func @f(%x: {TENSOR} loc("x")) -> {TENSOR} attributes {{mhlo.frontend = 1}} {{
  %y = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0]
    : ({TENSOR}, {TENSOR}) -> {TENSOR} loc(#product)
  %z = "stablehlo.sort"(%y) <{{dimension = 1 : i64}}> ({{
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }}) : ({TENSOR}) -> {TENSOR} loc("jit(f)/head/sort")
  return %z : {TENSOR} loc(unknown)
}}"""
VTENSOR = "!torch.vtensor<[4,4],f32>"
TORCH = f"""func.func @f(%x: {VTENSOR}) -> {VTENSOR} {{
  %one = torch.constant.int 1
  %none = torch.constant.none
  %y = torch.aten.cumsum %x, %one, %none : {VTENSOR}, !torch.int, !torch.none -> {VTENSOR}
  return %y : {VTENSOR}
}}"""
X = np.random.default_rng(0).standard_normal((4, 4), np.float32)


@pytest.fixture(autouse=True)
def converters(monkeypatch):
    """Puts IREE in PATH, behind scripts that log each run, and gives the test its own cache."""
    log = write_file("runs.log", "")
    directory = Path("bin").absolute()
    for name, program in {"iree-opt": IREE_OPT, "python3": sys.executable}.items():
        script = f'#!/bin/sh\necho {name} >> "{log}"\nexec "{program}" "$@"\n'
        write_file(directory / name, script).chmod(0o755)
    write_file(directory / "iree-import-onnx", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{directory}:{Path(shutil.which('bench-opt')).parent}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    np.save("x.npy", X)


def take_runs():
    runs = Path("runs.log").read_text().split()
    write_file("runs.log", "")
    return runs


def get_nodes(*arguments, **keywords):
    [result] = get_report(*NODES, *arguments, **keywords)["results"]
    return result["nodes"]


def save_onnx(path, weights):
    """Saves x @ weights in opset 13, with a dynamic batch size and external data."""
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"], name="/encoder/layer.0/MatMul")],
        "a graph",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 4])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", weights.shape[1]])],
        [numpy_helper.from_array(weights, "w")],
    )
    Path(path).parent.mkdir(exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")


def test_stablehlo_keeps_lines_layers_and_argument_names():
    np.save("y.npy", np.sort(X @ X))
    model = write_file("model.txt", "\ufeff" + STABLEHLO.replace("\n", "\r\n"))
    arguments = [model, "--input=x=@x.npy", "--expected-output=0=@y.npy"]
    rows = {(node["layer"], node["location"]) for node in get_nodes(*arguments)}
    assert {("block/dense/dot_general", f"{model}:3:8"), ("head/sort", f"{model}:5:8")} <= rows
    assert take_runs() == ["iree-opt"] * 2

    get_stdout(*SINGLE_CALL, model, f"--baseline={model}", "--no-check")
    assert take_runs() == []
    os.utime("bin/iree-opt", (0, 0))
    get_stdout("--list-nodes", model)
    assert take_runs() == ["iree-opt"] * 2
    get_stdout("--list-nodes", "--no-cache", model)
    assert take_runs() == ["iree-opt"] * 2


def test_bytecode_and_the_torch_dialect():
    source = write_file("torch.mlir", TORCH)
    subprocess.run([IREE_OPT, source, "--emit-bytecode", "-o", "model"], check=True)
    outputs = get_outputs("model", "--input=0=@x.npy")
    np.testing.assert_allclose(outputs["result0"], X.cumsum(axis=1), atol=1e-6)


def test_stablehlo_portable_bytecode():
    outputs = get_outputs(INPUTS_DIR / "square.stablehlo", "--input=0=@x.npy")
    np.testing.assert_array_equal(outputs["result0"], X * X)


def test_onnx_cache_covers_external_data():
    weights = np.random.default_rng(1).standard_normal((4, 256), np.float32)
    save_onnx("directory/model", weights)
    np.save("y.npy", X @ weights)
    arguments = ["directory/model", "--input=x=@x.npy", "--expected-output=y=@y.npy"]
    assert "encoder/layer.0/MatMul" in {node["layer"] for node in get_nodes(*arguments)}
    assert take_runs() == ["python3", "iree-opt"]
    # The variants of a sweep compile in other processes, and a tool gets the weights as text.
    tool = f"--opt-tool='{IREE_OPT}' --linalg-generalize-named-ops"
    for options in (["--schedule=none", "--schedule=default"], [tool]):
        assert "outputs: differ" not in get_stdout(*SINGLE_CALL, *arguments, *options)
    assert take_runs() == []

    (2 * weights).tofile("directory/weights.bin")
    assert "outputs: differ" in get_stdout(*NODES, *arguments, status=2)
    assert take_runs() == ["python3"]
    weights[:2].tofile("directory/weights.bin")
    assert "'weights.bin' ends within tensor 'w'" in get_error("directory/model")


def test_missing_converter_has_an_install_command():
    shutil.rmtree("bin")
    save_onnx("model.onnx", X)
    for name, entry in {"model.pt2": "model/archive_format", "state.pt": "a/data.pkl"}.items():
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr(entry, "pt2")
    for model, message in {
        write_file("a.mlir", STABLEHLO): "`pip install iree-base-compiler`",
        INPUTS_DIR / "square.stablehlo": "`pip install iree-base-compiler`",
        write_file("b.mlir", TORCH): "`pip install torch-mlir`",
        "model.onnx": "`pip install torch-mlir onnx`",
        "model.pt2": "`pip install torch-mlir torch`",
        "state.pt": "torch.export.save",
    }.items():
        assert message in get_error(model)


def test_converter_errors_refer_to_the_model():
    error = get_error(write_file("bad.mlir", STABLEHLO.replace("[1] x [0]", "[7] x [0]")))
    assert "bad.mlir:3:8: error:" in error and "cannot import" in error


def test_names_in_comments_strings_and_attributes_are_not_dialects():
    text = """// %y = stablehlo.add !torch.int
      func.func @f() attributes {torch.name = "stablehlo.add", stablehlo.a = "\\\\"} {
        return loc("torch.aten.mm"("a.py":1:2)) }"""
    get_stdout("--list-nodes", "-", text=text)
    assert take_runs() == []
