//! Data flows one way through the crate. This says which module may name which, and where `unsafe`
//! and LLVM may appear.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module, with the modules that it may use. Those it may use come before it.
const LAYERS: [(&str, &str); 19] = [
    ("algebra", ""),
    ("options", ""),
    ("isl", "algebra"),
    ("model", "algebra isl"),
    ("testing", "algebra isl model"),
    ("target", "model"),
    ("plan", "algebra model"),
    ("scalars", "algebra isl model options"),
    ("loops", "algebra isl model plan target"),
    ("schedule", "algebra isl loops model options plan target"),
    // It must share no reasoning with the scheduler.
    ("verify", "algebra isl model plan"),
    ("check", "algebra isl model"),
    ("jscop", "algebra isl model"),
    ("optimize", "algebra check isl loops model options plan scalars schedule target verify"),
    // Only these see IR.
    ("llvm", "model"),
    ("detect", "isl llvm model"),
    ("lift", "algebra detect isl llvm model"),
    ("codegen", "algebra check detect lift llvm loops model plan"),
    (
        "plugin",
        "algebra check codegen detect isl jscop lift llvm loops model optimize options plan scalars target",
    ),
];

/// Each word, with the only modules that may contain it.
const RESERVED: [(&str, &str); 5] = [
    ("unsafe", "isl llvm plugin"),
    ("inkwell", "llvm"),
    ("llvm_sys", "llvm"),
    ("llvm_plugin", "llvm plugin"),
    ("isl_rs", "isl"),
];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The module, path and code without comments of each file that is not a test.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |path: PathBuf| {
        let module =
            path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().replace(".rs", "");
        let text = fs::read_to_string(&path).unwrap();
        (
            module,
            path,
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
        )
    };
    let is_code = |path: &PathBuf| !path.ends_with("tests.rs") && !path.ends_with("lib.rs");
    files(root.clone()).into_iter().filter(is_code).map(source).collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The modules that follow `crate::`, alone or in braces.
fn modules_used(code: &str) -> impl Iterator<Item = &str> {
    let named = code.split("crate::").skip(1).flat_map(|rest| match rest.starts_with('{') {
        true => words(rest.split(';').next().unwrap()).take(usize::MAX),
        false => words(rest).take(1),
    });
    named.filter(|word| LAYERS.iter().any(|(module, _)| module == word))
}

#[test]
fn modules_use_only_their_lower_layers() {
    for (module, path, code) in sources() {
        let position = LAYERS.iter().position(|(name, _)| *name == module);
        let position = position.unwrap_or_else(|| panic!("{module} has no place in LAYERS"));
        for used in modules_used(&code).filter(|used| *used != module) {
            let is_lower = LAYERS[..position].iter().any(|(name, _)| *name == used);
            assert!(is_lower && words(LAYERS[position].1).any(|name| name == used), "{path:?} uses {used}");
        }
    }
}

#[test]
fn foreign_code_stays_behind_its_wrappers() {
    for (module, path, code) in sources() {
        for (word, _) in RESERVED.iter().filter(|(_, owners)| !words(owners).any(|owner| owner == module)) {
            assert!(!words(&code).any(|other| other == *word), "{path:?} has `{word}`");
        }
    }
}
