//===- ExecutorSetup.cpp - Selects the executor and the target ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ExecutorSetup.h"

#include "CodeInspection.h"
#include "ReportedError.h"
#include "bench/Execution/LocalExecutor.h"
#include "bench/Execution/SshExecutor.h"
#include "bench/Runtime/Cgroup.h"
#include "bench/Support/Terminal.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <format>

using namespace llvm;
using namespace bench;

/// Selects the cross-compiled runner if the target has another architecture.
static Error selectRunner(DriverOptions &options) {
  TargetOptions &target = options.compile.target;
  if (!target.spec.isForeign() || options.hasUserRunner)
    return Error::success();
  StringRef architecture =
      target.spec.getTriple().isAArch64() ? "aarch64" : "x86_64";
  StringRef installPrefix =
      sys::path::parent_path(sys::path::parent_path(target.runner));
  target.runner =
      (installPrefix + "/libexec/bench-opt/" + architecture + "/bench-run")
          .str();
  if (sys::fs::exists(target.runner))
    return Error::success();
  return createStringError(
      "there is no runner for " + architecture + " at " + target.runner +
      "\nnote: build it with `scripts/cross " + architecture + "`");
}

static Expected<std::unique_ptr<Executor>>
createSshExecutor(DriverOptions &options) {
  Expected<std::unique_ptr<SshExecutor>> executor =
      SshExecutor::connect(options.remote);
  if (!executor)
    return executor.takeError();
  TargetOptions &target = options.compile.target;
  TargetSpec remoteSpec;
  if (Error error = remoteSpec.setTriple((*executor)->getTriple()))
    return createFileError(options.remote, std::move(error));
  if (!target.spec.triple.empty() && target.spec.triple != remoteSpec.triple)
    return createStringError(options.remote + " is " + remoteSpec.triple +
                             ", but --target is " + target.spec.triple);
  target.spec.triple = remoteSpec.triple;
  target.areLibsPreloaded = !options.emit;
  if (Error error = selectRunner(options))
    return error;
  if (Error error = (*executor)->startServer(target.runner))
    return error;
  return std::move(*executor);
}

static Expected<std::unique_ptr<Executor>>
createLocalExecutor(DriverOptions &options) {
  const TargetOptions &target = options.compile.target;
  std::vector<std::string> emulator = options.emulator;
  if (target.spec.isForeign() && emulator.empty())
    return createStringError("this machine cannot run code for " +
                             target.spec.triple +
                             "\nnote: pass --remote, --emulator or --emit");
  if (!emulator.empty()) {
    ErrorOr<std::string> path = sys::findProgramByName(emulator.front());
    if (!path)
      return createFileError(emulator.front(), path.getError());
    emulator.front() = *path;
  }
  if (Error error = selectRunner(options))
    return error;
  return std::make_unique<LocalExecutor>(target.runner, emulator);
}

/// Reads the machine's CPU and memory, and applies them to `options`.
static Error detectCpu(TargetMachine &machine, DriverOptions &options) {
  CompileOptions &compile = options.compile;
  abi::HostInfo &hostInfo = machine.hostInfo;
  if (options.remote.empty() && options.emulator.empty()) {
    // LLVM detects the name of the local CPU, because it knows more models.
    hostInfo = runtime::getHostInfo();
  } else {
    if (Error error = machine.executor->queryHostInfo().moveInto(hostInfo))
      return error;
    if (TargetSpec &spec = compile.target.spec;
        spec.cpu.empty() || spec.cpu == "native")
      spec.setCpu(hostInfo);
  }
  compile.input.memoryLimit = hostInfo.availableMemory;
  if (compile.schedule.threads > std::max<uint64_t>(hostInfo.usableCpuCount, 1))
    return createStringError(
        "--threads=" + Twine(compile.schedule.threads) +
        ": each thread needs a CPU, and this process may use " +
        Twine(hostInfo.usableCpuCount) +
        ", by its affinity mask and its cgroup's CPU quota");
  if (double quota = runtime::readCgroupLimits().cpuQuota;
      quota < 1 && options.remote.empty())
    printDiagnostic(
        std::format("warning: the cgroup's CPU quota is {:.2f} CPUs, so times "
                    "include throttling\n",
                    quota));
  return Error::success();
}

/// Sets the GPU architecture and the CUDA version in `target`.
static Error detectGpu(Executor &executor, TargetOptions &target) {
  Expected<std::optional<GpuInfo>> gpuInfo = executor.queryGpuInfo();
  if (!gpuInfo)
    return gpuInfo.takeError();
  if (!*gpuInfo)
    return make_error<ReportedError>();
  // A newer GPU, which LLVM may not know, also runs PTX for sm_90.
  StringRef architecture = (*gpuInfo)->architecture;
  if (!target.hasGpuArch)
    target.gpuArch =
        architecture.compare_numeric("sm_90") > 0 ? "sm_90" : architecture;
  target.cudaVersion = (*gpuInfo)->cudaVersion;
  return Error::success();
}

Expected<TargetMachine> bench::setUpTargetMachine(DriverOptions &options) {
  CompileOptions &compile = options.compile;
  bool emitsLibrary =
      options.emit == Artifact::Library || options.emit == Artifact::Bundle;
  if (compile.target.spec.isBareMetal()) {
    if (!options.emit || emitsLibrary)
      return createStringError("code for bare metal runs as part of your "
                               "firmware; pass --emit=obj");
    if (compile.instrument.isolate && options.emit != Artifact::Nodes)
      return createStringError(
          "--isolate is not supported on bare metal; use --instrument-nodes");
    compile.input.memoryLimit = INT32_MAX;
  }
  TargetMachine machine;
  if (options.emit && options.remote.empty()) {
    if (Error error = emitsLibrary ? selectRunner(options) : Error::success())
      return error;
    return machine;
  }
  auto *createExecutor =
      options.remote.empty() ? createLocalExecutor : createSshExecutor;
  if (Error error = createExecutor(options).moveInto(machine.executor))
    return error;
  if (Error error = detectCpu(machine, options))
    return error;
  if (Error error = checkCounterEvents(options, *machine.executor))
    return error;
  if (compile.target.isForGpu())
    if (Error error = detectGpu(*machine.executor, compile.target))
      return error;
  return machine;
}
