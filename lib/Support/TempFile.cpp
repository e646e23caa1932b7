//===- TempFile.cpp - A temporary file ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The temporary files of a process hold its model's weights and inputs, so they
// are in one private directory, which exists while any of them does. The
// process holds a shared `flock` on it, so a directory that can be locked
// exclusively is stale.
//
//===----------------------------------------------------------------------===//

#include "bench/Support/TempFile.h"

#include "bench/Support/OutputFile.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <atomic>
#include <climits>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <mutex>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

static constexpr StringLiteral kDirectoryPrefix = "bench-opt-tmp.";
static constexpr StringLiteral kUniqueSuffix = "XXXXXX";
static constexpr int kDirectoryFlags =
    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

static std::mutex directoryMutex;
static unsigned fileCount;
// A signal handler reads these. `ownerPid` is 0 while there is no directory.
static char directoryPath[PATH_MAX];
static int directoryFile = -1;
static std::atomic<pid_t> ownerPid;
static struct sigaction previousActions[NSIG];

/// Removes the directory at `path`, which is open as `directory`, and its
/// files. It is async-signal-safe.
static void removeDirectory(int directory, const char *path) {
  alignas(dirent64) char buffer[4096];
  lseek(directory, 0, SEEK_SET);
  for (ssize_t size = 0;
       (size = getdents64(directory, buffer, sizeof(buffer))) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const auto *entry = reinterpret_cast<const dirent64 *>(buffer + offset);
      unlinkat(directory, entry->d_name, 0);
      offset += entry->d_reclen;
    }
  }
  rmdir(path);
}

/// Removes the directories in `parent` that killed processes of this user left.
static void removeStaleDirectories(StringRef parent) {
  std::error_code code;
  for (sys::fs::directory_iterator entry(parent, code), end;
       !code && entry != end; entry.increment(code)) {
    StringRef suffix = sys::path::filename(entry->path());
    if (!suffix.consume_front(kDirectoryPrefix) ||
        suffix.size() != kUniqueSuffix.size())
      continue;
    int directory = open(entry->path().c_str(), kDirectoryFlags);
    if (directory < 0)
      continue;
    if (struct stat status = {}; fstat(directory, &status) == 0 &&
                                 status.st_uid == geteuid() &&
                                 flock(directory, LOCK_EX | LOCK_NB) == 0)
      removeDirectory(directory, entry->path().c_str());
    close(directory);
  }
}

static void handleTerminationSignal(int signalNumber) {
  TempFile::removeAll();
  sigaction(signalNumber, &previousActions[signalNumber], nullptr);
  raise(signalNumber);
}

static void installSignalHandlers() {
  struct sigaction action = {};
  action.sa_handler = handleTerminationSignal;
  for (int signalNumber : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    sigaction(signalNumber, nullptr, &previousActions[signalNumber]);
    if (previousActions[signalNumber].sa_handler != SIG_IGN)
      sigaction(signalNumber, &action, nullptr);
  }
}

static std::string getTemporaryRoot() {
  SmallString<128> root;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, root);
  if (root.empty())
    root = "/tmp";
  std::ignore = sys::fs::make_absolute(root);
  return root.str().str();
}

static std::error_code createTempDirectory() {
  std::string root = getTemporaryRoot();
  static std::once_flag isInitialized;
  std::call_once(isInitialized, [&] {
    installSignalHandlers();
    removeStaleDirectories(root);
  });
  // Until the new directory is locked, another process may remove it as stale.
  while (true) {
    snprintf(directoryPath, sizeof(directoryPath), "%s/%s%s", root.c_str(),
             std::string(kDirectoryPrefix).c_str(),
             std::string(kUniqueSuffix).c_str());
    if (!mkdtemp(directoryPath))
      return errnoAsErrorCode();
    directoryFile = open(directoryPath, kDirectoryFlags);
    if (directoryFile < 0 && errno != ENOENT)
      return errnoAsErrorCode();
    sys::RetryAfterSignal(-1, [] { return flock(directoryFile, LOCK_SH); });
    if (access(directoryPath, F_OK) == 0)
      break;
    close(directoryFile);
  }
  ownerPid = getpid();
  return {};
}

static void removeDirectoryIfUnused() {
  if (fileCount > 0 || ownerPid == 0)
    return;
  TempFile::removeAll();
  ownerPid = 0;
  close(directoryFile);
}

Expected<TempFile> TempFile::create(StringRef extension) {
  std::scoped_lock lock(directoryMutex);
  std::error_code code =
      fileCount == 0 ? createTempDirectory() : std::error_code();
  if (!code) {
    std::string name =
        (directoryPath + ("/" + kUniqueSuffix) + "." + extension).str();
    int file = mkstemps(name.data(), static_cast<int>(extension.size()) + 1);
    if (file >= 0) {
      close(file);
      ++fileCount;
      return TempFile(std::move(name));
    }
    code = errnoAsErrorCode();
  }
  removeDirectoryIfUnused();
  return createStringError("cannot create a temporary file in '" +
                           getTemporaryRoot() + "': " + code.message());
}

TempFile::~TempFile() {
  if (path.empty())
    return;
  unlink(path.c_str());
  std::scoped_lock lock(directoryMutex);
  --fileCount;
  removeDirectoryIfUnused();
}

void TempFile::removeAll() {
  if (ownerPid == getpid())
    removeDirectory(directoryFile, directoryPath);
}

static Error makeWriteError(StringRef path, std::error_code code) {
  return makeOutputError(path, code.message());
}

Error bench::checkFreeSpace(const std::string &path) {
  constexpr size_t kProbeBytes = 64 << 10;
  int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0)
    return Error::success();
  std::error_code code =
      writeToDescriptor(file, {std::string(kProbeBytes, '\0')});
  close(file);
  return code ? makeWriteError(path, code) : Error::success();
}

Expected<std::unique_ptr<MemoryBuffer>> TempFile::read() const {
  return mapFile(path);
}

Expected<std::unique_ptr<MemoryBuffer>> bench::mapFile(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return createFileError(path, buffer.getError());
  return std::move(*buffer);
}

Error bench::overwriteFile(StringRef path,
                           function_ref<void(raw_pwrite_stream &)> write) {
  // Do not truncate on open: ext4 flushes such a file to disk when it is
  // closed.
  int file = -1;
  if (std::error_code code =
          sys::fs::openFileForWrite(path, file, sys::fs::CD_OpenAlways))
    return makeWriteError(path, code);
  raw_fd_ostream os(file, /*shouldClose=*/true);
  write(os);
  os.flush();
  std::error_code code = sys::fs::resize_file(file, os.tell());
  os.close();
  code = os.has_error() ? os.error() : code;
  os.clear_error();
  return code ? makeWriteError(path, code) : Error::success();
}

std::error_code bench::writeToDescriptor(int file, ArrayRef<StringRef> parts) {
  raw_fd_ostream os(file, /*shouldClose=*/false, /*unbuffered=*/true);
  for (StringRef part : parts)
    os << part;
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

std::error_code bench::writeAtomically(StringRef path,
                                       ArrayRef<StringRef> parts,
                                       unsigned mode) {
  Expected<sys::fs::TempFile> file =
      sys::fs::TempFile::create(path + ".tmp%%%%%%%", mode);
  if (!file)
    return errorToErrorCode(file.takeError());
  if (std::error_code code = writeToDescriptor(file->FD, parts)) {
    consumeError(file->discard());
    return code;
  }
  return errorToErrorCode(file->keep(path));
}
