"""Writes random grid kernels in Fortran: stencils, indirect reads and reductions. Their values are
small integers, so no order of a sum and no contraction changes a result."""

import random

import numpy as np
from program import Argument, Host, Program

AXES = {"i": "n", "j": "m", "k": "l"}
HALO = 3
# Each accumulator, with the loops that its subscripts need.
ACCUMULATORS = {
    **dict.fromkeys(("total", "peak", "x", "y", "s(2)"), ""),
    **{"s(i)": "i", "s(n+1-i)": "i", "s(k)": "k", "q(i,j)": "ij", "q(j,k)": "jk", "s(at(i))": "i"},
}

HEAD = """\
module fuzz
contains
  subroutine kernel(n, m, l, a, b, c, s, q, at, total, peak)
    implicit none
    integer, intent(in) :: n, m, l, at(-2:n+3)
    real(8), dimension(-2:n+3,-2:m+3,-2:l+3), intent(inout) :: a, b, c
    real(8), intent(inout) :: s(n+m+l+3), q(n+m,m+l), total, peak
    real(8), dimension(-2:n+3,-2:m+3,-2:l+3) :: t1, t2, t3
    real(8) :: x, y, z
    integer :: i, j, k
    x = 1
    y = peak
"""
ARGUMENTS = (
    *(Argument(name, "integer") for name in "nml"),
    *(Argument(name, "real(8)", ("n+6", "m+6", "l+6")) for name in "abc"),
    Argument("s", "real(8)", ("n+m+l+3",)),
    Argument("q", "real(8)", ("n+m", "m+l")),
    Argument("at", "integer", ("n+6",)),
    *(Argument(name, "real(8)") for name in ("total", "peak")),
)


def write_program(seed):
    host = Host(", ".join(argument.name for argument in ARGUMENTS))
    # An update in place can double a value at each step, beyond what is exact.
    return Program(Kernel(seed).text(), ARGUMENTS, list(draw_arguments(seed)), host, limit=2**40)


