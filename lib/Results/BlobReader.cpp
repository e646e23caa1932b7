//===- BlobReader.cpp - Decoding a result blob ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Results/BlobReader.h"

#include "ResultBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

namespace {
class BlobDecoder {
public:
  explicit BlobDecoder(StringRef bytes) : bytes(bytes) {}
  Results read() &&;

private:
  /// Decodes the next record. Returns null on success, or else the error.
  const char *readRecord();
  bool addRecord(blob::Kind kind, StringRef payload);
  void finishResult();

  StringRef bytes;
  Results results{{}, "", sizeof(blob::FileHeader)};
  std::optional<ResultBuilder> builder;
};
} // namespace

void BlobDecoder::finishResult() {
  if (builder)
    results.results.push_back(std::move(*builder).finish());
  builder.reset();
}

bool BlobDecoder::addRecord(blob::Kind kind, StringRef payload) {
  if (kind == blob::Kind::Description) {
    ResultBuilder nextBuilder;
    if (builder || !nextBuilder.addDescription(payload))
      return false;
    builder = std::move(nextBuilder);
    return true;
  }
  switch (kind) {
  case blob::Kind::MetadataUpdate:
    return builder && builder->addDescription(payload);
  case blob::Kind::IsolatedNode:
    return builder && builder->addIsolatedNode(payload);
  case blob::Kind::IsolatedSample:
    return builder && builder->addIsolatedSample(payload);
  case blob::Kind::IsolatedCalls:
    return builder && builder->addIsolatedCalls(payload);
  case blob::Kind::Round:
    return builder && builder->addRound(payload);
  case blob::Kind::Overrun:
    return builder && builder->addOverrun(payload);
  case blob::Kind::Device:
    return builder && builder->addDevice(payload);
  case blob::Kind::PhaseSample:
    return builder && builder->addPhaseSample(payload);
  case blob::Kind::Launch:
    return builder && builder->addLaunch(payload);
  case blob::Kind::LaunchCosts:
    return builder && builder->addLaunchCosts(payload);
  case blob::Kind::DeviceStatus:
    return builder && builder->addDeviceStatus(payload);
  case blob::Kind::DisturbedSample:
    return builder && builder->addDisturbedSample(payload);
  case blob::Kind::TracedNodeSample:
    return builder && builder->addTracedNodeSample(payload);
  case blob::Kind::DevicePeaks:
    return builder && builder->addDevicePeaks(payload);
  case blob::Kind::Code:
    return builder && builder->addCode(payload);
  case blob::Kind::EventCounts:
    return builder && builder->addEventCounts(payload);
  case blob::Kind::Failure:
    return builder && builder->addFailure(payload);
  case blob::Kind::Machine:
    return builder && builder->addMachine(payload);
  case blob::Kind::Protocol:
    return builder && builder->addProtocol(payload);
  case blob::Kind::WarmUp:
    return builder && builder->addWarmUp(payload);
  case blob::Kind::Sample:
    return builder && builder->addSample(payload);
  case blob::Kind::NodeSample:
    return builder && builder->addNodeSample(payload);
  case blob::Kind::Output:
    return builder && builder->addOutput(payload);
  case blob::Kind::End:
    if (!builder || !builder->addEnd(payload))
      return false;
    finishResult();
    return true;
  default:
    // Skip a record kind that a later release added.
    return true;
  }
}

const char *bench::consumeRecord(StringRef &bytes, Record &record) {
  StringRef remaining = bytes;
  blob::RecordHeader header = {};
  if (!consumeStruct(remaining, header) ||
      header.payloadBytes > remaining.size())
    return "is truncated";
  StringRef payload = remaining.take_front(header.payloadBytes);
  remaining = remaining.drop_front(payload.size());
  StringRef checksummedBytes = bytes.drop_back(remaining.size());
  blob::Checksum checksum = 0;
  if (!consumeStruct(remaining, checksum))
    return "is truncated";
  if (checksum != crc32(arrayRefFromStringRef(checksummedBytes)))
    return "is damaged (a checksum is wrong)";
  record = {header.kind, payload, bytes.drop_back(remaining.size())};
  bytes = remaining;
  return nullptr;
}

const char *BlobDecoder::readRecord() {
  StringRef remaining = bytes.drop_front(results.validByteCount);
  Record record = {};
  if (const char *errorText = consumeRecord(remaining, record))
    return errorText;
  if (!addRecord(record.kind, record.payload))
    return "is damaged (a record is malformed)";
  results.validByteCount += record.bytes.size();
  return nullptr;
}

/// Returns whether `result` cannot be the last one of a complete blob.
static bool expectsSuccessor(const Result &result) {
  // Earlier releases recorded no count, but a candidate follows each baseline.
  return result.remainingResultCount ? *result.remainingResultCount > 0
                                     : result.validation.variant.isBaseline;
}

Results BlobDecoder::read() && {
  const char *errorText = nullptr;
  while (!errorText && results.validByteCount < bytes.size())
    errorText = readRecord();
  if (!errorText && (builder || results.results.empty() ||
                     expectsSuccessor(results.results.back())))
    errorText = "is truncated";
  if (errorText)
    results.decodeError = formatv("the blob {0} at byte {1} of {2}", errorText,
                                  results.validByteCount, bytes.size());
  finishResult();
  return std::move(results);
}

Expected<Results> bench::readBlob(StringRef bytes) {
  const blob::FileHeader currentHeader;
  StringRef magic(currentHeader.magic, sizeof(currentHeader.magic));
  if (!magic.starts_with(bytes.take_front(magic.size())))
    return createStringError(
        bytes.take_front(magic.size()).contains("BNCH")
            ? "the blob is damaged: it was copied or saved as text"
            : "this is not a bench-opt result blob");
  blob::FileHeader header;
  if (StringRef remaining = bytes; !consumeStruct(remaining, header))
    return createStringError("the blob is truncated: it has only " +
                             Twine(bytes.size()) + " bytes");
  if (header.version == 0 || header.version > currentHeader.version)
    return createStringError("the blob has format " + Twine(header.version) +
                             ", and this bench-opt reads up to " +
                             Twine(currentHeader.version) +
                             "; it is damaged, or needs a later bench-opt");
  return BlobDecoder(bytes).read();
}

std::vector<Record> bench::splitRecords(StringRef bytes) {
  std::vector<Record> records;
  bytes = bytes.substr(sizeof(blob::FileHeader));
  for (Record record = {}; !consumeRecord(bytes, record);)
    records.push_back(record);
  return records;
}

std::optional<std::vector<BufferCount>>
bench::readBufferCounts(const Result &result) {
  StringRef table;
  for (const Output &output : result.outputs)
    if (!output.isArgument && output.global.empty())
      table = output.data.value_or("");
  if (table.empty())
    return std::nullopt;
  std::vector<BufferCount> counts;
  for (const std::vector<std::string> &sources : result.countedSources) {
    BufferCount row{sources};
    bool isComplete =
        consumeStruct(table, row.allocs) && consumeStruct(table, row.copies);
    if (isComplete && row.allocs + row.copies > 0)
      counts.push_back(row);
  }
  return counts;
}
