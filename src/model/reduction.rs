//! Statements of the form `x = x + term`, whose instances may run in any order.

use super::{ArrayId, Binary, Body, OpId, OpKind, Operation, Scop, StmtId, Touch};

/// An operator that is associative and commutative: exactly, or by leave of fast-math flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction(pub Operation);

impl Reduction {
    pub fn symbol(&self) -> &'static str {
        match self.0 {
            Operation::Binary(Binary::Add | Binary::FAdd) => "+",
            Operation::Binary(Binary::Mul | Binary::FMul) => "*",
            Operation::Binary(Binary::And) => "&",
            Operation::Binary(Binary::Or) => "|",
            Operation::Binary(Binary::Xor) => "^",
            Operation::Intrinsic(name) => name,
            _ => unreachable!("not a reduction operator"),
        }
    }
}

impl Body {
    /// The operator, the load and the store, if the body's one store to `array` accumulates.
    fn accumulation(&self, array: ArrayId) -> Option<(Reduction, OpId, OpId)> {
        let mut stores = self.touches().filter(|touch| touch.writes && touch.place.array == array);
        let store = stores.next().filter(|store| !store.guarded && stores.next().is_none())?;
        let is_load = |touch: &Touch| !touch.writes && touch.place == store.place && touch.ty == store.ty;
        let load = self.touches().find(is_load)?.op;
        // The old value must flow through a chain of one operator into the store, and nowhere else.
        let (mut value, mut operator) = (load, None);
        loop {
            let mut users = self.iter().flat_map(|(id, op)| op.inputs().map(move |input| (id, input)));
            let (user, _) = users.find(|(_, input)| *input == value)?;
            if users.any(|(_, input)| input == value) {
                return None;
            }
            if user == store.op {
                return Some((Reduction(operator?), load, store.op));
            }
            let step = self.combining_operator(user, value)?;
            if *operator.get_or_insert(step.clone()) != step {
                return None;
            }
            value = user;
        }
    }

    fn combining_operator(&self, id: OpId, partial: OpId) -> Option<Operation> {
        use Binary::*;
        let OpKind::Apply(operation, flags) = &self[id].kind else { return None };
        let position = self[id].operands.iter().position(|operand| *operand == partial)?;
        match (operation, position) {
            (Operation::Binary(Add | Mul | And | Or | Xor), _) => Some(operation.clone()),
            (Operation::Intrinsic("smin" | "smax" | "umin" | "umax"), _) => Some(operation.clone()),
            (Operation::Binary(Sub), 0) => Some(Operation::Binary(Add)),
            _ if !flags.allows_reassociation() => None,
            (Operation::Binary(FAdd | FMul), _) => Some(operation.clone()),
            (Operation::Binary(FSub), 0) | (Operation::Intrinsic("fmuladd"), 2) => {
                Some(Operation::Binary(FAdd))
            }
            _ => None,
        }
    }
}

impl Scop {
    /// The operator, if `touch` is the load or the store of an accumulation. Accumulators that cover
    /// several elements do not count: they may overlap in part, and then carries depend on the order.
    pub fn reduction_at(&self, id: StmtId, touch: Touch) -> Option<Reduction> {
        let (reduction, load, store) = self[id].body.accumulation(touch.place.array)?;
        let is_one_element = self[touch.place.array].span(touch.ty) == 1;
        (is_one_element && [load, store].contains(&touch.op)).then_some(reduction)
    }
}
