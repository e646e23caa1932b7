//===- Target.cpp - The CPU that code is compiled for ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/Target.h"

#include "bench/Runtime/Host.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

static const llvm::Target &findBackend(const llvm::Triple &triple) {
  std::string unused;
  return *llvm::TargetRegistry::lookupTarget(triple, unused);
}

llvm::Expected<bench::Target> bench::Target::get(const TargetSpec &spec) {
  llvm::Triple triple = spec.getTriple();
#define INITIALIZE(name)                                                       \
  (LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(),         \
   LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter(),       \
   LLVMInitialize##name##AsmParser())
  if (triple.isX86())
    INITIALIZE(X86);
  else if (triple.isAArch64())
    INITIALIZE(AArch64);
  else
    INITIALIZE(ARM);

  llvm::StringRef name = spec.cpu;
  Target target;
  target.triple = triple.str();
  target.cpu = name.empty() ? "generic" : name;
  target.features = spec.features;
  if (spec.cacheBytes)
    target.cacheBytes = spec.cacheBytes;
  if ((name.empty() || name == "native") && !spec.isForeign()) {
    // A virtual machine may hide features that the CPU's name implies.
    llvm::SubtargetFeatures features;
    for (const auto &[feature, isPresent] : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature, isPresent);
    target.cpu = llvm::sys::getHostCPUName();
    target.features = features.getString();
    if (uint64_t bytes = runtime::getHostInfo().cacheSizes[1])
      target.cacheBytes = bytes;
  }

  auto createSubtargetInfo = [&](llvm::StringRef cpu,
                                 llvm::StringRef features) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        findBackend(triple).createMCSubtargetInfo(triple, cpu, features));
  };
  if (!createSubtargetInfo("", "")->isCPUStringValid(target.cpu))
    return llvm::createStringError("--cpu=" + name +
                                   ": LLVM does not support this " +
                                   triple.getArchName() + " CPU");
  target.info = createSubtargetInfo(target.cpu, target.features);
  if (triple.isX86() && !target.hasFeatures("+64bit"))
    return llvm::createStringError("--cpu=" + name +
                                   ": this CPU cannot run 64-bit code");
  if (triple.isThumb()) {
    // A core without Helium has only scalars, of which its FPU holds 32.
    bool hasVectors = target.hasFeatures("+mve.fp");
    target.vectorBits = hasVectors ? 128 : 32;
    target.vectorRegisters = hasVectors ? 8 : 24;
    return target;
  }
  if (!triple.isX86() || target.hasFeatures("+avx512f"))
    target.vectorRegisters = 32;
  if (triple.isX86() && target.hasFeatures("+avx"))
    target.vectorBits = target.hasFeatures("+avx512f") ? 512 : 256;
  return target;
}

uint64_t bench::getFeatureMask(const llvm::MCSubtargetInfo &info) {
  uint64_t mask = 0;
  for (auto [bit, name] :
       llvm::enumerate(getFeatureNames(info.getTargetTriple())))
    if (info.checkFeatures("+" + std::string(name)))
      mask |= uint64_t{1} << bit;
  return mask;
}

bool bench::Target::hasFeatures(llvm::StringRef requiredFeatures) const {
  return info->checkFeatures(requiredFeatures);
}

bool bench::Target::hasBFloatConversion() const {
  llvm::Triple parsed(triple);
  return parsed.isX86()
             ? hasFeatures("+avx512bf16") || hasFeatures("+avxneconvert")
             : parsed.isAArch64() && hasFeatures("+bf16");
}

bool bench::Target::hasScalableVectors() const {
  return llvm::Triple(triple).isAArch64() &&
         (hasFeatures("+sve") || hasFeatures("+sme"));
}

std::string bench::Target::getCacheKey() const {
  return triple + " " + cpu + " " + features + " " + std::to_string(cacheBytes);
}

std::unique_ptr<llvm::TargetMachine> bench::Target::createMachine() const {
  llvm::Triple parsed(triple);
  llvm::TargetOptions options;
  options.UseInitArray = true;

  return std::unique_ptr<llvm::TargetMachine>(
      findBackend(parsed).createTargetMachine(
          parsed, cpu, features, options,
          parsed.isThumb() ? llvm::Reloc::Static : llvm::Reloc::PIC_,
          std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}
