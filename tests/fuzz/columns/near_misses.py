"""Code that looks like independent columns, and is not. A kernel gets few of these, because a
scheduler that overlooks one dependence is only caught if there is no other."""

from contextlib import contextmanager

from . import expressions as ex
from .definitions import WHOLE, WORKING
from .statements import assign, columns, feed, levels, output, set_output
from .writer import Forms

form = Forms()


@contextmanager
def _points(w, span=None):
    """A column loop, often inside or around a level loop if none is open."""
    nest = "i" if "k" in w.spans else w.pick("i", "ki", "ki", "ik")
    if nest == "i":
        with columns(w, span or w.columns):
            yield
    elif nest == "ki":
        with levels(w), columns(w, span or w.columns):
            yield
    else:
        with columns(w, span or w.columns), levels(w):
            yield


def _other_column(w):
    first, last = w.columns.ends
    return w.pick(
        *(f"max(i-1,{first})", f"min(i+1,{last})", first, last, f"{first}+{last}-i"),
        f"max({first},min({last},near(i)))",
    )


@form(3)
def neighbour_in_work_array(w):
    """Each of the two loops is parallel, but they cannot be one."""
    with columns(w, w.columns):
        w.emit(f"scaled(i) = {ex.real(w)}")
    if w.chance(0.5):
        with columns(w, w.columns.moved(1, -1)):
            feed(w, f"scaled(i{w.pick('-1', '+1')})")
    else:
        with _points(w):
            feed(w, f"scaled({_other_column(w)})")


@form(2)
def neighbour_in_output(w):
    with _points(w, w.columns.moved(1, -1)):
        other = w.pick("i-1", "i+1", _other_column(w))
        if "k" in w.spans:
            name, level = w.pick(("a", "k"), ("c", "k-1"), ("b", "min(k+1,m)"))
            w.emit(f"{name}(i,k) = wrap({name}({other},{level}) + {ex.operand(w)})")
        else:
            w.emit(f"s(i) = wrap(s({other}) + {ex.operand(w)})")


@form(2)
def write_another_column(w):
    with _points(w):
        target = f"s({w.pick('near(i)', 'i-1', 'i+1', '(i+1)/2', _other_column(w))})"
        w.emit(f"{target} = wrap({w.pick(target, 's(i)')} + {ex.operand(w)})")


@form(4)
def carried_scalar(w):
    """The column does not always set it before it reads it."""
    w.emit("kept = 0.75d0")
    with _points(w):
        u, kind = output(w), w.random.randrange(5)
        if kind == 0:
            w.emit(f"if ({ex.comparison(w)}) kept = {ex.real(w)}")
        elif kind == 1:
            w.emit(f"if ({u} < 0) then", f"kept = {ex.real(w)}")
            w.emit(f"else if ({u} > {w.pick('0', '0.5d0')}) then", "kept = 1", "end if")
        elif kind == 2:
            w.emit("if (mode == 1) then", f"kept = {u}")
            w.emit("else if (mode == 2 .and. land(i)) then", "kept = 1", "end if")
        elif kind == 3 and "k" not in w.spans:
            w.emit(f"do k = {w.pick('at(i) + 1', 'k0')}, m", "kept = a(i,k)", "end do")
        with w.when(w.pick("land(i)", ex.switch(w).text, "n > 0")):
            feed(w, "kept")
        if kind >= 3:
            w.emit(f"{w.pick('', 'if (sw1) ')}kept = {ex.real(w)}")


@form(1.5)
def switch_that_changes(w):
    w.emit("kept = 0.25d0", "toggle = sw1")
    with _points(w):
        w.emit(f"if (toggle) kept = {ex.real(w)}")
        w.emit(w.pick("toggle = .not. toggle", f"if ({ex.comparison(w)}) toggle = sw2"))
        with w.when("toggle"):
            feed(w, "kept")


@form(2)
def last_value(w):
    """A later loop reads what the last column, or the last one to set it, has left."""
    w.emit("kept = 0.5d0")
    with _points(w):
        w.emit(f"{w.pick('', f'if ({ex.comparison(w)}) ')}kept = {ex.real(w)}")
        set_output(w)
    with columns(w):
        feed(w, "kept")


