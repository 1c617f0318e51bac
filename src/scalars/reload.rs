//! Loads an element again where a scalar has carried it from the iteration before. LLVM makes such
//! scalars in a function before it inlines that, and they hide a stencil.
//!
//! ```text
//! t = A[0];
//! for (j...) { next = A[j + 1]; B[j] = t + next; t = next; }  =>  for (j...) B[j] = A[j] + A[j + 1];
//! ```

use super::flow::{Event, Interval, events, inner_scalars, live_ranges};
use crate::algebra::{Cond, Poly, Var};
use crate::isl::Result;
use crate::model::{ArrayId, Place, Scop, Touch};

pub fn reload_carried(scop: &mut Scop) -> Result<()> {
    let mut scalars = inner_scalars(scop);
    // One scalar may hand its element on to another.
    while let Some(position) = scalars.iter().position(|scalar| carries_elements(scop, *scalar)) {
        let scalar = scalars.remove(position);
        let ranges = live_ranges(scop, scalar)?;
        for read in events(scop, scalar, false) {
            let own = Vec::from_iter(ranges.iter().filter(|range| range.last == read));
            if let Some(place) = carried_element(scop, read, &own)? {
                scop.statements[read.0.0].body.ops[read.1.0].access_mut().expect("a load").redirect(place);
            }
        }
    }
    Ok(())
}

/// The access to memory that has the value which `write` stores.
fn twin(scop: &Scop, write: Event) -> Option<Touch<'_>> {
    let body = &scop[write.0].body;
    let value = body[write.1].operands[0];
    let has_it = |touch: &Touch| touch.op == value || touch.writes && body[touch.op].operands[0] == value;
    let is_plain = |touch: &Touch| {
        !touch.guarded
            && !touch.place.subscripts.is_empty()
            && touch.place.subscripts.iter().all(Poly::is_affine)
    };
    body.touches().filter(is_plain).find(has_it).filter(|_| !write.touch(scop).guarded)
}

fn carries_elements(scop: &Scop, scalar: ArrayId) -> bool {
    let arrays = Vec::from_iter(
        events(scop, scalar, true).into_iter().map(|write| Some(twin(scop, write)?.place.array)),
    );
    arrays.len() > 1 && arrays.iter().all(|array| array.is_some() && *array == arrays[0])
}

/// The element that holds the value which `read` sees, at that moment.
fn carried_element(scop: &Scop, read: Event, ranges: &[&Interval]) -> Result<Option<Place>> {
    let source = |range: &Interval| twin(scop, range.first).expect("the scalar carries elements");
    let (Some(depth), Some(latch)) = (
        read.depth(scop).checked_sub(1),
        ranges.iter().find(|range| scop[range.first.0].loops == scop[read.0].loops),
    ) else {
        return Ok(None);
    };
    let latch_twin = source(latch);
    let place =
        latch_twin.place.map(|subscript| subscript.replace(&Var::Iter(depth), &(Poly::iter(depth) - 1)));
    if !latch_twin.writes && !place.differs_along(&Var::Iter(depth)) {
        return Ok(None);
    }
    let mut unreached = scop[read.0].domain.clone();
    for range in ranges {
        let (twin, at) = (source(range), range.first.depth(scop));
        let since = Interval { first: Event(range.first.0, twin.op), ..(*range).clone() };
        let same = twin
            .place
            .subscripts
            .iter()
            .zip(&place.subscripts)
            .map(|(a, b)| Cond::equal(a, b.shift_iterators(at)));
        if !since.pairs.implies(&Cond::all(same).and(since.first.precedes(0, read, at, scop)))? {
            return Ok(None);
        }
        for store in events(scop, place.array, true) {
            let hits = scop.collide(twin, since.pairs.dims(), store.touch(scop));
            if !since.around(scop, store, &hits).is_empty()? {
                return Ok(None);
            }
        }
        unreached = unreached.subtract(&range.pairs.project_out(0, at));
    }
    Ok(unreached.is_empty()?.then_some(place))
}
