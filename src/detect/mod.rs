//! Finds the single-entry, single-exit regions of a function that could be SCoPs.
//!
//! Only control flow and kinds of instruction are looked at here. Whether bounds and subscripts are
//! affine is for the caller's `attempt` to find out; where it fails, smaller regions are tried.

mod graph;
mod instructions;
mod rejection;

pub use graph::{BlockId, Graph, Level, Node, Segment};
pub use instructions::{Effect, call_behind_verdict, effect_of, is_version_call, requested_bytes};
pub use rejection::{Obstacle, Rejection};

use crate::llvm::{Block, Opcode, Value};
use std::collections::HashSet;

/// The deepest nest that is modelled.
pub const MAX_DEPTH: usize = 10;
/// The most instructions in one region.
pub const MAX_INSTRUCTIONS: usize = 3000;
/// How many blocks, branches and loops two nests may span if they are to be fused.
const MOST_SEGMENTS: usize = 8;
/// On the loops of a nest that has an optimized version, followed by how the name of that begins.
pub const FALLBACK_MARK: &str = "polytile.fallback.";
/// On generated functions, which are never optimized again.
pub const GENERATED: &str = "polytile-generated";

#[derive(Clone)]
pub struct Region {
    /// The loop that the region lies in.
    pub level: Level,
    pub nodes: Vec<Node>,
    /// Loops are contiguous, and a block comes after all its predecessors but latches.
    pub blocks: Vec<BlockId>,
    /// The first block after the region.
    pub exit: BlockId,
    pub extent: Extent,
}

impl Region {
    fn new(graph: &Graph, level: Level, segment: Segment, extent: Extent) -> Self {
        let blocks = segment.nodes.iter().flat_map(|node| graph.blocks_of(*node)).collect();
        Self { level, nodes: segment.nodes, blocks, exit: segment.exit, extent }
    }

    /// From the start of this region to the end of a later one, if that is a region too.
    pub fn up_to(&self, last: &Region, graph: &Graph) -> Option<Region> {
        let first = graph.segment(self.level, self.nodes[0]).filter(|_| self.level == last.level);
        let segments = std::iter::successors(first, |segment| graph.segment_after(self.level, segment));
        let segment = segments.take(MOST_SEGMENTS).find(|segment| segment.exit == last.exit)?;
        Some(Self::new(graph, self.level, segment, self.extent)).filter(|region| region.screen(graph).is_ok())
    }

    pub fn entry(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn instructions<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> + 'a {
        self.blocks.iter().flat_map(|block| graph[*block].instructions())
    }

    pub fn headers<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = BlockId> + 'a {
        self.blocks.iter().copied().filter(|block| graph.is_header(*block))
    }

    /// How deeply its own loops nest.
    pub fn depth(&self, graph: &Graph) -> usize {
        self.headers(graph)
            .map(|header| graph.depth(Some(header)) - graph.depth(self.level))
            .max()
            .unwrap_or(0)
    }

    /// Where remarks about the region point: at its first loop.
    pub fn anchor(&self, graph: &Graph) -> Block {
        graph[self.headers(graph).next().unwrap_or(self.entry())]
    }

    /// `%entry---%exit`, as Polly names a region.
    pub fn name(&self, graph: &Graph) -> String {
        format!("{}---{}", graph[self.entry()].as_value().label(), graph[self.exit].as_value().label())
    }

    fn screen(&self, graph: &Graph) -> Result<(), Rejection> {
        if self.depth(graph) > MAX_DEPTH {
            return Err(Obstacle::Limit("loops in depth", MAX_DEPTH).into());
        }
        if self.instructions(graph).nth(MAX_INSTRUCTIONS).is_some() {
            return Err(Obstacle::Limit("instructions", MAX_INSTRUCTIONS).into());
        }
        for header in self.headers(graph) {
            graph.order(Some(header)).ok_or(Obstacle::Irreducible)?;
        }
        for instruction in self.instructions(graph) {
            // A container that grows frees what it held before.
            let is_older = |pointer: Value| {
                matches!(pointer.underlying_object().opcode(), None | Some(Opcode::LLVMLoad))
            };
            if effect_of(instruction)? == Effect::Release && is_older(instruction.operand(0)) {
                return Err(Obstacle::Allocation.at(instruction));
            }
        }
        let rejoins = |block: &Block| {
            graph.id(*block).is_some_and(|id| graph.dominates(self.entry(), id) && !self.blocks.contains(&id))
        };
        if matches!(self.nodes[0], Node::Loop(_)) && graph[self.entry()].predecessors().iter().any(rejoins) {
            return Err(Obstacle::Instruction("a catch block").into());
        }
        let is_plain = |block: Block| {
            instructions::is_plain_branch(block.terminator())
                || block.terminator().opcode() == Some(Opcode::LLVMInvoke)
                    && block.successors()[0] == graph[self.entry()]
        };
        if !graph[self.entry()].predecessors().into_iter().all(is_plain) {
            return Err(Obstacle::Instruction("a computed jump or an exception that leads into it").into());
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// As large as possible, with the code between and around loops.
    Maximal,
    /// One outermost loop each, so that each has its own decision and its own fallback.
    Nest,
}

pub struct Finding<T> {
    pub region: Region,
    pub outcome: Result<T, Rejection>,
}

/// The regions on which `attempt` succeeds, which do not overlap, and the larger ones
/// that were rejected on the way there. Each comes before those that it dominates.
pub fn find<T>(
    graph: &Graph,
    extent: Extent,
    attempt: &mut dyn FnMut(&Region) -> Result<T, Rejection>,
) -> Vec<Finding<T>> {
    let mut search = Search { graph, extent, attempt, findings: Vec::new() };
    search.level(None);
    search.findings
}

struct Search<'a, T> {
    graph: &'a Graph,
    extent: Extent,
    attempt: &'a mut dyn FnMut(&Region) -> Result<T, Rejection>,
    findings: Vec<Finding<T>>,
}

