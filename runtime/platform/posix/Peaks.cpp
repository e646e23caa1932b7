//===- Peaks.cpp - Times the microbenchmarks of a CPU's peaks -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The microbenchmarks take turns, so the samples of each are spread over the
// whole measurement. Each thread runs the same kernel on a private buffer.
//
//===----------------------------------------------------------------------===//

#include "platform/posix/Peaks.h"

#include "platform/posix/Clock.h"
#include "platform/posix/PeakKernels.h"
#include "platform/posix/PosixPlatform.h"
#include "platform/posix/ThreadPool.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>

namespace bench::runtime {

/// These make a sample last about 0.1 ms, so that many have no interrupt.
static constexpr uint64_t kStepCount = 20'000;
static constexpr uint64_t kBytesPerCacheSample = 8 << 20;
static constexpr int kSampleCount = 20;
/// Each kernel of main memory gets the first number of samples, and the fastest
/// then gets the second number in addition.
static constexpr int kMemorySampleCounts[] = {1, 4};
/// A sample is disturbed if its threads waited for this fraction of its time.
static constexpr double kMaxWaitFraction = 0.05;
static constexpr const char *kTypeNames[] = {"f64", "f32", "f16", "bf16",
                                             "i32", "i16", "i8"};
/// In every type these bytes are a normal number, and no chain makes a
/// denormal.
static constexpr char kFillByte = 63;
/// A thread's buffer is aligned to the largest page size.
static constexpr uint64_t kPageBytes = 64 << 10;

namespace {
/// The fastest pattern depends on the level and the CPU.
enum class AccessPattern : uint8_t { OneStream, FourStreams, Add };
constexpr AccessPattern kAccessPatterns[] = {
    AccessPattern::OneStream, AccessPattern::FourStreams, AccessPattern::Add};

struct Microbenchmark {
  abi::PeakTiming timing;
  /// The kernel of a type, or null for a level of memory.
  const ArithmeticKernel *arithmetic;
  AccessPattern pattern;
  /// The size of one thread's working set, and the passes over it per sample.
  uint64_t bytes, passCount;
  int sampleCount;
  int disturbedCount;
  double samples[kSampleCount];
};

class PeakMeter {
public:
  PeakMeter(const abi::PeakOptions &options, int fd)
      : options(options), memoryKernels(findMemoryKernels(options.features)),
        platform(fd, /*ownsProcess=*/true) {}

  void addMicrobenchmarks();
  bool allocateBuffers();
  void takeAllSamples();
  void writeTimings();

private:
  void addLevel(const char *name, uint64_t bytes, double capacity);
  /// Calls `function` on each thread with the address of its buffer.
  template <typename Function> void forEachBuffer(Function function);
  void runKernel(const Microbenchmark &benchmark, char *buffer) const;
  void takeSamples(std::span<Microbenchmark> selected, int sampleCount);

