//! Rewrites a plan's statements in terms of its loops' variables.

use super::facts::{Facts, as_set};
use super::storage::{self, Axis};
use super::{Error, Result};
use crate::algebra::{Cond, Poly, Var};
use crate::model::{Access, Array, ArrayId, Body, Op, OpKind, Place, Scop, StmtId, Storage};
use crate::plan::{Kind, Loop, Node, Pack, VARIABLES_PER_LOOP, counter};
use std::collections::BTreeMap;

/// A statement, or the part of one on one side of a split.
pub struct Piece {
    /// Without the limits of jammed and vector strips.
    pub domain: Cond,
    pub body: Body,
    /// By depth, for each loop around it.
    pub rows: BTreeMap<usize, Poly>,
    /// If it only packs an operand, the depth outside which the loops run for other pieces.
    pub packs_at: Option<usize>,
}

pub enum Tree {
    Piece(Piece),
    Sequence(Vec<Tree>),
    Loop(Level),
}

pub struct Level {
    pub depth: usize,
    pub kind: Kind,
    pub parallel: bool,
    pub follows: Option<usize>,
    /// Strips must start a whole number of widths from here, because a buffer is laid out so.
    pub anchor: Option<Poly>,
    pub body: Box<Tree>,
}

impl Tree {
    pub fn pieces(&self) -> Vec<&Piece> {
        match self {
            Tree::Piece(piece) => vec![piece],
            Tree::Sequence(parts) => parts.iter().flat_map(Tree::pieces).collect(),
            Tree::Loop(level) => level.body.pieces(),
        }
    }

    pub fn has_loop(&self) -> bool {
        match self {
            Tree::Piece(_) => false,
            Tree::Sequence(parts) => parts.iter().any(Tree::has_loop),
            Tree::Loop(_) => true,
        }
    }
}

/// What a loop's variables after the counter stand for.
#[derive(Clone, Copy)]
pub enum Role {
    /// The row's value in one lane.
    Point = 1,
    /// The first lane of one vector of the strip.
    Narrow,
    /// Where a scan of the loop has got to.
    Start,
}

pub fn variable(depth: usize, role: Role) -> Var {
    Var::Dim(depth * VARIABLES_PER_LOOP + role as usize)
}

/// The variable that has the row's value for one instance.
pub fn point(depth: usize, kind: Kind) -> Var {
    if kind.has_lanes() { variable(depth, Role::Point) } else { counter(depth) }
}

pub fn within(value: &Poly, first: &Poly, width: usize) -> Cond {
    Cond::le(first, value).and(Cond::lt(value, first + width as i128))
}

/// Also returns the arrays, and those of them that each iteration of a parallel loop uses anew.
pub fn place(scop: &Scop, plan: &Node) -> Result<(Tree, Vec<Array>, Vec<ArrayId>)> {
    let mut arrays = scop.arrays.clone();
    let (mut origins, mut reused) = (BTreeMap::new(), Vec::new());
    for id in scop.array_ids().filter(|id| scop[*id].storage == Storage::Temporary) {
        let axes = storage::temporary_axes(scop, plan, id)?;
        storage::lay_out(&mut arrays[id.0], &axes, &storage::temporary_order(scop, plan, id));
        origins.insert(id, axes);
        reused.extend(plan.contraction(scop, id).iter().any(|(own, _)| own.parallel).then_some(id));
    }
    let mut placer = Placer {
        scop,
        facts: Facts::new(scop),
        arrays,
        reused,
        origins,
        path: Vec::new(),
        parts: Vec::new(),
        packs: Vec::new(),
    };
    let tree = placer.node(plan)?;
    Ok((tree, placer.arrays, placer.reused))
}

struct Placer<'a> {
    scop: &'a Scop,
    facts: Facts,
    arrays: Vec<Array>,
    reused: Vec<ArrayId>,
    origins: BTreeMap<ArrayId, Vec<Axis>>,
    path: Vec<&'a Loop>,
    /// What the enclosing splits ask of each statement.
    parts: Vec<(StmtId, Cond)>,
    packs: Vec<Packed<'a>>,
}

struct Packed<'a> {
    pack: &'a Pack,
    place: Place,
    anchor: Option<(usize, Poly)>,
}

