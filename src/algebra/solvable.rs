//! Whether linear inequalities have an integer solution, where eliminating variables settles that.
//! For the small systems of loop bounds it nearly always does, and far sooner than isl.

use super::{Cond, Var, gcd};

/// The coefficient of each variable, and last the constant, of something that is at least zero.
type Row = Vec<i128>;

const MOST_ROWS: usize = 100;
/// Products of such coefficients with each other and with 64-bit constants cannot overflow.
const LARGEST_COEFFICIENT: i128 = 1 << 20;
const LARGEST_CONSTANT: i128 = 1 << 100;

/// `None` if it cannot tell.
pub fn is_solvable(cond: &Cond) -> Option<bool> {
    let (choices, plain): (Vec<_>, Vec<_>) =
        cond.conjuncts().iter().partition(|part| matches!(part, Cond::Any(_)));
    match choices[..] {
        [] => eliminate_all(rows(&plain)?),
        [Cond::Any(cases)] => {
            for case in cases {
                if eliminate_all(rows(&Vec::from_iter(plain.iter().copied().chain(case.conjuncts())))?)? {
                    return Some(true);
                }
            }
            Some(false)
        }
        _ => None,
    }
}

fn rows(parts: &[&Cond]) -> Option<Vec<Row>> {
    let (mut variables, mut entries) = (Vec::<&Var>::new(), Vec::new());
    for (row, part) in parts.iter().enumerate() {
        let Cond::AtLeastZero(poly) = part else { return None };
        for (vars, coefficient) in poly.terms() {
            let column = match &vars[..] {
                [] => None,
                [Var::Term(_)] | [_, _, ..] => return None,
                [var] => variables.iter().position(|known| *known == var).or_else(|| {
                    variables.push(var);
                    Some(variables.len() - 1)
                }),
            };
            entries.push((row, column, coefficient));
        }
    }
    let mut rows = vec![vec![0; variables.len() + 1]; parts.len()];
    entries.into_iter().for_each(|(row, column, value)| rows[row][column.unwrap_or(variables.len())] = value);
    Some(rows)
}

fn eliminate_all(mut rows: Vec<Row>) -> Option<bool> {
    let count = rows.first().map_or(0, |row| row.len() - 1);
    // Until a step is inexact, each integer point that is left extends to a solution.
    let mut is_exact = true;
    loop {
        if rows.iter().any(|row| row[count] < 0 && row[..count].iter().all(|value| *value == 0)) {
            return Some(false);
        }
        // Of parallel inequalities, the tightest sorts first.
        rows.sort_unstable();
        rows.dedup_by(|a, b| a[..count] == b[..count]);
        let is_small = |row: &Row| {
            row[..count].iter().all(|value| value.abs() <= LARGEST_COEFFICIENT)
                && row[count].abs() <= LARGEST_CONSTANT
        };
        (rows.len() <= MOST_ROWS && rows.iter().all(is_small)).then_some(())?;
        let price = |column: usize| {
            let beyond =
                |sign: i128, least: i128| rows.iter().filter(|row| row[column] * sign >= least).count();
            let (lower, upper) = (beyond(1, 1), beyond(-1, 1));
            (lower + upper > 0).then(|| (beyond(1, 2) > 0 && beyond(-1, 2) > 0, lower * upper, column))
        };
        let Some((leaves_gaps, _, column)) = (0..count).filter_map(price).min() else {
            return is_exact.then_some(true);
        };
        is_exact &= !leaves_gaps;
        let bounds = Vec::from_iter(rows.extract_if(.., |row| row[column] != 0));
        for low in bounds.iter().filter(|row| row[column] > 0) {
            for high in bounds.iter().filter(|row| row[column] < 0) {
                let mut sum =
                    Row::from_iter(low.iter().zip(high).map(|(a, b)| b * low[column] - a * high[column]));
                if let common @ 2.. = sum[..count]
                    .iter()
                    .fold(0, |common, value| if common == 1 { 1 } else { gcd(*value, common) })
                {
                    sum.iter_mut().for_each(|value| *value = value.div_euclid(common));
                }
                rows.push(sum);
            }
        }
    }
}
