//===- Memory.cpp - Copies and fills that lowered code calls --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Runtime/ABI.h"
#include "core/Layout.h"
#include "support/UnrankedMemRef.h"

#if __STDC_HOSTED__
#include <sys/mman.h>
#endif

using namespace bench::runtime;

static void copySlice(uint32_t dim, const Layout &from, const char *source,
                      const Layout &to, char *target, int64_t elementBytes) {
  if (dim == from.rank) {
    __builtin_memcpy(target, source, elementBytes);
    return;
  }
  for (int64_t i = 0; i < from.sizes[dim]; ++i)
    copySlice(dim + 1, from, source + (i * from.strides[dim] * elementBytes),
              to, target + (i * to.strides[dim] * elementBytes), elementBytes);
}

/// MLIR lowers a `memref.copy` of strided buffers to a call of this function.
extern "C" void memrefCopy(int64_t elementBytes, const UnrankedMemRef *source,
                           const UnrankedMemRef *target) {
  Layout from = source->getLayout();
  Layout to = target->getLayout();
  copySlice(0, from, source->descriptor->data + (from.offset * elementBytes),
            to, target->descriptor->data + (to.offset * elementBytes),
            elementBytes);
}

void bench_repeat_pattern(char *data, uint64_t patternBytes, uint64_t bytes) {
#if __STDC_HOSTED__
  // The advice only replaces the page faults with one system call.
  constexpr uint64_t kMaxPageBytes = 64 << 10;
  uint64_t skippedBytes = -reinterpret_cast<uintptr_t>(data) % kMaxPageBytes;
  if (bytes > skippedBytes + kMaxPageBytes)
    madvise(data + skippedBytes, bytes - skippedBytes, MADV_POPULATE_WRITE);
#endif
  // Double the pattern while it stays in the first-level cache.
  uint64_t chunk = patternBytes;
  for (uint64_t filledBytes = patternBytes; filledBytes < bytes;
       filledBytes += chunk) {
    if (filledBytes <= 16384)
      chunk = filledBytes;
    __builtin_memcpy(data + filledBytes, data,
                     chunk < bytes - filledBytes ? chunk : bytes - filledBytes);
  }
}
