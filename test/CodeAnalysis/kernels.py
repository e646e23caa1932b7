# RUN: %pytest %s
"""On a GPU, --explain reports each kernel's registers, local memory and occupancy."""

import os

import pytest
from harness import INPUTS_DIR, SINGLE_CALL, get_error, get_results, get_stdout

SAXPY = [INPUTS_DIR / "gpu/saxpy.mlir", "--device=cuda", *SINGLE_CALL]


@pytest.mark.parametrize(
    ("architecture", "register_count", "occupancy", "limit"),
    [(80, 32, 1, ""), (80, 33, 48 / 64, "registers"), (86, 128, 16 / 48, "registers")],
)
def test_occupancy(architecture, register_count, occupancy, limit):
    os.environ.update(MOCK_CUDA_ARCH=str(architecture), MOCK_CUDA_REGISTERS=str(register_count))
    [result] = get_results(*SAXPY, "--explain", "--max-spills=0")
    [code] = (node["code"] for node in result["nodes"] if node["code"])
    [kernel] = code["kernels"]
    assert (kernel["registers"], kernel["threads_per_block"]) == (register_count, 256)
    assert (kernel["occupancy"], kernel["occupancy_limit"]) == (pytest.approx(occupancy), limit)
    assert (code["spills"], code["findings"], code["instructions"]) == (0, [], None)


def test_local_memory_is_diagnosed_and_gated():
    os.environ["MOCK_CUDA_LOCAL_BYTES"] = "48"
    assert "each thread has 48 bytes of local memory" in get_stdout(*SAXPY, "--explain")
    assert "12 words of local memory" in get_error(*SAXPY, "--max-spills=11", status=2)
