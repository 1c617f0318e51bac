//! Vectors whose lanes lie in different rows. Where a run needs several neighbouring ones, it moves
//! short pieces of each row and transposes them in registers.

use super::block::{Entry, Unroller};
use super::{LANE, Step, StepId, Transfer};
use crate::algebra::{Cond, Poly};
use crate::model::{Array, Place, Ty};
use crate::target::Target;

/// Longer pieces save no more shuffles, and hold too many registers.
const LONGEST_PIECE: usize = 8;

pub fn moved(place: &Place, by: impl Into<Poly>) -> Place {
    let mut place = place.clone();
    if let Some(last) = place.subscripts.last_mut() {
        *last = &*last + by;
    }
    place
}

/// Whether the lanes are apart, while the last subscript steps from one element to the next.
pub fn crosses_rows(array: &Array, place: &Place, ty: Ty, target: Target) -> bool {
    let Some((last, outer)) = place.subscripts.split_last() else { return false };
    let is_dense = array.strides.last() == Some(&ty.bytes().into());
    let is_linear = place.subscripts.iter().all(|subscript| subscript.slope(&LANE).is_some());
    let stride = array.stride(&place.subscripts, &LANE, ty);
    let is_near = stride.is_some_and(|stride| stride.abs() == 1 || target.interleaves(ty, stride));
    is_dense
        && is_linear
        && !is_near
        && (outer.iter().any(|subscript| subscript.contains(&LANE)) || last.coefficient(&LANE).abs() > 1)
}

impl Unroller<'_> {
    pub fn crosses_rows(&self, entry: &Entry) -> bool {
        crosses_rows(&self.arrays[entry.place.array.0], &entry.place, entry.ty, self.target)
    }

    /// The longest row of neighbours that `find` knows, from `entry` on in either direction.
    fn neighbours(&self, entry: &Entry, find: impl Fn(Place) -> Option<Entry>) -> Option<Vec<Entry>> {
        let lengths = [LONGEST_PIECE, 4, 2].into_iter().filter(|length| *length <= self.steps.run.lanes);
        let windows = lengths.flat_map(|length| [0..length as i128, 1 - length as i128..1]);
        windows.into_iter().find_map(|window| window.map(|by| find(moved(&entry.place, by))).collect())
    }

    fn piece(&self, first: &Entry, row: usize, length: usize) -> Transfer {
        let start = first.place.map(|subscript| subscript.replace(&LANE, &(row as i128).into()));
        Transfer {
            place: moved(&start, Poly::var(LANE)),
            ty: first.ty,
            lanes: length,
            align: 1,
            guard: None,
            in_domain: None,
        }
    }

    pub fn load_across_rows(&mut self, entry: &Entry, prefetches: bool) -> Option<StepId> {
        self.crosses_rows(entry).then_some(())?;
        let columns = self.neighbours(entry, |place| {
            let (valid, origin) = self.wanted.get(&(place.clone(), entry.ty))?.clone();
            let column = Entry { place, origin, valid, ..entry.clone() };
            let is_clear = self.cached(&column).is_none()
                && !self.pending.iter().any(|store| self.may_overlap(store, &column));
            (column.valid == Cond::TRUE && is_clear).then_some(column)
        })?;
        let (lanes, length) = (self.steps.run.lanes, columns.len());
        if prefetches && entry.place.subscripts.len() > 1 {
            self.prefetch_rows(entry, columns[0].place == entry.place);
        }
        let mut vectors = Vec::new();
        for first_row in 0..length {
            let load = |row| Step::Load(self.piece(&columns[0], row, length));
            let loads: Vec<_> = (first_row..lanes).step_by(length).map(load).collect();
            let (mut parts, mut width): (Vec<_>, _) =
                (loads.into_iter().map(|load| self.steps.push(load)).collect(), length);
            while parts.len() > 1 {
                width *= 2;
                parts = parts
                    .chunks(2)
                    .map(|pair| self.steps.push(Step::Shuffle(pair[0], pair[1], (0..width).collect())))
                    .collect();
            }
            vectors.push(parts[0]);
        }
        self.transpose_squares(&mut vectors);
        let own =
            columns.iter().position(|column| column.place == entry.place).map(|position| vectors[position]);
        self.cache.extend(columns.into_iter().zip(vectors).map(|(column, value)| Entry { value, ..column }));
        own
    }

    /// Writes the stores that were held back. No two of them overlap.
    pub fn flush(&mut self) {
        while let Some(entry) = self.pending.first().cloned() {
            let find = |place: Place| {
                self.pending.iter().find(|other| other.place == place && other.ty == entry.ty).cloned()
            };
            let Some(columns) = self.neighbours(&entry, find) else {
                self.pending.remove(0);
                let transfer = self.transfer(&entry, 1, None);
                self.steps.push(Step::Store(transfer, entry.value));
                continue;
            };
            self.pending.retain(|other| columns.iter().all(|column| column.place != other.place));
            let (length, mut vectors): (_, Vec<_>) =
                (columns.len(), columns.iter().map(|column| column.value).collect());
            self.transpose_squares(&mut vectors);
            for row in 0..self.steps.run.lanes {
                let (vector, start) = (vectors[row % length], row - row % length);
                let piece = self.steps.push(Step::Shuffle(vector, vector, (start..start + length).collect()));
                self.steps.push(Step::Store(self.piece(&columns[0], row, length), piece));
            }
        }
    }

    /// Takes `n` vectors as squares of `n` by `n` lanes, side by side, and transposes each.
    fn transpose_squares(&mut self, vectors: &mut [StepId]) {
        let lanes = self.steps.run.lanes;
        for bit in (0..vectors.len().ilog2()).map(|stage| 1 << stage) {
            for row in (0..vectors.len()).filter(|row| row & bit == 0) {
                let (a, b) = (vectors[row], vectors[row + bit]);
                let low = (0..lanes).map(|lane| if lane & bit == 0 { lane } else { lanes + lane - bit });
                let high = (0..lanes).map(|lane| if lane & bit == 0 { lane + bit } else { lanes + lane });
                vectors[row] = self.steps.push(Step::Shuffle(a, b, low.collect()));
                vectors[row + bit] = self.steps.push(Step::Shuffle(a, b, high.collect()));
            }
        }
    }
}
