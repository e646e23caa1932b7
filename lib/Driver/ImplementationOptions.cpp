//===- ImplementationOptions.cpp - Validates --implementation -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ImplementationOptions.h"

#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;
using namespace bench;

/// A kernel library refers to a shared library by its path, so it cannot be
/// moved to another machine, or stored to represent today's code.
static Error checkIsNotShared(StringRef option, StringRef path,
                              const DriverOptions &options) {
  bool savesLibrary =
      options.emit == Artifact::Library || options.emit == Artifact::Bundle;
  if (path.empty() || (!savesLibrary && options.remote.empty()))
    return Error::success();
  auto file = options.compile.frontend.sources->read(path);
  if (!file ||
      identify_magic((*file)->getBuffer()) != file_magic::elf_shared_object)
    return Error::success();
  return createStringError(option + "=" + path +
                           ": a shared library cannot be combined with " +
                           (savesLibrary ? "--emit" : "--remote") +
                           "; pass an object file or LLVM IR");
}

Error bench::checkImplementationOptions(const DriverOptions &options) {
  const std::string &candidate = options.compile.frontend.implementation;
  std::string baseline = options.baselineImplementation.value_or("");
  const ScheduleOptions &schedule = options.compile.schedule;
  if (!candidate.empty() &&
      (options.schedules != std::vector<std::string>{""} ||
       !options.params.empty() || options.tunes ||
       !schedule.nodeSchedules.empty()))
    return createStringError(
        "--implementation is compiled already, so --schedule, --node-schedule, "
        "--param and --tune do not apply\nnote: to compare them, pass the file "
        "as --baseline-implementation");
  if (!baseline.empty() && !options.baselineSchedule.empty())
    return createStringError("--baseline-implementation is compiled already, "
                             "so --baseline-schedule does not apply");
  if (!candidate.empty() &&
      (!options.extractDirectory.empty() ||
       options.compile.instrument.stage != Stage::Default))
    return createStringError(
        "--implementation has no ops for --extract or --stage");
  if (Error error = checkIsNotShared("--implementation", candidate, options))
    return error;
  return checkIsNotShared("--baseline-implementation", baseline, options);
}
