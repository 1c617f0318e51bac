//! Why a nest was declined, in the user's terms.

use crate::isl;
use crate::llvm::{Value, demangle};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("{}", explain_call(.0))]
    Call(String),
    #[error("it has a volatile or atomic access")]
    Volatile,
    #[error("it has {0}")]
    Instruction(&'static str),
    #[error("it computes with vector types or whole structures; use plain scalars")]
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
    #[error("a subscript is not linear in the counters; give each dimension a loop of its own")]
    Subscript,
    #[error(
        "a subscript or pointer is read from memory that varies inside it; gather the data before the nest"
    )]
    Indirect,
    #[error("one array is indexed with strides that fit no common shape; index it the same way throughout")]
    Shape,
    #[error(
        "a size or pointer is loaded only under a data-dependent condition; copy it to a local before the nest"
    )]
    GuardedLoad,
    #[error(
        "the address of a variable that is declared inside it is kept or passed on; declare it before the nest"
    )]
    Lifetime,
    #[error(
        "it allocates or frees memory that outlives an iteration; size containers before the nest and assign by index"
    )]
    Allocation,
    #[error("it has more than {1} {0}, the limit")]
    Limit(&'static str, usize),
    #[error(transparent)]
    Analysis(#[from] isl::Error),
    #[error("{0}")]
    Unprofitable(&'static str),
    #[error("a loop pragma asks for its own treatment")]
    Pragma,
    #[error("it calls a math function that the vector library rounds differently; build without -fveclib")]
    VectorLibrary,
    /// It gets no remark.
    #[error("it is switched off, or is the fallback of an optimized nest")]
    Done,
}

fn explain_call(callee: &str) -> String {
    let name = readable_name(callee);
    let grows =
        ["realloc", "_M_default_append", "grow_one", "reserve"].iter().any(|part| name.contains(part));
    match name.as_str() {
        "" => "it calls through a function pointer, or has assembly code; call a function that can be inlined".into(),
        _ if grows => Obstacle::Allocation.to_string(),
        "_FortranAAssign" => "it assigns an array that is not of integers or reals, or whose shape varies; write the copy as loops".into(),
        _ if name.starts_with("_FortranAio") => "it does input or output; move that out of the nest".into(),
        _ => format!("it calls '{name}', which was not inlined; make the callee inlinable or move the call out of the nest"),
    }
}

/// The demangled name, without template arguments and parameters.
fn readable_name(symbol: &str) -> String {
    let (full, mut depth) = (demangle(symbol), 0);
    let full = full.strip_prefix('<').unwrap_or(&full).replace("(anonymous namespace)::", "");
    let is_outside = |character: &char| {
        depth += i32::from(*character == '<');
        let is_kept = depth == 0 && *character != '>';
        depth -= i32::from(*character == '>' && depth > 0);
        is_kept
    };
    full.chars().filter(is_outside).take_while(|character| *character != '(').collect()
}

#[derive(Clone, Debug, PartialEq)]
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
