//! The loads that new code makes once, before the nest, and where the original makes them.
//!
//! A load that only a branch on data leads to is refused, unless it is safe in any case.

use super::domains::Domains;
use super::statements::Lifter;
use crate::algebra::Poly;
use crate::detect::{Obstacle, Rejection};
use crate::llvm::Value;
use crate::model::*;

impl Lifter<'_, '_> {
    pub fn hoisted_loads(&self, scop: &Scop, domains: &Domains) -> Result<Vec<HoistedLoad>, Rejection> {
        self.check_row_loads(scop, domains)?;
        let evaluator = &*self.evaluator;
        let mut loads = Vec::new();
        for value in evaluator.invariants.loads_behind(self.invariants_needed(scop)) {
            let mut own: Vec<_> = evaluator.sites.iter().filter(|(id, ..)| *id == value).collect();
            own.sort_by_key(|(_, load, _)| self.position[load]);
            own.dedup();
            let site = |(_, load, row): &&(_, _, Poly)| {
                Some(Site {
                    domain: domains.get(&evaluator.home(*load)?)?.clone(),
                    row: row.clone(),
                    guarded: self.is_guarded(*load),
                })
            };
            let sites: Vec<_> = own.iter().filter_map(site).collect();
            let from_argument =
                |operand: &InvariantId| matches!(evaluator.invariants.node(*operand), Invariant::Input(_));
            let always_safe = matches!(evaluator.invariants.node(value), Invariant::Load { .. })
                && evaluator.invariants.operands(value).iter().all(from_argument)
                && own.iter().any(|(_, load, _)| load.can_speculate());
            if sites.iter().all(|site| site.guarded) && !always_safe && !sites.is_empty() {
                return Err(Obstacle::GuardedLoad.at(own[0].1));
            }
            loads.push((
                own.first().map(|(_, load, _)| self.position[load]),
                HoistedLoad { value, always_safe, sites },
            ));
        }
        loads.sort_by_key(|(position, _)| *position);
        Ok(loads.into_iter().map(|(_, load)| load).collect())
    }

    fn is_guarded(&self, load: Value) -> bool {
        self.evaluator.home(load).is_some_and(|block| self.control.is_guarded(self.evaluator, block))
    }

    /// The check loads the pointer of every row in use, so the original must be sure to.
    fn check_row_loads(&self, scop: &Scop, domains: &Domains) -> Result<(), Rejection> {
        let evaluator = &*self.evaluator;
        for site @ (field, load, _) in &evaluator.row_loads {
            let rows = |(_, load, row): &(TableField, Value, Poly)| {
                Some(domains.get(&evaluator.home(*load)?)?.image(std::slice::from_ref(row)))
            };
            let is_used = scop.arrays.iter().any(|array| array.storage == Storage::Rows(*field));
            let Some(mut unproven) = (is_used && self.is_guarded(*load)).then(|| rows(site)).flatten() else {
                continue;
            };
            let sure = evaluator
                .row_loads
                .iter()
                .filter(|(other, load, _)| other == field && !self.is_guarded(*load));
            sure.filter_map(rows).for_each(|sure| unproven = unproven.subtract(&sure));
            if !unproven.is_empty()? {
                return Err(Obstacle::GuardedLoad.at(*load));
            }
        }
        Ok(())
    }

    fn invariants_needed(&self, scop: &Scop) -> Vec<InvariantId> {
        let in_bounds = self.control.edges.values().flat_map(|cond| InvariantId::among(cond.variables()));
        let in_checks = self.control.checks.iter().flat_map(|(_, cond)| InvariantId::among(cond.variables()));
        let in_counts = self
            .drafts
            .iter()
            .flat_map(|draft| &draft.repeats)
            .flat_map(|count| InvariantId::among(count.variables()));
        let in_sizes = scop.arrays.iter().flat_map(|array| match &array.storage {
            Storage::Local(bytes) => InvariantId::among(bytes.variables()).collect(),
            _ => Vec::new(),
        });
        // One phase loads what only the next may use.
        let swapped = self.evaluator.rotations.loads.iter().map(|(id, _)| *id);
        scop.invariants_in_use()
            .into_iter()
            .chain(swapped)
            .chain(in_sizes)
            .chain(in_bounds)
            .chain(in_checks)
            .chain(in_counts)
            .collect()
    }
}
