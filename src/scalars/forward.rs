//! Computes a cheap operand again where it is used, instead of passing it through a scalar.
//!
//! ```text
//! t = alpha * A[i][k];                    for (j...)
//! for (j...) C[i][j] += t * B[k][j];  =>    C[i][j] += alpha * A[i][k] * B[k][j];
//! ```

use super::flow::{Event, Interval, events, inner_scalars};
use crate::isl::Result;
use crate::model::{Body, Errno, Op, OpId, OpKind, Scop, Storage};

/// An operand with more operations than this is computed once.
const MOST_OPERATIONS: usize = 4;

/// A scalar that is never written is its initial value.
pub fn fold_read_only(scop: &mut Scop) {
    for id in scop.array_ids().collect::<Vec<_>>() {
        let (Storage::Scalar { initial: Some(initial), .. }, false) =
            (scop[id].storage.clone(), scop.is_written(id))
        else {
            continue;
        };
        let ops = scop.statements.iter_mut().flat_map(|statement| &mut statement.body.ops);
        ops.filter(|op| op.access().is_some_and(|access| access.place.array == id))
            .for_each(|op| op.kind = OpKind::Invariant(initial));
    }
}

pub fn recompute_operands(scop: &mut Scop) -> Result<()> {
    for scalar in inner_scalars(scop) {
        for user in scop.ids().collect::<Vec<_>>() {
            let [write] = events(scop, scalar, true)[..] else { break };
            let Some(read) =
                events(scop, scalar, false).into_iter().find(|read| read.0 == user && write.0 < user)
            else {
                continue;
            };
            let source = scop[write.0].body.clone();
            let value = source[write.1].operands[0];
            let is_only_use =
                events(scop, scalar, false).len() == 1 && scop[user].loops == scop[write.0].loops;
            if (is_only_use || is_cheap(&source, value)) && is_unchanged(scop, write, value, read)? {
                // First in the statement, so that none of its own stores comes between.
                let (mut body, old) = (Body::default(), &scop[user].body);
                let copy = body.append_value(&source, value);
                let is_read = |op: &Op| op.access().is_some_and(|access| access.place.array == scalar);
                body.append(old, &vec![true; old.ops.len()], &mut |_, id| is_read(&old[id]).then_some(copy));
                scop.statements[user.0].body = body.slice(body.effects());
            }
        }
    }
    Ok(())
}

fn is_cheap(body: &Body, value: OpId) -> bool {
    let slice = body.slice([value]);
    let operations: Vec<_> = slice.ops.iter().filter_map(Op::operation).collect();
    operations.len() <= MOST_OPERATIONS && !operations.iter().any(|operation| operation.is_slow())
}

/// Whether the value is the same if it is computed at the start of the reading statement.
fn is_unchanged(scop: &Scop, write: Event, value: OpId, read: Event) -> Result<bool> {
    let (source, user) = (&scop[write.0], &scop[read.0]);
    let (depth, needed) = (source.depth(), source.body.needed_by([value]));
    let sets_errno = source.body.iter().any(|(id, op)| needed[id.0] && op.errno() != Errno::Never);
    if sets_errno
        || source.shared_depth(user) < depth
        || !user.domain.resize(depth).is_subset(&source.domain)?
    {
        return Ok(false);
    }
    for load in source.body.touches().filter(|touch| needed[touch.op.0] && scop.is_written(touch.place.array))
    {
        let interval = Interval::within(scop, Event(write.0, load.op), Event(read.0, OpId(0)), depth);
        for store in events(scop, load.place.array, true)
            .into_iter()
            .filter(|store| scop[store.0].shared_depth(source) == depth)
        {
            if !interval
                .around(scop, store, &scop.collide(load, interval.pairs.dims(), store.touch(scop)))
                .is_empty()?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
