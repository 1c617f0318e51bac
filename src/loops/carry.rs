//! Takes a vector from registers where memory would be slow: because it was only just stored, or
//! because its lanes lie in different rows. It comes from the iteration before, or from other lanes.
//!
//! ```text
//! A[i:8][j - 1]        is what the last iteration stored
//! A[i-1:8][j - 1]      is that vector moved up one lane, and one more element
//! ```

use super::block::{Entry, Origin, Unroller, plain_overlap};
use super::lanes::{copies, lane_count};
use super::nest::{Lowering, Scope};
use super::region::Member;
use super::transpose::crosses_rows;
use super::{Code, LANE, Register, Result, Step, StepId, Transfer};
use crate::algebra::{Cond, Poly, Var};
use crate::model::{Place, Ty};

/// A vector that an iteration reads, and that the one before has already had in hand.
pub struct Carried {
    register: Register,
    now: (Place, Origin),
    /// The same elements, as the iteration before names them.
    next: (Place, Origin),
}

fn entry((place, origin): &(Place, Origin), ty: Ty, value: StepId) -> Entry {
    Entry { place: place.clone(), ty, origin: *origin, value, valid: Cond::TRUE }
}

impl Lowering<'_> {
    /// For a loop over `var` in which the members run in all lanes, `unroll` values at a time.
    pub fn carried(&self, members: &[&Member], var: &Var, unroll: usize, scope: &Scope) -> Vec<Carried> {
        let later = |place: &Place, by: usize| {
            place.map(|subscript| subscript.replace(var, &(Poly::var(var.clone()) + by as i128)))
        };
        let mut named = Vec::new();
        for (index, member) in members.iter().enumerate().filter(|(_, member)| member.is_exact) {
            for touch in member.body.touches().filter(|touch| !touch.guarded) {
                let places = copies(&scope.spreads).into_iter().map(|copy| touch.place.map(|s| copy.of(s)));
                for place in places.filter(|place| later(place, 1) != *place) {
                    named.extend((0..unroll).map(|turn| (later(&place, turn), index, touch)));
                }
            }
        }
        let mut found = Vec::<Carried>::new();
        for (place, index, touch) in named.iter().filter(|(_, _, touch)| !touch.writes) {
            let next = later(place, unroll);
            let is_dear = crosses_rows(&self.arrays[place.array.0], place, touch.ty, self.target);
            let source = named
                .iter()
                .find(|(other, _, its)| *other == next && its.ty == touch.ty && (its.writes || is_dear));
            let is_new = found.iter().all(|known| known.now.0 != *place);
            if let Some((_, next_index, next_touch)) = source.filter(|_| is_new && place.differs_along(&LANE))
            {
                found.push(Carried {
                    register: Register {
                        number: self.new_register(),
                        ty: touch.ty,
                        lanes: lane_count(&scope.spreads),
                    },
                    now: (place.clone(), (*index, touch.op)),
                    next: (next, (*next_index, next_touch.op)),
                });
            }
        }
        found
    }

    /// Loads the vectors for the first iteration.
    pub fn start_carrying(&self, carried: &[Carried], scope: &Scope) -> Result<Code> {
        let none = Default::default();
        let mut unroller = Unroller::new(self.arrays, self.target, &none, lane_count(&scope.spreads));
        carried.iter().for_each(|each| unroller.hand_on(&each.now, each.register));
        self.finish(unroller.steps)
    }
}

impl Unroller<'_> {
    pub fn take_over(&mut self, carried: &[Carried]) {
        for each in carried {
            let value = self.steps.push(Step::Get(each.register));
            self.cache.push(entry(&each.now, each.register.ty, value));
        }
    }

    pub fn hand_over(&mut self, carried: &[Carried]) {
        carried.iter().for_each(|each| self.hand_on(&each.next, each.register));
    }

    fn hand_on(&mut self, element: &(Place, Origin), register: Register) {
        let value = self.load(entry(element, register.ty, StepId(0)), 1, None);
        self.steps.push(Step::Put(register, value));
    }

    /// Whether the run has stored some of the elements. A load would wait until they reach the cache.
    fn was_just_stored(&self, entry: &Entry) -> bool {
        let (array, lanes) = (&self.arrays[entry.place.array.0], self.steps.run.lanes);
        let overlaps = |store: &Transfer| {
            store.place.array == entry.place.array
                && plain_overlap(array, (&store.place, store.ty), (&entry.place, entry.ty), lanes)
                    == Some(true)
        };
        entry.place.differs_along(&LANE)
            && self
                .steps
                .run
                .steps
                .iter()
                .any(|(step, _)| matches!(step, Step::Store(store, _) if overlaps(store)))
    }

    /// Takes all lanes but one from a vector that is at hand. `entry` is read in all its lanes.
    pub fn load_from_other_lanes(&mut self, entry: &Entry) -> Option<StepId> {
        (self.crosses_rows(entry) || self.was_just_stored(entry)).then_some(())?;
        let lanes = self.steps.run.lanes as i128;
        let at = |lane: Poly| Entry {
            place: entry.place.map(|subscript| subscript.replace(&LANE, &lane)),
            ..entry.clone()
        };
        let from = |first: i128| self.cached(&at(Poly::var(LANE) + first));
        let (first, most) = [1, -1].into_iter().find_map(|first| Some((first, from(first)?)))?;
        let rest = from(first - first * lanes)
            .unwrap_or_else(|| self.load(at(if first > 0 { 0 } else { lanes - 1 }.into()), 1, None));
        let (low, high, start) = if first > 0 { (rest, most, lanes - 1) } else { (most, rest, 1) };
        let value = self.steps.push(Step::Shuffle(
            low,
            high,
            (start..start + lanes).map(|lane| lane as usize).collect(),
        ));
        self.cache.push(Entry { value, ..entry.clone() });
        Some(value)
    }
}
