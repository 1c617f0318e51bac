//! Cuts a region into statements, one for each block or tangle.

use super::arrays::FlatArray;
use super::control::Control;
use super::evaluate::Evaluator;
use super::linear::{Base, Linear};
use super::memory::Memory;
use crate::algebra::Poly;
use crate::detect::{BlockId, Extent, Node, Obstacle, Rejection};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::{Array, ArrayId, Body, InvariantId, MemoryKind, OpId, StmtId};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A statement in the making.
pub struct Draft {
    /// A block with the statement's domain and loops.
    pub block: BlockId,
    /// For a tangle, the block after it.
    pub until: Option<BlockId>,
    pub instructions: Vec<Value>,
    /// For a `memset`, a `memcpy` or an array assignment, the trip counts of the loops that it becomes.
    pub repeats: Vec<Poly>,
    /// Each PHI that the statement gives an operand, with the edges and values to choose from.
    pub phi_writes: Vec<(Lane, Vec<(BlockId, Value)>)>,
    pub body: Body,
    pub values: HashMap<Lane, OpId>,
    pub reaches: HashMap<Node, Option<OpId>>,
}

/// The arrays so far, which all phases of a region share.
#[derive(Default)]
pub struct Declared {
    /// Each with the position of the instruction that it belongs to.
    pub arrays: Vec<(Array, usize)>,
    pub flat_arrays: Vec<FlatArray>,
    pub scalars: HashMap<(Lane, MemoryKind), ArrayId>,
    /// The position of each array assignment, and the number of loops around it.
    pub assignments: Vec<(usize, usize)>,
}

pub struct Lifter<'a, 'b> {
    pub evaluator: &'b mut Evaluator<'a>,
    pub control: &'b mut Control,
    pub memory: &'b Memory,
    pub declared: &'b mut Declared,
    /// The loads behind bounds, addresses and swaps.
    pub hoisted: BTreeSet<InvariantId>,
    pub drafts: Vec<Draft>,
    pub home: HashMap<Value, StmtId>,
    /// The first and the last statement of each block.
    pub extent: HashMap<BlockId, (StmtId, StmtId)>,
    /// For a loop in a tangle, the statement after it.
    followers: HashMap<BlockId, StmtId>,
    pub position: HashMap<Value, usize>,
    pub needed: HashSet<Lane>,
    /// The instructions that are used after the region, and the PHIs that merge its results.
    pub outputs: Vec<Value>,
    /// The outputs that no statement needs to write.
    pub foreseen: HashMap<Value, InvariantId>,
}

fn parameters(linear: &Linear) -> Vec<InvariantId> {
    let (base, row) = match &linear.base {
        Some(Base::Pointer(base)) => (Some(*base), None),
        Some(Base::Row(field, row)) => (Some(field.table), Some(row)),
        Some(Base::Scratch(_)) | None => (None, None),
    };
    let polys = linear.needs.iter().map(|need| &need.value).chain([&linear.poly]).chain(row);
    polys.flat_map(|poly| InvariantId::among(poly.variables())).chain(base).collect()
}

impl<'a, 'b> Lifter<'a, 'b> {
    pub fn new(
        evaluator: &'b mut Evaluator<'a>,
        control: &'b mut Control,
        memory: &'b Memory,
        declared: &'b mut Declared,
    ) -> Self {
        let conds = control.edges.values().chain(control.checks.iter().map(|(_, cond)| cond));
        let roots = conds
            .flat_map(|cond| InvariantId::among(cond.variables()))
            .chain(memory.addresses.values().flat_map(parameters))
            .chain(evaluator.rotations.loads.iter().map(|(id, _)| *id));
        let hoisted = evaluator.invariants.loads_behind(roots);
        let position = evaluator
            .region
            .instructions(evaluator.graph)
            .enumerate()
            .map(|(index, value)| (value, index))
            .collect();
        let mut lifter = Self {
            evaluator,
            control,
            memory,
            hoisted,
            position,
            drafts: Vec::new(),
            home: HashMap::new(),
            extent: HashMap::new(),
            followers: HashMap::new(),
            needed: HashSet::new(),
            declared,
            outputs: Vec::new(),
            foreseen: HashMap::new(),
        };
        lifter.cut(&lifter.evaluator.region.nodes);
        lifter
    }

    fn start(&mut self, block: BlockId, until: Option<BlockId>) -> StmtId {
        self.drafts.push(Draft {
            block,
            until,
            instructions: Vec::new(),
            repeats: Vec::new(),
            phi_writes: Vec::new(),
            body: Body::default(),
            values: HashMap::new(),
            reaches: HashMap::new(),
        });
        self.last()
    }

    fn last(&self) -> StmtId {
        StmtId(self.drafts.len() - 1)
    }

