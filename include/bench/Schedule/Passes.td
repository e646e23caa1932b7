//===- Passes.td - The default schedule --------------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_SCHEDULE_PASSES_TD
#define BENCH_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def Fuse : Pass<"bench-fuse"> {
  let summary = "Fuse linalg ops on tensors";
  let description = [{
    This starts the default schedule. It fuses chains of elementwise ops,
    folds fills, broadcasts and transpositions into their consumers, and gives
    each reduction an unshared init operand.
  }];
  let dependentDialects = ["mlir::affine::AffineDialect",
    "mlir::arith::ArithDialect", "mlir::linalg::LinalgDialect",
    "mlir::tensor::TensorDialect"];
}

def FoldConstants : Pass<"bench-fold-constants"> {
  let summary = "Pack, pad and transpose constants at compile time";
  let description = [{
    This follows a transform script. It evaluates the ops on tensors that only
    rearrange the elements of a constant, also if the script has tiled or
    vectorized them, and replaces their result with a new constant.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect"];
}

def SplitSteps : Pass<"bench-split-steps"> {
  let summary = "Make separate nodes of the copies around a scheduled op";
  let description = [{
    This follows a transform script. An op that packs, pads or transposes for a
    computation has the source op of that computation, so both would form one
    node. The pass gives it a location that makes it a node of its own.
  }];
}

def DefaultSchedule : Pass<"bench-default-schedule", "mlir::ModuleOp"> {
  let summary = "Tile and vectorize linalg ops";
  let description = [{
    Replaces each bufferized linalg op with a loop nest over register tiles, and
    packs constant operands at compile time. Ops with at most 256 iterations are
    left unchanged. An op that stays scalar is marked `bench.fallback`.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "unsigned", "256",
           "The width of the target's vector registers, in bits">,
    Option<"registers", "registers", "unsigned", "16",
           "The number of vector registers of the target">,
    Option<"cacheBytes", "cache-bytes", "unsigned", "262144",
           "The size of the largest per-core cache, in bytes">,
    Option<"threads", "threads", "unsigned", "1",
           "The thread count; above 1, large ops get an `scf.parallel`">,
  ];
  let dependentDialects = ["mlir::affine::AffineDialect",
    "mlir::arith::ArithDialect", "mlir::linalg::LinalgDialect",
    "mlir::memref::MemRefDialect", "mlir::scf::SCFDialect",
    "mlir::LLVM::LLVMDialect", "mlir::vector::VectorDialect"];
}

def GpuSchedule : Pass<"bench-gpu-schedule", "mlir::ModuleOp"> {
  let summary = "Turn linalg ops, copies and parallel loops into kernels";
  let description = [{
    Requires bufferized IR without affine loops. Each op becomes a `gpu.launch`
    with coalesced stores. A contraction is tiled in shared memory and
    registers, and a long reduction is distributed over threads.
    An `scf.forall` that is mapped to blocks keeps that mapping.
  }];
  let options = [
    Option<"optimize", "optimize", "bool", "true",
           "If false, one thread computes each output element, without tiling">,
    Option<"keepHostCode", "keep-host-code", "bool", "false",
           "Convert only ops that are mapped to the GPU or use device memory">,
  ];
  let dependentDialects = ["mlir::affine::AffineDialect",
                           "mlir::arith::ArithDialect",
                           "mlir::gpu::GPUDialect",
                           "mlir::linalg::LinalgDialect",
                           "mlir::memref::MemRefDialect",
                           "mlir::scf::SCFDialect",
                           "mlir::vector::VectorDialect"];
}

#endif // BENCH_SCHEDULE_PASSES_TD
