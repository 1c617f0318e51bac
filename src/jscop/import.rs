//! Applies a document to the model that it was written for.

use super::document::{Document, StatementEntry};
use super::{Cause, Checked, Mistake, accesses, arrays, dataflow, nearest, refuse, schedule};
use crate::algebra::{Poly, Var};
use crate::isl::Set;
use crate::isl::text::Relation;
use crate::model::print::{Names, Printer};
use crate::model::{Scop, StmtId};

/// Generated code multiplies counters by these in 64 bits.
const LARGEST_COEFFICIENT: i128 = 1 << 31;

/// A model as a file has changed it.
pub struct Imported {
    pub scop: Scop,
    /// New arrays keep the file's spelling here.
    pub names: Names,
    /// The relation of each changed access, in the model's order.
    pub new_accesses: Vec<String>,
    pub warning: Option<String>,
}

pub fn import(original: &Scop, document: &Document) -> Result<Imported, Mistake> {
    let original = &with_scalar_reads_first(original);
    let names = Names::new(original);
    let mut model = Imported { scop: original.clone(), names, new_accesses: Vec::new(), warning: None };
    model.narrow_context(&document.context).map_err(|cause| cause.at("context"))?;
    arrays::declare(&mut model, &document.arrays)?;
    let mut times = Vec::new();
    let positions = model.match_statements(&document.statements)?;
    for ((id, position), old_time) in original.ids().zip(positions).zip(original.original_schedule()) {
        let entry = &document.statements[position];
        let place = |field: &str| format!("statements[{position}].{field}");
        model.check_domain(id, entry).map_err(|cause| cause.at(place("domain")))?;
        let time = schedule::read(&model, id, &entry.schedule, old_time);
        times.push(time.map_err(|cause| cause.at(place("schedule")))?);
        accesses::apply(&mut model, id, &entry.accesses, &place("accesses"))?;
    }
    schedule::apply(&mut model, original, times).map_err(|(id, cause)| {
        let position =
            |id| document.statements.iter().position(|entry| entry.name == model.names.statement(id));
        cause.at(id.and_then(position).map_or("statements".into(), |at| format!("statements[{at}].schedule")))
    })?;
    Ok(model)
}

/// A statement reads its scalars before it touches any array, and writes them last. Lifting sees to
/// the writes. The reads matter only once a scalar has moved into an array.
fn with_scalar_reads_first(scop: &Scop) -> Scop {
    let mut reordered = scop.clone();
    for statement in &mut reordered.statements {
        let old = std::mem::take(&mut statement.body);
        let reads = old.touches().filter(|touch| !touch.writes && touch.place.subscripts.is_empty());
        for marked in [old.needed_by(reads.map(|touch| touch.op)), vec![true; old.ops.len()]] {
            statement.body.append(&old, &marked, &mut |_, _| None);
        }
    }
    reordered
}

