"""Tracks which elements of each variable are certainly defined, so that no program reads others."""

from typing import NamedTuple


class Span(NamedTuple):
    """The indices from `first + after_first` to `last + after_last`. It may be empty.

    The data guarantee that any `first` is at least 1, and any `last` at most its axis's extent."""

    first: str
    last: str
    after_first: int = 0
    after_last: int = 0

    @property
    def ends(self):
        return _add(self.first, self.after_first), _add(self.last, self.after_last)

    @property
    def section(self):
        return ":".join(self.ends)

    def moved(self, first, last):
        return Span(self.first, self.last, self.after_first + first, self.after_last + last)

    def covers(self, other):
        return (
            self.first in ("1", other.first)
            and self.last in ("n", "m", "3", other.last)
            and self.after_first <= other.after_first
            and self.after_last >= other.after_last
        )


def _add(name, offset):
    if name.isdigit():
        return str(int(name) + offset)
    return f"{name}{offset:+}" if offset else name


# The axes are named after their indices: i for columns, k for levels and j for species.
WHOLE = {"i": Span("1", "n"), "k": Span("1", "m"), "j": Span("1", "3")}
WORKING = Span("lo", "hi")


class Guard(NamedTuple):
    """A condition on inputs, which has the same value whenever these indices do."""

    text: str
    axes: str = ""


class Fact(NamedTuple):
    """A part of a variable is defined, or is so wherever the guard holds.

    `part` has a Span for each axis, or an offset from the present value of the axis's index."""

    name: str
    axes: str
    part: tuple
    guard: Guard | None = None


def after_loop(learned, index, span):
    """What is defined after a loop, if each iteration defines `learned`."""
    for fact in learned:
        along = dict(zip(fact.axes, fact.part))
        if along.get(index) == 0:
            yield fact._replace(part=tuple((along | {index: span}).values()))


def under_guard(facts, guard, spans):
    """What becomes certain where the guard holds. `spans` has the range of each open loop."""
    for fact in facts:
        if fact.guard != guard:
            continue
        along = dict(zip(fact.axes, fact.part))
        tested = [axis for axis in guard.axes if axis in along]
        if all(reaches(along[axis], spans[axis]) for axis in tested):
            yield Fact(fact.name, fact.axes, tuple((along | dict.fromkeys(tested, 0)).values()))


def reaches(part, span, offset=0):
    """Whether one axis of a fact includes `index + offset` for an index anywhere in `span`."""
    return part.covers(span.moved(offset, offset)) if isinstance(part, Span) else part == offset
