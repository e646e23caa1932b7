//===- Driver.cpp - A libcuda.so.1 for the tests --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nothing runs until the host waits for it, and the host cannot touch the
// device's memory, so a missing sync or transfer gives wrong outputs or a
// crash. Kernels run by interpreting their PTX.
//
// Time is simulated: a call takes the host 3 us, an event 0.5 us (0.2 us after
// another), a kernel 1 us and 1 ns a thread, and a copy 2 us and 1 ns for 16
// bytes. CUPTI sees 0.4 us less of a kernel. Under `bench-run-fake-clock` the
// host's clock follows that time.
//
// `MOCK_CUDA` is a list of modes: `no-device`, `old-driver`, `shallow-queue`,
// `slow-jit`, and those of Cupti.cpp and Nvml.cpp. `MOCK_CUDA_ARCH` is the
// compute capability (80) and `MOCK_CUDA_VERSION` the CUDA version (13000).
// `MOCK_CUDA_KERNEL_NS` adds to the time of each of the model's kernels.
// `CUDA_LAUNCH_BLOCKING` has its usual effect. `MOCK_CUDA_LOG` names a file
// that lists the contexts, modules, copies, launches and allocations, and
// `MOCK_CUDA_PTX` a directory that receives each module.
//
//===----------------------------------------------------------------------===//

#include "device/Driver.h"
#include "Ptx.h"
#include "Simulation.h"
#include "cuda/Api.h"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <deque>
#include <dlfcn.h>
#include <fstream>
#include <functional>
#include <unistd.h>

using namespace mock_cuda;

// The runtime has its own declarations of the driver API. These assertions
// check them against NVIDIA's header.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *, CUevent, CUevent);

template <typename A, typename B>
static constexpr bool kIsAbiCompatible = [] {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    using Pointee = std::remove_cv_t<std::remove_pointer_t<A>>;
    if constexpr (std::is_void_v<Pointee>)
      return true;
    else
      return sizeof(Pointee) == sizeof(std::remove_pointer_t<B>);
  } else {
    return sizeof(A) == sizeof(B) &&
           std::is_pointer_v<A> == std::is_pointer_v<B>;
  }
}();

template <typename... Declared, typename... Actual>
static constexpr bool hasCompatibleSignature(int (*)(Declared...),
                                             CUresult (*)(Actual...)) {
  return (kIsAbiCompatible<Declared, Actual> && ...);
}

#define CHECK(name, symbol, ...)                                               \
  static_assert(hasCompatibleSignature(                                        \
      decltype(bench::runtime::cuda::Api::name)(), symbol));
BENCH_CUDA_FUNCTIONS(CHECK)
BENCH_CUDA_OPTIONAL_FUNCTIONS(CHECK)
#undef CHECK
#define CHECK(name, headerValue, value)                                        \
  static_assert(int{headerValue} == (value));
BENCH_CUDA_CONSTANTS(CHECK)

using bench::runtime::BlockingFlags;
using bench::runtime::cuda::LaunchAttribute;
using bench::runtime::cuda::LaunchConfig;
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute) &&
              offsetof(LaunchAttribute, clusterSizes) ==
                  offsetof(CUlaunchAttribute, value.clusterDim));
static_assert(offsetof(LaunchConfig, stream) ==
                  offsetof(CUlaunchConfig, hStream) &&
              offsetof(LaunchConfig, attributeCount) ==
                  offsetof(CUlaunchConfig, numAttrs));

// The simulated durations, in nanoseconds.
static constexpr int64_t kHostCallNs = 3000, kEventNs = 500,
                         kAdjacentEventNs = 200, kKernelNs = 1000,
                         kKernelGapNs = 400, kCopyNs = 2000,
                         kTracingCostNs = 700, kBlockingTimeoutNs = 100'000'000;
static constexpr int64_t kCopyBytesPerNanosecond = 16;

namespace {
struct StreamOperation {
  enum Kind : uint8_t { Event, Fill, Copy, HelperKernel, ModelKernel };
  Kind kind;
  /// The host time at which the operation may start, and its duration.
  int64_t readyAt, duration;
  std::function<void()> run;
  /// These are set for a blocking kernel until the host releases it.
  BlockingFlags *flags = nullptr;
  uint64_t sequenceNumber = 0;
};
} // namespace

