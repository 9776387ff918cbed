"""The variables that a column kernel may use. Only those that it does use are declared."""

from typing import NamedTuple

from .definitions import WHOLE, Span

TYPES = {"logical": "logical", "other logical": "logical", "text": "character(24)"}
TYPES |= dict.fromkeys(("real", "sum", "other real"), "real(wp)")
TYPES |= dict.fromkeys(("integer", "level", "species"), "integer")
INTERFACES = Span("1", "m", after_first=-1)


class Variable(NamedTuple):
    """The roles are:

    input, output   arguments
    work            a local array over the columns
    private         a local that each column sets for itself
    uniform         a local scalar that is set outside the column loops
    reserved        a local that only the form which sets it reads

    Expressions draw on the kinds "real" (below 16 in magnitude), "sum" (a sum of those), "logical",
    "level" (0 to m + 1) and "species" (1 to 3). The other kinds are used by name."""

    name: str
    role: str
    kind: str
    axes: str = ""
    spans: tuple = ()
    pattern: str | None = None  # how an element is written, if not as NAME(SUBSCRIPTS)

    @property
    def type(self):
        return TYPES.get(self.kind, self.kind)

    @property
    def is_argument(self):
        return self.role in ("input", "output")

    @property
    def bounds(self):
        return f"({','.join(span.section for span in self.spans)})" if self.spans else ""

    @property
    def extents(self):
        """An argument's spans are relative to 1."""
        return tuple(span.moved(0, -span.after_first).ends[1] for span in self.spans)

    @property
    def deferred(self):
        return f"({','.join(':' * len(self.spans))})" if self.spans else ""

    @property
    def assumed(self):
        return f"({','.join(span.ends[0] + ':' for span in self.spans)})" if self.spans else ""

    def element(self, subscripts):
        if self.pattern:
            return self.pattern.format(*subscripts)
        return f"{self.name}({','.join(subscripts)})" if subscripts else self.name


def declare(role, kind, names, axes="", **spans):
    extent = tuple((WHOLE | spans)[axis] for axis in axes)
    return [Variable(name, role, kind, axes, extent) for name in names.split()]


SHORT = Span("1", "ns")
SIZES = ("n", "m", "lo", "hi", "ns")
# data.py says what the inputs hold.
VARIABLES = (
    *declare("input", "integer", "n m lo hi ns k0 k1 mode way steps listed"),
    *declare("input", "logical", "sw1 sw2"),
    *declare("input", "real", "dt"),
    *declare("input", "other real", "limit width"),
    *declare("input", "real", "p", "ik"),
    *declare("input", "real", "r", "k"),
    *declare("input", "logical", "land", "i"),
    *declare("input", "integer", "at near link order slot within", "i"),
    *declare("input", "integer", "code", "ik"),
    *declare("input", "other real", "height decade", "ik"),
    *declare("input", "other real", "short", "i", i=SHORT),
    *declare("output", "real", "a b", "ik"),
    *declare("output", "real", "c", "ik", k=INTERFACES),
    *declare("output", "real", "q", "ikj"),
    *declare("output", "real", "s", "i", i=WHOLE["i"].moved(-1, 1)),
    *declare("output", "sum", "rain", "i"),
    *declare("output", "other real", "rate fresh", "ik"),
    *declare("output", "other real", "profile", "k"),
    *declare("output", "other real", "total"),
    *declare("output", "integer", "tally flag"),
    *declare("output", "other logical", "bad"),
    *declare("output", "text", "text"),
    *declare("work", "real", "u v w", "i"),
    *declare("work", "real", "f", "ik"),
    *declare("work", "real", "edge", "ik", k=INTERFACES),
    *declare("work", "real", "flux", "ij"),
    *declare("work", "sum", "acc", "i"),
    *declare("work", "logical", "active", "i"),
    *declare("work", "logical", "wet", "ik"),
    *declare("work", "level", "top", "i"),
    *declare("private", "real", "x y z"),
    *declare("private", "real", "col", "k"),
    *declare("private", "real", "small", "j"),
    *declare("private", "logical", "hot"),
    *declare("private", "species", "big"),
    *declare("uniform", "real", "g h"),
    *declare("reserved", "integer", "i k j l step try turn found hit most status voters"),
    *declare("reserved", "other real", "kept gross ratio"),
    *declare("reserved", "other logical", "some toggle begun"),
    *declare("reserved", "integer", "list perm", "i"),
    *declare("reserved", "other real", "guess scaled", "i"),
    *declare("reserved", "other logical", "pending asks", "i"),
    *declare("reserved", "other real", "shared", "k"),
    *declare("reserved", "other logical", "low", "k"),
    *declare("reserved", "other real", "extra", "i", i=SHORT),
    *declare("reserved", "text", "note"),
)
