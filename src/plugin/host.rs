//! The host's pass builder, pass managers and diagnostics, as `bridge/passes.cpp` and
//! `bridge/diagnostics.cpp` expose them. The `repr(C)` types mirror those of the same name there.

use std::ffi::c_void;

use super::foreign::{Closure, Text};

/// What a pass, or a pass manager, runs on.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Function,
    Module,
}

/// The extension points of the default pipelines that we listen to.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only the bridge constructs these")]
pub enum Point {
    CallGraphLate,
    Peephole,
    OptimizerLast,
    LinkTimeLast,
}

#[repr(C)]
struct Extension {
    point: Point,
    is_o2_or_o3: bool,
    manager: *mut c_void,
}

/// One run of a pass: an `llvm::Function` or `llvm::Module`, and the function analysis manager.
#[repr(C)]
pub struct Invocation {
    pub unit: *mut c_void,
    pub analyses: *mut c_void,
}

unsafe extern "C" {
    fn polytile_add_pass(
        manager: *mut c_void,
        level: Level,
        name: Text,
        required: bool,
        body: Closure<Invocation>,
    );
    fn polytile_register_cache(builder: *mut c_void);
    fn polytile_on_extension_point(builder: *mut c_void, callback: Closure<Extension>);
    fn polytile_fail(text: *const u8, length: usize) -> !;
}

/// Shows `text` as an error and ends the host with status 1.
pub fn fail(text: &str) -> ! {
    // SAFETY: the bridge reads exactly these bytes.
    unsafe { polytile_fail(text.as_ptr(), text.len()) }
}

/// A pass manager that is being filled.
pub struct Manager {
    pointer: *mut c_void,
    level: Level,
}

impl Manager {
    /// # Safety
    /// `pointer` is LLVM's pass manager for `level`, and outlives the result.
    pub unsafe fn from_raw(pointer: *mut c_void, level: Level) -> Self {
        Self { pointer, level }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// Appends a pass whose `body` says whether it changed the IR. LLVM skips a pass that is not
    /// `required` on `optnone` functions and under `-opt-bisect-limit`.
    pub fn add(&self, name: &'static str, required: bool, body: impl Fn(&Invocation) -> bool + 'static) {
        // SAFETY: the manager is alive and of this level.
        unsafe { polytile_add_pass(self.pointer, self.level, Text::of(name), required, Closure::new(body)) }
    }
}

/// The host's `llvm::PassBuilder`.
pub struct Builder(*mut c_void);

impl Builder {
    /// # Safety
    /// `pointer` is an `llvm::PassBuilder` that outlives the result.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn as_raw(&self) -> *mut c_void {
        self.0
    }

    pub fn register_cache(&self) {
        // SAFETY: the builder is alive.
        unsafe { polytile_register_cache(self.0) }
    }

    /// Calls `callback` as a default pipeline is built, with whether that is -O2 or -O3. The call
    /// graph's manager is not passed on, since none of our passes could run in it.
    pub fn on_extension_point(&self, callback: impl Fn(Point, bool, Option<Manager>) + 'static) {
        let closure = Closure::new(move |extension: &Extension| {
            let level = match extension.point {
                Point::CallGraphLate => None,
                Point::Peephole => Some(Level::Function),
                Point::OptimizerLast | Point::LinkTimeLast => Some(Level::Module),
            };
            let manager = level.map(|level| Manager { pointer: extension.manager, level });
            callback(extension.point, extension.is_o2_or_o3, manager);
            true
        });
        // SAFETY: the builder is alive.
        unsafe { polytile_on_extension_point(self.0, closure) }
    }
}
