//! Takes a panel of the second loop through all iterations of the first, while it is in the cache.
//!
//! ```text
//! for (k...) for (j = k + 1...) S(k, j);  =>  for (J += 16) for (k...) for (j = J...) S(k, j);
//! ```

use super::rows;
use super::search::Contest;
use crate::isl::Result;
use crate::plan::Kind;

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let main = group.main().expect("a group with a loop");
    let [first, second, _, ..] = group.free(main).collect::<Vec<_>>()[..] else { return Ok(()) };
    if group.spans[&main].is_cut(second) || group.spans.len() == 1 || group.components().len() > 1 {
        return Ok(());
    }
    let (Some(outer), Some(panel)) =
        (rows::find(group, main, first, &[])?, rows::find(group, main, second, &[])?)
    else {
        return Ok(());
    };
    for vectors in [2, 4, 8] {
        let kind = Kind::Tile(vectors * search.model.lanes(group).unwrap_or(4));
        if let Some(inner) = search.best(&group.inside(&panel, kind)?.inside(&outer, Kind::POINT)?)? {
            let body = search.repeat(group, &outer, Kind::POINT, inner.node)?;
            contest.offer(search.repeat(group, &panel, kind, body)?);
        }
    }
    Ok(())
}
