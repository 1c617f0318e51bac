//! Recovers an array's dimensions from the byte offsets of its accesses.
//!
//! Any split of an offset into subscripts is correct as long as distinct subscripts name distinct
//! elements, which the run-time check proves. What is at stake here is only whether that check
//! will pass.

use super::evaluate::Evaluator;
use crate::algebra::{Cond, Poly, Var, divide, gcd, leading, without};
use crate::detect::{Obstacle, Rejection};
use crate::isl::{self, Set};
use std::collections::BTreeSet;

/// A constant stride of this many elements is taken for a row even where nothing bounds the columns.
pub const SHORTEST_ASSUMED_ROW: i128 = 16;

pub struct Shape {
    /// In elements, outermost first. The last is one.
    pub strides: Vec<Poly>,
    /// For each access.
    pub subscripts: Vec<Vec<Poly>>,
}

/// The stride of a counter that may run downward.
pub fn upward(step: &Poly) -> Poly {
    let (lead, sign) = leading(step);
    let highest = step.terms().filter(|(vars, _)| vars.len() == lead.len());
    let is_downward = sign < 0 && highest.into_iter().all(|(_, coefficient)| coefficient < 0);
    if is_downward { -step.clone() } else { step.clone() }
}

fn nearest(dividend: i128, divisor: i128) -> i128 {
    (dividend + dividend.signum() * (divisor - 1) / 2) / divisor
}

/// `accesses` are offsets in elements, each with its domain; `hints` are the factors of their counters.
pub fn recover(
    evaluator: &mut Evaluator,
    accesses: &[(&Set, Poly)],
    hints: &BTreeSet<Poly>,
) -> Result<Shape, Rejection> {
    let mut rests: Vec<Poly> = accesses.iter().map(|(_, offset)| offset.clone()).collect();
    let mut shape = Shape { strides: Vec::new(), subscripts: vec![Vec::new(); accesses.len()] };
    let symbolic = hints.iter().filter(|hint| hint.as_constant().is_none() && !hint.varies());
    let mut candidates: Vec<_> =
        symbolic.map(upward).filter_map(|hint| hint.exact_div(hint.content())).collect();
    let factors = rests.iter().flat_map(|rest| rest.varying_part().by_invariant_factor().into_keys());
    let unhinted: Vec<_> =
        factors.filter(|factor| !factor.is_empty()).map(|factor| Poly::monomial(factor, 1)).collect();
    candidates.sort_by_key(|stride| stride.terms().count());
    candidates.extend(unhinted);
    candidates.sort_by_key(|stride| std::cmp::Reverse(leading(stride).0.len()));
    for candidate in candidates {
        let (lead, unit) = leading(&candidate);
        let part = |rest: &Poly| rest.by_invariant_factor().remove(&lead).unwrap_or_default();
        if rests.iter().all(|rest| !part(rest).varies() && part(rest) == part(&rests[0])) {
            continue;
        }
        let multiples = rests.iter().flat_map(Poly::terms).filter(|(vars, _)| without(vars, &lead).is_some());
        let stride = candidate * (multiples.fold(0, |common, (_, c)| gcd(common, c)) / unit.abs()).max(1);
        for (rest, subscripts) in rests.iter_mut().zip(&mut shape.subscripts) {
            let (quotient, remainder) = divide(rest, &stride);
            subscripts.push(evaluator.name_invariant_parts(&quotient));
            *rest = remainder;
        }
        shape.strides.push(stride);
    }
    rests.iter_mut().for_each(|rest| *rest = evaluator.name_invariant_parts(rest));
    if !rests.iter().chain(shape.subscripts.iter().flatten()).all(Poly::is_affine) {
        return Err(Obstacle::Shape.into());
    }
    let symbolic_dims = shape.strides.len();
    let constants: BTreeSet<_> =
        hints.iter().filter_map(Poly::as_constant).map(i128::abs).filter(|c| *c > 1).collect();
    for stride in constants.into_iter().rev() {
        // Blocks that do not fill a row evenly are tiles of a loop, and no dimension of the array.
        if shape.strides.last().is_some_and(|outer| outer.content() % stride != 0) {
            continue;
        }
        if let Some(rows) = constant_rows(accesses, &rests, stride)? {
            for ((rest, subscripts), row) in rests.iter_mut().zip(&mut shape.subscripts).zip(rows) {
                *rest = &*rest - &row * stride;
                subscripts.push(row);
            }
            shape.strides.push(stride.into());
        }
    }
    shape.strides.push(1.into());
    for ((subscripts, rest), (domain, _)) in shape.subscripts.iter_mut().zip(rests).zip(accesses) {
        subscripts.push(rest);
        // `a[i*n + n-1-j]` divides as row `i + 1`, column `-1 - j`. Move it back into its row.
        for inner in (1..=symbolic_dims).rev() {
            let (length, remainder) = divide(&shape.strides[inner - 1], &shape.strides[inner]);
            let may_be_negative = subscripts[inner].terms().any(|(_, coefficient)| coefficient < 0);
            if remainder.is_zero() && may_be_negative && domain.implies(&Cond::lt(&subscripts[inner], 0))? {
                subscripts[inner] = &subscripts[inner] + evaluator.name_invariant_parts(&length);
                subscripts[inner - 1] = &subscripts[inner - 1] - 1;
            }
        }
    }
    Ok(shape)
}

/// The row of each offset, if rows of `stride` elements are plausible.
fn constant_rows(
    accesses: &[(&Set, Poly)],
    offsets: &[Poly],
    stride: i128,
) -> isl::Result<Option<Vec<Poly>>> {
    let mut rows = Vec::new();
    for ((domain, _), offset) in accesses.iter().zip(offsets) {
        let linear = offset.without_constant();
        let row: Poly =
            linear.terms().map(|(vars, c)| Poly::monomial(vars.clone(), nearest(c, stride))).sum();
        let column = offset - &row * stride;
        let extreme = |sign: i128| match column.as_constant() {
            Some(constant) => Ok(Some(constant)),
            None => Ok(domain.minimum(&(&column * sign))?.map(|least| least * sign)),
        };
        let (first, last) = (extreme(1)?, extreme(-1)?);
        // A column such as `n - 2` is negative only for sizes that nobody has.
        let lowest = first.filter(|_| column.varies() || last.is_some());
        let carried =
            lowest.map_or(nearest(column.constant_part(), stride), |first| first.div_euclid(stride));
        let fits = match first.zip(last) {
            Some((first, last)) => last - first < stride,
            None => stride >= SHORTEST_ASSUMED_ROW,
        };
        if !fits {
            return Ok(None);
        }
        rows.push(row + carried);
    }
    // `a[2*i + 1]` is exact as it stands, and is what the user expects to see in the model.
    let is_fixed_column = |(offset, row): (&Poly, &Poly)| (offset - row * stride).as_constant().is_some();
    let is_plain_step = stride < SHORTEST_ASSUMED_ROW && offsets.iter().zip(&rows).all(is_fixed_column);
    let has_counter = rows.iter().any(|row| row.mentions(&|var| matches!(var, Var::Iter(_))));
    Ok((has_counter && !is_plain_step).then_some(rows))
}
