//===- CaseSources.cpp - The files and chunks of a suite ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CaseSources.h"

#include "bench/Frontend/OptTool.h"
#include "bench/Support/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <map>
#include <set>

using namespace llvm;
using namespace bench;

static constexpr StringLiteral kCommentMarker = "BENCH-OPT:";
static constexpr StringLiteral kChunkSeparator = "// -----";
static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
static constexpr StringLiteral kBinaryExtensions[] = {".mlirbc", ".onnx",
                                                      ".pt2"};
static constexpr StringLiteral kLibraryExtension = ".so";

static bool isTextModel(StringRef path, StringRef contents) {
  StringRef extension = sys::path::extension(path);
  return !is_contained(kBinaryExtensions, extension) &&
         extension != kLibraryExtension && !contents.starts_with("ML\xEFR");
}

Expected<CaseComment> bench::parseCaseComment(StringRef path, StringRef text) {
  CaseComment comment;
  if (!isTextModel(path, text))
    return comment;
  text.consume_front(kByteOrderMark);
  // Resources can be gigabytes of hex digits. Unlike `StringRef`, `string_view`
  // searches with `memchr`.
  size_t resourcesStart = std::string_view(text).find("\n{-#");
  size_t resourcesEnd = text.size();
  if (resourcesStart != StringRef::npos)
    resourcesEnd = std::max(text.rfind("#-}") + 1, resourcesStart);
  SmallVector<StringRef> lines;
  text.take_front(resourcesStart).split(lines, '\n');
  text.drop_front(resourcesEnd).split(lines, '\n');
  for (StringRef line : lines) {
    line = line.ltrim();
    if (!line.consume_front("//"))
      continue;
    line = line.ltrim();
    if (!line.consume_front(kCommentMarker))
      continue;
    auto words = splitCommand(line);
    if (!words)
      return words.takeError();
    for (StringRef word : *words) {
      if (!word.consume_front("--name="))
        comment.arguments.push_back(word.str());
      else if (word.empty() || !comment.name.empty())
        return createStringError("expected one --name, with a value");
      else
        comment.name = word;
    }
  }
  return comment;
}

/// Returns the first public function that `text` defines in custom syntax. It
/// needs no parser, so a case keeps its name when it fails to compile.
static std::string findFirstFunction(StringRef text) {
  static const Regex kDefinition(
      "^[ \t]*func\\.func[ \t]+(public[ \t]+)?@([A-Za-z0-9_$.-]+)",
      Regex::Newline);
  for (StringRef line : split(text, '\n'))
    if (SmallVector<StringRef> groups; line.ltrim().starts_with("func.func") &&
                                       kDefinition.match(line, &groups))
      return groups.back().str();
  return "";
}

static bool isTransformScript(StringRef text) {
  return text.contains("transform.named_sequence") &&
         !text.contains("\"func.func\"(") && !text.contains("func.func @") &&
         !text.contains("func.func public @") &&
         !text.contains("func.func private @");
}

/// Appends `source` to `cases`, with the hash and the comment of `text`.
static void addCaseSource(CaseSource source, StringRef text,
                          std::vector<CaseSource> &cases) {
  source.sourceHash = computeHash(text);
  if (Error error =
          parseCaseComment(source.path, text).moveInto(source.comment))
    source.error = source.path + ": " + kCommentMarker.str() + " " +
                   toString(std::move(error));
  if (!source.comment.name.empty()) {
    source.stem = source.comment.name;
    source.function.clear();
  }
  cases.push_back(std::move(source));
}

/// Appends each chunk of `text` that has more than comments to `cases`.
static void addChunks(CaseSource source, StringRef text,
                      std::vector<CaseSource> &cases) {
  text.consume_front(kByteOrderMark);
  bool hasCode = false;
  size_t lineCount = 0;
  auto finishChunk = [&] {
    if (std::exchange(hasCode, false)) {
      ++source.chunkNumber;
      source.function = findFirstFunction(source.chunk);
      addCaseSource(source, source.chunk, cases);
    }
    source.chunk.clear();
    source.precedingLineCount = lineCount;
  };
  for (StringRef line : split(text, '\n')) {
    ++lineCount;
    StringRef trimmed = line.ltrim();
    if (trimmed.starts_with(kChunkSeparator)) {
      finishChunk();
      continue;
    }
    hasCode |= !trimmed.empty() && !trimmed.starts_with("//");
    source.chunk.append(line.begin(), line.end()).push_back('\n');
  }
  finishChunk();
}

namespace {
class SourceFinder {
public:
  SourceFinder(SourceManager &sources, SourceSearch search)
      : sources(sources), search(search) {}

