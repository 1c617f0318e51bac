//! Guesses about parameters that would make a nest affine. The run-time check proves each.

use super::evaluate::Evaluator;
use super::linear::{Binding, Opaque};
use crate::algebra::{gcd, Cond, Poly, Var};
use crate::model::InvariantId;
use std::cell::Cell;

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
        let wish = Cell::new(None);
        let look = |poly: &Poly| {
            for (vars, _) in poly.terms() {
                if let [Var::Iter(_), Var::Param(index)] = vars[..] {
                    wish.set(Some(InvariantId(index)));
                }
            }
            false
        };
        cond.any_poly(&look);
        for var in cond.variables() {
            if let Var::Term(term) = var {
                term.rebuild(&mut |poly| {
                    look(poly);
                    poly.clone()
                });
            }
        }
        Opaque { wish: wish.get().filter(|id| !self.extents.contains(id)).map(|id| (id, Binding::Equal(1))) }
    }
}
