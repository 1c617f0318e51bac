//! A function's control flow, one loop at a time, without the edges that lead to failure.
//!
//! An edge into code that can only panic, throw or abort is assumed not taken. Lifting turns that
//! into a run-time check.

use super::instructions::is_allocation;
use crate::llvm::{Analyses, Block, Function, Opcode, Value};
use std::collections::{BTreeSet, HashMap, HashSet};

/// In nodes. Without a limit, each loop with a `return` in it would search the rest of the function.
const LONGEST_SEGMENT: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(usize);

/// A loop, by its header, or with `None` the function outside all loops.
pub type Level = Option<BlockId>;

/// What a level consists of: its own blocks, and whole inner loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Block(BlockId),
    Loop(BlockId),
}

impl Node {
    pub fn entry(self) -> BlockId {
        let (Node::Block(block) | Node::Loop(block)) = self;
        block
    }
}

/// Nodes of one level, in order, that are entered at the first and left only for `exit`.
#[derive(Clone)]
pub struct Segment {
    pub nodes: Vec<Node>,
    pub exit: BlockId,
}

pub struct Graph {
    pub function: Function,
    pub analyses: Analyses,
    blocks: Vec<Block>,
    ids: HashMap<Block, BlockId>,
    successors: Vec<Vec<BlockId>>,
    predecessors: Vec<Vec<BlockId>>,
    levels: Vec<Level>,
    parents: HashMap<BlockId, Level>,
    /// For each loop, the edges that leave it.
    exits: HashMap<BlockId, Vec<(BlockId, BlockId)>>,
    /// Absent for a level with a cycle that is not a loop.
    orders: HashMap<Level, Vec<Node>>,
    positions: HashMap<Node, usize>,
    failures: Vec<bool>,
}

impl std::ops::Index<BlockId> for Graph {
    type Output = Block;
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }
}

