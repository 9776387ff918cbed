"""Arguments for tests/e2e/inputs/in_range.f90."""

import numpy as np
from programs import INPUTS

SOURCE = INPUTS / "in_range.f90"
# The block, and the part of it that the shorter arrays cover.
SIZES = (
    (67, 13, 41, 9),
    (67, 13, 66, 1),
    (600, 40, 3, 39),
    (9, 4, 0, 0),
    (0, 5, 0, 3),
    (5, 0, 3, 0),
    (-2, -1, 0, 0),
)


def draw(n, m, columns, levels):
    random = np.random.default_rng(1)
    block = (max(n, 0), max(m, 0))
    shapes = {"a": block, "b": block, "short": (columns, levels)}
    shapes |= {"levels": levels, "columns": columns, "nothing": 0}
    arrays = {name: np.asfortranarray(random.uniform(-0.2, 1, s)) for name, s in shapes.items()}
    arrays["b"][columns:] = arrays["b"][:, levels:] = -1
    return {"n": np.array(n, np.int32), "m": np.array(m, np.int32), **arrays}
