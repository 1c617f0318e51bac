//! Reads what the harness, the plugin's report and the compiler's remarks say about each kernel.

use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq)]
pub struct Run {
    pub hashes: Vec<String>,
    pub stopped_by: Option<String>,
    /// The counters of the report that are not zero, such as `optimized` and `overlap`.
    pub paths: BTreeSet<String>,
}

pub fn runs(output: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for line in output.lines() {
        if line.starts_with("kernel ") {
            runs.push(Run::default());
        }
        let Some(run) = runs.last_mut() else { continue };
        if let Some(hash) = line.strip_prefix("hash ") {
            run.hashes.push(hash.into());
        } else if let Some(cause) = line.strip_prefix("stopped by ") {
            run.stopped_by = Some(cause.into());
        } else if let Some((_, counters)) =
            line.strip_prefix("polytile: ").and_then(|rest| rest.rsplit_once(": "))
        {
            let counters = counters.split(", ").filter_map(|counter| counter.rsplit_once(' '));
            run.paths.extend(counters.filter(|&(_, count)| count != "0").map(|(path, _)| path.into()));
        }
    }
    runs
}

/// The transformations named in remarks, for the kernels that start on `first_lines`.
pub fn transformations(diagnostics: &str, first_lines: &[usize]) -> Vec<BTreeSet<String>> {
    let mut found = vec![BTreeSet::new(); first_lines.len()];
    for (line, steps) in diagnostics.lines().filter_map(remark) {
        if let Some(kernel) = first_lines.iter().rposition(|&first| first <= line) {
            found[kernel].extend(steps.split(", ").map(String::from));
        }
    }
    found
}

fn remark(text: &str) -> Option<(usize, &str)> {
    let (location, message) = text.split_once(": remark: optimized: ")?;
    Some((location.split(':').nth(1)?.parse().ok()?, message.split(" [-Rpass").next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn report_lines_belong_to_the_kernel_before_them() {
        let runs = runs(
            "kernel 4\nhash 1f\n\
             polytile: kernels.c:9:3: optimized 10, too small 0, overlap 0, assumption 0, no memory 0\n\
             kernel 5\n\
             polytile: kernels.c:30:3: optimized 0, too small 2, overlap 0, assumption 0, no memory 0\n\
             stopped by Alarm clock\n",
        );
        assert_eq!(
            runs[0],
            Run { hashes: vec!["1f".into()], stopped_by: None, paths: ["optimized".into()].into() }
        );
        assert_eq!(runs[1].paths, ["too small".into()].into());
        assert_eq!(runs[1].stopped_by.as_deref(), Some("Alarm clock"));
    }

    #[test]
    fn remarks_belong_to_the_kernel_around_their_line() {
        let found = transformations(
            "kernels.c:31:3: remark: optimized: cache tile, pack [-Rpass=polytile]",
            &[6, 25],
        );
        assert_eq!(found, [BTreeSet::new(), ["cache tile".into(), "pack".into()].into()]);
    }
}
