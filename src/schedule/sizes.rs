//! How long each loop is, or is assumed to be where only the run knows.

use crate::algebra::{Cond, Poly, Term, Var, interval};
use crate::isl::{Result, Set};
use crate::model::{Scop, Statement, StmtId};

/// The assumed length of a filter's window, and of a loop that only repeats.
const WINDOW: f64 = 5.0;
const STEPS: f64 = 100.0;
/// The assumed length of the other loops, by the rank of the largest array: where the nest passes over
/// its arrays, and where it uses each element a whole loop's length of times.
const BY_RANK: [(f64, f64); 5] = [(1e3, 1e3), (1e6, 2400.0), (1800.0, 1080.0), (160.0, 160.0), (48.0, 48.0)];
/// A loop of constant length up to this is over the parts of one element, such as colours.
const SHORT: i128 = 16;

#[derive(Clone, Copy)]
pub enum Length {
    Exactly(f64),
    AtMost(f64),
    Symbol(usize),
}

#[derive(Clone)]
pub struct Symbol {
    /// In terms of the parameters.
    pub value: Poly,
    pub assumed: f64,
}

impl Symbol {
    /// Whether it counts steps that go over the same data again.
    pub fn is_steps(&self) -> bool {
        self.assumed == STEPS
    }
}

#[derive(Clone)]
pub struct Sizes {
    pub symbols: Vec<Symbol>,
    lengths: Vec<Vec<Length>>,
    /// For each statement, the part of its bounding box that its domain fills.
    pub densities: Vec<f64>,
    /// Whether the nest does one block of a computation that the programmer has tiled.
    pub is_one_block: bool,
}

impl Sizes {
    /// With `pretend_large`, short loops count as long ones, so that small tests get the same plans.
    pub fn new(scop: &Scop, pretend_large: bool) -> Result<Self> {
        let longest = scop.statements.iter().map(longest_runs).collect::<Result<Vec<_>>>()?;
        let usual = usual_length(scop, &longest);
        let mut sizes =
            Self { symbols: Vec::new(), lengths: Vec::new(), densities: Vec::new(), is_one_block: false };
        for (statement, longest) in scop.statements.iter().zip(&longest) {
            let (mut lengths, mut density, shape) = (Vec::new(), 1.0, statement.domain.to_cond()?);
            let mut slants = 0.0;
            for depth in 0..statement.depth() {
                let (iterator, outer, longest) =
                    (Poly::iter(depth), statement.domain.resize(depth + 1).relaxed(), longest[depth]);
                let assumed = guess(scop, statement, depth, usual);
                lengths.push(match longest.map(|longest| longest as f64 + 1.0) {
                    Some(length) if pretend_large && length > 1.0 => Length::AtMost(length.max(assumed)),
                    Some(length) if length < 1e9 => {
                        let bounds = interval(&outer.to_cond()?, &Var::Iter(depth));
                        match bounds
                            .first()
                            .zip(bounds.last())
                            .and_then(|(first, last)| (last - first).as_constant())
                        {
                            Some(_) => Length::Exactly(length),
                            None => Length::AtMost(length),
                        }
                    }
                    _ => {
                        // A band slides along a long range, but each of its rows may be short.
                        let slides = |sign: i128| {
                            shape.inequalities().any(|poly| {
                                poly.coefficient(&Var::Iter(depth)).signum() == sign
                                    && (0..depth).any(|outer| poly.contains(&Var::Iter(outer)))
                            })
                        };
                        let value = match assumed == WINDOW || slides(1) && slides(-1) {
                            true => {
                                let (pairs, distance) = run_pairs(statement, depth);
                                pairs.parametric_maximum(&distance)?
                            }
                            false => {
                                outer.parametric_maximum(&iterator)? - outer.parametric_minimum(&iterator)?
                            }
                        };
                        let ceiling = scop.invariants.ceiling(&value).filter(|_| !pretend_large);
                        sizes.is_one_block |= ceiling.is_some_and(|most| (most as f64) < assumed);
                        sizes.symbol(
                            value + 1,
                            ceiling.map_or(assumed, |most| assumed.min((most as f64 + 1.0).max(1.0))),
                        )
                    }
                });
                let is_slanted = |poly: &Poly| {
                    poly.variables().into_iter().filter(Var::varies).count() > 1
                        && poly.varying_part().variables().last() == Some(&Var::Iter(depth))
                };
                if assumed != WINDOW
                    && longest.is_none_or(|longest| longest > SHORT)
                    && shape.inequalities().any(is_slanted)
                {
                    slants += 1.0;
                    density /= slants + 1.0;
                }
            }
            sizes.lengths.push(lengths);
            sizes.densities.push(density);
        }
        Ok(sizes)
    }

    /// Lengths that differ by a constant are one symbol.
    fn symbol(&mut self, value: Poly, assumed: f64) -> Length {
        let known = self.symbols.iter().position(|symbol| (&symbol.value - &value).as_constant().is_some());
        let index = known.unwrap_or_else(|| {
            self.symbols.push(Symbol { value, assumed });
            self.symbols.len() - 1
        });
        if self.symbols[index].is_steps() || assumed == WINDOW {
            self.symbols[index].assumed = assumed;
        }
        Length::Symbol(index)
    }

