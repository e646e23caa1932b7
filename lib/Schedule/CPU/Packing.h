//===- Packing.h - Packing operands in access order -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_CPU_PACKING_H
#define BENCH_LIB_SCHEDULE_CPU_PACKING_H

#include "LoopBuilder.h"
#include "mlir/IR/SymbolTable.h"

#include <map>

namespace bench {

/// Redirects `operand` to a new buffer that `nest` accesses sequentially.
/// Returns the copy that fills the buffer. The caller must deallocate it.
/// With `widen`, the buffer holds f32.
Nest packInScratch(LoopBuilder &builder, Nest &nest, unsigned operand,
                   bool widen = false);

/// Returns `copy` with its source and destination exchanged.
Nest reverseCopy(Nest copy);

/// Packs constants into new globals at compile time.
class ConstantPacker {
public:
  explicit ConstantPacker(mlir::SymbolTable &symbols) : symbols(symbols) {}

  bool canPack(const Nest &nest, unsigned operand) const;
  /// Redirects `operand` to a packed global. Its `memref.get_global` goes
  /// before `insertionPoint`, so that identical ops get identical code.
  void pack(Nest &nest, unsigned operand, mlir::Operation *insertionPoint);

private:
  mlir::SymbolTable &symbols;
  /// The packed globals, keyed by source global and by offset, extents and
  /// strides, so that a weight that several ops read is packed once.
  std::map<std::pair<mlir::Operation *, std::vector<int64_t>>,
           mlir::Operation *>
      packed;
};

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_CPU_PACKING_H
