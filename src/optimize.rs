//! The middle of the pipeline, from a model to a program and its check. It never sees LLVM.

use crate::algebra::{Poly, Term, Var};
use crate::check::{self, Step};
use crate::loops::{self, Program};
use crate::model::print::{Names, Printer};
use crate::model::{Dependence, Scop, dependences};
use crate::options::Options;
use crate::plan::WorthThreads;
use crate::schedule::{self, Choice};
use crate::target::Target;
use crate::verify::{Refusal, verify};
use crate::{isl, scalars};
use std::collections::BTreeSet;

/// The budget of each phase of work on one SCoP.
pub const ISL_OPERATIONS: u64 = 3_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Decline {
    #[error("{0}")]
    Unprofitable(&'static str),
    #[error("it needs scratch memory from the heap, which is ruled out")]
    Heap,
    #[error(transparent)]
    Analysis(#[from] isl::Error),
    #[error(transparent)]
    Lowering(#[from] loops::Error),
    #[error("it has more than {1} {0}, the limit")]
    Limit(&'static str, usize),
    /// A bug of ours.
    #[error("the plan was refused: {0}")]
    Refused(Refusal),
}

pub struct Generated {
    pub program: Program,
    pub check: Vec<Step>,
    pub worth_threads: WorthThreads,
}

fn phase<T>(scop: &Scop, name: &str, work: impl FnOnce() -> T) -> T {
    scop.context.context().grant(ISL_OPERATIONS);
    let start = log::log_enabled!(log::Level::Debug).then(std::time::Instant::now);
    let result = work();
    start.iter().for_each(|start| log::debug!("{name} took {:?}", start.elapsed()));
    result
}

/// isl's time for one operation grows steeply with the quotients in a set, so its budget alone
/// does not bound the time.
pub const MAX_QUOTIENTS: usize = 4;
/// Pairs of statements that share an array which one of them writes.
pub const MAX_CONFLICTS: usize = 1500;

fn within_limits(scop: &Scop) -> Result<(), Decline> {
    let mut variables = BTreeSet::new();
    for statement in &scop.statements {
        let ordered = statement.body.touches().filter(|touch| scop.is_written(touch.place.array));
        variables.extend(ordered.flat_map(|touch| &touch.place.subscripts).flat_map(Poly::variables));
        variables.extend(statement.domain.to_cond()?.variables());
    }
    let quotients = variables
        .iter()
        .filter(|var| var.varies() && matches!(var, Var::Term(term) if matches!(**term, Term::Floor(..))));
    let users = |array| scop.statements.iter().filter(|statement| statement.body.uses(array)).count();
    let conflicts: usize =
        scop.array_ids().filter(|array| scop.is_written(*array)).map(|array| users(array).pow(2)).sum();
    let counts = [
        ("divisions in its conditions and stores", quotients.count(), MAX_QUOTIENTS),
        ("pairs of statements that share an array", conflicts, MAX_CONFLICTS),
    ];
    counts
        .into_iter()
        .find(|(_, count, limit)| count > limit)
        .map_or(Ok(()), |(what, _, limit)| Err(Decline::Limit(what, limit)))
}

/// The normalized model, and a verified plan for it.
pub fn plan(lifted: &Scop, target: Target, options: &Options) -> Result<(Scop, Choice), Decline> {
    // A wrong guess takes the original, so it is made only where there is nothing to lose.
    plan_as_it_stands(lifted, target, options).or_else(|decline| {
        let Decline::Unprofitable(_) = decline else { return Err(decline) };
        match phase(lifted, "guessing lower bounds", || scalars::with_equal_origins(lifted))? {
            Some(variant) => plan_as_it_stands(&variant, target, options),
            None => Err(decline),
        }
    })
}

fn plan_as_it_stands(lifted: &Scop, target: Target, options: &Options) -> Result<(Scop, Choice), Decline> {
    if !options.force {
        schedule::screen(lifted).map_err(Decline::Unprofitable)?;
    }
    let unrolled = phase(lifted, "unrolling", || scalars::with_short_loops_unrolled(lifted)).ok().flatten();
    // LLVM unrolls those loops too, so that variant says best how long the original takes.
    let mut baseline = f64::INFINITY;
    let other = unrolled.and_then(|unrolled| best_variant(&unrolled, target, options, &mut baseline).ok());
    let Scheduled { scop, dependences, choice } =
        faster(best_variant(lifted, target, options, &mut baseline), other)?;
    match phase(lifted, "verifying", || verify(&scop, &dependences, &choice.plan)) {
        Err(Refusal::Analysis(error)) => Err(error.into()),
        Err(refusal) => Err(Decline::Refused(refusal)),
        Ok(()) => Ok((scop, choice)),
    }
}

fn best_variant(
    lifted: &Scop,
    target: Target,
    options: &Options,
    baseline: &mut f64,
) -> Result<Scheduled, Decline> {
    within_limits(lifted)?;
    let mut scop = lifted.clone();
    phase(lifted, "normalizing", || scalars::normalize(&mut scop, options.statements))?;
    let variant = phase(lifted, "copying pivots", || scalars::with_snapshots(&scop)).ok().flatten();
    let variant = variant.or_else(|| {
        let columns = || scalars::with_extrema_by_column(&scop, lifted, options.statements);
        let by_column = phase(lifted, "parting extrema", columns).ok().flatten();
        scalars::with_terms_apart(by_column.as_ref().unwrap_or(&scop)).or(by_column)
    });
    let other = variant.and_then(|variant| scheduled(variant, target, options, &mut { *baseline }).ok());
    faster(scheduled(scop, target, options, baseline), other)
}

fn faster(own: Result<Scheduled, Decline>, other: Option<Scheduled>) -> Result<Scheduled, Decline> {
    match (own, other) {
        (Ok(own), Some(other)) if other.choice.cycles < own.choice.cycles => Ok(other),
        (own, other) => own.or_else(|decline| other.ok_or(decline)),
    }
}

struct Scheduled {
    scop: Scop,
    dependences: Vec<Dependence>,
    choice: Choice,
}

fn scheduled(
    scop: Scop,
    target: Target,
    options: &Options,
    baseline: &mut f64,
) -> Result<Scheduled, Decline> {
    within_limits(&scop)?;
    if log::log_enabled!(log::Level::Debug) {
        let printer = Printer { scop: &scop, names: &Names::new(&scop) };
        log::debug!("{}", printer.model(&|index| format!("%{index}"))?.join("\n"));
    }
    let dependences = phase(&scop, "finding dependences", || dependences(&scop))?;
    let choice =
        phase(&scop, "scheduling", || schedule::choose(&scop, &dependences, target, options, baseline))?;
    let choice = choice.ok_or(Decline::Unprofitable("no other order is predicted to be faster"))?;
    let sizes = || choice.worthwhile.render(&|var| Poly::var(var.clone()).to_string());
    log::debug!(
        "predicted gain {:.1} if {}\n{}",
        choice.gain,
        sizes(),
        loops::print::plan(&scop, &choice.plan)
    );
    Ok(Scheduled { scop, dependences, choice })
}

pub fn generate(
    scop: &Scop,
    choice: &Choice,
    target: Target,
    options: &Options,
) -> Result<Generated, Decline> {
    let program = phase(scop, "lowering", || loops::lower(scop, &choice.plan, target))?;
    let check = phase(scop, "building the check", || check::build(scop, Some(&choice.worthwhile)))?;
    within_memory(Generated { program, check, worth_threads: choice.worth_threads.clone() }, options)
}

/// In the model's own order.
pub fn regenerate(scop: &Scop, options: &Options) -> Result<Generated, Decline> {
    let program = phase(scop, "lowering", || loops::in_model_order(scop))?;
    let check = phase(scop, "building the check", || check::build(scop, None))?;
    within_memory(Generated { program, check, worth_threads: WorthThreads::ALWAYS }, options)
}

fn within_memory(generated: Generated, options: &Options) -> Result<Generated, Decline> {
    let needs_heap = || {
        generated.program.needs_heap() || generated.check.iter().any(|step| matches!(step, Step::Disjoint(_)))
    };
    if options.no_heap && needs_heap() {
        return Err(Decline::Heap);
    }
    Ok(generated)
}
