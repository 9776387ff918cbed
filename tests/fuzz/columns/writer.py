"""The state of a kernel that is being written: its lines, its open loops, and what is defined."""

import random
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

from .definitions import WHOLE, WORKING, Fact, after_loop, under_guard
from .variables import VARIABLES

DEEPEST = 6


class Form(NamedTuple):
    write: Callable
    weight: float
    needs: frozenset
    without: frozenset
    nests: bool


class Forms(list):
    """Kinds of statement. An instance is a decorator, which adds a function of the writer.

    A form applies where the context has all the words of `needs`, and none of `without`. One that
    `nests` holds further statements, and is not chosen once the kernel is long enough."""

    def __call__(self, weight, needs="", without="", nests=False):
        def add(write):
            words = frozenset(needs.split()), frozenset(without.split())
            self.append(Form(write, weight, *words, nests))
            return write

        return add


class Writer:
    """The context holds the indices of the open loops, and these words:

    levels     m is at least 1
    section    `i` will be replaced by a section
    libm       EXP, LOG and real powers may be used
    double     the reals have 8 bytes
    callee     the lines are those of another procedure than the entry
    stop code  how this kernel reports a failure, if it can fail"""

    def __init__(self, seed, dialect):
        self.random = random.Random(seed)
        self.is_exact = dialect.exact
        self.context = {"libm"} if dialect.has_libm else set()
        self.variables = {variable.name: variable for variable in VARIABLES}
        self.forms = []
        self.lines = []
        self.depth = 0
        self.budget = self.pick(
            4, 4, 6, 6, 8, 8, 10, 12, 16, 28
        )  # roughly, the assignments to come
        self.spans = {}  # the range of each open loop's index
        self.known = {
            Fact(each.name, each.axes, each.spans) for each in VARIABLES if each.is_argument
        }
        self.unread = []  # the locals whose last values nothing reads yet
        self.constants = []  # further scalar operands
        self.procedures = []  # further lines of the module
        self.internal = []  # the entry's internal procedures
        self.sequenced = set()  # the arrays that a call takes as a sequence of elements
        self.stops = []
        self.labels = 0
        self.columns = self.pick(WHOLE["i"], WORKING, WORKING)  # the usual range
        # The chance that a subscript or a range ties the columns together. If that were usual,
        # there would be nothing left to transform.
        self.tangle = self.pick(0, 0, 0, 0, 0.02, 0.06)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def emit(self, *lines):
        self.lines += lines

    def label(self):
        self.labels += 1
        return self.labels

    def facts(self, *names):
        """In an order that does not depend on Python's hashes."""
        return sorted((fact for fact in self.known if fact.name in names), key=repr)

    def names(self, roles, kinds):
        return [
            name
            for name, variable in self.variables.items()
            if variable.role in roles.split() and variable.kind in kinds.split()
        ]

    def define(self, name, *part):
        """By default, at the present indices."""
        variable = self.variables[name]
        if not variable.is_argument:
            self.known.add(Fact(name, variable.axes, part or (0,) * len(variable.axes)))
            self.unread = [*(other for other in self.unread if other != name), name]

    def forget(self, *names):
        """They will not be read again until they have been set again."""
        self.known = {fact for fact in self.known if fact.name not in names}

    @contextmanager
    def scope(self, *context, **spans):
        """Gives a set, which at the end holds what was defined inside. It is not known outside."""
        saved = set(self.known), self.context, self.spans
        self.context, self.spans = self.context | {*context, *spans}, self.spans | spans
        self.depth += 1
        inside = set()
        yield inside
        inside |= self.known
        self.depth -= 1
        self.known, self.context, self.spans = saved

    @contextmanager
    def block(self, head, end, *context, **spans):
        self.emit(head)
        with self.scope(*context, **spans) as inside:
            yield inside
        if end:
            self.emit(end)

    def when(self, condition, *context, **spans):
        return self.block(f"if ({condition}) then", "end if", *context, **spans)

    @contextmanager
    def guarded(self, guard):
        """What is defined under a guard may be read under the same guard later."""
        with self.when(guard.text) as inside:
            self.known |= set(under_guard(self.known, guard, self.spans))
            yield
        self.known |= {f._replace(guard=guard) for f in inside - self.known if not f.guard}

    def branches(self, heads, write, end="end if"):
        """Branches of which one is always taken. What all of them define is known afterwards."""
        defined = []
        for head in heads:
            with self.block(head, None) as inside:
                write()
            defined.append(inside)
        self.emit(end)
        self.known |= set.intersection(*defined)

    @contextmanager
    def loop(self, index, span, head=None):
        """A loop whose index stays within the span. With a head of its own, it may skip some."""
        bounds = ", ".join(span.ends)
        if self.chance({"i": 0.03, "k": 0.25, "j": 0.1}[index]):
            bounds = "{1}, {0}, -1".format(*span.ends)
        with self.loop_with_head(index, span, head or f"do {index} = {bounds}", defines=not head):
            yield

    @contextmanager
    def loop_with_head(self, index, span, head, defines=True):
        context = ["levels"] * (index == "k")
        with self.block(head, "end do", *context, **{index: span}) as inside:
            if index == "i":
                self.forget(*self.names("private", "real logical species"))
            yield
        if defines:
            self.known |= set(after_loop(inside - self.known, index, span))

    def choose(self, forms):
        can_nest = self.budget > 0 and self.depth < DEEPEST
        forms = [
            form
            for form in forms
            if form.needs <= self.context
            and not form.without & self.context
            and (can_nest or not form.nests)
        ]
        return self.random.choices(forms, [form.weight for form in forms])[0]

    def statement(self):
        form = self.choose(self.forms)
        self.budget -= not form.nests
        form.write(self)

    def statements(self, most=2):
        self.statement()
        for _ in range(self.random.randrange(most)):
            if self.budget > 0:
                self.statement()
