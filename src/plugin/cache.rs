//! The function analysis: LLVM's analysis manager owns one `Cache` for each function, and lets go
//! of it when the function changes.
//!
//! A running pass holds a count of its own, so it may invalidate the function it is working on.

use std::ffi::c_void;
use std::rc::Rc;

use super::analysis::Cache;
use super::boundary;
use super::host::Invocation;

unsafe extern "C" {
    fn polytile_cache(analyses: *mut c_void, function: *mut c_void) -> *const c_void;
}

/// # Safety
/// The unit of `invocation` is a function.
pub unsafe fn of(invocation: &Invocation) -> Rc<Cache> {
    unsafe {
        let cache = polytile_cache(invocation.analyses, invocation.unit).cast::<Cache>();
        Rc::increment_strong_count(cache);
        Rc::from_raw(cache)
    }
}

#[unsafe(no_mangle)]
extern "C" fn polytile_new_cache() -> *const c_void {
    Rc::into_raw(Rc::<Cache>::default()).cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn polytile_drop_cache(cache: *const c_void) {
    unsafe {
        boundary::discard(Rc::from_raw(cache.cast::<Cache>()));
    }
}
