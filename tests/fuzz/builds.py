"""Chooses one way to build a program, and builds libbuilt.so in that way."""

import re
from contextlib import suppress
from typing import NamedTuple

from commands import Fault, Refusal, call
from emulation import compile_kernels
from program import Dialect
from programs import OPT

GPU = "--target=cuda:sm_90"
WHOLE = (
    *("inline", "unroll", "scalarize", "hoist-maps", "fuse", "shrink", "carry", "peel"),
    *("search-to-flags", "share", "defer", "blend", "sink-maps", "collapse", "fission", "flip"),
    *("hoist-maps", "fuse", "shrink", "tile=size=4"),
    *("reduce", "recompute", "distribute", "fuse=whole-nests=true", "hoist-maps=from-scans=true"),
    *("search-to-reduction", "fission=around-maps=true"),
    *("columns", "columns", "fuse-levels", "reduce-in-place", "scalarize=cases=8"),
    *("speculate", "speculate=most=1000"),
)
ON_ONE_LOOP = (
    *("interchange=", "fuse=", "fission=", "fission=after=2 ", "tile=size=3 ", "sink-maps="),
    *("interchange=", "fuse=", "unroll=", "carry=", "vectorize=width=4 ", "thread=grain=1 "),
    *("reduce=", "reduce=outer=2 fan-in=3 "),
)
# The weight of each way: where the kernel runs, the schedules to choose from, and whether random
# passes come first. "serial gpu" is a GPU's schedule, whose loops a processor runs in their order.
COLUMN_WAYS = {
    ("cpu", ("auto",), False): 56,
    ("cpu", ("reference", "split", "fused", "none"), False): 8,
    ("cpu", ("reference", "split", "auto", "none"), True): 22,
    ("cpu", ("listed",), False): 12,
    ("gpu", ("auto", "auto", "auto", "auto", "split", "fused", "reference"), False): 14,
}
GRID_WAYS = {
    ("cpu", ("grid", "grid", "auto", "fused"), False): 35,
    ("cpu", ("reference",), True): 30,
    ("serial gpu", ("grid",), False): 20,
    ("gpu", ("grid",), False): 15,
}


class Plan(NamedTuple):
    math: str
    device: str
    schedule: str
    has_passes: bool

    @property
    def dialect(self):
        """Strict math on a GPU calls the vendor's library, which is not the host's."""
        is_fast = self.math == "fast"
        return Dialect(exact=is_fast, has_libm=is_fast or self.device != "gpu")

    def __str__(self):
        passes = "random passes and " * self.has_passes
        return f"{self.math} math, {self.device}, {passes}{self.schedule}"


def draw_plan(dice, ways, fast_share):
    [(device, schedules, has_passes)] = dice.choices(list(ways), list(ways.values()))
    math = "fast" if dice.random() < fast_share else "strict"
    return Plan(math, device, dice.choice(schedules), has_passes)


def _lift(program, folder, *flags, refusal=None):
    source = ("kernel.f90", "--entry=kernel", *program.flags)
    warnings = call(folder, OPT, *source, *flags, refusal=refusal or program.refusal)
    if program.refusal and re.search(f"warning: .*{re.escape(program.refusal)}", warnings):
        raise Refusal


def _apply_random_passes(dice, program, folder, math):
    """Writes kernel.mlir. A step that is refused is left out."""
    pending = []
    if program.guard and not program.refusal and dice.random() < 0.5:
        with suppress(Refusal):
            guard = f"--guard=WET={program.guard}"
            _lift(program, folder, guard, "-o", "kernel.mlir", refusal="WET")
            pending = ["--sdf-guard=name=WET mode=gather"]
    if not pending:
        _lift(program, folder, "-o", "kernel.mlir")
    for _ in range(dice.randint(2, 5)):
        labels = re.findall(r'sdf\.(?:map|scan) "([^"]+)"', (folder / "kernel.mlir").read_text())
        if labels and dice.random() < 0.55:
            flags = [f"--sdf-{dice.choice(ON_ONE_LOOP)}loop={dice.choice(labels)}"]
        elif pending and dice.random() < 0.5:
            flags = [pending.pop()]
        else:
            flags = [f"--sdf-{name}" for name in dice.sample(WHOLE, 3)]
        with suppress(Refusal):
            call(folder, OPT, "kernel.mlir", math, *flags, "-o", "step.mlir", refusal=": cannot")
            (folder / "step.mlir").replace(folder / "kernel.mlir")


def _write_listed_schedule(dice, program, folder, math):
    """`auto` up to its arrangement of the work, and then alternatives that list every branch."""
    _lift(program, folder, math, "--emit=schedule", "-o", "auto.schedule")
    head = re.split("sdf-tile|sdf-vectorize", (folder / "auto.schedule").read_text())[0]

    def arrange():
        return (
            f"sdf-speculate{{most={dice.choice((0, 50))}}},sdf-tile{{size={dice.choice((5, 16))}}},"
            f"sdf-sink-maps,sdf-vectorize{{width={dice.choice((2, 4, 8))}}},sdf-thread,"
            f"sdf-compact{{least=0 percent={dice.choice((50, 100))}}},sdf-prefetch"
        )

    choice = f"when{{columns-below={dice.randint(2, 40)}}},{arrange()},otherwise,{arrange()}"
    has_choice = dice.random() < 0.4
    for tail in [choice] * has_choice + [arrange()]:
        (folder / "listed").write_text(head + tail)
        with suppress(Refusal):
            _lift(program, folder, math, "--schedule=listed", refusal="cannot choose")
            return


def build_library(dice, plan, program, folder):
    """For a GPU, kernels.so is the emulation of the library's kernels."""
    math, schedule = f"--math={plan.math}", f"--schedule={plan.schedule}"
    shared = ("--emit=shared", "-o", "libbuilt.so")
    if plan.schedule == "listed":
        _write_listed_schedule(dice, program, folder, math)
    if plan.has_passes:
        _apply_random_passes(dice, program, folder, math)
        call(folder, OPT, "kernel.mlir", math, schedule, *shared)
    elif plan.device == "cpu":
        _lift(program, folder, math, schedule, *shared)
    else:
        _lift(program, folder, math, schedule, GPU, "-o", "kernel.mlir")
        target = GPU if plan.device == "gpu" else "--target=cpu"
        scheduled = (folder / "kernel.mlir", math, "--schedule=none", target)
        call(folder, OPT, *scheduled, *shared)
        if plan.device == "gpu":
            try:
                compile_kernels(scheduled, folder / "kernels.so")
            except AssertionError as error:
                raise Fault(f"cannot emulate the kernels: {error}") from None
