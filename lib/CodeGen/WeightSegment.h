//===- WeightSegment.h - Appends weights to a library -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Through an object file and the linker, each weight would be copied five
// times. The linker therefore only reserves address space for them, and they
// are appended to the linked library.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_LIB_CODEGEN_WEIGHTSEGMENT_H
#define BENCH_LIB_CODEGEN_WEIGHTSEGMENT_H

#include "bench/CodeGen/Weights.h"
#include "bench/Runtime/ABI.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Lays out the weights that are not splats in one contiguous ELF segment. The
/// library holds its first part: a table of the weight files, and the other
/// weights. The runner maps the files over the rest.
class WeightSegment {
public:
  WeightSegment(llvm::ArrayRef<Weight> weights, uint64_t pageBytes);

  /// Prints a linker script that defines their symbols and reserves the space.
  void printScript(llvm::raw_ostream &os) const;
  /// Appends their data to the linked `library`, and maps it at that space.
  llvm::Error appendTo(llvm::StringRef library) const;

private:
  std::vector<std::pair<const Weight *, uint64_t>> offsets;
  std::vector<abi::WeightFile> table;
  uint64_t storedSize = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
};

} // namespace bench

#endif // BENCH_LIB_CODEGEN_WEIGHTSEGMENT_H
