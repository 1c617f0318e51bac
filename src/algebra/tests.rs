//! Every simplification keeps the value that plain integer arithmetic gives.

use super::*;
use crate::testing::{Point, check};
use proptest::prelude::*;

const CASES: u32 = 2000;

/// The values of two iterators and a parameter.
type Values = [i128; 3];

#[derive(Clone, Debug)]
enum Expression {
    Number(i128),
    Variable(usize),
    Apply(u8, Box<[Expression; 3]>),
}

impl Expression {
    /// As a polynomial, and as a number that was computed without one.
    fn build(&self, values: Values) -> (Poly, i128) {
        let (operator, [(a, x), (b, y), (c, z)]) = match self {
            Expression::Number(value) => return ((*value).into(), *value),
            Expression::Variable(2) => return (Poly::param(0), values[2]),
            Expression::Variable(depth) => return (Poly::iter(*depth), values[*depth]),
            Expression::Apply(operator, operands) => {
                (operator, operands.each_ref().map(|each| each.build(values)))
            }
        };
        match operator {
            0 => (a + b, x + y),
            1 => (a - b, x - y),
            2 => (a * b, x * y),
            3 => (a.least(b), x.min(y)),
            4 => (a.greatest(b), x.max(y)),
            5 => (a.floor_div(b.greatest(1.into())), x.div_euclid(y.max(1))),
            6 => (a.ceil_div(b.greatest(1.into())), -(-x).div_euclid(y.max(1))),
            7 => (Poly::select(Cond::lt(a, &b), b, c), if x < y { y } else { z }),
            _ => (Poly::select(!Cond::equal(&a, b), a, c), if x != y { x } else { z }),
        }
    }
}

fn expression() -> impl Strategy<Value = Expression> {
    let leaf =
        prop_oneof![(-6..=6i128).prop_map(Expression::Number), (0..3usize).prop_map(Expression::Variable)];
    leaf.prop_recursive(3, 30, 3, |inner| {
        (0..9u8, prop::array::uniform3(inner))
            .prop_map(|(operator, operands)| Expression::Apply(operator, operands.into()))
    })
}

fn values() -> impl Strategy<Value = Values> {
    prop::array::uniform3(-7..=7i128)
}

fn point([i, j, n]: Values) -> Point {
    Point { iterators: vec![i, j], parameters: vec![n], dims: Vec::new() }
}

/// The slopes of the two iterators and a constant. Few slopes, so that inequalities often absorb each other.
fn inequalities() -> impl Strategy<Value = Vec<Values>> {
    prop::collection::vec((-3..=3i128, -1..=1i128, -9..=9i128).prop_map(Values::from), 0..6)
}

fn inequality([a, b, c]: &Values) -> Cond {
    Cond::at_least_zero(Poly::iter(0) * *a + Poly::iter(1) * *b + *c)
}

#[test]
fn a_polynomial_has_the_value_of_its_expression() {
    check(CASES, (expression(), values()), |(expression, values)| {
        let (poly, value) = expression.build(values);
        assert_eq!(point(values).value(&poly), value, "{poly}");
    });
}

#[test]
fn replacing_a_variable_is_evaluating_it_first() {
    check(CASES, (expression(), expression(), values()), |(outer, inner, values)| {
        let (replacement, value) = inner.build(values);
        let (poly, expected) = outer.build([value, values[1], values[2]]);
        assert_eq!(point(values).value(&poly.replace(&Var::Iter(0), &replacement)), expected);
    });
}

#[test]
fn a_slope_is_the_gain_of_one_step() {
    check(CASES, (expression(), values()), |(expression, [i, j, n])| {
        let ((poly, here), (_, next)) = (expression.build([i, j, n]), expression.build([i + 1, j, n]));
        if let Some(slope) = poly.slope(&Var::Iter(0)) {
            assert_eq!(point([i, j, n]).value(&slope), next - here);
        }
    });
}

#[test]
fn division_undoes_multiplication_and_loses_nothing() {
    check(CASES, (expression(), expression()), |(a, b)| {
        let (a, b) = (a.build([0; 3]).0, b.build([0; 3]).0);
        if !b.is_zero() {
            let (quotient, rest) = divide(&a, &b);
            assert_eq!(quotient * &b + rest, a);
            assert_eq!(divide(&(&a * &b), &b), (a, Poly::default()));
        }
    });
}

#[test]
fn conditions_combine_as_truth_values_do() {
    check(CASES, (prop::collection::vec(inequalities(), 0..4), values()), |(groups, values)| {
        let holds = |[a, b, c]: &Values| a * values[0] + b * values[1] + c >= 0;
        let any_of_all = Cond::any(groups.iter().map(|group| Cond::all(group.iter().map(inequality))));
        let all_of_any = Cond::all(groups.iter().map(|group| Cond::any(group.iter().map(inequality))));
        for (cond, expected) in [
            (any_of_all, groups.iter().any(|group| group.iter().all(holds))),
            (all_of_any, groups.iter().all(|group| group.iter().any(holds))),
        ] {
            assert_eq!(point(values).holds(&cond), expected);
            assert_eq!(point(values).holds(&!cond), !expected);
        }
    });
}

#[test]
fn an_interval_is_exact_and_elimination_loses_no_point() {
    check(CASES, (inequalities(), values()), |(parts, values)| {
        let (cond, var, point) = (Cond::all(parts.iter().map(inequality)), Var::Iter(0), point(values));
        let (range, shadow) = (interval(&cond, &var), eliminate(&cond, &var));
        let is_inside = point.holds(&range.rest)
            && range.first().is_none_or(|first| point.value(&first) <= values[0])
            && range.last().is_none_or(|last| values[0] <= point.value(&last));
        assert_eq!(is_inside, point.holds(&cond));
        assert!(!shadow.contains(&var) && (!is_inside || point.holds(&shadow)));
    });
}

#[test]
fn solvability_agrees_with_trying_every_point() {
    let rows = || prop::collection::vec((prop::array::uniform3(-3..=3i128), -9..=9i128), 0..5);
    let told = std::cell::Cell::new([0; 2]);
    check(CASES, (rows(), rows()), |(all, any)| {
        let variables = [Poly::iter(0), Poly::iter(1), Poly::param(0)];
        let inequality = |(slopes, constant): &(Values, i128)| {
            Cond::at_least_zero(
                variables.iter().zip(slopes).map(|(var, slope)| var * *slope).sum::<Poly>() + *constant,
            )
        };
        let in_box = variables.iter().flat_map(|var| [Cond::le(-3, var), Cond::le(var, 3)]);
        let cond =
            Cond::all(all.iter().map(inequality).chain(in_box)).and(Cond::any(any.iter().map(inequality)));
        let mut points = (0..7 * 7 * 7).map(|at| [at / 49, at / 7 % 7, at % 7].map(|value| value - 3));
        if let Some(answer) = is_solvable(&cond).filter(|_| cond != Cond::FALSE) {
            assert_eq!(answer, points.any(|values| point(values).holds(&cond)), "{cond:?}");
            told.set([false, true].map(|kind| told.get()[usize::from(kind)] + u32::from(kind == answer)));
        }
    });
    assert!(told.get().iter().all(|count| *count > CASES / 20), "{told:?}");
}
