//! The passes that show or exchange the model. Listings go to standard output.

use super::analysis::Model;
use super::driver::Unit;
use super::{dot, host};
use crate::detect::{Finding, Obstacle, Region};
use crate::jscop::{self, Document, Imported, MAX_FILE_BYTES};
use crate::lift::{OperandUse, UseKind};
use crate::llvm::RemarkKind;
use crate::model::print::{Names, Printer, identifier};
use crate::model::{Scop, dependences};
use crate::optimize::{self, ISL_OPERATIONS};
use crate::options::Options;
use crate::{isl, loops};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// The model as the user's JScop file changes it, or `None`, with a remark, if there is no file.
pub fn import(unit: &Unit, region: &Region, scop: &Scop) -> Option<Imported> {
    let path = jscop_path(unit, region, unit.session.options.import_jscop.as_ref()?);
    let mut bytes = Vec::new();
    // One byte more than the limit is enough to tell that the file exceeds it.
    match File::open(&path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => {}
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let text = format!("left alone: there is no JScop file '{}'", path.display());
            unit.remark(region, RemarkKind::Missed, &text);
            return None;
        }
        Err(error) => fail(&path, error),
    }
    let budget = || scop.context.context().grant(ISL_OPERATIONS);
    budget();
    let outcome = Document::parse(&bytes).and_then(|document| jscop::import(scop, &document));
    budget();
    let imported = outcome.unwrap_or_else(|mistake| fail(&path, mistake));
    if let Some(warning) = &imported.warning {
        unit.function.warn(&format!("polytile: {}: {warning}", path.display()));
    }
    Some(imported)
}

fn jscop_path(unit: &Unit, region: &Region, postfix: &str) -> PathBuf {
    let name = jscop::file_name(&unit.function.name(), &region.name(unit.graph()), postfix);
    unit.session.options.jscop_dir.join(name)
}

fn fail(path: &Path, cause: impl Display) -> ! {
    host::fail(&format!("polytile: {}: {cause}", path.display()))
}

fn write_file(path: &Path, text: &str) {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.unwrap_or_else(|error| fail(path, error));
}

/// A reader that has gone away, such as `head`, is no reason to fail.
fn show(mut stream: impl Write, lines: &[String]) {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).ok();
}

/// The fallbacks of optimized nests are left out, as are the functions that `only` excludes.
fn findings<'a>(unit: &'a Unit) -> Vec<&'a Finding<Model>> {
    if !unit.session.options.selects(&unit.function.name()) {
        return Vec::new();
    }
    let is_done =
        |finding: &Finding<Model>| matches!(&finding.outcome, Err(why) if why.obstacle == Obstacle::Done);
    unit.scops().iter().filter(|finding| !is_done(finding)).collect()
}

fn models<'a>(unit: &'a Unit) -> impl Iterator<Item = (&'a Region, &'a Model)> {
    findings(unit).into_iter().filter_map(|finding| Some((&finding.region, finding.outcome.as_ref().ok()?)))
}

fn print_listing(unit: &Unit, region: &Region, listing: Result<Vec<String>, impl Display>) {
    let heading =
        [format!("Function: {}", unit.function.name()), format!("Region: {}", region.name(unit.graph()))];
    let lines = listing.unwrap_or_else(|error| vec![format!("Not printed: {error}")]);
    show(io::stdout(), &[&heading[..], &lines].concat());
}

fn print_each(unit: &Unit, listing: impl Fn(&Region, &Model) -> isl::Result<Vec<String>>) -> bool {
    models(unit).for_each(|(region, model)| print_listing(unit, region, listing(region, model)));
    false
}

pub fn export_jscop(unit: &Unit) -> bool {
    for (region, model) in models(unit) {
        let (path, name) = (jscop_path(unit, region, ""), region.name(unit.graph()));
        let location = unit.analyses.position(region.anchor(unit.graph()));
        match jscop::export(model.scop(), name.clone(), location) {
            Ok(document) => {
                let (function, file) = (unit.function.name(), path.display());
                show(
                    io::stderr(),
                    &[format!("Writing JScop '{name}' in function '{function}' to '{file}'.")],
                );
                write_file(&path, &document.to_json());
            }
            Err(error) => {
                unit.function.warn(&format!("polytile: {} is not written: {error}", path.display()))
            }
        }
    }
    false
}

