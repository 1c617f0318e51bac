//! The least and greatest value of a polynomial over a domain, in terms of the parameters.

use super::Checker;
use crate::algebra::{Cond, Poly};
use crate::isl::{Result, Set};
use std::collections::HashMap;

pub type Cache = HashMap<(Cond, Poly), (Poly, Poly)>;

/// The range of `factor` times a value in `range`.
pub fn scaled(factor: &Poly, range: &(Poly, Poly)) -> (Poly, Poly) {
    let (a, b) = (factor * &range.0, factor * &range.1);
    match factor.as_constant() {
        Some(0..) => (a, b),
        Some(_) => (b, a),
        None => (a.clone().least(b.clone()), a.greatest(b)),
    }
}

impl Checker<'_> {
    /// Bounds on an affine function, which are exact unless it or the set has quotients. They are
    /// arbitrary for parameters that leave the set empty.
    pub(super) fn extremes(&self, points: &Set, function: &Poly) -> Result<(Poly, Poly)> {
        let values = points.image(std::slice::from_ref(function)).relaxed().intersect(&self.known.resize(1));
        Ok((values.parametric_minimum(&Poly::iter(0))?, values.parametric_maximum(&Poly::iter(0))?))
    }

    /// Bounds on a sum of affine functions, each times an invariant. They are exact on a box.
    pub(super) fn bounds(&mut self, domain: &Set, value: &Poly) -> Result<(Poly, Poly)> {
        let (fixed, shape) = (value - value.varying_part(), domain.to_cond()?);
        let (mut low, mut high) = (fixed.clone(), fixed);
        for (factor, function) in value.varying_part().by_invariant_factor() {
            let key = (shape.clone(), function);
            if !self.ranges.contains_key(&key) {
                self.ranges.insert(key.clone(), self.extremes(domain, &key.1)?);
            }
            let range = scaled(&Poly::monomial(factor, 1), &self.ranges[&key]);
            (low, high) = (low + range.0, high + range.1);
        }
        Ok((low, high))
    }
}
