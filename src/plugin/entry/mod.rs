//! What happens when a host hands us its pass builder.
//!
//! `llvmGetPassPluginInfo` and the parsing of pass names come from the `llvm-plugin` crate on
//! LLVM 18, the newest it supports, and from an entry of our own on later versions.

#[cfg_attr(feature = "llvm18", path = "with_llvm_plugin.rs")]
#[cfg_attr(not(feature = "llvm18"), path = "own.rs")]
mod flavour;

use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Once;

use super::driver::Session;
use super::host::{self, Builder};
use super::{boundary, passes, pipeline, settings};

const LOG_VARIABLE: &str = "POLYTILE_LOG";
const NAME: &str = "polytile\0";
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

unsafe extern "C" fn register(builder: *mut c_void) {
    unsafe {
        static PROCESS_SETUP: Once = Once::new();
        PROCESS_SETUP.call_once(|| {
            // A logger can never be freed, so it would leak when the host unloads the plugin.
            if std::env::var_os(LOG_VARIABLE).is_some() {
                env_logger::Builder::from_env(LOG_VARIABLE).format_timestamp(None).init();
            }
            boundary::silence_panics();
        });

        let options = settings::read().unwrap_or_else(|mistake| host::fail(&format!("polytile: {mistake}")));
        log::debug!("{options:?}");
        let session = Rc::new(Session::new(options));

        let builder = Builder::from_raw(builder);
        builder.register_cache();
        pipeline::extend(&builder, Rc::clone(&session));
        flavour::on_pass_name(&builder, move |name, manager| passes::add_by_name(name, manager, &session));
    }
}
