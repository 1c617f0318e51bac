//! What the loops around a point of a plan leave of one statement's domain, in numbers.

use super::{Profile, MAX_ITERATORS};
use crate::algebra::{Poly, Var};
use crate::model::OpId;
use crate::plan::{Cut, Kind};

/// A vector at the edge of a domain costs this many times as much as one in a full tile.
const EDGE_PENALTY: f64 = 2.2;
/// The same where its lanes lie in different rows, since an edge cannot be transposed.
const STRIDED_EDGE_PENALTY: f64 = 6.0;

#[derive(Clone)]
pub struct Span {
    /// How many values each iterator takes.
    pub extent: [f64; MAX_ITERATORS],
    /// The same outside all loops.
    pub whole: [f32; MAX_ITERATORS],
    /// In a skewed tile: how far an iterator's range moves with each step of which other iterator.
    pub drift: [(f32, u8); MAX_ITERATORS],
    /// The iterators that a loop runs already, and those whose extent is no guess.
    fixed: u32,
    known: u32,
    /// The iterators along which some access crosses rows.
    strided: u32,
    /// The iterators from whose range a split has taken the middle.
    holed: u32,
    /// For each iterator, those that its bounds depend on or that depend on it.
    pub ties: [u16; MAX_ITERATORS],
    /// How often this point is reached.
    pub runs: f64,
    pub is_tiled: bool,
    /// The width of each loop so far.
    pub strips: Vec<u16>,
    /// The iterator, and how many copies there are.
    pub jam: Option<(usize, usize)>,
    pub vector: Option<(usize, usize)>,
    pub lanes: usize,
    /// Whether it runs in only one lane of a strip around it.
    pub is_pinned: bool,
    pub packed: Vec<OpId>,
}

impl Span {
    pub fn new(lengths: impl Iterator<Item = (f64, bool)>, density: f64, profile: &Profile) -> Self {
        let mut span = Self {
            extent: [1.0; MAX_ITERATORS],
            drift: [(0.0, 0); MAX_ITERATORS],
            fixed: u32::MAX,
            whole: [1.0; MAX_ITERATORS],
            known: 0,
            holed: 0,
            strided: (0..profile.depth)
                .filter(|iterator| profile.crosses_rows(*iterator))
                .fold(0, |bits, iterator| bits | 1 << iterator),
            ties: profile.ties,
            runs: density,
            is_tiled: false,
            strips: Vec::new(),
            jam: None,
            vector: None,
            lanes: 1,
            is_pinned: false,
            packed: Vec::new(),
        };
        for (iterator, (length, is_known)) in lengths.enumerate() {
            (span.extent[iterator], span.whole[iterator]) = (length, length as f32);
            span.fixed &= !(1 << iterator);
            span.known |= u32::from(is_known) << iterator;
        }
        span
    }

    pub fn is_free(&self, iterator: usize) -> bool {
        self.fixed & 1 << iterator == 0
    }

    pub fn is_known(&self, iterator: usize) -> bool {
        self.known & 1 << iterator != 0
    }

    /// Whether a tile or a split leaves only a small part of the iterator's range.
    pub fn is_cut(&self, iterator: usize) -> bool {
        self.extent[iterator] < f64::from(self.whole[iterator]) / 2.0
    }

    pub fn has_hole(&self, iterator: usize) -> bool {
        self.holed & 1 << iterator != 0
    }

    pub fn instances(&self) -> f64 {
        self.extent.iter().product()
    }

    /// The free iterator that a loop with this row runs. The others in a skewed row are outer ones.
    pub fn iterator_in(&self, row: &Poly) -> Option<usize> {
        iterators(row).map(|(iterator, _)| iterator).filter(|iterator| self.is_free(*iterator)).last()
    }

