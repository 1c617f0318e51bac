//! Polynomials in a canonical form, so that equal values compare equal.
//!
//! Coefficients are 128 bits wide and arithmetic on them panics on overflow. Whoever multiplies
//! untrusted values keeps them within 64 bits first.

use super::Cond;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// The counter of the enclosing source loop at this depth.
    Iter(usize),
    /// A variable of the generated code.
    Dim(usize),
    /// The invariant with this index, sign-extended.
    Param(usize),
    Term(Rc<Term>),
}

/// What a polynomial cannot express, treated as one more variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Min(Poly, Poly),
    Max(Poly, Poly),
    /// Rounds down; the divisor is positive.
    Floor(Poly, Poly),
    Select(Cond, Poly, Poly),
}

/// A sorted product of variables.
pub type Monomial = SmallVec<Var, 1>;

/// Sorted by monomial, and no coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly(Vec<(Monomial, i128)>);

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Var {
    /// Whether this variable, or one inside it, passes `test`.
    pub fn mentions(&self, test: &dyn Fn(&Var) -> bool) -> bool {
        test(self)
            || match self {
                Var::Term(term) => match &**term {
                    Term::Min(a, b) | Term::Max(a, b) | Term::Floor(a, b) => {
                        a.mentions(test) || b.mentions(test)
                    }
                    Term::Select(cond, a, b) => cond.mentions(test) || a.mentions(test) || b.mentions(test),
                },
                _ => false,
            }
    }

    /// Whether the value changes while the nest runs.
    pub fn varies(&self) -> bool {
        self.mentions(&|var| matches!(var, Var::Iter(_) | Var::Dim(_)))
    }
}

impl Poly {
    pub fn constant(value: i128) -> Self {
        Self::monomial(Monomial::new(), value)
    }

    pub fn monomial(vars: Monomial, coefficient: i128) -> Self {
        Self(Vec::from_iter((coefficient != 0).then_some((vars, coefficient))))
    }

    pub fn var(var: Var) -> Self {
        Self::monomial([var].into(), 1)
    }

    pub fn iter(depth: usize) -> Self {
        Self::var(Var::Iter(depth))
    }

    pub fn dim(index: usize) -> Self {
        Self::var(Var::Dim(index))
    }

    pub fn param(index: usize) -> Self {
        Self::var(Var::Param(index))
    }

    fn term(term: Term) -> Self {
        Self::var(Var::Term(Rc::new(term)))
    }

    fn accumulate(&mut self, vars: Monomial, coefficient: i128) {
        match self.0.binary_search_by(|(known, _)| known.cmp(&vars)) {
            Ok(at) if self.0[at].1 == -coefficient => _ = self.0.remove(at),
            Ok(at) => self.0[at].1 += coefficient,
            Err(_) if coefficient == 0 => {}
            Err(at) => self.0.insert(at, (vars, coefficient)),
        }
    }

    fn monomials(&self) -> impl Iterator<Item = &Monomial> {
        self.0.iter().map(|(vars, _)| vars)
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(vars, coefficient)| (vars, *coefficient))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn constant_part(&self) -> i128 {
        self.0.first().filter(|(vars, _)| vars.is_empty()).map_or(0, |(_, coefficient)| *coefficient)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.monomials().all(Monomial::is_empty).then(|| self.constant_part())
    }

    pub fn without_constant(&self) -> Self {
        self.filter(|vars| !vars.is_empty())
    }

    pub fn filter(&self, keep: impl Fn(&Monomial) -> bool) -> Self {
        Self(self.0.iter().filter(|(vars, _)| keep(vars)).cloned().collect())
    }

    /// The terms that change while the nest runs.
    pub fn varying_part(&self) -> Self {
        self.filter(|vars| vars.iter().any(Var::varies))
    }

    /// The constant that multiplies `var` alone.
    pub fn coefficient(&self, var: &Var) -> i128 {
        self.terms()
            .find(|(vars, _)| vars[..] == *std::slice::from_ref(var))
            .map_or(0, |(_, coefficient)| coefficient)
    }

