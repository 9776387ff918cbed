"""A kernel with far more arrays and scalars than the parameters of a GPU's launch can hold."""

import numpy as np

ARRAYS = [f"a{number}" for number in range(82)]
# Scalars of 4 and of 8 bytes take turns.
SCALARS = {f"s{number}": ("real(8)", "real(4)", "integer")[number % 3] for number in range(510)}
SOURCE = "\n".join(
    [
        "subroutine crowded(n, on, total, &",
        ", &\n".join([*ARRAYS, *SCALARS]) + ")",
        "logical, intent(in) :: on",
        "real(8), intent(inout) :: total(n)",
        *(f"real(8), intent(in) :: {name}(:, :, :)" for name in ARRAYS),
        *(f"{kind}, intent(in) :: {name}" for name, kind in SCALARS.items()),
        "do i = 1, n",
        "if (total(i) < 0) error stop 'negative'",
        *(f"total(i) = total(i) + {name}(i, 2, 2)*{k + 1}" for k, name in enumerate(ARRAYS)),
        *(f"total(i) = {name} - total(i)" for name in SCALARS),
        "if (on) total(i) = abs(total(i))",
        "end do",
        "end",
        "",
    ]
)


def arguments(n, seed, padded=False):
    """Small whole numbers, so that all arithmetic is exact. Padding makes the strides differ."""
    random = np.random.default_rng(seed)
    given = {"n": n, "on": True, "total": random.integers(0, 9, n).astype(float)}
    for number, name in enumerate(ARRAYS):
        given[name] = random.integers(0, 9, (2, 2, n + padded * number)).astype(float).T
    return given | {name: int(random.integers(1, 999)) for name in SCALARS}


def expected(given):
    total = given["total"].copy()
    for number, name in enumerate(ARRAYS):
        total += given[name][: given["n"], 1, 1] * (number + 1)
    for name in SCALARS:
        total = given[name] - total
    return abs(total)
