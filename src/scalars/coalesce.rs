//! Gives one name to scalars that are copies of each other, which undoes SSA's PHIs.
//!
//! ```text
//! phi = 0; for (k...) { sum = phi; phi = sum + a[k]; }  =>  sum = 0; for (k...) sum += a[k];
//! ```

use super::dead::remove_unread;
use super::flow::{Event, Interval, events, inner_scalars, live_ranges};
use crate::algebra::Cond;
use crate::isl::Result;
use crate::model::{ArrayId, Op, OpKind, Place, Scop};
use std::collections::BTreeSet;

pub fn merge_copies(scop: &mut Scop) -> Result<()> {
    let mut refused = BTreeSet::new();
    while let Some((kept, dropped)) = copies(scop).into_iter().find(|pair| !refused.contains(pair)) {
        if disturbs(scop, kept, dropped)? || disturbs(scop, dropped, kept)? {
            refused.insert((kept, dropped));
            continue;
        }
        for statement in scop.statements.iter_mut().filter(|statement| statement.body.uses(dropped)) {
            let accesses = statement.body.ops.iter_mut().filter_map(Op::access_mut);
            accesses
                .filter(|access| access.place.array == dropped)
                .for_each(|access| access.redirect(Place::scalar(kept)));
        }
        remove_unread(scop);
    }
    Ok(())
}

/// The pairs of scalars that some store makes equal, those in the deepest loops first.
fn copies(scop: &Scop) -> Vec<(ArrayId, ArrayId)> {
    let (scalars, mut pairs) = (inner_scalars(scop), Vec::new());
    for &scalar in &scalars {
        // Two sums that both start from zero are still two.
        let is_computed = |write: &Event| {
            let body = &scop[write.0].body;
            !matches!(body[body[write.1].operands[0]].kind, OpKind::Invariant(_))
        };
        for write in events(scop, scalar, true).into_iter().filter(is_computed) {
            let equal = scalars
                .iter()
                .filter(|other| **other != scalar && write.repeats(&Place::scalar(**other), scop));
            pairs.extend(equal.map(|other| (write.depth(scop), (scalar.min(*other), scalar.max(*other)))));
        }
    }
    pairs.sort_by_key(|(depth, _)| std::cmp::Reverse(*depth));
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

/// Whether `writer` gets a new value while that of `holder` is still needed.
fn disturbs(scop: &Scop, writer: ArrayId, holder: ArrayId) -> Result<bool> {
    let writes: Vec<_> = events(scop, writer, true)
        .into_iter()
        .filter(|write| !write.repeats(&Place::scalar(holder), scop))
        .collect();
    let ranges: Vec<Interval> = if writes.is_empty() { Vec::new() } else { live_ranges(scop, holder)? };
    for (range, write) in ranges.iter().flat_map(|range| writes.iter().map(move |write| (range, write))) {
        if !range.around(scop, *write, &Cond::TRUE).is_empty()? {
            return Ok(true);
        }
    }
    Ok(false)
}
