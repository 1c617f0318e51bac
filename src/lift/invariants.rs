//! Recognises the values that do not change inside a region, and names them as parameters.
//!
//! A load counts as invariant unless a store of the region visibly hits the same object, or the
//! region declares that object. The run-time check then proves that no other store does.

use super::evaluate::Evaluator;
use super::linear::{Binding, Linear};
use super::locals::leads_to_local;
use crate::algebra::{Poly, Var};
use crate::llvm::{Block, Opcode, Value};
use crate::model::{Binary, Cast, Errno, Invariant, InvariantId, Operation, Ty};

/// The constant in `min(n - start, 32)` and its kin, looking through so many operations.
fn ceiling(value: Value, depth: usize) -> Option<i128> {
    let Some((operation, operands)) = value.operation() else {
        return value.as_integer().filter(|value| *value > 0);
    };
    let mut ceilings = operands.iter().map(|operand| ceiling(*operand, depth.checked_sub(1)?));
    match operation {
        Operation::Intrinsic("smin" | "umin") => ceilings.flatten().min(),
        Operation::Cast(Cast::SExt | Cast::ZExt | Cast::Trunc) | Operation::Freeze => ceilings.next()?,
        Operation::Binary(Binary::Add) => ceilings.next()??.checked_add(operands[1].as_integer()?),
        _ => None,
    }
}

