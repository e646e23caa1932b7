# REQUIRES: avx2
# RUN: %pytest %s
"""Each planted defect is diagnosed, and its corrected form and the default schedule are not.

The fake clock gives no measured cycles, so no outcome depends on the machine's speed.
"""

import pytest
from harness import EXAMPLES_DIR, FAKE_CLOCK, INPUTS_DIR, SINGLE_CALL, get_results

OPTIONS = ["--explain", "--cpu=x86-64-v3", FAKE_CLOCK, *SINGLE_CALL]
LOOPS = INPUTS_DIR / "defects/loops.mlir"
REGISTER_TILE = f"--schedule={INPUTS_DIR}/defects/register-tile.mlir"
MATMUL = INPUTS_DIR / "matmul.mlir"


def explain_function(entry, *arguments):
    [result] = get_results(LOOPS, f"--entry={entry}", "--schedule=none", *OPTIONS, *arguments)
    return result["code"]


def test_register_tile_that_exceeds_the_registers_spills():
    large, small = (
        result["nodes"][0]["code"]
        for rows, columns in ((8, 32), (4, 16))
        for result in get_results(
            MATMUL,
            REGISTER_TILE,
            f"--param=rows={rows}",
            f"--param=columns={columns}",
            "--no-check",
            *OPTIONS,
        )
    )
    assert large["findings"] == ["spills"] and "spills registers" in large["diagnosis"]
    # At most 16 of the 32 accumulators are in registers.
    assert large["hot_loop"]["spills"] >= 16 and large["hot_loop"]["reloads"] >= 16
    assert (small["findings"], small["diagnosis"], small["spills"]) == ([], None, 0)
    for code in (large, small):
        loop = code["hot_loop"]
        assert loop["vector_bits"] == 256
        assert loop["iterations"] * loop["mix"]["vector_arithmetic"] * 8 == 256**3


def test_unvectorized_loop():
    code = explain_function("unvectorized")
    assert code["findings"] == ["scalar"] and code["vector_bits"] == 0
    assert code["hot_loop"]["iterations"] * code["hot_loop"]["mix"]["scalar_arithmetic"] == 4096


def test_single_accumulator():
    code = explain_function("one_accumulator")
    assert code["findings"] == ["latency"] and "by the model" in code["diagnosis"]
    loop = code["hot_loop"]
    # Haswell's FMA has a latency of 5 cycles.
    assert loop["model"]["recurrence_cycles"] == 5 * loop["mix"]["vector_arithmetic"]
    assert loop["model"]["limit"] == "a loop-carried dependency chain"
    assert explain_function("eight_accumulators")["findings"] == []


def test_bad_loop_order_with_a_dynamic_stride():
    code = explain_function("column_order", "--dim=arg0.0=64", "--dim=arg0.1=100")
    assert "stride" in code["findings"] and code["hot_loop"]["stride_bytes"] == 400
    code = explain_function("row_order", "--dim=arg0.0=8", "--dim=arg0.1=512")
    assert code["findings"] == [] and code["hot_loop"]["stride_bytes"] is None


def test_naive_matmul_has_three_defects():
    [result] = get_results(MATMUL, "--schedule=none", *OPTIONS)
    assert result["code"]["findings"] == ["stride", "scalar", "latency"]
    assert result["code"]["hot_loop"]["stride_bytes"] == 1024


def test_allocation_in_a_loop():
    code = explain_function("allocation")
    assert code["findings"][0] == "allocation"
    assert (code["allocations_in_loops"], code["calls_in_loops"]) == (1, 2)


def test_call_in_a_loop():
    code = explain_function("library_call")
    assert code["findings"] == ["calls"] and "cbrtf" in code["diagnosis"]
    assert code["hot_loop"]["model"] is None and code["hot_loop"]["iterations"] > 0


@pytest.mark.parametrize(
    "model", [MATMUL, EXAMPLES_DIR / "cnn.mlir", EXAMPLES_DIR / "transformer-block.mlir"]
)
def test_default_schedule_has_no_diagnosis(model):
    [result] = get_results(model, *OPTIONS)
    codes = [result["code"], *(node["code"] for node in result["nodes"] if node["code"])]
    # Whether an allocation in a loop takes enough time for a finding depends on the machine.
    assert [code["diagnosis"] for code in codes if set(code["findings"]) - {"allocation"}] == []
    assert all(code["allocations_in_loops"] for code in codes if code["findings"])
    assert result["code"]["hot_loop"]["vector_bits"] == 256
