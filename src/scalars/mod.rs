//! Gives equal computations one model however they were typed, and removes the dependences that
//! exist only because a name is used again. Every step keeps each value that the program can see.

mod coalesce;
mod context;
mod dead;
mod diagonals;
mod elements;
mod expand;
mod extrema;
mod flow;
mod forward;
mod origins;
mod rebase;
mod reload;
mod seeds;
mod snapshots;
mod statements;
mod terms;
mod tuples;
mod unguard;
mod unroll;

pub use extrema::with_extrema_by_column;
pub use origins::with_equal_origins;
pub use snapshots::with_snapshots;
pub use statements::split_statements;
pub use terms::with_terms_apart;
pub use unroll::with_short_loops_unrolled;

use crate::isl::Result;
use crate::model::Scop;
use crate::options::Granularity;

/// The first steps, which leave few statements and scalars.
fn condense(scop: &mut Scop) -> Result<()> {
    context::assume_loops_run(scop)?;
    tuples::dissolve(scop)?;
    statements::merge_neighbours(scop)?;
    unguard::join_stores(scop);
    unguard::load_what_is_touched_anyway(scop)?;
    forward::fold_read_only(scop);
    forward::recompute_operands(scop)?;
    dead::remove_unread(scop);
    coalesce::merge_copies(scop)?;
    dead::remove_dead_instances(scop)?;
    statements::merge_neighbours(scop)
}

pub fn normalize(scop: &mut Scop, granularity: Granularity) -> Result<()> {
    condense(scop)?;
    forward::recompute_operands(scop)?;
    reload::reload_carried(scop)?;
    dead::remove_unread(scop);
    rebase::follow_subscripts(scop)?;
    if diagonals::follow_rows(scop)? {
        rebase::follow_subscripts(scop)?;
    }
    elements::map_accumulators(scop)?;
    dead::remove_unread(scop);
    seeds::fold_in_last(scop)?;
    expand::privatize(scop)?;
    if granularity == Granularity::Store {
        split_statements(scop, true);
    }
    unguard::load_neighbours_early(scop)?;
    statements::make_convex(scop)
}
