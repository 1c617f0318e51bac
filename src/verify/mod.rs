//! Checks a plan against the model, with none of the scheduler's reasoning.
//!
//! The argument: take any pair of instances that a dependence orders. Walking down the plan, the two
//! stay together while they may be in the same iteration of every loop so far. Wherever they can
//! part, the source must come first. A strip may start anywhere, so a pair is taken to be in one
//! strip if that is possible at all, and its distance may never be negative. What is still together
//! at a statement must be in different jammed copies, in order. So every pair keeps its order.
//! Two steps of a reduction may change places, but never run at once. In a pipeline, the source must also
//! be no further along the inner loop than the sink waits for.
//!
//! Storage is shared only where that cannot show: a packed operand has no store to it pending, and
//! the iterations that share a temporary have no dependence through it.

#[cfg(test)]
mod tests;

use crate::algebra::{Cond, Poly};
use crate::isl::{self, Set};
use crate::model::{Dependence, Errno, Hazard, Scop, StmtId, Storage};
use crate::plan::{Kind, Loop, Node, Pack, Rows, Split};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("it reverses a dependence from statement {} to statement {}", .0.0, .1.0)]
    Order(StmtId, StmtId),
    #[error("it does not run each instance of statement {} exactly once", .0.0)]
    Coverage(StmtId),
    #[error("it packs an operand of statement {} that is not ready", .0.0)]
    Pack(StmtId),
    #[error("it lets two live values of a temporary share storage")]
    Storage,
    #[error(transparent)]
    Analysis(#[from] isl::Error),
}

type Result<T = ()> = std::result::Result<T, Refusal>;

/// The pairs of a dependence that are still together. The counters of the loops so far follow their
/// iterators. Likewise for the instances of a statement, as a pair of an instance with nothing.
#[derive(Clone)]
struct Together<'a> {
    dependence: &'a Dependence,
    pairs: Set,
}

#[derive(Clone)]
struct Walk<'a> {
    scop: &'a Scop,
    path: Vec<&'a Loop>,
    together: Vec<Together<'a>>,
    /// The instances that must run here, each followed by the counters.
    instances: Vec<(StmtId, Set)>,
}

pub fn verify(scop: &Scop, dependences: &[Dependence], plan: &Node) -> Result {
    let together = dependences
        .iter()
        .map(|dependence| Together { dependence, pairs: dependence.pairs.clone() })
        .collect();
    let instances = scop.ids().map(|id| (id, scop[id].domain.clone())).collect();
    Walk { scop, path: Vec::new(), together, instances }.node(plan)?;
    for array in scop.array_ids().filter(|id| scop[*id].storage == Storage::Temporary) {
        for (own, _) in plan.contraction(scop, array) {
            for dependence in dependences.iter().filter(|dependence| dependence.array == array) {
                let (source, sink) = ends(scop, &own.rows, dependence)?;
                dependence
                    .pairs
                    .implies(&Cond::equal(source, sink))?
                    .then_some(())
                    .ok_or(Refusal::Storage)?;
            }
        }
    }
    Ok(())
}

fn row(rows: &Rows, id: StmtId) -> Result<&Poly> {
    rows.get(&id).ok_or(Refusal::Coverage(id))
}

fn ends(scop: &Scop, rows: &Rows, dependence: &Dependence) -> Result<(Poly, Poly)> {
    Ok((
        row(rows, dependence.source)?.clone(),
        row(rows, dependence.sink)?.shift_iterators(scop[dependence.source].depth()),
    ))
}

impl Together<'_> {
    /// For an order that is wrong. The steps of a reduction have none.
    fn forbid_order(&self, cond: &Cond) -> Result {
        if self.dependence.hazard == Hazard::Reduction {
            return Ok(());
        }
        self.forbid(cond)
    }

    fn forbid(&self, cond: &Cond) -> Result {
        let is_absent = self.pairs.such_that(cond).is_empty()?;
        is_absent.then_some(()).ok_or(Refusal::Order(self.dependence.source, self.dependence.sink))
    }
}

impl<'a> Walk<'a> {
    fn node(mut self, node: &'a Node) -> Result {
        for (id, instances) in std::mem::take(&mut self.instances) {
            match node.runs(id) {
                true => self.instances.push((id, instances)),
                false => instances.is_empty()?.then_some(()).ok_or(Refusal::Coverage(id))?,
            }
        }
        self.together.retain(|each| node.runs(each.dependence.source) && node.runs(each.dependence.sink));
        match node {
            Node::Statement(id) => self.statement(*id),
            Node::Sequence(parts) => self.sequence(parts),
            Node::Loop(own) => self.repeat(own),
            Node::Split(split) => self.split(split),
            Node::Pack(pack) => self.pack(pack),
        }
    }

    fn sequence(self, parts: &'a [Node]) -> Result {
        let position = |id: StmtId| parts.iter().position(|part| part.runs(id));
        if let Some((id, _)) =
            self.instances.iter().find(|(id, _)| parts.iter().filter(|part| part.runs(*id)).count() > 1)
        {
            return Err(Refusal::Coverage(*id));
        }
        for each in self
            .together
            .iter()
            .filter(|each| position(each.dependence.source) > position(each.dependence.sink))
        {
            each.forbid_order(&Cond::TRUE)?;
        }
        parts.iter().try_for_each(|part| {
            let instances = self.instances.iter().filter(|(id, _)| part.runs(*id)).cloned().collect();
            Walk { instances, ..self.clone() }.node(part)
        })
    }

