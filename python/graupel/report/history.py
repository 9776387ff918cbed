"""Follows each variant from commit to commit, and finds what has become slower."""

import math
import statistics
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise

from graupel.report.factors import hierarchy
from graupel.report.records import Run, group

LEAST_NOISE = 0.02
_FEWEST_CALLS, _FEWEST_CHANGES, _RECENT_RUNS = 3, 3, 30


def revision(run: Run) -> Hashable:
    """A run without a commit stands for itself."""
    return run.stamp.commit or run.stamp.measured


def typical(runs: Iterable[Run]) -> Run:
    """The run with the median time."""
    ranked = sorted(runs, key=lambda run: run.median)
    return ranked[(len(ranked) - 1) // 2]


@dataclass(frozen=True)
class Change:
    before: Run
    after: Run
    noise: float | None  # as a share of the time; None if there is too little to tell

    @property
    def ratio(self) -> float:
        return self.after.median / self.before.median

    @property
    def is_slowdown(self) -> bool:
        return self.noise is not None and self.ratio > 1 + self.noise

    def phase(self) -> str:
        """The part of a call that has grown most."""
        old = {part.name: part.seconds for part in self.before.parts}
        part = max(self.after.parts, key=lambda part: part.seconds - old.get(part.name, 0))
        start = f"{1e3 * old[part.name]:.4g} ms" if part.name in old else "not there before"
        return f"{part.name} {part.place}".strip() + f" ({start}, now {1e3 * part.seconds:.4g} ms)"

    def factor(self) -> str:
        """The factor that has fallen most, and any that has fallen at least half as far."""
        old = {each.name: each.value for each in hierarchy(self.before, self.before)}
        moves = sorted(
            (each.value / start, f"{each.name} ({start:.2f}, now {each.value:.2f})")
            for each in hierarchy(self.after, self.before)
            if each.is_leaf and each.value is not None and (start := old.get(each.name))
        )
        others = [text for ratio, text in moves[1:] if ratio <= math.sqrt(moves[0][0]) < 1]
        return ", and ".join([moves[0][1], *others])

    def counts(self) -> str:
        """What has moved among the counts of two profiling builds."""
        was, now = self.before.work, self.after.work
        if not was or not now:
            return ""
        counts = {
            "operations": (was.operations, now.operations),
            "bytes": (was.bytes, now.bytes),
            "lane use": (was.lane_use, now.lane_use),
        }
        return ", ".join(
            f"{name} {new / old - 1:+.0%}"
            for name, (old, new) in counts.items()
            if old and new and abs(new / old - 1) > LEAST_NOISE
        )

    def __str__(self) -> str:
        before, after = self.before, self.after
        return (
            f"{after.variant} on {after.title} ({after.workload})\n"
            f"  time:   {1e3 * before.median:.4g} ms at {before.stamp.label}, "
            f"{1e3 * after.median:.4g} ms at {after.stamp.label}: {self.ratio - 1:+.1%}, "
            f"where the noise is {self.noise:.1%}\n"
            f"  phase:  {self.phase()}\n"
            f"  factor: {self.factor()}"
            + f"\n  counts: {self.counts()}" * bool(self.counts())
            + "\n  The schedule has changed." * (before.schedule != after.schedule)
        )


def _deviation(run: Run) -> float:
    """Of one call, as a share. A normal distribution's quartiles lie 1.349 deviations apart."""
    return (run.quartiles[1] - run.quartiles[0]) / run.median / 1.349


def _noise(before: Run, after: Run, earlier: list[Run], least: float) -> float | None:
    pair = before, after
    changes = [abs(math.log(b.median / a.median)) for a, b in pairwise(earlier[-_RECENT_RUNS:])]
    if len(changes) >= _FEWEST_CHANGES:
        # A median, so that the few real changes among them do not count as noise.
        between = 1.4826 * statistics.median(changes)
        errors = [1.253 * _deviation(run) / math.sqrt(len(run.samples)) for run in pair]
        return max(least, math.expm1(3 * between), 3 * math.hypot(*errors))
    # Until the history shows how far whole runs differ, they are taken to differ as calls do.
    if min(len(run.samples) for run in pair) >= _FEWEST_CALLS:
        return max(least, 2 * math.hypot(*map(_deviation, pair)))
    return None


def compare(runs: list[Run], against: str = "", least: float = LEAST_NOISE) -> list[Change]:
    """Compares what each machine has measured at its newest commit with the commit before, or with
    the one that starts as `against` does."""
    newest = {run.machine: run.stamp.commit for run in runs}
    changes = []
    for series in group(runs, lambda run: (run.case, run.variant)).values():
        if series[-1].stamp.commit != newest[series[-1].machine]:
            continue
        last = revision(series[-1])
        earlier = [run for run in series if revision(run) != last]
        candidates = [run for run in earlier if run.stamp.commit.startswith(against)]
        if candidates:
            before = typical(run for run in earlier if revision(run) == revision(candidates[-1]))
            after = typical(run for run in series if revision(run) == last)
            changes.append(Change(before, after, _noise(before, after, earlier, least)))
    return changes


def summarise(changes: list[Change]) -> str:
    if not changes:
        return "Nothing was compared: no result of the newest commit has an earlier one."
    noises = [each.noise for each in changes if each.noise is not None]
    slower = sum(each.is_slowdown for each in changes)
    text = f"{slower} of {len(noises)} results are slower than before by more than their noise"
    text += f", which reaches {max(noises):.1%}." if noises else "."
    if len(noises) < len(changes):
        text += f" {len(changes) - len(noises)} more have too few calls to tell the noise."
    return text
