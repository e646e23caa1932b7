//===- ImportedWeights.cpp - The weights of an imported model -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ImportedWeights.h"

#include "SourceScanner.h"
#include "bench/Frontend/OptTool.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

using namespace mlir;
using namespace bench;

namespace {
/// Holds the path of a temporary file, and removes the file when it is
/// destroyed. A child process receives only the path, not a copy of the
/// weights.
class TempFilePathBuffer : public llvm::MemoryBuffer {
public:
  explicit TempFilePathBuffer(TempFile tempFile) : file(std::move(tempFile)) {
    StringRef path = file.getPath();
    init(path.begin(), path.end(), /*RequiresNullTerminator=*/true);
  }
  BufferKind getBufferKind() const override { return MemoryBuffer_Malloc; }

private:
  TempFile file;
};
} // namespace

void bench::setImportedWeights(const FrontendOptions &options, TempFile file) {
  options.sources->addStream(
      getImportedWeightsStreamName(options),
      std::make_unique<TempFilePathBuffer>(std::move(file)));
}

/// Returns the weights, or null if the model has not been imported with any.
static llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>>
mapImportedWeights(const FrontendOptions &options) {
  const auto &streams = options.sources->getStreams();
  auto stream = streams.find(getImportedWeightsStreamName(options));
  if (stream == streams.end())
    return nullptr;
  StringRef path = stream->second->getBuffer();
  auto file = llvm::MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
      /*IsVolatile=*/false, llvm::Align(alignof(std::max_align_t)));
  if (!file)
    return llvm::createFileError(path, file.getError());
  return std::shared_ptr(std::move(*file));
}

/// Returns the part of `weights` that the resource `key` names, if it names
/// one.
static std::optional<StringRef> findWeight(StringRef weights, StringRef key) {
  size_t offset = 0;
  size_t size = 0;
  if (!key.consume_front("bench_weight_") || key.consumeInteger(10, offset) ||
      !key.consume_front("_") || key.consumeInteger(10, size))
    return std::nullopt;
  // `generateMissingWeights` reports a blob that is shorter than its type.
  return weights.substr(offset, size);
}

llvm::Error bench::attachImportedWeights(const FrontendOptions &options,
                                         MLIRContext &context) {
  auto weights = mapImportedWeights(options);
  if (!weights || !*weights)
    return weights.takeError();
  DialectResourceBlobManager &manager =
      DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  std::vector<StringRef> keys;
  manager.getBlobMap(
      [&](const auto &entries) { llvm::append_range(keys, entries.keys()); });
  for (StringRef key : keys)
    if (std::optional<StringRef> data =
            findWeight((*weights)->getBuffer(), key))
      manager.update(key, {ArrayRef(data->data(), data->size()),
                           alignof(std::max_align_t),
                           [owner = *weights](void *, size_t, size_t) {},
                           /*dataIsMutable=*/false});
  return llvm::Error::success();
}

llvm::Expected<std::string>
bench::printWithWeights(const FrontendOptions &options) {
  auto weights = mapImportedWeights(options);
  if (!weights)
    return weights.takeError();
  StringRef module = options.sources->getStreams()
                         .at(getOptToolStreamName(options))
                         ->getBuffer();
  std::string text =
      module.str() + "\n{-#\n  dialect_resources: {\n    builtin: {";
  llvm::StringSet<> keys;
  llvm::ListSeparator separator(",");
  while (!module.empty()) {
    StringRef key = consumeSourceToken(module);
    std::optional<StringRef> data = findWeight((*weights)->getBuffer(), key);
    if (!data || !keys.insert(key).second)
      continue;
    // The first four bytes of a blob give its alignment.
    text += (StringRef(separator) + "\n      " + key + ": \"0x10000000").str();
    text += llvm::toHex(*data) + '"';
  }
  return std::move(text) + "\n    }\n  }\n#-}\n";
}
