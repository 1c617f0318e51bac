//! The rare repair of a complex product, by the rules of Annex G of the C standard.
//!
//! The run-time library has a function for it. Spelled out, it works on whole vectors.

use super::Generator;
use crate::llvm::{Builder, Shape, Value};
use crate::model::{Binary, FastMath, Operation, Predicate, Ty};

impl Generator<'_> {
    pub(super) fn complex_product(
        &mut self,
        part: usize,
        operands: &[Value],
        ty: Ty,
        guard: Option<Value>,
    ) -> Value {
        let builder = self.builder;
        let lanes = operands.iter().map(|operand| operand.shape().1).max().unwrap_or(1);
        let factors = [0, 1, 2, 3].map(|index| builder.splat(operands[index], lanes));
        let Some(guard) = guard else { return repaired(builder, factors, ty, part) };
        let (shape, result) = (Shape(ty, lanes), builder.alloca(Shape(ty, lanes), 1, 1, "product"));
        builder.store(builder.zero(shape), result, 1);
        let mut repair = |_: &mut Self| builder.store(repaired(builder, factors, ty, part), result, 1);
        self.choose(builder.any(guard), &mut repair, &mut |_| {});
        builder.load(shape, result, 1)
    }
}

fn repaired(builder: &Builder, factors: [Value; 4], ty: Ty, part: usize) -> Value {
    let intrinsic = |name, operands: &[Value]| {
        builder.apply(&Operation::Intrinsic(name), operands, ty, FastMath::default())
    };
    let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|number| builder.real(number, ty));
    let is_infinite = |x| builder.compare(Predicate::ORDERED_EQUAL, intrinsic("fabs", &[x]), infinity);
    let is_nan = |x| builder.compare(Predicate::UNORDERED, x, x);
    let either = |a, b| builder.binary(Binary::Or, a, b);
    let products = |[a, b, c, d]: [Value; 4]| {
        [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| builder.binary(Binary::FMul, x, y))
    };
    let parts = |[ac, bd, ad, bc]: [Value; 4]| {
        [builder.binary(Binary::FSub, ac, bd), builder.binary(Binary::FAdd, ad, bc)]
    };
    let partial = products(factors);
    let plain = parts(partial);
    let infinite = [0, 2].map(|first| either(is_infinite(factors[first]), is_infinite(factors[first + 1])));
    // An infinite factor becomes a unit in its direction, and any other NaN a zero.
    let boxed = [0, 1, 2, 3].map(|index| {
        let x = factors[index];
        let unit = intrinsic("copysign", &[builder.select(is_infinite(x), one, zero), x]);
        builder.select(either(infinite[index / 2], is_nan(x)), unit, x)
    });
    let overflows = partial.into_iter().map(is_infinite).chain(infinite).reduce(either).expect("six tests");
    let is_lost = builder.binary(Binary::And, is_nan(plain[0]), is_nan(plain[1]));
    let recovered = builder.binary(Binary::FMul, infinity, parts(products(boxed))[part]);
    builder.select(builder.binary(Binary::And, is_lost, overflows), recovered, plain[part])
}
