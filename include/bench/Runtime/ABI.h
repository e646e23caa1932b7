//===- ABI.h - The interface of instrumented code ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lowering emits calls and tables in this layout, and the runtime
// implements and reads them. Nothing here is stored in a blob, so it may change
// with `kABIVersion`.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_ABI_H
#define BENCH_RUNTIME_ABI_H

#include "bench/Runtime/Element.h"
#include "bench/Runtime/FillPattern.h"
#include "bench/bench.h"

#include <stdint.h>

namespace bench::abi {

constexpr uint32_t kABIVersion = 2;
/// The runner loads libraries from this version on.
constexpr uint32_t kOldestABIVersion = 1;
/// Before this version, `Library` ends before `globals` and `Manifest::flags`
/// is unused.
constexpr uint32_t kFirstVersionWithGlobals = 2;

/// Every buffer that the runtime passes starts at a multiple of this.
constexpr uint64_t kAlignment = 64;
constexpr uint32_t kMaxRank = 12;
/// Marks a size, stride or offset that is dynamic in the type.
constexpr int64_t kDynamic = INT64_MIN;

/// A weight that is stored outside its library, in the same directory.
struct WeightFile {
  /// The weight's distance from the start of the table, in whole pages.
  uint64_t offset;
  uint64_t bytes;
  /// The null-terminated file name, which is a checksum of the contents.
  char name[40];
};
/// Names an optional table of `WeightFile`, which ends where `bytes` is 0.
constexpr char kWeightFilesSymbol[] = "bench_weight_files";

enum ValueFlags : uint32_t {
  /// The value is a memref. Any other value is passed as its elements.
  kBuffer = 1,
  /// A call reads and overwrites this argument or global, so it must be
  /// restored.
  kRestored = 2,
  /// The contents of this argument or global after a call are an output.
  kOutput = 4,
  /// The generated matrix must be diagonally dominant.
  kDiagonallyDominant = 8,
  /// The argument or global is in device memory.
  kOnDevice = 16,
  /// The argument is in pinned host memory, which GPU kernels can access too.
  kPinned = 32,
  /// The preprocessing function reads and overwrites this global.
  kRestoredForSetUp = 1024,
};

/// Properties that the compiler has proved about the code that a harness calls.
enum HarnessFlags : uint16_t {
  /// Calls from equal arguments and globals write the same bytes.
  kRepeatable = 1,
  /// The runtime must not restore globals between the calls.
  kKeepsState = 2,
  /// The preprocessing function writes globals, so it precedes the first call.
  kSetsUpState = 4,
  /// The time of an isolated node does not depend on elements or floats.
  kTimeIgnoresData = 8,
  /// The time of an isolated node does not depend on its integer operands.
  kTimeIgnoresIntegers = 16,
  /// The function may visit an isolated node several times, at varying cost.
  kHasVariableVisits = 32,
};

/// Describes an argument, a result or a global of the timed function.
struct Value {
  Element element;
  uint32_t flags;
  uint32_t rank;
  FillPattern pattern;
  /// The inclusive range of the generated elements.
  double low, high;
  /// The layout, in elements.
  int64_t offset;
  int64_t sizes[kMaxRank];
  int64_t strides[kMaxRank];
};

enum class DeviceKind : uint32_t { None, Cuda };

enum class Memory : int64_t { Heap, Pinned, Device };

/// The grid and block dimensions of a kernel launch.
struct Launch {
  int64_t grid[3];
  int64_t block[3];
  int64_t dynamicSharedBytes;
};

/// Describes a harness. It is followed by a `Value` for each argument and each
/// result, and then by the JSON metadata that the runner copies into the blob.
struct Manifest {
  uint32_t version;
  uint32_t argumentCount;
  uint32_t resultCount;
  uint32_t nodeCount;
  uint32_t descriptionBytes;
  /// If nonzero, the probed harness calls `bench_capture` and has no probes.
  uint16_t isolatesNodes;
  /// A set of `HarnessFlags`.
  uint16_t flags;
  DeviceKind device;
  /// If nonzero, spans are timed by the device's clock instead of the host's.
  uint32_t isTimedOnDevice;

  const Value *getValues() const {
    return reinterpret_cast<const Value *>(this + 1);
  }
};

/// This header is followed by a `Value` for each mutable global of the model.
struct alignas(Value) GlobalTable {
  uint32_t count;
  uint32_t reserved;

