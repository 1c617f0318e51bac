//! Copies the pivot row and column of each elimination step, so that later steps may overwrite them
//! before the whole array has had this one.
//!
//! ```text
//! for (k...) for (i...) for (j...)          for (k...) { for (j...) R[k][j] = A[k][j];
//!   A[i][j] = f(A[i][j], A[k][j]);     =>     for (i...) for (j...) A[i][j] = f(A[i][j], R[k][j]); }
//! ```

use super::flow::{Event, Interval, events};
use crate::algebra::{Cond, Poly, Var};
use crate::isl::Result;
use crate::model::{Array, ArrayId, Body, LoopId, OpId, Place, Scop, Statement, StmtId};

/// A load of the element that the statement stores, but with the counter `step` in place of `across`.
#[derive(Clone, Copy)]
struct Pivot {
    load: OpId,
    array: ArrayId,
    step: usize,
    across: usize,
}

fn pivots(statement: &Statement) -> Vec<Pivot> {
    let mut found = Vec::new();
    for store in statement.body.touches().filter(|store| store.writes && store.place.subscripts.len() > 1) {
        let is_stored = |depth: &usize| {
            store.place.subscripts.iter().any(|subscript| subscript.contains(&Var::Iter(*depth)))
        };
        for step in (0..statement.depth()).filter(|step| !is_stored(step)) {
            for across in (step + 1..statement.depth()).filter(is_stored) {
                let place =
                    store.place.map(|subscript| subscript.replace(&Var::Iter(across), &Poly::iter(step)));
                let loads = statement.body.touches().filter(|load| {
                    !load.writes && !load.guarded && *load.place == place && load.ty == store.ty
                });
                found.extend(loads.map(|load| Pivot { load: load.op, array: place.array, step, across }));
            }
        }
    }
    found
}

/// The model with such copies, if some statement also updates the rows or columns before its pivot.
pub fn with_snapshots(scop: &Scop) -> Result<Option<Scop>> {
    let mut found = None;
    for (statement, pivot) in
        scop.statements.iter().flat_map(|own| pivots(own).into_iter().map(move |pivot| (own, pivot)))
    {
        if found.is_none()
            && !statement.domain.implies(&Cond::le(Poly::iter(pivot.step), Poly::iter(pivot.across)))?
        {
            found = Some((statement, pivot));
        }
    }
    let Some((seed, pivot)) = found else { return Ok(None) };
    let mut scop = Scop { statements: split_at_pivots(scop, seed, pivot)?, ..scop.clone() };
    while let Some((id, pivot)) = scop.ids().find_map(|id| Some((id, *pivots(&scop[id]).first()?))) {
        let mut attempts =
            [false, true].into_iter().map(|after_pivot| snapshot(&scop, id, pivot, after_pivot));
        let Some(changed) = attempts.find_map(Result::transpose).transpose()? else { return Ok(None) };
        scop = changed;
    }
    Ok(Some(scop))
}

/// Cuts the statements of the seed's steps so that each lies on one side of the pivot's row and column.
fn split_at_pivots(scop: &Scop, seed: &Statement, pivot: Pivot) -> Result<Vec<Statement>> {
    let mut statements = Vec::new();
    for statement in &scop.statements {
        let element =
            statement.body.element_of(pivot.array).filter(|_| statement.shared_depth(seed) > pivot.step);
        let mut parts = vec![statement.domain.clone()];
        for subscript in element.iter().flat_map(|place| place.subscripts.iter().rev().take(2)) {
            let before = Cond::le(subscript, Poly::iter(pivot.step));
            parts = parts
                .iter()
                .flat_map(|part| [part.such_that(&before), part.such_that(&!before.clone())])
                .collect();
        }
        for domain in parts {
            if !domain.is_empty()? {
                statements.push(Statement { domain: domain.simplify(), ..statement.clone() });
            }
        }
    }
    Ok(statements)
}

/// Copies what the load reads, before the loop over `across` or at the end of its pivot iteration.
/// `None` if a store would come between the copy and the load.
fn snapshot(scop: &Scop, id: StmtId, pivot: Pivot, after_pivot: bool) -> Result<Option<Scop>> {
    let (reader, mut scop) = (scop[id].clone(), scop.clone());
    let load = Event(id, pivot.load).touch(&scop);
    let (source, ty) = (load.place.clone(), load.ty);
    let is_used = |depth: &usize| {
        *depth < pivot.across
            || source.subscripts.iter().any(|subscript| subscript.contains(&Var::Iter(*depth)))
    };
    let kept: Vec<_> =
        (0..reader.depth()).filter(|depth| is_used(depth) || after_pivot && *depth == pivot.across).collect();
    let renumbered = |poly: &Poly| {
        poly.substitute(&|var| kept.iter().position(|depth| Var::Iter(*depth) == *var).map(Poly::iter))
    };
    let copies = scop.add_array(Array::temporary(format!("{}_pivot", scop[pivot.array].name), ty));
    let copy =
        Place { array: copies, subscripts: (0..reader.depth()).filter(is_used).map(Poly::iter).collect() };
    let instance: Vec<_> = kept
        .iter()
        .map(|depth| Poly::iter(if *depth == pivot.across { pivot.step } else { *depth }))
        .collect();
    let (shared, fresh) = (pivot.across + usize::from(after_pivot), scop.unused_loop().0);
    let statement = Statement {
        name: format!("{}_snapshot", scop[pivot.array].name),
        loops: reader.loops[..shared]
            .iter()
            .copied()
            .chain((fresh..fresh + kept.len() - shared).map(LoopId))
            .collect(),
        domain: reader.domain.image(&instance).simplify(),
        body: Body::copy(source.map(renumbered), copy.map(renumbered), ty),
        as_written: Default::default(),
    };
    let mut inside =
        scop.ids().filter(|other| scop[*other].shared_depth(&reader) > pivot.across).map(|other| other.0);
    let position =
        if after_pivot { inside.next_back().unwrap_or(id.0) + 1 } else { inside.next().unwrap_or(id.0) };
    scop.statements.insert(position, statement);
    let (taken, read) =
        (Event(StmtId(position), OpId(0)), Event(StmtId(id.0 + usize::from(position <= id.0)), pivot.load));

    let mut wait = Interval::within(&scop, taken, read, pivot.across);
    wait.pairs = wait.pairs.such_that(&scop.collide(taken.touch(&scop), kept.len(), read.touch(&scop)));
    if !reader.domain.is_subset(&wait.pairs.project_out(0, kept.len()))? {
        return Ok(None);
    }
    for store in events(&scop, pivot.array, true) {
        if !wait
            .around(&scop, store, &scop.collide(taken.touch(&scop), wait.pairs.dims(), store.touch(&scop)))
            .is_empty()?
        {
            return Ok(None);
        }
    }
    scop.statements[read.0.0].body.ops[pivot.load.0].access_mut().expect("a load").redirect(copy);
    Ok(Some(scop))
}
