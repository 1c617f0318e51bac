//! What a SCoP reads and writes. A scalar is an array without subscripts.

use super::{InvariantId, TableField, Ty};
use crate::algebra::{Poly, Var, divide};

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

    /// How many steps of each subscript fit in one step of the subscript before it, or in the whole
    /// of a local array, where that is a polynomial.
    pub fn sizes(&self) -> Vec<Option<Poly>> {
        let whole = if let Storage::Local(bytes) = &self.storage { Some(bytes) } else { None };
        let size = |(outer, stride): (Option<&Poly>, &Poly)| {
            let outer = outer.filter(|outer| !outer.is_zero() && !stride.is_zero())?;
            let (quotient, remainder) = divide(outer, stride);
            remainder.is_zero().then_some(quotient)
        };
        [whole].into_iter().chain(self.strides.iter().map(Some)).zip(&self.strides).map(size).collect()
    }
}