  const Value *getValues() const {
    return reinterpret_cast<const Value *>(this + 1);
  }
};

/// Locates one argument for a harness. Call `i` of a span uses the copy at
/// `data + i * ringStride`.
struct Argument {
  char *data;
  intptr_t ringStride;
  const Value *value;
};

/// The part of the runtime's state that a harness reads. Like those of
/// `Argument`, its fields are one pointer wide on every target.
struct HarnessContext {
  const Argument *arguments;
  /// If nonzero, the harness must call `bench_report_result` for each result.
  intptr_t shouldReportResults;
};

struct ProbeSlot {
  uint64_t ticks;
  uint64_t hitCount;
};

constexpr int64_t kNoNode = -1;
/// The number of empty nodes that one call of `Library::emptyProbes` times.
constexpr int kEmptyProbes = 32;

/// The state of the probes. It is followed by a `ProbeSlot` for each node, and
/// then by one for the empty nodes.
struct Probes {
  int64_t currentNode;
  uint64_t lastTimestamp;
  /// Opaque state that the runtime sets for `bench_capture`.
  void *isolator;
};

using Harness = void (*)(HarnessContext *);

/// Runs the steps of a parallel loop in the half-open range [`begin`, `end`).
using Task = void (*)(void *captures, int64_t begin, int64_t end);

/// The one symbol that a runner needs from instrumented code.
struct Library {
  const Manifest *manifest;
  Probes *probes;
  Harness harness;
  /// These two are null unless the nodes are instrumented.
  Harness probedHarness;
  void (*emptyProbes)();
  /// These two are null unless the model has mutable globals.
  const GlobalTable *globals;
  char *(*locateGlobal)(uint32_t index);
};

constexpr const char *kLibrarySymbol = "bench_library";

/// The return values of `bench_next_batch`.
enum Action : int64_t { kReturn, kRun, kSetUpAndRun };

} // namespace bench::abi

extern "C" {

/// Returns the `bench::abi::Action` that the harness takes next.
int64_t bench_next_batch(bench::abi::HarnessContext *context);

/// Prepares the arguments, starts the clock and returns how many calls to make.
/// Returns 0, with the clock stopped, when the batch is complete.
int64_t bench_start_span(bench::abi::HarnessContext *context);
void bench_stop_span(bench::abi::HarnessContext *context);

/// Passes result `index` to the runtime. `value` points at the element, or at
/// the memref's descriptor.
void bench_report_result(bench::abi::HarnessContext *context, int64_t index,
                         const void *value);

/// Counts a visit to `node`, and on some visits times it alone. `values` point
/// at its operands, which `manifest` describes, as for `bench_report_result`.
void bench_capture(bench::abi::Probes *probes, int64_t node,
                   bench::abi::Harness harness,
                   const bench::abi::Manifest *manifest,
                   const void *const *values);

/// Bare-metal code calls these two in place of `malloc` and `free`.
void *bench_allocate(int64_t bytes);
void bench_release(void *memory);

/// Grows the thread pool to `threadCount` threads, including the caller, and
/// pins each to a CPU.
void bench_start_threads(int64_t threadCount);

/// Distributes `stepCount` steps over `threadCount` threads of the pool, and
/// waits for them. A nested parallel loop runs on its caller's thread.
void bench_parallel_for(bench::abi::Task task, void *captures,
                        int64_t stepCount, int64_t threadCount);

/// Repeats the first `patternBytes` of `data` until `bytes` are filled.
void bench_repeat_pattern(char *data, uint64_t patternBytes, uint64_t bytes);

// A device executes one queue, in order. The following functions enqueue work
// and return; an error in any of them ends the run.

/// `image` is PTX or a cubin that holds the kernel `name`, and `parameters`
/// point at its arguments.
void bench_device_launch(const char *image, const char *name,
                         const bench::abi::Launch *sizes, void **parameters);
/// Launches in clusters. `clusterSizes` holds their three sizes, in blocks.
void bench_device_launch_clusters(const char *image, const char *name,
                                  const bench::abi::Launch *sizes,
                                  void **parameters,
                                  const int64_t *clusterSizes);
/// Registers a kernel to be loaded before the warm-up. A library's constructor
/// calls it, so the device need not be open.
void bench_device_register_kernel(const char *image, const char *name);
void bench_device_copy(void *to, const void *from, int64_t bytes);
/// Waits until the queue is empty.
void bench_device_sync();

void *bench_device_allocate(int64_t bytes, bench::abi::Memory memory);
/// Frees memory of any kind. Operations that are already queued may still use
/// it.
void bench_device_free(void *memory);
/// Returns the device's copy of the bytes at `host`, uploading it on first use.
void *bench_device_resident(const void *host, int64_t bytes);

/// Returns the host staging address for the device `address`. Offsets within
/// one buffer are preserved.
void *bench_device_mirror(void *address);
/// These are the probes around a node. If `isHostTimed` is nonzero, the host's
/// clock times the node.
void bench_device_enter(int64_t node, int64_t isHostTimed);
void bench_device_leave();

// The functions that `bench-perturb-rounding` calls.

uint32_t bench_get_rounding_seed();
/// `isWide` is nonzero for f32 and f64. `isOpaque` is nonzero for an op whose
/// unrounded result is not available.
float bench_get_rounding_amplitude(int32_t isWide, int32_t isOpaque);

// The functions that `bench-detect-races` calls.

void bench_enter_parallel_loop();
void bench_begin_parallel_iteration();
void bench_leave_parallel_loop();
/// Saves a row of `count` elements that the next op may write.
void bench_watch_elements(int64_t address, int64_t count, int64_t strideBytes,
                          int64_t elementBytes);
/// Reports a race if the op changed a watched element that an earlier iteration
/// of one of the `loopCount` innermost parallel loops changed too.
void bench_check_watched_elements(int64_t loopCount, int64_t line,
                                  int64_t column);
}

#endif // BENCH_RUNTIME_ABI_H
