//! Turns a loop that runs through several rows of an array into one loop for each dimension.
//!
//! ```text
//! for (p = 0; p < n*m; p++)        for (i = 0; i < n; i++)
//!   u[p] = v[p];              =>     for (j = 0; j < m; j++)
//!                                      u[i*m + j] = v[i*m + j];
//! ```
//!
//! Otherwise its subscripts would leave their row, and the run-time check would never pass.

use super::arrays::FlatArray;
use super::domains::trip_count;
use super::evaluate::Evaluator;
use super::shape::{SHORTEST_ASSUMED_ROW, upward};
use crate::algebra::{Cond, Poly, Var, divide, leading};
use crate::detect::{Obstacle, Rejection};
use crate::isl::{self, Set};
use crate::model::{Assumption, LoopId, Need, Scop, Statement, StmtId};
use std::collections::BTreeSet;

/// Subscripts are still offsets in bytes.
pub fn split_flat_loops(
    evaluator: &mut Evaluator,
    scop: &mut Scop,
    arrays: &mut [FlatArray],
) -> Result<(), Rejection> {
    let innermost: BTreeSet<_> = scop.statements.iter().filter_map(|s| s.loops.last().copied()).collect();
    for id in innermost {
        let members: Vec<_> = scop.ids().filter(|member| scop[*member].loops.contains(&id)).collect();
        if members.iter().any(|member| scop[*member].loops.last() != Some(&id)) {
            continue;
        }
        let found = members
            .iter()
            .map(|member| lengths(evaluator, scop, *member, arrays))
            .find_map(Result::transpose);
        let Some((count, lengths)) = found.transpose()? else { continue };
        let fresh = scop.unused_loop().0;
        for member in members {
            let rest = match innermost_trip_count(evaluator, &scop[member])? {
                Some((own, rest)) if own == count && is_linear(&scop[member]) => rest,
                _ => return Err(Obstacle::Shape.into()),
            };
            let exact = Need { value: lengths.iter().cloned().product::<Poly>() - &count, low: 0, high: 0 };
            let positive =
                lengths[1..].iter().map(|length| Need { value: length.clone(), low: 1, high: i64::MAX });
            let domain = scop[member].domain.clone();
            scop.assumptions
                .extend(positive.chain([exact]).map(|need| Assumption { need, domain: domain.clone() }));
            split(evaluator, &mut scop.statements[member.0], &lengths, rest, fresh, arrays);
        }
    }
    Ok(())
}

/// Whether the innermost iterator can be replaced by a sum of products.
fn is_linear(statement: &Statement) -> bool {
    let iterator = Var::Iter(statement.depth() - 1);
    statement.body.touches().all(|touch| {
        let (offset, row) = touch.place.subscripts.split_last().unzip();
        offset.is_none_or(|offset| offset.slope(&iterator).is_some())
            && !row.into_iter().flatten().any(|row| row.contains(&iterator))
    })
}

fn innermost_trip_count(evaluator: &Evaluator, statement: &Statement) -> isl::Result<Option<(Poly, Cond)>> {
    trip_count(evaluator, &statement.domain, statement.depth() - 1)
}

/// The trip count, and the lengths of the loops that should replace it, outermost first.
fn lengths(
    evaluator: &mut Evaluator,
    scop: &Scop,
    id: StmtId,
    arrays: &[FlatArray],
) -> Result<Option<(Poly, Vec<Poly>)>, Rejection> {
    let (statement, iterator) = (&scop[id], Var::Iter(scop[id].depth() - 1));
    for touch in statement.body.touches().filter(|touch| scop.is_written(touch.place.array)) {
        let (Some(flat), [offset]) =
            (arrays.iter().find(|flat| flat.id == touch.place.array), &touch.place.subscripts[..])
        else {
            continue;
        };
        let Some(step) =
            offset.slope(&iterator).and_then(|slope| slope.as_constant()).filter(|step| *step > 0)
        else {
            continue;
        };
        let is_row =
            |row: &Poly| !row.varies() && row.as_constant().is_none_or(|row| row >= SHORTEST_ASSUMED_ROW);
        let mut rows: Vec<_> =
            flat.hints.iter().filter_map(|hint| upward(hint).exact_div(step)).filter(is_row).collect();
        rows.sort_by_key(|row| (leading(row).0.len(), row.content()));
        let Some((count, _)) =
            (if rows.is_empty() { None } else { innermost_trip_count(evaluator, statement)? })
        else {
            continue;
        };
        // A size that nothing else mentions is taken for that of the whole array.
        let has_one_place =
            statement.body.touches().all(|other| other.place.array != flat.id || other.place == touch.place);
        let mut is_whole = offset.varying_part() == Poly::var(iterator.clone()) * step
            && count.as_constant().is_none()
            && has_one_place;
        for other in scop.statements.iter().filter(|other| other.depth() > statement.depth()) {
            is_whole = is_whole && other.domain.to_cond()?.variables().is_disjoint(&count.variables());
        }
        is_whole &= rows.iter().all(|row| row.variables().is_disjoint(&count.variables()))
            && scop.touches(flat.id).any(|(user, _)| scop[user].depth() > statement.depth());
        let (mut found, mut covered, mut left) = (Vec::new(), Poly::constant(1), count.clone());
        for row in rows {
            let exactly = |a: &Poly, b: &Poly| {
                Some(divide(a, b)).filter(|(_, rest)| rest.is_zero()).map(|(quotient, _)| quotient)
            };
            let is_several = |number: &Poly| number.as_constant().is_none_or(|number| number > 1);
            let Some(length) = exactly(&row, &covered).filter(is_several) else { continue };
            left = match exactly(&left, &length) {
                Some(quotient) if is_several(&quotient) => quotient,
                None if is_whole => evaluator.quotient_parameter(&left, &length),
                _ => continue,
            };
            found.insert(0, length);
            covered = row;
        }
        if !found.is_empty() {
            found.insert(0, left);
            return Ok(Some((count, found)));
        }
    }
    Ok(None)
}

fn split(
    evaluator: &mut Evaluator,
    statement: &mut Statement,
    lengths: &[Poly],
    rest: Cond,
    fresh: usize,
    arrays: &mut [FlatArray],
) {
    let depth = statement.depth() - 1;
    let (mut position, mut bounds) = (Poly::default(), vec![rest]);
    for (inner, length) in lengths.iter().enumerate() {
        let iterator = Poly::iter(depth + inner);
        bounds.extend([Cond::le(0, &iterator), Cond::lt(&iterator, evaluator.name_invariant_parts(length))]);
        position = position * length + iterator;
    }
    statement.loops.extend((1..lengths.len()).map(|inner| LoopId(fresh + inner)));
    statement.domain = Set::new(statement.domain.context(), statement.depth(), &Cond::all(bounds));
    statement.body = statement.body.map_polys(&mut |poly| poly.replace(&Var::Iter(depth), &position));
    arrays.iter_mut().for_each(|flat| flat.learn_strides(statement, depth..statement.depth()));
}
