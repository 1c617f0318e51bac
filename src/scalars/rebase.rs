//! Lifted loops count from zero. This shifts each so that its subscripts are as plain as possible,
//! which makes `for (j = i + 1; ...) a[j]` a triangle over `a[j]` again.

use crate::algebra::{Poly, Var};
use crate::isl::Result;
use crate::model::{LoopId, Scop};
use std::collections::BTreeSet;

pub fn follow_subscripts(scop: &mut Scop) -> Result<()> {
    let loops: BTreeSet<_> =
        scop.statements.iter().flat_map(|statement| statement.loops.iter().copied().enumerate()).collect();
    for (depth, id) in loops {
        let offset = best_offset(scop, depth, id)?;
        for statement in scop
            .statements
            .iter_mut()
            .filter(|statement| !offset.is_zero() && statement.loops.get(depth) == Some(&id))
        {
            let mut shifted = statement.iterators();
            shifted[depth] = Poly::iter(depth) + &offset;
            statement.domain = statement.domain.image(&shifted).simplify();
            statement.body = statement
                .body
                .map_polys(&mut |poly| poly.replace(&Var::Iter(depth), &(Poly::iter(depth) - &offset)));
        }
    }
    Ok(())
}

fn best_offset(scop: &Scop, depth: usize, id: LoopId) -> Result<Poly> {
    let (var, mut subscripts, mut bounds) = (Var::Iter(depth), Vec::new(), BTreeSet::new());
    for statement in scop.statements.iter().filter(|statement| statement.loops.get(depth) == Some(&id)) {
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
    let is_deeper = |other: &Var| matches!(other, Var::Iter(inner) if *inner > depth);
    let plain = subscripts.iter().filter(|(s, _)| {
        s.varying_part().terms().all(|(_, slope)| slope.abs() == 1)
            && !s.has_terms()
            && !s.mentions(&is_deeper)
    });
    let offsets: BTreeSet<_> =
        plain.map(|(subscript, _)| *subscript * subscript.coefficient(&var) - Poly::iter(depth)).collect();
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
    // A window over `a[i + k]` stays a box, however often it is read.
    let slants = |offset: &Poly| {
        bounds
            .iter()
            .map(|bound| bound.replace(&var, &(Poly::iter(depth) - offset.varying_part())).terms().count())
            .sum::<usize>()
    };
    let offsets = offsets.into_iter().filter(|offset| slants(offset) <= slants(&Poly::default()) + 1);
    Ok([Poly::default()].into_iter().chain(offsets).min_by_key(clutter).unwrap_or_default())
}
