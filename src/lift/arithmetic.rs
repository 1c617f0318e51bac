//! Integer instructions on polynomials.

use super::evaluate::{Evaluator, bits};
use super::linear::{Evaluated, Linear, Opaque, ensure, or_opaque};
use super::phases::is_parity;
use super::quotients::{floor, wrap_around};
use crate::algebra::{Cond, Poly, divide};
use crate::detect::{BlockId, Extent};
use crate::llvm::{Opcode, Use, Value};
use crate::model::{Binary, Cast, InvariantId, Operation, Ty};

/// A mask of at least this many low bits only strips the upper half or the sign of a size.
const BITS_OF_A_SIZE: u32 = 31;

impl Evaluator<'_> {
    pub fn arithmetic(
        &mut self,
        value: Value,
        operation: &Operation,
        operands: &[Value],
        here: Option<BlockId>,
    ) -> Evaluated<Linear> {
        use Binary::*;
        let width = bits(value)?;
        let is_address = |operand: &Value| operand.opcode() == Some(Opcode::LLVMPtrToInt) && width == 64;
        match (operation, operands) {
            (Operation::Select, &[test, then, otherwise]) => {
                if let Some(holds) =
                    value_that_avoids_null(test).filter(|_| self.region.extent == Extent::Nest)
                {
                    let (cond, needs) = self.condition(test, here, true)?;
                    let (cond, arm) = if holds { (cond, then) } else { (!cond, otherwise) };
                    return Ok(self.value(arm, here)?.assuming(cond).and_needs(&needs));
                }
                let (cond, needs) = self.condition(test, here, false)?;
                let chosen = match cond.as_constant() {
                    Some(holds) => self.value(if holds { then } else { otherwise }, here)?,
                    None => {
                        let (then, otherwise) = (self.value(then, here)?, self.value(otherwise, here)?);
                        self.choice(value, cond, then, otherwise)?
                    }
                };
                return Ok(chosen.and_needs(&needs));
            }
            (Operation::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[test]) if test.ty() == Some(Ty::BOOL) => {
                let (cond, needs) = self.condition(test, here, false)?;
                let one = Linear::constant(if *cast == Cast::ZExt { 1 } else { -1 });
                return Ok(self.choice(value, cond, one, Linear::constant(0))?.and_needs(&needs));
            }
            (Operation::Binary(Sub), [a, b]) if operands.iter().all(is_address) => {
                let (a, b) = (self.value(a.operand(0), here)?, self.value(b.operand(0), here)?);
                let exact = a.poly.is_zero() && b.poly.is_zero();
                return Ok(Linear { signed: exact, unsigned: false, ..self.difference(a, b, value)? });
            }
            _ => {}
        }
        let a = self.value(operands[0], here)?;
        let b = operands.get(1).map(|operand| self.value(*operand, here)).transpose()?.unwrap_or_default();
        ensure(a.base.is_none() && b.base.is_none())?;
        let constant = b.poly.as_constant().filter(|_| b.needs.is_empty());
        let shift = or_opaque(
            constant.filter(|shift| (0..i128::from(width.min(56))).contains(shift)).map(|shift| 1 << shift),
        );
        let low_bits =
            constant.filter(|mask| *mask > 0 && (mask + 1).count_ones() == 1).map(i128::count_ones);
        let flagged = |result: Evaluated<Linear>| {
            result.map(|r| Linear {
                signed: r.signed && value.has_no_signed_wrap(),
                unsigned: r.unsigned && value.has_no_unsigned_wrap(),
                ..r
            })
        };
        let inexact = |result: Linear| Linear { signed: false, unsigned: false, ..result };
        let non_negative = |result: Linear| Linear { signed: true, unsigned: true, ..result };
        // A term is of no use without an iterator in it, if the value can be a parameter instead.
        let is_fixed = !a.poly.varies() && !b.poly.varies() && self.invariant(value).is_some();
        match operation {
            Operation::Binary(Add) => flagged(a.plus(&b)),
            Operation::Binary(Sub) => flagged(self.difference(a, b, value)),
            Operation::Binary(Mul) => flagged(a.times(&b)),
            Operation::Binary(Shl) => flagged(a.scaled(shift?)),
            Operation::Binary(Or) if value.is_disjoint_or() => a.plus(&b),
            Operation::Binary(Xor) if constant == Some(-1) => {
                Ok(Linear { unsigned: false, ..a.scaled(-1)?.plus(&b)? })
            }
            Operation::Freeze if !is_fixed => Ok(inexact(a)),
            // New code freezes every parameter anyway.
            Operation::Freeze
                if here.is_some() && a.poly.variables().into_iter().any(|var| Poly::var(var) == a.poly) =>
            {
                Ok(Linear { unsigned: false, ..a })
            }
            Operation::Cast(Cast::Trunc) if width >= 32 || !is_fixed => Ok(inexact(a)),
            Operation::Cast(Cast::SExt) => {
                let a = a.exactly_signed(bits(operands[0])?);
                Ok(Linear { unsigned: a.unsigned && a.signed, ..a })
            }
            Operation::Cast(Cast::ZExt)
                if value.is_non_negative_extension() && a.signed && (here.is_some() || a.poly.varies()) =>
            {
                Ok(non_negative(a))
            }
            Operation::Cast(Cast::ZExt) if bits(operands[0])? >= 32 || !is_fixed => {
                Ok(non_negative(a.exactly_unsigned(bits(operands[0])?)))
            }
            Operation::Binary(And) if low_bits.is_some_and(|count| count >= BITS_OF_A_SIZE) => {
                Ok(non_negative(inexact(a).exactly_unsigned(or_opaque(low_bits)?)))
            }
            // Half the size of a container, say, and not a number of bytes turned into elements.
            Operation::Binary(AShr | LShr | UDiv | SDiv)
                if is_fixed && !value.is_exact() && self.is_whole_distance(&a.poly) =>
            {
                Err(Opaque::default())
            }
            Operation::Binary(AShr) => self.quotient(a.exactly_signed(width), shift?, is_fixed),
            Operation::Binary(LShr) => self.quotient(a.exactly_unsigned(width), shift?, is_fixed),
            Operation::Binary(UDiv) => {
                self.division(a.exactly_unsigned(width), b.exactly_unsigned(width), true, is_fixed)
            }
            Operation::Binary(SDiv) => {
                self.division(a.exactly_signed(width), b.exactly_signed(width), false, is_fixed)
            }
            // Fortran clamps every extent like this. Looking through keeps equal extents equal.
            Operation::Intrinsic("smax")
                if is_fixed && constant == Some(0) && a.poly.grows_with_its_variables() =>
            {
                let mut size = a.exactly_signed(width);
                size.require(size.poly.clone(), 0, i64::MAX);
                Ok(non_negative(size))
            }
            _ if is_fixed => Err(Opaque::default()),
            Operation::Binary(And) => {
                let mask = or_opaque(constant)?;
                ensure(low_bits.is_some() || (-mask).count_ones() == 1)?;
                let modulus = if mask < 0 { -mask } else { mask + 1 };
                if let Some(wrapped) = wrap_around(&a, modulus).filter(|_| mask > 0) {
                    return self.term(wrapped);
                }
                let rounded = floor(&a.poly, modulus) * modulus;
                self.term(if mask < 0 {
                    a.clone().with_poly(rounded)
                } else {
                    non_negative(a.clone().with_poly(a.poly - rounded))
                })
            }
            Operation::Binary(Xor) if constant == Some(1) => {
                let flipped = a.poly.floor_div(2) * 4 + 1 - &a.poly;
                self.term(a.with_poly(flipped))
            }
            Operation::Binary(SRem) => {
                self.remainder(a.exactly_signed(width), b.exactly_signed(width), false)
            }
            Operation::Binary(URem) => {
                self.remainder(a.exactly_unsigned(width), b.exactly_unsigned(width), true)
            }
            Operation::Intrinsic("usub.sat")
                if constant == Some(1) && self.is_settled_as_not_zero(operands[0]) =>
            {
                Ok(Linear { signed: false, ..a.plus(&b.scaled(-1)?)? })
            }
            Operation::Intrinsic("abs") => {
                let a = a.exactly_signed(width);
                let poly = a.poly.clone().greatest(-a.poly.clone());
                self.term(Linear { signed: false, unsigned: true, ..a.with_poly(poly) })
            }
            Operation::Intrinsic(name @ ("smin" | "smax" | "umin" | "umax" | "usub.sat")) => {
                let signed = name.starts_with('s');
                let [a, b] =
                    [a, b].map(|x| if signed { x.exactly_signed(width) } else { x.exactly_unsigned(width) });
                let rest = operands.iter().position(|rest| is_consumed_by(*rest, value));
                let rest = rest.or_else(|| self.shrinks_by(&a.poly, &b.poly).then_some(0));
                let rest = rest.or_else(|| self.shrinks_by(&b.poly, &a.poly).then_some(1));
                if let Some(rest) = rest.filter(|_| name.ends_with("min")) {
                    let (rest, chunk) = if rest == 0 { (a, b) } else { (b, a) };
                    let mut whole = chunk.and_needs(&rest.needs);
                    whole.require(rest.poly - &whole.poly, 0, i64::MAX);
                    return Ok(whole);
                }
                let poly = match &name[1..] {
                    "min" => a.poly.clone().least(b.poly.clone()),
                    "max" => a.poly.clone().greatest(b.poly.clone()),
                    _ => (&a.poly - &b.poly).greatest(0.into()),
                };
                self.term(a.plus(&b)?.with_poly(poly))
            }
            _ => Err(Opaque::default()),
        }
    }

    /// Either part of the result of an operation that reports overflow gives this: the exact
    /// result, on the assumption that there is none.
    pub fn checked_operation(&mut self, part: Value, here: Option<BlockId>) -> Option<Evaluated<Linear>> {
        let call = (part.opcode() == Some(Opcode::LLVMExtractValue)).then(|| part.operand(0))?;
        let name = call.callee()?.name();
        let (kind, _) = name.strip_prefix("llvm.")?.split_once(".with.overflow.")?;
        let mut result = || {
            let width = bits(call.operand(0))?;
            let exact = |x: Linear| {
                if kind.starts_with('s') { x.exactly_signed(width) } else { x.exactly_unsigned(width) }
            };
            let (a, b) =
                (exact(self.value(call.operand(0), here)?), exact(self.value(call.operand(1), here)?));
            let result = match &kind[1..] {
                "add" => a.plus(&b),
                "sub" => a.plus(&b.scaled(-1)?),
                _ => a.times(&b),
            }?;
            // A constant would be wrapped instead of tested.
            ensure(result.poly.as_constant().is_none())?;
            Ok(exact(Linear { signed: false, unsigned: false, ..result }))
        };
        Some(result())
    }

    /// Whether `rest` is a length less so many chunks. Where a loop counts up to that length, the
    /// chunks are its tiles, and the last one may well be partial.
    fn shrinks_by(&self, rest: &Poly, chunk: &Poly) -> bool {
        if chunk.as_constant().is_some() || chunk.varies() {
            return false;
        }
        let (count, length) = divide(rest, chunk);
        !length.varies()
            && count.varying_part().terms().map(|(_, coefficient)| coefficient).eq([-1])
            && !InvariantId::among(length.variables()).any(|id| self.extents.contains(&id))
    }

    /// A value with a new term in it, which must be something isl can hold.
    pub fn term(&mut self, linear: Linear) -> Evaluated<Linear> {
        let poly = self.name_invariant_parts(&linear.poly);
        self.sees_parity |= poly.mentions(&is_parity);
        match poly.is_affine() {
            true => Linear { poly, ..linear }.bounded(),
            false => Err(self.unit_stride_wish(&Cond::AtLeastZero(poly))),
        }
    }
}

/// An iterator that has run out yields a null pointer, and stops moving. The test for that is assumed
/// to have the other value.
fn value_that_avoids_null(test: Value) -> Option<bool> {
    let is_null = |arm: Value| arm.ty() == Some(Ty::Pointer) && arm.constant_bits() == Some(0);
    let mut selections = test.uses().map(Use::user).filter(|user| user.opcode() == Some(Opcode::LLVMSelect));
    selections.find_map(|selection| Some((1..3).find(|arm| is_null(selection.operand(*arm)))? == 2))
}

/// Whether `rest` is a length that loses `chunk` in each iteration. All chunks are then assumed
/// to be whole, as the rows of a matrix are.
fn is_consumed_by(rest: Value, chunk: Value) -> bool {
    let subtracts = |next: Value| next.opcode() == Some(Opcode::LLVMSub) && next.operands() == [rest, chunk];
    rest.incoming().into_iter().any(|(_, next)| subtracts(next))
}
