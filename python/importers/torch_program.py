# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Imports a .pt2 archive, which torch.export.save writes, with torch-mlir."""

import json
import re
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import torch.version
from layers import format_module_path
from torch._export.serde import serialize
from torch.export.graph_signature import ConstantArgument, InputKind, OutputKind
from torch.utils import _pytree as pytree
from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import fx_decomp_util, fx_importer
from weights import MIN_ELEMENT_COUNT, WeightFile

TORCH_DIRECTORY_PATTERN = re.compile(r"(^|/)torch/(nn|_\w+|fx|utils|export)/")


class WeightHooks(fx_importer.FxImporterHooks):  # type: ignore[misc]
    """Writes the large tensors to a file. torch-mlir would convert each to a Python list."""

    def __init__(self, weight_file: WeightFile):
        self._weight_file = weight_file
        # The key is a tensor's memory and layout. The value keeps that memory allocated.
        self._literals: dict[tuple[Any, ...], tuple[Any, Any]] = {}

    def resolve_literal(self, importer: Any, literal: Any, info: Any = None) -> Any:
        if not isinstance(literal, torch.Tensor) or literal.numel() < MIN_ELEMENT_COUNT:
            return None
        key = (importer._b, literal.data_ptr(), literal.dtype, literal.shape, literal.stride())
        if key not in self._literals:
            elements = literal.detach().cpu().contiguous().flatten()
            value = self._weight_file.add_literal(
                ir,
                elements.view(torch.uint8).numpy(),
                fx_importer.create_mlir_tensor_type(literal),
                importer._cc.tensor_to_vtensor_type(literal),
            )
            self._literals[key] = (value, literal)
        return self._literals[key][0]


def get_node_location(cache: Any, node: Any) -> Any:
    """Returns the path of the node's module, around the innermost line of the model's code."""
    frames = re.findall(r'File "([^"]+)", line (\d+)', node.meta.get("stack_trace") or "")
    location = ir.Location.unknown(cache._c)
    for file, line in frames:
        if not TORCH_DIRECTORY_PATTERN.search(file):
            location = ir.Location.file(file, int(line), 1, context=cache._c)
    paths = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values()]
    # PyTorch gives a placeholder path to the nodes that its own passes create.
    if not paths or not paths[-1] or paths[-1].startswith("_empty_nn_module_stack"):
        return location
    return ir.Location.name(format_module_path(paths[-1]), location, context=cache._c)


def load_program(path: Path) -> Any:
    """Loads a program without the libraries that define its input and output containers."""

    def load_tree_spec(text: str) -> Any:
        # Each container but a dict becomes a tuple. The type of a leaf is null.
        def build_tree(spec: Any) -> Any:
            children = tuple(map(build_tree, spec["children_spec"]))
            if spec["type"] == "builtins.dict":
                return dict(zip(json.loads(spec["context"]), children, strict=True))
            return children if spec["type"] else 0

        return pytree.tree_structure(build_tree(json.loads(text)[1]))

    with patch.object(serialize, "treespec_loads", load_tree_spec), path.open("rb") as file:
        return torch.export.load(file)


def simplify_signature(program: Any) -> list[str]:
    """Leaves only tensors and numbers in the graph's signature, and returns the input names.

    The user's outputs come first. The new values of mutated buffers and inputs follow them.
    """
    signature, graph = program.graph_signature, program.graph
    names = []
    for spec, node in zip(signature.input_specs, graph.find_nodes(op="placeholder"), strict=True):
        if isinstance(spec.arg, ConstantArgument):
            node.replace_all_uses_with(spec.arg.value)
            graph.erase_node(node)
        elif spec.kind == InputKind.USER_INPUT:
            names.append(node.name)
        elif spec.kind == InputKind.BUFFER and not spec.persistent:
            # torch-mlir looks for buffers only in the state dict.
            program.state_dict[spec.target] = program.constants[spec.target]
    output = graph.output_node()
    pairs = sorted(
        zip(signature.output_specs, output.args[0], strict=True),
        key=lambda pair: pair[0].kind != OutputKind.USER_OUTPUT,
    )
    output.args = (tuple(node for _, node in pairs if isinstance(node, torch.fx.Node)),)
    return names


def alias_constants_in_lists(program: Any) -> None:
    """Passes each parameter or buffer in a list, as in `x[:, self.index]`, through an alias.

    torch-mlir cannot import a list that has a constant tensor.
    """
    graph = program.graph
    placeholders = graph.find_nodes(op="placeholder")
    for spec, node in zip(program.graph_signature.input_specs, placeholders, strict=True):
        for user in list(node.users) if spec.kind != InputKind.USER_INPUT else []:
            if any(
                isinstance(argument, list | tuple) and node in argument for argument in user.args
            ):
                with graph.inserting_before(user):
                    alias = graph.call_function(torch.ops.aten.alias.default, (node,))
                alias.meta = {**user.meta, "val": node.meta["val"]}
                alias.meta.pop("tensor_meta", None)
                user.replace_input_with(node, alias)


def import_pt2(path: Path, weight_file: WeightFile) -> tuple[Any, list[str]]:
    """Returns the module, and the other files that it depends on."""
    program = load_program(path).run_decompositions(fx_decomp_util.get_decomposition_table())
    alias_constants_in_lists(program)
    names = simplify_signature(program)
    context = ir.Context()
    torch_dialect.register_dialect(context)
    importer = fx_importer.FxImporter(context=context, hooks=WeightHooks(weight_file))
    with patch.object(fx_importer.ContextCache, "get_node_location", get_node_location):
        function = importer.import_frozen_program(program)
    for argument, name in zip(function.arguments, names, strict=True):
        argument.set_location(ir.Location.name(name, context=context))
    return importer.module, [torch.version.__file__, fx_importer.__file__]
