"""Sets polytile's double product beside single-threaded OpenBLAS.

OpenBLAS sums in another order, so only its speed is compared; results are checked against plain clang.
"""

import subprocess

from .building import PLAIN, POLYTILE, Build, Toolchain
from .programs import KERNELS, kernels
from .timing import Timing, check_outputs

ORDERS = [1000, 2000]
# Either variable can hold OpenBLAS to slower code than it would choose for this processor.
OWN_CHOICE = ("env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS=1")


def compare(toolchain: Toolchain, runs: int) -> bool:
    """Returns whether every build worked and gave the right result."""
    binary = toolchain.folder / "openblas"
    sources = [str(KERNELS / "openblas.c"), toolchain.harness]
    subprocess.run([toolchain.clang, "-O2", *sources, "-lopenblas", "-lm", "-o", binary], check=True)
    products = {
        program.name: {kind: toolchain.build(program, kind) for kind in (PLAIN, POLYTILE)}
        for program in kernels([])
        if program.name.startswith("product-")
    }
    sound = True
    for order in ORDERS:
        arguments, gigaflop = [order] * 3, 2 * order**3 / 1e9
        library = Timing(Build(binary, 0.0, ""), "")
        timings = {
            name: {kind: Timing(build, build.fault) for kind, build in builds.items()}
            for name, builds in products.items()
        }
        for _ in range(runs):
            library.run(arguments, OWN_CHOICE)
            for pair in timings.values():
                pair[POLYTILE].run(arguments)
        if library.fault:
            print(f"OpenBLAS: {library.fault}")
            return False
        core = min(library.outputs).splitlines()[0]
        print(f"{order} cubed\n  {f'OpenBLAS ({core})':28}{gigaflop / library.seconds:7.1f} GFLOP/s")
        for name, pair in timings.items():
            pair[PLAIN].run(arguments)
            check_outputs(pair)
            fault, seconds = pair[PLAIN].fault or pair[POLYTILE].fault, pair[POLYTILE].seconds
            speed = f"{gigaflop / seconds:7.1f} GFLOP/s, {library.seconds / seconds:.0%} of OpenBLAS"
            print(f"  {name:28}{fault or speed}", flush=True)
            sound = sound and not fault
    return sound
