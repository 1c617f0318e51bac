//! Chooses the calls made to a kernel: sizes around tile edges, guard pages and overlaps.

use super::builder::Builder;
use crate::footprint::measure;
use crate::kernel::{Call, Layout, Overlap, RowOrder};

const EDGES: [i64; 26] =
    [0, 1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 23, 24, 25, 31, 32, 33, 47, 48, 63, 64, 65];
const ATTEMPTS_PER_CALL: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Edges,
    Any,
    Full,
    /// Big enough for a two-deep nest to pass the plugin's size test without `force`.
    Beyond,
}

/// Only safe calls are returned, so there may be few or none.
pub fn choose(builder: &mut Builder, may_overlap: bool) -> Vec<Call> {
    use Scale::*;
    let mut calls = Vec::new();
    for (position, scale) in [Edges, Edges, Any, Full, Beyond, Edges, Any].into_iter().enumerate() {
        let found = (0..ATTEMPTS_PER_CALL).find_map(|_| {
            let steps = builder.pick(&[0, 1, 2, 3, 4, 5, 9, 33]);
            let sizes = [size(builder, scale), size(builder, scale), size(builder, scale), steps];
            measure(&builder.kernel, sizes).map(|_| sizes)
        });
        let Some(sizes) = found else { continue };
        // The first calls keep their arrays apart, so that the optimized code gets to run.
        let shares = may_overlap && position >= 5;
        let row_order = if shares && builder.chance(40) {
            RowOrder::Repeated
        } else {
            builder.pick(&[RowOrder::Ascending, RowOrder::Descending])
        };
        let overlap = if shares { overlap(builder, sizes) } else { None };
        calls.push(Call { sizes, guard_at_end: builder.random.u64(..), overlap, row_order });
    }
    calls
}

fn size(builder: &mut Builder, scale: Scale) -> i64 {
    match scale {
        Scale::Edges => builder.pick(&EDGES),
        Scale::Any => builder.random.i64(0..=70),
        Scale::Full => builder.random.i64(47..=70),
        Scale::Beyond => builder.random.i64(71..=260),
    }
}

/// Only arrays of one element type overlap, as C's aliasing rules demand.
fn overlap(builder: &mut Builder, sizes: [i64; 4]) -> Option<Overlap> {
    let arrays = &builder.kernel.arrays;
    let passed = || {
        (0..arrays.len()).filter(|&at| arrays[at].layout != Layout::Global && !arrays[at].layout.is_local())
    };
    let pairs: Vec<_> = passed()
        .flat_map(|host| passed().map(move |guest| (host, guest)))
        .filter(|&(host, guest)| host != guest && arrays[host].element == arrays[guest].element)
        .collect();
    let (host, guest) = builder.random.choice(pairs)?;
    let elements: i64 = measure(&builder.kernel, sizes)?[host].extents.iter().product();
    let offsets = [0, 1, 2, sizes[0], sizes[1], elements / 2, (elements - 1).max(0), elements];
    Some(Overlap { host, guest, offset: builder.pick(&offsets) })
}
