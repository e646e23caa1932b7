//===- Passes.td - Passes that connect the stages ----------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_PIPELINES_PASSES_TD
#define BENCH_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def TagSourceOps : Pass<"bench-tag-source-ops", "mlir::ModuleOp"> {
  let summary = "Record each op's id, name and shapes in its location";
  let description = [{
    Nodes are named after these locations. To replay stages in separate `mlir-
    opt` commands, preserve them with `--mlir-print-debuginfo`.
  }];
}

def DefineStubs : Pass<"bench-define-stubs", "mlir::ModuleOp"> {
  let summary = "Define declared functions to return zeros";
  let options = [
    ListOption<"names", "names", "std::string", "The declarations to define">,
  ];
  let dependentDialects = ["mlir::arith::ArithDialect"];
}

def MarkPrintingReadOnly
    : Pass<"bench-mark-printing-read-only", "mlir::ModuleOp"> {
  let summary = "Mark the tensor argument of `printMemref*` as read-only";
  let description = [{
    Bufferization would otherwise copy the tensor for each call.
  }];
}

def RemoveUnreachable : Pass<"bench-remove-unreachable", "mlir::ModuleOp"> {
  let summary = "Erase the symbols that the entry function does not use";
  let description = [{
    Mutable globals are kept, and every function but `entry` and `preproc`
    becomes private.
  }];
  let options = [
    Option<"entry", "entry", "std::string", "",
           "The function to time; by default, the only public one">,
    Option<"preproc", "preproc", "std::string", "",
           "Another function to keep public">,
  ];
}

def LowerTosaAndQuant : Pass<"bench-lower-tosa-and-quant", "mlir::ModuleOp"> {
  let summary = "Lower the tosa and quant dialects if the module uses them";
  let description = [{
    A module without them is not canonicalized, so a transform script matches
    its ops as they were written.
  }];
}

def RestrictTensors : Pass<"bench-restrict-tensors", "mlir::ModuleOp"> {
  let summary = "Add `restrict` to each `bufferization.to_tensor`";
  let description = [{
    One-shot bufferization requires the attribute. The op reads a copy of its
    buffer unless nothing can change or observe the buffer afterwards.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::memref::MemRefDialect"];
}

def RaiseOpenMP : Pass<"bench-raise-openmp", "mlir::ModuleOp"> {
  let summary = "Convert OpenMP worksharing loops to `scf.parallel`";
  let description = [{
    A parallel region runs with a team of one thread, and the runtime's threads
    share the iterations of its loops. A loop becomes `scf.for` if it has a
    reduction or a critical section, or may use a thread's private storage.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect", "mlir::scf::SCFDialect"];
}

def ExpandNarrowFloats : Pass<"bench-expand-narrow-floats"> {
  let summary = "Compute on floats of up to 8 bits in f32";
  let description = [{
    LLVM has no such types, so they are converted with integer arithmetic. Each
    op rounds its result to nearest, with ties to even.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect"];
}

def Sparsify : Pass<"bench-sparsify", "mlir::ModuleOp"> {
  let summary = "Run upstream's sparsifier if the module has sparse tensors";
  let description = [{
    It generates code without the runtime library, and bufferizes the module.
  }];
}

def LowerAffineOnTensors
    : Pass<"bench-lower-affine-on-tensors", "mlir::ModuleOp"> {
  let summary = "Run `lower-affine` if an affine op yields a tensor";
  let description = [{
    Only the `scf` counterparts of such ops can be bufferized.
  }];
}

def ExpandBFloat : Pass<"bench-expand-bf16", "mlir::ModuleOp"> {
  let summary = "Compute bf16 arithmetic in f32, and round it inline";
  let description = [{
    On a CPU without a conversion instruction, LLVM would call a library
    function for each element that it rounds.
  }];
}

def LowerRemainingOps : Pass<"bench-lower-remaining-ops"> {
  let summary = "Lower the structured ops that remain in an `llvm.func`";
  let description = [{
    A function that has only LLVM ops is not changed.
  }];
}

def CanonicalizeSymbolUsers
    : Pass<"bench-canonicalize-symbol-users", "mlir::func::FuncOp"> {
  let summary = "Canonicalize a function that has a call or reads a global";
  let description = [{
    This exposes the unused symbols. Other functions, which are most nodes, are
    canonicalized only if the cache lacks their code.
  }];
}

def PrepareLaunches : Pass<"bench-prepare-launches", "mlir::func::FuncOp"> {
  let summary = "Name each GPU kernel after its function, and sink constants";
  let description = [{
    Profilers and error messages show the name.
  }];
}

def LowerSubgroupReduce : Pass<"bench-lower-subgroup-reduce"> {
  let summary = "Lower `gpu.subgroup_reduce` to shuffles of 32 lanes";
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::vector::VectorDialect"];
}

def VerifyLowered : Pass<"bench-verify-lowered", "mlir::ModuleOp"> {
  let summary = "Report an op that is not in the LLVM dialect";
  let options = [
    Option<"gpu", "gpu", "bool", "false",
           "Check only GPU modules, and accept the NVVM dialect">,
  ];
}

#endif // BENCH_PIPELINES_PASSES_TD