impl Evaluator<'_> {
    /// An argument of the generated function.
    pub fn input(&mut self, value: Value, ty: Ty) -> InvariantId {
        let index = self.inputs.iter().position(|other| *other == value).unwrap_or_else(|| {
            self.inputs.push(value);
            self.inputs.len() - 1
        });
        let id = self.invariants.intern(Invariant::Input(index), ty, || value.name());
        self.invariants.ceilings.extend(ceiling(value, 3).map(|ceiling| (id, ceiling)));
        id
    }

    /// What a value from outside is, or what a PHI of the first block starts with.
    pub fn on_entry(&mut self, value: Value, ty: Ty) -> InvariantId {
        let is_outside = |from: Block| self.graph.id(from).is_none_or(|id| !self.is_inside(id));
        let incoming = if self.is_from_outside(value) { Vec::new() } else { value.incoming() };
        let entering = Vec::from_iter(incoming.into_iter().filter(|(from, _)| is_outside(*from)));
        match entering[..] {
            [(_, only)] if ty.is_float() && only.constant_bits().is_some() => self.invariant(only),
            _ => None,
        }
        .unwrap_or_else(|| self.input(value, ty))
    }

    pub fn invariant(&mut self, value: Value) -> Option<InvariantId> {
        if let Some(known) = self.known_invariants.get(&value) {
            return *known;
        }
        let found = self.deeper(|this| this.find_invariant(value)).flatten();
        self.known_invariants.insert(value, found);
        found
    }

    pub fn apply(&mut self, operation: Operation, operands: Vec<InvariantId>, ty: Ty) -> InvariantId {
        self.invariants.intern(Invariant::Apply(operation, operands), ty, String::new)
    }

    fn find_invariant(&mut self, value: Value) -> Option<InvariantId> {
        let ty = value.ty()?;
        if let Some(bits) = value.constant_bits().or(self.is_verdict(value).then_some(0)) {
            return Some(self.invariants.intern(Invariant::Constant(bits), ty, String::new));
        }
        if self.is_from_outside(value) {
            return Some(self.input(value, ty));
        }
        let node = match value.opcode()? {
            Opcode::LLVMLoad => {
                let (base, offset) = self.constant_offset_from(value.operand(0));
                let base = self.invariant(base).filter(|base| !self.is_overwritten(value, *base))?;
                Some(Invariant::Load { base, offset }).filter(|node| !self.is_swapped_cell(node))?
            }
            Opcode::LLVMGetElementPtr => {
                let (constant, scaled) = value.byte_offsets(self.module())?;
                let mut offset = self.invariants.integer(constant, Ty::INDEX);
                for (index, scale) in scaled {
                    let mut term = self.invariant(index)?;
                    match index.ty()? {
                        Ty::INDEX => {}
                        Ty::Int(..64) => {
                            term = self.apply(Operation::Cast(Cast::SExt), vec![term], Ty::INDEX)
                        }
                        _ => return None,
                    }
                    let scale = self.invariants.integer(scale, Ty::INDEX);
                    term = self.apply(Operation::Binary(Binary::Mul), vec![term, scale], Ty::INDEX);
                    offset = self.apply(Operation::Binary(Binary::Add), vec![offset, term], Ty::INDEX);
                }
                Invariant::Apply(Operation::Offset, vec![self.invariant(value.operand(0))?, offset])
            }
            Opcode::LLVMPHI => match value.incoming()[..] {
                [(_, only)] => return self.invariant(only),
                _ => return None,
            },
            _ => {
                // Without its fast-math flags the result could differ from the original's.
                let is_plain = |(operation, _): &(Operation, _)| {
                    operation.errno() == Errno::Never && !(ty.is_float() && value.fast_math().0 != 0)
                };
                let (operation, operands) = value.operation().filter(is_plain)?;
                Invariant::Apply(
                    operation,
                    operands.into_iter().map(|o| self.invariant(o)).collect::<Option<_>>()?,
                )
            }
        };
        let is_load = matches!(node, Invariant::Load { .. });
        let id = self.invariants.intern(node, ty, || value.name());
        if is_load {
            self.sites.push((id, value, Poly::default()));
        }
        Some(id)
    }

    /// Looks through `getelementptr`s with constant indices.
    pub fn constant_offset_from(&self, mut pointer: Value) -> (Value, i128) {
        let mut total = 0;
        while let Some((offset, _)) =
            pointer.byte_offsets(self.module()).filter(|(_, scaled)| scaled.is_empty())
        {
            (pointer, total) = (pointer.operand(0), total + offset);
        }
        (pointer, total)
    }

    /// Whether what `load` reads from `base` is known to change inside the region.
    pub fn is_overwritten(&self, load: Value, base: InvariantId) -> bool {
        if leads_to_local(self, base) {
            return true;
        }
        let object = load.operand(0).underlying_object();
        self.writers.iter().any(|(writer, target)| {
            let same_float = load.ty().is_some_and(Ty::is_float) && writer.operand(0).ty() == load.ty();
            (*target == object || same_float) && self.graph.analyses.may_modify(*writer, load)
        })
    }

    /// An invariant integer as a polynomial, under the wishes granted so far.
    pub fn parameter(&mut self, id: InvariantId) -> Linear {
        let ty = self.invariants.ty(id);
        let mut value = match self.bindings.get(&id).copied() {
            None => {
                let extended =
                    matches!(self.invariants.node(id), Invariant::Apply(Operation::Cast(Cast::ZExt), _));
                return Linear { poly: id.poly(), signed: true, unsigned: extended, ..Linear::default() };
            }
            Some(Binding::Equal(constant)) => Linear::constant(constant),
            Some(Binding::SameAs(other)) => self.parameter(other),
            Some(Binding::MultipleOf(factor)) => {
                let divisor = self.invariants.integer(factor, ty);
                let quotient = self.apply(Operation::Binary(Binary::SDiv), vec![id, divisor], ty);
                let quotient = self.parameter(quotient);
                Linear { poly: &quotient.poly * factor, ..quotient }
            }
        };
        value.require(id.poly() - &value.poly, 0, 0);
        value
    }

    /// The distance in bytes between two pointers that are not known to be related. Its parameter is
    /// made to count from the start of a range to its end, as far as that can be told.
    pub fn distance(&mut self, from: InvariantId, to: InvariantId, seems_forward: bool) -> Linear {
        let fields = self.field_offset(from).zip(self.field_offset(to)).filter(|(a, b)| a != b);
        let is_forward = fields.map_or(seems_forward, |(from, to)| from < to);
        let guess = if is_forward { to } else { from };
        let end = *self.ends.entry((from.min(to), from.max(to))).or_insert(guess);
        let addresses = if end == to { [to, from] } else { [from, to] };
        let addresses = addresses.map(|id| self.apply(Operation::Cast(Cast::PtrToInt), vec![id], Ty::INDEX));
        let difference = self.apply(Operation::Binary(Binary::Sub), addresses.into(), Ty::INDEX);
        let distance = self.parameter(difference);
        Linear { poly: &distance.poly * if end == to { 1 } else { -1 }, ..distance }
    }

    /// Whether the parameter counts the bytes between two pointers.
    pub fn is_distance(&self, id: InvariantId) -> bool {
        let is_address = |id: &InvariantId| {
            matches!(self.invariants.node(*id), Invariant::Apply(Operation::Cast(Cast::PtrToInt), _))
        };
        match self.invariants.node(id) {
            Invariant::Apply(Operation::Binary(Binary::Sub), operands) => operands.iter().all(is_address),
            node => matches!(node, Invariant::RowLength { minus: Some(_), .. }),
        }
    }

    pub fn is_whole_distance(&self, poly: &Poly) -> bool {
        InvariantId::among(poly.variables()).any(|id| id.poly() == *poly && self.is_distance(id))
    }

    /// Whether the parameter is what is left after whole blocks, and so may well be zero.
    pub fn is_remainder(&self, id: InvariantId) -> bool {
        let operation = match self.invariants.node(id) {
            Invariant::Input(index) => self.inputs[*index].operation().map(|(operation, _)| operation),
            Invariant::Apply(operation, _) => Some(operation.clone()),
            _ => None,
        };
        matches!(operation, Some(Operation::Binary(Binary::And | Binary::SRem | Binary::URem)))
    }

    /// The invariant with the value of `poly`, as a 64-bit integer.
    pub fn formula_for(&mut self, poly: &Poly) -> InvariantId {
        let same = InvariantId::among(poly.variables())
            .find(|id| id.poly() == *poly && self.invariants.ty(*id) == Ty::INDEX);
        same.unwrap_or_else(|| {
            self.invariants.intern(Invariant::Formula(poly.clone()), Ty::INDEX, String::new)
        })
    }

    /// A parameter for the quotient of two invariants, rounded toward zero.
    pub fn quotient_parameter(&mut self, dividend: &Poly, divisor: &Poly) -> Poly {
        let operands = [dividend, divisor].map(|poly| self.formula_for(poly));
        self.apply(Operation::Binary(Binary::SDiv), operands.into(), Ty::INDEX).poly()
    }

    /// Undoes `name_invariant_parts`.
    pub fn spell_out(&self, poly: &Poly) -> Poly {
        poly.substitute(&|var| match var {
            Var::Param(index) => match self.invariants.node(InvariantId(*index)) {
                Invariant::Formula(formula) if !formula.has_terms() => Some(self.spell_out(formula)),
                _ => None,
            },
            _ => None,
        })
    }

    /// Gives each product of parameters, and each term of parameters alone, a parameter of its own.
    pub fn name_invariant_parts(&mut self, poly: &Poly) -> Poly {
        let mut result = Poly::default();
        for (vars, coefficient) in poly.terms() {
            let monomial = Poly::monomial(vars.clone(), 1);
            let named = match vars.as_slice() {
                [] | [Var::Param(_)] => monomial,
                _ if !monomial.varies() => {
                    self.invariants.intern(Invariant::Formula(monomial), Ty::INDEX, String::new).poly()
                }
                [Var::Term(term)] => term.rebuild(&mut |inner| self.name_invariant_parts(inner)),
                _ => monomial,
            };
            result = result + named * coefficient;
        }
        result
    }

    /// Where a parameter was loaded from, in bytes from the start of its structure.
    pub fn field_offset(&self, id: InvariantId) -> Option<i128> {
        match self.invariants.node(id) {
            Invariant::Load { offset, .. } => Some(*offset),
            Invariant::Input(index) if self.inputs[*index].opcode() == Some(Opcode::LLVMLoad) => {
                Some(self.constant_offset_from(self.inputs[*index].operand(0)).1)
            }
            _ => None,
        }
    }
}
