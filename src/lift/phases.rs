//! Unrolls an outermost loop whose iterations take turns, so that each access has one array.
//!
//! ```text
//! for (t = 0; t < steps; t++) {        for (t = 0; 2*t < steps; t++) {
//!   step(to, from);               =>     step(b, a);
//!   swap(to, from);                      if (2*t + 1 < steps) step(a, b);
//! }                                    }
//! ```
//!
//! The loop is lifted once for each phase. Within a phase a swapped value is an invariant, and the
//! parity of the counter is a constant.

use super::evaluate::Evaluator;
use super::linear::{Base, Needs};
use crate::algebra::{Cond, Poly, Term, Var};
use crate::detect::{BlockId, Extent, Node};
use crate::isl::Set;
use crate::llvm::Value;
use crate::model::{InvariantId, LoopId, Operation, Predicate, Scop, Ty};

#[derive(Clone, Copy)]
pub struct Phase {
    pub index: usize,
    pub period: usize,
}

impl Phase {
    pub const ONLY: Self = Self { index: 0, period: 1 };

    fn counter(self) -> Poly {
        Poly::iter(0) * self.period as i128 + self.index as i128
    }

    /// The value of `cond` if it is the same throughout this phase.
    pub fn decides(self, cond: &Cond) -> Option<bool> {
        cond.replace(&Var::Iter(0), &self.counter()).as_constant()
    }

    fn poly(self, poly: &Poly) -> Poly {
        poly.replace(&Var::Iter(0), &self.counter())
    }

    fn set(self, set: &Set) -> Set {
        if set.dims() == 0 {
            return set.clone();
        }
        set.insert_dims(0, 1)
            .such_that(&Cond::equal(Poly::iter(1), self.counter()))
            .project_out(1, 1)
            .simplify()
    }
}

/// Whether `var` is half of the outermost counter.
pub fn is_parity(var: &Var) -> bool {
    let Var::Term(term) = var else { return false };
    matches!(&**term, Term::Floor(dividend, divisor)
        if divisor.as_constant() == Some(2) && dividend.without_constant() == Poly::iter(0))
}

/// What the closed forms of the outermost loop rest on. They hold only if it is the same in all phases.
pub type Counters = (Vec<Option<(Option<Base>, Poly, Needs)>>, Vec<Option<(Cond, Needs)>>);

impl Evaluator<'_> {
    /// Of a region that is one loop, to be optimized.
    pub fn outermost_header(&self) -> Option<BlockId> {
        let &[Node::Loop(header)] = &self.region.nodes[..] else { return None };
        (self.region.extent == Extent::Nest && self.region.depth(self.graph) > 1).then_some(header)
    }

    pub fn enter_phase(&mut self, phase: Phase) {
        self.phase = phase;
        self.sites = self.rotations.loads.iter().map(|(id, load)| (*id, *load, Poly::default())).collect();
        self.known_invariants =
            self.rotations.values.iter().map(|(phi, values)| (*phi, Some(values[phase.index]))).collect();
    }

    pub fn rotates(&self, phi: Value) -> bool {
        self.rotations.values.iter().any(|(other, _)| *other == phi)
    }

    pub fn outermost_counters(&mut self) -> Counters {
        let (graph, header) = (self.graph, self.region.entry());
        let (flags, others): (Vec<_>, Vec<_>) = graph[header]
            .phis()
            .filter(|phi| !self.rotates(*phi))
            .partition(|phi| phi.ty() == Some(Ty::BOOL));
        let counters = others
            .into_iter()
            .map(|phi| self.own_value(phi).ok().map(|v| (v.base, v.poly, v.needs)))
            .collect();
        let mut tests: Vec<_> =
            graph.exits(header).iter().map(|(from, to)| self.edge_condition(*from, *to).ok()).collect();
        tests.extend(flags.into_iter().map(|flag| self.condition(flag, Some(header), false).ok()));
        (counters, tests)
    }

    /// The value of a rotating PHI when its loop is left, and what that needs.
    pub fn rotated_result(&mut self, phi: Value) -> Option<(InvariantId, Needs)> {
        let values = self.rotations.values.iter().find(|(other, _)| *other == phi)?.1.clone();
        let (last, period) = (self.last_iteration(self.region.entry()).ok()?, values.len() as i128);
        let phase = self.formula_for(&(&last.poly - last.poly.floor_div(period) * period));
        let mut result = values[0];
        for (index, value) in values.into_iter().enumerate().skip(1) {
            let index = self.invariants.integer(index as i128, Ty::INDEX);
            let is_reached = self.apply(Operation::Compare(Predicate::EQ), vec![phase, index], Ty::BOOL);
            result = self.apply(Operation::Select, vec![is_reached, value, result], phi.ty()?);
        }
        Some((result, last.needs))
    }
}

/// `parts` are the models of the phases, each of them over all iterations.
pub fn join(mut parts: Vec<Scop>) -> Scop {
    let period = parts.len();
    let loop_count = parts.iter().map(|part| part.unused_loop().0).max().unwrap_or(0);
    for (index, part) in parts.iter_mut().enumerate().filter(|_| period > 1) {
        let phase = Phase { index, period };
        for statement in &mut part.statements {
            statement.loops.iter_mut().skip(1).for_each(|id| *id = LoopId(id.0 + index * loop_count));
            statement.domain = phase.set(&statement.domain);
            statement.body = statement.body.map_polys(&mut |poly| phase.poly(poly));
        }
        part.statements.retain(|statement| statement.domain.is_empty() != Ok(true));
        for assumption in &mut part.assumptions {
            assumption.domain = phase.set(&assumption.domain);
            assumption.need.value = phase.poly(&assumption.need.value);
        }
        for site in part.hoisted.iter_mut().flat_map(|load| &mut load.sites) {
            (site.domain, site.row) = (phase.set(&site.domain), phase.poly(&site.row));
        }
    }
    let append = |mut whole: Scop, part: Scop| {
        whole.arrays = part.arrays;
        whole.statements.extend(part.statements);
        whole.assumptions.extend(part.assumptions);
        for load in part.hoisted {
            match whole.hoisted.iter_mut().find(|other| other.value == load.value) {
                Some(same) => same.sites.extend(load.sites),
                None => whole.hoisted.push(load),
            }
        }
        whole
    };
    parts.into_iter().reduce(append).expect("at least one phase")
}
