//! What the cost of the original depends on, beyond what the model keeps.

use super::evaluate::Evaluator;
use crate::algebra::Var;
use crate::detect::BlockId;
use crate::llvm::Value;
use crate::model::{Scop, Statement, Storage, Touch};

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
}

/// Finds loops such as `a[i][j] -= a[i][k] * x[j]`. LLVM tests for overlap once, for all of the loop around,
/// and over that the column of `a` always lies among the rows.
pub fn mark_scalar_loops(scop: &mut Scop) {
    let is_scalar = |statement: &Statement| {
        let [.., outer, inner] = &Vec::from_iter((0..statement.depth()).map(Var::Iter))[..] else {
            return false;
        };
        let is_rectangular = || {
            statement
                .domain
                .to_cond()
                .is_ok_and(|domain| !domain.any_poly(&|poly| poly.contains(outer) && poly.contains(inner)))
        };
        let steps_down = |touch: &Touch| {
            matches!(scop[touch.place.array].storage, Storage::Memory { .. })
                && touch.place.differs_along(outer)
        };
        let peers = scop.statements.iter().filter(|other| other.loops == statement.loops);
        let (along, fixed): (Vec<_>, Vec<_>) = peers
            .flat_map(|peer| peer.body.touches())
            .filter(steps_down)
            .partition(|touch| touch.place.differs_along(inner));
        let is_stored =
            |load: &Touch| along.iter().any(|store| store.writes && store.place.array == load.place.array);
        fixed.iter().any(is_stored) && is_rectangular()
    };
    let found = Vec::from_iter(scop.statements.iter().map(is_scalar));
    scop.statements
        .iter_mut()
        .zip(found)
        .for_each(|(statement, is_scalar)| statement.as_written.is_scalar = is_scalar);
}
