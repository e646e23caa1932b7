//===- Bundle.cpp - A self-contained benchmark directory ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Execution/Bundle.h"

#include "bench/Metadata/LibraryMetadata.h"
#include "bench/Support/OutputFile.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <format>

using namespace llvm;
using namespace bench;
namespace fs = sys::fs;

Error bench::checkBundleDirectory(const std::string &directory) {
  std::error_code code;
  bool isEmpty =
      fs::directory_iterator(directory, code) == fs::directory_iterator();
  if (isEmpty || (fs::exists(directory + "/kernel.so") &&
                  fs::exists(directory + "/bench-run")))
    return Error::success();
  return makeOutputError(directory, "it is not empty, and holds no bundle");
}

static std::string quoteForShell(StringRef argument) {
  return "'" + join(split(argument, '\''), R"('\'')") + "'";
}

static std::string getInputFileName(unsigned argumentIndex) {
  return std::format("arg{}.bin", argumentIndex);
}

static std::string buildRunScript(const BundleContents &contents) {
  std::string script = R"sh(#!/bin/sh
# Usage: run [options of bench-run] > results.blob
# `bench-opt --decode results.blob` prints the report.
cd -- "$(dirname -- "$0")" || exit
status=0
)sh";
  std::map<unsigned, std::string> fileNames;
  std::vector<DataFile> dataFiles;
  for (unsigned index : make_first_range(contents.data)) {
    fileNames[index] = getInputFileName(index);
    dataFiles.push_back({index, fileNames[index].c_str()});
  }
  for (auto [index, inputCase] : enumerate(contents.inputCases)) {
    CaseMetadata metadata = inputCase;
    metadata.remainingResultCount = contents.inputCases.size() - index - 1;
    std::string metadataText = serializeCaseMetadata(metadata);
    std::vector<ArgumentSpec> specs = makeArgumentSpecs(inputCase.arguments);
    RunRequest request = contents.request;
    request.arguments = specs;
    request.dataFiles = dataFiles;
    request.caseMetadata = metadataText.c_str();
    request.appendsToBlob = index > 0;
    auto argv = request.toArgv<std::vector<std::string>>();
    // Exit status 1 means that no case can run on this machine. A crash affects
    // only its own case.
    script += "./bench-run " + join(map_range(argv, quoteForShell), " ") +
              " \"$@\" -- kernel.so || status=$?\n"
              "[ $status != 1 ] || exit 1\n";
  }
  return script + "exit $status\n";
}

/// Removes the input files of an earlier bundle from `directory`.
static Error removeInputFiles(StringRef directory) {
  Regex pattern(kBundleInputPattern);
  std::error_code code;
  for (fs::directory_iterator entry(directory, code), end;
       !code && entry != end; entry.increment(code)) {
    if (!pattern.match(sys::path::filename(entry->path())))
      continue;
    if (std::error_code removeCode = fs::remove(entry->path()))
      return createFileError(entry->path(), removeCode);
  }
  return code ? createFileError(directory, code) : Error::success();
}

static Error copyExecutable(StringRef source, StringRef destination) {
  auto file = mapFile(source);
  if (!file)
    return file.takeError();
  return writeOutputFile(destination, (*file)->getBuffer(),
                         /*isExecutable=*/true);
}

Error bench::writeBundle(const std::string &directory,
                         const BundleContents &contents) {
  std::string prefix = directory + "/";
  if (Error error = createOutputDirectory(directory))
    return error;
  if (Error error = copyExecutable(contents.libraryPath, prefix + "kernel.so"))
    return error;
  if (Error error = copyExecutable(contents.runnerPath, prefix + "bench-run"))
    return error;
  if (Error error = removeInputFiles(directory))
    return error;
  for (const auto &[index, elements] : contents.data)
    if (Error error =
            writeOutputFile(prefix + getInputFileName(index), elements))
      return error;
  return writeOutputFile(prefix + "run", buildRunScript(contents),
                         /*isExecutable=*/true);
}
