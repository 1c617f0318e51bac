//! Translates each statement's instructions into a body, with scalars for the values that cross
//! from one statement to another.

use super::arrays::{FlatArray, new_array};
use super::linear::{Base, Linear};
use super::memory::why_no_address;
use super::statements::{Lifter, unsupported};
use super::uses::Source;
use crate::algebra::Poly;
use crate::detect::{Effect, Obstacle, Rejection, effect_of};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::*;

pub type Translated<T> = Result<T, Rejection>;

/// Where in a statement a translation happens, and on behalf of which instruction.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub statement: StmtId,
    pub cause: Value,
}

impl Lifter<'_, '_> {
    pub fn build_bodies(&mut self) -> Translated<()> {
        for statement in (0..self.drafts.len()).map(StmtId) {
            for cause in self.drafts[statement.0].instructions.clone() {
                self.instruction(Cursor { statement, cause })?;
            }
            for (phi, choices) in self.drafts[statement.0].phi_writes.clone() {
                let at = Cursor { statement, cause: phi.value };
                let value = self.selection(at, phi, &choices)?;
                let kind = if self.evaluator.home(phi.value).is_some() {
                    MemoryKind::Phi
                } else {
                    MemoryKind::ExitPhi
                };
                let array = self.scalar(phi, kind)?;
                self.access_scalar(at, array, Some(value), 2);
            }
        }
        for (index, value) in self.outputs.clone().into_iter().enumerate() {
            let kind =
                if self.evaluator.home(value).is_some() { MemoryKind::Value } else { MemoryKind::ExitPhi };
            let (array, foreseen) =
                (self.scalar(Lane::new(value, 0), kind)?, self.foreseen.get(&value).copied());
            if let Storage::Scalar { output, initial } = &mut self.declared.arrays[array.0].0.storage {
                (*output, *initial) = (Some(index), foreseen.or(*initial));
            }
            if let (Some(&statement), None) = (self.home.get(&value), foreseen) {
                self.publish(Cursor { statement, cause: value }, Lane::new(value, 0))?;
            }
        }
        Ok(())
    }

    pub fn push(&mut self, at: Cursor, kind: OpKind, ty: Ty, operands: Vec<OpId>) -> OpId {
        self.drafts[at.statement.0]
            .body
            .push(Op { source: at.cause.source_line(), ..Op::new(kind, ty, operands) })
    }

    pub fn apply(&mut self, at: Cursor, operation: Operation, ty: Ty, operands: Vec<OpId>) -> OpId {
        self.push(at, OpKind::Apply(operation, FastMath::default()), ty, operands)
    }

    pub fn constant(&mut self, at: Cursor, value: i128, ty: Ty) -> OpId {
        let id = self.evaluator.invariants.integer(value, ty);
        self.push(at, OpKind::Invariant(id), ty, Vec::new())
    }

    fn rank(&self, at: Cursor, step: usize) -> (usize, usize) {
        (self.position.get(&at.cause).copied().unwrap_or(usize::MAX), step)
    }

    /// The one array for a value in one of its roles.
    fn scalar(&mut self, lane: Lane, kind: MemoryKind) -> Translated<ArrayId> {
        if let Some(id) = self.declared.scalars.get(&(lane, kind)) {
            return Ok(*id);
        }
        let value = lane.value;
        let element = lane.ty().ok_or(Obstacle::Type.at(value))?;
        let enters = match kind {
            MemoryKind::Phi => self.evaluator.home(value) == Some(self.evaluator.region.entry()),
            _ => kind == MemoryKind::Value && self.evaluator.home(value).is_none(),
        };
        if enters && value.ty() != Some(element) {
            return Err(Obstacle::Type.at(value));
        }
        let storage = Storage::Scalar {
            initial: enters.then(|| self.evaluator.on_entry(value, element)),
            output: None,
        };
        let array = Array { name: value.name(), kind, element, strides: Vec::new(), storage };
        self.declared.arrays.push((
            array,
            self.position.get(&value).map_or(usize::MAX, |p| 2 * p + usize::from(kind == MemoryKind::Value)),
        ));
        self.declared.scalars.insert((lane, kind), ArrayId(self.declared.arrays.len() - 1));
        Ok(ArrayId(self.declared.arrays.len() - 1))
    }

    fn access_scalar(&mut self, at: Cursor, array: ArrayId, stored: Option<OpId>, step: usize) -> OpId {
        let access = Access { rank: self.rank(at, step), ..Access::to(Place::scalar(array)) };
        let kind = if stored.is_some() { OpKind::Store(access) } else { OpKind::Load(access) };
        self.push(at, kind, self.declared.arrays[array.0].0.element, stored.into_iter().collect())
    }

