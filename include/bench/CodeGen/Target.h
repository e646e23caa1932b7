//===- Target.h - The CPU that code is compiled for -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_CODEGEN_TARGET_H
#define BENCH_CODEGEN_TARGET_H

#include "bench/CodeGen/TargetSpec.h"

#include <memory>

namespace llvm {
class MCSubtargetInfo;
class TargetMachine;
} // namespace llvm

namespace bench {

/// Returns the features of `info` as a mask of `getFeatureNames`.
uint64_t getFeatureMask(const llvm::MCSubtargetInfo &info);

class Target {
public:
  static llvm::Expected<Target> get(const TargetSpec &spec);

  /// Creates a target machine. Threads that generate code cannot share one.
  std::unique_ptr<llvm::TargetMachine> createMachine() const;

  /// Returns every property that generated code depends on, as a cache key.
  std::string getCacheKey() const;
  /// Returns true if the CPU has all of `features`, as in `+avx2`.
  bool hasFeatures(llvm::StringRef features) const;

  /// Returns the CPU's features as a mask of `getFeatureNames`.
  uint64_t getFeatureMask() const { return bench::getFeatureMask(*info); }

  /// Returns true if the CPU has an instruction that rounds to bf16.
  bool hasBFloatConversion() const;

  /// Returns true if the CPU has vectors whose length is a multiple of
  /// `vscale`.
  bool hasScalableVectors() const;

  const std::string &getCpu() const { return cpu; }
  const std::string &getTriple() const { return triple; }
  unsigned getVectorBits() const { return vectorBits; }
  unsigned getVectorRegisters() const { return vectorRegisters; }

  /// Returns the size of the L2 cache, the largest that is private to a core.
  unsigned getCacheBytes() const { return cacheBytes; }

private:
  std::string triple;
  std::string cpu;
  std::string features;
  std::shared_ptr<const llvm::MCSubtargetInfo> info;
  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  unsigned cacheBytes = 256 << 10;
};

} // namespace bench

#endif // BENCH_CODEGEN_TARGET_H
