# RUN: %pytest %s
"""No format has a rate above the peak, and a node's memory level follows its reuse distance."""

import csv
import io
import json
import random
from math import isclose
from pathlib import Path

import blobs
from harness import SINGLE_CALL, get_report, get_results, get_stdout, run_bench_opt

BLOB_PATH = Path("f.blob")
MB = 1_000_000
PEAKS = {
    "flops": {"f32": 100e9, "bf16": 400e9, "i16": 150e9},
    "memory": [
        {"name": "L2", "bytes": MB, "bandwidth": 100e9},
        {"name": "memory", "bytes": None, "bandwidth": 10e9},
    ],
}


def make_cost(flops=0, type="f32", persistent=None, temporary=None):
    buffers = [
        {"id": id, "bytes": size, "temporary": sizes is temporary}
        for sizes in (persistent, temporary)
        for id, size in (sizes or {}).items()
    ]
    total_bytes = sum(buffer["bytes"] for buffer in buffers)
    return {"flops": flops, "bytes": total_bytes, "type": type, "buffers": buffers}


def decode_nodes(costs, nanoseconds, **description_fields):
    description_fields = {"peaks": PEAKS} | description_fields
    BLOB_PATH.write_bytes(
        blobs.encode_blob([{}] * len(costs), nanoseconds, node_costs=costs, **description_fields)
    )
    return get_report("--decode", BLOB_PATH)


def get_roofline_fractions(*arguments, **description_fields):
    return [
        node["roofline"]
        for node in decode_nodes(*arguments, **description_fields)["results"][0]["nodes"]
    ]


def test_impossible_rates_appear_in_no_format():
    for peaks in (PEAKS, None):
        cost = make_cost(7.77e9, persistent={0: 7.77e9})
        report = decode_nodes([cost], [1000], peaks=peaks, flops=7.77e9, bytes=7.77e9, shapes="4")
        [result] = report["results"]
        for row in (result, *result["nodes"]):
            assert [row[key] for key in ("flops", "bytes", "flop_rate", "byte_rate")] == [None] * 4
        assert any("cannot run in this time" in note for note in result["notes"])
        for format_name in ("table", "markdown", "trace", "gbench", "html"):
            assert "7770" not in get_stdout("--decode", BLOB_PATH, f"--format={format_name}"), (
                format_name
            )
        rows = csv.DictReader(io.StringIO(get_stdout("--decode", BLOB_PATH, "--format=csv")))
        assert [row["flops"] + row["bytes"] for row in rows] == ["", ""]


def test_upper_bound_follows_the_cpu_and_the_threads():
    def get_rate(rate, **build):
        report = decode_nodes([make_cost(rate * 1e-3)], [MB], peaks=None, **build)
        return report["results"][0]["nodes"][0]["flop_rate"]

    assert get_rate(200e9, target_cpu="znver3") and not get_rate(600e9, target_cpu="znver3")
    assert get_rate(600e9, target_cpu="znver3", threads=4) and get_rate(600e9, target_cpu="znver5")
    assert get_rate(2e12, target_cpu="sapphirerapids") and get_rate(2e12, target_cpu="apple-m4")


def test_random_rates_never_exceed_the_reported_peaks():
    generator = random.Random(1)
    factors = [generator.uniform(0.8, 1.3) for _ in range(400)]
    costs = [make_cost(1e5 * f, persistent={0: 1e5 * generator.choice(factors)}) for f in factors]
    report = decode_nodes(costs, [1000] * len(costs))
    peaks, nodes = report["context"]["peaks"], report["results"][0]["nodes"]
    assert 100e9 < peaks["flops"]["f32"] <= 110e9
    for node, cost in zip(nodes, costs, strict=True):
        assert (node["flop_rate"] is None) == (max(cost["flops"], cost["bytes"]) > 1.1e5)
        assert (node["flop_rate"] or 0) <= peaks["flops"]["f32"]
        assert (node["byte_rate"] or 0) <= peaks["memory"][0]["bandwidth"]
        assert (node["roofline"] or 0) <= 1


