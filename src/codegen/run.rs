//! A straight run of steps.

use super::Generator;
use super::memory::Guards;
use crate::llvm::{Shape, Value};
use crate::loops::{Register, Run, Step, StepId};
use crate::model::{Binary, Errno, FastMath, Operation, Predicate, Storage, Ty};

impl Generator<'_> {
    pub(super) fn run(&mut self, run: &Run) {
        let builder = self.builder;
        (self.values.lanes, self.values.vector_bytes) =
            (run.lanes, self.definition.program.target.vector_bytes);
        self.values.forget();
        let (mut results, mut pointers) = (Vec::<Value>::new(), Default::default());
        for (step, source) in &run.steps {
            builder.set_source_line(*source);
            let wide = |id: &StepId| {
                if results[id.0].shape().1 == 1 {
                    builder.splat(results[id.0], run.lanes)
                } else {
                    results[id.0]
                }
            };
            results.push(match step {
                Step::Invariant(id) => self.values.invariant(*id),
                Step::Index(poly, ty) => self.values.index(poly, *ty),
                Step::Test(cond) => self.values.cond(cond),
                Step::Apply { operation, flags, ty, operands, guard } => {
                    let operands = operands.iter().map(|operand| results[operand.0]).collect();
                    self.apply(operation, *flags, *ty, operands, guard.map(|guard| results[guard.0]))
                }
                Step::Load(transfer) => self.load(
                    transfer,
                    Guards::of(transfer, &results, self.lanes_in_pieces(run, transfer)),
                    &mut pointers,
                ),
                Step::Store(transfer, value) => {
                    self.store(
                        transfer,
                        results[value.0],
                        Guards::of(transfer, &results, self.lanes_in_pieces(run, transfer)),
                        &mut pointers,
                    );
                    results[value.0]
                }
                Step::Prefetch(place) => self.prefetch(place, &mut pointers),
                Step::Get(register) => {
                    builder.load(Shape(register.ty, register.lanes), self.register(*register), 1)
                }
                Step::Put(register, value) => {
                    builder.store(
                        builder.splat(results[value.0], register.lanes),
                        self.register(*register),
                        1,
                    );
                    results[value.0]
                }
                Step::Shuffle(a, b, lanes) => builder.shuffle(wide(a), wide(b), lanes),
            });
        }
    }

    fn register(&mut self, register: Register) -> Value {
        *self
            .registers
            .entry(register)
            .or_insert_with(|| self.builder.alloca(Shape(register.ty, register.lanes), 1, 1, ""))
    }

    fn apply(
        &mut self,
        operation: &Operation,
        flags: FastMath,
        ty: Ty,
        mut operands: Vec<Value>,
        guard: Option<Value>,
    ) -> Value {
        let builder = self.builder;
        if let Operation::ComplexProduct(part) = operation {
            return self.complex_product(*part, &operands, ty, guard);
        }
        let lanes = operands.iter().map(|operand| operand.shape().1).max().unwrap_or(1);
        if let Some(guard) = guard.map(|guard| if lanes == 1 { builder.any(guard) } else { guard }) {
            // With an argument of one, nothing traps and nothing sets errno.
            let one = if ty.is_float() { builder.real(1.0, ty) } else { builder.integer(1, ty) };
            let is_harmless = |operand: &Value| operand.as_integer().is_some_and(|divisor| divisor > 0);
            let exposed =
                operands.iter_mut().skip(usize::from(!ty.is_float())).filter(|operand| !is_harmless(operand));
            exposed.for_each(|operand| *operand = builder.select(guard, *operand, one));
        }
        match (operation, self.domain_error) {
            (Operation::Library(_, errno), flag)
                if operation.is_square_root() && (*errno == Errno::Never || flag.is_some()) =>
            {
                if let Some(flag) = flag.filter(|_| *errno != Errno::Never) {
                    let is_negative =
                        builder.any(builder.compare(Predicate::ORDERED_LESS, operands[0], builder.zero(ty)));
                    builder.store(
                        builder.binary(Binary::Or, builder.load(Ty::BOOL, flag, 1), is_negative),
                        flag,
                        1,
                    );
                }
                builder.apply(&Operation::Intrinsic("sqrt"), &operands, ty, flags)
            }
            _ if operation.is_call() && lanes > 1 => {
                (0..lanes).fold(builder.zero(Shape(ty, lanes)), |all, lane| {
                    let arguments: Vec<_> = operands
                        .iter()
                        .map(|operand| builder.extract(builder.splat(*operand, lanes), lane))
                        .collect();
                    builder.insert(all, builder.apply(operation, &arguments, ty, flags), lane)
                })
            }
            _ => builder.apply(operation, &operands, ty, flags),
        }
    }

    /// Where the order of the writes to errno does not matter, square roots only set a flag.
    pub(super) fn watch_square_roots(&mut self) {
        let (builder, program) = (self.builder, &self.definition.program);
        let sets_errno = |step: &Step| matches!(step, Step::Apply { operation, .. } if operation.is_square_root() && operation.errno() != Errno::Never);
        let is_ordered = program.arrays.iter().any(|array| array.storage == Storage::Errno);
        self.domain_error = (!is_ordered && program.steps().any(sets_errno))
            .then(|| builder.alloca(Ty::BOOL, 1, 1, "domain_error"));
        self.domain_error.iter().for_each(|flag| builder.store(builder.zero(Ty::BOOL), *flag, 1));
    }

    pub(super) fn on_domain_error(&mut self, mut action: impl FnMut()) {
        if let Some(flag) = self.domain_error {
            self.choose(self.builder.load(Ty::BOOL, flag, 1), &mut |_| action(), &mut |_| {});
        }
    }
}
