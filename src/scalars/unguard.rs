//! Frees accesses of their guards, wherever the nest touches the same elements anyway. Only accesses
//! without a guard can be transposed, or come from registers.
//!
//! ```text
//! for (i = 1...)                            d[1] as before;
//!   if (c[i]) d[i] = d[i-1] + 1;      =>    for (i = 2...) { x = d[i-1]; d[i] = c[i] ? x + 1 : 0; }
//!   else d[i] = 0;
//! ```

use crate::algebra::Cond;
use crate::isl::Result;
use crate::model::{
    Binary, Body, Invariant, Invariants, Op, OpId, OpKind, Operation, Scop, Statement, StmtId, Storage,
    Touch, Ty,
};

/// The truth tables of up to six tests.
const TESTS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// For each operation, the outcomes of the body's tests in which it runs.
fn outcomes(body: &Body, invariants: &Invariants) -> Option<Vec<u64>> {
    let (mut truths, mut tests) = (Vec::<u64>::new(), TESTS.into_iter());
    let in_guards = body.needed_by(body.ops.iter().filter_map(|op| op.guard));
    for (id, op) in body.iter() {
        let operands = Vec::from_iter(op.operands.iter().map(|operand| truths[operand.0]));
        truths.push(match (&op.kind, op.operation(), &operands[..]) {
            _ if op.ty != Ty::BOOL || !in_guards[id.0] => 0,
            (OpKind::Invariant(id), ..) if matches!(invariants.node(*id), Invariant::Constant(_)) => {
                if *invariants.node(*id) == Invariant::Constant(0) {
                    0
                } else {
                    u64::MAX
                }
            }
            (_, Some(Operation::Binary(Binary::Or)), [a, b]) => a | b,
            (_, Some(Operation::Binary(Binary::Xor)), [a, b]) => a ^ b,
            (_, Some(Operation::Select), [test, a, b]) => test & a | !test & b,
            _ => tests.next()?,
        });
    }
    Some(body.ops.iter().map(|op| op.guard.map_or(u64::MAX, |guard| truths[guard.0])).collect())
}

/// The body with one store in place of several that cover all branches, if it has such.
fn with_stores_joined(body: &Body, invariants: &Invariants) -> Option<Body> {
    let guarded = Vec::from_iter(body.touches().filter(|touch| touch.writes && touch.guarded));
    let runs = (guarded.len() > 1).then(|| outcomes(body, invariants))??;
    guarded.iter().find_map(|first| {
        let is_alike = |other: &&Touch| (other.place, other.ty) == (first.place, first.ty);
        let stores = Vec::from_iter(guarded.iter().filter(is_alike).map(|touch| touch.op));
        let last = *stores.last()?;
        // Each store moves down to the last, past accesses of other branches only.
        let is_in_the_way = |touch: Touch| {
            let is_passed =
                |store: &OpId| *store < touch.op && touch.op <= last && runs[store.0] & runs[touch.op.0] != 0;
            touch.place.array == first.place.array && stores.iter().any(is_passed)
        };
        let covered = stores.iter().fold(0, |all, store| all | runs[store.0]);
        (covered == u64::MAX && !body.touches().any(is_in_the_way)).then_some(())?;
        let mut joined = Body::default();
        let moved = joined.append(
            body,
            &Vec::from_iter(body.iter().map(|(id, _)| id < last && !stores.contains(&id))),
            &mut |_, _| None,
        );
        let mut value = moved[body[last].operands[0].0];
        for store in stores[..stores.len() - 1].iter().map(|store| &body[*store]) {
            let operands = vec![moved[store.guard?.0], moved[store.operands[0].0], value];
            value = joined.push(Op {
                source: store.source,
                ..Op::new(OpKind::Apply(Operation::Select, Default::default()), store.ty, operands)
            });
        }
        let mut store = Op { operands: vec![value], guard: None, ..body[last].clone() };
        store.access_mut()?.align =
            stores.iter().filter_map(|each| Some(body[*each].access()?.align)).min()?;
        let store = joined.push(store);
        let earlier =
            |id: OpId| if stores.contains(&id) { Some(store) } else { (id < last).then(|| moved[id.0]) };
        joined.append(body, &vec![true; body.ops.len()], &mut |_, id| earlier(id));
        Some(joined.slice(joined.effects()))
    })
}

