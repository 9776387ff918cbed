from collections.abc import Callable
from typing import TypedDict

class Error(Exception): ...

class _Description(TypedDict):
    parameters: list[tuple[str, int, int, int, str]]
    own_manifest: bool
    entry: str
    target: str
    math: str
    schedule: str
    dropped_guards: str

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
    def find_quantity(
        self, name: str, /
    ) -> tuple[str, str, str, str, str, str, int | None] | None: ...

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

def conversion(units: str, si: str, /) -> tuple[float, float, float] | None: ...
def make_thickness(heights: object, /) -> None: ...
