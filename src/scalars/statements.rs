//! Regroups operations into statements, so that the model does not depend on where blocks end.

use crate::algebra::{Poly, Var};
use crate::isl::Result;
use crate::model::{Body, OpId, Scop, Statement};
use std::collections::BTreeSet;

/// Cuts each statement into parts that can run in any order: one for each store, unless two stores
/// share much of their work, or one of them writes an array that the other needs.
pub fn split_statements(scop: &mut Scop) {
    scop.statements = scop.statements.iter().flat_map(split).collect();
}

fn split(statement: &Statement) -> Vec<Statement> {
    let mut groups = Vec::<Vec<OpId>>::new();
    for effect in statement.body.effects() {
        let (tied, mut apart): (Vec<_>, _) =
            groups.into_iter().partition(|group| are_tied(&statement.body, group, effect));
        apart.push(tied.into_iter().flatten().chain([effect]).collect());
        groups = apart;
    }
    groups.sort_by_key(|group| group.iter().min().copied());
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

fn are_tied(body: &Body, group: &[OpId], effect: OpId) -> bool {
    let (left, right) = (body.needed_by(group.iter().copied()), body.needed_by([effect]));
    let shared: Vec<_> = body
        .iter()
        .filter(|(id, _)| left[id.0] && right[id.0])
        .filter_map(|(_, op)| op.operation())
        .collect();
    let conflicts = body.touches().filter(|a| left[a.op.0]).any(|a| {
        body.touches().any(|b| right[b.op.0] && a.place.array == b.place.array && (a.writes || b.writes))
    });
    // Results of one shape that read the same elements want the same loops.
    let counters = |op: OpId| {
        body[op].polys().iter().flat_map(Poly::variables).filter(Var::varies).collect::<BTreeSet<_>>()
    };
    let shares_a_load =
        body.touches().any(|load| left[load.op.0] && right[load.op.0] && !load.place.subscripts.is_empty());
    let are_alike = shares_a_load && group.iter().all(|other| counters(*other) == counters(effect));
    conflicts
        || are_alike
        || shared.len() > MOST_REPEATED_OPERATIONS
        || shared.iter().any(|operation| operation.is_slow())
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
