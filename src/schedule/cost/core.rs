//! The cycles that an innermost loop takes when its data is in the first-level cache: the most of
//! what its arithmetic, its loads, its stores and its longest recurrence need.

use super::profile::{Profile, Stream, DIVISION};
use super::span::Span;
use crate::model::ArrayId;
use crate::target::Target;
use std::collections::{BTreeMap, BTreeSet};

/// Operations that the front end issues in a cycle, and that the core looks ahead.
const ISSUE_WIDTH: f64 = 5.5;
const WINDOW: f64 = 450.0;
/// From a store to the load that depends on it.
const FORWARDING: f64 = 7.0;
/// What an edge waits for the masked store before it, for each vector of a full strip.
const OVERHANG: f64 = 50.0;
/// To move a vector by one lane.
const LANE_SHIFT: f64 = 5.0;
/// To find a loop's bounds and leave it again: a plain one, one with lanes, and one that LLVM has
/// vectorized.
const ENTRY: f64 = 2.0;
const ENTRY_WITH_LANES: f64 = 35.0;
const ENTRY_BY_LLVM: f64 = 8.0;
/// For one row of one vector in an iteration that cannot be unrolled.
const RAGGED: f64 = 4.0;

/// What each spilled vector adds to a loop, as a share: LLVM spills far more than it must.
const SPILL: f64 = 0.06;
/// The general registers that are left for the rows that a loop walks along.
const POINTER_REGISTERS: f64 = 11.0;

#[derive(Default)]
struct Demand {
    arithmetic: f64,
    loads: f64,
    stores: f64,
    shuffles: f64,
    operations: f64,
    latency: f64,
    registers: f64,
    pointers: f64,
}

