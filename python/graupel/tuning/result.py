"""What a search found."""

import csv
import io
from typing import TYPE_CHECKING

from graupel import _steps, _tools
from graupel._tools import PathLike
from graupel.errors import Error
from graupel.library import Library, load
from graupel.tuning.study import Study, Trial

if TYPE_CHECKING:
    import pandas


class Result:
    """The winner of a search, and all its trials."""

    def __init__(self, study: Study) -> None:
        if study.winner is None:
            raise Error(f"the finalists in {study.folder} have not been timed; run the step 'time'")
        self._study = study
        self.trials: tuple[Trial, ...] = tuple(study.trials)
        self.best: Trial = study.trials[study.winner]

    @property
    def schedule(self) -> str:
        """The winner's schedule file, with a comment on how it was measured."""
        conditions, problem = self._study.conditions, self._study.problem
        host = f"{conditions['threads']} threads of {conditions['processor']}"
        machine = conditions.get("device", host)
        comment = f"Tuned for {problem.target} on {machine}. {' '.join(conditions['options'])}"
        return _steps.schedule_file(
            self._winning_steps(), [comment.rstrip()], self.best.schedule_version
        )

    def _winning_steps(self) -> _steps.Steps:
        count = len(self._study.prefix()) + len(_steps.parse(self.best.asked))
        steps = _steps.parse(self.best.schedule)
        return steps[len(steps) - count :]

    @property
    def changes(self) -> dict[str, float]:
        """If the winner drops guards or has parts in f32: the largest change of each output."""
        return dict(self.best.changes)

    @property
    def speedups(self) -> dict[str, float]:
        """The winner's speed over that of each named schedule, in the final."""
        return {
            trial.change: trial.final_seconds / self.best.final_seconds
            for trial in self.trials
            if trial.parent is None and trial.final_seconds and self.best.final_seconds
        }

    def save_schedule(self, path: PathLike) -> None:
        """Writes the file for `graupel-opt --schedule` and `Program.finish`."""
        _tools.write(path, self.schedule)

    def library(self) -> Library:
        """The very library that was verified and timed."""
        return load(self._study.library(self.best))

    def rows(self) -> list[dict[str, object]]:
        """One row for each trial."""
        return [
            {
                "trial": trial.number,
                "parent": trial.parent,
                "change": trial.change,
                "status": trial.status,
                "seconds": trial.seconds,
                "relative": trial.relative,
                "final_seconds": trial.final_seconds,
                "winner": trial is self.best,
                "dropped_guards": " ".join(trial.dropped),
                "output_changes": " ".join(f"{k}={v:g}" for k, v in trial.changes.items()),
                "detail": trial.detail,
                "schedule": trial.schedule or trial.asked,
            }
            | ({"in_f32": " ".join(trial.in_f32)} if self._study.problem.allow_f32 else {})
            for trial in self.trials
        ]

    def to_dataframe(self) -> "pandas.DataFrame":
        """The trials as a table, indexed by their numbers."""
        import pandas

        return pandas.DataFrame(self.rows()).set_index("trial")

    def to_csv(self, path: PathLike) -> None:
        """Writes the same table."""
        rows, text = self.rows(), io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        _tools.write(path, text.getvalue())

    def __str__(self) -> str:
        lineage = [self.best]
        while (parent := lineage[0].parent) is not None:
            lineage.insert(0, self.trials[parent])
        timed = sum(trial.status == "ok" for trial in self.trials)
        lines = [
            f"{len(self.trials)} trials, of which {timed} were verified and timed.",
            f"Best: trial {self.best.number} ({', '.join(each.change for each in lineage)}), "
            f"{1e3 * (self.best.final_seconds or 0):.3f} ms a call.",
            *(f"  {ratio:.2f}x the speed of {name}" for name, ratio in self.speedups.items()),
        ]
        if self.best.changes_results:
            drops = f"It drops {' and '.join(self.best.dropped)}. " * bool(self.best.dropped)
            rounds = f"It computes {', '.join(self.best.in_f32)} in f32. " * bool(self.best.in_f32)
            lines.append(f"{drops}{rounds}The largest changes:")
            lines += [f"  {name:10} {change:g}" for name, change in self.changes.items()]
        return "\n".join(lines)

    __repr__ = __str__
