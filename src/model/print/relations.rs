//! A model's sets and relations in isl's notation. The printed model and JScop files share them.

use super::Names;
use crate::algebra::{Cond, Poly};
use crate::isl::{Result, Set};
use crate::model::{Access, ArrayId, Body, Hazard, OpId, Place, Scop, StmtId, Ty};

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub scop: &'a Scop,
    pub names: &'a Names,
}

/// A body's loads and stores in the order in which they are listed.
pub fn listed_accesses(body: &Body) -> Vec<(OpId, &Access)> {
    let mut accesses: Vec<_> = body.iter().filter_map(|(id, op)| Some((id, op.access()?))).collect();
    accesses.sort_by_key(|(_, access)| access.rank);
    accesses
}

/// Each point of `instances` followed by each of the `span` elements that start at `subscripts`.
pub fn covered_elements(instances: &Set, subscripts: &[Poly], span: i128) -> Set {
    match subscripts.split_last() {
        Some((first, outer)) if span > 1 => {
            let rows = instances.graph(outer);
            let element = Poly::iter(rows.dims());
            let within = Cond::le(first, &element).and(Cond::lt(element, first + span));
            rows.resize(rows.dims() + 1).such_that(&within)
        }
        _ => instances.graph(subscripts),
    }
}

impl Hazard {
    pub fn words(self) -> &'static str {
        match self {
            Hazard::ReadAfterWrite => "read after write",
            Hazard::WriteAfterRead => "write after read",
            Hazard::WriteAfterWrite => "write after write",
            Hazard::Reduction => "reduction",
        }
    }
}

impl Printer<'_> {
    pub fn context(self) -> Result<String> {
        self.names.notation().set(&self.scop.context, None)
    }

    pub fn domain(self, id: StmtId) -> Result<String> {
        self.instances(id, &self.scop[id].domain)
    }

    pub fn instances(self, id: StmtId, instances: &Set) -> Result<String> {
        self.names.notation().set(instances, Some(self.names.statement(id)))
    }

    pub fn schedule(self, id: StmtId, time: &[Poly]) -> Result<String> {
        self.relation(id, &self.simplified(id, |instances| instances.graph(time)), None)
    }

    /// What an access touches, with a number for each counter that has one value.
    pub fn access(self, id: StmtId, place: &Place, ty: Ty) -> Result<String> {
        let pairs = self.simplified(id, |all| covered_elements(all, &place.subscripts, self.span(place, ty)));
        self.relation(id, &pairs, Some(self.names.array(place.array)))
    }

    /// Not simplified, so that users find the subscripts that they wrote.
    pub fn new_access(self, id: StmtId, place: &Place, ty: Ty) -> Result<String> {
        let anywhere = Set::new(self.scop.context.context(), self.scop[id].depth(), &Cond::TRUE);
        let pairs = covered_elements(&anywhere, &place.subscripts, self.span(place, ty));
        self.relation(id, &pairs.simplify(), Some(self.names.array(place.array)))
    }

    pub fn dependence(self, source: StmtId, sink: StmtId, pairs: &Set) -> Result<String> {
        self.relation(source, pairs, Some(self.names.statement(sink)))
    }

    /// The length of each dimension, or `*` where nothing in the model limits it.
    pub fn sizes(self, id: ArrayId) -> Vec<String> {
        let text = |size: Option<Poly>| size.map_or("*".into(), |size| self.names.poly(&size));
        self.scop[id].sizes().into_iter().map(text).collect()
    }

    fn span(self, place: &Place, ty: Ty) -> i128 {
        self.scop[place.array].span(ty)
    }

    /// Uses the domain's equalities only. Its inequalities would cut one formula into pieces.
    fn simplified(self, id: StmtId, relation_on: impl Fn(&Set) -> Set) -> Set {
        let hull = self.scop[id].domain.affine_hull();
        let pairs = relation_on(&hull);
        pairs.simplify().gist(&hull.resize(pairs.dims())).simplify()
    }

    fn relation(self, from: StmtId, pairs: &Set, to: Option<&str>) -> Result<String> {
        self.names.notation().relation(pairs, self.scop[from].depth(), self.names.statement(from), to)
    }
}
