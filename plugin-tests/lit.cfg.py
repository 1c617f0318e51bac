"""Configures lit for the tests that drive real compilers.

POLYTILE_PLUGIN names the plugin and POLYTILE_CLANG the clang it was built for; scripts/test sets
both, and POLYTILE_FUZZ for a fuzzer that is not beside the plugin.
The other tools are taken from beside that clang. docs/building.md lists what tests can use.
"""

import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]


def path_from(variable: str) -> Path:
    value = os.environ.get(variable)
    found = value and (shutil.which(value) or value)
    if not found or not Path(found).exists():
        lit_config.fatal(f"{variable} names no file; run these tests through scripts/test")
    return Path(str(found)).resolve()


def command(*words: object) -> str:
    return shlex.join(str(word) for word in words)


def links_with(*flags: str) -> bool:
    arguments = [str(tools / "clang"), *flags, "-x", "c", "-", "-o", str(output / "probe")]
    return (
        subprocess.run(
            arguments, input=b"#include <stdio.h>\nint main(void) {}", capture_output=True, check=False
        ).returncode
        == 0
    )


def rustc_matches() -> bool:
    details = subprocess.check_output(["rustc", "-vV"], text=True) if shutil.which("rustc") else ""
    return f"LLVM version: {major}." in details


plugin = path_from("POLYTILE_PLUGIN")
tools = path_from("POLYTILE_CLANG").parent
major = subprocess.check_output([tools / "clang", "-dumpversion"], text=True).split(".")[0]
tests = Path(__file__).resolve().parent
output = plugin.parent / "plugin-tests"
output.mkdir(exist_ok=True)

config.name = f"polytile-llvm{major}"
config.test_format = lit.formats.ShTest(execute_external=True, force_execute_external=True)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".rs", ".test"]
config.maxIndividualTestTime = 900
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(output)

# cargo and rustup need the user's environment, but the user's polytile and lit settings would skew the tests.
config.environment = {
    name: value for name, value in os.environ.items() if not name.startswith(("POLYTILE_", "LIT_"))
}
# conda-forge keeps FileCheck, not and split-file in libexec.
config.environment["PATH"] = os.pathsep.join(
    [str(tools), str(tools.parent / "libexec/llvm"), os.environ["PATH"]]
)

# Clang 18 and 19 accept a plugin's options only if -fplugin has loaded it first.
clang_flags = [f"-fplugin={plugin}", f"-fpass-plugin={plugin}"]
# Tests that name transformations need the same decisions on every machine.
target = "-march=x86-64-v3" if platform.machine() == "x86_64" else "-march=armv8-a"
# A name comes before any that is a prefix of it.
config.substitutions += [
    ("%compare", command(tests / "Inputs/compare", plugin) + " %t.exe"),
    ("%flags", command("-O3", target, f"-I{tests / 'Inputs'}")),
    ("%plain_clangxx", command(tools / "clang++")),
    ("%plain_clang", command(tools / "clang")),
    ("%plain_flang", command(tools / "flang")),
    ("%plain_rustc", "rustc"),
    ("%clangxx", command(tools / "clang++", *clang_flags)),
    ("%clang", command(tools / "clang", *clang_flags)),
    ("%flang", command(tools / "flang", f"-fpass-plugin={plugin}")),
    ("%rustc", command("env", "RUSTC_BOOTSTRAP=1", "rustc", f"-Zllvm-plugins={plugin}")),
    ("%opt", command(tools / "opt", f"-load-pass-plugin={plugin}")),
    ("%fuzz", command(os.environ.get("POLYTILE_FUZZ") or plugin.parent / "polytile-fuzz")),
    ("%target", target),
    ("%plugin", command(plugin)),
    ("%root", command(tests.parent)),
    ("%llvm_major", major),
]

features = {
    f"llvm{major}": True,
    "flang": (tools / "flang").exists(),
    "lld": (tools / "ld.lld").exists(),
    "openmp": links_with("-fopenmp"),
    "qemu-aarch64": shutil.which("qemu-aarch64") and links_with("--target=aarch64-linux-gnu", "-static"),
    "rustc": rustc_matches(),
    "slow": bool(os.environ.get("POLYTILE_SLOW_TESTS")),
    "x86_64": platform.machine() == "x86_64",
}
config.available_features.update(name for name, present in features.items() if present)
