//! Moves a constant part of a vector as whole, narrower vectors. A load can be served from such a store,
//! but must wait for a masked one.
//!
//! ```text
//! the first 6 of 8 lanes  =>  4 lanes, then 2
//! ```

use super::Generator;
use crate::algebra::{Cond, interval};
use crate::llvm::{Shape, Value};
use crate::loops::{LANE, Run, Step, StepId, Transfer};
use crate::model::Ty;
use std::ops::Range;

/// Beyond this, a mask is faster.
const MOST_PIECES: u32 = 3;

/// If the guard holds in just the first so many lanes of the run.
fn leading_lanes(run: &Run, guard: StepId) -> Option<usize> {
    let Step::Test(cond) = &run.steps[guard.0].0 else { return None };
    let bounds = interval(cond, &LANE);
    let is_prefix = bounds.lower.is_empty() && bounds.rest == Cond::TRUE;
    let count = usize::try_from(bounds.last()?.as_constant()? + 1).ok()?;
    (is_prefix && (1..run.lanes).contains(&count)).then_some(count)
}

fn pieces(count: usize) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| (start < count).then(|| start..start + (1 << (count - start).ilog2()));
    std::iter::successors(from(0), move |piece| from(piece.end))
}

impl Generator<'_> {
    /// How many lanes the transfer moves, if that is best done in pieces.
    pub(super) fn lanes_in_pieces(&self, run: &Run, transfer: &Transfer) -> Option<usize> {
        let (count, program) = (leading_lanes(run, transfer.guard?)?, &self.definition.program);
        let stores =
            |step: &Step| matches!(step, Step::Store(store, _) if store.place.array == transfer.place.array);
        let meets_a_store = || match self.hot {
            Some(_) => run.steps.iter().any(|(step, _)| stores(step)),
            None => program.steps().any(stores),
        };
        let pays = count.is_power_of_two()
            || !program.target.masks(transfer.ty)
            || count.count_ones() <= MOST_PIECES && meets_a_store();
        pays.then_some(count)
    }

    fn address_of_piece(&self, start: Value, shape: Shape, piece: &Range<usize>) -> Value {
        let bytes = piece.start as i128 * shape.0.bytes();
        self.builder.offset(start, self.builder.integer(bytes, Ty::INDEX))
    }

    /// The other lanes are zero.
    pub(super) fn load_leading(&self, shape: Shape, start: Value, count: usize) -> Value {
        let builder = self.builder;
        pieces(count).fold(builder.zero(shape), |all, piece| {
            let part =
                builder.load(Shape(shape.0, piece.len()), self.address_of_piece(start, shape, &piece), 1);
            if piece.len() == 1 {
                return builder.insert(all, part, piece.start);
            }
            let wide =
                builder.shuffle(part, part, &Vec::from_iter((0..shape.1).map(|lane| lane % piece.len())));
            let source =
                |lane: usize| if piece.contains(&lane) { shape.1 + lane - piece.start } else { lane };
            builder.shuffle(all, wide, &Vec::from_iter((0..shape.1).map(source)))
        })
    }

    pub(super) fn store_leading(&self, value: Value, start: Value, count: usize) {
        let builder = self.builder;
        for piece in pieces(count) {
            let part = match piece.len() {
                1 => builder.extract(value, piece.start),
                _ => builder.shuffle(value, value, &Vec::from_iter(piece.clone())),
            };
            builder.store(part, self.address_of_piece(start, value.shape(), &piece), 1);
        }
    }
}
