//! Nests shaped like linear algebra: products, matrix-vector loops, factorizations and solves.

use super::builder::{Builder, assign, element, load, read};
use crate::affine::{I, J, K, L, M, N, P, U, ZERO};
use crate::kernel::{Binary, Loop, LoopForm, Statement, Value};

/// Sums of at most a few thousand small terms, so this family is safe in signed arithmetic.
pub fn product(builder: &mut Builder) -> Vec<Statement> {
    let (rows, columns) = (N, builder.pick(&[M, M, N]));
    let (mut free, mut summed) = (vec![(I, rows), (J, columns)], vec![(K, builder.pick(&[P, P, N]))]);
    let (mut left, mut right, mut result) = (vec![I, K], vec![K, J], vec![I, J]);
    match builder.random.u32(..10) {
        0 => {
            summed.push((L, builder.pick(&[M, ZERO + 3])));
            left.push(L);
            right.push(L);
        }
        1 => {
            free.insert(0, (L, builder.pick(&[P, ZERO + 2])));
            left.push(L);
            result.insert(0, L);
        }
        2 => right = vec![J + K],
        _ => {}
    }
    let (left, right) = (builder.operand(&left), builder.operand(&right));
    let term = match builder.random.u32(..8) {
        0 => Value::Alpha * left * right,
        1 => left + right,
        2 => (left.clone() - right.clone()) * (left - right),
        3 => left * right + builder.operand(&[J, K]) * builder.operand(&[I, K]),
        _ => left * right,
    };
    let target = element(builder.array(result.len()), &result);
    let first = builder.pick(&[Value::Constant(0), read(&target), read(&target) * Value::Beta]);
    match builder.random.u32(..8) {
        0 => free.last_mut().expect("there are free loops").1 = I + 1,
        1 => summed[0].1 = builder.pick(&[I, I + 1, J]),
        _ => free = builder.shuffled(&free),
    }
    let is_rectangular = free.iter().chain(&summed).all(|(_, end)| ![I, I + 1, J].contains(end));
    if is_rectangular && builder.chance(40) {
        let update = vec![builder.reduce(&target, term)];
        let mut nests = builder.nest(&free, vec![assign(&target, first)]);
        nests.truncate(usize::from(builder.chance(60)));
        nests.extend(builder.shuffled_nest(&[free, summed].concat(), update));
        return nests;
    }
    let sum = if builder.chance(60) { builder.scalar() } else { target.clone() };
    let update = vec![builder.reduce(&sum, term)];
    let mut body = vec![assign(&sum, first)];
    body.extend(builder.nest(&summed, update));
    let epilogue = match builder.random.u32(..5) {
        0 => Value::Alpha * read(&sum) + Value::Beta * read(&target),
        1 => {
            let biased = read(&sum) + builder.operand(&[J]);
            Value::Binary(Binary::Maximum, biased.into(), Value::Constant(0).into())
        }
        2 => builder.root(read(&sum)),
        _ => read(&sum),
    };
    if epilogue != read(&target) {
        body.push(assign(&target, epilogue));
    }
    builder.nest(&free, body)
}

/// Each row is multiplied into a work array and copied back.
pub fn work_array_product(builder: &mut Builder) -> Vec<Statement> {
    let (matrix, work) = (builder.array(2), element(builder.work_array(), &[J]));
    let term = load(matrix, &[I, K]) * builder.operand(&[K, J]);
    let update = vec![builder.reduce(&work, term)];
    let column = vec![assign(&work, Value::Constant(0)), builder.span(K, ZERO, M, update)];
    let copy = vec![assign(&element(matrix, &[I, J]), read(&work))];
    let row = vec![builder.span(J, ZERO, M, column), builder.span(J, ZERO, M, copy)];
    builder.nest(&[(I, N)], row)
}

pub fn blocked_product(builder: &mut Builder) -> Vec<Statement> {
    let target = element(builder.array(2), &[I, J]);
    let term = builder.operand(&[I, K]) * builder.operand(&[K, J]);
    let update = vec![builder.reduce(&target, term)];
    let block = builder.pick(&[3, 8, 16]);
    let inner = Loop { counter: K, start: U, end: U + block, cap: Some(P), step: 1, form: LoopForm::Less };
    let outer = Loop { counter: U, start: ZERO, end: P, cap: None, step: block.into(), ..inner };
    let body = builder.shuffled_nest(&[(I, N), (J, M)], vec![Statement::Loop(inner, update)]);
    vec![Statement::Loop(outer, body)]
}

