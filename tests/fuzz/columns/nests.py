"""What stands around the column loops: level loops, switches, sub-steps, searches and lists."""

from . import expressions as ex
from .definitions import WHOLE, Fact, Span, after_loop
from .statements import assign, columns, drain, feed, levels, output, set_output, writable
from .words import replace_words
from .writer import Forms

form = Forms()


def consume(w):
    """Adds loops that read the work arrays which nothing reads yet."""
    for name in [name for name in w.unread if w.variables[name].role == "work"][-3:]:
        facts = [f for f in w.facts(name) if not f.guard and isinstance(f.part[0], Span)]
        if name not in w.unread or not facts:
            continue
        along = dict(zip(facts[0].axes, facts[0].part))
        span = w.columns if along["i"].covers(w.columns) else along["i"]
        if "k" in along and "k" not in w.spans:
            with w.loop("k", WHOLE["k"] if along["k"].covers(WHOLE["k"]) else along["k"]):
                _drain_columns(w, span)
        else:
            _drain_columns(w, span)


def _drain_columns(w, span):
    with columns(w, span):
        drain(w, ["work"])


def as_section(w, write):
    """Writes statements for one column, and turns them into array syntax."""
    span, start = w.columns, len(w.lines)
    with w.scope("section", i=span) as inside:
        write()
    w.known |= set(after_loop(inside - w.known, "i", span))
    w.lines[start:] = replace_words(w.lines[start:], {"i": span.section})


@form(22, without="i")
def column_loop(w):
    w.budget += 1
    with columns(w):
        w.statements(2)


@form(0.7, without="i", nests=True)
def skip_columns(w):
    with columns(w, head="do i = {}, {}".format(*w.columns.ends), span=w.columns):
        w.emit(f"if ({ex.condition(w)}) cycle")
        w.statements(2)


@form(30, without="i k", nests=True)
def level_loop(w):
    # A work array that is not forgotten carries a value from level to level.
    w.forget(*(name for name in ("u", "v", "w", "flux", "active") if w.chance(0.4)))
    if w.chance(0.4):
        reset(w, w.pick("u", "v", "w", "acc"))
    with levels(w):
        w.statement()
        w.statements(w.pick(1, 3, 5, 8, 16))
        consume(w)


@form(4, without="i k", nests=True)
def sweep(w):
    """Each level reads the flux that the level above has left."""
    w.forget("edge")
    with columns(w, w.columns):
        w.emit(f"edge(i,0) = {ex.real(w, 0)}")
    with w.loop_with_head("k", WHOLE["k"], "do k = 1, m"):
        w.known.add(Fact("edge", "ik", (w.columns, -1)))
        if w.chance(0.6):
            w.statements()
        with columns(w, w.columns):
            assign(w, "edge", f"wrap(edge(i,k-1) + {ex.real(w)})")
        w.statements()
        consume(w)
    w.define("edge", w.columns, w.variables["edge"].spans[1])


@form(4, without="i")
def reset(w, name=None):
    """Sets a work array, often more of it than the loops will use."""
    variable = w.variables[name or w.pick(*w.names("work", "real sum logical"))]
    if variable.pattern and len(variable.axes) > 1:
        variable = w.variables["u"]  # A record and its component cannot both be sections.
    value = ".false." if variable.kind == "logical" else w.pick("0", "0", "dt", "0.5d0")
    if w.chance(0.6):
        whole = variable.element([":"] * len(variable.axes))
        w.emit(f"{whole if variable.pattern or w.chance(0.7) else variable.name} = {value}")
        w.define(variable.name, *variable.spans)
    else:
        part = (w.columns, *variable.spans[1:])
        w.emit(f"{variable.element([span.section for span in part])} = {value}")
        w.define(variable.name, *part)


@form(3, without="i")
def array_syntax(w):
    def write():
        kind = w.random.random()
        if kind < 0.4:
            assign(w, w.pick(*writable(w, "work")), ex.real(w))
        elif kind < 0.7:
            feed(w, ex.real(w))
        else:
            w.emit(f"where ({output(w)} > {ex.operand(w)})")
            feed(w, ex.real(w))
            if w.chance(0.4):
                w.emit("elsewhere")
                feed(w, ex.real(w))
            w.emit("end where")

    as_section(w, write)


