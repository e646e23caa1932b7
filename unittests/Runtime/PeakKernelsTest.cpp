//===- PeakKernelsTest.cpp - The microbenchmarks of a CPU's peaks ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "platform/posix/PeakKernels.h"
#include "bench/Runtime/Host.h"

#include <cstring>
#include <gtest/gtest.h>

using namespace bench::runtime;

/// Returns the host's features, and each subset that lacks all the later ones.
static std::vector<uint64_t> getFeatureSubsets() {
  uint64_t features = getHostInfo().features;
  std::vector<uint64_t> subsets;
  for (uint64_t mask = UINT64_MAX; mask != 0; mask >>= 1)
    subsets.push_back(features & (mask >> 1));
  return subsets;
}

TEST(PeakKernels, UseOnlyTheGivenFeatures) {
  alignas(64) char operand[64];
  std::memset(operand, 63, sizeof(operand));
  for (uint64_t features : getFeatureSubsets()) {
    ASSERT_NE(findArithmeticKernel("f32", features), nullptr);
    for (const char *name : {"f64", "f32", "f16", "bf16", "i32", "i16", "i8"}) {
      const ArithmeticKernel *kernel = findArithmeticKernel(name, features);
      if (!kernel)
        continue;
      EXPECT_STREQ(kernel->name, name);
      EXPECT_EQ(kernel->features & ~features, 0U) << name;
      kernel->run(operand, 3);
    }
  }
}

TEST(PeakKernels, AddWritesExactlyTheCountedBytes) {
  for (uint64_t features : getFeatureSubsets()) {
    const MemoryKernels &kernels = findMemoryKernels(features);
    alignas(64) char left[1024], right[1024], sums[1024] = {};
    std::memset(left, 1, sizeof(left));
    std::memset(right, 2, sizeof(right));
    kernels.add(left, right, sums, /*stepCount=*/3);
    std::string expected(3 * 4 * kernels.vectorBytes, 3);
    expected.resize(sizeof(sums));
    EXPECT_EQ(std::string(sums, sizeof(sums)), expected);
  }
}
