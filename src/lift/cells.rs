//! Follows values through one iteration of an outermost loop, as they move between PHIs and *cells*:
//! places at a constant offset from a pointer that comes from outside, such as the fields of a structure.

use super::evaluate::Evaluator;
use super::memory::pointers;
use crate::detect::{BlockId, Effect, effect_of, requested_bytes};
use crate::llvm::{Opcode, Value};
use crate::model::Ty;
use std::collections::{HashMap, HashSet};

/// The longest `memcpy` or `memset` that is taken apart into fields, in bytes.
const LARGEST_STRUCTURE: i128 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub base: Value,
    pub offset: i128,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Phi(Value),
    Cell(Cell),
}

/// A load or a store of a cell, by itself or as one field of a structure.
pub struct Transfer {
    pub instruction: Value,
    pub cell: Cell,
    pub ty: Option<Ty>,
    pub writes: bool,
    /// The slot that had this value when the iteration began.
    pub origin: Option<Slot>,
}

pub struct Iteration {
    /// In order, and only of cells that are written.
    pub transfers: Vec<Transfer>,
    /// For each slot, the one whose value it has in the next iteration.
    pub next: HashMap<Slot, Slot>,
}

/// A `memcpy` or a `memset` of cells.
struct Move {
    to: Cell,
    from: Option<Cell>,
    bytes: i128,
}

impl Cell {
    fn plus(self, bytes: i128) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl Transfer {
    pub fn is_part_of_a_structure(&self) -> bool {
        effect_of(self.instruction).is_ok_and(Effect::is_loop)
    }

    /// Whether the two share bytes without being the same cell.
    pub fn clashes_with(&self, other: &Transfer) -> bool {
        let bytes = |each: &Transfer| Some(each.cell.offset..each.cell.offset + each.ty?.bytes());
        self.cell.base == other.cell.base
            && bytes(self).zip(bytes(other)).is_none_or(|(a, b)| a != b && a.start < b.end && b.start < a.end)
    }
}

impl Iteration {
    /// Whether the transfer is a store that a later one in its block makes pointless.
    pub fn is_dead(&self, position: usize) -> bool {
        let own = &self.transfers[position];
        let replaces = |later: &Transfer| {
            later.writes && later.cell == own.cell && later.instruction.block() == own.instruction.block()
        };
        own.writes && self.transfers[position + 1..].iter().any(replaces)
    }
}

impl Move {
    /// The offsets and types of its parts: the known fields, and integers between them.
    fn parts(&self, fields: &[(Cell, Ty)]) -> Vec<(i128, Ty)> {
        let field = |at: i128| fields.iter().find(|(cell, _)| *cell == self.to.plus(at)).map(|(_, ty)| *ty);
        let part = |at: i128| {
            let fits = |bytes: i128| at + bytes <= self.bytes;
            let is_gap = |bytes: &i128| {
                fits(*bytes) && at % bytes == 0 && (at + 1..at + bytes).all(|inside| field(inside).is_none())
            };
            let filler = || [8, 4, 2, 1].into_iter().find(is_gap).map(|bytes| Ty::Int(8 * bytes as u32));
            Some((at, field(at).filter(|ty| fits(ty.bytes())).or_else(filler)?))
        };
        std::iter::successors(part(0), |(at, ty)| part(at + ty.bytes())).collect()
    }
}

/// Structures that are copied to each other have the same fields.
fn share_fields(fields: &mut Vec<(Cell, Ty)>, moves: &[&Move]) {
    let mut done = 0;
    while let Some(&(cell, ty)) = fields.get(done) {
        for each in moves {
            for (here, there) in each.from.into_iter().flat_map(|from| [(from, each.to), (each.to, from)]) {
                let at = cell.offset - here.offset;
                let is_moved = cell.base == here.base && (0..each.bytes).contains(&at);
                if is_moved && fields.iter().all(|(known, _)| *known != there.plus(at)) {
                    fields.push((there.plus(at), ty));
                }
            }
        }
        done += 1;
    }
}

impl Evaluator<'_> {
    fn cell(&self, pointer: Value) -> Option<Cell> {
        let (base, offset) = self.constant_offset_from(pointer);
        self.is_from_outside(base).then_some(Cell { base, offset })
    }

