//! An innermost loop: its steady iterations, and the odd ones at its ends and on its diagonals.

use super::member::Member;
use super::{Model, Span, Spans, core, odd};
use crate::algebra::Var;
use crate::model::StmtId;
use crate::plan::{Kind, Loop};

impl Model<'_> {
    /// The cycles of all runs of a loop that has only statements inside.
    pub(super) fn innermost(&self, own: &Loop, spans: &Spans) -> f64 {
        let is_vector = own.kind.has_lanes();
        let member = |(id, outer): (&StmtId, &Span), kind: Kind| {
            let (iterator, mut span) = (outer.iterator_in(&own.rows[id])?, outer.clone());
            span.enter(&own.rows[id], kind);
            Some(Member {
                profile: self.profile(*id),
                span,
                iterator: (!kind.has_lanes()).then_some(iterator),
                moving: 1 << iterator,
                lag: outer.vector.map_or(0, |(along, _)| own.rows[id].coefficient(&Var::Iter(along)) as i64),
            })
        };
        // A hole in the range is tested for in each iteration, which only vectors repay.
        let is_steady = |(id, span): &(&StmtId, &Span)| {
            span.iterator_in(&own.rows[*id]).is_some_and(|iterator| is_vector || !span.has_hole(iterator))
                && !span.is_pinned
        };
        let mut members: Vec<_> =
            spans.iter().filter(is_steady).filter_map(|each| member(each, own.kind)).collect();
        let interruptions: f64 = spans
            .iter()
            .filter(|each| !is_steady(each))
            .map(|(id, span)| odd::ragged(self.profile(*id), span))
            .sum();
        let entries = spans.iter().filter(is_steady).map(|(_, span)| span.runs).fold(0.0, f64::max);
        if members.is_empty() {
            return interruptions;
        }
        // Accumulators stay in registers across the loops just outside that do not move them either.
        let (mut fills, main) = (entries, &members[0]);
        let stored = main
            .profile
            .streams
            .iter()
            .filter(|stream| stream.writes())
            .fold(0, |uses, stream| uses | stream.uses);
        let root = &self.roots[spans.iter().find(is_steady).expect("there is a member").0];
        for outer in (0..main.iterator.filter(|_| stored & main.moving == 0).unwrap_or(0)).rev() {
            let is_lanes =
                main.span.jam.iter().chain(&main.span.vector).any(|(iterator, _)| *iterator == outer);
            if stored & 1 << outer != 0
                || is_lanes
                || !main.profile.streams.iter().any(|stream| stream.uses & 1 << outer != 0)
            {
                break;
            }
            fills /= root.extent[outer].min(16.0);
        }
        let unroll = if let Kind::Point { unroll } = own.kind { unroll } else { 1 };
        let mut cycles =
            core::cycles(&members, unroll, entries, fills, !self.is_original.get(), self.target());
        if let Some(iterator) = members[0].iterator {
            let length = spans.iter().find(is_steady).expect("there is a member").1.extent[iterator];
            let diagonals =
                members.iter().filter_map(|member| Some(odd::diagonal(member, member.iterator?, length)));
            cycles += entries * members.iter().map(odd::wavefront_ends).sum::<f64>();
            // The iterations that do not fill an unrolled step, and those on a diagonal.
            if unroll > 1 {
                cycles += core::cycles(&members, 1, entries, entries, true, self.target())
                    * 2.0
                    * (length % unroll as f64)
                    / length;
            }
            // The narrow parts of an edge meet no more of the diagonal than a full strip would.
            cycles += entries / members[0].span.waste * length / root.extent[iterator]
                * diagonals.sum::<f64>()
                / members.len() as f64;
            if members[0].lag > 0 {
                cycles = cycles.min(members.iter().map(odd::all_ends).sum());
            }
        }
        let is_open = !is_vector
            && unroll == 1
            && members.iter().all(|m| m.span.jam.is_none() && m.span.vector.is_none() && m.suits_llvm(4));
        let lanes = self.target().vector_bytes
            / members.iter().map(|member| member.profile.widest_bytes).max().unwrap_or(8);
        let stays_scalar = |(id, span): (&StmtId, &Span)| {
            span.iterator_in(&own.rows[id])
                .is_some_and(|iterator| self.is_too_short_for_llvm(*id, span, iterator))
        };
        if is_open && lanes > 1 && !spans.iter().any(stays_scalar) {
            // LLVM does not cut our loops to fit.
            let as_it_runs = |span: &Span| if self.is_original.get() { span.clone() } else { span.inexact() };
            let vectors = Kind::Vector { lanes, count: 2 };
            members = spans
                .iter()
                .filter(is_steady)
                .filter_map(|(id, span)| member((id, &as_it_runs(span)), vectors))
                .collect();
            cycles = cycles.min(core::cycles(
                &members,
                1,
                entries,
                entries,
                !self.is_original.get(),
                self.target(),
            ));
        }
        cycles + interruptions + members.iter().filter(|_| !is_open).map(odd::borders).sum::<f64>()
    }
}