impl Demand {
    fn cycles(&self) -> f64 {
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

/// The cycles of all iterations. The loop is entered `entries` times, and registers are filled `fills` times.
pub fn cycles(
    members: &[Member],
    unroll: usize,
    entries: f64,
    fills: f64,
    is_ours: bool,
    target: Target,
) -> f64 {
    let (mut each, mut once) = (Demand::default(), Demand::default());
    // Statements that update one array take turns, and so do their registers.
    let mut needs = BTreeMap::<_, (f64, f64)>::new();
    for member in members {
        member.add(unroll, is_ours, &mut each, &mut once, target);
        let need = needs
            .entry(member.profile.streams.iter().find(|stream| stream.writes()).map(|stream| stream.array))
            .or_default();
        *need =
            (need.0.max(std::mem::take(&mut each.registers)), need.1.max(std::mem::take(&mut each.pointers)));
    }
    (each.registers, each.pointers) =
        needs.into_values().fold((0.0, 0.0), |sum, need| (sum.0 + need.0, sum.1 + need.1));
    if members.iter().all(|member| member.iterator.is_none() && member.span.vector.is_some()) {
        hand_overs(members, &mut each);
    }
    if !is_ours {
        each.arithmetic +=
            DIVISION * members.iter().map(|member| member.profile.divisions).max().unwrap_or(0) as f64;
    }
    let iterations = members.iter().map(|member| member.span.runs).fold(0.0, f64::max) / unroll as f64;
    let spills = (each.registers + 1.0 - target.registers as f64).max(0.0);
    let reloads = (each.pointers - POINTER_REGISTERS).max(0.0);
    each.operations += reloads;
    each.loads += spills + 0.4 * reloads;
    each.stores += 0.7 * spills;
    each.operations += 2.0 * spills + 2.0;
    // The recurrences of successive short loops overlap.
    let is_slanted =
        members.iter().any(|member| member.iterator.is_some_and(|iterator| member.span.ties[iterator] != 0));
    let has_lanes = members.iter().any(|member| member.span.jam.is_some() || member.span.vector.is_some());
    // The strips of one plain loop continue its recurrence.
    let strips = |member: &Member| {
        let iterator = member.iterator.filter(|_| !has_lanes)?;
        member.span.is_tiled.then(|| f64::from(member.span.whole[iterator]) * entries / member.span.runs)
    };
    let length = iterations / entries * members.iter().filter_map(strips).fold(1.0, f64::max);
    let overlap = (length * if is_slanted { 0.5 } else { 1.0 } * each.operations / WINDOW).min(1.0);
    let entry = if has_lanes && is_ours {
        ENTRY_WITH_LANES
    } else if has_lanes {
        ENTRY_BY_LLVM
    } else {
        ENTRY
    };
    // A loop seldom runs at its limit when it is near two of them at once.
    let (busy, waiting) = (each.cycles().max(0.8) * (1.0 + SPILL * spills.min(8.0)), each.latency * overlap);
    iterations * (busy.max(waiting) + 0.15 * busy.min(waiting))
        + fills * (once.cycles() + entry)
        + (entries - fills) * ENTRY
}

/// What the statements of a vector loop save and pay by reading what earlier ones have stored.
fn hand_overs(members: &[Member], each: &mut Demand) {
    let stores = |members: &[Member], array: ArrayId| {
        let mut streams = members.iter().flat_map(|member| &member.profile.streams);
        streams.any(|stream| stream.array == array && stream.writes())
    };
    let mut held = BTreeSet::new();
    for (position, member) in members.iter().enumerate() {
        for stream in member.profile.streams.iter().filter(|stream| stores(members, stream.array)) {
            let (rows, vectors) =
                (Member::count(member.span.jam, stream.uses), Member::count(member.span.vector, stream.uses));
            let columns = BTreeSet::from_iter(stream.accesses.iter().map(|access| access.2.last())).len();
            let is_at_hand = !stream.writes() && stores(&members[..position], stream.array);
            // A vector next to one that was just stored is shifted out of it. Any other waits for the store.
            if is_at_hand && columns <= 3 && member.is_vector(stream.uses) {
                let sides = (columns - 1) as f64;
                each.loads -= rows * (0.5 * vectors + 0.3 * sides);
                each.shuffles += 0.5 * rows * sides;
                // The elements beyond its ends come from the stores of the iteration before.
                each.latency = each.latency.max(sides.min(1.0) * 4.0 * FORWARDING);
                each.registers += if held.insert(stream.array) { rows * vectors } else { 0.0 };
            } else if columns > 1 && (is_at_hand || stream.writes()) {
                each.loads += 0.5 * FORWARDING * rows;
            }
        }
    }
}

/// A statement that runs in only some lanes or iterations.
pub fn ragged(profile: &Profile, span: &Span) -> f64 {
    span.runs * span.instances() * scalar_work(profile)
}

fn scalar_work(profile: &Profile) -> f64 {
    profile.ops.iter().map(|op| op.timing.scalar + 0.5).sum::<f64>() + 2.0
}

/// A statement in short loops of constant length, which LLVM unrolls fully and turns into short vectors.
pub fn unrolled(profile: &Profile, instances: f64, lanes: f64) -> f64 {
    let arithmetic: f64 = profile
        .ops
        .iter()
        .zip(&profile.certain)
        .filter(|(_, certain)| **certain)
        .map(|(op, _)| op.timing.scalar)
        .sum();
    let accesses = profile
        .streams
        .iter()
        .filter(|stream| !stream.is_scratch)
        .map(|stream| stream.accesses.len())
        .sum::<usize>();
    let is_regular = !profile.defeats_llvm && profile.streams.iter().all(|stream| stream.bent == 0);
    instances * arithmetic.max(0.35 * accesses as f64) / if is_regular { lanes } else { 0.5 }
}

/// The steps at both ends of a wavefront, in which only some of its lanes run, as scalars.
pub fn wavefront_ends(member: &Member) -> f64 {
    let width = member.span.vector.map_or(0, |(_, count)| count * member.span.lanes) as f64;
    member.lag as f64 * width * (2.0 * ENTRY_WITH_LANES + width * scalar_work(member.profile))
}

/// The lanes at both ends of a clamped or wrapped subscript, which run as scalars.
pub fn borders(member: &Member) -> f64 {
    let (span, bent) = (&member.span, member.profile.streams.iter().fold(0, |all, stream| all | stream.bent));
    let widths = span.jam.into_iter().chain(span.vector.map(|(along, _)| (along, span.lanes)));
    let inside: f64 = widths
        .filter(|(along, _)| bent & 1 << along != 0)
        .map(|(along, width)| (1.0 - 2.0 * width as f64 / f64::from(span.whole[along])).max(0.0))
        .product();
    (1.0 - inside) * ragged(member.profile, span)
}

/// For one pass of the loop through the diagonals that cut its lanes.
pub fn diagonal(member: &Member, iterator: usize, length: f64) -> f64 {
    let (span, ties) = (&member.span, member.span.ties[iterator]);
    let width = |along: Option<(usize, usize)>, lanes: usize| {
        along.filter(|(other, _)| ties & 1 << other != 0).map_or(0, |(_, count)| count * lanes)
    };
    let steps = (width(span.jam, 1).max(width(span.vector, span.lanes)) as f64).min(length);
    let (rows, vectors) =
        (span.jam.map_or(1, |jam| jam.1) as f64, span.vector.map_or(1, |vector| vector.1) as f64);
    let streams = member.profile.streams.iter().filter(|stream| span.packed.is_empty() || stream.writes());
    let is_strided =
        span.vector.is_some_and(|(along, _)| streams.clone().any(|stream| stream.is_strided(along)));
    let each = if is_strided { 1.5 * span.lanes as f64 } else { RAGGED };
    // Entries are counted at the density of the whole triangle, but each of them meets the diagonal.
    1.5 * steps * (ENTRY_WITH_LANES + rows * (vectors + 1.0) / 2.0 * each)
}

impl Member<'_> {
    fn count(along: Option<(usize, usize)>, uses: u32) -> f64 {
        along.filter(|(iterator, _)| uses & 1 << iterator != 0).map_or(1.0, |(_, count)| count as f64)
    }

    fn is_vector(&self, uses: u32) -> bool {
        self.span.vector.is_some_and(|(iterator, _)| uses & 1 << iterator != 0)
    }

    fn add(&self, unroll: usize, is_ours: bool, each: &mut Demand, once: &mut Demand, target: Target) {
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
            if !is_kept && stream.accesses.iter().any(|access| live[access.0 .0]) {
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

    /// A vector load waits for a store that it overlaps only in part, or that was masked.
    fn stalls(&self, stream: &Stream) -> f64 {
        let Some((along, _)) = self.span.vector.filter(|_| stream.accesses.iter().any(|access| !access.1))
        else {
            return 0.0;
        };
        let shifts = |iterator: usize| {
            stream.stride(along) == Some(1)
                && stream.stride(iterator).is_some_and(|stride| (1..self.span.lanes as i64).contains(&stride))
                && !stream.is_scratch
        };
        let repeats = |iterator: usize| stream.has_guarded_store && stream.stride(iterator) == Some(0);
        let jammed = self
            .span
            .jam
            .filter(|(iterator, _)| shifts(*iterator) || repeats(*iterator))
            .map_or(0, |(_, count)| count);
        // At a diagonal, each jammed step starts its vectors one element further along the same row.
        let slanted = self
            .span
            .jam
            .filter(|(step, _)| self.span.ties[along] & 1 << step != 0 && stream.stride(*step) == Some(0));
        let at_diagonal = slanted.map_or(0.0, |(_, count)| {
            count as f64 * ((self.span.lanes + count) as f64 / f64::from(self.span.whole[along])).min(1.0)
        });
        3.0 * FORWARDING * ((jammed + usize::from(self.iterator.is_some_and(shifts))) as f64 + at_diagonal)
    }

    /// Rows that are shorter than a vector are all edge, and each store holds up the next load.
    fn overhang(&self, stream: &Stream) -> f64 {
        let is_short = |(along, _): &(usize, usize)| {
            stream.stride(*along) == Some(1) && self.span.whole[*along] < self.span.lanes as f32
        };
        let is_updated = !stream.is_scratch && stream.accesses.iter().any(|access| !access.1);
        let vectors =
            self.span.vector.filter(|vector| is_updated && is_short(vector)).map_or(0, |(_, count)| count);
        OVERHANG * vectors as f64 * Self::count(self.span.jam, stream.uses)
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

    /// The longest path from a load to the store that the same load sees one iteration later.
    fn recurrence(&self, unroll: usize, live: &[bool]) -> f64 {
        let mut longest: f64 = 0.0;
        for stream in self.profile.streams.iter().filter(|stream| stream.writes()) {
            let Some(iterator) = self.iterator else { break };
            let is_kept = stream.uses & self.moving == 0;
            let stores = stream.accesses.iter().filter(|access| access.1);
            for ((store, _, to), (load, _, from)) in stores.flat_map(|store| {
                stream.accesses.iter().filter(|access| !access.1).map(move |load| (store, load))
            }) {
                let comes_from = |lanes_back: i64| {
                    let along = |slopes: &[i64]| self.span.vector.map_or(0, |(along, _)| slopes[along]);
                    to.iter().zip(from).zip(&stream.slopes).all(|((to, from), slopes)| {
                        to - from
                            == slopes[iterator] + lanes_back * (along(slopes) - self.lag * slopes[iterator])
                    })
                };
                if let Some(lanes_back) = (0..=self.lag.min(1)).find(|lanes_back| comes_from(*lanes_back)) {
                    let mut arrival = vec![f64::NEG_INFINITY; self.profile.ops.len()];
                    arrival[load.0] = LANE_SHIFT * lanes_back as f64;
                    for (index, op) in
                        self.profile.ops.iter().enumerate().skip(load.0 + 1).filter(|(index, _)| live[*index])
                    {
                        arrival[index] =
                            op.inputs.iter().map(|input| arrival[input.0]).fold(f64::NEG_INFINITY, f64::max)
                                + op.timing.latency;
                    }
                    let serial = self
                        .span
                        .jam
                        .filter(|(jammed, _)| stream.uses & 1 << jammed == 0)
                        .map_or(1, |(_, count)| count);
                    let is_in_memory = !is_kept && self.span.jam.is_some() && self.span.vector.is_none();
                    longest = longest.max(
                        arrival[store.0] * (unroll * serial) as f64
                            + if is_in_memory { FORWARDING } else { 0.0 },
                    );
                }
            }
        }
        longest
    }

    /// Whether LLVM would vectorize the loop by itself, as far as this statement goes.
    pub fn suits_llvm(&self) -> bool {
        let Some(iterator) = self.iterator else { return false };
        let is_regular = |stream: &Stream| {
            stream.bent & 1 << iterator == 0 && stream.stride(iterator).is_some_and(|stride| stride <= 4)
        };
        self.profile.has_vectors
            && !self.profile.defeats_llvm
            && self.profile.carriers & 1 << iterator == 0
            && self.profile.streams.iter().all(is_regular)
    }
}
