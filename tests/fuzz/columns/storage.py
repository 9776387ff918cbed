"""Decides where the entry's variables live: as arguments or locals, in records or the module."""

from .definitions import WHOLE, WORKING
from .variables import SIZES, Variable, declare
from .words import replace_words

CELL = ["type cell", "real(wp) :: mass = 0.25d0", "real(wp) :: part(3)", "end type"]


def narrow_work_arrays(w):
    """Declares some work arrays over the working range only."""
    for name in ("v", "active"):
        if w.columns == WORKING and w.chance(0.3):
            w.variables[name] = w.variables[name]._replace(spans=(WORKING,))


def add_cells(w):
    """Makes two of the work arrays components of an array of records."""
    [w.variables["cells"]] = declare("reserved", "type(cell)", "cells", "i")
    w.variables["w"] = Variable("w", "work", "real", "i", (WHOLE["i"],), "cells({})%mass")
    w.variables["flux"] = w.variables["flux"]._replace(pattern="cells({})%part({})")


class Storage:
    def __init__(self, w, host, has_records, has_scratch):
        self.w, self.host, self.has_records, self.has_scratch = w, host, has_records, has_scratch
        self.scratch = []  # declarations of the module
        self.types, self.dummies, self.declarations, self.prologue = [], [], [], []
        self.spellings = {}

    def place(self, variables):
        """Loop indices and the sizes in declarations stay as they are."""
        w = self.w
        fixed = {*SIZES, *w.sequenced, "fresh", "flag"}
        movable = [
            each
            for each in variables
            if self.has_records and each.name not in fixed and w.chance(0.4)
        ]
        in_state = [each for each in movable if each.is_argument and each.kind != "text"]
        in_work = [each for each in movable if each.role in ("work", "private", "uniform")]
        for each in variables:
            if each not in in_state + in_work:
                (self.place_argument if each.is_argument else self.place_local)(each)
        if in_state:
            self.place_in_state(in_state)
        if in_work:
            self.place_in_work(in_work)
        if any(each.name == "cells" for each in variables):
            self.types += CELL

    def place_argument(self, each):
        intent = "in" if each.role == "input" else "inout"
        intent = "out" if each.name in ("fresh", "text", "flag") else intent
        type_ = "character(*)" if each.kind == "text" and self.w.chance(0.5) else each.type
        is_assumed = each.name not in self.w.sequenced and self.w.chance(0.25)
        shape = each.assumed if is_assumed else each.bounds
        self.dummies.append(each.name)
        self.declarations.append(f"{type_}, intent({intent}) :: {each.name}{shape}")

    def place_local(self, each):
        # An assignment may allocate a reserved array again, which the lifter refuses in a loop.
        if self.has_scratch and each.role != "reserved" and self.w.chance(0.5):
            self.place_in_module(each)
        elif each.spans and self.w.chance(0.1) and each.role != "reserved":
            self.declarations.append(f"{each.type}, allocatable :: {each.name}{each.deferred}")
            self.prologue.append(f"allocate ({each.name}{each.bounds})")
        else:
            self.declarations.append(f"{each.type} :: {each.name}{each.bounds}")

    def place_in_module(self, each):
        """It keeps values between calls, which no call reads."""
        if each.axes in ("", "j"):
            access = self.w.pick("private", "private", "public")
            self.scratch.append(f"{each.type}, {access} :: {each.name}{each.bounds}")
        else:
            self.scratch.append(f"{each.type}, allocatable, private :: {each.name}{each.deferred}")
            self.prologue.append(f"if (allocated({each.name})) deallocate ({each.name})")
            self.prologue.append(f"allocate ({each.name}{each.bounds})")

    def place_in_state(self, variables):
        """An argument of a derived type, with another nested in it."""
        w, host = self.w, self.host
        components = {"state%": [], "state%inner%": []}
        for each in variables:
            path = w.pick("state%", "state%", "state%inner%")
            name = self.spellings[each.name] = path + each.name
            holder = w.pick(", pointer", ", allocatable") if each.spans else ""
            components[path].append(f"{each.type}{holder} :: {each.name}{each.deferred}")
            if "pointer" in holder:
                host.before.append(f"{name}{each.assumed} => {each.name}")
                continue
            if holder:
                host.before.append(f"allocate ({name}{each.bounds})")
            host.before.append(f"{name}{each.deferred} = {each.name}")
            host.after += [f"{each.name} = {name}", *[f"deallocate ({name})"] * bool(holder)]
        self.types += ["type inner_type", "integer :: unused", *components["state%inner%"]]
        self.types += ["end type", "type state_type", "type(inner_type) :: inner"]
        self.types += [*components["state%"], "end type"]
        self.dummies.append("state")
        self.declarations.append("type(state_type), intent(inout) :: state")
        host.uses.append("state_type")
        host.declarations.append("type(state_type) :: state")

    def place_in_work(self, variables):
        self.types.append("type work_type")
        for each in variables:
            self.spellings[each.name] = f"work%{each.name}"
            if each.axes in ("", "j"):
                self.types.append(f"{each.type} :: {each.name}{each.bounds}")
            else:
                self.types.append(f"{each.type}, allocatable :: {each.name}{each.deferred}")
                self.prologue.append(f"allocate (work%{each.name}{each.bounds})")
        self.types.append("end type")
        self.declarations.append("type(work_type) :: work")

    def respell(self, lines):
        return replace_words(lines, self.spellings)
