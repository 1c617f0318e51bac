"""Runs a program's builds in turn, so that a busy machine slows all alike, and compares their output."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .building import PLAIN, POLLY, Build, Toolchain, execute, fault_of
from .programs import Program


@dataclass
class Timing:
    build: Build
    fault: str
    seconds: float = math.inf
    """The best of all runs."""
    outputs: set[str] = field(default_factory=set)

    def run(self, arguments: list[int], prefix: tuple[str, ...] = ()) -> None:
        if self.fault:
            return
        done = execute([*prefix, str(self.build.binary), *map(str, arguments)], self.build.binary.parent)
        self.fault = fault_of("program", done)
        self.outputs.add(done.stdout)
        if reported := re.search(r"^\s*seconds\s+(\S+)", done.stderr, re.MULTILINE):
            self.seconds = min(self.seconds, float(reported[1]))
        elif not self.fault:
            self.fault = "no time printed"


@dataclass(frozen=True)
class Result:
    program: Program
    size_class: str
    timings: dict[str, Timing]

    def speedup(self, kind: str) -> float | None:
        if kind not in self.timings or self.timings[kind].fault or self.timings[PLAIN].fault:
            return None
        return self.timings[PLAIN].seconds / self.timings[kind].seconds


def check_outputs(timings: dict[str, Timing]) -> None:
    plain = timings[PLAIN]
    for timing in timings.values():
        if not (plain.fault or timing.fault) and (len(timing.outputs) > 1 or timing.outputs != plain.outputs):
            timing.fault = "wrong result"


def measure(program: Program, kinds: list[str], toolchain: Toolchain, runs: int) -> Iterator[Result]:
    # rustc's LLVM is built without Polly.
    kinds = [kind for kind in kinds if (kind, program.source.suffix) != (POLLY, ".rs")]
    builds = {kind: toolchain.build(program, kind) for kind in kinds}
    for size_class, arguments in program.arguments.items():
        timings = {kind: Timing(build, build.fault) for kind, build in builds.items()}
        for _ in range(runs):
            for timing in timings.values():
                timing.run(arguments)
        check_outputs(timings)
        yield Result(program, size_class, timings)
