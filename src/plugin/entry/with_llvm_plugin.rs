//! The entry point for LLVM 18, through the `llvm-plugin` crate.
//!
//! The passes themselves are still the bridge's: the crate's cannot be marked as required, and hide
//! the analysis manager that target costs come from.

use std::ffi::c_void;
use std::rc::Rc;

use llvm_plugin::{PassBuilder, PassPluginLibraryInfo, PipelineParsing};

use crate::plugin::host::{Builder, Level, Manager};

#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> PassPluginLibraryInfo {
    PassPluginLibraryInfo {
        api_version: llvm_plugin::get_llvm_plugin_api_version__(),
        plugin_name: super::NAME.as_ptr(),
        plugin_version: super::VERSION.as_ptr(),
        plugin_registrar: super::register,
    }
}

/// Offers each name in `-passes=` to `callback`, which says whether it added a pass.
pub fn on_pass_name(builder: &Builder, callback: impl Fn(&[u8], &Manager) -> bool + 'static) {
    let offer = Rc::new(move |name: &str, manager: Manager| match callback(name.as_bytes(), &manager) {
        true => PipelineParsing::Parsed,
        false => PipelineParsing::NotParsed,
    });
    let offer_for_modules = Rc::clone(&offer);
    // SAFETY: the builder is alive, and each wrapper is for the level named beside it.
    unsafe {
        let mut builder = PassBuilder::from_raw(builder.as_raw());
        builder.add_function_pipeline_parsing_callback(move |name, wrapper| {
            offer(name, unwrap_manager(wrapper, Level::Function))
        });
        builder.add_module_pipeline_parsing_callback(move |name, wrapper| {
            offer_for_modules(name, unwrap_manager(wrapper, Level::Module))
        });
    }
}

/// The crate has no accessor for the pointer, so its version is pinned.
///
/// # Safety
/// `wrapper` is the crate's pass manager for `level`, whose only field is the pointer.
unsafe fn unwrap_manager<Wrapper>(wrapper: &Wrapper, level: Level) -> Manager {
    const { assert!(size_of::<Wrapper>() == size_of::<*mut c_void>()) };
    unsafe { Manager::from_raw(std::mem::transmute_copy(wrapper), level) }
}
