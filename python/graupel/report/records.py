"""Reads a folder of records. Nothing in a record is trusted: a bad one is skipped."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

VERSION = 1
FACTORS = (
    *("parallelEfficiency", "mpiParallelEfficiency", "ompParallelEfficiency"),
    *("mpiLoadBalance", "mpiCommunicationEfficiency"),
    *("ompLoadBalance", "ompSchedulingEfficiency", "ompSerializationEfficiency"),
    *("gpuLoadBalance", "gpuCommunicationEfficiency", "gpuOrchestrationEfficiency"),
)
_SMALLEST, _LARGEST = 1e-12, 1e30

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def group(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def printable(text: str) -> str:
    """Without what would steer a terminal, or could not be encoded."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


class _Fields:
    """One JSON object. Each reader raises a ValueError that names the key."""

    def __init__(self, value: object, name: str) -> None:
        if not isinstance(value, dict):
            raise ValueError(f"{name} is not an object")
        self.values: dict[str, Any] = value

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def _get(self, key: str, *kinds: type) -> Any:
        if type(self.values.get(key)) not in kinds:
            raise ValueError(f"'{key}' is {'of the wrong type' if self.has(key) else 'missing'}")
        return self.values[key]

    def text(self, key: str) -> str:
        return printable(self._get(key, str))

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool))

    def number(self, key: str, least: float = 0, most: float = _LARGEST) -> float:
        if not least <= self._get(key, int, float) <= most:
            raise ValueError(f"'{key}' is out of range")
        return float(self.values[key])

    def count(self, key: str) -> int:
        return int(self.number(key, 1))

    def optional(self, key: str, least: float = 0) -> float | None:
        return self.number(key, least) if self.has(key) else None

    def error(self, key: str) -> float:
        """JSON holds null for an error that is not finite."""
        return self.number(key, 0, 1.7e308) if self.has(key) else math.inf

    def time(self, key: str) -> datetime:
        moment = datetime.fromisoformat(self.text(key))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    def object(self, key: str) -> "_Fields":
        return _Fields(self.values.get(key), f"'{key}'")

    def objects(self, key: str) -> list["_Fields"]:
        return [_Fields(each, f"an entry of '{key}'") for each in self._get(key, list)]

    def texts(self, key: str) -> list[str]:
        return [_Fields({key: value}, key).text(key) for value in self._get(key, list)]

    def seconds(self, key: str) -> list[float]:
        values: list[float] = self._get(key, list)
        if not all(type(value) in (int, float) and _SMALLEST <= value <= 1e9 for value in values):
            raise ValueError(f"'{key}' is out of range")
        return values


@dataclass(frozen=True)
class Stamp:
    commit: str  # empty if it is not known; it ends in + if files had been changed
    committed: datetime
    measured: datetime

    @property
    def label(self) -> str:
        if not self.commit:
            return f"{self.measured:%Y-%m-%d %H:%M:%S}"
        is_hash = len(self.commit) >= 40
        return self.commit[:7] + "+" * self.commit.endswith("+") if is_hash else self.commit

    @property
    def order(self) -> tuple[datetime, datetime]:
        return self.committed, self.measured


@dataclass(frozen=True)
class Work:
    operations: float
    bytes: float
    lane_use: float | None


@dataclass(frozen=True)
class Part:
    name: str
    place: str
    kind: str
    seconds: float
    work: Work | None
    resources: dict[str, float]  # a GPU kernel's


