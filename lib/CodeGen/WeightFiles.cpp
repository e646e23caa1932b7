//===- WeightFiles.cpp - Stores weights apart from code -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/WeightFiles.h"

#include "bench/Support/OutputFile.h"
#include "bench/Support/TempFile.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <sys/stat.h>

using namespace llvm;
using namespace bench;

std::string bench::getWeightFilePath(StringRef libraryPath, StringRef name) {
  return (sys::path::parent_path(libraryPath) + "/" + name).str();
}

/// Sets the checksum of `weight`, and creates its file.
static LogicalResult storeWeightFile(mlir::MLIRContext &context, Weight &weight,
                                     StringRef libraryPath, Cache &cache) {
  auto findFile = [&] {
    std::string path = getWeightFilePath(libraryPath, weight.checksum);
    return !weight.checksum.empty() &&
           (sys::fs::exists(path) || cache.loadFile(weight.checksum, path));
  };
  const ConstantBytes &bytes = weight.bytes;
  bool usesKey = bytes.deferred && cache.isEnabled();
  std::string key = usesKey ? bytes.computeKey() : "";
  if (usesKey)
    weight.checksum = cache.load("weight " + key).value_or("");
  if (findFile())
    return success();

  std::shared_ptr<const char> data = bytes.getOrComputeData();
  if (!data)
    return failure();
  StringRef contents(data.get(), bytes.totalBytes);
  weight.checksum = computeHash(contents);
  // The key changes if the model's file was modified in the meantime.
  if (usesKey && key == bytes.computeKey())
    cache.store("weight " + key, weight.checksum);
  if (findFile())
    return success();
  std::string path = getWeightFilePath(libraryPath, weight.checksum);
  if (std::error_code code = writeAtomically(path, contents, S_IRUSR | S_IWUSR))
    return mlir::emitError(mlir::UnknownLoc::get(&context))
           << toString(makeOutputError(path, code.message()));
  cache.storeFile(path, contents, weight.checksum);
  return success();
}

LogicalResult bench::storeWeights(mlir::MLIRContext &context,
                                  MutableArrayRef<Weight> weights,
                                  StringRef libraryPath, Cache &cache) {
  return mlir::failableParallelForEach(&context, weights, [&](Weight &weight) {
    if (weight.hasOwnFile())
      return storeWeightFile(context, weight, libraryPath, cache);
    const ConstantBytes &bytes = weight.bytes;
    weight.inlineData = bytes.getOrComputeData();
    if (!weight.inlineData)
      return failure();
    weight.checksum =
        computeHash({weight.inlineData.get(),
                     bytes.isSplat ? bytes.data.size() : bytes.totalBytes});
    return success();
  });
}
