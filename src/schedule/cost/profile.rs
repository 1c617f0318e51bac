//! A statement reduced to the numbers that its cost depends on.
//!
//! Timings are in cycles, from the vendors' tables for Zen 4, Zen 5 and Golden Cove, rounded toward
//! the slowest of them.

use super::MAX_ITERATORS;
use crate::algebra::{Cond, Poly, Var};
use crate::isl;
use crate::model::{
    ArrayId, Binary, Body, Cast, Dependence, Hazard, Invariant, Op, OpId, OpKind, Operation, Scop, StmtId,
    Storage, Ty,
};
use crate::target::Target;

/// Of integers.
const DIVISION: f64 = 7.0;
/// Of a fixed element, after a store that might have hit it.
const RELOAD: f64 = 1.0;

/// How long an operation occupies its units, and how long until its result is there.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub scalar: f64,
    pub vector: f64,
    pub latency: f64,
    /// Whether a vector takes one scalar operation for each lane.
    pub is_serial: bool,
}

pub struct Work {
    /// A bit for each iterator that the value depends on.
    pub uses: u32,
    pub timing: Timing,
    pub inputs: Vec<OpId>,
}

/// Accesses to one array that differ only by constants.
pub struct Stream {
    pub array: ArrayId,
    pub ty: Ty,
    pub bytes: f64,
    pub is_scratch: bool,
    /// For each subscript, the slope of each iterator.
    pub slopes: Vec<Vec<i64>>,
    pub uses: u32,
    /// Each access, whether it writes, and its constants.
    pub accesses: Vec<(OpId, bool, Vec<i64>)>,
    /// The iterators that occur in a clamp, a quotient or the like.
    pub bent: u32,
    pub has_guarded_store: bool,
    /// Whether any access to the array has a guard, which keeps it from being transposed.
    pub is_guarded: bool,
    strides: Vec<Option<i64>>,
    widest_interleaving: i64,
}

pub struct Profile {
    pub depth: usize,
    pub ops: Vec<Work>,
    /// For each operation, whether the original runs it whichever way its branches on data go.
    pub certain: Vec<bool>,
    pub streams: Vec<Stream>,
    pub widest_bytes: usize,
    pub has_vectors: bool,
    /// A bit for each loop that carries a dependence of the statement on itself, or innermost on a later
    /// one, other than that of a sum which may be reordered.
    pub carriers: u32,
    /// The statements in the same loops that never run in the same iteration.
    pub rivals: Vec<StmtId>,
    /// For each iterator, those that share an inequality of the domain with it.
    pub ties: [u16; MAX_ITERATORS],
    /// Whether LLVM's vectorizer gives up on it, as the source has it.
    pub defeats_llvm: bool,
    /// Whether LLVM needs a test for overlap to vectorize it.
    pub may_overlap: bool,
    pub reloads_a_sum: bool,
    /// The cycles of each iteration of the source's innermost loop for work that the model is rid of.
    pub burden: f64,
}

impl Stream {
    /// Elements from one value of the iterator to the next, if that is a constant.
    pub fn stride(&self, iterator: usize) -> Option<i64> {
        self.strides[iterator]
    }

    /// Whether a vector along the iterator has to be put together from pieces.
    pub fn is_strided(&self, iterator: usize) -> bool {
        self.stride(iterator).is_none_or(|stride| stride > self.widest_interleaving)
    }

    pub fn writes(&self) -> bool {
        self.accesses.iter().any(|(_, writes, _)| *writes)
    }
}

