//! Loop bounds from conjunctions of inequalities, by Fourier-Motzkin elimination.

use super::{Cond, Poly, Var};

/// The values of one variable that a conjunction allows.
pub struct Interval {
    pub lower: Vec<Poly>,
    pub upper: Vec<Poly>,
    /// The conjuncts that are not bounds on the variable.
    pub rest: Cond,
}

impl Interval {
    pub fn first(&self) -> Option<Poly> {
        self.lower.iter().cloned().reduce(Poly::greatest)
    }

    pub fn last(&self) -> Option<Poly> {
        self.upper.iter().cloned().reduce(Poly::least)
    }
}

/// Writes an inequality as `slope * var + rest >= 0`, if `var` is in it with a constant slope.
fn split(part: &Cond, var: &Var) -> Option<(i128, Poly)> {
    let Cond::AtLeastZero(poly) = part else { return None };
    let slope = poly.slope(var)?.as_constant().filter(|slope| *slope != 0)?;
    Some((slope, poly - Poly::var(var.clone()) * slope))
}

pub fn interval(cond: &Cond, var: &Var) -> Interval {
    let (mut lower, mut upper, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for part in cond.conjuncts() {
        match split(part, var) {
            Some((slope, rest)) if slope > 0 => lower.push((-rest).ceil_div(slope)),
            Some((slope, rest)) => upper.push(rest.floor_div(-slope)),
            None => others.push(part.clone()),
        }
    }
    Interval { lower, upper, rest: Cond::all(others) }
}

/// A condition without `var` that holds wherever some value of `var` satisfies `cond`.
pub fn eliminate(cond: &Cond, var: &Var) -> Cond {
    let bounds: Vec<_> = cond.conjuncts().iter().filter_map(|part| split(part, var)).collect();
    let mut parts: Vec<Cond> = cond.conjuncts().iter().filter(|part| !part.contains(var)).cloned().collect();
    for (rising, low) in bounds.iter().filter(|(slope, _)| *slope > 0) {
        for (falling, high) in bounds.iter().filter(|(slope, _)| *slope < 0) {
            parts.push(Cond::at_least_zero(low * -falling + high * *rising));
        }
    }
    Cond::all(parts)
}
