"""Writes a random column kernel, with its module, its host's statements and its data.

Each kernel has column loops in and around level loops. Some also get a topic or two, such as calls
or messages: a kernel with a little of everything would have too little of each to find a fault."""

import re

import numpy as np
from program import Argument, Host, Program, wrap_lines

from . import (
    assignments,
    calls,
    data,
    library,
    messages,
    near_misses,
    nests,
    statements,
    storage,
    subscripts,
    tables,
    votes,
)
from .module_state import ModuleState
from .variables import SIZES
from .words import words_in
from .writer import Form, Writer

TOPIC_FORMS = {
    "assignments": assignments.form,
    "calls": calls.form,
    "messages": messages.form,
    "subscripts": subscripts.form,
    "tables": tables.form,
    "votes": votes.form,
}
TOPICS = (*TOPIC_FORMS, "calls", "module state", "module state", "records", "scratch")


def _near_miss_form(w):
    """A form that writes a near miss, and then withdraws unless the kernel is to get another."""

    def write(w):
        if w.chance(0.85):
            w.forms.remove(form)
        w.choose(near_misses.form).write(w)

    form = Form(write, w.pick(12, 24, 48), frozenset(), frozenset("i"), nests=False)
    return form


def _write_body(w, topics):
    w.forms = [*statements.form, *nests.form, *messages.failure]
    for topic in topics:
        w.forms += TOPIC_FORMS.get(topic, [])
    if w.chance(0.2 if topics else 0.7):
        w.forms.append(_near_miss_form(w))
    if w.chance(0.6):
        w.context.add("levels")
    if w.chance(0.5 if "messages" in topics else 0.18):
        w.context.add(w.pick("stop", "code"))

    while w.budget > 0:
        w.statement()
    nests.consume(w)
    if w.constants:
        with statements.columns(w):
            statements.feed(w, *w.constants)
    if w.chance(0.1):
        w.lines = ["fresh = p", *w.lines, "fresh(lo:hi,:) = fresh(lo:hi,:) + a(lo:hi,:)"]
    if {"text", "flag"} & words_in(w.lines + w.internal):
        w.lines = ["text = ''", "flag = 0", *w.lines]


def write_program(seed, dialect):
    w, host = Writer(seed, dialect), Host(call="")
    topics = sorted(set(w.random.choices(TOPICS, k=w.pick(0, 0, 0, 1, 1, 1, 2))))
    # Single precision has too few digits for the sums of an exact kernel.
    kind = 4 if not dialect.exact and w.chance(0.15) else 8
    w.context |= {"double"} if kind == 8 else set()
    storage.narrow_work_arrays(w)
    if "records" in topics and w.chance(0.5):
        storage.add_cells(w)
    state = ModuleState(w, host)
    if "module state" in topics:
        state.draw(host_owns="scratch" in topics or w.chance(0.55))
    _write_body(w, topics)
    w.lines = [*state.prologue, *w.lines]

    words = words_in([*w.lines, *w.internal, *host.before, *host.setups.values(), *SIZES])
    used = [each for each in w.variables.values() if each.name in words and not each.pattern]
    places = storage.Storage(w, host, "records" in topics, has_scratch="scratch" in topics)
    places.place(used)
    host.call = ", ".join(places.dummies)
    host.uses.append("wp")

    code = [f"subroutine kernel({host.call})", *places.declarations, *places.prologue]
    code += places.respell([*w.lines, *["contains"] * bool(w.internal), *w.internal])
    code += ["end subroutine", *w.procedures, *state.setup]
    lines = ["module fuzz", "implicit none", f"integer, parameter :: wp = {kind}"]
    lines += [*library.constants_for(code), *places.types, *places.scratch, *state.declarations]
    lines += ["contains", *code, *library.procedures_for(code, dialect.exact), "end module"]
    if kind == 4:
        lines = [re.sub(r"(?<=\d)d0\b", "e0", line) for line in lines]

    arguments = [each for each in used if each.is_argument]
    real = np.float64 if kind == 8 else np.float32
    has_levels, can_fail = "levels" in w.context, "limit" in words
    return Program(
        source=wrap_lines(lines),
        arguments=[Argument(each.name, each.type, each.extents) for each in arguments],
        cases=list(data.draw_cases(seed, arguments, real, dialect.exact, has_levels, can_fail)),
        host=host,
        flags=state.flags + ["--fail-call=give_up"] * ("give_up" in words_in(code)),
        guard=next((name for name in ("wet", "active", "hot") if name in words), None),
        stops=w.stops,
        refusal=state.refusal,
        inexact=("rate",) * dialect.exact,
    )
