//! Processors fetch ahead along a few rows by themselves. This asks for the rest: columns, whose
//! every step is on another page, and the many rows of a transposed vector.

use super::block::{Entry, Unroller};
use super::nest::Scope;
use super::transpose::moved;
use super::{LANE, Step};
use crate::algebra::{Poly, Var, interval};
use crate::model::{Place, Storage};
use crate::plan::counter;
use std::ops::Range;

/// How far ahead, down a column and along a row.
const ROWS: i128 = 16;
const BYTES: i128 = 448;
/// A longer step is taken to be a step down a column.
const NEAR_BYTES: i128 = 1024;
const LINE_BYTES: i128 = 64;
/// This many short rows stay in the cache.
const FEW_ROWS: i128 = 256;

/// Whether the loop of the vectors is known to be that short.
pub fn has_few_rows(scope: &Scope) -> bool {
    let is_small = |end: &Poly| end.as_constant().is_some_and(|end| end < FEW_ROWS);
    let mut vectors = scope.spreads.iter().filter(|spread| spread.lanes > 1);
    vectors.any(|vector| interval(&scope.known, &counter(vector.depth)).upper.iter().any(is_small))
}

impl Unroller<'_> {
    /// For a finished run that is the body of a loop over `var`.
    pub fn prefetch_columns(&mut self, var: &Var) {
        if self.steps.run.lanes == 1 {
            return;
        }
        // For each row, the elements from the first to the last that are used.
        let mut rows = Vec::<(Place, i128, Range<i128>)>::new();
        for (step, _) in &self.steps.run.steps {
            let (Step::Load(transfer) | Step::Store(transfer, _)) = step else { continue };
            let (place, bytes) = (&transfer.place, transfer.ty.bytes());
            let array = &self.arrays[place.array.0];
            let stride = |var| array.stride(&place.subscripts, var, transfer.ty);
            let is_far = place.subscripts.iter().all(|subscript| subscript.slope(var).is_some())
                && stride(var).is_none_or(|stride| stride.abs() * bytes > NEAR_BYTES);
            let is_wanted = is_far && matches!(array.storage, Storage::Memory { .. });
            let Some(step @ (0 | 1)) = stride(&LANE).filter(|_| is_wanted) else { continue };
            let ahead = place.map(|subscript| {
                subscript.replace(var, &(Poly::var(var.clone()) + ROWS)).replace(&LANE, &0.into())
            });
            let first = ahead.subscripts.last().map_or(0, Poly::constant_part);
            let (row, end) = (moved(&ahead, -first), first + step * (transfer.lanes as i128 - 1) + 1);
            let line = (LINE_BYTES / bytes).max(1);
            let is_near = |used: &Range<i128>| first < used.end + line && used.start < end + line;
            match rows.iter_mut().find(|(other, _, used)| *other == row && is_near(used)) {
                Some((.., used)) => *used = used.start.min(first)..used.end.max(end),
                None => rows.push((row, line, first..end)),
            }
        }
        for (row, line, used) in rows {
            // Where the lines begin is not known, so the last element may lie in one more.
            let last = used.end - 1;
            for column in (used.start..last).step_by(line as usize).chain([last]) {
                self.steps.push(Step::Prefetch(moved(&row, column)));
            }
        }
    }

    /// For a vector whose lanes lie in different rows, which are read forwards or backwards.
    pub fn prefetch_rows(&mut self, entry: &Entry, is_forward: bool) {
        let stride = self.arrays[entry.place.array.0].stride(&entry.place.subscripts, &LANE, entry.ty);
        let ahead = match stride.is_some_and(|stride| stride.abs() * entry.ty.bytes() <= NEAR_BYTES) {
            true if self.has_few_rows => return,
            // Short rows would end before their own lines came.
            true => entry.place.map(|subscript| subscript.replace(&LANE, &(Poly::var(LANE) + ROWS))),
            false => moved(&entry.place, BYTES / entry.ty.bytes() * if is_forward { 1 } else { -1 }),
        };
        for lane in 0..self.steps.run.lanes as i128 {
            self.steps.push(Step::Prefetch(ahead.map(|subscript| subscript.replace(&LANE, &lane.into()))));
        }
    }
}