    /// The cell of a load or a store, and the value that it moves.
    fn plain_access(&self, instruction: Value) -> Option<(Cell, Value)> {
        let [(pointer, Some(_))] = pointers(instruction)[..] else { return None };
        let is_load = instruction.opcode() == Some(Opcode::LLVMLoad);
        Some((self.cell(pointer)?, if is_load { instruction } else { instruction.operand(0) }))
    }

    fn structure_move(&self, instruction: Value) -> Option<Move> {
        let from = match effect_of(instruction) {
            Ok(Effect::Copy) => Some(self.cell(instruction.operand(1))?),
            Ok(Effect::Fill) => None,
            _ => return None,
        };
        let bytes =
            requested_bytes(instruction)[0].as_integer().filter(|n| (1..=LARGEST_STRUCTURE).contains(n))?;
        Some(Move { to: self.cell(instruction.operand(0))?, from, bytes })
    }

    /// Whether `object` is a variable that only holds structures on their way to other cells.
    pub fn is_waystation(&self, object: Value) -> bool {
        let is_harmless = |user: Value| {
            effect_of(user) == Ok(Effect::Lifetime)
                || self.home(user).and(self.structure_move(user)).is_some()
        };
        object.opcode() == Some(Opcode::LLVMAlloca) && object.uses().all(|edge| is_harmless(edge.user()))
    }

    /// Without `with_structures`, it passes over `memcpy` and `memset`. What is stored to an `exposed` cell is lost.
    pub fn follow_one_iteration(
        &self,
        header: BlockId,
        with_structures: bool,
        exposed: &HashSet<Cell>,
    ) -> Iteration {
        let (graph, instructions) = (self.graph, Vec::from_iter(self.region.instructions(self.graph)));
        let moves = Vec::from_iter(
            instructions.iter().map(|each| self.structure_move(*each).filter(|_| with_structures)),
        );
        let accesses = instructions.iter().filter_map(|each| self.plain_access(*each));
        let is_plain = |ty: &Ty| *ty != Ty::BOOL && ty.bytes() <= 8;
        let mut fields =
            accesses.filter_map(|(cell, value)| Some((cell, value.ty().filter(is_plain)?))).collect();
        share_fields(&mut fields, &Vec::from_iter(moves.iter().flatten()));

        let mut origins: HashMap<_, _> = graph[header].phis().map(|phi| (phi, Slot::Phi(phi))).collect();
        let (mut transfers, mut contents) = (Vec::new(), HashMap::new());
        for (instruction, whole) in instructions.into_iter().zip(moves) {
            let load = |cell: Cell, ty| {
                let origin = contents.get(&cell).copied().unwrap_or(Some(Slot::Cell(cell)));
                Transfer { instruction, cell, ty, writes: false, origin }
            };
            let store = |cell, ty, origin: Option<Slot>| {
                let is_sure =
                    self.home(instruction).is_some_and(|home| self.runs_each_iteration(header, home));
                Transfer {
                    instruction,
                    cell,
                    ty,
                    writes: true,
                    origin: origin.filter(|_| is_sure && !exposed.contains(&cell)),
                }
            };
            let start = transfers.len();
            if let Some(whole) = whole {
                for (at, ty) in whole.parts(&fields) {
                    let source = whole.from.map(|from| load(from.plus(at), Some(ty)));
                    let target =
                        store(whole.to.plus(at), Some(ty), source.as_ref().and_then(|own| own.origin));
                    transfers.extend(source.into_iter().chain([target]));
                }
            } else if let Some((cell, value)) = self.plain_access(instruction) {
                if value == instruction {
                    transfers.push(load(cell, value.ty()));
                    origins.extend(transfers[start].origin.map(|origin| (value, origin)));
                } else {
                    transfers.push(store(cell, value.ty(), origins.get(&value).copied()));
                }
            }
            contents.extend(
                transfers[start..].iter().filter(|each| each.writes).map(|each| (each.cell, each.origin)),
            );
        }
        transfers.retain(|each| contents.contains_key(&each.cell));
        let of_phi =
            |phi: Value| Some((Slot::Phi(phi), *origins.get(&self.only_incoming(phi, header, true)?)?));
        let cells = contents.into_iter().filter_map(|(cell, origin)| Some((Slot::Cell(cell), origin?)));
        Iteration { transfers, next: graph[header].phis().filter_map(of_phi).chain(cells).collect() }
    }
}
