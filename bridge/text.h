// Borrowed bytes, laid out as `Text` in src/plugin/foreign.rs.

#pragma once

#include "llvm/ADT/StringRef.h"

struct Text {
  const char *start;
  size_t length;

  static Text of(llvm::StringRef text) { return {text.empty() ? "" : text.data(), text.size()}; }
  llvm::StringRef view() const { return {start, length}; }
};
