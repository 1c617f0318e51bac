//! Memory dependences: the pairs of instances whose order must be kept.

use super::{ArrayId, Scop, StmtId};
use crate::algebra::Cond;
use crate::isl::{self, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
    /// Two steps of one reduction, which may run in either order but not at once.
    Reduction,
}

#[derive(Clone)]
pub struct Dependence {
    pub source: StmtId,
    pub sink: StmtId,
    pub array: ArrayId,
    pub hazard: Hazard,
    /// The source's iterators, then the sink's. Never empty.
    pub pairs: Set,
}

/// Every pair of instances that touch one element, with at least one writing, in original order.
pub fn dependences(scop: &Scop) -> isl::Result<Vec<Dependence>> {
    let mut found = Vec::new();
    for array in scop.array_ids().filter(|array| scop.is_written(*array)) {
        let users: Vec<_> = scop.ids().filter(|id| scop[*id].body.uses(array)).collect();
        for (&source, &sink) in users.iter().flat_map(|source| users.iter().map(move |sink| (source, sink))) {
            let order = scop.runs_before(source, sink);
            let mut collisions = Vec::<(Hazard, Cond)>::new();
            let on_array = |id: StmtId| -> Vec<_> {
                let touches = scop[id].body.touches().filter(|touch| touch.place.array == array);
                touches.map(|touch| (touch, scop.reduction_at(id, touch))).collect()
            };
            let (firsts, seconds) = (on_array(source), on_array(sink));
            for ((first, reduction), (second, other)) in
                firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b)))
            {
                let commute = reduction.is_some() && reduction == other && first.ty == second.ty;
                let hazard = match (first.writes, second.writes) {
                    (false, false) => continue,
                    _ if commute => Hazard::Reduction,
                    (true, false) => Hazard::ReadAfterWrite,
                    (false, true) => Hazard::WriteAfterRead,
                    (true, true) => Hazard::WriteAfterWrite,
                };
                let collide = scop.collide(*first, scop[source].depth(), *second);
                match collisions.iter_mut().find(|(other, _)| *other == hazard) {
                    Some((_, cond)) => *cond = cond.clone().or(collide),
                    None => collisions.push((hazard, collide)),
                }
            }
            if collisions.is_empty() || order == Cond::FALSE {
                continue;
            }
            let both = scop[source].domain.product(&scop[sink].domain);
            let mut computed = Vec::<(Cond, Option<Set>)>::new();
            for (hazard, collide) in collisions {
                if computed.iter().all(|(cond, _)| *cond != collide) {
                    let pairs = both.such_that(&collide).such_that(&order);
                    computed.push((collide.clone(), (!pairs.is_empty()?).then(|| pairs.simplify())));
                }
                if let Some((_, Some(pairs))) = computed.iter().find(|(cond, _)| *cond == collide) {
                    found.push(Dependence { source, sink, array, hazard, pairs: pairs.clone() });
                }
            }
        }
    }
    Ok(found)
}
