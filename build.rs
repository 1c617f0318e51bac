//! Compiles the C++ bridge against the LLVM that the cargo feature names.
//!
//! The build stops, and says what to do, wherever going on would give a plugin that fails to load
//! or that only runs on the build machine.

use std::env;
use std::error::Error;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::thread;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Each supported major version, with the variable that `llvm-sys` reads for it.
const RELEASES: [(u32, &str); 4] = [
    (18, "LLVM_SYS_180_PREFIX"),
    (19, "LLVM_SYS_191_PREFIX"),
    (22, "LLVM_SYS_221_PREFIX"),
    (23, "LLVM_SYS_231_PREFIX"),
];

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let (major, prefix_variable) = chosen_release()?;
    check_isl_settings()?;
    let llvm_config = find_llvm_config(major, prefix_variable)?;
    compile_bridge(&llvm_config, major)?;

    // The plugin takes LLVM from its host. Test programs have no host, so they alone link it.
    println!("cargo::rustc-link-search=native={}", ask(&llvm_config, "--libdir")?);
    println!("cargo::rustc-link-arg-tests=-lLLVM");
    Ok(())
}

fn chosen_release() -> Result<(u32, &'static str)> {
    let mut chosen =
        RELEASES.into_iter().filter(|(major, _)| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some());
    match (chosen.next(), chosen.next()) {
        (Some(release), None) => Ok(release),
        _ => Err("exactly one of the features llvm18, llvm19, llvm22 and llvm23 must be on.\n\
                  llvm22 is the default. For another, run for example:\n    \
                  cargo build --release --no-default-features --features llvm19"
            .into()),
    }
}

fn check_isl_settings() -> Result<()> {
    let wanted_path = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(".cargo/isl.site");
    println!("cargo::rerun-if-changed=.cargo/isl.site");
    println!("cargo::rerun-if-env-changed=CONFIG_SITE");
    let wanted = fs::read_to_string(&wanted_path)?;
    let given = env::var_os("CONFIG_SITE").and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    let mut settings = wanted.lines().filter(|line| !line.starts_with('#'));
    if settings.all(|setting| given.lines().any(|line| line.trim() == setting)) {
        return Ok(());
    }
    Err(format!(
        "CONFIG_SITE lacks isl's settings, so isl would be slow and tied to this machine's processor.\n\
         Cargo sets it only when run inside the checkout, and only if it is not set already.\n\
         Set it, discard the isl that this build has begun, and build again:\n    \
         export CONFIG_SITE='{}'\n    \
         cargo clean --release -p isl-rs    # with this build's --manifest-path and --target-dir",
        wanted_path.display()
    )
    .into())
}

/// Searches as `llvm-sys` does, so that both end up with the same installation.
fn find_llvm_config(major: u32, prefix_variable: &str) -> Result<PathBuf> {
    println!("cargo::rerun-if-env-changed={prefix_variable}");
    let directory = env::var_os(prefix_variable).map(|prefix| Path::new(&prefix).join("bin"));
    let mut findings = String::new();
    for name in [format!("llvm-config-{major}"), "llvm-config".to_owned()] {
        let candidate = directory.clone().unwrap_or_default().join(name);
        let finding = match ask(&candidate, "--version") {
            Ok(version) if version.starts_with(&format!("{major}.")) => return Ok(candidate),
            Ok(version) => format!("is LLVM {version}"),
            Err(error) => error.to_string(),
        };
        findings += &format!("    {}: {finding}\n", candidate.display());
    }
    Err(format!(
        "LLVM {major} was not found.\n{findings}\
         Install it (Debian and Ubuntu: apt install llvm-{major}-dev), or set {prefix_variable} to the\n\
         directory that holds its bin/llvm-config. To build for another LLVM, pass\n\
         --no-default-features and --features llvm18, llvm19, llvm22 or llvm23."
    )
    .into())
}

fn ask(llvm_config: &Path, question: &str) -> Result<String> {
    let output = Command::new(llvm_config).arg(question).output()?;
    if !output.status.success() {
        return Err(format!("{} {question} ended with {}", llvm_config.display(), output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn compile_bridge(llvm_config: &Path, major: u32) -> Result<()> {
    println!("cargo::rerun-if-changed=bridge");
    let headers = ask(llvm_config, "--includedir")?;
    if !Path::new(&headers).join("llvm/IR/PassManager.h").exists() {
        return Err(format!(
            "the headers of LLVM {major} are not in {headers}.\n\
             Install them (Debian and Ubuntu: apt install llvm-{major}-dev)."
        )
        .into());
    }

    let mut build = cc::Build::new();
    // The bridge only forwards calls, so optimizing it harder just lengthens the build.
    build.cpp(true).opt_level(1).define("NDEBUG", None).flag("-fno-rtti").flag("-fvisibility=hidden");
    // As system headers, LLVM's own raise no warnings.
    if headers != "/usr/include" {
        build.flag("-isystem").flag(&headers);
    }
    for flag in ask(llvm_config, "--cxxflags")?.split_whitespace() {
        if flag.starts_with('-') && !flag.starts_with("-I") {
            build.flag(flag);
        }
    }
    let compiler = build.try_get_compiler()?;

    let mut shared_inputs = DefaultHasher::new();
    (compiler.path(), compiler.args(), ask(llvm_config, "--version")?).hash(&mut shared_inputs);
    for header in bridge_files("h")? {
        fs::read(header)?.hash(&mut shared_inputs);
    }

    let sources = bridge_files("cpp")?;
    let objects: Result<Vec<PathBuf>> = thread::scope(|scope| {
        let jobs: Vec<_> = sources
            .iter()
            .map(|source| scope.spawn(|| compile_if_changed(&compiler, source, shared_inputs.clone())))
            .collect();
        jobs.into_iter().map(|job| job.join().expect("compiling reports errors by value")).collect()
    });
    Ok(build.objects(objects?).try_compile("polytile_bridge")?)
}

fn bridge_files(extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir("bridge")? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

/// `cc` recompiles every file when one changes, and LLVM's headers cost many seconds a file.
fn compile_if_changed(compiler: &cc::Tool, source: &Path, mut inputs: DefaultHasher) -> Result<PathBuf> {
    fs::read(source)?.hash(&mut inputs);
    let digest = inputs.finish().to_string();
    let name = source.file_name().ok_or("a bridge file has no name")?;
    let object = Path::new(&env::var("OUT_DIR")?).join(name).with_extension("o");
    let stamp = object.with_extension("digest");
    if fs::read_to_string(&stamp).is_ok_and(|recorded| recorded == digest) {
        return Ok(object);
    }

    fs::write(&stamp, "")?;
    let output =
        compiler.to_command().arg("-c").arg(source).arg("-o").arg(&object).output().map_err(|error| {
            format!(
                "cannot run {}: {error}.\nInstall a C++ compiler (apt install g++).",
                compiler.path().display()
            )
        })?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("{} does not compile:\n{messages}", source.display()).into());
    }
    for line in messages.lines() {
        println!("cargo::warning={line}");
    }
    fs::write(&stamp, digest)?;
    Ok(object)
}