pub fn write_dot(unit: &Unit) -> bool {
    let name = unit.function.name();
    if unit.session.options.selects(&name) {
        let file = format!("polytile.{}.dot", jscop::safe_stem(&name));
        show(io::stderr(), &[format!("Writing '{file}'.")]);
        write_file(Path::new(&file), &dot::render(unit.graph(), &findings(unit)));
    }
    false
}

pub fn print_detect(unit: &Unit) -> bool {
    if !unit.session.options.selects(&unit.function.name()) {
        return false;
    }
    let line = |Finding { region, outcome }: &Finding<Model>| {
        let graph = unit.graph();
        let label = |block| graph[block].as_value().label().trim_start_matches('%').to_owned();
        let (entry, exit) = (label(region.entry()), label(region.exit));
        match outcome {
            Ok(_) => format!("Valid Region for Scop: {entry} => {exit}"),
            Err(rejection) if entry == exit => format!("Rejected: {entry}: {rejection}"),
            Err(rejection) => format!("Rejected: {entry} => {exit}: {rejection}"),
        }
    };
    let heading = format!("Detected Scops in Function {}", unit.function.name());
    show(
        io::stdout(),
        &[heading].into_iter().chain(findings(unit).into_iter().map(line)).collect::<Vec<_>>(),
    );
    false
}

pub fn print_scops(unit: &Unit) -> bool {
    print_each(unit, |region, model| {
        let input = |index: usize| model.lifted.inputs[index].label();
        let Some(imported) = import(unit, region, model.scop()) else {
            return Printer { scop: model.scop(), names: &Names::new(model.scop()) }.model(&input);
        };
        let notice = |relation| format!("New access function '{relation}' detected in JSCOP file");
        Ok([imported.printer().model(&input)?, imported.new_accesses.iter().map(notice).collect()].concat())
    })
}

pub fn print_deps(unit: &Unit) -> bool {
    print_each(unit, |region, model| match import(unit, region, model.scop()) {
        Some(imported) => imported.printer().dependences(&dependences(&imported.scop)?),
        None => {
            let found = model.dependences().as_ref().map_err(|error| *error)?;
            Printer { scop: model.scop(), names: &Names::new(model.scop()) }.dependences(found)
        }
    })
}

pub fn print_ast(unit: &Unit) -> bool {
    if !unit.can_be_modelled() || !unit.selects_any_nest() {
        return false;
    }
    for Finding { region, outcome } in unit.nests() {
        let Ok(lifted) = outcome else { continue };
        let options = Options { force: true, ..unit.options(region) };
        let planned = optimize::plan(&lifted.scop, unit.target(), &options);
        let text = planned.map(|(scop, choice)| loops::print::plan(&scop, &choice.plan));
        print_listing(unit, region, text.map(|text| vec![text.trim_end().into()]));
    }
    false
}

pub fn print_uses(unit: &Unit) -> bool {
    print_each(unit, |_, model| Ok(model.lifted.uses.iter().map(describe_use).collect()))
}

fn describe_use(OperandUse { statement, user, operand, kind }: &OperandUse) -> String {
    let kind = match kind {
        UseKind::Constant => "Constant",
        UseKind::Block => "BasicBlock",
        UseKind::Synthesizable => "Synthesizable",
        UseKind::Hoisted => "Hoisted load",
        UseKind::ReadOnly => "Read-Only",
        UseKind::Intra => "Intra",
        UseKind::Inter => "Inter",
    };
    let operand = Some(operand.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| operand.label());
    let user = match (user.ty(), user.opcode()) {
        (None, Some(_)) if user.is_branch() => "br".into(),
        (None, Some(opcode)) => format!("{opcode:?}").trim_start_matches("LLVM").to_lowercase(),
        _ => user.label(),
    };
    format!("User: [Stmt_{}] {kind} Op: \"{operand}\" in {user}", identifier(statement))
}
