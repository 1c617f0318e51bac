//! Joins statements, domains and assumptions into a `Scop`.

use super::collapsed::will_be_affine;
use super::domains::{Domains, domains};
use super::linear::Base;
use super::locals::length_in_bytes;
use super::statements::Lifter;
use super::tidy::drop_excluded_cases;
use crate::algebra::{Cond, Poly};
use crate::detect::{BlockId, Extent, Obstacle, Rejection};
use crate::isl::{Context, Set};
use crate::model::*;
use std::collections::BTreeSet;

pub const MAX_STATEMENTS: usize = 120;
pub const MAX_ARRAYS: usize = 32;
/// In loop bounds and conditions.
pub const MAX_PARAMETERS: usize = 20;

impl Lifter<'_, '_> {
    /// Its subscripts are still offsets in bytes.
    pub fn into_scop(mut self, context: &Context, names: Vec<String>) -> Result<Scop, Rejection> {
        self.check_limits()?;
        self.control.needs.extend(self.evaluator.carried_needs().ok_or(Obstacle::Exit)?);
        let is_nest = self.evaluator.region.extent == Extent::Nest;
        // Whether a bound is loaded must not depend on what is assumed about it.
        let exact = (is_nest && !self.evaluator.sites.is_empty())
            .then(|| domains(self.evaluator, self.control, context, false))
            .transpose()?;
        let (domains, mut assumptions) = domains(self.evaluator, self.control, context, is_nest)?;
        self.size_scratch(&domains)?;
        assumptions.extend(self.assumptions(&domains)?);
        let mut scop = Scop {
            invariants: Invariants::default(),
            arrays: self.declared.arrays.iter().map(|(array, _)| array.clone()).collect(),
            statements: self.statements(&domains, names)?,
            context: Set::new(context, 0, &Cond::TRUE),
            assumptions,
            hoisted: Vec::new(),
            errno_address: None,
            imported_schedule: None,
        };
        if is_nest {
            drop_excluded_cases(&mut scop)?;
        }
        scop.hoisted = self.hoisted_loads(&scop, exact.as_ref().map_or(&domains, |exact| &exact.0))?;
        Ok(scop)
    }

    fn check_limits(&self) -> Result<(), Rejection> {
        let parameters: BTreeSet<_> =
            self.control.edges.values().flat_map(|cond| InvariantId::among(cond.variables())).collect();
        let statements = self.drafts.iter().filter(|draft| draft.body.effects().next().is_some()).count();
        let counts = [
            ("statements", statements, MAX_STATEMENTS),
            ("arrays", self.declared.flat_arrays.len(), MAX_ARRAYS),
            ("parameters in its bounds", parameters.len(), MAX_PARAMETERS),
        ];
        match counts.into_iter().find(|(_, count, limit)| count > limit) {
            Some((what, _, limit)) => Err(Obstacle::Limit(what, limit).into()),
            None => Ok(()),
        }
    }

    /// Gives each allocation the most that it ever asks for.
    fn size_scratch(&mut self, domains: &Domains) -> Result<(), Rejection> {
        for flat in &self.declared.flat_arrays {
            let Base::Scratch(allocation) = flat.base else { continue };
            let reject = || Obstacle::Instruction("an allocation whose size depends on data").at(allocation);
            let length = length_in_bytes(self.evaluator, allocation).map_err(|_| reject())?;
            let (block, bytes) = (
                self.evaluator.home(allocation).ok_or_else(reject)?,
                self.evaluator.name_invariant_parts(&length.poly),
            );
            let most = match domains.get(&block) {
                _ if !bytes.varies() => bytes,
                Some(domain) if bytes.is_affine() => domain.parametric_maximum(&bytes)?,
                _ => return Err(reject()),
            };
            self.control.needs.push((block, length.needs));
            if let Storage::Local(so_far) = &mut self.declared.arrays[flat.id.0].0.storage {
                *so_far = most.greatest(so_far.clone());
            }
        }
        Ok(())
    }

    fn statements(&self, domains: &Domains, names: Vec<String>) -> Result<Vec<Statement>, Rejection> {
        let (graph, blocks) = (self.evaluator.graph, &self.evaluator.region.blocks);
        let mut statements = Vec::new();
        for (index, (draft, name)) in self.drafts.iter().zip(names).enumerate() {
            let Some(domain) = domains.get(&draft.block).filter(|_| draft.body.effects().next().is_some())
            else {
                continue;
            };
            let id = |header: BlockId| {
                LoopId(blocks.iter().position(|block| *block == header).expect("a loop of the region"))
            };
            let mut loops: Vec<_> = graph.loops_around(draft.block).take(domain.dims()).map(id).collect();
            loops.reverse();
            let mut domain = domain.clone();
            for (inner, count) in draft.repeats.iter().enumerate() {
                let element = Poly::iter(loops.len());
                loops.push(LoopId(blocks.len() + index + inner * self.drafts.len()));
                domain = domain
                    .resize(loops.len())
                    .such_that(&Cond::le(0, &element).and(Cond::lt(element, count)));
            }
            if !domain.is_empty()? {
                statements.push(Statement {
                    name,
                    loops,
                    domain: domain.simplify(),
                    body: draft.body.slice(draft.body.effects()),
                    as_written: AsWritten {
                        divisions: self.evaluator.absorbed_divisions(draft.block),

                        may_overlap: self.evaluator.may_overlap(draft.block),
                        ..Default::default()
                    },
                });
            }
        }
        Ok(statements)
    }

    fn assumptions(&mut self, domains: &Domains) -> Result<Vec<Assumption>, Rejection> {
        let mut found = Vec::new();
        for (block, domain) in
            self.control.blocks.iter().filter_map(|block| Some((block, domains.get(block)?)))
        {
            let reject = || Obstacle::Check.at(self.evaluator.graph[*block].terminator());
            let own = self.control.needs.iter().filter(|(other, _)| other == block);
            let mut needs: BTreeSet<Need> = own.flat_map(|(_, needs)| needs.iter().cloned()).collect();
            let mut choices = Vec::new();
            for (_, check) in self.control.checks.iter().filter(|(other, _)| other == block) {
                needs.extend(check.inequalities().map(|value| Need {
                    value: value.clone(),
                    low: 0,
                    high: i64::MAX,
                }));
                choices.extend(check.conjuncts().iter().filter(|part| !matches!(part, Cond::AtLeastZero(_))));
            }
            if !needs.iter().all(|need| will_be_affine(&need.value)) {
                return Err(reject());
            }
            let failure = reject();
            found.extend(needs.into_iter().map(|need| Assumption { need, domain: domain.clone() }));
            for choice in choices {
                let fails = !choice.map(&mut |poly| self.evaluator.name_invariant_parts(poly));
                if !fails.is_affine() {
                    return Err(failure);
                }
                found.push(Assumption {
                    need: Need { value: Poly::default(), low: 1, high: 1 },
                    domain: domain.such_that(&fails),
                });
            }
        }
        Ok(found)
    }
}
