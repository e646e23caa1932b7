//===- ResultBuilder.h - Building one result from its records ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_RESULTS_RESULTBUILDER_H
#define BENCH_LIB_RESULTS_RESULTBUILDER_H

#include "bench/Results/Result.h"
#include "llvm/Support/JSON.h"

#include <cstring>

namespace bench {

/// Removes the first `sizeof(T)` bytes from `bytes` and copies them to `value`.
/// Returns false if `bytes` is too short.
template <typename T> bool consumeStruct(llvm::StringRef &bytes, T &value) {
  if (bytes.size() < sizeof(T))
    return false;
  std::memcpy(&value, bytes.begin(), sizeof(T));
  bytes = bytes.drop_front(sizeof(T));
  return true;
}

/// Returns `bytes` up to the first NUL, with invalid UTF-8 replaced.
inline std::string toValidUTF8(llvm::StringRef bytes) {
  bytes = bytes.split('\0').first;
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

template <size_t Size> std::string toValidUTF8(const char (&field)[Size]) {
  return toValidUTF8(llvm::StringRef(field, Size));
}

/// Returns whether `value` is nonnegative and so small that no sum or square of
/// such values overflows.
inline bool isValidDuration(double value) {
  return value >= 0 && value <= 1e18;
}

/// Accumulates the records of one result. Each `add` method takes a record's
/// payload, and returns false if it is malformed.
class ResultBuilder {
public:
  bool addDescription(llvm::StringRef payload);
  bool addMachine(llvm::StringRef payload);
  bool addProtocol(llvm::StringRef payload);
  bool addWarmUp(llvm::StringRef payload);
  bool addSample(llvm::StringRef payload);
  bool addNodeSample(llvm::StringRef payload);
  bool addRound(llvm::StringRef payload);
  bool addOverrun(llvm::StringRef payload);
  bool addIsolatedNode(llvm::StringRef payload);
  bool addIsolatedSample(llvm::StringRef payload);
  bool addIsolatedCalls(llvm::StringRef payload);
  bool addOutput(llvm::StringRef payload);
  bool addEnd(llvm::StringRef payload);
  // The following methods are defined in DeviceRecords.cpp.
  bool addDevice(llvm::StringRef payload);
  bool addPhaseSample(llvm::StringRef payload);
  bool addLaunch(llvm::StringRef payload);
  bool addLaunchCosts(llvm::StringRef payload);
  bool addFailure(llvm::StringRef payload);
  bool addDeviceStatus(llvm::StringRef payload);
  bool addDisturbedSample(llvm::StringRef payload);
  bool addTracedNodeSample(llvm::StringRef payload);
  bool addDevicePeaks(llvm::StringRef payload);
  // The following methods are defined in CodeRecords.cpp.
  bool addCode(llvm::StringRef payload);
  bool addEventCounts(llvm::StringRef payload);

  Result finish() &&;

private:
  void finishFunction();
  void finishNodes();
  void finishIsolatedNodes();
  void finishBufferCounts();
  void selectTracedSamples();
  void finishDevice();
  double toSecondsPerCall(uint64_t ticks, uint64_t calls) const;
  bool appendSample(llvm::StringRef payload,
                    std::vector<blob::Sample> &destination) const;

  struct NodeSample {
    blob::NodeSample header;
    std::vector<blob::NodeTotal> totals;
  };

  Result result;
  blob::Machine machine = {};
  std::vector<blob::Sample> samples;
  std::vector<NodeSample> nodeSamples;
  std::vector<NodeSample> tracedNodeSamples;
  std::vector<blob::PhaseSample> phaseSamples;
  /// The samples of each isolated node, by the id of its representative.
  std::map<int64_t, std::vector<blob::Sample>> isolatedSamples;
  /// The id of the node to which the next isolated sample belongs, or -1.
  int64_t isolatedNodeId = -1;
};

} // namespace bench

#endif // BENCH_LIB_RESULTS_RESULTBUILDER_H