@dataclass(frozen=True)
class Run:
    """One library's timing in one configuration."""

    stamp: Stamp
    machine: str
    workload: str  # the entry, the input, the levels and the settings
    columns: int
    points: float
    precision: str
    name: str
    variant: str  # the name, and how it was called
    schedule: str
    is_baseline: bool
    is_profile: bool
    is_weak: bool
    ranks: int
    cpus: int
    gpus: int
    pinned: int  # threads
    samples: list[float]
    median: float
    parts: list[Part]
    work: Work | None
    bandwidth: float | None
    peak: float | None
    scratch: float
    device_memory: float | None  # the most in use on any GPU
    factors: dict[str, float]
    useful: float  # seconds, summed over the threads or the GPUs
    instructions: float
    cycles: float

    @cached_property
    def resources(self) -> str:
        def some(count: int, thing: str) -> str:
            return f"{count} {thing}{'s' * (count != 1)}"

        if self.gpus:
            return f"{some(self.ranks, 'rank')} on " * (self.ranks > 1) + some(self.gpus, "GPU")
        threads = some(self.cpus // self.ranks, "thread")
        return f"{some(self.ranks, 'rank')} of " * (self.ranks > 1) + threads

    @property
    def case(self) -> tuple[str, str, int, str, str]:
        """What two variants must have in common to be compared."""
        return self.machine, self.workload, self.columns, self.precision, self.resources

    @property
    def title(self) -> str:
        return f"{self.machine}, {self.resources}, {self.columns:,} columns, {self.precision}"

    @cached_property
    def quartiles(self) -> tuple[float, float]:
        if len(self.samples) < 2:
            return self.median, self.median
        lower, _, upper = statistics.quantiles(self.samples, n=4, method="inclusive")
        return lower, upper


@dataclass(frozen=True)
class Difference:
    name: str
    error: float
    at: str
    equal_bits: float
    tolerance: float
    used: float | None  # None if it is shown but not judged
    passed: bool


@dataclass(frozen=True)
class Parity:
    """One run of verify."""

    stamp: Stamp
    machine: str
    name: str
    precision: str
    against: str
    input: str
    rule: str
    steps: int
    passed: bool
    failed: list[str]
    warnings: list[str]
    fields: list[Difference]
    phases: dict[str, list[Difference]]
    step_used: float  # the most of a tolerance in any step
    budget_used: float | None
    sides: tuple[int, int] | None  # of the conditions: taken, and all


@dataclass
class Records:
    """Oldest first."""

    runs: list[Run] = field(default_factory=list)
    parities: list[Parity] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def _stamp(record: _Fields) -> Stamp:
    measured = record.time("timestamp")
    if not record.has("metadata"):
        return Stamp("", measured, measured)
    git = record.object("metadata")
    changed = "+" * (git.has("gitDirty") and git.flag("gitDirty"))
    committed = git.time("gitTimestamp") if git.has("gitTimestamp") else measured
    return Stamp(git.text("gitCommit") + changed, committed, measured)


def _work(owner: _Fields) -> Work | None:
    if not owner.has("work"):
        return None
    work = owner.object("work")
    return Work(work.number("operations"), work.number("bytes"), work.optional("lane_use"))


def _part(part: _Fields) -> Part:
    keys = ("registers", "spill_bytes", "shared_bytes", "occupancy")
    resources = {key: part.number(key) for key in keys if part.has("registers")}
    texts = part.text("name"), part.text("place"), part.text("kind")
    return Part(*texts, part.number("seconds", -_LARGEST), _work(part), resources)


def _run(record: _Fields) -> Run:
    own, region = record.object("graupel"), record.object("Application").object("Global")
    settings = own.object("settings")
    workload = [own.text("entry"), Path(own.text("input")).name, f"{own.count('levels')} levels"]
    workload += [
        f"{printable(key)}={settings.number(key, -1e308, 1e308):g}" for key in settings.values
    ]
    variant = own.text("variant") + ", with transfers" * (
        own.has("device") and own.flag("transfer")
    )
    if own.has("nproma"):
        variant += f", nproma {own.count('nproma')}"
    samples = own.seconds("samples_s")
    parts = [_part(each) for each in own.objects("parts")]
    if not samples or not parts:
        raise ValueError("it holds no times")
    gpus = int(region.number("numGpus"))
    memory = [each.number("used_bytes") for each in own.objects("device_memory")] if gpus else []
    return Run(
        stamp=_stamp(record),
        machine=own.text("machine"),
        workload=", ".join(workload),
        columns=own.count("columns"),
        points=own.number("points", 1),
        precision=own.text("precision"),
        name=own.text("variant"),
        variant=variant,
        schedule=own.text("schedule"),
        is_baseline=own.text("kind") == "baseline",
        is_profile=own.flag("profile"),
        is_weak=own.flag("weak"),
        ranks=own.count("ranks"),
        cpus=region.count("numCpus"),
        gpus=gpus,
        pinned=sum(seat.number("allowed_cpus") == 1 for seat in own.objects("binding")),
        samples=samples,
        median=statistics.median(samples),
        parts=parts,
        work=_work(own),
        bandwidth=own.optional("roof_bytes_per_s", 1),
        peak=own.optional("roof_operations_per_s", 1),
        scratch=own.number("scratch_bytes"),
        device_memory=max(memory, default=None),
        factors={name: region.number(name, _SMALLEST, 1.5) for name in FACTORS},
        useful=1e-9 * region.number("gpuUsefulTime" if gpus else "usefulTime", 1),
        instructions=region.number("instructions"),
        cycles=region.number("cycles"),
    )


def _differences(owner: _Fields) -> list[Difference]:
    return [
        Difference(
            name=each.text("name"),
            error=each.error("max_error"),
            at=each.text("at"),
            equal_bits=each.number("equal_bits", 0, 1),
            tolerance=each.error("tolerance"),
            used=each.error("used") if each.flag("judged") else None,
            passed=each.flag("passed"),
        )
        for each in owner.objects("fields")
    ]


def _parity(record: _Fields) -> Parity:
    fields, sides = _differences(record), None
    if not fields:
        raise ValueError("it holds no fields")
    if record.has("branches"):
        counts = [
            each.number(key) for each in record.objects("branches") for key in ("holds", "fails")
        ]
        sides = sum(count > 0 for count in counts), len(counts)
    budgets = [
        each.error("max_change") / each.number("tolerance", 1e-30)
        for each in record.objects("budgets")
    ]
    return Parity(
        stamp=_stamp(record),
        machine=record.text("machine"),
        name=record.text("variant"),
        precision=record.text("precision"),
        against=Path(record.text("against")).name,
        input=f"{Path(record.text('input')).name}, {record.count('columns'):,} columns",
        rule=record.text("rule"),
        steps=record.count("steps"),
        passed=record.flag("passed"),
        failed=record.texts("failed"),
        warnings=record.texts("warnings"),
        fields=fields,
        phases={
            f"{each.text('name')} {each.text('place')}": _differences(each)
            for each in record.objects("phases")
        },
        step_used=max((each.error("used") for each in record.objects("growth")), default=0),
        budget_used=max(budgets, default=None),
        sides=sides,
    )


def _read(path: Path) -> Run | Parity:
    if not path.is_file():
        raise ValueError("it is not a regular file")
    try:
        record = _Fields(json.loads(path.read_bytes()), "its content")
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise ValueError("it is not complete JSON") from None
    own = record.object("graupel") if isinstance(record.values.get("graupel"), dict) else record
    kind = own.values.get("format")
    if kind not in ("graupel-record", "graupel-parity"):
        raise ValueError("it was not written by graupel-run's --records")
    if own.count("version") > VERSION:
        raise ValueError(f"it has version {own.count('version')}; this graupel reads {VERSION}")
    return _run(record) if kind == "graupel-record" else _parity(record)


def load(folder: Path) -> Records:
    records = Records()
    for path in sorted(folder.rglob("*.json")):
        try:
            record = _read(path)
        except (ValueError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            records.skipped.append(printable(f"{path.relative_to(folder)}: {reason}"))
        else:
            if isinstance(record, Run):
                records.runs.append(record)
            else:
                records.parities.append(record)
    records.runs.sort(key=lambda run: run.stamp.order)
    records.parities.sort(key=lambda parity: parity.stamp.order)
    return records


def latest(runs: Iterable[Run]) -> list[Run]:
    """The newest run of each variant in each case."""
    return [same[-1] for same in group(runs, lambda run: (run.case, run.variant)).values()]
