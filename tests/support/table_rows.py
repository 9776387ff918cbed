"""The arguments of table_rows.F90."""

from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_suffix(".F90")
FLAGS = {"f64": ("--entry=rows",), "f32": ("--entry=rows", "-DSINGLE_PRECISION")}


def make_arguments(precision):
    real, n = np.dtype(f"float{precision[1:]}").type, 250
    decade = np.resize(10.0 ** np.arange(-9, 8), n).astype(real)
    decade[::3] = np.nextafter(decade[::3], real(0))
    decade[1::7] *= real(3.7)
    return {
        "n": np.int32(n),
        "width": real(49),
        "decade": decade,
        "whole": np.resize(np.arange(1, 51, dtype=real), n),
        "spare": np.zeros(n, real),
        "r": np.zeros((n, 24), real, order="F"),
    }
