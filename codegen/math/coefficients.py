#!/usr/bin/env python3
"""Derives the constants of the inline exponentials and logarithms.

Run it as `coefficients.py > Coefficients.inc`. Each polynomial interpolates its function at
Chebyshev nodes, which is within a bit of the best approximation of its degree.
"""

import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal, getcontext

getcontext().prec = 80
LN2 = Decimal(2).ln()
BASES = {"Two": LN2, "E": Decimal(1), "Ten": Decimal(10).ln()}


@dataclass(frozen=True)
class Table:
    """Tabulated values, and how many terms the series between them are fitted with."""

    prefix: str
    size: int
    exp_terms: int
    log_terms: int


@dataclass(frozen=True)
class Precision:
    """A floating-point format, and how many terms each series is fitted with in it."""

    bits: int
    digits: int
    exp_terms: int
    log_terms: int
    tables: tuple[Table, ...]

    def round(self, value: Decimal) -> float:
        code = "d" if self.bits == 64 else "f"
        return float(struct.unpack(code, struct.pack(code, float(value)))[0])


PRECISIONS = (
    Precision(64, 53, 11, 7, (Table("", 16, 6, 8), Table("Fine", 128, 5, 5))),
    Precision(32, 24, 6, 3, (Table("", 16, 3, 4),)),
)
Row = tuple[str, str, list[Decimal]]


def fit(
    function: Callable[[Decimal], Decimal], low: float, high: float, terms: int
) -> list[Decimal]:
    """The interpolating polynomial's coefficients, lowest power first."""
    # Nodes are rounded so that no libm shows in the result, and kept off the singularity at 0.
    cosines = [round(math.cos(math.pi * (k + 0.5) / terms), 9) + 1e-12 for k in range(terms)]
    nodes = [Decimal((low + high + (high - low) * cosine) / 2) for cosine in cosines]
    differences = [function(node) for node in nodes]
    for order in range(1, terms):
        for k in reversed(range(order, terms)):
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order])
    result: list[Decimal] = []
    for node, difference in zip(reversed(nodes), reversed(differences), strict=True):
        pairs = zip([difference, *result], [*result, Decimal(0)], strict=True)
        result = [a - node * b for a, b in pairs]
    return result


def fit_exp(ln_base: Decimal, reach: float, terms: int) -> list[Decimal]:
    """(base**r - 1) / r, where base**r is within a factor 2**reach of 1."""
    limit = reach * float(LN2 / ln_base)
    return fit(lambda r: ((r * ln_base).exp() - 1) / r, -limit, limit, terms)


def atanh_tail(z: Decimal) -> Decimal:
    s = z.sqrt()
    return (((1 + s) / (1 - s)).ln() - 2 * s) / (s * z)


def accurate_reciprocal(centre: Decimal, precision: Precision) -> Decimal:
    """A number near 1/centre whose log2 is so nearly representable that it needs no low part."""
    unit = Decimal(2) ** -precision.digits
    candidate = Decimal(precision.round(1 / centre))
    while True:
        logarithm = -candidate.ln() / LN2
        if abs(logarithm - Decimal(precision.round(logarithm))) < unit / 512:
            return candidate
        candidate += unit


def table_rows(table: Table, precision: Precision) -> Iterator[Row]:
    for base in ("Two", "E"):
        yield "TableExp", base, fit_exp(BASES[base], 0.5 / table.size, table.exp_terms)
    reach = 0.5 / (table.size - 1)
    log1p = fit(lambda r: ((1 + r).ln() - r) / (r * r), -reach, reach, table.log_terms)
    for base, ln_base in BASES.items():
        yield "TableLog", base, [c / ln_base for c in (Decimal(1), *log1p)]

    yield "Powers", "Two", [(LN2 * j / table.size).exp() for j in range(table.size)]
    centres = [1 + Decimal(j) / (table.size - 1) for j in range(table.size)]
    reciprocals = [accurate_reciprocal(centre, precision) for centre in centres]
    yield "Reciprocals", "Two", reciprocals
    yield "Logarithms", "Two", [-reciprocal.ln() / LN2 for reciprocal in reciprocals]


def rows(precision: Precision) -> Iterator[Row]:
    for base in ("Two", "E"):
        yield "Exp", base, [Decimal(1), *fit_exp(BASES[base], 0.5, precision.exp_terms)]
    atanh = fit(atanh_tail, 0, (3 - 2 * math.sqrt(2)) ** 2, precision.log_terms)
    for base, ln_base in BASES.items():
        yield "Log", base, [c / ln_base for c in (Decimal(2), *atanh)]
        yield "LogOfTwo", base, [LN2 / ln_base]

    scale = 2 ** (precision.digits * 2 // 3)
    high = Decimal(round(LN2 * scale)) / scale
    yield "SplitLogOfTwo", "E", [high, LN2 - high]

    for table in precision.tables:
        for series, base, values in table_rows(table, precision):
            yield table.prefix + series, base, values


def main() -> None:
    print("// Written by coefficients.py. Do not edit.")
    for precision in PRECISIONS:
        for series, base, values in rows(precision):
            texts = [repr(precision.round(value) + 0.0) for value in values]
            lines = [", ".join(texts[k : k + 3]) for k in range(0, len(texts), 3)]
            print(f"{{Series::{series}, Base::{base}, {precision.bits},")
            print(" {" + ",\n  ".join(lines) + "}},")


if __name__ == "__main__":
    main()
