# RUN: %pytest %s
"""Nodes can be listed, selected, expanded, isolated and extracted."""

import json

import pytest
from harness import (
    EXAMPLES_DIR,
    INPUTS_DIR,
    SINGLE_CALL,
    get_error,
    get_results,
    get_stdout,
)

MLP, DYNAMIC_MATMUL = INPUTS_DIR / "mlp.mlir", INPUTS_DIR / "matmul-dynamic.mlir"
TRANSFORMER_BLOCK = EXAMPLES_DIR / "transformer-block.mlir"


def get_nodes(*arguments):
    return get_results(*SINGLE_CALL, *arguments)[0]["nodes"]


def get_identities(listed_nodes):
    return [(node["id"], node["name"], node["location"]) for node in listed_nodes]


@pytest.fixture(scope="module")
def listed_nodes():
    return json.loads(get_stdout(MLP, "--list-nodes", "--format=json"))["nodes"]


def test_list_nodes_matches_the_profile(listed_nodes):
    assert get_identities(listed_nodes) == get_identities(get_nodes(MLP, "--instrument-nodes"))
    assert get_stdout(MLP, "--list-nodes").splitlines()[3].split()[:3] == [
        "2",
        "linalg.matmul+add+relu",
        "48",
    ]


def test_node_selectors():
    for selector, names in [
        ("0,4", ["linalg.matmul+add+relu", "linalg.softmax"]),
        ("mlp.mlir:64,mlp.mlir:14:10", ["linalg.matmul+add+relu", "linalg.softmax"]),
        ("*mat*", ["linalg.matmul+add+relu"] * 3),
        ("softmax,line:16", ["linalg.matmul+add+relu", "linalg.softmax"]),
    ]:
        assert [node["name"] for node in get_nodes(MLP, f"--nodes={selector}")] == names
    assert "no node matches `conv*`" in get_error(MLP, "--nodes=conv*")


def test_node_depth_expands_calls_but_not_the_loops_of_an_op():
    nested_nodes = get_nodes(TRANSFORMER_BLOCK, "--node-depth=2")
    assert len({node["parent"] for node in nested_nodes if "tosa.rsqrt" in node["name"]}) == 2
    assert sum(node["kind"] == "tosa.matmul" for node in nested_nodes) == 8


def test_isolation_shares_samples_and_preserves_outputs():
    [isolated] = get_results(
        TRANSFORMER_BLOCK, "--isolate", "--warmup=1", "--repeat=3", "--number=2"
    )
    matmuls = [node for node in isolated["nodes"] if node["kind"] == "tosa.matmul"]
    assert matmuls[0]["time"] == matmuls[2]["time"] and matmuls[0]["numbers"] == [2, 2, 2]
    assert len({node["measured_as"] for node in matmuls}) < len(matmuls)
    assert isolated["outputs"][0]["hash"] == isolated["outputs"][0]["probed_hash"]
    assert "timed in isolation" in get_stdout(*SINGLE_CALL, MLP, "--isolate")
    for result in get_results(*SINGLE_CALL, DYNAMIC_MATMUL, "--isolate"):
        assert [node["name"] for node in result["nodes"]] == ["linalg.matmul"]
        assert result["outputs"][0]["hash"] == result["outputs"][0]["probed_hash"]


def test_extracted_nodes_run(listed_nodes, tmp_path):
    files = get_stdout(MLP, f"--extract={tmp_path}").split()
    assert len(files) == len(listed_nodes) and files == sorted(map(str, tmp_path.iterdir()))
    for file in files:
        assert get_results(*SINGLE_CALL, file)[0]["schedule"] == "none"
    [extracted] = get_results(*SINGLE_CALL, tmp_path / "node1-linalg.matmul.mlir")
    assert extracted["flops"] == (2 * 512 + 2) * 64 * 256
