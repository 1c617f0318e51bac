//! PHIs as polynomials: counters, bumped pointers, and the values they have after their loop.

use super::evaluate::Evaluator;
use super::linear::{Base, Evaluated, Linear, Needs, Opaque, ensure, or_opaque};
use crate::algebra::{Cond, Poly, Var, interval};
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
        if self.graph.is_header(here) {
            return self.induction(phi, here);
        }
        match self.incoming(phi, |_| true)[..] {
            [(_, only)] => self.value(only, Some(here)),
            _ => self.join(phi, here),
        }
    }

    /// The one value that a header PHI gets from inside its loop, or from outside.
    pub fn only_incoming(&self, phi: Value, header: BlockId, from_inside: bool) -> Option<Value> {
        let edges = self.incoming(phi, |from| self.graph.contains(Some(header), from) == from_inside);
        edges.first().map(|edge| edge.1).filter(|value| edges.iter().all(|edge| edge.1 == *value))
    }

    /// A header PHI that each iteration advances by one amount, or that trails another value.
    fn induction(&mut self, phi: Value, header: BlockId) -> Evaluated<Linear> {
        let next = or_opaque(self.only_incoming(phi, header, true))?;
        let start = match self.only_incoming(phi, header, false) {
            Some(start) => self.value(start, Some(header))?,
            None if header == self.region.entry() => {
                let entering = self.input(phi, or_opaque(phi.ty())?);
                self.of_invariant(entering)
            }
            None => return Err(Opaque::default()),
        };
        let depth = self.depth(header) - 1;
        let (iterator, current) = (Var::Iter(depth), Var::Dim(self.journal.len()));
        let is_local =
            |var: &Var| matches!(var, Var::Dim(_)) || matches!(var, Var::Iter(inner) if *inner >= depth);
        let facts = self.facts_on_repeating(header, Some(phi));
        // Exactness is proved by induction: assume it, and weaken it until an iteration preserves it.
        let mut assumed =
            Linear { base: start.base.clone(), poly: Poly::var(current.clone()), ..Linear::default() };
        (assumed.signed, assumed.unsigned) = (start.signed, start.unsigned);
        let after = loop {
            let after =
                self.supposing(Some((phi, assumed.clone())), &facts, |this| this.value(next, Some(header)))?;
            if (!assumed.signed || after.signed) && (!assumed.unsigned || after.unsigned) {
                break after;
            }
            assumed.signed &= after.signed;
            assumed.unsigned &= after.unsigned;
        };
        let (local, steady): (Needs, Needs) =
            after.needs.iter().cloned().partition(|need| need.value.mentions(&is_local));
        if !local.is_empty() && !self.carried.contains(&phi) {
            self.carried.push(phi);
        }
        ensure(!matches!(&after.base, Some(Base::Row(_, row)) if row.mentions(&is_local)))?;
        if !after.poly.mentions(&|var| matches!(var, Var::Dim(_))) {
            let poly = after.poly.replace(&iterator, &(Poly::iter(depth) - 1));
            let previous = Linear { poly, needs: steady, ..after };
            return self.trailing(phi, depth, start, previous);
        }
        let next_after = |value: i128| after.poly.replace(&current, &value.into()).as_constant();
        let first = start.poly.as_constant().filter(|_| start.base.is_none() && after.base.is_none());
        if let Some((first, second)) =
            first.zip(first.and_then(next_after)).filter(|(a, b)| a != b && next_after(*b) == Some(*a))
        {
            let poly = (Poly::iter(depth) - Poly::iter(depth).floor_div(2) * 2) * (second - first) + first;
            return self.term(Linear { needs: steady, ..assumed }.and_needs(&start.needs).with_poly(poly));
        }
        let step = Linear { poly: &after.poly - &assumed.poly, needs: steady, ..Linear::default() };
        ensure(!step.poly.mentions(&is_local) && after.base == start.base)?;
        let mut value = start.plus(&Linear::default().with_poly(Poly::iter(depth)).times(&step)?)?;
        (value.signed, value.unsigned) = (assumed.signed, assumed.unsigned);
        Ok(value)
    }

    /// `start` in the first iteration, and `previous` in the others.
    fn trailing(&mut self, phi: Value, depth: usize, start: Linear, previous: Linear) -> Evaluated<Linear> {
        if start.base == previous.base
            && previous.poly.replace(&Var::Iter(depth), &Poly::default()) == start.poly
        {
            return Ok(Linear { poly: previous.poly.clone(), ..previous.plus(&start)? });
        }
        self.choice(phi, Cond::le(Poly::iter(depth), 0), start, previous)
    }

    /// The needs of the steps of counters, each with a block in which they must hold.
    pub fn carried_needs(&mut self) -> Option<Vec<(BlockId, Needs)>> {
        let (graph, mut found, mut done) = (self.graph, Vec::new(), 0);
        while let Some(&phi) = self.carried.get(done) {
            done += 1;
            let header = self.home(phi)?;
            let Ok(value) = self.own_value(phi) else { continue };
            let (next, facts) =
                (self.only_incoming(phi, header, true)?, self.facts_on_repeating(header, Some(phi)));
            let after =
                self.supposing(Some((phi, value)), &facts, |this| this.value(next, Some(header))).ok()?;
            // A latch in an inner loop runs for the same iterations of this one.
            found.extend(graph.latches(header).map(|latch| (latch, after.needs.clone())));
        }
        Some(found)
    }

    /// Evaluates with a stand-in for a PHI and with some conditions settled, and forgets whatever
    /// was derived meanwhile.
    pub fn supposing<T>(
        &mut self,
        stand_in: Option<(Value, Linear)>,
        facts: &[(Value, bool)],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (mark, settled) = (self.journal.len(), self.settled.len());
        let shadowed = stand_in.and_then(|(phi, value)| {
            self.journal.push(phi);
            Some((phi, self.known.insert(phi, Ok(value))?))
        });
        self.settled.extend(facts);
        let result = work(self);
        self.settled.truncate(settled);
        for value in self.journal.split_off(mark) {
            self.known.remove(&value);
        }
        self.known.extend(shadowed);
        result
    }

    /// The only edge that leaves the loop, if every iteration reaches its source.
    pub fn sole_exit(&self, header: BlockId) -> Option<(BlockId, BlockId)> {
        let &[(from, to)] = self.graph.exits(header) else { return None };
        self.runs_each_iteration(header, from).then_some((from, to))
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
