//===- Libraries.cpp - Loading kernel libraries ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "platform/posix/Libraries.h"

#include "bench/Runtime/Fill.h"
#include "cuda/Cuda.h"
#include "device/Accelerator.h"
#include "platform/posix/Clock.h"
#include "platform/posix/Host.h"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

namespace bench::runtime {

/// A larger library is not copied: the effects of its many pages average out.
static constexpr off_t kMaxCopiedBytes = 32 << 20;
static constexpr uint64_t kMaxGapPages = 1024;

static PodVector<void *> libraryHandles;
/// The descriptors of the copies that `openCopy` made.
static PodVector<int> copyFds;

/// Calls `dlopen` on the file that `fd` refers to.
static void *openByDescriptor(int fd, int flags) {
  char path[32];
  snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
  return dlopen(path, flags);
}

const char *checkCompatibility(const abi::Library &library,
                               const uint64_t *features) {
  if (library.manifest->version < abi::kOldestABIVersion ||
      library.manifest->version > abi::kABIVersion)
    return "another version of bench-opt compiled this code; compile it again";
  const char *missing = features ? findMissingFeature(*features) : nullptr;
  if (!missing)
    return nullptr;
  static char text[128];
  snprintf(text, sizeof(text),
           "this CPU lacks %s, which the code was compiled for; pass another "
           "--cpu",
           missing);
  return text;
}

/// Maps `file` at `address`, or reads it into new pages if `shouldCopy` is set.
static bool loadWeightFile(int file, char *address, uint64_t bytes,
                           bool shouldCopy) {
  if (file < 0)
    return false;
  errno = EINVAL;
  if (lseek(file, 0, SEEK_END) != static_cast<off_t>(bytes))
    return false;
  // Each advice only replaces the page faults with one system call.
  if (shouldCopy) {
    madvise(address, bytes, MADV_POPULATE_WRITE);
    return pread(file, address, bytes, 0) == static_cast<ssize_t>(bytes);
  }
  if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
           file, 0) == MAP_FAILED)
    return false;
  madvise(address, bytes, MADV_POPULATE_READ);
  return true;
}

/// Loads the weight files of the library at `path`, which is open as `handle`.
static bool loadWeightFiles(void *handle, const char *path, bool mayCopy) {
  auto *table =
      static_cast<abi::WeightFile *>(dlsym(handle, abi::kWeightFilesSymbol));
  uint64_t totalBytes = 0;
  for (const abi::WeightFile *entry = table; entry && entry->bytes; ++entry)
    totalBytes += entry->bytes;
  const char *slash = strrchr(path, '/');
  for (const abi::WeightFile *entry = table; entry && entry->bytes; ++entry) {
    char weightPath[PATH_MAX];
    snprintf(weightPath, sizeof(weightPath), "%.*s%s",
             slash ? static_cast<int>(slash + 1 - path) : 0, path, entry->name);
    int file = open(weightPath, O_RDONLY | O_CLOEXEC);
    bool isLoaded = loadWeightFile(
        file, reinterpret_cast<char *>(table) + entry->offset, entry->bytes,
        /*shouldCopy=*/mayCopy && totalBytes <= kMaxCopiedBytes);
    if (!isLoaded) {
      fprintf(stderr, "error: cannot load the weight %s: %s\n", weightPath,
              strerror(errno));
      return false;
    }
    close(file);
  }
  return true;
}

/// Returns the library of `handle`, which is the file at `path` or a copy of
/// it.
static const abi::Library *findLibrary(void *handle, const char *path,
                                       bool isCopy) {
  if (handle)
    libraryHandles.append(handle);
  if (handle && !loadWeightFiles(handle, path, /*mayCopy=*/isCopy))
    return nullptr;
  const auto *library = static_cast<const abi::Library *>(
      handle ? dlsym(handle, abi::kLibrarySymbol) : nullptr);
  const char *errorMessage =
      library
          ? checkCompatibility(*library, static_cast<const uint64_t *>(dlsym(
                                             handle, abi::kFeaturesSymbol)))
          : dlerror();
  if (errorMessage)
    fprintf(stderr, "error: cannot load the kernel library: %s\n",
            errorMessage);
  return errorMessage ? nullptr : library;
}

