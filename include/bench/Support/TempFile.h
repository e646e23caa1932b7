//===- TempFile.h - A temporary file ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_SUPPORT_TEMPFILE_H
#define BENCH_SUPPORT_TEMPFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace bench {

/// A temporary file in a directory that only this user can open. It is removed
/// with this object, or when a signal ends the process. After SIGKILL, the next
/// process that creates a temporary file removes it.
class TempFile {
public:
  static llvm::Expected<TempFile> create(llvm::StringRef extension);

  TempFile(TempFile &&other) noexcept : path(std::exchange(other.path, "")) {}
  ~TempFile();

  /// Removes all temporary files of this process, before an abnormal exit. It
  /// is async-signal-safe, and does nothing in the child of a `fork`.
  static void removeAll();

  const std::string &getPath() const { return path; }
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> read() const;

private:
  explicit TempFile(std::string path) : path(std::move(path)) {}

  std::string path;
};

/// Maps the binary file at `path`. An error names the file.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
mapFile(const llvm::Twine &path);

/// Fails if the temporary file at `path` cannot grow, and may append to it.
/// Call it after a child process has failed to write the file, to detect a full
/// disk.
llvm::Error checkFreeSpace(const std::string &path);

/// Replaces the contents of the file at `path` with what `write` writes.
llvm::Error
overwriteFile(llvm::StringRef path,
              llvm::function_ref<void(llvm::raw_pwrite_stream &)> write);

/// Creates or replaces the file at `path` by renaming a complete temporary file
/// that holds `parts`. The umask applies to `mode`.
std::error_code writeAtomically(llvm::StringRef path,
                                llvm::ArrayRef<llvm::StringRef> parts,
                                unsigned mode);

/// Writes `parts` to the descriptor `file`. Unlike `raw_fd_ostream`, it never
/// turns an error into a fatal one.
std::error_code writeToDescriptor(int file,
                                  llvm::ArrayRef<llvm::StringRef> parts);

} // namespace bench

#endif // BENCH_SUPPORT_TEMPFILE_H
