//! Lifted loops count from zero. This shifts each so that its subscripts are as plain as possible,
//! which makes `for (j = i + 1; ...) a[j]` a triangle over `a[j]` again.

use crate::algebra::{Poly, Var};
use crate::model::{LoopId, Scop};
use std::collections::BTreeSet;

pub fn follow_subscripts(scop: &mut Scop) {
    let loops: BTreeSet<_> =
        scop.statements.iter().flat_map(|statement| statement.loops.iter().copied().enumerate()).collect();
    for (depth, id) in loops {
        let offset = best_offset(scop, depth, id);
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
}

fn best_offset(scop: &Scop, depth: usize, id: LoopId) -> Poly {
    let (var, mut subscripts) = (Var::Iter(depth), Vec::new());
    for statement in scop.statements.iter().filter(|statement| statement.loops.get(depth) == Some(&id)) {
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
    [Poly::default()].into_iter().chain(offsets).min_by_key(clutter).unwrap_or_default()
}