    /// The same with arrays that are assumed to fit the last cache.
    pub fn in_cache(&self) -> Self {
        let mut sizes = self.clone();
        let long = sizes.symbols.iter_mut().filter(|symbol| symbol.assumed > STEPS);
        long.for_each(|symbol| symbol.assumed = (symbol.assumed / 4.0).round());
        sizes
    }

    /// A value for each symbol.
    pub fn assumed(&self) -> Vec<f64> {
        self.symbols.iter().map(|symbol| symbol.assumed).collect()
    }

    pub fn lengths<'a>(&'a self, id: StmtId, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.lengths[id.0].iter().map(|length| match *length {
            Length::Exactly(length) | Length::AtMost(length) => length,
            Length::Symbol(index) => values[index],
        })
    }

    pub fn are_exact(&self) -> bool {
        self.lengths.iter().flatten().all(|length| matches!(length, Length::Exactly(_)))
    }

    /// For each iterator, what is known of its length.
    pub fn kinds(&self, id: StmtId) -> impl Iterator<Item = Length> + '_ {
        self.lengths[id.0].iter().copied()
    }

    /// The symbols among a statement's lengths, as often as they occur.
    pub fn symbols_of(&self, id: StmtId) -> impl Iterator<Item = usize> + '_ {
        self.lengths[id.0]
            .iter()
            .filter_map(|length| if let Length::Symbol(index) = length { Some(*index) } else { None })
    }
}

fn guess(scop: &Scop, statement: &Statement, depth: usize, usual: f64) -> f64 {
    let var = Var::Iter(depth);
    let peers = scop
        .statements
        .iter()
        .filter(|other| other.shared_depth(statement) > depth)
        .flat_map(|other| other.body.touches());
    let peers = peers.filter(|touch| scop[touch.place.array].outlives_scop());
    let uses: Vec<_> = peers
        .flat_map(|touch| touch.place.subscripts.iter().map(move |s| (s, touch.writes)))
        .filter(|(s, _)| s.contains(&var))
        .collect();
    let is_offset = |subscript: &Poly| is_added_to_outer(subscript, depth);
    let mut stores =
        statement.body.touches().filter(|touch| touch.writes).flat_map(|touch| &touch.place.subscripts);
    let is_in_a_store =
        uses.iter().any(|(_, writes)| *writes) || stores.any(|subscript| subscript.contains(&var));
    let is_slanted = || {
        statement.domain.resize(depth + 1).to_cond().is_ok_and(|shape| {
            shape
                .inequalities()
                .filter(|poly| poly.contains(&var))
                .all(|poly| is_offset(poly) || !poly.mentions(&|v| matches!(v, Var::Param(_))))
        })
    };
    match uses.is_empty() {
        true => STEPS,
        false
            if !is_in_a_store && uses.iter().any(|(subscript, _)| is_offset(subscript)) && !is_slanted() =>
        {
            WINDOW
        }
        false => usual,
    }
}

/// Whether the iterator is in one sum with an outer one, at any depth of clamps and choices.
fn is_added_to_outer(poly: &Poly, depth: usize) -> bool {
    let has = |test: &dyn Fn(usize) -> bool| {
        poly.terms().flat_map(|(vars, _)| vars).any(|var| matches!(var, Var::Iter(at) if test(*at)))
    };
    let inside = |var: &Var| match var {
        Var::Term(term) => match &**term {
            Term::Min(a, b) | Term::Max(a, b) | Term::Floor(a, b) | Term::Select(_, a, b) => {
                is_added_to_outer(a, depth) || is_added_to_outer(b, depth)
            }
        },
        _ => false,
    };
    has(&|at| at == depth) && has(&|at| at < depth) || poly.terms().flat_map(|(vars, _)| vars).any(inside)
}

/// The pairs of iterations of one run of a loop, and how far apart they are.
fn run_pairs(statement: &Statement, depth: usize) -> (Set, Poly) {
    let outer = statement.domain.resize(depth + 1).relaxed();
    let same_outer =
        Cond::all((0..depth).map(|level| Cond::equal(Poly::iter(level), Poly::iter(depth + 1 + level))));
    (outer.product(&outer).such_that(&same_outer), Poly::iter(2 * depth + 1) - Poly::iter(depth))
}

/// For each loop, the most iterations that it can have less one, if there is a bound.
fn longest_runs(statement: &Statement) -> Result<Vec<Option<i128>>> {
    (0..statement.depth())
        .map(|depth| run_pairs(statement, depth))
        .map(|(pairs, distance)| pairs.maximum(&distance))
        .collect()
}

fn usual_length(scop: &Scop, longest: &[Vec<Option<i128>>]) -> f64 {
    let (mut rank, mut loops) = (0, 0);
    for (statement, longest) in scop.statements.iter().zip(longest) {
        let is_long = |depth: &usize| {
            longest[*depth].is_none_or(|longest| longest > SHORT)
                && guess(scop, statement, *depth, 0.0) == 0.0
        };
        let long: Vec<_> = (0..statement.depth()).filter(is_long).map(Var::Iter).collect();
        for touch in statement.body.touches().filter(|touch| scop[touch.place.array].outlives_scop()) {
            rank = rank.max(
                touch
                    .place
                    .subscripts
                    .iter()
                    .filter(|subscript| subscript.mentions(&|var| long.contains(var)))
                    .count(),
            );
        }
        loops = loops.max(long.len());
    }
    let (passes, reuse) = BY_RANK[rank.min(BY_RANK.len() - 1)];
    if loops > rank { reuse } else { passes }
}
