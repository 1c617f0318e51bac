//! What is known about one function, in stages that are computed on first use. None changes the IR.

use super::driver::Unit;
use crate::detect::{self, Extent, Finding, Graph, Obstacle, Region, Rejection};
use crate::isl;
use crate::lift::{self, Lifted, Request};
use crate::llvm::{Opcode, Value};
use crate::model::{Dependence, Scop, dependences};
use crate::optimize::ISL_OPERATIONS;
use crate::options::Granularity;
use crate::scalars;
use once_cell::unsync::{Lazy, OnceCell};

#[derive(Default)]
pub struct Cache {
    graph: OnceCell<Graph>,
    scops: OnceCell<Vec<Finding<Model>>>,
    nests: OnceCell<Vec<Finding<Lifted>>>,
    pairs: OnceCell<Vec<(Region, Lifted)>>,
}

pub struct Model {
    pub lifted: Lifted,
    dependences: OnceCell<isl::Result<Vec<Dependence>>>,
}

impl Model {
    pub fn scop(&self) -> &Scop {
        self.lifted.scop.context.context().grant(ISL_OPERATIONS);
        &self.lifted.scop
    }

    pub fn dependences(&self) -> &isl::Result<Vec<Dependence>> {
        self.dependences.get_or_init(|| dependences(self.scop()))
    }
}

impl Unit<'_> {
    pub fn graph(&self) -> &Graph {
        self.cache.graph.get_or_init(|| Graph::new(self.function, self.analyses))
    }

    /// The largest regions, whether or not they could gain anything.
    pub fn scops(&self) -> &[Finding<Model>] {
        let attempt = &mut |region: &Region| {
            let request = Request { only_promising: false, with_uses: true, isl_operations: ISL_OPERATIONS };
            let mut lifted = self.lift(region, request)?;
            if self.session.options.statements == Granularity::Store {
                scalars::split_statements(&mut lifted.scop, false);
            }
            Ok(Model { lifted, dependences: OnceCell::new() })
        };
        self.cache.scops.get_or_init(|| detect::find(self.graph(), Extent::Maximal, attempt))
    }

    /// The nests that the optimizer should look at.
    pub fn nests(&self) -> &[Finding<Lifted>] {
        let force = self.session.options.force;
        let is_nested = |block| self.analyses.parent_loop_header(block).is_some();
        if !force && !self.wants_remarks() && !self.function.blocks().any(is_nested) {
            return &[];
        }
        let graph = self.graph();
        let is_tuned = Lazy::new(|| !force && stores_vectors_in_a_loop(graph));
        let attempt = &mut |region: &Region| {
            if !self.selects(region) {
                return Err(Obstacle::Done.into());
            }
            // Even when forced, the loop of a helper is left for the nest that it will be inlined into.
            if region.depth(graph) < 2 && (!force || self.function.is_helper()) {
                return Err(Obstacle::Unprofitable("it is a single loop, which LLVM handles well").into());
            }
            if *is_tuned {
                return Err(Obstacle::Unprofitable(
                    "its function has vector code, and so is taken to be tuned",
                )
                .into());
            }

            self.lift_nest(region)
        };
        self.cache.nests.get_or_init(|| detect::find(graph, Extent::Nest, attempt))
    }

    /// Neighbouring nests of two loops each that pass over the same matrix, as one region.
    pub fn pairs(&self) -> &[(Region, Lifted)] {
        self.cache.pairs.get_or_init(|| {
            let graph = self.graph();
            let nests = Vec::from_iter(self.nests().iter().filter(|nest| nest.region.depth(graph) > 1));
            let is_flat = |nest: &&Finding<Lifted>| nest.outcome.is_ok() && nest.region.depth(graph) == 2;
            let join = |pair: &[&Finding<Lifted>]| {
                let [first, second] = [0, 1].map(|at| &pair[at].region);
                let region = first.up_to(second, graph)?;
                let lifted = self.lift_nest(&region).ok()?;
                let is_alike = self.options(first) == self.options(second);
                (is_alike && lifted.scop.shares_a_matrix_between_nests()).then_some((region, lifted))
            };
            nests.windows(2).filter(|pair| pair.iter().all(is_flat)).filter_map(join).collect()
        })
    }

    fn lift_nest(&self, region: &Region) -> Result<Lifted, Rejection> {
        let graph = self.graph();
        let mut options = region.headers(graph).flat_map(|header| self.analyses.loop_options(graph[header]));
        if options.any(|option| is_pragma(&option)) {
            return Err(Obstacle::Pragma.into());
        }
        // The result then depends on which iterations LLVM puts in vectors.
        let has_two_results = |call: &Value| {
            call.operation().is_some_and(|(operation, _)| operation.is_call() && !operation.is_square_root())
                && self.analyses.has_vector_variant(*call)
        };
        if let Some(call) = region.instructions(graph).find(has_two_results) {
            return Err(Obstacle::VectorLibrary.at(call));
        }
        let only_promising = !self.session.options.force;
        self.lift(region, Request { only_promising, with_uses: false, isl_operations: ISL_OPERATIONS })
    }

    fn lift(&self, region: &Region, request: Request) -> Result<Lifted, Rejection> {
        let graph = self.graph();
        let is_done = |header| self.is_done(graph[header]);
        let encloses_version = region.extent == Extent::Nest
            && !is_done(region.entry())
            && region.instructions(graph).any(detect::is_version_call);
        if region.headers(graph).any(is_done) && !encloses_version {
            return Err(Obstacle::Done.into());
        }
        lift::lift(graph, region, request)
    }
}

/// The vectorizers have not run yet, so such vectors are the programmer's. The scalar loops beside
/// them only handle what is left over.
fn stores_vectors_in_a_loop(graph: &Graph) -> bool {
    let in_loops = graph.all_blocks().filter(|block| graph.level(*block).is_some());
    let stores = in_loops
        .flat_map(|block| graph[block].instructions())
        .filter(|each| each.opcode() == Some(Opcode::LLVMStore));
    stores
        .filter_map(|store| store.operand(0).vector_type())
        .any(|(ty, lanes)| ty.bytes() * lanes as i128 >= 16)
}

/// Whether the user has said how to vectorize, unroll or distribute a loop. `-fno-unroll-loops` marks
/// every loop, so a bare ban on unrolling does not count.
fn is_pragma(option: &str) -> bool {
    let requests = [
        "vectorize.",
        "interleave.",
        "distribute.",
        "unroll.enable",
        "unroll.full",
        "unroll.count",
        "unroll_and_jam.",
    ];
    option
        .strip_prefix("llvm.loop.")
        .is_some_and(|rest| requests.iter().any(|request| rest.starts_with(request)))
}
