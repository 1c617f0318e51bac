"""A suite for a project that depends on polytile: it fails when a hot nest stops being optimized.

PKG_CONFIG_PATH=PREFIX/lib/pkgconfig lit examples/lit --param clang=clang-22
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

clang = shutil.which(lit_config.params.get("clang", "clang")) or lit_config.fatal("pass --param clang=PATH")
major = subprocess.check_output([clang, "-dumpversion"], text=True).split(".")[0]
flags = subprocess.check_output(["pkg-config", "--cflags", f"polytile-{major}"], text=True).strip()

config.name = "stays-optimized"
config.suffixes = [".c"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)
config.substitutions.append(("%clang", f"{clang} {flags}"))
