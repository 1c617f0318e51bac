//! What one statement asks of the core's units and registers in an iteration.

use super::profile::{Profile, Stream};
use super::span::Span;
use crate::target::Target;
use std::collections::BTreeSet;

/// Operations that the front end issues in a cycle.
const ISSUE_WIDTH: f64 = 5.5;

#[derive(Default)]
pub struct Demand {
    pub arithmetic: f64,
    pub loads: f64,
    pub stores: f64,
    pub shuffles: f64,
    pub operations: f64,
    pub latency: f64,
    pub registers: f64,
    pub pointers: f64,
}

impl Demand {
    pub fn cycles(&self) -> f64 {
        // Loads compete with arithmetic for the schedulers long before their own units are full.
        (self.arithmetic + 0.5 * self.shuffles + 0.35 * self.loads)
            .max(self.shuffles)
            .max(self.loads + 0.3 * self.stores)
            .max(self.stores)
            .max(self.operations / ISSUE_WIDTH)
    }
}

/// A statement in an innermost loop, or by itself.
pub struct Member<'a> {
    pub profile: &'a Profile,
    /// Inside the loop.
    pub span: Span,
    /// The loop's iterator, unless it is a vector loop or there is none.
    pub iterator: Option<usize>,
    /// The iterators of all loops across which registers are kept.
    pub moving: u32,
    /// In a wavefront, how many iterations each lane is behind the one before.
    pub lag: i64,
}

