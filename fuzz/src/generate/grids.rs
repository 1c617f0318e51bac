//! Nests that walk a grid: stencils, filters with borders, recurrences, transposes and reductions.

use super::builder::{Builder, assign, element, load, read};
use crate::affine::{Affine, I, J, K, M, N, P, STEPS, T, U, V, ZERO};
use crate::kernel::{Condition, Place, Statement, Subscript, Value};

pub const AXES: [(Affine, Affine); 3] = [(I, N), (J, M), (K, P)];

/// In place, between two grids, or with a copy back; usually inside a time loop, and sometimes with a point
/// source, boundary conditions or a running total.
pub fn stencil(builder: &mut Builder) -> Vec<Statement> {
    let rank = builder.pick(&[1, 2, 2, 2, 3]);
    let (first, second) = (builder.array(rank), builder.array(rank));
    let radius = builder.pick(&[1, 1, 1, 2]);
    let sweep = |builder: &mut Builder, target, source, neighbours| {
        let centre = &[I, J, K][..rank];
        let mut value = load(source, centre);
        for _ in 0..neighbours {
            let shifted: Vec<_> =
                centre.iter().map(|&at| at + builder.random.i16(-radius..=radius)).collect();
            value = value + load(source, &shifted);
        }
        if neighbours > 0 {
            value = value * builder.factor();
        }
        let mut body = vec![assign(&element(target, centre), value.clone())];
        if builder.chance(15) {
            let total =
                if builder.chance(50) { builder.scalar() } else { element(builder.array(1), &[ZERO]) };
            body.insert(builder.random.usize(..2), builder.reduce(&total, value));
        }
        let span = |body, &(counter, size): &(Affine, Affine)| {
            vec![builder.span(counter, ZERO + radius, size - radius, body)]
        };
        AXES[..rank].iter().rev().fold(body, span).remove(0)
    };
    let neighbours = builder.random.u32(1..7);
    let mut step = match builder.random.u32(..3) {
        0 => vec![sweep(builder, first, first, neighbours)],
        1 => vec![sweep(builder, second, first, neighbours), sweep(builder, first, second, neighbours)],
        _ => vec![sweep(builder, second, first, neighbours), sweep(builder, first, second, 0)],
    };
    if builder.chance(20) {
        let place: Vec<_> = (0..rank).map(|_| builder.pick(&[P, P, STEPS, ZERO + 2])).collect();
        let source = element(builder.pick(&[first, second]), &place);
        step.insert(builder.random.usize(..=step.len()), assign(&source, read(&source) + Value::Alpha));
    }
    if rank == 2 && builder.chance(25) {
        let grid = builder.pick(&[first, second]);
        step.insert(builder.random.usize(..=step.len()), borders(builder, grid));
    }
    if builder.chance(85) { builder.nest(&[(T, STEPS)], step) } else { step }
}

/// One loop that copies rows or columns near the edges, from beside them or from the far side.
fn borders(builder: &mut Builder, grid: usize) -> Statement {
    let copy = |_| {
        let (is_row, size) = builder.pick(&[(true, N), (false, M)]);
        let [to, from] = builder.pick(&[[ZERO, ZERO + 1], [size + 1, size], [ZERO, size], [size, ZERO]]);
        let line = |at| if is_row { [at, U] } else { [U, at] };
        assign(&element(grid, &line(to)), load(grid, &line(from)) + Value::Alpha)
    };
    let copies = (0..3).map(copy).collect();
    builder.span(U, ZERO, M, copies)
}

/// A window whose border is clamped, wrapped, guarded by a branch or padded with zeros.
pub fn filter(builder: &mut Builder) -> Vec<Statement> {
    let radius = builder.pick(&[1, 1, 2]);
    let width = builder.pick(&[ZERO + 2 * radius + 1, STEPS]);
    let (image, sum) = (builder.input(2), builder.scalar());
    let reached = [(I + U - radius, N), (J + V - radius, M)];
    let inside = Condition::Within(reached.to_vec());
    // Fortran has no expression that leaves one side unevaluated.
    let border = builder.random.u32(..if builder.is_fortran() { 4 } else { 5 });
    let subscripts = reached.map(|(index, limit)| match border {
        0 => Subscript::Clamped(index, limit),
        1 => Subscript::Wrapped(index + limit, limit),
        2 => Subscript::Plain(index + radius),
        _ => Subscript::Plain(index),
    });
    let mut pixel = Value::Load(Place::Element(image, subscripts.to_vec()));
    if border == 4 {
        pixel = Value::Select(inside.clone(), pixel.into(), Value::Constant(0).into());
    }
    let term = pixel * builder.operand(&[U, V]);
    let mut update = builder.reduce(&sum, term);
    if border == 3 {
        update = Statement::Branch(inside, vec![update], Vec::new());
    }
    let mut body = vec![assign(&sum, Value::Constant(0))];
    body.extend(builder.nest(&[(U, width), (V, width)], vec![update]));
    body.push(assign(&element(builder.array(2), &[I, J]), read(&sum)));
    builder.shuffled_nest(&AXES[..2], body)
}

