//===- Passes.td - Instrumentation and buffer passes -------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TRANSFORMS_PASSES_TD
#define BENCH_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar EntryOption = Option<"entry", "entry", "std::string", "",
    "The function to time; by default the only public one">;
defvar HarnessDialects = ["::bench::BenchDialect", "mlir::LLVM::LLVMDialect",
    "mlir::func::FuncDialect", "mlir::memref::MemRefDialect"];

def InstrumentFunctions : Pass<"bench-instrument-functions", "mlir::ModuleOp"> {
  let summary = "Add a timing harness for the entry function";
  let description = [{
    Adds `@f.bench`, which calls `@f` inside a `bench.measure`. `@f` becomes
    `noinline` and gets a `bench.barrier`, so LLVM cannot inline, hoist or
    delete the call. On a GPU, the pass also inserts the host-device transfers
    of the scope into `@f`. The IR must be bufferized.
  }];
  let options = [
    EntryOption,
    Option<"scope", "scope", "std::string", "",
           "`compute` or `end-to-end`. With `end-to-end`, the default on a GPU, "
           "`@f` uploads its arguments and downloads its results">,
    ListOption<"resident", "resident", "unsigned",
               "The indices of the arguments that stay on the device">,
    Option<"pageable", "pageable", "bool", "false",
           "Use pageable instead of pinned host memory for transfers">,
    Option<"preproc", "preproc", "std::string", "",
           "A `() -> ()` function to call, untimed, before each repeat">,
    Option<"keepState", "keep-state", "bool", "false",
           "Do not restore mutable globals between calls">,
  ];
  let dependentDialects = HarnessDialects;
}

def InstrumentNodes : Pass<"bench-instrument-nodes", "mlir::ModuleOp"> {
  let summary = "Outline a function's nodes and add an instrumented clone";
  let description = [{
    Outlines each node that contains a loop or a large copy into a function, and
    deduplicates identical functions. Then adds `@f.probed`, a clone of `@f`
    with each node in a `bench.node`, and its harness. If the module has no
    harness, the pass first adds one as `bench-instrument-functions` does.
  }];
  let options = [
    EntryOption,
    Option<"probes", "probes", "bool", "true",
           "If false, only outline. `@f` is identical either way">,
    ListOption<"nodes", "nodes", "std::string",
               "Probe only these: ids, name patterns or `line:N`">,
    Option<"depth", "depth", "unsigned", "1",
           "The number of loop and call levels to split into nodes">,
    Option<"isolate", "isolate", "bool", "false",
           "Time each node in isolation with `bench.capture`, without probes">,
    Option<"threaded", "threaded", "bool", "false",
           "Insert no probes inside parallel loops, which will run on threads">,
    Option<"probeAll", "probe-all", "bool", "false",
           "Probe every node; `nodes` then only marks nodes as selected">,
  ];
  let dependentDialects = HarnessDialects;
}

def PrepareGpu : Pass<"bench-prepare-gpu", "mlir::ModuleOp"> {
  let summary = "Serialize explicit GPU ops into one in-order queue";
  let description = [{
    Drops async tokens, and replaces `gpu.alloc`, `gpu.dealloc`, `gpu.memcpy`,
    `gpu.memset` and `gpu.wait` with ops that canonicalization neither deletes
    nor reorders. Run it before any other pass.
  }];
  let dependentDialects = HarnessDialects # ["mlir::linalg::LinalgDialect"];
}

def PlaceBuffers : Pass<"bench-place-buffers", "mlir::ModuleOp"> {
  let summary = "Assign the buffers that kernels use to device memory";
  let description = [{
    Sets `bench.memory` on allocations and arguments, and wraps globals in
    `bench.resident`. Host code that accesses a device buffer is redirected to a
    `bench.mirror` staging buffer, with the necessary transfers and
    synchronization.
  }];
  let dependentDialects = HarnessDialects;
}

def VerifyPlacement : Pass<"bench-verify-placement", "mlir::ModuleOp"> {
  let summary = "Verify that kernels and host code access the right memory";
  let description = [{
    Reports an error if a kernel uses pageable host memory, or if host code
    accesses device memory.
  }];
}

def CountBuffers : Pass<"bench-count-buffers", "mlir::ModuleOp"> {
  let summary = "Instrument a function to count allocations and copies";
  let description = [{
    Appends a result of type `memref<Nx2xi64>` to the function. Each row belongs
    to a top-level op that may allocate or copy, and holds its cumulative
    allocation count and copy count. The module attribute `bench.counted` lists
    the source ops of each row.
  }];
  let options = [EntryOption];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::memref::MemRefDialect"];
}