    fn cut(&mut self, nodes: &[Node]) {
        let graph = self.evaluator.graph;
        for &node in nodes {
            if !self.control.blocks.contains(&node.entry()) {
                continue;
            }
            let until = self.control.tangle(node).map(|tangle| tangle.segment.exit);
            match node {
                Node::Loop(header) => {
                    self.cut(graph.order(Some(header)).unwrap_or_default());
                    let peers = self.control.tangle(node).map_or(&[][..], |tangle| &tangle.segment.nodes);
                    let is_live_block = |peer: &&Node| matches!(peer, Node::Block(block) if self.control.blocks.contains(block));
                    if let Some(peer) = peers.iter().find(is_live_block) {
                        let follower = self.start(peer.entry(), until);
                        self.followers.insert(header, follower);
                    }
                }
                Node::Block(block) => {
                    let first = if self.control.is_conditional(node) {
                        self.last()
                    } else if self.follows_check(block) {
                        self.drafts.last_mut().expect("the check's statement").until = until;
                        self.last()
                    } else {
                        self.start(block, until)
                    };
                    for instruction in graph[block].instructions() {
                        let is_loop = self.evaluator.becomes_a_loop(instruction);
                        let home = if is_loop { self.start(block, None) } else { self.last() };
                        self.home.insert(instruction, home);
                        self.drafts[home.0].instructions.push(instruction);
                        if is_loop {
                            self.start(block, until);
                        }
                    }
                    self.extent.insert(block, (first, self.last()));
                }
            }
        }
    }

    /// Whether only a check that is assumed to pass separates the block from the last statement.
    fn follows_check(&self, block: BlockId) -> bool {
        let graph = self.evaluator.graph;
        let &[before] = graph.predecessors(block) else { return false };
        self.evaluator.region.extent == Extent::Nest
            && self.extent.get(&before).is_some_and(|extent| extent.1 == self.last())
            && graph.successors(before).len() == 1
            && self.control.tangle(Node::Block(before)).is_none()
            && graph[block].phis().next().is_none()
    }

    /// The node of a tangle that the edge leaves, if it does leave one.
    pub fn tangled_source(&self, from: BlockId, to: BlockId) -> Option<Node> {
        let graph = self.evaluator.graph;
        let is_left = |node: &Node| matches!(node, Node::Block(_)) || !graph.contains(Some(node.entry()), to);
        Control::nodes_around(self.evaluator, from)
            .take_while(is_left)
            .filter(|node| self.control.tangle(*node).is_some())
            .last()
    }

    /// The statement that hands a PHI of `to` its operand from `from`. All edges of a tangle into one
    /// block have the same one, so that the PHI is written once.
    fn phi_writer(&self, from: BlockId, to: BlockId) -> StmtId {
        let Some(tangle) = self.tangled_source(from, to).and_then(|node| self.control.tangle(node)) else {
            return self.extent[&from].1;
        };
        let before = tangle
            .segment
            .nodes
            .iter()
            .take_while(|node| node.entry() != to || **node == tangle.segment.nodes[0]);
        let end = |node: &Node| match node {
            Node::Block(block) => self.extent.get(block).map(|extent| extent.1),
            Node::Loop(header) => self.followers.get(header).copied(),
        };
        before.filter_map(end).max().expect("the edge's source is live")
    }

    /// Whether the PHI merges branches inside a tangle, and so becomes a selection.
    pub fn is_selection(&self, phi: Value) -> bool {
        self.evaluator.home(phi).is_some_and(|block| self.control.is_conditional(Node::Block(block)))
    }

    /// The number of an unnamed block takes a walk over the function, so only readers get it.
    pub fn statement_names(&self, with_numbers: bool) -> Vec<String> {
        let graph = self.evaluator.graph;
        let name = |block: BlockId| match graph[block].as_value().name() {
            name if name.is_empty() => with_numbers.then(|| graph[block].as_value().label().split_off(1)),
            name => Some(name),
        };
        let full_name = |draft: &Draft| match draft.until {
            Some(exit) => Some(format!("{}__TO__{}", name(draft.block)?, name(exit)?)),
            None => name(draft.block),
        };
        self.drafts.iter().map(|draft| full_name(draft).unwrap_or_default()).collect()
    }

    /// The operands that come from the region along edges that can be taken.
    pub fn live_incoming(&self, phi: Value) -> Vec<(BlockId, Value)> {
        let to = self.evaluator.graph.block_of(phi).expect("a reachable PHI");
        self.evaluator.incoming(phi, |from| self.control.can_take(from, to))
    }

    /// Returns each operand, with the statement that writes it.
    pub fn plan_phi_writes(&mut self, phi: Lane) -> Vec<(Lane, StmtId)> {
        let to = self.evaluator.graph.block_of(phi.value).expect("a reachable PHI");
        let mut uses = Vec::new();
        for (from, value) in self.live_incoming(phi.value) {
            let writer = self.phi_writer(from, to);
            let writes = &mut self.drafts[writer.0].phi_writes;
            match writes.iter_mut().find(|(other, _)| *other == phi) {
                Some((_, choices)) => choices.push((from, value)),
                None => writes.push((phi, vec![(from, value)])),
            }
            uses.push((phi.of(value), writer));
        }
        uses
    }
}

pub fn unsupported(instruction: Value) -> Rejection {
    match instruction.opcode() {
        Some(Opcode::LLVMCall) => {
            Obstacle::Call(instruction.callee().map(|callee| callee.name()).unwrap_or_default())
        }
        _ => Obstacle::Type,
    }
    .at(instruction)
}