/// Independent lines, each carrying its state in scalars, in the grid or in a work array.
pub fn recurrence(builder: &mut Builder) -> Vec<Statement> {
    let grid = builder.array(2);
    let along_rows = builder.chance(60);
    let at = |position| if along_rows { [I, position] } else { [position, I] };
    let (target, input) = (element(grid, &at(J)), load(builder.input(2), &at(J)));
    let line = match builder.random.u32(..4) {
        0 => {
            let (last, earlier) = (builder.scalar(), builder.scalar());
            let next = input + Value::Alpha * read(&last) + Value::Beta * read(&earlier);
            let step =
                vec![assign(&target, next), assign(&earlier, read(&last)), assign(&last, read(&target))];
            let clear = |state| assign(state, Value::Constant(0));
            vec![clear(&last), clear(&earlier), builder.span(J, ZERO, M, step)]
        }
        1 => {
            let step = assign(&target, input + builder.factor() * load(grid, &at(J - 1)));
            vec![builder.span(J, ZERO + 1, M, vec![step])]
        }
        2 => {
            let (held, other) = (builder.scalar(), builder.array(2));
            let (source, ahead) = (builder.pick(&[grid, other]), builder.random.i16(0..=1));
            let start = if builder.chance(80) { ZERO + ahead } else { ZERO + 2 };
            let update = assign(&target, input + Value::Alpha * read(&held));
            let step = builder.shuffled(&[update, assign(&held, load(source, &at(J + ahead)))]);
            vec![assign(&held, load(source, &at(start))), builder.span(J, ZERO + 1, M, step)]
        }
        _ => {
            let work = builder.work_array();
            let forward = assign(&element(work, &[J]), input / (Value::Constant(24) - load(work, &[J - 1])));
            let carried = load(work, &[M - 1 - J]) * load(grid, &at(M - J));
            let backward = assign(&element(grid, &at(M - 1 - J)), carried + Value::Alpha);
            let first = assign(&element(work, &[ZERO]), Value::Beta);
            vec![
                first,
                builder.span(J, ZERO + 1, M, vec![forward]),
                builder.span(J, ZERO + 1, M, vec![backward]),
            ]
        }
    };
    builder.nest(&[(I, N)], line)
}

pub fn transpose(builder: &mut Builder) -> Vec<Statement> {
    let rank = builder.pick(&[2, 2, 3]);
    let grid = builder.array(rank);
    if rank == 2 && builder.chance(25) {
        let (held, lower, upper) = (builder.scalar(), element(grid, &[I, J]), element(grid, &[J, I]));
        let swap =
            vec![assign(&held, read(&lower)), assign(&lower, read(&upper)), assign(&upper, read(&held))];
        return builder.nest(&[(I, N), (J, I)], swap);
    }
    let indices = &[I, J, K][..rank];
    let copy = assign(&element(grid, indices), builder.operand(indices));
    builder.shuffled_nest(&AXES[..rank], vec![copy])
}

/// A statistic of each column, perhaps with the place of its minimum, then a pass that uses it.
pub fn column_reduction(builder: &mut Builder) -> Vec<Statement> {
    let (cell, total) = (element(builder.array(2), &[I, J]), builder.scalar());
    let mut gather = vec![builder.reduce(&total, read(&cell))];
    let mut column = vec![assign(&total, Value::Constant(0))];
    if builder.chance(40) {
        let (least, place) = (builder.scalar(), element(builder.array(1), &[J]));
        let record = vec![assign(&least, read(&cell)), assign(&place, Value::Index(I))];
        let improves = Condition::Less(read(&cell).into(), read(&least).into());
        gather.push(Statement::Branch(improves, record, Vec::new()));
        column.push(assign(&least, Value::Constant(100)));
    }
    let scale = if builder.chance(50) { builder.root(read(&total)) } else { read(&total) };
    column.push(builder.span(I, ZERO, N, gather));
    column.push(builder.span(I, ZERO, N, vec![assign(&cell, read(&cell) - scale)]));
    builder.nest(&[(J, M)], column)
}
