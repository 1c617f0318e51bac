//! The hot loops: finds the stretches of a loop in which the same pieces run in the same lanes.
//!
//! A region is an innermost loop, or a perfect nest that only accumulates.

use super::block::Instance;
use super::bounds::Range;
use super::lanes::{Spread, in_all_lanes, in_some_lane, interior, is_linear_in_lanes, is_wavefront};
use super::nest::{Lowering, Scope};
use super::pieces::{Level, Piece, Role, Tree, point, variable};
use super::promote::Registers;
use super::{Case, Code, For, Pace, Result};
use crate::algebra::{Cond, Poly, Var, interval};
use crate::model::{Body, Touch};
use crate::plan::{Kind, counter};

const MOST_STEADY_CASES: usize = 4;

/// A piece as a region sees it.
pub struct Member<'a> {
    pub piece: &'a Piece,
    /// The body where `interior` holds.
    pub body: Body,
    interior: Cond,
    /// When the piece has an instance in the loops inside the region's own, as far as that is linear.
    reach: Cond,
    /// Whether `reach` is exact.
    pub is_exact: bool,
    /// In an edge case, the lanes that are in use.
    pub mask: Cond,
}

impl Level {
    /// This loop and those that nest perfectly inside it.
    fn chain(&self) -> Vec<&Level> {
        std::iter::successors(Some(self), |level| {
            if let Tree::Loop(inner) = &*level.body { Some(inner) } else { None }
        })
        .collect()
    }

    pub fn is_region(&self) -> bool {
        let chain = self.chain();
        if chain.iter().any(|level| level.parallel || level.follows.is_some())
            || matches!(self.kind, Kind::Tile(_))
            || chain[chain.len() - 1].body.has_loop()
        {
            return false;
        }
        let moves = |poly: &Poly| chain.iter().any(|level| poly.contains(&counter(level.depth)));
        let mut stores = self
            .body
            .pieces()
            .into_iter()
            .flat_map(|piece| piece.body.touches())
            .filter(|touch| touch.writes);
        chain.len() == 1
            || chain.iter().all(|level| level.kind == Kind::POINT)
                && stores.all(|store| !store.place.subscripts.iter().any(moves))
    }
}

/// The loop that is being lowered, and where.
struct Region<'a> {
    level: &'a Level,
    range: &'a Range,
    scope: &'a Scope,
    /// The counters of the loops inside it.
    deeper: Vec<Var>,
}

impl Region<'_> {
    fn var(&self) -> Var {
        counter(self.level.depth)
    }

    fn start(&self) -> Var {
        variable(self.level.depth, Role::Start)
    }

    /// Where one case runs the whole loop, which then needs no scan.
    fn all_by(&self, case: Case) -> Code {
        let Range { first, last, .. } = self.range;
        let once = Code::repeat(self.start(), first.clone(), first.clone(), 1, case.code);
        Code::choose(Cond::le(first, last), once, Code::NOTHING)
    }

    /// Whether the condition changes from one iteration to the next.
    fn moves(&self, part: &Cond) -> bool {
        part.contains(&self.var()) || part.contains(&point(self.level.depth, self.level.kind))
    }

    fn is_deep(&self, part: &Cond) -> bool {
        part.mentions(&|var| self.deeper.contains(var))
    }

    /// Whether the condition holds in one stretch of the loop, and likewise of the lanes.
    fn is_linear(&self, part: &Cond) -> bool {
        let spreads = &self.scope.spreads;
        is_linear_in_lanes(part, spreads)
            && !interval(&in_all_lanes(part, spreads), &self.var()).rest.contains(&self.var())
    }
}

