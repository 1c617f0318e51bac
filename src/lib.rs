//! A polyhedral loop optimizer, built as an LLVM pass plugin.

pub mod llvm;
pub mod options;
pub mod plugin;