impl Profile {
    pub fn new(scop: &Scop, id: StmtId, dependences: &[Dependence], target: Target) -> isl::Result<Self> {
        let (body, depth, mut carriers) = (&scop[id].body, scop[id].depth(), 0);
        let backward = dependences
            .iter()
            .filter(|own| own.sink == id && own.source >= id && own.hazard != Hazard::Reduction);
        for dependence in backward {
            let at = scop[dependence.source].depth();
            for level in 0..scop[dependence.source].shared_depth(&scop[id]) {
                let same_outer =
                    Cond::all((0..level).map(|outer| Cond::equal(Poly::iter(outer), Poly::iter(at + outer))));
                let carried = same_outer.and(Cond::lt(Poly::iter(level), Poly::iter(at + level)));
                let is_in_the_way = dependence.source == id || level + 1 == depth;
                if is_in_the_way
                    && carriers & 1 << level == 0
                    && !dependence.pairs.such_that(&carried).is_empty()?
                {
                    carriers |= 1 << level;
                }
            }
        }
        let bits = |test: &dyn Fn(&Var) -> bool| {
            (0..depth)
                .filter(|iterator| test(&Var::Iter(*iterator)))
                .fold(0, |bits, iterator| bits | 1 << iterator)
        };
        let mut rivals = Vec::new();
        for other in scop.ids().filter(|other| scop[*other].loops == scop[id].loops) {
            rivals.extend(scop[other].domain.intersect(&scop[id].domain).is_empty()?.then_some(other));
        }
        let mut ties = [0; MAX_ITERATORS];
        for poly in scop[id].domain.to_cond()?.inequalities() {
            let together: u32 = bits(&|var| poly.contains(var));
            (0..depth)
                .filter(|iterator| together & 1 << iterator != 0)
                .for_each(|iterator| ties[iterator] |= (together & !(1 << iterator)) as u16);
        }
        let mut ops = Vec::<Work>::new();
        for op in &body.ops {
            let own = bits(&|var| op.polys().iter().any(|poly| poly.contains(var)));
            let is_updated = op.access().is_some_and(|access| {
                body.touches().any(|touch| touch.writes && *touch.place == access.place)
            });
            let uses = op
                .inputs()
                .fold(if is_updated { u32::MAX } else { own }, |uses, input| uses | ops[input.0].uses);
            ops.push(Work { uses, timing: timing(scop, body, op, target), inputs: op.inputs().collect() });
        }
        let mut streams = Vec::<Stream>::new();
        for touch in body.touches().filter(|touch| scop[touch.place.array].storage != Storage::Errno) {
            let (array, subscripts) = (&scop[touch.place.array], &touch.place.subscripts);
            let slope = |subscript: &Poly, var: Var| {
                if subscript.has_terms() && subscript.coefficient(&var) == 0 {
                    subscript.contains(&var).into()
                } else {
                    subscript.coefficient(&var) as i64
                }
            };
            let slopes: Vec<Vec<_>> = subscripts
                .iter()
                .map(|s| (0..depth).map(|iterator| slope(s, Var::Iter(iterator))).collect())
                .collect();
            let straightened: Vec<Poly> = slopes
                .iter()
                .map(|slopes| {
                    (0..depth).map(|iterator| Poly::iter(iterator) * i128::from(slopes[iterator])).sum()
                })
                .collect();
            let stride = |iterator: usize| match array.storage {
                // Until `lay_out` says otherwise, a temporary suits whichever loop is vectorized.
                Storage::Temporary => Some(slopes.iter().any(|slopes| slopes[iterator] != 0).into()),
                _ => array
                    .stride(&straightened, &Var::Iter(iterator), touch.ty)
                    .map(|stride| stride.abs() as i64),
            };
            let bent = bits(&|var| {
                subscripts.iter().any(|s| s.filter(|vars| matches!(vars[..], [Var::Term(_)])).contains(var))
            });
            let access = (touch.op, touch.writes, subscripts.iter().map(offset).collect());
            match streams
                .iter_mut()
                .find(|stream| stream.array == touch.place.array && stream.slopes == slopes)
            {
                Some(stream) => {
                    stream.accesses.push(access);
                    stream.bent |= bent;
                }
                None => streams.push(Stream {
                    array: touch.place.array,
                    ty: touch.ty,
                    bytes: touch.ty.bytes() as f64,
                    is_scratch: array.storage == Storage::Temporary,
                    uses: bits(&|var| subscripts.iter().any(|s| s.contains(var))),
                    bent,
                    strides: (0..depth).map(stride).collect(),
                    widest_interleaving: (2..)
                        .take_while(|stride| target.interleaves(touch.ty, *stride))
                        .last()
                        .unwrap_or(1) as i64,
                    accesses: vec![access],
                    has_guarded_store: body
                        .touches()
                        .any(|other| other.writes && other.guarded && other.place.array == touch.place.array),
                    is_guarded: body
                        .touches()
                        .any(|other| other.guarded && other.place.array == touch.place.array),
                    slopes,
                }),
            }
        }
        let as_written = scop[id].as_written;
        let data = || body.ops.iter().filter(|op| !matches!(op.kind, OpKind::Invariant(_)));
        Ok(Self {
            depth,
            ops,
            certain: certain(body),
            streams,
            widest_bytes: data().map(|op| op.ty.bytes() as usize).max().unwrap_or(8),
            has_vectors: body.ops.iter().all(|op| op.ty.has_vectors()),
            carriers,
            rivals,
            burden: DIVISION * as_written.divisions as f64 + if as_written.is_scalar { RELOAD } else { 0.0 },
            ties,
            may_overlap: as_written.may_overlap,
            reloads_a_sum: as_written.reloads_a_sum,
            defeats_llvm: as_written.is_scalar
                || body.ops.iter().filter_map(Op::operation).any(Operation::is_call)
                || scop.has_a_scalar_extremum(id),
        })
    }

