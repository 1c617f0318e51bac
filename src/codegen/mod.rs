//! Generates IR from a program and its check, in two steps: a call in the host that skips the
//! original nest if it returns true, and the function that it calls.

mod check;
mod clean_up;
mod complex;
mod control;
mod host;
mod memory;
mod parallel;
mod partial;
mod pipeline;
mod report;
mod rows;
mod run;
mod scratch;
mod values;

pub use clean_up::clean_up;
pub use host::{Version, insert_calls};

use crate::algebra::{Cond, Var};
use crate::check::{Reason, Step};
pub use crate::detect::GENERATED;
use crate::llvm::{Block, Builder, Function, Value};
use crate::loops::{Program, Register};
use crate::model::{Invariant, InvariantId, Invariants, MemoryKind, Storage, Ty};
use crate::plan::WorthThreads;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use values::Values;

/// All that it takes to define the function for one SCoP. It points at no IR.
pub struct Definition {
    pub invariants: Invariants,
    pub check: Vec<Step>,
    pub program: Program,
    /// The sizes at which parallel loops get more than one thread.
    pub worth_threads: WorthThreads,
    /// The nest's name in the report at exit, if there is to be one.
    pub report: Option<String>,
    /// Filled when first asked for.
    pub in_use: OnceCell<BTreeSet<InvariantId>>,
}

impl Definition {
    /// The invariants that the new code needs, operands first.
    fn invariants_in_use(&self) -> &BTreeSet<InvariantId> {
        self.in_use.get_or_init(|| {
            let mut variables = self.program.variables();
            variables.extend(
                [&self.worth_threads.at_once, &self.worth_threads.when_repeated]
                    .into_iter()
                    .flat_map(Cond::variables),
            );
            variables.extend(self.check.iter().flat_map(Step::variables));
            self.invariants.closure(InvariantId::among(variables))
        })
    }

    /// The invariants whose bits may end up in memory or in an output. What they point to does not count.
    fn stored_invariants(&self) -> BTreeSet<InvariantId> {
        let goes_on =
            |node: &Invariant| !matches!(node, Invariant::Load { .. } | Invariant::RowLength { .. });
        self.invariants.closure_through(self.program.invariants_as_data(), goes_on)
    }

    /// The function's first parameters, each with its index among the region's inputs. A pointer
    /// for each output follows them.
    pub fn inputs(&self) -> Vec<(InvariantId, usize)> {
        let input = |id| {
            if let Invariant::Input(index) = self.invariants.node(id) { Some((id, *index)) } else { None }
        };
        self.invariants_in_use().iter().copied().filter_map(input).collect()
    }
}

/// The state while one function is generated.
struct Generator<'a> {
    builder: &'a Builder,
    definition: &'a Definition,
    values: Values<'a>,
    /// Where each array starts; for a scalar, its one alloca.
    bases: Vec<Option<Value>>,
    registers: HashMap<Register, Value>,
    failures: Vec<(Reason, Block)>,
    /// Set once a square root has had a negative argument.
    domain_error: Option<Value>,
    /// Takes the stores of lanes that are not in use.
    spare: Option<Value>,
    team: Option<parallel::Team>,
    stage: Option<pipeline::Stage>,
    /// The counter of the hot loop that is being generated, unless LLVM may vectorize that.
    hot: Option<Var>,
}

