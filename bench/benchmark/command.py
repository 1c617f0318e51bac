"""Times programs built with plain clang, Polly and polytile, and checks that they give the same bits.

The builds run in turn and the best time counts. Ratios are speed-ups over the plain build; compile
times are CPU seconds. Exits with 1 if a plain or polytile build fails or gives another result.
Polly's faults are shown and count as 1x.

examples:
  bench/run                                 every kernel, large
  bench/run lu stencils --size all          the names and families that contain either word
  bench/run --suite workloads --no-polly    whole programs in C, C++, Fortran and Rust
  bench/run --suite all --chart speed.svg
  bench/run --openblas
"""

import argparse
import tempfile
from pathlib import Path

from . import chart, openblas, programs, table
from .building import PLAIN, POLLY, POLYTILE, Toolchain
from .timing import measure


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only programs whose name or family contains one of these")
    add("--suite", choices=["kernels", "workloads", "all"], default="kernels", help="default: kernels")
    add("--size", action="append", choices=[*programs.SIZE_CLASSES, "all"], help="may repeat; default: large")
    add("--march", default="native", help="the target of every build, such as x86-64-v3; default: native")
    add("--plugin", type=Path, default=programs.BENCH.parent / "target/release/libpolytile.so")
    add(
        "--rust-plugin",
        type=Path,
        default=programs.BENCH.parent / "target/llvm23/release/libpolytile.so",
        metavar="PLUGIN",
        help="the plugin for rustc's LLVM; default: the one that `scripts/test 23` builds",
    )
    add("--options", default="", help="POLYTILE_OPTIONS, such as 'parallel'")
    add("--llvm", type=int, default=22, metavar="VERSION", help="use clang-VERSION and so on; default: 22")
    add("--no-polly", action="store_true", help="skip Polly, which can take long to compile a product")
    add("--runs", type=int, default=3, help="of each build; default: 3")
    add("--chart", type=Path, metavar="FILE", help="write the speed-ups as an SVG bar chart")
    add("--chart-by", choices=["family", "program"], default="family", help="default: family")
    add("--openblas", action="store_true", help="only compare the double product with OpenBLAS on one thread")
    return parser


def select(arguments: argparse.Namespace) -> list[programs.Program]:
    sizes = arguments.size or ["large"]
    kernels = programs.kernels(programs.SIZE_CLASSES if "all" in sizes else sizes)
    suites = {"kernels": kernels, "workloads": programs.workloads(), "all": kernels + programs.workloads()}
    words = arguments.names or [""]
    return [
        program
        for program in suites[arguments.suite]
        if program.arguments and any(word in f"{program.family}/{program.name}" for word in words)
    ]


def compare(selected: list[programs.Program], toolchain: Toolchain, arguments: argparse.Namespace) -> bool:
    optimizers = [POLYTILE] if arguments.no_polly else [POLLY, POLYTILE]
    kinds = [PLAIN, *optimizers]
    print(table.heading(kinds))
    results = []
    for program in selected:
        for result in measure(program, kinds, toolchain, arguments.runs):
            print(table.row(result, kinds), flush=True)
            results.append(result)
    print(f"\n{table.summary(results, optimizers)}")
    if arguments.chart:
        rows = chart.rows_by_family if arguments.chart_by == "family" else chart.rows_by_program
        title = f"Speed-up over {toolchain.clang} -O3 -march={toolchain.march}"
        arguments.chart.write_text(chart.draw(title, rows(results, optimizers), optimizers))
    return not any(result.timings[kind].fault for result in results for kind in (PLAIN, POLYTILE))


def main() -> int:
    parser = make_parser()
    arguments = parser.parse_args()
    if not arguments.plugin.is_file():
        parser.error(f"no plugin at {arguments.plugin}: run `cargo build --release`")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not (selected := select(arguments)):
        parser.error(f"no program in the suite '{arguments.suite}' has that name and size")
    if any(program.source.suffix == ".rs" for program in selected) and not arguments.rust_plugin.is_file():
        parser.error(f"no plugin for rustc at {arguments.rust_plugin}: run `scripts/test 23`")
    with tempfile.TemporaryDirectory() as folder:
        plugins = arguments.plugin.resolve(), arguments.rust_plugin.resolve()
        toolchain = Toolchain(arguments.llvm, arguments.march, *plugins, arguments.options, Path(folder))
        toolchain.build_harness()
        if arguments.openblas:
            return 0 if openblas.compare(toolchain, arguments.runs) else 1
        return 0 if compare(selected, toolchain, arguments) else 1
