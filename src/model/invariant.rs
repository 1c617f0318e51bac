//! Values that stay the same while a SCoP runs, as a graph over the host function's values.

use super::{Operation, Ty};
use crate::algebra::{Monomial, Poly, Var};
use std::collections::{BTreeSet, HashMap};

/// Also the index of the parameter that stands for the value in polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InvariantId(pub usize);

impl InvariantId {
    pub fn poly(self) -> Poly {
        Poly::param(self.0)
    }

    pub fn among(variables: BTreeSet<Var>) -> impl Iterator<Item = Self> {
        variables
            .into_iter()
            .filter_map(|var| if let Var::Param(index) = var { Some(Self(index)) } else { None })
    }
}

/// One field of the entries of a table that has an entry for each row of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableField {
    pub table: InvariantId,
    pub entry_bytes: i128,
    pub offset: i128,
}

impl TableField {
    /// In bytes from the start of the table.
    pub fn position(&self, row: &Poly) -> Poly {
        row * self.entry_bytes + self.offset
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invariant {
    /// The argument with this index, which the host passes.
    Input(usize),
    Constant(u128),
    /// Divisions here never trap, whatever the divisor.
    Apply(Operation, Vec<InvariantId>),
    /// A polynomial in other invariants that isl should see as one parameter.
    Formula(Poly),
    /// A load from `base + offset` that no store of the SCoP changes.
    Load {
        base: InvariantId,
        offset: i128,
    },
    /// The address `base + offset`, as the start of an array of one element. The SCoP stores there
    /// but never needs what it stored, so a `Load` of the same place may be hoisted all the same.
    Cell {
        base: InvariantId,
        offset: i128,
    },
    /// A length that every row in use has: the field, less the field at `minus` if there is one.
    RowLength {
        field: TableField,
        minus: Option<i128>,
    },
}

#[derive(Clone, Default)]
pub struct Invariants {
    nodes: Vec<(Invariant, Ty)>,
    names: Vec<String>,
    known: HashMap<(Invariant, Ty), InvariantId>,
    /// What some inputs are seen never to exceed, such as the size of a block. Only estimates use it.
    pub ceilings: HashMap<InvariantId, i128>,
}

impl Invariants {
    /// Equal nodes get one id, and the first name offered.
    pub fn intern(&mut self, node: Invariant, ty: Ty, name: impl FnOnce() -> String) -> InvariantId {
        *self.known.entry((node.clone(), ty)).or_insert_with(|| {
            self.nodes.push((node, ty));
            self.names.push(name());
            InvariantId(self.nodes.len() - 1)
        })
    }

    pub fn integer(&mut self, value: i128, ty: Ty) -> InvariantId {
        let bits = if let Ty::Int(bits) = ty { bits } else { 128 };
        self.intern(Invariant::Constant(value as u128 & (u128::MAX >> (128 - bits))), ty, String::new)
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: InvariantId) -> &Invariant {
        &self.nodes[id.0].0
    }

    pub fn ty(&self, id: InvariantId) -> Ty {
        self.nodes[id.0].1
    }

    /// Empty for a value that the IR does not name.
    pub fn name(&self, id: InvariantId) -> &str {
        &self.names[id.0]
    }

    /// The most that a sum of such inputs can be.
    pub fn ceiling(&self, poly: &Poly) -> Option<i128> {
        let term = |(vars, coefficient): (&Monomial, i128)| match vars[..] {
            [] => Some(coefficient),
            [Var::Param(index)] if coefficient > 0 => {
                coefficient.checked_mul(*self.ceilings.get(&InvariantId(index))?)
            }
            _ => None,
        };
        poly.terms().map(term).sum()
    }

    pub fn operands(&self, id: InvariantId) -> Vec<InvariantId> {
        match self.node(id) {
            Invariant::Input(_) | Invariant::Constant(_) => Vec::new(),
            Invariant::Apply(_, operands) => operands.clone(),
            Invariant::Formula(poly) => InvariantId::among(poly.variables()).collect(),
            Invariant::Load { base, .. } | Invariant::Cell { base, .. } => vec![*base],
            Invariant::RowLength { field, .. } => vec![field.table],
        }
    }

    /// `roots` and everything they are computed from. Operands sort before their users.
    pub fn closure(&self, roots: impl IntoIterator<Item = InvariantId>) -> BTreeSet<InvariantId> {
        self.closure_through(roots, |_| true)
    }

    /// The same, but without the operands of the nodes that fail `test`.
    pub fn closure_through(
        &self,
        roots: impl IntoIterator<Item = InvariantId>,
        test: impl Fn(&Invariant) -> bool,
    ) -> BTreeSet<InvariantId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if found.insert(id) && test(self.node(id)) {
                pending.extend(self.operands(id));
            }
        }
        found
    }

    /// The nodes that read memory, among `roots` and everything they are computed from.
    pub fn loads_behind(&self, roots: impl IntoIterator<Item = InvariantId>) -> BTreeSet<InvariantId> {
        let reads =
            |id: &InvariantId| matches!(self.node(*id), Invariant::Load { .. } | Invariant::RowLength { .. });
        self.closure(roots).into_iter().filter(reads).collect()
    }
}
