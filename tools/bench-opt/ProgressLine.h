//===- ProgressLine.h - Displays and times the stages -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TOOLS_BENCH_OPT_PROGRESSLINE_H
#define BENCH_TOOLS_BENCH_OPT_PROGRESSLINE_H

#include "CrashHandler.h"
#include "bench/Driver/ProgressListener.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace bench {

/// Shows the current stage on one line of standard error, if that is a
/// terminal, and accumulates the time of each stage.
class ProgressLine final : public ProgressListener {
public:
  ProgressLine();
  ~ProgressLine() override;

  void beginStage(llvm::StringRef stage) override;
  void setDetail(llvm::StringRef detail) override;
  void setCrashContext(llvm::StringRef path, llvm::StringRef stage) override {
    armCrashHandler(path, stage);
  }

  /// Prints the table of `--timing`.
  void printStageTimes(llvm::raw_ostream &os) const;

private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  void redrawLine();

  Clock::time_point startTime = Clock::now();
  Clock::time_point stageStartTime = startTime;
  llvm::StringRef currentStage;
  std::string detailSuffix;
  llvm::MapVector<llvm::StringRef, Seconds> stageTimes;

  bool isTerminal;
  std::mutex mutex;
  std::condition_variable_any stopCondition;
  /// It is last, so that it is joined before the other members are destroyed.
  std::jthread refreshThread;
};

} // namespace bench

#endif // BENCH_TOOLS_BENCH_OPT_PROGRESSLINE_H
