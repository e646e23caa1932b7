//===- Weights.cpp - Hides large globals from the optimizer ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/Weights.h"

#include "bench/Analysis/Globals.h"
#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace bench;

/// A global of at most this size stays visible to the optimizer.
static constexpr uint64_t kMaxLiteralBytes = 64;
/// Weights of at most this total size are within reach of a 32-bit offset.
static constexpr uint64_t kMaxNearBytes = 1 << 30;

/// Returns the initial bytes of `global`. One that is uninitialized is filled
/// with zeros: until they are written, its pages all map to the same page.
static std::optional<ConstantBytes>
getInitialBytes(mlir::memref::GlobalOp global) {
  mlir::Attribute value = global.getInitialValueAttr();
  if (std::optional<ConstantBytes> bytes = getConstantBytes(value))
    return bytes;
  // `getConstantBytes` fails for types without a portable encoding, such as
  // `index`, but their zeros are still zero bytes.
  auto splat = llvm::dyn_cast_if_present<mlir::SplatElementsAttr>(value);
  bool isZero = global.isUninitialized() ||
                (splat && llvm::all_of(splat.getRawData(),
                                       [](char byte) { return byte == 0; }));
  mlir::MemRefType type = getStorageType(global.getType());
  std::optional<Element> element =
      isZero && type ? getElement(type.getElementType()) : std::nullopt;
  if (!element)
    return std::nullopt;
  static constexpr char kZero = 0;
  return ConstantBytes{{&kZero, 1},
                       /*isSplat=*/true,
                       /*elementBytes=*/1,
                       llvm::SaturatingMultiply<uint64_t>(
                           type.getNumElements(), element->getByteSize())};
}

static uint64_t getTotalBytes(llvm::ArrayRef<Weight> weights) {
  uint64_t total = 0;
  for (const Weight &weight : weights)
    total = llvm::SaturatingAdd(total, weight.bytes.totalBytes);
  return total;
}

std::vector<Weight> bench::extractWeights(mlir::ModuleOp module) {
  std::vector<Weight> weights;
  for (auto global : module.getOps<mlir::memref::GlobalOp>()) {
    std::optional<ConstantBytes> bytes = getInitialBytes(global);
    // MLIR cannot translate a resource of narrow floats to LLVM IR.
    mlir::Type element = global.getType().getElementType();
    bool isNarrowFloat =
        element.isFloat() && element.getIntOrFloatBitWidth() <= 8;
    if (!bytes || (bytes->totalBytes <= kMaxLiteralBytes && !isNarrowFloat))
      continue;
    weights.push_back({global.getName().str(),
                       "bench.weight" + std::to_string(weights.size()), *bytes,
                       global.getAlignment().value_or(1),
                       global.getConstant()});
    global.removeInitialValueAttr();
    global.setPublic();
    // The attribute makes the symbol part of the cache key of each unit that
    // uses the global.
    global->setAttr(
        "bench.symbol",
        mlir::StringAttr::get(module.getContext(), weights.back().symbol));
  }
  bool areFar = getTotalBytes(weights) > kMaxNearBytes;
  for (Weight &weight : weights)
    weight.isFar = areFar;
  return weights;
}

mlir::LogicalResult bench::checkWeightsFit(mlir::ModuleOp module,
                                           llvm::ArrayRef<Weight> weights,
                                           uint64_t memoryLimit) {
  uint64_t total = getTotalBytes(weights);
  if (total <= memoryLimit)
    return mlir::success();
  return mlir::emitError(module.getLoc())
         << "the constants need " << total << " bytes, but " << memoryLimit
         << " are available";
}

static void setWeightAttributes(llvm::GlobalVariable &global,
                                const Weight &weight) {
  global.setName(weight.symbol);
  global.setVisibility(llvm::GlobalValue::HiddenVisibility);
  global.setAlignment(llvm::Align(weight.alignment));
  if (weight.isFar && global.getParent()->getTargetTriple().isX86())
    global.setCodeModel(llvm::CodeModel::Large);
}

void bench::declareWeights(llvm::Module &module,
                           llvm::ArrayRef<Weight> weights) {
  for (const Weight &weight : weights)
    if (llvm::GlobalVariable *global = module.getNamedGlobal(weight.name))
      setWeightAttributes(*global, weight);
}

void bench::defineWeights(llvm::Module &module,
                          llvm::ArrayRef<Weight> weights) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function *constructor = nullptr;
  for (const Weight &weight : weights) {
    ConstantBytes bytes = weight.bytes;
    // A microcontroller reads a real weight from flash, and has little RAM.
    std::string repeated;
    if (bytes.isSplat && module.getTargetTriple().isThumb()) {
      while (repeated.size() < bytes.totalBytes)
        repeated.append(bytes.data.data(), bytes.elementBytes);
      bytes.data = {repeated.data(), repeated.size()};
      bytes.isSplat = false;
    }
    auto *data = llvm::ConstantDataArray::getRaw(
        llvm::StringRef(bytes.data.data(), bytes.data.size()),
        bytes.data.size(), builder.getInt8Ty());
    auto *type = llvm::ArrayType::get(builder.getInt8Ty(), bytes.totalBytes);
    llvm::GlobalVariable *global = module.getNamedGlobal(weight.symbol);
    if (!global)
      global = llvm::cast<llvm::GlobalVariable>(
          module.getOrInsertGlobal(weight.symbol, type));
    global->replaceInitializer(
        bytes.isSplat ? llvm::Constant::getNullValue(type) : data);
    global->setConstant(weight.isConstant && !bytes.isSplat);
    setWeightAttributes(*global, weight);
    if (!bytes.isSplat)
      continue;

    // Zeros are written too: pages that are only read would all be one page.
    if (!constructor) {
      constructor = llvm::Function::Create(
          llvm::FunctionType::get(builder.getVoidTy(), false),
          llvm::GlobalValue::InternalLinkage, "bench.fill_weights", module);
      // The constructor runs before the runner checks the CPU's features.
      constructor->addFnAttr("target-cpu", "generic");
      constructor->addFnAttr("target-features", "");
      constructor->addFnAttr(llvm::Attribute::NoInline);
      constructor->addFnAttr(llvm::Attribute::OptimizeNone);
      llvm::appendToGlobalCtors(module, constructor, /*Priority=*/65535);
    }
    // Code generation takes time that is quadratic in the length of a block.
    auto *block =
        llvm::BasicBlock::Create(module.getContext(), "", constructor);
    if (builder.GetInsertBlock())
      builder.CreateBr(block);
    builder.SetInsertPoint(block);
    // LLVM's fast instruction selector stores integers, but not arrays.
    llvm::APInt pattern(8 * bytes.data.size(), 0);
    llvm::LoadIntFromMemory(
        pattern, reinterpret_cast<const uint8_t *>(bytes.data.data()),
        bytes.data.size());
    builder.CreateAlignedStore(builder.getInt(pattern), global, llvm::Align());
    builder.CreateCall(
        module.getOrInsertFunction("bench_repeat_pattern", builder.getVoidTy(),
                                   builder.getPtrTy(), builder.getInt64Ty(),
                                   builder.getInt64Ty()),
        {global, builder.getInt64(bytes.elementBytes),
         builder.getInt64(bytes.totalBytes)});
  }
  if (constructor)
    builder.CreateRetVoid();
}