impl Member<'_> {
    pub fn count(along: Option<(usize, usize)>, uses: u32) -> f64 {
        along.filter(|(iterator, _)| uses & 1 << iterator != 0).map_or(1.0, |(_, count)| count as f64)
    }

    pub fn is_vector(&self, uses: u32) -> bool {
        self.span.vector.is_some_and(|(iterator, _)| uses & 1 << iterator != 0)
    }

    pub fn add(&self, unroll: usize, is_ours: bool, each: &mut Demand, once: &mut Demand, target: Target) {
        let (span, live) = (
            &self.span,
            if is_ours { self.profile.live(&self.span.packed) } else { self.profile.certain.clone() },
        );
        let unrolled = self.iterator.map(|iterator| (iterator, unroll));
        let copies = |uses: u32| {
            Self::count(span.jam, uses) * Self::count(span.vector, uses) * Self::count(unrolled, uses)
        };
        for (op, _) in
            self.profile.ops.iter().zip(&live).filter(|(op, live)| **live && op.timing.scalar > 0.0)
        {
            let demand = if op.uses & self.moving != 0 { &mut *each } else { &mut *once };
            let (cycles, lanes) =
                if self.is_vector(op.uses) { (op.timing.vector, span.lanes) } else { (op.timing.scalar, 1) };
            let count = copies(op.uses) * if op.timing.is_serial { lanes as f64 } else { 1.0 };
            demand.arithmetic += count * cycles;
            demand.operations += count;
        }
        let (mut along_vector, mut along_jam) = (0.0, 0.0);
        let mut holds =
            |uses: u32, count: f64| match (Self::count(span.jam, uses) > 1.0, self.is_vector(uses)) {
                (false, true) => along_vector += count,
                (true, false) => along_jam += count,
                _ => {}
            };
        for uses in span.packed.iter().map(|op| self.profile.uses(*op)) {
            each.loads += 0.5 * copies(uses);
            each.operations += copies(uses);
            holds(uses, copies(uses));
        }
        for stream in &self.profile.streams {
            let is_kept = stream.uses & self.moving == 0;
            if !is_kept && stream.writes() {
                each.latency = each.latency.max(self.stalls(stream));
                each.stores += if is_ours { self.overhang(stream) } else { 0.0 };
            }
            if !is_kept && stream.accesses.iter().any(|access| live[access.0.0]) {
                each.pointers += self.rows(stream);
            }
            for writes in [false, true] {
                let mut count =
                    self.distinct(stream, writes, &live, unrolled) * Self::count(span.vector, stream.uses);
                if let Some((_, vectors)) = span.vector.filter(|(iterator, _)| {
                    !writes
                        && stream.stride(*iterator) == Some(1)
                        && target.shifts_lanes(stream.ty, span.lanes)
                }) {
                    let shifted =
                        (count / vectors as f64 - self.rows(stream)).max(0.0) * (vectors - 1) as f64;
                    count -= shifted;
                    each.shuffles += 0.5 * shifted;
                    each.operations += shifted;
                }
                if let Some(lines) = self.transposed_lines(stream).filter(|_| !writes && count > 0.0) {
                    let vectors = copies(stream.uses);
                    let shifted = (self.lines(stream, usize::MAX) - lines).max(0.0) * vectors;
                    count = count.min(lines * vectors);
                    each.shuffles += 0.5 * shifted;
                    each.operations += 2.0 * shifted;
                }
                self.transfer(
                    stream,
                    writes,
                    count,
                    unrolled,
                    if is_kept { &mut *once } else { &mut *each },
                    target,
                );
                match (is_kept, writes) {
                    (true, true) => each.registers += count,
                    (true, false) if !stream.writes() => each.registers += 0.5 * count,
                    (false, false) => holds(stream.uses, count),
                    _ => {}
                }
                if !is_kept && self.span.vector.is_some_and(|(iterator, _)| stream.is_strided(iterator)) {
                    each.registers += if writes || unroll > 1 { count } else { 0.0 };
                }
            }
        }
        each.registers += match span.jam {
            // One row's scalars are live with all the vectors, and so are the partial results of one sum.
            Some((_, rows)) => {
                let steps = self
                    .profile
                    .ops
                    .iter()
                    .filter(|op| op.uses == u32::MAX && op.timing.scalar > 0.0)
                    .count();
                let products = self
                    .profile
                    .ops
                    .iter()
                    .zip(&live)
                    .filter(|(op, live)| {
                        **live
                            && op.timing.scalar > 0.0
                            && Self::count(span.jam, op.uses) > 1.0
                            && self.is_vector(op.uses)
                    })
                    .count();
                along_vector.min(along_jam.max(4.0))
                    + (along_jam / rows as f64).max(1.0)
                    + (products - steps.min(products)).min(3) as f64
            }
            None => 1.0,
        };
        each.latency = each.latency.max(self.recurrence(unroll, &live));
    }

    /// How many different elements the jammed and unrolled copies read, or write.
    fn distinct(
        &self,
        stream: &Stream,
        writes: bool,
        live: &[bool],
        unrolled: Option<(usize, usize)>,
    ) -> f64 {
        let key = |values: &mut dyn Iterator<Item = i64>| {
            values.fold(0i64, |key, value| key.wrapping_mul(4099).wrapping_add(value))
        };
        let own = stream.accesses.iter().filter(|(op, is_store, _)| *is_store == writes && live[op.0]);
        let mut keys: Vec<_> = own.map(|(_, _, offsets)| key(&mut offsets.iter().copied())).collect();
        for (iterator, count) in self.span.jam.into_iter().chain(unrolled) {
            let step = key(&mut stream.slopes.iter().map(|slopes| slopes[iterator]));
            keys = keys
                .iter()
                .flat_map(|key| (0..count as i64).map(move |copy| key.wrapping_add(copy.wrapping_mul(step))))
                .collect();
            keys.sort_unstable();
            keys.dedup();
        }
        keys.len() as f64
    }

    /// How many lines the loads are on, taking those that differ along `ignored` for one.
    fn lines(&self, stream: &Stream, ignored: usize) -> f64 {
        let tells = |position: &usize| stream.slopes[*position].get(ignored).is_none_or(|slope| *slope == 0);
        let line =
            |offsets: &[i64]| Vec::from_iter((0..offsets.len() - 1).filter(tells).map(|at| offsets[at]));
        let loads = stream.accesses.iter().filter(|access| !access.1);
        loads.map(|access| line(&access.2)).collect::<BTreeSet<_>>().len() as f64
    }

    /// Where lanes walk along different rows: how many new vectors each step has to transpose. The
    /// others are in registers, from earlier steps or from neighbouring lanes.
    fn transposed_lines(&self, stream: &Stream) -> Option<f64> {
        let ((along, _), iterator) = self.span.vector.zip(self.iterator)?;
        (stream.is_strided(along) && stream.stride(iterator) == Some(1) && !stream.is_guarded)
            .then_some(())?;
        let position = |offsets: &[i64]| {
            [along, iterator].map(|iterator| {
                offsets
                    .iter()
                    .zip(&stream.slopes)
                    .map(|(offset, slopes)| offset * slopes[iterator])
                    .sum::<i64>()
            })
        };
        let foremost = |writes: bool| {
            stream.accesses.iter().filter(|access| access.1 == writes).map(|access| position(&access.2)).max()
        };
        Some(self.lines(stream, along) - f64::from(foremost(true) > foremost(false)))
    }

    /// How many rows of the array one iteration touches.
    fn rows(&self, stream: &Stream) -> f64 {
        let outer = stream.slopes.len().saturating_sub(1);
        let rows: BTreeSet<_> = stream.accesses.iter().map(|(_, _, offsets)| &offsets[..outer]).collect();
        let across = |along: Option<(usize, usize)>, lanes: usize| {
            along
                .filter(|(iterator, _)| stream.stride(*iterator).is_none())
                .map_or(1, |(_, count)| count * lanes)
        };
        let copies = across(self.span.jam, 1) * across(self.span.vector, self.span.lanes);
        // Neighbouring rows of a stencil are shared between the copies.
        (copies * rows.len().saturating_sub(2).max(1) + rows.len().min(3) - 1) as f64
    }

    fn transfer(
        &self,
        stream: &Stream,
        writes: bool,
        count: f64,
        unrolled: Option<(usize, usize)>,
        demand: &mut Demand,
        target: Target,
    ) {
        let lanes = self.span.lanes as f64;
        let (mut accesses, mut shuffles, mut each) = (1.0, 0.0, 1.0);
        match self.span.vector.filter(|(iterator, _)| stream.uses & 1 << iterator != 0) {
            Some((iterator, _)) if stream.is_strided(iterator) => {
                let dense = self
                    .span
                    .jam
                    .into_iter()
                    .chain(unrolled)
                    .filter(|(other, _)| stream.stride(*other) == Some(1))
                    .map(|(_, count)| count)
                    .max();
                let fields = stream
                    .accesses
                    .iter()
                    .filter(|access| access.1 == writes)
                    .count()
                    .min(stream.stride(iterator).filter(|stride| *stride <= 16).unwrap_or(1) as usize);
                // Registers are filled and drained one vector at a time.
                let neighbours = if stream.uses & self.moving == 0 || stream.is_guarded {
                    1
                } else {
                    dense.unwrap_or(fields)
                };
                let length = f64::from(1 << neighbours.clamp(1, self.span.lanes.min(8)).ilog2());
                accesses = lanes / length;
                shuffles = 0.5 * length.log2() + (accesses - 1.0) * if length > 1.0 { 0.5 } else { 1.3 };
                // Nothing overlaps with that, and each lane may miss the cache.
                if stream.uses & self.moving == 0 && stream.writes() {
                    shuffles *= 2.0;
                }
            }
            Some((iterator, _)) if stream.stride(iterator) > Some(1) => {
                let stride = stream.stride(iterator).unwrap_or(1) as f64;
                accesses = (stride * lanes * stream.bytes / target.vector_bytes as f64).max(1.0)
                    * if writes { 2.5 } else { 1.8 };
                shuffles = 0.5 * stride * if target.vector_bytes >= 64 { 1.0 } else { 2.5 };
            }
            // A vector that is as long as a cache line nearly always straddles two.
            Some(_) if !stream.is_scratch => {
                each +=
                    (lanes * stream.bytes / 64.0).min(1.0) * if target.vector_bytes > 16 { 0.9 } else { 0.0 }
            }
            _ => {}
        }
        if writes {
            demand.stores += count * accesses * each * if self.span.lanes > 1 { 1.0 } else { 0.7 };
        } else {
            demand.loads += count * accesses * each * 0.5;
        }
        demand.shuffles += count * shuffles;
        // A clamp that moves with a scalar loop is computed for every element.
        let clamps = if self.span.lanes == 1 && stream.bent & self.moving != 0 { 4.0 } else { 0.0 };
        demand.operations += count * (accesses + 2.0 * shuffles + clamps);
    }

    /// Whether LLVM would vectorize the loop by itself, as far as this statement goes.
    pub fn suits_llvm(&self, widest_stride: i64) -> bool {
        let Some(iterator) = self.iterator else { return false };
        let is_regular = |stream: &Stream| {
            stream.bent & 1 << iterator == 0
                && stream.stride(iterator).is_some_and(|stride| stride <= widest_stride)
        };
        self.profile.has_vectors
            && !self.profile.defeats_llvm
            && self.profile.carriers & 1 << iterator == 0
            && self.profile.streams.iter().all(is_regular)
    }
}
