//===- ModuleParser.cpp - Parses MLIR and prints diagnostics --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Frontend/ModuleParser.h"

#include "DiagnosticHints.h"
#include "HexResources.h"
#include "ImportedWeights.h"
#include "NestingLimit.h"
#include "SourceScanner.h"
#include "ToolLocations.h"
#include "bench/Frontend/ModelFormat.h"
#include "bench/Frontend/OptTool.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

/// These limits are in characters. A line of weights can be megabytes long, and
/// a message can quote it.
static constexpr size_t kMaxSourceLineLength = 240;
static constexpr size_t kMaxMessageLength = 1000;

ModuleParser::ModuleParser(MLIRContext &context, SourceManager &sources,
                           raw_ostream &diagnostics, bool useCache)
    : context(context), sources(sources), diagnostics(diagnostics),
      useCache(useCache), handler(&context, [this](Diagnostic &diagnostic) {
        print(diagnostic);
        hasVersionError |= mayBeVersionError(diagnostic.str());
        std::string hint = getDiagnosticHint(diagnostic.str());
        if (!hint.empty())
          this->diagnostics << "note: " << hint << '\n';
        else
          for (const Diagnostic &note : diagnostic.getNotes())
            print(note);
      }) {
  context.printOpOnDiagnostic(false);
}

static StringRef getSeverityName(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return "error";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Remark:
    return "remark";
  default:
    return "note";
  }
}

void ModuleParser::print(const Diagnostic &diagnostic) {
  hasPrinted = true;
  auto position = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  if (position) {
    diagnostics << position.getFilename().strref();
    if (position.getLine())
      diagnostics << ':' << position.getLine() << ':' << position.getColumn();
    diagnostics << ": ";
  }
  std::string message = diagnostic.str();
  diagnostics << getSeverityName(diagnostic.getSeverity()) << ": "
              << StringRef(message).take_front(kMaxMessageLength)
              << (message.size() > kMaxMessageLength ? "...\n" : "\n");

  auto file = position && position.getLine()
                  ? files.find(position.getFilename())
                  : files.end();
  if (file == files.end())
    return;
  llvm::SourceMgr &manager = file->second;
  const llvm::MemoryBuffer *buffer = manager.getMemoryBuffer(1);
  SMLoc start = manager.FindLocForLineAndColumn(1, position.getLine(), 1);
  if (!start.isValid() || isBytecode(*buffer))
    return;
  StringRef line(start.getPointer(),
                 buffer->getBufferEnd() - start.getPointer());
  line = line.take_front(kMaxSourceLineLength + 1).split('\n').first.rtrim();
  if (line.size() <= kMaxSourceLineLength && position.getColumn() >= 1 &&
      position.getColumn() <= line.size() + 1) {
    diagnostics << line << '\n';
    diagnostics.indent(position.getColumn() - 1) << "^\n";
  }
}

static LogicalResult parseText(llvm::SourceMgr &manager, Block &block,
                               StringAttr name, bool isToolOutput) {
  auto getLocation = [&](SMLoc position) {
    auto [line, column] = manager.getLineAndColumn(position);
    return FileLineColLoc::get(name, line, column);
  };
  if (std::optional<size_t> offset =
          findExcessiveNesting(manager.getMemoryBuffer(1)->getBuffer()))
    return emitError(getLocation(SMLoc::getFromPointer(
               manager.getMemoryBuffer(1)->getBufferStart() + *offset)))
           << "brackets are nested more than " << kMaxNesting
           << " deep, which is the limit";
  if (isToolOutput)
    return parseAsmSourceFile(
        manager, &block,
        ParserConfig(name.getContext(), /*verifyAfterParse=*/false));
  AsmParserState state;
  if (failed(parseAsmSourceFile(manager, &block,
                                ParserConfig(name.getContext()), &state)))
    return failure();
  for (const AsmParserState::OperationDefinition &op : state.getOpDefs())
    if (op.loc.isValid())
      op.op->setLoc(addLayerNames(getLocation(op.loc.Start), op.op->getLoc()));
  for (const AsmParserState::BlockDefinition &definition :
       state.getBlockDefs()) {
    if (!isa_and_present<FunctionOpInterface>(definition.block->getParentOp()))
      continue;
    for (auto [argument, token] :
         llvm::zip(definition.block->getArguments(), definition.arguments)) {
      const char *start = token.loc.Start.getPointer();
      StringRef text(start, token.loc.End.getPointer() - start);
      argument.setLoc(
          NameLoc::get(StringAttr::get(name.getContext(), text.ltrim('%')),
                       getLocation(token.loc.Start)));
    }
  }
  return success();
}

