//===- ExpectedOutputs.cpp - Implements --expected-output -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The files take the role of a reference variant's first call, so the
// tolerances are those of any output check. They start at a few hundred units
// of roundoff, and grow only by the rounding error that is measured on the
// model itself.
//
//===----------------------------------------------------------------------===//

#include "ExpectedOutputs.h"

#include "CheckReference.h"
#include "bench/Inputs/Input.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;
using namespace bench;

/// Maps the index of an output in a result to its expected value.
using ExpectedValues = std::map<size_t, Input>;

static Error makeExpectedOutputError(StringRef option, const Twine &cause) {
  // A literal can be long.
  return createStringError("--expected-output=" + option.split('=').first +
                           ": " + cause);
}

/// Returns whether `option` is `@FILE`, an archive with an entry for each
/// output. The name of a global starts with `@` too.
static bool namesArchive(StringRef option) {
  return option.starts_with("@") &&
         (!option.contains('=') || sys::fs::exists(option.drop_front()));
}

Error bench::verifyExpectedOutputs(const DriverOptions &options,
                                   size_t inputCaseCount) {
  for (StringRef option : options.expectedOutputs) {
    if (!namesArchive(option) && option.split('=').second.empty())
      return makeExpectedOutputError(option,
                                     "expected NAME=@FILE or @FILE.npz");
    if (!options.checksOutputs)
      return makeExpectedOutputError(option, "--no-check would ignore it");
    if (inputCaseCount > 1)
      return makeExpectedOutputError(
          option, "it needs one input case, but there are " +
                      Twine(inputCaseCount) +
                      "\nnote: pass the framework's inputs with --input");
  }
  return Error::success();
}

/// Reads the value of `output` with `read`. A file of another shape is no
/// error, but a wrong output.
static Expected<Input>
readExpectedValue(const Output &output,
                  function_ref<Expected<Input>(const InputType &)> read) {
  Expected<Input> value = read({output.element, output.shape});
  if (!value) {
    std::optional<Input> resized = expectedToOptional(
        read({output.element, std::vector<int64_t>(output.shape.size(), -1)}));
    if (!resized || resized->isSplat)
      return value;
    consumeError(value.takeError());
    return std::move(*resized);
  }
  if (value->isSplat) {
    std::string element = std::exchange(value->bytes, "");
    for (uint64_t i = 0; i < output.getElementCount(); ++i)
      value->bytes += element;
  }
  return value;
}

static bool isResult(const Output &output) {
  return !output.isArgument && output.global.empty();
}

/// Returns the names by which the user can refer to `output`.
static std::vector<std::string>
getOutputAliases(const Output &output, ArrayRef<std::string> resultNames) {
  std::vector<std::string> aliases{output.getName()};
  if (!isResult(output))
    return aliases;
  if (output.index < resultNames.size() && !resultNames[output.index].empty())
    aliases.push_back(resultNames[output.index]);
  // `numpy.savez` names its positional arrays `arr_0`, `arr_1` and so on.
  append_values(aliases, utostr(output.index), "arr_" + utostr(output.index));
  return aliases;
}

static Expected<ExpectedValues>
readExpectedValues(ArrayRef<std::string> options, ArrayRef<Output> outputs,
                   ArrayRef<std::string> resultNames) {
  ExpectedValues values;
  for (StringRef option : options) {
    bool isArchive = namesArchive(option);
    auto [name, text] = option.split('=');
    size_t previousCount = values.size();
    for (auto [index, output] : enumerate(outputs)) {
      std::vector<std::string> aliases = getOutputAliases(output, resultNames);
      if (isArchive ? !isResult(output) : !is_contained(aliases, name))
        continue;
      if (values.contains(index))
        return makeExpectedOutputError(option,
                                       output.getName() + " is given twice");
      auto read = [&](const InputType &type) {
        return isArchive ? readNamedEntry(option.drop_front(), type, aliases)
                         : readInput(text, type, aliases);
      };
      if (Error error = readExpectedValue(output, read).moveInto(values[index]))
        return makeExpectedOutputError(option, toString(std::move(error)));
    }
    if (values.size() > previousCount)
      continue;
    std::vector<std::string> names;
    for (const Output &output : outputs)
      names.push_back(output.getName());
    append_range(names,
                 make_filter_range(resultNames, [](StringRef resultName) {
                   return !resultName.empty();
                 }));
    return makeExpectedOutputError(
        option, Twine("the function has no ") +
                    (isArchive ? "result" : "such output") + "; it has " +
                    (names.empty() ? "none" : join(names, ", ")));
  }
  return values;
}

/// Names the files of `--expected-output` for a report.
static std::string describeExpectedFiles(ArrayRef<std::string> options) {
  constexpr size_t kMaxFileCount = 2;
  SetVector<StringRef> files;
  for (StringRef option : options)
    files.insert(
        getInputFile(namesArchive(option) ? option : option.split('=').second));
  if (files.size() > kMaxFileCount || files.contains(""))
    return "--expected-output";
  auto getFileName = [](StringRef path) { return sys::path::filename(path); };
  return json::fixUTF8(join(map_to_vector(files, getFileName), " and "));
}

