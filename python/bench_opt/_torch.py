# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Saves a PyTorch module or program as a .pt2 archive, which bench-opt imports."""

import copy
import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy
import torch
from torch.export.graph_signature import ConstantArgument, InputKind
from torch.utils import _pytree as pytree

from bench_opt._models import SerializedModel

# The importer reads only these keys. Others hold object addresses, which would defeat the cache.
METADATA_KEYS = ("val", "nn_module_stack", "stack_trace", "unbacked_bindings")


def find_tensors(value: Any, visited: set[int] | None = None) -> Iterator[Any]:
    """Yields the tensors in `value`, also from objects that pytree cannot flatten.

    torch.export rejects such an output, as the KV cache of a transformers model is.
    """
    visited = set() if visited is None else visited
    for leaf in pytree.tree_leaves(value):
        if isinstance(leaf, torch.Tensor):
            yield leaf
        elif hasattr(leaf, "__dict__") and not callable(leaf) and id(leaf) not in visited:
            visited.add(id(leaf))
            yield from find_tensors(vars(leaf), visited)


def split_arguments(inputs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if isinstance(inputs, Mapping):
        return (), dict(inputs)
    if not isinstance(inputs, list | tuple):
        raise TypeError("the inputs of a PyTorch model are a list or a dict of its arguments")
    return tuple(inputs), {}


def export_module(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    with module.register_forward_hook(lambda _module, _args, output: tuple(find_tensors(output))):
        return torch.export.export(module, args, kwargs)


def get_user_input_specs(program: Any) -> list[Any]:
    return [
        spec for spec in program.graph_signature.input_specs if spec.kind == InputKind.USER_INPUT
    ]


def get_graph_inputs(program: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Returns the values of the imported function's arguments."""
    # This orders the keywords as the export did, and rejects another structure.
    values, _ = program._get_flat_args_with_check(args, kwargs)
    arguments = []
    for spec, value in zip(get_user_input_specs(program), values, strict=True):
        if not isinstance(spec.arg, ConstantArgument):
            arguments.append(value)
        elif value != spec.arg.value:
            raise ValueError(f"the program was exported for {spec.arg.name}={spec.arg.value}")
    return arguments


def run_eagerly(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Returns the outputs, or none if they are random. The inputs and buffers stay unchanged."""
    args, kwargs = pytree.tree_map_only(torch.Tensor, torch.clone, (args, kwargs))
    saved_buffers = [(buffer, buffer.clone()) for buffer in module.buffers()]
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        random_state = torch.get_rng_state()
        try:
            outputs = [tensor.clone() for tensor in find_tensors(module(*args, **kwargs))]
        finally:
            for buffer, saved in saved_buffers:
                buffer.copy_(saved)
        if torch.equal(random_state, torch.get_rng_state()):
            return outputs
    warnings.warn(
        "the outputs are not checked, because the model draws random numbers; "
        "call eval() to disable dropout",
        stacklevel=1,
    )
    return []


def serialize_program(program: Any) -> bytes:
    """Returns an archive whose bytes depend only on the graph and the weights."""
    program = copy.copy(program)
    program._example_inputs = None
    # Only registered container types can be serialized, and the importer needs none.
    program._module_call_graph = [copy.copy(entry) for entry in program.module_call_graph[:1]]
    signature = program._module_call_graph[0].signature = copy.copy(
        program._module_call_graph[0].signature
    )
    signature.in_spec = pytree.tree_structure(((0,) * signature.in_spec.num_leaves, {}))
    signature.out_spec = pytree.tree_structure((0,) * signature.out_spec.num_leaves)
    signature.forward_arg_names = [spec.arg.name for spec in get_user_input_specs(program)]
    nodes = [
        node
        for module in program.graph_module.modules()
        if isinstance(module, torch.fx.GraphModule)
        for node in module.graph.nodes
    ]
    saved_metadata = [node.meta for node in nodes]
    try:
        for node in nodes:
            node.meta = {key: node.meta[key] for key in METADATA_KEYS if key in node.meta}
        file = io.BytesIO()
        torch.export.save(program, file)
        return file.getvalue()
    finally:
        for node, metadata in zip(nodes, saved_metadata, strict=True):
            node.meta = metadata


def serialize_torch(model: Any, inputs: Any, computes_outputs: bool) -> SerializedModel:
    args, kwargs = pytree.tree_map_only(numpy.ndarray, torch.tensor, split_arguments(inputs))
    is_module = isinstance(model, torch.nn.Module)
    program = export_module(model, args, kwargs) if is_module else model
    contents = serialize_program(program)
    if not is_module and not args and not kwargs:
        if program.example_inputs is None:
            return SerializedModel(contents, ())
        args, kwargs = program.example_inputs
    arguments = get_graph_inputs(program, args, kwargs)
    if not computes_outputs:
        return SerializedModel(contents, arguments)
    outputs = run_eagerly(model if is_module else program.module(), args, kwargs)
    return SerializedModel(contents, arguments, outputs)