  const abi::PeakOptions &options;
  const MemoryKernels &memoryKernels;
  PosixPlatform platform;
  blob::Machine machine = {};
  Microbenchmark
      benchmarks[std::size(kTypeNames) +
                 ((abi::kMaxCaches + 1) * std::size(kAccessPatterns))] = {};
  size_t benchmarkCount = 0;
  char *buffers = nullptr;
  uint64_t bufferBytes = kPageBytes;
};
} // namespace

void PeakMeter::addLevel(const char *name, uint64_t bytes, double capacity) {
  // The size must be a whole number of steps in each pattern.
  uint64_t granule = 12 * memoryKernels.vectorBytes;
  bytes = std::max(bytes / granule, uint64_t{1}) * granule;
  bufferBytes =
      std::max(bufferBytes, (bytes + kPageBytes - 1) / kPageBytes * kPageBytes);
  for (AccessPattern pattern : kAccessPatterns) {
    Microbenchmark &benchmark = benchmarks[benchmarkCount++];
    snprintf(benchmark.timing.name, sizeof(benchmark.timing.name), "%s", name);
    benchmark.pattern = pattern;
    benchmark.bytes = bytes;
    benchmark.passCount =
        std::isinf(capacity)
            ? 1
            : std::max(kBytesPerCacheSample / bytes, uint64_t{1});
    benchmark.timing.amount =
        static_cast<double>(benchmark.passCount * bytes * options.threadCount);
    benchmark.timing.capacity = capacity;
  }
}

void PeakMeter::addMicrobenchmarks() {
  uint64_t threadCount = options.threadCount;
  for (const char *name : kTypeNames) {
    const ArithmeticKernel *kernel =
        findArithmeticKernel(name, options.features);
    if (!kernel)
      continue;
    Microbenchmark &benchmark = benchmarks[benchmarkCount++];
    snprintf(benchmark.timing.name, sizeof(benchmark.timing.name), "%s", name);
    benchmark.arithmetic = kernel;
    uint64_t flopsPerStep = 2 * kernel->bytesPerStep / kernel->elementBytes;
    benchmark.timing.amount =
        static_cast<double>(flopsPerStep * kStepCount * threadCount);
  }

  // The threads share the last level. A level is fastest with a working set
  // that only just exceeds the previous level.
  abi::HostInfo host = getHostInfo();
  std::span<const uint64_t> caches = abi::getCacheSizes(host);
  for (size_t level = 0; level < caches.size(); ++level) {
    uint64_t bytes = caches[level];
    bool isShared = level + 1 == caches.size();
    const char name[] = {'L', static_cast<char>('1' + level), '\0'};
    addLevel(name,
             std::min(bytes / (isShared ? threadCount : 1) / 2,
                      level ? 4 * caches[level - 1] : bytes),
             static_cast<double>(isShared ? bytes : bytes * threadCount));
  }
  auto mainMemoryBytes =
      std::clamp<uint64_t>(3 * caches.back(), 16 << 20, 512 << 20);
  if (options.includesMainMemory)
    addLevel("memory",
             std::min(mainMemoryBytes, host.availableMemory / 4) / threadCount,
             INFINITY);
}

template <typename Function> void PeakMeter::forEachBuffer(Function function) {
  auto task = [&](int64_t thread) {
    function(buffers + (thread * bufferBytes));
  };
  auto threadCount = static_cast<int64_t>(options.threadCount);
  bench_parallel_for(
      [](void *captures, int64_t thread, int64_t) {
        (*static_cast<decltype(task) *>(captures))(thread);
      },
      &task, threadCount, threadCount);
}

bool PeakMeter::allocateBuffers() {
  void *memory =
      mmap(nullptr, bufferBytes * options.threadCount, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  buffers = static_cast<char *>(memory);
  // Each thread touches its own buffer first, which places it on its NUMA node.
  // The advice only replaces the page faults with one system call.
  forEachBuffer([&](char *buffer) {
    madvise(buffer, bufferBytes, MADV_POPULATE_WRITE);
    memset(buffer, kFillByte, bufferBytes);
  });
  return true;
}

void PeakMeter::runKernel(const Microbenchmark &benchmark, char *buffer) const {
  if (benchmark.arithmetic)
    return benchmark.arithmetic->run(buffer, kStepCount);
  uint64_t vectorBytes = memoryKernels.vectorBytes;
  uint64_t third = benchmark.bytes / 3;
  uint64_t quarter = benchmark.bytes / 4;
  uint64_t readStepCount = quarter / vectorBytes;
  uint64_t addStepCount = readStepCount / 3;
  for (uint64_t pass = 0; pass < benchmark.passCount; ++pass) {
    if (benchmark.pattern == AccessPattern::OneStream)
      memoryKernels.read(buffer, vectorBytes, 4 * vectorBytes, readStepCount);
    else if (benchmark.pattern == AccessPattern::FourStreams)
      memoryKernels.read(buffer, quarter, vectorBytes, readStepCount);
    else
      memoryKernels.add(buffer, buffer + third, buffer + (2 * third),
                        addStepCount);
  }
}

void PeakMeter::takeSamples(std::span<Microbenchmark> selected,
                            int sampleCount) {
  for (int round = 0; round < sampleCount; ++round) {
    for (Microbenchmark &benchmark : selected) {
      auto run = [&](char *buffer) { runKernel(benchmark, buffer); };
      // An untimed run fills the cache with the level's working set.
      if (!benchmark.arithmetic && !std::isinf(benchmark.timing.capacity) &&
          benchmark.pattern == kAccessPatterns[0])
        forEachBuffer(run);
      double waitSeconds = platform.readOsCounters().runQueueWaitSeconds;
      uint64_t start = readClock();
      forEachBuffer(run);
      double seconds =
          static_cast<double>(readClock() - start) * machine.secondsPerTick;
      waitSeconds = platform.readOsCounters().runQueueWaitSeconds - waitSeconds;
      benchmark.disturbedCount += waitSeconds > kMaxWaitFraction * seconds;

      double *samples = benchmark.samples;
      int count = ++benchmark.sampleCount;
      samples[count - 1] = seconds;
      std::sort(samples, samples + count);
      benchmark.timing.minSeconds = samples[0];
      benchmark.timing.medianSeconds = samples[(count - 1) / 2];
      benchmark.timing.disturbedFraction =
          static_cast<double>(benchmark.disturbedCount) / count;
    }
  }
}

void PeakMeter::takeAllSamples() {
  describeClock(machine);
  std::span all(benchmarks, benchmarkCount);
  std::span mainMemory =
      all.last(options.includesMainMemory ? std::size(kAccessPatterns) : 0);
  takeSamples(all.first(all.size() - mainMemory.size()), kSampleCount);
  if (mainMemory.empty())
    return;
  takeSamples(mainMemory, kMemorySampleCounts[0]);
  auto fastest = std::ranges::min_element(mainMemory, {},
                                          [](const Microbenchmark &benchmark) {
                                            return benchmark.timing.minSeconds;
                                          });
  takeSamples({fastest, 1}, kMemorySampleCounts[1]);
}

void PeakMeter::writeTimings() {
  for (const Microbenchmark &benchmark :
       std::span(benchmarks, benchmarkCount)) {
    Bytes bytes = asBytes(benchmark.timing);
    platform.write(&bytes, 1);
  }
}

bool writePeakTimings(const abi::PeakOptions &options, int fd) {
  if (const char *feature = findMissingFeature(options.features)) {
    fprintf(stderr, "error: this CPU lacks the feature %s\n", feature);
    return false;
  }
  // Like a model, a single thread is not pinned.
  if (options.threadCount > 1)
    bench_start_threads(static_cast<int64_t>(options.threadCount));
  PeakMeter meter(options, fd);
  meter.addMicrobenchmarks();
  if (!meter.allocateBuffers()) {
    perror("error: cannot allocate the buffers of the microbenchmarks");
    return false;
  }
  meter.takeAllSamples();
  meter.writeTimings();
  return true;
}

} // namespace bench::runtime
