//! Register tiles: one loop becomes vectors, one is jammed, and the loops that carry dependences run
//! inside both. Every sum keeps its order, since its lanes are different sums.
//!
//! ```text
//! for (i...) for (j...) for (k...)      for (K += 256) for (J += 256) { pack B[K..][J..];
//!   C[i][j] += A[i][k] * B[k][j];   =>    for (i += 6) for (j = J; j += 32) for (k = K...)
//!                                           C[i:6][j:32] += A[i:6][k] * B[k][j:32]; }
//! ```

use super::cost::PAGE_BYTES;
use super::group::Group;
use super::pack::{self, Operand, Readiness};
use super::rows::{self, Pairing};
use super::search::{Contest, Search};

use crate::isl::Result;
use crate::model::StmtId;
use crate::plan::{Cut, Kind, Node, Pack, Rows, Split};

/// Jammed rows by vectors, for 32 registers and for 16.
const SHAPES: [(usize, usize); 9] = [(6, 4), (8, 3), (6, 2), (4, 4), (4, 2), (4, 3), (8, 1), (4, 1), (2, 2)];
/// The same where the vector loop is innermost.
const FLAT_SHAPES: [(usize, usize); 8] = [(4, 2), (4, 4), (2, 4), (4, 1), (8, 1), (2, 2), (16, 1), (2, 1)];
const COUNTS: [usize; 4] = [1, 2, 4, 8];
const JAMS: [usize; 2] = [4, 8];
/// The steps of a sum in one cache tile. A tile that must wait for its own first part is shorter.
const DEPTH: usize = 256;
const DEPENDENT_DEPTH: usize = 128;
/// Unless it is packed, a vector from more rows takes long to compile and is no faster.
const MOST_ROWS_IN_A_VECTOR: usize = 16;
/// The most operations in one unrolled tile.
const LARGEST_TILE: usize = 700;
/// The most elements in one whose vectors are stored into different rows, which takes long to compile.
/// Jammed ones count twice, since they come with code for edges.
const MOST_SCATTERED: usize = 512;

/// An iterator of the main statement, and the rows that go with it.
#[derive(Clone, Copy)]
pub struct Axis<'a> {
    pub iterator: usize,
    pub rows: &'a Rows,
}

/// A legal choice of loops, of any size.
pub struct Kernel<'a> {
    pub search: &'a Search<'a>,
    pub group: &'a Group<'a>,
    pub main: StmtId,
    pub vector: Option<Axis<'a>>,
    pub jam: Option<Axis<'a>>,
    /// The other loops without dependences, which go outside.
    pub outer: Vec<Axis<'a>>,
    /// The outermost of the loops inside, if the cache tiles may cut it.
    pub carried: Option<Axis<'a>>,
    pub body: Node,
}

#[derive(Clone, Copy)]
struct Shape {
    jam: usize,
    lanes: usize,
    count: usize,
    unroll: usize,
}

pub fn offer(contest: &mut Contest) -> Result<()> {
    let group = contest.group;
    let main = group.main().expect("a group with a loop");
    // Statements that exclude each other gain nothing from one tile, unless they cannot be parted.
    if contest.search.model.profile(main).rivals.iter().any(|rival| group.spans.contains_key(rival))
        && group.components().len() > 1
    {
        return Ok(());
    }
    let mut tried = Vec::new();
    for pairing in
        [Pairing::Loops].into_iter().chain((group.components().len() == 1).then_some(Pairing::Stores))
    {
        let mut found = Vec::new();
        for iterator in group.free(main) {
            if let Some(rows) = rows::find_paired(group, main, iterator, &[], pairing)? {
                found.push((iterator, group.is_parallel(&rows)?, rows));
            }
        }
        if found != tried {
            offer_kernels(contest, main, &found)?;
        }
        tried = found;
    }
    Ok(())
}

