//! Statements that are being scheduled together, and the dependences that no outer loop has met yet.

use super::cost::Span;
use crate::algebra::{Cond, Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{Dependence, Hazard, LoopId, Scop, StmtId};
use crate::plan::{Kind, Rows};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// All dependences from one statement to another. It remembers its answers.
pub struct Edge {
    pub source: StmtId,
    pub sink: StmtId,
    pub pairs: Set,
    /// Whether its pairs may run in either order, as long as it is not at once.
    pub is_reduction: bool,
    source_depth: usize,
    minima: RefCell<HashMap<Poly, Option<i128>>>,
    parts: RefCell<HashMap<Cond, Option<Rc<Edge>>>>,
}

impl Edge {
    fn new(
        (source, sink, is_reduction): (StmtId, StmtId, bool),
        source_depth: usize,
        pairs: Set,
    ) -> Rc<Self> {
        Rc::new(Self {
            source,
            sink,
            pairs,
            is_reduction,
            source_depth,
            minima: RefCell::default(),
            parts: RefCell::default(),
        })
    }

    /// The sink's value less the source's.
    pub fn distance(&self, at_source: &Poly, at_sink: &Poly) -> Poly {
        at_sink.shift_iterators(self.source_depth) - at_source
    }

    pub fn along(&self, rows: &Rows) -> Poly {
        self.distance(&rows[&self.source], &rows[&self.sink])
    }

    /// `None` if there is no bound.
    pub fn least(&self, value: &Poly) -> Result<Option<i128>> {
        let linear = value.without_constant();
        let known = if linear.is_zero() { Some(Some(0)) } else { self.minima.borrow().get(&linear).copied() };
        let least = known.map_or_else(|| self.pairs.minimum(&linear), Ok)?;
        self.minima.borrow_mut().insert(linear, least);
        Ok(least.map(|least| least + value.constant_part()))
    }

    pub fn is_zero(&self, distance: &Poly) -> Result<bool> {
        Ok(self.least(distance)? == Some(0) && self.least(&-distance.clone())? == Some(0))
    }

    /// The pairs that satisfy `cond` for some value of its further dimensions, if there are any.
    pub fn such_that(&self, cond: Cond) -> Result<Option<Rc<Edge>>> {
        if let Some(known) = self.parts.borrow().get(&cond) {
            return Ok(known.clone());
        }
        let depth = |var| if let Var::Iter(depth) = var { Some(depth + 1) } else { None };
        let dims = cond.variables().into_iter().filter_map(depth).fold(self.pairs.dims(), usize::max);
        let mut pairs = self.pairs.resize(dims).such_that(&cond);
        if dims > self.pairs.dims() {
            pairs = pairs.resize(self.pairs.dims()).simplify();
        }
        let part = (!pairs.is_empty()?)
            .then(|| Edge::new((self.source, self.sink, self.is_reduction), self.source_depth, pairs));
        self.parts.borrow_mut().insert(cond, part.clone());
        Ok(part)
    }

    /// The pairs in one iteration of a loop with these rows.
    pub fn tied(self: &Rc<Self>, rows: &Rows) -> Result<Option<Rc<Edge>>> {
        let distance = self.along(rows);
        match self.least(&distance)? {
            Some(1..) => Ok(None),
            _ if self.is_zero(&distance)? => Ok(Some(self.clone())),
            _ => self.such_that(Cond::equal(distance, 0)),
        }
    }
}

#[derive(Clone)]
pub struct Group<'a> {
    pub scop: &'a Scop,
    /// Each member, with what the loops around it leave of its domain.
    pub spans: BTreeMap<StmtId, Span>,
    pub edges: Vec<Rc<Edge>>,
    /// How many loops are around the group.
    pub depth: usize,
    /// The rows of the jammed loop around it.
    pub jam: Option<Rc<Rows>>,
    /// The same for the vector loop.
    pub vector: Option<Rc<Rows>>,
    /// The depth and rows of each plain loop around it.
    pub points: Vec<(usize, Rc<Rows>)>,
    /// Whether loops that the source has apart are fused where they can be.
    pub fuses: bool,
    /// In one register tile. A small part of the work does not deserve much code.
    pub most_copies: usize,
}

impl<'a> Group<'a> {
    pub fn whole(scop: &'a Scop, dependences: &[Dependence], spans: BTreeMap<StmtId, Span>) -> Self {
        let mut merged = BTreeMap::<_, Set>::new();
        for dependence in dependences {
            let key = (dependence.source, dependence.sink, dependence.hazard == Hazard::Reduction);
            let pairs = merged.remove(&key);
            merged.insert(key, pairs.map_or(dependence.pairs.clone(), |all| all.union(&dependence.pairs)));
        }
        let edges =
            merged.into_iter().map(|(key, pairs)| Edge::new(key, scop[key.0].depth(), pairs.simplify()));
        Self {
            scop,
            spans,
            edges: edges.collect(),
            depth: 0,
            jam: None,
            vector: None,
            points: Vec::new(),
            fuses: false,
            most_copies: usize::MAX,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = StmtId> + '_ {
        self.spans.keys().copied()
    }

    /// The member with the most instances left, among those that still need a loop.
    pub fn main(&self) -> Option<StmtId> {
        let weight =
            |id: &StmtId| self.spans[id].instances() * (1.0 + self.scop[*id].body.ops.len() as f64 * 1e-3);
        self.members()
            .filter(|id| self.free(*id).next().is_some())
            .max_by(|a, b| weight(a).total_cmp(&weight(b)).then(b.cmp(a)))
    }

    /// The iterators that no loop runs yet.
    pub fn free(&self, id: StmtId) -> impl Iterator<Item = usize> + '_ {
        (0..self.scop[id].depth()).filter(move |depth| self.spans[&id].is_free(*depth))
    }

