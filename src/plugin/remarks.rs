//! What the optimizer tells the user: one remark for each source nest.

use super::driver::Unit;
use crate::algebra::Cond;
use crate::check::{Reason, Step};
use crate::detect::{Obstacle, Region, Rejection};
use crate::llvm::RemarkKind;
use crate::loops;
use crate::model::print::Names;
use crate::model::{Scop, StmtId};
use crate::optimize::Decline;
use crate::plan::{Kind, Node};

impl Unit<'_> {
    pub fn wants_remarks(&self) -> bool {
        self.session.options.remarks || self.function.wants_remarks()
    }

    /// The source position, or without debug information the function's name.
    pub fn place(&self, region: &Region) -> String {
        self.analyses.position(region.anchor(self.graph())).unwrap_or_else(|| self.function.name())
    }

    pub fn remark(&self, region: &Region, kind: RemarkKind, text: &str) {
        // Inlining presents a nest again.
        let position = self.analyses.position(region.anchor(self.graph()));
        let topic = if kind == RemarkKind::Analysis { text.to_owned() } else { String::new() };
        if position.is_some_and(|position| !self.session.told.borrow_mut().insert((position, kind, topic))) {
            return;
        }
        self.analyses.remark(region.anchor(self.graph()), kind, text);
        if self.session.options.remarks && kind != RemarkKind::Analysis {
            eprintln!("{}: remark: {text} [polytile]", self.place(region));
        }
    }

    pub fn explain_plan(&self, region: &Region, scop: &Scop, plan: &Node) {
        self.remark(region, RemarkKind::Passed, &format!("optimized: {}", steps(scop, plan)));
        if self.wants_remarks() {
            let text = format!("the new loops are\n{}", loops::print::plan(scop, plan).trim_end());
            self.remark(region, RemarkKind::Analysis, &text);
        }
    }

    pub fn explain_check(&self, region: &Region, scop: &Scop, steps: &[Step]) {
        if self.wants_remarks() {
            self.remark(region, RemarkKind::Analysis, &check(scop, steps));
        }
    }

    pub fn explain_rejection(&self, region: &Region, rejection: &Rejection) {
        let graph = self.graph();
        // A single loop inside a declined nest is part of that nest.
        let is_own_nest = region.level.is_none() || region.depth(graph) > 1;
        if self.wants_remarks()
            && is_own_nest
            && rejection.obstacle != Obstacle::Done
            && !self.is_done(graph[region.entry()])
        {
            self.remark(region, RemarkKind::Missed, &format!("not optimized: {rejection}"));
        }
    }

    pub fn explain_decline(&self, region: &Region, decline: &Decline) {
        if let Decline::Refused(_) = decline {
            return self
                .function
                .warn(&super::boundary::warning(&self.function.name(), &decline.to_string()));
        }
        self.remark(region, RemarkKind::Missed, &format!("not optimized: {decline}"));
    }
}

/// The transformations in a plan, in words.
fn steps(scop: &Scop, plan: &Node) -> String {
    let paths: Vec<_> = scop.ids().map(|id| (id, plan.loops_around(id))).collect();
    let has = |test: &dyn Fn(&crate::plan::Loop) -> bool| plan.loops().any(test);
    let has_node = |test: fn(&Node) -> bool| plan.descendants().into_iter().any(test);
    let outermost = |a: StmtId, b: StmtId| scop[a].shared_depth(&scop[b]) > 0;
    let is_distributed = paths.iter().any(|(a, path)| {
        paths.iter().any(|(b, other)| {
            outermost(*a, *b)
                && path.iter().zip(other).take_while(|(x, y)| std::ptr::eq(**x, **y)).count()
                    < scop[*a].shared_depth(&scop[*b])
        })
    });
    let is_interchanged = paths.iter().any(|(id, path)| {
        let points = path.iter().filter(|own| !matches!(own.kind, Kind::Tile(_)));
        !points.filter_map(|own| own.rows[id].variables().pop_last()).is_sorted()
    });
    let is_fused = has(&|own| {
        let nests = Vec::from_iter(own.rows.keys().filter_map(|id| scop[*id].loops.first()));
        nests.first() != nests.last()
    });
    let found = [
        (is_fused, "fused"),
        (is_distributed, "distributed"),
        (is_interchanged, "interchanged"),
        (has(&|own| own.rows.values().any(|row| row.varying_part().terms().count() > 1)), "skewed"),
        (has_node(|node| matches!(node, Node::Split(_))), "split"),
        (has(&|own| matches!(own.kind, Kind::Tile(_))), "tiled"),
        (has_node(|node| matches!(node, Node::Pack(_))), "packed"),
        (has(&|own| matches!(own.kind, Kind::Jam(_))), "jammed"),
        (has(&|own| matches!(own.kind, Kind::Vector { .. })), "vectorized"),
        (has(&|own| own.parallel), "parallelized"),
        (has(&|own| own.lag.is_some()), "pipelined"),
    ];
    let words: Vec<_> = found.into_iter().filter(|(applies, _)| *applies).map(|(_, word)| word).collect();
    if words.is_empty() {
        return "regenerated".into();
    }
    words.join(", ")
}

/// The run-time check, in words and with its size test in full.
fn check(scop: &Scop, steps: &[Step]) -> String {
    let (names, mut parts) = (Names::new(scop), Vec::new());
    let sizes = steps.iter().filter_map(|step| {
        if let Step::Require(cond, Reason::TooSmall) = step { Some(cond.clone()) } else { None }
    });
    parts.extend(
        Some(Cond::all(sizes))
            .filter(|cond| *cond != Cond::TRUE)
            .map(|cond| cond.render(&|var| names.variable(var))),
    );
    let tests = |reason: Reason| {
        steps.iter().any(|step| match step {
            Step::Require(_, own) | Step::EachRow { reason: own, .. } => *own == reason,
            Step::Disjoint(_) => reason == Reason::Overlap,
            Step::Hoist { .. } => false,
        })
    };
    parts.extend(tests(Reason::Assumption).then(|| "no index wraps or leaves its row".into()));
    parts.extend(tests(Reason::Overlap).then(|| "the arrays do not overlap".into()));
    if parts.is_empty() {
        return "the new code always runs".into();
    }
    format!("the new code runs if {}", parts.join(", and "))
}
