//===- CompiledVariant.cpp - A variant and its kernel library -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompiledVariant.h"

#include "CompilePool.h"
#include "bench/CodeGen/WeightFiles.h"
#include "llvm/ADT/StringExtras.h"

#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

const LibraryMetadata &CompiledVariant::getMetadata() const {
  static const LibraryMetadata kDefaultMetadata;
  return hasOutput() ? getOutput().result.metadata : kDefaultMetadata;
}

CompiledVariant CompiledVariant::cloneUninstrumented() const {
  CompiledVariant clone{.options = options, .info = info, .pool = pool};
  InstrumentOptions &instrument = clone.options.instrument;
  instrument.instrumentNodes = false;
  instrument.isolate = false;
  instrument.nodes.clear();
  instrument.nodeDepth = 1;
  return clone;
}

static StringRef findFirstError(StringRef diagnostics) {
  for (StringRef line : split(diagnostics, '\n'))
    if (line.contains("error: "))
      return line;
  return "the compiler was killed";
}

void CompiledVariant::setOutcome(std::optional<CompileResult> result,
                                 TempFile file) {
  if (!result) {
    outcome.emplace<CompileFailure>(findFirstError(diagnostics).str());
    return;
  }
  KernelLibrary library{file.getPath(), options.target.isForGpu(),
                        options.instrument.isolate};
  for (StringRef name : result->weightFiles)
    library.weightPaths.push_back(getWeightFilePath(library.path, name));
  outcome.emplace<CompileOutput>(library, std::move(*result), std::move(file));
}

namespace {
/// Sends standard output to standard error while it exists. `transform.print`,
/// some passes and plugins write there, which would corrupt the report.
class StdoutRedirection {
public:
  StdoutRedirection() {
    flushStreams();
    if (savedStdout >= 0)
      dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  StdoutRedirection(const StdoutRedirection &) = delete;
  ~StdoutRedirection() {
    flushStreams();
    dup2(savedStdout, STDOUT_FILENO);
    close(savedStdout);
  }

private:
  static void flushStreams() {
    fflush(stdout);
    outs().flush();
    outs().clear_error();
  }

  int savedStdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
};
} // namespace

std::optional<CompileResult>
bench::runCompiler(const CompileOptions &options, Artifact artifact,
                   StringRef outputPath, raw_ostream &diagnostics,
                   ProgressListener &progress, bool showsStages) {
  auto onStage = [&](StringRef stage) {
    const std::string &script = options.schedule.name;
    bool isInScript = stage == kApplyingSchedule && !script.empty();
    progress.setCrashContext(isInScript ? script : options.frontend.model,
                             stage);
    if (showsStages)
      progress.beginStage(stage);
  };
  StdoutRedirection redirection;
  std::optional<CompileResult> result =
      compile(options, artifact, outputPath, diagnostics, onStage);
  if (showsStages)
    progress.endStage();
  return result;
}

Error bench::compileInProcess(CompiledVariant &variant,
                              ProgressListener &progress, Artifact artifact,
                              bool showsStages) {
  if (variant.pool && artifact == Artifact::Library)
    return variant.pool->compile(CompilePool::Batch{&variant},
                                 CompileJob::Mode::Variants);
  Expected<TempFile> file = TempFile::create("so");
  if (!file)
    return file.takeError();
  raw_string_ostream diagnostics(variant.diagnostics);
  std::optional<CompileResult> result =
      runCompiler(variant.options, artifact, file->getPath(), diagnostics,
                  progress, showsStages);
  variant.setOutcome(std::move(result), std::move(*file));
  return Error::success();
}
