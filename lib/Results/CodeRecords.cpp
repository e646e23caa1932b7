//===- CodeRecords.cpp - Code analyses and event counts in a blob ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ResultBuilder.h"
#include "bench/Metadata/JsonFields.h"
#include "bench/Results/Code.h"
#include "bench/Runtime/Inspection.h"
#include "bench/Support/Json.h"

using namespace llvm;
using namespace bench;

namespace bench {
/// Maps a count or a rate, and rejects one that could overflow a sum.
template <typename T>
static bool mapAmount(auto &mapper, StringLiteral key, T &field) {
  auto isValid = [](double amount) { return amount >= 0 && amount < 1e15; };
  if (!mapper.mapOptional(key, field))
    return false;
  if constexpr (std::is_arithmetic_v<T>)
    return mapper.verify(isValid(field));
  else if constexpr (requires { field.has_value(); })
    return mapper.verify(isValid(field.value_or(0)));
  else
    return mapper.verify(all_of(make_second_range(field), isValid));
}

static bool mapCounts(auto &mapper, InstructionCounts &counts) {
  return mapAmount(mapper, "instructions", counts.instructionCount) &&
         mapAmount(mapper, "mix", counts.mix) &&
         mapAmount(mapper, "vector_bits", counts.vectorBits) &&
         mapAmount(mapper, "spills", counts.spillCount) &&
         mapAmount(mapper, "reloads", counts.reloadCount) &&
         mapAmount(mapper, "calls_in_loops", counts.loopCallCount) &&
         mapAmount(mapper, "allocations_in_loops", counts.loopAllocationCount);
}

static bool mapFields(auto &mapper, AssemblyLine &line) {
  return mapAmount(mapper, "address", line.address) &&
         mapper.mapOptional("text", line.text) &&
         mapper.mapOptional("location", line.location) &&
         mapAmount(mapper, "samples", line.sampleCount) &&
         mapper.mapOptional("note", line.note);
}

static bool mapFields(auto &mapper, LoopModel &model) {
  return mapper.mapOptional("cpu", model.cpu) &&
         mapAmount(mapper, "cycles", model.cycles) &&
         mapper.mapOptional("limit", model.limit) &&
         mapAmount(mapper, "throughput_cycles", model.throughputCycles) &&
         mapAmount(mapper, "recurrence_cycles", model.recurrenceCycles);
}

static bool mapFields(auto &mapper, HotLoop &loop) {
  return mapCounts(mapper, loop) && mapper.mapOptional("symbol", loop.symbol) &&
         mapper.mapOptional("innermost", loop.isInnermost) &&
         mapAmount(mapper, "share", loop.sampleFraction) &&
         mapAmount(mapper, "iterations", loop.iterationCount) &&
         mapAmount(mapper, "measured_cycles", loop.measuredCycles) &&
         mapper.mapOptional("model", loop.model) &&
         mapAmount(mapper, "stride_bytes", loop.strideBytes) &&
         mapper.mapOptional("assembly", loop.assembly);
}

static bool mapFields(auto &mapper, KernelUsage &kernel) {
  return mapper.mapOptional("name", kernel.name) &&
         mapAmount(mapper, "registers", kernel.registerCount) &&
         mapAmount(mapper, "local_bytes", kernel.localBytes) &&
         mapAmount(mapper, "shared_bytes", kernel.sharedBytes) &&
         mapAmount(mapper, "blocks", kernel.blockCount) &&
         mapAmount(mapper, "threads_per_block", kernel.blockThreadCount) &&
         mapAmount(mapper, "occupancy", kernel.occupancy) &&
         mapper.mapOptional("occupancy_limit", kernel.occupancyLimit);
}

static bool mapFields(auto &mapper, CodeSummary &code) {
  return mapCounts(mapper, code) && mapper.mapOptional("node", code.nodeId) &&
         mapAmount(mapper, "samples", code.sampleCount) &&
         mapAmount(mapper, "callees", code.calleeFractions) &&
         mapper.mapOptional("hot_loop", code.hotLoop) &&
         mapper.mapIf(!code.kernels.empty(), "kernels", code.kernels) &&
         mapper.mapOptional("findings", code.findings) &&
         mapper.mapOptional("diagnosis", code.diagnosis);
}

static bool mapFields(auto &mapper, CodeAnalysis &analysis) {
  return mapper.mapRequired("function", analysis.function) &&
         mapper.mapOptional("nodes", analysis.nodes) &&
         mapper.mapOptional("explained", analysis.isExplained) &&
         mapAmount(mapper, "clock_rate", analysis.clockRate) &&
         mapper.mapOptional("source", analysis.sourceText) &&
         mapper.mapOptional("notes", analysis.notes);
}
} // namespace bench

json::Value bench::toJSON(const CodeSummary &summary) {
  return JsonFieldWriter::write(summary);
}

json::Value bench::toJSON(const CodeAnalysis &analysis) {
  return JsonFieldWriter::write(analysis);
}

bool bench::fromJSON(const json::Value &value, CodeAnalysis &analysis,
                     json::Path path) {
  return JsonFieldReader::read(value, analysis, path);
}

const CodeSummary *CodeAnalysis::findNode(int64_t id) const {
  auto node = partition_point(
      nodes, [&](const CodeSummary &code) { return code.nodeId < id; });
  return node != nodes.end() && node->nodeId == id ? &*node : nullptr;
}

std::optional<int64_t> Result::getSpillCount(const Node *node) const {
  if (!code)
    return std::nullopt;
  const CodeSummary *summary =
      node ? code->findNode(node->id) : &code->function;
  return summary ? summary->spillCount : std::nullopt;
}

bool ResultBuilder::addCode(StringRef payload) {
  std::optional<json::Value> value =
      expectedToOptional(parseShallowJson(payload));
  json::Path::Root root;
  CodeAnalysis analysis;
  if (!value || !fromJSON(*value, analysis, root))
    return false;
  int64_t previousId = -1;
  for (const CodeSummary &node : analysis.nodes)
    if (node.nodeId <= std::exchange(previousId, node.nodeId) ||
        node.nodeId >= std::ssize(result.nodes))
      return false;
  analysis.function.nodeId = -1;
  result.code = std::move(analysis);
  return true;
}

/// Stores the count of `event`, and the IPC as soon as it is known.
static void setEventCount(Metrics &metrics, StringRef event, double count) {
  MetricMap<double> &counters = metrics.counters;
  counters.setValue(event, count);
  std::optional<double> instructions = counters.getValue("instructions");
  if (double cycles = counters.getValue("cycles").value_or(0);
      instructions && cycles >= 1)
    counters.setValue(kIpcMetric, *instructions / cycles);
}

bool ResultBuilder::addEventCounts(StringRef payload) {
  blob::EventCounts header = {};
  if (!consumeStruct(payload, header) || !isValidAmount(header.count) ||
      (!payload.empty() &&
       payload.size() != result.nodes.size() * sizeof(double)))
    return false;
  std::string event = toValidUTF8(header.event);
  setEventCount(result.metrics, event, header.count);
  for (Node &node : result.nodes) {
    double count = 0;
    if (!consumeStruct(payload, count))
      break;
    if (!isValidAmount(count))
      return false;
    if (node.probeCount > 0)
      setEventCount(node.metrics, event, count);
  }
  return true;
}
