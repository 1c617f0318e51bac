//! Makes a random kernel from a seed, a number, a language and a list of families, and from nothing else.
//!
//! A kernel is one or two nests from the families that the optimizer transforms, with random types,
//! layouts and loop forms, and sometimes with stray statements that spoil the pattern.

mod algebra;
mod builder;
mod calls;
mod freeform;
mod grids;
mod passes;
mod steps;
mod tables;

use fastrand::Rng;

use crate::affine::{STEPS, T};
use crate::kernel::{Kernel, Language, Layout, Statement, Type};
use builder::Builder;

#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    write: fn(&mut Builder) -> Vec<Statement>,
    weight: usize,
}

macro_rules! family {
    ($module:ident::$name:ident, $weight:literal) => {
        Family { name: stringify!($name), write: $module::$name, weight: $weight }
    };
}

pub const FAMILIES: [Family; 18] = [
    family!(algebra::product, 8),
    family!(algebra::work_array_product, 1),
    family!(algebra::blocked_product, 1),
    family!(algebra::matrix_vector, 3),
    family!(algebra::factorization, 3),
    family!(algebra::triangular_solve, 2),
    family!(tables::shortest_paths, 1),
    family!(tables::interval_splits, 2),
    family!(tables::alignment, 2),
    family!(grids::stencil, 4),
    family!(grids::filter, 2),
    family!(grids::recurrence, 3),
    family!(grids::transpose, 1),
    family!(grids::column_reduction, 1),
    family!(steps::swapped_buffers, 4),
    family!(steps::staggered_fields, 4),
    family!(passes::projections, 4),
    family!(freeform::nest, 5),
];
const FEWEST_CALLS: usize = 4;

pub fn generate(seed: u64, number: u64, language: Language, families: &[Family]) -> Kernel {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number);
    loop {
        let kernel = attempt(random.fork(), number, language, families);
        if kernel.calls.len() >= FEWEST_CALLS {
            return kernel;
        }
    }
}

fn attempt(random: Rng, number: u64, language: Language, families: &[Family]) -> Kernel {
    let kernel = Kernel {
        number,
        language,
        arithmetic: Type::Double,
        size_type: Type::Int,
        counter_type: Type::Int,
        restrict: false,
        sections: false,
        arrays: Vec::new(),
        rings: Vec::new(),
        escapes: Vec::new(),
        body: Vec::new(),
        calls: Vec::new(),
    };
    let mut builder = Builder { random, kernel, usual_layout: Layout::Flattened, oddness: 0 };
    builder.oddness = builder.pick(&[0, 0, 4, 8, 25]);
    builder.usual_layout = builder.layout();
    choose_types(&mut builder, families.iter().any(|family| family.name == "product"));
    // Signed overflow is undefined, and only a lone product of separate arrays is known to avoid it.
    let can_overflow = matches!(builder.kernel.arithmetic, Type::Int | Type::Long);
    builder.kernel.body =
        if can_overflow { algebra::product(&mut builder) } else { body(&mut builder, families) };
    builder.kernel.restrict = builder.is_fortran() || builder.chance(15);
    builder.kernel.sections = builder.is_fortran() && builder.chance(50);
    let may_overlap = !can_overflow && !builder.kernel.restrict;
    builder.kernel.calls = calls::choose(&mut builder, may_overlap);
    builder.kernel
}

fn choose_types(builder: &mut Builder, has_products: bool) {
    use Type::*;
    let is_fortran = builder.is_fortran();
    let expressible = |types: &[Type]| -> Vec<_> {
        types.iter().copied().filter(|each| !(is_fortran && each.is_unsigned())).collect()
    };
    let mut data =
        expressible(&[Double, Double, Double, Double, Float, Float, Unsigned, Unsigned, UnsignedLong]);
    data.extend(has_products.then(|| builder.pick(&[Int, Int, Long])));
    builder.kernel.arithmetic = builder.pick(&data);
    let any_index =
        expressible(&[SignedChar, UnsignedChar, Short, UnsignedShort, Int, Unsigned, Long, UnsignedLong]);
    let usual = builder.pick(&expressible(&[Int, Int, Int, Long, Unsigned, UnsignedLong]));
    builder.kernel.size_type = if builder.odd() { builder.pick(&any_index) } else { usual };
    builder.kernel.counter_type = if builder.odd() { builder.pick(&any_index) } else { usual };
}

fn body(builder: &mut Builder, families: &[Family]) -> Vec<Statement> {
    let writers: Vec<_> = families.iter().flat_map(|family| vec![family.write; family.weight]).collect();
    let mut body = builder.pick(&writers)(builder);
    if builder.chance(12) {
        body.extend(builder.pick(&writers)(builder));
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