impl<'a> Placer<'a> {
    fn node(&mut self, node: &'a Node) -> Result<Tree> {
        Ok(match node {
            Node::Statement(id) => {
                let mut piece = self.piece(*id, &self.path)?;
                piece.body = piece.body.rewrite(&mut |body, op| {
                    let packed = self.packs.iter().find(|p| (p.pack.statement, p.pack.value) == (*id, op))?;
                    let load = OpKind::Load(Access::to(packed.place.clone()));
                    Some(body.push(Op {
                        kind: load,
                        operands: Vec::new(),
                        ..self.scop[*id].body[op].clone()
                    }))
                });
                Tree::Piece(piece)
            }
            Node::Sequence(parts) => {
                Tree::Sequence(parts.iter().map(|part| self.node(part)).collect::<Result<_>>()?)
            }
            Node::Loop(own) => {
                let depth = self.path.len();
                self.path.push(own);
                let body = self.node(&own.body)?.into();
                self.path.pop();
                let anchors =
                    self.packs.iter().filter(|packed| own.rows.contains_key(&packed.pack.statement));
                let anchors: Vec<_> =
                    anchors.filter_map(|p| p.anchor.as_ref().filter(|(at, _)| *at == depth)).collect();
                if anchors.iter().any(|anchor| *anchor != anchors[0]) {
                    return Err(Error::Bounds);
                }
                let anchor = anchors.first().map(|(_, start)| start.clone());
                let follows = self.path.last().and_then(|outer| outer.lag);
                Tree::Loop(Level { depth, kind: own.kind, parallel: own.parallel, follows, anchor, body })
            }
            Node::Split(split) => {
                let mut sides = Vec::new();
                for (side, is_first) in [(&split.first, true), (&split.second, false)] {
                    let mark = self.parts.len();
                    for (id, row) in &split.rows {
                        let first = split.cut.takes(
                            row,
                            &Poly::var(counter(split.depth)),
                            self.path[split.depth].kind.width(),
                        );
                        self.parts.push((*id, if is_first { first } else { !first }));
                    }
                    sides.push(self.node(side)?);
                    self.parts.truncate(mark);
                }
                Tree::Sequence(sides)
            }
            Node::Pack(pack) => {
                let copy = self.pack(pack)?;
                let body = self.node(&pack.body)?;
                self.packs.pop();
                Tree::Sequence(vec![copy, body])
            }
        })
    }

    fn piece(&self, id: StmtId, path: &[&Loop]) -> Result<Piece> {
        let statement = &self.scop[id];
        let points = path.iter().enumerate().filter(|(_, own)| !matches!(own.kind, Kind::Tile(_)));
        let equations =
            points.map(|(depth, own)| &own.rows[&id] - Poly::var(point(depth, own.kind))).collect();
        let (iterators, left_over) = solve(equations, statement.depth()).ok_or(Error::Bounds)?;
        let parts = self.parts.iter().filter(|(other, _)| *other == id).map(|(_, cond)| cond.clone());
        let mut domain = statement.domain.to_cond()?;
        if !domain.conjuncts().iter().all(|part| matches!(part, Cond::AtLeastZero(poly) if !poly.has_terms()))
        {
            domain = statement.domain.hull().to_cond()?.and(domain);
        }
        let mut conds = vec![Cond::all(parts).and(domain).map(&mut |poly| poly.at(&iterators))];
        conds.extend(left_over.into_iter().map(|poly| Cond::equal(poly, 0)));
        let mut rows = BTreeMap::new();
        for (depth, own) in path.iter().enumerate() {
            let row = match own.kind {
                Kind::Tile(size) => {
                    // Even a fixed row bounds the loop that runs it, which then never scans outside the tile.
                    let runs_it = |inner: &&Loop| {
                        inner.kind == Kind::POINT
                            && inner.rows.iter().all(|(other, row)| own.rows[other] == *row)
                    };
                    let row = match path[depth..].iter().position(runs_it) {
                        Some(inner) => Poly::var(counter(depth + inner)),
                        None => own.rows[&id].at(&iterators),
                    };
                    conds.push(within(&row, &Poly::var(counter(depth)), size));
                    row
                }
                kind => Poly::var(point(depth, kind)),
            };
            rows.insert(depth, row);
        }
        let mut body = statement.body.map_polys(&mut |poly| poly.at(&iterators));
        for access in body.ops.iter_mut().filter_map(Op::access_mut) {
            for (subscript, axis) in access
                .place
                .subscripts
                .iter_mut()
                .zip(self.origins.get(&access.place.array).into_iter().flatten())
            {
                *subscript =
                    if axis.extent == 1.into() { Poly::default() } else { &*subscript - &axis.start };
            }
        }
        Ok(Piece {
            domain: self.facts.without_impossible_cases(&Cond::all(conds))?,
            body,
            rows,
            packs_at: None,
        })
    }

