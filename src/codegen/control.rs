//! Loops and branches.

use super::Generator;
use crate::algebra::{Poly, Var};
use crate::llvm::{Block, Value};
use crate::loops::{Case, Code, For, Pace};
use crate::model::{Binary, Predicate, Ty};

/// LLVM may unroll a loop that is known to be this short.
const LONGEST_UNROLLED: i128 = 8;

fn trips(own: &For) -> Option<i128> {
    (&own.last - &own.first).as_constant().map(|span| span.div_euclid(own.step) + 1)
}

fn is_short(own: &For) -> bool {
    trips(own).is_some_and(|trips| trips <= LONGEST_UNROLLED)
}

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
        let next = builder.opaque(builder.phi(Ty::INDEX, &arrivals));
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
        if trips(own) == Some(1) && own.follows.is_none() {
            let first = self.values.poly(&own.first);
            self.values.bind(&own.var, first);
            self.code(&own.body);
            return self.values.unbind();
        }
        let mut inner = own
            .body
            .descendants()
            .into_iter()
            .filter(|code| matches!(code, Code::For(_) | Code::Scan { .. }));
        let may_change = own.pace == Pace::Open || is_short(own) && inner.clone().next().is_none();
        let is_hot =
            own.pace == Pace::Steady && inner.all(|code| matches!(code, Code::For(own) if is_short(own)));
        let mut ends = [&own.first, &own.last].map(|end| self.values.poly(end));
        if trips(own).is_none()
            && !(own.pace == Pace::Open && !own.first.has_terms() && !own.last.has_terms())
        {
            ends = ends.map(|end| self.builder.opaque(end));
        }
        let outer = self.hot.clone();
        if is_hot && !may_change {
            self.hot = Some(own.var.clone());
        }
        let latch = self.count(&own.var, ends, own.step, may_change || is_hot, &mut |this| {
            let Some(lag) = own.follows else { return this.code(&own.body) };
            let end = this.values.poly(&(Poly::var(own.var.clone()) + own.step));
            this.in_turn(end, lag, |this| this.code(&own.body));
        });
        self.hot = outer;
        if !may_change {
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

    /// Returns the loop's latch. Unless it `is_analysed`, LLVM cannot tell how the counter moves.
    pub(super) fn count(
        &mut self,
        var: &Var,
        [first, last]: [Value; 2],
        step: i128,
        is_analysed: bool,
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
        let next = if is_analysed { next } else { builder.opaque(next) };
        counter.add_incoming(latch, next);
        let goes_on = builder.compare(Predicate::SLE, next, last);
        builder.branch(
            if self.hot.as_ref() == Some(var) { builder.opaque(goes_on) } else { goes_on },
            head,
            after,
        );
        self.enter(after);
        latch
    }
}
