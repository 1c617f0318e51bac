//! Loops and branches.

use super::Generator;
use crate::algebra::{Poly, Var};
use crate::llvm::{Block, Value};
use crate::loops::{Case, Code, For};
use crate::model::{Binary, Predicate, Ty};

/// LLVM may unroll a loop that is known to be this short.
const LONGEST_UNROLLED: i128 = 8;

impl Generator<'_> {
    fn enter(&mut self, block: Block) {
        self.builder.enter(block);
        self.values.forget();
    }

    pub(super) fn code(&mut self, code: &Code) {
        match code {
            Code::Block(parts) => parts.iter().for_each(|part| self.code(part)),
            Code::Run(run) => self.run(run),
            Code::For(own) if own.parallel && self.team.is_some() => self.shared_loop(own),
            Code::For(own) => self.repeat(own),
            Code::If { cond, then, otherwise } => {
                let test = self.values.cond(cond);
                self.choose(test, &mut |this| this.code(then), &mut |this| this.code(otherwise));
            }
            Code::Scan { var, first, last, cases } => self.scan(var, first, last, cases),
        }
    }

    fn scan(&mut self, var: &Var, first: &Poly, last: &Poly, cases: &[Case]) {
        let builder = self.builder;
        let (first, last, before) = (self.values.poly(first), self.values.poly(last), builder.block());
        let (head, after) = (builder.new_block("polytile.scan"), builder.new_block("polytile.scanned"));
        builder.branch(builder.compare(Predicate::SLE, first, last), head, after);
        self.enter(head);
        let position = builder.phi(Ty::INDEX, &[(before, first)]);
        self.values.bind(var, position);
        let (latch, mut arrivals) = (builder.new_block("polytile.next"), Vec::new());
        for (index, case) in cases.iter().enumerate() {
            // The last case takes all that the others leave.
            let otherwise = (index + 1 < cases.len()).then(|| builder.new_block("polytile.else"));
            if let Some(otherwise) = otherwise {
                let then = builder.new_block("polytile.case");
                builder.branch(self.values.cond(&case.cond), then, otherwise);
                self.enter(then);
            }
            self.code(&case.code);
            let next = self.values.poly(&case.next);
            arrivals.push((builder.block(), next));
            builder.jump(latch);
            otherwise.into_iter().for_each(|block| self.enter(block));
        }
        self.values.unbind();
        self.enter(latch);
        let next = builder.phi(Ty::INDEX, &arrivals);
        position.add_incoming(latch, next);
        builder.branch(builder.compare(Predicate::SLE, next, last), head, after);
        self.close(latch);
        self.enter(after);
    }

    pub(super) fn choose(
        &mut self,
        test: Value,
        then: &mut dyn FnMut(&mut Self),
        otherwise: &mut dyn FnMut(&mut Self),
    ) {
        let builder = self.builder;
        let [yes, no, after] =
            ["polytile.then", "polytile.else", "polytile.merge"].map(|name| builder.new_block(name));
        builder.branch(test, yes, no);
        self.enter(yes);
        then(self);
        builder.jump(after);
        self.enter(no);
        otherwise(self);
        builder.jump(after);
        self.enter(after);
    }

    fn repeat(&mut self, own: &For) {
        let first = self.values.poly(&own.first);
        let trips = (&own.last - &own.first).as_constant().map(|span| span.div_euclid(own.step) + 1);
        if trips == Some(1) {
            self.values.bind(&own.var, first);
            self.code(&own.body);
            return self.values.unbind();
        }
        let last = self.values.poly(&own.last);
        let latch = self.count(&own.var, first, last, own.step, &mut |this| this.code(&own.body));
        let is_innermost = || own.body.descendants().iter().all(|code| !matches!(code, Code::For(_)));
        if !(own.open || trips.is_some_and(|trips| trips <= LONGEST_UNROLLED) && is_innermost()) {
            self.close(latch);
        }
    }

    /// Keeps LLVM's later passes from changing the loop that ends in `latch`.
    fn close(&self, latch: Block) {
        self.builder.set_loop_options(
            latch,
            &[("llvm.loop.unroll.disable", None), ("llvm.loop.isvectorized", Some(1))],
        );
    }

    /// Returns the loop's latch.
    pub(super) fn count(
        &mut self,
        var: &Var,
        first: Value,
        last: Value,
        step: i128,
        body: &mut dyn FnMut(&mut Self),
    ) -> Block {
        let (builder, before) = (self.builder, self.builder.block());
        let (head, after) = (builder.new_block("polytile.loop"), builder.new_block("polytile.after"));
        builder.branch(builder.compare(Predicate::SLE, first, last), head, after);
        self.enter(head);
        let counter = builder.phi(Ty::INDEX, &[(before, first)]);
        self.values.bind(var, counter);
        body(self);
        self.values.unbind();
        let (next, latch) =
            (builder.binary(Binary::Add, counter, builder.integer(step, Ty::INDEX)), builder.block());
        next.promise_no_signed_wrap();
        counter.add_incoming(latch, next);
        builder.branch(builder.compare(Predicate::SLE, next, last), head, after);
        self.enter(after);
        latch
    }
}
