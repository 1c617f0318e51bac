//! Guesses about parameters that would make a nest affine. The run-time check proves each.

use super::evaluate::Evaluator;
use super::linear::{Binding, Opaque};
use crate::algebra::{gcd, Cond, Monomial, Poly, Var};
use crate::model::InvariantId;

/// Asks for a parameter that is a multiple of what `poly` lacks to be divisible.
pub fn divisibility_wish(poly: &Poly, divisor: i128) -> Opaque {
    let lacking = poly.terms().find(|(vars, c)| !vars.is_empty() && c % divisor != 0);
    let wish = lacking.and_then(|(vars, coefficient)| {
        let id = InvariantId::among(vars.iter().cloned().collect()).next()?;
        Some((id, Binding::MultipleOf(divisor / gcd(divisor, coefficient))))
    });
    Opaque { wish }
}

impl Evaluator<'_> {
    /// Asks for a stride of one, where a parameter multiplies an iterator in a condition. A size or
    /// a block length is hardly ever one, so there the nests further in are the better bet.
    pub fn unit_stride_wish(&self, cond: &Cond) -> Opaque {
        let (mut polys, variables) = (cond.polys(), cond.variables());
        for var in &variables {
            if let Var::Term(term) = var {
                polys.extend(term.operands());
            }
        }
        let stride = |(vars, _): (&Monomial, i128)| match vars[..] {
            [Var::Iter(_), Var::Param(index)] => Some(InvariantId(index)),
            _ => None,
        };
        let wish = polys.into_iter().flat_map(Poly::terms).filter_map(stride).last();
        Opaque { wish: wish.filter(|id| !self.extents.contains(id)).map(|id| (id, Binding::Equal(1))) }
    }
}
