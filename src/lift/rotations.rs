//! Finds the values that an outermost loop hands round, as in `swap(to, from)`. They may be in PHIs,
//! or in cells of memory, and whole structures may change places.
//!
//! Each is an invariant within one phase. New code still makes the stores to cells, but never reads
//! them back, and the overlap test proves that nothing else touches a cell.

use super::cells::{Cell, Iteration, Slot, Transfer};
use super::evaluate::Evaluator;
use super::locals::leads_to_local;
use crate::detect::BlockId;
use crate::llvm::Value;
use crate::model::{Cast, Invariant, InvariantId, Operation, TableField, Ty};
use std::collections::{HashMap, HashSet};

/// Two buffers, or three for the previous, the current and the next step.
const LONGEST_ROTATION: usize = 3;

#[derive(Default)]
pub struct Rotations {
    /// Each PHI and load, with its value in every phase.
    pub values: Vec<(Value, Vec<InvariantId>)>,
    /// The instructions that read cells, each with what a cell holds before the nest.
    pub loads: Vec<(InvariantId, Value)>,
}

/// For each slot that takes part, its value at the start of every phase.
type Members = HashMap<Slot, Vec<InvariantId>>;

/// The slots whose values `slot` has in turn, if they hold nothing else, and their common type.
fn cycle(slot: Slot, slots: &[(Slot, Option<Ty>)], iteration: &Iteration) -> Option<(Vec<Slot>, Ty)> {
    let walk = std::iter::successors(Some(slot), |slot| iteration.next.get(slot).copied());
    let mut members = Vec::from_iter(walk.take(LONGEST_ROTATION + 1));
    members.truncate(members.iter().skip(1).position(|member| *member == slot)? + 1);
    let mut types = slots.iter().filter(|(other, _)| members.contains(other)).map(|(_, ty)| *ty);
    // Rust swaps pointers as integers.
    let as_word = |ty: Option<Ty>| ty.map(|ty| if ty == Ty::Pointer { Ty::INDEX } else { ty });
    let ty = types.try_fold(None, |known, own| match known {
        Some(_) if known != own => as_word(known).filter(|word| as_word(own) == Some(*word)).map(Some),
        _ => own.map(Some),
    })??;
    let is_closed = iteration.transfers.iter().enumerate().all(|(position, each)| {
        !members.contains(&Slot::Cell(each.cell))
            || each.origin.is_some_and(|origin| members.contains(&origin))
            || iteration.is_dead(position)
    });
    is_closed.then_some((members, ty))
}

