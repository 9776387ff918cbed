"""Decides whether a library did what the original did."""

import numpy as np
from commands import Fault
from host import Stop

# An inexact output is a sum of products of positive factors, and nothing reads it. By the bounds in
# docs/numerics.md its error is below 1,000 units in the last place. This is 45,000.
TOLERANCE = 1e-11


def _is_source_stop(program, outcome):
    """Columns may run in any order, so a library may reach another STOP than the original did."""
    return (
        isinstance(outcome, Stop)
        and outcome.status >= 0  # and no signal
        and any(message in outcome.message for message in program.stops)
    )


def _find_difference(program, expected, actual):
    if isinstance(expected, Stop) and not _is_source_stop(program, expected):
        return f"the generated program is invalid, for the original ended with {expected}"
    if isinstance(expected, Stop):
        ending = actual if isinstance(actual, Stop) else "a return"
        return None if _is_source_stop(program, actual) else f"{ending}, and not {expected}"
    if isinstance(actual, Stop):
        return f"a valid call ended with {actual}"
    if any((abs(x) >= program.limit).any() for x in expected.values() if x.dtype.kind == "f"):
        return None
    # After an error code, the other outputs are unspecified.
    for name in ("flag", "text") if expected.get("flag", 0) != 0 else expected:
        wanted, found = expected[name], actual[name]
        if name in program.inexact:
            is_right = np.isclose(found, wanted, rtol=TOLERANCE, atol=0)
        else:
            is_right = found == wanted
        if not is_right.all():
            at = tuple(np.argwhere(~is_right)[0])
            element = f"element {[int(index) + 1 for index in at]} of " if at else ""
            return f"{element}'{name}' is {found[at]!r}, and not {wanted[at]!r}"
    return None


def compare(program, originals, results):
    for number, (case, expected, actual) in enumerate(zip(program.cases, originals, results), 1):
        if difference := _find_difference(program, expected, actual):
            raise Fault(f"in call {number}, with n={case['n']} and m={case['m']}, {difference}")
