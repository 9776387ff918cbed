from collections.abc import Callable
from typing import TypedDict

class Error(Exception): ...

class _Description(TypedDict):
    parameters: list[tuple[str, int, int, int, str]]
    entry: str
    target: str
    math: str
    schedule: str
    dropped_guards: str

class Bound(TypedDict):
    """What the binder chose for one argument."""

    variable: str  # Empty if it has none.
    thickness: Callable[[], bytearray] | None  # Derives its doubles, where the variable is heights.
    value: float  # Of an input without a variable.
    shape: list[int]  # In Fortran's order.
    result: str  # The variable to add for an output, with these attributes.
    attributes: dict[str, str]
    dimensions: list[str]  # Of the variable, or of the one to add.
    reversed: int  # The axis whose levels are stored bottom up, or -1.

class Kernel:
    def __init__(self, path: bytes, /) -> None: ...
    def call(
        self,
        positional: tuple[object, ...],
        named: dict[str, object],
        exporter: Callable[[object, str], object],
        stream_of: Callable[[], int],
        /,
    ) -> None: ...
    def describe(self) -> _Description: ...
    def bind(
        self, source: object, names: dict[str, str], given: dict[str, float | None], /
    ) -> list[Bound]: ...

class Interval:
    low: float
    high: float

class Encoding:
    scale: float
    offset: float
    fills: list[Interval]
    valid: Interval
    def __init__(
        self,
        dtype: tuple[str, int],
        attributes: Callable[[str], tuple[tuple[str, int], list[float], str]],
        label: str,
        /,
    ) -> None: ...
    def why_missing(self, raw: float, /) -> str: ...
