//! Loads through a pointer that is chosen among several, as a choice among loaded values.
//!
//! LLVM turns `c ? a[i] : b[i]` into `*(c ? &a[i] : &b[i])`, and `std::max_element` carries a pointer
//! to the best element so far. Loading each candidate where it enters the choice gives the same value
//! if nothing is stored from there to the real load.

use super::bodies::{Cursor, Translated};
use super::evaluate::Evaluator;
use super::memory::pointers;
use super::statements::Lifter;
use crate::algebra::Poly;
use crate::detect::{BlockId, Effect, effect_of};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::{Binary, OpId, Operation, Ty};

const MAX_CHOICES: usize = 16;

/// A pointer with a known address that enters a choice.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// The selection or PHI.
    pub choice: Value,
    pub pointer: Value,
    /// Where it is loaded from.
    pub block: BlockId,
}

impl Evaluator<'_> {
    /// What `load` gives, in terms of the pointer that it adds a constant to.
    pub fn pointee(&self, load: Value) -> Option<Lane> {
        let (value, offset) = self.constant_offset_from(load.operand(0));
        Some(Lane { value, index: offset as usize, pointee: Some(load.ty()?) })
    }

    /// The selections and PHIs that lead to the pointer of `load`, and what they choose among.
    pub fn candidates(&mut self, load: Value) -> Option<(Vec<Value>, Vec<Candidate>)> {
        let (graph, end) = (self.graph, self.home(load)?);
        let (mut choices, mut found, mut starts) = (vec![self.pointee(load)?.value], Vec::new(), Vec::new());
        for next in 0..=MAX_CHOICES {
            let Some(&choice) = choices.get(next) else {
                let between = self.region.instructions(graph).take_while(|other| *other != load);
                let mut between = between.skip_while(|other| !starts.contains(other));
                let is_quiet =
                    between.all(|other| matches!(effect_of(other), Ok(Effect::None | Effect::SetsErrno)));
                return is_quiet.then_some((choices, found));
            };
            let home = self.home(choice).filter(|_| !self.is_from_outside(choice))?;
            let arms = match choice.opcode()? {
                Opcode::LLVMSelect => vec![(home, choice.operand(1)), (home, choice.operand(2))],
                Opcode::LLVMPHI => self.incoming(choice, |_| true),
                _ => return None,
            };
            // Neither the choice nor the load may repeat with the stores that follow the load.
            let repeats_load = choice.is_phi() && graph.is_header(home) && graph.contains(Some(home), end);
            (graph.contains(graph.level(end), home) && !repeats_load).then_some(())?;
            for (block, pointer) in arms {
                self.is_inside(block).then_some(())?;
                starts.push(if choice.is_phi() { graph[block].terminator() } else { choice });
                if self.value(pointer, Some(block)).is_ok() {
                    let candidate = Candidate { choice, pointer, block };
                    self.may_load(&candidate, load).then(|| found.push(candidate))?;
                } else if !choices.contains(&pointer) {
                    choices.push(pointer);
                }
            }
        }
        None
    }

    /// Whether the original accesses the candidate whenever the model would load it.
    fn may_load(&self, candidate: &Candidate, load: Value) -> bool {
        let (graph, Candidate { choice, pointer, block }) = (self.graph, *candidate);
        let Some(lane) = self.pointee(load) else { return false };
        let is_last = lane.value == choice && load.block() == choice.block();
        let loads_next = |next: &BlockId| {
            is_last && choice.block() == Some(graph[*next])
                || self.accesses(lane.of(pointer), |at| at == *next)
        };
        self.is_accessed_by(lane.of(pointer), block)
            || if choice.is_phi() { graph.successors(block).iter().all(loads_next) } else { is_last }
    }

    /// Whether every path through `block` accesses the pointer, there or before.
    fn is_accessed_by(&self, lane: Lane, block: BlockId) -> bool {
        self.accesses(lane, |at| self.graph.dominates(at, block))
    }

    fn accesses(&self, lane: Lane, place: impl Fn(BlockId) -> bool) -> bool {
        let mut users = lane.value.uses().map(|edge| edge.user()).filter(|_| lane.index == 0);
        users.any(|user| {
            self.home(user).is_some_and(&place) && pointers(user).contains(&(lane.value, lane.pointee))
        })
    }
}

impl Lifter<'_, '_> {
    /// Whether the lane is a candidate's value, which is loaded where it is used.
    pub fn is_candidate(&self, lane: Lane) -> bool {
        lane.pointee.is_some() && !self.memory.choices.contains_key(&lane.value)
    }

    /// The selection `at.cause`, between the values that its pointers point at.
    pub fn select_pointee(&mut self, at: Cursor, lane: Lane, ty: Ty) -> Translated<OpId> {
        let block = self.evaluator.home(at.cause).expect("an instruction of the region");
        let (test, reached) = (self.operand(at, at.cause.operand(0))?, self.guard(at)?);
        let [never, always] = [0, 1].map(|truth| self.constant(at, truth, Ty::BOOL));
        let opposite = self.apply(at, Operation::Binary(Binary::Xor), Ty::BOOL, vec![test, always]);
        let mut operands = vec![test];
        for (pointer, chosen) in [(at.cause.operand(1), test), (at.cause.operand(2), opposite)] {
            let guard = match reached {
                _ if self.evaluator.is_accessed_by(lane.of(pointer), block) => reached,
                Some(reached) => {
                    Some(self.apply(at, Operation::Select, Ty::BOOL, vec![reached, chosen, never]))
                }
                None => Some(chosen),
            };
            operands.push(self.lane_or_candidate(at, lane.of(pointer), guard)?);
        }
        Ok(self.apply(at, Operation::Select, ty, operands))
    }

    pub fn lane_or_candidate(&mut self, at: Cursor, lane: Lane, guard: Option<OpId>) -> Translated<OpId> {
        let Some(ty) = lane.pointee.filter(|_| self.is_candidate(lane)) else { return self.lane(at, lane) };
        let op = self.access_memory(at, lane.value, Poly::constant(lane.index as isize as i128), ty, None)?;
        self.drafts[at.statement.0].body.ops[op.0].guard = guard;
        Ok(op)
    }
}
