//! Turns a local array of a few elements into scalars, and unrolls the loops over it. That makes
//! `std::min({a, b, c})` the same as two comparisons.

use super::unroll::unrolled;
use crate::algebra::Poly;
use crate::isl::Result;
use crate::model::{Array, ArrayId, MemoryKind, Op, Place, Scop, Statement, Storage};
use std::collections::BTreeMap;

const MOST_ELEMENTS: i128 = 4;

pub fn dissolve(scop: &mut Scop) -> Result<()> {
    for array in scop.array_ids().collect::<Vec<_>>() {
        let element = scop[array].element;
        let is_small =
            |bytes: &Poly| bytes.as_constant().is_some_and(|bytes| bytes <= MOST_ELEMENTS * element.bytes());
        if matches!(&scop[array].storage, Storage::Local(bytes) if is_small(bytes))
            && scop.touches(array).all(|(_, touch)| touch.ty == element && !(touch.writes && touch.guarded))
            && let Some(statements) = with_constant_subscripts(scop, array)?
        {
            scop.statements = statements;
            give_each_element_a_scalar(scop, array);
        }
    }
    Ok(())
}

/// `None` unless that leaves only constant subscripts of the array.
fn with_constant_subscripts(scop: &Scop, array: ArrayId) -> Result<Option<Vec<Statement>>> {
    let is_indexed = |statement: &Statement| {
        let own = statement.body.touches().filter(|touch| touch.place.array == array);
        own.flat_map(|touch| &touch.place.subscripts).any(|subscript| subscript.as_constant().is_none())
    };
    let mut statements = Vec::new();
    for run in scop.statements.chunk_by(|a, b| a.loops == b.loops) {
        if !run.iter().any(is_indexed) {
            statements.extend_from_slice(run);
            continue;
        }
        let Some(copies) = unrolled(&scop.statements, run, MOST_ELEMENTS)? else { return Ok(None) };
        statements.extend(copies);
    }
    Ok((!statements.iter().any(is_indexed)).then_some(statements))
}

fn give_each_element_a_scalar(scop: &mut Scop, array: ArrayId) {
    let scalar = Array {
        kind: MemoryKind::Value,
        strides: Vec::new(),
        storage: Storage::Scalar { initial: None, output: None },
        ..scop[array].clone()
    };
    let mut scalars = BTreeMap::new();
    for subscripts in Vec::from_iter(scop.touches(array).map(|(_, touch)| touch.place.subscripts.clone())) {
        scalars.entry(subscripts).or_insert_with(|| scop.add_array(scalar.clone()));
    }
    let accesses = scop.statements.iter_mut().flat_map(|each| &mut each.body.ops).filter_map(Op::access_mut);
    for access in accesses.filter(|access| access.place.array == array) {
        access.redirect(Place::scalar(scalars[&access.place.subscripts]));
    }
}
