//! At the edge of a domain a wide strip runs few vectors at a time, which wastes fewer lanes and needs
//! less code.

use super::lanes::Spread;
use super::nest::{Lowering, Scope};
use super::pieces::{Role, variable, within};
use super::region::Member;
use super::{Code, Result};
use crate::algebra::{Poly, interval};

impl Lowering<'_> {
    /// The code that `run` makes, for each part of the strip around the loop at `depth` that is in use.
    pub fn in_narrow_parts(
        &self,
        members: &[&Member],
        depth: usize,
        scope: &Scope,
        run: impl Fn(&Scope) -> Result<Code>,
    ) -> Result<Code> {
        let is_wide = |spread: &Spread| spread.lanes > 1 && spread.count > 1 && spread.depth != depth;
        let Some(position) = scope.spreads.iter().position(is_wide) else { return run(scope) };
        let wide = &scope.spreads[position];
        let last_lane = |member: &&Member| {
            let own = self.project(&member.mask.clone().and(scope.limits()), &|var| {
                *var == wide.point || scope.bound.contains(var)
            })?;
            Ok(interval(&own, &wide.point).last().unwrap_or(wide.first.clone()))
        };
        let ends = members.iter().map(last_lane).collect::<Result<Vec<_>>>()?;
        let last = ends.into_iter().reduce(Poly::greatest).unwrap_or_default();
        if (&last - &wide.first).as_constant().is_some_and(|last| last >= (wide.width() - wide.lanes) as i128)
        {
            return run(scope);
        }

        // Without a jam a single vector would wait for its own results, so halves of the strip go first.
        let half = (scope.spreads.len() == 1 && wide.count >= 4).then_some(wide.count / 2);
        let (narrow, mut first, mut parts) =
            (variable(wide.depth, Role::Narrow), wide.first.clone(), Vec::new());
        for count in half.into_iter().chain([1]) {
            let (start, step) = (Poly::var(narrow.clone()), wide.lanes * count);
            let mut inner = scope.binding(&narrow, &within(&start, &wide.first, wide.width() - step + 1));
            inner.spreads[position] = Spread { first: start, count, ..wide.clone() };
            // Each of the vectors has a lane in use.
            let latest = &last - (step - wide.lanes) as i128;
            let rounds = ((&latest - &first).floor_div(step as i128) + 1).greatest(0.into());
            parts.push(Code::repeat(narrow.clone(), first.clone(), latest, step, run(&inner)?));
            first = first + rounds * step as i128;
        }
        Ok(Code::Block(parts))
    }
}
