//! The one place that says where a statement gets an operand from.

use super::linear::{Base, Linear};
use super::statements::Lifter;
use crate::detect::BlockId;
use crate::llvm::{Lane, Opcode, Value};
use crate::model::{Invariant, InvariantId, StmtId, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    Constant,
    /// A branch target.
    Block,
    /// Computed again from iterators and parameters.
    Synthesizable,
    /// A load that runs once, before the SCoP.
    Hoisted,
    /// Defined before the SCoP.
    ReadOnly,
    /// Defined in the same statement.
    Intra,
    /// Defined in another statement, and passed through a scalar.
    Inter,
}

pub struct OperandUse {
    pub statement: String,
    pub user: Value,
    pub operand: Value,
    pub kind: UseKind,
}

/// A kind of use, with what it takes to produce the value.
pub enum Source {
    Block,
    Constant(InvariantId),
    Hoisted(InvariantId),
    Parameter(InvariantId),
    Counted(Linear),
    ReadOnly(InvariantId),
    Intra,
    Inter(StmtId),
    /// The model has no type for it.
    Unsupported,
}

impl Source {
    pub fn kind(&self) -> Option<UseKind> {
        Some(match self {
            Source::Block => UseKind::Block,
            Source::Constant(_) => UseKind::Constant,
            Source::Hoisted(_) => UseKind::Hoisted,
            Source::Parameter(_) | Source::Counted(_) => UseKind::Synthesizable,
            Source::ReadOnly(_) => UseKind::ReadOnly,
            Source::Intra => UseKind::Intra,
            Source::Inter(_) => UseKind::Inter,
            Source::Unsupported => return None,
        })
    }
}

impl Lifter<'_, '_> {
    /// A PHI uses its operand in the incoming block. The answer depends on the user's loop, since a
    /// counter is a polynomial after its loop only if the trip count is one.
    pub fn classify(&mut self, lane: Lane, user: StmtId) -> Source {
        let value = lane.value;
        if value.as_block().is_some() {
            return Source::Block;
        }
        let within = |home: Option<&StmtId>| match home {
            Some(home) if *home == user => Source::Intra,
            Some(home) => Source::Inter(*home),
            None => Source::Unsupported,
        };
        let Some(ty) = value.ty().filter(|_| lane.pointee.is_none()) else {
            let is_known = lane.ty().is_some() && !self.evaluator.is_from_outside(value);
            return if is_known { within(self.home.get(&value)) } else { Source::Unsupported };
        };
        let is_countable = matches!(ty, Ty::Int(..=64) | Ty::Pointer);
        let is_load = value.opcode() == Some(Opcode::LLVMLoad);
        let from_outside = self.evaluator.is_from_outside(value);
        let invariant =
            (is_countable || is_load || from_outside).then(|| self.evaluator.invariant(value)).flatten();
        match invariant.filter(|id| self.is_available([*id])) {
            Some(id) if value.is_constant() => return Source::Constant(id),
            Some(id) if is_load && !from_outside => return Source::Hoisted(id),
            Some(id) if is_countable => return Source::Parameter(id),
            Some(id) => return Source::ReadOnly(id),
            None => {}
        }
        if let Some(linear) = self.as_counter(value, self.drafts[user.0].block) {
            return Source::Counted(linear);
        }
        within(self.home.get(&value))
    }

    /// Every operand of every statement, for the printers.
    pub fn operand_uses(&mut self, names: &[String]) -> Vec<OperandUse> {
        let mut uses = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let draft = &self.drafts[index];
            let own = draft.instructions.iter().filter(|user| !user.is_phi() || self.is_selection(**user));
            let of_phis = draft
                .phi_writes
                .iter()
                .flat_map(|(phi, choices)| choices.iter().map(|(_, value)| (phi.value, *value)));
            let pairs: Vec<_> = own
                .flat_map(|user| user.operands().into_iter().map(|operand| (*user, operand)))
                .chain(of_phis)
                .collect();
            for (user, operand) in pairs {
                let kind = self.classify(operand.lane(0), StmtId(index)).kind();
                uses.extend(kind.map(|kind| OperandUse { statement: name.clone(), user, operand, kind }));
            }
        }
        uses
    }

    /// Whether these invariants need no load but those that bounds and addresses need anyway.
    pub fn is_available(&self, ids: impl IntoIterator<Item = InvariantId>) -> bool {
        let invariants = &self.evaluator.invariants;
        let is_plain = |id: &InvariantId| matches!(invariants.node(*id), Invariant::Load { .. });
        invariants.loads_behind(ids).iter().all(|id| is_plain(id) && self.hoisted.contains(id))
    }

    fn as_counter(&mut self, value: Value, user: BlockId) -> Option<Linear> {
        let linear = self.evaluator.value(value, Some(user)).ok()?;
        let base = match linear.base {
            Some(Base::Row(..) | Base::Scratch(_)) => return None,
            Some(Base::Pointer(base)) => Some(base),
            None => None,
        };
        // New assumptions are worth it only to spare a counter from becoming a scalar.
        let is_free = (linear.needs.is_empty() || value.is_phi()) && !linear.poly.has_terms();
        let polys = linear.needs.iter().map(|need| &need.value).chain([&linear.poly]);
        let parameters = polys.flat_map(|poly| InvariantId::among(poly.variables())).chain(base);
        let parameters: Vec<_> = parameters.collect();
        (is_free && self.is_available(parameters)).then_some(linear)
    }
}
