//! Of the loops that could run in parallel, keeps one on each path: the outermost with many iterations.

use super::cost::{parts, Model, Spans};
use crate::model::Storage;
use crate::plan::{Kind, Node};

/// Starting and joining a team takes a few thousand cycles.
pub const LEAST_CYCLES: f64 = 60_000.0;
/// A loop with fewer iterations gives way to one further in.
const MANY_ITERATIONS: f64 = 16.0;

/// Each iteration of a pipelined loop needs this many steps of this length, to overlap and to repay the waiting.
const FEWEST_STEPS: f64 = 5.0;
const LEAST_STEP_CYCLES: f64 = 400.0;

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
        (own.parallel, own.lag) = (false, None);
    }
    node.children_mut().into_iter().for_each(clear);
}

/// Returns whether a loop was kept.
fn keep(node: &mut Node, model: &Model, spans: &Spans, force: bool) -> bool {
    let mut spans = spans.clone();
    let is_marked = matches!(node, Node::Loop(own) if own.parallel);
    let cycles = if is_marked { model.cycles(node, &spans) } else { 0.0 };
    let Node::Loop(own) = node else {
        let parts = Vec::from_iter(parts(node, &spans).into_iter().map(|(_, spans)| spans));
        let children = node.children_mut().into_iter().zip(&parts);
        return children.fold(false, |kept, (child, spans)| keep(child, model, spans, force) | kept);
    };
    let trips = spans.iter().map(|(id, span)| span.trips(&own.rows[id], own.kind)).fold(1.0, f64::max);
    spans.iter_mut().for_each(|(id, span)| span.enter(&own.rows[id], own.kind));
    let flows = match &*own.body {
        Node::Loop(inner) if own.lag.is_some() => {
            let steps =
                spans.iter().map(|(id, span)| span.trips(&inner.rows[id], inner.kind)).fold(1.0, f64::max);
            inner.body.loops().count() > 0
                && (force || steps >= FEWEST_STEPS && cycles >= trips * steps * LEAST_STEP_CYCLES)
        }
        _ => true,
    };
    let is_possible = is_marked
        && (force || cycles >= LEAST_CYCLES)
        && flows
        && trips > 1.0
        && own.body.loops().count() > 0;
    // The lanes of a strip share their variables, so no team starts inside one.
    let looks_inside = !(is_possible && (trips >= MANY_ITERATIONS || own.lag.is_some() && !force))
        && matches!(own.kind, Kind::Point { .. } | Kind::Tile(_));
    if looks_inside && keep(&mut own.body, model, &spans, force) {
        (own.parallel, own.lag) = (false, None);
        return true;
    }
    clear(&mut own.body);
    (own.parallel, own.lag) = (is_possible, own.lag.filter(|_| is_possible));
    is_possible
}
