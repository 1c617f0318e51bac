//! Time loops over several grids: buffers that trade roles, and fields that are updated from each other.

use super::builder::{Builder, assign, element, read};
use super::grids::AXES;
use crate::affine::{Affine, M, N, STEPS, T, ZERO};
use crate::kernel::{Condition, Handle, Place, Ring, Statement, Subscript, Value};

/// Counters and their sizes, from the outside in.
type Axes = [(Affine, Affine)];

#[derive(Clone, Copy)]
struct Grid {
    array: usize,
    /// Picks the grid out of an array of several.
    layer: Option<Subscript>,
}

impl Grid {
    fn at(self, indices: &[Affine]) -> Place {
        let subscripts = self.layer.into_iter().chain(indices.iter().copied().map(Subscript::Plain));
        Place::Element(self.array, subscripts.collect())
    }
}

/// Each step fills the last of two or three buffers from the others, and they move on by one role. What
/// follows the loop depends on where each has ended up.
pub fn swapped_buffers(builder: &mut Builder) -> Vec<Statement> {
    let axes = &AXES[..builder.pick(&[1, 2, 2, 2, 2, 3])];
    let (ring, grids) = ring(builder, axes.len());
    let (&newest, older) = grids.split_last().expect("a ring has buffers");
    let mut step = vec![sweep(builder, axes, newest, older)];
    if builder.chance(15) {
        step.push(sweep(builder, axes, older[0], &[newest]));
    }
    if builder.chance(30) {
        step.insert(builder.random.usize(..=step.len()), border(builder, axes, &grids));
    }
    let mut swaps: Vec<_> = (1..grids.len()).map(|role| Statement::Swap(ring, [role - 1, role])).collect();
    if builder.chance(20) {
        swaps = builder.shuffled(&swaps);
    }
    let position = if builder.chance(75) { step.len() } else { builder.random.usize(..step.len()) };
    step.splice(position..position, swaps);
    let mut body = builder.nest(&[(T, STEPS)], step);
    let (result, centre) = (builder.pick(&grids), counters(axes));
    let copy = element(builder.array(axes.len()), &centre);
    let total = element(builder.array(1), &[ZERO]);
    let sum = builder.reduce(&total, read(&result.at(&centre)));
    body.extend(match builder.random.u32(..5) {
        0 => Vec::new(),
        1 => vec![assign(&total, read(&result.at(&vec![ZERO + 2; axes.len()])))],
        2 => builder.nest(axes, vec![sum]),
        _ => builder.nest(axes, vec![assign(&copy, read(&result.at(&centre)))]),
    });
    body
}

/// A new ring, and the grid in each of its roles.
fn ring(builder: &mut Builder, rank: usize) -> (usize, Vec<Grid>) {
    use Handle::*;
    let handles = [Pointer, Pointer, Subscript, Subscript, TableIndex];
    let handle = builder.pick(&handles[..handles.len() - usize::from(builder.is_fortran())]);
    let (ring, is_layered) = (builder.kernel.rings.len(), handle == Subscript);
    let first = builder.array(rank + usize::from(is_layered));
    let mut arrays = vec![first];
    for _ in 1..builder.pick(&[2, 2, 3]) {
        if !is_layered {
            builder.kernel.arrays.push(builder.kernel.arrays[first]);
        }
        arrays.push(builder.kernel.arrays.len() - 1);
    }
    let grid =
        |(role, &array)| Grid { array, layer: is_layered.then_some(self::Subscript::Role(ring, role)) };
    let grids = arrays.iter().enumerate().map(grid).collect();
    builder.kernel.rings.push(Ring { handle, arrays });
    (ring, grids)
}

/// Two or three fields on staggered grids, each swept in turn, perhaps with borders set in between.
pub fn staggered_fields(builder: &mut Builder) -> Vec<Statement> {
    let mut axes = AXES[..builder.pick(&[1, 2, 2, 2, 2, 2])].to_vec();
    axes.last_mut().expect("there are axes").1 = builder.pick(&[M, M, N]);
    let count = builder.pick(&[2, 3, 3]);
    let fields: Vec<_> = (0..count).map(|_| Grid { array: builder.array(axes.len()), layer: None }).collect();
    let border_chance = builder.pick(&[0, 0, 30, 60]);
    let mut step = Vec::new();
    for turn in 0..count + usize::from(builder.chance(15)) {
        step.extend(builder.chance(border_chance).then(|| border(builder, &axes, &fields)));
        let mut others = fields.clone();
        let field = others.remove(turn % count);
        step.push(sweep(builder, &axes, field, &others));
    }
    builder.nest(&[(T, STEPS)], step)
}

fn counters(axes: &Axes) -> Vec<Affine> {
    axes.iter().map(|axis| axis.0).collect()
}

/// Computes `target` from neighbours in `sources`, over about as much of the grid as those allow.
fn sweep(builder: &mut Builder, axes: &Axes, target: Grid, sources: &[Grid]) -> Statement {
    let radius = builder.pick(&[1, 1, 2]);
    let mut margins: Vec<_> =
        axes.iter().map(|_| [0; 2].map(|_| builder.pick(&[0, 0, 0, 1, radius]))).collect();
    let mut neighbour = |builder: &mut Builder| {
        let shift = |(&(counter, _), [before, after]): (&(Affine, Affine), &mut [i16; 2])| {
            let offset = if builder.chance(35) { 0 } else { builder.random.i16(-radius..=radius) };
            (*before, *after) = ((*before).max(-offset), (*after).max(offset));
            counter + offset
        };
        let indices: Vec<_> = axes.iter().zip(&mut margins).map(shift).collect();
        read(&builder.pick(sources).at(&indices))
    };
    let mut change = neighbour(builder);
    for _ in 0..builder.random.u32(1..5) {
        change = if builder.chance(50) { change + neighbour(builder) } else { change - neighbour(builder) };
    }
    let (cell, change) = (target.at(&counters(axes)), change * builder.factor());
    let store = assign(&cell, if builder.chance(60) { read(&cell) - change } else { change });
    let mut body = vec![store];
    if builder.chance(15) {
        let tested = if builder.chance(30) { read(&cell) } else { neighbour(builder) };
        let condition = Condition::Less(tested.into(), builder.constant().into());
        let taken = if builder.chance(50) { body.remove(0) } else { assign(&cell, builder.factor()) };
        body.push(Statement::Branch(condition, vec![taken], Vec::new()));
    }
    let span = |body, (&(counter, size), [before, after]): (&(Affine, Affine), [i16; 2])| {
        vec![builder.span(counter, ZERO + before, size - after, body)]
    };
    axes.iter().zip(margins).rev().fold(body, span).remove(0)
}

/// Sets one edge of a grid: to the time, or from a line near either edge of any grid.
fn border(builder: &mut Builder, axes: &Axes, grids: &[Grid]) -> Statement {
    let (mut along, mut indices) = (axes.to_vec(), counters(axes));
    let across = builder.random.usize(..axes.len());
    let (_, size) = along.remove(across);
    let mut edge = |builder: &mut Builder| {
        indices[across] = builder.pick(&[ZERO, ZERO, ZERO + 1, size - 2, size - 1, size - 1]);
        builder.pick(grids).at(&indices)
    };
    let value = if builder.chance(40) { Value::Index(T) } else { read(&edge(builder)) } * builder.factor();
    let store = assign(&edge(builder), value);
    builder.nest(&along, vec![store]).remove(0)
}
