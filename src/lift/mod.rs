//! Builds the model of a region. It only reads the IR.
//!
//! 1. The `Evaluator` turns integers and pointers into polynomials, with what must hold for the two to
//!    agree. `Control` asks it about each branch, and `Memory` about each address. Where a guess about a
//!    parameter would help, that *wish* is granted and this step starts again.
//! 2. The `Lifter` cuts the region into `statements`, finds the `needed` values and builds `bodies`.
//! 3. `model` adds domains and assumptions. Only from here on is isl involved.
//! 4. `finish` gives the arrays their dimensions.

mod arithmetic;
mod arrays;
mod as_written;
mod bodies;
mod cells;
mod choices;
mod collapsed;
mod comparison;
mod condition;
mod control;
mod copies;
mod descriptors;
mod domains;
mod escapes;
mod evaluate;
mod exits;
mod finish;
mod flat;
mod guards;
mod hoisted;
mod induction;
mod invariants;
mod linear;
mod locals;
mod memory;
mod model;
mod needed;
mod phases;
mod pointees;
mod quotients;
mod repetition;
mod results;
mod rotations;
mod shape;
mod statements;
mod tables;
mod tidy;
mod uses;
mod wishes;

pub use escapes::escaping_uses;
pub use uses::{OperandUse, UseKind};

use crate::detect::{Graph, Node, Obstacle, Region, Rejection};
use crate::isl;
use crate::llvm::Value;
use crate::model::{InvariantId, Scop};
use control::Control;
use evaluate::Evaluator;
use linear::{Binding, Opaque};
use memory::Memory;
use once_cell::unsync::OnceCell;
use phases::Phase;
use statements::{Declared, Lifter};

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
    // Most regions are rejected before they need isl.
    let context = OnceCell::new();
    let escaping: Vec<_> =
        escaping_uses(graph, region, graph[region.exit]).into_iter().map(|(value, _)| value).collect();
    evaluator.leave_out_descriptors();
    let period = evaluator.find_rotations();
    evaluator.writers.retain(|(writer, _)| !evaluator.replaced.contains_key(writer));
    let first = lift_phases(&mut evaluator, period, &escaping, request, &context);
    if period == 1 && evaluator.sees_parity && evaluator.outermost_header().is_some() {
        return lift_phases(&mut evaluator, 2, &escaping, request, &context).or(first);
    }
    first
}

/// Lifts the region once for each phase of its outermost loop, and joins the results.
fn lift_phases(
    evaluator: &mut Evaluator,
    period: usize,
    escaping: &[Value],
    request: Request,
    context: &OnceCell<isl::Context>,
) -> Result<Lifted, Rejection> {
    let (mut declared, mut parts, mut counters) = (Declared::default(), Vec::new(), None);
    let (mut outputs, mut uses) = (Vec::new(), Vec::new());
    for index in 0..period {
        evaluator.enter_phase(Phase { index, period });
        let (mut control, memory) = analyse(evaluator)?;
        if period > 1 {
            let own = evaluator.outermost_counters();
            if *counters.get_or_insert_with(|| own.clone()) != own {
                return Err(Obstacle::Exit.into());
            }
        }
        let mut lifter = Lifter::new(evaluator, &mut control, &memory, &mut declared);
        lifter.find_needed(escaping)?;
        lifter.build_bodies()?;
        if request.only_promising && lifter.declared.flat_arrays.is_empty() {
            return Err(Obstacle::Unprofitable("it touches no array").into());
        }
        if request.only_promising && lifter.may_skip_a_long_loop() {
            return Err(Obstacle::Unprofitable(
                "a condition on data may skip a whole loop, which masks would not",
            )
            .into());
        }
        let names = lifter.statement_names(request.with_uses);
        if request.with_uses {
            uses = lifter.operand_uses(&names);
        }
        outputs = lifter.outputs.clone();
        parts.push(
            lifter.into_scop(context.get_or_init(|| isl::Context::new(request.isl_operations)), names)?,
        );
    }
    let scop = finish::finish(evaluator, phases::join(parts), declared)?;
    Ok(Lifted { scop, inputs: evaluator.inputs.clone(), outputs, uses })
}

fn analyse(evaluator: &mut Evaluator) -> Result<(Control, Memory), Rejection> {
    loop {
        evaluator.restart();
        let attempt = Control::new(evaluator).and_then(|control| {
            let memory = Memory::new(evaluator, &control)?;
            Ok((control, memory))
        });
        match attempt {
            Ok(found) => return Ok(found),
            Err(Failure { wish: Some((id, binding)), .. })
                if evaluator.bindings.len() < MAX_BINDINGS && !evaluator.bindings.contains_key(&id) =>
            {
                evaluator.bindings.insert(id, binding);
            }
            Err(failure) => return Err(failure.rejection),
        }
    }
}

impl Lifter<'_, '_> {
    /// Whether a branch on data may skip a loop of more than a few iterations.
    fn may_skip_a_long_loop(&mut self) -> bool {
        const SHORT: i128 = 8;
        let (graph, region) = (self.evaluator.graph, self.evaluator.region);
        let mut skipped =
            region.headers(graph).filter(|header| self.control.is_conditional(Node::Loop(*header)));
        skipped.any(|header| {
            self.evaluator
                .last_iteration(header)
                .ok()
                .and_then(|last| last.poly.as_constant())
                .is_none_or(|last| last >= SHORT)
        })
    }
}