    fn repeat(mut self, own: &'a Loop) -> Result {
        let in_strip = |value: &Poly, dims: usize| {
            Cond::le(Poly::iter(dims), value)
                .and(Cond::lt(value, Poly::iter(dims) + own.kind.width() as i128))
        };
        for each in std::mem::take(&mut self.together) {
            let ((source, sink), dims) = (ends(self.scop, &own.rows, each.dependence)?, each.pairs.dims());
            each.forbid_order(&Cond::lt(&sink, &source))?;
            match (own.lag, &*own.body) {
                (Some(lag), Node::Loop(inner)) if own.parallel => {
                    let (from, to) = ends(self.scop, &inner.rows, each.dependence)?;
                    each.forbid(
                        &Cond::lt(&sink, &source)
                            .or(Cond::lt(&source, &sink).and(Cond::lt(to + lag as i128, from))),
                    )?;
                }
                (None, _) if !own.parallel => {}
                _ => each.forbid(&!Cond::equal(&sink, &source))?,
            }
            let pairs =
                each.pairs.resize(dims + 1).such_that(&in_strip(&source, dims).and(in_strip(&sink, dims)));
            if !pairs.is_empty()? {
                self.together.push(Together { pairs, ..each });
            }
        }
        for (id, instances) in &mut self.instances {
            *instances = instances
                .resize(instances.dims() + 1)
                .such_that(&in_strip(row(&own.rows, *id)?, instances.dims()));
        }
        self.path.push(own);
        self.node(&own.body)
    }

    fn split(self, split: &'a Split) -> Result {
        let width = self.path[split.depth].kind.width();
        for (side, is_first) in [(&split.first, true), (&split.second, false)] {
            let is_here = |value: &Poly, set: &Set| {
                // The last dimensions are the counters.
                let first =
                    split.cut.takes(value, &Poly::iter(set.dims() - self.path.len() + split.depth), width);
                if is_first { first } else { !first }
            };
            let mut walk = self.clone();
            for each in &mut walk.together {
                let (source, sink) = ends(self.scop, &split.rows, each.dependence)?;
                let (source, sink) = (is_here(&source, &each.pairs), is_here(&sink, &each.pairs));
                if is_first {
                    each.forbid_order(&sink.clone().and(!source.clone()))?;
                }
                each.pairs = each.pairs.such_that(&source.and(sink));
            }
            for (id, instances) in &mut walk.instances {
                *instances = instances.such_that(&is_here(row(&split.rows, *id)?, instances));
            }
            walk.node(side)?;
        }
        Ok(())
    }

    fn pack(self, pack: &'a Pack) -> Result {
        let (scop, body, refusal) =
            (self.scop, &self.scop[pack.statement].body, Refusal::Pack(pack.statement));
        let needed = body.needed_by([pack.value]);
        if body.iter().any(|(id, op)| needed[id.0] && (op.is_store() || op.errno() != Errno::Never)) {
            return Err(refusal);
        }
        for load in body.touches().filter(|touch| needed[touch.op.0]) {
            let stores = |id: StmtId| {
                scop[id]
                    .body
                    .touches()
                    .filter(move |touch| touch.writes && touch.place.array == load.place.array)
            };
            if stores(pack.statement).any(|store| store.op < load.op) {
                return Err(refusal);
            }
            for each in self.together.iter().filter(|each| each.dependence.sink == pack.statement) {
                let source = each.dependence.source;
                let hits =
                    Cond::any(stores(source).map(|store| scop.collide(store, scop[source].depth(), load)));
                each.forbid(&hits)
                    .map_err(|found| if let Refusal::Order(..) = found { refusal.clone() } else { found })?;
            }
        }
        self.node(&pack.body)
    }

    fn statement(self, id: StmtId) -> Result {
        let points: Vec<_> = self.path.iter().filter(|own| !matches!(own.kind, Kind::Tile(_))).collect();
        let rows = points.iter().map(|own| row(&own.rows, id).cloned()).collect::<Result<Vec<_>>>()?;
        // The loops must tell the instances apart.
        let (domain, depth) = (&self.scop[id].domain, self.scop[id].depth());
        let same_time = Cond::all(rows.iter().map(|row| Cond::equal(row, row.shift_iterators(depth))));
        let same_instance =
            Cond::all((0..depth).map(|level| Cond::equal(Poly::iter(level), Poly::iter(depth + level))));
        let vectors = points.iter().filter(|own| matches!(own.kind, Kind::Vector { .. })).count();
        if vectors > 1 || !domain.product(domain).such_that(&same_time).implies(&same_instance)? {
            return Err(Refusal::Coverage(id));
        }
        for each in &self.together {
            let jams = points.iter().filter(|own| matches!(own.kind, Kind::Jam(_)));
            let same_copy = jams.map(|own| {
                ends(self.scop, &own.rows, each.dependence).map(|(source, sink)| Cond::equal(source, sink))
            });
            each.forbid(&Cond::all(same_copy.collect::<Result<Vec<_>>>()?))?;
        }
        Ok(())
    }
}
