//===- LibraryCode.h - The functions and loops of a library -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_LIBRARYCODE_H
#define BENCH_LIB_CODEANALYSIS_LIBRARYCODE_H

#include "Disassembler.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/DebugInfo/DIContext.h"
#include "llvm/Object/ELFObjectFile.h"

#include <deque>
#include <map>

namespace bench {

struct CodeFunction;

/// A cycle of a function's control-flow graph.
struct CodeLoop {
  struct Entry {
    const Instruction *instruction;
    /// Every iteration executes the instruction once.
    bool isUnconditional;
  };

  const CodeFunction *function;
  bool isInnermost;
  /// The instructions that are not in a nested loop, in execution order.
  std::vector<Entry> body;
};

struct CodeFunction {
  std::string name;
  uint64_t address = 0;
  llvm::ArrayRef<uint8_t> bytes;
  bool hasSpillTable = false;

  // The following fields are set on first use.
  bool isDecoded = false;
  std::vector<Instruction> instructions;
  std::deque<CodeLoop> loops;
  /// The innermost loop around each instruction, or null.
  std::vector<const CodeLoop *> enclosingLoops;
  /// The functions of the library that it calls or takes the address of.
  std::vector<CodeFunction *> callees;
};

/// Sets the `loops` and the `enclosingLoops` of `function`.
void findLoops(CodeFunction &function);

/// Disassembles the functions of a kernel library on demand.
class LibraryCode {
public:
  /// `cpu` selects the scheduling model.
  static llvm::Expected<std::unique_ptr<LibraryCode>> open(llvm::StringRef path,
                                                           llvm::StringRef cpu);

  /// These two return a decoded function, or null if there is none.
  CodeFunction *findFunction(llvm::StringRef name);
  CodeFunction *findFunctionAt(uint64_t address);

  /// Returns `root`, followed by the functions that it can reach.
  std::vector<const CodeFunction *> getReachableFunctions(CodeFunction &root);

  /// Returns the name of the function in another library that `instruction`
  /// calls or jumps to, or an empty string.
  llvm::StringRef getImportName(const Instruction &instruction) const;
  /// Returns the name of any function that starts at `address`, or an empty
  /// string.
  llvm::StringRef getSymbolName(uint64_t address) const;
  /// Returns the position of the op that `address` was generated from. The line
  /// is 0 if it is unknown.
  std::pair<std::string, unsigned> getSourcePosition(uint64_t address);

  const Disassembler &getDisassembler() const { return *disassembler; }

private:
  llvm::Error readSymbols(const llvm::object::ELFObjectFileBase &elf);
  llvm::Error readSpillTables(const llvm::object::ELFObjectFileBase &elf);
  CodeFunction *findUndecodedFunctionAt(uint64_t address);
  CodeFunction *decodeFunction(CodeFunction *function);

  llvm::object::OwningBinary<llvm::object::ObjectFile> file;
  std::unique_ptr<Disassembler> disassembler;
  std::unique_ptr<llvm::DIContext> debugInfo;
  std::map<uint64_t, CodeFunction> functions;
  llvm::StringMap<CodeFunction *> functionsByName;
  /// Maps the address of each PLT entry to its symbol.
  std::map<uint64_t, llvm::StringRef> imports;
  llvm::DenseSet<uint64_t> spillAddresses, reloadAddresses;
};

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_LIBRARYCODE_H
