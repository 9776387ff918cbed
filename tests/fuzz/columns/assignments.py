"""Array assignments whose right side, subscripts or mask read the array that is assigned."""

from .writer import Forms

form = Forms()
IOTA = "[(l, l = 1, n)]"


def _column_vector(w):
    """A template for a section over the columns of some output."""
    return w.pick("s({})", *["a({},k)", "q({},k,2)", "c({},k-1)"] * ("k" in w.spans))


@form(10, without="i")
def own_vector_subscript(w):
    w.emit(w.pick("perm = order", "perm = [(mod(l, n) + 1, l = 1, n)]"))
    keep_a_permutation = (
        *(f"perm(perm) = {IOTA}", "perm(perm) = order", "perm = perm(perm)", "perm(order) = perm"),
        *("perm(perm) = perm(n:1:-1)", "perm(perm(n:1:-1)) = order", "perm(n + 1 - perm) = order"),
    )
    others = (
        *("perm(perm(1:n/2)) = 0", "where (order > 2) perm(perm) = order"),
        *("where (perm > 2) perm(perm) = order", "where (perm(order) > n/2) perm = 1"),
        *("if (n > 0) perm(1:perm(1)) = order(1:perm(1))", "if (n > 0) perm = perm(1) + order"),
    )
    if w.chance(0.4):
        w.emit(w.pick(*keep_a_permutation))
    w.emit(w.pick(*keep_a_permutation, *others))
    row = _column_vector(w).format("1:n")
    w.emit(f"{row} = wrap({row} + mod(perm, 11))")


@form(4, without="i")
def gather_or_scatter(w):
    row = _column_vector(w).format
    left, right = w.pick(("order", "1:n"), ("1:n", "order"), ("1:n", "near"), ("order", "n:1:-1"))
    if w.chance(0.3):
        w.emit(f"b({left},:) = b({right},:)")
    else:
        w.emit(f"{row(left)} = " + w.pick(row(right), f"wrap({row(right)} + {row('1:n')})"))


def _overlap(w, extent):
    """Two sections of equal size that overlap."""
    pairs = (("2:$", "1:$-1"), ("1:$", "$:1:-1"), ("1:$/2", "2:2*($/2):2"), ("3:$", "1:$-2"))
    return [section.replace("$", extent) for section in w.random.sample(w.pick(*pairs), 2)]


def _sections(w):
    """Two overlapping sections of one array."""
    if "i" in w.spans:
        template, extent = "b(i,{})", "m"
    else:
        template, extent = w.pick((_column_vector(w), "n"), (f"b({w.columns.section},{{}})", "m"))
    return [template.format(section) for section in _overlap(w, extent)]


@form(4)
def overlapping_sides(w):
    left, right = _sections(w)
    w.emit(f"{left} = " + w.pick(right, f"wrap({left} + 2*{right})", f"damp({right}, {left})"))


@form(5)
def mask_reads_the_target(w):
    left, right = _sections(w)
    if w.chance(0.5):
        w.emit(f"where ({right} > 0) {left} = {w.pick('-1', right, f'wrap({left} - 1)')}")
    else:
        w.emit(f"where ({left} > 0)", f"{left} = -{left}", f"{right} = wrap({right} + 1)")
        w.emit(
            w.pick("elsewhere", f"elsewhere ({right} < 0.5d0)"), f"{left} = {right}", "end where"
        )


@form(2, without="i")
def scalar_from_the_target(w):
    row = _column_vector(w).format
    value = w.pick(row("1"), row("n"), f"maxval({row('1:n')})", row("near(1)"))
    w.emit(f"if (n > 0) {row('1:n')} = wrap({row('1:n')} - {value})")


@form(1.5, without="i")
def mask_is_the_target(w):
    w.emit("pending = s(1:n) > 0")
    w.emit(w.pick("where (pending(n:1:-1))", "where (pending)", "where (pending(order))"))
    w.emit("pending = .not. pending", "s(1:n) = wrap(s(1:n) + 1)", "end where")
    w.emit("where (pending) s(1:n) = -s(1:n)")