    /// What the value gains when `var` grows by one, if it is linear in `var`.
    pub fn slope(&self, var: &Var) -> Option<Self> {
        let mut slope = Self::default();
        for (vars, coefficient) in self.terms() {
            let rest: Monomial = vars.iter().filter(|other| *other != var).cloned().collect();
            if vars.len() > rest.len() + 1 || rest.iter().any(|other| other.mentions(&|inner| inner == var)) {
                return None;
            }
            if rest.len() < vars.len() {
                slope.accumulate(rest, coefficient);
            }
        }
        Some(slope)
    }

    pub fn mentions(&self, test: &dyn Fn(&Var) -> bool) -> bool {
        self.monomials().flatten().any(|var| var.mentions(test))
    }

    pub fn contains(&self, var: &Var) -> bool {
        self.mentions(&|other| other == var)
    }

    pub fn varies(&self) -> bool {
        self.monomials().flatten().any(Var::varies)
    }

    /// Whether every variable has a positive coefficient, as in a size.
    pub fn grows_with_its_variables(&self) -> bool {
        self.terms().all(|(vars, coefficient)| vars.is_empty() || coefficient > 0)
    }

    pub fn has_terms(&self) -> bool {
        self.monomials().flatten().any(|var| matches!(var, Var::Term(_)))
    }

    /// Every variable, those inside terms included.
    pub fn variables(&self) -> BTreeSet<Var> {
        Cond::AtLeastZero(self.clone()).variables()
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> i128 {
        self.terms().fold(0, |common, (_, coefficient)| gcd(common, coefficient))
    }

    pub fn exact_div(&self, divisor: i128) -> Option<Self> {
        (self.content() % divisor == 0)
            .then(|| Self(self.0.iter().map(|(v, c)| (v.clone(), c / divisor)).collect()))
    }

    /// Whether isl can hold this: no product of variables, and only constant divisors.
    pub fn is_affine(&self) -> bool {
        self.monomials().all(|vars| match vars.as_slice() {
            [Var::Term(term)] => match &**term {
                Term::Min(a, b) | Term::Max(a, b) => a.is_affine() && b.is_affine(),
                Term::Floor(a, b) => a.is_affine() && b.as_constant().is_some(),
                Term::Select(cond, a, b) => cond.is_affine() && a.is_affine() && b.is_affine(),
            },
            vars => vars.len() <= 1,
        })
    }

    /// Groups the terms by their invariant factor: `n*i + 2*i + j` gives `n: i` and `1: 2*i + j`.
    pub fn by_invariant_factor(&self) -> BTreeMap<Monomial, Poly> {
        let mut groups = BTreeMap::<Monomial, Poly>::new();
        for (vars, coefficient) in self.terms() {
            let (varying, invariant) = vars.iter().cloned().partition(Var::varies);
            groups.entry(invariant).or_default().accumulate(varying, coefficient);
        }
        groups
    }

    /// Replaces variables all at once, inside terms too.
    pub fn substitute(&self, replacement: &dyn Fn(&Var) -> Option<Poly>) -> Self {
        let replace = |var: &Var| {
            replacement(var).unwrap_or_else(|| match var {
                Var::Term(term) => term.rebuild(&mut |poly| poly.substitute(replacement)),
                _ => Self::var(var.clone()),
            })
        };
        let mut sum = Self::default();
        for (vars, factor) in self.terms() {
            let product = vars.iter().map(replace).reduce(|all, next| all * next).unwrap_or_else(|| 1.into());
            product.0.into_iter().for_each(|(vars, coefficient)| sum.accumulate(vars, coefficient * factor));
        }
        sum
    }

    pub fn replace(&self, var: &Var, value: &Poly) -> Self {
        if !self.contains(var) {
            return self.clone();
        }
        self.substitute(&|other| (other == var).then(|| value.clone()))
    }

    /// Replaces each `Iter(depth)` by `values[depth]`.
    pub fn at(&self, values: &[Poly]) -> Self {
        self.substitute(&|var| if let Var::Iter(depth) = var { values.get(*depth).cloned() } else { None })
    }

    /// Renumbers the iterators, as the second half of a pair of statement instances needs.
    pub fn shift_iterators(&self, by: usize) -> Self {
        self.substitute(&|var| if let Var::Iter(depth) = var { Some(Self::iter(depth + by)) } else { None })
    }

    pub fn least(self, other: Poly) -> Self {
        match (&self - &other).as_constant() {
            Some(difference) if difference <= 0 => self,
            Some(_) => other,
            None => Self::term(Term::Min(self, other)),
        }
    }

    pub fn greatest(self, other: Poly) -> Self {
        match (&self - &other).as_constant() {
            Some(difference) if difference >= 0 => self,
            Some(_) => other,
            None => Self::term(Term::Max(self, other)),
        }
    }

    pub fn floor_div(&self, divisor: impl Into<Poly>) -> Self {
        let divisor = divisor.into();
        let Some(constant) = divisor.as_constant() else {
            return Self::term(Term::Floor(self.clone(), divisor));
        };
        match self.without_constant().exact_div(constant) {
            Some(quotient) => quotient + self.constant_part().div_euclid(constant),
            None => Self::term(Term::Floor(self.clone(), divisor)),
        }
    }

    pub fn ceil_div(&self, divisor: impl Into<Poly>) -> Self {
        let divisor = divisor.into();
        (self + &divisor - 1).floor_div(divisor)
    }

    pub fn select(cond: Cond, then: Poly, otherwise: Poly) -> Self {
        match cond.as_constant() {
            Some(true) => then,
            Some(false) => otherwise,
            None if then == otherwise => then,
            None => Self::term(Term::Select(cond, then, otherwise)),
        }
    }
}

impl Term {
    pub fn operands(&self) -> Vec<&Poly> {
        match self {
            Term::Min(a, b) | Term::Max(a, b) | Term::Floor(a, b) => vec![a, b],
            Term::Select(cond, a, b) => [cond.polys(), vec![a, b]].concat(),
        }
    }

