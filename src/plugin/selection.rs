//! Which functions and nests are worked on, and with which options.
//!
//! An annotation is copied onto its function's loops as a mark, so that it still holds once they are
//! inlined.

use super::driver::Unit;
use crate::detect::{FALLBACK_MARK, GENERATED, Region, is_version_call};
use crate::llvm::{Block, Value};
use crate::options::Options;

const OFF_MARK: &str = "polytile.off";
const ON_MARK: &str = "polytile.on";
const PARALLEL_MARK: &str = "polytile.parallel";

/// Functions whose authors want them small or as written. Only the optimizer heeds these.
const NOT_FOR_SPEED: [&str; 3] = ["optnone", "optsize", "minsize"];

/// Functions whose loops mean more than the model says.
const LEFT_ALONE: [&str; 9] = [
    GENERATED,
    "strictfp",
    "presplitcoroutine",
    "naked",
    "noimplicitfloat",
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_thread",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Annotation {
    Off,
    On,
    Parallel,
}

/// The first that a function has wins.
const ANNOTATIONS: [(&str, Annotation); 3] = [
    ("polytile-off", Annotation::Off),
    ("polytile-parallel", Annotation::Parallel),
    ("polytile-on", Annotation::On),
];

impl Unit<'_> {
    fn annotation(&self) -> Option<Annotation> {
        let texts = self.function.annotations();
        ANNOTATIONS
            .into_iter()
            .find(|(name, _)| texts.iter().any(|text| text == name))
            .map(|(_, found)| found)
    }

    fn has_any_attribute(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.function.has_attribute(name))
    }

    fn headers(&self) -> impl Iterator<Item = Block> + '_ {
        self.function.blocks().filter(|block| self.analyses.loop_header(*block) == Some(*block))
    }

    fn has_mark(&self, header: Block, mark: &str) -> bool {
        self.analyses.loop_options(header).iter().any(|name| name == mark)
    }

    /// Whether the loop is switched off, or is the fallback of an optimized one. Where a helper is inlined
    /// with constant sizes that fail its size test, the call is gone, and the nest gets a plan for those.
    pub fn is_done(&self, header: Block) -> bool {
        let is_called = |name: &str| {
            let calls =
                self.function.blocks().flat_map(Block::instructions).filter(|each| is_version_call(*each));
            calls.filter_map(Value::callee).any(|callee| callee.name().starts_with(name))
        };
        let marks = self.analyses.loop_options(header);
        marks.iter().any(|mark| mark == OFF_MARK || mark.strip_prefix(FALLBACK_MARK).is_some_and(is_called))
    }

    /// Such targets are not optimized for, but their SCoPs can be regenerated.
    pub fn has_narrow_pointers(&self) -> bool {
        self.function.module().pointer_bytes() != 8
    }

    pub fn can_be_modelled(&self) -> bool {
        !self.has_any_attribute(&LEFT_ALONE) && [4, 8].contains(&self.function.module().pointer_bytes())
    }

    pub fn can_be_optimized(&self) -> bool {
        !self.has_any_attribute(&NOT_FOR_SPEED)
            && self.analyses.has_loops(self.function)
            && !self.has_narrow_pointers()
            && self.can_be_modelled()
    }

    /// Whether the user wants the whole function worked on.
    pub fn is_selected(&self) -> bool {
        match self.annotation() {
            Some(annotation) => annotation != Annotation::Off,
            None => self.session.options.selects(&self.function.name()),
        }
    }

    pub fn selects_any_nest(&self) -> bool {
        self.is_selected() || self.headers().any(|header| self.has_mark(header, ON_MARK))
    }

    /// A caller's loops around a marked nest are not selected with it.
    pub fn selects(&self, nest: &Region) -> bool {
        self.is_selected() || self.has_mark(nest.anchor(self.graph()), ON_MARK)
    }

    /// The session's options, as the function and the marks on the region's loops change them.
    pub fn options(&self, region: &Region) -> Options {
        let (graph, mut options) = (self.graph(), self.session.options.clone());
        options.parallel |= self.annotation() == Some(Annotation::Parallel)
            || region.headers(graph).any(|header| self.has_mark(graph[header], PARALLEL_MARK));
        options.no_heap |= self.has_any_attribute(&["no-builtins", "no-builtin-malloc"]);
        // Calls of `malloc` pass a 64-bit size.
        options.no_heap |= self.has_narrow_pointers();
        options
    }
}

/// The pass that marks the loops of an annotated function. Those inlined into it keep their own marks.
pub fn mark_loops(unit: &Unit) -> bool {
    let marks: &[&str] = match unit.annotation() {
        None => return false,
        Some(Annotation::Off) => &[OFF_MARK],
        Some(Annotation::On) => &[ON_MARK],
        Some(Annotation::Parallel) => &[ON_MARK, PARALLEL_MARK],
    };
    let mut changed = false;
    for header in unit.headers() {
        if marks == [OFF_MARK] && unit.has_mark(header, ON_MARK) {
            continue;
        }
        marks.iter().for_each(|mark| unit.analyses.add_loop_option(header, mark));
        changed = true;
    }
    changed
}
