//===- ToolProcess.cpp - Runs a program that prints MLIR ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ToolProcess.h"

#include "SourceScanner.h"
#include "ToolLocations.h"
#include "bench/Frontend/ModelFormat.h"
#include "bench/Frontend/OptTool.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>
#include <utility>

using namespace bench;
using llvm::StringRef;

/// A diagnostic can quote a line of weights that is megabytes long.
static constexpr size_t kMaxToolLineLength = 1000;

static std::string replaceSubstrings(StringRef text, StringRef pattern,
                                     StringRef replacement) {
  llvm::SmallVector<StringRef> parts;
  text.split(parts, pattern);
  return llvm::join(parts, replacement);
}

static std::string describeToolFailure(ProcessStatus status,
                                       unsigned timeoutSeconds) {
  if (status.cause == ProcessStatus::TimedOut)
    return "timed out after " + std::to_string(timeoutSeconds) +
           " s; raise the limit with --timeout";
  if (status.cause == ProcessStatus::Signaled)
    return "crashed with signal " + std::to_string(status.signal) + " (" +
           strsignal(status.signal) + ")";
  return "exited with status " + std::to_string(status.exitCode);
}

llvm::Error ToolResult::check(unsigned timeoutSeconds) const {
  if (!status.isSuccess())
    return llvm::createStringError(describeToolFailure(status, timeoutSeconds));
  if (StringRef(output).ltrim().empty())
    return llvm::createStringError("wrote no IR to standard output");
  return llvm::Error::success();
}

llvm::Expected<ToolResult> bench::captureTool(llvm::ArrayRef<std::string> argv,
                                              unsigned timeoutSeconds) {
  llvm::Expected<TempFile> outputFile = TempFile::create("out");
  if (!outputFile)
    return outputFile.takeError();
  llvm::Expected<TempFile> logFile = TempFile::create("log");
  if (!logFile)
    return logFile.takeError();
  llvm::Expected<ProcessStatus> status =
      Subprocess::run(argv,
                      {.input = std::string("/dev/null"),
                       .output = outputFile->getPath(),
                       .error = logFile->getPath()},
                      timeoutSeconds);
  if (!status)
    return status.takeError();
  auto output = outputFile->read();
  if (!output)
    return output.takeError();
  auto log = logFile->read();
  if (!log)
    return log.takeError();
  return ToolResult{*status, (*output)->getBuffer().str(),
                    (*log)->getBuffer().str()};
}

void bench::printToolLog(StringRef log, llvm::raw_ostream &os) {
  log = log.rtrim();
  if (!log.empty())
    for (StringRef line : llvm::split(log, '\n'))
      os << line.take_front(kMaxToolLineLength)
         << (line.size() > kMaxToolLineLength ? "...\n" : "\n");
}

llvm::Expected<std::string>
bench::transformModule(llvm::ArrayRef<std::string> command, ToolInput input,
                       StringRef model, unsigned timeoutSeconds,
                       llvm::raw_ostream &diagnostics) {
  llvm::Expected<TempFile> inputFile = TempFile::create("mlir");
  if (!inputFile)
    return inputFile.takeError();
  const std::string &inputPath = inputFile->getPath();
  if (llvm::Error error = overwriteFile(inputPath, [&](llvm::raw_ostream &os) {
        StringRef bytes = dropByteOrderMark(input.bytes);
        if (input.isModel && detectModelFormat(bytes) == ModelFormat::Text)
          writeWithoutLocations(bytes, os);
        else
          os << bytes;
      }))
    return error;

  std::vector<std::string> argv = command;
  argv.insert(argv.end(),
              {inputPath, "--mlir-print-op-generic", "--mlir-print-debuginfo"});
  llvm::Expected<ToolResult> result = captureTool(argv, timeoutSeconds);
  if (!result)
    return result.takeError();
  StringRef inputName =
      input.isModel ? StringRef(kOptToolInputName) : "<intermediate IR>";
  printToolLog(
      replaceSubstrings(replaceSubstrings(result->log, inputPath, inputName),
                        kOptToolInputName, model == "-" ? "<stdin>" : model),
      diagnostics);
  if (llvm::Error error = result->check(timeoutSeconds))
    return error;
  // The output is part of a cache key, so it must not contain a random path.
  std::string escapedPath;
  llvm::raw_string_ostream os(escapedPath);
  llvm::printEscapedString(inputPath, os);
  return replaceSubstrings(result->output, escapedPath, inputName);
}
