//! The optimizer's passes, from a function to its versioned nests. Each says whether it changed the IR.

use super::analysis::{Cache, Model};
use super::{boundary, selection, tools};
use crate::codegen::{self, Definition, Version};
use crate::detect::{Finding, Region};
use crate::lift::Lifted;
use crate::llvm::{Analyses, Function, Module, RemarkKind};
use crate::model::Scop;
use crate::optimize::{self, Decline, Generated};
use crate::options::Options;
use crate::target::Target;
use std::cell::RefCell;
use std::collections::HashSet;

pub struct Session {
    pub options: Options,
    /// The functions that are called but not yet defined, by name.
    pending: RefCell<Vec<(String, Definition)>>,
    /// The remarks so far, by source position.
    pub told: RefCell<HashSet<(String, RemarkKind, String)>>,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self { options, pending: RefCell::default(), told: RefCell::default() }
    }
}

pub struct Unit<'a> {
    pub session: &'a Session,
    pub function: Function,
    pub analyses: Analyses,
    pub cache: &'a Cache,
}

impl Unit<'_> {
    pub fn target(&self) -> Target {
        let (unit, triple) = (self.analyses.vector_unit(self.function), self.function.module().triple());
        let (is_x86, features) =
            (triple.starts_with("x86_64"), self.function.attribute("target-features").unwrap_or_default());
        // Register tiles gain from 512-bit vectors even where LLVM prefers narrower ones for plain loops.
        let bits = if is_x86 && unit.registers >= 32 { 512 } else { unit.preferred_bits };
        Target {
            vector_bytes: if unit.registers == 0 { 0 } else { bits as usize / 8 },
            registers: (unit.registers as usize).max(8),
            masks_words: unit.masks_words,
            masks_bytes: unit.masks_bytes,
            has_fused_multiply_add: !is_x86
                || bits == 512
                || features.contains("+fma")
                || bits == 256 && features.is_empty(),
        }
    }

    fn version<'a>(
        &self,
        region: &'a Region,
        lifted: &'a Lifted,
        scop: &Scop,
        generated: Generated,
    ) -> Version<'a> {
        self.explain_check(region, scop, &generated.check);
        let report = self.session.options.report.then(|| self.place(region));
        let definition = Definition {
            invariants: scop.invariants.clone(),
            check: generated.check,
            program: generated.program,
            worth_threads: generated.worth_threads,
            report,
            in_use: Default::default(),
        };
        Version { region, lifted, definition }
    }

    fn optimized_versions(&self) -> Vec<Version<'_>> {
        let mut versions = Vec::<Version>::new();
        for nest in self.nests().iter().filter(|finding| self.selects(&finding.region)) {
            let entry = nest.region.entry();
            if versions.last().is_some_and(|fused| fused.region.blocks.contains(&entry)) {
                self.remark(&nest.region, RemarkKind::Passed, "optimized: fused with the nest before it");
                continue;
            }
            let pair = self.pairs().iter().find(|(region, _)| region.entry() == entry);
            let fused = pair.and_then(|(region, lifted)| self.optimized(region, lifted, true));
            versions.extend(fused.or_else(|| self.optimized(&nest.region, self.accepted(nest)?, false)));
        }
        versions
    }

    /// A pair of nests is declined in silence, since each of them is tried next.
    fn optimized<'a>(&self, region: &'a Region, lifted: &'a Lifted, is_pair: bool) -> Option<Version<'a>> {
        let options = self.options(region);
        let attempt = || -> Result<_, Decline> {
            let (scop, choice) = optimize::plan(&lifted.scop, self.target(), &options)?;
            Ok((optimize::generate(&scop, &choice, self.target(), &options)?, scop, choice))
        };
        let explain = |why: &Decline| {
            if !is_pair || matches!(why, Decline::Refused(_)) {
                self.explain_decline(region, why)
            }
        };
        let (generated, scop, choice) =
            boundary::contain(self.function, attempt)?.inspect_err(explain).ok()?;
        self.explain_plan(region, &scop, &choice.plan);
        Some(self.version(region, lifted, &scop, generated))
    }

    /// Every SCoP in its own order, or with `import-jscop` every one that has a file.
    fn regenerated_versions(&self) -> Vec<Version<'_>> {
        let scops = if self.is_selected() { self.scops() } else { &[] };
        scops.iter().filter_map(|scop| self.regenerated(&scop.region, self.accepted(scop)?)).collect()
    }

    fn regenerated<'a>(&self, region: &'a Region, model: &'a Model) -> Option<Version<'a>> {
        let (scop, remark) = match self.session.options.import_jscop {
            Some(_) => (tools::import(self, region, model.scop())?.scop, "optimized: imported"),
            None => (model.scop().clone(), "optimized: regenerated"),
        };
        if self.has_narrow_pointers() && scop.has_pointers_in_arrays() {
            self.remark(region, RemarkKind::Missed, "not optimized: it has an array of 32-bit pointers");
            return None;
        }
        let outcome = optimize::regenerate(&scop, &self.options(region));
        let generated = outcome.inspect_err(|why| self.explain_decline(region, why)).ok()?;
        self.remark(region, RemarkKind::Passed, remark);
        Some(self.version(region, &model.lifted, &scop, generated))
    }

    /// What was lifted. A rejection gets its remark instead.
    fn accepted<'a, T>(&self, finding: &'a Finding<T>) -> Option<&'a T> {
        finding.outcome.as_ref().inspect_err(|why| self.explain_rejection(&finding.region, why)).ok()
    }

    fn insert(&self, mut versions: Vec<Version>) -> Vec<(Function, Definition)> {
        // A region's values are there after it only if it hands them on.
        for position in (0..versions.len()).rev() {
            let (version, graph) = (&versions[position], self.graph());
            let is_missing = |(_, index): &(_, usize)| {
                let input = version.lifted.inputs[*index];
                let home = graph.block_of(input);
                let owner = versions[..position]
                    .iter()
                    .find(|other| home.is_some_and(|home| other.region.blocks.contains(&home)));
                owner.is_some_and(|owner| !owner.lifted.outputs.contains(&input))
            };
            if version.definition.inputs().iter().any(is_missing) {
                versions.remove(position);
            }
        }
        if versions.is_empty() {
            return Vec::new();
        }
        let functions = codegen::insert_calls(self.graph(), &versions, 8 * self.target().vector_bytes);
        functions.into_iter().zip(versions.into_iter().map(|version| version.definition)).collect()
    }

    fn decide(&self) -> Vec<(Function, Definition)> {
        if !self.can_be_optimized() || !self.selects_any_nest() {
            return Vec::new();
        }
        if self.session.options.export_jscop {
            tools::export_jscop(self);
        }
        self.insert(match self.session.options.import_jscop {
            Some(_) => self.regenerated_versions(),
            None => self.optimized_versions(),
        })
    }
}

