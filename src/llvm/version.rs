//! The `inkwell` and `llvm-sys` that match the LLVM this build is for.
//!
//! Everything else names them through this module, so the choice is made once.

#[cfg(not(feature = "llvm18"))]
pub use ::inkwell;
#[cfg(feature = "llvm18")]
pub use llvm_plugin::inkwell;

pub use self::inkwell::llvm_sys as sys;

/// LLVM 22 moved the alignment of masked loads and stores from an argument to an attribute.
pub const MASKED_ACCESS_TAKES_ALIGNMENT: bool = !cfg!(feature = "llvm22");

/// With a value of zero, the attribute of a pointer parameter of which no copy outlives the call.
pub const NOT_CAPTURED: &str = if cfg!(feature = "llvm22") { "captures" } else { "nocapture" };

// The plugin takes LLVM from its host, but the unit tests have no host.
#[cfg(test)]
#[link(name = "LLVM", kind = "dylib")]
unsafe extern "C" {}
