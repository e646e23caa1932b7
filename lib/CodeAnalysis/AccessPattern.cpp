//===- AccessPattern.cpp - How a loop walks through memory ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An unrolled loop advances each address by several cache lines even if it is
// contiguous, so the test for a strided access is the fraction of each line
// that the accesses of neighboring iterations cover.
//
//===----------------------------------------------------------------------===//

#include "AccessPattern.h"

#include <set>

using namespace llvm;

static constexpr uint64_t kLineBytes = 64;
/// The middle iteration is classified. The others complete its lines.
static constexpr size_t kEmulatedIterationCount = 9;

namespace {
/// The addresses of one instruction in consecutive iterations.
struct AddressTrace {
  uint64_t getMiddle() const { return addresses[addresses.size() / 2]; }

  const bench::Instruction *instruction;
  SmallVector<uint64_t, kEmulatedIterationCount> addresses;
  /// The absolute difference between consecutive addresses.
  uint64_t stepBytes = 0;
};
} // namespace

/// Returns the traces of the accesses whose addresses are known and affine.
static std::vector<AddressTrace>
traceAddresses(const bench::CodeLoop &loop,
               const bench::blob::ProfileSample &sample) {
  bench::RegisterValues values;
  llvm::copy(sample.registers, values.begin());
  std::vector<AddressTrace> traces(loop.body.size());
  bool hasStarted = false;
  // Iteration 0 starts at the sample.
  for (size_t iteration = 0; iteration <= kEmulatedIterationCount;
       ++iteration) {
    for (auto [entry, trace] : zip(loop.body, traces)) {
      const bench::Instruction &instruction = *entry.instruction;
      trace.instruction = &instruction;
      hasStarted |= instruction.address == sample.address;
      if (!hasStarted)
        continue;
      if (iteration > 0 && entry.isUnconditional && instruction.accessBytes &&
          !instruction.isSpillOrReload())
        if (auto address = instruction.accessAddress.evaluate(values))
          trace.addresses.push_back(*address);
      instruction.execute(values);
      if (!entry.isUnconditional && instruction.assignment)
        values[instruction.assignment->first].reset();
    }
  }
  erase_if(traces, [](AddressTrace &trace) {
    if (trace.addresses.size() != kEmulatedIterationCount)
      return true;
    uint64_t step = trace.addresses[1] - trace.addresses[0];
    trace.stepBytes = std::min(step, -step);
    return any_of(zip(trace.addresses, drop_begin(trace.addresses)),
                  [&](auto pair) {
                    return std::get<1>(pair) - std::get<0>(pair) != step;
                  });
  });
  return traces;
}

static int64_t countMemoryAccumulators(ArrayRef<AddressTrace> traces) {
  std::set<uint64_t> loaded, accumulators;
  for (const AddressTrace &trace : traces) {
    const bench::Instruction &instruction = *trace.instruction;
    if (trace.stepBytes != 0 || !instruction.usesVectorRegisters)
      continue;
    // A store that precedes the load passes a temporary within the iteration.
    if (instruction.loads)
      loaded.insert(trace.getMiddle());
    else if (loaded.contains(trace.getMiddle()))
      accumulators.insert(trace.getMiddle());
  }
  return std::ssize(accumulators);
}

bench::AccessPattern
bench::findAccessPattern(const CodeLoop &loop,
                         const blob::ProfileSample &sample) {
  std::vector<AddressTrace> traces = traceAddresses(loop, sample);
  AccessPattern pattern;
  pattern.memoryAccumulatorCount = countMemoryAccumulators(traces);
  erase_if(traces, [](const AddressTrace &trace) { return !trace.stepBytes; });

  std::set<uint64_t> accessedBytes;
  for (const AddressTrace &trace : traces)
    for (uint64_t address : trace.addresses)
      for (unsigned i = 0; i < trace.instruction->accessBytes; ++i)
        accessedBytes.insert(address + i);

  std::set<uint64_t> sparseLines;
  std::vector<uint64_t> strides;
  for (const AddressTrace &trace : traces) {
    // Count the bytes in a line's distance, so that alignment has no effect.
    uint64_t address = trace.getMiddle();
    auto next = accessedBytes.lower_bound(address + kLineBytes);
    auto coveredBytes = static_cast<uint64_t>(
        std::distance(accessedBytes.lower_bound(address - kLineBytes), next));
    if (trace.stepBytes < kLineBytes || coveredBytes > kLineBytes / 4 ||
        next == accessedBytes.end()) {
      pattern.hasDenseAccess = true;
      continue;
    }
    pattern.stridedAccesses.insert(trace.instruction);
    uint64_t first = *accessedBytes.lower_bound(address - (kLineBytes / 4));
    if (sparseLines.insert(first).second)
      strides.push_back(*next - first);
  }
  if (strides.empty())
    return pattern;
  llvm::sort(strides);
  pattern.sparseLineCount = std::ssize(strides);
  pattern.strideBytes = static_cast<int64_t>(strides[(strides.size() - 1) / 2]);
  return pattern;
}
