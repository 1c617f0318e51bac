//! What an instruction does besides giving a value, and whether a SCoP may contain it.

use super::{Obstacle, Rejection};
use crate::llvm::{Opcode, Value};
use crate::model::Errno;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It matters only if its value is used.
    None,
    Store,
    SetsErrno,
    /// `memset`
    Fill,
    /// `memcpy` or `memmove`
    Copy,
    /// The start or end of a local variable's life.
    Lifetime,
}

const HINTS: [&str; 6] = [
    "llvm.dbg.",
    "llvm.assume",
    "llvm.experimental.noalias.scope.decl",
    "llvm.prefetch",
    "llvm.donothing",
    "llvm.var.annotation",
];

pub(super) fn is_plain_branch(terminator: Value) -> bool {
    matches!(terminator.opcode(), Some(Opcode::LLVMBr | Opcode::LLVMSwitch))
}

pub fn effect_of(instruction: Value) -> Result<Effect, Rejection> {
    let reject = |obstacle: Obstacle| Err(obstacle.at(instruction));
    match instruction.opcode() {
        _ if instruction.is_volatile_or_atomic() => reject(Obstacle::Volatile),
        Some(Opcode::LLVMStore) => Ok(Effect::Store),
        Some(Opcode::LLVMAlloca) => {
            reject(Obstacle::Instruction("a variable-length array declared inside it"))
        }
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMFence) => {
            reject(Obstacle::Volatile)
        }
        Some(Opcode::LLVMInvoke) => reject(Obstacle::Instruction("a call that may throw")),
        Some(Opcode::LLVMCall) => {
            let name = instruction.callee().map(|callee| callee.name()).unwrap_or_default();
            let is = |prefix: &str| name.starts_with(prefix);
            match instruction.operation() {
                Some((operation, _)) if operation.errno() != Errno::Never => Ok(Effect::SetsErrno),
                _ if HINTS.into_iter().any(is) || !instruction.has_side_effects() => Ok(Effect::None),
                _ if is("llvm.lifetime.") => Ok(Effect::Lifetime),
                _ if !["llvm.memset.p", "llvm.memcpy.p", "llvm.memmove.p"].into_iter().any(is) => {
                    reject(Obstacle::Call(name))
                }
                _ if instruction.operand(3).as_integer() != Some(0) => reject(Obstacle::Volatile),
                _ => Ok(if is("llvm.memset") { Effect::Fill } else { Effect::Copy }),
            }
        }
        _ if is_plain_branch(instruction) => Ok(Effect::None),
        _ if instruction.has_side_effects()
            || instruction.block().is_some_and(|block| block.terminator() == instruction) =>
        {
            reject(Obstacle::Instruction("an instruction with unknown effects"))
        }
        _ => Ok(Effect::None),
    }
}
