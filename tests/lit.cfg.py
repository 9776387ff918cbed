"""Configures lit. It is loaded by the site file in the build folder, which defines `config`."""

import os
import shutil
from pathlib import Path

import lit.formats

config = globals()["config"]
tests = Path(__file__).parent

config.name = "graupel"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".f90", ".F90", ".test"]
config.excludes = ["Inputs", "e2e", "fuzz", "released", "support", "unit"]
config.test_source_root = str(tests)
config.environment["PATH"] = os.pathsep.join([config.bin, config.llvm_bin, os.environ["PATH"]])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["GRAUPEL_CACHE"] = str(Path(config.test_exec_root, "cache"))

# The GPU vendors' toolkits are optional.
if (
    shutil.which("ptxas")
    or Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin/ptxas").exists()
):
    config.available_features.add("cuda")

config.substitutions += [
    ("%same", f'"{config.python}" "{tests}/support/same.py"'),
    ("%hosted", f'"{config.python}" "{tests}/support/hosted.py"'),
    ("%python", f'"{config.python}"'),
    ("%opt", "graupel-opt --locations=false"),
    ("%root", f'"{tests.parent}"'),
    ("%build", f'"{Path(config.bin).parent}"'),
]
# lit leaves its own paths unquoted, and a checkout's may hold a space.
config.substitutions += [(rf"%{name}\b", f'"%{name}"') for name in "sSt"]
