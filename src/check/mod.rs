//! The run-time check: everything that must hold for new code to do what the original does.
//!
//! Its steps run in order, and none can trap. Arithmetic that overflows fails the check. A load is
//! hoisted only after all that can be tested without it has passed, and only if the original would
//! load it too.

mod assumptions;
mod overlap;
mod ranges;
mod step;
#[cfg(test)]
mod tests;

pub use step::{ROW, Reason, Span, Step, field};

use crate::algebra::{Cond, Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{HoistedLoad, Invariant, InvariantId, Scop, TableField, Ty};
use std::collections::BTreeSet;

/// Loop bounds stay far from overflow with parameters up to this size.
const LARGEST_PARAMETER: i128 = 1 << 40;

struct Checker<'a> {
    scop: &'a Scop,
    steps: Vec<Step>,
    /// What the steps so far have established.
    known: Set,
    loaded: BTreeSet<InvariantId>,
    ranges: ranges::Cache,
}

/// `worthwhile` is the size test. Without one, a miss of the context counts as a failed assumption.
pub fn build(scop: &Scop, worthwhile: Option<&Cond>) -> Result<Vec<Step>> {
    let known = Set::new(scop.context.context(), 0, &Cond::TRUE);
    let mut checker =
        Checker { scop, steps: Vec::new(), known, loaded: BTreeSet::new(), ranges: Default::default() };
    let (context, reason) =
        (scop.context.to_cond()?, if worthwhile.is_some() { Reason::TooSmall } else { Reason::Assumption });
    let mut conditions: Vec<_> = worthwhile
        .into_iter()
        .chain([&context])
        .flat_map(Cond::conjuncts)
        .map(|part| (part.clone(), reason))
        .collect();
    conditions.extend(checker.parameter_limits()?.into_iter().map(|limit| (limit, Reason::Assumption)));
    let mut assumptions = checker.assumptions()?;
    let mut unseen = Vec::new();
    for load in scop.hoisted.iter().map(Some).chain([None]) {
        for (cond, reason) in
            conditions.extract_if(.., |(cond, _)| checker.has(cond.variables())).collect::<Vec<_>>()
        {
            checker.require(cond.clone(), reason);
            checker.learn(&cond);
        }
        // A load that is safe in any case need not wait, which lets the size test come early.
        if !load.is_some_and(|load| load.always_safe) {
            for pending in assumptions
                .extract_if(.., |pending| checker.has(pending.variables.clone()))
                .collect::<Vec<_>>()
            {
                let cond = checker.assumption(&pending)?;
                checker.require(cond, Reason::Assumption);
            }
        }
        unseen.extend(load.map(|load| checker.hoist(load)).transpose()?.flatten());
    }
    assert!(conditions.is_empty() && assumptions.is_empty(), "every load behind the check is hoisted");
    for rows in unseen {
        let happens = checker.happens(&rows)?;
        checker.require(!happens, Reason::Assumption);
    }
    checker.overlap()?;
    Ok(checker.steps)
}

impl Checker<'_> {
    fn has(&self, variables: BTreeSet<Var>) -> bool {
        self.scop.invariants.loads_behind(InvariantId::among(variables)).is_subset(&self.loaded)
    }

    fn require(&mut self, cond: Cond, reason: Reason) {
        match self.steps.last_mut() {
            _ if cond == Cond::TRUE => {}
            Some(Step::Require(earlier, same)) if *same == reason => *earlier = earlier.clone().and(cond),
            _ => self.steps.push(Step::Require(cond, reason)),
        }
    }

    fn learn(&mut self, cond: &Cond) {
        let is_plain =
            |part: &Cond| matches!(part, Cond::AtLeastZero(poly) if poly.is_affine() && !poly.has_terms());
        self.known = self.known.such_that(&cond.partition(is_plain).0);
    }

    /// For which parameters the set has a point.
    fn happens(&self, points: &Set) -> Result<Cond> {
        points.resize(0).simplify().gist(&self.known).to_cond()
    }

    /// Wide parameters must be small enough, and narrow ones are.
    fn parameter_limits(&mut self) -> Result<Vec<Cond>> {
        let (mut limits, mut parameters, mut scale) = (Vec::new(), BTreeSet::new(), 1);
        for statement in &self.scop.statements {
            let domain = statement.domain.to_cond()?;
            parameters.extend(InvariantId::among(domain.variables()));
            scale = scale.max(largest_coefficient(&domain).saturating_pow(statement.depth().min(2) as u32));
        }
        for id in parameters {
            let bits = if let Ty::Int(bits) = self.scop.invariants.ty(id) { bits } else { 64 };
            let (natural, allowed) = (1 << (bits - 1), LARGEST_PARAMETER.min((1 << 56) / scale));
            let limit =
                Cond::le(-natural.min(allowed), id.poly()).and(Cond::lt(id.poly(), natural.min(allowed)));
            if natural <= allowed {
                self.learn(&limit);
            } else {
                limits.push(limit);
            }
        }
        Ok(limits)
    }

    /// Returns the rows that the original might load from although the hoisted load did not.
    fn hoist(&mut self, load: &HoistedLoad) -> Result<Option<Set>> {
        let context = self.scop.context.context();
        let nothing = Set::new(context, 1, &Cond::FALSE);
        let (mut sure, mut all) = (nothing.clone(), nothing);
        for site in load.sites.iter().filter(|_| !load.always_safe) {
            let rows = site.domain.image(std::slice::from_ref(&site.row)).simplify();
            let cond = rows.to_cond()?;
            let alternatives = if let Cond::Any(parts) = cond { parts } else { vec![cond] };
            let decidable =
                alternatives.into_iter().filter(|part| !site.guarded && self.has(part.variables()));
            sure = sure.union(&Set::new(context, 1, &Cond::any(decidable)));
            all = all.union(&rows);
        }
        let sure = sure.simplify();
        let guard = if load.always_safe { Cond::TRUE } else { self.happens(&sure)? };
        let (first, last) =
            (sure.parametric_minimum(&Poly::iter(0))?, sure.parametric_maximum(&Poly::iter(0))?);
        self.steps.push(Step::Hoist { value: load.value, row: first.clone(), guard: guard.clone() });
        self.loaded.insert(load.value);
        if let Invariant::RowLength { field: end, minus } = *self.scop.invariants.node(load.value) {
            let ty = self.scop.invariants.ty(load.value);
            let fields: Vec<_> = [end]
                .into_iter()
                .chain(minus.map(|offset| TableField { offset, ..end }))
                .map(|field| (field, ty))
                .collect();
            let length =
                Poly::var(field(0)) - if minus.is_some() { Poly::var(field(1)) } else { Poly::default() };
            let rows = (first.clone(), Poly::select(guard, last, first - 1));
            self.steps.push(Step::EachRow {
                rows,
                fields,
                holds: Cond::equal(length, load.value.poly()),
                reason: Reason::Assumption,
            });
        }
        let missed = all.subtract(&sure);
        Ok((!missed.is_empty()?).then_some(missed))
    }
}

fn largest_coefficient(cond: &Cond) -> i128 {
    let terms = cond.polys().into_iter().flat_map(Poly::terms).filter(|(vars, _)| !vars.is_empty());
    terms.fold(1, |most, (_, coefficient)| most.max(coefficient.abs()))
}
