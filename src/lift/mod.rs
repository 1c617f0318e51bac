//! Builds the model of a region. It only reads the IR.

mod arithmetic;
mod bodies;
mod choices;
mod condition;
mod control;
mod copies;
mod domains;
mod evaluate;
mod exits;
mod flat;
mod guards;
mod induction;
mod invariants;
mod linear;
mod locals;
mod memory;
mod model;
mod quotients;
mod repetition;
mod results;
mod shape;
mod statements;
mod tidy;
mod uses;
mod wishes;

pub use uses::UseKind;

use crate::detect::{BlockId, Graph, Obstacle, Region, Rejection};
use crate::isl;
use crate::llvm::{Block, Use, Value};
use crate::model::{InvariantId, Scop, StmtId};
use control::Control;
use evaluate::Evaluator;
use linear::{Binding, Opaque};
use memory::Memory;
use statements::Lifter;
use std::collections::HashSet;

/// How many parameters may be assumed to have a certain value or factor.
const MAX_BINDINGS: usize = 32;

/// A model, and the values that tie it to the IR.
pub struct Lifted {
    pub scop: Scop,
    /// What `Invariant::Input` refers to. A PHI of the entry block stands for its entering value.
    pub inputs: Vec<Value>,
    /// What `Storage::Scalar::output` refers to: PHIs of the exit block, and values used after it.
    pub outputs: Vec<Value>,
    /// Filled only on request.
    pub uses: Vec<OperandUse>,
}

pub struct OperandUse {
    pub statement: String,
    pub user: Value,
    pub operand: Value,
    pub kind: UseKind,
}

#[derive(Clone, Copy)]
pub struct Request {
    /// Decline, before isl is involved, a nest too shallow to gain from any new order.
    pub only_promising: bool,
    pub with_uses: bool,
    pub isl_operations: u64,
}

/// A rejection, unless the wish is granted and lifting starts again.
struct Failure {
    wish: Option<(InvariantId, Binding)>,
    rejection: Rejection,
}

impl Failure {
    fn new(opaque: Opaque, rejection: Rejection) -> Self {
        Self { wish: opaque.wish, rejection }
    }
}

pub fn lift(graph: &Graph, region: &Region, request: Request) -> Result<Lifted, Rejection> {
    let mut evaluator = Evaluator::new(graph, region);
    let (mut control, memory) = loop {
        evaluator.restart();
        let attempt = Control::new(&mut evaluator).and_then(|control| {
            let memory = Memory::new(&mut evaluator, &control)?;
            Ok((control, memory))
        });
        match attempt {
            Ok(found) => break found,
            Err(Failure { wish: Some((id, binding)), .. })
                if evaluator.bindings.len() < MAX_BINDINGS && !evaluator.bindings.contains_key(&id) =>
            {
                evaluator.bindings.insert(id, binding);
            }
            Err(failure) => return Err(failure.rejection),
        }
    };
    let escaping: Vec<_> =
        escaping_uses(graph, region, graph[region.exit]).into_iter().map(|(value, _)| value).collect();
    let mut lifter = Lifter::new(&mut evaluator, &mut control, &memory);
    lifter.find_needed(&escaping)?;
    lifter.build_bodies()?;
    if request.only_promising && lifter.flat_arrays.is_empty() {
        return Err(Obstacle::Unprofitable("it touches no array").into());
    }
    let names = lifter.statement_names(request.with_uses);
    let uses = if request.with_uses { lifter.operand_uses(&names) } else { Vec::new() };
    let outputs = lifter.outputs.clone();
    let scop = lifter.into_scop(&isl::Context::new(request.isl_operations), names)?;
    Ok(Lifted { scop, inputs: evaluator.inputs, outputs, uses })
}

/// The region's values that are used on some path from `exit`, each with those uses. Uses on the
/// way to a panic are not among them, since only the original code can get there.
pub fn escaping_uses(graph: &Graph, region: &Region, exit: Block) -> Vec<(Value, Vec<Use>)> {
    let inside: HashSet<_> = region.blocks.iter().map(|block| graph[*block]).collect();
    let after = once_cell::unsync::Lazy::new(|| {
        let (mut seen, mut pending) = (HashSet::new(), vec![exit]);
        while let Some(block) = pending.pop() {
            if !inside.contains(&block) && seen.insert(block) {
                pending.extend(block.successors());
            }
        }
        seen
    });
    let is_outside =
        |edge: &Use| edge.block().is_some_and(|block| !inside.contains(&block) && after.contains(&block));
    let with_uses =
        region.instructions(graph).map(|value| (value, value.uses().filter(is_outside).collect::<Vec<_>>()));
    with_uses.filter(|(_, uses)| !uses.is_empty()).collect()
}

impl Lifter<'_, '_> {
    /// The number of an unnamed block takes a walk over the function, so only readers get it.
    fn statement_names(&self, with_numbers: bool) -> Vec<String> {
        let graph = self.evaluator.graph;
        let name = |block: BlockId| match graph[block].as_value().name() {
            name if name.is_empty() => with_numbers.then(|| graph[block].as_value().label().split_off(1)),
            name => Some(name),
        };
        let full_name = |draft: &statements::Draft| match draft.until {
            Some(exit) => Some(format!("{}__TO__{}", name(draft.block)?, name(exit)?)),
            None => name(draft.block),
        };
        self.drafts.iter().map(|draft| full_name(draft).unwrap_or_default()).collect()
    }

    fn operand_uses(&mut self, names: &[String]) -> Vec<OperandUse> {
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
}
