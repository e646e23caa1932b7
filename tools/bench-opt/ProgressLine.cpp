//===- ProgressLine.cpp - Displays and times the stages -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ProgressLine.h"

#include "bench/Report/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace bench;

/// The refresh is infrequent, because each wake-up competes with the runner.
static constexpr std::chrono::seconds kRefreshInterval(1);

ProgressLine::ProgressLine()
    : isTerminal(sys::Process::StandardErrIsDisplayed() &&
                 sys::Process::GetEnv("TERM") != "dumb") {
  if (!isTerminal)
    return;
  refreshThread = std::jthread([this](const std::stop_token &stopToken) {
    auto isStopped = [&] { return stopToken.stop_requested(); };
    std::unique_lock lock(mutex);
    while (
        !stopCondition.wait_for(lock, stopToken, kRefreshInterval, isStopped))
      if (!currentStage.empty())
        redrawLine();
  });
}

ProgressLine::~ProgressLine() { ProgressLine::beginStage(""); }

void ProgressLine::redrawLine() {
  std::string line = "\r\x1b[K";
  if (!currentStage.empty())
    line += formatv("[{0:f0} s] {1}{2}...",
                    Seconds(Clock::now() - startTime).count(), currentStage,
                    detailSuffix);
  errs() << line;
}

void ProgressLine::beginStage(StringRef stage) {
  std::scoped_lock lock(mutex);
  if (stage == currentStage)
    return;
  Clock::time_point now = Clock::now();
  if (!currentStage.empty())
    stageTimes[currentStage] += now - stageStartTime;
  currentStage = stage;
  stageStartTime = now;
  if (isTerminal)
    redrawLine();
}

void ProgressLine::setDetail(StringRef detail) {
  std::scoped_lock lock(mutex);
  detailSuffix = detail.empty() ? "" : ", " + makePrintable(detail);
  if (isTerminal && !currentStage.empty())
    redrawLine();
}

void ProgressLine::printStageTimes(raw_ostream &os) const {
  for (const auto &[stage, time] : stageTimes)
    os << formatv("{0,10}  {1}\n", formatTime(time.count()), stage);
  os << formatv("{0,10}  total\n",
                formatTime(Seconds(Clock::now() - startTime).count()));
}
