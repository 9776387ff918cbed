"""--assume-parallel: the library records it, and verify tests it by permuting the columns."""

import numpy as np
import pytest
from programs import INPUTS
from runner import refusal, runner, write

SOURCE = INPUTS / "vouched.F90"
ASSUMED = ("--assume-parallel=i", "--math=strict")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    values = np.random.default_rng(0).uniform(-1, 1, (3, 41))
    path = write(tmp_path_factory.mktemp("data") / "in.nc", {"a": (("height", "ncells"), values)})
    return "--input", path, "--set", "n=columns", "--set", "m=levels"


def test_a_true_assumption_is_shown_and_passes(build, data):
    library, source = build(SOURCE, *ASSUMED), build(SOURCE, "--emit=baseline")
    assert "assume parallel i\n" in runner("info", library)
    assert "assume parallel none\n" in runner("info", source)
    printed = runner("verify", library, "--against", source, *data)
    assert printed.count("do not depend on the order of the columns") == 2
    assert "order of the columns" not in runner("verify", source, "--against", source, *data)


def test_a_scalar_that_crosses_columns_shows_in_the_source(build, data):
    library = build(SOURCE, "-DSTALE", *ASSUMED)
    source = build(SOURCE, "-DSTALE", "--emit=baseline")
    error = refusal("verify", library, "--against", source, *data)
    assert f"the results of {source} depend on the order of the columns (a" in error
    assert "--assume-parallel=i does not hold" in error


def test_a_neighbour_shows_in_the_library_itself(build, data):
    library = build(SOURCE, "-DNEIGHBOUR", *ASSUMED, "--schedule=none")
    error = refusal("verify", library, "--permute-columns", *data)
    assert f"the results of {library} depend on the order of the columns (a" in error
    assert "PASS" in runner("verify", library, "--against", library, "--no-permute-columns", *data)
