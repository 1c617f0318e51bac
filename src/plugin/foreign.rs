//! Strings and closures in the layouts that the C++ bridge declares.

use std::ffi::c_void;

/// Borrowed bytes; `Text` in `bridge/text.h`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    start: *const u8,
    length: usize,
}

impl Text {
    pub fn of(text: &'static str) -> Self {
        Self { start: text.as_ptr(), length: text.len() }
    }

    /// # Safety
    /// The bytes must still be alive, and stay so while the result is used.
    pub unsafe fn bytes(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

/// A closure whose ownership passes to C++; `Closure` in `bridge/passes.cpp`.
#[repr(C)]
pub struct Closure<Arguments> {
    state: *mut c_void,
    call: unsafe extern "C" fn(*mut c_void, &Arguments) -> bool,
    drop: unsafe extern "C" fn(*mut c_void),
}

impl<Arguments> Closure<Arguments> {
    pub fn new<Body: Fn(&Arguments) -> bool + 'static>(body: Body) -> Self {
        unsafe extern "C" fn call<Arguments, Body: Fn(&Arguments) -> bool>(
            state: *mut c_void,
            arguments: &Arguments,
        ) -> bool {
            unsafe { (*state.cast::<Body>())(arguments) }
        }

        unsafe extern "C" fn release<Body>(state: *mut c_void) {
            unsafe {
                super::boundary::discard(Box::from_raw(state.cast::<Body>()));
            }
        }

        Self {
            state: Box::into_raw(Box::new(body)).cast(),
            call: call::<Arguments, Body>,
            drop: release::<Body>,
        }
    }
}
