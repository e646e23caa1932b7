//===- StoredBlobs.cpp - Reads the blobs that a user names ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "StoredBlobs.h"

#include "bench/Comparison/Suite.h"
#include "bench/Results/BlobReader.h"

using namespace llvm;
using namespace bench;

/// Splits `bytes` before each file header that follows a complete record.
static std::vector<StringRef> splitConcatenatedBlobs(StringRef bytes) {
  const blob::FileHeader header;
  StringRef magic(header.magic, sizeof(header.magic));
  std::vector<StringRef> blobs;
  while (bytes.starts_with(magic)) {
    StringRef remaining = bytes.substr(sizeof(header));
    for (Record record = {}; !consumeRecord(remaining, record);)
      continue;
    if (!remaining.starts_with(magic))
      break;
    blobs.push_back(bytes.drop_back(remaining.size()));
    bytes = remaining;
  }
  blobs.push_back(bytes);
  return blobs;
}

/// Reads a blob, or extracts one from a serial log into `stored.buffers`.
static Expected<Results> readBlobOrLog(StringRef contents,
                                       StoredBlobs &stored) {
  Expected<Results> results = readBlob(contents);
  bool isIntact = results && results->decodeError.empty();
  std::string extracted = isIntact ? "" : extractFromLog(contents);
  if (extracted.empty() || extracted == contents)
    return results;
  consumeError(results.takeError());
  stored.buffers.push_back(MemoryBuffer::getMemBufferCopy(extracted));
  return readBlob(stored.buffers.back()->getBuffer());
}

Expected<StoredBlobs> bench::readStoredBlobs(SourceManager &sources,
                                             ArrayRef<std::string> paths) {
  StoredBlobs stored;
  std::vector<NamedResults> blobs;
  for (const std::string &path : paths) {
    auto file = sources.read(path);
    if (!file)
      return createFileError(path, file.getError());
    StringRef contents =
        stored.buffers.emplace_back(std::move(*file))->getBuffer();
    for (StringRef bytes : splitConcatenatedBlobs(contents)) {
      Expected<Results> results = readBlobOrLog(bytes, stored);
      if (!results)
        return createFileError(path, results.takeError());
      blobs.push_back({path, std::move(*results)});
    }
  }
  if (blobs.size() == 1)
    stored.results = std::move(blobs.front().results);
  else if (Error error = mergeBlobs(std::move(blobs)).moveInto(stored.results))
    return error;
  return stored;
}
