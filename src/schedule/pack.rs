//! Finds the operands of a register tile that several tiles use, and that can be computed ahead.
//!
//! An operand is any expression, so packing also hoists `alpha * A[i][k]` and widens bytes once.

use super::group::Group;
use super::lanes::Kernel;
use crate::algebra::{Cond, Var};
use crate::isl::Result;
use crate::model::{Errno, OpId, OpKind, Operation, StmtId};
use crate::plan::{Kind, Node, Rows};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Always,
    /// Where this iterator of the main statement is beyond the cache tile of the carried loop. In a
    /// factorization that is the trailing update, for which the panel has computed the operand.
    Beyond(usize),
}

pub struct Operand {
    pub statement: StmtId,
    pub value: OpId,
    /// Whether it varies along the vector, rather than along the jam.
    pub is_vector: bool,
    pub readiness: Readiness,
}

/// `inner` is the group inside the kernel's lanes.
pub fn operands(kernel: &Kernel, inner: &Group) -> Result<Vec<Operand>> {
    let (Some(vector), mut found) = (kernel.vector, Vec::new()) else { return Ok(Vec::new()) };
    let (group, model) = (kernel.group, kernel.search.model);
    let depth = inner.free(kernel.main).count();
    for id in
        group.members().filter(|id| depth > 0 && inner.free(*id).count() == depth && model.may_allocate())
    {
        let (body, profile, span) = (&group.scop[id].body, model.profile(id), &group.spans[&id]);
        let bit = |rows: &Rows| span.iterator_in(&rows[&id]).map_or(0, |iterator| 1u32 << iterator);
        let (along, jammed) = (bit(vector.rows), kernel.jam.map(|axis| bit(axis.rows)));
        let outer = kernel.outer.iter().fold(0, |bits, axis| bits | bit(axis.rows));
        let carried = inner.free(id).fold(0, |bits, iterator| bits | 1 << iterator);
        if along == 0 || jammed == Some(0) {
            continue;
        }
        let mut is_plain = Vec::<bool>::new();
        for op in &body.ops {
            is_plain.push(
                op.guard.is_none()
                    && !op.is_store()
                    && op.errno() == Errno::Never
                    && op.inputs().all(|input| is_plain[input.0]),
            );
        }
        for is_vector in [true, false] {
            let qualifies = |op: OpId| {
                let uses = profile.uses(op);
                let is_shared = match is_vector {
                    true => {
                        uses & along != 0 && jammed.map_or(outer & !uses != 0, |jammed| uses & jammed == 0)
                    }
                    false => uses & along == 0 && jammed.is_some_and(|jammed| uses & jammed != 0),
                };
                is_plain[op.0]
                    && is_shared
                    && uses & carried != 0
                    && body[op].ty.has_vectors()
                    && body[op].operation() != Some(&Operation::Negate)
            };
            let is_outermost = |op: &OpId| {
                body.iter().any(|(user, own)| own.inputs().any(|input| input == *op) && !qualifies(user))
            };
            for value in body.iter().map(|(op, _)| op).filter(|op| qualifies(*op)).filter(is_outermost) {
                let slice = body.slice([value]);
                let streams = matches!(body[value].kind, OpKind::Load(_))
                    && inner.free(id).last().is_some_and(|last| !profile.is_strided(value, last));
                if slice.touches().next().is_some() && (is_vector || !streams) {
                    found.extend(readiness(kernel, id, value)?.map(|readiness| Operand {
                        statement: id,
                        value,
                        is_vector,
                        readiness,
                    }));
                }
            }
        }
    }
    Ok(found)
}

fn readiness(kernel: &Kernel, id: StmtId, value: OpId) -> Result<Option<Readiness>> {
    if !awaits_a_store(kernel.group, id, value)? {
        return Ok(Some(Readiness::Always));
    }
    for (border, carried) in
        kernel.vector.into_iter().chain(kernel.jam).filter_map(|axis| Some((axis, kernel.carried?)))
    {
        if !awaits_a_store(&beyond(kernel.group, border.rows, carried.rows)?, id, value)? {
            return Ok(Some(Readiness::Beyond(border.iterator)));
        }
    }
    Ok(None)
}

fn awaits_a_store(group: &Group, id: StmtId, value: OpId) -> Result<bool> {
    let (scop, needed) = (group.scop, group.scop[id].body.needed_by([value]));
    for load in scop[id].body.touches().filter(|touch| needed[touch.op.0]) {
        let stores = |writer: StmtId| {
            scop[writer]
                .body
                .touches()
                .filter(move |touch| touch.writes && touch.place.array == load.place.array)
        };
        if stores(id).any(|store| store.op < load.op) {
            return Ok(true);
        }
        for edge in group.edges.iter().filter(|edge| edge.sink == id) {
            let hits = Cond::any(
                stores(edge.source).map(|store| scop.collide(store, scop[edge.source].depth(), load)),
            );
            if hits != Cond::FALSE && edge.such_that(hits)?.is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The group with the edges that can remain where `border` is beyond a tile of `carried`.
pub fn beyond<'a>(group: &Group<'a>, border: &Rows, carried: &Rows) -> Result<Group<'a>> {
    group.such_that(|edge| Cond::lt(edge.distance(&border[&edge.source], &carried[&edge.sink]), 0))
}

impl Operand {
    /// The loops that copy the operand, so that they read along the rows of its source. `body` is
    /// inside `depth` loops.
    pub fn copy(&self, kernel: &Kernel, body: &Node, depth: usize, lanes: usize) -> Vec<(usize, Kind)> {
        let (profile, mut span) =
            (kernel.search.model.profile(self.statement), kernel.group.spans[&self.statement].clone());
        let mut loops = Vec::new();
        for (position, own) in body.loops_around(self.statement).into_iter().enumerate() {
            let row = &own.rows[&self.statement];
            let is_used = |iterator: &usize| {
                profile.uses(self.value) & 1 << iterator != 0 && row.contains(&Var::Iter(*iterator))
            };
            if let Some(iterator) = span.iterator_in(row).filter(is_used) {
                let is_dense = !profile.is_strided(self.value, iterator);
                loops.push((
                    depth + position,
                    if own.kind.has_lanes() { own.kind } else { Kind::POINT },
                    is_dense,
                ));
            }
            span.enter(row, own.kind);
        }
        let vector = loops.iter().position(|(_, kind, _)| kind.has_lanes());
        match (vector, loops.last_mut()) {
            (Some(position), Some((_, kind, is_dense))) if position + 1 < profile.depth => {
                let last_is_dense = *is_dense && !kind.has_lanes();
                if last_is_dense {
                    *kind = Kind::Point { unroll: lanes.min(8) };
                }
                if loops[position].2 {
                    loops
                        .iter_mut()
                        .filter(|(_, kind, _)| !kind.has_lanes())
                        .for_each(|(_, kind, _)| *kind = Kind::POINT);
                    loops[position..].rotate_left(1);
                }
            }
            (None, Some((_, kind, true))) => *kind = Kind::Vector { lanes, count: 1 },
            _ => {}
        }
        loops.into_iter().map(|(depth, kind, _)| (depth, kind)).collect()
    }
}
