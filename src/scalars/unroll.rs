//! Spells out short innermost loops of constant length, as LLVM later would. A window or a loop over
//! three coordinates then counts as the one expression that it is.

use super::dead::{remove_dead_instances, remove_unread};
use super::statements::merge_neighbours;
use crate::algebra::{Cond, Poly, Var};
use crate::isl::Result;
use crate::model::{AsWritten, Scop, Statement};

const LONGEST: i128 = 5;
/// In all copies of one loop's statements.
const MOST_OPERATIONS: usize = 120;

/// `run` has statements with the same loops. `None` unless they are all that the innermost of those has in it,
/// and its counter takes at most `longest` values.
pub fn unrolled(all: &[Statement], run: &[Statement], longest: i128) -> Result<Option<Vec<Statement>>> {
    let Some(depth) = run[0].depth().checked_sub(1) else { return Ok(None) };
    if all.iter().filter(|other| other.shared_depth(&run[0]) > depth).count() > run.len() {
        return Ok(None);
    }
    let (counter, instances) =
        (Poly::iter(depth), run.iter().fold(run[0].domain.clone(), |all, each| all.union(&each.domain)));
    let range = instances.minimum(&counter)?.zip(instances.maximum(&counter)?);
    let Some((first, last)) = range.filter(|(first, last)| last - first < longest) else { return Ok(None) };
    let mut copies = Vec::new();
    for (value, statement) in (first..=last).flat_map(|value| run.iter().map(move |each| (value, each))) {
        let domain = statement.domain.such_that(&Cond::equal(&counter, value)).resize(depth).simplify();
        if !domain.is_empty()? {
            copies.push(Statement {
                name: statement.name.clone(),
                loops: statement.loops[..depth].into(),
                domain,
                body: statement.body.map_polys(&mut |poly| poly.replace(&Var::Iter(depth), &value.into())),
                as_written: AsWritten { may_overlap: statement.as_written.may_overlap, ..Default::default() },
            });
        }
    }
    Ok(Some(copies))
}

/// The model without such loops, if it has any inside two others.
pub fn with_short_loops_unrolled(scop: &Scop) -> Result<Option<Scop>> {
    if unroll_innermost(&scop.statements)?.is_none() {
        return Ok(None);
    }
    let mut changed = scop.clone();
    super::condense(&mut changed)?;
    let (count, mut is_unrolled) = (changed.statements.len(), false);
    while let Some(statements) = unroll_innermost(&changed.statements)? {
        (changed.statements, is_unrolled) = (statements, true);
        merge_neighbours(&mut changed)?;
        remove_unread(&mut changed);
    }
    remove_dead_instances(&mut changed)?;
    // Copies that run under different conditions stay apart, and only make the search longer.
    Ok((is_unrolled && changed.statements.len() <= count).then_some(changed))
}

fn unroll_innermost(all: &[Statement]) -> Result<Option<Vec<Statement>>> {
    let is_small = |copies: &Vec<Statement>| {
        copies.iter().map(|copy| copy.body.ops.len()).sum::<usize>() <= MOST_OPERATIONS
    };
    let (mut statements, mut has_changed) = (Vec::new(), false);
    for run in all.chunk_by(|a, b| a.loops == b.loops) {
        let copies = if run[0].depth() > 2 { unrolled(all, run, LONGEST)?.filter(is_small) } else { None };
        has_changed |= copies.is_some();
        statements.extend(copies.unwrap_or_else(|| run.to_vec()));
    }
    Ok(has_changed.then_some(statements))
}
