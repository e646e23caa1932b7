//===- Arguments.cpp - The buffers that a function is called on -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/Arguments.h"

#include "bench/Runtime/Fill.h"
#include "core/Layout.h"
#include "core/PartWidth.h"

namespace bench::runtime {

static constexpr uint64_t kMaxRingLength = 1024;
/// The alignment of the driver's allocations, which each copy in a ring keeps.
static constexpr uint64_t kDeviceAlignment = 256;

static size_t getPaddedBytes(const abi::Value &value) {
  size_t bytes = getExtentBytes(value);
  size_t alignment = !kIsFreestanding && (value.flags & abi::kOnDevice)
                         ? kDeviceAlignment
                         : abi::kAlignment;
  return (bytes + alignment - 1) / alignment * alignment;
}

static abi::Memory getMemoryKind(const abi::Value &value) {
  if (value.flags & abi::kOnDevice)
    return abi::Memory::Device;
  return value.flags & abi::kPinned ? abi::Memory::Pinned : abi::Memory::Heap;
}

/// Replaces dynamic strides with dense ones, and a dynamic offset with the
/// lowest valid one.
static void resolveDynamicLayout(abi::Value &value) {
  ptrdiff_t denseStride = 1;
  ptrdiff_t minOffset = 0;
  for (uint32_t i = value.rank; i-- > 0;) {
    int64_t &stride = value.strides[i];
    if (stride == abi::kDynamic)
      stride = denseStride;
    auto step = static_cast<ptrdiff_t>(stride);
    ptrdiff_t dimExtent = (step < 0 ? -step : step) * value.sizes[i];
    denseStride = dimExtent > denseStride ? dimExtent : denseStride;
    minOffset += step < 0 && dimExtent ? dimExtent + step : 0;
  }
  if (value.offset == abi::kDynamic)
    value.offset = minOffset;
}

/// Returns the most copies that keep the arguments in the cache that they would
/// fit in without a ring. Half of the free capacity is reserved for the
/// originals. The `cleanBytes` that a call does not write may never be
/// accessed, so they do not count in choosing that cache. The arguments have no
/// ring for `unchangedBytes`.
static uint64_t chooseRingLength(Platform &platform, const Input *inputs,
                                 uint32_t count, uint64_t cleanBytes = 0,
                                 uint64_t unchangedBytes = 0) {
  uint64_t totalBytes = 0;
  uint64_t restoredBytes = 0;
  bool isOnDevice = false;
  for (uint32_t i = 0; i < count; ++i) {
    totalBytes += getPaddedBytes(inputs[i].value);
    isOnDevice |= (inputs[i].value.flags & abi::kOnDevice) != 0;
    if (inputs[i].value.flags & abi::kRestored)
      restoredBytes += getPaddedBytes(inputs[i].value);
  }
  restoredBytes -= unchangedBytes;
  if (restoredBytes == 0)
    return UINT64_MAX;
  uint64_t cacheBytes =
      isOnDevice ? platform.device->getCacheBytes()
                 : platform.getSmallestCacheFor(totalBytes - cleanBytes);
  uint64_t length = cacheBytes < totalBytes
                        ? 1
                        : 1 + ((cacheBytes - totalBytes) / 2 / restoredBytes);
  return length < kMaxRingLength ? length : kMaxRingLength;
}

static void generateElements(char *data, const abi::Value &value,
                             uint32_t index, const blob::Protocol &protocol) {
  double low = value.low;
  double high = value.high;
  if (!kIsFreestanding && protocol.fill != blob::Fill::Random) {
    // An integer outside its range could be an invalid index or a zero divisor.
    double constant = protocol.fill == blob::Fill::Ones ? 1 : 0;
    if (!value.element.isFloat())
      constant = constant < low ? low : constant > high ? high : constant;
    low = high = constant;
  }
  size_t count = getLayout(value).getExtent();
  fillUniform(data, count, value.element, low, high, protocol.seed, index);
  // A diagonal, sorted elements and the first column of a mask are each a
  // linear sequence of values, stored at a constant stride.
  size_t step = 1;
  auto stride = static_cast<ptrdiff_t>(value.element.getByteSize());
  if (value.flags & abi::kDiagonallyDominant) {
    auto rowCount = static_cast<size_t>(value.sizes[0]);
    auto columnCount = static_cast<size_t>(value.sizes[1]);
    count = rowCount < columnCount ? rowCount : columnCount;
    data += static_cast<ptrdiff_t>(value.offset) * stride;
    stride *= static_cast<ptrdiff_t>(value.strides[0] + value.strides[1]);
    low = high = (high * static_cast<double>(columnCount)) + 1;
  } else if (value.pattern == FillPattern::Uniform) {
    return;
  } else {
    low = value.pattern == FillPattern::FirstHigh ? value.high : value.low;
    high = value.pattern == FillPattern::FirstLow ? value.low : value.high;
    if (value.pattern != FillPattern::Sorted && value.rank > 0)
      step = static_cast<size_t>(value.sizes[value.rank - 1]);
  }
  for (size_t i = 0; i < count; i += step) {
    double element = getSortedElement(low, high, i, count);
    fillUniform(data + (static_cast<ptrdiff_t>(i) * stride), 1, value.element,
                element, element, 0, 0);
  }
}

static void copyUserData(char *data, const Input &input) {
  size_t bytes = input.value.element.getByteSize();
  size_t step = input.userData.size == bytes ? 0 : bytes;
  const auto *next = static_cast<const char *>(input.userData.data);
  getLayout(input.value).forEach([&](ptrdiff_t position) {
    // A copy of constant size is inlined.
    if (!kIsFreestanding && bytes == sizeof(float))
      __builtin_memcpy(data + (position * bytes), next, sizeof(float));
    else
      __builtin_memcpy(data + (position * bytes), next, bytes);
    next += step;
  });
}

/// Returns the original contents of a restored argument, which follow its ring.
static char *getOriginal(const abi::Argument &argument, uint64_t ringLength) {
  return argument.data +
         (argument.ringStride * (kIsFreestanding ? 1 : ringLength));
}

char *Arguments::allocate(const Input &input, uint64_t bytes) {
  abi::Memory memory = getMemoryKind(input.value);
  if (!kIsFreestanding && memory != abi::Memory::Heap)
    return static_cast<char *>(platform.device->allocate(bytes, memory, count));
  return static_cast<char *>(areGuarded ? platform.allocateGuarded(bytes, count)
                                        : platform.allocate(bytes));
}

void Arguments::copy(const abi::Value &value, char *to, const char *from,
                     uint64_t bytes) {
  copyBytes(platform, value.flags & abi::kOnDevice, to, from, bytes);
}

bool Arguments::fill(char *original, const Input &input,
                     const blob::Protocol &protocol) {
  const abi::Value &value = input.value;
  uint64_t extentBytes = getExtentBytes(value);
  if (!kIsFreestanding && input.liveData) {
    copy(value, original, input.liveData, extentBytes);
    return true;
  }
  bool isStaged = !kIsFreestanding && (value.flags & abi::kOnDevice);
  char *data =
      isStaged ? static_cast<char *>(platform.allocate(extentBytes)) : original;
  if (!data)
    return false;
  if (input.userData.size)
    copyUserData(data, input);
  else
    generateElements(data, value, count, protocol);
  if (isStaged) {
    copy(value, original, data, extentBytes);
    platform.release(data);
  }
  return true;
}

bool Arguments::create(Input *newInputs, uint32_t inputCount,
                       const blob::Protocol &protocol) {
  inputs = newInputs;
  for (uint32_t i = 0; i < inputCount; ++i)
    resolveDynamicLayout(newInputs[i].value);
  // Without a cache, a ring has one copy.
  ringLength =
      kIsFreestanding ? 1 : chooseRingLength(platform, inputs, inputCount);
  if (!kIsFreestanding) {
    maxSpanCalls = ringLength;
    dirtyRanges = static_cast<DirtyRanges *>(
        platform.allocate(inputCount * sizeof(DirtyRanges)));
    if (!dirtyRanges)
      return false;
  }
  arguments = static_cast<abi::Argument *>(
      platform.allocate(inputCount * sizeof(abi::Argument)));
  for (; arguments && count < inputCount; ++count) {
    const Input &input = inputs[count];
    uint64_t bytes = getPaddedBytes(input.value);
    uint64_t stride = (input.value.flags & abi::kRestored) ? bytes : 0;
    abi::Argument &argument = arguments[count];
    argument = {input.liveData, static_cast<intptr_t>(stride), &input.value};
    if (!kIsFreestanding)
      dirtyRanges[count] = {getExtentBytes(input.value),
                            (input.value.flags & abi::kOnDevice) != 0};
    if (!kIsFreestanding && input.liveData && !stride)
      continue;
    argument.data = allocate(input, areGuarded ? getExtentBytes(input.value)
                                               : bytes + (stride * ringLength));
    if (!argument.data ||
        !fill(getOriginal(argument, ringLength), input, protocol))
      return false;
  }
  return arguments;
}

Arguments::~Arguments() {
  // Without an operating system, the next run starts with an empty arena.
  if (kIsFreestanding)
    return;
  for (uint32_t i = 0; i < count; ++i) {
    dirtyRanges[i].release(platform);
    if (areGuarded || arguments[i].data == inputs[i].liveData)
      continue;
    if (platform.device)
      platform.device->release(arguments[i].data);
    else
      platform.release(arguments[i].data);
  }
  platform.release(arguments);
  platform.release(dirtyRanges);
}

uint64_t Arguments::prepare(uint64_t requestedCalls) {
  uint64_t calls = kIsFreestanding || requestedCalls < maxSpanCalls
                       ? requestedCalls
                       : maxSpanCalls;
  for (uint32_t i = 0; i < count; ++i) {
    const abi::Argument &argument = arguments[i];
    if (argument.ringStride == 0)
      continue;
    const char *original = getOriginal(argument, ringLength);
    if (kIsFreestanding) {
      copy(*argument.value, argument.data, original, argument.ringStride);
      calls = 1;
      continue;
    }
    for (size_t index = 0; index < usedCopies; ++index)
      dirtyRanges[i].copy(
          platform, argument.data + (index * argument.ringStride), original);
    for (size_t index = filledCopies; index < calls; ++index)
      copy(*argument.value, argument.data + (index * argument.ringStride),
           original, argument.ringStride);
  }
  if (!kIsFreestanding) {
    usedCopies = calls;
    filledCopies = calls > filledCopies ? calls : filledCopies;
  }
  return calls;
}

void Arguments::detectWrites(bool isRepeatable) {
  uint64_t cleanBytes = 0;
  uint64_t unchangedBytes = 0;
  if (pendingLibraryCount > 0)
    --pendingLibraryCount;
  for (uint32_t i = 0; i < count; ++i) {
    abi::Argument &argument = arguments[i];
    if (!(argument.value->flags & abi::kRestored))
      continue;
    if (argument.ringStride != 0)
      dirtyRanges[i].detect(platform, argument.data,
                            getOriginal(argument, ringLength), isRepeatable);
    uint64_t dirtyBytes = dirtyRanges[i].countDirtyBytes();
    if (dirtyBytes > 0 || pendingLibraryCount > 0) {
      cleanBytes += getExtentBytes(*argument.value) - dirtyBytes;
      continue;
    }
    // Every call can use one copy of an argument that calls do not change, such
    // as an input of code that the compiler could not analyze.
    argument.ringStride = 0;
    unchangedBytes += getPaddedBytes(*argument.value);
  }
  maxSpanCalls =
      chooseRingLength(platform, inputs, count, cleanBytes, unchangedBytes);
  if (maxSpanCalls != UINT64_MAX && maxSpanCalls > ringLength)
    maxSpanCalls = ringLength;
}

} // namespace bench::runtime
