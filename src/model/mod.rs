//! The model of a SCoP: plain values that point at nothing in the compiler.

mod body;
mod dependence;
mod invariant;
mod operation;
pub mod print;
mod reduction;

pub use body::{Access, Body, Op, OpId, OpKind, Place, SourceLine, Touch};
pub use dependence::{dependences, Dependence, Hazard};
pub use invariant::{Invariant, InvariantId, Invariants, TableField};
pub use operation::{Binary, Cast, Errno, FastMath, Operation, Predicate, Ty};
pub use reduction::Reduction;

use crate::algebra::{Cond, Poly, Var};
use crate::isl::Set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StmtId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    Array,
    /// A value that is defined in one statement and used in another.
    Value,
    /// The operand that a PHI will take.
    Phi,
    /// The operand of a PHI after the SCoP, which the SCoP never reads.
    ExitPhi,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// The program's memory. Two bases that are both `identified` never overlap.
    Memory { base: InvariantId, identified: bool },
    /// The first subscript picks a pointer from a table; the others count from there.
    Rows(TableField),
    /// A scalar, which may start with a value of the host and may be handed back as an output.
    Scalar { initial: Option<InvariantId>, output: Option<usize> },
    /// A block of this many bytes that nothing outside the SCoP sees.
    Local(Poly),
    /// Like `Local`, but only the plan says how large it is and how it is laid out.
    Temporary,
    /// Stands for `errno` where the order of its writes matters. Code never accesses it.
    Errno,
}

#[derive(Clone, Debug)]
pub struct Array {
    /// The IR's name, without `MemRef_`.
    pub name: String,
    pub kind: MemoryKind,
    /// An access of a larger type covers several elements.
    pub element: Ty,
    /// Bytes per step of each subscript. Empty for temporaries; zero for the row of a table.
    pub strides: Vec<Poly>,
    pub storage: Storage,
}

impl Array {
    pub fn temporary(name: String, element: Ty) -> Self {
        Self { name, kind: MemoryKind::Array, element, strides: Vec::new(), storage: Storage::Temporary }
    }

    /// How many elements an access of type `ty` covers.
    pub fn span(&self, ty: Ty) -> i128 {
        (ty.bytes() / self.element.bytes()).max(1)
    }

    /// In bytes from the base, or from the row's pointer.
    pub fn offset(&self, subscripts: &[Poly]) -> Poly {
        subscripts.iter().zip(&self.strides).map(|(subscript, stride)| subscript * stride).sum()
    }

    /// How many values of type `ty` the address moves with each step of `var`, if that is a constant.
    pub fn stride(&self, subscripts: &[Poly], var: &Var, ty: Ty) -> Option<i128> {
        let changes_row = matches!(self.storage, Storage::Rows(_)) && subscripts[0].contains(var);
        self.offset(subscripts).slope(var).filter(|_| !changes_row)?.exact_div(ty.bytes())?.as_constant()
    }

    /// Whether the program can see the contents afterwards.
    pub fn outlives_scop(&self) -> bool {
        !matches!(self.storage, Storage::Scalar { output: None, .. } | Storage::Local(_) | Storage::Temporary)
    }
}

#[derive(Clone)]
pub struct Statement {
    /// Without `Stmt_`.
    pub name: String,
    /// The enclosing loops, outermost first: one for each dimension of the domain.
    pub loops: Vec<LoopId>,
    pub domain: Set,
    pub body: Body,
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
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StmtId> + Clone {
        (0..self.statements.len()).map(StmtId)
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> {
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

    /// The original order as one vector of times for each statement, all of one length.
    pub fn original_schedule(&self) -> Vec<Vec<Poly>> {
        fn fill(scop: &Scop, members: &[StmtId], depth: usize, times: &mut [Vec<Poly>]) {
            let loop_at = |id: &StmtId| scop[*id].loops.get(depth).copied();
            let groups: Vec<_> =
                members.chunk_by(|a, b| loop_at(a).is_some() && loop_at(a) == loop_at(b)).collect();
            for (position, group) in groups.iter().enumerate() {
                for id in *group {
                    times[id.0].extend((groups.len() > 1).then(|| Poly::constant(position as i128)));
                    times[id.0].extend(loop_at(id).map(|_| Poly::iter(depth)));
                }
                if loop_at(&group[0]).is_some() {
                    fill(scop, group, depth + 1, times);
                }
            }
        }
        let mut times = vec![Vec::new(); self.statements.len()];
        fill(self, &self.ids().collect::<Vec<_>>(), 0, &mut times);
        let length = times.iter().map(Vec::len).max().unwrap_or(0);
        times.iter_mut().for_each(|time| time.resize(length, Poly::default()));
        times
    }

    /// The imported order if there is one, and otherwise the original.
    pub fn schedule(&self) -> Vec<Vec<Poly>> {
        self.imported_schedule.clone().unwrap_or_else(|| self.original_schedule())
    }

    /// On an instance of `first` followed by one of `second`: `first` originally runs earlier.
    pub fn runs_before(&self, first: StmtId, second: StmtId) -> Cond {
        let shared = self[first].shared_depth(&self[second]);
        let later: Vec<_> = (0..shared).map(|depth| Poly::iter(self[first].depth() + depth)).collect();
        lexicographically_less(&self[first].iterators()[..shared], &later, first < second)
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

/// Whether time `a` comes before time `b`; `on_tie` if they are equal.
pub fn lexicographically_less(a: &[Poly], b: &[Poly], on_tie: bool) -> Cond {
    let equal_before = |level: usize| Cond::all((0..level).map(|outer| Cond::equal(&a[outer], &b[outer])));
    let strict = (0..a.len()).map(|level| equal_before(level).and(Cond::lt(&a[level], &b[level])));
    Cond::any(strict.chain(on_tie.then(|| equal_before(a.len()))))
}
