//! A safe wrapper of the few parts of isl that polytile needs.
//!
//! Operations borrow their operands and return new objects. As in isl, a failed operation gives an
//! object that makes every later one fail, so the error surfaces at the first question asked:
//! every method that leaves isl's world returns a [`Result`]. Each context has a budget of
//! operations, which makes every call finite.
//!
//! A relation between two statements is a flat set of their iterators side by side. Parameter `n`
//! is always called `pn` inside isl; only [`text`] knows other names.

mod ast;
mod convert;
mod ffi;
mod set;
pub mod text;

pub use ast::{AstNode, generate_loops};
pub use set::Set;

use std::rc::Rc;

// The crate builds and links the library; its own bindings are not used.
use isl_rs as _;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is too complex to analyse within the operation limit")]
pub struct Error;

pub type Result<T> = std::result::Result<T, Error>;

struct Owner(ffi::Raw);

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: every object holds its context, so none is left.
        unsafe { ffi::isl_ctx_free(self.0) }
    }
}

#[derive(Clone)]
pub struct Context(Rc<Owner>);

impl Context {
    pub fn new(operations: u64) -> Self {
        const CONTINUE_ON_ERROR: i32 = 1;
        // SAFETY: the calls get a fresh context.
        let context = unsafe {
            let raw = ffi::isl_ctx_alloc();
            assert!(!raw.is_null(), "out of memory");
            ffi::isl_options_set_on_error(raw, CONTINUE_ON_ERROR);
            Self(Rc::new(Owner(raw)))
        };
        context.grant(operations);
        context
    }

    /// Starts a new budget.
    pub fn grant(&self, operations: u64) {
        // SAFETY: the context is alive.
        unsafe {
            ffi::isl_ctx_reset_error(self.raw());
            ffi::isl_ctx_reset_operations(self.raw());
            ffi::isl_ctx_set_max_operations(self.raw(), operations as _);
        }
    }

    fn raw(&self) -> ffi::Raw {
        self.0.0
    }
}

fn truth(answer: i32) -> Result<bool> {
    count(answer).map(|answer| answer != 0)
}

fn count(answer: i32) -> Result<usize> {
    usize::try_from(answer).map_err(|_| Error)
}

/// An isl object that is freed when dropped. It is null after a failure.
struct Owned {
    raw: ffi::Raw,
    free: unsafe extern "C" fn(ffi::Raw) -> ffi::Raw,
}

impl Owned {
    /// # Safety
    /// `raw` is null or an owned object of the type that `free` takes.
    unsafe fn new(raw: ffi::Raw, free: unsafe extern "C" fn(ffi::Raw) -> ffi::Raw) -> Result<Self> {
        if raw.is_null() {
            return Err(Error);
        }
        Ok(Self { raw, free })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: promised to `new`.
        unsafe { (self.free)(self.raw) };
    }
}
