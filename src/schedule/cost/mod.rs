//! Predicts the cycles that a plan takes, from the work in its innermost loops and the memory that
//! each of its loops touches. It uses no isl, so thousands of plans can be compared.

mod caches;
mod core;
mod innermost;
mod member;
mod odd;
mod original;
mod profile;
mod span;
mod waits;

pub use caches::PAGE_BYTES;
pub use profile::Profile;
pub use span::Span;

use super::group::Group;
use super::sizes::Sizes;
use crate::loops::STACK_BYTES;
use crate::model::{ArrayId, Scop, StmtId, Storage};
use crate::plan::{Cut, Kind, Loop, Node, Pack};
use crate::target::Target;
use caches::{Footprint, LEVELS, Level};
use member::Member;
use std::cell::Cell;
use std::collections::BTreeMap;

pub const MAX_ITERATORS: usize = 12;

/// The first touch of fresh memory, in cycles for each byte, and how much `malloc` has at hand.
const PAGE_FAULT: f64 = 0.3;
const WARM_HEAP_BYTES: f64 = 1.5e6;

pub type Spans = BTreeMap<StmtId, Span>;

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub scop: &'a Scop,
    pub profiles: &'a [Profile],
    pub target: Target,
    pub may_allocate: bool,
}

/// The cost model for one value of each size.
pub struct Model<'a> {
    machine: Machine<'a>,
    roots: Spans,
    /// For each array, the length of each dimension.
    shapes: Vec<Vec<f64>>,
    /// For each temporary, the statements that use it.
    temporaries: Vec<(ArrayId, Vec<StmtId>)>,
    levels: [Level; LEVELS],
    /// Whether LLVM compiles the loops, rather than polytile.
    is_original: Cell<bool>,
}

#[derive(Default)]
struct Estimate {
    /// For all runs of the node.
    compute: f64,
    /// For one run, from a cold start.
    misses: [f64; LEVELS],
    /// By array, and last the buffers of packed operands.
    footprints: Vec<Footprint>,
    /// How much dearer misses are because too many rows are read at once.
    crowding: f64,
}

fn total(footprints: &[Footprint]) -> Footprint {
    footprints.iter().fold(Footprint::default(), |sum, each| sum.plus(*each))
}

pub fn most_runs(spans: &Spans) -> f64 {
    spans.values().map(|span| span.runs).fold(0.0, f64::max)
}

pub fn inside(spans: &Spans, own: &Loop) -> Spans {
    let mut inner = spans.clone();
    inner.iter_mut().for_each(|(id, span)| span.enter(&own.rows[id], own.kind));
    inner
}

fn in_node(spans: &Spans, node: &Node) -> Spans {
    spans.iter().filter(|(id, _)| node.runs(**id)).map(|(id, span)| (*id, span.clone())).collect()
}

/// The children of a node that is not a loop, each with what it has of the statements.
pub fn parts<'n>(node: &'n Node, spans: &Spans) -> Vec<(&'n Node, Spans)> {
    let mut parts = Vec::from_iter(node.children().into_iter().map(|child| (child, in_node(spans, child))));
    let Node::Split(split) = node else { return parts };
    for ((_, own), is_first) in parts.iter_mut().zip([true, false]) {
        for (id, span) in own {
            if split.cut == Cut::Before && span.strips[split.depth] > 1 {
                if split.first.runs(*id) {
                    span.part_at_a_strip(&split.rows[id], span.strips[split.depth].into(), is_first);
                }
                continue;
            }
            // A split at a pivot cuts the loop in half, on average.
            let half = span.iterator_in(&split.rows[id]).map_or(1.0, |iterator| span.extent[iterator] / 2.0);
            let size = if split.cut == Cut::Before { half } else { span.strips[split.depth].into() };
            span.cut(&split.rows[id], split.cut, size, is_first);
        }
    }
    parts
}