def draw_arguments(seed):
    """Several sizes, among them one that fills more than a tile, and empty ranges."""
    dice = np.random.default_rng(seed)
    for n, m, extent in ((9, 4, 5), (3, 2, 37), (35, 34, 1), (4, 0, 3)):
        sizes = {"n": n, "m": m, "l": extent}
        arguments = {name: np.array(size, np.int32) for name, size in sizes.items()}
        shapes = dict.fromkeys("abc", tuple(size + 2 * HALO for size in sizes.values()))
        shapes |= {"s": n + m + extent + 3, "q": (n + m, m + extent)}
        arguments |= {name: dice.integers(-4, 5, shape) * 1.0 for name, shape in shapes.items()}
        arguments["at"] = dice.integers(1, 3, n + 2 * HALO, np.int32)
        yield arguments | {"total": np.array(3.0), "peak": np.array(-2.0)}


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        # How far beyond the interior each array may be read.
        self.halos = dict.fromkeys("abc", HALO)
        for _ in range(self.random.randint(2, 5)):
            self.pick(self.produce, self.produce, self.update, self.reduce, self.reduce)()
        self.pick(self.update, self.reduce, self.share_outer_loop)()

    def text(self):
        lines = [*self.lines, "total = total + x", "peak = peak - y"]
        pieces = (
            "&\n&".join(line[n : n + 100] for n in range(0, len(line), 100)) for line in lines
        )
        return HEAD + "\n".join(pieces) + "\n  end subroutine\nend module\n"

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def element(self, loops, halo):
        """Any element that exists while the loops run `halo` beyond the interior."""
        names = [name for name, width in self.halos.items() if width >= halo]
        if len(loops) < len(AXES):
            names = list("abc")
        name = self.pick(*names, names[-1], names[-1])
        room = min(self.halos[name] - halo, 2)
        subscripts = [
            f"{axis}{self.random.randint(-room, room) * self.chance(0.4):+}"
            if axis in loops
            else "1"
            for axis in AXES
        ]
        if room == 2 and "i" in loops and "j" in loops and self.chance(0.15):
            subscripts[1] = "j+at(i)"
        return f"{name}({','.join(subscripts)})"

    def value(self, loops, halo=0, depth=2):
        if depth == 0 or self.chance(0.2):
            return self.element(loops, halo)
        u, v = (self.value(loops, halo, depth - 1) for _ in range(2))
        return self.pick(
            *(f"({u} + {v})", f"({u} - {v})", f"(2*{u} - {self.pick(*loops)})", f"max({u}, {v})"),
            f"merge({u}, 1d0, {v} > 0)",
        )

    def order(self):
        return "kji" if self.chance(0.75) else "".join(self.random.sample("kji", 3))

    def open(self, axis, halo=0):
        first, last = 1 - halo, f"{AXES[axis]} + {halo}"
        backwards = self.chance(0.1)
        self.lines.append(
            f"do {axis} = " + (f"{last}, {first}, -1" if backwards else f"{first}, {last}")
        )

    def assign(self, name, halo, is_outer_open=False):
        loops = "kji" if is_outer_open else self.order()
        for axis in loops[is_outer_open:]:
            self.open(axis, halo)
        first, second = (f"{name}(i,j,k) = {self.value(loops, halo)}" for _ in range(2))
        test = f"if ({self.element(loops, halo)} > 0) then"
        self.lines += self.pick(
            *[[first]] * 4, [test, first, "else", second, "end if"], [first, test, second, "end if"]
        )
        self.lines += ["end do"] * len(loops[is_outer_open:])

    def produce(self):
        name = self.pick("t1", "t2", "t3")
        halo = self.random.randint(0, 2)
        if self.chance(0.2):
            self.lines.append(f"{name} = {self.pick('1', 'a - b')}")
            self.halos[name] = HALO
        self.assign(name, halo)
        if self.chance(0.1):
            self.lines.append(f"{name}(1,:,:) = c(2,:,:)")
        self.halos[name] = max(halo, self.halos.pop(name, 0))

    def share_outer_loop(self):
        self.open("k")
        self.assign("a", 0, is_outer_open=True)
        self.lines.append(self.pick("", "s(k) = sum(b(1:n,1:m,k))", "s(k) = maxval(c(:,:,k))"))
        self.assign(self.pick(*"bc"), 0, is_outer_open=True)
        self.lines.append("end do")
        if self.chance(0.5):
            self.lines += ["do i = 1, n", "s(i) = s(i) + 2*sum(a(i,1:m,1:l))", "end do"]

    def update(self):
        self.assign(self.pick(*"abc"), 0)

    def accumulate(self, loops, kinds):
        target = self.pick(*(a for a, needs in ACCUMULATORS.items() if set(needs) <= set(loops)))
        term = self.value(loops, depth=1)
        forms = {
            "sum": (f"{target} = {target} + {term}", f"{target} = {target} - {term} + 1"),
            "max": (f"{target} = max({target}, {term})", f"if (z > {target}) {target} = z"),
            "min": (f"{target} = min({term}, {target})", f"if ({target} >= z) {target} = z"),
        }
        kind = kinds.setdefault(target[0], self.pick(*forms))
        statement = self.pick(*forms[kind if self.chance(0.9) else self.pick(*forms)])
        if self.chance(0.05):
            statement = self.pick(f"{target} = {term}", f"{target} = {term} - {target}")
        if self.chance(0.25):
            condition = self.pick(f"{self.element(loops, 0)} > 0", f"{loops[0]} > 2", "m > 3")
            self.lines += [f"z = {term}", f"if ({condition}) then", statement, "end if"]
        else:
            self.lines += [f"z = {term}", statement]

    def reduce(self):
        loops = self.order()[self.pick(0, 0, 0, 1, 2) :]
        kinds = {}
        for axis in loops:
            self.open(axis)
        for _ in range(self.random.randint(1, 3)):
            self.accumulate(loops, kinds)
        if len(loops) == len(AXES) and self.chance(0.2):
            self.lines.append(f"c(i,j,k) = {self.pick('z', 'z', 'min(x, 4d0)')}")
        for depth in reversed(range(len(loops))):
            self.lines.append("end do")
            if depth and self.chance(0.15):
                self.accumulate(loops[:depth], kinds)
