//! The range of a loop's counter, given the pieces inside it.

use super::nest::{Lowering, Scope};
use super::pieces::Piece;
use super::{Error, Result};
use crate::algebra::{Cond, Poly, Var, eliminate, interval};
use crate::plan::VARIABLES_PER_LOOP;

#[derive(Clone)]
pub struct Range {
    pub first: Poly,
    pub last: Poly,
    /// Unless this holds, nothing runs.
    pub entry: Cond,
    /// What holds for every value from `first` to `last`.
    pub inside: Cond,
}

/// More inequalities than this are thinned out before the next variable is eliminated.
const MOST_INEQUALITIES: usize = 24;
/// A loop with more pieces than this is entered without asking whether any of them runs.
const MOST_ALTERNATIVES: usize = 4;

impl Lowering<'_> {
    /// A condition on the variables that pass `keep`, which holds wherever `cond` can.
    pub fn project(&self, cond: &Cond, keep: &dyn Fn(&Var) -> bool) -> Result<Cond> {
        let mut cond = cond.clone();
        for var in cond.variables().into_iter().rev().filter(|var| matches!(var, Var::Dim(_)) && !keep(var)) {
            cond = eliminate(&cond, &var);
            if cond.conjuncts().len() > MOST_INEQUALITIES {
                cond = self.facts.simplify(&cond, &Cond::TRUE)?;
            }
        }
        Ok(cond)
    }

    /// The values that `row` takes in any of the pieces, as bounds on `var`. `None` if there are none.
    pub fn range(&self, var: &Var, pieces: &[(&Piece, Poly)], scope: &Scope) -> Result<Option<Range>> {
        let (mut reaches, mut ends) = (Vec::new(), Vec::new());
        for (piece, row) in pieces {
            let is_unopened_tile = |other: &Var| {
                let Var::Dim(index) = other else { return false };
                let own_row = piece.rows.get(&(index / VARIABLES_PER_LOOP));
                index % VARIABLES_PER_LOOP == 0
                    && !scope.bound.contains(other)
                    && own_row.is_some_and(|r| !r.contains(other))
            };
            let (_, domain) = piece.domain.partition(|part| part.mentions(&is_unopened_tile));
            let cond = domain.and(scope.limits()).and(Cond::equal(Poly::var(var.clone()), row));
            let reach = self.project(&cond, &|other| other == var || scope.bound.contains(other))?;
            let reach = self.facts.decide(&reach, &scope.known)?;
            if reach != Cond::FALSE {
                let bounds = interval(&reach, var);
                ends.push((bounds.first().ok_or(Error::Bounds)?, bounds.last().ok_or(Error::Bounds)?));
                let (_, entry) = bounds.rest.partition(|part| part.contains(var));
                reaches.push((reach.partition(|part| interval(part, var).rest == Cond::TRUE).0, entry));
            }
        }
        let Some((some_bounds, some_entry)) = reaches.first() else { return Ok(None) };
        let (inside, _) =
            some_bounds.partition(|part| reaches.iter().all(|(bounds, _)| bounds.plainly_implies(part)));
        let (entry, _) =
            some_entry.partition(|part| reaches.iter().all(|(_, entry)| entry.plainly_implies(part)));
        // Pieces at opposite borders of a grid leave all the tiles between them empty.
        let own = reaches.iter().map(|(_, own)| own.partition(|part| entry.plainly_implies(part)).1);
        let any = if reaches.len() <= MOST_ALTERNATIVES { Cond::any(own) } else { Cond::TRUE };
        let entry = entry.and(any);
        let (mut firsts, mut lasts): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        for bounds in [&mut firsts, &mut lasts] {
            bounds.sort();
            bounds.dedup();
        }
        let (first, last) =
            (firsts.into_iter().reduce(Poly::least), lasts.into_iter().reduce(Poly::greatest));
        Ok(first.zip(last).map(|(first, last)| Range { first, last, entry, inside }))
    }
}
