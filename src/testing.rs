//! What the unit tests of several modules share: seeded cases, direct evaluation and small models.

use crate::algebra::{Cond, Poly, Term, Var};
use crate::isl::{Context, Set};
use crate::model::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Always the same cases, so that a failure can be repeated.
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let case = |value| {
        test(value);
        Ok(())
    };
    runner.run(&strategy, case).unwrap();
}

/// Values for the variables. Evaluation uses none of the algebra's simplifications.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub iterators: Vec<i128>,
    pub parameters: Vec<i128>,
    pub dims: Vec<i128>,
}

impl Point {
    pub fn value(&self, poly: &Poly) -> i128 {
        let factor = |var: &Var| match var {
            Var::Iter(depth) => self.iterators[*depth],
            Var::Param(index) => self.parameters[*index],
            Var::Dim(index) => self.dims[*index],
            Var::Term(term) => match &**term {
                Term::Min(a, b) => self.value(a).min(self.value(b)),
                Term::Max(a, b) => self.value(a).max(self.value(b)),
                Term::Floor(a, b) => self.value(a).div_euclid(self.value(b)),
                Term::Select(cond, a, b) => self.value(if self.holds(cond) { a } else { b }),
            },
        };
        poly.terms().map(|(vars, coefficient)| coefficient * vars.iter().map(factor).product::<i128>()).sum()
    }

    pub fn holds(&self, cond: &Cond) -> bool {
        match cond {
            Cond::AtLeastZero(poly) => self.value(poly) >= 0,
            Cond::All(parts) => parts.iter().all(|part| self.holds(part)),
            Cond::Any(parts) => parts.iter().any(|part| self.holds(part)),
        }
    }
}

/// A model with no statements, whose first invariants are these inputs.
pub fn empty_model(inputs: &[Ty]) -> Scop {
    let mut invariants = Invariants::default();
    for (index, ty) in inputs.iter().enumerate() {
        invariants.intern(Invariant::Input(index), *ty, String::new);
    }
    Scop {
        invariants,
        arrays: Vec::new(),
        statements: Vec::new(),
        context: Set::new(&Context::new(10_000_000), 0, &Cond::TRUE),
        assumptions: Vec::new(),
        hoisted: Vec::new(),
        errno_address: None,
        imported_schedule: None,
    }
}

/// Both iterators run from zero to just below their parameter.
pub fn rectangle(rows: Poly, columns: Poly) -> Cond {
    let side = |depth, size| Cond::le(0, Poly::iter(depth)).and(Cond::lt(Poly::iter(depth), size));
    side(0, rows).and(side(1, columns))
}

/// Adds a statement to the body of the model's one nest of two loops.
pub fn add_statement(scop: &mut Scop, domain: &Cond, body: Body) {
    let domain = Set::new(scop.context.context(), 2, domain);
    scop.statements.push(Statement {
        name: String::new(),
        loops: vec![LoopId(0), LoopId(1)],
        domain,
        body,
        as_written: Default::default(),
    });
}

/// `array[i + down][j + right]`
pub fn shifted(array: usize, down: i128, right: i128) -> Place {
    Place { array: ArrayId(array), subscripts: vec![Poly::iter(0) + down, Poly::iter(1) + right] }
}
