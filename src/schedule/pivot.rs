//! Splits a loop at the one iteration that the others depend on.
//!
//! ```text
//! for (j...) A[i][j] = f(A[i][j], A[i][k]);  =>  for (j < k) ...; (j = k) ...; for (j > k) ...
//! ```

use super::group::Group;
use super::rows;
use super::search::Contest;
use crate::algebra::{Cond, Poly, Var};
use crate::isl::Result;
use crate::plan::{Cut, Node, Rows, Split};

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let main = group.main().expect("a group with a loop");
    let Some(iterator) = group.free(main).last().filter(|_| !group.spans[&main].is_tiled) else {
        return Ok(());
    };
    let body = &group.scop[main].body;
    let is_pivot = |row: &Poly| {
        let mut stores = body.touches().filter(|store| store.writes);
        stores.any(|store| {
            let mut loads =
                body.touches().filter(|load| !load.writes && load.place.array == store.place.array);
            loads.any(|load| {
                *load.place == store.place.map(|subscript| subscript.replace(&Var::Iter(iterator), row))
                    && load.place != store.place
            })
        })
    };
    let Some((depth, pivot)) = group.points.iter().find(|(_, rows)| is_pivot(&rows[&main])) else {
        return Ok(());
    };
    let Some(rows) = rows::find(group, main, iterator, &[])? else { return Ok(()) };
    let (below, above) = (
        side(group, &rows, pivot, |a, b| Cond::lt(a, b))?,
        side(group, &rows, pivot, |a, b| Cond::lt(b, a))?,
    );
    let at = search.in_order(&side(group, &rows, pivot, |a, b| Cond::equal(a, b))?)?;
    if let (Some(below), Some(at), Some(above)) = (search.best(&below)?, at, search.best(&above)?) {
        let split = |cut: Cut, first: Node, second: Node| {
            Node::Split(Split {
                rows: rows.clone(),
                depth: *depth,
                cut,
                first: first.into(),
                second: second.into(),
            })
        };
        contest.offer(split(Cut::Before, below.node, split(Cut::UpToEnd, at, above.node)));
    }
    Ok(())
}

/// The group with only the edges that have both ends where the row relates so to the pivot.
fn side<'a>(
    group: &Group<'a>,
    rows: &Rows,
    pivot: &Rows,
    relation: fn(&Poly, &Poly) -> Cond,
) -> Result<Group<'a>> {
    let mut part = group.such_that(|edge| {
        let at_sink = |rows: &Rows| edge.distance(&Poly::default(), &rows[&edge.sink]);
        relation(&rows[&edge.source], &pivot[&edge.source]).and(relation(&at_sink(rows), &at_sink(pivot)))
    })?;
    part.points.clear();
    Ok(part)
}