static StringAttr getDisplayName(MLIRContext &context, StringRef path) {
  return StringAttr::get(&context, path == "-" ? "<stdin>" : path);
}

OwningOpRef<ModuleOp> ModuleParser::parse(StringRef path) {
  return parseSource(path, getDisplayName(context, path),
                     /*isToolOutput=*/false);
}

LogicalResult ModuleParser::runTool(const FrontendOptions &options) {
  if (llvm::Error error = runOptTool(options, useCache, diagnostics))
    return emitError(UnknownLoc::get(&context)) << toString(std::move(error));
  return success();
}

OwningOpRef<ModuleOp>
ModuleParser::parseToolOutput(const FrontendOptions &options) {
  OwningOpRef<ModuleOp> module =
      parseSource(getOptToolStreamName(options),
                  StringAttr::get(&context, options.optTool.empty()
                                                ? "<imported model>"
                                                : "<output of --opt-tool>"),
                  /*isToolOutput=*/true);
  if (!module)
    return nullptr;
  StringAttr name = getDisplayName(context, options.model);
  Location fileLocation = FileLineColLoc::get(name, 0, 0);
  if (llvm::Error error = attachImportedWeights(options, context)) {
    emitError(fileLocation) << toString(std::move(error));
    return nullptr;
  }
  auto buffer = sources.read(options.model);
  if (buffer &&
      detectModelFormat((*buffer)->getBuffer()) == ModelFormat::Text) {
    llvm::SourceMgr &model = files[name] = llvm::SourceMgr();
    model.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBuffer(
            dropByteOrderMark((*buffer)->getBuffer()), name),
        SMLoc());
    fileBuffers.emplace_back(std::move(*buffer));
    mapLocationsToModel(*module, name, model);
  } else {
    // A binary file has no lines, so its ops keep the locations that the tool
    // printed. An error about a whole function names the file.
    module->walk(
        [&](SymbolOpInterface symbol) { symbol->setLoc(fileLocation); });
  }
  if (failed(mlir::verify(*module)))
    return nullptr;
  return module;
}

OwningOpRef<ModuleOp> ModuleParser::parseModel(const FrontendOptions &options) {
  if (failed(runTool(options)))
    return nullptr;
  bool isConverted =
      sources.getStreams().contains(getOptToolStreamName(options));
  OwningOpRef<ModuleOp> module =
      isConverted ? parseToolOutput(options) : parse(options.model);
  if (!module && !options.optTool.empty())
    diagnostics
        << "note: MLIR 22 cannot read the output of `"
        << llvm::join(options.optTool, " ")
        << "`; add passes to --opt-tool that lower this to ops of MLIR 22\n";
  else if (!module && isConverted)
    diagnostics
        << "note: MLIR 22 cannot read the imported model; lower this to "
           "ops of MLIR 22 with --opt-tool=COMMAND\n";
  else if (!module && hasVersionError)
    diagnostics << "note: if the model is for a newer or older MLIR than 22, "
                   "or for another compiler, pass the matching mlir-opt with "
                   "--opt-tool=COMMAND\n";
  return module;
}

OwningOpRef<ModuleOp> ModuleParser::parseSource(StringRef path, StringAttr name,
                                                bool isToolOutput) {
  Location fileLocation = FileLineColLoc::get(name, 0, 0);
  auto buffer = sources.read(path);
  if (!buffer) {
    emitError(fileLocation)
        << "cannot read the file: " << buffer.getError().message();
    return nullptr;
  }
  StringRef text = (*buffer)->getBuffer();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    emitError(fileLocation) << "the file is UTF-16; save it as UTF-8";
    return nullptr;
  }
  text = dropByteOrderMark(text);

  bool isText = !isBytecode({text, name});
  HexResources resources(isText ? text : "");
  std::shared_ptr<llvm::MemoryBuffer> file =
      fileBuffers.emplace_back(std::move(*buffer));
  llvm::SourceMgr &manager = files[name] = llvm::SourceMgr();
  manager.AddNewSourceBuffer(resources.getShortText().empty()
                                 ? llvm::MemoryBuffer::getMemBuffer(text, name)
                                 : llvm::MemoryBuffer::getMemBufferCopy(
                                       resources.getShortText(), name.strref()),
                             SMLoc());
  Block block;
  if (failed(isText ? parseText(manager, block, name, isToolOutput)
                    : readBytecodeFile(*manager.getMemoryBuffer(1), &block,
                                       ParserConfig(&context))))
    return nullptr;
  if (failed(resources.replacePlaceholders(file, name)))
    return nullptr;
  return mlir::detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, &context, fileLocation);
}
