//! Gives the arrays of a lifted region their dimensions and their order.

use super::arrays::give_shape;
use super::as_written::mark_slow_loops;
use super::collapsed::split_collapsed_loops;
use super::descriptors::check_assignments;
use super::evaluate::Evaluator;
use super::flat::split_flat_loops;
use super::quotients::LONGEST_PATTERN;
use super::statements::Declared;
use super::tidy::settle_terms;
use crate::algebra::{Term, Var};
use crate::detect::{Extent, Obstacle, Rejection};
use crate::model::{Access, Array, ArrayId, Errno, Op, OpKind, Operation, Place, Scop, Storage, Ty};
use std::collections::BTreeSet;

/// Each quotient is one more integer variable for isl, whose work grows steeply with their number
/// and with their divisors.
const MAX_QUOTIENTS: usize = 6;

pub fn finish(evaluator: &mut Evaluator, mut scop: Scop, mut declared: Declared) -> Result<Scop, Rejection> {
    if evaluator.region.extent == Extent::Nest {
        split_collapsed_loops(evaluator, &mut scop, &mut declared.flat_arrays)?;
        settle_terms(&mut scop)?;
        limit_quotients(&scop)?;
        split_flat_loops(evaluator, &mut scop, &mut declared.flat_arrays)?;
    }
    for flat in &declared.flat_arrays {
        give_shape(evaluator, &mut scop, flat)?;
    }
    check_assignments(&scop, &declared.assignments)?;
    mark_slow_loops(&mut scop);
    sort_arrays(&declared, &mut scop);
    model_errno(evaluator, &mut scop);
    scop.invariants = evaluator.invariants.clone();
    Ok(scop)
}

fn limit_quotients(scop: &Scop) -> Result<(), Rejection> {
    let touches = scop.statements.iter().flat_map(|statement| statement.body.touches());
    let variables: BTreeSet<_> = touches
        .flat_map(|touch| &touch.place.subscripts)
        .flat_map(|subscript| subscript.variables())
        .collect();
    let mut quotients = BTreeSet::new();
    for var in variables.iter().filter(|var| var.varies()) {
        let Var::Term(term) = var else { continue };
        let Term::Floor(dividend, divisor) = &**term else { continue };
        if dividend.variables().len() > 1 && divisor.constant_part() > LONGEST_PATTERN {
            return Err(Obstacle::Instruction("a subscript that divides a sum by a large number").into());
        }
        quotients.insert((dividend.without_constant(), divisor));
    }
    match quotients.len() {
        ..=MAX_QUOTIENTS => Ok(()),
        _ => Err(Obstacle::Limit("quotients and remainders in its subscripts", MAX_QUOTIENTS).into()),
    }
}

/// Lists the arrays in the order of the IR, and only those in use.
fn sort_arrays(declared: &Declared, scop: &mut Scop) {
    let is_output = |id: &ArrayId| matches!(scop[*id].storage, Storage::Scalar { output: Some(_), .. });
    let mut order: Vec<_> =
        scop.array_ids().filter(|id| is_output(id) || scop.touches(*id).next().is_some()).collect();
    order.sort_by_key(|id| declared.arrays[id.0].1);
    scop.arrays = order.iter().map(|id| scop[*id].clone()).collect();
    for access in
        scop.statements.iter_mut().flat_map(|statement| &mut statement.body.ops).filter_map(Op::access_mut)
    {
        access.place.array =
            ArrayId(order.iter().position(|id| *id == access.place.array).expect("an array in use"));
    }
}

/// Calls that can only store one code in `errno` may run in any order. Otherwise the last one counts.
fn model_errno(evaluator: &mut Evaluator, scop: &mut Scop) {
    let ops = scop.statements.iter().flat_map(|statement| &statement.body.ops);
    let codes: BTreeSet<_> = ops.map(Op::errno).filter(|code| *code != Errno::Never).collect();
    let locate = Operation::Library("__errno_location".into(), Errno::Never);
    scop.errno_address = (!codes.is_empty()).then(|| evaluator.apply(locate, Vec::new(), Ty::Pointer));
    if codes.len() < 2 && !codes.contains(&Errno::Either) {
        return;
    }
    let errno =
        scop.add_array(Array { storage: Storage::Errno, ..Array::temporary("errno".into(), Ty::Quad) });
    for statement in &mut scop.statements {
        let calls: Vec<_> = statement
            .body
            .iter()
            .filter(|(_, op)| op.errno() != Errno::Never)
            .map(|(id, op)| (id, op.ty))
            .collect();
        for (call, ty) in calls {
            let access = Access { rank: (usize::MAX, call.0), ..Access::to(Place::scalar(errno)) };
            statement.body.push(Op::new(OpKind::Store(access), ty, vec![call]));
        }
    }
}
