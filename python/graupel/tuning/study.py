"""The state of a search, which lives in a folder so that it can be resumed and moved."""

import fcntl
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from graupel import _steps, _tools
from graupel.errors import Error

FORMAT, VERSION = "graupel-tuning", 2
MARGIN = 0.02


class Failure(Exception):
    """Ends one trial, with a status and a reason."""


@dataclass
class Trial:
    """One candidate schedule, and what became of it."""

    number: int
    parent: int | None
    change: str
    asked: str
    """The pipeline that follows the program's own steps."""
    status: str = "built"
    """built, ok, duplicate, refused, wrong, inexact, crashed or timeout."""
    detail: str = ""
    schedule: str = ""
    """The whole pipeline, as the compiler recorded it."""
    schedule_version: int = _steps.VERSION
    digest: str = ""
    dropped: list[str] = field(default_factory=list)
    in_f32: list[str] = field(default_factory=list)
    seconds: float | None = None
    relative: float | None = None
    """Its time over the reference schedule's, from runs in which it took turns with the leader."""
    final_seconds: float | None = None
    changes: dict[str, float] = field(default_factory=dict)
    """With guards dropped or parts in f32: the largest change of each output."""

    @property
    def changes_results(self) -> bool:
        return bool(self.dropped or self.in_f32)


@dataclass(frozen=True)
class Allowed:
    """The changes of the results that the user permits."""

    drop: Sequence[str] = ()
    f32: Sequence[str] = ()
    error_budget: float | None = None

    @classmethod
    def of(cls, drop: Sequence[str], f32: Sequence[str], error_budget: float | None) -> "Allowed":
        """A single name may stand for a list of one."""
        names = [[each] if isinstance(each, str) else list(each) for each in (drop, f32)]
        return cls(names[0], names[1], error_budget)


@dataclass
class Problem:
    """What is tuned. `program` is a hash of the IR, and `prefix` holds the user's own steps."""

    program: str
    prefix: str
    math: str
    target: str
    guards: list[str]
    allow_drop: list[str]
    allow_f32: list[str] = field(default_factory=list)
    error_budget: float = 0
    """How far parts in f32 may move an output, as a share of its peak."""
    keeps_bits: bool = False
    """Whether only the arrangement of the work is searched, after the whole of `prefix`."""


class Study:
    def __init__(self, folder: Path, problem: Problem) -> None:
        self.folder, self.problem = folder, problem
        self.trials: list[Trial] = []
        self.seeds: dict[str, str] = {}
        self.conditions: dict[str, Any] = {}
        self.winner: int | None = None

    @classmethod
    def open(cls, folder: Path) -> "Study":
        path = folder / "study.json"
        try:
            record = json.loads(path.read_bytes())
            if record["format"] != FORMAT or record["version"] > VERSION:
                raise Error(
                    f"{path} has format version {record['version']}, and this graupel reads "
                    f"{FORMAT} up to version {VERSION}"
                )
            study = cls(folder, Problem(**record["problem"]))
            study.trials = [
                Trial(**({"schedule_version": 1} | trial)) for trial in record["trials"]
            ]
            study.seeds, study.conditions = record["seeds"], record["conditions"]
            study.winner = record["winner"]
        except OSError as error:
            raise Error(
                f"cannot read {path}: {error.strerror}; build the candidates first"
            ) from None
        except (ValueError, KeyError, TypeError):
            raise Error(f"{path} is damaged, or is no record of a search") from None
        return study

    def save(self) -> None:
        record = {
            "format": FORMAT,
            "version": VERSION,
            "problem": asdict(self.problem),
            "seeds": self.seeds,
            "conditions": self.conditions,
            "winner": self.winner,
            "trials": [asdict(trial) for trial in self.trials],
        }
        _tools.write(self.folder / "study.json", json.dumps(record, indent=1) + "\n")

    @property
    def source(self) -> Path:
        return self.folder / "program.mlir"

    def library(self, trial: Trial) -> Path:
        return self.folder / "trials" / str(trial.number) / "libkernel.so"

    def oracle(self, dropped: list[str]) -> Path:
        """The unscheduled, strict build with the same guards dropped."""
        return self.folder / "oracles" / "-".join(["plain", *dropped]) / "libkernel.so"

    def prefix(self) -> _steps.Steps:
        return _steps.parse(self.problem.prefix)

    def ranking(self) -> list[Trial]:
        """The trials that were verified and timed, fastest first."""
        timed = [trial for trial in self.trials if trial.status == "ok"]
        return sorted(timed, key=lambda trial: trial.relative or 0)

    def leader(self) -> Trial | None:
        """The trial to build on. It yields only to a clear gain, so that noise leads nowhere."""
        leader, bar = None, float("inf")
        for trial in self.trials:
            if trial.status == "ok" and trial.relative and trial.relative < bar:
                leader, bar = trial, trial.relative * (1 - MARGIN)
        return leader


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second search out of the folder, where its file system has locks."""
    if not folder.is_dir():
        raise Error(f"there is no search in {folder}; build the candidates first")
    with open(folder / "lock", "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"another search is running in {folder}") from None
        except OSError:
            pass
        yield