static Memory memory;
static std::deque<StreamOperation> queue;
static std::deque<std::map<std::string, Kernel>> modules;
static std::deque<int64_t> events;
static int64_t hostTime, deviceTime;
/// As on a GPU, every call after a kernel's fault returns that error.
static CUresult stickyError;

bool mock_cuda::hasMode(const std::string &mode) {
  static const std::string kModes =
      std::string(",") +
      (std::getenv("MOCK_CUDA") ? std::getenv("MOCK_CUDA") : "") + ",";
  return kModes.contains("," + mode + ",");
}

void mock_cuda::log(const char *event, const std::string &detail) {
  static FILE *file = std::getenv("MOCK_CUDA_LOG")
                          ? std::fopen(std::getenv("MOCK_CUDA_LOG"), "ae")
                          : nullptr;
  if (!file)
    return;
  std::fprintf(file, "%s %s\n", event, detail.c_str());
  std::fflush(file);
}

static int getSetting(const char *variable, int defaultValue) {
  const char *text = std::getenv(variable);
  return text ? std::stoi(text) : defaultValue;
}

static void advanceHostTime(int64_t nanoseconds) {
  static auto *tick =
      reinterpret_cast<void (*)(int64_t)>(dlsym(RTLD_DEFAULT, "tick"));
  for (StreamOperation &operation : queue)
    if (operation.flags &&
        operation.flags->released >= operation.sequenceNumber)
      operation = {operation.kind, hostTime};
  hostTime += nanoseconds;
  if (tick)
    tick(nanoseconds);
}

static void execute(const StreamOperation &operation) {
  static StreamOperation::Kind previousKind = StreamOperation::Fill;
  int64_t start = std::max(deviceTime, operation.readyAt);
  int64_t duration = operation.duration;
  if (operation.kind == StreamOperation::Event)
    duration =
        (previousKind == StreamOperation::Event ? kAdjacentEventNs : kEventNs) *
        (isCold() ? 2 : 1);
  if (operation.kind == StreamOperation::ModelKernel) {
    countModelKernel();
    duration *= isThrottled() ? 2 : 1;
  }
  if (operation.flags) {
    duration = kBlockingTimeoutNs;
    operation.flags->hasExpired = 1;
  }
  previousKind = operation.kind;
  deviceTime = start + duration;
  if (operation.kind >= StreamOperation::Copy && isTracerAttached()) {
    bool isKernel = operation.kind != StreamOperation::Copy;
    traceOperation(isKernel, start + (isKernel ? kKernelGapNs : 0), deviceTime);
    deviceTime += kTracingCostNs;
  }
  try {
    if (operation.run)
      operation.run();
  } catch (const Fault &thrown) {
    stickyError = static_cast<CUresult>(thrown.code);
  }
}

/// Makes the host wait until the queue holds at most `maxLength` entries.
static CUresult drainQueue(size_t maxLength = 0) {
  advanceHostTime(0);
  if (queue.size() <= maxLength)
    return stickyError;
  for (; queue.size() > maxLength && !stickyError; queue.pop_front())
    execute(queue.front());
  advanceHostTime(std::max<int64_t>(deviceTime - hostTime, 0));
  return stickyError;
}

static CUresult enqueue(StreamOperation::Kind kind, int64_t duration,
                        std::function<void()> run,
                        BlockingFlags *flags = nullptr,
                        uint64_t sequenceNumber = 0) {
  static const bool kIsSynchronous = getSetting("CUDA_LAUNCH_BLOCKING", 0) != 0;
  static const size_t kCapacity = hasMode("shallow-queue") ? 10 : 1000;
  advanceHostTime(kHostCallNs + (isTracerAttached() ? kTracingCostNs : 0));
  queue.push_back(
      {kind, hostTime, duration, std::move(run), flags, sequenceNumber});
  return drainQueue(
      kIsSynchronous && kind >= StreamOperation::HelperKernel ? 0 : kCapacity);
}

