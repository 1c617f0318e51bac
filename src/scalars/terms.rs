//! Parts a running total from the update or the slow arithmetic that gives its terms. The total keeps
//! its order, and no longer imposes that order on the rest.
//!
//! ```text
//! for (i...) for (j...) {                    for (i...) for (j...) { D[i][j] = ...; A[i][j] += D[i][j]; }
//!   d = ...; A[i][j] += d; sum += d*d; }  =>   for (i...) for (j...) sum += D[i][j] * D[i][j];
//! ```

use crate::algebra::Var;
use crate::model::{
    Access, Array, ArrayId, Body, Op, OpId, OpKind, Operation, Place, Scop, Statement, StmtId, Storage,
};

/// Each takes a buffer.
const MOST_TERMS: usize = 3;

/// The model with such statements cut in two, if a total runs through all its loops.
pub fn with_terms_apart(scop: &Scop) -> Option<Scop> {
    let is_total = |array: ArrayId| {
        let mut inside = scop.touches(array).filter(|(id, _)| scop[*id].depth() > 0);
        scop.is_written(array)
            && inside.any(|(_, touch)| !touch.writes && !touch.place.subscripts.iter().any(|at| at.varies()))
    };
    // Where the order of calls decides `errno`, they cannot move.
    let orders_calls = scop.arrays.iter().any(|array| array.storage == Storage::Errno);
    (scop.array_ids().any(is_total) && !orders_calls).then_some(())?;
    let mut changed = scop.clone();
    for id in scop.ids().rev().filter(|id| scop[*id].depth() > 1) {
        cut(&mut changed, id);
    }
    (changed.statements.len() > scop.statements.len()).then_some(changed)
}

/// Marks the accesses to what the innermost loop accumulates, and all that depends on them.
fn chain(statement: &Statement) -> Vec<bool> {
    let (body, inner) = (&statement.body, Var::Iter(statement.depth() - 1));
    let accumulates = |array: ArrayId| {
        let mut subscripts = body
            .touches()
            .filter(|touch| touch.place.array == array)
            .flat_map(|touch| &touch.place.subscripts);
        body.writes_to(array) && !subscripts.any(|subscript| subscript.contains(&inner))
    };
    let mut marked = Vec::<bool>::new();
    for op in &body.ops {
        let own = op.access().is_some_and(|access| accumulates(access.place.array));
        // Any other effect or access that depends on the total would have to stay in order with the update.
        if !own && op.inputs().any(|input| marked[input.0]) && (op.access().is_some() || op.has_effect()) {
            return vec![false; body.ops.len()];
        }
        marked.push(own || op.inputs().any(|input| marked[input.0]));
    }
    marked
}

fn cut(scop: &mut Scop, id: StmtId) {
    let statement = scop[id].clone();
    let (body, marked) = (&statement.body, chain(&statement));
    let (totals, updates): (Vec<_>, Vec<_>) = body.effects().partition(|effect| marked[effect.0]);
    let is_term = |op: &OpId| {
        !marked[op.0]
            && !matches!(body[*op].kind, OpKind::Invariant(_) | OpKind::Index(_))
            && body.iter().any(|(user, own)| marked[user.0] && own.inputs().any(|input| input == *op))
    };
    let terms = Vec::from_iter(body.iter().map(|(op, _)| op).filter(is_term));
    let is_slow =
        body.slice(terms.iter().copied()).ops.iter().filter_map(Op::operation).any(Operation::is_slow);
    if totals.is_empty() || updates.is_empty() && !is_slow || terms.len() > MOST_TERMS {
        return;
    }
    let buffer = |term: &OpId| {
        let array = scop.add_array(Array::temporary("term".into(), body[*term].ty));
        (*term, Access::to(Place { array, subscripts: statement.iterators() }))
    };
    let buffers = Vec::from_iter(terms.iter().map(buffer));
    let (mut update, mut total) = (body.clone(), body.clone());
    let mut kept = updates;
    for (term, access) in buffers {
        let (ty, source) = (body[term].ty, body[term].source);
        kept.push(update.push(Op { source, ..Op::new(OpKind::Store(access.clone()), ty, vec![term]) }));
        total.ops[term.0] = Op { source, ..Op::new(OpKind::Load(access), ty, Vec::new()) };
    }
    let part = |body: Body| Statement { body, ..statement.clone() };
    scop.statements.splice(id.0..=id.0, [part(update.slice(kept)), part(total.slice(totals))]);
}
