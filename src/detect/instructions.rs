//! What an instruction does besides giving a value, and whether a SCoP may contain it.

use super::{GENERATED, Obstacle, Rejection};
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
    /// An array assignment by Fortran's run-time library.
    Assign,
    /// The start or end of a local variable's life.
    Lifetime,
    /// `malloc` and its kin, or a variable-length array.
    Allocate {
        zeroed: bool,
    },
    /// `free` and its kin.
    Release,
    /// The end of the scope of variable-length arrays.
    RestoreStack,
}

impl Effect {
    /// Whether it stands for loops over elements.
    pub fn is_loop(self) -> bool {
        matches!(self, Effect::Fill | Effect::Copy | Effect::Assign | Effect::Allocate { zeroed: true })
    }
}

const HINTS: [&str; 7] = [
    "llvm.dbg.",
    "llvm.assume",
    "llvm.experimental.noalias.scope.decl",
    "llvm.prefetch",
    "llvm.donothing",
    "llvm.var.annotation",
    "llvm.stacksave",
];

pub(super) fn is_plain_branch(terminator: Value) -> bool {
    terminator.is_branch() || terminator.opcode() == Some(Opcode::LLVMSwitch)
}

/// What a call of the C, C++ or Rust allocator does, where the language lets a compiler omit it.
fn heap_effect(call: Value) -> Option<Effect> {
    let callee = call.callee()?;
    let name = callee.name();
    // Rust's names for these start with a hash.
    let effect = match name.find("__rust_").map_or(&*name, |start| &name[start..]) {
        "malloc" | "_Znwm" | "_Znam" | "__rust_alloc" => Effect::Allocate { zeroed: false },
        "calloc" | "__rust_alloc_zeroed" => Effect::Allocate { zeroed: true },
        "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" | "__rust_dealloc" => Effect::Release,
        "__rust_no_alloc_shim_is_unstable_v2" => return Some(Effect::None),
        _ => return None,
    };
    (callee.blocks().next().is_none() && !call.is_no_builtin() && !call.operands().is_empty())
        .then_some(effect)
}

/// A call of the optimized version of a nest. Taken to decline, it leaves the original nest to be
/// modelled, as part of a larger one into which it has been inlined.
pub fn is_version_call(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.has_attribute(GENERATED))
}

/// The call behind a value that says whether an optimized version has run.
pub fn call_behind_verdict(verdict: Value) -> Option<Value> {
    let hidden = if verdict.opcode()? == Opcode::LLVMSelect { verdict.operand(2) } else { verdict };
    hidden.callee().filter(|callee| callee.name() == "llvm.expect.i1")?;
    let plain = hidden.operand(0);
    (hidden == verdict || verdict.operand(1) == plain).then_some(())?;
    let mut sources = if plain.is_phi() { plain.operands() } else { vec![plain] };
    sources.retain(|source| source.constant_bits() != Some(0));
    let [call] = sources[..] else { return None };
    is_version_call(call).then_some(call)
}

pub(super) fn is_allocation(instruction: Value) -> bool {
    matches!(heap_effect(instruction), Some(Effect::Allocate { .. }))
}

/// The values whose product is the size of an allocation, or the length of a `memset` or `memcpy`.
/// For a variable-length array they count elements.
pub fn requested_bytes(instruction: Value) -> Vec<Value> {
    let operands = instruction.operands();
    match effect_of(instruction) {
        Ok(Effect::Fill | Effect::Copy) => vec![operands[2]],
        _ if instruction.callee().is_some_and(|callee| callee.name() == "calloc") => operands,
        _ => vec![operands[0]],
    }
}

pub fn effect_of(instruction: Value) -> Result<Effect, Rejection> {
    let reject = |obstacle: Obstacle| Err(obstacle.at(instruction));
    let callee = || instruction.callee().map(|callee| callee.name()).unwrap_or_default();
    match instruction.opcode() {
        _ if instruction.is_volatile_or_atomic() => reject(Obstacle::Volatile),
        Some(Opcode::LLVMStore) => Ok(Effect::Store),
        Some(Opcode::LLVMAlloca) => Ok(Effect::Allocate { zeroed: false }),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMFence) => {
            reject(Obstacle::Volatile)
        }
        Some(Opcode::LLVMInvoke) => match heap_effect(instruction) {
            Some(effect @ Effect::Allocate { .. }) => Ok(effect),
            _ => reject(Obstacle::Call(callee())),
        },
        Some(Opcode::LLVMCall) => {
            let name = callee();
            let is = |prefix: &str| name.starts_with(prefix);
            match instruction.lanewise_operation() {
                Some((operation, _)) if operation.errno() != Errno::Never => Ok(Effect::SetsErrno),
                Some(_) => Ok(Effect::None),
                _ if is_version_call(instruction) => Ok(Effect::None),
                _ if HINTS.into_iter().any(is) || !instruction.has_side_effects() => Ok(Effect::None),
                _ if name == "_FortranAAssign" && instruction.operands().len() == 4 => Ok(Effect::Assign),
                _ if is("llvm.lifetime.") => Ok(Effect::Lifetime),
                _ if is("llvm.stackrestore") => Ok(Effect::RestoreStack),
                _ if !["llvm.memset.p0", "llvm.memcpy.p", "llvm.memmove.p"].into_iter().any(is) => {
                    heap_effect(instruction).map_or_else(|| reject(Obstacle::Call(name.clone())), Ok)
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
