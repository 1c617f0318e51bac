//! The walk over the tree of pieces that makes its loops.

use super::bounds::Range;
use super::facts::Facts;
use super::lanes::Spread;
use super::pieces::{Level, Tree, point};
use super::{Code, Error, For, MAX_STEPS, Pace, Result};
use crate::algebra::{Cond, Poly, Var};
use crate::model::Array;
use crate::plan::{Kind, MOST_FITTED_STRIPS, counter};
use crate::target::Target;
use std::cell::Cell;

pub struct Lowering<'a> {
    pub facts: Facts,
    pub arrays: &'a [Array],
    pub target: Target,
    steps: Cell<usize>,
    registers: Cell<usize>,
}

/// Where in the new code a part of it stands.
#[derive(Clone)]
pub struct Scope {
    pub known: Cond,
    /// The variables that have a value here.
    pub bound: Vec<Var>,
    pub spreads: Vec<Spread>,
    /// Whether this is code for the odd iterations, which is kept small.
    pub ragged: bool,
    /// Conditions that cannot hold here, since a steady case would have run.
    pub refuted: Vec<Cond>,
}

impl Scope {
    pub fn outermost(known: Cond) -> Self {
        Self { known, bound: Vec::new(), spreads: Vec::new(), ragged: false, refuted: Vec::new() }
    }

    pub fn limits(&self) -> Cond {
        Cond::all(self.spreads.iter().map(Spread::limits))
    }

    pub fn knowing(&self, cond: &Cond) -> Self {
        let (plain, _) = cond.partition(|part| matches!(part, Cond::AtLeastZero(poly) if !poly.has_terms()));
        Self { known: self.known.clone().and(plain), ..self.clone() }
    }

    pub fn binding(&self, var: &Var, known: &Cond) -> Self {
        let mut scope = self.knowing(known);
        scope.bound.push(var.clone());
        scope
    }

    /// Inside the loop.
    pub fn entering(&self, level: &Level, range: &Range) -> Self {
        let var = counter(level.depth);
        let mut scope = self.knowing(&range.entry).binding(&var, &range.inside);
        let (count, lanes) = match level.kind {
            Kind::Jam(count) => (count, 1),
            Kind::Vector { lanes, count } => (count, lanes),
            _ => return scope,
        };
        let point = point(level.depth, level.kind);
        scope.spreads.push(Spread { depth: level.depth, point, first: Poly::var(var), count, lanes });
        scope
    }
}

impl<'a> Lowering<'a> {
    pub fn new(facts: Facts, arrays: &'a [Array], target: Target) -> Self {
        Self { facts, arrays, target, steps: Cell::new(0), registers: Cell::new(0) }
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get() + steps);
        (self.steps.get() <= MAX_STEPS).then_some(()).ok_or(Error::TooLarge)
    }

    pub fn new_register(&self) -> usize {
        self.registers.replace(self.registers.get() + 1)
    }

    pub fn tree(&self, tree: &Tree, scope: &Scope) -> Result<Code> {
        match tree {
            Tree::Piece(piece) => self.leaf(piece, scope),
            Tree::Sequence(parts) => {
                parts.iter().map(|part| self.tree(part, scope)).collect::<Result<_>>().map(Code::Block)
            }
            Tree::Loop(level) => {
                let Some(range) = self.level_range(level, scope)? else { return Ok(Code::NOTHING) };
                let lower = |(range, inner): (Range, Scope)| match !scope.ragged && level.is_region() {
                    true => self.region(level, &range, &inner),
                    false => Ok(level.repeat(&range, self.tree(&level.body, &inner)?)),
                };
                let parts = level.strips(&range, scope).into_iter().map(lower).collect::<Result<_>>()?;
                Ok(Code::choose(range.entry, Code::Block(parts), Code::NOTHING))
            }
        }
    }

    pub fn level_range(&self, level: &Level, scope: &Scope) -> Result<Option<Range>> {
        let var = counter(level.depth);
        let pieces: Vec<_> = level
            .body
            .pieces()
            .into_iter()
            .filter(|piece| piece.packs_at.is_none_or(|depth| depth <= level.depth))
            .map(|piece| (piece, piece.rows[&level.depth].clone()))
            .collect();
        let mut range = self.range(&var, &pieces, scope)?;
        if let Some((range, anchor)) =
            range.as_mut().zip(level.anchor.as_ref()).filter(|(range, anchor)| range.first != **anchor)
        {
            let width = level.kind.width() as i128;
            range.first = anchor + (&range.first - anchor).greatest(0.into()).floor_div(width) * width;
            let is_upper =
                |part: &Cond| matches!(part, Cond::AtLeastZero(poly) if poly.coefficient(&var) < 0);
            range.inside = range.inside.partition(is_upper).0.and(Cond::le(anchor, Poly::var(var.clone())));
        }
        Ok(range)
    }
}

impl Level {
    /// The loop, or its full strips and then a narrower one, each with the scope inside it.
    fn strips(&self, range: &Range, scope: &Scope) -> Vec<(Range, Scope)> {
        let (var, width) = (Poly::var(counter(self.depth)), self.kind.width() as i128);
        let entering = |range: Range| {
            let inner = scope.entering(self, &range);
            (range, inner)
        };
        let Some(length) = (&range.last - &range.first).as_constant().map(|span| span + 1) else {
            return vec![entering(range.clone())];
        };
        let part = |first: Poly, last: Poly| {
            let inside = Cond::all([range.inside.clone(), Cond::le(&first, &var), Cond::le(&var, &last)]);
            entering(Range { first, last, inside, entry: range.entry.clone() })
        };
        let before = (length - 1).div_euclid(width);
        let final_start = &range.first + before * width;
        let may_fit = self.kind.has_lanes() && !self.parallel && !scope.ragged;
        let is_even = before > 0 && length % width == 0;
        if !may_fit || is_even || !(0..MOST_FITTED_STRIPS as i128).contains(&before) {
            return vec![part(range.first.clone(), final_start)];
        }
        let (last, mut inner) = part(final_start.clone(), final_start.clone());
        let spread = inner.spreads.last_mut().expect("a loop with lanes");
        spread.count = ((length - before * width) as usize).div_ceil(spread.lanes);
        if !final_start.has_terms() {
            spread.first = final_start.clone();
        }
        let full = (before > 0).then(|| part(range.first.clone(), final_start - width));
        full.into_iter().chain([(last, inner)]).collect()
    }

    pub fn repeat(&self, range: &Range, body: Code) -> Code {
        Code::For(For {
            var: counter(self.depth),
            first: range.first.clone(),
            last: range.last.clone(),
            step: self.kind.width() as i128,
            pace: Pace::Steady,
            parallel: self.parallel,
            follows: self.follows,
            body: body.into(),
        })
    }
}