/// Everything reachable from `start`, each before its successors unless the edge closes a cycle.
fn reverse_postorder<T: Copy + Eq + std::hash::Hash>(start: T, successors: impl Fn(T) -> Vec<T>) -> Vec<T> {
    let (mut order, mut seen, mut stack) =
        (Vec::new(), HashSet::from([start]), vec![(start, successors(start))]);
    while let Some((node, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(next) if seen.insert(next) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

impl Graph {
    pub fn new(function: Function, analyses: Analyses) -> Self {
        let blocks = reverse_postorder(function.blocks().next().expect("a definition"), Block::successors);
        let ids: HashMap<_, _> =
            blocks.iter().enumerate().map(|(index, block)| (*block, BlockId(index))).collect();
        let levels: Vec<Level> =
            blocks.iter().map(|block| analyses.loop_header(*block).map(|h| ids[&h])).collect();
        let parent =
            |header: &BlockId| (*header, analyses.parent_loop_header(blocks[header.0]).map(|h| ids[&h]));
        let mut graph = Self {
            function,
            analyses,
            parents: levels.iter().flatten().map(parent).collect(),
            successors: blocks
                .iter()
                .map(|block| block.successors().iter().map(|to| ids[to]).collect())
                .collect(),
            predecessors: vec![Vec::new(); blocks.len()],
            exits: HashMap::new(),
            orders: HashMap::new(),
            positions: HashMap::new(),
            failures: Vec::new(),
            blocks,
            ids,
            levels,
        };
        graph.drop_failure_edges();
        graph.exits = graph.find_exits();
        for level in graph.parents.keys().copied().map(Some).chain([None]).collect::<Vec<_>>() {
            graph.sort_level(level);
        }
        graph
    }

    fn find_exits(&self) -> HashMap<BlockId, Vec<(BlockId, BlockId)>> {
        let mut exits: HashMap<_, Vec<_>> = self.parents.keys().map(|header| (*header, Vec::new())).collect();
        for from in self.all_blocks() {
            for &to in self.successors(from) {
                for header in self.loops_around(from).take_while(|header| !self.contains(Some(*header), to)) {
                    exits.entry(header).or_default().push((from, to));
                }
            }
        }
        exits
    }

    fn drop_failure_edges(&mut self) {
        let mut doomed = vec![false; self.blocks.len()];
        for id in self.all_blocks().rev() {
            let next = self.successors(id);
            doomed[id.0] = match self[id].terminator().opcode() {
                Some(Opcode::LLVMRet) => false,
                // Whatever cleans up or catches, a call that cannot return is a failure.
                Some(Opcode::LLVMInvoke) => doomed[next[0].0],
                _ => next.iter().all(|next| doomed[next.0]),
            };
        }
        // In a program that ends by calling `exit`, a loop's own way out looks like a failure.
        let mut kept = HashSet::new();
        for (header, exits) in self.find_exits() {
            if exits.iter().all(|(_, to)| doomed[to.0]) {
                let from_latch = exits.iter().find(|(from, _)| self.successors(*from).contains(&header));
                kept.extend(from_latch.or(exits.iter().find(|(from, _)| *from == header)).copied());
            }
        }
        for from in self.all_blocks() {
            let mut seen = HashSet::new();
            let untaken = self.untaken_edge(from);
            let is_normal = |to: &BlockId| {
                (!doomed[to.0] || kept.contains(&(from, *to))) && untaken != Some(*to) && seen.insert(*to)
            };
            self.successors[from.0].retain(is_normal);
            self.successors[from.0].iter().for_each(|to| self.predecessors[to.0].push(from));
        }
        self.failures = doomed;
        kept.iter().for_each(|(_, to)| self.unmark_failure(*to));
    }

    /// Where a branch on a constant does not lead, or where a failed allocation does.
    fn untaken_edge(&self, from: BlockId) -> Option<BlockId> {
        let (end, &[first, second]) = (self[from].terminator(), self.successors(from)) else { return None };
        if is_allocation(end) {
            return Some(second);
        }
        let test = *end.operands().first().filter(|_| end.is_branch())?;
        let untaken = if test.as_integer()? == 0 { first } else { second };
        let leaves_loop = !self.contains(self.level(from), untaken);
        (first != second && leaves_loop && self[untaken].predecessors().len() > 1).then_some(untaken)
    }

    fn unmark_failure(&mut self, start: BlockId) {
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut self.failures[block.0]) {
                pending.extend(self[block].successors().iter().map(|next| self.ids[next]));
            }
        }
    }

    /// Whether only a failing check leads to the block.
    pub fn is_failure(&self, block: BlockId) -> bool {
        self.failures[block.0]
    }

    /// Whether a loop starts at the block, or after it without a choice.
    pub fn leads_to_loop(&self, block: BlockId) -> bool {
        let next = |from: &BlockId| match *self.successors(*from) {
            [only] if only > *from && self.predecessors(*from).len() == 1 => Some(only),
            _ => None,
        };
        std::iter::successors(Some(block), next).any(|at| self.is_header(at))
    }

    /// The node's place in the order of its level.
    pub fn position(&self, node: Node) -> Option<usize> {
        self.positions.get(&node).copied()
    }

    fn sort_level(&mut self, level: Level) {
        let inner = |node| {
            self.targets(node).into_iter().filter_map(|to| self.node_at(level, to)).collect::<Vec<_>>()
        };
        let order = reverse_postorder(Node::Block(level.unwrap_or(BlockId(0))), inner);
        let positions: HashMap<_, _> =
            order.iter().enumerate().map(|(position, node)| (*node, position)).collect();
        if order.iter().all(|node| inner(*node).iter().all(|next| positions[next] > positions[node])) {
            self.positions.extend(positions);
            self.orders.insert(level, order);
        }
    }

    pub fn all_blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId)
    }

    /// `None` for a block that cannot be reached.
    pub fn id(&self, block: Block) -> Option<BlockId> {
        self.ids.get(&block).copied()
    }

    /// The block of an instruction, unless it cannot be reached.
    pub fn block_of(&self, value: Value) -> Option<BlockId> {
        self.id(value.block()?)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.level(block) == Some(block)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.0]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.0]
    }

    pub fn level(&self, block: BlockId) -> Level {
        self.levels[block.0]
    }

    pub fn parent(&self, header: BlockId) -> Level {
        self.parents[&header]
    }

    /// Headers, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(self.level(block), |header| self.parent(*header))
    }

    pub fn depth(&self, level: Level) -> usize {
        level.map_or(0, |header| self.loops_around(header).count())
    }

    pub fn contains(&self, level: Level, block: BlockId) -> bool {
        level.is_none_or(|header| self.loops_around(block).any(|around| around == header))
    }

    pub fn has_loops(&self) -> bool {
        !self.parents.is_empty()
    }

    pub fn children(&self, level: Level) -> impl Iterator<Item = BlockId> + '_ {
        self.all_blocks().filter(move |block| self.parents.get(block) == Some(&level))
    }

    pub fn exits(&self, header: BlockId) -> &[(BlockId, BlockId)] {
        &self.exits[&header]
    }

    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.predecessors(header).iter().copied().filter(move |from| self.contains(Some(header), *from))
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.analyses.dominates(self[a], self[b])
    }

    /// The level's nodes, each after its predecessors, unless it has a cycle that is not a loop.
    pub fn order(&self, level: Level) -> Option<&[Node]> {
        self.orders.get(&level).map(Vec::as_slice)
    }

    /// The node that an edge to `block` enters, unless the edge leaves or repeats the level.
    pub fn node_at(&self, level: Level, block: BlockId) -> Option<Node> {
        if self.parents.get(&block) == Some(&level) {
            return Some(Node::Loop(block));
        }
        (self.level(block) == level && level != Some(block)).then_some(Node::Block(block))
    }

    /// The edges that leave a node.
    pub fn edges(&self, node: Node) -> Vec<(BlockId, BlockId)> {
        match node {
            Node::Block(block) => self.successors(block).iter().map(|to| (block, *to)).collect(),
            Node::Loop(header) => self.exits(header).to_vec(),
        }
    }

    fn targets(&self, node: Node) -> Vec<BlockId> {
        self.edges(node).into_iter().map(|(_, to)| to).collect()
    }

    pub fn blocks_of(&self, node: Node) -> Vec<BlockId> {
        match (node, self.order(Some(node.entry()))) {
            (Node::Block(block), _) => vec![block],
            (Node::Loop(_), Some(order)) => order.iter().flat_map(|inner| self.blocks_of(*inner)).collect(),
            (Node::Loop(header), None) => {
                self.all_blocks().filter(|block| self.contains(Some(header), *block)).collect()
            }
        }
    }

    /// The smallest segment that starts at `start`.
    pub fn segment(&self, level: Level, start: Node) -> Option<Segment> {
        self.grow(level, Vec::new(), start)
    }

    /// The smallest segment that starts like `segment` and is larger.
    pub fn segment_after(&self, level: Level, segment: &Segment) -> Option<Segment> {
        self.grow(level, segment.nodes.clone(), self.node_at(level, segment.exit)?)
    }

    fn grow(&self, level: Level, mut nodes: Vec<Node>, mut next: Node) -> Option<Segment> {
        let mut inside: HashSet<_> = nodes.iter().flat_map(|node| self.blocks_of(*node)).collect();
        let mut frontier = BTreeSet::new();
        loop {
            inside.extend(self.blocks_of(next));
            let side_entry = !nodes.is_empty()
                && !self.predecessors(next.entry()).iter().all(|from| inside.contains(from));
            if side_entry || self.targets(next).is_empty() || nodes.len() > LONGEST_SEGMENT {
                return None;
            }
            nodes.push(next);
            frontier.remove(&next.entry());
            frontier.extend(self.targets(next));
            if frontier.len() == 1 {
                return Some(Segment { nodes, exit: frontier.pop_first()? });
            }
            next = frontier
                .iter()
                .filter_map(|block| self.node_at(level, *block))
                .min_by_key(|node| self.positions[node])?;
        }
    }
}
