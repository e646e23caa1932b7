# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Converts the objects of other frameworks to a file format that bench-opt reads."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class SerializedModel:
    contents: bytes
    # The values of the entry function's arguments.
    inputs: Any
    # The framework's own results for those inputs, if they were computed.
    expected_outputs: Sequence[Any] = ()


def is_mlir_source(source: object) -> bool:
    return isinstance(source, str) and ("\n" in source or "{" in source)


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and not is_mlir_source(source)


def is_instance(value: object, module_name: str, class_name: str) -> bool:
    """Tests for a framework's class without importing the framework."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(value, getattr(module, class_name))


def to_numpy(value: Any) -> Any:
    """Converts a framework's tensor to an array. A float type that NumPy lacks becomes f32."""
    if is_instance(value, "torch", "Tensor"):
        is_narrow = value.is_floating_point() and value.element_size() < 4
        if is_narrow and value.dtype != sys.modules["torch"].float16:
            value = value.float()
        return value.numpy(force=True)
    # Import lazily, so that callers without arrays do not load NumPy.
    import numpy

    array = numpy.asarray(value)
    is_narrow = array.dtype.type.__module__ == "ml_dtypes" and "float" in array.dtype.name
    return array.astype(numpy.float32) if is_narrow else array


def serialize_jax(model: Any, inputs: Any, computes_outputs: bool) -> SerializedModel:
    """Serializes a lowered function, or a jitted one, which is lowered for `inputs`."""
    jax = sys.modules["jax"]
    args, kwargs = ((), dict(inputs)) if isinstance(inputs, Mapping) else (tuple(inputs), {})
    is_lowered = isinstance(model, jax.stages.Lowered)
    lowered = model if is_lowered else model.lower(*args, **kwargs)
    contents = lowered.as_text(debug_info=True).encode()
    leaves, structure = jax.tree.flatten((args, kwargs))
    if not leaves and lowered.in_tree.num_leaves:
        return SerializedModel(contents, ())
    if structure != lowered.in_tree:
        raise TypeError(
            f"the function was lowered for the arguments {lowered.in_tree}, but the inputs are "
            f"{structure}; pass the lowered function, and omit static arguments from the inputs"
        )
    # This applies JAX's type promotion, and copies the buffers that the function may donate.
    arrays = [jax.numpy.array(leaf) for leaf in leaves]
    # JAX removes unused arguments, and has no public API that lists the others.
    kept_indices = sorted(lowered._lowering.compile_args["kept_var_idx"])
    arguments = [to_numpy(arrays[index]).copy() for index in kept_indices]
    if not computes_outputs:
        return SerializedModel(contents, arguments)
    args, kwargs = jax.tree.unflatten(structure, arrays)
    outputs = jax.tree.leaves(lowered.compile()(*args, **kwargs))
    return SerializedModel(contents, arguments, outputs)


def serialize_model(model: Any, inputs: Any, computes_outputs: bool = False) -> SerializedModel:
    """Serializes any model that is not a path, with `inputs` as its entry function takes them."""
    if isinstance(model, str):
        return SerializedModel(model.encode(), inputs)
    if isinstance(model, bytes | bytearray | memoryview):
        return SerializedModel(bytes(model), inputs)
    if is_instance(model, "torch.nn", "Module") or is_instance(
        model, "torch.export", "ExportedProgram"
    ):
        from bench_opt._torch import serialize_torch

        return serialize_torch(model, inputs, computes_outputs)
    if is_instance(model, "jax.stages", "Lowered") or is_instance(model, "jax.stages", "Wrapped"):
        return serialize_jax(model, inputs, computes_outputs)
    if is_instance(model, "onnx", "ModelProto"):
        return SerializedModel(model.SerializeToString(), inputs)
    # Each compiler has its own copy of MLIR's bindings, so their classes are not known.
    if hasattr(getattr(model, "operation", None), "get_asm"):
        text = model.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
        return SerializedModel(text.encode(), inputs)
    raise TypeError(
        f"a model of type {type(model).__name__} is not supported; pass a path, MLIR source, "
        "bytes, an MLIR module, a torch.nn.Module, an ExportedProgram or a lowered JAX function"
    )
