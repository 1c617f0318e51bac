//! Affine expressions over a kernel's size parameters and loop counters.
//!
//! The variables are a fixed set, so an expression is `Copy` and the generators can write
//! `N - 1 - I` as the C program will.

use std::fmt;
use std::ops::{Add, Mul, Sub};

const NAMES: [&str; VARIABLE_COUNT] = ["n", "m", "p", "steps", "i", "j", "k", "l", "t", "u", "v"];
pub const VARIABLE_COUNT: usize = 11;
/// The size parameters come first among the variables.
pub const SIZE_COUNT: usize = 4;

pub const N: Affine = Affine::variable(0);
pub const M: Affine = Affine::variable(1);
pub const P: Affine = Affine::variable(2);
pub const STEPS: Affine = Affine::variable(3);
pub const I: Affine = Affine::variable(4);
pub const J: Affine = Affine::variable(5);
pub const K: Affine = Affine::variable(6);
pub const L: Affine = Affine::variable(7);
pub const T: Affine = Affine::variable(8);
pub const U: Affine = Affine::variable(9);
pub const V: Affine = Affine::variable(10);
pub const ZERO: Affine = Affine { coefficients: [0; VARIABLE_COUNT], constant: 0 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    coefficients: [i16; VARIABLE_COUNT],
    constant: i16,
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Affine {
    pub const fn variable(position: usize) -> Self {
        let mut result = ZERO;
        result.coefficients[position] = 1;
        result
    }

    /// The position of the variable that this expression consists of.
    pub fn position(self) -> usize {
        (0..VARIABLE_COUNT).find(|&at| self == Self::variable(at)).expect("a counter is a single variable")
    }

    /// `None` if the expression uses a variable that has no range.
    pub fn range(self, variables: &[Option<Interval>; VARIABLE_COUNT]) -> Option<Interval> {
        let mut sum = Interval { low: self.constant.into(), high: self.constant.into() };
        for (&coefficient, range) in self.coefficients.iter().zip(variables).filter(|&(&c, _)| c != 0) {
            let ends = [(*range)?.low, (*range)?.high].map(|end| end * i64::from(coefficient));
            sum.low += ends[0].min(ends[1]);
            sum.high += ends[0].max(ends[1]);
        }
        Some(sum)
    }

    pub fn coefficient(self, counter: Self) -> i16 {
        self.coefficients[counter.position()]
    }

    pub fn substitute(self, counter: Self, replacement: Self) -> Self {
        self + (replacement - counter) * self.coefficient(counter)
    }
}

impl Add for Affine {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let coefficients = std::array::from_fn(|at| self.coefficients[at] + other.coefficients[at]);
        Self { coefficients, constant: self.constant + other.constant }
    }
}

impl Add<i16> for Affine {
    type Output = Self;
    fn add(self, constant: i16) -> Self {
        Self { constant: self.constant + constant, ..self }
    }
}

impl Mul<i16> for Affine {
    type Output = Self;
    fn mul(self, factor: i16) -> Self {
        Self { coefficients: self.coefficients.map(|c| c * factor), constant: self.constant * factor }
    }
}

impl Sub for Affine {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1
    }
}

impl Sub<i16> for Affine {
    type Output = Self;
    fn sub(self, constant: i16) -> Self {
        Self { constant: self.constant - constant, ..self }
    }
}

impl fmt::Display for Affine {
    /// Added terms come first, so that unsigned arithmetic wraps only if the whole is negative.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = || self.coefficients.into_iter().zip(NAMES).chain([(self.constant, "")]);
        let magnitude = |(coefficient, name): (i16, &str)| match (coefficient.abs(), name) {
            (value, "") => value.to_string(),
            (1, _) => name.to_string(),
            (value, _) => format!("{value} * {name}"),
        };
        let added: Vec<_> = terms().filter(|term| term.0 > 0).map(magnitude).collect();
        out.write_str(&if added.is_empty() { "0".into() } else { added.join(" + ") })?;
        terms().filter(|term| term.0 < 0).try_for_each(|term| write!(out, " - {}", magnitude(term)))
    }
}