    /// The same operation on changed operands, simplified again.
    pub fn rebuild(&self, change: &mut dyn FnMut(&Poly) -> Poly) -> Poly {
        match self {
            Term::Min(a, b) => change(a).least(change(b)),
            Term::Max(a, b) => change(a).greatest(change(b)),
            Term::Floor(a, b) => change(a).floor_div(change(b)),
            Term::Select(cond, a, b) => Poly::select(cond.map(change), change(a), change(b)),
        }
    }

    /// The term as a choice between two values, which a quotient is not.
    pub fn as_choice(&self) -> Option<(Cond, &Poly, &Poly)> {
        match self {
            Term::Min(a, b) => Some((Cond::le(a, b), a, b)),
            Term::Max(a, b) => Some((Cond::le(b, a), a, b)),
            Term::Select(cond, a, b) => Some((cond.clone(), a, b)),
            Term::Floor(..) => None,
        }
    }
}

impl From<i128> for Poly {
    fn from(value: i128) -> Self {
        Self::constant(value)
    }
}

impl From<&Poly> for Poly {
    fn from(value: &Poly) -> Self {
        value.clone()
    }
}

impl<T: Into<Poly>> Add<T> for Poly {
    type Output = Poly;
    fn add(mut self, other: T) -> Poly {
        for (vars, coefficient) in other.into().0 {
            self.accumulate(vars, coefficient);
        }
        self
    }
}

impl<T: Into<Poly>> Sub<T> for Poly {
    type Output = Poly;
    fn sub(self, other: T) -> Poly {
        self + -other.into()
    }
}

impl<T: Into<Poly>> Mul<T> for Poly {
    type Output = Poly;
    fn mul(self, other: T) -> Poly {
        let (other, mut product) = (other.into(), Poly::default());
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let mut vars = Monomial::from_iter(left.iter().chain(right).cloned());
                vars.sort();
                product.accumulate(vars, a * b);
            }
        }
        product
    }
}

impl Neg for Poly {
    type Output = Poly;
    fn neg(mut self) -> Poly {
        self.0.iter_mut().for_each(|(_, coefficient)| *coefficient = -*coefficient);
        self
    }
}

macro_rules! on_references {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Into<Poly>> $operator<T> for &Poly {
            type Output = Poly;
            fn $method(self, other: T) -> Poly {
                self.clone().$method(other)
            }
        }
    )*};
}
on_references!(Add add, Sub sub, Mul mul);

impl std::iter::Sum for Poly {
    fn sum<I: Iterator<Item = Poly>>(parts: I) -> Poly {
        parts.fold(Poly::default(), Add::add)
    }
}

impl std::iter::Product for Poly {
    fn product<I: Iterator<Item = Poly>>(parts: I) -> Poly {
        parts.fold(Poly::constant(1), Mul::mul)
    }
}
