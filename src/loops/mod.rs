//! Lowers a plan to loops over straight runs of vector operations. It decides nothing about order.
//!
//! Strips of lanes seldom fit a domain exactly, so each innermost loop comes in up to three forms:
//! *steady*, with every lane in use and accumulators in registers; *edge*, the same under masks that
//! do not change in the loop; and *ragged*, one iteration at a time, for all the rest.

mod block;
mod bounds;
mod carry;
mod edges;
mod facts;
mod lanes;
mod layout;
mod leaf;
mod neighbours;
mod nest;
mod pieces;
mod plain;
mod prefetch;
pub mod print;
mod program;
mod promote;
mod region;
mod storage;
mod transpose;

pub use layout::{ALIGNMENT, Layout, STACK_BYTES};
pub use plain::in_model_order;
pub use storage::temporary_order;

use crate::algebra::{Cond, Poly, Var};
use crate::isl;
use crate::model::{Array, ArrayId, FastMath, InvariantId, Operation, Place, Scop, SourceLine, Ty};
use crate::plan::{Kind, Loop, Node};
use crate::target::Target;

/// The number of a vector's lane. A polynomial that mentions it is a vector.
pub const LANE: Var = Var::Dim(usize::MAX);

/// The most operations in the code for one SCoP.
pub const MAX_STEPS: usize = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Analysis(#[from] isl::Error),
    #[error("the bounds of a new loop cannot be expressed")]
    Bounds,
    #[error("its new code would have more than {MAX_STEPS} operations, the limit")]
    TooLarge,
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Program {
    /// The model's arrays and then the buffers. None is a `Temporary` any more.
    pub arrays: Vec<Array>,
    pub code: Code,
    /// The local arrays that each iteration of a parallel loop uses anew.
    pub reused: Vec<ArrayId>,
    /// Whether it has jammed loops without vectors.
    pub has_scalar_jam: bool,
    pub target: Target,
}

#[derive(Clone)]
pub enum Code {
    Block(Vec<Code>),
    For(For),
    If {
        cond: Cond,
        then: Box<Code>,
        otherwise: Box<Code>,
    },
    /// While `var <= last`, runs the first case that holds and moves on to its `next`.
    Scan {
        var: Var,
        first: Poly,
        last: Poly,
        cases: Vec<Case>,
    },
    Run(Run),
}

#[derive(Clone)]
pub struct For {
    pub var: Var,
    pub first: Poly,
    pub last: Poly,
    pub step: i128,
    pub pace: Pace,
    pub parallel: bool,
    /// The lag of the pipelined loop around it.
    pub follows: Option<usize>,
    pub body: Box<Code>,
}

/// How much of LLVM's effort a loop deserves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// It runs a few iterations at an edge.
    Odd,
    Steady,
    /// LLVM may still vectorize and unroll it.
    Open,
}

#[derive(Clone)]
pub struct Case {
    pub cond: Cond,
    pub code: Code,
    pub next: Poly,
}

#[derive(Clone)]
pub struct Run {
    pub lanes: usize,
    pub steps: Vec<(Step, SourceLine)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepId(pub usize);

/// A variable that carries a value from one run to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub number: usize,
    pub ty: Ty,
    pub lanes: usize,
}

/// Lanes whose guard is false are not accessed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub place: Place,
    pub ty: Ty,
    pub lanes: usize,
    pub align: u32,
    pub guard: Option<StepId>,
    /// The guard without what depends on data. A table has a row for each of these lanes.
    pub in_domain: Option<StepId>,
}

/// A value is a vector if anything that it is computed from is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Invariant(InvariantId),
    Index(Poly, Ty),
    Test(Cond),
    Apply {
        operation: Operation,
        flags: FastMath,
        ty: Ty,
        operands: Vec<StepId>,
        guard: Option<StepId>,
    },
    Load(Transfer),
    Store(Transfer, StepId),
    /// A hint that the element will be read soon. It need not exist.
    Prefetch(Place),
    Get(Register),
    Put(Register, StepId),
    /// The listed lanes of two vectors side by side.
    Shuffle(StepId, StepId, Vec<usize>),
}

impl Code {
    pub const NOTHING: Code = Code::Block(Vec::new());

    fn choose(cond: Cond, then: Code, otherwise: Code) -> Code {
        match cond.as_constant() {
            Some(true) => then,
            Some(false) => otherwise,
            None => Code::If { cond, then: then.into(), otherwise: otherwise.into() },
        }
    }

    fn repeat(var: Var, first: Poly, last: Poly, step: usize, body: Code) -> Code {
        Code::For(For {
            var,
            first,
            last,
            step: step as i128,
            pace: Pace::Odd,
            parallel: false,
            follows: None,
            body: body.into(),
        })
    }

    pub fn children(&self) -> Vec<&Code> {
        match self {
            Code::Block(parts) => parts.iter().collect(),
            Code::For(own) => vec![&own.body],
            Code::If { then, otherwise, .. } => vec![then, otherwise],
            Code::Scan { cases, .. } => cases.iter().map(|case| &case.code).collect(),
            Code::Run(_) => Vec::new(),
        }
    }

    /// This code and all inside it.
    pub fn descendants(&self) -> Vec<&Code> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Code::descendants)).collect()
    }
}

pub fn lower(scop: &Scop, plan: &Node, target: Target) -> Result<Program> {
    let (tree, arrays, reused) = pieces::place(scop, plan)?;
    let lowering = nest::Lowering::new(facts::Facts::new(scop), &arrays, target);
    let code = lowering.tree(&tree, &nest::Scope::outermost(scop.context.hull().to_cond()?))?;
    let has = |loops: &[&Loop], test: fn(Kind) -> bool| loops.iter().any(|own| test(own.kind));
    let mut paths = scop.ids().map(|id| plan.loops_around(id));
    let has_scalar_jam = paths.any(|loops| {
        has(&loops, Kind::has_lanes) && !has(&loops, |kind| matches!(kind, Kind::Vector { .. }))
    });
    Ok(Program { arrays, code, reused, has_scalar_jam, target })
}
