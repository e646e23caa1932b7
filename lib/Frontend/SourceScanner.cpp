//===- SourceScanner.cpp - Tokenizes MLIR of any version ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SourceScanner.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using llvm::StringRef;

/// Returns the length of the string literal that starts `text`. It can hold
/// megabytes of weights, so this searches for quotes only.
static size_t getStringLiteralLength(StringRef text) {
  for (size_t end = text.find('"', 1); end != StringRef::npos;
       end = text.find('"', end + 1))
    if ((end - text.take_front(end).rtrim('\\').size()) % 2 == 0)
      return end + 1;
  return text.size();
}

static bool isIdentifierCharacter(char character) {
  return llvm::isAlnum(character) || StringRef("_$.-@%#^!").contains(character);
}

StringRef bench::consumeSourceToken(StringRef &text) {
  text = text.drop_while(llvm::isSpace);
  while (text.starts_with("//"))
    text = text.substr(text.find('\n')).drop_while(llvm::isSpace);
  StringRef token = text.take_front(
      text.starts_with("\"")
          ? getStringLiteralLength(text)
          : std::max<size_t>(1, text.find_if_not(isIdentifierCharacter)));
  text = text.drop_front(token.size());
  return token;
}

StringRef bench::dropByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}
