//! The cost of the original nest. It gives LLVM the benefit of the doubt, since a gain that is not
//! there makes a program slower.

use super::member::Member;
use super::profile::Stream;
use super::{MAX_ITERATORS, Model, Profile, Span, Spans};
use crate::model::StmtId;
use crate::plan::{Kind, Node};

/// LLVM unrolls a loop with a constant length up to this, and may then vectorize the one around it.
const UNROLLED_BY_LLVM: f64 = 16.0;
/// And a longer one if that comes to about this many operations.
const UNROLLED_OPERATIONS: f64 = 200.0;
/// The same even at -O2.
const SURELY_UNROLLED_OPERATIONS: f64 = 130.0;
/// The most neighbouring elements that its vectorizer then loads together and takes apart.
const WIDEST_GROUP: i64 = 7;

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
                    .filter(|iterator| span.is_exact(*iterator))
                    .map(|iterator| span.extent[iterator] as usize)
            };
            let lanes = (self.target().vector_bytes / profile.widest_bytes).max(1);
            let is_perfect = sum.rows.len() == vector.rows.len()
                && !profile.may_overlap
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
                let is_short = (iterator + 1..profile.depth)
                    .all(|inner| span.is_exact(inner) && span.extent[inner] <= longest_unrolled(profile));
                let member = Member {
                    profile,
                    span: span.clone(),
                    iterator: Some(iterator),
                    moving: 1 << iterator,
                    lag: 0,
                };
                is_short
                    && (span.extent[iterator] >= UNROLLED_BY_LLVM || !profile.may_overlap)
                    && profile.is_in_a_store(iterator)
                    && member.suits_llvm(WIDEST_GROUP)
            };
            if own.body.loops().count() > 0 && own.rows.iter().all(suits) {
                let widest = own.rows.keys().map(|id| self.profile(*id).widest_bytes).max().unwrap_or(8);
                own.kind = Kind::Vector { lanes: (self.target().vector_bytes / widest).max(1), count: 2 };
                return;
            }
        }
        node.children_mut().into_iter().for_each(|child| self.vectorize_around_short_loops(child));
    }

    /// Whether LLVM leaves an innermost loop scalar: it unrolls a short one before its vectorizer runs,
    /// and only that can test for overlap.
    pub(super) fn is_too_short_for_llvm(&self, id: StmtId, span: &Span, iterator: usize) -> bool {
        let (profile, length) = (self.profile(id), span.extent[iterator]);
        let is_short = span.is_known(iterator) && length < UNROLLED_BY_LLVM
            || span.is_exact(iterator) && length * profile.ops.len() as f64 <= SURELY_UNROLLED_OPERATIONS;
        self.is_original.get() && profile.may_overlap && is_short
    }

    /// The cycles of a loop with these spans if LLVM unrolls what is inside it, and otherwise infinity.
    pub(super) fn fully_unrolled(&self, spans: &Spans) -> f64 {
        if !self.is_original.get() {
            return f64::INFINITY;
        }
        spans.iter().map(|(id, span)| self.unrolled(self.profile(*id), span).unwrap_or(f64::INFINITY)).sum()
    }

    fn unrolled(&self, profile: &Profile, span: &Span) -> Option<f64> {
        let free = Vec::from_iter((0..MAX_ITERATORS).filter(|iterator| span.is_free(*iterator)));
        free.iter().all(|iterator| span.is_known(*iterator)).then_some(())?;
        let is_carrier = |iterator: &usize| profile.carriers & 1 << iterator != 0;
        let longest =
            free.iter().filter(|iterator| !is_carrier(iterator)).map(|iterator| span.extent[*iterator]);
        let widest =
            if profile.may_overlap { 1 } else { (self.target().vector_bytes / profile.widest_bytes).max(1) };
        let lanes = longest.fold(1.0, f64::max).min(widest as f64);
        let around = span.vector.map_or(1, |(_, count)| count * span.lanes) as f64;
        let is_tiny = free.iter().all(|iterator| span.extent[*iterator] <= UNROLLED_BY_LLVM)
            && span.instances() <= 4.0 * UNROLLED_BY_LLVM * around;
        let is_unrolled =
            |iterator: usize| span.is_exact(iterator) && span.extent[iterator] <= longest_unrolled(profile);
        let applies = match free[..] {
            // With scatters, LLVM tends to vectorize the loop around instead, across rows.
            [only] if is_unrolled(only) => lanes == 1.0 || self.target().vector_bytes < 64,
            // It also unrolls what it has vectorized.
            [only] => {
                lanes > 1.0
                    && span.is_exact(only)
                    && span.extent[only] <= UNROLLED_BY_LLVM * lanes
                    && !profile.crosses_rows(only)
            }
            // A row of sums, whose operand stays in registers from one row to the next.
            [outer, inner] => {
                is_unrolled(inner)
                    && !profile.may_overlap
                    && is_carrier(&outer) != is_carrier(&inner)
                    && span.instances() / lanes <= 2.0 * self.target().registers as f64
            }
            _ => false,
        };
        (is_tiny || applies)
            .then(|| span.runs * span.instances() * straight(profile, lanes.max(0.7 * span.lanes as f64)))
    }
}

fn longest_unrolled(profile: &Profile) -> f64 {
    UNROLLED_BY_LLVM.max(UNROLLED_OPERATIONS / profile.ops.len() as f64)
}

/// One instance of a statement in straight code, which LLVM turns into short vectors if it can.
fn straight(profile: &Profile, lanes: f64) -> f64 {
    let certain = profile.ops.iter().zip(&profile.certain).filter(|(_, certain)| **certain);
    let arithmetic: f64 = certain.map(|(op, _)| op.timing.scalar).sum();
    let is_a_sum = |stream: &Stream| stream.writes() && stream.uses << 1 >> profile.depth == 0;
    let in_memory = profile.streams.iter().filter(|stream| !stream.is_scratch && !is_a_sum(stream));
    let accesses = in_memory.flat_map(|stream| &stream.accesses);
    let loads = accesses.filter(|(_, writes, _)| !writes).count().max(1) as f64;
    let is_regular = !profile.defeats_llvm && profile.streams.iter().all(|stream| stream.bent == 0);
    // What it can tell apart, it loads only once.
    arithmetic.max(loads * if profile.may_overlap { 0.5 } else { 0.35 })
        / if is_regular { lanes } else { 0.5 }
}
