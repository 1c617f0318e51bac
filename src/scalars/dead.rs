//! Removes stores that nothing reads, and those that change nothing.

use super::flow::{Event, inner_scalars, live_ranges};
use crate::isl::{Result, Set};
use crate::model::{ArrayId, OpId, Scop, StmtId, Touch};
use std::collections::BTreeSet;

pub fn remove_unread(scop: &mut Scop) {
    // What the visible stores need, and what that needs in turn.
    let mut live: BTreeSet<ArrayId> = scop.array_ids().filter(|id| scop[*id].outlives_scop()).collect();
    let effects = |scop: &Scop, live: &BTreeSet<ArrayId>, id: usize| {
        let body = &scop.statements[id].body;
        let matters = |op: &OpId| {
            body[*op].access().is_none_or(|access| {
                live.contains(&access.place.array)
                    && !is_overwritten(scop, StmtId(id), *op)
                    && !Event(StmtId(id), *op).repeats(&access.place, scop)
            })
        };
        body.slice(body.effects().filter(matters))
    };
    loop {
        let bodies: Vec<_> = (0..scop.statements.len()).map(|id| effects(scop, &live, id)).collect();
        let known = live.len();
        live.extend(bodies.iter().flat_map(|body| body.touches()).map(|touch| touch.place.array));
        if live.len() == known {
            scop.statements.iter_mut().zip(bodies).for_each(|(statement, body)| statement.body = body);
            return scop.statements.retain(|statement| !statement.body.ops.is_empty());
        }
    }
}

/// Whether a later store in the body replaces this one before anything can read it.
fn is_overwritten(scop: &Scop, id: StmtId, store: OpId) -> bool {
    let body = &scop[id].body;
    let mut from_here = body.touches().skip_while(|touch| touch.op != store);
    let own = from_here.next().expect("a store");
    let is_elsewhere = |other: &Touch| {
        let mut gaps =
            own.place.subscripts.iter().zip(&other.place.subscripts).map(|(a, b)| (a - b).as_constant());
        other.place.array != own.place.array
            || [own.ty, other.ty].map(|ty| scop[own.place.array].span(ty)) == [1, 1]
                && gaps.any(|gap| gap.is_some_and(|gap| gap != 0))
    };
    let next = from_here.find(|other| !is_elsewhere(other));
    // A store that repeats this one is dropped itself.
    let stays = |next: &Touch| next.writes && !next.guarded && !Event(id, next.op).repeats(own.place, scop);
    next.filter(stays).is_some_and(|next| next.place == own.place && next.ty == own.ty)
}

/// Drops each store to a scalar that no load sees, and narrows a statement that only has such stores
/// to the instances that one does see. Scalars with a single store are not looked into.
pub fn remove_dead_instances(scop: &mut Scop) -> Result<()> {
    let scalars: Vec<_> = inner_scalars(scop)
        .into_iter()
        .filter(|id| scop.touches(*id).filter(|(_, touch)| touch.writes).count() > 1)
        .collect();
    let mut ranges = Vec::new();
    for scalar in &scalars {
        ranges.extend(live_ranges(scop, *scalar)?);
    }
    for id in scop.ids().collect::<Vec<_>>() {
        let statement = &mut scop.statements[id.0];
        let is_judged =
            |op| statement.body[op].access().is_some_and(|access| scalars.contains(&access.place.array));
        let own: Vec<_> = ranges.iter().filter(|range| range.first.0 == id).collect();
        let seen = own
            .iter()
            .map(|range| range.pairs.resize(statement.depth()))
            .reduce(|a, b| a.union(&b))
            .map(|seen| seen.simplify());
        let narrowed: Option<Set> = seen.filter(|_| statement.body.effects().all(is_judged));
        let kept = statement
            .body
            .effects()
            .filter(|op| !is_judged(*op) || own.iter().any(|range| range.first.1 == *op));
        statement.body = statement.body.slice(kept);
        if let Some(narrowed) = narrowed
            && narrowed.piece_count()? == 1
        {
            statement.domain = narrowed;
        }
    }
    remove_unread(scop);
    Ok(())
}