  void addFile(const std::string &path, StringRef stem, bool skipsScripts);
  Error addDirectory(const std::string &path, const std::string &stemPrefix);

  std::vector<CaseSource> cases;

private:
  SourceManager &sources;
  SourceSearch search;
  /// The directories that are being searched, which a symbolic link can
  /// reenter.
  std::set<sys::fs::UniqueID> ancestors;
};
} // namespace

void SourceFinder::addFile(const std::string &path, StringRef stem,
                           bool skipsScripts) {
  CaseSource source{path, stem.str()};
  auto file = sources.read(path);
  if (!file) {
    source.error = path + ": " + file.getError().message();
    cases.push_back(std::move(source));
    return;
  }
  StringRef text = (*file)->getBuffer();
  bool isText = isTextModel(path, text);
  if (isText && skipsScripts && isTransformScript(text))
    return;
  size_t previousCount = cases.size();
  if (isText && search.splitsInputFile)
    addChunks(source, text, cases);
  // An empty file is a case too, which fails.
  if (cases.size() == previousCount)
    addCaseSource(source, text, cases);
}

Error SourceFinder::addDirectory(const std::string &path,
                                 const std::string &stemPrefix) {
  sys::fs::UniqueID id;
  std::error_code code = sys::fs::getUniqueID(path, id);
  if (!code && !ancestors.insert(id).second)
    return Error::success();
  std::set<std::string> entries;
  for (sys::fs::directory_iterator entry(path, code), end;
       !code && entry != end; entry.increment(code))
    entries.insert(entry->path());
  if (code)
    return createFileError(path, code);

  std::set<StringRef> modelStems;
  for (const std::string &entry : entries) {
    StringRef name = sys::path::filename(entry);
    StringRef stem = sys::path::stem(entry);
    StringRef extension = sys::path::extension(entry);
    // As in lit, `Inputs` holds the files that the cases refer to.
    if (name.starts_with(".") || name == "Inputs")
      continue;
    if (sys::fs::is_directory(entry)) {
      if (Error error = addDirectory(entry, stemPrefix + name.str() + "/"))
        return error;
    } else if (extension == ".mlir" ||
               is_contained(kBinaryExtensions, extension) ||
               // Each model extension sorts before that of a library.
               (search.includesLibraries && extension == kLibraryExtension &&
                !modelStems.contains(stem))) {
      modelStems.insert(stem);
      addFile(entry, stemPrefix + stem.str(), /*skipsScripts=*/true);
    }
  }
  ancestors.erase(id);
  return Error::success();
}

Expected<std::vector<CaseSource>>
bench::findCaseSources(SourceManager &sources, ArrayRef<std::string> paths,
                       SourceSearch search) {
  SourceFinder finder(sources, search);
  for (const std::string &path : paths) {
    if (path == "-" || !sys::fs::is_directory(path)) {
      if (auto file = sources.read(path); !file)
        return createFileError(path, file.getError());
      finder.addFile(path, path == "-" ? "stdin" : sys::path::stem(path),
                     /*skipsScripts=*/false);
      continue;
    }
    size_t previousCount = finder.cases.size();
    if (Error error = finder.addDirectory(path, ""))
      return error;
    if (finder.cases.size() == previousCount)
      return createStringError(
          "the directory '" + path +
          "' has no cases; expected .mlir, .mlirbc, .onnx or .pt2 models");
  }
  return std::move(finder.cases);
}

Expected<std::vector<std::string>>
bench::nameCases(ArrayRef<const CaseSource *> sources) {
  std::map<std::pair<StringRef, StringRef>, size_t> functionCounts;
  for (const CaseSource *source : sources)
    ++functionCounts[{source->path, source->function}];
  auto describeSource = [](const CaseSource &source) {
    return source.chunkNumber
               ? source.path + ":" +
                     std::to_string(source.precedingLineCount + 1)
               : source.path;
  };

  std::vector<std::string> names;
  std::map<std::string, const CaseSource *> sourcesByName;
  for (const CaseSource *source : sources) {
    std::string name = source->stem;
    if (source->chunkNumber && source->comment.name.empty() &&
        (source->function.empty() ||
         functionCounts[{source->path, source->function}] > 1))
      name += "#" + std::to_string(source->chunkNumber);
    if (!source->function.empty())
      name += "@" + source->function;
    if (!json::isUTF8(name))
      name = json::fixUTF8(name);
    if (auto [entry, isNew] = sourcesByName.emplace(name, source); !isNew)
      return createStringError(
          "two cases have the name '" + name + "': " +
          describeSource(*entry->second) + " and " + describeSource(*source) +
          "\nnote: pass a directory that contains both, or name one with `// " +
          kCommentMarker + " --name=NAME`");
    names.push_back(std::move(name));
  }
  return names;
}
