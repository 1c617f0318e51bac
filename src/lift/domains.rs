//! For each block, the set of iterations in which it runs. Loops count from zero in steps of one.

use super::control::Control;
use super::evaluate::Evaluator;
use super::induction::threshold;
use crate::algebra::{Cond, Poly, Var, interval};
use crate::detect::{BlockId, Level, Node, Obstacle, Rejection};
use crate::isl::{self, Context, Set};
use crate::model::{Assumption, Need};
use std::collections::HashMap;

/// The most convex pieces in one domain.
const MAX_PIECES: usize = 12;

pub type Domains = HashMap<BlockId, Set>;

/// A loop's first test runs whatever its bound. With `assume_sizes` that is no case of its own,
/// since sizes are assumed not to be negative; those assumptions are returned too.
pub fn domains(
    evaluator: &Evaluator,
    control: &Control,
    context: &Context,
    assume_sizes: bool,
) -> Result<(Domains, Vec<Assumption>), Rejection> {
    let mut builder =
        DomainBuilder { evaluator, control, domains: Domains::new(), assume_sizes, assumptions: Vec::new() };
    builder.level(evaluator.region.level, &evaluator.region.nodes, Set::new(context, 0, &Cond::TRUE))?;
    Ok((builder.domains, builder.assumptions))
}

/// Of the loop at `depth`, if it is the same each time; and the condition on the other iterators.
pub fn trip_count(evaluator: &Evaluator, domain: &Set, depth: usize) -> isl::Result<Option<(Poly, Cond)>> {
    let iterator = Var::Iter(depth);
    let bounds = interval(&domain.to_cond()?, &iterator);
    let is_plain = bounds.lower == [Poly::default()] && !bounds.rest.contains(&iterator);
    Ok(match &bounds.upper[..] {
        [last] if is_plain && !last.varies() => Some((evaluator.spell_out(last) + 1, bounds.rest)),
        _ => None,
    })
}

struct DomainBuilder<'a> {
    evaluator: &'a Evaluator<'a>,
    control: &'a Control,
    domains: Domains,
    assume_sizes: bool,
    assumptions: Vec<Assumption>,
}

impl DomainBuilder<'_> {
    /// Returns, for each block outside the level that an edge leads to, when that happens.
    fn level(&mut self, level: Level, nodes: &[Node], start: Set) -> Result<Vec<(BlockId, Set)>, Rejection> {
        let graph = self.evaluator.graph;
        let mut arriving = vec![(nodes[0].entry(), start)];
        for &node in nodes {
            let (here, elsewhere): (Vec<_>, _) =
                arriving.into_iter().partition(|(to, _)| *to == node.entry());
            arriving = elsewhere;
            let several = here.len() > 1;
            let Some(mut domain) = here.into_iter().map(|(_, set)| set).reduce(|a, b| a.union(&b)) else {
                continue;
            };
            if several || domain.piece_count()? > 1 {
                domain = domain.simplify();
            }
            // Where all branches have met again, isl does not always find the way back to one piece.
            if several && domain.piece_count()? > 1 {
                let mut earlier = nodes.iter().rev().skip_while(|other| **other != node).skip(1);
                let fork = earlier.find(
                    |other| matches!(other, Node::Block(block) if graph.dominates(*block, node.entry())),
                );
                if let Some(whole) = fork.and_then(|fork| self.domains.get(&fork.entry())) {
                    domain = if whole.is_subset(&domain)? { whole.clone() } else { domain };
                }
            }
            if domain.piece_count()? > MAX_PIECES {
                return Err(Obstacle::Limit("cases in its conditions", MAX_PIECES).into());
            }
            let leaving = match node {
                Node::Loop(header) => self.repeat(header, &domain)?,
                Node::Block(block) => {
                    self.domains.insert(block, domain.clone());
                    let taken =
                        graph.successors(block).iter().filter(|to| self.control.can_take(block, **to));
                    let cond = |to: BlockId| {
                        self.control.edges.get(&(block, to)).filter(|_| self.control.tangle(node).is_none())
                    };
                    taken.map(|to| (*to, domain.such_that(cond(*to).unwrap_or(&Cond::TRUE)))).collect()
                }
            };
            for (to, set) in leaving {
                // Within a tangle every edge carries the same set.
                let repeats = self.control.tangle(node).is_some()
                    && graph.node_at(level, to).is_some_and(|n| self.control.is_conditional(n));
                if !(repeats && arriving.iter().any(|(other, _)| *other == to)) {
                    arriving.push((to, set));
                }
            }
        }
        arriving.retain(|(to, _)| Some(*to) != level || level == self.evaluator.region.level);
        Ok(arriving)
    }

    fn repeat(&mut self, header: BlockId, entering: &Set) -> Result<Vec<(BlockId, Set)>, Rejection> {
        let (graph, depth) = (self.evaluator.graph, entering.dims());
        let (iterator, order) = (Poly::iter(depth), graph.order(Some(header)).ok_or(Obstacle::Irreducible)?);
        let unbounded = entering.resize(depth + 1).such_that(&Cond::le(0, &iterator));
        let exit = self.evaluator.sole_exit(header);
        if let Some(last) = exit.and_then(|edge| threshold(self.control.edges.get(&edge)?, &Var::Iter(depth)))
        {
            let mut runs = Cond::le(&iterator, &last);
            if last.varies() || !self.assume_sizes {
                runs = runs.or(Cond::le(&iterator, 0));
            } else if last.as_constant().is_none_or(|last| last < 0) {
                let need = Need { value: last, low: 0, high: i64::MAX };
                self.assumptions.push(Assumption { need, domain: entering.clone() });
            }
            self.level(Some(header), order, unbounded.such_that(&runs))?;
            return Ok(exit.map(|(_, to)| (to, entering.clone())).into_iter().collect());
        }
        // In general an iteration runs unless an earlier one left the loop.
        let exits = self.level(Some(header), order, unbounded.clone())?;
        let stops =
            exits.iter().map(|(_, set)| set.clone()).reduce(|a, b| a.union(&b)).ok_or(Obstacle::Exit)?;
        let after_stop = stops
            .insert_dims(depth, 1)
            .such_that(&Cond::lt(Poly::iter(depth + 1), &iterator))
            .resize(depth + 1);
        let runs = unbounded.subtract(&after_stop).simplify();
        if !runs.is_bounded_above(depth)? {
            return Err(Obstacle::Exit.at(graph[header].terminator()));
        }
        for block in graph.blocks_of(Node::Loop(header)) {
            if let Some(domain) = self.domains.get_mut(&block) {
                *domain = domain.intersect(&runs.resize(domain.dims())).simplify();
            }
        }
        if exits.iter().all(|(to, _)| *to == exits[0].0) {
            return Ok(vec![(exits[0].0, entering.clone())]);
        }
        Ok(exits.into_iter().map(|(to, set)| (to, set.intersect(&runs).resize(depth).simplify())).collect())
    }
}
