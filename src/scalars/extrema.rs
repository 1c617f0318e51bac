//! Keeps a floating-point maximum or minimum of several loops apart for each column, so that the columns
//! can be lanes.
//!
//! ```text
//! m = 0;                           m = 0; for (j...) M[j] = m;
//! for (i...) for (j...)       =>   for (i...) for (j...) if (d > M[j]) M[j] = d;
//!   if (d > m) m = d;              for (j...) if (M[j] > m) m = M[j];
//! ```
//!
//! The order of the terms shows only in which of two zeros of opposite signs comes first.

use crate::algebra::Poly;
use crate::isl::Result;
use crate::model::{
    Access, Array, Body, Extremum, LoopId, Op, OpId, OpKind, Place, Scop, Statement, StmtId, Storage, Touch,
};
use crate::options::Granularity;

/// The model with such columns, if it has a use for any. `lifted` is the same before it was normalized.
pub fn with_extrema_by_column(scop: &Scop, lifted: &Scop, granularity: Granularity) -> Result<Option<Scop>> {
    if !scop.ids().any(|id| scop[id].depth() > 1 && scop.has_a_scalar_extremum(id)) {
        return Ok(None);
    }
    let mut changed = lifted.clone();
    spell_out_ends(&mut changed);
    super::normalize(&mut changed, granularity)?;
    let count = changed.statements.len();
    while let Some((id, extremum)) = candidate(&changed) {
        by_column(&mut changed, id, extremum);
    }
    Ok((changed.statements.len() > count).then_some(changed))
}

/// What scalars take from the host and hand back to it goes through statements before and after all others.
/// The scalars of each loop that a value runs through can then become one.
fn spell_out_ends(scop: &mut Scop) {
    for array in scop.array_ids().collect::<Vec<_>>() {
        let (own, ty, place) = (scop[array].clone(), scop[array].element, Place::scalar(array));
        let Storage::Scalar { initial, output } = own.storage else { continue };
        if !ty.is_float() || !scop.is_written(array) {
            continue;
        }
        let (name, domain) = (own.name.clone(), scop.context.clone());
        let outside = |body| Statement {
            name: name.clone(),
            loops: Vec::new(),
            domain: domain.clone(),
            body,
            as_written: Default::default(),
        };
        if let Some(value) = initial {
            let store = Op::new(OpKind::Store(Access::to(place.clone())), ty, vec![OpId(0)]);
            let ops = vec![Op::new(OpKind::Invariant(value), ty, Vec::new()), store];
            scop.statements.insert(0, outside(Body { ops }));
        }
        if output.is_some() {
            let result = Place::scalar(scop.add_array(own));
            scop.statements.push(outside(Body::copy(place, result, ty)));
        }
        scop.arrays[array.0].storage = Storage::Scalar { initial: None, output: None };
    }
}

fn place<'a>(scop: &'a Scop, id: StmtId, extremum: &Extremum) -> &'a Place {
    &scop[id].body[extremum.store].access().expect("a store").place
}

fn candidate(scop: &Scop) -> Option<(StmtId, Extremum)> {
    let mut all = scop.ids().flat_map(|id| scop[id].body.extrema().map(move |extremum| (id, extremum)));
    all.find(|(id, extremum)| {
        let (own, place) = (&scop[*id], place(scop, *id, extremum));
        let others = || scop.touches(place.array).filter(|(other, _)| other != id);
        let is_unsigned = |(other, touch): (StmtId, Touch)| {
            let body = &scop[other].body;
            !touch.writes || body.is_unsigned(body[touch.op].operands[0], &scop.invariants)
        };
        let rank = place.subscripts.len();
        matches!(
            scop[place.array].storage,
            Storage::Scalar { initial: None, output: None } | Storage::Temporary
        ) && rank + 2 <= own.depth()
            && place.subscripts == own.iterators()[..rank]
            && others().all(|(other, touch)| {
                touch.place == place && !touch.guarded && scop[other].depth() < own.depth()
            })
            && extremum.ignores_order(
                own.body.is_unsigned(extremum.term, &scop.invariants),
                others().all(is_unsigned),
            )
    })
}

/// Each other load of the value first takes in the columns, and each other store starts them afresh.
fn by_column(scop: &mut Scop, id: StmtId, extremum: Extremum) {
    let (own, whole) = (scop[id].clone(), place(scop, id, &extremum).clone());
    let ty = own.body[extremum.store].ty;
    let array = scop.add_array(Array::temporary(format!("{}_columns", scop[whole.array].name), ty));
    let column =
        |depth: usize| Place { array, subscripts: [&whole.subscripts[..], &[Poly::iter(depth)]].concat() };
    let columns = own.domain.image(&[Poly::iter(own.depth() - 1)]).simplify();
    let mut fresh = (scop.unused_loop().0..).map(LoopId);
    let mut beside = |other: &Statement, body: Body| Statement {
        name: scop.arrays[array.0].name.clone(),
        loops: other.loops.iter().copied().chain(fresh.next()).collect(),
        domain: other.domain.product(&columns),
        body,
        as_written: Default::default(),
    };
    let mut statements = Vec::new();
    for (position, mut statement) in scop.statements.iter().cloned().enumerate() {
        let column = column(statement.depth() - usize::from(position == id.0));
        if position == id.0 {
            for op in [extremum.load, extremum.store] {
                statement.body.ops[op.0].access_mut().expect("an access").redirect(column.clone());
            }
            statements.push(statement);
            continue;
        }
        let has = |writes: bool| {
            statement.body.touches().any(|touch| *touch.place == whole && touch.writes == writes)
        };
        let before = has(false).then(|| {
            let mut body = own.body.clone();
            let load = Op::new(OpKind::Load(Access::to(column.clone())), ty, Vec::new());
            body.ops[extremum.term.0] = load;
            beside(&statement, body.slice([extremum.store]))
        });
        let after = has(true).then(|| beside(&statement, Body::copy(whole.clone(), column, ty)));
        statements.extend(before.into_iter().chain([statement]).chain(after));
    }
    scop.statements = statements;
}