/// Returns the host pointer for `address`. A host address is not validated.
static char *translateCopyAddress(CUdeviceptr address, size_t bytes) {
  return memory.isOnDevice(address) ? memory.translateAddress(address, bytes)
                                    : __builtin_bit_cast(char *, address);
}

template <typename T, typename Value>
static CUresult setOutput(T *output, Value value) {
  *output = (T)value;
  return stickyError;
}

extern "C" {
extern const bool bench_is_simulated = true;

CUresult cuInit(unsigned) {
  return hasMode("no-device") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version) {
  return setOutput(version, hasMode("old-driver")
                                ? 11000
                                : getSetting("MOCK_CUDA_VERSION", 13000));
}
CUresult cuDeviceGet(CUdevice *device, int) { return setOutput(device, 0); }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return setOutput(bytes, memory.capacity);
}
CUresult cuDevicePrimaryCtxSetFlags(CUdevice, unsigned) { return stickyError; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  log("context", "created");
  return setOutput(context, &memory);
}
CUresult cuCtxSetCurrent(CUcontext) { return stickyError; }
CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return setOutput(stream, &queue);
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
  return stickyError;
}
CUresult cuDeviceGetPCIBusId(char *busId, int size, CUdevice) {
  std::snprintf(busId, size, "0000:2A:00.0");
  return stickyError;
}
CUresult cuModuleUnload(CUmodule) { return stickyError; }
CUresult cuEventCreate(CUevent *event, unsigned) {
  // The driver may wait for the device here, which a blocking kernel prevents.
  advanceHostTime(0);
  if (std::ranges::any_of(queue, &StreamOperation::flags))
    drainQueue();
  return setOutput(event, &events.emplace_back(-1));
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  static const std::map<CUresult, const char *> kNames = {
      {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
      {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
       "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"}};
  *name = kNames.contains(error) ? kNames.at(error) : "CUDA_ERROR_UNKNOWN";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  static std::string lastMessage;
  lastMessage = "error " + std::to_string(error);
  return setOutput(text, lastMessage.c_str());
}

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  std::snprintf(name, size, "Mock GPU");
  return stickyError;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice) {
  static const std::map<CUdevice_attribute, int> kValues = {
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'500'000},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'000'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 128},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, kCacheBytes},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
       getSetting("MOCK_CUDA_ARCH", 80) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
       getSetting("MOCK_CUDA_ARCH", 80) % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 100 << 10}};
  return setOutput(value, kValues.at(attribute));
}

CUresult cuStreamSynchronize(CUstream) { return drainQueue(); }

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  *address =
      reinterpret_cast<CUdeviceptr>(memory.allocate(bytes, Memory::Device));
  log("allocate", std::to_string(bytes));
  return *address ? stickyError : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  return setOutput(address, memory.allocate(bytes, Memory::Pinned));
}

