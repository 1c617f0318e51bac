//! Writes a failure as a folder that needs only the compiler and the plugin: the sources and a
//! script that exits with 0 once the fault is mended.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;

use crate::configuration::{Command, Configuration, Tools, harness_command};
use crate::kernel::Kernel;
use crate::render::render;
use crate::trial::{Fault, HARNESS, INTERNAL_ERROR, TIMEOUT_SECONDS};

pub fn write(
    folder: &Path,
    kernels: &[Kernel],
    fault: &Fault,
    configuration: Configuration,
    tools: &Tools,
) -> Result<()> {
    let line = |command: &Command| shlex::try_join(command.iter().map(String::as_str));
    let mut script =
        format!("#!/bin/bash\n# {fault} ({configuration})\nset -eux -o pipefail\ncd \"$(dirname \"$0\")\"\n");
    for command in [harness_command(tools)].into_iter().chain(configuration.reference_commands(tools)) {
        script += &format!("{}\n", line(&command)?);
    }
    for command in configuration.subject_commands(tools) {
        script += &format!("timeout {TIMEOUT_SECONDS} {} 2>&1 | tee diagnostics.txt\n", line(&command)?);
        script += &format!("if grep -q '{INTERNAL_ERROR}' diagnostics.txt; then exit 1; fi\n");
    }
    for program in ["reference", "subject"] {
        script += &format!("{} | tee {program}.txt\n", line(&Configuration::run_command(program))?);
    }
    script += "if grep -q '^stopped' reference.txt; then exit 1; fi\n";
    script += "grep -v '^polytile: ' subject.txt | diff reference.txt -\n";
    fs::create_dir_all(folder)?;
    render(kernels).write(folder)?;
    fs::write(folder.join("harness.c"), HARNESS)?;
    fs::write(folder.join("reproduce"), script)?;
    Ok(fs::set_permissions(folder.join("reproduce"), fs::Permissions::from_mode(0o755))?)
}
