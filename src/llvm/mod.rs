//! Safe handles on the host's LLVM objects.
//!
//! Handles are plain pointers that are valid while the pass that received them runs. polytile
//! deletes nothing that it holds a handle on.

mod analyses;
mod bridge;
mod builder;
mod function;
mod lanes;
mod operation;
mod value;
mod version;

pub use analyses::{Analyses, RemarkKind, VectorUnit};
pub use builder::{Builder, Shape};
pub use function::{Function, Module};
pub use lanes::Lane;
pub use value::{Block, Opcode, Use, Value};
pub use version::{inkwell, sys};

use std::ffi::{CString, c_char, c_void};

/// A C++ or Rust symbol as the source spells it. Any other name is returned as it is.
pub fn demangle(symbol: &str) -> String {
    // SAFETY: the string outlives the call.
    collect_texts(|sink, user| unsafe { bridge::polytile_demangle(c_string(symbol).as_ptr(), sink, user) })
        .concat()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}

/// # Safety
/// `start` points at `length` bytes, unless `length` is zero.
unsafe fn string(start: *const c_char, length: usize) -> String {
    unsafe {
        if length == 0 {
            return String::new();
        }
        String::from_utf8_lossy(std::slice::from_raw_parts(start.cast(), length)).into_owned()
    }
}

/// The texts that a bridge function hands to its sink.
fn collect_texts(call: impl FnOnce(bridge::TextSink, *mut c_void)) -> Vec<String> {
    unsafe extern "C" fn sink(texts: *mut c_void, start: *const c_char, length: usize) {
        unsafe {
            (*texts.cast::<Vec<String>>()).push(string(start, length));
        }
    }
    let mut texts = Vec::new();
    call(sink, (&raw mut texts).cast());
    texts
}
