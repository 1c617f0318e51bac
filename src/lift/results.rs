//! Results that are known before the region runs: constants, invariants and final counters.
//!
//! Written by a statement in every iteration, they would tie all iterations together.

use super::linear::Base;
use super::statements::Lifter;
use crate::detect::Extent;
use crate::llvm::Value;
use crate::model::{Cast, InvariantId, Operation, Ty};

impl Lifter<'_, '_> {
    /// `output` is a PHI of the exit, or a value of the region that is used after it.
    pub fn foreseen_result(&mut self, output: Value) -> Option<InvariantId> {
        let (region, ty) = (self.evaluator.region, output.ty()?);
        (region.extent == Extent::Nest).then_some(())?;
        let mut value = output;
        if self.evaluator.home(output).is_none() {
            let incoming = self.live_incoming(output);
            value = incoming
                .first()
                .map(|edge| edge.1)
                .filter(|first| incoming.iter().all(|edge| edge.1 == *first))?;
        }
        if self.evaluator.phase.period > 1 && self.evaluator.home(value).is_some() {
            // Whatever else looks invariant may differ from one phase to the next.
            let (id, needs) = self.evaluator.rotated_result(value)?;
            self.is_available([id]).then(|| self.control.needs.push((region.entry(), needs)))?;
            return Some(id);
        }
        if let Some(id) = self.evaluator.invariant(value) {
            return self.is_available([id]).then_some(id);
        }
        let last = self.evaluator.value(value, Some(region.exit)).ok()?;
        let polys = || last.needs.iter().map(|need| &need.value).chain([&last.poly]);
        (!polys().any(|poly| poly.varies())).then_some(())?;
        let number = self.evaluator.formula_for(&last.poly);
        let id = match last.base {
            Some(Base::Pointer(base)) => self.evaluator.apply(Operation::Offset, vec![base, number], ty),
            Some(_) => return None,
            None if ty == Ty::INDEX => number,
            None => self.evaluator.apply(Operation::Cast(Cast::Trunc), vec![number], ty),
        };
        self.is_available(polys().flat_map(|poly| InvariantId::among(poly.variables())).chain([id]))
            .then_some(())?;
        self.control.needs.push((region.entry(), last.needs));
        Some(id)
    }
}