/// `found` has the iterators that can be outermost, each with whether it is parallel, and its rows.
fn offer_kernels(contest: &mut Contest, main: StmtId, found: &[(usize, bool, Rows)]) -> Result<()> {
    let (search, group) = (contest.search, contest.group);
    let (profile, span) = (search.model.profile(main), &group.spans[&main]);
    let axes = || found.iter().map(|(iterator, _, rows)| Axis { iterator: *iterator, rows });
    let long = || axes().filter(|axis| span.extent[axis.iterator] > 1.0);
    let lanes = search.model.lanes(group);
    let vectors = long().filter(|axis| lanes.is_some() && profile.is_in_a_store(axis.iterator));
    let mut kernels = Vec::new();
    for vector in vectors.map(Some).chain([None]) {
        let jams = long().filter(|axis| profile.is_in_a_subscript(axis.iterator));
        // Across rows, the steps of a sum are better unrolled inside the vector loop than jammed outside it.
        let suits = |jam: &Axis, vector: Axis| {
            jam.iterator != vector.iterator
                && (profile.is_in_a_store(jam.iterator) || !profile.crosses_rows(vector.iterator))
        };
        let jams = jams.filter(|jam| vector.is_none_or(|vector| suits(jam, vector)));
        for jam in [None].into_iter().chain(jams.map(Some)).filter(|jam| jam.is_some() || vector.is_some()) {
            let is_lanes = |iterator: usize| vector.iter().chain(&jam).any(|axis| axis.iterator == iterator);
            let outer = axes()
                .zip(found)
                .filter(|(axis, (_, is_parallel, _))| *is_parallel && !is_lanes(axis.iterator));
            let outer: Vec<_> = outer.map(|(axis, _)| axis).collect();
            let loops = outer
                .iter()
                .map(|axis| (axis, Kind::POINT))
                .chain(jam.iter().map(|axis| (axis, Kind::Jam(2))));
            let mut loops =
                loops.chain(vector.iter().map(|axis| (axis, Kind::Vector { lanes: 2, count: 1 })));
            let inner = loops.try_fold(group.clone(), |outer, (axis, kind)| outer.inside(axis.rows, kind))?;
            let Some(body) =
                search.in_order(&inner)?.filter(|body| body.loops().count() > 0 || vector.is_some())
            else {
                continue;
            };
            // A tile holds sums in registers; its rows are not the steps of those sums.
            if vector.is_some()
                && body.loops().count() > 0
                && jam.is_some_and(|jam| !profile.is_in_a_store(jam.iterator))
            {
                continue;
            }
            let carried =
                if let Node::Loop(own) = &body { axes().find(|axis| *axis.rows == own.rows) } else { None };
            let kernel = Kernel { search, group, main, vector, jam, outer, carried, body };
            let operands = pack::operands(&kernel, &inner)?;
            let shapes = kernel.shapes(lanes.unwrap_or(1));
            // Two shapes are enough to tell the promising kernels from the others.
            let samples = [shapes.first(), shapes.get(shapes.len() / 2)].into_iter().flatten();
            let costs =
                samples.map(|shape| kernel.offer(contest, *shape, &operands)).collect::<Result<Vec<_>>>()?;
            kernels.push((costs.into_iter().fold(f64::INFINITY, f64::min), kernel, operands, shapes));
        }
    }
    kernels.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, kernel, operands, shapes) in kernels.iter().take(3) {
        shapes.iter().skip(1).try_for_each(|shape| kernel.offer(contest, *shape, operands).map(drop))?;
    }
    Ok(())
}