/// Compares `actual`, the first call of `variant`, with `values`.
static Expected<OutputCheck>
compareWithExpectedValues(CheckRunner &runner, const CheckPlan &plan,
                          const CompiledVariant &variant, const Result &actual,
                          const ExpectedValues &values) {
  // The other outputs stay, because they tell whether the model has state.
  std::vector<CallResult> expected(1);
  expected.front().result = actual;
  for (const auto &[index, value] : values) {
    Output &output = expected.front().result.outputs[index];
    output.data = value.bytes;
    output.shape = value.shape;
  }
  // As with a stored library, the reference's distance from the model must not
  // count as rounding error.
  CompiledVariant library;
  library.outcome.emplace<CompileOutput>(variant.getLibrary());
  CompiledVariant perturbed = variant.cloneUninstrumented();
  perturbed.options.schedule = {.name = "default"};
  perturbed.options.instrument.perturbsRounding = true;
  perturbed.options.frontend.implementation.clear();
  if (!variant.getMetadata().build.hasGpuOps)
    perturbed.options.target.device = DeviceKind::Cpu;
  ToleranceVariants toleranceVariants{.perturbedModels = {&perturbed}};
  CheckReference reference(runner, library, toleranceVariants, plan,
                           std::move(expected));

  OutputCheck check;
  if (Error error =
          reference.findMismatches(0, actual).moveInto(check.mismatches))
    return error;
  check.status = check.mismatches.empty() ? OutputCheckStatus::Match
                                          : OutputCheckStatus::Differ;
  std::vector<std::string> omitted;
  for (auto [index, output] : enumerate(actual.outputs)) {
    if (!values.contains(index)) {
      if (isResult(output))
        omitted.push_back(output.getName());
    } else if (check.mismatches.empty() && reference.isVacuous(0, index)) {
      check.status = OutputCheckStatus::Unchecked;
      check.notes.push_back("the rounding error of " + output.getName() +
                            " is as large as its values");
    }
  }
  if (!omitted.empty())
    check.notes.push_back("there is no --expected-output for " +
                          join(omitted, ", "));
  return check;
}

/// Adds `check` to the check against a reference variant, if there was one.
static void mergeOutputChecks(std::optional<OutputCheck> &merged,
                              OutputCheck check) {
  if (!merged || check.status == OutputCheckStatus::Differ) {
    merged = std::move(check);
    return;
  }
  if (check.status == OutputCheckStatus::Unchecked)
    merged->status = check.status;
  else if (merged->status == OutputCheckStatus::Match)
    merged->reference += " and " + check.reference;
  else
    merged->notes.push_back("the outputs match " + check.reference);
  append_range(merged->notes, check.notes);
}

Error bench::checkExpectedOutputs(const DriverOptions &options,
                                  RunnerClient &client,
                                  ProgressListener &progress,
                                  const InputCase &inputCase,
                                  MutableArrayRef<ResultRecords> group) {
  if (options.expectedOutputs.empty())
    return Error::success();
  CheckRunner runner(client, progress, options.baseRequest);
  runner.inputCase = &inputCase;
  CheckPlan plan(inputCase.rounding, options.rtol, options.atol);
  plan.calls.resize(1);
  for (ResultRecords &result : group) {
    const CompiledVariant &variant = *result.variant;
    if (!result.isPending() || variant.info.isBaseline)
      continue;
    progress.beginStage("checking");
    if (const auto &signature = variant.getMetadata().signature)
      client.addOutputArguments(signature->writtenArguments);
    Expected<std::vector<CallResult>> calls =
        runner.runCalls(variant, plan.calls);
    if (!calls)
      return calls.takeError();
    const CallResult &call = calls->front();
    if (!call.isOk()) {
      result.assignFromBlob(*call.blob, /*keepsOutputs=*/false);
      continue;
    }
    Expected<ExpectedValues> values =
        readExpectedValues(options.expectedOutputs, call.result.outputs,
                           variant.getOutput().result.resultNames);
    if (!values)
      return values.takeError();
    Expected<OutputCheck> check =
        compareWithExpectedValues(runner, plan, variant, call.result, *values);
    if (!check)
      return check.takeError();
    check->reference = describeExpectedFiles(options.expectedOutputs);
    if (check->status == OutputCheckStatus::Differ) {
      if (options.compile.input.inputs.empty() && !inputCase.arguments.empty())
        check->notes.emplace_back(
            "the inputs were generated; pass the framework's with --input");
      result.assignFromBlob(
          *call.blob, /*keepsOutputs=*/!options.saveOutputsDirectory.empty());
      result.finish(blob::StopReason::WrongOutput);
    }
    mergeOutputChecks(result.annotations.validation.check, std::move(*check));
  }
  return Error::success();
}
