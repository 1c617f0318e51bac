//! Branch conditions as conditions on polynomials.

use super::collapsed::will_be_affine;
use super::evaluate::{bits, Evaluator};
use super::linear::{ensure, or_opaque, Base, Evaluated, Linear, Needs, Opaque};
use crate::algebra::{Cond, Poly, Var};
use crate::detect::{is_version_call, BlockId, Extent};
use crate::llvm::{Opcode, Value};
use crate::model::{Binary, Cast, Need, Operation, Predicate, Ty};

/// A condition, and what must hold for it to be the IR's.
pub type Test = (Cond, Needs);

impl Evaluator<'_> {
    /// When the edge is taken, given that its source runs. Products may remain in the result.
    pub fn edge_condition(&mut self, from: BlockId, to: BlockId) -> Evaluated<Test> {
        let graph = self.graph;
        let (end, targets) = (graph[from].terminator(), graph[from].successors());
        // A region invokes nothing but allocators, and new code has its memory before it starts.
        if end.opcode() == Some(Opcode::LLVMInvoke) || targets.iter().all(|target| *target == graph[to]) {
            return Ok((Cond::TRUE, Needs::new()));
        }
        let (test, here) = (end.operand(0), Some(from));
        if end.opcode() == Some(Opcode::LLVMSwitch) {
            let selector = self.value(test, here)?.exactly_signed(bits(test)?);
            let case = |index| {
                or_opaque(graph[from].case_value(index).as_integer()).map(|v| Cond::equal(&selector.poly, v))
            };
            let is_default = targets[0] == graph[to];
            let cases = (1..targets.len()).filter(|index| (targets[*index] == graph[to]) != is_default);
            let any = Cond::any(cases.map(case).collect::<Evaluated<Vec<_>>>()?);
            return Ok((if is_default { !any } else { any }, selector.needs));
        }
        let counted = graph.level(from).filter(|header| self.runs_each_iteration(*header, from));
        let exit =
            counted.and_then(|header| graph.exits(header).iter().find(|(exiting, _)| *exiting == from));
        let (cond, needs) = match exit {
            Some((_, exit)) if self.is_inside(or_opaque(counted)?) => {
                self.exit_condition(test, from, targets[0] == graph[*exit])?
            }
            _ => {
                let successors = graph.successors(from);
                let is_equality =
                    matches!(test.operation(), Some((Operation::Compare(Predicate::EQ | Predicate::NE), _)));
                let guards_loop = is_equality && successors.iter().any(|to| graph.leads_to_loop(*to));
                let is_bound = successors.len() == 1 || guards_loop;
                self.condition(test, here, is_bound)?
            }
        };
        Ok((if targets[0] == graph[to] { cond } else { !cond }, needs))
    }

    /// With `expect_no_wrap`, an unsigned comparison assumes its operands are not negative. Without,
    /// it models `(unsigned)x < n` as the range test that it usually is.
    pub fn condition(&mut self, test: Value, here: Option<BlockId>, expect_no_wrap: bool) -> Evaluated<Test> {
        let declines = (is_version_call(test) && self.home(test).is_some()).then_some(false);
        if let Some(holds) =
            test.constant_bits().map(|bits| bits != 0).or(declines).or(self.settled_value(test))
        {
            return Ok((if holds { Cond::TRUE } else { Cond::FALSE }, Needs::new()));
        }
        or_opaque(self.deeper(|this| this.formula(test, here, expect_no_wrap)))?.or_else(|failure| {
            match failure.wish {
                Some(_) => Err(failure),
                None => Ok((Cond::lt(self.invariant(test).ok_or(failure)?.poly(), 0), Needs::new())),
            }
        })
    }

    fn formula(&mut self, test: Value, here: Option<BlockId>, expect_no_wrap: bool) -> Evaluated<Test> {
        if let Some(result) = self.checked_operation(test, here).filter(|_| self.home(test).is_some()) {
            return Ok((Cond::FALSE, result?.needs));
        }
        if test.is_phi() {
            return self.flag(test, here);
        }
        let (operation, operands) = or_opaque(test.operation())?;
        if let Operation::Compare(predicate) = operation {
            return self.comparison(test, predicate, [operands[0], operands[1]], here, expect_no_wrap);
        }
        if operation == Operation::Cast(Cast::Trunc) {
            let number = self.value(operands[0], here)?;
            ensure(number.poly.varies())?;
            let half = self.term(number.clone().with_poly(number.poly.floor_div(2)))?;
            return Ok((Cond::lt(half.poly * 2, number.poly), number.needs));
        }
        ensure(operands.iter().all(|operand| operand.ty() == Some(Ty::BOOL)))?;
        let (mut parts, mut needs) = (Vec::new(), Needs::new());
        for operand in operands {
            let (part, more) = self.condition(operand, here, expect_no_wrap)?;
            parts.push(part);
            needs.extend(more);
        }
        let either =
            |test: &Cond, then: Cond, otherwise: Cond| match (then.as_constant(), otherwise.as_constant()) {
                (Some(true), _) => test.clone().or(otherwise),
                (_, Some(true)) => (!test.clone()).or(then),
                _ => test.clone().and(then).or((!test.clone()).and(otherwise)),
            };
        let cond = match (operation, &parts[..]) {
            (Operation::Freeze, [only]) if only.mentions(&Var::varies) => only.clone(),
            (Operation::Binary(Binary::And), _) => Cond::all(parts),
            (Operation::Binary(Binary::Or), _) => Cond::any(parts),
            (Operation::Binary(Binary::Xor), [a, b]) => either(a, !b.clone(), b.clone()),
            (Operation::Select, [test, a, b]) => either(test, a.clone(), b.clone()),
            _ => return Err(Opaque::default()),
        };
        Ok((cond, needs))
    }

    /// A header PHI that remembers a condition of the iteration before.
    fn flag(&mut self, phi: Value, here: Option<BlockId>) -> Evaluated<Test> {
        let header = or_opaque(self.home(phi).filter(|block| self.graph.is_header(*block)))?;
        let [start, next] = [false, true].map(|inside| or_opaque(self.only_incoming(phi, header, inside)));
        let (start, next, depth) = (start?, next?, self.depth(header) - 1);
        let is_in_loop = here.is_some_and(|user| self.graph.contains(Some(header), user));
        ensure(is_in_loop && !self.open_flags.contains(&phi))?;
        let (at_first, mut needs) = self.condition(start, Some(header), false)?;
        // What is settled concerns the current iteration, not the one before.
        let settled = std::mem::take(&mut self.settled);
        self.open_flags.push(phi);
        let (end, targets) = (self.graph[header].terminator(), self.graph[header].successors());
        let ends_loop = end.operands().first() == Some(&phi)
            && self.graph.id(targets[0]).is_some_and(|to| !self.graph.contains(Some(header), to))
            && end.opcode() == Some(Opcode::LLVMBr);
        let later = match ends_loop {
            true => self.exit_condition(next, header, true),
            false => self.condition(next, Some(header), true),
        };
        self.open_flags.pop();
        self.settled = settled;
        let (later, later_needs) = later?;
        let is_supposed = |var: &Var| matches!(var, Var::Dim(_));
        ensure(!later.mentions(&is_supposed))?;
        let (iterator, previous) = (Var::Iter(depth), (Poly::iter(depth) - 1).greatest(0.into()));
        needs.extend(
            later_needs
                .into_iter()
                .map(|need| Need { value: need.value.replace(&iterator, &previous), ..need }),
        );
        let is_first = Cond::le(Poly::iter(depth), 0);
        let later = later.replace(&iterator, &(Poly::iter(depth) - 1));
        Ok((is_first.clone().and(at_first).or((!is_first).and(later)), needs))
    }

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

    fn comparison(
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
