"""Draws the arguments of a column kernel's calls."""

import numpy as np

# For most of these, some multiple times the reciprocal falls short of the integer.
WIDTHS = (49, 98, 103, 107, 161, 187, 196, 197, 3, 0.75)
NEVER = 1000  # a limit that no value reaches


def _draw_sizes(dice, has_levels, can_fail):
    """Tails of vectors, one level, empty ranges, no columns, and more columns than a tile holds."""
    n, m, wide = dice.integers(1, 41), dice.integers(2, 10), dice.integers(513, 700)
    yield 21, 7, 2, 20, 2, 7, NEVER
    yield 9, 4, 1, 9, 1, 4, NEVER
    yield 3, 1, 1, 3, 1, 1, NEVER
    yield 0, 3, 1, 0, 1, 3, NEVER
    yield 5, 3, dice.choice((4, 6)), 3, 1, 2, NEVER
    yield 6, 3, 2, 4, 4, dice.choice((2, 3)), NEVER
    yield wide, 3, dice.integers(1, 9), wide - dice.integers(9), 1, 3, NEVER
    yield n, m, 1 + n // 4, n - n // 5, dice.integers(1, m), m - dice.integers(2), NEVER
    yield 12, 5, 3, 10, 1, 4, NEVER
    if not has_levels:
        yield 4, 0, 1, 4, 1, 0, NEVER
    if can_fail:
        yield 19, 5, 2, 18, 1, 5, 1.5
        yield 7, 3, 1, 7, 1, 3, 0.5


def _draw_special(dice, n, m):
    """The inputs whose values the kernel relies on."""
    ns = dice.choice((0, min(n, 2), n // 2))
    width = dice.choice(WIDTHS)
    return {
        "ns": ns,  # the extent of a short array
        "mode": dice.integers(1, 4),
        "way": dice.choice((-1, 1)),
        "steps": dice.choice((0, 1, 2, 2, 3)),
        "at": dice.integers(1, max(m, 1) + 1, n),  # a level
        "near": dice.integers(1, n + 1, n),  # a column, with repeats
        "order": dice.permutation(n) + 1,
        # A column, or else far outside the arrays on either side.
        "link": dice.choice((0, -(2**27), 2**27, *dice.integers(1, n + 2, 5)), n),
        # The first `listed` are subscripts of the short array.
        "listed": dice.integers(0, ns + 1),
        "slot": np.concatenate((dice.permutation(ns) + 1, np.full(n - ns, 2**27))),
        "within": (np.arange(n) < ns) * dice.integers(0, 3, n),  # 0 beyond the short array
        "code": dice.integers(0, 8, (n, m)),
        "width": width,
        "height": width * dice.integers(0, 33, (n, m)) / 4,
        "decade": 10.0 ** dice.integers(0, 9, (n, m)) * dice.choice((1, 1, 1, 3), (n, m)),
        "rate": dice.uniform(0, 1e-3, (n, m)),
        "tally": dice.integers(5),
        "flag": 0,
        "text": b"left by the host".ljust(24),
    }


def _draw_reals(dice, shape, is_exact):
    """Some are exactly 0, so that `<` and `>` together do not cover every value."""
    values = dice.integers(-32, 33, shape) / 16 if is_exact else dice.uniform(-2, 2, shape)
    return values * (dice.random(shape) > 0.1)


def draw_cases(seed, variables, real, is_exact, has_levels, can_fail):
    dice = np.random.default_rng(seed)
    dtypes = {"real(wp)": real, "integer": np.int32, "logical": np.int32, "character(24)": "S24"}
    for sizes in _draw_sizes(dice, has_levels, can_fail):
        values = dict(zip(("n", "m", "lo", "hi", "k0", "k1", "limit"), sizes))
        values |= _draw_special(dice, *sizes[:2])
        case = {}
        for variable in variables:
            shape = tuple(
                int(values.get(span.last, span.last)) + span.after_last - span.after_first
                for span in variable.spans
            )
            if variable.name in values:
                value = values[variable.name]
            elif variable.type == "logical":
                value = dice.integers(0, 2, shape)
            else:
                value = _draw_reals(dice, shape, is_exact)
            case[variable.name] = np.array(value, dtypes[variable.type])
        yield case
