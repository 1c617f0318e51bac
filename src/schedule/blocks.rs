//! Takes a block of elimination steps through the pivots' columns and rows first. All other elements
//! then depend only on those, which makes their update a product.
//!
//! ```text
//! for (k...) S(k, all i, all j);  =>  for (K += 64) { S(K.., i in K.., j in K..); S(K.., other i, j in K..);
//!                                                     S(K.., i in K.., other j); S(K.., other i, other j); }
//! ```

use super::group::Group;
use super::rows;
use super::search::Contest;
use crate::algebra::{Cond, Poly};
use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Cut, Kind, Node, Rows, Split};

const STEPS: usize = 64;

/// For the column and then the row: whether it is among the block's pivots.
type Phase = [bool; 2];
const PHASES: [Phase; 4] = [[true, true], [true, false], [false, true], [false, false]];
/// The phases in the pivots' columns are a small part of the work.
const MOST_COPIES: [usize; 4] = [1, 4, usize::MAX, usize::MAX];

struct Blocking {
    steps: Rows,
    /// The column and the row of the element that each statement works on.
    elements: [Rows; 2],
}

impl Blocking {
    /// On an instance whose iterators start at `at`. Dimensions `block` and `block + 1` are the first
    /// step of a block of any size, and the step after its last.
    fn is_in(&self, phase: Phase, id: StmtId, at: usize, block: usize) -> Cond {
        let within = |rows: &Rows| {
            let value = rows[&id].shift_iterators(at);
            Cond::le(Poly::iter(block), &value).and(Cond::lt(value, Poly::iter(block + 1)))
        };
        let sides = self
            .elements
            .iter()
            .zip(phase)
            .map(|(rows, wanted)| if wanted { within(rows) } else { !within(rows) });
        Cond::all(sides).and(within(&self.steps))
    }

    /// The group with the edges that lead from one phase to another.
    fn between<'a>(&self, group: &Group<'a>, from: Phase, to: Phase) -> Result<Group<'a>> {
        group.such_that(|edge| {
            let (at, block) = (group.scop[edge.source].depth(), edge.pairs.dims());
            self.is_in(from, edge.source, 0, block).and(self.is_in(to, edge.sink, at, block))
        })
    }
}

pub fn offer(contest: &mut Contest) -> Result<()> {
    let (search, group, scop) = (contest.search, contest.group, contest.group.scop);
    let main = group.main().expect("a group with a loop");
    let [step, _, _] = group.free(main).collect::<Vec<_>>()[..] else { return Ok(()) };
    let Some(store) =
        scop[main].body.touches().find(|touch| touch.writes && touch.place.subscripts.len() > 1)
    else {
        return Ok(());
    };
    let reads_copies =
        search.model.profile(main).streams.iter().any(|stream| stream.is_scratch && !stream.writes());
    if !reads_copies || group.spans[&main].is_tiled || search.model.profile(main).is_in_a_store(step) {
        return Ok(());
    }
    let Some(steps) = rows::find(group, main, step, &[])? else { return Ok(()) };
    let elements = [0, 1].map(|from_last| {
        let subscript = |id: StmtId| {
            scop[id]
                .body
                .element_of(store.place.array)
                .and_then(|place| place.subscripts.iter().nth_back(from_last))
        };
        group.members().map(|id| (id, subscript(id).unwrap_or(&steps[&id]).clone())).collect()
    });
    let (blocking, block) = (Blocking { steps, elements }, Kind::Tile(STEPS));
    let inside = group.inside(&blocking.steps, block)?;
    let mut nodes = Vec::new();
    for (position, phase) in PHASES.into_iter().enumerate() {
        for earlier in &PHASES[..position] {
            if !blocking.between(&inside, phase, *earlier)?.edges.is_empty() {
                return Ok(());
            }
        }
        let mut members = Vec::new();
        for id in group.members() {
            let depth = scop[id].depth();
            members.extend(
                (!scop[id]
                    .domain
                    .resize(depth + 2)
                    .such_that(&blocking.is_in(phase, id, 0, depth))
                    .is_empty()?)
                .then_some(id),
            );
        }
        let mut part = blocking.between(&inside, phase, phase)?.only(&members);
        part.most_copies = MOST_COPIES[position];
        for (rows, wanted) in blocking.elements.iter().zip(phase) {
            part.spans
                .iter_mut()
                .for_each(|(id, span)| span.cut(&rows[id], Cut::Within, STEPS as f64, wanted));
        }
        let Some(best) = (!members.is_empty()).then(|| search.best(&part)).transpose()?.flatten() else {
            return Ok(());
        };
        nodes.push(best.node);
    }
    let split = |rows: &Rows, first: Node, second: Node| {
        let rows = rows.clone().into_iter().filter(|(id, _)| first.runs(*id) || second.runs(*id)).collect();
        Node::Split(Split {
            rows,
            depth: group.depth,
            cut: Cut::Within,
            first: first.into(),
            second: second.into(),
        })
    };
    let [corner, columns, rows, rest] = nodes.try_into().expect("a plan for each phase");
    let [by_column, by_row] = &blocking.elements;
    let body = split(by_column, split(by_row, corner, columns), split(by_row, rows, rest));
    contest.offer(search.repeat(group, &blocking.steps, block, body)?);
    Ok(())
}
