//===- OptTool.cpp - Runs the user's mlir-opt on the model ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tool reads a temporary copy of the model, and prints generic syntax,
// which is stable across MLIR versions. It runs once in each command, so that
// all variants share one output. That output is not cached across commands,
// because it can depend on files that the command does not name, such as the
// tool's shared libraries or the program behind a wrapper script.
//
// The tool runs first if the model is MLIR, and otherwise on the imported
// model. The importers then lower the dialects that it has left.
//
//===----------------------------------------------------------------------===//

#include "bench/Frontend/OptTool.h"

#include "ImportedWeights.h"
#include "Importer.h"
#include "ToolProcess.h"
#include "bench/Frontend/ModelFormat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

#include <optional>
#include <utility>

using namespace bench;
using llvm::StringRef;

llvm::Expected<std::vector<std::string>>
bench::splitCommand(StringRef command) {
  std::vector<std::string> words;
  bool isInWord = false;
  char quote = 0;
  while (!command.empty()) {
    if (quote != '\'' && command.consume_front("\\\n"))
      continue;
    char character = command.front();
    command = command.drop_front();
    if (!quote && llvm::isSpace(character)) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true))
      words.emplace_back();
    if (quote && character == quote) {
      quote = 0;
    } else if (!quote && (character == '\'' || character == '"')) {
      quote = character;
    } else if (character == '\\' && !command.empty() &&
               (!quote || (quote == '"' &&
                           StringRef("\"\\$`").contains(command.front())))) {
      words.back() += command.front();
      command = command.drop_front();
    } else {
      words.back() += character;
    }
  }
  if (quote)
    return llvm::createStringError("the quote " + llvm::Twine(quote) +
                                   " is not terminated");
  if (!words.empty() && words.front().empty())
    return llvm::createStringError("the program name is empty");
  return words;
}

std::string bench::findExecutable(llvm::ArrayRef<std::string> command) {
  llvm::ErrorOr<std::string> path =
      llvm::sys::findProgramByName(command.front());
  return path ? *path : command.front();
}

std::string bench::getOptToolStreamName(const FrontendOptions &options) {
  // No path or argument contains a null character.
  StringRef separator("\0", 1);
  return options.model + separator.str() +
         llvm::join(options.optTool, separator);
}

std::string
bench::getImportedWeightsStreamName(const FrontendOptions &options) {
  return getOptToolStreamName(options) + std::string(1, '\0');
}

static llvm::Expected<std::string> runUserTool(const FrontendOptions &options,
                                               ToolInput input,
                                               llvm::raw_ostream &diagnostics) {
  llvm::Expected<std::string> output =
      transformModule(options.optTool, input, options.model,
                      options.optToolTimeoutSeconds, diagnostics);
  if (!output)
    return llvm::createStringError("the tool `" +
                                   llvm::join(options.optTool, " ") +
                                   "` failed: " + toString(output.takeError()));
  return output;
}

llvm::Error bench::runOptTool(const FrontendOptions &options, bool useCache,
                              llvm::raw_ostream &diagnostics) {
  SourceManager &sources = *options.sources;
  std::string streamName = getOptToolStreamName(options);
  if (sources.getStreams().contains(streamName))
    return llvm::Error::success();
  bool hasTool = !options.optTool.empty();
  auto model = sources.read(options.model);
  // Without a tool, the parser reports a file that cannot be read.
  if (!model)
    return hasTool ? llvm::createFileError(options.model, model.getError())
                   : llvm::Error::success();
  StringRef bytes = (*model)->getBuffer();
  ModelFormat format = detectModelFormat(bytes);
  bool isMlir = format == ModelFormat::Text || format == ModelFormat::Bytecode;

  Importer importer(options, useCache, diagnostics);
  std::optional<std::string> text;
  auto run = [&]() -> llvm::Expected<std::string> {
    if (isMlir)
      return runUserTool(options, {bytes, /*isModel=*/true}, diagnostics);
    if (!hasTool)
      return importer.importFile(bytes, format);
    // All tools share one import, and they may need the values of its weights.
    FrontendOptions imported = options;
    imported.optTool.clear();
    if (llvm::Error error = runOptTool(imported, useCache, diagnostics))
      return error;
    llvm::Expected<std::string> input = printWithWeights(imported);
    if (!input)
      return input.takeError();
    return runUserTool(options, {*input, /*isModel=*/false}, diagnostics);
  };
  if (hasTool || !isMlir)
    if (llvm::Error error = run().moveInto(text))
      return error;
  // The user's own passes lower the dialects that a plugin defines.
  if (options.dialectPlugins.empty() || !isMlir)
    if (llvm::Error error = importer.lowerDialects(bytes, text))
      return error;
  if (text)
    sources.addStream(streamName,
                      llvm::MemoryBuffer::getMemBufferCopy(
                          std::move(*text) + importer.getKeyComment()));
  return llvm::Error::success();
}
