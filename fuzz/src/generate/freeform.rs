//! Nests with no model behind them, and stray statements put into those that have one.
//!
//! Both draw on the arrays and scalars that the kernel already has, which makes dependences that
//! a transformation of the plain family would violate.

use super::builder::{Builder, assign, binary, element};
use crate::affine::{Affine, I, J, K, N, ZERO};
use crate::kernel::{Binary, Condition, Place, Statement, Unary, Value};

pub fn nest(builder: &mut Builder) -> Vec<Statement> {
    for rank in [1, 2, 2] {
        builder.array(rank);
    }
    builder.scalar();
    let depth = builder.pick(&[2, 2, 3, 3]);
    vec![repeat(builder, &[], depth)]
}

/// Inserts a statement at a random depth, or puts one under a condition.
pub fn disturb(builder: &mut Builder, block: &mut Vec<Statement>, counters: &[Affine]) {
    let position = builder.random.u32(..block.len() as u32) as usize;
    match &mut block[position] {
        Statement::Loop(header, body) if counters.is_empty() || builder.chance(70) => {
            disturb(builder, body, &[counters, &[header.counter]].concat());
        }
        _ if counters.is_empty() => {}
        chosen if builder.chance(35) => {
            *chosen = Statement::Branch(condition(builder, counters), vec![chosen.clone()], Vec::new());
        }
        _ => block.insert(position + usize::from(builder.chance(50)), statement(builder, counters)),
    }
}

fn repeat(builder: &mut Builder, outer: &[Affine], depth: usize) -> Statement {
    let counter = [I, J, K][outer.len()];
    let (mut start, mut end) = (ZERO + builder.pick(&[0, 0, 1]), builder.size());
    if !outer.is_empty() && builder.chance(30) {
        let diagonal = builder.pick(outer) + builder.pick(&[0, 1]);
        *(if builder.chance(50) { &mut start } else { &mut end }) = diagonal;
    }
    let counters = [outer, &[counter]].concat();
    let mut body: Vec<_> = (0..builder.pick(&[0, 0, 1])).map(|_| statement(builder, &counters)).collect();
    for _ in 0..builder.pick(&[1, 1, 2]) {
        let is_innermost = counters.len() == depth;
        body.push(if is_innermost {
            statement(builder, &counters)
        } else {
            repeat(builder, &counters, depth)
        });
    }
    let body = builder.shuffled(&body);
    builder.span(counter, start, end, body)
}

fn statement(builder: &mut Builder, counters: &[Affine]) -> Statement {
    if builder.chance(15) {
        let taken = vec![statement(builder, counters)];
        let otherwise = (0..builder.pick(&[0, 1])).map(|_| statement(builder, counters)).collect();
        return Statement::Branch(condition(builder, counters), taken, otherwise);
    }
    let mut target = place(builder, counters);
    // A real number converted to an integer could be out of range.
    if matches!(target, Place::Element(array, _)
        if builder.kernel.arrays[array].element.is_real() != builder.kernel.arithmetic.is_real())
    {
        target = builder.scalar();
    }
    let value = value(builder, counters, 2);
    if builder.chance(50) { builder.reduce(&target, value) } else { assign(&target, value) }
}

fn condition(builder: &mut Builder, counters: &[Affine]) -> Condition {
    match builder.random.u32(..5) {
        0 | 1 => Condition::Less(value(builder, counters, 0).into(), value(builder, counters, 1).into()),
        2 => Condition::Multiple(index(builder, counters), builder.pick(&[2, 3, 4])),
        _ => {
            let (left, relation) = (builder.pick(counters), builder.pick(&["<", "<=", ">", "==", "!="]));
            Condition::Indices(left, relation, index(builder, counters))
        }
    }
}

fn index(builder: &mut Builder, counters: &[Affine]) -> Affine {
    let counter = builder.pick(counters);
    match builder.random.u32(..24) {
        0..=2 => counter + builder.random.i16(1..4),
        3 => counter - 1,
        4 => counter * 2 + builder.random.i16(0..2),
        5 => counter + builder.pick(counters),
        6 => N - 1 - counter,
        7 => ZERO + builder.random.i16(0..3),
        _ => counter,
    }
}

fn place(builder: &mut Builder, counters: &[Affine]) -> Place {
    let scalars = builder.kernel.escapes.len() as u32;
    if scalars > 0 && builder.chance(20) {
        return Place::Scalar(builder.random.u32(..scalars) as usize);
    }
    let array = builder.random.u32(..builder.kernel.arrays.len() as u32) as usize;
    let indices: Vec<_> = (0..builder.kernel.arrays[array].rank).map(|_| index(builder, counters)).collect();
    element(array, &indices)
}

fn value(builder: &mut Builder, counters: &[Affine], depth: u32) -> Value {
    use Binary::*;
    if depth == 0 || builder.chance(20) {
        return match builder.random.u32(..10) {
            0 => builder.factor(),
            1 => Value::Index(builder.pick(counters)),
            _ => Value::Load(place(builder, counters)),
        };
    }
    let (left, right) = (value(builder, counters, depth - 1), value(builder, counters, depth - 1));
    match builder.random.u32(..16) {
        0 => builder.root(left),
        1 => Value::Unary(Unary::Negate, left.into()),
        2 => Value::Select(condition(builder, counters), left.into(), right.into()),
        3 | 4 if !builder.kernel.arithmetic.is_real() => binary(ExclusiveOr, left, right),
        _ => binary(
            builder.pick(&[Add, Add, Subtract, Multiply, Multiply, Divide, Minimum, Maximum]),
            left,
            right,
        ),
    }
}
