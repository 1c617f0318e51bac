//! Regroups operations into statements, so that the model does not depend on where blocks end.

use crate::algebra::{Poly, Var};
use crate::isl::Result;
use crate::model::{Body, OpId, Scop, Statement};
use std::collections::BTreeSet;

/// Cuts each statement into parts: one for each store, unless two stores share much of their work, or one of
/// them writes an array that the other needs. With `parts_borders`, stores to different borders of an array
/// part even so, if they can still run one after the other.
pub fn split_statements(scop: &mut Scop, parts_borders: bool) {
    scop.statements = scop.statements.iter().flat_map(|statement| split(statement, parts_borders)).collect();
}

fn group_effects(body: &Body, parts_borders: bool) -> Vec<Vec<OpId>> {
    let mut groups = Vec::<Vec<OpId>>::new();
    for effect in body.effects() {
        let (tied, mut apart): (Vec<_>, _) = groups.into_iter().partition(|group| {
            let may_part =
                parts_borders && group.iter().all(|other| are_on_different_borders(body, *other, effect));
            shares_work(body, group, effect) || !may_part && !conflicts(body, group, &[effect]).is_empty()
        });
        apart.push(tied.into_iter().flatten().chain([effect]).collect());
        groups = apart;
    }
    groups.sort_by_key(|group| group.iter().min().copied());
    groups
}

fn split(statement: &Statement, parts_borders: bool) -> Vec<Statement> {
    let (body, mut groups) = (&statement.body, group_effects(&statement.body, parts_borders));
    let keeps_order = groups.iter().enumerate().all(|(position, later)| {
        groups[..position].iter().flat_map(|earlier| conflicts(body, earlier, later)).all(|(a, b)| a < b)
    });
    if !keeps_order {
        groups = group_effects(body, false);
    }
    let part = |(index, group): (usize, Vec<OpId>)| Statement {
        name: if index == 0 || statement.name.is_empty() {
            statement.name.clone()
        } else {
            format!("{}_{index}", statement.name)
        },
        body: statement.body.slice(group),
        ..statement.clone()
    };
    groups.into_iter().enumerate().map(part).collect()
}

/// More shared operations than this are not worth computing twice.
const MOST_REPEATED_OPERATIONS: usize = 2;

/// Constant subscripts that differ by no more than this name the parts of one element.
const WIDEST_ELEMENT: i128 = 16;

fn are_on_different_borders(body: &Body, a: OpId, b: OpId) -> bool {
    let is_far = |(a, b): (&Poly, &Poly)| {
        !(a.varies() && b.varies()) && (a - b).as_constant().is_none_or(|gap| gap.abs() > WIDEST_ELEMENT)
    };
    let arrays = [a, b].map(|store| body[store].access().map(|access| access.place.array));
    arrays[0] == arrays[1] && body[a].polys().iter().zip(body[b].polys()).any(is_far)
}

/// The pairs of accesses behind these effects that use one array, where at least one of them writes it.
fn conflicts(body: &Body, left: &[OpId], right: &[OpId]) -> Vec<(OpId, OpId)> {
    let [left, right] = [left, right].map(|effects| {
        let needed = body.needed_by(effects.iter().copied());
        Vec::from_iter(body.touches().filter(|touch| needed[touch.op.0]))
    });
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    pairs
        .filter(|(a, b)| a.place.array == b.place.array && (a.writes || b.writes))
        .map(|(a, b)| (a.op, b.op))
        .collect()
}

fn shares_work(body: &Body, group: &[OpId], effect: OpId) -> bool {
    let (left, right) = (body.needed_by(group.iter().copied()), body.needed_by([effect]));
    let shared: Vec<_> = body
        .iter()
        .filter(|(id, _)| left[id.0] && right[id.0])
        .filter_map(|(_, op)| op.operation())
        .collect();
    // Results of one shape that read the same elements want the same loops.
    let counters = |op: OpId| {
        body[op].polys().iter().flat_map(Poly::variables).filter(Var::varies).collect::<BTreeSet<_>>()
    };
    let shares_a_load =
        body.touches().any(|load| left[load.op.0] && right[load.op.0] && !load.place.subscripts.is_empty());
    let are_alike = shares_a_load && group.iter().all(|other| counters(*other) == counters(effect));
    are_alike || shared.len() > MOST_REPEATED_OPERATIONS || shared.iter().any(|operation| operation.is_slow())
}

/// Joins statements that always run one right after the other.
pub fn merge_neighbours(scop: &mut Scop) -> Result<()> {
    for statement in std::mem::take(&mut scop.statements) {
        match scop.statements.last_mut() {
            Some(last) if last.loops == statement.loops && last.domain.is_equal(&statement.domain)? => {
                last.body.append(&statement.body, &vec![true; statement.body.ops.len()], &mut |_, _| None);
            }
            _ => scop.statements.push(statement),
        }
    }
    Ok(())
}

/// A statement whose domain has several pieces becomes one statement for each.
pub fn make_convex(scop: &mut Scop) -> Result<()> {
    for statement in std::mem::take(&mut scop.statements) {
        for piece in statement.domain.disjoint_pieces()? {
            if !piece.is_empty()? {
                scop.statements.push(Statement { domain: piece.simplify(), ..statement.clone() });
            }
        }
    }
    Ok(())
}
