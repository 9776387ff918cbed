"""Counts, flags and maxima over the columns that decide whether masked work is done. Often the mask
is wrong, so that a column's result does depend on the others."""

from . import expressions as ex
from .statements import columns, feed, levels
from .writer import Forms

form = Forms()


def _rare(w):
    """A condition that holds for few columns, so that the vote can go either way."""
    return f"({ex.comparison(w)}) .and. s(i) > {w.pick('0', '1', '1.75d0')}"


def _ask(w):
    with columns(w, w.columns):
        w.emit(f"asks(i) = {_rare(w)}")


def _vote(w):
    """Returns a test for whether any column asks."""
    row = f"asks({w.columns.section})"
    if w.chance(0.4):
        return w.pick(f"any({row})", f"count({row}) > 0", f".not. all(.not. {row})")
    w.emit("voters = 0")
    with columns(w, w.columns):
        w.emit(f"if (asks(i)) voters = {w.pick(*['voters + 1'] * 6, '1', 'voters + at(i) - 2')}")
    return w.pick(*["voters > 0", "voters /= 0"] * 4, "voters > 1", "voters == 1", "voters < 1")


def _work(w, mask="asks(i)"):
    if w.chance(0.25):
        mask = w.pick(".true.", "land(i)", f"{mask} .or. land(i)", f".not. ({mask})")
    with columns(w, w.columns), w.when(mask):
        feed(w, ex.real(w))
        if w.chance(0.4):
            w.statement()
    if w.chance(0.08):
        w.statement()


def _finish_some(w):
    with columns(w, w.columns):
        stays = ex.comparison(w)
        w.emit(w.pick(*[f"if (asks(i)) asks(i) = {stays}"] * 3, f"asks(i) = {_rare(w)}"))


@form(12, without="i k vote", nests=True)
def skip_a_level(w):
    has_latch = w.chance(0.25)
    w.emit(*["begun = .false."] * has_latch)
    with levels(w):
        _ask(w)
        test = _vote(w)
        if has_latch:
            w.emit(f"if ({test}) begun = .true.")
        with w.when("begun" if has_latch else test, "vote"):
            _work(w)


@form(12, without="i k vote", nests=True)
def stop_early(w):
    _ask(w)
    with w.scope("vote"), levels(w):
        is_last = w.chance(0.4)
        if is_last:
            _work(w)
            _finish_some(w)
        w.emit(f"if (.not. ({_vote(w)})) {w.pick('exit', 'exit', 'cycle')}")
        if not is_last:
            _work(w)
            _finish_some(w)


@form(6, without="i vote", nests=True)
def until_all_are_done(w):
    _ask(w)
    w.emit("voters = 0")
    head = f"do while (any(asks({w.columns.section})) .and. voters < 3)"
    with w.block(head, "end do", "vote"):
        _work(w)
        _finish_some(w)
        w.emit("voters = voters + 1")


@form(6, without="i vote", nests=True)
def most_substeps(w):
    with w.block(f"do voters = 1, min(3, maxval(at({w.columns.section})))", "end do", "vote"):
        _work(w, w.pick(*["voters <= at(i)"] * 3, "voters < at(i)", "voters <= at(i) + 1"))
