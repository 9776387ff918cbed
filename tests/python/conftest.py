"""Imports the package from the build tree, and gives the tests a cache of their own."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from programs import BIN

sys.path.insert(0, str(BIN.parent / "python"))
os.environ["PYTHONPATH"] = sys.path[0]
os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}"
# Threads that spin while they wait make a busy machine very slow.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

import graupel


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["GRAUPEL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def source():
    return Path(__file__).parent / "inputs/kernels.f90"


@pytest.fixture(scope="session")
def settle(source):
    """A small column kernel with the guard MASK, which changes results if it is dropped."""
    return graupel.lift(source, entry="settle", guards={"MASK": "wet"})
