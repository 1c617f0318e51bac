//! Removes from a statement the cases that cannot arise where it runs.

use crate::algebra::{Cond, Poly, Term, Var};
use crate::isl::{Result, Set};
use crate::model::Scop;
use std::collections::BTreeMap;

/// Drops the parts of domains that the assumptions on parameters rule out. The assumptions keep
/// their own domains, so none of them comes to depend on itself.
pub fn drop_excluded_cases(scop: &mut Scop) -> Result<()> {
    let mut excluded = scop.context.such_that(&Cond::FALSE);
    for assumption in &scop.assumptions {
        let need = &assumption.need;
        let is_simple = !need.value.varies() && need.value.is_affine() && need.value.variables().len() <= 2;
        if is_simple && need.low == 0 && need.high > 0 {
            excluded = excluded.union(&assumption.domain.resize(0).such_that(&Cond::lt(&need.value, 0)));
        }
    }
    let excluded = excluded.simplify();
    for mut statement in std::mem::take(&mut scop.statements) {
        let mut kept = Vec::new();
        let (pieces, excluded) = (statement.domain.pieces()?, excluded.resize(statement.depth()));
        for piece in &pieces {
            if !piece.is_subset(&excluded)? {
                kept.push(piece.clone());
            }
        }
        if let Some(domain) = kept.into_iter().reduce(|a, b| a.union(&b)) {
            let narrower = (domain.piece_count()? > 1).then(|| domain.subtract(&excluded).simplify());
            statement.domain = narrower.filter(|narrower| narrower.piece_count() == Ok(1)).unwrap_or(domain);
            scop.statements.push(statement);
        }
    }
    Ok(())
}

/// Replaces each minimum, maximum, choice and quotient that has one outcome on the whole domain.
pub fn settle_terms(scop: &mut Scop) -> Result<()> {
    for statement in &mut scop.statements {
        let (mut known, mut outcome) = (BTreeMap::new(), Ok(()));
        statement.body = statement.body.map_polys(&mut |poly| {
            settled(poly, &statement.domain, &mut known).unwrap_or_else(|error| {
                outcome = Err(error);
                poly.clone()
            })
        });
        outcome?;
    }
    Ok(())
}

fn settled(poly: &Poly, domain: &Set, known: &mut BTreeMap<Var, Poly>) -> Result<Poly> {
    if !poly.has_terms() {
        return Ok(poly.clone());
    }
    for var in poly.terms().flat_map(|(vars, _)| vars) {
        let (Var::Term(term), false) = (var, known.contains_key(var)) else { continue };
        let whole = Poly::var(var.clone());
        let value = match (term.as_choice(), &**term) {
            _ if !whole.is_affine() || !whole.varies() => whole,
            (Some((_, then, _)), _) if domain.implies(&Cond::equal(&whole, then))? => {
                settled(then, domain, known)?
            }
            (Some((_, _, otherwise)), _) if domain.implies(&Cond::equal(&whole, otherwise))? => {
                settled(otherwise, domain, known)?
            }
            (_, Term::Select(cond, then, otherwise)) => {
                let (then_domain, other_domain) = (domain.such_that(cond), domain.such_that(&!cond.clone()));
                let then = settled(then, &then_domain, &mut BTreeMap::new())?;
                let is_plain = matches!(cond, Cond::AtLeastZero(poly) if !poly.has_terms());
                let cond =
                    if is_plain { cond.clone() } else { then_domain.simplify().gist(domain).to_cond()? };
                Poly::select(cond, then, settled(otherwise, &other_domain, &mut BTreeMap::new())?)
            }
            (_, Term::Min(a, b)) => settled(a, domain, known)?.least(settled(b, domain, known)?),
            (_, Term::Max(a, b)) => settled(a, domain, known)?.greatest(settled(b, domain, known)?),
            (_, Term::Floor(dividend, divisor)) => {
                let dividend = settled(dividend, domain, known)?;
                match domain.minimum(&whole)?.zip(domain.maximum(&whole)?) {
                    Some((least, most)) if least == most => least.into(),
                    _ => dividend.floor_div(divisor),
                }
            }
        };
        known.insert(var.clone(), value);
    }
    Ok(poly.substitute(&|var| known.get(var).cloned()))
}
