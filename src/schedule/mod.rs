//! Chooses a plan: tries a few transformations at each level of a nest, and keeps the cheapest.
//!
//! `search` lists the transformations, each in a file of its own. They ask `group` and `rows` what
//! the dependences allow, and `cost` what a plan would take. None knows any particular computation.

mod blocks;
mod cost;
mod distribute;
mod fuse;
mod group;
mod lanes;
mod pack;
mod panels;
mod parallel;
mod pivot;
mod rotation;
mod rows;
mod search;
mod sizes;
mod threshold;
mod time_tiles;

use crate::algebra::{Cond, Poly, Var};
use crate::isl;
use crate::loops::temporary_order;
use crate::model::{Dependence, Scop, Statement, Storage};
use crate::options::Options;
use crate::plan::WorthThreads;
use crate::plan::{Kind, Loop, Node};
use crate::target::Target;

pub struct Choice {
    pub plan: Node,
    /// How many times faster it is predicted to be, at the assumed sizes.
    pub gain: f64,
    pub cycles: f64,
    /// The sizes at which it is predicted to be faster at all.
    pub worthwhile: Cond,
    /// The sizes at which its parallel loops are worth threads.
    pub worth_threads: WorthThreads,
}

/// The least predicted gain that is taken for real. Predictions are often a fifth off.
const LEAST_GAIN: f64 = 1.35;
/// The same inside a tile that the programmer made, where the data are in the cache and the loops short.
const LEAST_GAIN_IN_A_BLOCK: f64 = 5.0;
/// A plan that gains little where it waits for memory is still taken if it gains much on smaller arrays.
const LEAST_GAIN_FROM_MEMORY: f64 = 1.1;
const LEAST_GAIN_IN_CACHE: f64 = 2.2;

/// Turns down, without isl, a nest that only streams through its arrays.
pub fn screen(scop: &Scop) -> Result<(), &'static str> {
    let has_scope = |statement: &Statement| {
        let (inner, touches) = (Var::Iter(statement.depth() - 1), Vec::from_iter(statement.body.touches()));
        touches.iter().any(|touch| {
            let subscripts = &touch.place.subscripts;
            let is_reused =
                (0..statement.depth()).any(|depth| !subscripts.iter().any(|s| s.contains(&Var::Iter(depth))));
            let stride = scop[touch.place.array].offset(subscripts).slope(&inner);
            let has_neighbour = touches
                .iter()
                .any(|other| other.place.array == touch.place.array && other.place != touch.place);
            is_reused && (touch.writes || !subscripts.is_empty())
                || has_neighbour
                || !subscripts.is_empty() && stride != Some(Poly::constant(touch.ty.bytes()))
        })
    };
    let mut nested = scop.statements.iter().filter(|statement| statement.depth() > 1);
    nested.any(has_scope).then_some(()).ok_or("it already streams through its arrays in order")
}

/// `None` if the original order is good enough. `baseline` has the fewest cycles that any variant of the
/// model has predicted for the original so far.
pub fn choose(
    scop: &Scop,
    dependences: &[Dependence],
    target: Target,
    options: &Options,
    baseline: &mut f64,
) -> isl::Result<Option<Choice>> {
    let members: Vec<_> = scop.ids().collect();
    let original = Node::original(scop, &members, 0);
    if members.is_empty() || scop.statements.iter().any(|statement| statement.depth() > cost::MAX_ITERATORS) {
        return Ok(options.force.then_some(Choice {
            plan: original,
            gain: 1.0,
            cycles: f64::INFINITY,
            worthwhile: Cond::TRUE,
            worth_threads: WorthThreads::ALWAYS,
        }));
    }
    let sizes = sizes::Sizes::new(scop, options.force)?;
    let mut profiles = scop
        .ids()
        .map(|id| cost::Profile::new(scop, id, dependences, target))
        .collect::<isl::Result<Vec<_>>>()?;
    let may_allocate = !options.no_heap;
    let search = |profiles: &[cost::Profile]| -> isl::Result<Option<Node>> {
        let model = cost::Model::new(
            cost::Machine { scop, profiles, target, may_allocate },
            &sizes,
            &sizes.assumed(),
        );
        let root = group::Group::whole(scop, dependences, model.spans());
        let search = search::Search::new(&model, options.parallel);
        let plan = search.best(&root)?.map_or(original.clone(), |best| best.node);
        let pays =
            options.force || !scop.shares_a_matrix_between_nests() || fuse::pays(&search, &root, &plan)?;
        Ok(pays.then_some(plan))
    };
    let mut plan = search(&profiles)?;
    if plan.as_ref().is_some_and(|plan| settle_layouts(scop, plan, &mut profiles)) {
        plan = search(&profiles)?;
    }
    let Some(mut plan) = plan else { return Ok(None) };
    let machine = cost::Machine { scop, profiles: &profiles, target, may_allocate };
    let model = cost::Model::new(machine, &sizes, &sizes.assumed());
    parallel::keep_best_loops(&mut plan, &model, options.force);
    let cycles = model.cycles(&plan, &model.spans());
    log::debug!("{cycles:.3e} cycles for the chosen {}", crate::loops::print::outline(&plan));
    let before = model.as_compiled(&original);
    *baseline = baseline.min(before);
    let discount = *baseline / before;
    let judge = threshold::Judge { machine, sizes: &sizes, original: &original, discount, plan: &plan };
    let (gain, has_threads) = (judge.gain(&sizes.assumed()), plan.loops().any(|own| own.parallel));
    let (mut worthwhile, mut worth_threads) = (Cond::TRUE, WorthThreads::ALWAYS);
    if !options.force {
        if has_threads {
            worth_threads = judge.worth_threads();
        }
        let smaller = sizes.in_cache();
        let in_cache = threshold::Judge { sizes: &smaller, ..judge };
        let is_bound_by_memory = || {
            !sizes.is_one_block
                && gain >= LEAST_GAIN_FROM_MEMORY
                && in_cache.gain(&smaller.assumed()) >= LEAST_GAIN_IN_CACHE
        };
        worthwhile = match gain >= if sizes.is_one_block { LEAST_GAIN_IN_A_BLOCK } else { LEAST_GAIN } {
            true => judge.worthwhile(),
            false if is_bound_by_memory() => in_cache.worthwhile(),
            false if has_threads && gain >= 0.9 && worth_threads.at_once != Cond::FALSE => {
                worth_threads.at_once.clone()
            }
            false => return Ok(None),
        };
    }
    if let Some(size) = options.tile_size {
        resize_tiles(&mut plan, size as usize);
    }
    Ok(Some(Choice { plan, gain, cycles, worthwhile, worth_threads }))
}

/// Where the plan's vectors run through a temporary in two directions, only one of them is adjacent in
/// memory. Tells the profiles which, and returns whether there was such a temporary.
fn settle_layouts(scop: &Scop, plan: &Node, profiles: &mut [cost::Profile]) -> bool {
    let mut is_changed = false;
    for array in scop.array_ids().filter(|array| scop[*array].storage == Storage::Temporary) {
        let Some(fastest) = temporary_order(scop, plan, array).pop() else { continue };
        if plan.vectorized_subscripts(scop, array).iter().any(|(_, position)| *position != fastest) {
            profiles.iter_mut().for_each(|profile| profile.lay_out(array, fastest));
            is_changed = true;
        }
    }
    is_changed
}

fn resize_tiles(node: &mut Node, size: usize) {
    if let Node::Loop(own @ Loop { kind: Kind::Tile(_), .. }) = node {
        own.kind = Kind::Tile(size);
    }
    node.children_mut().into_iter().for_each(|child| resize_tiles(child, size));
}
