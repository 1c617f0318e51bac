//! `memset`, `memcpy`, `memmove`, zeroed allocations and array assignments, as loops.

use super::bodies::{Cursor, Translated};
use super::linear::Linear;
use super::locals::length_in_bytes;
use super::memory::{pointers, same_array};
use super::statements::Lifter;
use crate::algebra::Poly;
use crate::detect::{Effect, Obstacle};
use crate::model::Ty;

impl Lifter<'_, '_> {
    pub fn array_assignment(&mut self, at: Cursor) -> Translated<()> {
        let (call, assignment) = (at.cause, &self.memory.assignments[&at.cause]);
        self.drafts[at.statement.0].repeats = assignment.counts.clone();
        self.declared
            .assignments
            .push((self.position[&call], self.evaluator.depth(self.drafts[at.statement.0].block)));
        let value = self.access_memory(at, call.operand(1), Poly::default(), assignment.element, None)?;
        self.access_memory(at, call.operand(0), Poly::default(), assignment.element, Some(value)).map(drop)
    }

    /// The loop runs over the elements that other accesses use.
    pub fn block_operation(&mut self, at: Cursor, effect: Effect) -> Translated<()> {
        let (call, block) = (at.cause, self.drafts[at.statement.0].block);
        let reject = || Obstacle::Instruction("a memset or memcpy whose length is not linear").at(call);
        let length = length_in_bytes(self.evaluator, call).map_err(|_| reject())?;
        let pointers: Vec<_> = pointers(call).into_iter().map(|(pointer, _)| pointer).collect();
        let addresses = pointers
            .iter()
            .map(|pointer| self.address(at, *pointer).cloned())
            .collect::<Translated<Vec<_>>>()?;
        let element = addresses.iter().find_map(|address| self.memory.element(address.base.as_ref()?));
        let byte =
            if matches!(effect, Effect::Allocate { .. }) { Some(0) } else { call.operand(1).as_integer() };
        let fits = |ty: &Ty| {
            let whole = addresses
                .iter()
                .map(|address| &address.poly)
                .chain([&length.poly])
                .all(|p| p.content() % ty.bytes() == 0);
            whole && ty.has_vectors() && *ty != Ty::BOOL && (effect == Effect::Copy || byte.is_some())
        };
        let ty = element.into_iter().chain([64, 32, 16].map(Ty::Int)).find(fits).unwrap_or(Ty::Int(8));
        let count = self.evaluator.name_invariant_parts(&length.poly.floor_div(ty.bytes()));
        if !count.is_affine() {
            return Err(reject());
        }
        let is_move = call.callee().is_some_and(|callee| callee.name().starts_with("llvm.memmove"));
        let mut element = Poly::iter(self.evaluator.depth(block));
        if is_move && are_in_one_array(&addresses) {
            match (&addresses[0].poly - &addresses[1].poly)
                .as_constant()
                .filter(|_| addresses[0].base == addresses[1].base)
            {
                Some(1..) => element = &count - 1 - element,
                Some(_) => {}
                None => {
                    return Err(
                        Obstacle::Instruction("a memmove by a variable distance within one array").at(call)
                    );
                }
            }
        }
        self.control.needs.push((block, length.needs));
        self.drafts[at.statement.0].repeats = vec![count];
        let offset = element * ty.bytes();
        let value = match (effect, byte) {
            (Effect::Copy, _) => self.access_memory(at, call.operand(1), offset.clone(), ty, None)?,
            (_, Some(byte)) => self.constant(
                at,
                i128::from(u64::from_ne_bytes([byte as u8; 8]) >> (64 - 8 * ty.bytes())),
                ty,
            ),
            _ => self.operand(at, call.operand(1))?,
        };
        self.access_memory(at, pointers[0], offset, ty, Some(value)).map(drop)
    }
}

fn are_in_one_array(addresses: &[Linear]) -> bool {
    matches!(addresses, [Linear { base: Some(a), .. }, Linear { base: Some(b), .. }] if same_array(a, b))
}
