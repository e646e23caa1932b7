# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Imports an ONNX model with torch-mlir's importer, or with IREE's copy of it."""

import ast
import contextlib
import importlib.util
import math
import mmap
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
import onnx.version
from layers import format_module_path
from weights import MIN_ELEMENT_COUNT, WeightFile

# torch-mlir lacks the lowerings of many ops in earlier opsets.
MIN_OPSET_VERSION = 17
# ONNX stores these types as MLIR does. Booleans and packed types go through the converter.
BYTE_ALIGNED_TYPES = {
    getattr(onnx.TensorProto, name)
    for name in ("FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16", "INT8", "UINT8", "INT32", "INT64")
}


def walk_graphs(graph: Any) -> Iterator[Any]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from walk_graphs(attribute.g)


def walk_tensors(graph: Any) -> Iterator[Any]:
    for nested in walk_graphs(graph):
        yield from nested.initializer
        for node in nested.node:
            yield from (attribute.t for attribute in node.attribute if attribute.HasField("t"))


def get_layer_name(node: Any) -> str:
    """Returns the node's name, or the path of its module if PyTorch's exporter recorded one."""
    for entry in node.metadata_props:
        if entry.key == "pkg.torch.onnx.name_scopes":
            # The list has the path of each enclosing module, and then the name of the op.
            paths = ast.literal_eval(entry.value)[:-1]
            return format_module_path(paths[-1]) if paths else ""
    return str(node.name)


class ExternalData:
    """Maps the files that hold a model's tensors."""

    def __init__(self, directory: Path):
        self._directory = directory
        self.files: dict[str, memoryview] = {}

    def read_tensor(self, tensor: Any) -> memoryview:
        fields = {entry.key: entry.value for entry in tensor.external_data}
        location = fields["location"]
        if Path(location).is_absolute() or ".." in Path(location).parts:
            raise ValueError(f"the external data '{location}' is outside the model's directory")
        if location not in self.files:
            with (self._directory / location).open("rb") as file:
                self.files[location] = memoryview(
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                )
        data = self.files[location][int(fields.get("offset", 0)) :]
        length = int(fields.get("length", len(data)))
        if length > len(data):
            raise ValueError(f"the external data '{location}' ends within tensor '{tensor.name}'")
        return data[:length]


def detach_weights(graph: Any, external_data: ExternalData) -> dict[str, Any]:
    """Replaces the large initializers with graph inputs, and returns their data by name.

    Version conversion and shape inference copy the model, and are limited to 2 GiB.
    """
    weights: dict[str, Any] = {}
    input_names = {value.name for value in graph.input}
    for index in reversed(range(len(graph.initializer))):
        tensor = graph.initializer[index]
        element_count = math.prod(tensor.dims)
        if element_count < MIN_ELEMENT_COUNT or tensor.data_type not in BYTE_ALIGNED_TYPES:
            continue
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            size = element_count * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            data: Any = external_data.read_tensor(tensor)[:size]
        else:
            data = tensor.raw_data or onnx.numpy_helper.to_array(tensor).tobytes()
        weights[tensor.name] = data
        value = onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        if tensor.name in input_names:
            next(old for old in graph.input if old.name == tensor.name).CopyFrom(value)
        else:
            graph.input.append(value)
        del graph.initializer[index]
    for tensor in walk_tensors(graph):
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = bytes(external_data.read_tensor(tensor))
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")
    return weights


def normalize_model(model: Any) -> Any:
    """Returns `model` without local functions, in a recent opset, and with inferred shapes."""
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    for graph in walk_graphs(model.graph):
        for node in graph.node:
            node.name = get_layer_name(node)
    if any(not opset.domain and opset.version < MIN_OPSET_VERSION for opset in model.opset_import):
        # ONNX cannot convert every op, and torch-mlir may support the original.
        with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
            model = onnx.version_converter.convert_version(model, MIN_OPSET_VERSION)
    # The graph's name becomes that of the function, and so part of the names of symbols.
    if not re.fullmatch(r"[A-Za-z_]\w*", model.graph.name, re.ASCII):
        model.graph.name = "main"
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def import_onnx(path: Path, data_directory: Path, weight_file: WeightFile) -> tuple[Any, list[str]]:
    """Returns the module, and the other files that it depends on."""
    has_only_iree = importlib.util.find_spec("iree") and not importlib.util.find_spec("torch_mlir")
    package = "iree.compiler" if has_only_iree else "torch_mlir"
    ir = import_module(f"{package}.ir")
    importer = import_module(f"{package}.extras.onnx_importer")
    context = ir.Context()
    if not has_only_iree:
        import_module("torch_mlir.dialects.torch").register_dialect(context)

    model = onnx.load_model_from_string(path.read_bytes())
    external_data = ExternalData(data_directory)
    weights = detach_weights(model.graph, external_data)
    model = normalize_model(model)

    info = importer.ModelInfo(model)
    weight_types = {name: info.main_graph.input_map.pop(name).type for name in weights}
    module = info.create_module(context=context)
    nodes = importer.NodeImporter.define_function(info.main_graph, module.operation)
    with context, ir.Location.unknown(), ir.InsertionPoint(nodes._b):
        for name, data in reversed(weights.items()):
            tensor_type = weight_types[name].tensor_type
            shape = [dim.dim_value for dim in tensor_type.shape.dim]
            element_type = nodes._cc.tensor_element_type(tensor_type.elem_type)
            nodes._nv_map[name] = weight_file.add_literal(
                ir,
                data,
                ir.RankedTensorType.get(shape, element_type),
                nodes._cc.type_proto_to_type(weight_types[name]),
            )
        nodes._p.attributes["res_attrs"] = ir.ArrayAttr.get(
            [
                ir.DictAttr.get({"onnx.name": ir.StringAttr.get(value.name)})
                for value in model.graph.output
            ]
        )
    nodes.import_all()
    return module, [*external_data.files, str(onnx.version.__file__), str(importer.__file__)]
