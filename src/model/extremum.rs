//! Statements that keep a floating-point maximum or minimum in which no NaN can take a number's place.

use super::{
    Binary, Body, Cast, Invariant, Invariants, OpId, OpKind, Operation, Predicate, Scop, StmtId, Storage,
    Touch, Ty,
};

#[derive(Clone, Copy)]
pub struct Extremum {
    pub load: OpId,
    pub store: OpId,
    /// What the old value is compared with.
    pub term: OpId,
    is_maximum: bool,
    /// Whether a term that equals the old value leaves it in place. `fmax` and `fmin` may take either.
    is_strict: bool,
}

impl Extremum {
    /// Whether two zeros of opposite signs can never compete, if these values have no sign.
    pub fn ignores_order(&self, terms_are_unsigned: bool, start_is_unsigned: bool) -> bool {
        match self.is_strict {
            true => terms_are_unsigned || self.is_maximum && start_is_unsigned,
            false => terms_are_unsigned && start_is_unsigned,
        }
    }
}

impl Scop {
    /// Whether the statement keeps one in what the source has as a scalar.
    pub fn has_a_scalar_extremum(&self, id: StmtId) -> bool {
        let mut stores =
            self[id].body.extrema().filter_map(|extremum| self[id].body[extremum.store].access());
        stores.any(|store| {
            matches!(self[store.place.array].storage, Storage::Scalar { .. } | Storage::Temporary)
        })
    }
}

impl Body {
    /// Those whose running value serves nothing else in the body.
    pub fn extrema(&self) -> impl Iterator<Item = Extremum> + '_ {
        self.touches()
            .filter(|touch| touch.writes && touch.ty.is_float())
            .filter_map(|store| self.extremum(store))
    }

    fn extremum(&self, store: Touch) -> Option<Extremum> {
        let own = Vec::from_iter(self.touches().filter(|touch| touch.place.array == store.place.array));
        let [load, _] = own[..] else { return None };
        (!load.writes && !load.guarded && !store.guarded && load.place == store.place).then_some(())?;
        let (old, new) = (load.op, self[store.op].operands[0]);
        let (term, is_maximum, test) = match (self[new].operation()?, &self[new].operands[..]) {
            (Operation::Intrinsic(name @ ("maxnum" | "minnum")), &[a, b]) if a == old || b == old => {
                (if a == old { b } else { a }, *name == "maxnum", new)
            }
            (Operation::Select, &[test, a, b]) if a == old || b == old => {
                let term = if a == old { b } else { a };
                (term, self.takes_greater(test, [term, old], a == term)?, test)
            }
            _ => return None,
        };
        let chain = [old, test, new, store.op];
        let mut outside = self.iter().filter(|(id, _)| !chain.contains(id));
        let is_closed =
            term != old && outside.all(|(_, op)| op.inputs().all(|input| !chain.contains(&input)));
        is_closed.then_some(Extremum { load: old, store: store.op, term, is_maximum, is_strict: test != new })
    }

    /// Whether the term is taken only if it is greater than the old value, or only if it is less.
    fn takes_greater(&self, test: OpId, [term, old]: [OpId; 2], if_true: bool) -> Option<bool> {
        let Operation::Compare(predicate) = self[test].operation()? else { return None };
        let is_greater = match (*predicate, if_true) {
            (Predicate::ORDERED_GREATER, true) | (Predicate::NOT_GREATER, false) => true,
            (Predicate::ORDERED_LESS, true) | (Predicate::NOT_LESS, false) => false,
            _ => return None,
        };
        let operands = &self[test].operands[..];
        (operands == [term, old] || operands == [old, term]).then_some(is_greater == (operands[0] == term))
    }

    /// Whether the value is sure to be a NaN or to have a clear sign bit.
    pub fn is_unsigned(&self, value: OpId, invariants: &Invariants) -> bool {
        let op = &self[value];
        let all = |operands: &[OpId]| operands.iter().all(|operand| self.is_unsigned(*operand, invariants));
        let product = |factors: &[OpId]| factors[0] == factors[1] || all(factors);
        match &op.kind {
            OpKind::Invariant(id) => {
                matches!((invariants.node(*id), op.ty), (Invariant::Constant(bits), Ty::Float | Ty::Double)
                    if bits >> (8 * op.ty.bytes() - 1) == 0)
            }
            OpKind::Apply(operation, _) => match operation {
                Operation::Intrinsic("fabs") | Operation::Cast(Cast::UIToFP) => true,
                Operation::Binary(Binary::FMul) => product(&op.operands),
                Operation::Intrinsic("fmuladd" | "fma") => {
                    product(&op.operands[..2]) && all(&op.operands[2..])
                }
                Operation::Binary(Binary::FAdd | Binary::FDiv)
                | Operation::Cast(Cast::FPExt | Cast::FPTrunc) => all(&op.operands),
                _ => operation.is_square_root() && all(&op.operands),
            },
            _ => false,
        }
    }
}
