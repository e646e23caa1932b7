//===- Cache.h - A persistent content-addressed cache -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An entry is one file that is named by the hash of its key and created by an
// atomic rename, so concurrent commands need no lock. An entry that is corrupt
// or cannot be read is a miss, and a failed write is ignored.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_SUPPORT_CACHE_H
#define BENCH_SUPPORT_CACHE_H

#include "llvm/ADT/StringRef.h"

#include <atomic>
#include <optional>
#include <string>

namespace bench {

/// Returns a 128-bit hash of `bytes` in hexadecimal.
std::string computeHash(llvm::StringRef bytes);

class Cache {
public:
  /// Every key implicitly includes `keyPrefix`, and the identity of this
  /// executable and of the shared libraries that it has loaded so far.
  Cache(bool isEnabled, llvm::StringRef keyPrefix);
  /// Removes expired entries, and then the least recently used ones down to the
  /// size limit.
  ~Cache();

  bool isEnabled() const { return !directory.empty(); }

  std::optional<std::string> load(llvm::StringRef key) const;
  void store(llvm::StringRef key, llvm::StringRef bytes);

  /// Stores the file at `path`, which must not be modified afterwards because
  /// it may be hard-linked. Returns the checksum to pass to `loadFile`.
  std::optional<std::string> storeFile(llvm::StringRef path);
  /// Does the same for a file whose `contents` and `checksum` are known.
  bool storeFile(llvm::StringRef path, llvm::StringRef contents,
                 llvm::StringRef checksum);
  /// Replaces the file at `path` with the stored file that has `checksum`.
  /// Returns false on a miss.
  bool loadFile(llvm::StringRef checksum, llvm::StringRef path) const;

private:
  std::string getPath(llvm::StringRef key) const;

  std::string directory;
  std::string identity;
  uint64_t limitBytes = 0;
  std::atomic<uint64_t> addedBytes = 0;
};

} // namespace bench

#endif // BENCH_SUPPORT_CACHE_H
