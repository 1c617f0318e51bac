//! Value types and the side-effect-free operations on them, independent of any LLVM context.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ty {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    X87,
    Quad,
    Pointer,
}

impl Ty {
    pub const BOOL: Ty = Ty::Int(1);
    pub const INDEX: Ty = Ty::Int(64);

    /// The distance between neighbours in an array.
    pub fn bytes(self) -> i128 {
        match self {
            Ty::Int(bits) => bits.div_ceil(8).next_power_of_two().into(),
            Ty::Half | Ty::BFloat => 2,
            Ty::Float => 4,
            Ty::Double | Ty::Pointer => 8,
            Ty::X87 | Ty::Quad => 16,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Ty::Int(_) | Ty::Pointer)
    }

    /// Whether hardware has vectors of this type.
    pub fn has_vectors(self) -> bool {
        matches!(self, Ty::Int(1 | 8 | 16 | 32 | 64) | Ty::Float | Ty::Double | Ty::Pointer)
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Ty::Int(bits) => return write!(f, "i{bits}"),
            Ty::Half => "half",
            Ty::BFloat => "bfloat",
            Ty::Float => "float",
            Ty::Double => "double",
            Ty::X87 => "x86_fp80",
            Ty::Quad => "fp128",
            Ty::Pointer => "ptr",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FPToUI,
    FPToSI,
    UIToFP,
    SIToFP,
    FPTrunc,
    FPExt,
    PtrToInt,
    IntToPtr,
    Bits,
}

/// A comparison, numbered as LLVM numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(pub u32);

impl Predicate {
    pub const ORDERED_EQUAL: Self = Self(1);
    pub const ORDERED_GREATER: Self = Self(2);
    pub const ORDERED_LESS: Self = Self(4);
    pub const UNORDERED: Self = Self(8);
    pub const NOT_LESS: Self = Self(11);
    pub const NOT_GREATER: Self = Self(13);
    pub const EQ: Self = Self(32);
    pub const NE: Self = Self(33);
    pub const UGT: Self = Self(34);
    pub const UGE: Self = Self(35);
    pub const ULT: Self = Self(36);
    pub const ULE: Self = Self(37);
    pub const SGT: Self = Self(38);
    pub const SGE: Self = Self(39);
    pub const SLT: Self = Self(40);
    pub const SLE: Self = Self(41);

    /// For a comparison of integers, the one that holds exactly when it does not.
    pub fn integer_inverse(self) -> Option<Self> {
        let pairs = [
            (Self::EQ, Self::NE),
            (Self::UGT, Self::ULE),
            (Self::UGE, Self::ULT),
            (Self::SGT, Self::SLE),
            (Self::SGE, Self::SLT),
        ];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(a, _)| *a == self).map(|(_, b)| b)
    }
}

/// What a math function may store in `errno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Errno {
    Never,
    Domain,
    Range,
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Binary(Binary),
    Negate,
    Compare(Predicate),
    Cast(Cast),
    Select,
    Freeze,
    /// A pointer plus a 64-bit number of bytes.
    Offset,
    /// An LLVM intrinsic that works lane by lane, named without its prefix and types.
    Intrinsic(&'static str),
    /// A function of the C math library, or LLVM's intrinsic for one. All accept 1 for any argument.
    /// Also the one that locates `errno`.
    Library(String, Errno),
    /// Part 0 or 1 of `(a + ib) * (c + id)`, as C's run-time library repairs a product that came out as
    /// NaN. Its guard hardly ever holds.
    ComplexProduct(usize),
    /// Part 0 or 1 of `(a + ib) / (c + id)`. Run-time libraries round it differently, so it stays a call,
    /// which returns a vector or a structure.
    ComplexQuotient {
        part: usize,
        is_vector: bool,
    },
}

const LANEWISE_INTRINSICS: [&str; 36] = [
    "fmuladd",
    "fma",
    "fabs",
    "sqrt",
    "copysign",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "minnum",
    "maxnum",
    "minimumnum",
    "maximumnum",
    "minimum",
    "maximum",
    "smin",
    "smax",
    "umin",
    "umax",
    "abs",
    "ctpop",
    "ctlz",
    "cttz",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
    "sadd.sat",
    "uadd.sat",
    "ssub.sat",
    "usub.sat",
    "fptosi.sat",
    "fptoui.sat",
];

const MATH_FUNCTIONS: [(&[&str], Errno); 4] = [
    (&["sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod", "remainder"], Errno::Domain),
    (&["lrint", "llrint", "lround", "llround"], Errno::Domain),
    (
        &[
            "exp", "exp2", "exp10", "expm1", "sinh", "cosh", "hypot", "atan2", "erfc", "tanh", "atan",
            "asinh", "erf", "cbrt", "fdim", "powi",
        ],
        Errno::Range,
    ),
    (&["log", "log2", "log10", "log1p", "pow", "atanh", "tgamma"], Errno::Either),
];

impl Operation {
    /// The operation that a call of the external function `name` performs, if it is a known one.
    pub fn from_callee(name: &str, writes_memory: bool) -> Option<Self> {
        let math = |stem: &str| MATH_FUNCTIONS.iter().find(|(stems, _)| stems.contains(&stem));
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            let has_stem =
                |stem: &&str| intrinsic.strip_prefix(stem).is_some_and(|rest| rest.starts_with('.'));
            let library =
                || math(intrinsic.split('.').next()?).map(|_| Self::Library(name.into(), Errno::Never));
            return LANEWISE_INTRINSICS.into_iter().find(has_stem).map(Self::Intrinsic).or_else(library);
        }
        let (_, errno) = math(name).or_else(|| math(name.strip_suffix(['f', 'l'])?))?;
        Some(Self::Library(name.into(), if writes_memory { *errno } else { Errno::Never }))
    }

    pub fn errno(&self) -> Errno {
        match self {
            Self::Library(_, errno) => *errno,
            _ => Errno::Never,
        }
    }

    pub fn is_square_root(&self) -> bool {
        match self {
            Self::Library(name, _) => name.starts_with("sqrt"),
            _ => *self == Self::Intrinsic("sqrt"),
        }
    }

    pub fn is_integer_division(&self) -> bool {
        matches!(self, Self::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem))
    }

    /// Whether it must know where it does not run, because it may trap, set `errno` or take very long.
    pub fn needs_guard(&self) -> bool {
        self.is_integer_division() || self.errno() != Errno::Never || matches!(self, Self::ComplexProduct(_))
    }

    /// Whether it takes many times longer than an addition.
    pub fn is_slow(&self) -> bool {
        self.is_integer_division()
            || self.is_square_root()
            || self.is_call()
            || matches!(self, Self::Binary(Binary::FDiv | Binary::FRem))
    }

    /// Whether it calls a function, once for each lane.
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Library(..) | Self::ComplexQuotient { .. })
    }
}

/// LLVM's fast-math flags, as its C interface encodes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FastMath(pub u32);

impl FastMath {
    pub fn allows_reassociation(self) -> bool {
        self.0 & 1 != 0
    }
}