impl<'a> Model<'a> {
    pub fn new(machine: Machine<'a>, sizes: &Sizes, values: &[f64]) -> Self {
        let scop = machine.scop;
        let roots: Spans = scop
            .ids()
            .map(|id| {
                (
                    id,
                    Span::new(
                        sizes.lengths(id, values).zip(sizes.kinds(id)),
                        sizes.densities[id.0],
                        &machine.profiles[id.0],
                    ),
                )
            })
            .collect();
        let mut shapes = vec![Vec::<f64>::new(); scop.arrays.len()];
        for (span, stream) in roots
            .iter()
            .flat_map(|(id, span)| machine.profiles[id.0].streams.iter().map(move |stream| (span, stream)))
        {
            let (shape, strides) = (&mut shapes[stream.array.0], &scop[stream.array].strides);
            shape.resize(stream.slopes.len(), 1.0);
            for (position, (_, width)) in stream.ranges(span).enumerate() {
                let stride =
                    |position: usize| strides.get(position)?.as_constant().filter(|stride| *stride != 0);
                let declared =
                    position.checked_sub(1).and_then(|outer| Some(stride(outer)? / stride(position)?));
                shape[position] = shape[position].max(width).max(declared.unwrap_or(0) as f64);
            }
        }
        let temporaries = scop.array_ids().filter(|id| scop[*id].storage == Storage::Temporary);
        let temporaries = temporaries
            .map(|array| (array, scop.ids().filter(|id| scop[*id].body.uses(array)).collect()))
            .collect();
        Self {
            machine,
            roots,
            shapes,
            temporaries,
            levels: caches::levels(machine.target),
            is_original: Cell::new(false),
        }
    }

    pub fn scop(&self) -> &Scop {
        self.machine.scop
    }

    pub fn target(&self) -> Target {
        self.machine.target
    }

    pub fn may_allocate(&self) -> bool {
        self.machine.may_allocate
    }

    pub fn profile(&self, id: StmtId) -> &Profile {
        &self.machine.profiles[id.0]
    }

    pub fn spans(&self) -> Spans {
        self.roots.clone()
    }

    pub fn rows(&self, table: ArrayId) -> f64 {
        self.shapes[table.0].first().copied().unwrap_or(0.0)
    }

    /// How many lanes fill a vector, if all the group's types have vectors.
    pub fn lanes(&self, group: &Group) -> Option<usize> {
        let lanes = self.target().vector_bytes / self.profile(group.main()?).widest_bytes;
        (lanes > 1 && group.members().all(|id| self.profile(id).has_vectors)).then_some(lanes)
    }

    /// For one run of the node, with the caches as an earlier run would leave them.
    pub fn cycles(&self, node: &Node, spans: &Spans) -> f64 {
        let estimate = self.visit(node, spans);
        let (all, runs) = (total(&estimate.footprints), most_runs(spans));
        let density =
            spans.iter().max_by(|a, b| a.1.instances().total_cmp(&b.1.instances())).map_or(1.0, |(id, _)| {
                // In the original, the parts of one statement fill its loops together.
                let rivals = self.profile(*id).rivals.iter().filter(|_| self.is_original.get());
                rivals.chain([id]).map(|id| self.roots[id].runs).sum::<f64>().min(1.0)
            });
        let repeats = (runs / spans.keys().map(|id| self.roots[id].runs).fold(0.0, f64::max)).max(1.0);
        let misses = self
            .levels
            .iter()
            .zip(estimate.misses)
            .filter(|(level, _)| !level.holds(&all))
            .map(|(_, misses)| misses);
        let own = self.temporaries.iter().filter(|(_, users)| users.iter().all(|id| spans.contains_key(id)));
        let scratch: f64 = own.map(|(array, _)| estimate.footprints[array.0].bytes()).sum();
        // Scratch may not outgrow the data, unless it fits in the cache anyway.
        let room = if self.may_allocate() {
            (all.bytes() - scratch).max(WARM_HEAP_BYTES)
        } else {
            STACK_BYTES as f64
        };
        let faults = if scratch <= room { (scratch - WARM_HEAP_BYTES).max(0.0) * PAGE_FAULT } else { 1e30 };
        // Prefetching hides most of the shorter of the two.
        let (busy, waiting) = (estimate.compute / repeats, misses.sum::<f64>() * density * estimate.crowding);
        // Scratch that grows with several sizes suits only some shapes of problem.
        let doublings = |from: f64| (scratch / from).max(1.0).log2();
        let bulk = 1.0 + 0.005 * doublings(WARM_HEAP_BYTES / 8.0) + 0.15 * doublings(WARM_HEAP_BYTES);
        (busy.max(waiting) + 0.35 * busy.min(waiting)) * bulk + faults / repeats
    }

