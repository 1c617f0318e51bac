//! Puts off the last pass of each step until the next step, where it runs together with the first.
//! A panel that stays in the cache is then read once in each step.
//!
//! ```text
//! for (k...) for (j...) { for (i...) Dot(k, j, i);   =>  for (J += 64) for (k...) for (i...) {
//!                         for (i...) Add(k, j, i); }       Add(k - 1, J:64, i); Dot(k, J:64, i); }
//! ```
//!
//! Steps that come from the panel's own columns have other work between the passes, and keep them apart.

use super::group::Group;
use super::rows;
use super::search::Contest;
use crate::algebra::Cond;
use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Cut, Kind, Node, Rows, Split};

/// In vectors.
pub const PANELS: [usize; 2] = [4, 8];
/// A tile of fewer steps does not repay bringing a panel into the cache.
const FEWEST_STEPS: f64 = 128.0;

/// Whether the main statement is one of several passes that depend on each other.
pub fn has_passes(group: &Group, main: StmtId) -> bool {
    let is_other_pass = |id: &StmtId| {
        group.free(*id).count() == 3 && group.scop[*id].loops.last() != group.scop[main].loops.last()
    };
    group.components().iter().any(|cycle| cycle.contains(&main) && cycle.iter().any(is_other_pass))
}

pub fn offer(contest: &mut Contest) -> Result<()> {
    let group = contest.group;
    let main = group.main().expect("a group with a loop");
    let [first, second, _] = group.free(main).collect::<Vec<_>>()[..] else { return Ok(()) };
    if !has_passes(group, main) {
        return Ok(());
    }
    let (Some(first), Some(second)) =
        (rows::find(group, main, first, &[])?, rows::find(group, main, second, &[])?)
    else {
        return Ok(());
    };
    offer_panels(contest, first.clone(), &second)?;
    offer_panels(contest, second, &first)
}

fn offer_panels(contest: &mut Contest, mut steps: Rows, panel: &Rows) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let parts = group.inside(&steps, Kind::POINT)?.components();
    let is_pass = |part: &&Vec<StmtId>| part.iter().any(|id| group.free(*id).count() == 3);
    let Some(last_pass) = parts.iter().rposition(|part| is_pass(&part)) else { return Ok(()) };
    let main = group.main().expect("a group with a loop");
    let span = &group.spans[&main];
    let is_short = |iterator: usize| span.is_tiled && span.extent[iterator] < FEWEST_STEPS;
    if parts.iter().filter(is_pass).count() < 2 || span.iterator_in(&steps[&main]).is_none_or(is_short) {
        return Ok(());
    }
    for id in parts[last_pass..].iter().flatten() {
        steps.insert(*id, &steps[id] + 1);
    }
    let mut early = Vec::new();
    for id in group.members() {
        early.extend((!group.scop[id].domain.implies(&Cond::le(&panel[&id], &steps[&id]))?).then_some(id));
    }
    let strip = span.iterator_in(&panel[&main]).filter(|iterator| span.is_cut(*iterator));
    for size in PANELS.map(|vectors| vectors * search.model.lanes(group).unwrap_or(4)) {
        if strip.is_some_and(|iterator| span.extent[iterator] % size as f64 != 0.0) {
            continue;
        }
        let kind = Kind::Tile(size);
        let step = group.inside(panel, kind)?.inside(&steps, Kind::POINT)?;
        let fused = Group { fuses: true, ..step.only(&early) };
        let Some(fused) = fused.main().map(|_| search.best(&fused)).transpose()?.flatten() else { continue };
        let mut body = fused.node;
        if early.len() < steps.len() {
            let Some(apart) = search.best(&step)? else { continue };
            let (first, second) = (body.into(), apart.node.into());
            body = Node::Split(Split {
                rows: steps.clone(),
                depth: group.depth,
                cut: Cut::Before,
                first,
                second,
            });
        }
        contest.offer(search.repeat(group, panel, kind, search.repeat(group, &steps, Kind::POINT, body)?)?);
    }
    Ok(())
}
