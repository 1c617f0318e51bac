//! Counts what a campaign exercised, since a run in which no optimized code ran proves nothing.

use std::collections::BTreeMap;
use std::fmt;

use crate::trial::Verdict;

#[derive(Default)]
pub struct Tally {
    pub failures: usize,
    total: Count,
    modes: BTreeMap<String, Count>,
    paths: BTreeMap<String, usize>,
    transformations: BTreeMap<String, usize>,
}

#[derive(Default)]
struct Count {
    programs: usize,
    optimized: usize,
}

impl Tally {
    pub fn add(&mut self, mode: String, verdict: &Verdict) {
        let optimized = verdict.paths.contains("optimized");
        for count in [&mut self.total, self.modes.entry(mode).or_default()] {
            count.programs += 1;
            count.optimized += usize::from(optimized);
        }
        for path in &verdict.paths {
            *self.paths.entry(path.clone()).or_default() += 1;
        }
        for step in verdict.transformations.iter().filter(|_| optimized) {
            *self.transformations.entry(step.clone()).or_default() += 1;
        }
    }

    pub fn programs(&self) -> usize {
        self.total.programs
    }

    pub fn optimized_percent(&self) -> f64 {
        100.0 * self.total.optimized as f64 / self.total.programs as f64
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Programs that ran optimized code, by mode:")?;
        for (mode, count) in &self.modes {
            writeln!(out, "  {mode:36}{:6} of {}", count.optimized, count.programs)?;
        }
        for (title, counts) in [
            ("Programs by outcome of the run-time check:", &self.paths),
            ("Programs that ran optimized code, by transformation:", &self.transformations),
        ] {
            writeln!(out, "{title}")?;
            counts.iter().try_for_each(|(name, count)| writeln!(out, "  {name:36}{count:6}"))?;
        }
        let (Count { programs, optimized }, percent) = (&self.total, self.optimized_percent());
        write!(
            out,
            "{programs} programs, {optimized} ran optimized code ({percent:.0}%), {} failed",
            self.failures
        )
    }
}