    /// How often a team of threads is started.
    pub fn teams(&self, node: &Node, spans: &Spans) -> f64 {
        match node {
            Node::Loop(own) if own.parallel => most_runs(spans),
            Node::Loop(own) => self.teams(&own.body, &inside(spans, own)),
            _ => parts(node, spans).iter().map(|(child, spans)| self.teams(child, spans)).sum(),
        }
    }

    fn footprints(&self, spans: &Spans) -> Vec<Footprint> {
        let mut all = vec![Footprint::default(); self.shapes.len() + 1];
        let mut own = all.clone();
        for (id, span) in spans {
            let (profile, buffers) = (self.profile(*id), self.shapes.len());
            let live = (!span.packed.is_empty()).then(|| profile.live(&span.packed));
            for stream in profile.streams.iter().filter(|stream| {
                live.as_ref().is_none_or(|live| stream.accesses.iter().any(|access| live[access.0.0]))
            }) {
                own[stream.array.0] =
                    own[stream.array.0].plus(stream.footprint(span, &self.shapes[stream.array.0]));
            }
            span.packed.iter().for_each(|op| {
                own[buffers] = own[buffers].plus(caches::buffer(profile, span, profile.uses(*op)))
            });
            all.iter_mut()
                .zip(&mut own)
                .for_each(|(all, own)| *all = all.combine(std::mem::take(own), f64::max));
        }
        all
    }

    fn cold(&self, footprints: &[Footprint]) -> [f64; LEVELS] {
        let all = total(footprints);
        std::array::from_fn(|level| self.levels[level].cost(&all))
    }

    fn visit(&self, node: &Node, spans: &Spans) -> Estimate {
        match node {
            Node::Statement(id) => {
                let (profile, span, footprints) =
                    (self.profile(*id), spans[id].clone(), self.footprints(spans));
                let compute = match span.is_pinned {
                    true => odd::ragged(profile, &span),
                    false => core::cycles(
                        &[Member { profile, span, iterator: None, moving: u32::MAX, lag: 0 }],
                        1,
                        spans[id].runs,
                        spans[id].runs,
                        !self.is_original.get(),
                        self.target(),
                    ),
                };
                Estimate { compute, misses: self.cold(&footprints), footprints, crowding: 1.0 }
            }
            Node::Sequence(_) | Node::Split(_) => self.in_turn(spans, parts(node, spans)),
            Node::Pack(pack) => self.pack(pack, spans),
            Node::Loop(own) => self.repeat(own, spans),
        }
    }

    fn in_turn(&self, spans: &Spans, parts: Vec<(&Node, Spans)>) -> Estimate {
        let mut sum =
            Estimate { footprints: vec![Footprint::default(); self.shapes.len() + 1], ..Estimate::default() };
        for (part, own) in parts {
            let (estimate, share) = (self.visit(part, &own), most_runs(&own) / most_runs(spans));
            sum.compute += estimate.compute;
            sum.crowding = sum.crowding.max(estimate.crowding);
            sum.misses.iter_mut().zip(estimate.misses).for_each(|(sum, misses)| *sum += misses * share);
            sum.footprints
                .iter_mut()
                .zip(estimate.footprints)
                .for_each(|(all, own)| *all = all.combine(own, f64::max));
        }
        let (all, cold) = (total(&sum.footprints), self.cold(&sum.footprints));
        (0..LEVELS)
            .filter(|level| self.levels[*level].holds(&all))
            .for_each(|level| sum.misses[level] = sum.misses[level].min(cold[level]));
        sum
    }

