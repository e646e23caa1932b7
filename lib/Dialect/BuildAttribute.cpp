//===- BuildAttribute.cpp - Library metadata as a module attribute --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench.build` carries `LibraryMetadata` from one pass to the next, also
// through printed IR. It has the structure of that type's JSON, with a unit
// attribute for null, so the Metadata library alone defines its keys.
//
//===----------------------------------------------------------------------===//

#include "bench/Dialect/Bench.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace bench;
namespace json = llvm::json;

static json::Value convertToJson(Attribute attribute) {
  if (auto text = dyn_cast<StringAttr>(attribute))
    return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
  if (auto flag = dyn_cast<BoolAttr>(attribute))
    return flag.getValue();
  if (auto number = dyn_cast<IntegerAttr>(attribute))
    return number.getValue().trySExtValue();
  if (auto number = dyn_cast<FloatAttr>(attribute))
    return number.getValueAsDouble();
  if (auto array = dyn_cast<ArrayAttr>(attribute)) {
    // The constructor from a range would copy each element deeply.
    json::Array elements;
    elements.reserve(array.size());
    for (Attribute element : array)
      elements.push_back(convertToJson(element));
    return elements;
  }
  auto dictionary = dyn_cast<DictionaryAttr>(attribute);
  if (!dictionary)
    return nullptr;
  json::Object object;
  for (NamedAttribute entry : dictionary)
    object[entry.getName().str()] = convertToJson(entry.getValue());
  return object;
}

static Attribute convertToAttribute(Builder &builder,
                                    const json::Value &value) {
  if (std::optional<StringRef> text = value.getAsString())
    return builder.getStringAttr(*text);
  if (std::optional<bool> flag = value.getAsBoolean())
    return builder.getBoolAttr(*flag);
  // `getAsInteger` also accepts an integral double, but `getAsUINT64` does not.
  if (std::optional<int64_t> number = value.getAsInteger();
      number && (*number < 0 || value.getAsUINT64()))
    return builder.getI64IntegerAttr(*number);
  if (std::optional<double> number = value.getAsNumber())
    return builder.getF64FloatAttr(*number);
  if (const json::Array *array = value.getAsArray())
    return builder.getArrayAttr(
        llvm::map_to_vector(*array, [&](const json::Value &element) {
          return convertToAttribute(builder, element);
        }));
  const json::Object *object = value.getAsObject();
  if (!object)
    return builder.getUnitAttr();
  NamedAttrList entries;
  for (const auto &entry : *object)
    entries.append(entry.first, convertToAttribute(builder, entry.second));
  return entries.getDictionary(builder.getContext());
}

static llvm::Error parseMetadata(Attribute value, LibraryMetadata &metadata) {
  json::Path::Root root(kBuildAttr);
  if (value && !fromJSON(convertToJson(value), metadata, root))
    return root.getError();
  return llvm::Error::success();
}

LogicalResult bench::verifyMetadata(Operation *op, Attribute value) {
  LibraryMetadata metadata;
  if (llvm::Error error = parseMetadata(value, metadata))
    return op->emitError() << "invalid metadata: "
                           << toString(std::move(error));
  return success();
}

LibraryMetadata bench::readMetadata(ModuleOp module) {
  LibraryMetadata metadata;
  // The verifier rejects an attribute that does not parse.
  llvm::cantFail(parseMetadata(module->getAttr(kBuildAttr), metadata));
  return metadata;
}

void bench::writeMetadata(ModuleOp module, const LibraryMetadata &metadata) {
  Builder builder(module);
  module->setAttr(kBuildAttr, convertToAttribute(builder, toJSON(metadata)));
}
