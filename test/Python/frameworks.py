# REQUIRES: frameworks
# RUN: %pytest %s
"""PyTorch and JAX objects are imported with their layer names, and match their framework.

These tests run only if the tests' environment has benchmarks/requirements-import.txt.
"""

from pathlib import Path

import bench_opt
import jax
import numpy as np
import pytest
import torch

OPTIONS = {"warmup": 1, "repeat": 1, "number": 1, "no_roofline": True}


class Network(torch.nn.Module):
    """Has mutated, non-persistent, boolean and integer buffers, and a constant argument."""

    def __init__(self):
        super().__init__()
        self.blocks = torch.nn.Sequential(torch.nn.Conv2d(3, 64, 3), torch.nn.BatchNorm2d(64))
        self.register_buffer("mask", torch.rand(64, 6, 6) > 0.5, persistent=False)
        self.register_buffer("index", torch.randint(64, (2000,)))

    def forward(self, image, factor, other):
        features = self.blocks(image)
        selected = torch.where(self.mask, features, other * factor)
        return {"sums": selected.cumsum(-1), "none": None, "rows": features[:, self.index]}


def get_layers(result):
    assert result.data["check"]["outputs"] == "match"
    return {node.layer for node in result.nodes}


def test_module_is_converted_once_and_is_not_modified(monkeypatch):
    cache = Path("cache").absolute()
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    torch.manual_seed(0)
    network = Network()
    inputs = {"other": torch.randn(6), "factor": 3, "image": torch.randn(2, 3, 8, 8)}
    assert {"blocks.0", "blocks.1"} <= get_layers(bench_opt.profile(network, inputs, **OPTIONS))
    assert network.blocks[1].num_batches_tracked == 0
    entries = set(cache.rglob("*"))
    bench_opt.profile(network, inputs, **OPTIONS)
    assert set(cache.rglob("*")) == entries


def test_saved_program_and_onnx_export_agree():
    torch.manual_seed(0)
    network = torch.nn.Sequential()
    network.add_module("dense", torch.nn.Linear(64, 64))
    x = torch.randn(3, 64)
    program = torch.export.export(network.eval(), (x,), dynamic_shapes=[{0: torch.export.Dim("n")}])
    torch.export.save(program, "model.pt2")
    torch.onnx.export(network, (x,), "model.onnx")
    for model, inputs in {"model.pt2": {"input": torch.cat([x, x])}, "model.onnx": [x]}.items():
        expected = network(x).repeat(1 + (model == "model.pt2"), 1)
        result = bench_opt.profile(model, inputs, expected_output=[expected], **OPTIONS)
        assert "dense" in get_layers(result)


def test_jax_function_with_scatter_sort_and_an_unused_argument():
    def function(unused, x, parameters, rows):
        with jax.named_scope("dense"):
            y = jax.nn.softmax(x @ parameters["weights"])
        updated = y.at[rows].add(1.0)
        return jax.numpy.sort(updated), updated.cumsum(axis=0), y, y.argmax(axis=1)

    generator = np.random.default_rng(0)
    weights = generator.standard_normal((16, 4))
    inputs = [1.0, generator.standard_normal((8, 16)), {"weights": weights}, np.array([1, 2, 1])]
    lowered = jax.jit(function).lower(*inputs)
    assert "dense/dot_general" in get_layers(bench_opt.profile(lowered, inputs, **OPTIONS))
    with pytest.raises(TypeError, match="lowered for the arguments"):
        bench_opt.profile(lowered, inputs[1:])
