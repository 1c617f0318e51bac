//! Makes a random kernel from a seed and a number, and from nothing else.
//!
//! A kernel is one or two nests from the families that the optimizer transforms, with random types,
//! layouts and loop forms, and sometimes with stray statements that spoil the pattern.

mod algebra;
mod builder;
mod calls;
mod freeform;
mod grids;
mod tables;

use fastrand::Rng;

use crate::affine::{STEPS, T};
use crate::kernel::{Kernel, Layout, Statement, Type};
use builder::Builder;

type Family = fn(&mut Builder) -> Vec<Statement>;

/// Each with its weight.
const FAMILIES: [(Family, usize); 15] = [
    (algebra::product, 8),
    (algebra::work_array_product, 1),
    (algebra::blocked_product, 1),
    (algebra::matrix_vector, 3),
    (algebra::factorization, 3),
    (algebra::triangular_solve, 2),
    (tables::shortest_paths, 1),
    (tables::interval_splits, 2),
    (tables::alignment, 2),
    (grids::stencil, 4),
    (grids::filter, 2),
    (grids::recurrence, 3),
    (grids::transpose, 1),
    (grids::column_reduction, 1),
    (freeform::nest, 5),
];
const FEWEST_CALLS: usize = 4;

pub fn generate(seed: u64, number: u64) -> Kernel {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number);
    loop {
        let kernel = attempt(random.fork(), number);
        if kernel.calls.len() >= FEWEST_CALLS {
            return kernel;
        }
    }
}

fn attempt(random: Rng, number: u64) -> Kernel {
    let kernel = Kernel {
        number,
        arithmetic: Type::Double,
        size_type: Type::Int,
        counter_type: Type::Int,
        restrict: false,
        arrays: Vec::new(),
        escapes: Vec::new(),
        body: Vec::new(),
        calls: Vec::new(),
    };
    let mut builder = Builder { random, kernel, usual_layout: Layout::Flattened, oddness: 0 };
    builder.oddness = builder.pick(&[0, 0, 4, 8, 25]);
    builder.usual_layout = builder.layout();
    choose_types(&mut builder);
    // Signed overflow is undefined, and only a lone product of separate arrays is known to avoid it.
    let can_overflow = matches!(builder.kernel.arithmetic, Type::Int | Type::Long);
    builder.kernel.body = if can_overflow { algebra::product(&mut builder) } else { body(&mut builder) };
    builder.kernel.restrict = builder.chance(15);
    let may_overlap = !can_overflow && !builder.kernel.restrict;
    builder.kernel.calls = calls::choose(&mut builder, may_overlap);
    builder.kernel
}

fn choose_types(builder: &mut Builder) {
    use Type::*;
    let signed = builder.pick(&[Int, Int, Long]);
    builder.kernel.arithmetic = builder.pick(&[
        Double,
        Double,
        Double,
        Double,
        Float,
        Float,
        Unsigned,
        Unsigned,
        UnsignedLong,
        signed,
    ]);
    let any_index = [SignedChar, UnsignedChar, Short, UnsignedShort, Int, Unsigned, Long, UnsignedLong];
    let usual = builder.pick(&[Int, Int, Int, Long, Unsigned, UnsignedLong]);
    builder.kernel.size_type = if builder.odd() { builder.pick(&any_index) } else { usual };
    builder.kernel.counter_type = if builder.odd() { builder.pick(&any_index) } else { usual };
}

fn body(builder: &mut Builder) -> Vec<Statement> {
    let families: Vec<_> = FAMILIES.iter().flat_map(|&(family, weight)| vec![family; weight]).collect();
    let mut body = builder.pick(&families)(builder);
    if builder.chance(12) {
        body.extend(builder.pick(&families)(builder));
    }
    let has_time_loop =
        body.iter().any(|nest| matches!(nest, Statement::Loop(header, _) if header.counter == T));
    if !has_time_loop && builder.odd() {
        body = builder.nest(&[(T, STEPS)], body);
    }
    for _ in 0..builder.pick(&[0, 0, 0, 0, 0, 1, 1, 2]) {
        freeform::disturb(builder, &mut body, &[]);
    }
    body
}
