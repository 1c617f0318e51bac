//! The parts of the run-time check that walk tables of row pointers.

use super::Generator;
use crate::algebra::Poly;
use crate::check::{ROW, Reason, Span, field};
use crate::llvm::{Builder, Function, Value};
use crate::model::{Binary, Cast, FastMath, Operation, Predicate, TableField, Ty};

/// A span in the list that is sorted: its start, its end, and whether it is written.
const RECORD_BYTES: i128 = 24;

impl Generator<'_> {
    pub(super) fn each_row(
        &mut self,
        rows: &(Poly, Poly),
        fields: &[(TableField, Ty)],
        body: &mut dyn FnMut(&mut Self),
    ) {
        let builder = self.builder;
        let (first, last) = (self.values.poly(&rows.0), self.values.poly(&rows.1));
        self.count(&ROW, [first, last], 1, true, &mut |this| {
            for (position, (own, ty)) in fields.iter().enumerate() {
                let pointer = builder.offset(
                    this.values.invariant(own.table),
                    this.values.poly(&own.position(&Poly::var(ROW))),
                );
                let value = this.values.widen(builder.freeze(builder.load(*ty, pointer, 1)));
                this.values.bind(&field(position), value);
            }
            body(this);
            fields.iter().for_each(|_| this.values.unbind());
        });
    }

    /// Sorts the spans by their starts, and sweeps over them.
    pub(super) fn disjoint(&mut self, spans: &[Span]) {
        let builder = self.builder;
        let number = |value| builder.integer(value, Ty::INDEX);
        let count = |span: &Span| {
            span.table.as_ref().map_or(1.into(), |(_, (first, last))| (last - first + 1).greatest(0.into()))
        };
        let total: Poly = spans.iter().map(count).sum();
        let list = self.heap_block(&(&total * RECORD_BYTES));
        let [cursor, any_end, written_end, clash] = [(); 4].map(|()| builder.alloca(Ty::INDEX, 1, 8, ""));
        [cursor, any_end, written_end, clash].into_iter().for_each(|slot| builder.store(number(0), slot, 8));
        let update = |slot, change: &dyn Fn(Value) -> Value| {
            builder.store(change(builder.load(Ty::INDEX, slot, 8)), slot, 8)
        };
        let flag = |test| {
            update(clash, &|old| builder.binary(Binary::Or, old, builder.cast(Cast::ZExt, test, Ty::INDEX)))
        };
        for span in spans {
            let record = &mut |this: &mut Self| {
                let (ends, exact) =
                    this.values.checked(|values| [values.poly(&span.start), values.poly(&span.end)]);
                flag(builder.compare(Predicate::EQ, exact, builder.zero(Ty::BOOL)));
                let start = builder.offset(list, builder.load(Ty::INDEX, cursor, 8));
                for (offset, value) in
                    [0, 8, 16].into_iter().zip([ends[0], ends[1], number(span.written.into())])
                {
                    builder.store(value, builder.offset(start, number(offset)), 8);
                }
                update(cursor, &|old| builder.binary(Binary::Add, old, number(RECORD_BYTES)));
            };
            match &span.table {
                Some((table, rows)) => self.each_row(rows, &[(*table, Ty::Pointer)], record),
                None => record(self),
            }
        }
        let (length, last) = (self.values.poly(&total), self.values.poly(&(&total - 1)));
        self.keeping_errno(|| {
            builder.call_external(
                "qsort",
                None,
                &[list, length, number(RECORD_BYTES), by_start(builder).as_value()],
            )
        });
        self.count(&ROW, [number(0), last], 1, true, &mut |this| {
            let mut part = |offset: i128| {
                builder.load(
                    Ty::INDEX,
                    builder.offset(list, this.values.poly(&(Poly::var(ROW) * RECORD_BYTES + offset))),
                    8,
                )
            };
            let (start, end, written) =
                (part(0), part(8), builder.compare(Predicate::NE, part(16), number(0)));
            let limit = builder.select(
                written,
                builder.load(Ty::INDEX, any_end, 8),
                builder.load(Ty::INDEX, written_end, 8),
            );
            flag(builder.binary(
                Binary::And,
                builder.compare(Predicate::SLT, start, limit),
                builder.compare(Predicate::SLT, start, end),
            ));
            let greater =
                |a, b| builder.apply(&Operation::Intrinsic("smax"), &[a, b], Ty::INDEX, FastMath::default());
            update(any_end, &|old| greater(old, end));
            update(written_end, &|old| builder.select(written, greater(old, end), old));
        });
        self.release(list);
        self.require(
            builder.compare(Predicate::EQ, builder.load(Ty::INDEX, clash, 8), number(0)),
            Reason::Overlap,
        );
    }
}

/// The comparison for `qsort`.
fn by_start(host: &Builder) -> Function {
    let function = host.declare("polytile.by_start", Some(Ty::Int(32)), &[Ty::Pointer; 2]);
    function.make_internal();
    let builder = Builder::new(function);
    builder.enter(builder.new_block("entry"));
    let starts: Vec<_> =
        function.arguments().into_iter().map(|record| builder.load(Ty::INDEX, record, 8)).collect();
    let is =
        |predicate| builder.cast(Cast::ZExt, builder.compare(predicate, starts[0], starts[1]), Ty::Int(32));
    builder.finish(Some(builder.binary(Binary::Sub, is(Predicate::SGT), is(Predicate::SLT))));
    function
}
