//===- Pipelines.h - The stages of compilation ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pipelines are declared in the order in which the compiler runs them. Each
// is registered, so `mlir-opt` can replay it with the plugin. They add upstream
// passes by name, so those must be registered too.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_PIPELINES_PIPELINES_H
#define BENCH_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace bench {

struct PreparePipelineOptions
    : mlir::PassPipelineOptions<PreparePipelineOptions> {
  Option<std::string> entry{*this, "entry",
                            llvm::cl::desc("The function to time")};
  Option<std::string> preproc{
      *this, "preproc",
      llvm::cl::desc("The function to run before each repeat")};
  ListOption<std::string> stubs{*this, "stubs",
                                llvm::cl::desc("The declarations to define")};
  Option<bool> keepUnreachable{
      *this, "keep-unreachable",
      llvm::cl::desc("Keep unused symbols for a script")};
};

/// Defines stubs, and removes the symbols that the entry function does not use.
void populatePreparePipeline(mlir::OpPassManager &passes,
                             const PreparePipelineOptions &options);

struct ToLinalgPipelineOptions
    : mlir::PassPipelineOptions<ToLinalgPipelineOptions> {
  Option<bool> gpu{*this, "gpu", llvm::cl::desc("Prepare the model's GPU ops")};
};

/// Lowers TOSA, quantized types and elementwise ops on tensors to linalg.
void populateToLinalgPipeline(mlir::OpPassManager &passes,
                              const ToLinalgPipelineOptions &options);

struct BufferizePipelineOptions
    : mlir::PassPipelineOptions<BufferizePipelineOptions> {
  Option<bool> fuse{*this, "fuse", llvm::cl::desc("Fuse ops on tensors first"),
                    llvm::cl::init(true)};
  Option<bool> perturbRounding{*this, "perturb-rounding",
                               llvm::cl::desc("Apply Monte Carlo arithmetic")};
};

/// Converts tensors to buffers, and frees each buffer after its last use.
void populateBufferizePipeline(mlir::OpPassManager &passes,
                               const BufferizePipelineOptions &options);

/// Instruments the parallel loops of a bufferized model to detect data races.
void populateDetectRacesPipeline(mlir::OpPassManager &passes);

struct CpuSchedulePipelineOptions
    : mlir::PassPipelineOptions<CpuSchedulePipelineOptions> {
  Option<unsigned> vectorBits{*this, "vector-bits",
                              llvm::cl::desc("The width of a vector register"),
                              llvm::cl::init(256)};
  Option<unsigned> registers{*this, "registers",
                             llvm::cl::desc("The number of vector registers"),
                             llvm::cl::init(16)};
  Option<unsigned> cacheBytes{*this, "cache-bytes",
                              llvm::cl::desc("The size of the L2 cache"),
                              llvm::cl::init(256 << 10)};
  Option<unsigned> threads{*this, "threads",
                           llvm::cl::desc("The number of threads"),
                           llvm::cl::init(1)};
  Option<bool> nativeBf16{*this, "native-bf16",
                          llvm::cl::desc("The CPU can round to bf16")};
};

/// Applies the default schedule for a CPU, and plans the buffers.
void populateCpuSchedulePipeline(mlir::OpPassManager &passes,
                                 const CpuSchedulePipelineOptions &options);

struct GpuSchedulePipelineOptions
    : mlir::PassPipelineOptions<GpuSchedulePipelineOptions> {
  Option<bool> optimize{*this, "optimize",
                        llvm::cl::desc("Apply the default schedule"),
                        llvm::cl::init(true)};
  Option<bool> keepHostCode{
      *this, "keep-host-code",
      llvm::cl::desc("Leave ops outside launches on the host")};
};

/// Creates GPU launches, and assigns each buffer to host or device memory.
void populateGpuSchedulePipeline(mlir::OpPassManager &passes,
                                 const GpuSchedulePipelineOptions &options);

