//! Lifted loops count from zero. This shifts each so that its subscripts are as plain as possible,
//! which makes `for (j = i + 1; ...) a[j]` a triangle over `a[j]` again.

use crate::algebra::{Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{LoopId, Scop, Statement};
use std::collections::BTreeSet;

pub fn follow_subscripts(scop: &mut Scop) -> Result<()> {
    let loops: BTreeSet<_> =
        scop.statements.iter().flat_map(|statement| statement.loops.iter().copied().enumerate()).collect();
    for (depth, id) in loops {
        let start = clipped_start(scop, depth, id)?;
        shift(scop, depth, id, &start);
        let offset = best_offset(scop, depth, id)?;
        shift(scop, depth, id, &offset);
    }
    Ok(())
}

fn members(scop: &Scop, depth: usize, id: LoopId) -> impl Iterator<Item = &Statement> {
    scop.statements.iter().filter(move |statement| statement.loops.get(depth) == Some(&id))
}

fn shifted_domain(statement: &Statement, depth: usize, offset: &Poly) -> Set {
    let mut shifted = statement.iterators();
    shifted[depth] = Poly::iter(depth) + offset;
    statement.domain.image(&shifted).simplify()
}

fn shift(scop: &mut Scop, depth: usize, id: LoopId, offset: &Poly) {
    for statement in scop
        .statements
        .iter_mut()
        .filter(|statement| !offset.is_zero() && statement.loops.get(depth) == Some(&id))
    {
        statement.domain = shifted_domain(statement, depth, offset);
        statement.body = statement
            .body
            .map_polys(&mut |poly| poly.replace(&Var::Iter(depth), &(Poly::iter(depth) - offset)));
    }
}

/// The `max(0, i - r)` that a loop starts from, if all its subscripts have it. Otherwise zero.
fn clipped_start(scop: &Scop, depth: usize, id: LoopId) -> Result<Poly> {
    let touches = members(scop, depth, id).flat_map(|statement| statement.body.touches());
    let subscripts = touches
        .flat_map(|touch| &touch.place.subscripts)
        .filter(|subscript| subscript.contains(&Var::Iter(depth)));
    let starts = BTreeSet::from_iter(subscripts.map(|subscript| {
        subscript.filter(|vars| matches!(&vars[..], [Var::Term(term)] if term.as_choice().is_some()))
            * subscript.coefficient(&Var::Iter(depth))
    }));
    let is_inner = |var: &Var| matches!(var, Var::Iter(at) if *at >= depth);
    let [start] = Vec::from_iter(&starts)[..] else { return Ok(Poly::default()) };
    let mut suits = start.varies() && start.is_affine() && !start.mentions(&is_inner);
    for statement in members(scop, depth, id) {
        suits = suits && shifted_domain(statement, depth, start).piece_count()? == 1;
    }
    Ok(if suits { start.clone() } else { Poly::default() })
}

fn best_offset(scop: &Scop, depth: usize, id: LoopId) -> Result<Poly> {
    let (var, mut subscripts, mut bounds) = (Var::Iter(depth), Vec::new(), BTreeSet::new());
    for statement in members(scop, depth, id) {
        bounds.extend(
            statement
                .domain
                .to_cond()?
                .inequalities()
                .filter(|poly| poly.contains(&var))
                .map(Poly::varying_part),
        );
        for touch in statement.body.touches() {
            subscripts.extend(
                touch
                    .place
                    .subscripts
                    .iter()
                    .filter(|s| s.contains(&var))
                    .map(|subscript| (subscript, touch.writes)),
            );
        }
    }
    // A window that is clipped at the borders gets a counter of its own, as if it had a padding test.
    let slides_with =
        |outer: &Poly| [1, -1].iter().all(|sign| bounds.contains(&((Poly::iter(depth) - outer) * *sign)));

    let is_window = |outer: &usize| {
        let mut touches = members(scop, depth, id)
            .flat_map(|statement| statement.body.touches())
            .filter(|touch| touch.place.differs_along(&var));
        slides_with(&Poly::iter(*outer))
            && touches.all(|touch| !touch.writes && !touch.place.differs_along(&Var::Iter(*outer)))
    };
    if let Some(outer) = (0..depth).find(is_window) {
        return Ok(-Poly::iter(outer));
    }
    let is_deeper = |other: &Var| matches!(other, Var::Iter(inner) if *inner > depth);
    // In whole elements, where those have several parts as complex numbers do.
    let offset_of = |subscript: &Poly| {
        let slope = subscript.coefficient(&var);
        let whole = (slope != 0).then(|| subscript.floor_div(slope.abs()))?;
        let is_plain = whole.varying_part().terms().all(|(_, slope)| slope.abs() == 1)
            && !whole.has_terms()
            && !whole.mentions(&is_deeper);
        is_plain.then(|| whole * slope.signum() - Poly::iter(depth))
    };
    let offsets: BTreeSet<_> = subscripts.iter().filter_map(|(subscript, _)| offset_of(subscript)).collect();
    let clutter = |offset: &Poly| {
        let shifted = subscripts
            .iter()
            .map(|(subscript, writes)| (subscript.replace(&var, &(Poly::iter(depth) - offset)), *writes));
        shifted.fold((0, 0, 0), |(terms, in_stores, in_loads), (subscript, writes)| {
            let constant = usize::from(subscript.constant_part() != 0);
            (
                terms + subscript.without_constant().terms().count(),
                in_stores + constant * usize::from(writes),
                in_loads + constant,
            )
        })
    };
    // A window over `a[i + k]` stays a box however often it is read, but a store to it is made plain.
    let is_of_a_store =
        |offset: &Poly| subscripts.iter().any(|(s, writes)| *writes && offset_of(s).as_ref() == Some(offset));
    let slants = |offset: &Poly| {
        bounds
            .iter()
            .map(|bound| bound.replace(&var, &(Poly::iter(depth) - offset.varying_part())).terms().count())
            .sum::<usize>()
    };
    // So does one with a padding test, although that slants it either way.
    let is_padded = |offset: &Poly| {
        offset.varies() && slides_with(&Poly::default()) && slides_with(&-offset.varying_part())
    };
    let offsets = offsets.into_iter().filter(|offset| {
        slants(offset) <= slants(&Poly::default()) + 1 && !is_padded(offset) || is_of_a_store(offset)
    });
    Ok([Poly::default()].into_iter().chain(offsets).min_by_key(clutter).unwrap_or_default())
}
