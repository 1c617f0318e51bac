//! Why a nest was declined, in the user's terms.

use crate::isl;
use crate::llvm::Value;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("it calls {}, which was not inlined; make the callee inlinable or move the call out of the nest",
        if .0.is_empty() { "a function pointer or assembly code".into() } else { format!("'{}'", .0) })]
    Call(String),
    #[error("it has a volatile or atomic access")]
    Volatile,
    #[error("it has {0}")]
    Instruction(&'static str),
    #[error("it computes with vectors or aggregates")]
    Type,
    #[error("a jump enters one of its loops from the side")]
    Irreducible,
    #[error("it does not leave to one place; avoid return and goto inside it")]
    SeveralExits,
    #[error(
        "when a loop ends depends on data or is not linear in the counters; use a counted loop without break"
    )]
    Exit,
    #[error("a check that may panic, throw or abort depends on data; test before the nest instead")]
    Check,
    #[error("a subscript depends on data or is not linear in the counters")]
    Subscript,
    #[error("one array is indexed with strides that fit no common shape")]
    Shape,
    #[error("a size or pointer is loaded only under a data-dependent condition; copy it to a local before the nest")]
    GuardedLoad,
    #[error("a local variable lives partly inside and partly outside it")]
    Lifetime,
    #[error("it allocates or frees memory that outlives an iteration; reserve the space before the nest and assign by index")]
    Allocation,
    #[error("it has more than {1} {0}, the limit")]
    Limit(&'static str, usize),
    #[error(transparent)]
    Analysis(#[from] isl::Error),
    #[error("{0}")]
    Unprofitable(&'static str),
    #[error("a loop pragma asks for its own treatment")]
    Pragma,
    /// The nest is the fallback of an optimized one.
    #[error("it has been optimized already")]
    Done,
}

#[derive(Clone, Debug)]
pub struct Rejection {
    pub obstacle: Obstacle,
    /// Zero if unknown.
    pub line: u32,
}

impl Obstacle {
    pub fn at(self, instruction: Value) -> Rejection {
        Rejection { obstacle: self, line: instruction.source_line().line }
    }
}

impl<T: Into<Obstacle>> From<T> for Rejection {
    fn from(obstacle: T) -> Self {
        Self { obstacle: obstacle.into(), line: 0 }
    }
}

impl std::fmt::Display for Rejection {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.obstacle),
            line => write!(f, "{} (line {line})", self.obstacle),
        }
    }
}