def PerturbRounding : Pass<"bench-perturb-rounding", "mlir::ModuleOp"> {
  let summary = "Perturb each rounded result, to measure the rounding error";
  let description = [{
    Implements Monte Carlo arithmetic for output checks. The runtime provides
    the seed and the amplitude; with an amplitude of 0 the results are those of
    the original function.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::linalg::LinalgDialect", "mlir::vector::VectorDialect"];
}

def DetectRaces : Pass<"bench-detect-races", "mlir::ModuleOp"> {
  let summary = "Report conflicting writes in parallel loops to the runtime";
  let description = [{
    Instruments `scf.parallel`, `scf.forall` and the writes inside them. The IR
    must be bufferized, and the code must run on one thread.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::memref::MemRefDialect", "mlir::scf::SCFDialect"];
}

def SplitLongFunctions : Pass<"bench-split-long-functions", "mlir::ModuleOp"> {
  let summary = "Split long functions to bound LLVM's compile time";
  let description = [{
    Outlines consecutive nodes of a single-block function into `noinline`
    functions, if it has more than 512 nodes or more than 32 nodes with a
    `noinline` call. In such a timed function, a repeated tiny node is no longer
    inlined if the cost of its calls is negligible. Each resulting function that
    only calls others is marked as a dispatcher, which compiles faster.
  }];
  let dependentDialects = ["::bench::BenchDialect"];
}

def BoundAliasSets : Pass<"bench-bound-alias-sets", "mlir::func::FuncOp"> {
  let summary = "Bound alias set sizes for one-shot bufferization";
  let description = [{
    The analysis of one-shot bufferization is cubic in the size of an alias set.
    This pass splits shared init operands, widely read tensors and long chains
    of in-place updates into sets of 16 tensors, and adds no copy.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::bufferization::BufferizationDialect", "mlir::tensor::TensorDialect"];
}

def Deallocate : Pass<"bench-deallocate", "mlir::ModuleOp"> {
  let summary = "Free each buffer after its last use, without adding copies";
  let description = [{
    Upstream's ownership-based deallocation rejects IR that already frees some
    buffers, and inserts a copy where a function returns an argument or a
    global. This pass accepts such IR and inserts no such copy. It also aligns
    each allocation and global to 64 bytes.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::bufferization::BufferizationDialect", "mlir::memref::MemRefDialect",
    "mlir::func::FuncDialect", "mlir::scf::SCFDialect",
    "mlir::cf::ControlFlowDialect"];
}

def PlanBuffers : Pass<"bench-plan-buffers", "mlir::ModuleOp"> {
  let summary = "Static memory planning: assign temporaries to an arena";
  let description = [{
    In each public function without callers, a statically shaped buffer that is
    allocated and freed at the top level becomes a `memref.view` of one global
    arena. Buffers with disjoint live ranges share memory. The function is not
    re-entrant until `bench-lock-arenas` has run.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::memref::MemRefDialect"];
}

def LockArenas : Pass<"bench-lock-arenas", "mlir::ModuleOp"> {
  let summary = "Make functions that have an arena re-entrant";
  let description = [{
    A call acquires the arena of `bench-plan-buffers` with an atomic exchange.
    If another call holds it, the call allocates a temporary arena on the heap.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect",
    "mlir::memref::MemRefDialect", "mlir::scf::SCFDialect"];
}

def LowerGlobals : Pass<"bench-lower-globals", "mlir::ModuleOp"> {
  let summary = "Lower `ml_program` globals to `memref.global`";
  let description = [{
    Loads and stores become copies, which preserves value semantics. Run it just
    before one-shot bufferization.
  }];
  let dependentDialects = ["mlir::bufferization::BufferizationDialect",
    "mlir::memref::MemRefDialect"];
}

def ConstantsToGlobals : Pass<"bench-constants-to-globals", "mlir::ModuleOp"> {
  let summary = "Bufferize many tensor constants in linear time";
  let description = [{
    One-shot bufferization searches all globals for each constant. If the module
    has at least `min-count` tensor constants, this pass replaces each with a
    read of a constant `memref.global`. Run it just before bufferization.
  }];
  let options = [
    Option<"minCount", "min-count", "unsigned", "1024",
           "The number of constants below which nothing changes">
  ];
  let dependentDialects = ["mlir::bufferization::BufferizationDialect",
    "mlir::memref::MemRefDialect"];
}

def ElideGlobalCopies : Pass<"bench-elide-global-copies", "mlir::ModuleOp"> {
  let summary = "Read and update the globals of `bench-lower-globals` in place";
  let description = [{
    Replaces a buffer with the global that it is copied from or to, wherever no
    op can observe the difference. Run it after bufferization and
    canonicalization, and before deallocation.
  }];
}

def Decompose : Pass<"bench-decompose"> {
  let summary = "Decompose the linalg ops that have no lowering to loops";
  let description = [{
    Decomposes `linalg.softmax`, `linalg.pack` and `linalg.unpack`. It also
    lowers a `builtin.unrealized_conversion_cast` between tensors that differ
    only in shape or in signedness.
  }];
  let dependentDialects = ["mlir::affine::AffineDialect",
    "mlir::arith::ArithDialect", "mlir::math::MathDialect",
    "mlir::bufferization::BufferizationDialect", "mlir::linalg::LinalgDialect",
    "mlir::tensor::TensorDialect"];
}

def ExpandCopies : Pass<"bench-expand-copies"> {
  let summary = "Rewrite strided `memref.copy` as `linalg.copy`";
  let description = [{
    Upstream lowers a strided copy to the runtime function `memrefCopy`, which
    moves one element at a time and would dominate the measurement. A copy that
    lowers to `memcpy` is unchanged.
  }];
  let dependentDialects = ["mlir::linalg::LinalgDialect"];
}

def SimplifyMath : Pass<"bench-simplify-math"> {
  let summary = "Expand small integer powers, and approximate `afn` math ops";
  let description = [{
    Expands `math.fpowi` and `math.ipowi` with small constant exponents into
    multiplications. Replaces `math.exp`, `math.log`, `math.tanh`, `math.erf`
    and a few other functions with polynomial approximations if they have the
    `afn` fast-math flag.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect", "mlir::scf::SCFDialect",
    "mlir::vector::VectorDialect"];
}

#endif // BENCH_TRANSFORMS_PASSES_TD