impl Evaluator<'_> {
    /// Returns after how many iterations pointers and indices return.
    pub fn find_rotations(&mut self) -> usize {
        let Some(header) = self.outermost_header() else { return 1 };
        let (mut iteration, mut members) = self.follow_rotations(header, true);
        // New code either replaces all copies of structures, or makes them all as they stand.
        let is_replaced = |each: &Transfer| {
            (members.contains_key(&Slot::Cell(each.cell)) || self.is_waystation(each.cell.base))
                && !iteration.transfers.iter().any(|other| each.clashes_with(other))
        };
        let mut copies = iteration.transfers.iter().filter(|each| each.is_part_of_a_structure());
        if copies.any(|each| members.is_empty() || !is_replaced(each)) {
            (iteration, members) = self.follow_rotations(header, false);
        }
        self.add_rotations(header, &iteration, &members);
        members.values().next().map_or(1, Vec::len)
    }

    /// Other stores may hit a cell that takes no part, so no value is followed through such a one.
    fn follow_rotations(&mut self, header: BlockId, with_structures: bool) -> (Iteration, Members) {
        let mut exposed = HashSet::new();
        loop {
            let iteration = self.follow_one_iteration(header, with_structures, &exposed);
            let members = self.rotating_slots(header, &iteration);
            let leaks = |each: &&Transfer| {
                !each.writes
                    && each.origin.is_some_and(|origin| members.contains_key(&origin))
                    && !members.contains_key(&Slot::Cell(each.cell))
                    && !self.is_waystation(each.cell.base)
            };
            match iteration.transfers.iter().find(leaks) {
                Some(load) => exposed.insert(load.cell),
                None => return (iteration, members),
            };
        }
    }

    /// Whether a load from here sees a value that the loop hands round, and so is no invariant.
    pub fn is_swapped_cell(&self, node: &Invariant) -> bool {
        self.rotations.loads.iter().any(|(id, _)| self.invariants.node(*id) == node)
    }

    fn rotating_slots(&mut self, header: BlockId, iteration: &Iteration) -> Members {
        let phis = self.graph[header].phis().map(|phi| (Slot::Phi(phi), phi.ty()));
        let slots = Vec::from_iter(
            phis.chain(iteration.transfers.iter().map(|each| (Slot::Cell(each.cell), each.ty))),
        );
        let cycles = Vec::from_iter(slots.iter().filter_map(|(slot, _)| cycle(*slot, &slots, iteration)));
        let lengths = cycles.iter().filter(|(_, ty)| !ty.is_float()).map(|(members, _)| members.len());
        let period = lengths.max().unwrap_or(1);
        let longest = cycles.iter().filter(|(members, _)| period > 1 && members.len() == period);
        let values = |(members, ty): &(Vec<Slot>, Ty)| {
            let entering = members.iter().map(|slot| self.entering(header, *slot, *ty));
            Some((members[0], entering.collect::<Option<_>>()?))
        };
        longest.filter_map(values).collect()
    }

    fn entering(&mut self, header: BlockId, slot: Slot, ty: Ty) -> Option<InvariantId> {
        match slot {
            Slot::Phi(phi) => {
                let start = match self.only_incoming(phi, header, false) {
                    Some(start) => self.invariant(start)?,
                    None => self.input(phi, phi.ty()?),
                };
                Some(self.as_type(start, ty))
            }
            Slot::Cell(Cell { base, offset }) => {
                let base = self.invariant(base).filter(|base| !leads_to_local(self, *base))?;
                Some(self.invariants.intern(Invariant::Load { base, offset }, ty, String::new))
            }
        }
    }

    fn as_type(&mut self, id: InvariantId, ty: Ty) -> InvariantId {
        match ty {
            _ if self.invariants.ty(id) == ty => id,
            Ty::Pointer => self.apply(Operation::Cast(Cast::IntToPtr), vec![id], ty),
            _ => self.apply(Operation::Cast(Cast::PtrToInt), vec![id], ty),
        }
    }

    fn add_value(&mut self, value: Value, phases: &[InvariantId]) {
        let ty = value.ty().expect("a member of a rotation has a type");
        let typed = phases.iter().map(|id| self.as_type(*id, ty)).collect();
        self.rotations.values.push((value, typed));
    }

    fn add_rotations(&mut self, header: BlockId, iteration: &Iteration, members: &Members) {
        for phi in self.graph[header].phis() {
            members.get(&Slot::Phi(phi)).into_iter().for_each(|phases| self.add_value(phi, phases));
        }
        for (position, each) in iteration.transfers.iter().enumerate() {
            let phases = each.origin.and_then(|origin| members.get(&origin));
            if each.is_part_of_a_structure() {
                self.replaced.entry(each.instruction).or_default();
            } else if let Some(phases) = phases.filter(|_| !each.writes) {
                self.add_value(each.instruction, phases);
            }
            let Some(&[start, ..]) = members.get(&Slot::Cell(each.cell)).map(Vec::as_slice) else { continue };
            let Invariant::Load { base, offset } = *self.invariants.node(start) else { unreachable!() };
            if each.writes {
                let cell = self.invariants.intern(Invariant::Cell { base, offset }, Ty::Pointer, String::new);
                let store =
                    phases.filter(|_| !iteration.is_dead(position)).map(|phases| (cell, phases.clone()));
                self.replaced.entry(each.instruction).or_default().extend(store);
            } else {
                self.rotations.loads.push((start, each.instruction));
            }
        }
    }

    /// What stands, in the first phase, where `id` stands in this one.
    pub fn in_first_phase(&mut self, id: InvariantId) -> InvariantId {
        let mut rotating = self.rotations.values.iter().map(|(_, phases)| phases);
        if let Some(phases) = rotating.find(|phases| phases[self.phase.index] == id) {
            return phases[0];
        }
        let node = match self.invariants.node(id).clone() {
            Invariant::Apply(operation, operands) => {
                Invariant::Apply(operation, operands.into_iter().map(|id| self.in_first_phase(id)).collect())
            }
            Invariant::Load { base, offset } => Invariant::Load { base: self.in_first_phase(base), offset },
            Invariant::RowLength { field, minus } => Invariant::RowLength {
                field: TableField { table: self.in_first_phase(field.table), ..field },
                minus,
            },
            _ => return id,
        };
        self.invariants.intern(node, self.invariants.ty(id), String::new)
    }
}