/// Gives the declaration that [`insert_calls`] made its body. Returns the functions that it has
/// defined, or what LLVM's verifier says against one of them.
pub fn define(function: Function, definition: &Definition) -> Result<Vec<Function>, String> {
    let builder = Builder::new(function);
    let call = function.as_value().uses().map(|edge| edge.user()).find(|user| user.block().is_some());
    call.into_iter().for_each(|call| function.inherit_subprogram(call));
    let mut generator = Generator::new(&builder, definition);
    let (inputs, arguments) = (definition.inputs(), function.arguments());
    for ((id, _), argument) in inputs.iter().zip(&arguments) {
        argument.set_name(definition.invariants.name(*id));
        generator.values.define(*id, *argument);
    }
    generator.check(&definition.check);
    definition.invariants_in_use().iter().copied().for_each(|id| _ = generator.values.invariant(id));
    let heap = generator.allocate();
    let start = builder.new_block("polytile.start");
    builder.jump(start);
    builder.enter(start);
    generator.locate_arrays();
    generator.watch_square_roots();
    generator.code(&definition.program.code);
    generator.on_domain_error(|| {
        _ = builder.call_external("sqrt", Some(Ty::Double), &[builder.real(-1.0, Ty::Double)])
    });
    for (array, base) in definition.program.arrays.iter().zip(&generator.bases) {
        if let (Storage::Scalar { output: Some(index), .. }, Some(slot)) = (&array.storage, base) {
            builder.store(builder.load(array.element, *slot, 1), arguments[inputs.len() + index], 1);
        }
    }
    heap.into_iter().for_each(|heap| generator.release(heap));
    generator.finish();
    let defined: Vec<_> =
        [function].into_iter().chain(generator.team.into_iter().flat_map(|team| team.workers)).collect();
    for function in &defined {
        function.make_internal();
        // LLVM's vectorizers would turn jammed scalar code into gathers.
        if definition.program.has_scalar_jam {
            function.add_attribute("noimplicitfloat", "");
        }
    }
    let verdict = defined.iter().try_for_each(|function| function.verify());
    if verdict.is_err() {
        defined.iter().for_each(|function| function.delete_body());
    }
    verdict.map(|()| defined)
}

/// Gives the declaration a body that always leaves the work to the original.
pub fn define_as_refusal(function: Function) {
    function.delete_body();
    function.make_internal();
    let builder = Builder::new(function);
    builder.enter(builder.new_block("entry"));
    builder.finish(Some(builder.zero(Ty::BOOL)));
}

impl<'a> Generator<'a> {
    fn new(builder: &'a Builder, definition: &'a Definition) -> Self {
        let (entry, start) = (builder.new_block("entry"), builder.new_block("polytile.check"));
        builder.enter(entry);
        builder.set_source_line(Default::default());
        builder.jump(start);
        builder.enter(start);
        let values = Values::new(builder, &definition.invariants);
        let bases = vec![None; definition.program.arrays.len()];
        Self {
            builder,
            definition,
            values,
            bases,
            registers: HashMap::new(),
            failures: Vec::new(),
            domain_error: None,
            spare: None,
            team: None,
            stage: None,
            hot: None,
        }
    }

    /// The scalars' one map from array to alloca, and the bases of the program's arrays.
    fn locate_arrays(&mut self) {
        for (index, array) in self.definition.program.arrays.iter().enumerate() {
            if !self.definition.program.uses(index)
                && !matches!(array.storage, Storage::Scalar { output: Some(_), .. })
            {
                continue;
            }
            match array.storage {
                Storage::Memory { base, .. } => self.bases[index] = Some(self.values.invariant(base)),
                Storage::Rows(field) => self.bases[index] = Some(self.values.invariant(field.table)),
                Storage::Scalar { initial, .. } => {
                    let suffix = if array.kind == MemoryKind::Phi { "phiops" } else { "s2a" };
                    let slot = self.builder.alloca(
                        array.element,
                        1,
                        array.element.bytes() as u32,
                        &format!("{}.{suffix}", array.name),
                    );
                    initial.into_iter().for_each(|id| self.builder.store(self.values.invariant(id), slot, 1));
                    self.bases[index] = Some(slot);
                }
                _ => {}
            }
        }
    }

    fn finish(&mut self) {
        let builder = self.builder;
        let counters = self.definition.report.as_ref().map(|name| report::Counters::new(builder, name));
        let outcomes = self.failures.iter().map(|(reason, block)| (Some(*reason), *block));
        for (reason, block) in [(None, builder.block())].into_iter().chain(outcomes) {
            builder.enter(block);
            counters.iter().for_each(|counters| counters.count(builder, reason));
            builder.finish(Some(builder.integer(reason.is_none().into(), Ty::BOOL)));
        }
    }
}
