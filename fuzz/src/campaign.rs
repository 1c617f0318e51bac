//! Runs batches of kernels on several threads, and pins each failure on as little as possible.
//!
//! Which kernels meet which configuration depends on the seed and the count, never on the threads.

use std::path::PathBuf;
use std::slice;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use crate::configuration::Configuration;
use crate::generate::{Family, generate};
use crate::kernel::Kernel;
use crate::reproducer;
use crate::shrink::shrink;
use crate::tally::Tally;
use crate::trial::{Fault, Outcome, Verdict, Workshop};

/// Kernels per file: enough to hide the cost of starting the compiler and linking.
const LARGEST_BATCH: usize = 25;
/// Candidates tried for one failure; each costs two builds.
const SHRINK_BUDGET: usize = 200;
/// Programs between two progress lines.
const PROGRESS_INTERVAL: usize = 1000;

pub struct Campaign {
    pub workshop: Workshop,
    pub configurations: Vec<Configuration>,
    pub families: Vec<Family>,
    pub seed: u64,
    pub count: usize,
    pub shrink_limit: usize,
    pub failure_folder: PathBuf,
}

impl Campaign {
    pub fn run(&self, jobs: usize) -> Result<Tally> {
        let batch_size = self.count.div_ceil(self.configurations.len()).min(LARGEST_BATCH);
        let numbers: Vec<_> = (0..self.count as u64).collect();
        let batches: Vec<_> = numbers.chunks(batch_size).zip(self.configurations.iter().cycle()).collect();
        let (next, tally) = (AtomicUsize::new(0), Mutex::new(Tally::default()));
        let work = || -> Result<()> {
            while let Some(&(numbers, &configuration)) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let kernel = |&number| generate(self.seed, number, configuration.language(), &self.families);
                let kernels: Vec<_> = numbers.iter().map(kernel).collect();
                self.batch(&kernels, configuration, &tally)?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(tally.into_inner()?)
    }

    /// Returns whether a failure was reported.
    fn batch(&self, kernels: &[Kernel], configuration: Configuration, tally: &Mutex<Tally>) -> Result<bool> {
        let verdicts = match self.workshop.try_batch(kernels, configuration)? {
            Outcome::Ran(verdicts) => verdicts,
            Outcome::Failed(fault) if kernels.len() == 1 => {
                vec![Verdict { fault: Some(fault), ..Verdict::default() }]
            }
            Outcome::Failed(fault) => {
                let (left, right) = kernels.split_at(kernels.len() / 2);
                if !(self.batch(left, configuration, tally)? | self.batch(right, configuration, tally)?) {
                    self.report(kernels, &fault, configuration, tally)?;
                }
                return Ok(true);
            }
        };
        for (kernel, verdict) in kernels.iter().zip(&verdicts) {
            if let Some(fault) = &verdict.fault {
                let alone = slice::from_ref(kernel);
                let fails_alone = kernels.len() == 1 || self.fails(kernel, fault, configuration);
                self.report(if fails_alone { alone } else { kernels }, fault, configuration, tally)?;
            }
            let mut tally = tally.lock().expect("a worker panicked");
            tally.add(configuration.mode(), verdict);
            if tally.programs().is_multiple_of(PROGRESS_INTERVAL) {
                eprintln!("{} of {} programs, {} failed", tally.programs(), self.count, tally.failures);
            }
        }
        Ok(verdicts.iter().any(|verdict| verdict.fault.is_some()))
    }

    fn fails(&self, kernel: &Kernel, fault: &Fault, configuration: Configuration) -> bool {
        let outcome = self.workshop.try_batch(slice::from_ref(kernel), configuration);
        outcome.is_ok_and(|outcome| outcome.first_fault().as_ref() == Some(fault))
    }

    fn report(
        &self,
        kernels: &[Kernel],
        fault: &Fault,
        configuration: Configuration,
        tally: &Mutex<Tally>,
    ) -> Result<()> {
        let ordinal = {
            let mut tally = tally.lock().expect("a worker panicked");
            tally.failures += 1;
            tally.failures
        };
        let (first, last) = (kernels[0].number, kernels[kernels.len() - 1].number);
        let name =
            if first == last { format!("program-{first}") } else { format!("programs-{first}-to-{last}") };
        let folder = self.failure_folder.join(format!("seed-{}-{name}", self.seed));
        let write = |kernels: &[Kernel]| {
            reproducer::write(&folder, kernels, fault, configuration, &self.workshop.tools)
        };
        // Written before shrinking too, so that an interrupted campaign still leaves it.
        write(kernels)?;
        println!("FAILED: {fault} ({configuration}): {}", folder.join("reproduce").display());
        match kernels {
            // Each candidate that still hangs the compiler would cost the whole timeout.
            [kernel] if ordinal <= self.shrink_limit && *fault != Fault::CompilerTimeout => {
                write(&[shrink(kernel.clone(), SHRINK_BUDGET, |smaller| {
                    self.fails(smaller, fault, configuration)
                })])
            }
            _ => Ok(()),
        }
    }
}
