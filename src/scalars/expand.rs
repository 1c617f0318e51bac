//! Gives each iteration its own copy of a scalar or work array that it writes before it reads.
//! The plan later shrinks the copies to those that are in use at one time.
//!
//! ```text
//! for (i...) { t = ...; ... = t; }  =>  for (i...) { t[i] = ...; ... = t[i]; }
//! ```

use super::flow::{covered_depth, events, iterators, Event};
use crate::algebra::{Cond, Poly, Var};
use crate::isl::Result;
use crate::model::{
    lexicographically_less, Array, ArrayId, Body, LoopId, Op, Place, Scop, Statement, Storage,
};

pub fn privatize(scop: &mut Scop) -> Result<()> {
    for array in scop.array_ids().collect::<Vec<_>>() {
        if matches!(scop[array].storage, Storage::Scalar { .. }) || is_work_array(scop, array) {
            if let Some(depth) = private_depth(scop, array)?.filter(|depth| *depth > 0) {
                expand(scop, array, depth)?;
            }
        }
    }
    Ok(())
}

fn counters_in(place: &Place) -> Vec<usize> {
    let depth = |var| if let Var::Iter(depth) = var { Some(depth) } else { None };
    let found: std::collections::BTreeSet<_> =
        place.subscripts.iter().flat_map(Poly::variables).filter_map(depth).collect();
    found.into_iter().collect()
}

/// The loops that all accesses are in.
fn common_depth(scop: &Scop, array: ArrayId) -> usize {
    let users: Vec<_> = scop.statements.iter().filter(|statement| statement.body.uses(array)).collect();
    users.iter().map(|user| user.shared_depth(users[0])).min().unwrap_or(0)
}

/// Whether the array is used anew in each iteration of a loop that fills a larger one.
fn is_work_array(scop: &Scop, array: ArrayId) -> bool {
    let (depth, touches): (_, Vec<_>) = (common_depth(scop, array), scop.touches(array).collect());
    let is_plain =
        touches.iter().all(|(_, touch)| touch.ty == scop[array].element && !(touch.writes && touch.guarded));
    if !is_plain
        || scop[array].storage == Storage::Errno
        || touches.iter().all(|(_, touch)| touch.writes)
        || !scop.is_written(array)
    {
        return false;
    }
    let own: Vec<_> = touches.iter().map(|(_, touch)| counters_in(touch.place)).collect();
    let rank = own.iter().map(Vec::len).max().unwrap_or(0);
    let neighbours = scop.statements.iter().filter(|other| other.shared_depth(&scop[touches[0].0]) >= depth);
    let mut results = neighbours
        .flat_map(|other| other.body.touches())
        .filter(|touch| touch.writes)
        .map(|touch| counters_in(touch.place));
    results.any(|result| {
        result.len() > rank
            && result.iter().any(|level| *level < depth && own.iter().all(|own| !own.contains(level)))
    })
}

/// The most loops such that no iteration of them reads a value from an earlier one.
pub fn private_depth(scop: &Scop, array: ArrayId) -> Result<Option<usize>> {
    let (writes, mut depth) = (events(scop, array, true), common_depth(scop, array));
    for read in events(scop, array, false) {
        let meets = |write: Event| scop.collide(write.touch(scop), write.depth(scop), read.touch(scop));
        let Some(covered) = covered_depth(scop, &writes, read, &meets)? else { return Ok(None) };
        depth = depth.min(covered);
    }
    Ok((!writes.is_empty()).then_some(depth))
}

fn expand(scop: &mut Scop, array: ArrayId, depth: usize) -> Result<()> {
    let copies = scop.add_array(Array::temporary(scop[array].name.clone(), scop[array].element));
    let private = |subscripts: &[Poly]| Place {
        array: copies,
        subscripts: [&iterators(0, depth), subscripts].concat(),
    };
    let last_user =
        scop.statements.iter().rposition(|statement| statement.body.uses(array)).expect("an array in use");
    let mut copy_out = None;
    if scop[array].outlives_scop() {
        let stores = scop.touches(array).filter(|(_, touch)| touch.writes);
        let written =
            stores.map(|(id, touch)| scop[id].domain.image(&private(&touch.place.subscripts).subscripts));
        let written = written.reduce(|a, b| a.union(&b)).expect("a store").simplify();
        let (dims, rank) = (written.dims(), written.dims() - depth);
        let same_element =
            Cond::all((depth..dims).map(|dim| Cond::equal(Poly::iter(dim), Poly::iter(dims + dim))));
        let is_later = lexicographically_less(&iterators(0, depth), &iterators(dims, depth), false);
        let overwritten = written.product(&written).such_that(&same_element.and(is_later)).resize(dims);
        let fresh = scop
            .statements
            .iter()
            .flat_map(|statement| &statement.loops)
            .map(|id| id.0 + 1)
            .max()
            .unwrap_or(0);
        let (element, loops) =
            (iterators(depth, rank), scop.statements[last_user].loops[..depth].iter().copied());
        copy_out = Some(Statement {
            name: format!("{}_copy_out", scop[array].name),
            loops: loops.chain((fresh..fresh + rank).map(LoopId)).collect(),
            domain: written.subtract(&overwritten).simplify(),
            body: Body::copy(private(&element), Place { array, subscripts: element }, scop[array].element),
        });
    }
    for access in
        scop.statements.iter_mut().flat_map(|statement| &mut statement.body.ops).filter_map(Op::access_mut)
    {
        if access.place.array == array {
            access.redirect(private(&access.place.subscripts));
        }
    }
    if let Some(statement) = copy_out {
        let inner = scop.statements[last_user..]
            .iter()
            .take_while(|other| other.shared_depth(&scop.statements[last_user]) > depth);
        scop.statements.insert(last_user + inner.count().max(1), statement);
    }
    Ok(())
}
