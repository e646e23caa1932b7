//===- Inspection.h - The records of untimed inspections --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A code address in these records is a virtual address in the kernel library's
// ELF file, so it does not depend on where the library was loaded.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_INSPECTION_H
#define BENCH_RUNTIME_INSPECTION_H

#include <stdint.h>

namespace bench {

/// A run of whole instructions that neither branch nor depend on their address,
/// so that the runner can move them to a trampoline.
struct PatchSite {
  static constexpr uint64_t kMaxSize = 32;

  uint64_t address;
  uint64_t size;
};

namespace blob {

/// The header of a `Profile` record. The `ProfileSample` entries follow.
struct Profile {
  /// The core's clock rate in hertz, measured right after the last sample.
  double clockRate;
};

enum ProfileSampleFlags : uint64_t {
  kIsMainThread = 1,
  /// The thread was in a function outside the library, and `address` is inside
  /// the call instruction that led there.
  kIsInCallee = 2,
};

struct ProfileSample {
  static constexpr unsigned kRegisterCount = 32;

  /// The program counter, or 0 if the library has no frame on the stack.
  uint64_t address;
  /// The id of the node that started last, or -1.
  int64_t node;
  uint64_t flags;
  /// The general-purpose registers, indexed by their DWARF numbers.
  uint64_t registers[kRegisterCount];
};

/// The header of an `EventCounts` record. If nodes were counted, a `double`
/// follows for each: its mean count in one call, if it has probes.
struct EventCounts {
  char event[32];
  /// The mean count in one call of the uninstrumented function.
  double count;
};

} // namespace blob
} // namespace bench

#endif // BENCH_RUNTIME_INSPECTION_H
