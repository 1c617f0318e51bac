//! The entry point for the LLVM versions that the `llvm-plugin` crate does not support.

use std::ffi::c_void;

use crate::plugin::foreign::{Closure, Text};
use crate::plugin::host::{Builder, Level, Manager};

/// `llvm::PassPluginLibraryInfo`.
#[repr(C)]
struct LibraryInfo {
    api_version: u32,
    name: *const u8,
    version: *const u8,
    register: unsafe extern "C" fn(*mut c_void),
    #[cfg(not(feature = "llvm19"))]
    before_code_generation: *const c_void,
}

/// `NameRequest` in `bridge/passes.cpp`.
#[repr(C)]
struct NameRequest {
    name: Text,
    level: Level,
    manager: *mut c_void,
}

unsafe extern "C" {
    fn polytile_plugin_api_version() -> u32;
    fn polytile_on_pass_name(builder: *mut c_void, callback: Closure<NameRequest>);
}

#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> LibraryInfo {
    LibraryInfo {
        // SAFETY: it returns a constant.
        api_version: unsafe { polytile_plugin_api_version() },
        name: super::NAME.as_ptr(),
        version: super::VERSION.as_ptr(),
        register: super::register,
        #[cfg(not(feature = "llvm19"))]
        before_code_generation: std::ptr::null(),
    }
}

/// Offers each name in `-passes=` to `callback`, which says whether it added a pass.
pub fn on_pass_name(builder: &Builder, callback: impl Fn(&[u8], &Manager) -> bool + 'static) {
    // SAFETY: the name and the manager of a request are alive during the call.
    let closure = Closure::new(move |request: &NameRequest| unsafe {
        callback(request.name.bytes(), &Manager::from_raw(request.manager, request.level))
    });
    // SAFETY: the builder is alive.
    unsafe { polytile_on_pass_name(builder.as_raw(), closure) }
}
