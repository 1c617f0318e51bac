//! The ways a batch of kernels is built, and the exact commands for each.
//!
//! The same commands run in a campaign and are written into a reproducer.

use std::fmt;

use crate::kernel::Language;

const TARGETS: [&str; 3] = ["native", "x86-64-v3", "x86-64"];
const MODES: [(Route, &str); 15] = [
    (Route::Clang, "force tile-size=4"),
    (Route::Clang, ""),
    (Route::Clang, "force"),
    (Route::Codegen, ""),
    (Route::Clang, "force tile-size=7"),
    (Route::Clang, "force parallel tile-size=8"),
    (Route::Clang, "force tile-size=16"),
    (Route::Codegen, "statements=block"),
    (Route::Clang, "force tile-size=32"),
    (Route::Clang, "force tile-size=2"),
    (Route::Clang, "parallel"),
    (Route::Flang, "force tile-size=4"),
    (Route::Flang, ""),
    (Route::Flang, "force"),
    (Route::Flang, "force parallel tile-size=8"),
];

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Clang,
    /// Regenerates each nest in its original order, through opt.
    Codegen,
    Flang,
}

pub struct Tools {
    pub clang: String,
    pub flang: Option<String>,
    pub opt: String,
    pub plugin: String,
    pub sanitize: bool,
}

#[derive(Clone, Copy)]
pub struct Configuration {
    route: Route,
    options: &'static str,
    target: &'static str,
}

pub type Command = Vec<String>;

/// Every mode on every target, ordered so that a short prefix has all modes and all targets.
pub fn cycle(parallel: bool, fortran: bool) -> Vec<Configuration> {
    let modes = MODES.iter().filter(|mode| parallel || !mode.1.contains("parallel"));
    let modes = modes.filter(|mode| fortran || mode.0 != Route::Flang).enumerate();
    (0..TARGETS.len())
        .flat_map(|round| {
            modes.clone().map(move |(position, &(route, options))| Configuration {
                route,
                options,
                target: TARGETS[(position + round) % TARGETS.len()],
            })
        })
        .collect()
}

fn command(start: &[&str], words: &str) -> Command {
    start.iter().copied().chain(words.split_whitespace()).map(String::from).collect()
}

pub fn harness_command(tools: &Tools) -> Command {
    command(&[&tools.clang], "-O2 -c harness.c -o harness.o")
}

impl Configuration {
    pub fn language(self) -> Language {
        if self.route == Route::Flang { Language::Fortran } else { Language::C }
    }

    /// Left to itself, flang fuses whichever multiplications and additions end up side by side.
    fn flang_command(self, tools: &Tools, words: &str) -> Command {
        let flang = tools.flang.as_ref().expect("without flang the cycle has no Fortran");
        command(&[flang], &format!("-march={} -ffp-contract=off kernels.f90 kernels.o {words}", self.target))
    }

    /// The target is the subject's, because it decides whether multiply-adds are fused. In C, overflow
    /// traps, so that shrinking cannot drift into an undefined program.
    pub fn reference_commands(self, tools: &Tools) -> Vec<Command> {
        if self.route == Route::Flang {
            return vec![
                command(&[&tools.clang], "-w -c kernels.c -o kernels.o"),
                self.flang_command(tools, "-O1 harness.o -o reference"),
            ];
        }
        let checks = if tools.sanitize {
            "-fsanitize=address,undefined -fno-sanitize-recover=all"
        } else {
            "-fsanitize=signed-integer-overflow -fsanitize-trap=all"
        };
        let target = self.target;
        vec![command(
            &[&tools.clang],
            &format!("-O1 -march={target} -w {checks} kernels.c harness.o -lm -o reference"),
        )]
    }

    pub fn subject_commands(self, tools: &Tools) -> Vec<Command> {
        let options = format!("POLYTILE_OPTIONS={}", format!("{} report", self.options).trim_start());
        let threads = if self.options.contains("parallel") { "-fopenmp" } else { "" };
        let target = format!("-march={}", self.target);
        let link = format!("harness.o -lm {threads} -o subject");
        let plugin = format!("-fpass-plugin={}", tools.plugin);
        match self.route {
            Route::Flang => {
                let build = self.flang_command(tools, &format!("-O3 -Rpass=polytile {link}"));
                vec![[vec!["env".into(), options], build, vec![plugin]].concat()]
            }
            Route::Clang => vec![command(
                &["env", &options, &tools.clang, &plugin],
                &format!("-O3 {target} -Rpass=polytile -fno-caret-diagnostics kernels.c {link}"),
            )],
            Route::Codegen => vec![
                command(
                    &[&tools.clang],
                    &format!(
                        "-O1 {target} -w -Xclang -disable-llvm-passes -emit-llvm -S kernels.c -o before.ll"
                    ),
                ),
                command(
                    &["env", &options, &tools.opt, &format!("-load-pass-plugin={}", tools.plugin)],
                    "-passes=sroa,polytile-codegen -S before.ll -o after.ll",
                ),
                command(&[&tools.clang], &format!("-O1 {target} after.ll {link}")),
            ],
        }
    }

    /// Three threads divide few ranges evenly; idle ones sleep, since jobs outnumber cores.
    pub fn run_command(program: &str) -> Command {
        command(&[], &format!("env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./{program}"))
    }

    pub fn mode(self) -> String {
        match (self.route, self.options) {
            (Route::Clang, "") => "default".into(),
            (Route::Clang, options) => options.into(),
            (Route::Codegen, options) => format!("polytile-codegen {options}").trim_end().into(),
            (Route::Flang, options) => format!("flang {options}").trim_end().into(),
        }
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.mode(), self.target)
    }
}