    fn pack(&self, pack: &Pack, spans: &Spans) -> Estimate {
        let (profile, span, mut inner) =
            (self.profile(pack.statement), &spans[&pack.statement], spans.clone());
        inner.get_mut(&pack.statement).expect("a statement of the plan").packed.push(pack.value);
        let mut estimate = self.visit(&pack.body, &inner);
        let (needed, buffer) =
            (profile.behind([pack.value], &[]), caches::buffer(profile, span, profile.uses(pack.value)));
        let sources =
            profile.streams.iter().filter(|stream| stream.accesses.iter().any(|access| needed[access.0.0]));
        let source = total(
            &sources.map(|stream| stream.footprint(span, &self.shapes[stream.array.0])).collect::<Vec<_>>(),
        );
        let work: f64 = profile
            .ops
            .iter()
            .zip(needed)
            .filter(|(_, needed)| *needed)
            .map(|(op, _)| op.timing.vector + 0.5)
            .sum();
        let lanes = match pack.copy.last() {
            Some((_, Kind::Vector { lanes, .. })) => *lanes as f64 / 2.0,
            Some((_, Kind::Point { unroll })) => (*unroll as f64 / 3.0).max(0.8),
            _ => 1.0,
        };
        estimate.compute += span.runs
            * (buffer.bytes() / profile.widest_bytes as f64 * (work + 0.5) / lanes
                + 6.0 * source.lines.sqrt()
                + 30.0);
        let (all, cold) = (total(&estimate.footprints), self.cold(&[source]));
        for (level, misses) in estimate.misses.iter_mut().enumerate() {
            // The buffer itself is still there from the tile before.
            let saved = if self.levels[level].holds(&buffer) && !self.levels[level].holds(&all) {
                self.levels[level].cost(&buffer)
            } else {
                0.0
            };
            *misses += (cold[level] - saved).max(0.0);
        }
        estimate
    }

    fn repeat(&self, own: &Loop, spans: &Spans) -> Estimate {
        let inner = inside(spans, own);
        let is_innermost = !matches!(own.kind, Kind::Tile(_) | Kind::Jam(_))
            && own.body.children().iter().all(|child| matches!(child, Node::Statement(_)))
            && !matches!(*own.body, Node::Loop(_) | Node::Pack(_));
        let mut body = match is_innermost {
            true => {
                let footprints = self.footprints(&inner);
                Estimate {
                    compute: self.innermost(own, spans),
                    misses: self.cold(&footprints),
                    footprints,
                    crowding: 1.0,
                }
            }
            false => self.visit(&own.body, &inner),
        };
        let mut footprints = self.footprints(spans);
        for (array, users) in &self.temporaries {
            let varies = |id: &StmtId| {
                let iterator = spans.get(id).and_then(|span| span.iterator_in(&own.rows[id]));
                iterator.is_some_and(|iterator| {
                    self.profile(*id)
                        .streams
                        .iter()
                        .all(|stream| stream.array != *array || stream.uses & 1 << iterator != 0)
                })
            };
            if users.iter().all(varies) {
                footprints[array.0] = body.footprints[array.0];
            }
        }
        let heaviest = spans.iter().max_by(|a, b| a.1.instances().total_cmp(&b.1.instances()));
        let trips = heaviest.map_or(1.0, |(id, span)| span.trips(&own.rows[id], own.kind));
        let (each, cold) = (total(&body.footprints), self.cold(&footprints));
        let is_sweep = |(id, span): (&StmtId, &Span)| {
            let is_stored = |iterator| self.profile(*id).is_in_a_store(iterator);
            let has_vectors = span.vector.is_some() || own.kind.has_lanes();
            span.drift.iter().any(|(slope, _)| *slope > 0.0)
                && has_vectors
                && span.iterator_in(&own.rows[id]).is_some_and(is_stored)
        };
        if is_innermost {
            let (whole, is_sweep) = (total(&footprints), heaviest.is_some_and(is_sweep));
            body.crowding = caches::crowding(&each, &whole, is_sweep);
            let is_transposed = |(id, span): (&StmtId, &Span)| {
                span.is_tiled
                    && span.jam.is_none()
                    && span.vector.is_some_and(|(along, _)| self.profile(*id).crosses_rows(along))
            };
            if is_sweep || heaviest.is_some_and(is_transposed) {
                body.compute *= caches::conflicts(&each, &whole, is_sweep, self.target());
            }
        }
        for (level, misses) in body.misses.iter_mut().enumerate() {
            *misses = if self.levels[level].holds(&each) { cold[level] } else { trips * *misses };
        }
        let compute = (body.compute + 2.0 * most_runs(spans)).min(self.fully_unrolled(spans));
        Estimate { compute, footprints, ..body }
    }
}
