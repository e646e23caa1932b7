//===- GeneratedWeights.cpp - Fills in elided weights ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Frontend/GeneratedWeights.h"

#include "bench/Analysis/DeferredResources.h"
#include "bench/Analysis/FloatRanges.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Dialect/Bench.h"
#include "bench/Runtime/Fill.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace bench;

/// Maps the name of each global of `module` to the first value that reads it.
static DenseMap<StringAttr, Value> findGlobalValues(ModuleOp module) {
  DenseMap<StringAttr, Value> values;
  for (const SymbolTable::SymbolUse &use : findSymbolUses(module))
    if (use.getUser()->getNumResults())
      values.try_emplace(use.getSymbolRef().getRootReference(),
                         use.getUser()->getResult(0));
  return values;
}

/// Returns random elements. `index` selects a stream of the generator.
static DeferredBytes deferGeneration(int64_t elementCount, Element element,
                                     FloatRange range, uint64_t seed,
                                     uint64_t index) {
  auto computeKey = [=] {
    return llvm::formatv("generated {0} {1} {2:e17} {3:e17} {4} {5}",
                         elementCount, std::bit_cast<uint32_t>(element),
                         range.low, range.high, seed, index)
        .str();
  };
  auto write = [=](char *data) {
    runtime::fillUniform(data, elementCount, element, range.low, range.high,
                         ~seed, index);
    return success();
  };
  return {elementCount * element.getByteSize(), computeKey, write};
}

FailureOr<int64_t> bench::generateMissingWeights(ModuleOp module,
                                                 uint64_t seed) {
  std::vector<std::pair<StringRef, DeferredBytes>> resources;
  DenseMap<StringAttr, Value> globalValues = findGlobalValues(module);
  SymbolTableCollection symbols;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    // Constants and globals have no operands, and it is slow to get the
    // attributes of an op as a dictionary.
    if (op->getNumOperands() > 0)
      return success();
    for (NamedAttribute attribute : op->getAttrDictionary()) {
      auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
      std::optional<Element> element =
          resource ? getElement(resource.getElementType()) : std::nullopt;
      if (!element)
        continue;
      uint64_t bytes = resource.getNumElements() * element->getByteSize();
      if (resource.getRawHandle().getBlob()) {
        const DeferredBytes *deferred = getDeferredBytes(resource);
        uint64_t size = deferred ? deferred->size : resource.getData().size();
        if (size == bytes)
          continue;
        return emitError(op->getLoc())
               << "the resource '" << resource.getRawHandle().getKey()
               << "' has " << size << " bytes, but " << resource.getType()
               << " needs " << bytes;
      }
      // 8-bit integers are quantized weights. Wider ones may be indices, so
      // they are 0 or 1.
      FloatRange range =
          element->bits == 8 ? FloatRange{-127, 127} : FloatRange{0, 1};
      Value value = op->getNumResults()
                        ? op->getResult(0)
                        : globalValues.lookup(op->getAttrOfType<StringAttr>(
                              SymbolTable::getSymbolAttrName()));
      if (value && element->isFloat())
        range = deriveFloatRange(value, symbols);
      DenseResourceElementsHandle handle =
          DenseResourceElementsHandle::getManagerInterface(module.getContext())
              .insert("generated");
      resources.emplace_back(
          handle.getKey(), deferGeneration(resource.getNumElements(), *element,
                                           range, seed, resources.size()));
      op->setAttr(attribute.getName(),
                  DenseResourceElementsAttr::get(resource.getType(), handle));
    }
    return success();
  });
  if (walk.wasInterrupted() ||
      failed(setResourceBytes(*module.getContext(), resources)))
    return failure();
  return std::ssize(resources);
}