impl<T> Search<'_, T> {
    fn level(&mut self, level: Level) {
        let Some(order) = self.graph.order(level) else {
            return self
                .graph
                .children(level)
                .for_each(|header| self.nest_without_region(level, header, Obstacle::Irreducible));
        };
        let mut taken = HashSet::new();
        // The first node is the function's entry or the loop's header, which stays outside.
        for &node in &order[1..] {
            if taken.contains(&node) {
                continue;
            }
            match (self.largest_from(level, node), node) {
                (Some(finding @ Finding { outcome: Ok(_), .. }), _) => {
                    taken.extend(finding.region.nodes.iter().copied());
                    self.findings.push(finding);
                }
                (Some(finding), Node::Loop(header)) => {
                    self.descend(finding, header);
                }
                (None, Node::Loop(header)) => self.nest_without_region(level, header, Obstacle::SeveralExits),
                (_, Node::Block(_)) => {}
            }
        }
    }

    fn nest_without_region(&mut self, level: Level, header: BlockId, obstacle: Obstacle) {
        let region = Region::new(
            self.graph,
            level,
            Segment { nodes: vec![Node::Loop(header)], exit: header },
            self.extent,
        );
        self.descend(Finding { region, outcome: Err(obstacle.into()) }, header);
    }

    /// Searches a rejected loop. An obstacle is reported once, for the outermost nest that it stops.
    fn descend(&mut self, rejected: Finding<T>, header: BlockId) {
        let (start, reason) = (self.findings.len(), rejected.outcome.as_ref().err().cloned());
        self.level(Some(header));
        let mut inner = self.findings.split_off(start);
        inner.retain(|finding| {
            self.extent == Extent::Maximal || finding.outcome.as_ref().err() != reason.as_ref()
        });
        self.findings.push(rejected);
        self.findings.extend(inner);
    }

    fn try_segment(&mut self, level: Level, segment: Segment) -> Finding<T> {
        let region = Region::new(self.graph, level, segment, self.extent);
        let outcome = region.screen(self.graph).and_then(|()| (self.attempt)(&region));
        Finding { region, outcome }
    }

    fn largest_from(&mut self, level: Level, start: Node) -> Option<Finding<T>> {
        if self.extent == Extent::Nest && matches!(start, Node::Block(_)) {
            return None;
        }
        let has_loop = |segment: &Segment| segment.nodes.iter().any(|node| matches!(node, Node::Loop(_)));
        let mut candidates = vec![self.graph.segment(level, start)?];
        while let (Extent::Maximal, Some(last)) = (self.extent, candidates.last()) {
            let Some(next) = self.graph.segment_after(level, last) else { break };
            if Region::new(self.graph, level, next.clone(), self.extent).screen(self.graph).is_err() {
                break;
            }
            candidates.push(next);
        }
        let has_fork = |segment: &Segment| segment.nodes.iter().any(|node| self.graph.edges(*node).len() > 1);
        // A function without loops has nothing to gain, but its branches can still be inspected.
        let is_loop_free = !self.graph.has_loops();
        candidates.retain(|segment| has_loop(segment) || is_loop_free && has_fork(segment));
        // The largest first, since it nearly always works; otherwise grow from the smallest.
        let mut best = self.try_segment(level, candidates.pop()?);
        if best.outcome.is_err() {
            for (position, segment) in candidates.into_iter().enumerate() {
                let finding = self.try_segment(level, segment);
                let failed = finding.outcome.is_err();
                if !failed || position == 0 {
                    best = finding;
                }
                if failed {
                    break;
                }
            }
        }
        Some(best)
    }
}
