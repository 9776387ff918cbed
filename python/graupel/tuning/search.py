"""The search: a climb from the named schedules, one change at a time, and then a final."""

import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm.auto import tqdm

from graupel._steps import Steps
from graupel._tools import PathLike
from graupel.tuning.measure import FINALISTS, Bench, Workload
from graupel.tuning.result import Result
from graupel.tuning.study import Allowed, Study, locked

if TYPE_CHECKING:
    import xarray

    from graupel.program import Program

REPEATS = 5
FINAL_REPEATS = range(7, 101)
_FINAL_SHARE = 0.15  # of the budget


class _Clock:
    """The budget, and the bar that shows it."""

    def __init__(self, budget: float, bar: "tqdm[None]") -> None:
        self.budget, self.bar, self.start = budget, bar, time.monotonic()

    def left(self) -> float:
        return self.budget - (time.monotonic() - self.start)

    def show(self, study: Study) -> None:
        note = f"{len(study.trials)} trials"
        if leader := study.leader():
            note += f", {1 / (leader.relative or 1):.2f}x the reference"
        self.bar.n = min(self.budget, self.budget - self.left())
        self.bar.set_postfix_str(note)


class Tuner:
    """A search that lives in a folder. Each method takes it up where it was left.

    `run` does it all. On a cluster, `build` where LLVM is, `time` on a compute node, and `choose`.

    jobs: how many candidates are built at once; by default, one for each core, up to 8.
    timeout: the seconds after which a build or a run counts as hung.
    progress: whether to show a bar; by default, on a terminal and in a notebook.
    """

    def __init__(
        self,
        folder: PathLike,
        *,
        jobs: int | None = None,
        timeout: float = 120,
        progress: bool | None = None,
    ) -> None:
        if not 0 < timeout < 1e6 or (jobs is not None and jobs < 1):
            raise ValueError("jobs must be positive, and the timeout between 0 and 1e6 seconds")
        self.folder = Path(folder).absolute()
        self.jobs = jobs or min(8, len(os.sched_getaffinity(0)))
        self.timeout, self.progress = timeout, progress

    @contextmanager
    def _working(self, budget: float, create: bool) -> Iterator[_Clock]:
        if not 0 < budget < float("inf"):
            raise ValueError(f"the budget must be a positive number of seconds, not {budget}")
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        layout = "{percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s{postfix}"
        hidden = None if self.progress is None else not self.progress
        with locked(self.folder), tqdm(total=budget, bar_format=layout, disable=hidden) as bar:
            yield _Clock(budget, bar)

    def _build_next(self, study: Study, clock: _Clock, most: int | None, reserve: float) -> bool:
        """Whether there was anything to build, and time for it. The seeds are always built."""
        from graupel.tuning.candidates import build_next

        missing = len(set(study.seeds.values())) - len(study.trials)
        count = self.jobs if most is None else min(self.jobs, most - len(study.trials))
        if missing > 0:
            count = min(self.jobs, missing)
        elif count <= 0 or clock.left() <= reserve:
            return False
        built = build_next(study, count, self.timeout)
        clock.show(study)
        return bool(built)

    def _time_built(self, bench: Bench, clock: _Clock) -> None:
        for trial in bench.study.trials:
            in_time = clock.left() > _FINAL_SHARE * clock.budget
            if trial.status == "built" and (in_time or trial.parent is None):
                bench.measure(trial, REPEATS)
                clock.show(bench.study)

    def _final(self, bench: Bench, clock: _Clock) -> Result:
        if bench.study.winner is None:
            # Restoring the inputs can take as long as a call, and a usual call twice the fastest.
            one_round = (
                4 * sum(trial.seconds or 0 for trial in bench.finalists()) + 1e-3 * FINALISTS
            )
            repeats = int(min(clock.left(), _FINAL_SHARE * clock.budget) / one_round)
            bench.final(min(max(repeats, FINAL_REPEATS[0]), FINAL_REPEATS[-1]))
        clock.show(bench.study)
        return Result(bench.study)

    def _search(
        self,
        program: "Program",
        workload: Workload,
        budget: float,
        allowed: Allowed,
        trials: int | None,
        seeds: Mapping[str, Steps] | None = None,
    ) -> Result:
        from graupel.tuning.candidates import start

        with self._working(budget, create=True) as clock:
            study = start(self.folder, program, allowed, seeds)
            bench = Bench(study, workload, self.timeout)
            self._time_built(bench, clock)
            # A candidate is built only if there is time to measure it too, as the last one took.
            left, last_round = clock.left(), 0.0
            while self._build_next(study, clock, trials, _FINAL_SHARE * budget + last_round):
                self._time_built(bench, clock)
                left, last_round = clock.left(), left - clock.left()
            return self._final(bench, clock)

    def run(
        self,
        program: "Program",
        workload: Workload | Sequence[Workload],
        *,
        budget: float = 300,
        allow_drop: Sequence[str] = (),
        allow_f32: Sequence[str] = (),
        error_budget: float | None = None,
        trials: int | None = None,
    ) -> Result:
        """Builds and times in turn, until the budget or `trials` is spent or no change helps.

        Of several workloads, the first settles the arithmetic. Each then gets an arrangement of
        the work, and an equal share of the budget. The schedule chooses among those as it runs.
        """
        from graupel.tuning.rules import combine, divide

        workloads = [workload] if isinstance(workload, Workload) else list(workload)
        if not workloads:
            raise ValueError("there is no workload")
        for each in workloads:
            each.check()
        share = budget / len(workloads)
        allowed = Allowed.of(allow_drop, allow_f32, error_budget)
        results = [self._search(program, workloads[0], share, allowed, trials)]
        if len(workloads) == 1:
            return results[0]
        settled, seeds = divide(program, results[0])
        for number, each in enumerate(workloads[1:], 2):
            folder = self.folder / f"workload-{number}-after-trial-{results[0].best.number}"
            tuner = Tuner(folder, jobs=self.jobs, timeout=self.timeout, progress=self.progress)
            results.append(tuner._search(settled, each, share, Allowed(), trials, seeds))
        return combine(settled, results, workloads, self.timeout)

    def build(
        self,
        program: "Program",
        *,
        budget: float = 300,
        allow_drop: Sequence[str] = (),
        allow_f32: Sequence[str] = (),
        error_budget: float | None = None,
        trials: int | None = None,
    ) -> int:
        """Builds the neighbours of the leader, or of `auto`. Returns how many wait to be timed."""
        from graupel.tuning.candidates import start

        with self._working(budget, create=True) as clock:
            study = start(self.folder, program, Allowed.of(allow_drop, allow_f32, error_budget))
            while self._build_next(study, clock, trials, 0):
                pass
            return sum(trial.status == "built" for trial in study.trials)

    def time(self, workload: Workload, *, budget: float = 300) -> Result:
        """Verifies and times what has been built, and then the finalists. It needs no LLVM."""
        with self._working(budget, create=False) as clock:
            bench = Bench(Study.open(self.folder), workload, self.timeout)
            self._time_built(bench, clock)
            return self._final(bench, clock)

    def choose(self) -> Result:
        """The result of the last timing. It needs neither LLVM nor the data."""
        return Result(Study.open(self.folder))


