"""Joins the winners for several workloads into one schedule, which chooses as it runs."""

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graupel import _compiler, _tools
from graupel._steps import Step, Steps
from graupel.errors import Error, IllegalTransformation
from graupel.library import Library, load
from graupel.program import Program
from graupel.tuning.measure import Bench, Workload
from graupel.tuning.result import Result
from graupel.tuning.study import Failure

LEAST_PERCENT_APART = 4  # A call estimates a guard's share from at most 512 points.


@dataclass(frozen=True)
class Case:
    """A workload as a call can measure it, and the passes that suit it."""

    columns: int
    percents: dict[str, float]
    steps: Steps


def _count_settling(steps: Steps) -> int:
    """How many steps there are up to the last that may change bits."""
    arranges = [step.is_marker or _compiler.keeps_bits(step.name) for step in steps]
    return len(steps) - len(list(itertools.takewhile(bool, reversed(arranges))))


def _alternatives(steps: Steps) -> list[tuple[Step | None, Steps]]:
    """Each way through the steps, with the marker that leads to it."""
    marks = [at for at, step in enumerate(steps) if step.is_marker]
    if not marks:
        return [(None, steps)]
    before, after = steps[: marks[0]], steps[marks[-1] + 1 :]
    return [(steps[a], before + steps[a + 1 : b] + after) for a, b in itertools.pairwise(marks)]


def divide(program: Program, first: Result) -> tuple[Program, dict[str, Steps]]:
    """The program with the winner's arithmetic, and the arrangements that follow it there."""
    steps = first._winning_steps()
    count = max(_count_settling(steps), len(program._steps))
    seeds = {
        f"the first workload's{f' {marker}' * bool(marker)}": own
        for marker, own in _alternatives(steps[count:])
    }
    return replace(program, _steps=steps[:count]), seeds


def _guard_rules(cases: Sequence[Case]) -> list[tuple[dict[str, object], Steps]]:
    """For cases of one size. Of those that no guard tells apart, the earliest decides."""

    def spread(guard: str) -> float:
        return max(c.percents[guard] for c in cases) - min(c.percents[guard] for c in cases)

    guard = max(cases[0].percents, key=spread, default=None)
    if guard is None:
        return [({}, cases[0].steps)]
    kept: list[tuple[float, Steps]] = []
    for case in cases:
        if all(abs(case.percents[guard] - other) >= LEAST_PERCENT_APART for other, _ in kept):
            kept.append((case.percents[guard], case.steps))
    kept.sort(key=lambda each: each[0])
    rules: list[tuple[dict[str, object], Steps]] = [
        ({"guard": guard, "percent-below": round((low + high) / 2)}, steps)
        for (low, steps), (high, other) in itertools.pairwise(kept)
        if steps != other
    ]
    return [*rules, ({}, kept[-1][1])]


def write_rules(cases: Sequence[Case]) -> Steps:
    """A limit lies halfway between two workloads: for sizes, at their geometric mean."""
    sizes = sorted({case.columns for case in cases})
    by_size = [_guard_rules([case for case in cases if case.columns == size]) for size in sizes]
    rules: list[tuple[dict[str, object], Steps]] = []
    for (size, own), (larger, other) in itertools.pairwise(zip(sizes, by_size)):
        if own != other:
            limit = math.isqrt(size * larger) + 1
            rules += [({"columns-below": limit} | condition, steps) for condition, steps in own]
    *others, (_, last) = rules + by_size[-1]
    written: list[Step] = []
    for condition, steps in others:
        written += [Step("when", tuple((k, str(v)) for k, v in condition.items())), *steps]
    return (*written, Step("otherwise"), *last, Step("end")) if others else last


def _can_sample(program: Program, guard: str) -> bool:
    try:
        program._advance(passes=f"when{{guard={guard} percent-below=1}},otherwise,end")
    except IllegalTransformation:
        return False
    return True


def _measure_guards(settled: Program, benches: Sequence[Bench]) -> list[dict[str, float]]:
    """How often each guard that a call can sample holds in each workload, in percent."""
    guards = [guard for guard in settled.guards if _can_sample(settled, guard)]
    sizes = {bench.study.conditions["columns"] for bench in benches}
    if not guards or len(sizes) == len(benches):
        return [{} for _ in benches]
    study = benches[0].study
    counter, record = study.folder / "libcounter.so", study.folder / "verify.json"
    _tools.opt(study.source, "--schedule=none", "--profile", "--emit=shared", "-o", counter)
    percents = []
    for bench in benches:
        bench.run("verify", counter, "--against", counter, f"--json={record}")
        branches = json.loads(record.read_bytes())["branches"]
        counts = {each["guard"]: (each["holds"], each["fails"]) for each in branches}
        percents.append({g: 100 * counts[g][0] / max(1, sum(counts[g])) for g in guards})
    return percents


class Combined(Result):
    """One schedule for several workloads. `results` has the search for each, and the trials and
    the figures here are those of the first."""

    def __init__(self, results: Sequence[Result], steps: Steps, path: Path) -> None:
        super().__init__(results[0]._study)
        self.results, self._joined, self._path = tuple(results), steps, path

    def _winning_steps(self) -> Steps:
        return self._joined

    def library(self) -> Library:
        """The library with all alternatives, which gave each winner's bits on its workload."""
        return load(self._path)

    def rows(self) -> list[dict[str, object]]:
        """One row for each trial of each workload."""
        numbered = enumerate(self.results, 1)
        return [{"workload": n} | row for n, result in numbered for row in result.rows()]

    def __str__(self) -> str:
        parts = [f"Workload {number}: {result}" for number, result in enumerate(self.results, 1)]
        rules = [str(step) for step in self._joined if step.name == "when"]
        verdict = (
            f"The schedule chooses {', '.join(rules)}." if rules else "One schedule serves all."
        )
        return "\n".join([*parts, verdict])

    __repr__ = __str__


def combine(
    settled: Program, results: Sequence[Result], workloads: Sequence[Workload], timeout: float
) -> Combined:
    """Builds the joined schedule, and checks that it gives each winner's bits."""
    benches = [Bench(result._study, each, timeout) for result, each in zip(results, workloads)]
    path = benches[0].study.folder / "joined" / "libkernel.so"
    path.parent.mkdir(exist_ok=True)
    try:
        cases = []
        for result, percents in zip(results, _measure_guards(settled, benches)):
            columns = result._study.conditions["columns"]
            # The first winner may have alternatives for sizes that it was not timed on.
            own = next(
                steps
                for marker, steps in _alternatives(result._winning_steps()[len(settled._steps) :])
                if not marker or columns < float(marker.get("columns-below") or "inf")
            )
            cases.append(Case(columns, percents, own))
        steps = settled._steps + write_rules(cases)
        replace(settled, _steps=steps)._emit("shared", path)
        for result, bench in zip(results, benches):
            winner = bench.study.library(result.best)
            check = bench.run("verify", path, "--against", winner, "--exact")
            if check.returncode != 0:
                raise Failure("wrong", _tools.complaint(check))
    except Failure as failure:
        raise Error(f"cannot join the workloads' schedules: {failure.args[1]}") from None
    return Combined(results, steps, path)
