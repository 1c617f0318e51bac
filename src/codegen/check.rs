//! The steps of the run-time check as IR.

use super::Generator;
use super::values::Values;
use crate::algebra::{Cond, Poly};
use crate::check::{Reason, Step};
use crate::llvm::{Block, Builder, Value};
use crate::model::{Binary, Invariant, InvariantId, TableField};

/// Zeroed memory that a load reads instead when its guard is false.
pub fn nowhere(builder: &Builder) -> Value {
    builder.shared_zeros("polytile.nowhere", 64)
}

impl Values<'_> {
    /// Runs a step that needs no loop, and says whether it passed.
    pub fn simple_step(&mut self, step: &Step) -> Value {
        match step {
            Step::Require(cond, _) => self.holds(cond),
            Step::Hoist { value, row, guard } => self.hoist(*value, row, guard),
            _ => unreachable!("the step has a loop"),
        }
    }

    fn holds(&mut self, cond: &Cond) -> Value {
        let (holds, exact) = self.checked(|this| this.cond(cond));
        self.builder.binary(Binary::And, holds, exact)
    }

    fn hoist(&mut self, id: InvariantId, row: &Poly, guard: &Cond) -> Value {
        let (builder, invariants) = (self.builder, self.invariants);
        let (guard, exact) = self.checked(|this| this.cond(guard));
        let guard = builder.binary(Binary::And, guard, exact);
        let mut load = |base: InvariantId, offset: Poly| {
            let pointer = builder.offset(self.invariant(base), self.poly(&offset));
            let pointer = if guard.constant_bits() == Some(1) {
                pointer
            } else {
                builder.select(guard, pointer, nowhere(builder))
            };
            builder.load(invariants.ty(id), pointer, 1)
        };
        let value = match *invariants.node(id) {
            Invariant::Load { base, offset } => load(base, offset.into()),
            Invariant::RowLength { field, minus } => {
                let end = load(field.table, field.position(row));
                let start =
                    minus.map(|offset| load(field.table, TableField { offset, ..field }.position(row)));
                start.map_or(end, |start| builder.binary(Binary::Sub, end, start))
            }
            _ => unreachable!("only loads are hoisted"),
        };
        value.set_name(&format!("{}.preload", invariants.name(id)));
        self.define(id, value);
        exact
    }
}

impl Generator<'_> {
    pub(super) fn check(&mut self, steps: &[Step]) {
        for step in steps {
            if let Step::EachRow { .. } | Step::Disjoint(_) = step {
                // The step's loops may not run, so its invariants are computed before them.
                InvariantId::among(step.variables()).for_each(|id| _ = self.values.invariant(id));
            }
            match step {
                Step::Require(..) | Step::Hoist { .. } => {
                    let passed = self.values.simple_step(step);
                    self.require(
                        passed,
                        if let Step::Require(_, reason) = step { *reason } else { Reason::Assumption },
                    );
                }
                Step::EachRow { rows, fields, holds, reason } => self.each_row(rows, fields, &mut |this| {
                    let passed = this.values.holds(holds);
                    this.require(passed, *reason);
                }),
                Step::Disjoint(spans) => self.disjoint(spans),
            }
        }
    }

    fn failure(&mut self, reason: Reason) -> Block {
        let known = self.failures.iter().find(|(other, _)| *other == reason).map(|(_, block)| *block);
        known.unwrap_or_else(|| {
            self.failures.push((reason, self.builder.new_block("polytile.fallback")));
            self.failures[self.failures.len() - 1].1
        })
    }

    pub(super) fn require(&mut self, passed: Value, reason: Reason) {
        if passed.constant_bits() != Some(1) {
            let (next, failure) = (self.builder.new_block("polytile.check"), self.failure(reason));
            self.builder.branch(passed, next, failure);
            self.builder.enter(next);
        }
    }
}
