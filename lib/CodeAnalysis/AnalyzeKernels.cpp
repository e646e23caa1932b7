//===- AnalyzeKernels.cpp - Explains the kernels of a result --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver compiles the PTX, so there is no machine code to read. It reports
// each kernel's registers, local memory and shared memory, from which the
// limits of the compute capability give the theoretical occupancy.
//
//===----------------------------------------------------------------------===//

#include "bench/CodeAnalysis/AnalyzeCode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace bench;

static constexpr uint64_t kWarpSize = 32;
/// A multiprocessor has this many partitions, each with its own register file.
static constexpr uint64_t kPartitionCount = 4;
static constexpr uint64_t kPartitionRegisterCount = 16384;
/// A warp's registers are allocated in multiples of this.
static constexpr uint64_t kRegisterGranularity = 256;
/// A shorter node is bound by launch latency, whatever its grid.
static constexpr double kMinSmallGridSeconds = 20e-6;

namespace {
/// The limits of one multiprocessor.
struct MultiprocessorLimits {
  StringLiteral architecture;
  uint64_t warpCount, blockCount, sharedKiB;
};
} // namespace

// The block counts and the granularities are those of CUDA's cuda_occupancy.h.
static constexpr MultiprocessorLimits kMultiprocessorLimits[] = {
    {"sm_70", 64, 32, 96},   {"sm_72", 64, 32, 96},   {"sm_75", 32, 16, 64},
    {"sm_80", 64, 32, 164},  {"sm_86", 48, 16, 100},  {"sm_87", 48, 16, 164},
    {"sm_89", 48, 24, 100},  {"sm_90", 64, 32, 228},  {"sm_100", 64, 32, 228},
    {"sm_103", 64, 32, 228}, {"sm_120", 48, 24, 100}, {"sm_121", 48, 24, 100}};

static void computeOccupancy(StringRef architecture, KernelUsage &kernel) {
  const auto *limits =
      find_if(kMultiprocessorLimits, [&](const MultiprocessorLimits &entry) {
        return entry.architecture == architecture;
      });
  if (limits == std::end(kMultiprocessorLimits) || !kernel.blockThreadCount)
    return;
  uint64_t blockWarpCount = divideCeil(kernel.blockThreadCount, kWarpSize);
  uint64_t warpRegisterCount =
      alignTo(kernel.registerCount * kWarpSize, kRegisterGranularity);
  // From sm_80 on, the system reserves 1 KiB of shared memory for each block.
  uint64_t sharedBytes = architecture.starts_with("sm_7")
                             ? alignTo(kernel.sharedBytes, 256)
                             : alignTo(kernel.sharedBytes + 1024, 128);
  auto countFitting = [](uint64_t available, uint64_t required) {
    return available / std::max<uint64_t>(required, 1);
  };
  const std::pair<uint64_t, StringRef> blockLimits[] = {
      {std::min(limits->blockCount, limits->warpCount / blockWarpCount),
       "block size"},
      {kPartitionCount *
           countFitting(kPartitionRegisterCount, warpRegisterCount) /
           blockWarpCount,
       "registers"},
      {countFitting(limits->sharedKiB << 10, sharedBytes), "shared memory"}};
  auto [blockCount, name] = *min_element(blockLimits, less_first());
  kernel.occupancy = static_cast<double>(blockCount * blockWarpCount) /
                     static_cast<double>(limits->warpCount);
  if (kernel.occupancy < 1)
    kernel.occupancyLimit = name;
}

static KernelUsage getKernelUsage(const Launch &launch, const Device &device) {
  auto multiply = [](ArrayRef<uint64_t> sizes) {
    return static_cast<int64_t>(product_of(sizes));
  };
  KernelUsage kernel{launch.kernel,
                     static_cast<int64_t>(launch.registers),
                     static_cast<int64_t>(launch.localBytes),
                     static_cast<int64_t>(launch.sharedBytes),
                     multiply(launch.grid),
                     multiply(launch.block)};
  computeOccupancy(device.architecture, kernel);
  return kernel;
}

/// Adds `kernel` to `code` unless it is there. The driver does not tell spills
/// from stack arrays, so each 32-bit word of local memory counts as a spill.
static void addKernel(const KernelUsage &kernel, StringSet<> &addedNames,
                      CodeSummary &code) {
  if (!addedNames.insert(kernel.name).second)
    return;
  code.kernels.push_back(kernel);
  code.spillCount =
      code.spillCount.value_or(0) + divideCeilSigned(kernel.localBytes, 4);
}

static void diagnoseKernels(const Node &node, const Device &device,
                            CodeSummary &code) {
  auto addFinding = [&](StringRef name, const std::string &text) {
    code.findings.push_back(name.str());
    code.diagnosis += (code.diagnosis.empty() ? "" : "; ") + text;
  };
  auto findLargest = [&](int64_t KernelUsage::*field) {
    return std::ranges::max(code.kernels, {}, field).*field;
  };
  if (int64_t bytes = findLargest(&KernelUsage::localBytes))
    addFinding("spills", formatv("each thread has {0} bytes of local memory, "
                                 "for spills or stack arrays",
                                 bytes));
  auto blockCount =
      static_cast<uint64_t>(findLargest(&KernelUsage::blockCount));
  uint64_t multiprocessorCount = device.properties.multiprocessorCount;
  if (4 * blockCount <= multiprocessorCount && node.callCount > 0 &&
      node.time.median >= kMinSmallGridSeconds * node.callCount)
    addFinding("small_grid",
               formatv("the grid has work for only {0} of the GPU's {1} "
                       "multiprocessors",
                       blockCount, multiprocessorCount));
}

CodeAnalysis bench::analyzeKernels(const Result &result) {
  CodeAnalysis analysis;
  StringSet<> functionKernelNames;
  for (const Node &node : result.nodes) {
    CodeSummary code;
    code.nodeId = node.id;
    StringSet<> nodeKernelNames;
    for (const Launch &launch : node.launches) {
      if (launch.kernel.empty() || !result.device)
        continue;
      KernelUsage kernel = getKernelUsage(launch, *result.device);
      addKernel(kernel, nodeKernelNames, code);
      addKernel(kernel, functionKernelNames, analysis.function);
    }
    if (code.kernels.empty())
      continue;
    diagnoseKernels(node, *result.device, code);
    analysis.nodes.push_back(std::move(code));
  }
  if (analysis.nodes.empty())
    analysis.notes.emplace_back("no kernel launch was recorded");
  return analysis;
}
