//! Of the loops that could run in parallel, keeps one on each path: the outermost with many iterations.

use super::cost::{Model, Spans};
use crate::model::Storage;
use crate::plan::{Kind, Node};

/// Starting and joining a team takes a few thousand cycles.
pub const LEAST_CYCLES: f64 = 60_000.0;
/// A loop with fewer iterations gives way to one further in.
const MANY_ITERATIONS: f64 = 16.0;

pub fn keep_best_loops(plan: &mut Node, model: &Model, force: bool) {
    let scop = model.scop();
    // errno belongs to a thread.
    let ops = scop.statements.iter().flat_map(|statement| &statement.body.ops);
    if ops
        .filter_map(|op| op.operation())
        .any(|operation| operation.errno() != crate::model::Errno::Never && !operation.is_square_root())
        || scop.arrays.iter().any(|array| array.storage == Storage::Errno)
    {
        return clear(plan);
    }
    keep(plan, model, &model.spans(), force);
}

fn clear(node: &mut Node) {
    if let Node::Loop(own) = node {
        own.parallel = false;
    }
    node.children_mut().into_iter().for_each(clear);
}

/// Returns whether a loop was kept.
fn keep(node: &mut Node, model: &Model, spans: &Spans, force: bool) -> bool {
    let mut spans: Spans =
        spans.iter().filter(|(id, _)| node.runs(**id)).map(|(id, span)| (*id, span.clone())).collect();
    let is_large = matches!(node, Node::Loop(own) if own.parallel)
        && (force || model.cycles(node, &spans) >= LEAST_CYCLES);
    let Node::Loop(own) = node else {
        return node
            .children_mut()
            .into_iter()
            .fold(false, |kept, child| keep(child, model, &spans, force) | kept);
    };
    let trips = spans.iter().map(|(id, span)| span.trips(&own.rows[id], own.kind)).fold(1.0, f64::max);
    spans.iter_mut().for_each(|(id, span)| span.enter(&own.rows[id], own.kind));
    let is_possible = is_large && trips > 1.0 && own.body.loops().count() > 0;
    // The lanes of a strip share their variables, so no team starts inside one.
    let looks_inside =
        !(is_possible && trips >= MANY_ITERATIONS) && matches!(own.kind, Kind::Point { .. } | Kind::Tile(_));
    if looks_inside && keep(&mut own.body, model, &spans, force) {
        own.parallel = false;
        return true;
    }
    clear(&mut own.body);
    own.parallel = is_possible;
    is_possible
}
