"""Builds and runs a release's host programs."""

import sys

from programs import BIN, run


def run_host(release, name, interface="built", library="built"):
    """Returns what it prints. It writes into `release`, and takes the header or the module from the
    folder `interface`, and libphysics.so from the folder `library`."""
    host = f"hosts/{name}"
    if name.endswith(".py"):
        environment = {"PYTHONPATH": BIN.parent / "python", "GRAUPEL_CACHE": release / "cache"}
        return run(sys.executable, host, cwd=release, **environment)
    if name.endswith(".c"):
        command = ("gcc", "-std=c99", "-Wall", "-Werror", f"-I{interface}", host)
    else:
        command = ("gfortran", "sources/types.f90", f"{interface}/physics_mod.f90", host)
    run(*command, f"-L{library}", "-lphysics", "-o", "host", cwd=release)
    return run("./host", cwd=release, LD_LIBRARY_PATH=library)
