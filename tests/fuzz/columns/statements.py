"""What one column does: the statements inside a column loop."""

from contextlib import contextmanager

from . import expressions as ex
from .definitions import WHOLE, Span
from .writer import Forms

form = Forms()


def writable(w, roles, kinds="real"):
    """The variables with an element at the present indices, or for an output at any indices."""

    def fits(variable):
        return all(
            span.covers(w.spans[axis])
            if axis in w.spans
            else variable.is_argument and (axis == "j" or (axis == "k" and "levels" in w.context))
            for axis, span in zip(variable.axes, variable.spans)
        )

    return [name for name in w.names(roles, kinds) if fits(w.variables[name])]


def here(w, name):
    return w.variables[name].element(w.variables[name].axes)


def output(w):
    """An element of an output, which may be read as well."""
    names = writable(w, "output")
    name = w.pick(*names, *(n for n in names if "k" in w.variables[n].axes and "k" in w.spans))
    return ex.element(w, name, w.variables[name].spans, strays=0.06)


def assign(w, name, value=None):
    is_logical = w.variables[name].kind == "logical"
    value = value or (ex.condition(w) if is_logical else ex.real(w, w.pick(1, 1, 1, 2)))
    w.emit(f"{here(w, name)} = {value}")
    w.define(name)


def feed(w, *values):
    """Makes these values, and the old one, show in an output."""
    target = output(w)
    w.emit(f"{target} = wrap({' + '.join((target, *values))})")


def drain(w, roles):
    """Makes the locals that nothing reads yet show in an output, or they would be dead code."""
    elements = ex.readable(w, [name for name in w.unread if w.variables[name].role in roles])
    w.unread = [name for name in w.unread if name not in elements]
    if elements:
        feed(w, *(ex.as_real(w, name, text) for name, text in elements.items()))


def level_span(w):
    span = w.pick(*[WHOLE["k"]] * 5, *[Span("k0", "m")] * 3, Span("k0", "k1"), Span("1", "k1"))
    return span.moved(*w.pick(*[(0, 0)] * 6, (1, 0), (1, 0), (0, -1), (1, -1)))


def levels(w):
    span = level_span(w)
    if not w.chance(0.12):
        return w.loop("k", span)
    first, last = span.ends
    bounds = [f"{first}, {last}, 2"]
    bounds.append(f"merge({first}, {last}, way > 0), merge({last}, {first}, way > 0), way")
    if "i" in w.spans:
        starts = ["at(i)", *ex.readable(w, ["top"]).values()]
        bounds += [f"max({w.pick(*starts)}, {first}), {last}", f"{first}, min(at(i), {last})"]
    return w.loop("k", span, f"do k = {w.pick(*bounds)}")


@contextmanager
def columns(w, span=None, head=None):
    if not span and w.chance(2 * w.tangle):
        span = w.pick(WHOLE["i"], w.columns.moved(1, 0), w.columns.moved(0, -1))
    with w.loop("i", span or w.columns, head):
        yield
        # A later loop cannot read what this one may have skipped.
        drain(w, ["private", "work"] if head else ["private"])


@form(10, needs="i")
def set_output(w):
    if w.chance(0.65):
        feed(w, ex.real(w))
    else:
        w.emit(f"{output(w)} = {ex.real(w, w.pick(1, 1, 2))}")


@form(12, needs="i")
def set_work(w):
    names = writable(w, "work", "real logical")
    assign(w, w.pick(*names, *writable(w, "work")))


@form(6, needs="i")
def set_private(w):
    assign(w, w.pick(*writable(w, "private", "real logical")))


@form(3, needs="i")
def accumulate(w):
    target = w.pick("rain(i)", *["acc(i)"] * 4 * (ex.readable(w, ["acc"]).get("acc") == "acc(i)"))
    w.emit(f"{target} = {target} + {ex.real(w, w.pick(0, 1))}")
    w.unread += ["acc"] * (target == "acc(i)")


@form(2, needs="i k")
def add_rate(w):
    statement = f"rate(i,k) = rate(i,k) + {ex.positive_product(w)}"
    w.emit(w.pick(statement, f"if ({ex.condition(w)}) {statement}"))


@form(1.5, needs="i")
def raise_flag_or_count(w):
    """Nothing in the loop reads these, so they do not tie the columns together."""
    value = ex.variable(w)
    action = w.pick(
        *("bad = .true.", "tally = tally + 1", f"total = max(total, {value})"),
        *(f"bad = bad .or. {value} > 1.5d0", "tally = max(tally, i)", f"total = total + {value}"),
    )
    w.emit(f"if ({ex.condition(w)}) {action}")


