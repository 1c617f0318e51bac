//! The list of transformations, and the search for the cheapest.

use super::cost::Model;
use super::group::Group;
use super::rows::Pairing;
use super::{blocks, distribute, fuse, lanes, panels, pivot, rotation, rows, time_tiles};
use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Kind, Loop, Node, Rows};
use std::cell::Cell;

/// How many plans are costed for one SCoP. After that, statements stay in their order.
const MOST_ESTIMATES: usize = 12_000;

/// A later candidate must be this much cheaper, which favours simple plans.
const MARGIN: f64 = 0.97;

/// In a pipeline, which gains nothing if each stage must wait for most of the one before.
const LONGEST_LAG: usize = 8;

pub struct Candidate {
    pub node: Node,
    pub cycles: f64,
}

pub struct Search<'a> {
    pub model: &'a Model<'a>,
    pub finds_parallel_loops: bool,
    estimates: Cell<usize>,
}

/// The candidates for one group.
pub struct Contest<'a> {
    pub search: &'a Search<'a>,
    pub group: &'a Group<'a>,
    best: Option<Candidate>,
}

/// Each offers its plans for the contest's group. Simple ones come first, and so do those that seldom apply,
/// which must not find the budget spent.
const TRANSFORMATIONS: [fn(&mut Contest) -> Result<()>; 10] = [
    lanes::offer,
    blocks::offer,
    rotation::offer,
    distribute::offer,
    keep_outer_loop,
    distribute::offer_in_strips,
    fuse::offer,
    time_tiles::offer,
    pivot::offer,
    panels::offer,
];

impl Contest<'_> {
    /// Returns the plan's cost.
    pub fn offer(&mut self, node: Node) -> f64 {
        self.search.estimates.set(self.search.estimates.get() + 1);
        let cycles = self.search.model.cycles(&node, &self.group.spans);
        if self.group.depth == 0 && log::log_enabled!(log::Level::Trace) {
            log::trace!("{cycles:.3e} cycles for {}", crate::loops::print::outline(&node));
        }
        if self.best.as_ref().is_none_or(|best| cycles < best.cycles * MARGIN) {
            self.best = Some(Candidate { node, cycles });
        }
        cycles
    }
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model<'a>, finds_parallel_loops: bool) -> Self {
        Self { model, finds_parallel_loops, estimates: Cell::new(0) }
    }

    pub fn is_exhausted(&self) -> bool {
        self.estimates.get() > MOST_ESTIMATES
    }

    pub fn best(&self, group: &Group) -> Result<Option<Candidate>> {
        let mut contest = Contest { search: self, group, best: None };
        self.in_order(group)?.into_iter().for_each(|node| _ = contest.offer(node));
        for transformation in TRANSFORMATIONS {
            if group.main().is_some() && !self.is_exhausted() {
                transformation(&mut contest)?;
            }
        }
        Ok(contest.best)
    }

    /// A loop around `body`, which is marked parallel if it could be.
    pub fn repeat(&self, group: &Group, rows: &Rows, kind: Kind, body: Node) -> Result<Node> {
        let is_free = self.finds_parallel_loops && group.is_parallel(rows)?;
        let lag = match &body {
            Node::Loop(inner) if self.finds_parallel_loops && !is_free && group.lag(rows)? == Some(0) => {
                group.lag(&inner.rows)?.filter(|lag| *lag <= LONGEST_LAG)
            }
            _ => None,
        };
        Ok(Node::Loop(Loop {
            rows: rows.clone(),
            kind,
            parallel: is_free || lag.is_some(),
            lag,
            body: body.into(),
        }))
    }

    /// Lanes that depend on each other run the last loop as a wavefront, each behind the one before.
    fn wavefronts<'g>(&self, group: &'g Group, main: StmtId) -> Vec<Vec<(&'g Rows, i128)>> {
        let [inner] = group.free(main).collect::<Vec<_>>()[..] else { return Vec::new() };
        let mut stores = self.model.profile(main).streams.iter().filter(|stream| stream.writes());
        let (rows, slopes) = match (&group.jam, group.vector.as_ref().zip(group.spans[&main].vector)) {
            (Some(jam), None) => (jam, [2, 1, 3]),
            (None, Some((vector, (along, _))))
                if stores.any(|store| store.is_strided(along) && store.stride(inner) == Some(1)) =>
            {
                (vector, [1, 2, 3])
            }
            _ => return Vec::new(),
        };
        slopes.map(|slope| vec![(&**rows, slope)]).into()
    }

    /// The loops that are left, nested and fused as in the source, if the lanes around them allow it.
    pub fn in_order(&self, group: &Group) -> Result<Option<Node>> {
        let mut parts = group.clusters(|id| group.next_loop(id).map(|own| (!group.fuses).then_some(own)));
        if let (1, Some(main)) = (parts.len(), group.main()) {
            let iterator = group.free(main).next().expect("the main statement needs a loop");
            let pairing = if group.fuses { Pairing::Loads } else { Pairing::Loops };
            for skew in [Vec::new()].into_iter().chain(self.wavefronts(group, main)) {
                let Some(rows) = rows::find_paired(group, main, iterator, &skew, pairing)? else { continue };
                if let Some(body) = self.in_order(&group.inside(&rows, Kind::POINT)?)? {
                    return self.repeat(group, &rows, Kind::POINT, body).map(Some);
                }
            }
            parts = group.components();
        }
        match &parts[..] {
            [only] if only.len() > 1 || group.main().is_some() => Ok(None),
            [only] => {
                for edge in &group.edges {
                    if group
                        .jam
                        .as_ref()
                        .map(|jam| edge.tied(jam))
                        .transpose()?
                        .is_none_or(|tied| tied.is_some())
                    {
                        return Ok(None);
                    }
                }
                Ok(Some(Node::Statement(only[0])))
            }
            _ => Ok(parts
                .iter()
                .map(|part| self.in_order(&group.only(part)))
                .collect::<Result<Option<_>>>()?
                .map(Node::sequence)),
        }
    }
}

/// Leaves the outermost loop as it is, and transforms what is inside.
fn keep_outer_loop(contest: &mut Contest) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let main = group.main().expect("a group with a loop");
    let is_shared = group.members().all(|id| group.next_loop(id) == group.next_loop(main));
    if !is_shared || group.members().all(|id| group.free(id).count() < 2) {
        return Ok(());
    }
    let Some(rows) = rows::find(group, main, group.free(main).next().expect("a free iterator"), &[])? else {
        return Ok(());
    };
    if let Some(inner) = search.best(&group.inside(&rows, Kind::POINT)?)? {
        contest.offer(search.repeat(group, &rows, Kind::POINT, inner.node)?);
    }
    Ok(())
}
