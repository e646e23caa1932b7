//===- SpillTables.h - Records where the code spills ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEGEN_SPILLTABLES_H
#define BENCH_LIB_CODEGEN_SPILLTABLES_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace bench {

/// Writes the object that `writeModule` would, with the tables that
/// SpillSections.h describes. The machine code is the same.
void writeObjectWithSpillTables(llvm::Module &module,
                                llvm::TargetMachine &machine,
                                llvm::raw_pwrite_stream &os);

} // namespace bench

#endif // BENCH_LIB_CODEGEN_SPILLTABLES_H
