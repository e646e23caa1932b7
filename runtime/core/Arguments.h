//===- Arguments.h - The buffers that a function is called on ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An argument that a call both reads and overwrites would drift from call to
// call, often into denormals or infinity. Restoring it around each call would
// cost two clock readings a call, so it rotates through a ring of copies, which
// are restored between timed spans.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_CORE_ARGUMENTS_H
#define BENCH_RUNTIME_CORE_ARGUMENTS_H

#include "bench/Runtime/ABI.h"
#include "core/DirtyRanges.h"
#include "core/Platform.h"

namespace bench::runtime {

/// Describes an argument and the source of its elements.
struct Input {
  abi::Value value;
  /// All the elements in row-major order, or one to broadcast. If this is
  /// empty, the elements are generated.
  Bytes userData = {};
  /// A buffer of a running model, with the layout of `value`. It is used in
  /// place unless it must be restored.
  char *liveData = nullptr;
  /// No input set of an output check may exceed the range of `value`.
  bool isBounded = false;
};

class Arguments {
public:
  /// Guarded arguments are valid for one call, and must not be `kRestored`.
  explicit Arguments(Platform &platform, bool areGuarded = false)
      : platform(platform), areGuarded(areGuarded) {}
  Arguments(const Arguments &) = delete;
  ~Arguments();

  /// Allocates and fills the arguments, and resolves the dynamic strides and
  /// offsets of `inputs`, which must outlive this object. Returns false if
  /// memory runs out.
  bool create(Input *inputs, uint32_t count, const blob::Protocol &protocol);

  /// Restores the arguments for up to `requestedCalls` calls, and returns the
  /// number of calls that they are valid for.
  uint64_t prepare(uint64_t requestedCalls);
  /// Narrows what is restored to the bytes that calls have changed. Each
  /// harness calls it after its first span; see `DirtyRanges::detect`.
  void detectWrites(bool isRepeatable);
  /// Declares that `libraryCount` libraries use the arguments, each of which
  /// may write other ones.
  void shareAmong(uint32_t libraryCount) { pendingLibraryCount = libraryCount; }

  const abi::Argument *getTable() const { return arguments; }
  uint32_t size() const { return count; }

private:
  /// These two functions create the argument at index `count`.
  char *allocate(const Input &input, uint64_t bytes);
  bool fill(char *original, const Input &input, const blob::Protocol &protocol);
  void copy(const abi::Value &value, char *to, const char *from,
            uint64_t bytes);

  Platform &platform;
  bool areGuarded;
  const Input *inputs = nullptr;
  abi::Argument *arguments = nullptr;
  uint32_t count = 0;
  /// The number of sharing libraries that have not called `detectWrites` yet.
  uint32_t pendingLibraryCount = 0;
  /// The number of copies in each ring. It is unlimited if no argument is
  /// restored.
  uint64_t ringLength = UINT64_MAX;
  /// The number of copies that one span may use, that the last span used, and
  /// that have been initialized.
  uint64_t maxSpanCalls = UINT64_MAX;
  uint64_t usedCopies = 0;
  uint64_t filledCopies = 0;
  /// The dirty ranges of each argument.
  DirtyRanges *dirtyRanges = nullptr;
};

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_ARGUMENTS_H
