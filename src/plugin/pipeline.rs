//! Places the optimizer in LLVM's default pipelines at -O2 and -O3.
//!
//! Nests are lifted at the first peephole point after the inliner: accessors and iterators are gone
//! by then, and loops are not yet cloned or stripped of their flags. Their new code is defined
//! later, by a module pass, because a call-graph walk may not add function bodies.

use std::cell::Cell;
use std::rc::Rc;

use super::driver::Session;
use super::host::{Builder, Point};
use super::passes::{DECIDE, DEFINE};

pub fn extend(builder: &Builder, session: Rc<Session>) {
    let after_inliner = Cell::new(false);
    builder.on_extension_point(move |point, speed_level, size_level, manager| {
        let first_after_inliner = after_inliner.replace(matches!(point, Point::CallGraphLate));
        if speed_level < 2 || size_level > 0 {
            return;
        }
        match (point, manager) {
            (Point::Peephole, Some(manager)) if first_after_inliner => DECIDE.add_to(&manager, &session),
            (Point::OptimizerEarly | Point::LinkTimeLast, Some(manager)) => DEFINE.add_to(&manager, &session),
            _ => {}
        }
    });
}
