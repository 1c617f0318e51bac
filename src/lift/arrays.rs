//! The arrays of a region: first flat, with offsets in bytes, and at the end with their dimensions.

use super::evaluate::Evaluator;
use super::linear::Base;
use super::locals::{leads_to_local, local_bytes};
use super::memory::same_array;
use super::shape;
use crate::algebra::{Poly, Var, gcd};
use crate::detect::{Extent, Obstacle, Rejection};
use crate::model::{
    Array, ArrayId, Invariant, InvariantId, MemoryKind, Operation, Scop, Statement, Storage, Ty,
};
use std::collections::BTreeSet;
use std::ops::Range;

/// An array whose accesses still have one subscript in bytes, after the row if it has one.
pub struct FlatArray {
    pub id: ArrayId,
    pub base: Base,
    pub hints: BTreeSet<Poly>,
}

impl FlatArray {
    pub fn holds(&self, base: &Base) -> bool {
        same_array(&self.base, base)
    }

    /// Adds the hints that new loops of a statement give.
    pub fn learn_strides(&mut self, statement: &Statement, depths: Range<usize>) {
        let own = statement.body.touches().filter(|touch| touch.place.array == self.id);
        for offset in own.filter_map(|touch| touch.place.subscripts.last()) {
            let slopes = depths.clone().filter_map(|depth| offset.slope(&Var::Iter(depth)));
            self.hints.extend(slopes.filter(|slope| !slope.is_zero()));
        }
    }
}

pub fn new_array(evaluator: &Evaluator, base: &Base, element: Ty) -> Result<Array, Rejection> {
    let name = |id| evaluator.invariants.name(id).to_owned();
    let (name, storage) = match *base {
        // Its size is filled in once the domains are known.
        Base::Scratch(allocation) => (allocation.name(), Storage::Local(Poly::default())),
        Base::Row(field, _) => (name(field.table), Storage::Rows(field)),
        Base::Pointer(base) => match evaluator.invariants.node(base) {
            Invariant::Input(index) => {
                let object = evaluator.inputs[*index];
                let shared = Storage::Memory { base, identified: object.is_identified_object() };
                (
                    name(base),
                    local_bytes(evaluator, object)?.map_or(shared, |bytes| Storage::Local(bytes.into())),
                )
            }
            _ if leads_to_local(evaluator, base) => return Err(Obstacle::Lifetime.into()),
            _ => (name(base), Storage::Memory { base, identified: false }),
        },
    };
    Ok(Array { name, kind: MemoryKind::Array, element, strides: Vec::new(), storage })
}

/// What all offsets have in common and no loop bound is concerned with, such as the lower bounds of
/// a Fortran array. Moved into the base, it costs isl no parameters.
fn shared_origin(offsets: &[Poly], evaluator: &Evaluator) -> Poly {
    let Some(first) = offsets.first() else { return Poly::default() };
    let is_factor = |var: &Var| offsets.iter().any(|offset| offset.varying_part().contains(var));
    let is_unrelated = |var: &Var| {
        matches!(var, Var::Param(index) if !evaluator.extents.contains(&InvariantId(*index)))
            && !is_factor(var)
    };
    first.filter(|vars| {
        let part = |offset: &Poly| offset.filter(|other| other == vars);
        vars.iter().any(is_unrelated) && offsets.iter().all(|offset| part(offset) == part(first))
    })
}

/// Gives the array its dimensions, and its accesses their subscripts.
pub fn give_shape(evaluator: &mut Evaluator, scop: &mut Scop, flat: &FlatArray) -> Result<(), Rejection> {
    let touches: Vec<_> = scop
        .touches(flat.id)
        .map(|(id, touch)| (id, touch.op, touch.ty, touch.place.subscripts.clone()))
        .collect();
    let last = |subscripts: &[Poly]| subscripts.last().cloned().unwrap_or_default();
    let mut origin = Poly::default();
    if let (Storage::Memory { base, .. }, Extent::Nest) =
        (&mut scop.arrays[flat.id.0].storage, evaluator.region.extent)
    {
        origin = shared_origin(&touches.iter().map(|touch| last(&touch.3)).collect::<Vec<_>>(), evaluator);
        if !origin.is_zero() {
            let offset = evaluator.formula_for(&origin);
            *base = evaluator.apply(Operation::Offset, vec![*base, offset], Ty::Pointer);
        }
    }
    let bytes = |subscripts: &[Poly]| last(subscripts) - &origin;
    let unit = touches
        .iter()
        .fold(0, |unit, (_, _, ty, subscripts)| gcd(gcd(unit, ty.bytes()), bytes(subscripts).content()));
    let Some(first) = touches.first() else { return Ok(()) };
    let element =
        touches.iter().map(|touch| touch.2).find(|ty| ty.bytes() == unit).unwrap_or(Ty::Int(unit as u32 * 8));
    let has_rows = first.3.len() > 1;
    let offsets: Vec<_> = touches
        .iter()
        .map(|(id, _, _, subscripts)| (&scop[*id].domain, bytes(subscripts).floor_div(unit)))
        .collect();
    let hints = flat.hints.iter().filter_map(|hint| hint.exact_div(unit)).collect();
    let shape = shape::recover(evaluator, &offsets, &hints)?;
    for ((id, op, ..), subscripts) in touches.iter().zip(shape.subscripts) {
        let place = &mut scop.statements[id.0].body.ops[op.0].access_mut().expect("an access").place;
        place.subscripts.pop();
        place.subscripts.extend(subscripts);
    }
    let array = &mut scop.arrays[flat.id.0];
    array.element = element;
    array.strides = has_rows
        .then(Poly::default)
        .into_iter()
        .chain(shape.strides.iter().map(|stride| stride * unit))
        .collect();
    Ok(())
}
