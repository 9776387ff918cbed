"""Subscripts that stay within bounds only because of an EXIT, a mask or the length of a list."""

from . import expressions as ex
from .definitions import WHOLE
from .statements import columns, feed, set_output
from .writer import Forms

form = Forms()


@form(20, needs="i", without="k")
def exit_before_the_bound(w):
    beyond = w.pick("5000", "m + 1", "m + steps + 1")
    head, first, last = w.pick(
        (f"do k = 1, {beyond}", "k > m", None),
        (f"do k = 1, {beyond}", None, f"k == m .or. {ex.comparison(w)}"),
        (f"do k = 1, {beyond}", None, "k >= at(i)"),
        ("do k = m, -3, -1", None, "k == 1"),
        ("do k = at(i), -3, -1", "k < 1", None),
    )
    with w.when("m > 0"), w.loop("k", WHOLE["k"], head):
        w.emit(*[f"if ({first}) exit"] * bool(first))
        feed(w, "p(i,k)", ex.operand(w))
        w.emit(*[f"if ({last}) exit"] * bool(last))


@form(8, without="i k")
def exit_around_the_columns(w):
    with w.when("m > 0"), w.loop("k", WHOLE["k"], "do k = 1, m + 2"):
        with columns(w):
            feed(w, "p(i,k)", ex.operand(w))
        w.emit(f"if ({w.pick('k == m', 'k >= min(k1, m)', 'k == m .or. r(k) > 1')}) exit")


@form(8, without="i k")
def mask_for_a_short_table(w):
    w.emit(w.pick("low = [(l <= 3, l = 1, m)]", "low = [(l, l = 1, m)] < 4 .and. r > -1"))
    with w.loop("k", WHOLE["k"]):
        if w.chance(0.5):
            with w.when("low(k)"), columns(w):
                feed(w, "weight(k)")
        else:
            with columns(w), w.when("low(k)"):
                feed(w, "weight(k)")


@form(4, needs="i")
def mask_for_a_short_array(w):
    test, index = w.pick(
        ("within(i) > 0", "i"),
        ("within(i) > 0", "ns"),
        ("i <= ns", "i"),
        ("i <= listed", "slot(i)"),
        ("slot(i) <= ns", "slot(i)"),
    )
    with w.when(test):
        feed(w, f"short({index})")


@form(3, needs="i")
def link_that_may_be_missing(w):
    with w.when("link(i) >= 1 .and. link(i) <= n"):
        feed(w, "p(link(i),k)" if "k" in w.spans else "mod(order(link(i)), 5)")


@form(3, needs="i k")
def level_guarded_by_data(w):
    test, level = w.pick(("k < at(i)", "k+1"), ("k > at(i)", "k-at(i)"), ("k > at(i)", "k-1"))
    with w.when(test):
        feed(w, f"{w.pick('p', 'a')}(i,{level})")


@form(8, needs="i", without="k")
def walk_until(w):
    w.emit("k = 1")
    with w.loop("k", WHOLE["k"], "do while (k <= m)"):
        w.emit(f"if ({ex.comparison(w)}) exit")
        set_output(w)
        w.emit("k = k + 1")
    w.emit("if (k <= m) s(i) = b(i,k)")


@form(4, without="i")
def list_that_may_be_empty(w):
    """The array that the list subscripts may have no elements."""
    w.emit(w.pick("extra = 0.5d0", "extra = short"))
    if w.chance(0.5):
        w.emit("do l = 1, listed", "extra(slot(l)) = s(l)", "end do")
    else:
        w.emit("found = 0", "do i = 1, n", "list(found + 1) = i")
        w.emit("if (within(i) > 0) found = found + 1", "end do")
        w.emit("do l = 1, found", "extra(list(l)) = wrap(short(list(l)) + s(l))", "end do")
    w.emit(w.pick("total = total + sum(extra)", "s(1:ns) = extra"))
