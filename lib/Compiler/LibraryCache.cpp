//===- LibraryCache.cpp - Caches whole compilations -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Options are decomposed with structured bindings, so a new field does not
// compile until its effect on the key is decided here.
//
//===----------------------------------------------------------------------===//

#include "LibraryCache.h"

#include "bench/CodeGen/NVPTX/GpuKernels.h"
#include "bench/CodeGen/WeightFiles.h"
#include "bench/Frontend/OptTool.h"
#include "bench/Inputs/Input.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"

#include <bit>
#include <ctime>
#include <sys/stat.h>

using namespace bench;
using llvm::StringRef;
namespace json = llvm::json;

/// The user's input data is cached with the library up to this size. Copying
/// more would take longer than compiling.
static constexpr size_t kMaxDataBytes = 256 << 20;

namespace {
/// Serializes options into a key. Strings and lists are prefixed with their
/// length, so different options never give the same key.
class KeyBuilder {
public:
  explicit KeyBuilder(FileHasher &hasher) : hasher(hasher) {}

  template <typename... Values> void addAll(const Values &...values) {
    (add(values), ...);
  }

  /// Returns the key, or an empty string if the options cannot be cached.
  std::string getKey() const { return isCacheable ? key : ""; }

private:
  void add(uint64_t value) { key += std::to_string(value) + ' '; }
  void add(const std::string &text) {
    add(text.size());
    key += text;
  }
  void add(const std::vector<std::string> &texts) {
    add(texts.size());
    for (const std::string &text : texts)
      add(text);
  }
  void add(const FrontendOptions &options);
  void add(const InputOptions &options);
  void add(const ScheduleOptions &options);
  void add(const InstrumentOptions &options);
  void add(const TargetOptions &options);
  std::string getFileHash(StringRef path) { return hasher.getHash(path); }

  FileHasher &hasher;
  std::string key;
  bool isCacheable = true;
};
} // namespace

/// Returns a text that changes with the file at `path`. It is empty if the file
/// changed so recently that a further change could have the same timestamp.
static std::string getFileVersion(const std::string &path) {
  constexpr time_t kTimestampResolutionSeconds = 2;
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_ctime + kTimestampResolutionSeconds >= time(nullptr))
    return "";
  return llvm::formatv("{0} {1} {2} {3} {4}", status.st_dev, status.st_ino,
                       status.st_size, status.st_ctime, status.st_ctim.tv_nsec);
}

std::string FileHasher::getHash(StringRef path) {
  std::string version = getFileVersion(path.str());
  Entry &entry = entries[path];
  if (version.empty() || version != entry.version) {
    auto file = sources.read(path);
    entry = {version, file ? computeHash((*file)->getBuffer()) : ""};
  }
  return entry.hash;
}

void KeyBuilder::add(const FrontendOptions &options) {
  const auto &[model, entry, stubs, dialectPlugins, passPlugins, passPipeline,
               optTool, optToolTimeoutSeconds, implementation, sourceManager] =
      options;
  isCacheable &=
      dialectPlugins.empty() && passPlugins.empty() && passPipeline.empty();
  addAll(model, getFileHash(model), entry, stubs, optTool, implementation);
  if (!implementation.empty())
    add(getFileHash(implementation));
  if (!optTool.empty())
    add(getFileHash(findExecutable(optTool)));
  if (std::string name = getOptToolStreamName(options);
      sourceManager->getStreams().contains(name))
    add(getFileHash(name));
}

void KeyBuilder::add(const InputOptions &options) {
  // `memoryLimit` differs in each run, so `load` compares it with a tolerance.
  const auto &[inputs, ranges, dims, resident, dimSamples, seed, density,
               memoryLimit] = options;
  addAll(ranges, dims, resident, dimSamples, seed,
         std::bit_cast<uint64_t>(density), inputs.size());
  for (const std::string &input : inputs) {
    StringRef file = getInputFile(input);
    if (file.empty()) {
      add(input);
    } else if (file == "-" || !llvm::sys::fs::is_regular_file(file)) {
      // A pipe can be read only once.
      isCacheable = false;
    } else {
      // A file is identified by its contents and extension, not by its path.
      std::string identity =
          getFileHash(file) + llvm::sys::path::extension(file).str();
      add(std::string(input).replace(input.rfind(file), file.size(), identity));
    }
  }
}

void KeyBuilder::add(const ScheduleOptions &options) {
  const auto &[name, params, threads, nodeSchedules, libraries, entryPoint] =
      options;
  addAll(name, threads, libraries, entryPoint, params.size(),
         nodeSchedules.size());
  for (const auto &[knob, value] : params)
    addAll(knob, value);
  if (!llvm::is_contained({"", "default", "none"}, name))
    add(getFileHash(name));
  for (const auto &[selectors, path] : nodeSchedules)
    addAll(selectors, path, getFileHash(path));
  for (StringRef library : libraries)
    add(getFileHash(library));
}

