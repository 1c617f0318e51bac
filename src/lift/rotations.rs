//! Finds the values that an outermost loop hands round, as in `swap(to, from)`. They may be in PHIs,
//! or in cells of memory such as the fields of a structure.
//!
//! Each is an invariant within one phase. New code still makes the stores to cells, but never reads
//! them back, and the overlap test proves that nothing else touches a cell.

use super::evaluate::Evaluator;
use super::locals::leads_to_local;
use super::memory::pointers;
use crate::detect::{effect_of, BlockId, Effect};
use crate::llvm::{Opcode, Value};
use crate::model::{Cast, Invariant, InvariantId, Operation, Ty};
use std::collections::{HashMap, HashSet};

/// Two buffers, or three for the previous, the current and the next step.
const LONGEST_ROTATION: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Phi(Value),
    /// At an offset from a pointer that comes from outside.
    Cell(Value, i128),
}

/// A load or a store of a cell.
struct Transfer {
    instruction: Value,
    cell: Slot,
    value: Value,
    /// The slot that had this value when the iteration began.
    origin: Option<Slot>,
}

#[derive(Default)]
pub struct Rotations {
    /// Each PHI and load, with its value in every phase.
    pub values: Vec<(Value, Vec<InvariantId>)>,
    /// The loads of cells, each with what its cell holds before the nest.
    pub loads: Vec<(InvariantId, Value)>,
    /// The stores to cells, each with its `Invariant::Cell`.
    pub stores: HashMap<Value, InvariantId>,
}

impl Evaluator<'_> {
    /// Returns after how many iterations pointers and indices return.
    pub fn find_rotations(&mut self) -> usize {
        let Some(header) = self.outermost_header() else { return 1 };
        let (transfers, next) = self.follow_one_iteration(header);
        let phis = self.graph[header].phis().map(|phi| (Slot::Phi(phi), phi));
        let slots = Vec::from_iter(phis.chain(transfers.iter().map(|each| (each.cell, each.value))));
        let cycle = |slot: Slot| {
            let walk = std::iter::successors(Some(slot), |slot| next.get(slot).copied());
            let mut members = Vec::from_iter(walk.take(LONGEST_ROTATION + 1));
            members.truncate(members.iter().skip(1).position(|member| *member == slot)? + 1);
            let mut types =
                slots.iter().filter(|(other, _)| members.contains(other)).map(|(_, value)| value.ty());
            // Rust swaps pointers as integers.
            let as_word = |ty: Option<Ty>| ty.map(|ty| if ty == Ty::Pointer { Ty::INDEX } else { ty });
            let ty = types.try_fold(None, |known, own| match known {
                Some(_) if known != own => {
                    as_word(known).filter(|word| as_word(own) == Some(*word)).map(Some)
                }
                _ => own.map(Some),
            })??;
            let mut own = transfers.iter().filter(|each| members.contains(&each.cell));
            let is_closed = own.all(|each| each.origin.is_some_and(|origin| members.contains(&origin)));
            is_closed.then_some((members, ty))
        };
        let mut seen = HashSet::new();
        let cycles = Vec::from_iter(
            slots.iter().filter(|(slot, _)| seen.insert(*slot)).filter_map(|(slot, _)| cycle(*slot)),
        );
        let lengths = cycles.iter().filter(|(_, ty)| !ty.is_float()).map(|(members, _)| members.len());
        let period = lengths.max().unwrap_or(1);
        for (members, ty) in cycles.iter().filter(|(members, _)| period > 1 && members.len() == period) {
            let entering = |slot: &Slot| match *slot {
                Slot::Phi(phi) => {
                    let start = match self.only_incoming(phi, header, false) {
                        Some(start) => self.invariant(start)?,
                        None => self.input(phi, phi.ty()?),
                    };
                    Some(self.as_type(start, *ty))
                }
                Slot::Cell(base, offset) => {
                    let base = self.invariant(base).filter(|base| !leads_to_local(self, *base))?;
                    Some(self.invariants.intern(Invariant::Load { base, offset }, *ty, String::new))
                }
            };
            if let Some(values) = members.iter().map(entering).collect() {
                self.add_rotation(members[0], values, &transfers);
            }
        }
        self.writers.retain(|(writer, _)| !self.rotations.stores.contains_key(writer));
        period
    }

    /// Returns the transfers, and for each slot the one whose value it has in the next iteration.
    fn follow_one_iteration(&self, header: BlockId) -> (Vec<Transfer>, HashMap<Slot, Slot>) {
        let graph = self.graph;
        let cell_of = |instruction: Value| {
            let [(pointer, Some(_))] = pointers(instruction)[..] else { return None };
            let (base, offset) = self.constant_offset_from(pointer);
            self.is_from_outside(base).then_some(Slot::Cell(base, offset))
        };
        let mut origins: HashMap<_, _> = graph[header].phis().map(|phi| (phi, Slot::Phi(phi))).collect();
        let (mut transfers, mut contents) = (Vec::new(), HashMap::new());
        for instruction in self.region.instructions(graph) {
            let Some(cell) = cell_of(instruction) else { continue };
            let (value, origin);
            if effect_of(instruction) == Ok(Effect::Store) {
                let is_sure =
                    self.home(instruction).is_some_and(|home| self.runs_each_iteration(header, home));
                value = instruction.operand(0);
                origin = origins.get(&value).copied().filter(|_| is_sure);
                contents.insert(cell, origin);
            } else {
                (value, origin) = (instruction, contents.get(&cell).copied().unwrap_or(Some(cell)));
                origins.extend(origin.map(|origin| (value, origin)));
            }
            transfers.push(Transfer { instruction, cell, value, origin });
        }
        transfers.retain(|each| contents.contains_key(&each.cell));
        let of_phi =
            |phi: Value| Some((Slot::Phi(phi), *origins.get(&self.only_incoming(phi, header, true)?)?));
        let cells = contents.into_iter().filter_map(|(cell, origin)| Some((cell, origin?)));
        (transfers, graph[header].phis().filter_map(of_phi).chain(cells).collect())
    }

    fn as_type(&mut self, id: InvariantId, ty: Ty) -> InvariantId {
        match ty {
            _ if self.invariants.ty(id) == ty => id,
            Ty::Pointer => self.apply(Operation::Cast(Cast::IntToPtr), vec![id], ty),
            _ => self.apply(Operation::Cast(Cast::PtrToInt), vec![id], ty),
        }
    }

    /// `values` are those of `slot` at the start of each phase.
    fn add_rotation(&mut self, slot: Slot, values: Vec<InvariantId>, transfers: &[Transfer]) {
        let is_load = |each: &&Transfer| each.instruction.opcode() == Some(Opcode::LLVMLoad);
        let copies =
            transfers.iter().filter(is_load).filter(|each| each.origin == Some(slot)).map(|each| each.value);
        let phi = if let Slot::Phi(phi) = slot { Some(phi) } else { None };
        for value in phi.into_iter().chain(copies) {
            let ty = value.ty().expect("a member of a rotation has a type");
            let typed = values.iter().map(|id| self.as_type(*id, ty)).collect();
            self.rotations.values.push((value, typed));
        }
        let Invariant::Load { base, offset } = *self.invariants.node(values[0]) else { return };
        for each in transfers.iter().filter(|each| each.cell == slot) {
            if is_load(&each) {
                self.rotations.loads.push((values[0], each.instruction));
            } else {
                let cell = self.invariants.intern(Invariant::Cell { base, offset }, Ty::Pointer, String::new);
                self.rotations.stores.insert(each.instruction, cell);
            }
        }
    }
}
