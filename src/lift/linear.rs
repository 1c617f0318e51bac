//! An integer or pointer of the IR as a polynomial, with what must hold for the two to agree.
//!
//! The IR's value always equals the polynomial modulo two to the width, which additions,
//! multiplications and truncations preserve for free. Only extensions, comparisons and divisions
//! need the exact value, and they add a need unless the IR's flags already rule out wrapping.

use crate::algebra::{Cond, Poly};
use crate::llvm::Value;
use crate::model::{InvariantId, Need, TableField};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Pointer(InvariantId),
    /// The pointer in this row of a table.
    Row(TableField, Poly),
    /// What this instruction of the region allocates.
    Scratch(Value),
}

/// A value of a parameter, or a factor of it, that would make a nest affine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Equal(i128),
    MultipleOf(i128),
    SameAs(InvariantId),
}

/// The value is no polynomial, though it may be one if the wish is granted.
#[derive(Clone, Debug, Default)]
pub struct Opaque {
    pub wish: Option<(InvariantId, Binding)>,
}

pub type Evaluated<T> = Result<T, Opaque>;

pub fn or_opaque<T>(value: Option<T>) -> Evaluated<T> {
    value.ok_or_else(Opaque::default)
}

/// Gives the value up as opaque unless `holds`.
pub fn ensure(holds: bool) -> Evaluated<()> {
    or_opaque(holds.then_some(()))
}

pub type Needs = BTreeSet<Need>;

#[derive(Clone, Debug, Default)]
pub struct Linear {
    /// For a pointer, what `poly` counts bytes from.
    pub base: Option<Base>,
    pub poly: Poly,
    pub needs: Needs,
    /// Whether the value read as a signed number is exactly `poly`.
    pub signed: bool,
    pub unsigned: bool,
    /// What the source multiplied its counters by. `i*n + i` has `n` and 1, which its polynomial
    /// no longer tells from `i*(n + 1)`.
    pub strides: BTreeSet<Poly>,
}

/// Beyond these a value is opaque, which keeps products of two polynomials small and exact.
const MAX_TERMS: usize = 64;
const MAX_DEGREE: usize = 7;
const MAX_COEFFICIENT: i128 = 1 << 56;

pub fn signed_max(bits: u32) -> i64 {
    i64::MAX >> (64 - bits)
}

impl Linear {
    pub fn constant(value: i128) -> Self {
        Self { poly: value.into(), signed: true, unsigned: value >= 0, ..Self::default() }
    }

    pub fn pointer(base: Base) -> Self {
        Self { base: Some(base), ..Self::default() }
    }

    pub fn with_poly(self, poly: Poly) -> Self {
        let strides = poly.varies().then(|| Poly::constant(1)).into_iter().collect();
        Self { poly, strides, ..self }
    }

    pub fn require(&mut self, value: Poly, low: i64, high: i64) {
        if !value.as_constant().is_some_and(|constant| (low.into()..=high.into()).contains(&constant)) {
            self.needs.insert(Need { value, low, high });
        }
    }

    pub fn exactly_signed(mut self, bits: u32) -> Self {
        if let Some(constant) = self.poly.as_constant() {
            return Self { needs: self.needs, ..Self::constant(constant << (128 - bits) >> (128 - bits)) };
        }
        if !self.signed {
            self.require(self.poly.clone(), !signed_max(bits), signed_max(bits));
            self.signed = true;
        }
        self
    }

    pub fn exactly_unsigned(mut self, bits: u32) -> Self {
        if let Some(constant) = self.poly.as_constant() {
            let value = constant.rem_euclid(1 << bits);
            return Self {
                needs: self.needs,
                signed: value <= signed_max(bits).into(),
                ..Self::constant(value)
            };
        }
        if !self.unsigned {
            self.require(self.poly.clone(), 0, signed_max((bits + 1).min(64)));
            self.unsigned = true;
        }
        self
    }

    /// The value on the assumption that an invariant condition holds.
    pub fn assuming(mut self, cond: Cond) -> Self {
        match cond {
            Cond::AtLeastZero(poly) => self.require(poly, 0, i64::MAX),
            _ => self.require(Poly::select(cond, 1.into(), 0.into()), 1, 1),
        }
        self
    }

    /// For an arm of a choice. A clamp often reads as unsigned what its other arm knows to be negative.
    pub fn only_where(mut self, cond: &Cond) -> Self {
        let weaken = |need: Need| {
            let is_sign = need.low == 0 && need.high > 0 && need.value.varies();
            let value = Poly::select(cond.clone(), need.value.clone(), Poly::default());
            if is_sign && value.is_affine() { Need { value, ..need } } else { need }
        };
        self.needs = self.needs.into_iter().map(weaken).collect();
        self
    }

    /// Takes on the needs of a value that went into this one.
    pub fn and_needs(mut self, needs: &Needs) -> Self {
        self.needs.extend(needs.iter().cloned());
        self
    }

    pub fn plus(self, other: &Linear) -> Evaluated<Self> {
        let mut sum = self.and_needs(&other.needs);
        sum.poly = sum.poly + &other.poly;
        sum.strides.extend(other.strides.iter().cloned());
        sum.combined(other)
    }

    pub fn times(self, other: &Linear) -> Evaluated<Self> {
        let scaled =
            |a: &Linear, b: &Linear| a.strides.iter().map(|stride| stride * &b.poly).collect::<Vec<_>>();
        let strides = if self.poly.varies() { scaled(&self, other) } else { scaled(other, &self) };
        let poly = &self.poly * &other.poly;
        Self { poly, strides: strides.into_iter().collect(), ..self.and_needs(&other.needs) }.combined(other)
    }

    pub fn scaled(self, factor: i128) -> Evaluated<Self> {
        self.times(&Self::constant(factor))
    }

    /// Exactness survives only where both operands had it; the caller knows whether the operation wraps.
    fn combined(mut self, other: &Linear) -> Evaluated<Self> {
        self.signed &= other.signed;
        self.unsigned &= other.unsigned;
        self.bounded()
    }

    pub fn bounded(self) -> Evaluated<Self> {
        let is_small = |poly: &Poly| {
            poly.terms().count() <= MAX_TERMS
                && poly.terms().all(|(vars, c)| vars.len() <= MAX_DEGREE && c.abs() <= MAX_COEFFICIENT)
        };
        let fits =
            is_small(&self.poly) && self.strides.len() <= MAX_TERMS && self.strides.iter().all(is_small);
        or_opaque(fits.then_some(self))
    }

    /// Changes every polynomial that may mention iterators.
    pub fn map(self, change: &dyn Fn(&Poly) -> Poly) -> Self {
        let base = self.base.map(|base| match base {
            Base::Row(field, row) => Base::Row(field, change(&row)),
            pointer => pointer,
        });
        let mut mapped = Self { base, poly: change(&self.poly), needs: Needs::new(), ..self };
        self.needs.iter().for_each(|need| mapped.require(change(&need.value), need.low, need.high));
        mapped
    }
}
