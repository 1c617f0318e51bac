//! Iterations of a parallel loop that depend on each other. Each runs its inner loop some way behind
//! the iteration before, so that the threads form a wavefront.
//!
//! Every running iteration has a slot in a ring, which says up to where it and all earlier ones are done.
//! Iterations start and end in order, so with fewer threads than slots no two ever need the same one.

use super::Generator;
use crate::llvm::{Builder, Value};
use crate::model::{Binary, Predicate, Ty};

const SLOTS: i128 = 32;
pub const MOST_THREADS: i128 = SLOTS - 1;
/// A cache line.
const SLOT_BYTES: i128 = 64;
const NOT_BEGUN: i128 = i64::MIN as i128;
const FINISHED: i128 = i64::MAX as i128;

/// The slots of one iteration and of the one before it.
#[derive(Clone, Copy)]
pub struct Stage {
    own: Value,
    earlier: Value,
}

fn slot(builder: &Builder, ring: Value, ticket: Value) -> Value {
    let position = builder.binary(Binary::And, ticket, builder.integer(SLOTS - 1, Ty::INDEX));
    builder.offset(ring, builder.binary(Binary::Mul, position, builder.integer(SLOT_BYTES, Ty::INDEX)))
}

/// A ring in which the first iteration has nothing to wait for.
pub fn new_ring(builder: &Builder) -> Value {
    let ring = builder.alloca(Ty::Int(8), (SLOTS * SLOT_BYTES) as u32, SLOT_BYTES as u32, "progress");
    for ticket in -1..SLOTS - 1 {
        let progress = builder.integer(if ticket < 0 { FINISHED } else { NOT_BEGUN }, Ty::INDEX);
        builder.store(progress, slot(builder, ring, builder.integer(ticket, Ty::INDEX)), 8);
    }
    ring
}

impl Generator<'_> {
    /// The whole of the iteration with this number.
    pub(super) fn stage(&mut self, ring: Value, ticket: Value, work: impl FnOnce(&mut Self)) {
        let builder = self.builder;
        let before = builder.binary(Binary::Sub, ticket, builder.integer(1, Ty::INDEX));
        let stage = Stage { own: slot(builder, ring, ticket), earlier: slot(builder, ring, before) };
        self.stage = Some(stage);
        work(self);
        let finished = builder.integer(FINISHED, Ty::INDEX);
        self.wait(stage, finished);
        builder.publish(builder.integer(NOT_BEGUN, Ty::INDEX), stage.earlier);
        builder.publish(finished, stage.own);
    }

    /// One iteration of the inner loop, which covers the values before `end`.
    pub(super) fn in_turn(&mut self, end: Value, lag: usize, work: impl FnOnce(&mut Self)) {
        let (builder, stage) = (self.builder, self.stage.expect("the loop is inside a pipelined one"));
        self.wait(stage, builder.binary(Binary::Add, end, builder.integer(lag as i128, Ty::INDEX)));
        work(self);
        builder.publish(end, stage.own);
    }

    fn wait(&mut self, stage: Stage, needed: Value) {
        let builder = self.builder;
        let [look, idle, ready] =
            ["polytile.look", "polytile.idle", "polytile.ready"].map(|name| builder.new_block(name));
        builder.jump(look);
        builder.enter(look);
        builder.branch_seldom(
            builder.compare(Predicate::SLT, builder.observe(stage.earlier), needed),
            idle,
            ready,
        );
        builder.enter(idle);
        // There may be more threads than cores.
        builder.call_external("sched_yield", Some(Ty::Int(32)), &[]);
        builder.jump(look);
        builder.enter(ready);
    }
}
