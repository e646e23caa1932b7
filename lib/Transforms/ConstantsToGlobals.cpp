//===- ConstantsToGlobals.cpp - Bufferize constants in linear time --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Runtime/ABI.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-constants-to-globals"

namespace bench {
#define GEN_PASS_DEF_CONSTANTSTOGLOBALS
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;

static SmallVector<arith::ConstantOp> findTensorConstants(ModuleOp module) {
  SmallVector<arith::ConstantOp> constants;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](arith::ConstantOp constant) {
      auto type = dyn_cast<RankedTensorType>(constant.getType());
      if (type && !type.getEncoding() && isa<ElementsAttr>(constant.getValue()))
        constants.push_back(constant);
    });
  return constants;
}

namespace {
struct ConstantsToGlobals
    : bench::impl::ConstantsToGlobalsBase<ConstantsToGlobals> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<arith::ConstantOp> constants =
        findTensorConstants(getOperation());
    if (constants.size() < minCount)
      return markAllAnalysesPreserved();
    LDBG() << "replacing " << constants.size() << " constants";
    SymbolTable symbols(getOperation());
    DenseMap<Attribute, memref::GlobalOp> globals;
    for (arith::ConstantOp constant : constants) {
      auto tensorType = cast<RankedTensorType>(constant.getType());
      auto type =
          MemRefType::get(tensorType.getShape(), tensorType.getElementType());
      ImplicitLocOpBuilder builder(constant.getLoc(), &getContext());
      memref::GlobalOp &global = globals[constant.getValue()];
      if (!global) {
        global = memref::GlobalOp::create(
            builder, "__constant_" + std::to_string(globals.size()),
            builder.getStringAttr("private"), type, constant.getValue(),
            /*constant=*/true,
            builder.getI64IntegerAttr(bench::abi::kAlignment));
        symbols.insert(global, getOperation().getBody()->begin());
      }
      builder.setInsertionPoint(constant);
      Value tensor = bufferization::ToTensorOp::create(
          builder, tensorType,
          memref::GetGlobalOp::create(builder, type, global.getName()),
          /*restrict=*/true, /*writable=*/false);
      constant.replaceAllUsesWith(tensor);
      constant.erase();
    }
  }
};
} // namespace
