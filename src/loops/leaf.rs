//! One piece in all the lanes around it, whichever of them are in its domain, in little code.

use super::block::Instance;
use super::lanes::{Spread, in_all_lanes, interior, is_wavefront};
use super::nest::{Lowering, Scope};
use super::pieces::{Piece, Role, variable};
use super::promote::Registers;
use super::{Code, Result};
use crate::algebra::{Cond, Poly, interval};
use crate::model::Body;

impl Lowering<'_> {
    pub fn leaf(&self, piece: &Piece, scope: &Scope) -> Result<Code> {
        let domain = self.facts.decide(&piece.domain, &scope.known.clone().and(scope.limits()))?;
        if domain == Cond::FALSE {
            return Ok(Code::NOTHING);
        }
        let Some(position) = scope.spreads.iter().position(|spread| spread.lanes > 1) else {
            return self.whole_or_in_part(piece, &domain, scope);
        };
        let vector = &scope.spreads[position];
        let bounds = interval(&domain, &vector.point);
        if bounds.lower.iter().any(|bound| bounds.upper.contains(bound))
            || is_wavefront(&piece.body, &scope.spreads)
        {
            return self.walk(piece, &domain, scope, None);
        }
        // A strip that is cut to fit has a constant mask for each vector.
        let is_constant = |poly: &Poly| poly.as_constant().is_some();
        if is_constant(&vector.first) && bounds.lower.is_empty() && bounds.upper.iter().all(is_constant) {
            return self.whole_or_in_part(piece, &domain, scope);
        }
        let var = variable(vector.depth, Role::Narrow);
        let Some(range) = self.range(&var, &[(piece, Poly::var(vector.point.clone()))], scope)? else {
            return Ok(Code::NOTHING);
        };
        let mut narrow = scope.knowing(&range.entry).binding(&var, &range.inside);
        narrow.spreads[position] = Spread { first: Poly::var(var.clone()), count: 1, ..vector.clone() };
        let domain = self
            .facts
            .decide(&piece.domain.clone().and(vector.limits()), &narrow.known.clone().and(narrow.limits()))?;
        let body = self.whole_or_in_part(piece, &domain, &narrow)?;
        Ok(Code::choose(
            range.entry,
            Code::repeat(var, range.first, range.last, vector.lanes, body),
            Code::NOTHING,
        ))
    }

    /// Whether a partial vector costs no more than a whole one.
    pub fn masks_well(&self, body: &Body, vector: &Spread) -> bool {
        body.touches().all(|touch| {
            match self.arrays[touch.place.array.0].stride(&touch.place.subscripts, &vector.point, touch.ty) {
                Some(0) => true,
                Some(1 | -1) => self.target.masks(touch.ty),
                stride => stride.is_some_and(|stride| self.target.interleaves(touch.ty, stride)),
            }
        })
    }

    /// All jammed copies of one vector together where they are all needed, and otherwise one by one.
    fn whole_or_in_part(&self, piece: &Piece, domain: &Cond, scope: &Scope) -> Result<Code> {
        let (body, inside) = interior(&piece.body, &scope.spreads);
        let vector = scope.spreads.iter().find(|spread| spread.lanes > 1);
        let maskable = vector.filter(|vector| self.masks_well(&body, vector));
        let jammed = |part: &Cond| {
            scope.spreads.iter().any(|spread| spread.lanes == 1 && part.contains(&spread.point))
        };
        let (mask, rest) = domain
            .partition(|part| maskable.is_some_and(|vector| part.contains(&vector.point)) && !jammed(part));
        let mut whole =
            self.facts.decide(&in_all_lanes(&rest.and(inside.clone()), &scope.spreads), &scope.known)?;
        if whole != Cond::TRUE && !self.is_worth_code(piece, &whole, scope)? {
            whole = Cond::FALSE;
        }
        let mut together = Code::NOTHING;
        if whole != Cond::FALSE {
            let instances = [Instance { body, guard: mask, domain: piece.domain.clone() }];
            together = self.block(&instances, None, &scope.knowing(&whole), &Registers::default())?;
        }
        if whole == Cond::TRUE || scope.spreads.is_empty() {
            return Ok(Code::choose(whole, together, Code::NOTHING));
        }
        Ok(Code::choose(
            whole,
            together,
            self.walk(piece, domain, scope, maskable.filter(|_| inside == Cond::TRUE))?,
        ))
    }

    /// Whether the piece deserves code of its own for where `cond` holds. The odd ends of a pack never do.
    fn is_worth_code(&self, piece: &Piece, cond: &Cond, scope: &Scope) -> Result<bool> {
        if *cond == Cond::FALSE || piece.packs_at.is_some() && scope.ragged {
            return Ok(false);
        }
        let known = scope.known.clone().and(cond.clone());
        for refuted in &scope.refuted {
            if self.facts.implies(&known, refuted)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A loop for each spread but `kept`.
    fn walk(&self, piece: &Piece, domain: &Cond, scope: &Scope, kept: Option<&Spread>) -> Result<Code> {
        let is_walked = |spread: &Spread| kept.is_none_or(|kept| kept.point != spread.point);
        let Some(position) = scope.spreads.iter().position(is_walked) else {
            let domain = self.facts.decide(domain, &scope.known.clone().and(scope.limits()))?;
            let (guard, test) = domain.partition(|part| kept.is_some_and(|kept| part.contains(&kept.point)));
            let instances = [Instance { body: piece.body.clone(), guard, domain: piece.domain.clone() }];
            return Ok(Code::choose(
                test,
                self.block(&instances, None, scope, &Registers::default())?,
                Code::NOTHING,
            ));
        };
        let var = scope.spreads[position].point.clone();
        let limited = Piece {
            domain: piece.domain.clone().and(domain.clone()),
            body: Body::default(),
            rows: piece.rows.clone(),
            packs_at: None,
        };
        let Some(range) = self.range(&var, &[(&limited, Poly::var(var.clone()))], scope)? else {
            return Ok(Code::NOTHING);
        };
        let mut inner = scope.knowing(&range.entry).binding(&var, &range.inside);
        inner.spreads.remove(position);
        let body = self.walk(piece, domain, &inner, kept)?;
        Ok(Code::choose(range.entry, Code::repeat(var, range.first, range.last, 1, body), Code::NOTHING))
    }
}
