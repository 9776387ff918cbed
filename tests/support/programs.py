"""Runs the tools, and builds host programs against libraries."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests/e2e/inputs"
BIN = Path(os.environ.get("GRAUPEL_BIN", ROOT / "build/bin"))
OPT = BIN / "graupel-opt"


def llvm_tool(name):
    return shutil.which(name, path=os.environ.get("GRAUPEL_LLVM_BIN", "/usr/lib/llvm-22/bin"))


def run(*command, status=0, cwd=None, **environment):
    """Checks the exit status, where None is any failure, and returns all that was printed."""
    result = subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=600,
        check=False,
    )
    expected = result.returncode != 0 if status is None else result.returncode == status
    assert expected, f"{result.args} gave {result.returncode}:\n{result.stdout}"
    return result.stdout


def build_host(folder, compiler, sources, libraries):
    """Returns a program in `folder`. LD_LIBRARY_PATH can give it other builds of the libraries."""
    command = list(compiler)
    for library in libraries:
        command.append(f"-I{library.parent}")
        if str(sources[-1]).lower().endswith(".f90"):
            command.append(library.with_name(library.stem.removeprefix("lib") + "_mod.f90"))
    command += [*sources, *libraries, "-lm", "-Wl,--enable-new-dtags"]
    command += [f"-Wl,-rpath,{library.parent}" for library in libraries]
    run(*command, "-o", "host", cwd=folder)
    return folder / "host"
