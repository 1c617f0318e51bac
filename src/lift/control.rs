//! Sorts a region's branches into affine ones, checks that must pass, and those that depend on data.

use super::Failure;
use super::evaluate::Evaluator;
use super::linear::{Evaluated, Needs, Opaque};
use crate::algebra::Cond;
use crate::detect::{BlockId, Node, Obstacle, Segment};
use crate::model::InvariantId;
use std::collections::{HashMap, HashSet};

/// Nodes around a data-dependent branch. They share one domain, and guards stand in for their branches.
pub struct Tangle {
    pub segment: Segment,
}

#[derive(Default)]
pub struct Control {
    /// The blocks that can run, in order.
    pub blocks: Vec<BlockId>,
    /// For each edge of an affine branch, when it is taken.
    pub edges: HashMap<(BlockId, BlockId), Cond>,
    /// What must hold whenever the block runs.
    pub needs: Vec<(BlockId, Needs)>,
    /// Conditions whose failure leads to a panic.
    pub checks: Vec<(BlockId, Cond)>,
    tangles: Vec<Tangle>,
    tangle_of: HashMap<Node, usize>,
}

impl Control {
    pub fn new(evaluator: &mut Evaluator) -> Result<Self, Failure> {
        let (graph, region) = (evaluator.graph, evaluator.region);
        let mut control = Self::default();
        // Bounds come first, since they tell which parameters are sizes.
        for (from, to) in region.headers(graph).flat_map(|header| graph.exits(header)) {
            let _ = evaluator.edge_condition(*from, *to);
        }
        let mut reached = HashSet::from([region.entry()]);
        for &block in &region.blocks {
            if !reached.contains(&block) {
                continue;
            }
            control.blocks.push(block);
            let (successors, end) = (graph.successors(block), graph[block].terminator());
            if let [only] = *successors {
                let (cond, needs) = evaluator
                    .edge_condition(block, only)
                    .map_err(|o| Failure::new(o, Obstacle::Check.at(end)))?;
                control.needs.push((block, needs));
                control.checks.push((block, cond));
                control.edges.insert((block, only), Cond::TRUE);
            } else if let Err(opaque) = control.affine_branch(evaluator, block)
                && (opaque.wish.is_some() || control.entangle(evaluator, block).is_none())
            {
                return Err(Failure::new(opaque, Obstacle::Exit.at(end)));
            }
            reached.extend(successors.iter().filter(|to| control.can_take(block, **to)));
        }
        Ok(control)
    }

    pub fn can_take(&self, from: BlockId, to: BlockId) -> bool {
        self.blocks.contains(&from) && self.edges.get(&(from, to)) != Some(&Cond::FALSE)
    }

    fn affine_branch(&mut self, evaluator: &mut Evaluator, block: BlockId) -> Evaluated<()> {
        let graph = evaluator.graph;
        let exits = graph.successors(block).iter().any(|to| !graph.contains(graph.level(block), *to));
        let (mut edges, mut all_needs) = (Vec::new(), Needs::new());
        for &to in graph.successors(block) {
            let (cond, needs) = evaluator.edge_condition(block, to)?;
            let cond = cond.map(&mut |poly| evaluator.name_invariant_parts(poly));
            if !cond.is_affine() {
                return Err(if exits { Opaque::default() } else { evaluator.unit_stride_wish(&cond) });
            }
            // Only a loop bound is worth betting on that all rows are equally long.
            let is_on_lengths = InvariantId::among(cond.variables()).any(|id| evaluator.is_row_length(id));
            if is_on_lengths && !exits && !graph.successors(block).iter().any(|to| graph.leads_to_loop(*to)) {
                return Err(Opaque::default());
            }
            edges.push(((block, to), cond));
            all_needs.extend(needs);
        }
        // A switch may have failing cases beside its normal ones.
        if graph[block]
            .successors()
            .iter()
            .any(|to| graph.id(*to).is_none_or(|to| !graph.successors(block).contains(&to)))
        {
            self.checks.push((block, Cond::any(edges.iter().map(|(_, cond)| cond.clone()))));
        }
        self.edges.extend(edges);
        self.needs.push((block, all_needs));
        Ok(())
    }

    /// Finds the smallest segment that holds all of the block's branches.
    fn entangle(&mut self, evaluator: &Evaluator, block: BlockId) -> Option<()> {
        let (graph, node, level) = (evaluator.graph, Node::Block(block), evaluator.graph.level(block));
        // Only a switch's failing case that is plainly unreachable can go unchecked.
        let is_harmless = |to: &crate::llvm::Block| {
            graph.id(*to).is_some_and(|to| graph.successors(block).contains(&to))
                || to.instructions().count() == 1 && to.terminator().operands().is_empty()
        };
        graph[block].successors().iter().all(is_harmless).then_some(())?;
        if self.tangle_of.contains_key(&node) {
            return Some(());
        }
        let starts = graph.order(level)?.iter().rev().skip_while(|other| **other != node);
        let segment = starts
            .filter(|start| evaluator.is_inside(start.entry()) && graph.dominates(start.entry(), block))
            .find_map(|start| {
                let mut larger =
                    std::iter::successors(graph.segment(level, *start), |s| graph.segment_after(level, s));
                larger.find(|segment| segment.nodes.contains(&node))
            })?;
        let has_one_exit = |node: &Node| matches!(node, Node::Block(_)) || graph.edges(*node).len() == 1;
        segment.nodes.iter().all(has_one_exit).then_some(())?;
        self.tangle_of.extend(segment.nodes.iter().map(|node| (*node, self.tangles.len())));
        self.tangles.push(Tangle { segment });
        Some(())
    }

    pub fn tangle(&self, node: Node) -> Option<&Tangle> {
        self.tangle_of.get(&node).map(|index| &self.tangles[*index])
    }

    /// Whether `node` is in a tangle, past its start.
    pub fn is_conditional(&self, node: Node) -> bool {
        self.tangle(node).is_some_and(|tangle| tangle.segment.nodes[0] != node)
    }

    /// The block as a node, and then each loop around it.
    pub fn nodes_around<'a>(evaluator: &'a Evaluator, block: BlockId) -> impl Iterator<Item = Node> + 'a {
        let loops = evaluator.graph.loops_around(block).take(evaluator.depth(block)).map(Node::Loop);
        std::iter::once(Node::Block(block)).chain(loops)
    }

    pub fn is_guarded(&self, evaluator: &Evaluator, block: BlockId) -> bool {
        Self::nodes_around(evaluator, block).any(|node| self.is_conditional(node))
    }
}
