//! The panic boundary: a bug of ours costs the user an optimization and shows one warning. It never
//! unwinds into the host.

use std::panic::{self, AssertUnwindSafe};

use crate::llvm::{Function, Module};

/// Sends the place of each panic to the log instead of stderr. The hook belongs to the copy of the
/// standard library inside the plugin, so rustc's own is not touched.
pub(super) fn silence_panics() {
    panic::set_hook(Box::new(|panic| {
        log::debug!("{panic}");
        log::trace!("{}", std::backtrace::Backtrace::force_capture());
    }));
}

/// Runs `work`, or warns about `function` and gives `None` if it panics.
pub fn contain<T>(function: Function, work: impl FnOnce() -> T) -> Option<T> {
    catch(work).map_err(|message| function.warn(&warning(&function.name(), &message))).ok()
}

pub(super) fn contain_in_module<T>(module: Module, work: impl FnOnce() -> T) -> Option<T> {
    catch(work).map_err(|message| module.warn(&warning("the module", &message))).ok()
}

/// Drops a value that the host has finished with. By then there is no IR left to warn about.
pub(super) fn discard<T>(value: T) {
    if let Err(message) = catch(|| drop(value)) {
        eprintln!("warning: polytile: internal error while freeing memory: {message}");
    }
}

pub fn warning(place: &str, message: &str) -> String {
    format!("polytile: internal error in {place}: {message}; the original code is kept")
}

fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        literal.or(formatted).unwrap_or("a panic without a message").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, c_void};

    use super::*;
    use crate::llvm::sys::LLVMDiagnosticSeverity;
    use crate::llvm::sys::core::*;
    use crate::llvm::sys::prelude::LLVMDiagnosticInfoRef;

    extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, warnings: *mut c_void) {
        unsafe {
            if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSWarning {
                let text = LLVMGetDiagInfoDescription(diagnostic);
                (*warnings.cast::<Vec<String>>()).push(CStr::from_ptr(text).to_string_lossy().into_owned());
                LLVMDisposeMessage(text);
            }
        }
    }

    #[test]
    fn each_panic_becomes_one_warning() {
        let mut warnings: Vec<String> = Vec::new();
        unsafe {
            let context = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(context, Some(record), (&raw mut warnings).cast());
            let module = LLVMModuleCreateWithNameInContext(c"module".as_ptr(), context);
            let signature = LLVMFunctionType(LLVMVoidTypeInContext(context), std::ptr::null_mut(), 0, 0);
            let function = Function::from_raw(LLVMAddFunction(module, c"kernel".as_ptr(), signature).cast());

            assert_eq!(contain(function, || 7), Some(7));
            assert_eq!(contain(function, || panic!("no loop")), None::<()>);
            assert_eq!(contain_in_module(function.module(), || panic!("no {}", function.name())), None::<()>);
            LLVMContextDispose(context);
        }
        assert_eq!(
            warnings,
            [
                "polytile: internal error in kernel: no loop; the original code is kept",
                "polytile: internal error in the module: no kernel; the original code is kept",
            ]
        );
    }
}