    /// Has the defining statement write the value to its scalar, once.
    fn publish(&mut self, at: Cursor, lane: Lane) -> Translated<ArrayId> {
        let (array, rank) = (self.scalar(lane, MemoryKind::Value)?, self.rank(at, 1));
        let writes = self.drafts[at.statement.0]
            .body
            .ops
            .iter_mut()
            .filter(|op| op.is_store())
            .filter_map(Op::access_mut);
        match writes.into_iter().find(|access| access.place.array == array) {
            Some(write) => write.rank = write.rank.min(rank),
            None => {
                let stored = self.lane(at, lane.of(lane.value))?;
                self.access_scalar(at, array, Some(stored), 1);
            }
        }
        Ok(array)
    }

    pub fn operand(&mut self, at: Cursor, value: Value) -> Translated<OpId> {
        self.lane(at, value.lane(0))
    }

    pub fn lane(&mut self, at: Cursor, lane: Lane) -> Translated<OpId> {
        if let Some(op) = self.drafts[at.statement.0].values.get(&lane) {
            return Ok(*op);
        }
        let (value, ty) = (lane.value, lane.ty().ok_or(Obstacle::Type.at(at.cause))?);
        let op = match self.classify(lane, at.statement) {
            Source::Constant(id) | Source::Hoisted(id) | Source::Parameter(id) => {
                self.push(at, OpKind::Invariant(id), ty, Vec::new())
            }
            Source::Counted(linear) => {
                self.control.needs.push((self.drafts[at.statement.0].block, linear.needs));
                match linear.base {
                    Some(Base::Pointer(base)) => {
                        let base = self.push(at, OpKind::Invariant(base), ty, Vec::new());
                        let offset = self.push(at, OpKind::Index(linear.poly), Ty::INDEX, Vec::new());
                        self.apply(at, Operation::Offset, ty, vec![base, offset])
                    }
                    _ => self.push(at, OpKind::Index(linear.poly), ty, Vec::new()),
                }
            }
            Source::ReadOnly(id) if self.evaluator.home(value).is_some() => {
                self.push(at, OpKind::Invariant(id), ty, Vec::new())
            }
            Source::ReadOnly(_) => {
                let array = self.scalar(lane, MemoryKind::Value)?;
                self.access_scalar(at, array, None, 1)
            }
            Source::Inter(statement) if self.needed.contains(&lane) => {
                let array = self.publish(Cursor { statement, ..at }, lane)?;
                self.access_scalar(at, array, None, 1)
            }
            Source::Intra | Source::Inter(_) | Source::Block | Source::Unsupported => {
                return Err(unsupported(value));
            }
        };
        self.drafts[at.statement.0].values.insert(lane, op);
        Ok(op)
    }

    fn instruction(&mut self, at: Cursor) -> Translated<()> {
        let (instruction, effect) = (at.cause, effect_of(at.cause)?);
        if let Some(stores) = self.evaluator.replaced.get(&instruction).cloned() {
            return stores.into_iter().try_for_each(|(cell, phases)| {
                let id = phases[self.evaluator.phase.index];
                let ty = self.evaluator.invariants.ty(id);
                let value = self.push(at, OpKind::Invariant(id), ty, Vec::new());
                self.access(at, Linear::pointer(Base::Pointer(cell)), ty, Some(value)).map(drop)
            });
        }
        if effect == Effect::Assign {
            return self.array_assignment(at);
        }
        if effect.is_loop() {
            return self.block_operation(at, effect);
        }
        let typed = if effect == Effect::Store { instruction.operand(0) } else { instruction };
        let Some((ty, count)) = typed.lanes() else { return Ok(()) };
        let pointee = self.memory.choices.get(&instruction).into_iter().flatten().copied();
        for lane in (0..count).map(|index| Lane::new(instruction, index)).chain(pointee) {
            if self.needed.contains(&lane) && !self.drafts[at.statement.0].values.contains_key(&lane) {
                let op = self.translate(at, lane, lane.pointee.unwrap_or(ty))?;
                self.drafts[at.statement.0].values.insert(lane, op);
            }
        }
        Ok(())
    }

