//! What the cost of the original depends on, beyond what the model keeps.

use super::evaluate::Evaluator;
use crate::algebra::Var;
use crate::detect::{BlockId, Node};
use crate::llvm::{Opcode, Value};
use crate::model::{Scop, Statement, Storage, Touch};

/// Of one loop's loads, and of its stores, that LLVM is asked about.
const MOST_ACCESSES: usize = 8;

impl Evaluator<'_> {
    /// How many divisions by a variable in each iteration of the block's loop have become polynomials.
    pub fn absorbed_divisions(&self, block: BlockId) -> usize {
        let (graph, Some(level)) = (self.graph, self.depth(block).checked_sub(1)) else { return 0 };
        let is_absorbed = |instruction: &Value| {
            let moves = matches!(self.known.get(instruction), Some(Ok(value)) if value.poly.contains(&Var::Iter(level)));
            moves
                && instruction.operation().is_some_and(|(operation, operands)| {
                    operation.is_integer_division() && operands[1].as_integer().is_none()
                })
        };
        let own = self.region.blocks.iter().filter(|other| graph.level(**other) == graph.level(block));
        own.flat_map(|other| graph[*other].instructions()).filter(is_absorbed).count()
    }

    /// Whether, in the nearest loop around the block that stores, LLVM must allow for a store to hit
    /// another array that is read.
    pub fn may_overlap(&self, block: BlockId) -> bool {
        let graph = self.graph;
        let all = |header: BlockId, opcode: Opcode| {
            let instructions =
                graph.blocks_of(Node::Loop(header)).into_iter().flat_map(|each| graph[each].instructions());
            Vec::from_iter(instructions.filter(|each| each.opcode() == Some(opcode)).take(MOST_ACCESSES))
        };
        let mut loops = graph
            .loops_around(block)
            .take(self.depth(block))
            .map(|header| (header, all(header, Opcode::LLVMStore)));
        let Some((header, stores)) = loops.find(|(_, stores)| !stores.is_empty()) else { return false };
        let hits = |store: &Value, load: Value| {
            store.operand(1).underlying_object() != load.operand(0).underlying_object()
                && graph.analyses.may_modify(*store, load)
        };
        all(header, Opcode::LLVMLoad).into_iter().any(|load| stores.iter().any(|store| hits(store, load)))
    }
}

/// Finds what LLVM's doubts about overlap do to the innermost loops.
pub fn mark_slow_loops(scop: &mut Scop) {
    let found =
        Vec::from_iter(scop.statements.iter().map(|each| (is_scalar(scop, each), reloads_a_sum(scop, each))));
    for (statement, marks) in scop.statements.iter_mut().zip(found) {
        (statement.as_written.is_scalar, statement.as_written.reloads_a_sum) = marks;
    }
}

/// The accesses to the program's memory in the statement's innermost loop.
fn touches_beside<'a>(scop: &'a Scop, statement: &'a Statement) -> impl Iterator<Item = Touch<'a>> {
    let peers = scop.statements.iter().filter(|other| other.loops == statement.loops);
    peers
        .flat_map(|peer| peer.body.touches())
        .filter(|touch| matches!(scop[touch.place.array].storage, Storage::Memory { .. }))
}

/// As in `a[i][j] -= a[i][k] * x[j]`. LLVM tests for overlap once, for all of the loop around, and over
/// that the column of `a` always lies among the rows.
fn is_scalar(scop: &Scop, statement: &Statement) -> bool {
    let [.., outer, inner] = &Vec::from_iter((0..statement.depth()).map(Var::Iter))[..] else {
        return false;
    };
    let is_rectangular = || {
        let domain = statement.domain.to_cond();
        domain.is_ok_and(|domain| !domain.any_poly(&|poly| poly.contains(outer) && poly.contains(inner)))
    };
    let (along, fixed): (Vec<_>, Vec<_>) = touches_beside(scop, statement)
        .filter(|touch| touch.place.differs_along(outer))
        .partition(|touch| touch.place.differs_along(inner));
    let is_stored =
        |load: &Touch| along.iter().any(|store| store.writes && store.place.array == load.place.array);
    fixed.iter().any(is_stored) && is_rectangular()
}

/// As in `x[j] += a[i][j] * p[i]; y[i] += a[i][j] * q[j];`.
fn reloads_a_sum(scop: &Scop, statement: &Statement) -> bool {
    let Some(inner) = statement.depth().checked_sub(1).map(Var::Iter) else { return false };
    let stores = Vec::from_iter(touches_beside(scop, statement).filter(|touch| touch.writes));
    let is_at_risk = |sum: &Touch| {
        !sum.place.differs_along(&inner) && stores.iter().any(|other| other.place.array != sum.place.array)
    };
    statement.as_written.may_overlap && stores.iter().any(is_at_risk)
}
