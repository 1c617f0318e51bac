//! Places the optimizer in LLVM's default pipelines at -O2 and -O3.
//!
//! Nests are lifted at the first peephole point after the inliner: accessors and iterators are gone
//! by then, and loops are not yet cloned or stripped of their flags. Their new code is defined
//! later, by a module pass, because a call-graph walk may not add function bodies. The loops of
//! annotated functions are marked at the very first peephole point, before `always_inline` takes effect.

use std::cell::Cell;
use std::rc::Rc;

use super::driver::Session;
use super::host::{Builder, Point};
use super::passes::{DECIDE, DEFINE, MARK};

pub fn extend(builder: &Builder, session: Rc<Session>) {
    let previous = Cell::new(None);
    builder.on_extension_point(move |point, is_o2_or_o3, manager| {
        let previous = previous.replace(Some(point));
        if !is_o2_or_o3 {
            return;
        }
        let pass = match (previous, point) {
            (None, Point::Peephole) => MARK,
            (Some(Point::CallGraphLate), Point::Peephole) => DECIDE,
            (_, Point::OptimizerLast | Point::LinkTimeLast) => DEFINE,
            _ => return,
        };
        manager.iter().for_each(|manager| pass.add_to(manager, &session));
    });
}
