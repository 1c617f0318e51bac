//! Safe handles on the host's LLVM objects.

mod version;

use std::ffi::c_void;

pub use version::{inkwell, sys};

extern "C" {
    fn polytile_warn(context: sys::prelude::LLVMContextRef, text: *const u8, length: usize);
    fn polytile_fail(text: *const u8, length: usize) -> !;
}

/// An `llvm::Function`.
#[derive(Clone, Copy)]
pub struct Function(sys::prelude::LLVMValueRef);

/// An `llvm::Module`.
#[derive(Clone, Copy)]
pub struct Module(pub sys::prelude::LLVMModuleRef);

/// The host's `llvm::FunctionAnalysisManager`.
#[derive(Clone, Copy)]
pub struct Analyses(pub *mut c_void);

impl Function {
    /// # Safety
    /// `pointer` is an `llvm::Function` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer.cast())
    }

    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: LLVM returns `length` bytes that live as long as the function keeps its name.
        unsafe {
            let start = sys::core::LLVMGetValueName2(self.0, &mut length);
            String::from_utf8_lossy(std::slice::from_raw_parts(start.cast(), length)).into_owned()
        }
    }

    /// Shows `text` as one of the host's warnings.
    pub fn warn(self, text: &str) {
        // SAFETY: the function is alive, and the bridge does not keep the text.
        unsafe {
            let context = sys::core::LLVMGetTypeContext(sys::core::LLVMTypeOf(self.0));
            polytile_warn(context, text.as_ptr(), text.len());
        }
    }

    /// Shows `text` as an error and ends the compilation with status 1.
    pub fn error(self, text: &str) {
        // SAFETY: the bridge reads exactly these bytes.
        unsafe { polytile_fail(text.as_ptr(), text.len()) }
    }
}

impl Module {
    /// # Safety
    /// `pointer` is an `llvm::Module` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer.cast())
    }
}

impl Analyses {
    /// # Safety
    /// `pointer` is an `llvm::FunctionAnalysisManager` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer)
    }
}
