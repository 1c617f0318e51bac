//! Whether two versions of a model, with the same operations at different places and times, pass
//! the same values: each read has the same source, and each element that outlives the SCoP the same
//! last writer.

use crate::algebra::{Cond, Poly};
use crate::isl::{Result, Set};
use crate::model::print::Names;
use crate::model::{ArrayId, OpId, Scop, StmtId, Touch, lexicographically_less};

/// A model, on the supposition that of its guarded writes only `taken` happens.
struct Version<'a> {
    scop: &'a Scop,
    times: Vec<Vec<Poly>>,
    taken: Option<(StmtId, OpId)>,
}

/// The first difference in words, for the parameters that `new` allows.
pub(super) fn difference(old: &Scop, new: &Scop, names: &Names) -> Result<Option<String>> {
    let touches = || old.ids().flat_map(|id| old[id].body.touches().map(move |touch| (id, touch)));
    let guarded = touches().filter(|(_, touch)| touch.writes && touch.guarded);
    let accesses =
        new.statements.iter().flat_map(|statement| &statement.body.ops).filter_map(|op| op.access());
    let moved: Vec<_> = accesses
        .filter_map(|access| Some([access.original.as_ref()?.array, access.place.array]))
        .flatten()
        .collect();
    let is_affected = |array: ArrayId| new.imported_schedule.is_some() || moved.contains(&array);
    let guarded = guarded.filter(|(_, touch)| is_affected(touch.place.array));
    for taken in [None].into_iter().chain(guarded.map(|(id, touch)| Some((id, touch.op)))) {
        let [before, after] = [old, new].map(|scop| Version { scop, times: scop.schedule(), taken });
        for (id, read) in touches().filter(|(_, touch)| !touch.writes && is_affected(touch.place.array)) {
            let instances = old[id].domain.intersect(&new.context.resize(old[id].depth()));
            if !same_sources(&before, &after, id, read, &instances)? {
                let (reader, array) = (names.statement(id), names.array(read.place.array));
                return Ok(Some(format!("{reader} gets another value for its read of {array}")));
            }
        }
        for array in old.array_ids().filter(|array| old[*array].outlives_scop() && is_affected(*array)) {
            let elements = new.context.resize(old[array].strides.len());
            let element: Vec<_> = (0..elements.dims()).map(Poly::iter).collect();
            let [a, b] =
                [&before, &after].map(|version| version.last_writers(&elements, array, &element, None));
            if !a.is_equal(&b)? {
                return Ok(Some(format!("{} ends up with other contents", names.array(array))));
            }
        }
    }
    Ok(None)
}

fn same_sources(before: &Version, after: &Version, id: StmtId, old: Touch, instances: &Set) -> Result<bool> {
    let new = after.scop[id].body.touches().find(|touch| touch.op == old.op).expect("the same operations");
    let span = before.scop[old.place.array].span(old.ty);
    if span != after.scop[new.place.array].span(new.ty) {
        return Ok(false);
    }
    let (reads, lane) = with_lanes(instances, span);
    let sources = |version: &Version, touch: Touch| {
        let time = version.time(id, touch.op, 0);
        version.last_writers(&reads, touch.place.array, &element(touch, &lane, 0), Some(&time))
    };
    let writers = sources(before, old);
    if !writers.is_equal(&sources(after, new))? {
        return Ok(false);
    }
    let same_place = match old.place.array == new.place.array {
        true => all_equal(&old.place.subscripts, &new.place.subscripts),
        false => Cond::FALSE,
    };
    // What nobody has written comes from before the SCoP.
    reads.subtract(&writers.resize(reads.dims())).implies(&same_place)
}

/// Each instance once for each of the `span` elements of an access, and the counter of those.
fn with_lanes(instances: &Set, span: i128) -> (Set, Poly) {
    let lane = Poly::iter(instances.dims());
    (instances.resize(instances.dims() + 1).such_that(&Cond::le(0, &lane).and(Cond::lt(&lane, span))), lane)
}

/// The subscripts of one lane, for counters that start at dimension `shift`.
fn element(touch: Touch, lane: &Poly, shift: usize) -> Vec<Poly> {
    let mut subscripts = touch.place.subscripts.clone();
    if let Some(last) = subscripts.last_mut() {
        *last = &*last + lane;
    }
    subscripts.iter().map(|subscript| subscript.shift_iterators(shift)).collect()
}

fn all_equal(left: &[Poly], right: &[Poly]) -> Cond {
    Cond::all(left.iter().zip(right).map(|(a, b)| Cond::equal(a, b)))
}

impl Version<'_> {
    /// The time of one operation, for counters that start at dimension `shift`.
    fn time(&self, id: StmtId, op: OpId, shift: usize) -> Vec<Poly> {
        let within = [id.0, op.0].map(|number| Poly::constant(number as i128));
        self.times[id.0].iter().map(|time| time.shift_iterators(shift)).chain(within).collect()
    }

    /// Each of `points`, followed by the last write of `array[wanted]` before `limit`: its statement,
    /// the operation whose value it stores, its lane and its counters. Two stores of one value are
    /// thus the same source.
    fn last_writers(&self, points: &Set, array: ArrayId, wanted: &[Poly], limit: Option<&[Poly]>) -> Set {
        let shift = points.dims();
        let scheduled = self.times.first().map_or(0, Vec::len) + 2;
        let deepest = self.scop.statements.iter().map(|statement| statement.depth()).max().unwrap_or(0);
        let mut candidates = points.resize(shift + scheduled + 3 + deepest).such_that(&Cond::FALSE);
        let happens = |(id, touch): &(StmtId, Touch)| {
            touch.writes && (!touch.guarded || self.taken == Some((*id, touch.op)))
        };
        for (id, write) in self.scop.touches(array).filter(happens) {
            let depth = self.scop[id].depth();
            let span = if wanted.is_empty() { 1 } else { self.scop[array].span(write.ty) };
            let (writes, lane) = with_lanes(&self.scop[id].domain, span);
            let time = self.time(id, write.op, shift);
            let pairs = (points.product(&writes))
                .such_that(&all_equal(wanted, &element(write, &lane, shift)))
                .such_that(&limit.map_or(Cond::TRUE, |limit| lexicographically_less(&time, limit, false)));
            let counter = |level| if level < depth { Poly::iter(shift + level) } else { Poly::default() };
            let value = [id.0, self.scop[id].body[write.op].operands[0].0]
                .map(|number| Poly::constant(number as i128));
            let identity =
                value.into_iter().chain([lane.shift_iterators(shift)]).chain((0..deepest).map(counter));
            let columns: Vec<_> = time.into_iter().chain(identity).collect();
            candidates = candidates.union(&pairs.graph(&columns).project_out(shift, depth + 1));
        }
        candidates.greatest_for_each(shift).project_out(shift, scheduled)
    }
}
