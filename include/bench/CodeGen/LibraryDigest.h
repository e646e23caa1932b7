//===- LibraryDigest.h - Identifies code and data ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_CODEGEN_LIBRARYDIGEST_H
#define BENCH_CODEGEN_LIBRARYDIGEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace bench {

/// Each manifest of a kernel library is in a section whose name has this
/// prefix, so that the length of its metadata moves no other constant.
constexpr llvm::StringLiteral kManifestSectionPrefix = ".rodata.bench_manifest";

/// Returns a hash, in hexadecimal, of the code and data that linking `objects`
/// would load. It depends neither on the names of the symbols that they define,
/// nor on debug information, nor on the metadata in a manifest.
std::string computeObjectDigest(llvm::ArrayRef<std::string> objects);

/// Returns the digest of the code and data of the kernel library at `path`. Two
/// libraries with equal digests behave identically. It is empty if the file is
/// unreadable or has no digest; such a library is identical to no other.
std::optional<std::string> readLibraryDigest(llvm::StringRef path);

} // namespace bench

#endif // BENCH_CODEGEN_LIBRARYDIGEST_H
