"""Verifies and times candidates through graupel-run. This step needs the data, and no LLVM."""

import hashlib
import json
import os
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graupel import _tools
from graupel._tools import PathLike
from graupel.errors import Error
from graupel.tuning.study import MARGIN, Failure, Study, Trial

if TYPE_CHECKING:
    import xarray

FINALISTS = 4


@dataclass(frozen=True)
class Workload:
    """The data on which candidates are verified and timed.

    data: a NetCDF file, a capture or a Dataset; by default, generated clouds.
    columns: the data's columns are repeated to this size for timing.
    settings: values of arguments, such as {"qnc": 2e8}.
    options: further data options of graupel-run, such as "--map=t=temp".
    """

    data: "PathLike | xarray.Dataset | None" = None
    columns: int | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    options: Sequence[str] = ()

    def check(self) -> None:
        if self.columns is not None and self.columns < 1:
            raise ValueError(f"columns must be positive, not {self.columns}")
        if isinstance(self.data, str | os.PathLike) and not Path(self.data).exists():
            raise Error(f"cannot open the input {self.data}: there is no such file")


def _error(field: dict[str, Any]) -> float:
    """A record has null for what is not finite."""
    return float("inf" if field["max_error"] is None else field["max_error"])


def _hash(data: "Path | xarray.Dataset") -> str:
    if isinstance(data, Path) and data.is_dir():
        return hashlib.sha256(
            "".join(map(_hash, sorted(data.glob("*.capture")))).encode()
        ).hexdigest()
    if isinstance(data, Path):
        with open(data, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256()
    for name, variable in data.variables.items():
        digest.update(repr((name, variable.dims, variable.shape, variable.attrs)).encode())
        values = variable.values
        digest.update(
            repr(values.tolist()).encode() if values.dtype.hasobject else values.tobytes()
        )
    return digest.hexdigest()


class Bench:
    """A study, on one workload and this machine."""

    def __init__(self, study: Study, workload: Workload, timeout: float) -> None:
        self.study, self.timeout = study, timeout
        workload.check()
        options = [f"--set={name}={value}" for name, value in workload.settings.items()]
        options += [workload.options] if isinstance(workload.options, str) else workload.options
        self.size = [f"--columns={workload.columns}"] if workload.columns else []
        data = workload.data
        source = Path(data) if isinstance(data, str | os.PathLike) else data
        processor = _tools.processor()
        self.check_conditions(
            {
                "data": "generated" if source is None else _hash(source),
                "options": options + self.size,
                "processor": processor.get("model name") or processor.get("CPU part", ""),
                "threads": os.environ.get("OMP_NUM_THREADS") or str(len(os.sched_getaffinity(0))),
            }
        )
        file = source if isinstance(source, Path) else study.folder / "input.nc"
        if source is None:
            result = _tools.run("graupel-run", ["generate", "--output", file])
            if result.returncode != 0:
                raise Error(_tools.complaint(result))
        elif not isinstance(source, Path):
            source.to_netcdf(file)
        self.data = [f"--input={file}", *options]

    def check_conditions(self, conditions: dict[str, Any]) -> None:
        study = self.study
        changed = [key for key in conditions if conditions[key] != study.conditions.get(key)]
        if changed and study.ranking():
            raise Error(
                f"the trials in {study.folder} were timed with other {' and '.join(changed)}, "
                "and cannot be compared with new ones; use another folder"
            )
        study.conditions |= conditions

    def run(self, *arguments: PathLike, scale: float = 1) -> subprocess.CompletedProcess[str]:
        """Returns a run that passed, or a verification that failed."""
        try:
            result = _tools.run("graupel-run", [*arguments, *self.data], self.timeout * scale)
        except subprocess.TimeoutExpired:
            raise Failure("timeout", f"it ran for over {self.timeout * scale:g} s") from None
        if result.returncode != 0 and not result.stdout.endswith("\nFAIL\n"):
            raise Failure("crashed", _tools.complaint(result))
        return result

    def verify(self, trial: Trial) -> None:
        study, problem = self.study, self.study.problem
        exact = ["--exact"] * (problem.math == "strict" and problem.target.startswith("cpu"))
        oracle = study.oracle(trial.dropped)
        library = study.library(trial)
        if trial.in_f32:
            self.check_error_budget(self.compare(library, oracle))
        elif (result := self.run("verify", library, "--against", oracle, *exact)).returncode != 0:
            raise Failure("wrong", _tools.complaint(result))
        if trial.changes_results:
            # If both are plain builds, what differs is the guards' doing alone.
            report = self.compare(library if trial.in_f32 else oracle, study.oracle([]))
            trial.changes = {field["name"]: _error(field) for field in report["fields"]}

    def compare(self, library: Path, other: Path) -> dict[str, Any]:
        """The record of a comparison bit by bit."""
        path = self.study.folder / "verify.json"
        self.run("verify", library, "--against", other, "--exact", f"--json={path}")
        record: dict[str, Any] = json.loads(path.read_bytes())
        return record

    def check_error_budget(self, report: dict[str, Any]) -> None:
        for each in report["fields"]:
            error, peak = _error(each), each["peak"] or 0
            if not error <= self.study.problem.error_budget * peak:
                raise Failure(
                    "inexact", f"{each['name']} changes by {error:g}, and its peak is {peak}"
                )
        for budget in report["budgets"]:
            if budget["name"] in report["failed"]:
                raise Failure("inexact", f"it does not conserve {budget['name']} as f64 does")

    def race(self, trials: Sequence[Trial], repeats: int) -> list[list[float]]:
        """Seconds of each call. The libraries take turns, each on freshly restored inputs."""
        record = self.study.folder / "bench.json"
        libraries = [self.study.library(trial) for trial in trials]
        options = [*self.size, "--warmup=1", f"--repeats={repeats}", f"--json={record}"]
        self.run("bench", *libraries, *options, scale=max(1, len(trials) * repeats / 10))
        measured = json.loads(record.read_bytes())
        results = measured["results"]
        self.study.conditions["columns"] = measured["columns"]
        if device := results[0].get("device"):
            self.check_conditions({"device": device})
        return [result["samples_s"] for result in results]

    def measure(self, trial: Trial, repeats: int) -> None:
        """Against the leader, so that a machine's drift does not pass for a gain.

        Of so few calls, the fastest is the one that other work disturbed least.
        """
        leader = self.study.leader()
        pair = [trial, leader] if leader else [trial]
        try:
            self.verify(trial)
            seconds = [min(samples) for samples in self.race(pair, repeats)]
            # The search goes where this points, so a new leader and a seed must show it again.
            if leader and (seconds[0] < seconds[1] * (1 - MARGIN) or trial.parent is None):
                seconds = [min(samples) for samples in self.race(pair, 3 * repeats)]
        except Failure as failure:
            # The first trial is the reference schedule, so the data or the machine is at fault.
            if not leader:
                hint = "; try strict math, or other data" * (failure.args[0] == "wrong")
                raise Error(f"the {trial.change} schedule fails: {failure.args[1]}{hint}") from None
            trial.status, trial.detail = failure.args
        else:
            trial.status, trial.seconds = "ok", seconds[0]
            trial.relative = seconds[0] / seconds[-1] * ((leader and leader.relative) or 1)
        self.study.winner = None
        self.study.save()

    def finalists(self) -> list[Trial]:
        """The fastest, the leader, the seeds, and the fastest that keeps the results."""
        ranking = self.study.ranking()
        faithful = [trial for trial in ranking if not trial.changes_results][:1]
        leader = self.study.leader()
        return [
            trial
            for place, trial in enumerate(ranking)
            if place < FINALISTS or trial.parent is None or trial in (leader, *faithful)
        ]

    def final(self, repeats: int) -> None:
        """Times the finalists again, side by side, and records the winner."""
        for trial in self.study.trials:
            trial.final_seconds = None
        while finalists := self.finalists():
            try:
                seconds = [statistics.median(each) for each in self.race(finalists, repeats)]
            except Failure as failure:
                if not self.drop_culprits(finalists, repeats):
                    raise Error(f"cannot time the finalists: {failure.args[1]}") from None
                continue
            for trial, median in zip(finalists, seconds):
                trial.final_seconds = median
            # Other results are not worth a gain that may be noise.
            scores = [s / (1 - MARGIN * t.changes_results) for t, s in zip(finalists, seconds)]
            self.study.winner = finalists[scores.index(min(scores))].number
            self.study.save()
            return
        raise Error("no candidate has been verified and timed")

    def drop_culprits(self, finalists: list[Trial], repeats: int) -> bool:
        for trial in finalists:
            try:
                self.race([trial], repeats)
            except Failure as failure:
                trial.status, trial.detail = failure.args
        return any(trial.status != "ok" for trial in finalists)
