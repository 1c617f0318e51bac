//! Splits a loop whose counter is divided by a size back into the loops that it stands for.
//!
//! ```text
//! for (p = 0; p < n*m; p++)        for (i = 0; i < n; i++)
//!   use(p / m, p % m);       =>      for (j = 0; j < m; j++)
//!                                      use(i, j);
//! ```
//!
//! Until then the quotient is a term that isl cannot hold, so it may appear only in subscripts and
//! assumptions.

use super::arrays::FlatArray;
use super::domains::trip_count;
use super::evaluate::Evaluator;
use super::linear::Linear;
use crate::algebra::{Cond, Monomial, Poly, Term, Var, divide, leading};
use crate::detect::{Extent, MAX_DEPTH, Obstacle, Rejection};
use crate::isl::Set;
use crate::model::{Assumption, Need, Op, Scop};

/// The dividend and the divisor, if `var` is a varying quotient by a size.
fn as_row(var: &Var) -> Option<(&Poly, &Poly)> {
    let Var::Term(term) = var else { return None };
    let Term::Floor(dividend, divisor) = &**term else { return None };
    (divisor.as_constant().is_none() && dividend.varies()).then_some((dividend, divisor))
}

/// Whether the polynomial is a sum of invariants times affine functions, once loops are split.
pub fn will_be_affine(poly: &Poly) -> bool {
    let is_affine = |(vars, _): (&Monomial, i128)| match &vars[..] {
        [var] if as_row(var).is_some() => true,
        _ => Poly::monomial(vars.clone(), 1).is_affine(),
    };
    poly.varying_part().by_invariant_factor().values().all(|function| function.terms().all(is_affine))
}

impl Evaluator<'_> {
    /// `position / length`, if the position is a bare counter, or itself a row or a column of one.
    pub fn row_of(&self, position: &Linear, length: &Poly) -> Option<Linear> {
        let is_bare = |poly: &Poly| {
            matches!(poly.terms().collect::<Vec<_>>()[..], [(vars, 1)]
                if matches!(&vars[..], [var] if matches!(var, Var::Iter(_)) || as_row(var).is_some()))
        };
        let is_column = |var: &Var| {
            as_row(var).is_some_and(|(dividend, divisor)| {
                position.poly == dividend - Poly::var(var.clone()) * divisor
            })
        };
        let is_position = is_bare(&position.poly) || position.poly.variables().iter().any(is_column);
        (is_position && self.region.extent == Extent::Nest).then_some(())?;
        let mut row = Linear {
            signed: true,
            unsigned: true,
            ..position.clone().with_poly(position.poly.floor_div(length))
        };
        row.require(length.clone(), 1, i64::MAX);
        Some(row)
    }
}

/// The iterator at `depth` becomes a row and a column.
struct Cut {
    depth: usize,
    length: Poly,
}

