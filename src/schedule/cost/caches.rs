//! How much memory a part of a plan touches, and what it costs to bring that in.

use super::profile::{Profile, Stream};
use super::span::Span;
use crate::target::Target;

const LINE_BYTES: f64 = 64.0;
pub const PAGE_BYTES: f64 = 4096.0;

pub const LEVELS: usize = 5;

/// Some memory: as cache lines, as runs of adjacent lines, and as pages.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub lines: f64,
    /// Counting those that are written twice.
    transfers: f64,
    runs: f64,
    pages: f64,
}

/// The prefetchers follow this many rows at once. Each further one makes all misses dearer.
const FOLLOWED_ROWS: f64 = 12.0;

/// A sweep that walks down more rows than this, a few vectors at a time, defeats the prefetchers.
const WALKED_ROWS: f64 = 48.0;

/// How much dearer misses are in an innermost loop of which one iteration touches `step`, and all of
/// them `whole`. In a `sweep` of vectors through a time tile, most rows are there from the sweep before.
pub fn crowding(step: &Footprint, whole: &Footprint, is_sweep: bool) -> f64 {
    match (whole.runs > 2.0 * step.runs, is_sweep) {
        (true, true) if whole.runs > WALKED_ROWS => 3.0,
        (false, false) => 1.0 + (step.runs / FOLLOWED_ROWS - 1.0).clamp(0.0, 3.0) * 0.25,
        _ => 1.0,
    }
}

/// What an innermost loop's work is multiplied by, for the risk that its rows lie whole pages apart and so push
/// each other out of the first-level cache. A `sweep` is then several times slower.
pub fn conflicts(step: &Footprint, whole: &Footprint, is_sweep: bool, target: Target) -> f64 {
    let Some(ways) = target.few_cache_ways().filter(|_| whole.runs <= 2.0 * step.runs) else { return 1.0 };
    match step.runs / ways as f64 {
        load if is_sweep && load > 1.0 => 1.3,
        load if load > 1.5 => 1.1,
        _ => 1.0,
    }
}

/// A cache or a table of pages.
pub struct Level {
    capacity: f64,
    holds_pages: bool,
    /// In cycles, beyond the cost of a hit: for each line or page, and for each start of a run.
    miss: f64,
    restart: f64,
}

/// Measured with streaming and strided loops on Zen 5. Capacities are what stays in when other data passes.
pub fn levels(target: Target) -> [Level; LEVELS] {
    let cache =
        |bytes: f64, miss, restart| Level { capacity: bytes / LINE_BYTES, holds_pages: false, miss, restart };
    let table = |capacity, miss| Level { capacity, holds_pages: true, miss, restart: 0.0 };
    let private = target.private_cache_bytes() as f64;
    [
        cache(32768.0, 1.1, 1.0),
        cache(0.7 * private, 1.8, 4.0),
        cache(12e6, 3.5, 28.0),
        table(64.0, 1.5),
        table(2400.0, 15.0),
    ]
}

impl Level {
    pub fn holds(&self, footprint: &Footprint) -> bool {
        self.capacity >= if self.holds_pages { footprint.pages } else { footprint.lines }
    }

    pub fn cost(&self, footprint: &Footprint) -> f64 {
        self.miss * if self.holds_pages { footprint.pages } else { footprint.transfers }
            + self.restart * footprint.runs
    }
}

impl Footprint {
    pub fn dense(bytes: f64) -> Self {
        let lines = (bytes / LINE_BYTES).max(1.0);
        Self { lines, transfers: lines, runs: 1.0, pages: (bytes / PAGE_BYTES).max(1.0) }
    }

    pub fn bytes(&self) -> f64 {
        self.lines * LINE_BYTES
    }

    pub fn combine(self, other: Self, how: fn(f64, f64) -> f64) -> Self {
        Self {
            lines: how(self.lines, other.lines),
            transfers: how(self.transfers, other.transfers),
            runs: how(self.runs, other.runs),
            pages: how(self.pages, other.pages),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.combine(other, |a, b| a + b)
    }
}

impl Stream {
    /// For each subscript how many values it takes, and how far apart the first and last are.
    pub fn ranges<'a>(
        &'a self,
        span: &'a Span,
    ) -> impl DoubleEndedIterator<Item = (f64, f64)> + ExactSizeIterator + 'a {
        self.slopes.iter().enumerate().map(move |(position, slopes)| {
            let offsets = || self.accesses.iter().map(|(_, _, offsets)| offsets[position]);
            let spread = (offsets().max().unwrap_or(0) - offsets().min().unwrap_or(0) + 1) as f64;
            let moving = slopes.iter().enumerate().filter(|(_, slope)| **slope != 0);
            let (count, width) = moving.fold(
                (spread.min(self.accesses.len() as f64), spread),
                |(count, width), (iterator, slope)| {
                    (count * span.reach(iterator), width + slope.abs() as f64 * (span.reach(iterator) - 1.0))
                },
            );
            (count.min(width), width)
        })
    }

    /// `shape` has the length of each dimension of the array.
    pub fn footprint(&self, span: &Span, shape: &[f64]) -> Footprint {
        let (mut run_bytes, mut runs, mut stride, mut is_joined) = (self.bytes, 1.0, self.bytes, true);
        let mut pages: f64 = 1.0;
        for ((count, width), length) in self.ranges(span).zip(shape).rev() {
            if self.is_scratch {
                run_bytes *= count;
            } else if is_joined && width * stride <= count * LINE_BYTES.max(run_bytes * 1.2) {
                run_bytes = run_bytes.max(stride * (width - 1.0) + run_bytes);
                is_joined = width >= 0.8 * length || stride * length <= LINE_BYTES;
            } else {
                runs *= count;
                pages *= (width * stride / PAGE_BYTES).clamp(1.0, count);
                is_joined = false;
            }
            stride *= length;
        }
        let lines = runs
            * if self.is_scratch {
                (run_bytes / LINE_BYTES).max(1.0)
            } else {
                (run_bytes + LINE_BYTES - self.bytes) / LINE_BYTES
            };
        Footprint {
            lines,
            transfers: lines * if self.writes() { 1.6 } else { 1.0 },
            runs,
            pages: pages * (run_bytes / PAGE_BYTES).max(1.0),
        }
    }
}

/// The buffer of a packed operand.
pub fn buffer(profile: &Profile, span: &Span, uses: u32) -> Footprint {
    let elements: f64 = (0..profile.depth)
        .filter(|iterator| uses & 1 << iterator != 0)
        .map(|iterator| span.extent[iterator])
        .product();
    Footprint::dense(elements * profile.widest_bytes as f64)
}
