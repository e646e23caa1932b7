//===- SpillSections.h - The spill tables of a library ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Machine code does not tell a spill from an access to a stack array, so the
// code generator lists them in sections of a library that has line tables. An
// entry is the 64-bit address of an instruction. The sections are not loaded.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_METADATA_SPILLSECTIONS_H
#define BENCH_METADATA_SPILLSECTIONS_H

#include "llvm/ADT/StringRef.h"

namespace bench {

/// These list the instructions that write, and that read, a spill slot.
constexpr llvm::StringLiteral kSpillSection = "bench_spills";
constexpr llvm::StringLiteral kReloadSection = "bench_reloads";
/// Lists one instruction of each function whose spills the tables cover.
constexpr llvm::StringLiteral kCoverageSection = "bench_spill_coverage";

} // namespace bench

#endif // BENCH_METADATA_SPILLSECTIONS_H
