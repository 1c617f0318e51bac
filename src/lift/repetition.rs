//! What is known whenever a loop goes round again.
//!
//! Iterators advance only if there is a next item, as in `x += x < last`. Given that the loop
//! repeats, such a step is a constant.

use super::evaluate::Evaluator;
use crate::detect::{BlockId, Effect, effect_of};
use crate::llvm::{Opcode, Value};
use crate::model::{Binary, Operation, Predicate, Ty};

const MAX_FACTS: usize = 16;

/// `test` and those of its operands that its value settles.
fn consequences(test: Value, holds: bool, facts: &mut Vec<(Value, bool)>) {
    if facts.len() >= MAX_FACTS {
        return;
    }
    facts.push((test, holds));
    let is = |value: Value, truth: bool| value.constant_bits() == Some(truth.into());
    let Some((operation, operands)) = test.operation() else { return };
    let settled = match (operation, &operands[..], holds) {
        (Operation::Binary(Binary::And), &[a, b], true) | (Operation::Binary(Binary::Or), &[a, b], false) => {
            vec![(a, holds), (b, holds)]
        }
        (Operation::Binary(Binary::Xor), &[a, b], _) if is(b, true) => vec![(a, !holds)],
        (Operation::Select, &[a, b, c], _) if is(c, !holds) => vec![(a, true), (b, holds)],
        (Operation::Select, &[a, b, c], _) if is(b, !holds) => vec![(a, false), (c, holds)],
        _ => Vec::new(),
    };
    settled.into_iter().for_each(|(operand, holds)| consequences(operand, holds, facts));
}

impl Evaluator<'_> {
    /// The conditions that hold on the way back to `header`. For the step of `counter`, they
    /// include the flags that the header will test, if nothing sees the counter when that fails.
    pub fn facts_on_repeating(&self, header: BlockId, counter: Option<Value>) -> Vec<(Value, bool)> {
        let (graph, mut all) = (self.graph, Vec::new());
        for &(from, to) in graph.exits(header) {
            let end = graph[from].terminator();
            if !end.is_branch() || !self.runs_each_iteration(header, from) {
                continue;
            }
            let mut facts = Vec::new();
            consequences(end.operand(0), graph[from].successors()[0] != graph[to], &mut facts);
            let flags = facts.iter().filter(|(flag, _)| flag.is_phi() && flag.block() == Some(graph[header]));
            for (flag, holds) in flags.copied().collect::<Vec<_>>() {
                let is_unseen =
                    from == header && counter.is_some_and(|phi| self.is_unseen_on_leaving(phi, header));
                if let Some(next) = self.only_incoming(flag, header, true).filter(|_| is_unseen) {
                    consequences(next, holds, &mut facts);
                }
            }
            // A test in an inner loop is settled for that loop's last iteration only.
            let is_tested_once =
                |test: Value| self.home(test).is_none_or(|home| graph.contains(graph.level(home), header));
            all.extend(facts.into_iter().filter(|(test, _)| is_tested_once(*test)));
        }
        all
    }

    pub fn runs_each_iteration(&self, header: BlockId, block: BlockId) -> bool {
        let graph = self.graph;
        graph.level(block) == Some(header) && graph.latches(header).all(|latch| graph.dominates(block, latch))
    }

    /// Whether the value that `phi` has when the header leaves the loop can reach nothing but that test.
    fn is_unseen_on_leaving(&self, phi: Value, header: BlockId) -> bool {
        let (graph, mut pending, mut seen) = (self.graph, vec![phi], vec![phi]);
        while let Some(value) = pending.pop() {
            for user in value.uses().map(|edge| edge.user()) {
                let Some(block) = graph.block_of(user) else { continue };
                let is_harmless = match block == header {
                    true => {
                        effect_of(user).is_ok_and(|effect| effect == Effect::None)
                            && user.opcode() != Some(Opcode::LLVMLoad)
                    }
                    false => graph.contains(Some(header), block) || graph.is_failure(block),
                };
                if !is_harmless {
                    return false;
                }
                if block == header && !user.is_phi() && !seen.contains(&user) {
                    seen.push(user);
                    pending.push(user);
                }
            }
        }
        true
    }

    pub fn is_settled_as_not_zero(&self, number: Value) -> bool {
        self.settled.iter().any(|(fact, holds)| match fact.operation() {
            Some((Operation::Compare(predicate), pair))
                if pair[0] == number && pair[1].as_integer() == Some(0) =>
            {
                predicate == if *holds { Predicate::NE } else { Predicate::EQ }
            }
            _ => false,
        })
    }

    /// The value of `test`, if it is settled or compares the same values as a test that is.
    pub fn settled_value(&self, test: Value) -> Option<bool> {
        if self.settled.is_empty() || test.ty() != Some(Ty::BOOL) {
            return None;
        }
        let own = test.operation();
        self.settled.iter().find_map(|(fact, holds)| match (&own, fact.operation()) {
            _ if *fact == test => Some(*holds),
            (Some((Operation::Compare(a), left)), Some((Operation::Compare(b), right))) if *left == right => {
                (*a == b || a.integer_inverse() == Some(b)).then_some(*holds == (*a == b))
            }
            _ => None,
        })
    }
}
