//! Builds a batch of kernels with and without the plugin, runs both and judges each kernel.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs, process};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::configuration::{Command, Configuration, Tools, harness_command};
use crate::kernel::Kernel;
use crate::render::render;
use crate::transcript::{self, Run};

pub const HARNESS: &str = include_str!("harness.c");
pub const INTERNAL_ERROR: &str = "polytile: internal error";
pub const TIMEOUT_SECONDS: &str = "120";
/// The exit status of `timeout` when time runs out.
const TIMED_OUT: i32 = 124;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Difference,
    Stopped(String),
    InternalError,
    CompilerFailure,
    CompilerTimeout,
    /// The program fails without the plugin, which is the generator's fault.
    Invalid,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Difference => write!(out, "results differ"),
            Self::Stopped(cause) => write!(out, "the program was stopped by {cause}"),
            Self::InternalError => write!(out, "internal error in the plugin"),
            Self::CompilerFailure => write!(out, "the compiler failed"),
            Self::CompilerTimeout => write!(out, "the compiler timed out"),
            Self::Invalid => write!(out, "the program fails without the plugin"),
        }
    }
}

#[derive(Default)]
pub struct Verdict {
    pub fault: Option<Fault>,
    pub paths: BTreeSet<String>,
    pub transformations: BTreeSet<String>,
}

pub enum Outcome {
    /// One verdict per kernel.
    Ran(Vec<Verdict>),
    /// The batch failed as a whole.
    Failed(Fault),
}

impl Outcome {
    pub fn first_fault(self) -> Option<Fault> {
        match self {
            Self::Ran(verdicts) => verdicts.into_iter().find_map(|verdict| verdict.fault),
            Self::Failed(fault) => Some(fault),
        }
    }
}

/// The tools, and a folder that holds the compiled harness.
pub struct Workshop {
    pub tools: Tools,
    folder: TempDir,
}

impl Workshop {
    pub fn new(tools: Tools) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("harness.c"), HARNESS)?;
        let built = execute(&harness_command(&tools), folder.path())?;
        ensure!(
            built.status.success(),
            "cannot build the harness: {}",
            String::from_utf8_lossy(&built.stderr)
        );
        if let Some(flang) = &tools.flang {
            let answer = execute(&vec![flang.clone(), "--version".into()], folder.path())?;
            ensure!(answer.status.success(), "cannot run {flang}");
        }
        Ok(Self { tools, folder })
    }

    pub fn try_batch(&self, kernels: &[Kernel], configuration: Configuration) -> Result<Outcome> {
        let scratch = tempfile::tempdir_in(self.folder.path())?;
        let folder = scratch.path();
        let source = render(kernels);
        source.write(folder)?;
        fs::hard_link(self.folder.path().join("harness.o"), folder.join("harness.o"))?;
        for command in configuration.reference_commands(&self.tools) {
            if !execute(&command, folder)?.status.success() {
                return Ok(Outcome::Failed(Fault::Invalid));
            }
        }
        let mut diagnostics = String::new();
        for command in configuration.subject_commands(&self.tools) {
            let built = execute(&command, folder)?;
            diagnostics += &String::from_utf8_lossy(&built.stderr);
            match built.status.code() {
                _ if diagnostics.contains(INTERNAL_ERROR) => {
                    return Ok(Outcome::Failed(Fault::InternalError));
                }
                Some(0) => {}
                Some(TIMED_OUT) => return Ok(Outcome::Failed(Fault::CompilerTimeout)),
                _ => return Ok(Outcome::Failed(Fault::CompilerFailure)),
            }
        }
        let (expected, actual) = (run("reference", folder)?, run("subject", folder)?);
        let (Some(expected), Some(actual)) = (&expected, actual) else {
            let fault =
                if expected.is_none() { Fault::Invalid } else { Fault::Stopped("its harness".into()) };
            return Ok(Outcome::Failed(fault));
        };
        ensure!(
            expected.len() == kernels.len() && actual.len() == kernels.len(),
            "the harness skipped kernels"
        );
        let transformations = transcript::transformations(&diagnostics, &source.first_lines);
        let verdicts = expected.iter().zip(actual).zip(transformations).map(|((expected, actual), steps)| {
            Verdict { fault: judge(expected, &actual), paths: actual.paths, transformations: steps }
        });
        Ok(Outcome::Ran(verdicts.collect()))
    }
}

fn judge(expected: &Run, actual: &Run) -> Option<Fault> {
    if expected.stopped_by.is_some() {
        Some(Fault::Invalid)
    } else if let Some(cause) = &actual.stopped_by {
        Some(Fault::Stopped(cause.clone()))
    } else {
        (expected.hashes != actual.hashes).then_some(Fault::Difference)
    }
}

/// `None` if the harness did not finish.
fn run(program: &str, folder: &Path) -> Result<Option<Vec<Run>>> {
    let output = execute(&Configuration::run_command(program), folder)?;
    Ok(output.status.success().then(|| transcript::runs(&String::from_utf8_lossy(&output.stdout))))
}

fn execute(command: &Command, folder: &Path) -> Result<process::Output> {
    process::Command::new("timeout")
        .arg(TIMEOUT_SECONDS)
        .args(command)
        .current_dir(folder)
        // A crashing clang leaves copies of its input in the temporary folder.
        .env("TMPDIR", folder)
        .output()
        .context("cannot start `timeout`")
}
