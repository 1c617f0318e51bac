//! Runs several sweeps of a stencil over one tile while it is in the cache.
//!
//! ```text
//! for (t...) for (i...) S(t, i);  =>  for (T += 16) for (I += 8)
//!                                       for (t = T...) for (i = I - 2*t; i < I + 8 - 2*t; i++) S(t, i);
//! ```

use super::rows;
use super::search::Contest;
use crate::isl::Result;
use crate::plan::{Kind, Rows};

const STEEPEST_SKEW: i128 = 8;
/// Among equals the first wins, and more sweeps gain more where memory is slower than assumed.
const SWEEPS: [usize; 4] = [24, 12, 6, 3];
/// The outermost dimension only slides a window along, so its tiles need just be a whole jam.
const OUTERMOST: usize = 8;
const MIDDLE: usize = 16;
/// Rows stay long, for the prefetcher and to spread the cost of their ends.
const ROW_BYTES: usize = 12 << 10;
const SHORT_ROW_BYTES: usize = 2 << 10;

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let main = group.main().expect("a group with a loop");
    let (free, span): (Vec<_>, _) = (group.free(main).collect(), &group.spans[&main]);
    if free.len() < 2 || span.is_tiled || search.model.profile(main).is_in_a_store(free[0]) {
        return Ok(());
    }
    let Some(time) = rows::find(group, main, free[0], &[])? else { return Ok(()) };
    let mut space = Vec::<Rows>::new();
    for &iterator in &free[1..] {
        let slopes = (0..=i128::from(!space.is_empty()))
            .flat_map(|across| (0..=STEEPEST_SKEW).map(move |along| (along, across)));
        let mut attempts = slopes.map(|(along, across)| {
            let skew: Vec<_> =
                [(&time, along)].into_iter().chain(space.last().map(|rows| (rows, across))).collect();
            rows::find(group, main, iterator, &skew)
        });
        let Some(rows) = attempts.find_map(Result::transpose).transpose()? else { break };
        space.push(rows);
    }
    let row_bytes = if free.len() > 3 { SHORT_ROW_BYTES } else { ROW_BYTES };
    let size = |position: usize| match position {
        _ if position + 2 == free.len() => row_bytes / search.model.profile(main).widest_bytes,
        0 => OUTERMOST,
        _ => MIDDLE,
    };
    let tiles = space.iter().enumerate().filter(|(position, _)| {
        !span.is_known(free[position + 1]) || span.extent[free[position + 1]] > size(*position) as f64
    });
    let mut tiles: Vec<_> = tiles.map(|(position, rows)| (rows, Kind::Tile(size(position)))).collect();
    // The window slides fastest.
    tiles.reverse();
    // Threads follow each other down the outermost dimension, since a row has too few tiles.
    if search.finds_parallel_loops && tiles.len() > 1 && tiles.len() + 1 == free.len() {
        tiles.insert(0, (&space[0], Kind::Tile(if free.len() > 3 { 3 } else { 8 } * OUTERMOST)));
    }
    let outer = [(&time, Kind::Tile(SWEEPS[SWEEPS.len() - 1]))].into_iter().chain(tiles.iter().copied());
    let inner = outer
        .chain([(&time, Kind::POINT)])
        .try_fold(group.clone(), |outer, (rows, kind)| outer.inside(rows, kind))?;
    let Some(sweep) = search.best(&inner)?.filter(|_| !tiles.is_empty()) else { return Ok(()) };
    for sweeps in SWEEPS {
        let loops: Vec<_> = [(&time, Kind::Tile(sweeps))]
            .into_iter()
            .chain(tiles.iter().copied())
            .chain([(&time, Kind::POINT)])
            .collect();
        contest.offer(
            loops.iter().try_rfold(sweep.node.clone(), |body, (rows, kind)| {
                search.repeat(group, rows, *kind, body)
            })?,
        );
    }
    Ok(())
}
