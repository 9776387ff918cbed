"""Arguments for the tests' kernels, and comparisons of them."""

import numpy as np
import pytest
from catalogue import get
from library import CallError

SURFACE = ("prr_gsp", "pri_gsp", "prs_gsp", "prg_gsp", "pre_gsp")
UNWRITTEN = -7.0


def atmosphere(columns, levels=slice(None), **scalars):
    """Graupel's arguments. The columns repeat after 100, and only qnc(ivstart) is a number."""
    with np.load(get("clouds.npz")) as clouds:
        repeated = np.arange(columns) % 100
        arrays = {name: clouds[name][:, levels].T[:, repeated].T.copy("F") for name in clouds}
    arrays["pflx"] = np.full_like(arrays["t"], UNWRITTEN)
    arrays |= {name: np.full(columns, UNWRITTEN) for name in SURFACE}
    arrays["qnc"] = np.full(columns, np.nan)
    usual = {"ke": arrays["t"].shape[1], "ivstart": 1, "ivend": columns, "kstart": 1, "dt": 30.0}
    arguments = arrays | usual | {"nvec": columns} | scalars
    arrays["qnc"][arguments["ivstart"] - 1 : arguments["ivstart"]] = 2e8
    return arguments


def matrices(n, m):
    """The arguments of inputs/kernels.f90."""
    random = np.random.default_rng(1)
    return {"n": n, "m": m, "a": random.random((m, n)).T, "b": random.random((m, n)).T}


def each_array(arguments, change):
    return {n: change(x) if isinstance(x, np.ndarray) else x for n, x in arguments.items()}


def copied(arguments):
    return each_array(arguments, lambda x: x.copy("F"))


def assert_same(actual, expected):
    for name, values in expected.items():
        assert np.array_equal(actual[name], values, equal_nan=True), name


def on_device(gpu, library, arguments):
    """The arguments after a blocking call."""
    resident = gpu.upload(arguments)
    library(**resident)
    return gpu.download(resident)


def refusal(status, function, /, **arguments):
    with pytest.raises(CallError) as caught:
        function(**arguments)
    assert caught.value.status == status, caught.value
    return str(caught.value)
