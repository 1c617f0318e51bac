//! A plan: every decision about the order in which a SCoP's instances run, as a tree.
//!
//! Each loop has, for each statement inside it, an affine *row*: the instance runs in the iteration
//! that its row evaluates to. Loops are known by their depth in the tree.

use crate::algebra::{Cond, Poly, Var};
use crate::model::{ArrayId, OpId, Scop, StmtId};
use std::collections::BTreeMap;

pub type Rows = BTreeMap<StmtId, Poly>;

#[derive(Clone, Debug)]
pub enum Node {
    /// Runs the statement for all lanes of the jammed and vector loops around it.
    Statement(StmtId),
    Sequence(Vec<Node>),
    Loop(Loop),
    Split(Split),
    Pack(Pack),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub rows: Rows,
    pub kind: Kind,
    /// Whether threads share the iterations.
    pub parallel: bool,
    /// If so, whether they form a pipeline. The body is then a loop, each of whose iterations waits until all
    /// earlier iterations of this one are so many values beyond it.
    pub lag: Option<usize>,
    pub body: Box<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One value of the row in each iteration.
    Point { unroll: usize },
    /// A strip of this many values, which the loops inside go through.
    Tile(usize),
    /// A strip whose values each statement inside runs one after the other.
    Jam(usize),
    /// A strip whose values each statement inside runs at once, as `count` vectors.
    Vector { lanes: usize, count: usize },
}

impl Kind {
    pub const POINT: Kind = Kind::Point { unroll: 1 };

    /// How many values of the row one iteration covers.
    pub fn width(self) -> usize {
        match self {
            Kind::Point { .. } => 1,
            Kind::Tile(width) | Kind::Jam(width) => width,
            Kind::Vector { lanes, count } => lanes * count,
        }
    }

    pub fn has_lanes(self) -> bool {
        matches!(self, Kind::Jam(_) | Kind::Vector { .. })
    }
}

/// Runs first the instances whose row is on one side of the current iteration of an enclosing loop,
/// and then the others.
#[derive(Clone, Debug)]
pub struct Split {
    pub rows: Rows,
    /// Of that loop.
    pub depth: usize,
    pub cut: Cut,
    pub first: Box<Node>,
    pub second: Box<Node>,
}

/// Which values go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Before,
    UpToEnd,
    Within,
}

impl Cut {
    /// For an iteration that covers `width` values from `start` on.
    pub fn takes(self, value: &Poly, start: &Poly, width: usize) -> Cond {
        match self {
            Cut::Before => Cond::lt(value, start),
            Cut::UpToEnd => Cond::lt(value, start + width as i128),
            Cut::Within => Cond::le(start, value).and(Cut::UpToEnd.takes(value, start, width)),
        }
    }
}

/// Computes one operand of a statement for all its instances in `body` first, into a buffer.
#[derive(Clone, Debug)]
pub struct Pack {
    pub statement: StmtId,
    pub value: OpId,
    /// The loops in `body` that the operand depends on, by depth, as the copy nests and runs them.
    pub copy: Vec<(usize, Kind)>,
    pub body: Box<Node>,
}

/// The sizes at which parallel loops get more than one thread.
#[derive(Clone, Debug)]
pub struct WorthThreads {
    /// Even in the first call, which may have to start the OpenMP runtime.
    pub at_once: Cond,
    /// Once the nest has turned out to run often.
    pub when_repeated: Cond,
}

impl WorthThreads {
    pub const ALWAYS: Self = Self { at_once: Cond::TRUE, when_repeated: Cond::TRUE };
}

/// In a loop of constant length with up to this many strips of lanes, the last one is cut to fit.
pub const MOST_FITTED_STRIPS: usize = 8;

/// Each loop has this many variables in generated code; the first is its counter.
pub const VARIABLES_PER_LOOP: usize = 4;

/// The first value of the row in the current iteration of the loop at this depth.
pub fn counter(depth: usize) -> Var {
    Var::Dim(depth * VARIABLES_PER_LOOP)
}

impl Node {
    pub fn repeat(rows: Rows, kind: Kind, body: Node) -> Node {
        Node::Loop(Loop { rows, kind, parallel: false, lag: None, body: body.into() })
    }

    pub fn sequence(mut parts: Vec<Node>) -> Node {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let flatten = |part| if let Node::Sequence(inner) = part { inner } else { vec![part] };
        Node::Sequence(parts.into_iter().flat_map(flatten).collect())
    }

