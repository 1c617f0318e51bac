//! Integer polynomials and conditions on them: the one language of subscripts, loop bounds and
//! run-time checks. Everything here is over the mathematical integers.

mod bounds;
mod cond;
mod division;
mod poly;
mod render;
mod solvable;
#[cfg(test)]
mod tests;

pub use bounds::{Interval, eliminate, interval};
pub use cond::Cond;
pub use division::{divide, leading, without};
pub use poly::{Monomial, Poly, Term, Var, gcd};
pub use solvable::is_solvable;
