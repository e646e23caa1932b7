//===- StoredBlobs.h - Reads the blobs that a user names --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_STOREDBLOBS_H
#define BENCH_LIB_DRIVER_STOREDBLOBS_H

#include "bench/Driver/Driver.h"

namespace bench {

/// Owns blobs and their decoded results, which point into `buffers`.
struct StoredBlobs {
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  Results results;
};

/// Reads the files at `paths`, each of which holds blobs or a serial log.
/// Several blobs are merged into one suite.
llvm::Expected<StoredBlobs> readStoredBlobs(SourceManager &sources,
                                            llvm::ArrayRef<std::string> paths);

} // namespace bench

#endif // BENCH_LIB_DRIVER_STOREDBLOBS_H