impl Kernel<'_> {
    fn extent(&self, axis: Axis) -> f64 {
        self.group.spans[&self.main].extent[axis.iterator]
    }

    fn shapes(&self, widest: usize) -> Vec<Shape> {
        let (model, has_loops) = (self.search.model, self.body.loops().count() > 0);
        let crosses_rows =
            self.vector.is_some_and(|axis| model.profile(self.main).crosses_rows(axis.iterator));
        let widest = if crosses_rows && !(has_loops && self.jam.is_some()) {
            widest.min(MOST_ROWS_IN_A_VECTOR)
        } else {
            widest
        };
        let lanes =
            self.vector.map_or(1, |axis| widest.min((self.extent(axis) as usize).next_power_of_two()));
        let sizes: Vec<_> = match (self.jam, self.vector) {
            (Some(_), Some(_)) if has_loops => SHAPES.into(),
            (Some(_), Some(_)) => FLAT_SHAPES.into(),
            (None, _) => {
                COUNTS.into_iter().filter(|count| has_loops || *count <= 4).map(|count| (1, count)).collect()
            }
            (_, None) => JAMS.into_iter().map(|jam| (jam, 1)).collect(),
        };
        let unrolls = if has_loops && crosses_rows && self.jam.is_none() {
            &[lanes.min(8), lanes.min(4), 1][..]
        } else {
            &[1]
        };
        let shapes = unrolls.iter().flat_map(|unroll| {
            sizes.iter().map(move |(jam, count)| Shape { jam: *jam, lanes, count: *count, unroll: *unroll })
        });
        let operations = self.group.members().map(|id| self.group.scop[id].body.ops.len()).max().unwrap_or(0);
        let stores = || model.profile(self.main).streams.iter().filter(|stream| stream.writes());
        let scatters = self.vector.is_some_and(|axis| stores().any(|store| store.is_strided(axis.iterator)));
        let fits = |shape: &Shape| {
            let fills =
                |axis: Option<Axis>, least: usize| axis.is_none_or(|axis| self.extent(axis) > least as f64);
            let copies = shape.jam * shape.count * shape.unroll;
            (copies == 1 || copies <= self.group.most_copies && copies * operations <= LARGEST_TILE)
                && (!scatters || (shape.jam.min(2) * copies * lanes) <= MOST_SCATTERED)
                && fills(self.jam, shape.jam / 2)
                && fills(self.vector, (shape.count - 1) * lanes)
        };
        shapes.filter(fits).collect()
    }

    /// Offers the shape with and without cache tiles, and returns the lowest cost.
    fn offer(&self, contest: &mut Contest, shape: Shape, operands: &[Operand]) -> Result<f64> {
        let all: Vec<_> = self.outer.iter().collect();
        let mut least = contest.offer(self.nest(
            self.group,
            &all,
            self.tile(self.group, shape, &[], self.group.depth + all.len())?,
        )?);
        let Some(vector) = self
            .vector
            .filter(|_| self.body.loops().count() > 0 && (self.jam.is_some() || !self.outer.is_empty()))
        else {
            return Ok(least);
        };
        least = least.min(contest.offer(self.blocked(vector, shape, &[])?));
        if !operands.is_empty() {
            least = least.min(contest.offer(self.blocked(vector, shape, operands)?));
        }
        Ok(least)
    }

    fn nest(&self, group: &Group, axes: &[&Axis], body: Node) -> Result<Node> {
        axes.iter().try_rfold(body, |body, axis| self.search.repeat(group, axis.rows, Kind::POINT, body))
    }

    /// The jammed and the vector loop, the first of which is at `depth`.
    fn tile(&self, group: &Group, shape: Shape, operands: &[&Operand], depth: usize) -> Result<Node> {
        let mut node = self.body.clone();
        self.unroll(&mut node, shape.unroll);
        if let Some(axis) = self.vector {
            node = self.search.repeat(
                group,
                axis.rows,
                Kind::Vector { lanes: shape.lanes, count: shape.count },
                node,
            )?;
        }
        let Some(axis) = self.jam else { return Ok(node) };
        node = self.packed(operands.iter().filter(|operand| !operand.is_vector), node, depth + 1, shape);
        self.search.repeat(group, axis.rows, Kind::Jam(shape.jam), node)
    }

    /// Unrolls the innermost loops whose vectors can then be transposed.
    fn unroll(&self, node: &mut Node, unroll: usize) {
        if let (Node::Loop(own), Some(vector)) = (&mut *node, self.vector) {
            let crosses_rows = |id: &StmtId| {
                let iterator = self.group.spans[id].iterator_in(&vector.rows[id]);
                iterator.is_some_and(|iterator| self.search.model.profile(*id).crosses_rows(iterator))
            };
            if unroll > 1 && own.body.loops().count() == 0 && own.rows.keys().any(crosses_rows) {
                own.kind = Kind::Point { unroll };
            }
        }
        node.children_mut().into_iter().for_each(|child| self.unroll(child, unroll));
    }

    fn packed<'o>(
        &self,
        operands: impl Iterator<Item = &'o &'o Operand>,
        body: Node,
        depth: usize,
        shape: Shape,
    ) -> Node {
        operands.fold(body, |body, operand| {
            let copy = operand.copy(self, &body, depth, shape.lanes);
            Node::Pack(Pack { statement: operand.statement, value: operand.value, copy, body: body.into() })
        })
    }

    /// Cache tiles such that the vector operands of one tile fill half of the second-level cache, or a
    /// little of the last one.
    fn blocked(&self, vector: Axis, shape: Shape, operands: &[Operand]) -> Result<Node> {
        let (search, group, span) = (self.search, self.group, &self.group.spans[&self.main]);
        let split = operands.iter().find_map(|operand| {
            if let Readiness::Beyond(iterator) = operand.readiness { Some(iterator) } else { None }
        });
        let is_ready = |operand: &&Operand| {
            operand.readiness == Readiness::Always || Some(operand.readiness) == split.map(Readiness::Beyond)
        };
        let operands: Vec<_> = operands.iter().filter(is_ready).collect();
        let profile = search.model.profile(self.main);
        let (batch, others): (Vec<_>, Vec<_>) =
            self.outer.iter().partition(|axis| profile.shares_a_load(axis.iterator, vector.iterator));

        let is_outside = |iterator: &usize| {
            self.outer.iter().chain(&self.jam).chain([&vector]).any(|axis| axis.iterator == *iterator)
        };
        let mut steps: f64 = group
            .free(self.main)
            .filter(|iterator| !is_outside(iterator))
            .map(|iterator| span.extent[iterator])
            .product();
        let mut cut = None;
        if let Some(axis) = self.carried {
            let wanted = if split.is_some() { DEPENDENT_DEPTH } else { DEPTH };
            let size = (wanted as f64 * self.extent(axis) / steps).max(2.0).round();
            if split.is_some() || !span.is_known(axis.iterator) || self.extent(axis) > 1.5 * size {
                steps *= size.min(self.extent(axis)) / self.extent(axis);
                cut = Some((axis, size as usize));
            }
        }
        let streams = operands
            .iter()
            .filter(|operand| operand.is_vector && operand.statement == self.main)
            .count()
            .max(1);
        let (width, column_bytes) =
            (shape.lanes * shape.count, steps as usize * streams * profile.widest_bytes);
        let fitting = search.model.target().private_cache_bytes() / 2 / column_bytes;
        // Each panel costs each row a walk of the page table, so it should use all of the page.
        let may_spill = search.model.target().streams_from_last_cache()
            && split.is_none()
            && span.ties[vector.iterator] == 0;
        let wanted = (PAGE_BYTES as usize / profile.widest_bytes)
            .clamp(fitting, if may_spill { 4 * fitting } else { fitting });
        let columns = (wanted / width).max(1) * width;

        let top = group.depth + batch.len();
        let panel = |group: &Group, operands: &[&Operand]| {
            let is_cut = !span.is_known(vector.iterator) || self.extent(vector) > columns as f64;
            let depth = top + usize::from(cut.is_some()) + usize::from(is_cut);
            let tiles =
                self.nest(group, &others, self.tile(group, shape, operands, depth + others.len())?)?;
            let node = self.packed(operands.iter().filter(|operand| operand.is_vector), tiles, depth, shape);
            if is_cut {
                return search.repeat(group, vector.rows, Kind::Tile(columns), node);
            }
            Ok(node)
        };
        let border = self.jam.into_iter().chain([vector]).find(|axis| Some(axis.iterator) == split);
        let mut node = match cut.zip(border) {
            Some(((carried, _), border)) => Node::Split(Split {
                rows: border.rows.clone(),
                depth: top,
                cut: Cut::UpToEnd,
                first: panel(group, &[])?.into(),
                second: panel(&pack::beyond(group, border.rows, carried.rows)?, &operands)?.into(),
            }),
            None => panel(group, &operands)?,
        };
        if let Some((axis, size)) = cut {
            node = search.repeat(group, axis.rows, Kind::Tile(size), node)?;
        }
        self.nest(group, &batch, node)
    }
}
