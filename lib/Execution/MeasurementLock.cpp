//===- MeasurementLock.cpp - Serializes measurements ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Execution/MeasurementLock.h"

#include "bench/Runtime/FileLock.h"
#include "bench/Support/Terminal.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"

#include <cmath>
#include <fcntl.h>
#include <format>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace bench;

static constexpr double kDefaultTimeoutSeconds = 600;
static constexpr double kMaxTimeoutSeconds = 1e9;
static constexpr std::chrono::milliseconds kRetryInterval(50);

Expected<double> bench::getLockTimeoutSeconds() {
  std::string text =
      sys::Process::GetEnv("BENCH_OPT_LOCK_TIMEOUT").value_or("");
  double seconds = kDefaultTimeoutSeconds;
  if (!text.empty() && (StringRef(text).getAsDouble(seconds) ||
                        std::isnan(seconds) || seconds < 0))
    return createStringError("BENCH_OPT_LOCK_TIMEOUT=" + text +
                             ": expected a number of seconds, 0 or more");
  return std::min(seconds, kMaxTimeoutSeconds);
}

Error bench::makeLockTimeoutError(const Twine &lockDescription,
                                  double timeoutSeconds) {
  return createStringError(
      std::format("timed out after {} s waiting for {}\n"
                  "note: set BENCH_OPT_LOCK_TIMEOUT to wait longer",
                  timeoutSeconds, lockDescription.str()));
}

namespace {
struct LocalLockListener final : runtime::LockWaitListener {
  LocalLockListener(function_ref<void(StringRef)> onStage, StringRef path)
      : onStage(onStage), path(path) {}

  void reportWait(const char *holders) override {
    onStage("");
    printDiagnostic("note: waiting for the lock " + path + ", held by " +
                    holders + "\n");
  }
  void reportTimeout(const char *holders) override {
    onStage("");
    holdersAtTimeout = holders;
  }
  void sleepBeforeRetry() override {
    onStage("waiting for another bench-opt");
    std::this_thread::sleep_for(kRetryInterval);
  }

  function_ref<void(StringRef)> onStage;
  StringRef path;
  std::string holdersAtTimeout;
};
} // namespace

MeasurementLock::MeasurementLock(std::function<void(StringRef)> onStage)
    : onStage(std::move(onStage)) {
  // The default is not in TMPDIR, because lit sets that for each test suite.
  path = sys::Process::GetEnv("BENCH_OPT_LOCK").value_or("/tmp/bench-opt.lock");
  if (path.empty())
    return;
  // With fs.protected_regular, O_CREAT fails on another user's file in /tmp.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  fd = open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0444);
  if (fd >= 0)
    fchmod(fd, 0444);
  else if (errno == EEXIST)
    fd = open(path.c_str(), kFlags);
  if (fd < 0)
    printDiagnostic(
        "warning: cannot open " + path + ": " + sys::StrError() +
        "\nnote: concurrent runs will disturb each other; name another file in "
        "BENCH_OPT_LOCK\n");
}

MeasurementLock::~MeasurementLock() {
  if (fd >= 0)
    close(fd);
}

Error MeasurementLock::acquireLock(int flockOperation) {
  if (fd < 0)
    return Error::success();
  Expected<double> timeoutSeconds = getLockTimeoutSeconds();
  if (!timeoutSeconds)
    return timeoutSeconds.takeError();
  LocalLockListener listener(onStage, path);
  if (runtime::lockWithTimeout(fd, flockOperation, *timeoutSeconds, listener))
    return Error::success();
  return makeLockTimeoutError("the lock " + path + ", held by " +
                                  listener.holdersAtTimeout,
                              *timeoutSeconds);
}

Error MeasurementLock::lockShared() { return acquireLock(LOCK_SH); }
Error MeasurementLock::lockForMeasuring(bool isRemote) {
  if (!isRemote)
    return acquireLock(LOCK_EX);
  unlock();
  return Error::success();
}

void MeasurementLock::unlock() {
  if (fd >= 0)
    flock(fd, LOCK_UN);
}
