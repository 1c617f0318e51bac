//! Front ends pass a structure of two numbers as a vector or an aggregate. This sees their parts.
//!
//! SAFETY, for the whole file: every handle is alive while a pass runs, and a call that needs a
//! certain kind of value comes after a test for it.

use super::sys::LLVMTypeKind;
use super::sys::core::*;
use super::value::model_type;
use super::{Opcode, Value};
use crate::model::Ty;

/// One element of a vector or of a pair. A scalar is its own lane zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub value: Value,
    pub index: usize,
    /// With a type, this stands for what lies `index` bytes after the pointer `value`.
    pub pointee: Option<Ty>,
}

impl Lane {
    pub fn new(value: Value, index: usize) -> Self {
        Self { value, index, pointee: None }
    }

    pub fn ty(self) -> Option<Ty> {
        self.pointee.or(self.value.lanes().map(|(ty, _)| ty))
    }

    /// The same lane of an operand, or the operand itself if that is a scalar.
    pub fn of(self, operand: Value) -> Lane {
        if self.pointee.is_some() && operand.ty() == Some(Ty::Pointer) {
            return Lane { value: operand, ..self };
        }
        operand.lane(if operand.ty().is_some() { 0 } else { self.index })
    }
}

impl Value {
    /// The type and the number of the lanes.
    pub fn lanes(self) -> Option<(Ty, usize)> {
        let pair = || unsafe {
            let ty = LLVMTypeOf(self.0);
            let is_pair = LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMStructTypeKind
                && LLVMCountStructElementTypes(ty) == 2
                && LLVMStructGetTypeAtIndex(ty, 0) == LLVMStructGetTypeAtIndex(ty, 1);
            is_pair.then(|| model_type(LLVMStructGetTypeAtIndex(ty, 0)))?.map(|ty| (ty, 2))
        };
        let several = || self.vector_type().or_else(pair).filter(|(ty, _)| ty.has_vectors());
        self.ty().map(|ty| (ty, 1)).or_else(several)
    }

    /// Where the lane is computed, past instructions that only move lanes about.
    pub fn lane(self, index: usize) -> Lane {
        std::iter::successors(Some(Lane::new(self, index)), |lane| lane.value.source_of(lane.index))
            .last()
            .expect("the lane itself")
    }

    fn source_of(self, index: usize) -> Option<Lane> {
        if self.ty().is_none() && self.is_constant() && self.opcode().is_none() {
            let element = Value::new(unsafe { LLVMGetAggregateElement(self.0, index as u32) })?;
            return Some(Lane::new(element, 0));
        }
        let opcode = self.block().and(self.opcode())?;
        let position = |operand: usize| usize::try_from(self.operand(operand).as_integer()?).ok();
        let field = || unsafe { (LLVMGetNumIndices(self.0) == 1).then(|| *LLVMGetIndices(self.0) as usize) };
        let (operand, index) = match opcode {
            Opcode::LLVMExtractElement => (0, position(1)?),
            Opcode::LLVMExtractValue => (0, field()?),
            Opcode::LLVMInsertElement if position(2)? == index => (1, 0),
            Opcode::LLVMInsertValue if field()? == index => (1, 0),
            Opcode::LLVMInsertElement | Opcode::LLVMInsertValue => (0, index),
            Opcode::LLVMShuffleVector => {
                let (_, count) = self.operand(0).lanes()?;
                // An undefined lane may be any.
                let chosen = usize::try_from(unsafe { LLVMGetMaskValue(self.0, index as u32) }).unwrap_or(0);
                (chosen / count, chosen % count)
            }
            _ => return None,
        };
        let value = self.operand(operand);
        (index < value.lanes()?.1).then_some(Lane::new(value, index))
    }
}
