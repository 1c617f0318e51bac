//! Guesses the lower bounds of arrays, for a nest that both indexes them and copies them whole.
//!
//! ```text
//! v[i - v.lower] = u[i - u.lower + 1];        v[i - u.lower] = u[i - u.lower + 1];
//! u[i] = v[i];                          =>    u[i] = v[i];
//! ```
//!
//! How far a value moves in one step depends on the two bounds, which rules out tiles across steps.

use crate::algebra::{Cond, Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{Assumption, Invariant, InvariantId, Need, Scop};
use std::collections::{BTreeMap, BTreeSet};

/// The loaded parameters that some subscripts of a written array subtract and others do not, by
/// dimension from the last.
fn origins(scop: &Scop) -> Result<BTreeMap<usize, BTreeSet<InvariantId>>> {
    let (mut found, mut in_bounds) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
    for statement in &scop.statements {
        in_bounds.extend(InvariantId::among(statement.domain.to_cond()?.variables()));
    }
    for array in scop.array_ids().filter(|array| scop.is_written(*array)) {
        for dimension in 0..scop[array].strides.len() {
            let subscripts = || {
                scop.touches(array).filter_map(|(_, touch)| touch.place.subscripts.iter().nth_back(dimension))
            };
            let is_origin = |id: &InvariantId| {
                let signs = BTreeSet::from_iter(
                    subscripts().map(|subscript| subscript.coefficient(&Var::Param(id.0))),
                );
                signs == [-1, 0].into()
                    && !in_bounds.contains(id)
                    && matches!(scop.invariants.node(*id), Invariant::Load { .. })
            };
            for id in InvariantId::among(subscripts().flat_map(Poly::variables).collect()).filter(is_origin) {
                found.entry(dimension).or_default().insert(id);
            }
        }
    }
    Ok(found)
}

/// The model on the assumption that the lower bounds of each dimension are equal. One that has no
/// partner is taken to be 1, as is usual in Fortran.
pub fn with_equal_origins(scop: &Scop) -> Result<Option<Scop>> {
    let mut guesses = BTreeMap::new();
    for ids in origins(scop)?.values().map(Vec::from_iter) {
        match &ids[..] {
            [only] => guesses.extend([(**only, Poly::constant(1))]),
            _ => guesses.extend(ids[1..].iter().map(|id| (**id, ids[0].poly()))),
        }
    }
    if guesses.is_empty() {
        return Ok(None);
    }
    let mut scop = scop.clone();
    for (id, value) in &guesses {
        let domain = Set::new(scop.context.context(), 0, &Cond::TRUE);
        scop.assumptions
            .push(Assumption { need: Need { value: id.poly() - value, low: 0, high: 0 }, domain });
        for statement in &mut scop.statements {
            statement.body = statement.body.map_polys(&mut |poly| poly.replace(&Var::Param(id.0), value));
        }
    }
    Ok(Some(scop))
}
