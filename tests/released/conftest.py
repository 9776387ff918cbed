"""Gives each test a copy of a release's folder, and the Python package of the build tree."""

import os
import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from libraries import add_libraries, compiler_of
from programs import BIN
from releases import RELEASES

sys.path.insert(0, str(BIN.parent / "python"))
# Threads that spin while they wait make a busy machine very slow.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def pytest_configure(config):
    config.addinivalue_line("markers", "x86: runs a library that the release built")


def pytest_runtest_setup(item):
    if item.get_closest_marker("x86") and os.uname().machine != "x86_64":
        pytest.skip("the release's libraries are for x86-64")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    """The copy is also the current folder."""
    copy = shutil.copytree(request.param, tmp_path / "release")
    if request.node.get_closest_marker("x86"):
        if not compiler_of(request.param).exists():
            pytest.skip("the release's compiler is missing; run scripts/build-releases")
        add_libraries(request.param, copy)
    monkeypatch.chdir(copy)
    return copy
