//! Which store each load of a scalar sees, and what happens between two accesses.

use crate::algebra::{Cond, Poly};
use crate::isl::{Result, Set};
use crate::model::{ArrayId, OpId, OpKind, Scop, StmtId, Storage, Touch, lexicographically_less};

/// One access of one statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event(pub StmtId, pub OpId);

/// Pairs of an instance of `first` and a later one of `last`.
#[derive(Clone)]
pub struct Interval {
    pub first: Event,
    pub last: Event,
    pub pairs: Set,
}

pub fn events(scop: &Scop, array: ArrayId, writes: bool) -> Vec<Event> {
    scop.touches(array)
        .filter(|(_, touch)| touch.writes == writes)
        .map(|(id, touch)| Event(id, touch.op))
        .collect()
}

/// The scalars that neither start with a value of the host nor hand one back.
pub fn inner_scalars(scop: &Scop) -> Vec<ArrayId> {
    scop.array_ids()
        .filter(|id| scop[*id].storage == Storage::Scalar { initial: None, output: None })
        .collect()
}

pub fn iterators(from: usize, count: usize) -> Vec<Poly> {
    (from..from + count).map(Poly::iter).collect()
}

/// The first `depth` iterators of two instances, which start at these dimensions, are equal.
pub fn same_iteration(a: usize, b: usize, depth: usize) -> Cond {
    Cond::all((0..depth).map(|level| Cond::equal(Poly::iter(a + level), Poly::iter(b + level))))
}

impl Event {
    pub fn touch(self, scop: &Scop) -> Touch<'_> {
        scop[self.0].body.touches().find(|touch| touch.op == self.1).expect("an access")
    }

    pub fn depth(self, scop: &Scop) -> usize {
        scop[self.0].depth()
    }

    /// With the iterators of the two instances starting at these dimensions.
    pub fn precedes(self, at: usize, later: Event, later_at: usize, scop: &Scop) -> Cond {
        let shared = scop[self.0].shared_depth(&scop[later.0]);
        lexicographically_less(&iterators(at, shared), &iterators(later_at, shared), self < later)
    }

    /// Whether this store writes what the element of `other` holds at that moment: the same place in
    /// the same statement was last loaded into, or stored from, the very value.
    pub fn repeats(self, other: &crate::model::Place, scop: &Scop) -> bool {
        let body = &scop[self.0].body;
        let value = body[self.1].operands[0];
        let earlier = body.touches().filter(|touch| touch.op < self.1 && touch.place.array == other.array);
        match earlier.filter(|touch| touch.writes || touch.op == value).last() {
            Some(touch) if touch.guarded || touch.place != other => false,
            Some(touch) => {
                touch.op == value
                    || matches!(body[touch.op].kind, OpKind::Store(_)) && body[touch.op].operands[0] == value
            }
            None => false,
        }
    }
}

impl Interval {
    /// All such pairs within one iteration of the outermost `depth` loops.
    pub fn within(scop: &Scop, first: Event, last: Event, depth: usize) -> Self {
        let at = first.depth(scop);
        let both =
            scop[first.0].domain.product(&scop[last.0].domain).such_that(&same_iteration(0, at, depth));
        Self { first, last, pairs: both.such_that(&first.precedes(0, last, at, scop)) }
    }

    /// The pairs that have an instance of `middle` between them for which `cond` holds. Its
    /// iterators follow those of the pair.
    pub fn around(&self, scop: &Scop, middle: Event, cond: &Cond) -> Set {
        let (last_at, middle_at) = (self.first.depth(scop), self.pairs.dims());
        let triples = self.pairs.product(&scop[middle.0].domain).such_that(cond);
        let after = triples.such_that(&self.first.precedes(0, middle, middle_at, scop));
        after.such_that(&middle.precedes(middle_at, self.last, last_at, scop)).resize(middle_at)
    }
}

/// From each store of a scalar to the loads that see it.
pub fn live_ranges(scop: &Scop, scalar: ArrayId) -> Result<Vec<Interval>> {
    let (writes, mut ranges) = (events(scop, scalar, true), Vec::new());
    for read in events(scop, scalar, false) {
        // Nothing from before the latest iteration that is sure to store can reach the load.
        let depth = covered_depth(scop, &writes, read, &|_| Cond::TRUE)?.unwrap_or(0);
        let near: Vec<_> = writes
            .iter()
            .copied()
            .filter(|write| scop[write.0].shared_depth(&scop[read.0]) >= depth)
            .collect();
        for &write in &near {
            let mut range = Interval::within(scop, write, read, depth);
            let all = Interval { pairs: range.pairs.simplify(), ..range };
            for &later in &near {
                range.pairs = range.pairs.subtract(
                    &all.around(scop, later, &same_iteration(0, all.pairs.dims(), depth)).simplify(),
                );
            }
            if !range.pairs.is_empty()? {
                ranges.push(Interval { pairs: range.pairs.simplify(), ..range });
            }
        }
    }
    Ok(ranges)
}

/// The most loops within one iteration of which every instance of `read` comes after one of `writes`
/// that `meets` it.
pub fn covered_depth(
    scop: &Scop,
    writes: &[Event],
    read: Event,
    meets: &dyn Fn(Event) -> Cond,
) -> Result<Option<usize>> {
    let shared = |write: &Event| scop[write.0].shared_depth(&scop[read.0]);
    for depth in (0..=writes.iter().map(shared).max().unwrap_or(0)).rev() {
        let reached = writes.iter().filter(|write| shared(write) >= depth).map(|write| {
            Interval::within(scop, *write, read, depth)
                .pairs
                .such_that(&meets(*write))
                .project_out(0, write.depth(scop))
        });
        if reached
            .reduce(|a, b| a.union(&b))
            .map(|reached| scop[read.0].domain.is_subset(&reached))
            .transpose()?
            == Some(true)
        {
            return Ok(Some(depth));
        }
    }
    Ok(None)
}
