//! The cycles that an innermost loop takes when its data is in the first-level cache: the most of
//! what its arithmetic, its loads, its stores and its longest recurrence need.

use super::member::{Demand, Member};
use super::waits::{FORWARDING, hand_overs};
use crate::target::Target;
use std::collections::BTreeMap;

/// Operations that the core looks ahead.
const WINDOW: f64 = 450.0;
/// The same in the original's serial sums, whose waiting operations fill the schedulers first.
const SERIAL_WINDOW: f64 = 280.0;
/// To find a loop's bounds and leave it again: a plain one, one with lanes, and one that LLVM has
/// vectorized or whose lengths are all constants.
const ENTRY: f64 = 2.0;
pub const ENTRY_WITH_LANES: f64 = 35.0;
const ENTRY_BY_LLVM: f64 = 8.0;

/// What each spilled vector adds to a loop, as a share: LLVM spills far more than it must.
const SPILL: f64 = 0.06;
/// The general registers that are left for the rows that a loop walks along.
const POINTER_REGISTERS: f64 = 11.0;

/// The cycles of all iterations. The loop is entered `entries` times, and registers are filled `fills` times.
pub fn cycles(
    members: &[Member],
    unroll: usize,
    entries: f64,
    fills: f64,
    is_ours: bool,
    target: Target,
) -> f64 {
    let (mut each, mut once) = (Demand::default(), Demand::default());
    // Statements that update one array take turns, and so do their registers.
    let mut needs = BTreeMap::<_, (f64, f64)>::new();
    for member in members {
        member.add(unroll, is_ours, &mut each, &mut once, target);
        let need = needs
            .entry(member.profile.streams.iter().find(|stream| stream.writes()).map(|stream| stream.array))
            .or_default();
        *need =
            (need.0.max(std::mem::take(&mut each.registers)), need.1.max(std::mem::take(&mut each.pointers)));
    }
    (each.registers, each.pointers) =
        needs.into_values().fold((0.0, 0.0), |sum, need| (sum.0 + need.0, sum.1 + need.1));
    if members.iter().all(|member| member.iterator.is_none() && member.span.vector.is_some()) {
        hand_overs(members, &mut each);
    }
    if !is_ours {
        each.arithmetic += members.iter().map(|member| member.profile.burden).fold(0.0, f64::max);
        if each.latency > 0.0 && members.iter().any(|member| member.profile.reloads_a_sum) {
            each.latency += FORWARDING;
        }
    }
    let iterations = members.iter().map(|member| member.span.runs).fold(0.0, f64::max) / unroll as f64;
    let spills = (each.registers + 1.0 - target.registers as f64).max(0.0);
    let reloads = (each.pointers - POINTER_REGISTERS).max(0.0);
    each.operations += reloads;
    each.loads += spills + 0.4 * reloads;
    each.stores += 0.7 * spills;
    each.operations += 2.0 * spills + 2.0;
    // The recurrences of successive short loops overlap.
    let is_slanted =
        members.iter().any(|member| member.iterator.is_some_and(|iterator| member.span.ties[iterator] != 0));
    let has_lanes = members.iter().any(|member| member.span.jam.is_some() || member.span.vector.is_some());
    // The strips of one plain loop continue its recurrence.
    let strips = |member: &Member| {
        let iterator = member.iterator.filter(|_| !has_lanes)?;
        member.span.is_tiled.then(|| f64::from(member.span.whole[iterator]) * entries / member.span.runs)
    };
    let length = iterations / entries * members.iter().filter_map(strips).fold(1.0, f64::max);
    let window = if is_ours || has_lanes { WINDOW } else { SERIAL_WINDOW };
    let overlap = (length * if is_slanted { 0.5 } else { 1.0 } * each.operations / window).min(1.0);
    let is_fixed = |member: &Member| {
        let lanes = member.span.jam.iter().chain(&member.span.vector).map(|(iterator, _)| *iterator);
        lanes.chain(member.iterator).all(|iterator| member.span.is_exact(iterator))
    };
    let entry = match (has_lanes, is_ours, members.iter().all(is_fixed)) {
        (true, true, false) => ENTRY_WITH_LANES,
        (true, true, true) | (true, false, false) => ENTRY_BY_LLVM,
        _ => ENTRY,
    };
    // A loop seldom runs at its limit when it is near two of them at once.
    let (busy, waiting) = (each.cycles().max(0.8) * (1.0 + SPILL * spills.min(8.0)), each.latency * overlap);
    iterations * (busy.max(waiting) + 0.15 * busy.min(waiting))
        + fills * (once.cycles() + entry)
        + (entries - fills) * ENTRY
}
