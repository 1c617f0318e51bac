//! Division of one polynomial by another.

use super::{Monomial, Poly};

/// The term of the highest degree.
pub fn leading(poly: &Poly) -> (Monomial, i128) {
    let lead = poly.terms().max_by_key(|(vars, _)| (vars.len(), (*vars).clone()));
    lead.map_or((Monomial::new(), 0), |(vars, coefficient)| (vars.clone(), coefficient))
}

/// `vars` divided by `factor`, if that is among them.
pub fn without(vars: &Monomial, factor: &Monomial) -> Option<Monomial> {
    let mut rest = vars.clone();
    for var in factor {
        rest.remove(rest.iter().position(|other| other == var)?);
    }
    Some(rest)
}

/// Quotient and remainder. The divisor is not zero.
pub fn divide(dividend: &Poly, divisor: &Poly) -> (Poly, Poly) {
    let (lead, scale) = leading(divisor);
    let (mut quotient, mut rest) = (Poly::default(), dividend.clone());
    loop {
        let divisible = rest.terms().filter(|(_, coefficient)| coefficient % scale == 0);
        let steps = divisible.filter_map(|(vars, c)| Some(Poly::monomial(without(vars, &lead)?, c / scale)));
        let Some(step) = steps.max_by_key(|step| leading(step).0.len()) else { return (quotient, rest) };
        rest = rest - &step * divisor;
        quotient = quotient + step;
    }
}
