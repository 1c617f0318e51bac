//! The `inkwell` and `llvm-sys` that match the LLVM this build is for.
//!
//! Everything else names them through this module, so the choice is made once.

#[cfg(not(feature = "llvm18"))]
pub use ::inkwell;
#[cfg(feature = "llvm18")]
pub use llvm_plugin::inkwell;

pub use self::inkwell::llvm_sys as sys;

const IS_BEFORE_22: bool = cfg!(any(feature = "llvm18", feature = "llvm19"));

/// LLVM 22 moved the alignment of masked loads and stores from an argument to an attribute.
pub const MASKED_ACCESS_TAKES_ALIGNMENT: bool = IS_BEFORE_22;

/// With a value of zero, the attribute of a pointer parameter of which no copy outlives the call.
pub const NOT_CAPTURED: &str = if IS_BEFORE_22 { "nocapture" } else { "captures" };

/// LLVM 23 gave a branch without a condition an opcode of its own.
pub const BRANCHES: &[sys::LLVMOpcode] = cfg_select! {
    feature = "llvm23" => &[sys::LLVMOpcode::LLVMUncondBr, sys::LLVMOpcode::LLVMCondBr],
    _ => &[sys::LLVMOpcode::LLVMBr],
};

// The plugin takes LLVM from its host, but the unit tests have no host.
#[cfg(test)]
#[link(name = "LLVM", kind = "dylib")]
unsafe extern "C" {}
