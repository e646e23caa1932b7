//===- Cache.cpp - A persistent content-addressed cache -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Support/Cache.h"

#include "bench/Support/LoadedObjects.h"
#include "bench/Support/TempFile.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

using namespace llvm;
using namespace bench;

static constexpr uint32_t kDefaultMegabytes = 4096;
/// The entry count is bounded because pruning calls `stat` on every entry.
static constexpr uint64_t kMaxEntries = 32768;
static constexpr size_t kHashLength = 32;
/// An entry that has not been used for this long is removed.
static constexpr std::chrono::days kExpiration(7);
/// A command that adds no entry prunes only if none has done so for this long.
static constexpr std::chrono::hours kPruningInterval(1);
/// A command that adds less than the size limit over `kSmallGrowthDivisor`
/// prunes only after this interval. A suite would otherwise take quadratic
/// time.
static constexpr std::chrono::seconds kSmallGrowthInterval(30);
static constexpr uint64_t kSmallGrowthDivisor = 1024;
/// Longer data is hashed in parallel, in blocks of this size.
static constexpr size_t kHashBlockBytes = 1 << 20;
/// Entries hold the models' weights, so other users may not read them.
static constexpr unsigned kFileMode = S_IRUSR | S_IWUSR;

static XXH128_hash_t hashBytes(ArrayRef<uint8_t> bytes) {
  if (bytes.size() <= kHashBlockBytes)
    return xxh3_128bits(bytes);
  std::vector<XXH128_hash_t> hashes(divideCeil(bytes.size(), kHashBlockBytes));
  parallelFor(0, hashes.size(), [&](size_t index) {
    hashes[index] = xxh3_128bits(
        bytes.drop_front(index * kHashBlockBytes).take_front(kHashBlockBytes));
  });
  return xxh3_128bits({reinterpret_cast<const uint8_t *>(hashes.data()),
                       hashes.size() * sizeof(XXH128_hash_t)});
}

std::string bench::computeHash(StringRef bytes) {
  XXH128_hash_t hash = hashBytes({bytes.bytes_begin(), bytes.size()});
  return formatv("{0:x-16}{1:x-16}", hash.high64, hash.low64);
}

/// Returns the inode, size and modification time of each loaded ELF object. A
/// version number would not distinguish two builds of one version.
static std::string getProgramIdentity() {
  std::string text;
  for (const std::string &path : getLoadedObjectPaths())
    if (sys::fs::file_status status; !sys::fs::status(path, status))
      text += formatv(
          "{0} {1} {2}\n", status.getUniqueID().getFile(), status.getSize(),
          status.getLastModificationTime().time_since_epoch().count());
  return text;
}

/// Returns the path of the cache, or an empty string if there is no home
/// directory. An empty `XDG_CACHE_HOME` is the same as an unset one.
static std::string getCacheDirectory() {
  SmallString<128> path(sys::Process::GetEnv("XDG_CACHE_HOME").value_or(""));
  if (path.empty()) {
    if (!sys::path::home_directory(path) || path.empty())
      return "";
    sys::path::append(path, ".cache");
  }
  sys::path::append(path, "bench-opt");
  return path.str().str();
}

/// Creates the directory `path`, or restricts an existing one to this user.
/// Returns false if that fails, or if another user owns it.
static bool createPrivateDirectory(const std::string &path) {
  struct stat status = {};
  return !sys::fs::create_directories(path, true, sys::fs::owner_all) &&
         stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() &&
         ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0 ||
          chmod(path.c_str(), S_IRWXU) == 0);
}

Cache::Cache(bool isEnabled, StringRef keyPrefix) {
  uint32_t megabytes = kDefaultMegabytes;
  StringRef(sys::Process::GetEnv("BENCH_OPT_CACHE_MB").value_or(""))
      .getAsInteger(10, megabytes);
  std::string path = getCacheDirectory();
  if (!isEnabled || megabytes == 0 || path.empty() ||
      !createPrivateDirectory(path))
    return;
  directory = path;
  identity = computeHash(getProgramIdentity() + keyPrefix.str());
  limitBytes = uint64_t{megabytes} << 20;
}