CUresult cuMemFree(CUdeviceptr address) {
  return memory.release(address, Memory::Device) ? stickyError
                                                 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeHost(void *address) {
  return memory.release(reinterpret_cast<uint64_t>(address), Memory::Pinned)
             ? stickyError
             : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr sourceAddress,
                       size_t bytes, CUstream) {
  char *target = translateCopyAddress(destination, bytes);
  char *source = translateCopyAddress(sourceAddress, bytes);
  if (!target || !source)
    return CUDA_ERROR_INVALID_VALUE;
  auto getMemoryKind = [](CUdeviceptr address) -> std::string {
    if (memory.isOnDevice(address))
      return "device";
    return memory.translateAddress(address, 1) ? "pinned" : "pageable";
  };
  log("copy", getMemoryKind(sourceAddress) + " " + getMemoryKind(destination) +
                  " " + std::to_string(bytes));
  return enqueue(StreamOperation::Copy,
                 kCopyNs + (bytes / kCopyBytesPerNanosecond),
                 [=] { std::memmove(target, source, bytes); });
}

CUresult cuMemsetD8Async(CUdeviceptr destination, unsigned char byte,
                         size_t bytes, CUstream) {
  char *target = memory.translateAddress(destination, bytes);
  return target ? enqueue(StreamOperation::Fill, kCopyNs,
                          [=] { std::memset(target, byte, bytes); })
                : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned,
                            CUjit_option *, void **) {
  std::string text = static_cast<const char *>(image);
  if (hasMode("old-driver") && !text.contains(".version 7.0"))
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (const char *directory = std::getenv("MOCK_CUDA_PTX"))
    std::ofstream(std::string(directory) + "/" + std::to_string(getpid()) +
                  "-" + std::to_string(modules.size()) + ".ptx")
        << text;
  advanceHostTime(hasMode("slow-jit") ? 900'000'000 : 0);
  auto &kernels = modules.emplace_back(text.contains("bench_peak_")
                                           ? parsePeakKernels(text)
                                           : parseModule(text, memory));
  for (const auto &[name, kernel] : kernels)
    log("load", name);
  return setOutput(module, &kernels);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  auto &kernels = *reinterpret_cast<std::map<std::string, Kernel> *>(module);
  return kernels.contains(name) ? setOutput(function, &kernels[name])
                                : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                            CUfunction function) {
  const std::map<CUfunction_attribute, uint64_t> values = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, getSetting("MOCK_CUDA_REGISTERS", 32)},
      {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
       getSetting("MOCK_CUDA_LOCAL_BYTES", 0)},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
       reinterpret_cast<Kernel *>(function)->sharedBytes},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 48 << 10}};
  return setOutput(value, values.at(attribute));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **) {
  const Kernel &kernel = *reinterpret_cast<Kernel *>(function);
  log("launch", kernel.name);
  auto getParameter = [&](int index) {
    return *static_cast<uint64_t *>(parameters[index]);
  };
  Launch launch{&kernel,
                {config->gridDimX, config->gridDimY, config->gridDimZ},
                {config->blockDimX, config->blockDimY, config->blockDimZ},
                config->sharedMemBytes};
  int64_t threadCount = 1;
  for (int axis = 0; axis < 3; ++axis)
    threadCount *= int64_t{launch.grid[axis]} * launch.block[axis];
  // The runtime's helper kernels affect only timing, so they are not
  // interpreted.
  if (kernel.name == "gate")
    return enqueue(StreamOperation::HelperKernel, 0, nullptr,
                   __builtin_bit_cast(BlockingFlags *, getParameter(0)),
                   getParameter(1));
  if (kernel.name == "spin" || kernel.name == "read")
    return enqueue(StreamOperation::HelperKernel,
                   kKernelNs + (kernel.name == "spin" ? getParameter(0) : 0),
                   nullptr);
  if (kernel.name.starts_with("bench_peak_"))
    return enqueue(StreamOperation::HelperKernel,
                   getPeakNanoseconds(kernel, threadCount, getParameter(1)),
                   nullptr);
  if (config->numAttrs == 1 &&
      config->attrs->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
    auto [x, y, z] = config->attrs->value.clusterDim;
    launch.cluster = {x, y, z};
  }
  for (const Variable &parameter : kernel.parameters)
    launch.parameters.emplace_back(static_cast<char *>(*parameters++),
                                   parameter.bytes);
  return enqueue(StreamOperation::ModelKernel,
                 getSetting("MOCK_CUDA_KERNEL_NS", 0) + kKernelNs + threadCount,
                 [=] { runKernel(launch, memory); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  CUlaunchConfig config = {gridX,  gridY,       gridZ,  blockX,  blockY,
                           blockZ, sharedBytes, stream, nullptr, 0};
  return cuLaunchKernelEx(&config, function, parameters, extra);
}

CUresult cuEventRecord(CUevent event, CUstream) {
  auto *time = reinterpret_cast<int64_t *>(event);
  *time = -1;
  return enqueue(StreamOperation::Event, 0, [=] { *time = deviceTime; });
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  int64_t startTime = *reinterpret_cast<int64_t *>(start);
  int64_t endTime = *reinterpret_cast<int64_t *>(end);
  return startTime < 0 || endTime < 0
             ? CUDA_ERROR_NOT_READY
             : setOutput(milliseconds,
                         1e-6 * static_cast<double>(endTime - startTime));
}
}
