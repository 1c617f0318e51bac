//! Makes the first value of an integer reduction one more of its terms, where that value comes from
//! earlier results. The other terms then need not wait for it.
//!
//! ```text
//! t[j] = t[j-1] + 1;                  t[j] = LEAST;
//! for (k...)                    =>    t[j] = max(t[j], t[j-1] + 1);
//!   t[j] = max(t[j], ...);            for (k...) t[j] = max(t[j], ...);
//! ```

use super::flow::same_iteration;
use crate::isl::Result;
use crate::model::{Access, Binary, Body, Op, OpKind, Operation, Scop, Statement, StmtId, Ty};

fn identity(operation: &Operation, ty: Ty) -> Option<i128> {
    let Ty::Int(bits @ ..=64) = ty else { return None };
    match operation {
        Operation::Intrinsic("smax") => Some(-1 << (bits - 1)),
        Operation::Intrinsic("smin") => Some((1 << (bits - 1)) - 1),
        Operation::Intrinsic("umin") | Operation::Binary(Binary::And) => Some(-1),
        Operation::Intrinsic("umax") | Operation::Binary(Binary::Add | Binary::Or | Binary::Xor) => Some(0),
        _ => None,
    }
}

/// The operator of the reduction that the statement starts, if its value comes from other elements of the array.
fn started_reduction(scop: &Scop, id: StmtId) -> Result<Option<Operation>> {
    let (own, depth) = (&scop[id], scop[id].depth());
    let [store] = &Vec::from_iter(own.body.touches().filter(|touch| touch.writes))[..] else {
        return Ok(None);
    };
    let steps = scop.touches(store.place.array).filter(|(other, touch)| {
        *other > id
            && scop[*other].depth() > depth
            && scop[*other].shared_depth(own) == depth
            && touch.place == store.place
    });
    let reduction = steps
        .filter(|(_, touch)| touch.ty == store.ty)
        .find_map(|(other, touch)| scop.reduction_at(other, touch));
    let loads = Vec::from_iter(
        own.body.touches().filter(|touch| !touch.writes && touch.place.array == store.place.array),
    );
    if reduction.is_none() || store.guarded || loads.is_empty() || own.body.effects().count() > 1 {
        return Ok(None);
    }
    let same_instance = same_iteration(0, depth, depth);
    for load in loads {
        let meets = same_instance.clone().and(scop.collide(*store, depth, load));
        if !own.domain.product(&own.domain).such_that(&meets).is_empty()? {
            return Ok(None);
        }
    }
    Ok(reduction.map(|reduction| reduction.0))
}

pub fn fold_in_last(scop: &mut Scop) -> Result<()> {
    for id in scop.ids().rev() {
        let Some(operation) = started_reduction(scop, id)? else { continue };
        let own = scop[id].clone();
        let store = own.body[own.body.effects().next().expect("a store")].clone();
        let Some(identity) = identity(&operation, store.ty) else { continue };
        let like = |kind, operands| Op { kind, operands, ..store.clone() };

        let mut start = Body::default();
        let least =
            start.push(like(OpKind::Invariant(scop.invariants.integer(identity, store.ty)), Vec::new()));
        start.push(like(store.kind.clone(), vec![least]));

        let mut step = Body::default();
        let term = step.append_value(&own.body, store.operands[0]);
        let place = store.access().expect("a store").place.clone();
        let old = step.push(like(OpKind::Load(Access::to(place)), Vec::new()));
        let new = step.push(like(OpKind::Apply(operation, Default::default()), vec![old, term]));
        step.push(like(store.kind.clone(), vec![new]));
        scop.statements.splice(id.0..=id.0, [start, step].map(|body| Statement { body, ..own.clone() }));
    }
    Ok(())
}
