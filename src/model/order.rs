//! The order in which the instances of a model run.

use super::{Scop, StmtId};
use crate::algebra::{Cond, Poly};

impl Scop {
    /// The original order as one vector of times for each statement, all of one length.
    pub fn original_schedule(&self) -> Vec<Vec<Poly>> {
        fn fill(scop: &Scop, members: &[StmtId], depth: usize, times: &mut [Vec<Poly>]) {
            let loop_at = |id: &StmtId| scop[*id].loops.get(depth).copied();
            let groups: Vec<_> =
                members.chunk_by(|a, b| loop_at(a).is_some() && loop_at(a) == loop_at(b)).collect();
            for (position, group) in groups.iter().enumerate() {
                for id in *group {
                    times[id.0].extend((groups.len() > 1).then(|| Poly::constant(position as i128)));
                    times[id.0].extend(loop_at(id).map(|_| Poly::iter(depth)));
                }
                if loop_at(&group[0]).is_some() {
                    fill(scop, group, depth + 1, times);
                }
            }
        }
        let mut times = vec![Vec::new(); self.statements.len()];
        fill(self, &self.ids().collect::<Vec<_>>(), 0, &mut times);
        let length = times.iter().map(Vec::len).max().unwrap_or(0);
        times.iter_mut().for_each(|time| time.resize(length, Poly::default()));
        times
    }

    /// The imported order if there is one, and otherwise the original.
    pub fn schedule(&self) -> Vec<Vec<Poly>> {
        self.imported_schedule.clone().unwrap_or_else(|| self.original_schedule())
    }

    /// On an instance of `first` followed by one of `second`: `first` originally runs earlier.
    pub fn runs_before(&self, first: StmtId, second: StmtId) -> Cond {
        let shared = self[first].shared_depth(&self[second]);
        let later: Vec<_> = (0..shared).map(|depth| Poly::iter(self[first].depth() + depth)).collect();
        lexicographically_less(&self[first].iterators()[..shared], &later, first < second)
    }
}

/// Whether time `a` comes before time `b`; `on_tie` if they are equal.
pub fn lexicographically_less(a: &[Poly], b: &[Poly], on_tie: bool) -> Cond {
    let equal_before = |level: usize| Cond::all((0..level).map(|outer| Cond::equal(&a[outer], &b[outer])));
    let strict = (0..a.len()).map(|level| equal_before(level).and(Cond::lt(&a[level], &b[level])));
    Cond::any(strict.chain(on_tie.then(|| equal_before(a.len()))))
}
