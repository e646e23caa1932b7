//===- PeakKernels.h - The microbenchmarks of a CPU's peaks -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_PLATFORM_POSIX_PEAKKERNELS_H
#define BENCH_RUNTIME_PLATFORM_POSIX_PEAKKERNELS_H

#include <cstdint>

namespace bench::runtime {

/// Independent chains of vector multiply-adds.
struct ArithmeticKernel {
  /// The name of an `Arithmetic`.
  const char *name;
  /// The mask of the CPU features that `run` requires.
  uint64_t features;
  uint64_t elementBytes;
  /// The total size of the vectors that one step multiplies.
  uint64_t bytesPerStep;
  /// Loads each register from the 64 bytes at `operand`, and advances each
  /// chain `stepCount` times, which must be positive.
  void (*run)(const char *operand, uint64_t stepCount);
};

/// Passes over memory with vectors of one width. Each `stepCount` must be
/// positive, and each address aligned to `vectorBytes`.
struct MemoryKernels {
  uint64_t features;
  uint64_t vectorBytes;
  /// Each step loads four vectors that are `streamStride` bytes apart, and adds
  /// `stepStride` to `data`.
  void (*read)(const char *data, uint64_t streamStride, uint64_t stepStride,
               uint64_t stepCount);
  /// Each step adds the next four vectors of `left` and `right` into `sums`.
  void (*add)(const char *left, const char *right, char *sums,
              uint64_t stepCount);
};

/// Returns the fastest kernel for the type `name` that needs only `features`,
/// or null if they have no vector multiplication of that type.
const ArithmeticKernel *findArithmeticKernel(const char *name,
                                             uint64_t features);

/// Returns the widest kernels that need only `features`.
const MemoryKernels &findMemoryKernels(uint64_t features);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_PLATFORM_POSIX_PEAKKERNELS_H
