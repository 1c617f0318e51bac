//! The model of a SCoP: plain values that point at nothing in the compiler.

mod array;
mod body;
mod dependence;
mod extremum;
mod invariant;
mod operation;
mod order;
pub mod print;
mod reduction;

pub use array::{Array, MemoryKind, Storage};
pub use body::{Access, Body, Op, OpId, OpKind, Place, SourceLine, Touch};
pub use dependence::{Dependence, Hazard, dependences};
pub use extremum::Extremum;
pub use invariant::{Invariant, InvariantId, Invariants, TableField};
pub use operation::{Binary, Cast, Errno, FastMath, Operation, Predicate, Ty};
pub use order::lexicographically_less;
pub use reduction::Reduction;

use crate::algebra::{Cond, Poly};
use crate::isl::Set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StmtId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub usize);

#[derive(Clone)]
pub struct Statement {
    /// Without `Stmt_`.
    pub name: String,
    /// The enclosing loops, outermost first: one for each dimension of the domain.
    pub loops: Vec<LoopId>,
    pub domain: Set,
    pub body: Body,
    pub as_written: AsWritten,
}

/// What slows the original's innermost loop down, and is gone from the model or will be.
#[derive(Clone, Copy, Default)]
pub struct AsWritten {
    /// By a variable, in each iteration, for subscripts and conditions.
    pub divisions: usize,
    /// Whether LLVM's test for overlap is bound to fail, so that its vector loop never runs.
    pub is_scalar: bool,
    /// Whether LLVM cannot tell its arrays apart, so that it stays scalar where it is unrolled.
    pub may_overlap: bool,
    /// Whether a sum goes through memory in each iteration, since another store might hit it.
    pub reloads_a_sum: bool,
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    pub fn shared_depth(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count()
    }

    pub fn iterators(&self) -> Vec<Poly> {
        (0..self.depth()).map(Poly::iter).collect()
    }
}

/// `low <= value <= high`
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub value: Poly,
    pub low: i64,
    pub high: i64,
}

/// Something the model takes for granted at every point of `domain`; the run-time check proves it.
#[derive(Clone)]
pub struct Assumption {
    pub need: Need,
    pub domain: Set,
}

/// An invariant that reads memory, and where the original code reads it.
#[derive(Clone)]
pub struct HoistedLoad {
    pub value: InvariantId,
    /// Whether the memory is known to be readable on entry.
    pub always_safe: bool,
    pub sites: Vec<Site>,
}

#[derive(Clone)]
pub struct Site {
    pub domain: Set,
    /// For a row's length, the row.
    pub row: Poly,
    /// Whether a data-dependent branch may skip the load.
    pub guarded: bool,
}

/// A static control part. Its original order is that of `statements`, inside their loops.
#[derive(Clone)]
pub struct Scop {
    pub invariants: Invariants,
    pub arrays: Vec<Array>,
    pub statements: Vec<Statement>,
    /// The parameter values for which new code runs at all.
    pub context: Set,
    pub assumptions: Vec<Assumption>,
    /// In the order of their first sites.
    pub hoisted: Vec<HoistedLoad>,
    /// Where `errno` is, if a statement may set it. No access may touch it then.
    pub errno_address: Option<InvariantId>,
    /// For each statement its time, if the user has imported an order.
    pub imported_schedule: Option<Vec<Vec<Poly>>>,
}

impl std::ops::Index<StmtId> for Scop {
    type Output = Statement;
    fn index(&self, id: StmtId) -> &Statement {
        &self.statements[id.0]
    }
}

impl std::ops::Index<ArrayId> for Scop {
    type Output = Array;
    fn index(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }
}

impl Scop {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StmtId> + Clone + use<> {
        (0..self.statements.len()).map(StmtId)
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId)
    }

    pub fn add_array(&mut self, array: Array) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() - 1)
    }

    /// This id and all after it are free.
    pub fn unused_loop(&self) -> LoopId {
        LoopId(
            self.statements
                .iter()
                .flat_map(|statement| &statement.loops)
                .map(|id| id.0 + 1)
                .max()
                .unwrap_or(0),
        )
    }

    pub fn touches(&self, array: ArrayId) -> impl Iterator<Item = (StmtId, Touch<'_>)> {
        let all = self.ids().flat_map(|id| self[id].body.touches().map(move |touch| (id, touch)));
        all.filter(move |(_, touch)| touch.place.array == array)
    }

    /// Whether statements of different outermost loops use one array of several dimensions.
    pub fn shares_a_matrix_between_nests(&self) -> bool {
        self.array_ids().any(|array| {
            let users = self
                .touches(array)
                .filter(|(id, touch)| self[*id].depth() > 1 && touch.place.subscripts.len() > 1);
            let nests = Vec::from_iter(users.map(|(id, _)| self[id].loops[0]));
            nests.first() != nests.last()
        })
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.touches(array).any(|(_, touch)| touch.writes)
    }

    /// The model takes every pointer in memory for eight bytes.
    pub fn has_pointers_in_arrays(&self) -> bool {
        let mut touches = self.statements.iter().flat_map(|statement| statement.body.touches());
        touches.any(|touch| touch.ty == Ty::Pointer && !touch.place.subscripts.is_empty())
            || self.arrays.iter().any(|array| matches!(array.storage, Storage::Rows(_)))
    }

    /// The invariants that bodies, arrays and assumptions mention. Domains may mention more.
    pub fn invariants_in_use(&self) -> Vec<InvariantId> {
        let ops = || self.statements.iter().flat_map(|statement| &statement.body.ops);
        let polys = ops()
            .flat_map(Op::polys)
            .chain(self.arrays.iter().flat_map(|array| &array.strides))
            .chain(self.assumptions.iter().map(|assumption| &assumption.need.value));
        let operands =
            ops().filter_map(|op| if let OpKind::Invariant(id) = op.kind { Some(id) } else { None });
        let storage = self.arrays.iter().filter_map(|array| match array.storage {
            Storage::Memory { base, .. } => Some(base),
            Storage::Rows(field) => Some(field.table),
            Storage::Scalar { initial, .. } => initial,
            _ => None,
        });
        polys.flat_map(|poly| InvariantId::among(poly.variables())).chain(operands).chain(storage).collect()
    }

    /// On an instance with `depth` iterators followed by another: the two touch a common byte.
    pub fn collide(&self, first: Touch, depth: usize, second: Touch) -> Cond {
        let last = first.place.subscripts.len().wrapping_sub(1);
        let pairs = first.place.subscripts.iter().zip(&second.place.subscripts).enumerate();
        Cond::all(pairs.map(|(position, (a, b))| {
            let b = b.shift_iterators(depth);
            let span = |ty| if position == last { self[first.place.array].span(ty) } else { 1 };
            Cond::lt(a, &b + span(second.ty)).and(Cond::lt(b, a + span(first.ty)))
        }))
    }
}