    /// The source loop of the outermost free iterator.
    pub fn next_loop(&self, id: StmtId) -> Option<LoopId> {
        self.free(id).next().map(|depth| self.scop[id].loops[depth])
    }

    pub fn only(&self, members: &[StmtId]) -> Self {
        let edges =
            self.edges.iter().filter(|edge| members.contains(&edge.source) && members.contains(&edge.sink));
        Self {
            spans: members.iter().map(|id| (*id, self.spans[id].clone())).collect(),
            edges: edges.cloned().collect(),
            jam: self.jam.clone(),
            vector: self.vector.clone(),
            points: self.points.clone(),
            ..*self
        }
    }

    /// The group inside a loop with these rows. A strip is taken to meet no dependence.
    pub fn inside(&self, rows: &Rows, kind: Kind) -> Result<Self> {
        let mut inner = self.clone();
        inner.depth += 1;
        inner.spans.iter_mut().for_each(|(id, span)| span.enter(&rows[id], kind));
        match kind {
            Kind::Point { .. } => {
                inner.points.push((self.depth, Rc::new(rows.clone())));
                inner.edges =
                    self.edges.iter().filter_map(|edge| edge.tied(rows).transpose()).collect::<Result<_>>()?
            }
            Kind::Jam(_) => inner.jam = Some(Rc::new(rows.clone())),
            Kind::Vector { .. } => inner.vector = Some(Rc::new(rows.clone())),
            Kind::Tile(_) => {}
        }
        Ok(inner)
    }

    /// With only the pairs that satisfy their edge's condition.
    pub fn such_that(&self, cond: impl Fn(&Edge) -> Cond) -> Result<Self> {
        let edges = self.edges.iter().filter_map(|edge| edge.such_that(cond(edge)).transpose());
        Ok(Self { edges: edges.collect::<Result<_>>()?, ..self.clone() })
    }

    /// The edges whose order must be kept.
    pub fn strict_edges(&self) -> impl Iterator<Item = &Rc<Edge>> + Clone {
        self.edges.iter().filter(|edge| !edge.is_reduction)
    }

    /// Whether no dependence crosses from one value of the rows to another.
    pub fn is_parallel(&self, rows: &Rows) -> Result<bool> {
        for edge in &self.edges {
            if !edge.is_zero(&edge.along(rows))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// How far a dependence runs backwards along the rows at most, if there is a bound.
    pub fn lag(&self, rows: &Rows) -> Result<Option<usize>> {
        let mut lag = 0;
        for edge in &self.edges {
            let Some(least) = edge.least(&edge.along(rows))? else { return Ok(None) };
            lag = lag.max(-least);
        }
        Ok(lag.try_into().ok())
    }

    /// The strongly connected components, in an order that keeps every edge and is otherwise the source's.
    pub fn components(&self) -> Vec<Vec<StmtId>> {
        let members: Vec<_> = self.members().collect();
        let index = |id: StmtId| members.partition_point(|other| *other < id);
        let mut reaches = vec![vec![false; members.len()]; members.len()];
        self.strict_edges().for_each(|edge| reaches[index(edge.source)][index(edge.sink)] = true);
        for middle in 0..members.len() {
            let onward = reaches[middle].clone();
            for row in reaches.iter_mut().filter(|row| row[middle]) {
                row.iter_mut().zip(&onward).for_each(|(known, more)| *known |= more);
            }
        }
        let (mut left, mut components): (Vec<_>, _) = ((0..members.len()).collect(), Vec::new());
        while let Some(&first) =
            left.iter().find(|a| left.iter().all(|b| !reaches[*b][**a] || reaches[**a][*b]))
        {
            let component = left
                .extract_if(.., |other| *other == first || reaches[first][*other] && reaches[*other][first]);
            components.push(component.map(|position| members[position]).collect());
        }
        components
    }

    /// The components, with neighbours joined wherever `key` gives the same value for all their members.
    pub fn clusters<K: PartialEq>(&self, key: impl Fn(StmtId) -> Option<K>) -> Vec<Vec<StmtId>> {
        let alike = |a: &Vec<StmtId>, b: &Vec<StmtId>| {
            key(a[0]).is_some() && a.iter().chain(b).all(|id| key(*id) == key(a[0]))
        };
        self.components().chunk_by(alike).map(<[_]>::concat).collect()
    }
}
