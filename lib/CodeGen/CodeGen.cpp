//===- CodeGen.cpp - Translates, optimizes and emits code -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/CodeGen.h"

#include "BareMetal.h"
#include "SpillTables.h"
#include "bench/Analysis/Nodes.h"
#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Dialect/Bench.h"
#include "bench/Runtime/ABI.h"
#include "bench/Support/TempFile.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/DCE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"

using namespace llvm;
using bench::CodeFormat;
using bench::Weight;

static void setTarget(Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
}

/// Defines the mask of required CPU features, so that a runner on another CPU
/// reports an error instead of executing an illegal instruction.
static void defineFeatureMask(Module &module, const TargetMachine &machine) {
  uint64_t mask = bench::getFeatureMask(*machine.getMCSubtargetInfo());
  Type *maskType = Type::getInt64Ty(module.getContext());
  GlobalVariable *global =
      module.getOrInsertGlobal(bench::abi::kFeaturesSymbol, maskType);
  global->setInitializer(ConstantInt::get(maskType, mask));
  global->setConstant(true);
}

static Expected<std::unique_ptr<Module>>
translateModule(mlir::ModuleOp source, ArrayRef<Weight> weights,
                const TargetMachine &machine, LLVMContext &context) {
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(source, context);
  if (!module)
    return createStringError("cannot translate the model to LLVM IR");
  setTarget(*module, machine);
  bench::declareWeights(*module, weights);
  if (module->getNamedGlobal(bench::abi::kLibrarySymbol))
    defineFeatureMask(*module, machine);
  for (Function &function : *module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.setDoesNotThrow();
    function.setUWTableKind(UWTableKind::Default);
    function.setDSOLocal(true);
    // A large frame must fault on the stack's guard page, not step over it.
    if (machine.getTargetTriple().isOSLinux())
      function.addFnAttr("probe-stack", "inline-asm");
    // A loop's speed depends on its offset in a cache line, so that offset must
    // not depend on the other functions of the library.
    function.setAlignment(Align(64));
    // Only this module calls the function, so it can be erased after inlining.
    if (!function.hasFnAttribute(Attribute::NoInline) &&
        any_of(function.users(), IsaPred<CallBase>))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  return module;
}

/// Returns true if `function` loads a scalar bf16. LLVM 22's SLP vectorizer may
/// merge such loads into a masked load of odd length, which crashes the x86
/// backend.
static bool loadsBFloat(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return isa<LoadInst>(instruction) && instruction.getType()->isBFloatTy();
  });
}

static bool isDispatcher(const Function &function) {
  return function.hasFnAttribute(bench::kDispatcherAttr);
}

static bool isVectorized(const Function &function) {
  return function.hasFnAttribute(bench::kVectorizedAttr);
}

/// The passes for code that the default schedule has vectorized. The rest of
/// -O3 would take three times as long, and has nothing left to do.
static constexpr StringLiteral kVectorizedPipeline =
    "early-cse,simplifycfg,instcombine<no-verify-fixpoint>,reassociate,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-idiom,loop-deletion),gvn,"
    "vector-combine,instcombine<no-verify-fixpoint>,infer-alignment,"
    "simplifycfg";

/// Returns whether `unit`, the argument of a pass, is vectorized code.
static bool isInVectorizedFunction(const Any &unit) {
  if (const auto *loop = any_cast<const Loop *>(&unit))
    return isVectorized(*(*loop)->getHeader()->getParent());
  const auto *function = any_cast<const Function *>(&unit);
  return function && isVectorized(**function);
}

/// A dispatcher needs only the fields of its memref descriptors forwarded to
/// their uses.
static FunctionPassManager buildDispatcherPipeline() {
  FunctionPassManager passes;
  passes.addPass(InstSimplifyPass());
  passes.addPass(DCEPass());
  return passes;
}

