//! Values that depend on an affine condition: selections, and PHIs where branches meet.

use super::evaluate::{Evaluator, bits};
use super::linear::{Base, Evaluated, Linear, Opaque, ensure, or_opaque};
use crate::algebra::{Cond, Poly, Var, divide};
use crate::detect::{BlockId, Node};
use crate::llvm::{Opcode, Value};
use crate::model::InvariantId;
use std::collections::{BTreeSet, HashMap};

/// What a PHI will be, for control that is at some node before it.
#[derive(Clone)]
struct Outcome {
    value: Linear,
    passes_loop: bool,
}

/// `None` for a node from which control cannot get to the PHI in the same iteration.
type Outcomes = HashMap<Node, Option<Outcome>>;

impl Evaluator<'_> {
    /// `result` is the instruction that chooses.
    pub fn choice(
        &mut self,
        result: Value,
        cond: Cond,
        then: Linear,
        otherwise: Linear,
    ) -> Evaluated<Linear> {
        if let Some(holds) = self.phase.decides(&cond) {
            return Ok(if holds { then } else { otherwise });
        }
        let is_fixed = !cond.mentions(&Var::varies);
        // A container that is empty has no allocation, and is assumed not to be empty.
        match [&then, &otherwise].map(|arm| matches!(arm.base, Some(Base::Scratch(_)))) {
            [true, false] if is_fixed => return Ok(then.assuming(cond)),
            [false, true] if is_fixed => return Ok(otherwise.assuming(!cond)),
            _ => {}
        }
        let varies = !is_fixed || then.poly.varies() || otherwise.poly.varies();
        ensure(then.base == otherwise.base && (varies || self.invariant(result).is_none()))?;
        let width = bits(result)?;
        let [then, otherwise] = [then, otherwise].map(|x| match (&x.base, x.poly.as_constant()) {
            (None, Some(_)) => x.exactly_signed(width),
            _ => x,
        });
        let (then, otherwise) = (then.only_where(&cond), otherwise.only_where(&!cond.clone()));
        let both = Linear { poly: Poly::default(), ..then.clone().plus(&otherwise)? };
        // `n == 1 ? 4 : 4*n` is no choice at all.
        for (special, general) in [(cond.clone(), &otherwise), (!cond.clone(), &then)] {
            if zero_of(&special).is_some_and(|zero| divide(&(&then.poly - &otherwise.poly), zero).1.is_zero())
            {
                return Ok(Linear { poly: general.poly.clone(), ..both });
            }
        }
        let whole = Poly::select(cond.clone(), then.poly.clone(), otherwise.poly.clone());
        let failure = match self.term(Linear { poly: whole, ..both.clone() }) {
            Ok(affine) => return Ok(affine),
            Err(failure) => failure,
        };
        if let Some(holds) = is_fixed.then(|| expected(&cond)).flatten() {
            return Ok(if holds { then.assuming(cond) } else { otherwise.assuming(!cond) });
        }
        // Each dimension chooses its own subscript, so that the strides stay outside the choice.
        let (a, b) = (then.poly.by_invariant_factor(), otherwise.poly.by_invariant_factor());
        let strides: BTreeSet<_> =
            a.iter().chain(&b).filter(|(_, part)| part.varies()).map(|(s, _)| s).collect();
        let (mut poly, mut rests) = (Poly::default(), [then.poly, otherwise.poly]);
        let mut parts = Vec::new();
        for stride in strides.into_iter().filter(|stride| !stride.is_empty()) {
            let subscripts = [&a, &b].map(|groups| groups.get(stride).cloned().unwrap_or_default());
            let stride = Poly::monomial(stride.clone(), 1);
            rests = [0, 1].map(|arm| &rests[arm] - &subscripts[arm] * &stride);
            parts.push((stride, subscripts));
        }
        for (stride, [then, otherwise]) in parts.into_iter().chain([(Poly::constant(1), rests)]) {
            let subscript = self.name_invariant_parts(&Poly::select(cond.clone(), then, otherwise));
            subscript.is_affine().then_some(()).ok_or(failure.clone())?;
            poly = poly + subscript * stride;
        }
        Linear { poly, ..both }.bounded()
    }

    /// A PHI of a block that is no loop header, or its conversion to a pointer.
    pub fn join(&mut self, phi: Value, here: BlockId) -> Evaluated<Linear> {
        let graph = self.graph;
        let before = or_opaque(graph.order(graph.level(here)))?.iter().rev();
        let fork = before
            .skip_while(|node| **node != Node::Block(here))
            .skip(1)
            .find(|node| graph.dominates(node.entry(), here));
        let fork = or_opaque(fork.filter(|fork| self.is_inside(fork.entry())))?;
        Ok(or_opaque(self.outcome(phi, here, *fork, &mut Outcomes::new())?)?.value)
    }

    fn outcome(
        &mut self,
        phi: Value,
        here: BlockId,
        node: Node,
        known: &mut Outcomes,
    ) -> Evaluated<Option<Outcome>> {
        if let Some(outcome) = known.get(&node) {
            return Ok(outcome.clone());
        }
        let is_cast = !phi.is_phi();
        let merger = if is_cast { phi.operand(0) } else { phi };
        let (graph, mut arms) = (self.graph, Vec::new());
        for (from, to) in graph.edges(node) {
            let arm = match graph.node_at(graph.level(here), to) {
                _ if to == here => {
                    let (_, value) = or_opaque(self.incoming(merger, |source| source == from).pop())?;
                    let value = if is_cast && value.opcode() == Some(Opcode::LLVMPtrToInt) {
                        value.operand(0)
                    } else {
                        value
                    };
                    Some(Outcome { value: self.value(value, Some(here))?, passes_loop: false })
                }
                Some(next) if graph.position(next) < graph.position(Node::Block(here)) => {
                    or_opaque(self.deeper(|this| this.outcome(phi, here, next, known)))??
                }
                _ => None,
            };
            arms.extend(arm.map(|arm| (to, arm)));
        }
        let mut merged = arms.pop().map(|(_, arm)| arm);
        for (to, arm) in arms {
            merged = Some(self.merge(phi, node, to, arm, or_opaque(merged)?)?);
        }
        if let (Some(outcome), Node::Loop(_)) = (&mut merged, node) {
            outcome.passes_loop = true;
        }
        known.insert(node, merged.clone());
        Ok(merged)
    }

    /// `taken` if control goes from `node` to `to`, and otherwise `other`.
    fn merge(
        &mut self,
        phi: Value,
        node: Node,
        to: BlockId,
        taken: Outcome,
        other: Outcome,
    ) -> Evaluated<Outcome> {
        let passes_loop = taken.passes_loop || other.passes_loop;
        if (&taken.value.base, &taken.value.poly) == (&other.value.base, &other.value.poly) {
            let poly = taken.value.poly.clone();
            return Ok(Outcome { value: Linear { poly, ..taken.value.plus(&other.value)? }, passes_loop });
        }
        let Node::Block(fork) = node else { return Err(Opaque::default()) };
        let (cond, needs) = self.edge_condition(fork, to)?;
        // Around a rotated loop, a test of a size skips it. Assume that the loop runs.
        let value = match (taken.passes_loop, other.passes_loop) {
            (true, false) if self.is_size_test(&cond) => taken.value.assuming(cond),
            (false, true) if self.is_size_test(&cond) => other.value.assuming(!cond),
            _ => self.choice(phi, cond, taken.value, other.value)?,
        };
        Ok(Outcome { value: value.and_needs(&needs), passes_loop })
    }

    /// The test before a loop over a remainder has two parameters, or one that is a remainder.
    fn is_size_test(&self, cond: &Cond) -> bool {
        let ids: Vec<_> = InvariantId::among(cond.variables()).collect();
        !cond.mentions(&|var| var.varies() || matches!(var, Var::Term(_)))
            && matches!(ids[..], [id] if !self.is_remainder(id))
    }
}

/// What is zero, if the condition is an equality.
fn zero_of(cond: &Cond) -> Option<&Poly> {
    match cond.conjuncts() {
        [Cond::AtLeastZero(a), Cond::AtLeastZero(b)] if (a + b).is_zero() => Some(a),
        _ => None,
    }
}

/// The likely value of a test for a sentinel, such as the length -1 for "all that is left".
fn expected(cond: &Cond) -> Option<bool> {
    let is_sentinel = |cond: &Cond| zero_of(cond).is_some_and(|zero| zero.constant_part() != 0);
    (is_sentinel(cond) || is_sentinel(&!cond.clone())).then(|| !is_sentinel(cond))
}