def tune(
    program: "Program | None" = None,
    data: "PathLike | xarray.Dataset | None" = None,
    *,
    columns: int | None = None,
    settings: Mapping[str, object] | None = None,
    budget: float = 300,
    also: Sequence[Workload] = (),
    allow_drop: Sequence[str] = (),
    allow_f32: Sequence[str] = (),
    error_budget: float | None = None,
    trials: int | None = None,
    folder: PathLike | None = None,
    progress: bool | None = None,
) -> Result:
    """Searches for the fastest schedule on this machine. `Tuner` has further options.

    program: by default, Graupel. Its steps, math mode and target are kept.
    data: a NetCDF file or a Dataset, which is not changed; by default, generated clouds.
    columns: the data's columns are repeated to this size for timing.
    settings: values of arguments, such as {"qnc": 2e8}.
    budget: seconds. The named schedules and the final are measured even if it is too short.
    allow_drop: the guards that may be switched off, which may change results.
    allow_f32: the procedures or lines that may compute in f32, as for `Program.narrow`.
    error_budget: how far that may move each output, as a share of its peak.
    also: further workloads, for which the schedule gets alternatives.
    trials: the most candidates to try.
    folder: where the search is kept, so that it can be resumed; by default, a temporary one.
    """
    from graupel.program import kernel

    place = folder or tempfile.mkdtemp(prefix="graupel-tune-")
    try:
        result = Tuner(place, progress=progress).run(
            program or kernel(),
            [Workload(data, columns, settings or {}), *also],
            budget=budget,
            allow_drop=allow_drop,
            allow_f32=allow_f32,
            error_budget=error_budget,
            trials=trials,
        )
    except BaseException:
        if not folder:
            shutil.rmtree(place)
        raise
    if not folder:
        weakref.finalize(result, shutil.rmtree, place, ignore_errors=True)
    return result