    /// Settles the subscript along which the elements of a temporary are adjacent.
    pub fn lay_out(&mut self, temporary: ArrayId, fastest: usize) {
        for stream in self.streams.iter_mut().filter(|stream| stream.array == temporary) {
            for (iterator, stride) in stream.strides.iter_mut().enumerate() {
                let mut others =
                    stream.slopes.iter().enumerate().filter(|(position, _)| *position != fastest);
                *stride = stride.filter(|_| others.all(|(_, slopes)| slopes[iterator] == 0));
            }
        }
    }

    pub fn uses(&self, op: OpId) -> u32 {
        self.ops[op.0].uses
    }

    pub fn is_in_a_store(&self, iterator: usize) -> bool {
        self.streams.iter().any(|stream| stream.writes() && stream.uses & 1 << iterator != 0)
    }

    pub fn is_in_a_subscript(&self, iterator: usize) -> bool {
        self.streams.iter().any(|stream| stream.uses & 1 << iterator != 0)
    }

    pub fn crosses_rows(&self, iterator: usize) -> bool {
        self.streams.iter().any(|stream| stream.is_strided(iterator))
    }

    /// Whether something that is only read varies with both iterators.
    pub fn shares_a_load(&self, a: usize, b: usize) -> bool {
        self.streams
            .iter()
            .any(|stream| !stream.writes() && stream.uses & 1 << a != 0 && stream.uses & 1 << b != 0)
    }

    /// Marks `roots` and all that they are computed from, without looking past `packed`.
    pub fn behind(&self, roots: impl IntoIterator<Item = OpId>, packed: &[OpId]) -> Vec<bool> {
        let mut needed = vec![false; self.ops.len()];
        roots.into_iter().for_each(|root| needed[root.0] = true);
        for index in (0..self.ops.len()).rev() {
            needed[index] &= !packed.contains(&OpId(index));
            if needed[index] {
                self.ops[index].inputs.iter().for_each(|input| needed[input.0] = true);
            }
        }
        needed
    }

    /// The operations that still run where `packed` come from buffers.
    pub fn live(&self, packed: &[OpId]) -> Vec<bool> {
        if packed.is_empty() {
            return vec![true; self.ops.len()];
        }
        self.behind(
            self.streams
                .iter()
                .flat_map(|stream| &stream.accesses)
                .filter(|access| access.1)
                .map(|access| access.0),
            packed,
        )
    }

    /// Whether a load behind `value` jumps from row to row along the iterator.
    pub fn is_strided(&self, value: OpId, iterator: usize) -> bool {
        let needed = self.behind([value], &[]);
        self.streams.iter().any(|stream| {
            stream.is_strided(iterator) && stream.accesses.iter().any(|access| needed[access.0.0])
        })
    }
}

