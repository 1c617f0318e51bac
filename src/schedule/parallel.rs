//! Of the loops that could run in parallel, keeps one on each path: that which a team finishes soonest.

use super::cost::{Model, Spans, inside, most_runs, parts};
use crate::model::Storage;
use crate::plan::{Kind, Loop, Node};

/// The size of team that loops are chosen for.
const THREADS: f64 = 4.0;
/// Starting and joining a team, and moving some data to its caches.
const TEAM_CYCLES: f64 = 10_000.0;
pub const LEAST_CYCLES: f64 = 6.0 * TEAM_CYCLES;

/// Each iteration of a pipelined loop needs this many steps of this length, to overlap and to repay the waiting.
const FEWEST_STEPS: f64 = 5.0;
const LEAST_STEP_CYCLES: f64 = 400.0;
/// A pipeline moves at the pace of its slowest thread.
const STALLS: f64 = 1.1;
/// The further out a loop is, the longer its data stay with one thread.
const OUTER_BONUS: f64 = 1.08;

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
    Chooser { model, force }.keep(plan, &model.spans());
}

fn clear(node: &mut Node) {
    if let Node::Loop(own) = node {
        (own.parallel, own.lag) = (false, None);
    }
    node.children_mut().into_iter().for_each(clear);
}

fn trips(own: &Loop, spans: &Spans) -> f64 {
    spans.iter().map(|(id, span)| span.trips(&own.rows[id], own.kind)).fold(1.0, f64::max)
}

/// The loop's own kind, and narrower tiles that the loops inside still fill.
fn kinds(own: &Loop) -> Vec<Kind> {
    let Kind::Tile(size) = own.kind else { return vec![own.kind] };
    let is_alike = |inner: &&Loop| inner.rows.iter().any(|(id, row)| own.rows[id] == *row);
    let is_filled = |narrow: &usize| {
        *narrow == size
            || *narrow > 0
                && own.lag.is_none()
                && own.body.loops().filter(is_alike).all(|inner| narrow.is_multiple_of(inner.kind.width()))
    };
    [size, size / 2, size / 4].into_iter().filter(is_filled).map(Kind::Tile).collect()
}

struct Chooser<'a> {
    model: &'a Model<'a>,
    force: bool,
}

impl Chooser<'_> {
    /// Returns what share of the node's time is left, if a loop was kept.
    fn keep(&self, node: &mut Node, spans: &Spans) -> Option<f64> {
        if !node.loops().any(|own| own.parallel) {
            return None;
        }
        let Node::Loop(own) = node else { return self.keep_in_parts(node, spans) };
        let here = self.shared(own, spans);
        // The lanes of a strip share their variables, so no team starts inside one.
        let inner = (!own.kind.has_lanes()).then(|| inside(spans, own));
        let further_in = inner.and_then(|inner| self.keep(&mut own.body, &inner));
        match here.filter(|(share, _)| further_in.is_none_or(|other| *share <= other * OUTER_BONUS)) {
            Some((share, kind)) => {
                clear(&mut own.body);
                own.kind = kind;
                Some(share)
            }
            None if further_in.is_some() => {
                (own.parallel, own.lag) = (false, None);
                further_in
            }
            None => {
                clear(node);
                None
            }
        }
    }

    fn keep_in_parts(&self, node: &mut Node, spans: &Spans) -> Option<f64> {
        let timed =
            |(part, spans): (&Node, Spans)| (self.model.cycles(part, &spans) * most_runs(&spans), spans);
        let parts = Vec::from_iter(parts(node, spans).into_iter().map(timed));
        let children = node.children_mut().into_iter().zip(&parts);
        let shares = Vec::from_iter(children.map(|(child, (_, spans))| self.keep(child, spans)));
        let left = shares.iter().zip(&parts).map(|(share, (cycles, _))| share.unwrap_or(1.0) * cycles);
        let whole: f64 = parts.iter().map(|(cycles, _)| cycles).sum();
        shares.iter().any(Option::is_some).then(|| left.sum::<f64>() / whole.max(1.0))
    }

    /// The share that is left if threads take this loop, and the kind of loop that leaves the least.
    fn shared(&self, own: &Loop, spans: &Spans) -> Option<(f64, Kind)> {
        if !own.parallel || own.body.loops().count() == 0 {
            return None;
        }
        let mut alone = None;
        let shares = kinds(own).into_iter().filter_map(|kind| {
            let own = Loop { kind, ..own.clone() };
            let cycles = self.model.cycles(&Node::Loop(own.clone()), spans);
            let alone = *alone.get_or_insert(cycles);
            Some((self.with_a_team(&own, spans, cycles)? / alone.max(1.0), kind))
        });
        shares.reduce(|best, other| if other.0 < 0.97 * best.0 { other } else { best })
    }

    /// How long a team takes for a loop of so many cycles.
    fn with_a_team(&self, own: &Loop, spans: &Spans, cycles: f64) -> Option<f64> {
        let count = trips(own, spans);
        // On average a thread waits half an iteration for the last one.
        let mut rounds = (count / THREADS + 0.5).max(1.0);
        if let (Some(lag), Node::Loop(inner)) = (own.lag, &*own.body) {
            let steps = trips(inner, &inside(spans, own));
            let flows = steps >= FEWEST_STEPS && cycles >= count * steps * LEAST_STEP_CYCLES;
            if inner.body.loops().count() == 0 || !(self.force || flows) {
                return None;
            }
            let delay = (1 + lag.div_ceil(inner.kind.width())) as f64 / steps;
            rounds = STALLS * (rounds + delay * (THREADS - 1.0)).max(1.0 + delay * (count - 1.0));
        }
        (count > 1.0 && (self.force || cycles >= LEAST_CYCLES)).then(|| cycles * rounds / count + TEAM_CYCLES)
    }
}
