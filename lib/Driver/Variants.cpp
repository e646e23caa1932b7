//===- Variants.cpp - Enumerates and names the variants -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Variants.h"

#include "ImplementationOptions.h"
#include "KnobSpace.h"
#include "SaveSchedule.h"
#include "bench/Frontend/OptTool.h"
#include "bench/Results/BlobReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace bench;

/// One runner loads all variants, and needs a file descriptor for each. The
/// usual limit is 1024.
static constexpr size_t kMaxVariantCount = 1000;
static constexpr size_t kMaxSearchPointCount = 100'000;

Expected<std::vector<CompiledVariant>>
bench::listCandidates(const DriverOptions &options) {
  Expected<KnobSpace> space = KnobSpace::create(options);
  if (!space)
    return space.takeError();
  size_t pointCount = space->getGrid().getPointCount();
  if (options.tunes && pointCount > kMaxSearchPointCount)
    return createStringError(
        "--tune: the knobs have more than " + Twine(kMaxSearchPointCount) +
        " combinations; list fewer values of a knob with --param");
  if (!options.tunes && pointCount > kMaxVariantCount)
    return createStringError(
        "the sweep has more than " + Twine(kMaxVariantCount) +
        " variants; list fewer values, or search them with --tune");
  if (Error error = checkScheduleCanBeSaved(options))
    return error;
  std::vector<CompiledVariant> candidates;
  size_t candidateCount = options.tunes ? 1 : pointCount;
  candidates.reserve(candidateCount);
  for (size_t point = 0; point < candidateCount; ++point)
    candidates.push_back(space->makeVariant(point));
  return candidates;
}

std::string bench::getScriptPath(const CompileOptions &options) {
  const ScheduleOptions &schedule = options.schedule;
  if (!is_contained({"", "default", "none"}, schedule.name))
    return schedule.name;
  if (!schedule.nodeSchedules.empty())
    return schedule.nodeSchedules.front().scriptPath;
  return options.frontend.model;
}

Expected<BaselineKind> bench::identifyBaseline(const DriverOptions &options) {
  if (Error error = checkImplementationOptions(options))
    return error;
  if (options.baseline.empty())
    return options.hasBaseline() ? BaselineKind::Model : BaselineKind::None;
  auto makeOptionError = [&](const Twine &cause) {
    return createStringError("--baseline=" + options.baseline + ": " + cause);
  };
  auto file = options.compile.frontend.sources->read(options.baseline);
  if (!file)
    return makeOptionError(file.getError().message());
  StringRef bytes = (*file)->getBuffer();
  bool isDecoding = !options.decodePath.empty();
  BaselineKind kind = BaselineKind::Model;
  if (bytes.take_front(sizeof(blob::FileHeader::magic)).contains("BNCH") ||
      (isDecoding && !extractFromLog(bytes).empty()))
    kind = BaselineKind::Blob;
  else if (identify_magic(bytes) == file_magic::elf_shared_object)
    kind = BaselineKind::Library;
  else if (bytes.starts_with("\177ELF"))
    return makeOptionError(
        "this is not a kernel library; make one with --emit=lib");
  if (kind != BaselineKind::Blob && isDecoding)
    return makeOptionError("with --decode, the baseline must be a blob too");
  if (kind != BaselineKind::Model && !options.baselineSchedule.empty())
    return makeOptionError(
        "it is compiled already, so --baseline-schedule does not apply");
  if (kind != BaselineKind::Model && options.baselinePassPipeline)
    return makeOptionError(
        "it is compiled already, so --baseline-pass-pipeline does not apply");
  if (kind != BaselineKind::Model && options.baselineOptTool)
    return makeOptionError(
        "it is compiled already, so --baseline-opt-tool does not apply");
  if (kind != BaselineKind::Model && options.baselineImplementation)
    return makeOptionError(
        "it is compiled already, so --baseline-implementation does not apply");
  return kind;
}

