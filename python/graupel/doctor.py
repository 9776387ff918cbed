"""`graupel doctor`: what this machine can build and run, found by trying it on a tiny kernel."""

import ctypes
import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

from graupel import _tools
from graupel.errors import Error

_SOURCE = """
subroutine probe(n, a)
  integer, intent(in) :: n
  real(8), intent(inout) :: a(n)
  a = sin(a)
end subroutine
"""
_GPU_DRIVERS = {
    "cuda": ("NVIDIA's driver", ["libcuda.so.1"]),
    "hip": ("ROCm's HIP runtime", [f"libamdhip64.so{end}" for end in ("", ".7", ".6", ".5")]),
}
_OPTIONAL = {
    "xarray": "calls on Datasets",
    "netCDF4": "tuning on Datasets",
    "pandas": "trials as a DataFrame",
}


def _problem(tool: str, *arguments: str | Path) -> str:
    """Why the command fails, or nothing."""
    try:
        result = _tools.run(tool, arguments)
    except (Error, OSError) as error:
        return str(error)
    return (_tools.complaint(result) or f"{tool} fails") if result.returncode != 0 else ""


def _can_load(names: list[str]) -> bool:
    for name in names:
        try:
            ctypes.CDLL(name)
        except OSError:
            continue
        return True
    return False


def _examine(target: str, source: Path) -> tuple[str, str]:
    library = source.with_name("libprobe.so")
    build = _problem("graupel-opt", source, f"--target={target}", "--emit=shared", "-o", library)
    driver, files = _GPU_DRIVERS.get(target.partition(":")[0], ("", []))
    if driver and not _can_load(files):
        return build, f"there is no {files[0]}; install {driver}"
    if build:
        return build, "untried" if driver or target != "cpu" else _problem(
            "graupel-run", "--version"
        )
    data = ["--columns=8", "--repeats=1", "--set=n=8", "--set=a=1", "--shape=a=8"]
    return "", _problem("graupel-run", "bench", library, *data).replace(str(library), "it")


def _say(subject: str, problem: str) -> None:
    answer = problem if problem == "untried" else f"no: {problem}" if problem else "yes"
    print(f"  {subject:22}{' '.join(answer.split())}", flush=True)


def doctor() -> int:
    """Fails only where not even this processor's libraries can be run."""
    other = "cpu:neoverse-v2" if os.uname().machine == "x86_64" else "cpu:x86-64-v3"
    status = 0
    with tempfile.TemporaryDirectory(prefix="graupel-") as folder:
        source = Path(folder, "probe.f90")
        source.write_text(_SOURCE)
        for target in ("cpu", other, "cuda:sm_80", "cuda:sm_90", "hip:gfx90a", "hip:gfx942"):
            print(target)
            build, run = _examine(target, source)
            _say("build", build)
            _say("run", run)
            status |= target == "cpu" and bool(run)
    print("extras")
    _say("threads", "" if _can_load(["libgomp.so.1"]) else "install libgomp")
    for program, package, use in (
        ("gfortran", "gfortran", "baselines"),
        ("dot", "Graphviz", "graphs"),
    ):
        _say(use, "" if shutil.which(program) else f"install {package}")
    for module, use in _OPTIONAL.items():
        _say(use, "" if importlib.util.find_spec(module) else f"pip install {module}")
    return status