struct InstrumentPipelineOptions
    : mlir::PassPipelineOptions<InstrumentPipelineOptions> {
  Option<std::string> entry{*this, "entry",
                            llvm::cl::desc("The function to time")};
  Option<std::string> preproc{
      *this, "preproc",
      llvm::cl::desc("The function to run before each repeat")};
  Option<std::string> scope{*this, "scope",
                            llvm::cl::desc("`compute` or `end-to-end`")};
  ListOption<unsigned> resident{
      *this, "resident",
      llvm::cl::desc("The arguments that stay on the device")};
  Option<bool> pageable{*this, "pageable",
                        llvm::cl::desc("Use pageable host memory")};
  Option<bool> keepState{*this, "keep-state",
                         llvm::cl::desc("Do not restore mutable globals")};
  Option<bool> gpu{*this, "gpu",
                   llvm::cl::desc("Verify the placement of buffers")};
  Option<bool> probes{*this, "probes", llvm::cl::desc("Time each node")};
  ListOption<std::string> nodes{*this, "nodes",
                                llvm::cl::desc("The nodes to select")};
  Option<unsigned> depth{*this, "depth",
                         llvm::cl::desc("The nesting depth of nodes"),
                         llvm::cl::init(1)};
  Option<bool> isolate{*this, "isolate",
                       llvm::cl::desc("Also time each node alone")};
  Option<bool> threaded{*this, "threaded",
                        llvm::cl::desc("Parallel loops use threads")};
  Option<bool> probeAll{*this, "probe-all",
                        llvm::cl::desc("Also time unselected nodes")};
};

/// Adds the harness that times the entry function, and outlines its nodes.
void populateInstrumentPipeline(mlir::OpPassManager &passes,
                                const InstrumentPipelineOptions &options);

/// Moves the body of each launch into a `gpu.module`.
void populateOutlineKernelsPipeline(mlir::OpPassManager &passes);

struct ToNVVMPipelineOptions
    : mlir::PassPipelineOptions<ToNVVMPipelineOptions> {
  Option<bool> barePointers{*this, "bare-pointers",
                            llvm::cl::desc("Pass memrefs as pointers")};
};

/// Lowers each `gpu.module` to the LLVM and NVVM dialects.
void populateToNVVMPipeline(mlir::OpPassManager &passes,
                            const ToNVVMPipelineOptions &options);

struct ThreadingPipelineOptions
    : mlir::PassPipelineOptions<ThreadingPipelineOptions> {
  Option<unsigned> threads{*this, "threads",
                           llvm::cl::desc("The number of threads"),
                           llvm::cl::init(1)};
  Option<bool> reentrant{*this, "reentrant",
                         llvm::cl::desc("Allow concurrent calls")};
};

/// Distributes parallel loops over threads, and locks the arenas if requested.
void populateThreadingPipeline(mlir::OpPassManager &passes,
                               const ThreadingPipelineOptions &options);

struct LowerHarnessPipelineOptions
    : mlir::PassPipelineOptions<LowerHarnessPipelineOptions> {
  Option<bool> callClock{
      *this, "call-clock",
      llvm::cl::desc("Make the probes call `bench_read_clock`")};
};

/// Lowers the `bench` ops to runtime calls, and removes unused symbols.
void populateLowerHarnessPipeline(mlir::OpPassManager &passes,
                                  const LowerHarnessPipelineOptions &options);

struct ToLLVMPipelineOptions
    : mlir::PassPipelineOptions<ToLLVMPipelineOptions> {
  Option<bool> nested{*this, "nested",
                      llvm::cl::desc("Lower each nested module, in parallel")};
  Option<bool> dispatchers{
      *this, "dispatchers",
      llvm::cl::desc("Lower only the ops that a dispatcher may have")};
};

/// Lowers the remaining ops to the LLVM dialect, and reports any that it
/// cannot.
void populateToLLVMPipeline(mlir::OpPassManager &passes,
                            const ToLLVMPipelineOptions &options);

/// Registers each pipeline as `bench-STAGE-pipeline`.
void registerPipelines();

} // namespace bench

#endif // BENCH_PIPELINES_PIPELINES_H