Cache::~Cache() {
  if (!isEnabled())
    return;
  CachePruningPolicy policy;
  policy.Interval = kPruningInterval;
  if (addedBytes > 0)
    policy.Interval = addedBytes < limitBytes / kSmallGrowthDivisor
                          ? kSmallGrowthInterval
                          : std::chrono::seconds(0);
  policy.Expiration = kExpiration;
  policy.MaxSizeBytes = limitBytes;
  policy.MaxSizeFiles = kMaxEntries;
  if (pruneCache(directory, policy))
    chmod((directory + "/llvmcache.timestamp").c_str(), kFileMode);
}

/// `pruneCache` considers only files whose names start with `llvmcache-`.
std::string Cache::getPath(StringRef key) const {
  return directory + "/llvmcache-" + computeHash(identity + key.str());
}

/// Reads an entry and updates its access time, which pruning depends on and
/// which most file systems do not update on a read.
static std::unique_ptr<MemoryBuffer> readEntry(const std::string &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  utime(path.c_str(), nullptr);
  return file ? std::move(*file) : nullptr;
}

static void writeEntry(StringRef path, ArrayRef<StringRef> parts) {
  std::ignore = writeAtomically(path, parts, kFileMode);
}

std::optional<std::string> Cache::load(StringRef key) const {
  std::unique_ptr<MemoryBuffer> entry =
      isEnabled() ? readEntry(getPath(key)) : nullptr;
  if (!entry)
    return std::nullopt;
  StringRef bytes = entry->getBuffer().substr(kHashLength);
  if (!entry->getBuffer().starts_with(computeHash(bytes)))
    return std::nullopt;
  return bytes.str();
}

void Cache::store(StringRef key, StringRef bytes) {
  if (!isEnabled())
    return;
  addedBytes += kHashLength + bytes.size();
  writeEntry(getPath(key), {computeHash(bytes), bytes});
}

/// Replaces `to` with a hard link to `from`. If linking fails, writes `bytes`,
/// the contents of `from`, instead.
static void linkOrCopyFile(const std::string &from, const std::string &to,
                           StringRef bytes) {
  // Another process may be reading `to`, so it must never be absent.
  SmallString<128> link;
  sys::fs::createUniquePath(to + ".tmp%%%%%%%", link, /*MakeAbsolute=*/false);
  if (sys::fs::create_hard_link(from, link) || sys::fs::rename(link, to))
    writeEntry(to, bytes);
  // Renaming does nothing if both names are links to one file.
  std::ignore = sys::fs::remove(link);
}

std::optional<std::string> Cache::storeFile(StringRef path) {
  std::unique_ptr<MemoryBuffer> file = readEntry(path.str());
  if (!file)
    return std::nullopt;
  std::string checksum = computeHash(file->getBuffer());
  if (!storeFile(path, file->getBuffer(), checksum))
    return std::nullopt;
  return checksum;
}

bool Cache::storeFile(StringRef path, StringRef contents, StringRef checksum) {
  // One model must not evict everything else.
  if (!isEnabled() || addedBytes + contents.size() > limitBytes / 2)
    return false;
  addedBytes += contents.size();
  linkOrCopyFile(path.str(), getPath(checksum), contents);
  return true;
}

bool Cache::loadFile(StringRef checksum, StringRef path) const {
  std::unique_ptr<MemoryBuffer> file =
      isEnabled() ? readEntry(getPath(checksum)) : nullptr;
  if (!file || computeHash(file->getBuffer()) != checksum)
    return false;
  linkOrCopyFile(getPath(checksum), path.str(), file->getBuffer());
  uint64_t size = 0;
  return !sys::fs::file_size(path, size) && size == file->getBufferSize();
}
