# RUN: %pytest %s
"""Nodes have the model's layer names, and groups partition their times in every format."""

import csv
import io
import json
import random
import re
from collections import defaultdict
from pathlib import Path

import blobs
import pytest
from harness import EXAMPLES_DIR, SINGLE_CALL, get_error, get_report, get_results, get_stdout

MODEL = EXAMPLES_DIR / "named-layers.mlir"
MEMREF = "memref<512xf32>"
ADD = f"linalg.add ins(%x, %x : {MEMREF}, {MEMREF}) outs(%x : {MEMREF})"


def list_layers(*arguments, **keywords):
    nodes = get_report("--list-nodes", *arguments, **keywords)["nodes"]
    return [node["layer"] for node in nodes]


def test_layers_come_from_locations():
    layers_by_location = {
        '"/encoder/layer.0/Add"': "encoder/layer.0/Add",
        '"encoder"("query")': "encoder/query",
        'callsite("query" at callsite("block" at "encoder"))': "encoder/block/query",
        'callsite("encoder/query" at "encoder")': "encoder/query",
        'fused["a.py":1:1, "query", "key"]': "query",
        '"add:"("jit(f)/mlp/add"(callsite("g"("a.py":1:1) at "f"("a.py":2:1))))': "mlp/add",
        '"jit(f)/jit(main)/mlp/add"("f"("a.py":2:1))': "mlp/add",
        '"a.py":1:1': None,
    }
    body = "\n".join(f"{ADD} loc({location})" for location in layers_by_location)
    model = f"func.func @f(%x: {MEMREF}) {{\n{body}\nreturn\n}}"
    assert list_layers("-", text=model) == list(layers_by_location.values())


def test_nested_nodes_are_within_their_call_sites():
    model = f"""
    func.func private @block(%x: {MEMREF}) {{
      {ADD} loc("query")
      {ADD}
      return
    }}
    func.func @f(%x: {MEMREF}) {{
      call @block(%x) : ({MEMREF}) -> () loc("first")
      call @block(%x) : ({MEMREF}) -> () loc("second")
      return
    }}"""
    expected = ["first/query", "first", "second/query", "second"]
    assert list_layers("-", "--pass-pipeline=inline", text=model) == expected
    [result] = get_results("-", "--node-depth=2", "--group-by=layer:1", *SINGLE_CALL, text=model)
    assert [node["layer"] for node in result["nodes"]] == expected
    assert {group["name"]: group["nodes"] for group in result["groups"]} == {
        "first": [2, 3],
        "second": [4, 5],
    }


def test_selector_matches_a_layer_or_its_prefix():
    queries = {"encoder/block.0/query", "encoder/block.1/query"}
    assert queries <= set(list_layers(MODEL, "--nodes=layer:*query*"))
    assert set(list_layers(MODEL, "--schedule=none", "--nodes=layer:encoder/block.1")) == {
        "encoder/block.1/query",
        "encoder/block.1/activation",
    }
    assert "no node matches `layer:enc`" in get_error(MODEL, "--list-nodes", "--nodes=layer:enc")


@pytest.fixture
def profile():
    """Writes `run.blob` with random nodes, and returns them with their nanoseconds."""
    generator = random.Random(0)
    layers = [""] + [f"model/block.{i}/{name}" for i in range(7) for name in ("a/x", "a/y", "b")]
    nodes = [
        {"layer": generator.choice(layers), "kind": f"kind{i % 3}", "line": i % 5}
        | {"name": f"op{i % 2}", "shapes": f"{i % 7}x4"}
        for i in range(200)
    ]
    nanoseconds = [generator.randrange(1000, 999_999) for _ in nodes]
    Path("run.blob").write_bytes(blobs.encode_blob(nodes, nanoseconds))
    return list(zip(nodes, nanoseconds, strict=True))


GROUP_NAMES = {
    "layer": lambda node: node["layer"] or "(no layer)",
    "layer:2": lambda node: "/".join(node["layer"].split("/")[:2]) or "(no layer)",
    "shapes": lambda node: f"{node['name']} {node['shapes']}",
    "kind": lambda node: node["kind"],
    "line": lambda node: f"line {node['line']}" if node["line"] else "(no line)",
}


@pytest.mark.parametrize("grouping", GROUP_NAMES)
def test_groups_sum_their_nodes(profile, grouping):
    expected = defaultdict(float)
    for node, nanoseconds in profile:
        expected[GROUP_NAMES[grouping](node)] += nanoseconds * 1e-9
    options = ["--decode", "run.blob", f"--group-by={grouping}"]
    groups = get_results(*options)[0]["groups"]
    assert {group["name"]: group["time"] for group in groups} == pytest.approx(expected)
    assert sorted(id for group in groups for id in group["nodes"]) == list(range(len(profile)))
    rows = csv.DictReader(io.StringIO(get_stdout(*options, "--format=csv")))
    assert {row["group"]: float(row["median"]) for row in rows if row["nodes"]} == pytest.approx(
        expected
    )
    slowest = max(expected, key=expected.get)
    for format_name in ("table", "markdown"):
        text = get_stdout(*options, f"--format={format_name}")
        assert re.search(rf"{re.escape(slowest)}.* {expected[slowest] * 1e3:#.4g} ms", text)


def test_large_table_leads_with_layers(profile):
    table = get_stdout("--decode", "run.blob")
    assert table.index("by layer") < table.index("by kind of op") < table.index("rank")
    assert "\nmodel/block.6/a/x " in table and max(map(len, table.splitlines())) <= 100


def test_dotted_names_have_levels():
    nodes = [{"layer": layer} for layer in ("blocks.0.mlp", "blocks.0.attention", "blocks.1")]
    Path("run.blob").write_bytes(blobs.encode_blob(nodes, [3000, 2000, 1000]))
    groups = get_results("--decode", "run.blob", "--group-by=layer:1")[0]["groups"]
    assert [(group["name"], group["nodes"]) for group in groups] == [
        ("blocks.0", [0, 1]),
        ("blocks.1", [2]),
    ]


def test_trace_nests_by_layer(profile):
    events = json.loads(get_stdout("--decode", "run.blob", "--format=trace"))["traceEvents"]
    open_slices, paths = [], []
    for event in [event for event in events if event["ph"] == "X"][1:]:
        while open_slices and open_slices[-1][1] <= event["ts"]:
            open_slices.pop()
        end = event["ts"] + event["dur"]
        assert all(end <= outer_end for _, outer_end in open_slices)
        if "id" in event["args"]:
            paths.append([name.rpartition("/")[2] for name, _ in open_slices])
        open_slices.append((event["name"], end))
    assert ["/".join(path) for path in paths] == [node["layer"] for node, _ in profile]


def test_comparison_has_the_groups_of_both_sides():
    table = get_stdout(MODEL, "--baseline-schedule=none", "--group-by=layer:1", *SINGLE_CALL)
    assert re.search(r"by layer +baseline +candidate +change\n", table)
    assert re.search(r"\nhead( +-?[\d.]+ \w+){3}\n", table)


def test_errors():
    for value in ("layers", "layer:0", "layer:", "kind:2"):
        assert f"--group-by={value}: expected layer," in get_error(MODEL, f"--group-by={value}")
    assert "--group-by does not apply" in get_error(MODEL, "--group-by=kind", "--list-nodes")
    Path("run.blob").write_bytes(blobs.HEADER + blobs.encode_result([[1000]], paired=False))
    assert "requires the times of nodes" in get_error("--decode", "run.blob", "--group-by=kind")
