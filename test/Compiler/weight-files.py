# RUN: %pytest %s
"""Large weights are cached by content, apart from the code, and always keep their values."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import SINGLE_CALL, get_error, get_outputs, get_report, run_bench_opt
from weight_models import (
    WEIGHT_BYTES,
    compute_layers,
    create_layers,
    create_weights,
    list_weight_files,
)

CACHE_DIR, MODEL_PATH = Path("bench-opt"), Path("model.mlir")


@pytest.fixture(autouse=True)
def use_empty_cache(tmp_path):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path)


def check_outputs(weights, *options, op="addi"):
    MODEL_PATH.write_text(create_layers(weights, op))
    actual = get_outputs(MODEL_PATH, "--input=0=1", *options)["result0"]
    assert (actual == compute_layers(weights, op)).all()


def test_only_an_edited_weight_is_stored_again():
    weights = create_weights(3)
    check_outputs(weights)
    files = list_weight_files(CACHE_DIR)
    assert len(files) == 3
    check_outputs(weights, op="muli")
    check_outputs(weights, "--instrument-nodes", "--no-roofline")
    assert list_weight_files(CACHE_DIR) == files
    # The edit is one bit of the last element.
    weights[1][-1, -1] ^= 1
    check_outputs(weights)
    assert len(list_weight_files(CACHE_DIR) - files) == 1


def test_each_layout_of_a_weight_has_its_own_entry():
    weights = create_weights(1)
    for options in (["--schedule=none"], [], ["--cpu=x86-64"], ["--no-cache"]):
        check_outputs(weights, *options)
    assert len(list_weight_files(CACHE_DIR)) >= 2


def test_equal_weights_share_a_file():
    check_outputs(create_weights(1) * 2)
    assert len(list_weight_files(CACHE_DIR)) == 1


def flip_middle_bit(path):
    contents = bytearray(path.read_bytes())
    contents[WEIGHT_BYTES // 2] ^= 1
    path.write_bytes(contents)


@pytest.mark.parametrize("damage", [Path.unlink, flip_middle_bit, lambda path: path.write_text("")])
@pytest.mark.parametrize("op", ["addi", "muli"], ids=["cached-library", "edited-model"])
def test_damaged_weight_files_are_recomputed(damage, op):
    weights = create_weights(2)
    check_outputs(weights)
    damage(min(list_weight_files(CACHE_DIR))[0])
    check_outputs(weights, op=op)


def test_comparison_reads_the_weights_of_each_variant():
    weights = create_weights(2)
    Path("baseline.mlir").write_text(create_layers(weights, "addi"))
    MODEL_PATH.write_text(create_layers(weights[::-1], "addi"))
    options = [MODEL_PATH, "--baseline=baseline.mlir", "--input=0=1", "--repeat=1"]
    assert get_report(*options, status=2)["comparisons"][0]["outputs"] == "differ"
    # The rounds load copies of the libraries and of their weights.
    compared = get_report(*options, "--no-check")["results"]
    for result, model in zip(compared, ("baseline.mlir", MODEL_PATH), strict=True):
        [alone] = get_report(model, "--input=0=1", *SINGLE_CALL)["results"]
        assert result["outputs"][0]["hash"] == alone["outputs"][0]["hash"]


def test_saved_libraries_and_bundles_need_no_cache():
    MODEL_PATH.write_text(create_layers(create_weights(2), "addi"))
    [expected] = get_report(MODEL_PATH, *SINGLE_CALL)["results"]
    run_bench_opt(MODEL_PATH, "--emit=lib", "-o", "model.so")
    run_bench_opt(MODEL_PATH, "--emit=bundle", "-o", "bundle", *SINGLE_CALL)
    shutil.rmtree(CACHE_DIR)
    for command in (["bench-run", *SINGLE_CALL, "model.so"], ["bundle/run"]):
        Path("run.blob").write_bytes(subprocess.check_output(command))
        [actual] = get_report("--decode", "run.blob")["results"]
        assert actual["outputs"][0]["hash"] == expected["outputs"][0]["hash"]
    [comparison] = get_report(MODEL_PATH, "--baseline=model.so", "--no-cache")["comparisons"]
    assert comparison["identical"]


def test_corrupt_digits_are_an_error_despite_the_cache():
    weights = create_weights(1)
    check_outputs(weights)
    text = MODEL_PATH.read_text()
    MODEL_PATH.write_text(text[:-100] + "g" + text[-99:])
    assert "error: the resource is not an even number of hex digits" in get_error(MODEL_PATH)


def test_elided_weights_depend_on_the_seed():
    MODEL_PATH.write_text(create_layers(create_weights(2), "addi").partition("{-#")[0])
    results = [
        get_outputs(MODEL_PATH, "--input=0=1", *options)["result0"]
        for options in (["--seed=1"], ["--seed=2"], ["--seed=1", "--schedule=none"])
    ]
    assert np.array_equal(results[0], results[2]) and not np.array_equal(results[0], results[1])