    /// In iterations of the cost of a full one.
    pub fn trips(&self, row: &Poly, kind: Kind) -> f64 {
        let Some(iterator) = self.iterator_in(row) else { return 1.0 };
        let (extent, width) = (self.extent[iterator], kind.width() as f64);
        let (full, rest) = ((extent / width).floor(), extent % width);
        match kind {
            Kind::Point { .. } => extent,
            Kind::Tile(_) => {
                // Skewing adds tiles at both ends, which are half empty.
                let outer = iterators(row).find(|(other, _)| *other != iterator);
                let slant = outer.map_or(0.0, |(other, slope)| slope.abs() as f64 * self.extent[other]);
                (extent / width).max(1.0) * (1.0 + 0.5 * slant / extent)
            }
            Kind::Jam(_) => {
                // A skewed tile seldom starts where the domain does.
                let misfits = if self.drift[iterator].0 > 0.0 {
                    2.0 * extent / self.whole[iterator] as f64
                } else {
                    0.0
                };
                full + (misfits + f64::from(rest > 0.0)) * EDGE_PENALTY
            }
            Kind::Vector { lanes, count } => {
                let penalty = match self.strided & 1 << iterator == 0 {
                    true => EDGE_PENALTY,
                    // There is then no other vector for its gathers to overlap with.
                    false if 2.0 * extent < lanes as f64 => 2.0 * STRIDED_EDGE_PENALTY,
                    false => STRIDED_EDGE_PENALTY,
                };
                // A row of a triangle ends in an edge whatever its length.
                let diagonal = if u32::from(self.ties[iterator]) & self.fixed == 0 || self.is_tiled {
                    0.0
                } else {
                    width
                };
                // Statements that are shifted against each other fill neither the first strip nor the last.
                let shifted = if row.constant_part() != 0 && self.whole[iterator] as f64 <= 4.0 * extent {
                    penalty - 1.0
                } else {
                    0.0
                };
                full + shifted + (rest.max(diagonal) / lanes as f64).ceil() * penalty / count as f64
            }
        }
    }

    pub fn enter(&mut self, row: &Poly, kind: Kind) {
        self.runs *= self.trips(row, kind);
        self.strips.push(kind.width().min(u16::MAX.into()) as u16);
        let Some(iterator) = self.iterator_in(row) else {
            let is_lane = |(other, _): (usize, usize)| row.contains(&Var::Iter(other));
            let picks_a_lane =
                !matches!(kind, Kind::Tile(_)) && self.vector.into_iter().chain(self.jam).any(is_lane);
            self.is_pinned |= kind.has_lanes() || picks_a_lane;
            return;
        };
        self.extent[iterator] = self.extent[iterator].min(kind.width() as f64);
        match kind {
            Kind::Tile(_) => {
                let outer = iterators(row).find(|(other, _)| *other != iterator);
                self.drift[iterator] =
                    outer.map_or((0.0, 0), |(other, slope)| (slope.abs() as f32, other as u8));
                self.known |= 1 << iterator;
                self.is_tiled = true;
                return;
            }
            Kind::Jam(count) => self.jam = Some((iterator, count)),
            Kind::Vector { lanes, count } => (self.vector, self.lanes) = (Some((iterator, count)), lanes),
            Kind::Point { .. } => {}
        }
        self.fixed |= 1 << iterator;
    }

    /// Keeps `size` values of the row, or all but those.
    pub fn cut(&mut self, row: &Poly, cut: Cut, size: f64, keeps_them: bool) {
        if let Some(iterator) = self.iterator_in(row) {
            let extent = self.extent[iterator];
            self.extent[iterator] =
                if keeps_them { extent.min(size.max(1.0)) } else { (extent - size).max(1.0) };
            if !keeps_them {
                self.holed |= u32::from(cut == Cut::Within) << iterator;
                // The diagonal is in the other part.
                self.ties[iterator] = 0;
                self.ties.iter_mut().for_each(|ties| *ties &= !(1 << iterator));
            }
        }
    }

    /// Keeps the iterations of a loop around that come before a strip of `size` values, or those in it.
    pub fn part_at_a_strip(&mut self, row: &Poly, size: f64, is_before: bool) {
        let whole = iterators(row).map(|(iterator, _)| f64::from(self.whole[iterator])).fold(1.0, f64::max);
        let within = (2.0 * size / whole).min(0.99);
        self.runs *= if is_before { 1.0 - within } else { within };
    }

    /// How many values the iterator takes while the loops inside run.
    pub fn reach(&self, iterator: usize) -> f64 {
        let (slope, other) = self.drift[iterator];
        self.extent[iterator] + f64::from(slope) * (self.extent[other as usize] - 1.0)
    }
}

fn iterators(row: &Poly) -> impl Iterator<Item = (usize, i128)> + '_ {
    row.terms().filter_map(
        |(vars, coefficient)| {
            if let [Var::Iter(depth)] = vars[..] {
                Some((depth, coefficient))
            } else {
                None
            }
        },
    )
}
