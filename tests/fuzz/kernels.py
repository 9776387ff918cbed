"""Writes random column kernels in Fortran. Every one is valid: all subscripts are in bounds,
nothing is read before it is set, and all loops end."""

import random
from contextlib import contextmanager

FIELDS = ("a", "b", "c")
SCALARS = ("x", "y", "z")

# Loops run over i0..i1 within 1..n and k0..m within 1..m, and arrays have a halo around that.
HEAD = """\
module fuzz
contains
  pure real(8) function damp(u, v)
    real(8), intent(in) :: u, v
    damp = u
    if (v > 0.2d0) damp = u/(1 + v*v)
  end function

  pure subroutine swap(u, v)
    real(8), intent(inout) :: u, v
    real(8) :: old
    old = u
    if (u < v) u = v*0.5d0
    v = old - v
  end subroutine

  subroutine kernel(n, m, i0, i1, k0, way, dt, a, b, c, p, s, r, at, total)
    implicit none
    integer, intent(in) :: n, m, i0, i1, k0, way, at(0:n+1)
    real(8), intent(in) :: dt, p(0:n+1,-1:m+2)
    real(8), intent(inout) :: a(0:n+1,-1:m+2), b(0:n+1,-1:m+2), c(0:n+1,-1:m+2)
    real(8), intent(inout) :: s(0:n+1), r(-1:m+2), total
    real(8), parameter :: weight(3) = [0.5d0, -0.25d0, 1.5d0]
    real(8) :: tmp(0:n+1,-1:m+2), flux(0:n+1,3), col(-1:m+2), small(3), x, y, z
    logical :: wet(0:n+1,-1:m+2), hot
    integer :: top(0:n+1), i, k, j, count
"""


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.depth = 2
        # Most kernels keep their columns independent, or nothing would be left to transform.
        self.tangle = self.random.choice((0, 0, 0, 0.02, 0.1))
        self.known = set()  # the locals that may be read here
        self.indices = set()
        for _ in range(self.random.randint(1, 4)):
            self.phase()

    def text(self):
        return HEAD + "\n".join(self.lines) + "\n  end subroutine\nend module\n"

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def emit(self, line):
        pieces = [line[start : start + 100] for start in range(0, len(line), 100)]
        self.lines.append("  " * self.depth + "&\n&".join(pieces))

    @contextmanager
    def block(self, head, end, index=None):
        """What is first set in a block may not have been set after it."""
        self.emit(head)
        known, indices = set(self.known), set(self.indices)
        self.depth += 1
        self.indices.add(index)
        yield
        self.depth -= 1
        self.known, self.indices = known, indices
        if end:
            self.emit(end)

    def columns(self):
        bounds = "i0, i1"
        if self.chance(0.1):
            bounds = self.pick("i1, i0, -1", "i0, i1 - 1", "1, n", "i0, i1, 2")
        return self.block(f"do i = {bounds}", "end do", "i")

    def levels(self):
        bounds = self.pick("k0, m", "k0, m", "k0, m", "m, k0, -1")
        if self.chance(0.25):
            bounds = self.pick(
                "k0 + 1, m",
                "k0, m - 1",
                "m - 1, k0, -1",
                "k0, m, 2",
                "merge(k0, m, way > 0), merge(m, k0, way > 0), way",
                "at(i), m" if "i" in self.indices else "1, m",
            )
        return self.block(f"do k = {bounds}", "end do", "k")

    # ---- Expressions.

    def column(self):
        if "i" not in self.indices:
            return self.pick("1", "n")
        return self.pick("i-1", "i+1", "i0") if self.chance(self.tangle) else "i"

    def level(self, spread=0.3):
        if "k" not in self.indices:
            return self.pick("m", "k0", "m+1", "at(i)" if "i" in self.indices else "1")
        if not self.chance(spread):
            return "k"
        return self.pick("k-1", "k+1", "k-1", "k+1", "k-2", "k+2", "min(k+1,m)", "max(k-1,k0)")

    def species(self):
        return "j" if "j" in self.indices else self.pick("1", "2", "3")

    def place(self, spread):
        """Something that may be read or written."""
        point = f"({self.column()},{self.level(spread)})"
        places = [name + point for name in FIELDS]
        places.append(f"s({self.column()})")
        locals_ = {
            "tmp": f"tmp{point}",
            "flux": f"flux({self.column()},{self.species()})",
            "col": f"col({self.level(spread)})",
            "small": f"small({self.species()})",
            **{name: name for name in SCALARS},
        }
        places += [text for name, text in locals_.items() if name in self.known] * 2
        if self.chance(self.tangle):
            places = [f"r({self.level(spread)})", "total"]
        return self.pick(*places)

    def operand(self):
        if self.chance(0.7):
            return self.place(0.3)
        return self.pick(
            f"p({self.column()},{self.level()})",
            f"r({self.level()})",
            f"weight({self.species()})",
            f"({self.random.uniform(-2, 2):.2f}d0)",
            "dt",
            "real(k, 8)/8" if "k" in self.indices else "dt",
            "sum(small)" if "small" in self.known else "0d0",
        )

    def real(self, depth=2):
        if depth == 0 or self.chance(0.25):
            return self.operand()
        u, v = self.real(depth - 1), self.real(depth - 1)
        return self.pick(
            f"({u} + {v})",
            f"({u} - {v})",
            f"({u}*{v})",
            f"({u}*0.5d0 + {v})",
            f"({u}/(1.5d0 + abs({v})))",
            f"max({u}, {v})",
            f"min({u}, {v})",
            f"damp({u}, {v})",
            self.pick(f"sqrt(abs({u}))", f"exp(-abs({u}))", f"abs({u})**0.3d0", f"({u})**2"),
            f"merge({u}, {v}, {self.condition(0)})",
        )

    def condition(self, depth=1):
        if depth and self.chance(0.3):
            u, v = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick(f"({u} .and. {v})", f"({u} .or. {v})", f"({u} .and. .not. ({v}))")
        choices = [f"{self.real(depth)} > {self.random.uniform(-0.5, 0.5):.2f}d0"] * 3
        choices.append(self.pick("way > 0", "dt < 0"))
        if "hot" in self.known:
            choices += ["hot"] * 2
        if "k" in self.indices:
            choices.append(self.pick("k == k0", "k == m", "k > k0", "k < m"))
        if {"i", "k"} <= self.indices:
            if "wet" in self.known:
                choices += ["wet(i,k)"] * 3
            if "top" in self.known:
                choices += [self.pick("k >= top(i)", "k >= top(i)", "top(i) > k", "k > top(i)")] * 3
        return self.pick(*choices)

    # ---- Statements.

    def bounded(self):
        return f"max(-9d0, min(9d0, {self.real()}))" if self.chance(0.5) else self.real()

    def statements(self, depth=2):
        for _ in range(self.random.randint(1, 3)):
            self.statement(depth)

    def statement(self, depth):
        kind = self.random.random()
        if depth and kind < 0.25:
            self.branch(depth)
        elif depth and kind < 0.32 and "j" not in self.indices:
            with self.block("do j = 1, 3", "end do", "j"):
                self.statements(depth - 1)
        elif depth and kind < 0.35 and "count" not in self.indices:
            self.emit("count = 0")
            with self.block(f"do while (count < 3 .and. {self.condition(0)})", "end do", "count"):
                self.emit("count = count + 1")
                self.statements(0)
        elif kind < 0.5:
            self.define(self.pick(*SCALARS), self.bounded())
        elif kind < 0.55:
            self.define("hot", self.condition())
        elif kind < 0.58:
            self.define("small", f"[{self.operand()}, 0d0, {self.operand()}]")
        elif kind < 0.62 and "x" in self.known:
            self.emit(f"call swap(x, {self.pick(*FIELDS)}({self.column()},{self.level()}))")
        else:
            self.emit(f"{self.place(0.1)} = {self.bounded()}")

    def define(self, name, value):
        self.emit(f"{name} = {value}")
        self.known.add(name)

    def branch(self, depth):
        has_else = self.chance(0.3)
        with self.block(f"if ({self.condition()}) then", "" if has_else else "end if"):
            self.statements(depth - 1)
        if has_else:
            with self.block("else", "end if"):
                self.statements(depth - 1)

    # ---- Loop nests.

    def phase(self):
        self.pick(
            self.level_outside,
            self.level_outside,
            self.column_outside,
            self.search,
            self.produce,
            self.pipeline,
            self.prepare,
        )()
        if self.chance(0.5):
            self.pick(self.level_outside, self.column_outside)()

    def level_outside(self):
        with self.levels():
            if self.chance(0.2):
                self.define(self.pick(*SCALARS), f"r({self.level()})*dt")
            for _ in range(self.pick(1, 1, 1, 2)):
                with self.columns(), self.private():
                    self.statements()

    def column_outside(self):
        with self.columns(), self.private():
            if self.chance(0.6):
                self.define(self.pick(*SCALARS), self.real(1))
            if self.chance(0.3):
                with self.block("do k = -1, m + 2", "end do"):
                    self.emit(f"col(k) = {self.pick(*FIELDS)}(i,k)*dt")
                self.known.add("col")
            for _ in range(self.random.randint(1, 3)):
                with self.levels():
                    self.statements()
                if self.chance(0.3):
                    self.statement(1)

    @contextmanager
    def private(self):
        """Usually hides the scalars that are set outside, which a column would otherwise share."""
        if not self.chance(0.1 + self.tangle):
            self.known -= {*SCALARS, "hot", "small", "col"}
        yield

    def search(self):
        self.emit(f"top = {self.pick('m + 1', 'm + 1', 'm + 3', 'm')}")
        self.known.discard("top")
        upwards = self.chance(0.7)
        with (
            self.block(f"do k = {'m, k0, -1' if upwards else 'k0, m'}", "end do", "k"),
            self.block("do i = i0, i1", "end do", "i"),
        ):
            hit = "k" if upwards or self.chance(0.2) else "min(top(i), k)"
            self.emit(f"if ({self.condition()}) top(i) = {hit}")
            if self.chance(0.3):
                with self.private():
                    self.statement(1)
        self.known.add("top")

    def produce(self):
        name = self.pick("tmp", "wet")
        if self.chance(0.5):
            self.emit(f"{name} = {'a*p' if name == 'tmp' else 'a > p'}")
        else:
            with (
                self.block("do k = -1, m + 2", "end do"),
                self.block("do i = 0, n + 1", "end do"),
            ):
                operator = "*" if name == "tmp" else ">"
                self.emit(f"{name}(i,k) = {self.pick(*FIELDS)}(i,k) {operator} p(i,k)")
        self.known.add(name)

    def pipeline(self):
        """A local array that is set on the working range only, and read within it."""
        self.known.discard("tmp")
        with (
            self.block("do k = k0, m", "end do", "k"),
            self.block("do i = i0, i1", "end do", "i"),
        ):
            self.emit(f"tmp(i,k) = {self.real()}")
        bounds, reads = self.pick(
            ("k0, m", "tmp(i,k)"),
            ("k0 + 1, m", "tmp(i,k-1) - tmp(i,k)"),
            ("k0 + 1, m - 1", "tmp(i,k+1)*tmp(i,k-1)"),
            ("k0, m", "tmp(i,min(k+1,m)) - tmp(i,k)"),
            ("m - 2, k0, -1", "tmp(i,k+2) + tmp(i,k)"),
        )
        with (
            self.block(f"do k = {bounds}", "end do", "k"),
            self.block("do i = i0, i1", "end do", "i"),
            self.private(),
        ):
            self.define("y", reads)
            self.emit(f"{self.place(0.1)} = y + {self.real(1)}")
            self.statements()

    def prepare(self):
        self.define(*self.pick(("flux", "0"), ("flux", "dt"), (self.pick(*SCALARS), "total")))