/// A selection may stand for a branch, so only its test counts, and a guarded store only its guard.
fn certain(body: &Body) -> Vec<bool> {
    let mut needed = vec![false; body.ops.len()];
    for (id, op) in body.iter().rev() {
        needed[id.0] |= op.has_effect();
        let is_selection = op.operation() == Some(&Operation::Select);
        let is_cheap = |arm: &OpId| body[*arm].operation().is_none() && body[*arm].guard.is_none();
        let operands = op.operands.iter().enumerate().filter(|(position, arm)| {
            op.guard.is_none() && (!is_selection || *position == 0 || is_cheap(arm))
        });
        if needed[id.0] {
            operands.map(|(_, operand)| *operand).chain(op.guard).for_each(|input| needed[input.0] = true);
        }
        needed[id.0] &= op.guard.is_none();
    }
    needed
}

/// A subscript's constant, looking through clamps.
fn offset(subscript: &Poly) -> i64 {
    let inner = |var: &Var| match var {
        Var::Term(term) => term.as_choice().map(|(_, a, b)| offset(if a.varies() { a } else { b })),
        _ => None,
    };
    subscript.constant_part() as i64
        + subscript.terms().flat_map(|(vars, _)| vars).filter_map(inner).sum::<i64>()
}

fn timing(scop: &Scop, body: &Body, op: &Op, target: Target) -> Timing {
    let plain = |throughput: f64, latency: f64| Timing {
        scalar: throughput,
        vector: throughput.max(0.4),
        latency,
        is_serial: false,
    };
    let serial =
        |cycles: f64| Timing { scalar: cycles, vector: cycles + 1.0, latency: 2.0 * cycles, is_serial: true };
    // Each move of an x87 number costs more than the arithmetic on it, and few fit in registers.
    if op.ty == Ty::X87 && op.access().is_some() {
        return Timing { latency: 0.0, ..serial(4.0) };
    }
    let Some(operation) = op.operation() else {
        return if let OpKind::Index(_) = op.kind { plain(0.25, 1.0) } else { Timing::default() };
    };
    let is_constant = |id: &OpId| matches!(body[*id].kind, OpKind::Invariant(id) if matches!(scop.invariants.node(id), Invariant::Constant(_)));
    let divider = if op.ty == Ty::Float { 3.0 } else { 4.5 };
    let wide = if target.vector_bytes >= 64 { 1.5 } else { 1.0 };
    match operation {
        Operation::Negate | Operation::Freeze | Operation::Cast(Cast::Bits) => Timing::default(),
        _ if operation.is_square_root() => {
            Timing { vector: 1.8 * divider * wide, ..plain(1.8 * divider, 18.0) }
        }
        Operation::Binary(Binary::FDiv) => Timing { vector: divider * wide, ..plain(divider, 13.0) },
        _ if operation.is_call() || *operation == Operation::Binary(Binary::FRem) => serial(20.0),
        _ if operation.is_integer_division() && op.operands.last().is_some_and(is_constant) => {
            Timing { vector: 2.5, ..plain(1.0, 5.0) }
        }
        _ if operation.is_integer_division() => serial(DIVISION),
        _ if !op.ty.has_vectors() => serial(2.0),
        Operation::Intrinsic("fmuladd") if !target.has_fused_multiply_add => plain(0.8, 3.0),
        Operation::Intrinsic("fmuladd" | "fma") => plain(0.5, 4.0),
        Operation::Binary(Binary::FAdd | Binary::FSub) => plain(0.4, 2.5),
        Operation::Binary(Binary::Mul) => Timing { vector: 0.7, ..plain(0.5, 3.0) },
        Operation::Cast(Cast::SExt | Cast::ZExt | Cast::Trunc) => plain(0.1, 1.0),
        Operation::Select | Operation::Compare(_) => plain(0.35, 2.0),
        _ if op.ty.is_float() => plain(0.5, 3.0),
        _ => plain(0.25, 1.0),
    }
}
