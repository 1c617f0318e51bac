//! What was linked: isl with the settings of `.cargo/isl.site`, and the LLVM of the chosen feature.

use std::ffi::{CStr, c_char};

use isl_rs as _;
use polytile::llvm::sys::core::LLVMGetVersion;

unsafe extern "C" {
    fn isl_version() -> *const c_char;
}

/// Cargo does not rebuild isl when `CONFIG_SITE` changes, so the build script's check can be outlived.
#[test]
fn isl_was_configured_with_our_settings() {
    // SAFETY: isl returns a string literal.
    let version = unsafe { CStr::from_ptr(isl_version()) }.to_string_lossy();
    assert!(version.contains("IMath-32"), "{version} is stale: run `cargo clean --release -p isl-rs`");
}

#[test]
fn llvm_is_the_version_of_the_feature() {
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    // SAFETY: it only writes the three numbers.
    unsafe { LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    let features = [
        cfg!(feature = "llvm18"),
        cfg!(feature = "llvm19"),
        cfg!(feature = "llvm22"),
        cfg!(feature = "llvm23"),
    ];
    assert_eq!(features, [major == 18, major == 19, major == 22, major == 23]);
}
