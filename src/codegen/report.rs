//! The `report` option: counts how each call of a nest ended, and prints the counts at exit.

use crate::check::Reason;
use crate::llvm::{Builder, Function, Value};
use crate::model::{Predicate, Ty};

const FORMAT: &str =
    "polytile: %s: optimized %lld, too small %lld, overlap %lld, assumption %lld, no memory %lld\n";
const OUTCOMES: i128 = 5;
const STANDARD_ERROR: i128 = 2;

pub struct Counters {
    /// One for each outcome, and one for all.
    counts: Value,
    printer: Function,
}

fn slot(builder: &Builder, counts: Value, index: i128) -> Value {
    builder.offset(counts, builder.integer(8 * index, Ty::INDEX))
}

impl Counters {
    pub fn new(host: &Builder, name: &str) -> Self {
        let (counts, printer) = (
            host.counters("polytile.counts", OUTCOMES as u64 + 1),
            host.declare("polytile.report", None, &[]),
        );
        printer.make_internal();
        let builder = Builder::new(printer);
        builder.enter(builder.new_block("entry"));
        let mut arguments =
            vec![builder.integer(STANDARD_ERROR, Ty::Int(32)), builder.text(FORMAT), builder.text(name)];
        arguments
            .extend((0..OUTCOMES).map(|index| builder.load(Ty::INDEX, slot(&builder, counts, index), 8)));
        builder.call_variadic("dprintf", Some(Ty::Int(32)), &arguments, 2);
        builder.finish(None);
        Self { counts, printer }
    }

    /// `None` counts a run of the new code.
    pub fn count(&self, builder: &Builder, outcome: Option<Reason>) {
        builder.increment(slot(builder, self.counts, outcome.map_or(0, |reason| reason as i128)));
        let is_first = builder.compare(
            Predicate::EQ,
            builder.increment(slot(builder, self.counts, OUTCOMES)),
            builder.zero(Ty::INDEX),
        );
        let (register, after) =
            (builder.new_block("polytile.register"), builder.new_block("polytile.counted"));
        builder.branch(is_first, register, after);
        builder.enter(register);
        builder.call_external("atexit", Some(Ty::Int(32)), &[self.printer.as_value()]);
        builder.jump(after);
        builder.enter(after);
    }
}
