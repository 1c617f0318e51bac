//! Turns what the model assumes at each point of a domain into a condition on the parameters.

use super::Checker;
use crate::algebra::{Cond, Var};
use crate::isl::{Result, Set};
use crate::model::Need;
use std::collections::BTreeSet;

pub struct Pending {
    need: Need,
    domain: Set,
    pub variables: BTreeSet<Var>,
}

impl Checker<'_> {
    pub(super) fn assumptions(&self) -> Result<Vec<Pending>> {
        let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
        for assumption in &self.scop.assumptions {
            // Iterators that the value does not depend on would only tie it to more parameters.
            let depth = |var: Var| if let Var::Iter(depth) = var { Some(depth + 1) } else { None };
            let domain = assumption
                .domain
                .resize(assumption.need.value.variables().into_iter().filter_map(depth).max().unwrap_or(0))
                .simplify();
            let shape = domain.to_cond()?;
            let variables = shape.variables().into_iter().chain(assumption.need.value.variables()).collect();
            if seen.insert((shape, assumption.need.clone())) {
                found.push(Pending { need: assumption.need.clone(), domain, variables });
            }
        }
        Ok(found)
    }

    pub(super) fn assumption(&mut self, pending: &Pending) -> Result<Cond> {
        let (value, domain) = (&pending.need.value, &pending.domain);
        let limits =
            [Cond::le(i128::from(pending.need.low), value), Cond::le(value, i128::from(pending.need.high))];
        let possible = domain.intersect(&self.known.resize(domain.dims()));
        let mut open = [true; 2];
        for (open, limit) in open.iter_mut().zip(&limits) {
            *open = !(value.is_affine() && possible.implies(limit)?);
        }
        if open == [false; 2] {
            return Ok(Cond::TRUE);
        }
        let (low, high) = self.bounds(domain, value)?;
        let holds =
            [Cond::le(i128::from(pending.need.low), low), Cond::le(high, i128::from(pending.need.high))];
        Ok((!self.happens(domain)?)
            .or(Cond::all(holds.into_iter().zip(open).filter(|(_, open)| *open).map(|(cond, _)| cond))))
    }
}
