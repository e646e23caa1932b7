//===- IterationCounters.cpp - Counts loop iterations ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each site is replaced, in this process's private mapping of the library, with
// a jump to a trampoline. The trampoline increments a counter, executes the
// displaced instructions and jumps back. It changes no register and no flag.
// The increment is not atomic, so parallel loops run on one thread.
//
//===----------------------------------------------------------------------===//

#include "inspect/IterationCounters.h"

#include "platform/posix/Host.h"
#include "platform/posix/ThreadPool.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <sys/mman.h>
#include <unistd.h>

namespace bench::runtime {

static constexpr size_t kTrampolineBytes = 128;
/// The trampolines fill one region of this size, and their counters the next.
/// It is a multiple of every page size.
static constexpr size_t kRegionBytes = 256 << 10;
/// AArch64 branches reach 128 MiB.
static constexpr uintptr_t kMaxJumpBytes = 120 << 20;

namespace {
/// Appends machine code at `cursor`.
struct CodeWriter {
  void appendBytes(const void *bytes, size_t size) {
    memcpy(cursor, bytes, size);
    cursor += size;
  }
  void appendWord(uint32_t word) { appendBytes(&word, sizeof(word)); }
  uint32_t getOffsetTo(const void *target) const {
    return static_cast<uint32_t>(static_cast<const char *>(target) - cursor);
  }

#ifdef __x86_64__
  static constexpr size_t kJumpBytes = 5;

  /// Appends an instruction that ends with the 32-bit displacement of `target`.
  void appendRelative(std::initializer_list<uint8_t> opcode,
                      const void *target) {
    appendBytes(opcode.begin(), opcode.size());
    appendWord(getOffsetTo(target) - sizeof(uint32_t));
  }
  void appendJump(const void *target) { appendRelative({0xE9}, target); }
  /// The stack is not used, because the function may have a red zone.
  void appendIncrement(uint64_t *counter, uint64_t *scratch) {
    appendRelative({0x48, 0x89, 0x05}, scratch); // mov %rax, scratch(%rip)
    appendRelative({0x48, 0x8B, 0x05}, counter); // mov counter(%rip), %rax
    appendWord(0x01408D48);                      // lea 1(%rax), %rax
    appendRelative({0x48, 0x89, 0x05}, counter); // mov %rax, counter(%rip)
    appendRelative({0x48, 0x8B, 0x05}, scratch); // mov scratch(%rip), %rax
  }
#else
  static constexpr size_t kJumpBytes = 4;

  void appendJump(const void *target) {
    appendWord(0x14000000 | (getOffsetTo(target) >> 2 & 0x03FFFFFF));
  }
  void appendIncrement(uint64_t *counter, uint64_t *) {
    appendWord(0xA9BF07E0); // stp x0, x1, [sp, #-16]!
    appendWord(0x10000000 | (getOffsetTo(counter) >> 2 << 5)); // adr x0
    appendWord(0xF9400001);                                    // ldr x1, [x0]
    appendWord(0x91000421);                                    // add x1, x1, #1
    appendWord(0xF9000001);                                    // str x1, [x0]
    appendWord(0xA8C107E0); // ldp x0, x1, [sp], #16
  }
#endif

  char *cursor;
};

/// Copies the counts of one span, which excludes the preprocessing function.
struct IterationObserver final : SpanObserver {
  void beginSpan() override { memset(counters, 0, bytes); }
  void endSpan() override { memcpy(totals, counters, bytes); }

  uint64_t *counters = nullptr;
  void *totals = nullptr;
  size_t bytes = 0;
};
} // namespace

static char *toPointer(uintptr_t address) {
  return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

/// Maps both regions where a jump from all of `segment` reaches, or returns
/// null.
static char *mapNear(const CodeSegment &segment) {
  for (uintptr_t distance = 2 * kRegionBytes;
       distance + (segment.end - segment.begin) < kMaxJumpBytes;
       distance += kRegionBytes) {
    for (uintptr_t address :
         {segment.begin - distance, segment.end + distance}) {
      char *hint = toPointer(address / kRegionBytes * kRegionBytes);
      void *memory = mmap(hint, 2 * kRegionBytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (memory == hint)
        return hint;
      if (memory != MAP_FAILED)
        munmap(memory, 2 * kRegionBytes);
    }
  }
  return nullptr;
}

/// Returns whether the process has a thread that is not in the pool.
static bool hasForeignThreads() {
  std::atomic<long> poolSize = 0;
  runOnEachThread([&] { ++poolSize; });
  char text[32] = {};
  return !isEmulated() &&
         readLine("/proc/self/status", "Threads:", text, sizeof(text)) &&
         strtol(text, nullptr, 10) > poolSize;
}

/// Returns the counters of `sites`, or null if they cannot be patched.
static uint64_t *installTrampolines(const CodeSegment &segment,
                                    std::span<const PatchSite> sites) {
  for (const PatchSite &site : sites)
    if (site.size < CodeWriter::kJumpBytes ||
        !segment.contains(segment.loadBias + site.address) ||
        !segment.contains(segment.loadBias + site.address + site.size))
      return nullptr;
  char *trampolines = mapNear(segment);
  char *code = toPointer(segment.begin - (segment.begin % getpagesize()));
  size_t codeBytes = toPointer(segment.end) - code;
  if (sites.size() > kRegionBytes / kTrampolineBytes || !trampolines ||
      mprotect(code, codeBytes, PROT_READ | PROT_WRITE) != 0)
    return nullptr;

  auto *counters = reinterpret_cast<uint64_t *>(trampolines + kRegionBytes);
  for (size_t i = 0; i < sites.size(); ++i) {
    char *site = toPointer(segment.loadBias + sites[i].address);
    char *trampoline = trampolines + (i * kTrampolineBytes);
    CodeWriter writer{trampoline};
    writer.appendIncrement(counters + i, counters + sites.size());
    writer.appendBytes(site, sites[i].size);
    writer.appendJump(site + sites[i].size);
    CodeWriter{site}.appendJump(trampoline);
  }
  __builtin___clear_cache(code, code + codeBytes);
  __builtin___clear_cache(trampolines, trampolines + kRegionBytes);
  return mprotect(code, codeBytes, PROT_READ | PROT_EXEC) == 0 &&
                 mprotect(trampolines, kRegionBytes, PROT_READ | PROT_EXEC) == 0
             ? counters
             : nullptr;
}

void recordIterationCounts(BatchRunner &runner,
                           std::span<const PatchSite> sites) {
  Platform &platform = runner.context.platform;
  IterationObserver observer;
  observer.bytes = sites.size() * sizeof(uint64_t);
  observer.totals = platform.allocate(observer.bytes);
  observer.counters =
      installTrampolines(findCodeSegment(runner.context.library), sites);
  if (!observer.totals || !observer.counters)
    return;
  // A parallel loop inside a task of the pool runs on its caller's thread.
  pid_t mainThread = gettid();
  runOnEachThread([&] {
    if (gettid() == mainThread)
      runner.runBatch(&observer);
  });
  if (!hasForeignThreads())
    writeRecord(platform, blob::Kind::IterationCounts,
                {observer.totals, observer.bytes});
}

} // namespace bench::runtime
