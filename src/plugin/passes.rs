//! The one table of passes, and the way from a pass manager to the driver.

use std::rc::Rc;

use super::driver::{self, Session, Unit};
use super::host::{Invocation, Level, Manager};
use super::{boundary, cache, selection, tools};
use crate::llvm::{Analyses, Function, Module};

/// Each body says whether it changed the IR.
#[derive(Clone, Copy)]
enum Body {
    Function(fn(&Unit) -> bool),
    Module(fn(&Session, Module, Analyses) -> bool),
}

#[derive(Clone, Copy)]
pub struct Pass {
    name: &'static str,
    /// Runs even on `optnone` functions and under `-opt-bisect-limit`.
    required: bool,
    body: Body,
}

pub const MARK: Pass = optimization("polytile-mark", selection::mark_loops);

pub const DECIDE: Pass = optimization("polytile-decide", driver::decide);

/// Required, because a call that [`DECIDE`] has inserted would not link without its function.
pub const DEFINE: Pass =
    Pass { name: "polytile-define", required: true, body: Body::Module(driver::define_pending) };

/// The first three have names so that the output of `-print-pipeline-passes` can be run again.
const TABLE: [Pass; 12] = [
    MARK,
    DECIDE,
    DEFINE,
    optimization("polytile", driver::optimize),
    tool("polytile-codegen", driver::regenerate),
    tool("polytile-export-jscop", tools::export_jscop),
    tool("polytile-dot", tools::write_dot),
    tool("print<polytile-detect>", tools::print_detect),
    tool("print<polytile-scops>", tools::print_scops),
    tool("print<polytile-uses>", tools::print_uses),
    tool("print<polytile-deps>", tools::print_deps),
    tool("print<polytile-ast>", tools::print_ast),
];

const fn optimization(name: &'static str, body: fn(&Unit) -> bool) -> Pass {
    Pass { name, required: false, body: Body::Function(body) }
}

const fn tool(name: &'static str, body: fn(&Unit) -> bool) -> Pass {
    Pass { name, required: true, body: Body::Function(body) }
}

/// Adds the pass called `name` if there is one for this kind of manager, and says whether there was.
pub fn add_by_name(name: &[u8], manager: &Manager, session: &Rc<Session>) -> bool {
    let found = TABLE.iter().find(|pass| pass.name.as_bytes() == name && pass.level() == manager.level());
    found.map(|pass| pass.add_to(manager, session)).is_some()
}

impl Pass {
    fn level(self) -> Level {
        match self.body {
            Body::Function(_) => Level::Function,
            Body::Module(_) => Level::Module,
        }
    }

    pub fn add_to(self, manager: &Manager, session: &Rc<Session>) {
        assert!(self.level() == manager.level(), "{} is in the wrong kind of pass manager", self.name);
        let session = Rc::clone(session);
        // SAFETY: a manager of the pass's level invokes it on that kind of unit.
        manager.add(self.name, self.required, move |invocation| unsafe { self.run(&session, invocation) });
    }

    /// # Safety
    /// The unit of `invocation` is of this pass's level.
    unsafe fn run(self, session: &Session, invocation: &Invocation) -> bool {
        unsafe {
            let analyses = Analyses::from_raw(invocation.analyses);
            let changed = match self.body {
                Body::Function(body) => {
                    let function = Function::from_raw(invocation.unit);
                    boundary::contain(function, || {
                        log::trace!("{} on {}", self.name, function.name());
                        body(&Unit { session, function, analyses, cache: &cache::of(invocation) })
                    })
                }
                Body::Module(body) => {
                    let module = Module::from_raw(invocation.unit);
                    boundary::contain_in_module(module, || {
                        log::trace!("{} on the module", self.name);
                        body(session, module, analyses)
                    })
                }
            };
            // After a panic nothing is known, so no analysis may be kept, least of all a half-filled cache.
            changed.unwrap_or(true)
        }
    }
}
