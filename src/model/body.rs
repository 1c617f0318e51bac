//! What one instance of a statement does: a straight list of typed operations.
//!
//! Data-dependent branches appear as guards. Where its guard is false an operation touches no
//! memory, cannot trap and leaves `errno` alone; its value is then arbitrary.

use super::{ArrayId, Errno, FastMath, InvariantId, Operation, Ty};
use crate::algebra::{Poly, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpId(pub usize);

/// An array element, in terms of the statement's iterators.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub array: ArrayId,
    pub subscripts: Vec<Poly>,
}

impl Place {
    pub fn scalar(array: ArrayId) -> Self {
        Self { array, subscripts: Vec::new() }
    }

    /// Whether each value of `var` is sure to give another element.
    pub fn differs_along(&self, var: &Var) -> bool {
        self.subscripts.iter().any(|subscript| subscript.slope(var).is_some_and(|slope| !slope.is_zero()))
    }

    pub fn map(&self, change: impl FnMut(&Poly) -> Poly) -> Self {
        Self { array: self.array, subscripts: self.subscripts.iter().map(change).collect() }
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    /// The latest place: the one that generated code uses.
    pub place: Place,
    /// The place as lifted, if the access has been redirected since.
    pub original: Option<Place>,
    pub align: u32,
    /// Accesses are listed in this order, which is that of the instructions that cause them.
    pub rank: (usize, usize),
}

impl Access {
    pub fn to(place: Place) -> Self {
        Self { place, original: None, align: 1, rank: (0, 0) }
    }

    pub fn redirect(&mut self, place: Place) {
        let old = std::mem::replace(&mut self.place, place);
        self.original.get_or_insert(old);
        self.align = 1;
    }
}

/// Origin and order do not change what an access does.
impl PartialEq for Access {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum OpKind {
    Invariant(InvariantId),
    /// The polynomial, truncated to the type.
    Index(Poly),
    Apply(Operation, FastMath),
    Load(Access),
    /// Stores the one operand; the operation's type is that operand's.
    Store(Access),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceLine {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: OpKind,
    pub ty: Ty,
    pub operands: Vec<OpId>,
    pub guard: Option<OpId>,
    pub source: SourceLine,
}

impl Op {
    pub fn new(kind: OpKind, ty: Ty, operands: Vec<OpId>) -> Self {
        Self { kind, ty, operands, guard: None, source: SourceLine::default() }
    }

    pub fn access(&self) -> Option<&Access> {
        match &self.kind {
            OpKind::Load(access) | OpKind::Store(access) => Some(access),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match &mut self.kind {
            OpKind::Load(access) | OpKind::Store(access) => Some(access),
            _ => None,
        }
    }

    pub fn operation(&self) -> Option<&Operation> {
        match &self.kind {
            OpKind::Apply(operation, _) => Some(operation),
            _ => None,
        }
    }

    pub fn is_store(&self) -> bool {
        matches!(self.kind, OpKind::Store(_))
    }

    pub fn errno(&self) -> Errno {
        self.operation().map_or(Errno::Never, Operation::errno)
    }

    pub fn has_effect(&self) -> bool {
        self.is_store() || self.errno() != Errno::Never
    }

    /// The operands and the guard.
    pub fn inputs(&self) -> impl Iterator<Item = OpId> + '_ {
        self.operands.iter().copied().chain(self.guard)
    }

    /// The polynomials in the operation itself.
    pub fn polys(&self) -> &[Poly] {
        match &self.kind {
            OpKind::Index(poly) => std::slice::from_ref(poly),
            _ => self.access().map_or(&[], |access| &access.place.subscripts),
        }
    }

    pub fn does_the_same_as(&self, other: &Op) -> bool {
        (&self.kind, self.ty, &self.operands, self.guard)
            == (&other.kind, other.ty, &other.operands, other.guard)
    }
}

/// A load or a store, as analyses want to see it.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub op: OpId,
    pub place: &'a Place,
    pub ty: Ty,
    pub writes: bool,
    pub guarded: bool,
}

/// Operands come before their users, and memory operations happen in order.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub ops: Vec<Op>,
}

impl std::ops::Index<OpId> for Body {
    type Output = Op;
    fn index(&self, id: OpId) -> &Op {
        &self.ops[id.0]
    }
}

impl Body {
    /// `to = from`
    pub fn copy(from: Place, to: Place, ty: Ty) -> Self {
        let load = Op::new(OpKind::Load(Access::to(from)), ty, Vec::new());
        Self { ops: vec![load, Op::new(OpKind::Store(Access::to(to)), ty, vec![OpId(0)])] }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (OpId, &Op)> {
        self.ops.iter().enumerate().map(|(index, op)| (OpId(index), op))
    }

    pub fn touches(&self) -> impl Iterator<Item = Touch<'_>> {
        self.iter().filter_map(|(id, op)| {
            let place = &op.access()?.place;
            Some(Touch { op: id, place, ty: op.ty, writes: op.is_store(), guarded: op.guard.is_some() })
        })
    }

