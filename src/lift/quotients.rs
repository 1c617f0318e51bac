//! Quotients and remainders, by constants and by parameters.

use super::evaluate::Evaluator;
use super::linear::{Evaluated, Linear, Opaque, ensure};
use super::wishes::divisibility_wish;
use crate::algebra::{Cond, Monomial, Poly, divide};
use crate::model::InvariantId;

impl Evaluator<'_> {
    /// Rounds down. With `is_fixed`, the result can be a parameter of its own.
    pub fn quotient(&mut self, dividend: Linear, divisor: i128, is_fixed: bool) -> Evaluated<Linear> {
        let poly = floor(&dividend.poly, divisor);
        if dividend.poly.without_constant().content() % divisor == 0 {
            let strides = dividend.strides.iter().filter_map(|stride| stride.exact_div(divisor)).collect();
            return Ok(Linear { poly, strides, ..dividend });
        }
        let is_in_bytes = InvariantId::among(dividend.poly.variables()).any(|id| self.is_distance(id));
        if is_fixed && !is_in_bytes {
            return Err(Opaque::default());
        }
        if !is_in_bytes && self.name_invariant_parts(&dividend.poly).is_affine() {
            return self.term(dividend.with_poly(poly));
        }
        Err(divisibility_wish(&dividend.poly, divisor))
    }

    /// Rounds toward zero.
    pub fn division(&mut self, a: Linear, b: Linear, unsigned: bool, is_fixed: bool) -> Evaluated<Linear> {
        let a = a.and_needs(&b.needs);
        let Some(divisor) = b.poly.as_constant() else {
            ensure(!b.poly.varies())?;
            if let Some(quotient) = self.row_of(&a, &b.poly) {
                return Ok(quotient);
            }
            // Only an exact quotient says more than a parameter of its own would.
            ensure(!is_fixed || divide(&a.poly, &b.poly).1.is_zero())?;
            let mut result = self.floor_by_parameter(&a.poly, &b.poly)?.and_needs(&a.needs);
            result.require(a.poly, 0, i64::MAX);
            return Ok(Linear { signed: a.signed, unsigned: true, ..result });
        };
        ensure(divisor > 0)?;
        let is_in_bytes = InvariantId::among(a.poly.variables()).any(|id| self.is_distance(id));
        if unsigned || a.poly.content() % divisor == 0 {
            return self.quotient(a, divisor, is_fixed);
        }
        if is_in_bytes {
            return Err(divisibility_wish(&a.poly, divisor));
        }
        ensure(!is_fixed)?;
        let poly = toward_zero(&a.poly, divisor, a.unsigned);
        self.term(a.with_poly(poly))
    }

    /// A guess at a quotient by an invariant, rounded down, with the needs that prove the guess.
    /// What is left of the iterators is taken to stay within one multiple, as a column stays
    /// within its row.
    pub fn floor_by_parameter(&mut self, dividend: &Poly, divisor: &Poly) -> Evaluated<Linear> {
        let (mut quotient, rest) = divide(dividend, divisor);
        let fixed = rest.without_constant() - rest.varying_part();
        ensure(!quotient.is_zero() || !fixed.is_zero())?;
        let mut small = &rest - &fixed;
        if !fixed.is_zero() {
            let whole = if rest.varies() { fixed } else { std::mem::take(&mut small) + fixed };
            quotient = quotient + self.quotient_parameter(&whole, divisor);
        }
        if small.constant_part() < 0 {
            quotient = quotient - 1;
        }
        let mut result = Linear::default().with_poly(quotient);
        let remainder = dividend - &result.poly * divisor;
        result.require(divisor - &remainder - 1, 0, i64::MAX);
        result.require(remainder, 0, i64::MAX);
        result.bounded()
    }

    /// By a variable modulus it is a wrap-around: the dividend is assumed within one period of the range.
    pub fn remainder(&mut self, a: Linear, modulus: Linear, unsigned: bool) -> Evaluated<Linear> {
        let (x, m) = (a.poly.clone(), modulus.poly.clone());
        if let Some(divisor) = m.as_constant() {
            ensure(divisor > 0)?;
            if let Some(mut wrapped) = wrap_around(&a, divisor) {
                wrapped.require(x, 0, i64::MAX);
                return self.term(wrapped.and_needs(&modulus.needs));
            }
            let poly = &x - toward_zero(&x, divisor, unsigned || a.unsigned) * divisor;
            return self.term(a.and_needs(&modulus.needs).with_poly(poly));
        }
        ensure(!m.varies())?;
        if let Some(row) = self.row_of(&a, &m) {
            let poly = &x - &row.poly * &m;
            return row.and_needs(&modulus.needs).with_poly(poly).bounded();
        }
        // Whole rows leave no remainder, as where a slice that shrinks by rows is cut into chunks.
        let (rows, rest) = divide(&x, &m);
        if rows.varies() && !rest.varies() {
            let quotient = self.division(a, modulus, unsigned, false)?;
            let poly = &x - &quotient.poly * &m;
            return quotient.with_poly(poly).bounded();
        }
        // `(i - 1 + n) % n` is centred one period higher than `(i + 1) % n`.
        let shift = m.terms().last().is_some_and(|(vars, c)| x.terms().any(|term| term == (vars, c)));
        let y = if shift { &x - &m } else { x.clone() };
        let above = Poly::select(Cond::lt(&y, &m), y.clone(), &y - &m);
        let poly = if shift { Poly::select(Cond::lt(&y, 0), x.clone(), above) } else { above };
        // A signed remainder leaves a dividend just below zero as it is.
        let mut result = Linear { signed: a.signed, unsigned, ..a.and_needs(&modulus.needs).with_poly(poly) };
        result.require(if unsigned { x } else { x + &m - 1 }, 0, i64::MAX);
        result.require(&m - 1, 0, i64::MAX);
        result.require(m * 2 - y - 1, 0, i64::MAX);
        self.term(result)
    }
}

