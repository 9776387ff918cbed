"""`graupel demo`: Fortran to library, checked and timed against gfortran's build of the source."""

import shlex
import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path

from graupel import _tools


def _commands(columns: int) -> list[list[str]]:
    source = ["graupel-opt", str(_tools.KERNELS / "graupel.f90"), "--entry=graupel_run"]
    if shutil.which("gfortran"):
        plain = ["--emit=baseline", "--fc=gfortran -O3 -ffast-math -march=native"]
    else:
        print("There is no gfortran, so the baseline is graupel's own build with no schedule.")
        plain = ["--emit=shared", "--schedule=none", "--math=strict"]
    data = ["libgraupel.so", "--input=clouds.nc", "--qnc=2e8"]
    timing = [f"--columns={columns}", "--warmup=2", "--repeats=11"]
    return [
        [*source, "--emit=shared", "-o", "libgraupel.so"],
        [*source, *plain, "-o", "libbaseline.so"],
        ["graupel-run", "generate", "--output=clouds.nc"],
        ["graupel-run", "run", *data, "--output=results.nc"],
        ["graupel-run", "verify", *data, "--against=libbaseline.so"],
        ["graupel-run", "bench", "libbaseline.so", *data, *timing],
    ]


def demo(folder: str | None, columns: int) -> int:
    """Shows each command as it runs it, and stops at one that fails."""
    with nullcontext(folder) if folder else tempfile.TemporaryDirectory(prefix="graupel-") as place:
        Path(place).mkdir(parents=True, exist_ok=True)
        for tool, *arguments in _commands(columns):
            print(f"\n$ {shlex.join([tool, *arguments])}", flush=True)
            if subprocess.call([_tools.find(tool), *arguments], cwd=place) != 0:
                return 1
    return 0
