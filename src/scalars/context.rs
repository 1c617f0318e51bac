//! Leaves to the original the parameters for which the deepest loops do not run. That spares every
//! later step the cases of empty loops.

use crate::algebra::Cond;
use crate::isl::Result;
use crate::model::Scop;

/// The width of both borders of a stencil together.
const BORDERS: std::ops::RangeInclusive<i128> = 2..=8;

pub fn assume_loops_run(scop: &mut Scop) -> Result<()> {
    let touches_memory = |statement: &&crate::model::Statement| {
        statement.body.touches().any(|touch| !touch.place.subscripts.is_empty())
    };
    let depth =
        scop.statements.iter().filter(touches_memory).map(|statement| statement.depth()).max().unwrap_or(0);
    let deepest =
        scop.statements.iter().filter(touches_memory).filter(|statement| statement.depth() == depth);
    let each = Vec::from_iter(deepest.map(|statement| statement.domain.resize(0)));
    let Some(runs) = each.iter().cloned().reduce(|a, b| a.union(&b)) else { return Ok(()) };
    scop.context = scop.context.intersect(&runs.simplify().hull());
    // Where one nest covers a grid and another its interior, there is taken to be an interior.
    let together = each.iter().fold(scop.context.clone(), |all, own| all.intersect(own));
    if each.len() > 1 && !together.is_empty()? {
        for least in together.simplify().hull().to_cond()?.inequalities() {
            if scop.context.minimum(least)?.is_some_and(|short| BORDERS.contains(&-short)) {
                scop.context = scop.context.such_that(&Cond::le(0, least));
            }
        }
    }
    for mut statement in std::mem::take(&mut scop.statements) {
        statement.domain = statement.domain.intersect(&scop.context.resize(statement.depth())).simplify();
        if !statement.domain.is_empty()? {
            scop.statements.push(statement);
        }
    }
    Ok(())
}