impl Imported {
    pub fn printer(&self) -> Printer<'_> {
        Printer { scop: &self.scop, names: &self.names }
    }

    /// The instances of a statement that new code can run.
    pub(super) fn instances(&self, id: StmtId) -> Set {
        self.scop[id].domain.intersect(&self.scop.context.resize(self.scop[id].depth()))
    }

    fn narrow_context(&mut self, text: &str) -> Checked<()> {
        let (set, tuple) = self.names.notation().parse_set(self.scop.context.context(), text)?;
        if set.dims() > 0 || tuple.is_some() {
            return refuse("a context constrains parameters only, as in '[n] -> { : n >= 64 }'");
        }
        self.scop.context = self.scop.context.intersect(&set).simplify();
        if self.scop.context.is_empty()? {
            return refuse("no value of the parameters satisfies it");
        }
        // The run-time check will need this form.
        self.scop.context.to_cond()?;
        Ok(())
    }

    /// For each statement of the model, its position in the file.
    fn match_statements(&self, entries: &[StatementEntry]) -> Result<Vec<usize>, Mistake> {
        let mut positions = vec![None; self.scop.statements.len()];
        for (position, StatementEntry { name, .. }) in entries.iter().enumerate() {
            let mistake = |cause| Cause(cause).at(format!("statements[{position}].name"));
            let id = self.names.find_statement(name).ok_or_else(|| {
                let hint = nearest(name, self.scop.ids().map(|id| self.names.statement(id)));
                mistake(format!("there is no statement '{name}'{hint}"))
            })?;
            if positions[id.0].replace(position).is_some() {
                return Err(mistake(format!("'{name}' is listed twice")));
            }
        }
        let missing = |id| Cause(format!("'{}' is missing", self.names.statement(id))).at("statements");
        self.scop.ids().map(|id| positions[id.0].ok_or_else(|| missing(id))).collect()
    }

    /// A domain that differs is the usual sign of a file older than the source.
    fn check_domain(&self, id: StmtId, entry: &StatementEntry) -> Checked<()> {
        let expected = self.printer().domain(id)?;
        let Some(text) = entry.domain.as_ref().filter(|text| **text != expected) else { return Ok(()) };
        let (set, tuple) = self.names.notation().parse_set(self.scop.context.context(), text)?;
        let in_context = set.intersect(&self.scop.context.resize(set.dims()));
        if tuple.as_ref() != Some(&entry.name) || !in_context.is_equal(&self.instances(id))? {
            return refuse(format!("a domain cannot be changed, and the code has {expected}"));
        }
        Ok(())
    }

    /// Reads a relation that gives something for every instance of a statement. `None` if it is the
    /// one that an export has, however it is spelled.
    pub(super) fn changed_relation(
        &self,
        id: StmtId,
        text: &str,
        exported: &str,
    ) -> Checked<Option<Relation>> {
        if text == exported {
            return Ok(None);
        }
        let parse = |text| self.names.notation().parse_relation(self.scop.context.context(), text);
        let (relation, name, depth) = (parse(text)?, self.names.statement(id), self.scop[id].depth());
        if relation.from.as_deref() != Some(name) || relation.inputs != depth {
            let counters: Vec<_> = (0..depth).map(|depth| format!("i{depth}")).collect();
            return refuse(format!("the left side has to be {name}[{}]", counters.join(", ")));
        }
        let uncovered = self.instances(id).subtract(&relation.pairs.resize(depth));
        if !uncovered.is_empty()? {
            return refuse(format!(
                "it does not cover {}",
                self.printer().instances(id, &uncovered.simplify())?
            ));
        }
        let old = parse(exported)?;
        Ok((old.to != relation.to || !old.pairs.is_equal(&relation.pairs)?).then_some(relation))
    }

    /// The right side of `pairs` in terms of a statement's counters. `what` names one value of it.
    pub(super) fn functions(&self, id: StmtId, pairs: &Set, what: &str) -> Checked<Vec<Poly>> {
        let depth = self.scop[id].depth();
        // As written if possible: the domain would replace a counter that has one value by that value.
        let functions = match pairs.as_functions(depth)? {
            None => pairs.intersect(&self.instances(id).resize(pairs.dims())).as_functions(depth)?,
            functions => functions,
        };
        let Some(functions) = functions else {
            return refuse(format!(
                "it gives an instance more than one {what}; a parameter has to be declared, as in '[n] -> {{ ... }}'"
            ));
        };
        if functions.iter().any(has_large_number) {
            return refuse(format!("it has a number beyond {LARGEST_COEFFICIENT}, the limit"));
        }
        Ok(functions)
    }

    pub(super) fn warn_of_changed_dataflow(&mut self, original: &Scop) {
        let in_old_order = Scop { imported_schedule: None, ..self.scop.clone() };
        self.warning = match dataflow::difference(original, &in_old_order, &self.names) {
            Ok(difference) => difference.map(|what| format!("the new accesses change the dataflow: {what}")),
            Err(error) => Some(format!("the new accesses may change the dataflow; {error}")),
        };
    }
}

pub(super) fn has_large_number(poly: &Poly) -> bool {
    let is_large = |poly: &Poly| poly.terms().any(|(_, coefficient)| coefficient.abs() > LARGEST_COEFFICIENT);
    let in_term = |var: &Var| matches!(var, Var::Term(term) if term.operands().into_iter().any(is_large));
    is_large(poly) || poly.mentions(&in_term)
}
