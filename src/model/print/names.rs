//! The names that users know a model's parts by. All are distinct identifiers, in isl and in C.

use crate::algebra::{Poly, Var};
use crate::isl::text::{Notation, parameters_of};
use crate::model::{ArrayId, InvariantId, MemoryKind, Op, Scop, StmtId};
use std::collections::{BTreeSet, HashSet};

/// isl reads these, in any case, as part of its syntax.
const KEYWORDS: [&str; 18] = [
    "and", "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity", "infty", "max",
    "min", "mod", "nan", "not", "or", "rat", "true",
];

#[derive(Clone)]
pub struct Names {
    statements: Vec<String>,
    arrays: Vec<String>,
    /// For every invariant, by its index.
    invariants: Vec<String>,
    notation: Notation,
}

/// `text` with an underscore for each character that an identifier cannot have.
pub fn identifier(text: &str) -> String {
    text.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}

/// Counters are `i0`, `o0` and `e0` in isl's notation, and `c0` in generated loops.
fn is_reserved(name: &str) -> bool {
    let is_counter = name.strip_prefix(['i', 'o', 'e', 'c']).is_some_and(|rest| rest.parse::<u32>().is_ok());
    is_counter
        || KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name))
        || name.starts_with(|first: char| first.is_ascii_digit())
}

/// The first to want a name gets it. Later ones get a number that nobody else wants.
fn distinct(wanted: Vec<String>) -> Vec<String> {
    let mut unavailable: HashSet<_> = wanted.iter().cloned().collect();
    let mut given = HashSet::new();
    let settle = |name: String| {
        if given.insert(name.clone()) {
            return name;
        }
        let mut numbered = (2..).map(|number| format!("{name}_{number}"));
        numbered.find(|other| unavailable.insert(other.clone())).expect("numbers do not run out")
    };
    wanted.into_iter().map(settle).collect()
}

fn prefixed(prefix: &str, name: &str, position: usize) -> String {
    match name {
        "" => format!("{prefix}{position}"),
        _ => format!("{prefix}_{}", identifier(name)),
    }
}

/// The invariants in domains, subscripts and strides. Those of redirected accesses stay among them,
/// so that an import renames nothing.
fn parameters(scop: &Scop) -> BTreeSet<usize> {
    let accesses = scop.statements.iter().flat_map(|statement| &statement.body.ops).filter_map(Op::access);
    let places = accesses.flat_map(|access| access.original.iter().chain([&access.place]));
    let strides = scop.arrays.iter().flat_map(|array| &array.strides);
    let polys = places.flat_map(|place| &place.subscripts).chain(strides);
    let sets = scop.statements.iter().map(|statement| &statement.domain).chain([&scop.context]);
    let in_polys = polys.flat_map(|poly| InvariantId::among(poly.variables())).map(|id| id.0);
    in_polys.chain(sets.flat_map(parameters_of)).collect()
}

impl Names {
    pub fn new(scop: &Scop) -> Self {
        let array_name = |id: ArrayId| {
            let suffix = if scop[id].kind == MemoryKind::Phi { "__phi" } else { "" };
            prefixed("MemRef", &scop[id].name, id.0) + suffix
        };
        let parameters = parameters(scop);
        // Parameters choose first, since they are the ones that users type.
        let mut order: Vec<_> = (0..scop.invariants.count()).collect();
        order.sort_by_key(|index| !parameters.contains(index));
        let invariant_name = |(position, index): (usize, &usize)| match identifier(
            scop.invariants.name(InvariantId(*index)),
        ) {
            name if name.is_empty() => format!("p_{position}"),
            name if is_reserved(&name) => format!("p_{name}"),
            name => name,
        };
        let wanted = order.iter().enumerate().map(invariant_name).collect();
        let mut named: Vec<_> = order.into_iter().zip(distinct(wanted)).collect();
        let notation = Notation(named[..parameters.len()].to_vec());
        named.sort();
        Self {
            statements: distinct(scop.ids().map(|id| prefixed("Stmt", &scop[id].name, id.0)).collect()),
            arrays: distinct(scop.array_ids().map(array_name).collect()),
            invariants: named.into_iter().map(|(_, name)| name).collect(),
            notation,
        }
    }

    /// Such as `Stmt_for_body`.
    pub fn statement(&self, id: StmtId) -> &str {
        &self.statements[id.0]
    }

    /// Such as `MemRef_A` or `MemRef_sum__phi`.
    pub fn array(&self, id: ArrayId) -> &str {
        &self.arrays[id.0]
    }

    /// Of any invariant, whether or not it is in the [`notation`](Self::notation).
    pub fn parameter(&self, id: InvariantId) -> &str {
        &self.invariants[id.0]
    }

    /// For [`Poly::render`] and `Cond::render`.
    pub fn variable(&self, var: &Var) -> String {
        match var {
            Var::Param(index) => self.parameter(InvariantId(*index)).to_owned(),
            _ => Poly::var(var.clone()).to_string(),
        }
    }

    pub fn poly(&self, poly: &Poly) -> String {
        poly.render(&|var| self.variable(var))
    }

    pub fn notation(&self) -> &Notation {
        &self.notation
    }

    pub fn find_statement(&self, name: &str) -> Option<StmtId> {
        self.statements.iter().position(|other| other == name).map(StmtId)
    }

    pub fn find_array(&self, name: &str) -> Option<ArrayId> {
        self.arrays.iter().position(|other| other == name).map(ArrayId)
    }

    /// Names the array that the model gains next.
    pub fn add_array(&mut self, name: &str) {
        self.arrays.push(name.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_never_takes_a_name_that_is_wanted_later() {
        let wanted = ["a", "a", "a_2", "a", "b"].map(String::from).to_vec();
        assert_eq!(distinct(wanted), ["a", "a_3", "a_2", "a_4", "b"]);
    }

    #[test]
    fn words_that_isl_would_misread_are_reserved() {
        assert!(["Min", "NaN", "true", "i0", "e12", "3d"].into_iter().all(is_reserved));
        assert!(!["minimum", "i", "n0", "i0x"].into_iter().any(is_reserved));
    }
}
