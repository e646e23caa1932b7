//===- Pipelines.cpp - The stages of compilation --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Pipelines/Pipelines.h"

#include "TextualPipeline.h"
#include "bench/Conversion/Passes.h"
#include "bench/Pipelines/Passes.h"
#include "bench/Schedule/Passes.h"
#include "bench/Transforms/Passes.h"

using namespace mlir;
using namespace bench;

/// The passes that lower both host code and kernels to unstructured control
/// flow.
static constexpr StringLiteral kLowerToCFPipeline =
    "convert-linalg-to-loops,"
    "bench-bound-stack-usage,"
    "scf-forall-to-for,"
    "convert-complex-to-standard,"
    "bench-simplify-math,"
    "convert-vector-to-scf{full-unroll},"
    "bench-lower-vectors,"
    "lower-affine,"
    "expand-realloc,"
    "memref-expand,"
    "expand-strided-metadata,"
    "affine-expand-index-ops,"
    "lower-affine,"
    "arith-expand,"
    "bench-expand-narrow-floats,"
    "cse,"
    "convert-scf-to-cf";

void bench::populatePreparePipeline(OpPassManager &passes,
                                    const PreparePipelineOptions &options) {
  passes.addPass(createDefineStubs({llvm::to_vector(options.stubs)}));
  passes.addPass(createMarkPrintingReadOnly());
  if (!options.keepUnreachable)
    passes.addPass(createRemoveUnreachable({options.entry, options.preproc}));
}

void bench::populateToLinalgPipeline(OpPassManager &passes,
                                     const ToLinalgPipelineOptions &options) {
  if (options.gpu)
    addPasses(passes, "bench-prepare-gpu");
  addPasses(passes, "bench-raise-openmp,bench-restrict-tensors,"
                    "bench-lower-tosa-and-quant,"
                    "func.func(convert-elementwise-to-linalg)");
}

void bench::populateBufferizePipeline(OpPassManager &passes,
                                      const BufferizePipelineOptions &options) {
  if (options.perturbRounding)
    addPasses(passes, "func.func(bench-decompose),bench-perturb-rounding");
  addPasses(passes, "bench-lower-affine-on-tensors,"
                    "func.func(bench-decompose,lower-vector-mask," +
                        kCanonicalizeTensors + ")");
  if (options.fuse)
    addPasses(passes, "func.func(bench-simplify-math,bench-fuse," +
                          kCanonicalizeTensors + ")");
  // Do not run `cse` on tensors: two equal fills would become one fill and a
  // copy that the model does not have.
  addPasses(passes,
            "bench-lower-globals,"
            "func.func(bench-bound-alias-sets),"
            "eliminate-empty-tensors,"
            "bench-constants-to-globals,"
            "one-shot-bufferize{bufferize-function-boundaries "
            "function-boundary-type-conversion=identity-layout-map "
            "allow-return-allocs-from-loops},"
            "drop-equivalent-buffer-results,"
            "func.func(canonicalize,cse,canonicalize,bench-expand-copies),"
            "bench-elide-global-copies,"
            "bench-deallocate");
}

void bench::populateDetectRacesPipeline(OpPassManager &passes) {
  addPasses(passes, "inline,func.func(lower-affine),bench-detect-races");
}

void bench::populateCpuSchedulePipeline(
    OpPassManager &passes, const CpuSchedulePipelineOptions &options) {
  passes.addPass(createDefaultSchedule({options.vectorBits, options.registers,
                                        options.cacheBytes, options.threads}));
  addPasses(passes, "bench-plan-buffers");
  if (!options.nativeBf16)
    passes.addPass(createExpandBFloat());
}

void bench::populateGpuSchedulePipeline(
    OpPassManager &passes, const GpuSchedulePipelineOptions &options) {
  addPasses(passes, "func.func(lower-affine,expand-realloc)");
  passes.addPass(createGpuSchedule({options.optimize, options.keepHostCode}));
  addPasses(passes, "func.func(canonicalize,cse),bench-place-buffers");
}

void bench::populateInstrumentPipeline(
    OpPassManager &passes, const InstrumentPipelineOptions &options) {
  passes.addPass(
      createInstrumentFunctions({.entry = options.entry,
                                 .scope = options.scope,
                                 .resident = llvm::to_vector(options.resident),
                                 .pageable = options.pageable,
                                 .preproc = options.preproc,
                                 .keepState = options.keepState}));
  if (options.gpu)
    addPasses(passes, "bench-verify-placement");
  InstrumentNodesOptions nodeOptions;
  nodeOptions.probes = options.probes;
  nodeOptions.nodes = llvm::to_vector(options.nodes);
  nodeOptions.depth = options.depth;
  nodeOptions.isolate = options.isolate;
  nodeOptions.threaded = options.threaded;
  nodeOptions.probeAll = options.probeAll;
  passes.addPass(createInstrumentNodes(nodeOptions));
}

void bench::populateOutlineKernelsPipeline(OpPassManager &passes) {
  // `lower-vector-multi-reduction` hoists constants out of each launch. Unless
  // they are sunk again, they become kernel parameters, which LLVM cannot fold.
  addPasses(passes,
            "func.func(bench-prepare-launches,lower-vector-multi-reduction),"
            "gpu-launch-sink-index-computations,gpu-kernel-outlining");
}

