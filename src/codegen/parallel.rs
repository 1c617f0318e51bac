//! Threads. Each parallel loop is a function that a team of the OpenMP runtime runs; the threads take
//! chunks of its iterations from a shared counter, and each has scratch memory of its own.

use super::{Generator, pipeline};
use crate::algebra::{Poly, Var};
use crate::llvm::{Builder, Function, Value};
use crate::loops::{Code, For, Layout};
use crate::model::{Binary, Cast, Predicate, Ty};

/// How many threads there may be.
const THREADS: Var = Var::Dim(usize::MAX - 1);
const FIRST: Var = Var::Dim(usize::MAX - 2);
const LAST: Var = Var::Dim(usize::MAX - 3);
/// How many iterations others had taken.
const TICKET: Var = Var::Dim(usize::MAX - 4);
const CHUNK: Var = Var::Dim(usize::MAX - 5);

/// A chunk is this part of a thread's share of the iterations that are left. Chunks thus shrink towards
/// the end, and the threads finish together even where iterations differ.
const PARTS_OF_A_SHARE: i128 = 3;
/// A nest of middling size is called this often before it may start the runtime.
const CALLS_ALONE: i128 = 16;
/// The room for each value that a worker is given.
const SLOT_BYTES: i128 = 16;

pub struct Team {
    private: Layout,
    threads: Value,
    /// The threads' heap blocks, one after the other.
    pub scratch: Value,
    pub workers: Vec<Function>,
}

fn slot(builder: &Builder, record: Value, position: usize) -> Value {
    builder.offset(record, builder.integer(SLOT_BYTES * position as i128, Ty::INDEX))
}

fn is_pipelined(own: &For) -> bool {
    own.body.descendants().iter().any(|code| matches!(code, Code::For(inner) if inner.follows.is_some()))
}

