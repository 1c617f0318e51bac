"""Formats results as text: a row for each, then means by family."""

import statistics

from .building import PLAIN
from .timing import Result


def duration(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.2f} {unit}"


def heading(kinds: list[str]) -> str:
    return f"{'':30}{'size':13}" + "".join(f"{kind:>16}{'compile':>9}" for kind in kinds)


def row(result: Result, kinds: list[str]) -> str:
    text = f"{result.program.name:30}{result.size_class:13}"
    for kind in kinds:
        if (timing := result.timings.get(kind)) is None:
            text += f"{'-':>16}{'-':>9}"
            continue
        ratio = result.speedup(kind)
        outcome = f"{ratio:.2f}x" if ratio and kind != PLAIN else duration(timing.seconds)
        text += f" {timing.fault or outcome:>15}{timing.build.compile_seconds:7.2f} s"
    return text


def geomean(results: list[Result], kind: str) -> float:
    """A build that failed or is missing counts as 1x, since its user would go without it."""
    ratios = [result.speedup(kind) or 1.0 for result in results if result.program.can_gain]
    return statistics.geometric_mean(ratios or [1.0])


def by_family(results: list[Result]) -> dict[tuple[str, str], list[Result]]:
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        groups.setdefault((result.program.family, result.size_class), []).append(result)
    return groups


def totals(results: list[Result], kind: str) -> str:
    built = [result for result in results if kind in result.timings]
    faults = sum(bool(result.timings[kind].fault) for result in built)
    text = f"{kind}: {faults} of {len(built)} faulty, geomean {geomean(results, kind):.2f}x"
    if timed := [(ratio, r.program.name, r.size_class) for r in built if (ratio := r.speedup(kind))]:
        ratio, name, size_class = min(timed)
        added = {
            r.program.name: r.timings[kind].build.compile_seconds - r.timings[PLAIN].build.compile_seconds
            for r in built
        }
        text += f", worst {ratio:.2f}x ({name}, {size_class})"
        text += f", compile {sum(added.values()):+.2f} s in all and at most {max(added.values()):+.2f} s"
    return text


def summary(results: list[Result], optimizers: list[str]) -> str:
    lines = [f"{'geomean':43}" + "".join(f"{kind:>12}" for kind in optimizers)]
    for (family, size_class), group in by_family(results).items():
        means = "".join(f"{geomean(group, kind):11.2f}x" for kind in optimizers)
        lines.append(f"{family:30}{size_class:13}{means}")
    return "\n".join([*lines, "", *(totals(results, kind) for kind in optimizers)])