    pub fn children(&self) -> Vec<&Node> {
        match self {
            Node::Statement(_) => Vec::new(),
            Node::Sequence(parts) => parts.iter().collect(),
            Node::Loop(Loop { body, .. }) | Node::Pack(Pack { body, .. }) => vec![body],
            Node::Split(split) => vec![&split.first, &split.second],
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match self {
            Node::Statement(_) => Vec::new(),
            Node::Sequence(parts) => parts.iter_mut().collect(),
            Node::Loop(Loop { body, .. }) | Node::Pack(Pack { body, .. }) => vec![body],
            Node::Split(split) => vec![&mut split.first, &mut split.second],
        }
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self) -> Vec<&Node> {
        let mut found = vec![self];
        found.extend(self.children().into_iter().flat_map(Node::descendants));
        found
    }

    pub fn loops(&self) -> impl Iterator<Item = &Loop> {
        self.descendants()
            .into_iter()
            .filter_map(|node| if let Node::Loop(found) = node { Some(found) } else { None })
    }

    pub fn runs(&self, statement: StmtId) -> bool {
        match self {
            Node::Statement(id) => *id == statement,
            Node::Loop(Loop { rows, .. }) | Node::Split(Split { rows, .. }) => rows.contains_key(&statement),
            _ => self.children().into_iter().any(|child| child.runs(statement)),
        }
    }

    /// The loops around a statement, outermost first, on the last path that leads to it.
    pub fn loops_around(&self, statement: StmtId) -> Vec<&Loop> {
        let child = self.children().into_iter().rfind(|child| child.runs(statement));
        let own = if let Node::Loop(own) = self { Some(own) } else { None };
        own.into_iter().chain(child.into_iter().flat_map(|child| child.loops_around(statement))).collect()
    }

    /// The outermost loops, as far as each element of a temporary is used in only one iteration of
    /// each. Their iterations can share storage. Each comes with the subscript that follows its row.
    pub fn contraction(&self, scop: &Scop, array: ArrayId) -> Vec<(&Loop, usize)> {
        let touches: Vec<_> = scop.touches(array).collect();
        let (mut node, mut found) = (self, Vec::new());
        loop {
            if let Node::Loop(own) = node {
                let follows = |position: &usize| {
                    touches
                        .iter()
                        .all(|(id, touch)| own.rows.get(id) == Some(&touch.place.subscripts[*position]))
                };
                let rank = touches.first().map_or(0, |(_, touch)| touch.place.subscripts.len());
                let Some(position) = (0..rank).find(follows) else { return found };
                found.push((own, position));
            }
            let uses = |child: &&Node| touches.iter().any(|(id, _)| child.runs(*id));
            let users: Vec<_> = node.children().into_iter().filter(uses).collect();
            let [only] = users[..] else { return found };
            node = only;
        }
    }

    /// Each statement whose vectors run along a subscript of the array, with the position of that.
    pub fn vectorized_subscripts(&self, scop: &Scop, array: ArrayId) -> Vec<(StmtId, usize)> {
        let mut found = Vec::new();
        for (id, touch) in scop.touches(array) {
            for own in self.loops_around(id).into_iter().filter(|own| matches!(own.kind, Kind::Vector { .. }))
            {
                let (row, subscripts) =
                    (own.rows[&id].without_constant(), touch.place.subscripts.iter().enumerate());
                let along = subscripts.filter(|(_, subscript)| subscript.without_constant() == row);
                found.extend(along.map(|(position, _)| (id, position)));
            }
        }
        found
    }

    /// The order that the statements have in the source.
    pub fn original(scop: &Scop, members: &[StmtId], depth: usize) -> Node {
        let loop_at = |id: &StmtId| scop[*id].loops.get(depth).copied();
        let part = |group: &[StmtId]| match loop_at(&group[0]) {
            None => Node::Statement(group[0]),
            Some(_) => {
                let rows = group.iter().map(|id| (*id, Poly::iter(depth))).collect();
                Node::repeat(rows, Kind::POINT, Node::original(scop, group, depth + 1))
            }
        };
        Node::sequence(
            members.chunk_by(|a, b| loop_at(a).is_some() && loop_at(a) == loop_at(b)).map(part).collect(),
        )
    }
}
