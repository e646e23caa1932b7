//===- DiagnosisOptions.cpp - --explain and --counters --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DiagnosisOptions.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace bench;

DiagnosisOptions::DiagnosisOptions(cl::OptionCategory &category)
    : explain("explain", cl::cat(category),
              cl::desc("Analyze the hottest loops, and say what limits them")),
      counters("counters", cl::value_desc("EVENT,..."), cl::CommaSeparated,
               cl::cat(category),
               cl::desc("Count perf events, such as cycles or page-faults")) {}

/// Returns whether every variant can have probes at little cost. A stored
/// library may have none, and a search would spend half of its budget on them.
static bool canProbeNodes(const DriverOptions &options) {
  file_magic magic = file_magic::unknown;
  if (sys::fs::is_regular_file(options.baseline))
    std::ignore = identify_magic(options.baseline, magic);
  return magic != file_magic::elf_shared_object && !options.tunes &&
         options.compile.frontend.implementation.empty() &&
         options.baselineImplementation.value_or("").empty();
}

Error DiagnosisOptions::applyTo(DriverOptions &options) {
  options.explains = explain;
  std::vector<std::string> &events = options.counterEvents;
  for (const std::string &event : counters)
    if (!is_contained(events, event))
      events.push_back(event);
  if (is_contained(events, ""))
    return createStringError("--counters: an event name is empty");
  if (is_contained(events, "cycles") && !is_contained(events, "instructions"))
    events.emplace_back("instructions");

  if ((explain || !events.empty()) && options.blobPath.empty() &&
      !is_contained(
          {ReportFormat::Table, ReportFormat::Json, ReportFormat::Html},
          options.format))
    return createStringError("--explain and --counters require --format=table, "
                             "json or html, or --blob");

  bool readsCode = explain || options.thresholds.maxSpills;
  if (!options.decodePath.empty() || (!readsCode && events.empty()))
    return Error::success();
  if (options.emit)
    return createStringError("--explain and --counters do not "
                             "apply to --emit, --list-nodes or --extract");
  TargetOptions &target = options.compile.target;
  if (target.isForGpu() && !events.empty())
    return createStringError("--counters counts the events of a CPU, and does "
                             "not support --device=cuda; use --explain");
  // Code with line tables also has spill tables.
  target.hasLineTables |= readsCode && !target.isForGpu();
  options.compile.instrument.instrumentNodes |=
      (explain || !events.empty()) && canProbeNodes(options);
  return Error::success();
}
