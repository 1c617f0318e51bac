//! Asks whether conditions on loop variables can hold.

use crate::algebra::{Cond, Poly, Var, is_solvable};
use crate::isl::{Context, Result, Set};
use crate::model::Scop;
use std::cell::RefCell;
use std::collections::HashMap;

pub struct Facts {
    context: Context,
    answers: RefCell<HashMap<Cond, bool>>,
}

impl Facts {
    pub fn new(scop: &Scop) -> Self {
        Self { context: scop.context.context().clone(), answers: RefCell::default() }
    }

    pub fn is_possible(&self, cond: &Cond) -> Result<bool> {
        if let Some(answer) = is_solvable(cond).or_else(|| self.answers.borrow().get(cond).copied()) {
            return Ok(answer);
        }
        let answer = !as_set(&self.context, cond, &[]).is_empty()?;
        self.answers.borrow_mut().insert(cond.clone(), answer);
        Ok(answer)
    }

    pub fn implies(&self, known: &Cond, cond: &Cond) -> Result<bool> {
        Ok(known.plainly_implies(cond) || !self.is_possible(&known.clone().and(!cond.clone()))?)
    }

    /// Less each conjunct that follows from `known` and the others.
    pub fn simplify(&self, cond: &Cond, known: &Cond) -> Result<Cond> {
        let mut parts: Vec<_> =
            cond.conjuncts().iter().filter(|part| !known.plainly_implies(part)).cloned().collect();
        for position in (0..parts.len()).rev() {
            let part = parts.remove(position);
            if !self.implies(&Cond::all(parts.iter().cloned().chain([known.clone()])), &part)? {
                parts.insert(position, part);
            }
        }
        Ok(Cond::all(parts))
    }

    /// Less the alternatives that the other conjuncts rule out.
    pub fn without_impossible_cases(&self, cond: &Cond) -> Result<Cond> {
        let (choices, mut plain) = cond.partition(|part| matches!(part, Cond::Any(_)));
        for choice in choices.conjuncts() {
            let Cond::Any(cases) = choice else { unreachable!("partitioned so") };
            let mut possible = Vec::new();
            for case in cases {
                possible.extend(self.is_possible(&plain.clone().and(case.clone()))?.then(|| case.clone()));
            }
            plain = plain.and(Cond::any(possible));
        }
        Ok(plain)
    }

    /// Like `simplify`, but false if the condition cannot hold.
    pub fn decide(&self, cond: &Cond, known: &Cond) -> Result<Cond> {
        match self.is_possible(&known.clone().and(cond.clone()))? {
            true => self.simplify(cond, known),
            false => Ok(Cond::FALSE),
        }
    }
}

/// The points that satisfy `cond`, with `leading` as the first dimensions.
pub fn as_set(context: &Context, cond: &Cond, leading: &[Var]) -> Set {
    let others =
        cond.variables().into_iter().filter(|var| matches!(var, Var::Dim(_)) && !leading.contains(var));
    let dims: Vec<_> = leading.iter().cloned().chain(others).collect();
    let rename = |var: &Var| dims.iter().position(|dim| dim == var).map(Poly::iter);
    Set::new(context, dims.len(), &cond.map(&mut |poly| poly.substitute(&rename)))
}
