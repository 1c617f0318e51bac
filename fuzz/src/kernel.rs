//! A random program as a tree: one function and the calls made to it.
//!
//! Arrays have no stated extents. They are derived from the accesses, so any change to the tree that
//! `footprint` accepts is again a program that stays inside its arrays.

use crate::affine::{Affine, SIZE_COUNT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    C,
    /// Has no unsigned types, and its arrays may not overlap.
    Fortran,
}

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
    pub language: Language,
    /// The type of all scalars and of all arithmetic on data.
    pub arithmetic: Type,
    pub size_type: Type,
    pub counter_type: Type,
    pub restrict: bool,
    /// In Fortran, nests are written as assignments of array sections where they can be.
    pub sections: bool,
    pub arrays: Vec<Array>,
    pub rings: Vec<Ring>,
    /// For each scalar, whether its last value is part of the result.
    pub escapes: Vec<bool>,
    pub body: Vec<Statement>,
    pub calls: Vec<Call>,
}

impl Kernel {
    pub fn has_unsigned_indices(&self) -> bool {
        self.size_type.is_unsigned() || self.counter_type.is_unsigned()
    }

    /// The ring and role whose current buffer the text means when it names `array`.
    pub fn role(&self, array: usize) -> Option<(usize, usize)> {
        let mut rings = self.rings.iter().enumerate().filter(|(_, ring)| ring.handle != Handle::Subscript);
        rings.find_map(|(at, ring)| Some((at, ring.arrays.iter().position(|&member| member == array)?)))
    }

    /// `array` and all that trade places with it, which must be alike in everything.
    pub fn companions(&self, array: usize) -> Vec<usize> {
        self.role(array).map_or(vec![array], |(ring, _)| self.rings[ring].arrays.clone())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Array {
    pub element: Type,
    pub rank: usize,
    pub layout: Layout,
    /// Row lengths are parameters of their own, this much longer than needed.
    pub padding: Option<i64>,
    /// In Fortran, by dimension. The tree's subscripts count from zero all the same.
    pub lower_bounds: [i16; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Constant,
    VariableLength,
    Flattened,
    RowPointers,
    /// Fortran's descriptor. With padding it describes a section that is not contiguous.
    AssumedShape,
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

/// Buffers that trade roles, such as the old and the new grid of a time step.
#[derive(Clone, Debug, PartialEq)]
pub struct Ring {
    pub handle: Handle,
    /// The array that has each role at first.
    pub arrays: Vec<usize>,
}

/// What the variable for a role holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Pointer,
    /// An index into a local table of pointers; only in C.
    TableIndex,
    /// The first subscript of one array that holds all the buffers.
    Subscript,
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
    /// Two roles of a ring exchange their buffers.
    Swap(usize, [usize; 2]),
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
    /// The variable for a ring and a role.
    Role(usize, usize),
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
