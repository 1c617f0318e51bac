//! What the loops around a point of a plan leave of one statement's domain, in numbers.

use super::{MAX_ITERATORS, Profile};
use crate::algebra::{Poly, Var};
use crate::model::OpId;
use crate::plan::{Cut, Kind, MOST_FITTED_STRIPS};
use crate::schedule::sizes::Length;

/// A jammed strip at the edge of a domain costs this many times as much as a full one.
const JAM_EDGE_PENALTY: f64 = 2.2;
/// The same for each vector.
const EDGE_PENALTY: f64 = 1.7;
/// The same where its lanes lie in different rows, since an edge cannot be transposed, and where there is
/// then no other vector for its gathers to overlap with.
const STRIDED_EDGE_PENALTY: f64 = 4.0;
const LONE_STRIDED_EDGE_PENALTY: f64 = 12.0;

const SHORT: f64 = 64.0;
/// What a strip that is cut to fit still pays for the part that is gone.
const NARROW_PENALTY: f64 = 0.3;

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
    /// Those whose loops have the same length whenever they run.
    exact: u32,
    /// The iterators along which some access crosses rows.
    strided: u32,
    /// The iterators from whose range a split has taken the middle.
    holed: u32,
    /// For each iterator, those that its bounds depend on or that depend on it.
    pub ties: [u16; MAX_ITERATORS],
    /// How often this point is reached.
    pub runs: f64,
    /// How many times as many that is as full strips would need.
    pub waste: f64,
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
    pub fn new(lengths: impl Iterator<Item = (f64, Length)>, density: f64, profile: &Profile) -> Self {
        let mut span = Self {
            extent: [1.0; MAX_ITERATORS],
            drift: [(0.0, 0); MAX_ITERATORS],
            fixed: u32::MAX,
            whole: [1.0; MAX_ITERATORS],
            known: 0,
            exact: 0,
            holed: 0,
            strided: (0..profile.depth)
                .filter(|iterator| profile.crosses_rows(*iterator))
                .fold(0, |bits, iterator| bits | 1 << iterator),
            ties: profile.ties,
            runs: density,
            waste: 1.0,
            is_tiled: false,
            strips: Vec::new(),
            jam: None,
            vector: None,
            lanes: 1,
            is_pinned: false,
            packed: Vec::new(),
        };
        for (iterator, (length, kind)) in lengths.enumerate() {
            (span.extent[iterator], span.whole[iterator]) = (length, length as f32);
            span.fixed &= !(1 << iterator);
            span.known |= u32::from(!matches!(kind, Length::Symbol(_))) << iterator;
            span.exact |= u32::from(matches!(kind, Length::Exactly(_))) << iterator;
        }
        span
    }

    pub fn is_free(&self, iterator: usize) -> bool {
        self.fixed & 1 << iterator == 0
    }

    pub fn is_known(&self, iterator: usize) -> bool {
        self.known & 1 << iterator != 0
    }

    pub fn is_exact(&self, iterator: usize) -> bool {
        self.exact & 1 << iterator != 0
    }

    pub fn inexact(&self) -> Self {
        Self { exact: 0, ..self.clone() }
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

    /// Whether a loop of this kind has no edge, since its last strip is cut to fit.
    fn is_fitted(&self, iterator: usize, row: &Poly, kind: Kind) -> bool {
        let is_triangular = u32::from(self.ties[iterator]) & !self.fixed != 0;
        self.is_exact(iterator)
            && *row == Poly::iter(iterator)
            && !is_triangular
            && self.extent[iterator] <= (MOST_FITTED_STRIPS * kind.width()) as f64
    }

    /// In iterations of the cost of a full one.
    pub fn trips(&self, row: &Poly, kind: Kind) -> f64 {
        let Some(iterator) = self.iterator_in(row) else { return 1.0 };
        let (extent, width) = (self.extent[iterator], kind.width() as f64);
        let (full, rest) = ((extent / width).floor(), extent % width);
        let is_fitted = kind.has_lanes() && self.is_fitted(iterator, row, kind);
        // A narrower strip has less to share its loads with.
        let narrower = |share: f64| if share > 0.0 { share + NARROW_PENALTY * (1.0 - share) } else { 0.0 };
        match kind {
            Kind::Point { .. } => extent,
            Kind::Jam(_) if is_fitted => full + narrower(rest / width),
            Kind::Vector { lanes, count } if is_fitted && self.strided & 1 << iterator == 0 => {
                full + narrower((rest / lanes as f64).ceil() / count as f64)
            }
            Kind::Tile(_) => {
                // Skewing adds tiles at both ends, which are half empty.
                let outer = iterators(row).find(|(other, _)| *other != iterator);
                let slant = outer.map_or(0.0, |(other, slope)| slope.abs() as f64 * self.extent[other]);
                // In a short loop, a last tile that is partial is all edge.
                let edge = if self.strided & 1 << iterator == 0 { 1.0 } else { JAM_EDGE_PENALTY };
                let is_counted = self.is_exact(iterator) && rest > 0.0 && full >= 1.0 && extent < SHORT;
                let tiles = if is_counted { full + edge } else { extent / width };
                tiles.max(1.0) * (1.0 + 0.5 * slant / extent)
            }
            Kind::Jam(_) => {
                // A skewed tile seldom starts where the domain does.
                let misfits = if self.drift[iterator].0 > 0.0 {
                    2.0 * extent / self.whole[iterator] as f64
                } else {
                    0.0
                };
                full + (misfits + f64::from(rest > 0.0)) * JAM_EDGE_PENALTY
            }
            Kind::Vector { lanes, count } => {
                let penalty = match self.strided & 1 << iterator == 0 {
                    true => EDGE_PENALTY,
                    false if 2.0 * extent < lanes as f64 => LONE_STRIDED_EDGE_PENALTY,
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
        let trips = self.trips(row, kind);
        self.runs *= trips;
        self.strips.push(kind.width().min(u16::MAX.into()) as u16);
        let Some(iterator) = self.iterator_in(row) else {
            let is_lane = |(other, _): (usize, usize)| row.contains(&Var::Iter(other));
            let picks_a_lane =
                !matches!(kind, Kind::Tile(_)) && self.vector.into_iter().chain(self.jam).any(is_lane);
            self.is_pinned |= kind.has_lanes() || picks_a_lane;
            return;
        };
        let (extent, width) = (self.extent[iterator], kind.width() as f64);
        self.waste *= trips / (extent / width).max(1.0);
        let stays_exact = match kind {
            Kind::Point { .. } => true,
            Kind::Tile(_) => *row == Poly::iter(iterator) && (extent <= width || extent % width == 0.0),
            _ => self.is_fitted(iterator, row, kind),
        };
        self.exact &= !(u32::from(!stays_exact) << iterator);
        self.extent[iterator] = extent.min(width);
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
            self.exact &= !(1 << iterator);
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
            if let [Var::Iter(depth)] = vars[..] { Some((depth, coefficient)) } else { None }
        },
    )
}
