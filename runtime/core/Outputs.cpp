//===- Outputs.cpp - Recording what a function computed -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/Outputs.h"

#include "bench/Runtime/BlobWriter.h"
#include "core/PartWidth.h"

namespace bench::runtime {

template <typename Width>
static void scanElements(blob::Output &output, const char *data,
                         const Layout &layout, char *next, Width bytes) {
  Element element = output.element;
  uint64_t exponentMask = element.getExponentMask();
  uint64_t valueMask = UINT64_MAX >> (64 - element.bits);
  uint64_t signBit = element.kind == ElementKind::Signed
                         ? valueMask ^ (valueMask >> 1)
                         : uint64_t{0};
  uint64_t hash = 0xCBF29CE484222325;
  uint64_t nonFiniteCount = 0;
  uint64_t magnitudeMask = exponentMask ? valueMask >> 1 : valueMask;
  bool hasNonZero = false;
  layout.forEach([&](ptrdiff_t position) {
    bool isFinite = true;
    for (int i = 0; i < element.partCount; ++i) {
      uint64_t part = 0;
      __builtin_memcpy(
          &part, data + (((position * element.partCount) + i) * bytes), bytes);
      part = ((part & valueMask) ^ signBit) - signBit;
      if (const NarrowFloat *format = element.getNarrowFloat();
          bytes == 1 && format)
        isFinite &= __builtin_isfinite(format->decode(part)) != 0;
      else
        isFinite &= exponentMask == 0 || (part & exponentMask) != exponentMask;
      hasNonZero |= isFinite && (part & magnitudeMask) != 0;
      hash = (hash ^ part) * 0x100000001B3;
      hash ^= hash >> 32;
      if (next) {
        __builtin_memcpy(next, &part, bytes);
        next += bytes;
      }
    }
    nonFiniteCount += isFinite ? 0 : 1;
  });
  output.flags |= hasNonZero ? uint32_t{blob::kHasNonZero} : 0;
  output.hash = hash;
  output.nonFiniteCount = nonFiniteCount;
}

bool writeOutput(Platform &platform, blob::Output output, const char *data,
                 const Layout &layout, bool withElements) {
  if (platform.device && platform.device->locate(data) == abi::Memory::Device) {
    uint64_t extent = layout.getExtent() * output.element.getByteSize();
    auto *hostCopy = static_cast<char *>(platform.allocate(extent));
    if (hostCopy)
      platform.device->copy(hostCopy, data, extent);
    bool isWritten = hostCopy && writeOutput(platform, output, hostCopy, layout,
                                             withElements);
    platform.release(hostCopy);
    return isWritten;
  }
  size_t bytes = withElements
                     ? layout.getElementCount() * output.element.getByteSize()
                     : 0;
  auto *copy = bytes ? static_cast<char *>(platform.allocate(bytes)) : nullptr;
  if (bytes && !copy)
    return false;
  withPartBytes(output.element, [&](auto width) {
    scanElements(output, data, layout, copy, width);
  });
  output.rank = layout.rank;
  writeRecord(platform, blob::Kind::Output, asBytes(output),
              {layout.sizes, layout.rank * sizeof(int64_t)}, {copy, bytes});
  platform.release(copy);
  return true;
}

} // namespace bench::runtime