    /// Makes the buffer and the loops that fill it.
    fn pack(&mut self, pack: &'a Pack) -> Result<Tree> {
        let outside = self.path.len();
        let path: Vec<_> = self.path.iter().copied().chain(pack.body.loops_around(pack.statement)).collect();
        let consumer = self.piece(pack.statement, &path)?;
        let mut body = Body::default();
        let value = body.append_value(&consumer.body, pack.value);
        let buffer = storage::buffer(self.scop, pack, &path, outside, &body)?;
        let mut array = Array::temporary("packed".into(), body[value].ty);
        storage::lay_out(&mut array, &buffer.axes, &Vec::from_iter(0..buffer.axes.len()));
        buffer.adjust(&mut array);
        let place = Place { array: ArrayId(self.arrays.len()), subscripts: buffer.subscripts };
        self.arrays.push(array);
        self.reused.extend(self.path.iter().any(|own| own.parallel).then_some(place.array));
        let store = Op::new(OpKind::Store(Access::to(place.clone())), body[value].ty, vec![value]);
        body.push(Op { source: body[value].source, ..store });

        // The copy's own variables may differ from the consumer's, where it vectorizes another loop.
        let renamed = |var: &Var| {
            let (depth, kind) =
                pack.copy.iter().find(|(depth, _)| point(*depth, path[*depth].kind) == *var)?;
            Some(Poly::var(point(*depth, *kind)))
        };
        let depths = || (0..outside).chain(pack.copy.iter().map(|(depth, _)| *depth));
        let mut kept: Vec<_> = (0..outside).map(counter).collect();
        kept.extend(
            depths()
                .map(|depth| point(depth, path[depth].kind))
                .filter(|var| !(0..outside).any(|d| counter(d) == *var)),
        );
        let needed =
            as_set(self.scop.context.context(), &consumer.domain, &kept).resize(kept.len()).simplify();
        let kept: Vec<_> = kept.into_iter().map(Poly::var).collect();
        let domain = needed
            .hull()
            .to_cond()?
            .and(needed.to_cond()?)
            .map(&mut |poly| poly.at(&kept).substitute(&renamed));
        let rows = depths().map(|depth| (depth, consumer.rows[&depth].substitute(&renamed))).collect();
        let mut tree = Tree::Piece(Piece {
            domain,
            body: body.map_polys(&mut |poly| poly.substitute(&renamed)),
            rows,
            packs_at: Some(outside),
        });
        for &(depth, kind) in pack.copy.iter().rev() {
            let anchor = buffer.anchor.clone().filter(|(at, _)| *at == depth).map(|(_, start)| start);
            // The team that will read the buffer also fills it.
            let parallel = pack.copy.len() > 1
                && depth == pack.copy[0].0
                && path[outside..].iter().any(|own| own.parallel);
            tree = Tree::Loop(Level { depth, kind, parallel, follows: None, anchor, body: tree.into() });
        }
        self.packs.push(Packed { pack, place, anchor: buffer.anchor });
        Ok(tree)
    }
}

/// Solves `equations = 0` for the iterators, from the first equations that determine them with a
/// coefficient of one. Also returns the equations that are left over.
fn solve(mut equations: Vec<Poly>, depth: usize) -> Option<(Vec<Poly>, Vec<Poly>)> {
    let mut iterators: Vec<_> = (0..depth).map(Poly::iter).collect();
    for _ in 0..depth {
        let pivot = |(position, equation): (usize, &Poly)| {
            let unknown = (0..depth).rev().map(Var::Iter).find(|var| equation.coefficient(var).abs() == 1)?;
            Some((position, unknown))
        };
        let (position, unknown) = equations.iter().enumerate().find_map(pivot)?;
        let equation = equations.remove(position);
        let value = Poly::var(unknown.clone()) - &equation * equation.coefficient(&unknown);
        equations.iter_mut().chain(&mut iterators).for_each(|poly| *poly = poly.replace(&unknown, &value));
    }
    Some((iterators, equations))
}
