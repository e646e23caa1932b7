//===- HotLoop.cpp - Describes the loop with the most samples -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HotLoop.h"

#include "InstructionCounts.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using bench::Category;
using bench::LocatedSample;

/// With fewer samples than this, no loop is the hottest.
static constexpr int64_t kMinHotSampleCount = 5;
static constexpr size_t kMaxAssemblyLineCount = 400;

/// Returns the name of the function in another library that `call` leads to.
static StringRef getCalleeName(bench::LibraryCode &library,
                               const bench::Instruction &call) {
  StringRef name = library.getImportName(call);
  // A function that ends with a tail call has left the stack.
  if (const bench::CodeFunction *callee =
          library.findFunctionAt(call.target.value_or(0)))
    for (const bench::Instruction &instruction : callee->instructions)
      if (instruction.category == Category::Branch &&
          !library.getImportName(instruction).empty())
        name = library.getImportName(instruction);
  return name.empty() ? "an unknown function" : name;
}

LocatedSample bench::locateSample(LibraryCode &library,
                                  const blob::ProfileSample &sample) {
  LocatedSample located{&sample};
  const CodeFunction *function = library.findFunctionAt(sample.address);
  if (!function)
    return located;
  auto instruction =
      partition_point(function->instructions, [&](const Instruction &other) {
        return other.address + other.size <= sample.address;
      });
  if (instruction == function->instructions.end())
    return located;
  located.function = function;
  located.instruction = &*instruction;
  located.loop =
      function->enclosingLoops[instruction - function->instructions.begin()];
  if (sample.flags & blob::kIsInCallee)
    located.callee = getCalleeName(library, *instruction);
  return located;
}

/// Keeps the `kMaxAssemblyLineCount` consecutive lines with the most samples.
static void keepHottestLines(std::vector<bench::AssemblyLine> &lines) {
  size_t bestBegin = 0;
  int64_t gain = 0, bestGain = 0;
  for (size_t end = kMaxAssemblyLineCount; end < lines.size(); ++end) {
    size_t begin = end - kMaxAssemblyLineCount;
    gain += lines[end].sampleCount - lines[begin].sampleCount;
    if (gain > bestGain)
      std::tie(bestGain, bestBegin) = std::pair(gain, begin + 1);
  }
  lines.erase(lines.begin(), lines.begin() + static_cast<int64_t>(bestBegin));
  lines.resize(std::min(lines.size(), kMaxAssemblyLineCount));
}

static std::vector<bench::AssemblyLine>
listLoop(bench::LibraryCode &library, const bench::Evidence &evidence,
         ArrayRef<LocatedSample> samples) {
  DenseMap<const bench::Instruction *, int64_t> sampleCounts;
  for (const LocatedSample &sample : samples)
    ++sampleCounts[sample.instruction];
  std::vector<bench::AssemblyLine> lines;
  for (const bench::CodeLoop::Entry &entry : evidence.loop->body) {
    const bench::Instruction &instruction = *entry.instruction;
    auto [file, line] = library.getSourcePosition(instruction.address);
    SmallVector<StringRef> tags;
    auto addTag = [&](bool applies, StringRef tag) {
      if (applies && !tag.empty())
        tags.push_back(tag);
    };
    addTag(instruction.isSpill, "spill");
    addTag(instruction.isReload, "reload");
    addTag(evidence.accessPattern.stridedAccesses.contains(&instruction),
           "strided");
    addTag(instruction.category == Category::Call,
           library.getSymbolName(instruction.target.value_or(0)));
    lines.push_back({static_cast<int64_t>(instruction.address),
                     library.getDisassembler().printInstruction(instruction),
                     line ? file + ":" + std::to_string(line) : "",
                     sampleCounts.lookup(&instruction), join(tags, ", ")});
  }
  llvm::sort(lines, [](const auto &first, const auto &second) {
    return first.address < second.address;
  });
  keepHottestLines(lines);
  return lines;
}

/// Returns the share of `samples` that each function in another library has.
static std::map<std::string, double>
getCalleeFractions(ArrayRef<LocatedSample> samples) {
  std::map<std::string, double> fractions;
  for (const LocatedSample &sample : samples)
    if (!sample.callee.empty())
      fractions[sample.callee.str()] += 1;
  for (double &fraction : make_second_range(fractions))
    fraction /= static_cast<double>(samples.size());
  return fractions;
}

static bench::AccessPattern
findSampledAccessPattern(const bench::CodeLoop &loop,
                         ArrayRef<LocatedSample> samples) {
  DenseSet<const bench::Instruction *> unconditional;
  for (const bench::CodeLoop::Entry &entry : loop.body)
    if (entry.isUnconditional)
      unconditional.insert(entry.instruction);
  for (const LocatedSample &sample : samples)
    if (loop.isInnermost && sample.callee.empty() &&
        unconditional.contains(sample.instruction))
      return findAccessPattern(loop, *sample.sample);
  return {};
}

bench::Evidence bench::summarizeSamples(LibraryCode &library,
                                        ArrayRef<LocatedSample> samples,
                                        CodeSummary &code) {
  code.sampleCount = std::ssize(samples);
  code.calleeFractions = getCalleeFractions(samples);
  MapVector<const CodeLoop *, std::vector<LocatedSample>> samplesByLoop;
  for (const LocatedSample &sample : samples)
    if (sample.loop)
      samplesByLoop[sample.loop].push_back(sample);
  auto *hottest =
      max_element(samplesByLoop, [](const auto &first, const auto &second) {
        return first.second.size() < second.second.size();
      });
  if (samplesByLoop.empty() || std::ssize(hottest->second) < kMinHotSampleCount)
    return {};

  const auto &[loop, loopSamples] = *hottest;
  Evidence evidence{loop, std::ssize(loopSamples),
                    findSampledAccessPattern(*loop, loopSamples)};
  for (const auto &[name, fraction] : getCalleeFractions(loopSamples))
    if (fraction > evidence.calleeFraction && !isAllocatorFunction(name) &&
        name != "bench_parallel_for")
      std::tie(evidence.callee, evidence.calleeFraction) =
          std::pair(name, fraction);

  HotLoop &hotLoop =
      code.hotLoop.emplace(HotLoop{countInstructions(library, *loop)});
  hotLoop.symbol = loop->function->name;
  hotLoop.isInnermost = loop->isInnermost;
  hotLoop.sampleFraction = static_cast<double>(loopSamples.size()) /
                           static_cast<double>(samples.size());
  if (evidence.accessPattern.sparseLineCount > 0 &&
      evidence.accessPattern.strideBytes < int64_t{1} << 48)
    hotLoop.strideBytes = evidence.accessPattern.strideBytes;
  hotLoop.assembly = listLoop(library, evidence, loopSamples);
  return evidence;
}

std::optional<bench::PatchSite>
bench::findPatchSite(const CodeLoop &loop, const Disassembler &disassembler) {
  uint64_t jumpBytes =
      disassembler.subtarget->getTargetTriple().isX86() ? 5 : 4;
  DenseSet<uint64_t> targets;
  for (const Instruction &instruction : loop.function->instructions)
    targets.insert(instruction.target.value_or(0));
  PatchSite site = {};
  for (auto [instruction, isUnconditional] : loop.body) {
    if (!isUnconditional || instruction->isPcRelative ||
        instruction->category >= Category::Branch)
      continue;
    // No branch may enter the site after its first byte.
    if (instruction->address != site.address + site.size ||
        targets.contains(instruction->address))
      site = {instruction->address, 0};
    site.size += instruction->size;
    if (site.size >= jumpBytes)
      return site;
  }
  return std::nullopt;
}
