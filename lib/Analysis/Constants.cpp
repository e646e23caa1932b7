//===- Constants.cpp - The bytes of a constant ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/Constants.h"

#include "bench/Support/Cache.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

std::optional<bench::ConstantBytes> bench::getConstantBytes(Attribute value) {
  auto elements = dyn_cast_if_present<ElementsAttr>(value);
  if (!elements || !elements.getElementType().isIntOrFloat())
    return std::nullopt;
  unsigned bits = elements.getElementType().getIntOrFloatBitWidth();
  // A narrow float occupies one byte.
  if (elements.getElementType().isFloat())
    bits = std::max(bits, 8U);
  if (bits < 8 || !llvm::isPowerOf2_32(bits))
    return std::nullopt;

  ConstantBytes bytes{{}, false, bits / 8, 0};
  bytes.totalBytes = llvm::SaturatingMultiply<uint64_t>(
      elements.getNumElements(), bytes.elementBytes);
  if (auto dense = dyn_cast<DenseElementsAttr>(value)) {
    bytes.data = dense.getRawData();
    bytes.isSplat = dense.isSplat();
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    bytes.data = resource.getData();
    bytes.deferred = getDeferredBytes(value);
  }
  uint64_t size = bytes.deferred ? bytes.deferred->size : bytes.data.size();
  if (!bytes.isSplat && size != bytes.totalBytes)
    return std::nullopt;
  return bytes;
}

std::string bench::ConstantBytes::computeKey() const {
  return deferred ? deferred->computeKey()
                  : computeHash({data.data(), data.size()});
}

std::shared_ptr<const char> bench::ConstantBytes::getOrComputeData() const {
  // An attribute owns `data`, so that pointer has no owner.
  return deferred ? deferred->compute()
                  : std::shared_ptr<const char>(std::shared_ptr<void>(),
                                                data.data());
}
