//===- NodeSymbols.cpp - Finds the functions of nodes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeSymbols.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

void bench::recordNodeSymbols(MeasureOp measure,
                              MutableArrayRef<NodeInfo> nodes) {
  if (nodes.empty())
    return;
  std::string prefix = (measure.getFunction() + ".node").str();
  auto isNodeFunction = [&](StringRef name) {
    return name.starts_with(prefix);
  };
  // A node is one call, which a probe encloses or a mark precedes.
  auto recordCall = [&](func::CallOp call) {
    if (!isNodeFunction(call.getCallee()))
      return;
    uint64_t id = nodes.size();
    if (auto mark = dyn_cast_if_present<MarkOp>(call->getPrevNode()))
      id = mark.getId();
    else if (auto node = dyn_cast<NodeOp>(call->getParentOp()))
      id = node.getId();
    if (id < nodes.size())
      nodes[id].symbol = call.getCallee();
  };
  for (auto function :
       measure->getParentOfType<ModuleOp>().getOps<func::FuncOp>())
    if (!isNodeFunction(function.getName()))
      function.walk(recordCall);
}