impl Lowering<'_> {
    pub fn region(&self, level: &Level, range: &Range, scope: &Scope) -> Result<Code> {
        let deeper = level.chain()[1..].iter().map(|inner| counter(inner.depth)).collect();
        let region = Region { level, range, scope, deeper };
        let mut members = level
            .body
            .pieces()
            .into_iter()
            .map(|piece| self.member(piece, &region))
            .collect::<Result<Vec<_>>>()?;
        members.retain(|member| member.reach != Cond::FALSE);
        let unroll = if let Kind::Point { unroll } = level.kind { unroll } else { 1 };
        let (mut cases, mut covered, mut refuted) = (Vec::new(), Vec::new(), Vec::new());
        for seed in 0..members.len() {
            if covered.contains(&seed) || cases.len() == MOST_STEADY_CASES {
                continue;
            }
            let Some((active, cond)) = self.stretch(&region, &members, seed, false)? else { continue };
            covered.extend(&active);
            let case = self.case(&region, &members, &active, &cond, unroll, false)?;
            if cond == Cond::TRUE && unroll == 1 {
                return Ok(region.all_by(case));
            }
            cases.push(case);
            refuted.extend((unroll == 1).then_some(cond));
        }
        let mut is_complete = false;
        if self.deserves_an_edge(&region, &members, unroll) {
            let mut stretches = (0..members.len()).map(|seed| self.stretch(&region, &members, seed, true));
            if let Some((active, cond)) = stretches.find_map(Result::transpose).transpose()? {
                let case = self.case(&region, &members, &active, &cond, 1, true)?;
                is_complete = cond == Cond::TRUE;
                if is_complete && cases.is_empty() {
                    return Ok(region.all_by(case));
                }
                cases.push(case);
            }
        }
        if !is_complete {
            let (start, step) = (Poly::var(region.start()), level.kind.width());
            let body = self.tree(&level.body, &Scope { ragged: true, refuted, ..scope.clone() })?;
            let code = Code::repeat(region.var(), start.clone(), start.clone(), step, body);
            cases.push(Case { cond: Cond::TRUE, code, next: start + step as i128 });
        }
        Ok(Code::Scan { var: region.start(), first: range.first.clone(), last: range.last.clone(), cases })
    }

    /// Whether the loop is faster under masks than as ragged code, and by enough to matter.
    fn deserves_an_edge(&self, region: &Region, members: &[Member], unroll: usize) -> bool {
        let (spreads, kind) = (&region.scope.spreads, region.level.kind);
        let own = spreads.iter().find(|spread| kind.has_lanes() && spread.depth == region.level.depth);
        let gains_nothing = |member: &Member| {
            let is_slow = |own: &Spread| own.lanes > 1 && !self.masks_well(&member.body, own);
            is_wavefront(&member.body, spreads)
                || own.is_some_and(|own| member.piece.packs_at.is_some() || is_slow(own))
        };
        let has_masks = !spreads.is_empty() && members.iter().any(|member| member.mask != Cond::TRUE);
        (unroll > 1 || has_masks) && !members.iter().any(gains_nothing)
    }

    fn member<'a>(&self, piece: &'a Piece, region: &Region) -> Result<Member<'a>> {
        let scope = region.scope;
        // What is shown about overlap in the interior would not hold at the borders.
        let is_written = |array| region.level.body.pieces().iter().any(|other| other.body.writes_to(array));
        let is_bent =
            |subscript: &Poly| scope.spreads.iter().any(|spread| subscript.slope(&spread.point).is_none());
        let is_clamped =
            |touch: Touch| touch.place.subscripts.iter().any(is_bent) && is_written(touch.place.array);
        let (body, interior) =
            interior(&piece.body, if piece.body.touches().any(is_clamped) { &[] } else { &scope.spreads });
        let reach = self.project(&piece.domain, &|var| !region.deeper.contains(var))?;
        let (reach, odd) = self
            .facts
            .decide(&reach, &scope.known.clone().and(scope.limits()))?
            .partition(|part| region.is_linear(part));
        // Elimination is exact while no inequality ties two of the inner counters together or scales one.
        let is_plain = |part: &Cond| match part {
            Cond::AtLeastZero(poly) if !poly.has_terms() => {
                region.deeper.iter().map(|var| poly.coefficient(var).abs()).sum::<i128>() <= 1
            }
            _ => !region.is_deep(part),
        };
        let is_exact = odd == Cond::TRUE && piece.domain.conjuncts().iter().all(is_plain);
        let (_, mask) = reach.partition(|part| region.moves(part));
        Ok(Member { piece, body, interior, reach, is_exact, mask })
    }

    /// The pieces that run together with `seed`, and the condition under which just those run, in
    /// all lanes or, at an edge, in those of their masks.
    fn stretch(
        &self,
        region: &Region,
        members: &[Member],
        seed: usize,
        at_edge: bool,
    ) -> Result<Option<(Vec<usize>, Cond)>> {
        let (scope, var) = (region.scope, region.var());
        let required = |member: &Member| {
            let (reach, _) = member.reach.partition(|part| !at_edge || region.moves(part));
            let (interior, _) = member.interior.partition(|part| !region.is_deep(part));
            in_all_lanes(&reach.and(interior), &scope.spreads)
        };
        let next = Poly::var(var.clone()) + region.level.kind.width() as i128;
        let lasts = |cond: &Cond| {
            let twice = if region.level.kind.has_lanes() { Cond::TRUE } else { cond.replace(&var, &next) };
            self.facts.is_possible(&Cond::all([scope.known.clone(), cond.clone(), twice]))
        };
        let (mut active, mut cond) = (vec![seed], required(&members[seed]));
        if !lasts(&cond)? || interval(&cond, &var).rest.contains(&var) {
            return Ok(None);
        }
        for (index, member) in members.iter().enumerate().filter(|(index, _)| *index != seed) {
            let joined = cond.clone().and(required(member));
            if lasts(&joined)? && !interval(&joined, &var).rest.contains(&var) {
                active.push(index);
                cond = joined;
            }
        }
        for (_, member) in members.iter().enumerate().filter(|(index, _)| !active.contains(index)) {
            let runs = in_some_lane(&member.reach, &scope.spreads);
            if self.facts.is_possible(&Cond::all([scope.known.clone(), cond.clone(), runs.clone()]))? {
                let mut escapes = runs.conjuncts().iter().map(|part| cond.clone().and(!part.clone()));
                let found = escapes
                    .find_map(|escape| lasts(&escape).map(|lasts| lasts.then_some(escape)).transpose());
                let Some(escape) = found.transpose()? else { return Ok(None) };
                cond = escape;
            }
        }
        active.sort_unstable();
        Ok(Some((active, self.facts.simplify(&cond, &scope.known)?)))
    }

    fn case(
        &self,
        region: &Region,
        members: &[Member],
        active: &[usize],
        cond: &Cond,
        unroll: usize,
        at_edge: bool,
    ) -> Result<Case> {
        let (var, start) = (region.var(), Poly::var(region.start()));
        let step = region.level.kind.width() * unroll;
        let last = interval(cond, &var).upper.into_iter().fold(region.range.last.clone(), Poly::least)
            - (unroll as i128 - 1);
        let members: Vec<_> = active.iter().map(|index| &members[*index]).collect();
        let scope = region.scope.knowing(cond);
        let run = |scope: &Scope| self.through(region, &members, scope, &last, (unroll, at_edge));
        let code = if at_edge {
            self.in_narrow_parts(&members, region.level.depth, &scope, run)?
        } else {
            run(&scope)?
        };
        let mut cond = cond.replace(&var, &start);
        if unroll > 1 {
            cond = cond.and(Cond::le(&start, &last));
        }
        let next = &start + ((last - &start).floor_div(step as i128) + 1) * step as i128;
        Ok(Case { cond, code, next })
    }

    /// The loop from where the scan has got to up to `last`, with its registers.
    fn through(
        &self,
        region: &Region,
        members: &[&Member],
        scope: &Scope,
        last: &Poly,
        (unroll, at_edge): (usize, bool),
    ) -> Result<Code> {
        let (var, start) = (region.var(), Poly::var(region.start()));
        let step = region.level.kind.width() * unroll;
        let varying: Vec<_> = region
            .deeper
            .iter()
            .cloned()
            .chain([var.clone(), point(region.level.depth, region.level.kind)])
            .collect();
        let mut registers = self.promote(members, &varying, scope, at_edge)?;
        if region.deeper.is_empty() && !region.level.kind.has_lanes() {
            registers.counter = Some(var.clone());
            if !at_edge {
                registers.carried = self.carried(members, &var, unroll, scope);
            }
        }
        let inner = self.inside(&region.level.body, region, members, scope, &registers, (unroll, at_edge))?;
        let pace = if scope.spreads.is_empty() && unroll == 1 { Pace::Open } else { Pace::Steady };
        let own = For {
            var: var.clone(),
            first: start.clone(),
            last: last.clone(),
            step: step as i128,
            pace,
            parallel: false,
            follows: None,
            body: inner.into(),
        };
        Ok(Code::Block(vec![
            self.fill(&registers, scope)?,
            Code::repeat(
                var.clone(),
                start.clone(),
                start.clone(),
                1,
                self.start_carrying(&registers.carried, scope)?,
            ),
            Code::For(own),
            self.drain(&registers, scope)?,
        ]))
    }

    /// The loops inside the region's own, and the pieces.
    fn inside(
        &self,
        tree: &Tree,
        region: &Region,
        members: &[&Member],
        scope: &Scope,
        registers: &Registers,
        form: (usize, bool),
    ) -> Result<Code> {
        if let Tree::Loop(level) = tree {
            let pieces: Vec<_> =
                members.iter().map(|member| (member.piece, Poly::var(counter(level.depth)))).collect();
            let Some(range) = self.range(&counter(level.depth), &pieces, scope)? else {
                return Ok(Code::NOTHING);
            };
            let body =
                self.inside(&level.body, region, members, &scope.entering(level, &range), registers, form)?;
            return Ok(Code::choose(range.entry.clone(), level.repeat(&range, body), Code::NOTHING));
        }
        let (unroll, at_edge) = form;
        let (mut plain, mut guarded, mut conds) = (Vec::new(), Vec::new(), Vec::new());
        for member in members {
            let (deep_interior, _) = member.interior.partition(|part| region.is_deep(part));
            let known = Cond::all([scope.known.clone(), scope.limits(), member.reach.clone()]);
            let rest = self.facts.decide(&member.piece.domain, &known)?;
            let mask = if at_edge { member.mask.clone() } else { Cond::TRUE };
            let domain = member.piece.domain.clone();
            let body = if deep_interior == Cond::TRUE { &member.body } else { &member.piece.body };
            guarded.push(Instance {
                body: body.clone(),
                guard: mask.clone().and(rest.clone()),
                domain: domain.clone(),
            });
            plain.push(Instance { body: member.body.clone(), guard: mask, domain });
            conds.push(rest.and(deep_interior));
        }
        let unrolled = (unroll > 1).then(|| (region.var(), unroll));
        let everywhere = Cond::all(conds);
        let copies = (0..unroll as i128)
            .map(|copy| everywhere.replace(&region.var(), &(Poly::var(region.var()) + copy)));
        let whole = self.facts.decide(&in_all_lanes(&Cond::all(copies), &scope.spreads), &scope.known)?;
        let block = |instances: &[Instance], is_reached: bool| match is_reached {
            true => self.block(instances, unrolled.clone(), scope, registers),
            false => Ok(Code::NOTHING),
        };
        Ok(Code::choose(
            whole.clone(),
            block(&plain, whole != Cond::FALSE)?,
            block(&guarded, whole != Cond::TRUE)?,
        ))
    }
}
