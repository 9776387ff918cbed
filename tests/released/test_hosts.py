"""Host programs that were written for a release print what they printed then."""

from pathlib import Path

import graupel
import numpy as np
import pytest
from hosts import run_host
from programs import OPT, run
from releases import assert_close, command_line
from runner import read, results, runner


def check(release, host, **folders):
    assert run_host(release, host, **folders) == Path(f"hosts/{host}.out").read_text()


@pytest.mark.parametrize("source", ["fortran", "ir/scheme.mlir", "ir/scheme-auto.mlir"])
def test_c_and_fortran_on_todays_library(source, release):
    """With today's header and module, and with those that the release generated."""
    Path("today").mkdir()
    options = command_line(release, "scheme") if source == "fortran" else [source]
    run(OPT, *options, "--emit=shared", "-o", "today/libphysics.so")
    for host in ("host.c", "host.f90"):
        for interface in ("built", "today"):
            check(release, host, interface=interface, library="today")


def test_python(release):
    check(release, "host.py")


@pytest.mark.x86
def test_todays_runner_loads_the_releases_library(release):
    assert "scheme_run" in runner("info", "built/libphysics.so")
    actual = results("built/libphysics.so", "--input=inputs/scheme.nc")
    assert_close(actual, read("results/scheme.nc"))


@pytest.mark.x86
def test_todays_package_loads_the_releases_library(release):
    library = graupel.load("built/libphysics.so")
    arguments = {name: x.T if x.ndim else x.item() for name, x in read("inputs/scheme.nc").items()}
    arguments |= {"rise": np.zeros_like(arguments["extra"]), "errflg": np.ones((), np.int32)}
    arguments |= {"air_heat_lbound1": 1, "air_heat_lbound2": 1, "extra_present": True}
    library(**arguments)
    expected = {name: values.T for name, values in read("results/scheme.nc").items()}
    assert_close(arguments, expected)
    with pytest.raises(graupel.Error, match="the time step is too long"):
        library(**arguments | {"dt": 101.0})
