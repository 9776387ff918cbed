"""Writes a random map twice: as sdf text, and as sequential Python that says what it must do.

The program is (lo, hi, doom, x, y, total, list, length). Columns lo..hi of y change. Iterations
sum into `total` and append to `list`, and some fail if `doom` is not 0.
"""

import contextlib
import random

LEVELS = 4
FIELD = "<?x?xf64>"
HEADER = """sdf.program @f(%lo64: i64 {sdf.name = "lo"}, %hi64: i64 {sdf.name = "hi"},
  %doom64: i64 {sdf.name = "doom"}, %x: !sdf.array<?x?xf64> {sdf.name = "x", sdf.intent = "in"},
  %y: !sdf.array<?x?xf64> {sdf.name = "y", sdf.intent = "inout"},
  %total: !sdf.array<f64> {sdf.name = "total", sdf.intent = "inout"},
  %list: !sdf.array<?xi32> {sdf.name = "list", sdf.intent = "inout"},
  %length: !sdf.array<i64> {sdf.name = "length", sdf.intent = "out"}) {
%lo = arith.index_cast %lo64 : i64 to index
%hi = arith.index_cast %hi64 : i64 to index
%doom = arith.index_cast %doom64 : i64 to index
%n = sdf.extent %x, 0 : <?x?xf64>
%count = sdf.transient "count" : <index>"""
FOOTER = """%counted = sdf.read %count[] : <index>
%counted64 = arith.index_cast %counted : index to i64
sdf.write %counted64, %length[] : <i64>
}"""
CONSTANTS = {f"c{k}".replace("-", "m"): k for k in range(-2, 14)}
OPERATIONS = {
    "f64": {"addf": "{} + {}", "subf": "{} - {}", "maxnumf": "max({1}, {0})"},
    "index": {"addi": "{} + {}", "subi": "{} - {}", "minsi": "min({}, {})"},
    "i1": {"andi": "{} and {}", "ori": "{} or {}", "xori": "{} != {}"},
}


class KernelFailedError(Exception):
    pass


def do_range(first, last, step):
    return range(first, last + (1 if step > 0 else -1), step)