@form(2, without="i")
def set_uniform(w):
    name = w.pick("g", "h")
    assign(w, name, ex.real(w))
    if w.chance(0.3):
        # Under this switch each column sets it, and otherwise none does.
        with columns(w):
            w.emit(f"if ({ex.switch(w).text}) {name} = {output(w)}")
            feed(w, name)


@form(5, without="i", nests=True)
def switched(w):
    if w.chance(0.75):
        with w.guarded(ex.guard(w)):
            w.statements()
    else:
        with w.when(ex.condition(w)):
            w.statements()


@form(3, needs="k", without="i", nests=True)
def on_some_levels(w):
    span = w.spans["k"]
    first, last = span.ends
    tests = {f"k > {first}": span.moved(1, 0), f"k < {last}": span.moved(0, -1)}
    tests |= {f"k == {first}": span, "k >= k0 .and. k <= k1": span}
    test = w.pick(*tests)
    with w.when(test, k=tests[test]):
        w.statements()


@form(2, without="i")
def fill_either_way(w):
    with w.scope(i=w.columns):
        name = w.pick(*writable(w, "work"))

    def fill():
        with columns(w, w.columns):
            assign(w, name)

    w.forget(name)
    w.branches((f"if ({ex.switch(w).text}) then", "else"), fill)


@form(2.5, without="i j", nests=True)
def species_loop(w):
    with w.loop("j", WHOLE["j"]):
        with columns(w):
            assign(w, "flux")
        if w.chance(0.5):
            w.statement()


@form(3, without="i step", nests=True)
def substeps(w):
    with w.block(f"do step = 1, {w.pick('steps', 'steps', '2')}", "end do", "step"):
        w.statements(3)
        consume(w)


@form(1.5, without="i try", nests=True)
def retry(w):
    """Repeats until no column is pending. The body may touch the other columns too."""
    pending = f"pending({w.columns.section})"
    w.emit(f"{pending} = .true.")
    with w.block("do try = 1, 3", "end do", "try"):
        if w.chance(0.4):
            w.statement()
        with columns(w, w.columns), w.when("pending(i)"):
            w.statements()
            w.emit(f"pending(i) = {ex.comparison(w)}")
        w.emit(f"if ({w.pick(f'.not. any({pending})', f'count({pending}) == 0')}) exit")


@form(2.5, without="i k")
def search(w):
    """Finds each column's first level at which something holds."""
    w.emit(f"top = {w.pick('m + 1', 'm + 1', 'm')}")
    w.forget("top")
    head, hit = w.pick(("do k = m, k0, -1", "k"), ("do k = k0, m", "min(top(i), k)"))
    with w.loop("k", Span("k0", "m"), head), columns(w):
        w.emit(f"if ({ex.condition(w)}) top(i) = {hit}")
        if w.chance(0.3):
            w.statement()
    w.define("top", *w.variables["top"].spans)
    with levels(w), columns(w), w.when(w.pick("k >= top(i)", "k >= top(i)", "top(i) > k")):
        set_output(w)


def _build_list(w):
    def collect():
        with columns(w, w.columns), w.when(ex.condition(w)):
            w.emit("found = found + 1", "list(found) = i")

    w.emit("found = 0")
    if w.chance(0.3):
        w.branches((f"if ({ex.switch(w).text}) then", "else"), collect)
    else:
        collect()


def _over_list(w):
    with columns(w, w.columns, "do l = 1, found"):
        w.emit("i = list(l)")
        start = len(w.lines)
        w.statements()
    if w.chance(0.5):
        w.lines[start - 1 :] = replace_words(w.lines[start:], {"i": "list(l)"})


@form(2, without="i", nests=True)
def index_list(w):
    _build_list(w)
    if "k" in w.spans or w.chance(0.4):
        _over_list(w)
    else:
        with levels(w):
            _over_list(w)


@form(0.6, without="i")
def list_until_converged(w):
    """The work array is indexed by the place in the list. All go on until the last is done."""
    _build_list(w)
    w.emit("do l = 1, found", "guess(l) = s(list(l))", "end do")
    w.emit("do while (any(abs(guess(1:found)) > 0.5d0))", "do l = 1, found")
    halve = w.pick("guess(l) = guess(l)/2", "if (abs(guess(l)) > 0.5d0) guess(l) = guess(l)/2")
    w.emit(halve, "end do", "end do")
    w.emit("do l = 1, found", "s(list(l)) = wrap(guess(l))", "end do")
