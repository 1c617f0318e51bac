//! The optimizer's passes, from a function to its versioned nests. Each says whether it changed the IR.

use super::analysis::Cache;
use super::{boundary, remarks, tools};
use crate::codegen::{self, Definition, Version, GENERATED};
use crate::detect::{Region, DONE_MARK};
use crate::lift::Lifted;
use crate::llvm::{Analyses, Function, Module, RemarkKind};
use crate::loops;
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

/// Functions whose authors want them small or as written. Only the optimizer heeds these.
const NOT_FOR_SPEED: [&str; 3] = ["optnone", "optsize", "minsize"];

/// Functions whose loops mean more than the model says.
const LEFT_ALONE: [&str; 9] = [
    GENERATED,
    "strictfp",
    "presplitcoroutine",
    "naked",
    "noimplicitfloat",
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_thread",
];

impl Unit<'_> {
    /// The session's options as the function's attributes change them, unless it is to be left alone.
    fn options(&self) -> Option<Options> {
        let (function, mut options) = (self.function, self.session.options.clone());
        if LEFT_ALONE.iter().any(|name| function.has_attribute(name))
            || ![4, 8].contains(&function.module().pointer_bytes())
        {
            return None;
        }
        let annotations = function.annotations();
        let says = |word: &str| annotations.iter().any(|text| text.strip_prefix("polytile-") == Some(word));
        options.parallel |= says("parallel");
        options.no_heap |=
            ["no-builtins", "no-builtin-malloc"].iter().any(|name| function.has_attribute(name));
        // Calls of `malloc` pass a 64-bit size.
        options.no_heap |= self.has_narrow_pointers();
        (!says("off") && (says("on") || says("parallel") || options.selects(&function.name())))
            .then_some(options)
    }

    /// Such targets are not optimized for, but their SCoPs can be regenerated.
    fn has_narrow_pointers(&self) -> bool {
        self.function.module().pointer_bytes() != 8
    }

    fn target(&self) -> Target {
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
        if self.wants_remarks() {
            self.remark(region, RemarkKind::Analysis, &remarks::check(scop, &generated.check));
        }
        let report = self.session.options.report.then(|| self.place(region));
        let definition = Definition {
            invariants: scop.invariants.clone(),
            check: generated.check,
            program: generated.program,
            worth_threads: generated.worth_threads,
            report,
        };
        Version { region, lifted, definition }
    }

    fn optimized_versions(&self, options: &Options) -> Vec<Version<'_>> {
        let mut versions = Vec::new();
        for finding in self.nests() {
            let region = &finding.region;
            let Ok(lifted) =
                finding.outcome.as_ref().map_err(|rejection| self.explain_rejection(region, rejection))
            else {
                continue;
            };
            let attempt = || -> Result<_, Decline> {
                let (scop, choice) = optimize::plan(&lifted.scop, self.target(), options)?;
                Ok((optimize::generate(&scop, &choice, self.target(), options)?, scop, choice))
            };
            match boundary::contain(self.function, attempt) {
                Some(Ok((generated, scop, choice))) => {
                    self.remark(
                        region,
                        RemarkKind::Passed,
                        &format!("optimized: {}", remarks::steps(&scop, &choice.plan)),
                    );
                    if self.wants_remarks() {
                        self.remark(
                            region,
                            RemarkKind::Analysis,
                            &format!(
                                "the new loops are\n{}",
                                loops::print::plan(&scop, &choice.plan).trim_end()
                            ),
                        );
                    }
                    versions.push(self.version(region, lifted, &scop, generated));
                }
                Some(Err(decline)) => self.explain_decline(region, &decline),
                None => {}
            }
        }
        versions
    }

    /// Every SCoP in its own order, or with `import-jscop` every one that has a file.
    fn regenerated_versions(&self, options: &Options) -> Vec<Version<'_>> {
        let mut versions = Vec::new();
        for finding in self.scops() {
            let region = &finding.region;
            let Ok(model) =
                finding.outcome.as_ref().map_err(|rejection| self.explain_rejection(region, rejection))
            else {
                continue;
            };
            let scop = if options.import_jscop.is_some() {
                tools::imported(self, region, model.scop())
            } else {
                Some(model.scop().clone())
            };
            let Some(scop) = scop else { continue };
            if self.has_narrow_pointers() && scop.has_pointers_in_arrays() {
                self.remark(region, RemarkKind::Missed, "not optimized: it has an array of 32-bit pointers");
                continue;
            }
            match optimize::regenerate(&scop, options) {
                Ok(generated) => {
                    self.remark(
                        region,
                        RemarkKind::Passed,
                        if options.import_jscop.is_some() {
                            "optimized: imported"
                        } else {
                            "optimized: regenerated"
                        },
                    );
                    versions.push(self.version(region, &model.lifted, &scop, generated));
                }
                Err(decline) => self.explain_decline(region, &decline),
            }
        }
        versions
    }

    fn insert(&self, mut versions: Vec<Version>) -> Vec<(Function, Definition)> {
        // A region's values are there after it only if it hands them on.
        for position in (0..versions.len()).rev() {
            let (version, graph) = (&versions[position], self.graph());
            let is_missing = |(_, index): &(_, usize)| {
                let input = version.lifted.inputs[*index];
                let home = input.block().and_then(|block| graph.id(block));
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
        if NOT_FOR_SPEED.iter().any(|name| self.function.has_attribute(name))
            || !self.analyses.has_loops(self.function)
            || self.has_narrow_pointers()
        {
            return Vec::new();
        }
        let Some(options) = self.options() else { return Vec::new() };
        if options.export_jscop {
            tools::export_jscop(self);
        }
        self.insert(if options.import_jscop.is_some() {
            self.regenerated_versions(&options)
        } else {
            self.optimized_versions(&options)
        })
    }
}

/// Marks the loops of a function that is switched off, so that they stay so once it is inlined.
pub fn shield(unit: &Unit) -> bool {
    if !unit.function.annotations().iter().any(|text| text == "polytile-off") {
        return false;
    }
    let headers = unit.function.blocks().filter(|block| unit.analyses.loop_header(*block) == Some(*block));
    headers.map(|header| unit.analyses.add_loop_option(header, DONE_MARK)).count() > 0
}

/// Whatever goes wrong, the function gets a body.
fn define(function: Function, definition: &Definition, clean_up: Option<Analyses>) {
    match boundary::contain(function, || codegen::define(function, definition)) {
        Some(Ok(defined)) => {
            return clean_up
                .into_iter()
                .for_each(|analyses| defined.iter().for_each(|each| analyses.clean_up(*each)))
        }
        Some(Err(complaint)) => function
            .warn(&boundary::warning(&function.name(), &format!("invalid IR: {}", complaint.trim_end()))),
        None => {}
    }
    codegen::define_as_refusal(function);
}

pub fn decide(unit: &Unit) -> bool {
    let (is_shielded, calls) = (shield(unit), unit.decide());
    let changed = is_shielded || !calls.is_empty();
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
    let Some(options) = unit.options() else { return false };
    let calls = unit.insert(unit.regenerated_versions(&options));
    calls.iter().for_each(|(function, definition)| define(*function, definition, None));
    !calls.is_empty()
}

pub fn print_ast(unit: &Unit) -> bool {
    let Some(options) = unit.options() else { return false };
    for (region, lifted) in
        unit.nests().iter().filter_map(|finding| Some((&finding.region, finding.outcome.as_ref().ok()?)))
    {
        let planned =
            optimize::plan(&lifted.scop, unit.target(), &Options { force: true, ..options.clone() });
        let text = planned.map_or_else(
            |decline| format!("Not printed: {decline}"),
            |(scop, choice)| loops::print::plan(&scop, &choice.plan),
        );
        let lines = [
            format!("Function: {}", unit.function.name()),
            format!("Region: {}", region.name(unit.graph())),
            text.trim_end().into(),
        ];
        tools::show(std::io::stdout(), &lines);
    }
    false
}
