//! The correspondence between LLVM's instructions and the model's operations.

use super::bridge::polytile_writes_memory;
use super::sys::core::*;
use super::{Opcode, Value};
use crate::model::{Binary, Cast, FastMath, Operation, Predicate, Ty};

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
    /// What this scalar instruction computes and from what, if the model has an operation for it.
    pub fn operation(self) -> Option<(Operation, Vec<Value>)> {
        self.ty().and_then(|_| self.lanewise_operation())
    }

    /// The same for each lane of a small vector. A larger one is the programmer's own vector code.
    pub fn lanewise_operation(self) -> Option<(Operation, Vec<Value>)> {
        let (opcode, (ty, lanes)) = (self.block().and(self.opcode())?, self.lanes()?);
        if opcode == Opcode::LLVMCall && lanes == 2 && ty.is_float() {
            let complex = self.callee().and_then(|callee| match (&*callee.name(), ty) {
                ("__mulsc3", Ty::Float) | ("__muldc3", Ty::Double) => Some(Operation::ComplexProduct(0)),
                ("__divsc3", Ty::Float) | ("__divdc3", Ty::Double) => {
                    Some(Operation::ComplexQuotient { part: 0, is_vector: self.vector_type().is_some() })
                }
                _ => None,
            });
            if complex.is_some() && self.operands().iter().map(|operand| operand.ty()).eq([Some(ty); 4]) {
                return complex.zip(Some(self.operands()));
            }
        }
        if lanes > 1 && ty.bytes() * lanes as i128 > 8 && opcode != Opcode::LLVMSelect {
            return None;
        }
        let mut operands = self.operands();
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
                // A program's own function of the same name is unlikely to have the same signature.
                let argument = operands.first()?.ty().filter(|argument| argument.is_float())?;
                let rounds = name.contains("lrint") || name.contains("lround");
                let is_math = lanes == 1
                    && if rounds { matches!(ty, Ty::Int(32 | 64)) } else { ty == argument }
                    && (name.starts_with("llvm.")
                        || operands.iter().all(|other| other.ty() == Some(argument)));
                if !is_math || (!name.starts_with("llvm.") && self.is_no_builtin()) {
                    return None;
                }
            }
            _ => {}
        }
        let fits = |operand: &Value| {
            operand.lanes().is_some_and(|(_, own)| own == lanes || own == 1 && operation == Operation::Select)
        };
        operands.iter().all(fits).then_some((operation, operands))
    }

    pub fn fast_math(self) -> FastMath {
        let has_flags = self.block().is_some() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0;
        FastMath(if has_flags { unsafe { LLVMGetFastMathFlags(self.0) } } else { 0 })
    }
}