impl Cut {
    /// The shortest length goes first, since longer ones are its multiples.
    fn find<'a>(polys: impl Iterator<Item = &'a Poly>) -> Option<Self> {
        let cut = |var: Var| {
            let (dividend, length) = as_row(&var)?;
            let Some(Var::Iter(depth)) = dividend.variables().pop_first() else { return None };
            (*dividend == Poly::iter(depth)).then(|| Cut { depth, length: length.clone() })
        };
        polys.flat_map(Poly::variables).filter_map(cut).min_by_key(|cut| leading(&cut.length).0.len())
    }

    fn poly(&self, poly: &Poly) -> Poly {
        let column = Poly::iter(self.depth + 1);
        poly.substitute(&|var| match (var, as_row(var)) {
            (Var::Iter(depth), _) if *depth == self.depth => {
                Some(Poly::iter(*depth) * &self.length + &column)
            }
            (Var::Iter(depth), _) if *depth > self.depth => Some(Poly::iter(depth + 1)),
            (_, Some((dividend, divisor))) => {
                let dividend = self.poly(dividend);
                let ((rows, rest), (multiple, uneven)) =
                    (divide(&dividend, &self.length), divide(divisor, &self.length));
                Some(if rest == column && uneven.is_zero() {
                    rows.floor_div(multiple)
                } else {
                    dividend.floor_div(divisor)
                })
            }
            _ => None,
        })
    }

    /// The new domain, the old trip count, and what makes the two agree.
    fn domain(
        &self,
        evaluator: &mut Evaluator,
        old: &Set,
    ) -> Result<(Set, Poly, [Assumption; 2]), Rejection> {
        let (count, others) = trip_count(evaluator, old, self.depth)?.ok_or(Obstacle::Subscript)?;
        let (mut rows, rest) = divide(&count, &self.length);
        if rest.as_constant().is_some_and(|rest| rest != 0) && !rows.is_zero() {
            return Err(Obstacle::Subscript.into());
        }
        if !rest.is_zero() {
            rows = evaluator.quotient_parameter(&count, &self.length);
        }
        let exact = Need { value: &rows * &self.length - &count, low: 0, high: 0 };
        let needs = [exact, Need { value: self.length.clone(), low: 1, high: i64::MAX }];
        let mut cond = others.map(&mut |poly| self.poly(poly));
        for (depth, extent) in [(self.depth, &rows), (self.depth + 1, &self.length)] {
            let extent = evaluator.name_invariant_parts(extent);
            cond = Cond::all([cond, Cond::le(0, Poly::iter(depth)), Cond::lt(Poly::iter(depth), extent)]);
        }
        let assumptions = needs.map(|need| Assumption { need, domain: old.resize(0) });
        Ok((Set::new(old.context(), old.dims() + 1, &cond), count, assumptions))
    }
}

/// Subscripts are still offsets in bytes.
pub fn split_collapsed_loops(
    evaluator: &mut Evaluator,
    scop: &mut Scop,
    arrays: &mut [FlatArray],
) -> Result<(), Rejection> {
    let in_statement = |scop: &Scop| {
        scop.statements.iter().find_map(|statement| {
            let cut = Cut::find(statement.body.ops.iter().flat_map(Op::polys))?;
            Some((statement.loops[cut.depth], cut))
        })
    };
    while let Some((id, cut)) = in_statement(scop) {
        let fresh = scop.unused_loop();
        let mut shared_count = None;
        for statement in scop.statements.iter_mut().filter(|statement| statement.loops.contains(&id)) {
            let (domain, count, assumptions) = cut.domain(evaluator, &statement.domain)?;
            if domain.dims() > MAX_DEPTH || *shared_count.get_or_insert(count.clone()) != count {
                return Err(Obstacle::Subscript.into());
            }
            scop.assumptions.extend(assumptions);
            statement.loops.insert(cut.depth + 1, fresh);
            statement.domain = domain;
            statement.body = statement.body.map_polys(&mut |poly| cut.poly(poly));
            arrays.iter_mut().for_each(|flat| flat.learn_strides(statement, cut.depth..cut.depth + 2));
        }
    }
    for position in 0..scop.assumptions.len() {
        while let Some(cut) = Cut::find(std::iter::once(&scop.assumptions[position].need.value)) {
            let own = &mut scop.assumptions[position];
            let (domain, _, more) = cut.domain(evaluator, &own.domain)?;
            if domain.dims() > MAX_DEPTH {
                return Err(Obstacle::Subscript.into());
            }
            (own.domain, own.need.value) = (domain, cut.poly(&own.need.value));
            scop.assumptions.extend(more);
        }
    }
    let in_bodies = scop.statements.iter().flat_map(|statement| &statement.body.ops).flat_map(Op::polys);
    let mut polys = in_bodies.chain(scop.assumptions.iter().map(|assumption| &assumption.need.value));
    match polys.any(|poly| poly.mentions(&|var| as_row(var).is_some())) {
        true => Err(Obstacle::Subscript.into()),
        false => Ok(()),
    }
}