/// Whatever goes wrong, the function gets a body.
fn define(function: Function, definition: &Definition, clean_up: Option<Analyses>) {
    match boundary::contain(function, || codegen::define(function, definition)) {
        Some(Ok(defined)) => {
            if let Some(analyses) = clean_up {
                defined
                    .into_iter()
                    .for_each(|each| analyses.run_passes(each, &codegen::clean_up(&definition.program)));
            }
            return;
        }
        Some(Err(complaint)) => function
            .warn(&boundary::warning(&function.name(), &format!("invalid IR: {}", complaint.trim_end()))),
        None => {}
    }
    codegen::define_as_refusal(function);
}

pub fn decide(unit: &Unit) -> bool {
    let (is_marked, calls) = (selection::mark_loops(unit), unit.decide());
    let changed = is_marked || !calls.is_empty();
    unit.session
        .pending
        .borrow_mut()
        .extend(calls.into_iter().map(|(function, definition)| (function.name(), definition)));
    changed
}

pub fn define_pending(session: &Session, module: Module, analyses: Analyses) -> bool {
    // A declaration goes when its last call does, and a later one may then take its name.
    let (pending, mut seen) = (session.pending.take(), HashSet::new());
    for (name, definition) in pending.iter().rev().filter(|(name, _)| seen.insert(name)) {
        module.function(name).into_iter().for_each(|function| define(function, definition, Some(analyses)));
    }
    !pending.is_empty()
}

pub fn optimize(unit: &Unit) -> bool {
    let calls = unit.decide();
    calls.iter().for_each(|(function, definition)| define(*function, definition, Some(unit.analyses)));
    !calls.is_empty()
}

pub fn regenerate(unit: &Unit) -> bool {
    if !unit.can_be_modelled() {
        return false;
    }
    let calls = unit.insert(unit.regenerated_versions());
    calls.iter().for_each(|(function, definition)| define(*function, definition, None));
    !calls.is_empty()
}