/// Remainders by more than this are not the pattern of a few channels or colours.
pub const LONGEST_PATTERN: i128 = 16;

/// A sum modulo a large constant, on the assumption that it is at most one period out of range.
/// Only this form has an interior where nothing wraps.
pub fn wrap_around(sum: &Linear, modulus: i128) -> Option<Linear> {
    (modulus > LONGEST_PATTERN && sum.poly.terms().count() > 1 && sum.poly.varies()).then_some(())?;
    let centred = &sum.poly - (sum.poly.constant_part() + modulus / 2).div_euclid(modulus) * modulus;
    let above = Poly::select(Cond::lt(&centred, modulus), centred.clone(), &centred - modulus);
    let poly = Poly::select(Cond::lt(&centred, 0), &centred + modulus, above);
    let mut wrapped = Linear { signed: true, unsigned: true, ..sum.clone().with_poly(poly) };
    wrapped.require(centred, (-modulus).try_into().ok()?, (2 * modulus - 1).try_into().ok()?);
    Some(wrapped)
}

/// Keeps whole multiples of the divisor out of the quotient.
pub fn floor(dividend: &Poly, divisor: i128) -> Poly {
    let is_whole = |(vars, coefficient): &(&Monomial, i128)| !vars.is_empty() && coefficient % divisor == 0;
    let whole: Poly =
        dividend.terms().filter(is_whole).map(|(vars, c)| Poly::monomial(vars.clone(), c)).sum();
    whole.floor_div(divisor) + (dividend - whole).floor_div(divisor)
}

fn toward_zero(dividend: &Poly, divisor: i128, non_negative: bool) -> Poly {
    let down = floor(dividend, divisor);
    if non_negative {
        return down;
    }
    Poly::select(Cond::le(0, dividend), down, floor(&(dividend + divisor - 1), divisor))
}