/// Makes each select of bf16 vectors select integers, because the x86 backend
/// would scalarize it. This must follow InstCombine, which would undo it.
static void castBFloatSelects(Function &function) {
  for (Instruction &select : make_early_inc_range(instructions(function))) {
    auto *type = dyn_cast<VectorType>(select.getType());
    if (!isa<SelectInst>(select) || !type ||
        !type->getElementType()->isBFloatTy())
      continue;
    IRBuilder<> builder(&select);
    Type *integerType = VectorType::getInteger(type);
    Value *ifTrue = builder.CreateBitCast(select.getOperand(1), integerType);
    Value *ifFalse = builder.CreateBitCast(select.getOperand(2), integerType);
    select.replaceAllUsesWith(builder.CreateBitCast(
        builder.CreateSelect(select.getOperand(0), ifTrue, ifFalse), type));
    select.eraseFromParent();
  }
}

void bench::optimizeModule(Module &module, TargetMachine &machine) {
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = none_of(module, loadsBFloat);
  PassInstrumentationCallbacks callbacks;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraphs;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  // On a microcontroller, each instruction of a dispatcher costs time and
  // flash.
  if (machine.getTargetTriple().isThumb())
    for (Function &function : module)
      function.removeFnAttr(bench::kDispatcherAttr);
  FunctionPassManager vectorizedPasses;
  cantFail(builder.parsePassPipeline(vectorizedPasses, kVectorizedPipeline));
  for (Function &function : module)
    if (isVectorized(function) && !function.isDeclaration())
      vectorizedPasses.run(function, functions);
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef, const Any &unit) { return !isInVectorizedFunction(unit); });
  ModulePassManager passes;
  if (any_of(module, [](const Function &function) {
        return !function.isDeclaration() && !isDispatcher(function) &&
               !isVectorized(function);
      }))
    passes = builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3);
  else
    passes.addPass(
        createModuleToFunctionPassAdaptor(buildDispatcherPipeline()));
  passes.run(module, modules);
  for (Function &function : module)
    castBFloatSelects(function);
  // Instruction selection and scheduling take time that is quadratic in the
  // arguments of a call, and have nothing to gain in a sequence of calls.
  for (Function &function : make_filter_range(module, isDispatcher)) {
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::OptimizeNone);
  }
}

void bench::writeModule(Module &module, TargetMachine &machine,
                        CodeFormat format, raw_pwrite_stream &os) {
  if (format == CodeFormat::LlvmIr)
    return module.print(os, nullptr);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, os, nullptr,
                              format == CodeFormat::Assembly
                                  ? CodeGenFileType::AssemblyFile
                                  : CodeGenFileType::ObjectFile);
  passes.run(module);
}

Error bench::emitModule(mlir::ModuleOp source, ArrayRef<Weight> weights,
                        const Target &target, CodeFormat format,
                        StringRef path) {
  std::unique_ptr<TargetMachine> machine = target.createMachine();
  LLVMContext context;
  auto module = translateModule(source, weights, *machine, context);
  if (!module)
    return module.takeError();
  if (machine->getTargetTriple().isThumb())
    adaptToBareMetal(**module);
  optimizeModule(**module, *machine);
  defineWeights(**module, weights);
  return overwriteFile(path, [&](raw_pwrite_stream &os) {
    writeModule(**module, *machine, format, os);
  });
}

static std::string compileToObject(Module &module, TargetMachine &machine) {
  SmallString<0> object;
  raw_svector_ostream os(object);
  if (module.debug_compile_units().empty())
    bench::writeModule(module, machine, CodeFormat::Object, os);
  else
    bench::writeObjectWithSpillTables(module, machine, os);
  return object.str().str();
}

Expected<std::string> bench::emitObject(mlir::ModuleOp unit,
                                        ArrayRef<Weight> weights,
                                        TargetMachine &machine) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  auto module = translateModule(unit, weights, machine, context);
  if (!module)
    return module.takeError();
  optimizeModule(**module, machine);
  unsigned manifestCount = 0;
  for (GlobalVariable &global : (*module)->globals())
    if (global.isConstant() && global.hasInitializer() &&
        global.getName().ends_with(".manifest"))
      global.setSection(
          (kManifestSectionPrefix + Twine(manifestCount++)).str());
  return compileToObject(**module, machine);
}

std::string bench::emitSplats(ArrayRef<Weight> weights,
                              TargetMachine &machine) {
  LLVMContext context;
  Module module("weights", context);
  setTarget(module, machine);
  defineWeights(module, filter_to_vector<0>(weights, [](const Weight &weight) {
                  return weight.bytes.isSplat;
                }));
  return compileToObject(module, machine);
}
