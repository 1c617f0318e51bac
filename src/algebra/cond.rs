//! Boolean combinations of polynomial inequalities, with negation pushed to the leaves.

use super::{Monomial, Poly, Var};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Not;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cond {
    AtLeastZero(Poly),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Cond {
    pub const TRUE: Cond = Cond::All(Vec::new());
    pub const FALSE: Cond = Cond::Any(Vec::new());

    pub fn at_least_zero(poly: Poly) -> Self {
        match poly.as_constant() {
            Some(value) if value >= 0 => Self::TRUE,
            Some(_) => Self::FALSE,
            None if poly.terms().any(|(vars, coefficient)| !vars.is_empty() && coefficient.abs() == 1) => {
                Self::AtLeastZero(poly)
            }
            None => Self::AtLeastZero(poly.floor_div(poly.without_constant().content())),
        }
    }

    pub fn le(left: impl Into<Poly>, right: impl Into<Poly>) -> Self {
        Self::at_least_zero(right.into() - left)
    }

    pub fn lt(left: impl Into<Poly>, right: impl Into<Poly>) -> Self {
        Self::le(left.into() + 1, right)
    }

    pub fn equal(left: impl Into<Poly>, right: impl Into<Poly>) -> Self {
        let difference = left.into() - right;
        Self::all([Self::le(0, &difference), Self::le(difference, 0)])
    }

    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Self {
        Self::combine(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Self {
        Self::combine(parts, false)
    }

    pub fn and(self, other: Cond) -> Self {
        Self::all([self, other])
    }

    pub fn or(self, other: Cond) -> Self {
        Self::any([self, other])
    }

    fn combine(parts: impl IntoIterator<Item = Cond>, conjunction: bool) -> Self {
        let mut kept: Vec<Cond> = Vec::new();
        for part in parts {
            let inner = match (part, conjunction) {
                (Cond::All(inner), true) | (Cond::Any(inner), false) => inner,
                (part, _) if part.as_constant().is_some() => return part,
                (part, _) => vec![part],
            };
            if kept.is_empty() {
                kept = inner;
                continue;
            }
            for new in inner {
                // Of two inequalities that differ by a constant, one implies the other.
                match kept.iter_mut().find_map(|old| Some((new.slack_over(old)?, old))) {
                    Some((slack, old)) if (slack < 0) == conjunction => *old = new,
                    Some(_) => {}
                    None => kept.push(new),
                }
            }
        }
        match (kept.len(), conjunction) {
            (1, _) => kept.remove(0),
            (_, true) => Cond::All(kept),
            (_, false) => Cond::Any(kept),
        }
    }

    /// Whether each conjunct of `other` is among these, up to a constant.
    pub fn plainly_implies(&self, other: &Cond) -> bool {
        let follows = |part: &Cond| self.conjuncts().iter().any(|known| part.slack_over(known) >= Some(0));
        *self == Cond::FALSE || other.conjuncts().iter().all(follows)
    }

    fn slack_over(&self, other: &Cond) -> Option<i128> {
        match (self, other) {
            (Cond::AtLeastZero(a), Cond::AtLeastZero(b)) => {
                let linear = |(vars, _): &(&Monomial, i128)| !vars.is_empty();
                a.terms()
                    .filter(linear)
                    .eq(b.terms().filter(linear))
                    .then(|| a.constant_part() - b.constant_part())
            }
            _ => (self == other).then_some(0),
        }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Cond::All(parts) if parts.is_empty() => Some(true),
            Cond::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    pub fn conjuncts(&self) -> &[Cond] {
        match self {
            Cond::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The inequalities that must all hold, leaving out any choice between alternatives.
    pub fn inequalities(&self) -> impl Iterator<Item = &Poly> {
        self.conjuncts()
            .iter()
            .filter_map(|part| if let Cond::AtLeastZero(poly) = part { Some(poly) } else { None })
    }

    /// The conjuncts that pass `test`, and the others.
    pub fn partition(&self, test: impl Fn(&Cond) -> bool) -> (Cond, Cond) {
        let (yes, no): (Vec<_>, Vec<_>) = self.conjuncts().iter().cloned().partition(test);
        (Self::all(yes), Self::all(no))
    }

    pub fn map(&self, change: &mut dyn FnMut(&Poly) -> Poly) -> Self {
        match self {
            Cond::AtLeastZero(poly) => Self::at_least_zero(change(poly)),
            Cond::All(parts) => Self::all(parts.iter().map(|part| part.map(change))),
            Cond::Any(parts) => Self::any(parts.iter().map(|part| part.map(change))),
        }
    }

    pub fn replace(&self, var: &Var, value: &Poly) -> Self {
        self.map(&mut |poly| poly.replace(var, value))
    }

    /// The left side of every inequality.
    pub fn polys(&self) -> Vec<&Poly> {
        match self {
            Cond::AtLeastZero(poly) => vec![poly],
            Cond::All(parts) | Cond::Any(parts) => parts.iter().flat_map(Cond::polys).collect(),
        }
    }

    pub fn any_poly(&self, test: &dyn Fn(&Poly) -> bool) -> bool {
        match self {
            Cond::AtLeastZero(poly) => test(poly),
            Cond::All(parts) | Cond::Any(parts) => parts.iter().any(|part| part.any_poly(test)),
        }
    }

    pub fn mentions(&self, test: &dyn Fn(&Var) -> bool) -> bool {
        self.any_poly(&|poly| poly.mentions(test))
    }

    pub fn contains(&self, var: &Var) -> bool {
        self.mentions(&|other| other == var)
    }

    pub fn is_affine(&self) -> bool {
        !self.any_poly(&|poly| !poly.is_affine())
    }

    /// Every variable, those inside terms included.
    pub fn variables(&self) -> BTreeSet<Var> {
        let found = RefCell::new(BTreeSet::new());
        self.mentions(&|var| {
            found.borrow_mut().insert(var.clone());
            false
        });
        found.into_inner()
    }
}

impl Not for Cond {
    type Output = Cond;
    fn not(self) -> Cond {
        match self {
            Cond::AtLeastZero(poly) => Cond::lt(poly, 0),
            Cond::All(parts) => Cond::any(parts.into_iter().map(Not::not)),
            Cond::Any(parts) => Cond::all(parts.into_iter().map(Not::not)),
        }
    }
}