def test_removed_work_in_a_node_invalidates_the_function_count():
    [result] = decode_nodes([make_cost(1e6), make_cost(1e6)], [100, MB], flops=2e6)["results"]
    assert result["flops"] is None and result["nodes"][1]["flops"] == 1e6


def test_16_bit_types_have_separate_peaks():
    costs = [make_cost(6e4, type) for type in ("bf16", "f16", "i16", "i8")]
    assert all(map(isclose, get_roofline_fractions(costs, [1000] * 4), [0.15, 0.6, 0.4, 0.15]))


def test_streamed_weights_come_from_main_memory():
    """Each weight fits in the cache, but the 200 of one call do not."""
    costs = [make_cost(persistent={id: MB / 2}) for id in range(200)]
    assert all(
        isclose(fraction, 0.68, abs_tol=0.01)
        for fraction in get_roofline_fractions(costs, [73_500] * 200)
    )


def test_reused_data_comes_from_the_cache():
    costs = [
        make_cost(persistent={0: 100 * MB}, temporary={1: 1e5}),
        make_cost(temporary={1: 1e5, 2: 1e5}),
        make_cost(persistent={3: 1e5}, temporary={2: 1e5}),
        make_cost(persistent={3: 1e5}),
        make_cost(persistent={4: 100 * MB}),
        make_cost(temporary={1: 1e5}),
    ]
    fractions = get_roofline_fractions(costs, [20 * MB, 20_000, 20_000, 20_000, 20 * MB, 20_000])
    expected = [0.5, 0.1, 0.55, 0.05, 0.5, 0.5]
    assert all(isclose(a, b, abs_tol=0.01) for a, b in zip(fractions, expected, strict=True))


def test_a_node_faster_than_its_level_is_compared_with_a_nearer_one():
    costs = [make_cost(persistent={0: 100 * MB}), make_cost(persistent={1: 1e5})]
    assert isclose(get_roofline_fractions(costs, [20 * MB, 2000])[1], 0.5)


def test_flushed_data_comes_from_main_memory():
    costs = [make_cost(persistent={0: 1e5}, temporary={1: 1e5})]
    assert isclose(get_roofline_fractions(costs, [40_000])[0], 0.05)
    flush = blobs.encode_protocol(flush_cache=True)
    assert isclose(get_roofline_fractions(costs, [40_000], records=flush)[0], 0.5)


def make_chain(*ops, type="tensor<64x64xf32>"):
    lines = [f"%e = tensor.empty() : {type}"]
    for index, op in enumerate(ops):
        operands = f"%v{index} : {type}" if op == "exp" else f"%v{index}, %w : {type}, {type}"
        lines.append(f"%v{index + 1} = linalg.{op} ins({operands}) outs(%e : {type}) -> {type}")
    body = "\n".join(lines)
    return (
        f"func.func @f(%v0: {type}, %w: {type}) -> {type} {{ {body} return %v{len(ops)} : {type} }}"
    )


def test_a_compiled_model_lists_its_buffers():
    options = ["--instrument-nodes", "--no-roofline", "--schedule=none", f"--blob={BLOB_PATH}"]
    run_bench_opt("-", *options, *SINGLE_CALL, text=make_chain("add", "exp"))
    description = json.loads(next(blobs.decode_records(BLOB_PATH.read_bytes()))[1])

    def to_dict(pairs):
        return dict(zip(pairs[::2], pairs[1::2], strict=True))

    add, exp = (
        list(map(to_dict, to_dict(cost)["buffers"])) for cost in description["node_costs"] if cost
    )
    assert sorted(buffer["temporary"] for buffer in add) == [False, False, True]
    assert next(buffer for buffer in add if buffer["temporary"]) in exp


def test_kind_is_the_costliest_op():
    for ops, kind in [(("sub", "exp"), "exp"), (("exp", "sub"), "exp"), (("add", "div"), "div")]:
        [result] = get_results(
            "-", "--instrument-nodes", "--no-roofline", *SINGLE_CALL, text=make_chain(*ops)
        )
        [node] = [node for node in result["nodes"] if "+" in node["name"]]
        assert node["kind"] == f"linalg.{kind}", node
