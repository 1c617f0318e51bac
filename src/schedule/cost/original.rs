//! The cost of the original nest. It gives LLVM the benefit of the doubt, since a gain that is not
//! there makes a program slower.

use super::member::Member;
use super::{Model, Profile, Span, Spans, MAX_ITERATORS};
use crate::model::StmtId;
use crate::plan::{Kind, Node};

/// LLVM unrolls a loop with a constant length up to this, and may then vectorize the one around it.
const UNROLLED_BY_LLVM: f64 = 16.0;
/// And a longer one if that comes to about this many operations.
const UNROLLED_OPERATIONS: f64 = 200.0;

impl Model<'_> {
    /// The original, as LLVM would compile it.
    pub fn as_compiled(&self, original: &Node) -> f64 {
        let mut unrolled = original.clone();
        self.vectorize_around_short_loops(&mut unrolled);
        let mut tiled = original.clone();
        self.unroll_fixed_tiles(&mut tiled);
        self.is_original.set(true);
        let estimates = [original, &unrolled, &tiled].map(|plan| self.cycles(plan, &self.roots));
        self.is_original.set(false);
        estimates.into_iter().fold(f64::INFINITY, f64::min)
    }

    /// LLVM makes a register tile of two short loops of constant length inside a sum.
    fn unroll_fixed_tiles(&self, node: &mut Node) {
        let tile = node.loops().map(|own| (own, own.rows.iter().next())).collect::<Vec<_>>();
        if let (Node::Loop(_), [(sum, _), (jammed, Some((id, row))), (vector, Some((_, column)))]) =
            (&*node, &tile[..])
        {
            let (span, profile) = (&self.roots[*id], self.profile(**id));
            let length = |row| {
                span.iterator_in(row)
                    .filter(|iterator| span.is_known(*iterator))
                    .map(|iterator| span.extent[iterator] as usize)
            };
            let lanes = (self.target().vector_bytes / profile.widest_bytes).max(1);
            let is_perfect = sum.rows.len() == vector.rows.len()
                && span.iterator_in(column).is_some_and(|inner| !profile.crosses_rows(inner));
            if let Some((rows, columns)) = length(row)
                .zip(length(column))
                .filter(|(rows, columns)| is_perfect && rows * columns <= 32 * lanes)
            {
                let body = Node::repeat(sum.rows.clone(), Kind::POINT, (*vector.body).clone());
                let kind = Kind::Vector { lanes: lanes.min(columns), count: columns.div_ceil(lanes) };
                *node = Node::repeat(
                    jammed.rows.clone(),
                    Kind::Jam(rows),
                    Node::repeat(vector.rows.clone(), kind, body),
                );
                return;
            }
        }
        node.children_mut().into_iter().for_each(|child| self.unroll_fixed_tiles(child));
    }

    fn vectorize_around_short_loops(&self, node: &mut Node) {
        if let Node::Loop(own) = node {
            let suits = |(id, row): (&StmtId, _)| {
                let (span, profile) = (&self.roots[id], self.profile(*id));
                let Some(iterator) = span.iterator_in(row) else { return false };
                let longest = UNROLLED_BY_LLVM.max(UNROLLED_OPERATIONS / profile.ops.len() as f64);
                let is_short = (iterator + 1..profile.depth)
                    .all(|inner| span.is_known(inner) && span.extent[inner] <= longest);
                let member = Member {
                    profile,
                    span: span.clone(),
                    iterator: Some(iterator),
                    moving: 1 << iterator,
                    lag: 0,
                };
                is_short
                    && span.extent[iterator] > UNROLLED_BY_LLVM
                    && profile.is_in_a_store(iterator)
                    && member.suits_llvm()
            };
            if own.body.loops().count() > 0 && own.rows.iter().all(suits) {
                let widest = own.rows.keys().map(|id| self.profile(*id).widest_bytes).max().unwrap_or(8);
                own.kind = Kind::Vector { lanes: (self.target().vector_bytes / widest).max(1), count: 2 };
                return;
            }
        }
        node.children_mut().into_iter().for_each(|child| self.vectorize_around_short_loops(child));
    }

    /// The cycles of a loop with these spans if LLVM unrolls all of it, and otherwise infinity.
    pub(super) fn fully_unrolled(&self, spans: &Spans) -> f64 {
        let is_short = |span: &Span| {
            (0..MAX_ITERATORS).all(|iterator| {
                !span.is_free(iterator)
                    || span.is_known(iterator) && span.extent[iterator] <= UNROLLED_BY_LLVM
            })
        };
        if self.is_original.get()
            && spans.values().all(|span| {
                is_short(span)
                    && span.instances()
                        <= 4.0
                            * UNROLLED_BY_LLVM
                            * span.vector.map_or(1, |(_, count)| count * span.lanes) as f64
            })
        {
            let each = spans.iter().map(|(id, span)| {
                let (profile, parallel) = (
                    self.profile(*id),
                    (0..MAX_ITERATORS).filter(|iterator| {
                        span.is_free(*iterator) && self.profile(*id).carriers & 1 << iterator == 0
                    }),
                );
                let lanes = parallel
                    .map(|iterator| span.extent[iterator])
                    .fold(1.0, f64::max)
                    .min((self.target().vector_bytes / profile.widest_bytes).max(1) as f64);
                unrolled(profile, span.runs * span.instances(), lanes.max(0.7 * span.lanes as f64))
            });
            return each.sum();
        }
        f64::INFINITY
    }
}

/// A statement in short loops of constant length, which LLVM unrolls fully and turns into short vectors.
fn unrolled(profile: &Profile, instances: f64, lanes: f64) -> f64 {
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