pub fn matrix_vector(builder: &mut Builder) -> Vec<Statement> {
    let matrix = load(builder.input(2), &[I, J]);
    let (by_row, by_column) = (element(builder.array(1), &[I]), element(builder.array(1), &[J]));
    let sum = if builder.chance(50) { builder.scalar() } else { by_row.clone() };
    let term = matrix.clone() * builder.operand(&[J]);
    let mut inner = vec![builder.reduce(&sum, term)];
    let weight = if builder.chance(50) { read(&by_row) } else { builder.operand(&[I]) };
    let scatter = vec![builder.reduce(&by_column, matrix * weight)];
    let placement = builder.random.u32(..5);
    if placement == 0 {
        inner.extend(scatter.clone());
    }
    let mut row = vec![assign(&sum, Value::Constant(0)), builder.span(J, ZERO, M, inner)];
    row.push(assign(&by_row, read(&sum) * builder.factor()));
    if placement == 1 {
        row.push(builder.span(J, ZERO, M, scatter.clone()));
    }
    let mut nests = builder.nest(&[(I, N)], row);
    if placement == 2 {
        nests.extend(builder.shuffled_nest(&[(I, N), (J, M)], scatter));
    } else if placement == 3 {
        let mut column = vec![assign(&by_column, Value::Constant(0)), builder.span(I, ZERO, N, scatter)];
        column.extend(builder.chance(40).then(|| assign(&by_column, read(&by_column) * Value::Alpha)));
        nests.extend(builder.nest(&[(J, M)], column));
    }
    nests
}

pub fn factorization(builder: &mut Builder) -> Vec<Statement> {
    let matrix = builder.array(2);
    let entry = |row, column| load(matrix, &[row, column]);
    let target = element(matrix, &[I, J]);
    if builder.chance(35) {
        let update = vec![assign(&target, read(&target) - entry(I, K) * entry(K, J))];
        let scale = assign(&element(matrix, &[I, K]), entry(I, K) / entry(K, K));
        let row = builder.span(J, K + 1, N, update);
        let step = if builder.chance(50) {
            vec![builder.span(I, K + 1, N, vec![scale, row])]
        } else {
            vec![builder.span(I, K + 1, N, vec![scale]), builder.span(I, K + 1, N, vec![row])]
        };
        return builder.nest(&[(K, N)], step);
    }
    let symmetric = builder.chance(50);
    let sum = if builder.chance(50) { builder.scalar() } else { target.clone() };
    let other = if symmetric { entry(J, K) } else { entry(K, J) };
    // The factor keeps an indefinite matrix from overflowing, after which every result is alike.
    let term = if symmetric { Value::Constant(1) * entry(I, K) * other } else { entry(I, K) * other };
    let eliminate = |builder: &mut Builder, end, last: Value| {
        let update = builder.span(K, ZERO, end, vec![assign(&sum, read(&sum) - term.clone())]);
        let all = [assign(&sum, read(&target)), update, assign(&target, last)];
        all.into_iter().filter(|statement| *statement != assign(&target, read(&target))).collect::<Vec<_>>()
    };
    let lower = eliminate(builder, J, read(&sum) / entry(J, J));
    let (last, end) = if symmetric { (builder.root(read(&sum)), I + 1) } else { (read(&sum), N) };
    let upper = eliminate(builder, I, last);
    let row = vec![builder.span(J, ZERO, I, lower), builder.span(J, I, end, upper)];
    builder.nest(&[(I, N)], row)
}

pub fn triangular_solve(builder: &mut Builder) -> Vec<Statement> {
    let rank = builder.pick(&[1, 2, 2]);
    let (matrix, unknowns) = (builder.input(2), builder.array(rank));
    let target = element(unknowns, &[I, J][..rank]);
    let update = assign(&target, read(&target) - load(matrix, &[I, K]) * load(unknowns, &[K, J][..rank]));
    let backward = builder.chance(40);
    let (start, end, form) =
        if backward { (I + 1, N, LoopForm::Downward) } else { (ZERO, I, LoopForm::Less) };
    let divide = assign(&target, read(&target) / (load(matrix, &[I, I]) + Value::Constant(24)));
    let row = vec![builder.span(K, start, end, vec![update]), divide];
    let row = builder.nest(&[(J, M)][..rank - 1], row);
    vec![Statement::Loop(Loop { counter: I, start: ZERO, end: N, cap: None, step: 1, form }, row)]
}
