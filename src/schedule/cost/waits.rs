//! What a statement waits for: its own recurrences, and stores that a load cannot be served from.

use super::member::{Demand, Member};
use super::profile::Stream;
use crate::model::ArrayId;
use std::collections::BTreeSet;

/// From a store to the load that depends on it.
pub const FORWARDING: f64 = 7.0;
/// What an edge waits for the masked store before it, for each vector of a full strip.
const OVERHANG: f64 = 50.0;
/// To move a vector by one lane.
const LANE_SHIFT: f64 = 5.0;

/// What the statements of a vector loop save and pay by reading what earlier ones have stored.
pub fn hand_overs(members: &[Member], each: &mut Demand) {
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

impl Member<'_> {
    /// A vector load waits for a store that it overlaps only in part, or that was masked.
    pub fn stalls(&self, stream: &Stream) -> f64 {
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
    pub fn overhang(&self, stream: &Stream) -> f64 {
        let is_short = |(along, _): &(usize, usize)| {
            stream.stride(*along) == Some(1) && self.span.whole[*along] < self.span.lanes as f32
        };
        let is_updated = !stream.is_scratch && stream.accesses.iter().any(|access| !access.1);
        let vectors =
            self.span.vector.filter(|vector| is_updated && is_short(vector)).map_or(0, |(_, count)| count);
        OVERHANG * vectors as f64 * Self::count(self.span.jam, stream.uses)
    }

    /// The longest path from a load to the store that the same load sees one iteration later.
    pub fn recurrence(&self, unroll: usize, live: &[bool]) -> f64 {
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
}
