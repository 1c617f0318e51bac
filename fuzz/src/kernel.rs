//! A random program as a tree: one C function and the calls made to it.
//!
//! Arrays have no stated extents. They are derived from the accesses, so any change to the tree that
//! `footprint` accepts is again a program that stays inside its arrays.

use crate::affine::{Affine, SIZE_COUNT};

/// The order is that of `enum element` in harness.c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Double,
    Float,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Double => "double",
            Self::Float => "float",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::Unsigned => "unsigned",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Double | Self::Float)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::UnsignedChar | Self::UnsignedShort | Self::Unsigned | Self::UnsignedLong)
    }

    /// A bound on the counters and sizes that this type can hold.
    pub fn index_limit(self) -> i64 {
        match self {
            Self::SignedChar => i8::MAX.into(),
            Self::UnsignedChar => u8::MAX.into(),
            _ => i16::MAX.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub number: u64,
    /// The type of all scalars and of all arithmetic on data.
    pub arithmetic: Type,
    pub size_type: Type,
    pub counter_type: Type,
    pub restrict: bool,
    pub arrays: Vec<Array>,
    /// For each scalar, whether its last value is part of the result.
    pub escapes: Vec<bool>,
    pub body: Vec<Statement>,
    pub calls: Vec<Call>,
}

impl Kernel {
    pub fn has_unsigned_indices(&self) -> bool {
        self.size_type.is_unsigned() || self.counter_type.is_unsigned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Array {
    pub element: Type,
    pub rank: usize,
    pub layout: Layout,
    /// Row lengths are parameters of their own, this much longer than needed.
    pub padding: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Constant,
    VariableLength,
    Flattened,
    RowPointers,
    Global,
    Local,
    /// Like `Local`, but declared anew in each block that stores to it.
    Tuple,
}

impl Layout {
    /// Whether the kernel declares the array itself.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::Tuple)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    pub sizes: [i64; SIZE_COUNT],
    /// Bit `a` puts array `a` against the guard page that follows it instead of the one before.
    pub guard_at_end: u64,
    pub overlap: Option<Overlap>,
    pub row_order: RowOrder,
}

/// Array `guest` starts `offset` elements into array `host`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    pub host: usize,
    pub guest: usize,
    pub offset: i64,
}

/// The order is that of `enum row_order` in harness.c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowOrder {
    Ascending,
    Descending,
    Repeated,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Loop(Loop, Vec<Statement>),
    Branch(Condition, Vec<Statement>, Vec<Statement>),
    Assign(Place, Value),
}

/// Visits values from `start` up to but excluding the lesser of `end` and `cap`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub counter: Affine,
    pub start: Affine,
    pub end: Affine,
    pub cap: Option<Affine>,
    pub step: i64,
    pub form: LoopForm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopForm {
    Less,
    LessOrEqual,
    NotEqual,
    Downward,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Indices(Affine, &'static str, Affine),
    Multiple(Affine, i64),
    /// Each index is at least zero and below its limit.
    Within(Vec<(Affine, Affine)>),
    Less(Box<Value>, Box<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Scalar(usize),
    Element(usize, Vec<Subscript>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subscript {
    Plain(Affine),
    Clamped(Affine, Affine),
    Wrapped(Affine, Affine),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Load(Place),
    /// In real arithmetic, this many eighths: exact, so folding never depends on contraction.
    Constant(u8),
    Alpha,
    Beta,
    Index(Affine),
    Unary(Unary, Box<Value>),
    Binary(Binary, Box<Value>, Box<Value>),
    Select(Condition, Box<Value>, Box<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Negate,
    Absolute,
    SquareRoot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Minimum,
    Maximum,
    /// Compares as signed even where the arithmetic is unsigned.
    SignedMaximum,
    ExclusiveOr,
    ShiftRight,
}
