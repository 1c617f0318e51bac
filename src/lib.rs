//! A polyhedral loop optimizer, built as an LLVM pass plugin.

pub mod algebra;
pub mod check;
pub mod codegen;
pub mod detect;
pub mod isl;
pub mod jscop;
pub mod lift;
pub mod llvm;
pub mod loops;
pub mod model;
pub mod optimize;
pub mod options;
pub mod plan;
pub mod plugin;
pub mod scalars;
pub mod schedule;
pub mod target;
#[cfg(test)]
mod testing;
pub mod verify;
