#!/usr/bin/env python3
"""Export a pretrained PyTorch model to MLIR, with an input and PyTorch's outputs for it."""

import argparse
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from torch_mlir import fx

IMAGE_SHAPE = (1, 3, 224, 224)
TOKENS_SHAPE = (1, 128)


def load_model(name: str) -> tuple[torch.nn.Module, torch.Tensor]:
    """Return an image classifier or a text encoder, and a seeded input for it."""
    generator = torch.Generator().manual_seed(0)
    if name.startswith("timm/"):
        model = timm.create_model(f"hf-hub:{name}", pretrained=True)
        return model, torch.randn(1, *model.pretrained_cfg["input_size"], generator=generator)

    # Fused attention would export as a tm_tensor op, which upstream MLIR lacks.
    config = transformers.AutoConfig.from_pretrained(name, attn_implementation="eager")
    if hasattr(config, "vocab_size"):
        # torch.export cannot return a decoder's KV cache.
        config.use_cache = False
        model = transformers.AutoModel.from_pretrained(name, config=config)
        return model, torch.randint(config.vocab_size, TOKENS_SHAPE, generator=generator)
    model = transformers.AutoModelForImageClassification.from_pretrained(name, config=config)
    return model, torch.randn(IMAGE_SHAPE, generator=generator)


def export_model(name: str, directory: Path, onnx: bool = False) -> list[Path]:
    """Write model.mlir, input0.npy and PyTorch's outputs. Return the outputs' paths."""
    directory.mkdir(parents=True, exist_ok=True)
    model, example = load_model(name)
    model.eval().requires_grad_(False)
    # torch-mlir looks for buffers in the state dict, which omits the non-persistent ones.
    for layer in model.modules():
        for key, buffer in list(layer.named_buffers(recurse=False)):
            layer.register_buffer(key, buffer, persistent=True)
    module = fx.export_and_import(model, example, output_type="linalg-on-tensors")
    # Write text: MLIR 22 cannot read the affine maps in the bytecode of torch-mlir's newer MLIR.
    with (directory / "model.mlir").open("wb") as file:
        module.operation.print(file=file, binary=True)
    if onnx:
        torch.onnx.export(model, (example,), directory / "model.onnx", external_data=False)
    np.save(directory / "input0.npy", example.numpy())

    outputs = model(example)
    tensors = [outputs] if isinstance(outputs, torch.Tensor) else outputs.to_tuple()
    paths = [directory / f"expected{index}.npy" for index in range(len(tensors))]
    for path, tensor in zip(paths, tensors, strict=True):
        np.save(path, tensor.numpy())
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a Hugging Face name, such as timm/resnet18.a1_in1k")
    parser.add_argument("dir", type=Path, help="the output directory")
    parser.add_argument("--onnx", action="store_true", help="also write model.onnx")
    args = parser.parse_args()
    export_model(args.model, args.dir, args.onnx)


if __name__ == "__main__":
    main()
