//===- Input.cpp - The value of an --input --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Inputs/Input.h"

#include "FileFormat.h"
#include "Formats.h"
#include "Literal.h"
#include "Types.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace bench;

/// Paths and keys may both hold colons, so the key starts after the first
/// prefix that is a file or has the extension of an archive.
static std::optional<StringRef> consumeKey(StringRef &path) {
  if (sys::fs::exists(path))
    return std::nullopt;
  for (size_t colon = path.find(':'); colon != StringRef::npos;
       colon = path.find(':', colon + 1)) {
    StringRef file = path.take_front(colon);
    if (isArchive(getFormatFromExtension(file)) ||
        sys::fs::is_regular_file(file))
      return std::exchange(path, file).drop_front(colon + 1);
  }
  return std::nullopt;
}

static Expected<Input> readTensorFile(StringRef path, const InputType &type,
                                      const EntrySelector &selector) {
  // Without a terminator, a large file is mapped and not copied.
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return errorCodeToError(file.getError());
  StringRef bytes = (*file)->getBuffer();
  Expected<FileFormat> format = detectFormat(path, bytes, type.element);
  if (!format)
    return format.takeError();
  if (selector.key && !isArchive(*format))
    return makeError("the key {0} was given, but the file is no .npz or "
                     ".safetensors archive",
                     quoteText(*selector.key));
  if (selector.requiresName && !isArchive(*format))
    return createStringError("expected an .npz or .safetensors archive");
  if (*format == FileFormat::Npy)
    return readNpy(bytes, type);
  if (*format == FileFormat::Npz)
    return readNpz(bytes, type, selector);
  if (*format == FileFormat::Safetensors)
    return readSafetensors(bytes, type, selector);
  return readRaw(bytes, type);
}

static Expected<Input> readLiteralOrFile(StringRef value, const InputType &type,
                                         ArrayRef<std::string> names) {
  if (!value.consume_front("@"))
    return readLiteral(value, type);
  std::optional<StringRef> key = consumeKey(value);
  // A character device such as /dev/zero may have no end.
  if (sys::fs::get_file_type(value) == sys::fs::file_type::character_file)
    return makeError("cannot read '{0}': it is a device", value);
  Expected<Input> input = readTensorFile(value, type, {key, names});
  if (!input)
    return makeError("cannot read '{0}': {1}", value,
                     toString(input.takeError()));
  return input;
}

static bool startsWithType(StringRef value, Element element) {
  // `0xf32` is both an empty tensor and a number.
  APInt number;
  if (!element.isFloat() && !value.getAsInteger(0, number))
    return false;
  static const Regex pattern("^([0-9]+x)*((b?f|[su]?i)[0-9]+|index|"
                             "f[468]E[0-9A-Z]+|complex<[a-z0-9]+>)(=|$)");
  return pattern.match(value);
}

/// Returns the element type called `name` if it is compatible with `element`,
/// which means equal except for the signedness of an integer.
static std::optional<Element> matchElement(StringRef name, Element element) {
  Element signless = element;
  Element unsignedElement = element;
  if (element.kind == ElementKind::Signed ||
      element.kind == ElementKind::Unsigned) {
    signless.kind = ElementKind::Signed;
    unsignedElement.kind = ElementKind::Unsigned;
  }
  if (name == formatElement(unsignedElement))
    return unsignedElement;
  std::string signlessName = formatElement(signless);
  bool isSigned =
      name == "s" + signlessName || (name == "index" && signlessName == "i64");
  if (name == signlessName || (isSigned && element.kind == ElementKind::Signed))
    return element;
  return std::nullopt;
}

/// Reads a type such as `2x3xf32`, which must be one that `type` allows.
static Expected<InputType> parseType(StringRef text, const InputType &type) {
  std::vector<int64_t> shape;
  StringRef name = text;
  while (isDigit(name.front()))
    if (name.consumeInteger(10, shape.emplace_back()) ||
        !name.consume_front("x"))
      return makeError("a size in {0} is too large", quoteText(text));
  std::optional<Element> element = matchElement(name, type.element);
  // A `ui8` of 200 has no value in an `si8`.
  if (!element ||
      (!type.isSignless && type.element.kind == ElementKind::Signed &&
       element->kind == ElementKind::Unsigned))
    return makeError("expected elements of {0}, but got {1}",
                     formatElement(type), name);
  if (Error error = checkShape(shape, type))
    return error;
  return InputType{*element, std::move(shape),
                   type.isSignless && !name.starts_with("si")};
}

Expected<Input> bench::readInput(StringRef value, const InputType &type,
                                 ArrayRef<std::string> names) {
  if (!startsWithType(value, type.element))
    return readLiteralOrFile(value, type, names);
  auto [text, contents] = value.split('=');
  Expected<InputType> explicitType = parseType(text, type);
  if (!explicitType)
    return explicitType.takeError();
  // In IREE, a type alone means zeros.
  return readLiteralOrFile(contents.empty() ? "0" : contents, *explicitType,
                           names);
}

Expected<Input> bench::readNamedEntry(StringRef path, const InputType &type,
                                      ArrayRef<std::string> names) {
  // The archive is read once for each argument, which a pipe does not allow.
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path))
    return makeError("cannot read '{0}': it is not a regular file", path);
  return readTensorFile(path, type, {.names = names, .requiresName = true});
}

StringRef bench::getInputFile(StringRef value) {
  StringRef path = value.split('@').second;
  consumeKey(path);
  return path;
}