CompiledVariant bench::makeBaseline(const DriverOptions &options,
                                    BaselineKind kind) {
  CompiledVariant baseline;
  baseline.info.isBaseline = true;
  if (kind == BaselineKind::Library) {
    baseline.outcome.emplace<CompileOutput>(
        KernelLibrary{options.baseline, options.compile.target.isForGpu()});
    return baseline;
  }
  CompileOptions &compile = baseline.options = options.compile;
  if (!options.baseline.empty())
    compile.frontend.model = options.baseline;
  if (options.baselinePassPipeline)
    compile.frontend.passPipeline = *options.baselinePassPipeline;
  if (options.baselineOptTool)
    compile.frontend.optTool = *options.baselineOptTool;
  compile.frontend.implementation = options.baselineImplementation.value_or("");
  // A comparison of two pipelines or tools must not also compare two schedules.
  bool comparesOnlyPipelines =
      options.baseline.empty() && options.baselineSchedule.empty();
  compile.schedule.name = comparesOnlyPipelines ? options.schedules.front()
                                                : options.baselineSchedule;
  if (!comparesOnlyPipelines)
    compile.schedule.nodeSchedules.clear();
  if (!compile.frontend.implementation.empty())
    compile.schedule = {.threads = compile.schedule.threads};
  // The ids and line numbers in `--nodes` refer to the candidate.
  compile.instrument.nodes.clear();
  return baseline;
}

/// Returns whether `variant` is known to apply a transform script.
static bool hasScript(const CompiledVariant &variant) {
  return variant.hasOutput() && variant.getOutput().result.hasScript;
}

void bench::nameVariants(ArrayRef<CompiledVariant *> variants) {
  auto isVaried = [&](auto getField) {
    return !all_equal(map_range(variants, getField));
  };
  bool namesModels =
      isVaried([](auto *variant) { return variant->options.frontend.model; });
  bool namesSchedules = isVaried([](auto *variant) {
    const ScheduleOptions &schedule = variant->options.schedule;
    return std::pair(schedule.name, schedule.nodeSchedules);
  });
  bool namesPipelines = isVaried(
      [](auto *variant) { return variant->options.frontend.passPipeline; });
  bool namesTools =
      isVaried([](auto *variant) { return variant->options.frontend.optTool; });
  for (CompiledVariant *variant : variants) {
    if (!variant->info.name.empty())
      continue;
    const FrontendOptions &frontend = variant->options.frontend;
    const auto &params = variant->options.schedule.params;
    std::vector<std::string> parts;
    if (namesModels)
      parts.push_back(variant->isStoredLibrary() ? variant->getLibrary().path
                                                 : frontend.model);
    std::string schedule = variant->options.schedule.name;
    for (const NodeSchedule &nodeSchedule :
         variant->options.schedule.nodeSchedules)
      schedule += (schedule.empty() ? "" : " ") + nodeSchedule.format();
    if (schedule.empty() && !namesModels)
      schedule =
          hasScript(*variant) || !params.empty() ? "embedded" : "default";
    if (!frontend.implementation.empty())
      parts.push_back(frontend.implementation);
    else if (!schedule.empty() &&
             (namesSchedules || (!namesModels && params.empty())))
      parts.push_back(schedule);
    variant->info.optTool = join(frontend.optTool, " ");
    if (namesTools && !variant->isStoredLibrary())
      parts.push_back(frontend.optTool.empty()
                          ? "without a tool"
                          : "after " + variant->info.optTool);
    if (namesPipelines && !variant->isStoredLibrary())
      parts.push_back(frontend.passPipeline.empty()
                          ? "without passes"
                          : "after " + frontend.passPipeline);
    for (const auto &[name, value] : params)
      parts.push_back((name + "=").append(value));
    variant->info.name = join(parts, " ");
  }
}

bool bench::haveSameSpecification(const CompiledVariant &baseline,
                                  const CompiledVariant &candidate) {
  auto isSameFile = [](StringRef lhs, StringRef rhs) {
    return lhs == rhs || sys::fs::equivalent(lhs, rhs);
  };
  auto getSchedule = [](const CompiledVariant &variant) {
    StringRef schedule = variant.options.schedule.name;
    return schedule.empty() && !hasScript(variant) ? "default" : schedule;
  };
  auto isSameTool = [&](ArrayRef<std::string> lhs, ArrayRef<std::string> rhs) {
    if (lhs.empty() || rhs.empty())
      return lhs == rhs;
    return lhs.drop_front() == rhs.drop_front() &&
           isSameFile(findExecutable(lhs), findExecutable(rhs));
  };
  const CompileOptions &lhs = baseline.options;
  const CompileOptions &rhs = candidate.options;
  return isSameFile(lhs.frontend.model, rhs.frontend.model) &&
         isSameFile(lhs.frontend.implementation, rhs.frontend.implementation) &&
         isSameTool(lhs.frontend.optTool, rhs.frontend.optTool) &&
         lhs.schedule.params == rhs.schedule.params &&
         lhs.schedule.nodeSchedules == rhs.schedule.nodeSchedules &&
         isSameFile(getSchedule(baseline), getSchedule(candidate)) &&
         StringRef(lhs.frontend.passPipeline).trim() ==
             StringRef(rhs.frontend.passPipeline).trim();
}
