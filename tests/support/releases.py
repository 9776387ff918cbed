"""The files that earlier releases made, in tests/released/VERSION."""

import json

import numpy as np
from programs import ROOT

RELEASES = sorted((ROOT / "tests/released").glob("[0-9]*"))


def stored(pattern, gpu=False):
    """The files of all releases. Those that were made for a GPU have "-gpu" in their names."""
    paths = (path for release in RELEASES for path in sorted(release.glob(pattern)))
    return [path for path in paths if ("-gpu" in path.name) == gpu]


def short_name(path):
    return str(path.relative_to(ROOT / "tests/released"))


def kernel_of(path):
    return path.stem.split("-")[0]


def command_line(release, kernel):
    """The options with which the release lifted a kernel, from inside its folder."""
    return json.loads((release / "commands.json").read_text())[kernel].split()


def input_of(path):
    return path.parents[1] / f"inputs/{kernel_of(path)}.nc"


def results_of(path):
    """The kernel's results, unless the schedule changes them and so has its own."""
    own = path.parents[1] / f"results/{path.stem}.nc"
    return own if own.exists() else own.with_stem(kernel_of(path))


def assert_close(actual, expected, tolerance=1e-12):
    """Fast math and the C library's functions may change the last bits."""
    assert expected
    for name, values in expected.items():
        limit = tolerance * np.abs(values).max()
        np.testing.assert_allclose(actual[name], values, rtol=0, atol=limit, err_msg=name)
