//! Strips of lanes: when all of them, or any, satisfy a condition, and the copies that cover them.

use super::LANE;
use super::pieces::within;
use crate::algebra::{Cond, Poly, Term, Var};
use crate::model::Body;

/// `point` takes `count * lanes` values from `first` on, as `count` copies.
#[derive(Clone)]
pub struct Spread {
    pub depth: usize,
    pub point: Var,
    pub first: Poly,
    pub count: usize,
    pub lanes: usize,
}

impl Spread {
    pub fn width(&self) -> usize {
        self.count * self.lanes
    }

    pub fn limits(&self) -> Cond {
        within(&Poly::var(self.point.clone()), &self.first, self.width())
    }
}

pub fn is_spread(spreads: &[Spread], var: &Var) -> bool {
    spreads.iter().any(|spread| spread.point == *var)
}

/// The inequality in its worst lane, or its best. `None` unless it is linear in the lanes.
fn in_extreme_lane(part: &Cond, spreads: &[Spread], worst: bool) -> Option<Cond> {
    if !part.mentions(&|var| is_spread(spreads, var)) {
        return Some(part.clone());
    }
    let Cond::AtLeastZero(poly) = part else { return None };
    let mut poly = poly.clone();
    for spread in spreads {
        let rises = poly.slope(&spread.point)?.as_constant()? > 0;
        let lane = if rises == worst { 0 } else { spread.width() as i128 - 1 };
        poly = poly.replace(&spread.point, &(&spread.first + lane));
    }
    Some(Cond::at_least_zero(poly))
}

/// Holds only if every lane satisfies `cond`.
pub fn in_all_lanes(cond: &Cond, spreads: &[Spread]) -> Cond {
    Cond::all(cond.conjuncts().iter().map(|part| in_extreme_lane(part, spreads, true).unwrap_or(Cond::FALSE)))
}

/// Holds whenever some lane satisfies `cond`.
pub fn in_some_lane(cond: &Cond, spreads: &[Spread]) -> Cond {
    Cond::all(cond.conjuncts().iter().filter_map(|part| in_extreme_lane(part, spreads, false)))
}

pub fn is_linear_in_lanes(part: &Cond, spreads: &[Spread]) -> bool {
    in_extreme_lane(part, spreads, true).is_some()
}

/// The value of each spread variable in one copy.
pub struct Copy(Vec<(Var, Poly)>);

impl Copy {
    pub fn of(&self, poly: &Poly) -> Poly {
        let value = |var: &Var| self.0.iter().find(|(other, _)| other == var).map(|(_, value)| value.clone());
        poly.substitute(&value)
    }

    /// Without the parts that plainly hold in all of so many lanes.
    pub fn mask(&self, cond: &Cond, lanes: usize) -> Cond {
        let holds = |part: &Cond| {
            matches!(part, Cond::AtLeastZero(poly) if !poly.has_terms())
                && [0, lanes as i128 - 1]
                    .iter()
                    .all(|lane| part.replace(&LANE, &(*lane).into()) == Cond::TRUE)
        };
        cond.map(&mut |poly| self.of(poly)).partition(holds).1
    }
}

/// In the order in which they run. Vectors go last, so that each jammed row is finished in turn.
pub fn copies(spreads: &[Spread]) -> Vec<Copy> {
    let mut sorted: Vec<_> = spreads.iter().collect();
    sorted.sort_by_key(|spread| spread.lanes);
    let mut all = vec![Vec::new()];
    for spread in sorted {
        let lane = if spread.lanes > 1 { Poly::var(LANE) } else { Poly::default() };
        let value =
            |copy: usize| (spread.point.clone(), &spread.first + (copy * spread.lanes) as i128 + &lane);
        let extend = |outer: &Vec<_>| {
            (0..spread.count).map(|copy| [&outer[..], &[value(copy)]].concat()).collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extend).collect();
    }
    all.into_iter().map(Copy).collect()
}

pub fn lane_count(spreads: &[Spread]) -> usize {
    spreads.iter().map(|spread| spread.lanes).max().unwrap_or(1)
}

/// Whether a vector is stored along a diagonal. Outside steady loops, scalars are then faster.
pub fn is_wavefront(body: &Body, spreads: &[Spread]) -> bool {
    let Some(vector) = spreads.iter().find(|spread| spread.lanes > 1) else { return false };
    let mut stores = body.touches().filter(|touch| touch.writes);
    stores.any(|store| store.place.subscripts.iter().filter(|s| s.contains(&vector.point)).count() > 1)
}

/// The body away from the borders where its subscripts are clamped, mirrored or wrapped along the
/// vector, and the condition for being there.
pub fn interior(body: &Body, spreads: &[Spread]) -> (Body, Cond) {
    let Some(vector) = spreads.iter().find(|spread| spread.lanes > 1) else {
        return (body.clone(), Cond::TRUE);
    };
    let mut conds = Vec::new();
    let inner = body.map_polys(&mut |poly| {
        let (resolved, cond) = resolve(poly, &vector.point);
        if !cond.conjuncts().iter().all(|part| is_linear_in_lanes(part, spreads)) {
            return poly.clone();
        }
        conds.push(cond);
        resolved
    });
    (inner, Cond::all(conds))
}

fn resolve(poly: &Poly, lane: &Var) -> (Poly, Cond) {
    let conds = std::cell::RefCell::new(Vec::new());
    let resolved = poly.substitute(&|var| {
        let Var::Term(term) = var else { return None };
        let (value, cond) = resolve_choice(term, lane).filter(|_| var.mentions(&|inner| inner == lane))?;
        conds.borrow_mut().push(cond);
        Some(value)
    });
    (resolved, Cond::all(conds.into_inner()))
}

/// Takes the alternative that moves forward with the lanes, and is the simpler.
fn resolve_choice(term: &Term, lane: &Var) -> Option<(Poly, Cond)> {
    let (test, then, otherwise) = term.as_choice()?;
    let mut needed = Vec::new();
    let test = test.map(&mut |poly| {
        let (resolved, cond) = resolve(poly, lane);
        needed.push(cond);
        resolved
    });
    let alternatives = [(resolve(otherwise, lane), !test.clone()), (resolve(then, lane), test)];
    let merit = |((value, _), _): &((Poly, Cond), Cond)| {
        (
            value.contains(lane),
            value.coefficient(lane) > 0,
            std::cmp::Reverse(value.without_constant().terms().count()),
        )
    };
    let ((value, inner), test) = alternatives.into_iter().max_by_key(merit)?;
    Some((value, Cond::all(needed).and(inner).and(test)))
}
