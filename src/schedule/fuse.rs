//! Lets neighbouring nests pass over a matrix together, one strip of rows at a time.
//!
//! ```text
//! for (i...) for (j...) y[i] += A[i][j] * x[j];      for (j...) z[j] = 0;
//! for (j...) { z[j] = 0;                         =>  for (I += 16) {
//!   for (i...) z[j] += A[i][j] * y[i]; }               y[I:16] += A[I:16][..] * x; z += A[I:16][..] * y[I:16]; }
//! ```

use super::distribute::{distributed, in_strips};
use super::group::Group;
use super::rows::Pairing;
use super::search::{Contest, Search};
use crate::algebra::Poly;
use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Loop, Node};

/// Two nests give up their own checks and fallbacks only for this much.
const LEAST_GAIN: f64 = 1.15;

/// Whether a plan for two nests is better than one for each.
pub fn pays(search: &Search, root: &Group, plan: &Node) -> Result<bool> {
    let scop = root.scop;
    // The model cannot tell a strip of rows from a strip of columns, which share next to nothing.
    let strips = |(id, row): (&StmtId, &Poly)| {
        let subscripts =
            scop[*id].body.touches().filter(|touch| touch.place.subscripts.len() > 1).flat_map(|touch| {
                touch
                    .place
                    .subscripts
                    .iter()
                    .enumerate()
                    .map(move |(position, subscript)| (touch.place.array, position, subscript))
            });
        let along = subscripts.filter(|(.., subscript)| subscript.varying_part() == row.varying_part());
        Vec::from_iter(along.map(|(array, position, _)| ((array, position), scop[*id].loops.first())))
    };
    let is_shared = |own: &Loop| {
        let all = Vec::from_iter(own.rows.iter().flat_map(strips));
        all.iter().any(|(strip, nest)| all.iter().any(|other| other.0 == *strip && other.1 != *nest))
    };
    let cycles = |node: &Node| search.model.cycles(node, &root.spans);
    Ok(plan.loops().any(is_shared)
        && distributed(search, root)?.is_none_or(|apart| cycles(&apart) >= LEAST_GAIN * cycles(plan)))
}

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    if group.depth > 0
        || group.spans.len() < group.scop.statements.len()
        || !group.scop.shares_a_matrix_between_nests()
    {
        return Ok(());
    }
    let mut order = group.components();
    let first = outside_the_passes(group, &mut order, |source, sink| (source, sink));
    order.reverse();
    let last = outside_the_passes(group, &mut order, |source, sink| (sink, source));
    let around = |members: &[StmtId]| -> Result<_> {
        Ok(if members.is_empty() {
            Some(None)
        } else {
            search.best(&group.only(members))?.map(|best| Some(best.node))
        })
    };
    let (Some(before), Some(after)) = (around(&first)?, around(&last)?) else { return Ok(()) };
    for passes in in_strips(search, &group.only(&order.concat()), Pairing::Loads)? {
        contest.offer(Node::sequence(
            [before.clone(), Some(passes), after.clone()].into_iter().flatten().collect(),
        ));
    }
    Ok(())
}

/// Takes from `order` the work on vectors that need not wait for what is left. `ends` gives an
/// edge's ends in the direction of `order`.
fn outside_the_passes(
    group: &Group,
    order: &mut Vec<Vec<StmtId>>,
    ends: fn(StmtId, StmtId) -> (StmtId, StmtId),
) -> Vec<StmtId> {
    let mut taken = Vec::new();
    order.retain(|part| {
        let mut edges = group.strict_edges().map(|edge| ends(edge.source, edge.sink));
        let stays = part.iter().any(|id| group.scop[*id].depth() > 1)
            || edges.any(|(from, to)| part.contains(&to) && !part.contains(&from) && !taken.contains(&from));
        taken.extend(part.iter().filter(|_| !stays));
        stays
    });
    taken
}
