"""Profiles real models in one command or call each, and measures what importing them adds.

Each model runs three times, with the framework's own outputs as --expected-output:

- directly, with an empty cache;
- directly again, which must add nothing to the cache;
- after a conversion with the converter's own commands, with another empty cache.

Run it in an environment with benchmarks/requirements-import.txt:

python benchmarks/imported_models.py build/bin/bench-opt [MODEL...] [--tiny] [--no-reference]
"""

import argparse
import os
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, read_stdout

sys.path.insert(0, str(ROOT / "python"))
import bench_opt  # noqa: E402

TOKEN_COUNT = 32
OPTIONS: dict[str, Any] = {"no_roofline": True, "warmup": 1, "repeat": 3, "number": 1}
SCRIPTS = Path(sysconfig.get_path("scripts"))
TO_LINALG = "--torch-backend-to-linalg-on-tensors-backend-pipeline"
TINY_CONFIG = {"num_hidden_layers": 1, "vocab_size": 64}


@dataclass
class Case:
    model: Any
    inputs: Any
    # Writes linalg to a path, and returns that function's arguments and the framework's results.
    convert: Callable[[Path], tuple[Any, Any]]
    # Without these, bench_opt runs the framework itself.
    expected_outputs: Any = None


def load_minilm(is_tiny: bool) -> Case:
    import onnxruntime
    from huggingface_hub import hf_hub_download

    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    tokens = np.random.default_rng(0).integers(30000, size=(2, 4 if is_tiny else TOKEN_COUNT))
    inputs = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }
    outputs = onnxruntime.InferenceSession(model).run(None, inputs)

    def convert(path: Path) -> tuple[Any, Any]:
        imported = path.with_suffix(".torch")
        options = ["--opset-version=17", f"--temp-dir={path.parent}", "-o", imported]
        read_stdout(SCRIPTS / "torch-mlir-import-onnx", model, *options)
        passes = ["--torch-onnx-to-torch-backend-pipeline", TO_LINALG]
        read_stdout(SCRIPTS / "torch-mlir-opt", imported, *passes, "-o", path)
        return list(inputs.values()), outputs

    return Case(model, inputs, convert, outputs)


def load_transformer(class_name: str, name: str, is_tiny: bool) -> Any:
    import torch
    import transformers

    torch.manual_seed(0)
    model_class = getattr(transformers, class_name)
    if is_tiny:
        config = transformers.AutoConfig.from_pretrained(name, **TINY_CONFIG)
        return model_class.from_config(config, dtype=torch.float32).eval()
    return model_class.from_pretrained(name, dtype=torch.float32).eval()


def make_torch_case(model: Any, inputs: list[Any]) -> Case:
    import torch
    from bench_opt._torch import export_module, find_tensors
    from torch_mlir import fx

    def convert(path: Path) -> tuple[Any, Any]:
        # Neither these buffers nor a KV cache as an output can be converted as they are.
        for layer in model.modules():
            for key, buffer in list(layer.named_buffers(recurse=False)):
                layer.register_buffer(key, buffer, persistent=True)
        program = export_module(model, tuple(inputs), {})
        module = fx.export_and_import(program, output_type="linalg-on-tensors")
        with path.open("wb") as file:
            module.operation.print(file=file, binary=True)
        with torch.no_grad():
            return list(find_tensors(inputs)), list(find_tensors(model(*inputs)))

    # The first export of a process imports many modules, which is no part of either measurement.
    torch.export.export(torch.nn.ReLU(), (torch.ones(1),)).run_decompositions()
    return Case(model, inputs, convert)


def load_vit(is_tiny: bool) -> Case:
    import torch

    name = "google/vit-base-patch16-224"
    model = load_transformer("AutoModelForImageClassification", name, is_tiny)
    return make_torch_case(model, [torch.randn(1, 3, 224, 224)])


def load_prefill(name: str, is_tiny: bool) -> Case:
    import torch

    model = load_transformer("AutoModelForCausalLM", name, is_tiny)
    return make_torch_case(model, [torch.randint(model.config.vocab_size, (1, TOKEN_COUNT))])


def load_decode_step(name: str, is_tiny: bool) -> Case:
    import torch
    import transformers

    class DecodeStep(torch.nn.Module):  # type: ignore[misc]
        """Takes the KV cache as tensors, because torch.export cannot trace a cache as an input."""

        def __init__(self, model: Any):
            super().__init__()
            self.model, self.lm_head = model.model, model.lm_head

        def forward(self, input_ids: Any, past: Any) -> Any:
            cache = transformers.DynamicCache()
            for index, (keys, values) in enumerate(past):
                cache.update(keys, values, index)
            hidden = self.model(input_ids, cache=cache, use_cache=True).last_hidden_state
            return self.lm_head(hidden), cache

    prefill = load_prefill(name, is_tiny)
    with torch.no_grad():
        output = prefill.model(*prefill.inputs)
    past = [(layer.keys, layer.values) for layer in output.cache.layers]
    return make_torch_case(DecodeStep(prefill.model), [output.logits[:, -1:].argmax(-1), past])


