//! Dynamic programs: nests that fill a table from its own earlier entries.

use super::builder::{Builder, assign, element, load, read};
use crate::affine::{I, J, K, L, M, N, U, ZERO};
use crate::kernel::{Layout, Loop, LoopForm, Statement};

/// Through each node in turn. The way to that node is sometimes read once for the whole row.
pub fn shortest_paths(builder: &mut Builder) -> Vec<Statement> {
    let (table, held) = (builder.array(2), builder.scalar());
    let (mut row, mut first_leg) = (Vec::new(), load(table, &[I, K]));
    if builder.chance(35) {
        row.push(assign(&held, std::mem::replace(&mut first_leg, read(&held))));
    }
    let update = builder.reduce(&element(table, &[I, J]), first_leg + load(table, &[K, J]));
    row.push(builder.span(J, ZERO, N, vec![update]));
    builder.nest(&[(K, N), (I, N)], row)
}

/// The best split of each interval, row by row or in order of length. Now and then it also reads an
/// entry that only one of those orders has filled.
pub fn interval_splits(builder: &mut Builder) -> Vec<Statement> {
    let (table, by_length) = (builder.array(2), builder.chance(50));
    let end = if by_length { I + L } else { J };
    let target = element(table, &[I, end]);
    let best = if builder.chance(40) { builder.scalar() } else { target.clone() };
    let update = builder.reduce(&best, load(table, &[I, K]) + load(table, &[K + 1, end]));
    let mut cell = vec![builder.span(K, I, end, vec![update])];
    if best != target {
        let neighbour =
            builder.pick(&[[I, end], [I + 1, end - 1], [I, end - 1], [I + 1, end + 1], [ZERO, I]]);
        cell.insert(0, assign(&best, load(table, &neighbour)));
        cell.push(assign(&target, read(&best)));
    }
    if by_length {
        let diagonal = builder.span(I, ZERO, N - L, cell);
        return vec![builder.span(L, ZERO + 1, N, vec![diagonal])];
    }
    let rows = Loop { counter: I, start: ZERO, end: N, cap: None, step: 1, form: LoopForm::Downward };
    vec![Statement::Loop(rows, vec![builder.span(J, I + 1, N, cell)])]
}

/// Each entry is the best of a few before it, as in an edit distance. They may pass through a small array.
pub fn alignment(builder: &mut Builder) -> Vec<Statement> {
    let (table, best) = (builder.array(2), builder.scalar());
    let mut origins = builder.shuffled(&[[I - 1, J], [I, J - 1], [I - 1, J - 1]]);
    origins.extend(builder.chance(30).then(|| builder.pick(&[[I - 1, J + 1], [I, J + 1], [I + 1, J - 1]])));
    let mut options: Vec<_> = origins.iter().map(|origin| load(table, origin)).collect();
    options[0] = options[0].clone() + builder.operand(&[I]) * builder.operand(&[J]);
    let mut cell = Vec::new();
    if builder.chance(40) {
        let tuple = builder.array(1);
        builder.kernel.arrays[tuple].layout = Layout::Tuple;
        let count = options.len() as i16;
        cell.extend((0..).zip(options).map(|(at, option)| assign(&element(tuple, &[ZERO + at]), option)));
        let compare = builder.reduce(&best, load(tuple, &[U]));
        cell.push(assign(&best, load(tuple, &[ZERO])));
        cell.push(builder.span(U, ZERO + 1, ZERO + count, vec![compare]));
    } else {
        cell.push(assign(&best, options.remove(0)));
        cell.extend(options.into_iter().map(|option| builder.reduce(&best, option)));
    }
    let cost = builder.operand(&[I, J]);
    cell.push(assign(&element(table, &[I, J]), read(&best) * builder.factor() + cost));
    let row = builder.span(J, ZERO + 1, M, cell);
    vec![builder.span(I, ZERO + 1, N, vec![row])]
}
