//! The correspondence between LLVM's instructions and the model's operations.

use super::bridge::{polytile_is_no_builtin, polytile_writes_memory};
use super::sys::core::*;
use super::{Opcode, Value};
use crate::model::{Binary, Cast, FastMath, Operation, Predicate};

const BINARY: [(Opcode, Binary); 18] = [
    (Opcode::LLVMAdd, Binary::Add),
    (Opcode::LLVMSub, Binary::Sub),
    (Opcode::LLVMMul, Binary::Mul),
    (Opcode::LLVMSDiv, Binary::SDiv),
    (Opcode::LLVMUDiv, Binary::UDiv),
    (Opcode::LLVMSRem, Binary::SRem),
    (Opcode::LLVMURem, Binary::URem),
    (Opcode::LLVMShl, Binary::Shl),
    (Opcode::LLVMLShr, Binary::LShr),
    (Opcode::LLVMAShr, Binary::AShr),
    (Opcode::LLVMAnd, Binary::And),
    (Opcode::LLVMOr, Binary::Or),
    (Opcode::LLVMXor, Binary::Xor),
    (Opcode::LLVMFAdd, Binary::FAdd),
    (Opcode::LLVMFSub, Binary::FSub),
    (Opcode::LLVMFMul, Binary::FMul),
    (Opcode::LLVMFDiv, Binary::FDiv),
    (Opcode::LLVMFRem, Binary::FRem),
];

const CASTS: [(Opcode, Cast); 12] = [
    (Opcode::LLVMTrunc, Cast::Trunc),
    (Opcode::LLVMZExt, Cast::ZExt),
    (Opcode::LLVMSExt, Cast::SExt),
    (Opcode::LLVMFPToUI, Cast::FPToUI),
    (Opcode::LLVMFPToSI, Cast::FPToSI),
    (Opcode::LLVMUIToFP, Cast::UIToFP),
    (Opcode::LLVMSIToFP, Cast::SIToFP),
    (Opcode::LLVMFPTrunc, Cast::FPTrunc),
    (Opcode::LLVMFPExt, Cast::FPExt),
    (Opcode::LLVMPtrToInt, Cast::PtrToInt),
    (Opcode::LLVMIntToPtr, Cast::IntToPtr),
    (Opcode::LLVMBitCast, Cast::Bits),
];

/// Intrinsics whose last argument only says when the result may be poison.
pub(super) const WITH_POISON_FLAG: [&str; 3] = ["abs", "ctlz", "cttz"];

fn decode<T: Copy>(table: &[(Opcode, T)], opcode: Opcode) -> Option<T> {
    table.iter().find(|(other, _)| *other == opcode).map(|(_, meaning)| *meaning)
}

fn encode<T: PartialEq>(table: &[(Opcode, T)], meaning: T) -> Opcode {
    table.iter().find(|(_, other)| *other == meaning).expect("the table is complete").0
}

pub(super) fn binary_opcode(binary: Binary) -> Opcode {
    encode(&BINARY, binary)
}

pub(super) fn cast_opcode(cast: Cast) -> Opcode {
    encode(&CASTS, cast)
}

// SAFETY, for the whole block: the value is alive, and each call follows a test of its kind.
impl Value {
    /// What this instruction computes and from what, if the model has an operation for it.
    pub fn operation(self) -> Option<(Operation, Vec<Value>)> {
        let (opcode, mut operands) = (self.block().and(self.ty()).and(self.opcode())?, self.operands());
        let operation = match opcode {
            Opcode::LLVMFNeg => Operation::Negate,
            Opcode::LLVMSelect => Operation::Select,
            Opcode::LLVMFreeze => Operation::Freeze,
            Opcode::LLVMICmp => Operation::Compare(Predicate(unsafe { LLVMGetICmpPredicate(self.0) } as u32)),
            Opcode::LLVMFCmp => Operation::Compare(Predicate(unsafe { LLVMGetFCmpPredicate(self.0) } as u32)),
            Opcode::LLVMCall => {
                let callee = self.callee().filter(|callee| callee.blocks().next().is_none())?;
                Operation::from_callee(&callee.name(), unsafe { polytile_writes_memory(self.0) })?
            }
            _ => decode(&BINARY, opcode)
                .map(Operation::Binary)
                .or(decode(&CASTS, opcode).map(Operation::Cast))?,
        };
        match &operation {
            Operation::Intrinsic(name) if WITH_POISON_FLAG.contains(name) => operands.truncate(1),
            Operation::Library(name, _) => {
                let is_math =
                    self.ty()?.is_float() && operands.iter().all(|operand| operand.ty() == self.ty());
                if !is_math || (!name.starts_with("llvm.") && unsafe { polytile_is_no_builtin(self.0) }) {
                    return None;
                }
            }
            _ => {}
        }
        operands.iter().all(|operand| operand.ty().is_some()).then_some((operation, operands))
    }

    pub fn fast_math(self) -> FastMath {
        let has_flags = self.block().is_some() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0;
        FastMath(if has_flags { unsafe { LLVMGetFastMathFlags(self.0) } } else { 0 })
    }
}