def load_jax_function(is_tiny: bool) -> Case:
    import jax

    def run_blocks(x: Any, blocks: Any) -> Any:
        for index, block in enumerate(blocks):
            with jax.named_scope(f"block{index}/attention"):
                query, key, value = jax.numpy.split(jax.nn.standardize(x) @ block["qkv"], 3, -1)
                x += jax.nn.softmax(query @ key.T / x.shape[-1] ** 0.5) @ value
            with jax.named_scope(f"block{index}/mlp"):
                x += jax.nn.gelu(jax.nn.standardize(x) @ block["up"]) @ block["down"]
        return x

    generator = np.random.default_rng(0)
    width = 32 if is_tiny else 512

    def make_matrix(rows: int, columns: int) -> Any:
        return generator.standard_normal((rows, columns), np.float32) / rows**0.5

    shapes = {"qkv": (width, 3 * width), "up": (width, 4 * width), "down": (4 * width, width)}
    blocks = [{key: make_matrix(*shape) for key, shape in shapes.items()} for _ in range(4)]
    inputs = [make_matrix(128, width), blocks]

    def convert(path: Path) -> tuple[Any, Any]:
        # A new function object defeats JAX's caches, which the direct run has filled.
        lowered = jax.jit(lambda *arguments: run_blocks(*arguments)).lower(*inputs)
        source = path.with_suffix(".stablehlo")
        source.write_text(lowered.as_text())
        passes = ["--iree-stablehlo-input-transformation-pipeline", "--mlir-print-op-generic"]
        read_stdout(SCRIPTS / "iree-opt", source, *passes, "-o", path)
        return jax.tree.leaves(inputs), [lowered.compile()(*inputs)]

    # Starting the backend is no part of either measurement.
    jax.jit(jax.numpy.tanh)(1.0)
    return Case(jax.jit(run_blocks), inputs, convert)


SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
CASES: dict[str, Callable[[bool], Case]] = {
    "jax": load_jax_function,
    "minilm": load_minilm,
    "distilgpt2": partial(load_prefill, "distilbert/distilgpt2"),
    "vit": load_vit,
    "smollm2-decode": partial(load_decode_step, SMOLLM2),
    "smollm2-prefill": partial(load_prefill, SMOLLM2),
}


def profile_model(model: Any, inputs: Any, expected_outputs: Any, cache: Path) -> Any:
    os.environ["XDG_CACHE_HOME"] = str(cache)
    result = bench_opt.profile(
        model, inputs, expected_output=expected_outputs, group_by="layer:3", **OPTIONS
    )
    if result.data["check"]["outputs"] != "match":
        sys.exit(f"error: the outputs are not checked\n{result}")
    return result


def measure_seconds(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    value = call()
    return time.perf_counter() - start, value


def run_case(name: str, case: Case, directory: Path, has_reference: bool) -> None:
    cache = directory / "cache"
    run_directly = partial(profile_model, case.model, case.inputs, case.expected_outputs, cache)
    first_seconds, result = measure_seconds(run_directly)
    layer_rows = result.table.partition("by layer")[2].splitlines()[1:4]
    print(f"{name}: {result.table.splitlines()[0]}; outputs match", *layer_rows, sep="\n    ")
    entries = set(cache.rglob("*"))
    second_seconds, _ = measure_seconds(run_directly)
    new_entry_count = len(set(cache.rglob("*")) - entries)
    print(
        f"  first run {first_seconds:.1f} s; second run {second_seconds:.1f} s, "
        f"with {new_entry_count} new cache entries",
        flush=True,
    )
    if not has_reference:
        return
    converted = directory / "converted.mlir"
    convert_seconds, (inputs, outputs) = measure_seconds(partial(case.convert, converted))
    run_seconds, _ = measure_seconds(
        partial(profile_model, converted, inputs, outputs, directory / "reference-cache")
    )
    overhead = first_seconds / (convert_seconds + run_seconds) - 1
    print(
        f"  conversion {convert_seconds:.1f} s + run on the converted file {run_seconds:.1f} s; "
        f"overhead {overhead:+.0%}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the path of bench-opt")
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--tiny", action="store_true", help="use one layer with random weights")
    parser.add_argument("--no-reference", action="store_true", help="skip the third run")
    args = parser.parse_args()
    if unknown := set(args.models) - set(CASES):
        parser.error(f"unknown models: {', '.join(unknown)}")
    os.environ["PATH"] = f"{args.tool.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    # The Hugging Face cache must not move with XDG_CACHE_HOME.
    user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    os.environ.setdefault("HF_HOME", f"{user_cache}/huggingface")
    for name in args.models or CASES:
        with tempfile.TemporaryDirectory() as directory:
            run_case(name, CASES[name](args.tiny), Path(directory), not args.no_reference)


if __name__ == "__main__":
    main()
