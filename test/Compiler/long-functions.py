# RUN: %pytest %s
"""A function of many nodes is split to bound compile time, and its result does not change."""

import re

from harness import SINGLE_CALL, get_outputs, get_results, get_stdout

NODE_COUNT = 600
TENSOR = "tensor<300xi32>"


def test_split_function_preserves_the_result():
    for destination in ("%empty", "%previous", "%fresh"):
        lines = [f"%empty = tensor.empty() : {TENSOR}", f"%v0 = arith.addi %x, %x : {TENSOR}"]
        for i in range(NODE_COUNT):
            init = {"%empty": "%empty", "%previous": f"%v{i}", "%fresh": f"%e{i}"}[destination]
            lines += [
                f"%e{i} = tensor.empty() : {TENSOR}",
                f"%v{i + 1} = linalg.add ins(%v{i}, %y : {TENSOR}, {TENSOR})"
                f" outs({init} : {TENSOR}) -> {TENSOR}",
            ]
        # An early value that is still needed must not be overwritten.
        lines += [f"%r = arith.subi %v{NODE_COUNT}, %v40 : {TENSOR}", f"return %r : {TENSOR}"]
        model = (
            f"func.func @f(%x: {TENSOR}, %y: {TENSOR}) -> {TENSOR} {{\n" + "\n".join(lines) + "\n}"
        )
        for schedule in ("--schedule=default", "--schedule=none"):
            actual = get_outputs("-", "--input=y=3", schedule, text=model)
            assert (actual["result0"] == 3 * (NODE_COUNT - 40)).all()
        [result] = get_results(*SINGLE_CALL, "-", "--instrument-nodes", schedule, text=model)
        names = [node["name"] for node in result["nodes"]]
        assert names.count("linalg.add") == NODE_COUNT and names.count("memref.copy") <= 1
        assert result["outputs"][0]["hash"] == result["outputs"][0]["probed_hash"]


def create_layers(layer_count, width):
    """Returns a model whose layers each have a matmul, a tiny copy, a tiny sum and 2 arguments."""
    large, tiny = f"memref<{width}x{width}xi32>", "memref<1x1x1x4xi32>"
    arguments = [f"%w{i}: {large}, %b{i}: {tiny}" for i in range(layer_count)]
    lines = [f"func.func @f(%y: {large}, %t: {tiny}, %s: {tiny}, {', '.join(arguments)}) {{"]
    for i in range(layer_count):
        lines += [
            f"linalg.matmul ins(%w{i}, %w{i} : {large}, {large}) outs(%y : {large})",
            f"memref.copy %b{i}, %t : {tiny} to {tiny}",
            f"linalg.add ins(%s, %t : {tiny}, {tiny}) outs(%s : {tiny})",
        ]
    return "\n".join(lines) + "\nreturn\n}"


def test_dispatchers_pass_each_argument_to_its_node():
    layer_count, width = 34, 64
    options = ["-", "--schedule=none", "--instrument-nodes", "--no-roofline", "--fill=zeros"]
    for i in range(layer_count):
        options += [f"--input=w{i}={i}", f"--input=b{i}={i}"]
    outputs = get_outputs(*options, text=create_layers(layer_count, width))
    assert (outputs["arg0"] == width * sum(i * i for i in range(layer_count))).all()
    assert (outputs["arg2"] == sum(range(layer_count))).all()


def test_tiny_nodes_stay_inlined_unless_calls_are_negligible():
    def count_optimized_chunks(width):
        text = get_stdout("-", "--schedule=none", "--emit=llvm", text=create_layers(34, width))
        groups = re.findall(r"^define .*@f\.run\d+\(.* (#\d+) ", text, re.MULTILINE)
        assert groups
        return sum(not re.search(f"attributes {group} = .*optnone", text) for group in groups)

    assert count_optimized_chunks(width=64) == 0
    assert count_optimized_chunks(width=8) > 0