@form(4, needs="i", nests=True)
def branch(w):
    def write():
        w.statements()
        drain(w, ["private", "work"] if w.chance(0.5) else ["private"])

    if w.chance(0.35):
        w.branches((f"if ({ex.condition(w)}) then", "else"), write)
    else:
        with w.when(ex.condition(w)):
            write()


@form(3, needs="i")
def set_under_guard(w):
    """A local that is set and read only under one guard is stale everywhere else."""
    guard = ex.guard(w)
    with w.guarded(guard):
        assign(w, w.pick(*writable(w, "private work")))
    if w.chance(0.3):
        set_output(w)
    if w.chance(0.7):
        with w.guarded(guard):
            drain(w, ["private", "work"])


@form(2, needs="i")
def set_in_every_case(w):
    name = w.pick(*writable(w, "private work"))
    w.forget(name)
    u, bound, one, other = ex.variable(w), ex.literal(w, 0.5), ex.comparison(w), ex.comparison(w)
    tests = w.pick(
        (f"{u} < {bound}", f"{u} >= {bound}"),
        ("mode == 1", "mode == 2", "mode == 3"),
        (f"{one} .and. {other}", f"{one} .and. .not. ({other})", f".not. ({one})"),
        None,
    )
    if tests:
        heads = [f"{'else ' * (n > 0)}if ({test}) then" for n, test in enumerate(tests)]
        w.branches(heads, lambda: assign(w, name))
    else:
        w.emit("select case (mode)")
        heads = ("case (1)", w.pick("case (2:3)", "case default"))
        w.branches(heads, lambda: assign(w, name), "end select")


@form(9, needs="i", without="k", nests=True)
def walk_down(w):
    if w.chance(0.5):
        assign(w, w.pick("x", "y", "z"))
    with levels(w):
        w.statements(3)
        if w.chance(0.12):
            # A loop that may be left early defines nothing.
            w.emit(f"if ({ex.condition(w)}) {w.pick('exit', 'cycle')}")
            set_output(w)
            w.known.clear()
        else:
            drain(w, ["private"])


@form(1, needs="i", without="k")
def fill_column(w):
    """One work array over the levels serves all the columns."""

    def fill():
        with w.loop("k", WHOLE["k"]):
            assign(w, "col")

    w.forget("col")
    if w.chance(0.4):
        w.branches((f"if ({ex.guard(w).text}) then", "else"), fill)
    else:
        fill()
    with levels(w):
        drain(w, ["private"])


@form(1, needs="i", without="k")
def keep_first_hit(w):
    w.emit("hit = 0")
    with levels(w), w.when(f"hit == 0 .and. {ex.comparison(w)}"):
        w.emit("hit = k", f"kept = {ex.real(w)}")
    with w.when("hit /= 0"):
        feed(w, "kept", "hit")


@form(1, needs="i", without="j", nests=True)
def each_species(w):
    with w.loop("j", WHOLE["j"]):
        assign(w, w.pick("small", *writable(w, "work")))
        w.statement()


@form(1.2, needs="i", without="j")
def pick_species(w):
    """A small array whose subscript comes from the data."""
    name = w.pick("small", "small", "flux")
    with w.loop("j", WHOLE["j"]):
        assign(w, name, ex.real(w))
    part = w.variables[name].element
    first, second, third, chosen = (
        part(["i"] * (name == "flux") + [j]) for j in ("1", "2", "3", "big")
    )
    if w.chance(0.7):
        w.emit("big = 1", f"if ({second} > {first}) big = 2")
        w.emit(f"if ({third} > max({first}, {second})) big = 3")
    else:
        w.emit("big = mod(at(i), 3) + 1")
    w.define("big")
    w.emit(f"{chosen} = {ex.real(w)}")
    feed(w, first, f"2*{second}", f"3*{third}")


@form(0.8, needs="i", without="turn", nests=True)
def iterate(w):
    w.emit("turn = 0")
    if w.chance(0.6):
        with w.block(f"do while (turn < 3 .and. {ex.condition(w, 0)})", "end do", "turn"):
            w.emit("turn = turn + 1")
            w.statements()
        return
    label = w.label()
    w.emit(f"{label} continue")
    with w.scope("turn") as inside:
        w.statements()
    w.known |= inside
    w.emit("turn = turn + 1", f"if (turn < 3 .and. {ex.condition(w, 0)}) go to {label}")
