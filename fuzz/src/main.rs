//! The command line of the fuzzer.
//!
//! `generate` makes kernels, `render` prints them as C or Fortran, `trial` builds and compares a batch,
//! and `campaign` runs many batches and has `shrink` and `reproducer` deal with what fails.

mod affine;
mod campaign;
mod configuration;
mod footprint;
mod generate;
mod kernel;
mod memory;
mod render;
mod reproducer;
mod shrink;
mod tally;
mod transcript;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use generate::FAMILIES;

/// Builds random loop programs with and without polytile and compares their results.
///
/// Batches of programs cycle through the plugin's options, the polytile-codegen route and three x86
/// targets. Exits with 1 on a difference, crash, timeout or internal error, each of which leaves a
/// folder with the program and a `reproduce` script.
#[derive(Parser)]
struct Arguments {
    /// The plugin to test
    #[arg(long)]
    plugin: PathBuf,
    /// The clang that loads the plugin: a name on the PATH or an absolute path
    #[arg(long, default_value = "clang-22")]
    clang: String,
    /// Write a share of the programs in Fortran, for this flang (22 or later), named as clang is
    #[arg(long, value_name = "PATH")]
    flang: Option<String>,
    /// Write only these families of nests
    #[arg(long, value_delimiter = ',', value_parser = FAMILIES.map(|family| family.name))]
    families: Vec<String>,
    /// The same seed gives the same programs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to test
    #[arg(long, default_value = "1000")]
    count: NonZeroUsize,
    /// How many batches to build at once
    #[arg(long, default_value = "2")]
    jobs: NonZeroUsize,
    /// Leave out the configurations that need OpenMP
    #[arg(long)]
    no_parallel: bool,
    /// Fail if a smaller share of the programs ran optimized code
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    min_optimized: f64,
    /// Where to leave reproducers
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz-failures")]
    failures: PathBuf,
    /// Shrink only this many failures; later ones are left as generated
    #[arg(long, value_name = "COUNT", default_value_t = 3)]
    shrink: usize,
    /// Check the generator too: build the C reference with the address and undefined-behaviour sanitizers
    #[arg(long)]
    sanitize: bool,
}

/// The opt of the same LLVM as `clang`.
fn matching_opt(clang: &str) -> Result<String> {
    let found = std::process::Command::new(clang).arg("-print-prog-name=opt").output();
    Ok(String::from_utf8(found.with_context(|| format!("cannot run {clang}"))?.stdout)?.trim_end().into())
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let plugin = (arguments.plugin.canonicalize())
        .with_context(|| format!("no plugin at {}", arguments.plugin.display()))?;
    let configurations = configuration::cycle(!arguments.no_parallel, arguments.flang.is_some());
    let mut families = FAMILIES.to_vec();
    families.retain(|family| {
        arguments.families.is_empty() || arguments.families.iter().any(|name| name == family.name)
    });
    let tools = configuration::Tools {
        opt: matching_opt(&arguments.clang)?,
        clang: arguments.clang,
        flang: arguments.flang,
        plugin: plugin.display().to_string(),
        sanitize: arguments.sanitize,
    };
    let campaign = campaign::Campaign {
        workshop: trial::Workshop::new(tools)?,
        configurations,
        families,
        seed: arguments.seed,
        count: arguments.count.get(),
        shrink_limit: arguments.shrink,
        failure_folder: arguments.failures,
    };
    let tally = campaign.run(arguments.jobs.get())?;
    println!("{tally}");
    let too_few = tally.optimized_percent() < arguments.min_optimized;
    if too_few {
        println!("FAILED: fewer than {}% ran optimized code", arguments.min_optimized);
    }
    Ok(if too_few || tally.failures > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
