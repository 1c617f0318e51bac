//! Gives each iteration its own copy of a scalar or work array that it writes before it reads.
//! The plan later shrinks the copies to those that are in use at one time.
//!
//! ```text
//! for (i...) { t = ...; ... = t; }  =>  for (i...) { t[i] = ...; ... = t[i]; }
//! ```

use super::flow::{Event, covered_depth, events, iterators};
use crate::algebra::{Cond, Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{
    Array, ArrayId, Body, LoopId, Op, Place, Scop, Statement, StmtId, Storage, lexicographically_less,
};
use std::collections::BTreeSet;

pub fn privatize(scop: &mut Scop) -> Result<()> {
    for array in scop.array_ids().collect::<Vec<_>>() {
        let is_scalar = matches!(scop[array].storage, Storage::Scalar { .. });
        if (is_scalar || could_be_work_array(scop, array))
            && let Some(depth) = private_depth(scop, array)?
                .filter(|depth| *depth > 0 && (is_scalar || gains_from_copies(scop, array, *depth)))
        {
            expand(scop, array, depth)?;
        }
    }
    Ok(())
}

fn counters_in(place: &Place) -> BTreeSet<usize> {
    let depth = |var| if let Var::Iter(depth) = var { Some(depth) } else { None };
    place.subscripts.iter().flat_map(Poly::variables).filter_map(depth).collect()
}

/// Whether the array is read, and is written again and again by some loop.
fn could_be_work_array(scop: &Scop, array: ArrayId) -> bool {
    let touches: Vec<_> = scop.touches(array).collect();
    let is_plain = touches.iter().all(|(_, touch)| touch.ty == scop[array].element);
    let is_repeated = touches.iter().all(|(id, touch)| counters_in(touch.place).len() < scop[*id].depth());
    is_plain
        && is_repeated
        && scop[array].storage != Storage::Errno
        && touches.iter().any(|(_, touch)| !touch.writes)
        && scop.is_written(array)
}

/// Copies free a loop that fills a larger array. And if only a part of the array is in use at a
/// time, they shrink to that part, which stays in the cache.
fn gains_from_copies(scop: &Scop, array: ArrayId, depth: usize) -> bool {
    let own: Vec<_> = scop.touches(array).map(|(_, touch)| counters_in(touch.place)).collect();
    let (repeating, indexing): (Vec<_>, Vec<_>) =
        (0..depth).partition(|level| own.iter().all(|own| !own.contains(level)));
    let rank = own.iter().map(BTreeSet::len).max().unwrap_or(0);
    let neighbours = scop
        .statements
        .iter()
        .filter(|other| scop.touches(array).any(|(id, _)| other.shared_depth(&scop[id]) >= depth));
    let mut results = neighbours
        .flat_map(|other| other.body.touches())
        .filter(|touch| touch.writes)
        .map(|touch| counters_in(touch.place));
    let shrinks = !repeating.is_empty() && !indexing.is_empty() && rank > indexing.len();
    shrinks
        || results.any(|result| result.len() > rank && repeating.iter().any(|level| result.contains(level)))
}

/// The most loops such that no iteration of them reads a value from outside itself.
pub fn private_depth(scop: &Scop, array: ArrayId) -> Result<Option<usize>> {
    let writes = events(scop, array, true);
    let are_certain = writes.iter().all(|write| !write.touch(scop).guarded);
    let Some(mut depth) = writes.iter().map(|write| write.depth(scop)).min().filter(|_| are_certain) else {
        return Ok(None);
    };
    for read in events(scop, array, false) {
        let meets = |write: Event| scop.collide(write.touch(scop), write.depth(scop), read.touch(scop));
        let Some(covered) = covered_depth(scop, &writes, read, &meets)? else { return Ok(None) };
        depth = depth.min(covered);
    }
    Ok(Some(depth))
}

/// The statements that use the array, by the nest of `depth` loops that they are in.
pub fn nests(scop: &Scop, array: ArrayId, depth: usize) -> Vec<Vec<StmtId>> {
    let users: Vec<_> = scop.ids().filter(|id| scop[*id].body.uses(array)).collect();
    users.chunk_by(|a, b| scop[*a].shared_depth(&scop[*b]) >= depth).map(<[_]>::to_vec).collect()
}

fn expand(scop: &mut Scop, array: ArrayId, depth: usize) -> Result<()> {
    let nests = nests(scop, array, depth);
    let written: Vec<_> = nests.iter().map(|users| written_elements(scop, array, users, depth)).collect();
    let mut copies_out = Vec::new();
    for (position, users) in nests.iter().enumerate() {
        let copies = scop.add_array(Array::temporary(scop[array].name.clone(), scop[array].element));
        // A subscript that the private loops determine adds nothing to theirs.
        let places: Vec<_> = scop
            .touches(array)
            .filter(|(id, _)| users.contains(id))
            .map(|(_, touch)| touch.place.clone())
            .collect();
        let is_inner = |var: &Var| matches!(var, Var::Iter(level) if *level >= depth);
        let is_determined = |at: &usize| {
            places.iter().all(|place| {
                place.subscripts[*at] == places[0].subscripts[*at]
                    && !place.subscripts[*at].mentions(&is_inner)
            })
        };
        let kept: Vec<_> = (0..places[0].subscripts.len()).filter(|at| !is_determined(at)).collect();
        let private = |place: &Place| Place {
            array: copies,
            subscripts: iterators(0, depth)
                .into_iter()
                .chain(kept.iter().map(|at| place.subscripts[*at].clone()))
                .collect(),
        };
        if scop[array].outlives_scop() {
            let last = last_writes(scop, &nests, &written, position, depth);
            let mut element = places[0].clone();
            kept.iter()
                .enumerate()
                .for_each(|(inner, at)| element.subscripts[*at] = Poly::iter(depth + inner));
            let dims: Vec<_> = (0..depth).chain(kept.iter().map(|at| depth + at)).map(Poly::iter).collect();
            let fresh = scop.unused_loop().0 + position * places[0].subscripts.len();
            let after = users[users.len() - 1];
            copies_out.push((
                after,
                Statement {
                    name: format!("{}_copy_out", scop[array].name),
                    loops: scop[after].loops[..depth]
                        .iter()
                        .copied()
                        .chain((fresh..fresh + kept.len()).map(LoopId))
                        .collect(),
                    domain: last.image(&dims).simplify(),
                    body: Body::copy(private(&element), element, scop[array].element),
                    as_written: Default::default(),
                },
            ));
        }
        for id in users {
            let accesses = scop.statements[id.0].body.ops.iter_mut().filter_map(Op::access_mut);
            accesses
                .filter(|access| access.place.array == array)
                .for_each(|access| access.redirect(private(&access.place)));
        }
    }
    for (after, statement) in copies_out.into_iter().rev() {
        let inner =
            scop.statements[after.0..].iter().take_while(|other| other.shared_depth(&scop[after]) > depth);
        if !statement.domain.is_empty()? {
            scop.statements.insert(after.0 + inner.count().max(1), statement);
        }
    }
    Ok(())
}

/// Each iteration of the private loops, followed by each element that it writes.
fn written_elements(scop: &Scop, array: ArrayId, users: &[StmtId], depth: usize) -> Set {
    let stores = scop.touches(array).filter(|(id, touch)| touch.writes && users.contains(id));
    let written = stores.map(|(id, touch)| {
        scop[id].domain.image(&[&iterators(0, depth), &touch.place.subscripts[..]].concat())
    });
    written.reduce(|a, b| a.union(&b)).expect("a store that covers the loads").simplify()
}

/// The part of what one nest writes that no later iteration, of any nest, writes again.
fn last_writes(scop: &Scop, nests: &[Vec<StmtId>], written: &[Set], own: usize, depth: usize) -> Set {
    let dims = written[own].dims();
    let same_element =
        Cond::all((depth..dims).map(|dim| Cond::equal(Poly::iter(dim), Poly::iter(dims + dim))));
    (0..nests.len()).fold(written[own].clone(), |last, other| {
        let shared = scop[nests[own][0]].shared_depth(&scop[nests[other][0]]).min(depth);
        let is_later = lexicographically_less(&iterators(0, shared), &iterators(dims, shared), own < other);
        last.subtract(
            &written[own]
                .product(&written[other])
                .such_that(&same_element.clone().and(is_later))
                .resize(dims),
        )
        .simplify()
    })
}
