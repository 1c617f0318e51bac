//! A model as a document.

use super::document::{AccessEntry, AccessKind, ArrayEntry, Document, Size, StatementEntry};
use crate::algebra::Poly;
use crate::isl::Result;
use crate::model::print::{Names, Printer, listed_accesses};
use crate::model::{Access, Scop, StmtId};

/// `name` is the region's, and `location` its place in the source.
pub fn export(scop: &Scop, name: String, location: Option<String>) -> Result<Document> {
    let printer = Printer { scop, names: &Names::new(scop) };
    let array = |id| ArrayEntry {
        name: printer.names.array(id).into(),
        sizes: Some(printer.sizes(id).into_iter().map(Size::Text).collect()),
        element: scop[id].element.to_string(),
    };
    let statements = scop.ids().zip(scop.schedule()).map(|(id, time)| statement(printer, id, &time));
    Ok(Document {
        arrays: scop.array_ids().filter(|id| !scop[*id].strides.is_empty()).map(array).collect(),
        context: printer.context()?,
        location,
        name,
        statements: statements.collect::<Result<_>>()?,
    })
}

fn statement(printer: Printer, id: StmtId, time: &[Poly]) -> Result<StatementEntry> {
    let body = &printer.scop[id].body;
    let access = |(op, access): (_, &Access)| {
        let relation = printer.access(id, &access.place, body[op].ty)?;
        Ok(AccessEntry { kind: AccessKind::of(&body[op]), relation })
    };
    Ok(StatementEntry {
        accesses: listed_accesses(body).into_iter().map(access).collect::<Result<_>>()?,
        domain: Some(printer.domain(id)?),
        name: printer.names.statement(id).into(),
        schedule: printer.schedule(id, time)?,
    })
}