impl Generator<'_> {
    /// Returns how many bytes all threads need for themselves.
    pub(super) fn plan_team(&mut self, private: Layout) -> Poly {
        let (builder, program) = (self.builder, &self.definition.program);
        if !program.code.descendants().iter().any(|code| matches!(code, Code::For(own) if own.parallel)) {
            return Poly::default();
        }

        let (worth, count) = (&self.definition.worth_threads, builder.alloca(Ty::Int(32), 1, 4, "threads"));
        let is_repeated = builder.compare(
            Predicate::SGE,
            builder.increment(builder.counters("polytile.calls", 1)),
            builder.integer(CALLS_ALONE, Ty::INDEX),
        );
        let pays = builder.select(
            is_repeated,
            self.values.cond(&worth.when_repeated),
            self.values.cond(&worth.at_once),
        );
        let ask = &mut |this: &mut Self| {
            builder.store(
                this.keeping_errno(|| builder.call_external("omp_get_max_threads", Some(Ty::Int(32)), &[])),
                count,
                4,
            )
        };
        self.choose(pays, ask, &mut |_| builder.store(builder.integer(1, Ty::Int(32)), count, 4));
        let threads = builder.load(Ty::Int(32), count, 4);
        self.values.bind(&THREADS, builder.cast(Cast::SExt, threads, Ty::INDEX));
        let bytes = &private.heap_bytes * Poly::var(THREADS);
        self.team = Some(Team { private, threads, scratch: builder.zero(Ty::Pointer), workers: Vec::new() });
        bytes
    }

    pub(super) fn shared_loop(&mut self, own: &For) {
        let builder = self.builder;
        let (first, last) = (self.values.poly(&own.first), self.values.poly(&own.last));
        self.values.bind(&FIRST, first);
        self.values.bind(&LAST, last);
        let team = self.team.as_ref().expect("a team was planned");
        let [tickets, errors, seats] =
            ["tickets", "domain_errors", "seats"].map(|name| builder.alloca(Ty::INDEX, 1, 64, name));
        [tickets, errors, seats]
            .into_iter()
            .for_each(|counter| builder.store(builder.zero(Ty::INDEX), counter, 8));
        let in_scope = self
            .values
            .known
            .values()
            .chain(self.values.variables.iter().map(|(_, value)| value))
            .chain(self.bases.iter().flatten());
        let ring = is_pipelined(own).then(|| pipeline::new_ring(builder));
        let captured: Vec<_> = [tickets, errors, seats, team.scratch]
            .into_iter()
            .chain(ring)
            .chain(in_scope.copied().filter(|value| !value.is_constant()))
            .collect();
        let record = builder.alloca(Ty::Quad, captured.len() as u32, SLOT_BYTES as u32, "captured");
        captured
            .iter()
            .enumerate()
            .for_each(|(position, value)| builder.store(*value, slot(builder, record, position), 1));
        let worker = self.worker(own, &captured);
        let most = builder
            .integer(if ring.is_some() { pipeline::MOST_THREADS } else { i32::MAX.into() }, Ty::Int(32));
        let threads = builder.select(builder.compare(Predicate::SLE, team.threads, most), team.threads, most);
        let arguments = [worker.as_value(), record, threads, builder.zero(Ty::Int(32))];
        let is_alone = builder.compare(Predicate::EQ, team.threads, builder.integer(1, Ty::Int(32)));
        let share = &mut |this: &mut Self| {
            _ = this.keeping_errno(|| builder.call_external("GOMP_parallel", None, &arguments))
        };
        self.choose(is_alone, &mut |_| _ = builder.call(worker, &[record]), share);
        if let Some(flag) = self.domain_error {
            let happened =
                builder.compare(Predicate::NE, builder.load(Ty::INDEX, errors, 8), builder.zero(Ty::INDEX));
            builder.store(builder.binary(Binary::Or, builder.load(Ty::BOOL, flag, 1), happened), flag, 1);
        }
        self.team.as_mut().expect("a team was planned").workers.push(worker);
        (0..2).for_each(|_| self.values.unbind());
    }

    /// The number of the chunk's first iteration, and the first and last values of its counter.
    fn take_chunk(&mut self, own: &For, tickets: Value) -> (Value, [Value; 2]) {
        let (start, last) = (Poly::var(FIRST) + Poly::var(TICKET) * own.step, Poly::var(LAST));
        let parts = Poly::var(THREADS) * (PARTS_OF_A_SHARE * own.step);
        let chunk =
            if is_pipelined(own) { 1.into() } else { (&last - &start).floor_div(parts).greatest(1.into()) };
        // Another thread may come in between, which only makes the chunk a little too large.
        self.values.bind(&TICKET, self.builder.observe(tickets));
        let chunk = self.values.poly(&chunk);
        self.values.unbind();
        let ticket = self.builder.advance(tickets, chunk);
        self.values.bind(&TICKET, ticket);
        self.values.bind(&CHUNK, chunk);
        let end = (&start + Poly::var(CHUNK) * own.step - 1).least(last);
        (ticket, [&start, &end].map(|end| self.values.poly(end)))
    }

    fn worker(&self, own: &For, captured: &[Value]) -> Function {
        let host = self.builder.function;
        let function = self.builder.declare(&format!("{}.worker", host.name()), None, &[Ty::Pointer]);
        function.copy_code_attributes(host);
        ["nounwind", "noinline"].into_iter().for_each(|name| function.add_attribute(name, ""));
        host.as_value()
            .uses()
            .map(|edge| edge.user())
            .take(1)
            .for_each(|call| function.inherit_subprogram(call));
        let builder = Builder::new(function);
        let mut inner = Generator::new(&builder, self.definition);
        let field = |(position, value): (usize, &Value)| {
            builder.load(value.shape(), slot(&builder, function.arguments()[0], position), 1)
        };
        let copies: Vec<_> = captured.iter().enumerate().map(field).collect();
        let copy = |value: &Value| {
            captured.iter().position(|other| other == value).map_or(*value, |position| copies[position])
        };
        inner.values.known = self.values.known.iter().map(|(id, value)| (*id, copy(value))).collect();
        self.values.variables.iter().for_each(|(var, value)| inner.values.bind(var, copy(value)));
        inner.bases = self.bases.iter().map(|base| base.as_ref().map(copy)).collect();
        let (tickets, errors, seats, scratch) = (copies[0], copies[1], copies[2], copies[3]);

        let private = &self.team.as_ref().expect("a team was planned").private;
        let thread = builder.increment(seats);
        let block = builder
            .offset(scratch, builder.binary(Binary::Mul, thread, inner.values.poly(&private.heap_bytes)));
        inner.place(private, Some(block));
        inner.watch_square_roots();

        let [take, work, done] =
            ["polytile.take", "polytile.work", "polytile.done"].map(|name| builder.new_block(name));
        builder.jump(take);
        builder.enter(take);
        let (ticket, [start, end]) = inner.take_chunk(own, tickets);
        builder.branch(builder.compare(Predicate::SLE, start, end), work, done);
        builder.enter(work);
        let work = |this: &mut Generator| {
            _ = this.count(&own.var, [start, end], own.step, false, &mut |this| this.code(&own.body))
        };
        match is_pipelined(own) {
            true => inner.stage(copies[4], ticket, work),
            false => work(&mut inner),
        }
        builder.jump(take);
        builder.enter(done);
        inner.on_domain_error(|| _ = builder.increment(errors));
        builder.finish(None);
        function
    }
}