class Program:
    """`shape` is "flat", "tiled", "grid" or "serial"; only the last sums and appends."""

    def __init__(self, seed, shape, width):
        self.random = random.Random(seed)
        self.sdf, self.python, self.depth, self.names = [HEADER], [], 0, 0
        self.values = {"f64": [], "index": ["lo", "hi", "c2", "c5"], "i1": []}
        self.containers = []
        self.column = None
        self.sdf += [f"%{name} = arith.constant {k} : index" for name, k in CONSTANTS.items()]
        self.sdf.append("sdf.write %c0, %count[] : <index>")
        getattr(self, shape)(f"vector = {width}")
        self.text = "\n".join([*self.sdf, FOOTER])
        self.code = compile("\n".join(self.python), "<random map>", "exec")

    def run(self, lo, hi, doom, x, y):
        """Changes y, and returns the total and the list."""
        state = {"lo": lo, "hi": hi, "doom": doom, "n": len(x), "total": 0.0, "listed": []}
        state |= {"x": x, "y": y, "do_range": do_range, "Failed": KernelFailedError, **CONSTANTS}
        exec(self.code, state)
        return state["total"], state["listed"]

    # The shapes of the outer loops.

    def flat(self, vector):
        with self.loop("map", "lo", "hi", "c1", f"{{threads = 5, {vector}}}") as i:
            self.body(i)

    def serial(self, vector):
        with self.loop("map", "hi", "lo", "cm1", f"{{{vector}}}") as i:
            self.body(i)
            with self.branch(self.pick("i1")):
                value = self.pick("f64")
                self.line(f"sdf.write add %{value}, %total[] : <f64>", f"total += {value}")
            with self.branch(self.pick("i1")):
                self.line(f"sdf.append %{i}, %list, %count : <?xi32>, <index>", f"listed += [{i}]")

    def tiled(self, vector):
        with self.loop("map", "lo", "hi", "c13", "{threads = 1}") as start:
            end = self.binary("index", "minsi", self.binary("index", "addi", start, "c12"), "hi")
            kept = [(self.transient(kind, 13), kind) for kind in ("f64", "i1")]
            for sweep in range(2):
                with self.loop("map", start, end, "c1", f"{{{vector}}}") as i:
                    place = self.binary(
                        "index", "subi", self.binary("index", "addi", i, "c1"), start
                    )
                    self.containers = [(*one, lambda place=place: place) for one in kept]
                    self.body(i, initialise=sweep == 0)

    def grid(self, vector):
        self.line('sdf.map "grid" %k = %c4 to %c1 step %cm1,', "for k in do_range(4, 1, -1):")
        self.depth += 1
        self.line("%i = %lo to %hi step %c1 {", "for i in do_range(lo, hi, 1):")
        with self.block(f"}} {{threads = 3, {vector}}}"):
            self.level = lambda: "k"
            self.body("i")

    def body(self, i, initialise=False):
        self.column = i
        self.values["index"].append(i)
        value = self.read_field("x", i, "c1")
        self.compare("f64", value, self.read_field("x", "c1", "c2"))
        scale = self.define("f64", "arith.constant 9.0 : f64", "9.0")
        scaled = self.define("f64", f"arith.mulf %{value}, %{scale} : f64", f"{value} * 9.0")
        whole = self.define("i32", f"arith.fptosi %{scaled} : f64 to i32", f"int({scaled})")
        self.define("index", f"arith.index_cast %{whole} : i32 to index", whole)
        for container in self.containers if initialise else ():
            self.write(*container)
        self.statements(14)

    # Text.

    def line(self, sdf, python):
        self.sdf.append(sdf)
        self.python.append(" " * self.depth + python)

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def define(self, kind, sdf, python):
        name = self.name()
        self.line(f"%{name} = {sdf}", f"{name} = {python}")
        self.values.setdefault(kind, []).append(name)
        return name

    @contextlib.contextmanager
    def block(self, ending):
        outer = {kind: list(names) for kind, names in self.values.items()}, list(self.containers)
        self.depth += 1
        yield
        self.line(ending, "pass")
        self.depth -= 1
        self.values, self.containers = outer

    @contextlib.contextmanager
    def loop(self, kind, first, last, step, attributes="", prefix="", carry=""):
        i = self.name()
        self.line(
            f'{prefix}sdf.{kind} "{i}" %{i} = %{first} to %{last} step %{step} {carry} {{',
            f"for {i} in do_range({first}, {last}, {step}):",
        )
        with self.block(f"}} {attributes}"):
            self.values["index"].append(i)
            yield i

    def branch(self, condition):
        self.line(f"scf.if %{condition} {{", f"if {condition}:")
        return self.block("}")

    # Values.

    def pick(self, kind):
        names = self.values[kind]
        return self.random.choice(names[-3:] if self.random.random() < 0.5 else names)

    def binary(self, kind, name, a, b):
        python = OPERATIONS[kind][name].format(a, b)
        return self.define(kind, f"arith.{name} %{a}, %{b} : {kind}", python)

    def compare(self, kind, a, b):
        how = "cmpf olt" if kind == "f64" else "cmpi slt"
        return self.define("i1", f"arith.{how}, %{a}, %{b} : {kind}", f"{a} < {b}")

    def within(self, limit):
        """A value from 1 to `limit`."""
        value = self.pick("index")
        rest = self.define(
            "index", f"arith.remui %{value}, %{limit} : index", f"{value} % 2**64 % {limit}"
        )
        return self.binary("index", "addi", rest, "c1")

    def level(self):
        return self.random.choice([lambda: self.within("c4"), lambda: "c2", lambda: "c4"])()

    def read_field(self, field, i, k):
        return self.define(
            "f64", f"sdf.read %{field}[%{i}, %{k}] : {FIELD}", f"float({field}[{i} - 1, {k} - 1])"
        )

    def transient(self, kind, size):
        name = self.name()
        shape = f"<{size}x{kind}>" if isinstance(size, int) else f"<?x{kind}>"
        extent = "" if isinstance(size, int) else f"(%{size})"
        self.line(f'%{name} = sdf.transient "{name}"{extent} : {shape}', f"{name} = {{}}")
        return name, shape

    def write(self, container, kind, subscript):
        (name, shape), at, value = container, subscript(), self.pick(kind)
        self.line(f"sdf.write %{value}, %{name}[%{at}] : {shape}", f"{name}[{at}] = {value}")

    # Statements. Each block ends by adding to y, so that what it computed is seen.

    def statements(self, count):
        simple = [self.compute, self.compute, self.read, self.neighbour, self.store, self.touch]
        nested = [self.if_else, self.if_else, self.scan, self.repeat, self.private, self.fail]
        for _ in range(count):
            self.random.choice(simple + nested * (self.depth < 5 and count > 1))()
        index = self.pick("index")
        whole = self.define("i64", f"arith.index_cast %{index} : index to i64", index)
        real = self.define("f64", f"arith.sitofp %{whole} : i64 to f64", f"float({whole})")
        value, i, k = self.binary("f64", "addf", real, self.pick("f64")), self.column, self.level()
        self.line(
            f"sdf.write add %{value}, %y[%{i}, %{k}] : {FIELD}", f"y[{i}-1, {k}-1] += {value}"
        )

    def compute(self):
        kind = self.random.choice(list(OPERATIONS))
        a, b, c = self.pick(kind), self.pick(kind), self.pick("i1")
        self.binary(kind, self.random.choice(list(OPERATIONS[kind])), a, b)
        self.define(kind, f"arith.select %{c}, %{a}, %{b} : {kind}", f"{a} if {c} else {b}")
        if kind != "i1":
            self.compare(kind, self.pick(kind), a)

    def read(self):
        if self.random.random() < 0.5:
            self.read_field("x", self.within("n"), self.level())
        else:
            self.read_field("y", self.column, self.level())

    def neighbour(self):
        """Reads a column that lies outside x for the lanes that the condition turns off."""
        ahead = self.random.random() < 0.5
        inside = self.compare("index", *((self.column, "n") if ahead else ("c1", self.column)))
        with self.branch(inside):
            other = self.binary("index", "addi" if ahead else "subi", self.column, "c1")
            self.read_field("x", other, self.level())
            self.statements(0)

    def store(self):
        value, i, k = self.pick("f64"), self.column, self.level()
        with self.branch(self.pick("i1")):
            self.line(f"sdf.write %{value}, %y[%{i}, %{k}] : {FIELD}", f"y[{i}-1, {k}-1] = {value}")

    def touch(self):
        for container, kind, subscript in self.containers:
            if self.random.random() < 0.5:
                self.write(container, kind, subscript)
            (name, shape), at = container, subscript()
            self.define(kind, f"sdf.read %{name}[%{at}] : {shape}", f"{name}[{at}]")

    def private(self):
        kind, size = self.random.choice(["f64", "i1"]), self.random.choice([3, self.within("c5")])
        container, last = self.transient(kind, size), "c3" if size == 3 else size
        with self.loop("map", "c1", last, "c1", "{threads = 1, vector = 4}") as j:
            self.compute()
            self.write(container, kind, lambda: j)
        self.containers.append((container, kind, lambda: self.within(last)))
        self.touch()

    def give(self, terminator, kinds, targets):
        values = [self.pick(kind) for kind in kinds]
        self.line(
            f"{terminator} {', '.join('%' + v for v in values)} : {', '.join(kinds)}",
            f"{', '.join(targets)} = {', '.join(values)}",
        )

    def results(self):
        kinds = self.random.sample(list(OPERATIONS), 2)
        names = [self.name() for _ in kinds]
        return kinds, names, f"%{names[0]}, %{names[1]} = ", f"({', '.join(kinds)})"

    def learn(self, kinds, names):
        for kind, name in zip(kinds, names, strict=True):
            self.values[kind].append(name)

    def if_else(self):
        (kinds, names, prefix, types), condition = self.results(), self.pick("i1")
        self.line(f"{prefix}scf.if %{condition} -> {types} {{", f"if {condition}:")
        for ending in ("} else {", "}"):
            with self.block(ending):
                if self.random.random() < 0.7:
                    self.statements(3)
                self.give("scf.yield", kinds, names)
            self.python += [" " * self.depth + "else:"] * (ending != "}")
        self.learn(kinds, names)

    def carry(self, kinds):
        names, starts = [self.name() for _ in kinds], [self.pick(kind) for kind in kinds]
        self.line("", f"{', '.join(names)} = {', '.join(starts)}")
        return names, ", ".join(f"%{a} = %{b}" for a, b in zip(names, starts, strict=True))

    def scan(self):
        kinds, names, prefix, types = self.results()
        first, last = self.within("c4"), self.random.choice([self.within("c4"), "c3"])
        step = self.random.choice(["c1", "c1", "cm1", "cm2", self.within("c2")])
        carried, starts = self.carry(kinds)
        with self.loop("scan", first, last, step, "", prefix, f"carry({starts}) -> {types}"):
            self.learn(kinds, carried)
            self.statements(2)
            self.give("sdf.yield", kinds, carried)
        self.line("", f"{', '.join(names)} = {', '.join(carried)}")
        self.learn(kinds, names)

    def repeat(self):
        limit, (turn, counter, turns, result, passed) = (
            self.within("c3"),
            [self.name() for _ in "12345"],
        )
        (carried,), start = self.carry(["f64"])
        self.line("", f"{counter} = 0")
        self.line(
            f"%{turns}, %{result} = scf.while (%{counter} = %c0, {start})"
            " : (index, f64) -> (index, f64) {",
            "while True:",
        )
        with self.block(f"}} do {{ ^bb0(%{turn}: index, %{passed}: f64):"):
            self.learn(["index", "f64"], [counter, carried])
            self.statements(1)
            again, value = self.compare("index", counter, limit), self.pick("f64")
            self.line(
                f"scf.condition(%{again}) %{counter}, %{value} : index, f64",
                f"{turns}, {result} = {turn}, {passed} = {counter}, {value}",
            )
            self.line("", f"if not {again}: break")
        with self.block("}"):
            self.learn(["index", "f64"], [turn, passed])
            self.statements(2)
            after, value = self.binary("index", "addi", turn, "c1"), self.pick("f64")
            self.line(
                f"scf.yield %{after}, %{value} : index, f64",
                f"{counter}, {carried} = {after}, {value}",
            )
        self.learn(["index", "f64"], [turns, result])

    def fail(self):
        rare = self.compare("index", self.within("c11"), "doom")
        with self.branch(self.binary("i1", "andi", rare, self.pick("i1"))):
            message = f"<{self.name()}>"
            self.line(f'sdf.fail "{message}"', f"raise Failed('{message}')")
