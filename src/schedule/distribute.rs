//! Gives statements loops of their own, over their whole domains or one strip at a time.
//!
//! ```text
//! for (i...) { A(i); B(i); }  =>  for (I += 48) { for (i = I...) A(i); for (i = I...) B(i); }
//! ```
//!
//! Strips keep what the statements share in the cache, and their temporaries small.

use super::group::Group;
use super::rotation;
use super::rows::{self, Pairing};
use super::search::{Contest, Search};
use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Kind, Node};

/// Multiples of every width of jam and of vector strip.
const SMALL: usize = 48;
const MEDIUM: usize = 192;
const LARGE: usize = 576;

pub fn distributed(search: &Search, group: &Group) -> Result<Option<Node>> {
    // Statements of one source loop stay together at first; their own contest may part them.
    let mut parts = group.clusters(|id| group.next_loop(id));
    if parts.len() == 1 {
        parts = group.clusters(|id| Some(&group.scop[id].loops));
    }
    if parts.len() == 1 {
        parts = group.components();
    }
    if parts.len() == 1 {
        return Ok(None);
    }
    in_turn(search, group, &parts)
}

fn in_turn(search: &Search, group: &Group, parts: &[Vec<StmtId>]) -> Result<Option<Node>> {
    let nodes = parts.iter().map(|part| Ok(search.best(&group.only(part))?.map(|best| best.node)));
    Ok(nodes.collect::<Result<Option<_>>>()?.map(Node::sequence))
}

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    distributed(search, group)?.into_iter().for_each(|node| _ = contest.offer(node));
    if group.points.is_empty() {
        return Ok(());
    }
    // Inside one step of a loop, a statement for a border need not keep the sweeps around it from fusing.
    let alike = group.clusters(|id| Some(group.free(id).count()));
    let has_several_nests = |part: &Vec<StmtId>| {
        group.free(part[0]).count() > 1
            && part.iter().any(|id| group.next_loop(*id) != group.next_loop(part[0]))
    };
    if alike.len() > 1 && alike.iter().any(has_several_nests) {
        in_turn(search, group, &alike)?.into_iter().for_each(|node| _ = contest.offer(node));
    }
    Ok(())
}

pub fn offer_in_strips(contest: &mut Contest) -> Result<()> {
    in_strips(contest.search, contest.group, Pairing::Loops)?
        .into_iter()
        .for_each(|node| _ = contest.offer(node));
    Ok(())
}

pub fn in_strips(search: &Search, group: &Group, pairing: Pairing) -> Result<Vec<Node>> {
    let (main, mut plans) = (group.main().expect("a group with a loop"), Vec::new());
    let span = &group.spans[&main];
    if group.components().len() == 1 || span.is_tiled {
        return Ok(plans);
    }
    let mut shared = Vec::new();
    for iterator in group.free(main).take(2) {
        shared.push(
            rows::find_paired(group, main, iterator, &[], pairing)?.map(|rows| (rows, span.extent[iterator])),
        );
    }
    let narrow = 2 * search.model.lanes(group).unwrap_or(4);
    let choices: [&[(usize, usize)]; 5] =
        [&[(0, narrow)], &[(0, SMALL)], &[(0, LARGE)], &[(1, MEDIUM)], &[(1, MEDIUM), (0, LARGE)]];
    let panel = [(0, rotation::PANELS[1] * narrow / 2)];
    for choice in choices.into_iter().chain(rotation::has_passes(group, main).then_some(&panel[..])) {
        let strip = |(position, size): &(usize, usize)| {
            let (rows, extent) = shared.get(*position)?.as_ref()?;
            (*extent > *size as f64).then_some((rows, Kind::Tile(*size)))
        };
        let Some(strips) =
            choice.iter().map(strip).collect::<Option<Vec<_>>>().filter(|_| !search.is_exhausted())
        else {
            continue;
        };
        let inner = strips.iter().try_fold(group.clone(), |outer, (rows, kind)| outer.inside(rows, *kind))?;
        if let Some(body) = distributed(search, &inner)? {
            plans.push(
                strips
                    .iter()
                    .try_rfold(body, |body, (rows, kind)| search.repeat(group, rows, *kind, body))?,
            );
        }
    }
    Ok(plans)
}
