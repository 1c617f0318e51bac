//! LLVM's passes for a generated function. It is defined after the host's own have run, since it needs
//! few of them and they would take a tenth of the time that polytile adds to a compilation.

use crate::loops::{Code, Pace, Program};

/// As `opt -passes` takes them.
pub fn clean_up(program: &Program) -> String {
    let is_open = |code: &&Code| matches!(code, Code::For(own) if own.pace == Pace::Open);
    let mut passes = vec!["sroa,early-cse,simplifycfg,loop-mssa(licm),early-cse"];
    if program.code.descendants().iter().any(is_open) {
        passes.push("loop-vectorize");
    }
    passes.push("instcombine<no-verify-fixpoint>,simplifycfg,vector-combine,loop-unroll<O3>");
    passes.push("instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg");
    passes.join(",")
}
