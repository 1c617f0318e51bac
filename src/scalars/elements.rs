//! Keeps an accumulator in the array element that its result goes to, which needs no scratch memory.
//!
//! ```text
//! w = A[i][j]; for (k...) w -= ...; A[i][j] = w / d;  =>  for (k...) A[i][j] -= ...; A[i][j] /= d;
//! ```

use super::expand::{nests, private_depth};
use super::flow::{Event, Interval, events, inner_scalars, live_ranges, same_iteration};
use crate::algebra::Cond;
use crate::isl::Result;
use crate::model::{ArrayId, Op, Place, Scop, Storage, Touch};

pub fn map_accumulators(scop: &mut Scop) -> Result<()> {
    // A result may pass through other scalars on its way, so those nearest to the store go first.
    for scalar in inner_scalars(scop).into_iter().rev() {
        let Some(depth) = private_depth(scop, scalar)?.filter(|depth| *depth > 0) else { continue };
        let Some(place) = destination(scop, scalar, depth) else { continue };
        if nests(scop, scalar, depth).len() == 1
            && is_worthwhile(scop, scalar, &place, depth)
            && is_free(scop, scalar, &place, depth)?
        {
            let accesses = scop
                .statements
                .iter_mut()
                .flat_map(|statement| &mut statement.body.ops)
                .filter_map(Op::access_mut);
            accesses
                .filter(|access| access.place.array == scalar)
                .for_each(|access| access.redirect(place.clone()));
        }
    }
    Ok(())
}

/// An element that gets a value computed from the scalar.
fn destination(scop: &Scop, scalar: ArrayId, depth: usize) -> Option<Place> {
    events(scop, scalar, false).into_iter().filter(|read| read.depth(scop) == depth).find_map(|read| {
        let body = &scop[read.0].body;
        let fits = |store: &Touch| {
            let is_memory =
                matches!(scop[store.place.array].storage, Storage::Memory { .. } | Storage::Rows(_));
            store.writes
                && is_memory
                && !store.guarded
                && store.ty == scop[scalar].element
                && body.needed_by([store.op])[read.1.0]
        };
        body.touches().find(fits).map(|store| store.place.clone())
    })
}

/// Scratch memory is laid out for the vectors, so it is better for a sum over several loops, unless
/// the sum reads earlier results and so would need a copy of the whole array.
fn is_worthwhile(scop: &Scop, scalar: ArrayId, place: &Place, depth: usize) -> bool {
    let users = || scop.statements.iter().filter(|statement| statement.body.uses(scalar));
    let varies_with_all = (0..depth).all(|level| {
        place.subscripts.iter().any(|subscript| subscript.contains(&crate::algebra::Var::Iter(level)))
    });
    users().all(|user| user.depth() <= depth + 1) && varies_with_all
        || users().any(|user| user.depth() > depth && user.body.uses(place.array))
}

/// Whether, in each iteration, the element is unused while the scalar needs it, and is then overwritten.
fn is_free(scop: &Scop, scalar: ArrayId, place: &Place, depth: usize) -> Result<bool> {
    let (writes, ty) = (events(scop, scalar, true), scop[scalar].element);
    let element = Touch { op: writes[0].1, place, ty, writes: true, guarded: false };
    let inside = |events: Vec<Event>| -> Vec<_> {
        events.into_iter().filter(|event| scop[event.0].shared_depth(&scop[writes[0].0]) >= depth).collect()
    };
    let (stores, loads) = (inside(events(scop, place.array, true)), inside(events(scop, place.array, false)));
    for range in live_ranges(scop, scalar)? {
        for &store in &stores {
            let is_result = store.touch(scop).place == place && store.repeats(&Place::scalar(scalar), scop);
            if !is_result
                && !range
                    .around(scop, store, &scop.collide(element, range.pairs.dims(), store.touch(scop)))
                    .is_empty()?
            {
                return Ok(false);
            }
        }
    }
    let finals = stores.iter().copied().filter(|store| matches!(store.touch(scop), touch if touch.place == place && touch.ty == ty && !touch.guarded));
    let finals: Vec<_> = finals.collect();
    for write in writes.into_iter().filter(|write| !write.repeats(place, scop)) {
        let followed = finals
            .iter()
            .map(|store| Interval::within(scop, write, *store, depth).pairs.resize(write.depth(scop)));
        if followed
            .reduce(|a, b| a.union(&b))
            .map(|followed| scop[write.0].domain.is_subset(&followed))
            .transpose()?
            != Some(true)
        {
            return Ok(false);
        }
        for &load in &loads {
            let mut exposed = Interval::within(scop, write, load, depth);
            exposed.pairs =
                exposed.pairs.such_that(&scop.collide(element, write.depth(scop), load.touch(scop)));
            for &store in &finals {
                let here: Cond = same_iteration(0, exposed.pairs.dims(), depth);
                exposed.pairs = exposed.pairs.subtract(&exposed.around(scop, store, &here));
            }
            if !exposed.pairs.is_empty()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
