"""Compiles a program plainly, with Polly or with polytile, under otherwise equal flags."""

import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .programs import KERNELS, WORKLOADS, Program

PLAIN, POLLY, POLYTILE = "plain", "Polly", "polytile"
# Polly's best settings on ordinary code.
POLLY_FLAGS = ["-polly", "-polly-vectorizer=stripmine", "-polly-invariant-load-hoisting"]
INTERNAL_ERROR = "polytile: internal error"
TIMEOUT_SECONDS = 120
TIMED_OUT = 124


@dataclass(frozen=True)
class Build:
    binary: Path
    compile_seconds: float
    fault: str


def execute(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    # Unlike subprocess's own limit, `timeout` also ends the compiler's children.
    limited = ["timeout", str(TIMEOUT_SECONDS), *command]
    return subprocess.run(limited, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def fault_of(what: str, done: subprocess.CompletedProcess[str]) -> str:
    if INTERNAL_ERROR in done.stderr:
        return "internal error"
    if done.returncode == TIMED_OUT:
        return f"{what} timed out"
    return f"{what} exit {done.returncode}" if done.returncode else ""


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Toolchain:
    llvm: int
    march: str
    plugin: Path
    rust_plugin: Path
    options: str
    folder: Path

    @property
    def clang(self) -> str:
        return f"clang-{self.llvm}"

    @property
    def harness(self) -> str:
        return os.fspath(self.folder / "harness.o")

    def build_harness(self) -> None:
        subprocess.run([self.clang, "-O2", "-c", KERNELS / "harness.c", "-o", self.harness], check=True)

    def build(self, program: Program, kind: str) -> Build:
        binary = self.folder / f"{program.name}.{kind}"
        command = self.rustc(kind) if program.source.suffix == ".rs" else self.driver(program, kind)
        start = child_cpu_seconds()
        done = execute(
            ["env", f"POLYTILE_OPTIONS={self.options}", *command, str(program.source), "-o", str(binary)],
            self.folder,
        )
        return Build(binary, child_cpu_seconds() - start, fault_of("compiler", done))

    def uses_threads(self, kind: str) -> bool:
        return kind == POLYTILE and "parallel" in self.options.split()

    def rustc(self, kind: str) -> list[str]:
        command = ["RUSTC_BOOTSTRAP=1", "rustc", "--edition=2024", "-Copt-level=3", "-Ccodegen-units=1"]
        command += [f"-Ctarget-cpu={self.march}"]
        if kind == POLYTILE:
            command += [f"-Zllvm-plugins={self.rust_plugin}"]
        return command + ["-lomp5"] * self.uses_threads(kind)

    def driver(self, program: Program, kind: str) -> list[str]:
        command = {
            ".c": [self.clang],
            ".cpp": [f"clang++-{self.llvm}"],
            # flang's default leaves fusion to chance.
            ".f90": [f"flang-{self.llvm}", "-ffp-contract=off"],
        }[program.source.suffix]
        command += ["-O3", f"-march={self.march}", "-lm", "-pthread"]
        if program.family != WORKLOADS:
            command += [self.harness]
        if kind == POLYTILE:
            command += [f"-fpass-plugin={self.plugin}"]
        if kind == POLLY:
            command += [word for flag in POLLY_FLAGS for word in ("-mllvm", flag)]
        return command + ["-fopenmp"] * self.uses_threads(kind)