pub fn join_stores(scop: &mut Scop) {
    for statement in &mut scop.statements {
        while let Some(body) = with_stores_joined(&statement.body, &scop.invariants) {
            statement.body = body;
        }
    }
}

/// Frees the loads of elements that the nest is sure to touch at some time or other.
pub fn load_what_is_touched_anyway(scop: &mut Scop) -> Result<()> {
    let elements = |scop: &Scop, (id, touch): (StmtId, Touch)| scop[id].domain.image(&touch.place.subscripts);
    let mut freed = Vec::new();
    for array in
        scop.array_ids().filter(|id| matches!(scop[*id].storage, Storage::Memory { .. } | Storage::Rows(_)))
    {
        let is_plain = |(_, touch): &(StmtId, Touch)| {
            touch.ty == scop[array].element
                && touch.place.subscripts.iter().all(|subscript| !subscript.has_terms())
        };
        let (guarded, sure): (Vec<_>, Vec<_>) =
            scop.touches(array).filter(is_plain).partition(|(_, touch)| touch.guarded);
        let loads = Vec::from_iter(guarded.into_iter().filter(|(_, touch)| !touch.writes));
        let sure = sure.into_iter().filter(|_| !loads.is_empty()).map(|each| elements(scop, each));
        let Some(touched) = sure.reduce(|a, b| a.union(&b).simplify()) else { continue };
        for (id, load) in loads {
            freed.extend(elements(scop, (id, load)).is_subset(&touched)?.then_some((id, load.op)));
        }
    }
    freed.iter().for_each(|(id, load)| scop.statements[id.0].body.ops[load.0].guard = None);
    for (id, _) in freed {
        scop.statements[id.0].body = scop[id].body.rewrite(&mut |_, _| None);
    }
    Ok(())
}

pub fn load_neighbours_early(scop: &mut Scop) -> Result<()> {
    for statement in std::mem::take(&mut scop.statements) {
        let (mut inside, mut body) = (statement.domain.clone(), statement.body.clone());
        let mut is_changed = false;
        for load in statement.body.touches().filter(|touch| touch.guarded && !touch.writes) {
            let Some(store) = statement.body.touches().find(|store| is_neighbour(load, *store)) else {
                continue;
            };
            let (depth, places) =
                (statement.depth(), load.place.subscripts.iter().zip(&store.place.subscripts));
            let is_same =
                Cond::all(places.map(|(read, written)| Cond::equal(read, written.shift_iterators(depth))));
            inside = inside.product(&statement.domain).such_that(&is_same).resize(depth).simplify();
            (body.ops[load.op.0].guard, is_changed) = (None, true);
        }
        if !is_changed || inside.is_empty()? {
            scop.statements.push(statement);
            continue;
        }
        let border = statement.domain.subtract(&inside).simplify();
        scop.statements
            .extend((!border.is_empty()?).then(|| Statement { domain: border, ..statement.clone() }));
        scop.statements.push(Statement { domain: inside, body: body.rewrite(&mut |_, _| None), ..statement });
    }
    Ok(())
}

fn is_neighbour(load: Touch, store: Touch) -> bool {
    let mut places = load.place.subscripts.iter().zip(&store.place.subscripts);
    store.writes
        && !store.guarded
        && (store.place.array, store.ty) == (load.place.array, load.ty)
        && store.place.subscripts.len() > 1
        && places.all(|(read, written)| !read.has_terms() && (read - written).as_constant().is_some())
}
