//! Comparisons of integers and pointers as conditions on polynomials.

use super::collapsed::will_be_affine;
use super::condition::Test;
use super::evaluate::{Evaluator, bits};
use super::linear::{Base, Evaluated, Linear, ensure, or_opaque};
use crate::algebra::{Cond, Poly};
use crate::detect::{BlockId, Extent};
use crate::llvm::Value;
use crate::model::{Binary, Operation, Predicate};

impl Evaluator<'_> {
    /// LLVM merges `a < 0 || b < 0` into `(a | b) < 0`, and has more rules of that kind.
    fn sign_test(
        &mut self,
        predicate: Predicate,
        operands: [Value; 2],
        here: Option<BlockId>,
    ) -> Option<Evaluated<Test>> {
        let (Operation::Binary(binary), _) = operands[0].operation()? else { return None };
        let (for_zero, holds) = match (binary, predicate, operands[1].as_integer()?) {
            (Binary::Or | Binary::And | Binary::Xor, Predicate::SLT, 0) => (false, true),
            (Binary::Or | Binary::And | Binary::Xor, Predicate::SGT, -1) => (false, false),
            (Binary::Or, Predicate::NE, 0) => (true, true),
            (Binary::Or, Predicate::EQ, 0) => (true, false),
            _ => return None,
        };
        let found = self.has_bits(operands[0], for_zero, here);
        Some(found.map(|(cond, needs)| (if holds { cond } else { !cond }, needs)))
    }

    /// Whether any bit is set, or the sign bit.
    fn has_bits(&mut self, value: Value, any: bool, here: Option<BlockId>) -> Evaluated<Test> {
        let bitwise = value.operation().filter(|(operation, _)| match operation {
            Operation::Binary(Binary::And | Binary::Xor) => !any,
            other => *other == Operation::Binary(Binary::Or),
        });
        let Some((operation, pair)) = bitwise else {
            let number = self.value(value, here)?.exactly_signed(bits(value)?);
            return Ok((
                if any { !Cond::equal(number.poly, 0) } else { Cond::lt(number.poly, 0) },
                number.needs,
            ));
        };
        let mut part = |operand| or_opaque(self.deeper(|this| this.has_bits(operand, any, here)))?;
        let ((a, mut needs), (b, more)) = (part(pair[0])?, part(pair[1])?);
        needs.extend(more);
        let cond = match operation {
            Operation::Binary(Binary::Or) => a.or(b),
            Operation::Binary(Binary::And) => a.and(b),
            _ => a.clone().and(!b.clone()).or((!a).and(b)),
        };
        Ok((cond, needs))
    }

    pub fn comparison(
        &mut self,
        test: Value,
        predicate: Predicate,
        operands: [Value; 2],
        here: Option<BlockId>,
        expect_no_wrap: bool,
    ) -> Evaluated<Test> {
        let width = bits(operands[0])?;
        if let Some(signs) = self.sign_test(predicate, operands, here) {
            return signs;
        }
        let (mut a, mut b) = (self.value(operands[0], here)?, self.value(operands[1], here)?);
        let mut unsigned =
            matches!(predicate, Predicate::ULT | Predicate::ULE | Predicate::UGT | Predicate::UGE);
        if matches!(a.base, Some(Base::Scratch(_))) && operands[1].constant_bits() == Some(0) {
            // New code has the memory before it starts.
            let cond = if predicate == Predicate::NE { Cond::TRUE } else { Cond::FALSE };
            return or_opaque(matches!(predicate, Predicate::EQ | Predicate::NE).then_some((cond, a.needs)));
        }
        if a.base.is_some() {
            let is_row = matches!((&a.base, &b.base), (Some(Base::Row(..)), Some(Base::Row(..))));
            // Pointers into one object compare like their offsets. Unrelated ones are left opaque.
            ensure(
                a.poly.varies() || b.poly.varies() || is_row || self.home(test).is_some() && a.base == b.base,
            )?;
            (a, b) = (Linear { signed: false, ..self.difference(a, b, test)? }, Linear::constant(0));
            unsigned = false;
            if matches!(predicate, Predicate::EQ | Predicate::NE)
                && (-a.poly.clone()).grows_with_its_variables()
            {
                a = Linear { signed: false, unsigned: false, ..a.scaled(-1)? };
            }
        }
        let mut in_range = Cond::TRUE;
        let is_equality = matches!(predicate, Predicate::EQ | Predicate::NE);
        let flipped = !a.poly.varies() && b.poly.varies();
        if flipped {
            std::mem::swap(&mut a, &mut b);
        }
        // What is left of a length after some rows is assumed not to be empty before a loop over it.
        let gap = &a.poly - &b.poly;
        if is_equality && expect_no_wrap && !gap.varying_part().is_affine() && will_be_affine(&gap) {
            let left = if (&gap - gap.varying_part()).grows_with_its_variables() { gap } else { -gap };
            let mut both = a.exactly_signed(width).and_needs(&b.exactly_signed(width).needs);
            both.require(left, 1, i64::MAX);
            return Ok((if predicate == Predicate::EQ { Cond::FALSE } else { Cond::TRUE }, both.needs));
        }
        // A count that is compared with zero is not negative, which keeps the other case convex.
        let is_count = a.unsigned
            || expect_no_wrap && width == 64 && !a.poly.varies() && a.poly.grows_with_its_variables();
        if is_equality && b.poly.is_zero() && is_count && a.base.is_none() {
            let a = a.exactly_unsigned(width).and_needs(&b.needs);
            let is_zero = Cond::le(a.poly, 0);
            return Ok((if predicate == Predicate::EQ { is_zero } else { !is_zero }, a.needs));
        }
        if unsigned || (is_equality && a.unsigned && !a.signed) {
            b = b.exactly_unsigned(width);
            if a.unsigned || expect_no_wrap || is_equality || !b.signed {
                a = a.exactly_unsigned(width);
            } else {
                a = a.exactly_signed(width);
                in_range = Cond::le(0, &a.poly);
            }
        } else {
            (a, b) = (a.exactly_signed(width), b.exactly_signed(width));
        }
        let (less, at_most) =
            (in_range.clone().and(Cond::lt(&a.poly, &b.poly)), in_range.and(Cond::le(&a.poly, &b.poly)));
        let cond = match (predicate, flipped) {
            (Predicate::EQ, _) => Cond::equal(&a.poly, &b.poly),
            (Predicate::NE, _) => !Cond::equal(&a.poly, &b.poly),
            (Predicate::ULT | Predicate::SLT, false) | (Predicate::UGT | Predicate::SGT, true) => less,
            (Predicate::ULE | Predicate::SLE, false) | (Predicate::UGE | Predicate::SGE, true) => at_most,
            (Predicate::UGE | Predicate::SGE, false) | (Predicate::ULE | Predicate::SLE, true) => !less,
            _ => !at_most,
        };
        let mut both = a.and_needs(&b.needs);
        let cond = match self.region.extent {
            Extent::Nest => cond.map(&mut |poly| without_huge_limit(poly, &mut both)),
            Extent::Maximal => cond,
        };
        Ok((cond, both.needs))
    }
}

/// No size comes near this. isl multiplies the constants of a set, and its results must fit 64 bits.
const HUGE: i128 = 1 << 36;

/// Settles a comparison of a size with a huge constant, on the assumption that the size is not huge.
fn without_huge_limit(poly: &Poly, assumed: &mut Linear) -> Poly {
    if poly.varies() || poly.constant_part().abs() <= HUGE {
        return poly.clone();
    }
    assumed.require(poly.without_constant(), -HUGE as i64, HUGE as i64);
    poly.constant_part().signum().into()
}
