"""Fixtures that build each library once for the whole run."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
# Threads that spin while they wait make a busy machine very slow.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

from programs import OPT, ROOT, run


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(*ARGUMENTS of graupel-opt, name=NAME) returns the path of a libNAME.so, in a folder of
    its own with NAME.h and NAME_mod.f90."""
    built = {}

    def build_once(*arguments, name="kernel"):
        arguments = tuple(map(str, arguments))
        if (arguments, name) not in built:
            path = tmp_path_factory.mktemp(name) / f"lib{name}.so"
            emit = () if "--emit=baseline" in arguments else ("--emit=shared",)
            run(OPT, *arguments, *emit, "-o", path)
            built[arguments, name] = path
        return built[arguments, name]

    return build_once


@pytest.fixture(scope="session")
def graupel(build):
    """graupel(*FLAGS) builds graupel_run: from the lifted IR, or a baseline from the Fortran."""

    def build_graupel(*flags, name="kernel"):
        if "--emit=baseline" in flags:
            return build(ROOT / "kernels/graupel.f90", "--entry=graupel_run", *flags, name=name)
        return build(ROOT / "kernels/graupel.mlir", *flags, name=name)

    return build_graupel
