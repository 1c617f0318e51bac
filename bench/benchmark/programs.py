"""Finds the programs to time: kernels, which take their sizes as arguments, and whole workloads."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
KERNELS = BENCH / "kernels"
SIZE_CLASSES = ["small", "medium", "large", "power-of-two", "skinny"]
WORKLOADS = "workloads"


@dataclass(frozen=True)
class Program:
    source: Path
    family: str
    arguments: dict[str, list[int]]
    """By size class."""

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def can_gain(self) -> bool:
        """The steady workloads only show that nothing is lost, so they stay out of the means."""
        return not self.name.startswith("steady-")


def kernels(size_classes: list[str]) -> list[Program]:
    families = tomllib.loads((KERNELS / "sizes.toml").read_text())
    return [
        Program(source, family, {size: sizes[size] for size in size_classes if size in sizes})
        for family, tables in families.items()
        for prefix, sizes in tables.items()
        for source in sorted((KERNELS / family).glob(f"{prefix}-*.c"))
    ]


def workloads() -> list[Program]:
    return [Program(source, WORKLOADS, {"fixed": []}) for source in sorted((BENCH / WORKLOADS).iterdir())]
