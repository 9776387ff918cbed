"""What a generator hands over to be built, run and compared."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Dialect(NamedTuple):
    """What a program may contain if a build of it is to give gfortran's bits."""

    exact: bool  # every operation that fast math may rewrite has an exact result
    has_libm: bool  # EXP, LOG and real powers may appear


class Argument(NamedTuple):
    """An array or scalar of the host. Its shape may name the arguments before it."""

    name: str
    type: str
    shape: tuple = ()


@dataclass
class Host:
    """The host's statements. Each array has the lower bounds 1."""

    call: str  # the entry's actual arguments
    setups: dict = field(default_factory=dict)  # those of each initialiser, by its name
    repeats_setups: bool = False  # before each call, and not only the first
    uses: list = field(default_factory=list)  # further names from the original module
    declarations: list = field(default_factory=list)
    before: list = field(default_factory=list)
    after: list = field(default_factory=list)


@dataclass
class Program:
    """A module `fuzz` with the entry `kernel`, and perhaps initialisers."""

    source: str
    arguments: list
    cases: list  # for each call, a NumPy array for each argument's name
    host: Host
    flags: list = field(default_factory=list)  # for the lifter
    guard: str | None = None  # a logical variable that may be named as a guard
    stops: list = field(default_factory=list)  # the messages of its STOP statements
    refusal: str | None = None  # the compiler may refuse it, or warn, in words that hold this
    inexact: tuple = ()  # the outputs whose last bits fast math may change
    limit: float = float("inf")  # a call whose results reach this magnitude is not compared


def wrap_lines(lines):
    """Indents Fortran statements, and continues those that are too long."""
    text, depth = [], 0
    for line in lines:
        word = line.split("(")[0].split(" ")[0]
        depth -= word in ("end", "else", "elsewhere", "case", "contains")
        pieces = [line[start : start + 96] for start in range(0, len(line), 96)]
        text.append("  " * min(depth, 12) + "&\n&".join(pieces))
        depth += _opens_block(line, word)
    return "\n".join(text) + "\n"


def _opens_block(line, word):
    if word in ("if", "where", "type"):
        return line.endswith(" then") or (word != "if" and "=" not in line and "::" not in line)
    heads = "module program subroutine function pure elemental do select associate block"
    return word in (*heads.split(), "else", "elsewhere", "case", "contains")