    pub fn writes_to(&self, array: ArrayId) -> bool {
        self.touches().any(|touch| touch.writes && touch.place.array == array)
    }

    /// The element of the array that it stores, or else the first that it loads.
    pub fn element_of(&self, array: ArrayId) -> Option<&Place> {
        self.touches()
            .filter(|touch| touch.place.array == array)
            .min_by_key(|touch| !touch.writes)
            .map(|touch| touch.place)
    }

    pub fn uses(&self, array: ArrayId) -> bool {
        self.touches().any(|touch| touch.place.array == array)
    }

    pub fn push(&mut self, op: Op) -> OpId {
        self.ops.push(op);
        OpId(self.ops.len() - 1)
    }

    /// Like `push`, but returns an earlier operation that is sure to give the same value.
    pub fn push_shared(&mut self, op: Op) -> OpId {
        let array = op.access().map(|access| access.place.array);
        for (id, earlier) in self.iter().rev() {
            if op.has_effect() {
                break;
            }
            if earlier.is_store() && earlier.access().map(|access| access.place.array) == array {
                if earlier.access() == op.access() && earlier.ty == op.ty && earlier.guard.is_none() {
                    return earlier.operands[0];
                }
                break;
            }
            if earlier.does_the_same_as(&op) {
                return id;
            }
        }
        self.push(op)
    }

    /// Marks `roots` and all that they are computed from.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = OpId>) -> Vec<bool> {
        let mut needed = vec![false; self.ops.len()];
        roots.into_iter().for_each(|root| needed[root.0] = true);
        for (id, op) in self.iter().rev() {
            if needed[id.0] {
                op.inputs().for_each(|input| needed[input.0] = true);
            }
        }
        needed
    }

    /// Appends the marked operations of `source`, and returns where each went. `replace` may
    /// supply a value in an operation's stead.
    pub fn append(
        &mut self,
        source: &Body,
        marked: &[bool],
        replace: &mut dyn FnMut(&mut Body, OpId) -> Option<OpId>,
    ) -> Vec<OpId> {
        let mut moved = vec![OpId(usize::MAX); source.ops.len()];
        for (id, op) in source.iter().filter(|(id, _)| marked[id.0]) {
            moved[id.0] = replace(self, id).unwrap_or_else(|| {
                let operands = op.operands.iter().map(|operand| moved[operand.0]).collect();
                self.push_shared(Op { operands, guard: op.guard.map(|guard| moved[guard.0]), ..op.clone() })
            });
        }
        moved
    }

    /// Appends what computes `root` in `source`.
    pub fn append_value(&mut self, source: &Body, root: OpId) -> OpId {
        self.append(source, &source.needed_by([root]), &mut |_, _| None)[root.0]
    }

    /// Only `roots` and all that they are computed from.
    pub fn slice(&self, roots: impl IntoIterator<Item = OpId>) -> Body {
        let mut slice = Body::default();
        slice.append(self, &self.needed_by(roots), &mut |_, _| None);
        slice
    }

    pub fn effects(&self) -> impl Iterator<Item = OpId> + '_ {
        self.iter().filter(|(_, op)| op.has_effect()).map(|(id, _)| id)
    }

    /// The body with some operations replaced, less whatever is then unused.
    pub fn rewrite(&self, replace: &mut dyn FnMut(&mut Body, OpId) -> Option<OpId>) -> Body {
        let mut body = Body::default();
        body.append(self, &vec![true; self.ops.len()], replace);
        body.slice(body.effects())
    }

    pub fn map_polys(&self, change: &mut dyn FnMut(&Poly) -> Poly) -> Body {
        let mut body = self.clone();
        for op in &mut body.ops {
            match &mut op.kind {
                OpKind::Index(poly) => *poly = change(poly),
                OpKind::Load(access) | OpKind::Store(access) => access.place = access.place.map(&mut *change),
                _ => {}
            }
        }
        body
    }

    pub fn does_the_same_as(&self, other: &Body) -> bool {
        self.ops.len() == other.ops.len()
            && self.ops.iter().zip(&other.ops).all(|(a, b)| a.does_the_same_as(b))
    }
}