void bench::populateToNVVMPipeline(OpPassManager &passes,
                                   const ToNVVMPipelineOptions &options) {
  OpPassManager &kernelPasses = passes.nest("gpu.module");
  kernelPasses.addPass(createLowerSubgroupReduce());
  addPasses(kernelPasses, kLowerToCFPipeline);
  addPasses(kernelPasses,
            "convert-nvgpu-to-nvvm,convert-scf-to-cf,"
            "convert-vector-to-llvm{vector-contract-lowering=outerproduct}");
  addPasses(kernelPasses,
            options.barePointers
                ? "convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv}"
                : "convert-gpu-to-nvvm");
  addPasses(kernelPasses,
            "convert-nvvm-to-llvm,convert-to-llvm,reconcile-unrealized-casts");
  passes.addPass(createVerifyLowered({.gpu = true}));
}

void bench::populateThreadingPipeline(OpPassManager &passes,
                                      const ThreadingPipelineOptions &options) {
  if (options.reentrant)
    addPasses(passes, "bench-lock-arenas");
  if (options.threads > 1) {
    addPasses(passes, "lower-affine");
    passes.addPass(createShareLoops({options.threads}));
  }
}

void bench::populateLowerHarnessPipeline(
    OpPassManager &passes, const LowerHarnessPipelineOptions &options) {
  addPasses(passes,
            Twine("bench-split-long-functions,convert-bench-to-llvm") +
                (options.callClock ? "{clock=call}" : "") +
                ",func.func(bench-canonicalize-symbol-users),symbol-dce");
}

void bench::populateToLLVMPipeline(OpPassManager &passes,
                                   const ToLLVMPipelineOptions &options) {
  OpPassManager &modulePasses =
      options.nested ? passes.nest<ModuleOp>() : passes;
  if (options.dispatchers) {
    addPasses(modulePasses,
              "expand-strided-metadata,lower-affine,convert-to-llvm,"
              "reconcile-unrealized-casts");
    passes.addPass(createVerifyLowered());
    return;
  }
  if (options.nested)
    addPasses(modulePasses, "symbol-dce");
  addPasses(modulePasses.nest<func::FuncOp>(),
            "canonicalize,lower-vector-multi-reduction," + kLowerToCFPipeline);
  // A script may have converted the functions but not all ops inside them.
  addPasses(modulePasses, "llvm.func(bench-lower-remaining-ops)");
  addPasses(modulePasses,
            "convert-math-to-funcs{min-width-of-fpowi-exponent=33},"
            "convert-vector-to-llvm{vector-contract-lowering=outerproduct},"
            "func.func(convert-math-to-llvm{approximate-log1p=false}),"
            "convert-math-to-libm,convert-to-llvm,reconcile-unrealized-casts");
  passes.addPass(createVerifyLowered());
}

void bench::registerPipelines() {
  PassPipelineRegistration<PreparePipelineOptions>(
      "bench-prepare-pipeline", "Define stubs and remove unused symbols",
      populatePreparePipeline);
  PassPipelineRegistration<ToLinalgPipelineOptions>(
      "bench-to-linalg-pipeline", "Lower input dialects to linalg",
      populateToLinalgPipeline);
  PassPipelineRegistration<BufferizePipelineOptions>(
      "bench-bufferize-pipeline", "Convert tensors to buffers",
      populateBufferizePipeline);
  PassPipelineRegistration<>("bench-detect-races-pipeline",
                             "Instrument parallel loops to detect races",
                             populateDetectRacesPipeline);
  PassPipelineRegistration<CpuSchedulePipelineOptions>(
      "bench-cpu-schedule-pipeline", "Apply the default CPU schedule",
      populateCpuSchedulePipeline);
  PassPipelineRegistration<GpuSchedulePipelineOptions>(
      "bench-gpu-schedule-pipeline", "Create GPU launches and place buffers",
      populateGpuSchedulePipeline);
  PassPipelineRegistration<InstrumentPipelineOptions>(
      "bench-instrument-pipeline", "Add the harness and outline nodes",
      populateInstrumentPipeline);
  PassPipelineRegistration<>("bench-outline-kernels-pipeline",
                             "Move launches into GPU modules",
                             populateOutlineKernelsPipeline);
  PassPipelineRegistration<ToNVVMPipelineOptions>("bench-to-nvvm-pipeline",
                                                  "Lower GPU modules to NVVM",
                                                  populateToNVVMPipeline);
  PassPipelineRegistration<ThreadingPipelineOptions>(
      "bench-threading-pipeline", "Distribute parallel loops over threads",
      populateThreadingPipeline);
  PassPipelineRegistration<LowerHarnessPipelineOptions>(
      "bench-lower-harness-pipeline", "Lower bench ops to runtime calls",
      populateLowerHarnessPipeline);
  PassPipelineRegistration<ToLLVMPipelineOptions>("bench-to-llvm-pipeline",
                                                  "Lower to the LLVM dialect",
                                                  populateToLLVMPipeline);
}
