//! PHIs as polynomials: counters, bumped pointers, and the values they have after their loop.

use super::evaluate::{bits, Evaluator};
use super::linear::{or_opaque, Evaluated, Linear, Opaque};
use crate::algebra::{interval, Cond, Poly, Var};
use crate::detect::BlockId;
use crate::llvm::Value;

impl Evaluator<'_> {
    /// The PHI's operands on the edges that can be taken, and whose source passes `keep`.
    pub fn incoming(&self, phi: Value, keep: impl Fn(BlockId) -> bool) -> Vec<(BlockId, Value)> {
        let mut edges = Vec::new();
        for (block, value) in phi.incoming() {
            edges.extend(
                self.graph
                    .id(block)
                    .map(|id| (id, value))
                    .filter(|edge| keep(edge.0) && !edges.contains(edge)),
            );
        }
        edges
    }

    pub fn phi(&mut self, phi: Value, here: BlockId) -> Evaluated<Linear> {
        if self.graph.level(here) == Some(here) {
            return self.induction(phi, here);
        }
        match self.incoming(phi, |_| true)[..] {
            [(_, only)] => self.value(only, Some(here)),
            [first, second] => self.join(phi, here, first, second),
            _ => Err(Opaque::default()),
        }
    }

    /// The end of an `if` whose condition is affine.
    fn join(
        &mut self,
        phi: Value,
        here: BlockId,
        first: (BlockId, Value),
        second: (BlockId, Value),
    ) -> Evaluated<Linear> {
        let graph = self.graph;
        let forks =
            self.region.blocks.iter().rev().copied().filter(|block| graph.level(*block) == graph.level(here));
        let fork = or_opaque(forks.clone().find(|block| *block != here && graph.dominates(*block, here)))?;
        let arm_of = |from: BlockId| {
            let leads = |arm: &BlockId| match *arm == here {
                true => from == fork,
                false => {
                    graph.dominates(*arm, from)
                        && graph.predecessors(*arm).iter().all(|p| *p == fork || graph.dominates(*arm, *p))
                }
            };
            or_opaque(graph.successors(fork).iter().copied().find(leads))
        };
        let (arm, other_arm) = (arm_of(first.0)?, arm_of(second.0)?);
        or_opaque((arm != other_arm).then_some(()))?;
        let (cond, needs) = self.edge_condition(fork, arm)?;
        let (a, b) = (self.value(first.1, Some(here))?, self.value(second.1, Some(here))?);
        // Around a rotated loop, an invariant test skips it. Assume that the loop runs.
        let skips = [arm, other_arm].iter().position(|arm| *arm == here);
        let has_loop = |header: BlockId| {
            graph.dominates(fork, header)
                && [first.0, second.0].iter().any(|end| graph.dominates(header, *end))
        };
        if let Some(skipping) =
            skips.filter(|_| !cond.mentions(&Var::varies) && self.region.headers(graph).any(has_loop))
        {
            let (runs, mut value) = if skipping == 0 { (!cond, b) } else { (cond, a) };
            value.require(Poly::select(runs, 1.into(), 0.into()), 1, 1);
            return Ok(value.and_needs(&needs));
        }
        Ok(self.choice(cond, a, b, bits(phi)?)?.and_needs(&needs))
    }

    /// A header PHI that each iteration advances by one amount.
    fn induction(&mut self, phi: Value, header: BlockId) -> Evaluated<Linear> {
        let graph = self.graph;
        let only = |edges: Vec<(BlockId, Value)>| {
            or_opaque(
                edges.first().map(|edge| edge.1).filter(|value| edges.iter().all(|edge| edge.1 == *value)),
            )
        };
        let next = only(self.incoming(phi, |from| graph.contains(Some(header), from)))?;
        let start = match only(self.incoming(phi, |from| !graph.contains(Some(header), from))) {
            Ok(start) => self.value(start, Some(header))?,
            Err(_) if header == self.region.entry() && phi.ty() != Some(crate::model::Ty::Pointer) => {
                let entering = self.input(phi, or_opaque(phi.ty())?);
                self.parameter(entering)
            }
            Err(failure) => return Err(failure),
        };
        let depth = self.depth(header) - 1;
        let current = Var::Dim(self.journal.len());
        let is_local =
            |var: &Var| matches!(var, Var::Dim(_)) || matches!(var, Var::Iter(inner) if *inner >= depth);
        // Exactness is proved by induction: assume it, and weaken it until an iteration preserves it.
        let mut assumed =
            Linear { base: start.base.clone(), poly: Poly::var(current.clone()), ..Linear::default() };
        (assumed.signed, assumed.unsigned) = (start.signed, start.unsigned);
        loop {
            let after = self.supposing(phi, assumed.clone(), |this| this.value(next, Some(header)))?;
            if (assumed.signed && !after.signed) || (assumed.unsigned && !after.unsigned) {
                assumed.signed &= after.signed;
                assumed.unsigned &= after.unsigned;
                continue;
            }
            let step = Linear { poly: &after.poly - &assumed.poly, needs: after.needs, ..Linear::default() };
            let is_steady = !step.poly.mentions(&is_local)
                && !step.needs.iter().any(|need| need.value.mentions(&is_local));
            or_opaque((is_steady && after.base == start.base).then_some(()))?;
            let mut value = start.plus(&Linear::default().with_poly(Poly::iter(depth)).times(&step)?)?;
            (value.signed, value.unsigned) = (assumed.signed, assumed.unsigned);
            return Ok(value);
        }
    }

    /// Evaluates with a stand-in for `phi`, and forgets whatever was derived from it.
    fn supposing<T>(&mut self, phi: Value, stand_in: Linear, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.journal.len();
        self.known.insert(phi, Ok(stand_in));
        self.journal.push(phi);
        let result = work(self);
        for value in self.journal.split_off(mark) {
            self.known.remove(&value);
        }
        result
    }

    /// The only edge that leaves the loop, if every iteration reaches its source.
    pub fn sole_exit(&self, header: BlockId) -> Option<(BlockId, BlockId)> {
        let &[(from, to)] = self.graph.exits(header) else { return None };
        let always = self.graph.level(from) == Some(header)
            && self.graph.latches(header).all(|l| self.graph.dominates(from, l));
        always.then_some((from, to))
    }

    /// The iteration in which the loop is left.
    pub fn last_iteration(&mut self, header: BlockId) -> Evaluated<Linear> {
        let (from, to) = or_opaque(self.sole_exit(header))?;
        let (cond, needs) = self.edge_condition(from, to)?;
        let iterator = Var::Iter(self.depth(header) - 1);
        let first_exit = or_opaque(threshold(&cond, &iterator))?;
        // Needs on the loop's own iterator are assumed where the exit is tested.
        let needs = needs
            .into_iter()
            .filter(|need| !need.value.mentions(&|var| *var == iterator || matches!(var, Var::Dim(_))));
        let mut last = Linear { needs: needs.collect(), ..Linear::default() };
        if first_exit.varies() {
            return Ok(last.with_poly(first_exit.greatest(0.into())));
        }
        last.require(first_exit.clone(), 0, i64::MAX);
        Ok(last.with_poly(first_exit))
    }
}

/// The value of `iterator` from which on `cond` holds, if it has that form.
pub fn threshold(cond: &Cond, iterator: &Var) -> Option<Poly> {
    let bounds = interval(cond, iterator);
    bounds.first().filter(|_| bounds.upper.is_empty() && bounds.rest == Cond::TRUE)
}