@form(3)
def read_outside_the_range(w):
    """The reset of the whole work array matters, beyond the columns that the loop sets."""
    w.emit(f"scaled(:) = {w.pick('0.5d0', 'dt', 's(1:n)')}")
    with _points(w, w.pick(WORKING, WORKING, WHOLE["i"].moved(1, 0))):
        w.emit(f"scaled(i) = wrap(scaled(i) + {ex.operand(w)})")
    kind = w.random.randrange(4)
    if kind == 0:
        w.emit("s(1:n) = wrap(s(1:n) + scaled)")
    elif kind == 1:
        w.emit("total = total + sum(scaled)")
    else:
        with columns(w, WHOLE["i"] if kind == 2 else WORKING):
            feed(w, "scaled(i)" if kind == 2 else "scaled(min(i+1,n))")


@form(4)
def total_used_later(w):
    start, update, use = w.pick(
        ("gross = 0", "gross = gross + {}", "wrap(gross)"),
        ("gross = 0", "gross = max(gross, {})", "gross"),
        ("most = 0", "if ({} > 0) most = most + 1", "mod(most, 7)"),
        ("some = .false.", "if ({} > 1.75d0) some = .true.", "merge(1, 0, some)"),
    )
    w.emit(start)
    with _points(w):
        w.emit(update.format(ex.variable(w)))
        is_running_total = w.chance(0.25)
        if is_running_total:
            feed(w, use)
    if not is_running_total:
        with _points(w):
            feed(w, use)


@form(3)
def control_by_all_columns(w):
    """All the columns take a branch, or a number of steps, that one of them asks for."""
    row = f"s({w.columns.section})"
    kind = w.random.randrange(3)
    if kind == 0:
        head = f"if ({w.pick(f'any({row} > 1.75d0)', f'.not. all({row} < 1.5d0)')}) then", "end if"
    elif kind == 1:
        w.emit(f"most = min(3, count({row} > 1.25d0))")
        head = "do l = 1, most", "end do"
    else:
        w.emit("most = 0")
        with columns(w, w.columns):
            w.emit(f"most = max(most, min(3, int(abs({ex.variable(w)}))))")
        head = "do l = 1, most", "end do"
    with w.block(*head), _points(w):
        feed(w, ex.real(w))


@form(4, without="k")
def shared_work_array(w):
    """Each column sets only a part of the array over the levels, and reads all of it."""
    w.emit("shared = 0.5d0")
    with columns(w):
        bounds = w.pick("at(i), m", "1, m, 2 - mod(i, 2)", "k0, m", "1, m")
        with w.loop("k", WHOLE["k"], f"do k = {bounds}"):
            test = f"if ({ex.comparison(w)}) " * (bounds == "1, m")
            w.emit(f"{test}shared(k) = wrap({w.pick('', 'shared(1) + ')}{ex.real(w)})")
        with levels(w):
            feed(w, "shared(k)")


@form(3, needs="k")
def profile_of_all_columns(w):
    with columns(w):
        value = ex.real(w)
        w.emit(f"profile(k) = {w.pick(value, f'max(profile(k), {value})')}")
    with columns(w):
        feed(w, f"profile({w.pick('k', 'max(k-1,1)', 'min(k+1,m)')})")


@form(1.5)
def leave_column_loop(w):
    with columns(w, w.columns, "do i = {}, {}".format(*w.columns.ends)):
        set_output(w)
        w.emit(f"if ({ex.variable(w)} > 1.5d0) exit")
    if w.chance(0.5):
        w.emit("tally = tally + i")


@form(3, needs="k")
def two_roles_for_one_axis(w):
    """The columns' axis of a work array is also subscripted by the level."""
    with columns(w, WHOLE["i"]):
        w.emit(f"scaled(i) = {ex.real(w)}")
    with columns(w):
        feed(w, "scaled(i)", "scaled(min(k,n))")


@form(1.5)
def list_with_repeats(w):
    w.emit("found = 0")
    with columns(w, w.columns), w.when(ex.comparison(w)):
        w.emit("found = found + 1", f"list(found) = {w.pick('near(i)', '(i+1)/2', 'i')}")
    term = w.pick("mod(l, 4)", "s(list(max(l-1,1)))", "mod(found, 4)")
    w.emit("do l = 1, found", f"s(list(l)) = wrap(s(list(l)) + {term})", "end do")


@form(1)
def uniform_set_by_a_column(w):
    assign(w, "g", ex.real(w, 0))
    with columns(w):
        w.emit(f"if (i == {w.pick(*w.columns.ends, '3')}) g = {ex.real(w)}")
        feed(w, "g")
