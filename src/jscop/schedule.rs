//! The order that a file asks for, and whether it is legal.

use super::{Cause, Checked, Imported, counted, dataflow, refuse};
use crate::algebra::{Cond, Poly};
use crate::isl::{self, Set};
use crate::model::{Dependence, Hazard, Scop, StmtId, dependences, lexicographically_less};

const MOST_DIMENSIONS: usize = 32;

/// The time of a statement, which is `old` unless `text` says otherwise.
pub(super) fn read(model: &Imported, id: StmtId, text: &str, old: Vec<Poly>) -> Checked<Vec<Poly>> {
    let exported = model.printer().schedule(id, &old)?;
    let Some(relation) = model.changed_relation(id, text, &exported)? else { return Ok(old) };
    if relation.pairs.dims() - relation.inputs > MOST_DIMENSIONS {
        return refuse(format!("it has more than {}, the limit", counted(MOST_DIMENSIONS, "dimension")));
    }
    model.functions(id, &relation.pairs, "time")
}

/// Installs the times after all accesses have their new places. A failure names the statement that
/// would run too early.
pub(super) fn apply(
    model: &mut Imported,
    original: &Scop,
    mut times: Vec<Vec<Poly>>,
) -> Result<(), (Option<StmtId>, Cause)> {
    let unplaced = |error: isl::Error| (None, error.into());
    let length = times.iter().map(Vec::len).max().unwrap_or(0);
    times.iter_mut().for_each(|time| time.resize(length, Poly::default()));
    if times != original.original_schedule() {
        model.scop.imported_schedule = Some(times);
        if let Some(broken) = violation(&model.scop, true).map_err(unplaced)? {
            if keeps_dataflow(model, original).map_err(unplaced)? {
                return Ok(());
            }
            return Err((Some(broken.sink), describe(model, &broken).map_err(unplaced)?));
        }
    }
    if !model.new_accesses.is_empty() {
        model.warn_of_changed_dataflow(original);
    }
    Ok(())
}

/// A smaller buffer may be right in the new order only, as after fusion. Its dependences in the old
/// order then mean nothing, and what counts is that every value still gets to its readers.
fn keeps_dataflow(model: &Imported, original: &Scop) -> isl::Result<bool> {
    let mut touches = model.scop.statements.iter().flat_map(|statement| statement.body.touches());
    // The comparison knows no order for equal times, nor for two writes that may both be skipped.
    Ok(!model.new_accesses.is_empty()
        && !touches.any(|touch| touch.writes && touch.guarded)
        && violation(&model.scop, false)?.is_none()
        && dataflow::difference(original, &model.scop, &model.names)?.is_none())
}

/// A dependence, cut down to the pairs that run at the same time or, `with_reversed`, the wrong way round.
fn violation(scop: &Scop, with_reversed: bool) -> isl::Result<Option<Dependence>> {
    let times = scop.schedule();
    for dependence in dependences(scop)? {
        if dependence.hazard == Hazard::Reduction && with_reversed {
            continue;
        }
        let (first, shift) = (&times[dependence.source.0], scop[dependence.source].depth());
        let second: Vec<_> =
            times[dependence.sink.0].iter().map(|time| time.shift_iterators(shift)).collect();
        let broken = match with_reversed {
            true => lexicographically_less(&second, first, true),
            false => Cond::all(first.iter().zip(&second).map(|(a, b)| Cond::equal(a, b))),
        };
        let possible: Set = dependence.pairs.intersect(&scop.context.resize(dependence.pairs.dims()));
        let pairs = possible.such_that(&broken);
        if !pairs.is_empty()? {
            return Ok(Some(Dependence { pairs: pairs.simplify(), ..dependence }));
        }
    }
    Ok(None)
}

fn describe(model: &Imported, broken: &Dependence) -> isl::Result<Cause> {
    Ok(Cause(format!(
        "the schedule violates a dependence, {} of {}: {}",
        broken.hazard.words(),
        model.names.array(broken.array),
        model.printer().dependence(broken.source, broken.sink, &broken.pairs)?,
    )))
}
