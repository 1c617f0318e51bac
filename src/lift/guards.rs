//! Data-dependent branches, as guards on operations and selections for PHIs.

use super::bodies::{Cursor, Translated};
use super::control::Control;
use super::statements::Lifter;
use crate::detect::{BlockId, Node, Obstacle};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::{Binary, OpId, Operation, Predicate, Ty};

impl Lifter<'_, '_> {
    /// The value that arrives at the PHI `at.cause` along whichever of these edges is taken.
    pub fn selection(&mut self, at: Cursor, phi: Lane, choices: &[(BlockId, Value)]) -> Translated<OpId> {
        let to = self.evaluator.graph.block_of(at.cause).expect("a reachable PHI");
        let (&(source, last), others) = choices.split_last().ok_or(Obstacle::Type)?;
        let mut merged = self.arriving(at, phi.of(last), source)?;
        for (from, value) in others {
            let node = self.tangled_source(*from, to).expect("only a tangle has several edges to one PHI");
            let value = self.arriving(at, phi.of(*value), *from)?;
            let ty = self.drafts[at.statement.0].body[value].ty;
            merged = match self.edge_taken(at, node, to)? {
                Some(taken) => self.apply(at, Operation::Select, ty, vec![taken, value, merged]),
                None => value,
            };
        }
        Ok(merged)
    }

    fn arriving(&mut self, at: Cursor, lane: Lane, from: BlockId) -> Translated<OpId> {
        let guard = if self.is_candidate(lane) { self.reached(at, Node::Block(from))? } else { None };
        self.lane_or_candidate(at, lane, guard)
    }

    /// Whether the block of `at.cause` runs; `None` if it always does.
    pub fn guard(&mut self, at: Cursor) -> Translated<Option<OpId>> {
        let block = self.evaluator.home(at.cause).expect("an instruction of the region");
        self.reached(at, Node::Block(block))
    }

    fn reached(&mut self, at: Cursor, node: Node) -> Translated<Option<OpId>> {
        if let Some(known) = self.drafts[at.statement.0].reaches.get(&node) {
            return Ok(*known);
        }
        let (graph, to) = (self.evaluator.graph, node.entry());
        let result = if self.control.is_conditional(node) {
            let peers =
                self.control.tangle(node).map(|tangle| tangle.segment.nodes.clone()).unwrap_or_default();
            let leads_here = |peer: &Node| {
                graph.edges(*peer).iter().any(|edge| edge.1 == to && self.control.can_take(edge.0, to))
            };
            let sources: Vec<_> =
                peers.into_iter().take_while(|peer| *peer != node).filter(leads_here).collect();
            let edges = sources
                .into_iter()
                .map(|peer| self.edge_taken(at, peer, to))
                .collect::<Translated<Option<Vec<_>>>>()?;
            edges.and_then(|edges| {
                edges
                    .into_iter()
                    .reduce(|a, b| self.apply(at, Operation::Binary(Binary::Or), Ty::BOOL, vec![a, b]))
            })
        } else {
            let around = Control::nodes_around(self.evaluator, to).skip_while(|other| *other != node).nth(1);
            around.map(|outer| self.reached(at, outer)).transpose()?.flatten()
        };
        self.drafts[at.statement.0].reaches.insert(node, result);
        Ok(result)
    }

    fn edge_taken(&mut self, at: Cursor, from: Node, to: BlockId) -> Translated<Option<OpId>> {
        let (graph, reached) = (self.evaluator.graph, self.reached(at, from)?);
        let Node::Block(from) = from else { return Ok(reached) };
        if graph.successors(from).len() == 1 {
            return Ok(reached);
        }
        let (end, targets) = (graph[from].terminator(), graph[from].successors());
        let (mut test, is_first) = (self.operand(at, end.operand(0))?, targets[0] == graph[to]);
        let mut negate = !is_first;
        if end.opcode() == Some(Opcode::LLVMSwitch) {
            let (selector, mut any) = (test, self.constant(at, 0, Ty::BOOL));
            for index in (1..targets.len()).filter(|index| (targets[*index] == graph[to]) != is_first) {
                let label = self.operand(at, graph[from].case_value(index))?;
                let matches =
                    self.apply(at, Operation::Compare(Predicate::EQ), Ty::BOOL, vec![selector, label]);
                any = self.apply(at, Operation::Binary(Binary::Or), Ty::BOOL, vec![any, matches]);
            }
            (test, negate) = (any, is_first);
        }
        if negate {
            let one = self.constant(at, 1, Ty::BOOL);
            test = self.apply(at, Operation::Binary(Binary::Xor), Ty::BOOL, vec![test, one]);
        }
        // A selection, since the test is arbitrary where its block does not run.
        let never = self.constant(at, 0, Ty::BOOL);
        Ok(Some(
            reached.map_or(test, |reached| {
                self.apply(at, Operation::Select, Ty::BOOL, vec![reached, test, never])
            }),
        ))
    }
}
