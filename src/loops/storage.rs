//! The sizes and layouts of temporaries and of packed operands.

use super::pieces::point;
use super::{Error, Result};
use crate::algebra::Poly;
use crate::isl::Set;
use crate::model::{Array, ArrayId, Body, Scop, StmtId, Storage};
use crate::plan::{Kind, Loop, Node, Pack, counter};

/// The values that a subscript takes while one copy of an array is in use.
#[derive(Clone)]
pub struct Axis {
    pub start: Poly,
    pub extent: Poly,
}

impl Axis {
    /// All the values in a set of one dimension.
    fn spanning(values: &Set) -> Result<Self> {
        let values = values.relaxed();
        let start = values.parametric_minimum(&Poly::iter(0))?;
        let extent = (values.parametric_maximum(&Poly::iter(0))? - &start + 1).greatest(1.into());
        Ok(Self { start, extent })
    }

    /// One iteration of a loop.
    fn strip(depth: usize, kind: Kind) -> Self {
        Self { start: Poly::var(counter(depth)), extent: (kind.width() as i128).into() }
    }

    /// The part of `self` in one tile. Other statements may make the first tile start before it.
    fn in_tile(self, depth: usize, kind: Kind) -> Self {
        let tile = Self::strip(depth, kind);
        Self { start: tile.start.greatest(self.start), extent: tile.extent.least(self.extent) }
    }
}

pub fn temporary_axes(scop: &Scop, plan: &Node, array: ArrayId) -> Result<Vec<Axis>> {
    let contraction = plan.contraction(scop, array);
    let axis = |position: usize| {
        let follows = contraction.iter().enumerate().filter(|(_, (_, other))| *other == position);
        let narrowest =
            follows.min_by_key(|(_, (own, _))| (own.kind.width(), matches!(own.kind, Kind::Tile(_))));
        let whole = || {
            let images = scop
                .touches(array)
                .map(|(id, touch)| scop[id].domain.image(&touch.place.subscripts[position..=position]));
            Axis::spanning(&images.reduce(|a, b| a.union(&b)).ok_or(Error::Bounds)?.simplify())
        };
        Ok(match narrowest {
            Some((depth, (own @ Loop { kind: Kind::Tile(_), .. }, _))) => whole()?.in_tile(depth, own.kind),
            Some((depth, (own, _))) => Axis::strip(depth, own.kind),
            None => whole()?,
        })
    };
    (0..rank(scop, array)).map(axis).collect()
}

/// The subscripts from the slowest to the fastest, which is the one that the deepest vectors run along.
pub fn temporary_order(scop: &Scop, plan: &Node, array: ArrayId) -> Vec<usize> {
    let along = plan.vectorized_subscripts(scop, array);
    let weight = |position: &usize| {
        along.iter().filter(|(_, other)| other == position).map(|(id, _)| scop[*id].depth()).max()
    };
    let mut order = Vec::from_iter(0..rank(scop, array));
    order.sort_by_key(weight);
    order
}

fn rank(scop: &Scop, array: ArrayId) -> usize {
    scop.touches(array).next().map_or(0, |(_, touch)| touch.place.subscripts.len())
}

const LINE_BYTES: i128 = 64;

pub fn lay_out(array: &mut Array, axes: &[Axis], order: &[usize]) {
    let mut bytes = Poly::constant(array.element.bytes());
    array.strides = vec![Poly::default(); axes.len()];
    for (rank, &position) in order.iter().rev().enumerate() {
        array.strides[position] = bytes.clone();
        bytes = bytes * &axes[position].extent;
        // An odd number of whole lines keeps vectors aligned, and rows out of each other's cache sets.
        if rank == 0 && order.len() > 1 && bytes.as_constant().is_none_or(|bytes| bytes > 8 * LINE_BYTES) {
            bytes = bytes.floor_div(2 * LINE_BYTES) * (2 * LINE_BYTES) + 3 * LINE_BYTES;
        }
    }
    array.storage = Storage::Local(bytes);
}

pub struct Buffer {
    pub axes: Vec<Axis>,
    pub subscripts: Vec<Poly>,
    /// The depth of the vector loop whose strips are stored one after the other, and its first value.
    pub anchor: Option<(usize, Poly)>,
    strip_width: i128,
}

impl Buffer {
    /// The first subscript of a buffer of strips counts lanes, not strips.
    pub fn adjust(&self, array: &mut Array) {
        if self.anchor.is_some() {
            array.strides[0] = array.strides[0].floor_div(self.strip_width);
        }
    }
}

/// Lays a packed operand out in the order in which it is read. `path` has all the loops around the
/// statement, and `value` computes the operand.
pub fn buffer(scop: &Scop, pack: &Pack, path: &[&Loop], outside: usize, value: &Body) -> Result<Buffer> {
    let range = |depth: usize| -> Result<Axis> {
        // All statements of a vector loop share its strips, so the first strip is the first of any.
        let is_shared = |id: &StmtId| *id == pack.statement || path[depth].kind.has_lanes();
        let values = path[depth]
            .rows
            .iter()
            .filter(|(id, _)| is_shared(id))
            .map(|(id, row)| scop[*id].domain.image(std::slice::from_ref(row)));
        let whole = Axis::spanning(&values.reduce(|a, b| a.union(&b)).ok_or(Error::Bounds)?.simplify())?;
        let tile = (0..outside).rfind(|outer| {
            matches!(path[*outer].kind, Kind::Tile(_))
                && path[depth].rows.iter().all(|(id, own)| !is_shared(id) || path[*outer].rows[id] == *own)
        });
        Ok(tile.map_or(whole.clone(), |outer| whole.in_tile(outer, path[outer].kind)))
    };
    let value_of = |depth: usize| Poly::var(point(depth, path[depth].kind));
    let lane = |depth: usize| (value_of(depth), Axis::strip(depth, path[depth].kind));
    let mut depths: Vec<_> = pack.copy.iter().map(|(depth, _)| *depth).collect();
    depths.sort_unstable();
    let vector = depths.iter().copied().find(|depth| matches!(path[*depth].kind, Kind::Vector { .. }));
    let others = depths.iter().filter(|depth| Some(**depth) != vector);
    let mut axes = others.map(|depth| Ok((value_of(*depth), range(*depth)?))).collect::<Result<Vec<_>>>()?;
    let copies_vectors = pack.copy.iter().any(|(_, kind)| matches!(kind, Kind::Vector { .. }));
    for depth in (0..outside).filter(|depth| path[*depth].kind.has_lanes()) {
        if value
            .ops
            .iter()
            .flat_map(|op| op.polys())
            .any(|poly| poly.contains(&point(depth, path[depth].kind)))
        {
            axes.insert(if copies_vectors { 0 } else { axes.len() }, lane(depth));
        }
    }
    let (mut anchor, mut strip_width) = (None, 1);
    if let Some(depth) = vector {
        let whole = range(depth)?;
        strip_width = path[depth].kind.width() as i128;
        anchor = Some((depth, whole.start.clone()));
        axes.insert(
            0,
            (Poly::var(counter(depth)), Axis { extent: whole.extent.ceil_div(strip_width), ..whole }),
        );
        axes.push(lane(depth));
    }
    let subscripts = axes.iter().map(|(value, axis)| value - &axis.start).collect();
    Ok(Buffer { axes: axes.into_iter().map(|(_, axis)| axis).collect(), subscripts, anchor, strip_width })
}
