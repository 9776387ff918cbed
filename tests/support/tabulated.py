"""The arguments and the results of tabulated.f90. All are whole numbers, so results are exact."""

import ctypes
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_suffix(".f90")
LOOK_UP = (SOURCE, "--entry=look_up", "--init=prepare", "--module-state=library")
WEIGH = (SOURCE, "--entry=weigh", "--module-state=host")


def draw(columns=70, rows=1000, growth=3.0):
    random = np.random.default_rng(columns)
    return {
        "n": columns,
        "row": random.integers(1, 2 * max(rows, 1), columns, np.int32),
        "t": np.arange(columns, dtype=float),
        "length": rows,
        "growth": growth,
        "profile": random.permutation(100).astype(float),
    }


def expect(arguments):
    """What `t` is after a call."""
    row, profile = arguments["row"], arguments["profile"]
    table = np.minimum(row, arguments["length"]) * arguments["growth"]
    smoothed = 2 * (profile + profile[::-1])
    return arguments["t"] + table + (smoothed - (profile > 50) * profile.sum())[row % 100]


def refresh(library):
    getattr(ctypes.CDLL(str(library.path)), library.info["name"] + "_graupel_refresh")()