void attachDevice(const abi::Library &library, Platform &platform,
                  uint64_t &warmup, const GpuOptions &gpuOptions) {
  if (library.manifest->device != abi::DeviceKind::Cuda)
    return;
  platform.device = &Accelerator::beginRun(findCuda, platform, gpuOptions);
  warmup = std::max<uint64_t>(warmup, 1);
}

void unloadLibraries() {
  Accelerator::releaseLibraries();
  for (void *handle : libraryHandles)
    dlclose(handle);
  libraryHandles.clear();
  // If the loader keeps a library, another must not get the same path.
  for (int fd : copyFds)
    if (!openByDescriptor(fd, RTLD_NOW | RTLD_NOLOAD))
      close(fd);
  copyFds.clear();
}

bool preloadLibrary(const char *path) {
  void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  if (!handle)
    fprintf(stderr, "error: cannot load a shared library: %s\n", dlerror());
  return handle;
}

const abi::Library *loadLibrary(const char *name) {
  // `dlopen` would look for a bare file name among the system's libraries.
  char path[PATH_MAX];
  if (!realpath(name, path)) {
    fprintf(stderr, "error: cannot open %s: %s\n", name, strerror(errno));
    return nullptr;
  }
  return findLibrary(dlopen(path, RTLD_NOW), path, /*isCopy=*/false);
}

/// Loads an in-memory copy of the library, because a cached file has the same
/// physical pages in every process. Returns null if that is not possible.
static void *openCopy(const char *name) {
  int file = open(name, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return nullptr;
  off_t size = lseek(file, 0, SEEK_END);
  off_t copiedBytes = 0;
  // The copy stays open, because the loader identifies libraries by their
  // paths.
  int copy = size <= kMaxCopiedBytes ? memfd_create("kernel", MFD_CLOEXEC) : -1;
  while (copy >= 0 && copiedBytes < size &&
         sendfile(copy, file, &copiedBytes, size) > 0) {
  }
  close(file);
  if (copy >= 0)
    copyFds.append(copy);
  return copiedBytes == size ? openByDescriptor(copy, RTLD_NOW) : nullptr;
}

bool loadWithRandomLayout(const char *const *paths, uint32_t libraryCount,
                          uint64_t roundIndex, const abi::Library **libraries) {
  uint64_t randomState = readNanoseconds(CLOCK_MONOTONIC);
  auto pageBytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  for (uint32_t i = 0; i < libraryCount; ++i) {
    randomState = mixBits(randomState);
    // The gap only shifts later mappings, so a failure to map it is harmless.
    [[maybe_unused]] void *gap =
        mmap(nullptr, (1 + (randomState % kMaxGapPages)) * pageBytes, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    // The driver reverses `paths` in each round; the load order is also
    // reversed in every other pair of rounds.
    uint32_t index = roundIndex / 2 % 2 ? libraryCount - 1 - i : i;
    void *copy = openCopy(paths[index]);
    libraries[index] = copy ? findLibrary(copy, paths[index], /*isCopy=*/true)
                            : loadLibrary(paths[index]);
    if (!libraries[index])
      return false;
  }
  // Allocate a random-sized block so that buffers get a different page offset
  // in each round.
  [[maybe_unused]] static void *volatile heapPadding;
  heapPadding = malloc(pageBytes + (mixBits(randomState) % pageBytes));
  return true;
}

uint64_t getSizeInMemory(const abi::Library &library) {
  Dl_info file = {};
  if (!dladdr(&library, &file))
    return UINT64_MAX;
  const auto *base = static_cast<const char *>(file.dli_fbase);
  const auto *header = reinterpret_cast<const ElfW(Ehdr) *>(base);
  const auto *segments =
      reinterpret_cast<const ElfW(Phdr) *>(base + header->e_phoff);
  uint64_t bytes = 0;
  for (int i = 0; i < header->e_phnum; ++i)
    bytes += segments[i].p_type == PT_LOAD ? segments[i].p_memsz : 0;
  return bytes;
}

} // namespace bench::runtime
