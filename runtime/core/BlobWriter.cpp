//===- BlobWriter.cpp - Appends records to a blob -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Runtime/BlobWriter.h"

#include "core/PartWidth.h"

namespace bench::runtime {

/// Advances the CRC-32 register `crc` by `bitCount` bits.
static constexpr uint32_t shiftCrc(uint32_t crc, int bitCount) {
#pragma GCC unroll 1
  for (int bit = 0; bit < bitCount; ++bit)
    crc = (crc >> 1) ^ ((crc & 1) ? 0xEDB88320 : 0);
  return crc;
}

namespace {
/// `entries[n][byte]` is the CRC-32 of `byte` followed by `n` zeros, so that 8
/// bytes take one step. Freestanding builds omit the table.
struct CrcTable {
  uint32_t entries[8][256] = {};
  constexpr CrcTable() {
    for (int zeroCount = 0; zeroCount < 8; ++zeroCount)
      for (uint32_t byte = 0; byte < 256; ++byte)
        entries[zeroCount][byte] = shiftCrc(byte, 8 * (zeroCount + 1));
  }
};
} // namespace

static uint32_t updateCrc(uint32_t crc, Bytes bytes) {
  static constexpr CrcTable kTable;
  const auto *data = static_cast<const uint8_t *>(bytes.data);
  crc = ~crc;
  size_t i = 0;
  for (; !kIsFreestanding && i + 8 <= bytes.size; i += 8) {
    uint64_t word = 0;
    __builtin_memcpy(&word, data + i, sizeof(word));
    word ^= crc;
    crc = 0;
    for (int index = 0; index < 8; ++index)
      crc ^= kTable.entries[7 - index][(word >> (8 * index)) & 255];
  }
  for (; i < bytes.size; ++i)
    crc = shiftCrc(crc ^ data[i], 8);
  return ~crc;
}

void writeFileHeader(BlobSink &sink) {
  blob::FileHeader header;
  Bytes bytes = asBytes(header);
  sink.write(&bytes, 1);
}

void writeRecord(BlobSink &sink, blob::Kind kind, Bytes first, Bytes second,
                 Bytes third) {
  blob::RecordHeader header{kind, first.size + second.size + third.size};
  blob::Checksum crc = 0;
  Bytes parts[] = {asBytes(header), first, second, third, asBytes(crc)};
  for (int i = 0; i < 4; ++i)
    crc = updateCrc(crc, parts[i]);
  sink.write(parts, 5);
}

} // namespace bench::runtime
