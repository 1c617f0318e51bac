//! Finds the rows of a loop: given one statement's, those of the others under which no dependence
//! runs backwards. A row is one iterator, or none, plus a skew that all share, plus a small shift.

use super::group::Group;
use crate::algebra::{Poly, Var};
use crate::isl::Result;
use crate::model::{Statement, StmtId};
use crate::plan::Rows;
use std::collections::BTreeSet;

/// A longer shift would not fuse two loops but run them one after the other.
const LONGEST_SHIFT: i128 = 8;
/// How many rows are tried for one loop, beyond one for each statement.
const MOST_RETRIES: usize = 40;

/// Multiples of the rows of outer loops.
pub type Skew<'a> = &'a [(&'a Rows, i128)];

/// Which iterators of two statements are tried together first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    /// Those of one source loop.
    Loops,
    /// Those in the same subscript of their stores, as when one statement fills rows and the other columns.
    Stores,
    /// Those in the same subscript of an array that both use, as in products with a matrix and its transpose.
    Loads,
}

pub fn find(group: &Group, seed: StmtId, iterator: usize, skew: Skew) -> Result<Option<Rows>> {
    find_paired(group, seed, iterator, skew, Pairing::Loops)
}

pub fn find_paired(
    group: &Group,
    seed: StmtId,
    iterator: usize,
    skew: Skew,
    pairing: Pairing,
) -> Result<Option<Rows>> {
    // Each statement comes after one that it shares an edge with, where it has any.
    let mut order = vec![seed];
    while order.len() < group.spans.len() {
        let ends = group.edges.iter().flat_map(|edge| [(edge.source, edge.sink), (edge.sink, edge.source)]);
        let linked = ends.filter(|(known, _)| order.contains(known)).map(|(_, other)| other);
        order.extend(linked.chain(group.members()).find(|id| !order.contains(id)));
    }
    // A statement that could be distributed instead is not squeezed into a loop that it lacks.
    let may_embed = group.components().len() == 1;
    let skewed = |id: StmtId, base: Poly| {
        skew.iter().fold(base, |row, (rows, factor)| row + rows[&id].without_constant() * *factor)
    };
    let choices = |id: &StmtId| {
        let bases = if *id == seed {
            vec![Poly::iter(iterator)]
        } else {
            candidates(group, *id, seed, iterator, may_embed, pairing)
        };
        (*id, bases.into_iter().map(|base| skewed(*id, base)).collect())
    };
    let choices: Vec<(StmtId, Vec<Poly>)> = order.iter().map(choices).collect();
    let (mut rows, mut tries) = (Rows::new(), MOST_RETRIES + order.len());
    let Some(shifts) = extend(group, &choices, &mut rows, &mut tries)? else { return Ok(None) };
    // Separate loops are fused only where they work on the same elements at about the same time.
    let source_loop =
        |id: StmtId| group.spans[&id].iterator_in(&rows[&id]).map(|depth| group.scop[id].loops[depth]);
    for edge in
        group.strict_edges().filter(|edge| !may_embed && source_loop(edge.source) != source_loop(edge.sink))
    {
        if edge.least(&-edge.along(&rows))?.is_none_or(|farthest| -farthest > LONGEST_SHIFT) {
            return Ok(None);
        }
    }
    Ok(Some(rows.into_iter().map(|(id, row)| (id, row + &shifts[&id] - &shifts[&seed])).collect()))
}

/// Where an iterator occurs: in a store or a load, so many subscripts from the last.
fn slots(statement: &Statement, iterator: usize) -> Vec<(bool, usize, usize)> {
    let touches = statement.body.touches().flat_map(|touch| {
        let positions = touch
            .place
            .subscripts
            .iter()
            .rev()
            .enumerate()
            .filter(move |(_, s)| s.contains(&Var::Iter(iterator)));
        positions.map(move |(position, _)| (touch.writes, position, touch.place.array.0))
    });
    touches.collect()
}

/// Most promising first: a fixed place, the same source loop, then an iterator that is used alike.
fn candidates(
    group: &Group,
    id: StmtId,
    seed: StmtId,
    iterator: usize,
    may_embed: bool,
    pairing: Pairing,
) -> Vec<Poly> {
    let (own, model) = (&group.scop[id], &group.scop[seed]);
    let wanted = slots(model, iterator);
    let likeness = |depth: &usize| {
        let found = slots(own, *depth);
        let stored = |slots: &[(bool, usize, usize)]| slots.iter().find(|slot| slot.0).map(|slot| slot.1);
        (
            pairing == Pairing::Loops && own.loops[*depth] == model.loops[iterator],
            pairing != Pairing::Loads && stored(&found) == stored(&wanted),
            found.iter().filter(|slot| wanted.contains(slot)).count(),
        )
    };
    let (mut free, mut fixed): (Vec<_>, Vec<_>) =
        (0..own.depth()).partition(|depth| group.spans[&id].is_free(*depth));
    free.sort_by_key(|depth| std::cmp::Reverse(likeness(depth)));
    fixed.reverse();
    // A source, a probe or a border, at a place that only the run knows, goes with the elements around it.
    let is_probe = own.body.touches().all(|touch| !touch.writes || !model.body.uses(touch.place.array));
    let places = own.body.touches().filter(|touch| touch.writes || is_probe).filter_map(|touch| {
        let (_, position, _) = wanted.iter().find(|slot| slot.2 == touch.place.array.0)?;
        let place = touch.place.subscripts.iter().nth_back(*position)?.without_constant();
        (may_embed && !place.varies() && place.is_affine()).then_some(place)
    });
    let embedded = fixed.into_iter().map(Poly::iter).chain([Poly::default()]).filter(|_| may_embed);
    free.retain(|depth| {
        may_embed
            || matches!(
                (likeness(depth), pairing),
                ((true, ..) | (_, true, _), _) | ((.., 1..), Pairing::Loads)
            )
    });
    let mut seen = BTreeSet::new();
    places
        .chain(free.into_iter().map(Poly::iter))
        .chain(embedded)
        .filter(|row| seen.insert(row.clone()))
        .collect()
}

/// Returns the shifts once every statement has a row.
fn extend(
    group: &Group,
    choices: &[(StmtId, Vec<Poly>)],
    rows: &mut Rows,
    tries: &mut usize,
) -> Result<Option<Rows>> {
    let ((id, candidates), rest) = choices.split_first().expect("a statement without a row");
    for candidate in candidates {
        let Some(left) = tries.checked_sub(1) else { break };
        *tries = left;
        rows.insert(*id, candidate.clone());
        let found = match shifts(group, rows)? {
            Some(_) if !rest.is_empty() => extend(group, rest, rows, tries)?,
            shifts => shifts,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    rows.remove(id);
    Ok(None)
}

/// The least shifts that make every distance among the statements with rows non-negative.
fn shifts(group: &Group, rows: &Rows) -> Result<Option<Rows>> {
    let mut gaps = Vec::new();
    for edge in
        group.strict_edges().filter(|edge| rows.contains_key(&edge.source) && rows.contains_key(&edge.sink))
    {
        match edge.least(&edge.along(rows))? {
            Some(least) if least >= -LONGEST_SHIFT => gaps.push((edge.source, edge.sink, least)),
            _ => return Ok(None),
        }
    }
    let mut shifts: std::collections::BTreeMap<_, i128> = rows.keys().map(|id| (*id, 0)).collect();
    for _ in 0..=rows.len() {
        let mut is_settled = true;
        for (source, sink, least) in &gaps {
            let needed = shifts[source] - least;
            if shifts[sink] < needed {
                shifts.insert(*sink, needed);
                is_settled = false;
            }
        }
        if is_settled {
            return Ok(Some(shifts.into_iter().map(|(id, shift)| (id, shift.into())).collect()));
        }
    }
    Ok(None)
}
