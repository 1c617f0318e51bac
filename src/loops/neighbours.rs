//! A stencil reads each row at several offsets, and nearly every such vector straddles two cache
//! lines. This loads one set of whole vectors from the row and shifts the others out of them.

use super::block::{Entry, Unroller};
use super::transpose::moved;
use super::{LANE, Step, StepId};
use crate::algebra::Cond;

impl Unroller<'_> {
    pub fn load_from_neighbours(&mut self, entry: &Entry) -> Option<StepId> {
        let (lanes, array) = (self.steps.run.lanes as i128, &self.arrays[entry.place.array.0]);
        let is_contiguous = array.stride(&entry.place.subscripts, &LANE, entry.ty) == Some(1);
        if !self.target.shifts_lanes(entry.ty, lanes as usize)
            || !is_contiguous
            || entry.place.subscripts.last()?.coefficient(&LANE) != 1
        {
            return None;
        }
        let wanted = |by: i128| {
            self.wanted.get(&(moved(&entry.place, by), entry.ty)).filter(|(valid, _)| *valid == Cond::TRUE)
        };
        // All vectors of the row agree on which of them are loaded: those in step with the middle one.
        let reach = 4 * lanes;
        let residues: std::collections::BTreeSet<_> = (-reach..=reach)
            .filter(|by| wanted(*by).is_some())
            .map(|by| {
                (by + entry.place.subscripts[entry.place.subscripts.len() - 1].constant_part() + lanes / 2)
                    .rem_euclid(lanes)
            })
            .collect();
        let anchor = *residues.iter().nth(residues.len() / 2)?;
        let shift = (entry.place.subscripts.last()?.constant_part() + lanes / 2 - anchor).rem_euclid(lanes);
        let sides = [-shift, lanes - shift].map(|by| {
            wanted(by).map(|(valid, origin)| Entry {
                place: moved(&entry.place, by),
                origin: *origin,
                valid: valid.clone(),
                ..entry.clone()
            })
        });
        let [Some(left), Some(right)] = sides else { return None };
        if shift == 0 {
            return None;
        }
        let (left, right) = (self.load(left, 1, None), self.load(right, 1, None));
        Some(self.steps.push(Step::Shuffle(
            left,
            right,
            (shift..shift + lanes).map(|lane| lane as usize).collect(),
        )))
    }
}
