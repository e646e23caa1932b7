//===- BareMetalTypes.cpp - Rejects types on bare metal -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/BareMetalTypes.h"

#include "bench/Dialect/Bench.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/TargetParser/Triple.h"

mlir::LogicalResult bench::checkBareMetalTypes(mlir::ModuleOp module,
                                               const Target &target) {
  if (!llvm::Triple(target.getTriple()).isThumb())
    return mlir::success();
  for (auto argument : findHarness(module).getBody().getOps<ArgumentOp>()) {
    mlir::Type type = mlir::getElementTypeOrSelf(argument.getType());
    if (getElement(type).value_or(Element()).getNarrowFloat())
      return mlir::emitError(argument.getLoc())
             << "the bare-metal runtime cannot generate arg"
             << argument.getIndex() << ", whose elements are " << type;
  }
  return mlir::success();
}
