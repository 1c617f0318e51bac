//! A polyhedral loop optimizer, built as an LLVM pass plugin.