    fn translate(&mut self, at: Cursor, lane: Lane, ty: Ty) -> Translated<OpId> {
        let (instruction, offset) = (at.cause, Poly::constant(lane.index as i128 * ty.bytes()));
        Ok(match instruction.opcode() {
            Some(Opcode::LLVMStore) => {
                let value = self.lane(at, lane.of(instruction.operand(0)))?;
                self.access_memory(at, instruction.operand(1), offset, ty, Some(value))?
            }
            Some(Opcode::LLVMLoad) if self.memory.followed.contains_key(&instruction) => {
                self.lane(at, self.memory.followed[&instruction])?
            }
            Some(Opcode::LLVMSelect) if lane.pointee.is_some() => self.select_pointee(at, lane, ty)?,
            Some(Opcode::LLVMLoad) => self.access_memory(at, instruction.operand(0), offset, ty, None)?,
            Some(Opcode::LLVMPHI) if self.is_selection(instruction) => {
                self.selection(at, lane, &self.live_incoming(instruction))?
            }
            Some(Opcode::LLVMPHI) => {
                let array = self.scalar(lane, MemoryKind::Phi)?;
                self.access_scalar(at, array, None, 3)
            }
            Some(Opcode::LLVMGetElementPtr) => self.computed_address(at)?,
            _ => {
                let (operation, operands) =
                    instruction.lanewise_operation().ok_or_else(|| unsupported(instruction))?;
                let operation = match operation {
                    Operation::ComplexProduct(_) => Operation::ComplexProduct(lane.index),
                    Operation::ComplexQuotient { is_vector, .. } => {
                        Operation::ComplexQuotient { part: lane.index, is_vector }
                    }
                    other => other,
                };
                let operands = operands
                    .into_iter()
                    .map(|operand| self.lane(at, lane.of(operand)))
                    .collect::<Translated<_>>()?;
                let guard = if operation.needs_guard() { self.guard(at)? } else { None };
                let op = self.push(at, OpKind::Apply(operation, instruction.fast_math()), ty, operands);
                self.drafts[at.statement.0].body.ops[op.0].guard = guard;
                op
            }
        })
    }

    fn computed_address(&mut self, at: Cursor) -> Translated<OpId> {
        let (constant, scaled) =
            at.cause.byte_offsets(self.evaluator.module()).ok_or(Obstacle::Type.at(at.cause))?;
        let mut offset = self.constant(at, constant, Ty::INDEX);
        for (index, scale) in scaled {
            let mut term = self.operand(at, index)?;
            match index.ty() {
                Some(Ty::INDEX) => {}
                Some(Ty::Int(..64)) => {
                    term = self.apply(at, Operation::Cast(Cast::SExt), Ty::INDEX, vec![term])
                }
                _ => return Err(Obstacle::Type.at(at.cause)),
            }
            let scale = self.constant(at, scale, Ty::INDEX);
            term = self.apply(at, Operation::Binary(Binary::Mul), Ty::INDEX, vec![term, scale]);
            offset = self.apply(at, Operation::Binary(Binary::Add), Ty::INDEX, vec![offset, term]);
        }
        let base = self.operand(at, at.cause.operand(0))?;
        Ok(self.apply(at, Operation::Offset, Ty::Pointer, vec![base, offset]))
    }

    pub fn address(&mut self, at: Cursor, pointer: Value) -> Translated<&Linear> {
        let known = self.memory.addresses.get(&(at.cause, pointer));
        known.ok_or_else(|| why_no_address(self.evaluator, pointer).at(at.cause))
    }

    pub fn access_memory(
        &mut self,
        at: Cursor,
        pointer: Value,
        extra: Poly,
        ty: Ty,
        stored: Option<OpId>,
    ) -> Translated<OpId> {
        let address = self.address(at, pointer)?.clone();
        self.access(at, Linear { poly: &address.poly + extra, ..address }, ty, stored)
    }

    fn access(&mut self, at: Cursor, address: Linear, ty: Ty, stored: Option<OpId>) -> Translated<OpId> {
        let base = address.base.expect("a pointer has a base");
        if matches!(ty, Ty::Int(bits) if i128::from(bits) != ty.bytes() * 8) {
            return Err(Obstacle::Instruction("an access to an integer of unusual width").at(at.cause));
        }
        let flat = match self.declared.flat_arrays.iter().position(|flat| flat.holds(&base)) {
            Some(known) => known,
            None => {
                self.declared.arrays.push((new_array(self.evaluator, &base, ty)?, 2 * self.rank(at, 0).0));
                self.declared.flat_arrays.push(FlatArray {
                    id: ArrayId(self.declared.arrays.len() - 1),
                    base: base.clone(),
                    hints: Default::default(),
                });
                self.declared.flat_arrays.len() - 1
            }
        };
        let is_harmless = stored.is_some()
            && address.poly.as_constant().is_some()
            && self.is_scoped_to_block(&base, at.cause);
        self.declared.flat_arrays[flat].hints.extend(address.strides);
        self.control.needs.push((self.drafts[at.statement.0].block, address.needs));
        let row = if let Base::Row(_, row) = base { Some(row) } else { None };
        let is_plain = matches!(at.cause.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore));
        let align = if is_plain { at.cause.alignment().min(ty.bytes() as u32) } else { 1 };
        let place = Place {
            array: self.declared.flat_arrays[flat].id,
            subscripts: row.into_iter().chain([address.poly]).collect(),
        };
        let access = Access { place, original: None, align, rank: self.rank(at, 0) };
        // A PHI's candidate is loaded at the source of its edge, under that block's guard.
        let guard = if at.cause.is_phi() || is_harmless { None } else { self.guard(at)? };
        let op = self.push(
            at,
            if stored.is_some() { OpKind::Store(access) } else { OpKind::Load(access) },
            ty,
            stored.into_iter().collect(),
        );
        self.drafts[at.statement.0].body.ops[op.0].guard = guard;
        Ok(op)
    }
}
