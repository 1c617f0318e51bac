//! What a program consists of and refers to.

use super::{Code, Program, Step};
use crate::algebra::Var;
use crate::model::{InvariantId, Storage};
use std::collections::BTreeSet;

impl Program {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        let runs = self
            .code
            .descendants()
            .into_iter()
            .filter_map(|code| if let Code::Run(run) = code { Some(run) } else { None });
        runs.flat_map(|run| &run.steps).map(|(step, _)| step)
    }

    pub fn uses(&self, array: usize) -> bool {
        self.steps().any(|step| matches!(step, Step::Load(transfer) | Step::Store(transfer, _) if transfer.place.array.0 == array))
    }

    /// The invariants that operations use, and that scalars start with.
    pub fn invariants_as_data(&self) -> Vec<InvariantId> {
        let mut ids = Vec::new();
        for step in self.steps() {
            match step {
                Step::Invariant(id) => ids.push(*id),
                Step::Index(poly, _) => ids.extend(InvariantId::among(poly.variables())),
                _ => {}
            }
        }
        for (index, array) in self.arrays.iter().enumerate() {
            if let Storage::Scalar { initial, output } = array.storage {
                ids.extend(initial.filter(|_| output.is_some() || self.uses(index)));
            }
        }
        ids
    }

    /// With a parameter for each invariant, whatever its type.
    pub fn variables(&self) -> BTreeSet<Var> {
        let (mut polys, mut conds, mut ids) = (Vec::new(), Vec::new(), self.invariants_as_data());
        for code in self.code.descendants() {
            match code {
                Code::For(own) => polys.extend([&own.first, &own.last]),
                Code::If { cond, .. } => conds.push(cond),
                Code::Scan { first, last, cases, .. } => {
                    polys.extend([first, last].into_iter().chain(cases.iter().map(|case| &case.next)));
                    conds.extend(cases.iter().map(|case| &case.cond));
                }
                Code::Block(_) | Code::Run(_) => {}
            }
        }
        for step in self.steps() {
            match step {
                Step::Index(poly, _) => polys.push(poly),
                Step::Test(cond) => conds.push(cond),
                Step::Load(transfer) | Step::Store(transfer, _) => polys.extend(&transfer.place.subscripts),
                Step::Prefetch(place) => polys.extend(&place.subscripts),
                _ => {}
            }
        }
        for (index, array) in self.arrays.iter().enumerate() {
            match &array.storage {
                _ if !self.uses(index) => continue,
                Storage::Memory { base, .. } => ids.push(*base),
                Storage::Rows(field) => ids.push(field.table),
                Storage::Local(bytes) => polys.push(bytes),
                Storage::Scalar { .. } | Storage::Temporary | Storage::Errno => {}
            }
            polys.extend(&array.strides);
        }
        let in_polys = polys
            .into_iter()
            .flat_map(|poly| poly.variables())
            .chain(ids.into_iter().map(|id| Var::Param(id.0)));
        in_polys.chain(conds.into_iter().flat_map(|cond| cond.variables())).collect()
    }
}
