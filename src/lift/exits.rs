//! The tests that end loops, as bounds on their iterators.

use super::condition::Test;
use super::evaluate::{Evaluator, bits};
use super::linear::{Evaluated, Linear, Needs, or_opaque, signed_max};
use super::wishes::divisibility_wish;
use crate::algebra::{Cond, Poly, Var, leading};
use crate::detect::BlockId;
use crate::llvm::Value;
use crate::model::{InvariantId, Operation, Predicate};

impl Evaluator<'_> {
    /// The value of `test`, which every iteration of the loop around `from` evaluates.
    pub fn exit_condition(&mut self, test: Value, from: BlockId, exits_if_true: bool) -> Evaluated<Test> {
        let iterator = Var::Iter(self.depth(from) - 1);
        let (cond, mut needs) = match self.meeting(test, from, &iterator, exits_if_true) {
            Some(found) => found?,
            None => self.condition(test, Some(from), true)?,
        };
        self.extents.extend(InvariantId::among(cond.variables()));
        Ok((cond.map(&mut |poly| self.with_unit_slope(poly, &iterator, &mut needs)), needs))
    }

    /// A loop that ends when two values meet is assumed to have them approach each other.
    fn meeting(
        &mut self,
        test: Value,
        from: BlockId,
        iterator: &Var,
        exits_if_true: bool,
    ) -> Option<Evaluated<Test>> {
        let (Operation::Compare(predicate), operands) = test.operation()? else { return None };
        if predicate != if exits_if_true { Predicate::EQ } else { Predicate::NE } {
            return None;
        }
        let (a, b) = (self.value(operands[0], Some(from)).ok()?, self.value(operands[1], Some(from)).ok()?);
        let gap = self.difference(a, b, test).ok()?;
        let slope = gap.poly.slope(iterator).filter(|slope| !slope.is_zero() && !slope.varies())?;
        Some(
            self.steps_to_meet(gap, &slope, iterator, bits(operands[0]).ok()?)
                .map(|(reached, needs)| (if exits_if_true { reached } else { !reached }, needs)),
        )
    }

    fn steps_to_meet(
        &mut self,
        mut gap: Linear,
        slope: &Poly,
        iterator: &Var,
        width: u32,
    ) -> Evaluated<Test> {
        let sign = leading(slope).1.signum();
        let (distance, step) = (gap.poly.replace(iterator, &Poly::default()) * -sign, slope * sign);
        let count = match step.as_constant() {
            Some(step) => distance.exact_div(step).ok_or_else(|| divisibility_wish(&distance, step))?,
            None if distance.is_zero() => Poly::default(),
            None => {
                self.extents.extend(InvariantId::among(step.variables()));
                let count = self.floor_by_parameter(&distance, &step)?;
                gap.require(&distance - &count.poly * &step, 0, 0);
                gap = gap.and_needs(&count.needs);
                count.poly
            }
        };
        gap.require(distance, 0, signed_max((width + 1).min(64)));
        Ok((Cond::le(count, Poly::var(iterator.clone())), gap.needs))
    }

    /// Divides an inequality in which a parameter, assumed positive, multiplies the iterator.
    fn with_unit_slope(&mut self, poly: &Poly, iterator: &Var, needs: &mut Needs) -> Poly {
        let mut divided = || -> Evaluated<Poly> {
            let slope = or_opaque(poly.slope(iterator).filter(|s| s.as_constant().is_none() && !s.varies()))?;
            let (sign, rest) = (leading(&slope).1.signum(), poly.replace(iterator, &Poly::default()));
            // Both forms divide the room that is left, so that a test and its negation agree.
            let room = if sign < 0 { rest } else { -rest - 1 };
            let last = self.floor_by_parameter(&room, &(slope * sign))?;
            needs.extend(last.needs);
            let within = last.poly - Poly::var(iterator.clone());
            Ok(if sign < 0 { within } else { -within - 1 })
        };
        divided().unwrap_or_else(|_| poly.clone())
    }
}
