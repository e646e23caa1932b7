//===- Interrupt.cpp - Deferred termination signals -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Support/Interrupt.h"

#include "llvm/Support/Signals.h"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <unistd.h>

using namespace llvm;
using namespace bench;

/// `timeout` signals both its child and its process group, so a signal that
/// follows within this interval is the same request.
static constexpr std::chrono::seconds kRepeatedSignalInterval(1);

// A signal handler reads and writes these.
static std::atomic<int> deferredSignal;
static std::atomic<std::chrono::steady_clock::time_point> deferralTime;
static std::atomic<pid_t> interruptTarget;
static std::atomic<bool> isDeferring;

static void killInterruptTarget() {
  if (pid_t pid = interruptTarget; pid > 0 && isDeferring && deferredSignal)
    kill(pid, SIGKILL);
}

static void deferSignal(int signalNumber) {
  int savedErrno = errno;
  auto now = std::chrono::steady_clock::now();
  if (!deferredSignal) {
    deferralTime = now;
    deferredSignal = signalNumber;
  } else if (now - deferralTime.load() > kRepeatedSignalInterval) {
    raiseDeferredSignal();
  }
  killInterruptTarget();
  errno = savedErrno;
}

InterruptScope::InterruptScope() {
  for (int signalNumber : {SIGHUP, SIGINT, SIGTERM})
    if (struct sigaction current = {};
        sigaction(signalNumber, nullptr, &current) == 0 &&
        current.sa_handler != SIG_IGN)
      previousActions.emplace_back(signalNumber, current);
  // LLVM and `TempFile` each install handlers on first use, which would replace
  // those of this scope.
  sys::SetInterruptFunction(nullptr);
  if (auto file = expectedToOptional(TempFile::create("tmp")))
    tempFile.emplace(std::move(*file));

  struct sigaction action = {};
  action.sa_handler = deferSignal;
  action.sa_flags = SA_RESTART;
  isDeferring = true;
  for (auto &[signalNumber, previousAction] : previousActions)
    sigaction(signalNumber, &action, &previousAction);
}

InterruptScope::~InterruptScope() {
  isDeferring = false;
  for (const auto &[signalNumber, previousAction] : previousActions)
    sigaction(signalNumber, &previousAction, nullptr);
}

bool bench::isInterrupted() { return deferredSignal != 0; }

void bench::raiseDeferredSignal() {
  if (!isInterrupted())
    return;
  TempFile::removeAll();
  signal(deferredSignal, SIG_DFL);
  kill(getpid(), deferredSignal);
}

void bench::setInterruptTarget(pid_t pid) {
  interruptTarget = pid;
  killInterruptTarget();
}