void KeyBuilder::add(const InstrumentOptions &options) {
  const auto &[preproc, keepsState, scope, isPageable, instrumentNodes, nodes,
               nodeDepth, isolate, probesAllNodes, countsBuffers,
               perturbsRounding, detectsRaces, countsEvents, stage] = options;
  addAll(preproc, keepsState, getScopeName(scope).str(), isPageable,
         instrumentNodes, nodes, nodeDepth, isolate, probesAllNodes,
         countsBuffers, perturbsRounding, detectsRaces, countsEvents);
}

void KeyBuilder::add(const TargetOptions &options) {
  // The key prefix of `Cache` covers `spec`, and `getGpuCacheKey` covers the
  // four GPU fields. `areLibsPreloaded` has no effect without `sharedLibs`.
  const auto &[device, spec, gpuArch, hasGpuArch, gpuFeatures, cudaVersion,
               hasLineTables, sharedLibs, areLibsPreloaded, runner] = options;
  isCacheable &= sharedLibs.empty();
  addAll(std::to_underlying(device), hasLineTables, runner);
  if (options.isForGpu())
    add(getGpuCacheKey(options));
  // Line tables hold absolute paths, which depend on the working directory.
  if (llvm::SmallString<128> directory;
      hasLineTables && !llvm::sys::fs::current_path(directory))
    add(directory.str().str());
}

static std::string computeKey(const CompileOptions &options,
                              FileHasher &hasher) {
  const auto &[frontend, input, schedule, instrument, target, useCache] =
      options;
  KeyBuilder builder(hasher);
  builder.addAll(frontend, input, schedule, instrument, target);
  return builder.getKey();
}

LibraryCache::LibraryCache(const CompileOptions &options, Cache &cache)
    : options(options), cache(cache), hasher(*options.frontend.sources),
      key(cache.isEnabled() ? computeKey(options, hasher) : "") {}

static bool loadWeightFiles(const Cache &cache,
                            llvm::ArrayRef<std::string> names,
                            StringRef libraryPath) {
  std::atomic<bool> isComplete = true;
  llvm::parallelForEach(names, [&](const std::string &name) {
    if (!cache.loadFile(name, getWeightFilePath(libraryPath, name)))
      isComplete = false;
  });
  return isComplete;
}

std::optional<CompileResult> LibraryCache::load(StringRef path) const {
  if (key.empty())
    return std::nullopt;
  std::optional<json::Value> record =
      llvm::expectedToOptional(json::parse(cache.load(key).value_or("")));
  if (!record)
    return std::nullopt;
  json::Path::Root root;
  json::ObjectMapper fields(*record, root);
  CompileResult result;
  std::string libraryHash;
  uint64_t memoryLimit = 0;
  if (!fields || !fields.map("result", result) ||
      !fields.map("library", libraryHash) || !fields.map("memory", memoryLimit))
    return std::nullopt;
  // If the limit has fallen by over 25%, recompile to check that the model
  // fits.
  if (options.input.memoryLimit < memoryLimit / 4 * 3 ||
      !loadWeightFiles(cache, result.weightFiles, path) ||
      !cache.loadFile(libraryHash, path))
    return std::nullopt;
  for (std::string &data : llvm::make_second_range(result.data)) {
    std::optional<std::string> elements = cache.load("data " + data);
    if (!elements)
      return std::nullopt;
    data = std::move(*elements);
  }
  return result;
}

void LibraryCache::store(const CompileResult &result, StringRef path) {
  size_t dataBytes = 0;
  for (const std::string &elements : llvm::make_second_range(result.data))
    dataBytes += elements.size();
  // The key changes if a source file was modified during the compilation.
  if (key.empty() || dataBytes > kMaxDataBytes ||
      key != computeKey(options, hasher))
    return;
  std::optional<std::string> libraryHash = cache.storeFile(path);
  if (!libraryHash)
    return;
  // Input data is stored in separate entries, which variants share. The record
  // holds their hashes instead.
  const auto &[inputCases, data, extracted, hasScript, metadata,
               boundedArguments, resultNames, weightFiles] = result;
  CompileResult stored{inputCases,  {},         extracted,
                       hasScript,   metadata,   boundedArguments,
                       resultNames, weightFiles};
  for (const auto &[index, elements] : data) {
    stored.data[index] = computeHash(elements);
    cache.store("data " + stored.data[index], elements);
  }
  json::Value record = json::Object{{"result", stored},
                                    {"library", *libraryHash},
                                    {"memory", options.input.memoryLimit}};
  cache.store(key, llvm::formatv("{0}", record).str());
}
