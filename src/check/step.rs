//! What a check consists of, as code generation reads it.

use crate::algebra::{Cond, Poly, Var};
use crate::model::{InvariantId, TableField, Ty};
use std::collections::BTreeSet;

/// Why the original code runs instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    TooSmall = 1,
    Overlap,
    Assumption,
    NoMemory,
}

/// The number of a table's row.
pub const ROW: Var = Var::Dim(0);

/// The value of one of the fields that a step reads in each row.
pub fn field(position: usize) -> Var {
    Var::Dim(1 + position)
}

#[derive(Clone, Debug)]
pub enum Step {
    Require(Cond, Reason),
    /// Gives a load or a row length its value, from this row; zero unless `guard` holds.
    Hoist {
        value: InvariantId,
        row: Poly,
        guard: Cond,
    },
    EachRow {
        rows: (Poly, Poly),
        fields: Vec<(TableField, Ty)>,
        holds: Cond,
        reason: Reason,
    },
    /// No span that is written shares a byte with another.
    Disjoint(Vec<Span>),
}

/// The addresses from `start` up to `end`.
#[derive(Clone, Debug)]
pub struct Span {
    /// With a table there is a span for each of these rows, in terms of [`ROW`] and `field(0)`.
    pub table: Option<(TableField, (Poly, Poly))>,
    pub start: Poly,
    pub end: Poly,
    pub written: bool,
}

impl Step {
    pub fn variables(&self) -> BTreeSet<Var> {
        let of_table =
            |field: &TableField, rows: &(Poly, Poly)| [field.table.poly(), rows.0.clone(), rows.1.clone()];
        let (polys, cond): (Vec<_>, _) = match self {
            Step::Require(cond, _) => (Vec::new(), cond),
            Step::Hoist { value, row, guard } => (vec![value.poly(), row.clone()], guard),
            Step::EachRow { rows, fields, holds, .. } => {
                (fields.iter().flat_map(|(field, _)| of_table(field, rows)).collect(), holds)
            }
            Step::Disjoint(spans) => {
                let tables =
                    spans.iter().flat_map(|span| &span.table).flat_map(|(field, rows)| of_table(field, rows));
                (
                    tables
                        .chain(spans.iter().flat_map(|span| [span.start.clone(), span.end.clone()]))
                        .collect(),
                    &Cond::TRUE,
                )
            }
        };
        polys.iter().flat_map(Poly::variables).chain(cond.variables()).collect()
    }
}
