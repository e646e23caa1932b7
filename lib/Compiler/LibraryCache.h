//===- LibraryCache.h - Caches whole compilations ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_LIBRARYCACHE_H
#define BENCH_LIB_COMPILER_LIBRARYCACHE_H

#include "bench/Compiler/Compiler.h"
#include "bench/Support/Cache.h"
#include "llvm/ADT/StringMap.h"

namespace bench {

/// Hashes the contents of files, and reads a file again only if it may have
/// changed.
class FileHasher {
public:
  explicit FileHasher(SourceManager &sources) : sources(sources) {}

  /// Returns the hash of the file at `path`; empty if it cannot be read.
  std::string getHash(llvm::StringRef path);

private:
  struct Entry {
    std::string version;
    std::string hash;
  };

  SourceManager &sources;
  llvm::StringMap<Entry> entries;
};

/// Caches kernel libraries by their options and the contents of their sources
/// and inputs. It does not cache a library that depends on a plugin, a shared
/// library or `--pass-pipeline`.
class LibraryCache {
public:
  LibraryCache(const CompileOptions &options, Cache &cache);

  /// On a hit, writes the library to `path` and returns its result.
  std::optional<CompileResult> load(llvm::StringRef path) const;
  void store(const CompileResult &result, llvm::StringRef path);

  const std::string &getKey() const { return key; }

private:
  const CompileOptions &options;
  Cache &cache;
  FileHasher hasher;
  /// The key, or empty if the library cannot be cached.
  std::string key;
};

} // namespace bench

#endif // BENCH_LIB_COMPILER_LIBRARYCACHE_H
