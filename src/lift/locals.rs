//! Memory that lives only inside the region. New code has a block of its own for each.

use super::evaluate::{Evaluator, bits};
use super::linear::{Base, Evaluated, Linear, Needs, or_opaque};
use super::memory::pointers;
use super::statements::Lifter;
use crate::detect::{BlockId, Effect, Obstacle, Rejection, effect_of, is_version_call, requested_bytes};
use crate::llvm::{Opcode, Use, Value};
use crate::model::{Invariant, InvariantId};

/// The size of an allocation, or the length of a `memset` or `memcpy`.
pub fn length_in_bytes(evaluator: &mut Evaluator, instruction: Value) -> Evaluated<Linear> {
    let is_array = instruction.opcode() == Some(Opcode::LLVMAlloca);
    let unit = if is_array { or_opaque(instruction.allocated_element_bytes(evaluator.module()))? } else { 1 };
    requested_bytes(instruction).into_iter().try_fold(Linear::constant(unit), |product, factor| {
        product.times(&evaluator.value(factor, evaluator.home(instruction))?.exactly_unsigned(bits(factor)?))
    })
}

/// New code leaves out what ends a life, which is right only if it leaves out the start too.
pub fn check_end_of_life(evaluator: &mut Evaluator, end: Value, block: BlockId) -> Result<Needs, Rejection> {
    let mut needs = Needs::new();
    let (is_local, obstacle) = match effect_of(end)? {
        Effect::Lifetime => {
            let object = end.operands().pop().ok_or(Obstacle::Lifetime)?;
            (local_bytes(evaluator, object)?.is_some(), Obstacle::Lifetime)
        }
        Effect::RestoreStack => {
            (evaluator.home(end.operand(0)).is_some_and(|_| !end.operand(0).is_phi()), Obstacle::Lifetime)
        }
        _ => {
            let freed = evaluator.value(end.operand(0), Some(block)).unwrap_or_default();
            needs = freed.needs;
            (matches!(freed.base, Some(Base::Scratch(_))), Obstacle::Allocation)
        }
    };
    is_local.then_some(needs).ok_or(obstacle.at(end))
}

fn is_marker(instruction: Value) -> bool {
    effect_of(instruction) == Ok(Effect::Lifetime)
}

fn starts_a_life(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime.start"))
}

fn is_declared_inside(evaluator: &Evaluator, object: Value) -> bool {
    let is_marked_inside = |edge: Use| evaluator.home(edge.user()).is_some() && is_marker(edge.user());
    object.opcode() == Some(Opcode::LLVMAlloca) && object.uses().any(is_marked_inside)
}

/// Whether an invariant is computed from the address of a variable that the region declares. That is
/// the address of the original, which new code does not fill.
pub fn leads_to_local(evaluator: &Evaluator, pointer: InvariantId) -> bool {
    evaluator.invariants.closure([pointer]).into_iter().any(|id| match evaluator.invariants.node(id) {
        Invariant::Input(index) => {
            is_declared_inside(evaluator, evaluator.inputs[*index].underlying_object())
        }
        _ => false,
    })
}

impl Lifter<'_, '_> {
    /// Whether `base` is a variable that is declared in the block of `store`, and used only where that
    /// block has run. If a branch skips the block, nothing can see the store.
    pub fn is_scoped_to_block(&self, base: &Base, store: Value) -> bool {
        let (evaluator, graph) = (&*self.evaluator, self.evaluator.graph);
        let (Base::Pointer(id), Some(block)) = (base, evaluator.home(store)) else { return false };
        let Invariant::Input(index) = *evaluator.invariants.node(*id) else { return false };
        let mut earlier = graph[block].instructions().take_while(|each| *each != store);
        let mut users =
            self.memory.addresses.iter().filter(|(_, address)| address.base.as_ref() == Some(base));
        earlier.any(|each| starts_a_life(each) && each.operands().last() == Some(&evaluator.inputs[index]))
            && users
                .all(|((user, _), _)| evaluator.home(*user).is_some_and(|home| graph.dominates(block, home)))
    }
}

/// The size of `object` if it is a variable that the region declares. Since generated code never
/// starts its life, it gets a copy; so nothing but plain accesses may see its address.
pub fn local_bytes(evaluator: &Evaluator, object: Value) -> Result<Option<i128>, Rejection> {
    if !is_declared_inside(evaluator, object) {
        return Ok(None);
    }
    let starts_outside = |user: Value| evaluator.home(user).is_none() && starts_a_life(user);
    let (mut pending, mut seen) = (vec![object], vec![object]);
    while let Some(pointer) = pending.pop() {
        for user in pointer.uses().map(|edge| edge.user()) {
            // A failed assertion shows the values that it compared, but only the original gets there.
            let block = evaluator.graph.block_of(user);
            if block.is_some_and(|block| evaluator.graph.is_failure(block)) && !is_marker(user) {
                continue;
            }
            let inside = evaluator.home(user).is_some();
            let is_accessed = pointers(user).iter().any(|(accessed, _)| *accessed == pointer)
                && !(user.opcode() == Some(Opcode::LLVMStore) && user.operand(0) == pointer)
                || user.opcode() == Some(Opcode::LLVMICmp)
                || is_version_call(user);
            let is_derived = match user.byte_offsets(evaluator.module()) {
                Some((_, scaled)) => inside || scaled.is_empty(),
                None => inside && matches!(user.opcode(), Some(Opcode::LLVMSelect | Opcode::LLVMPHI)),
            };
            let is_harmless = inside && is_accessed || is_marker(user) && !starts_outside(user);
            if is_derived && !seen.contains(&user) {
                seen.push(user);
                pending.push(user);
            } else if !is_derived && !is_harmless {
                return Err(Obstacle::Lifetime.at(user));
            }
        }
    }
    let bytes = object.allocated_element_bytes(evaluator.module()).zip(object.operand(0).as_integer());
    bytes.map(|(element, count)| Some(element * count)).ok_or(Obstacle::Lifetime.into())
}
