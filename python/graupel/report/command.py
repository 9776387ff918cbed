"""What `graupel report` does."""

import sys
from pathlib import Path

from graupel import _tools
from graupel.errors import Error
from graupel.report import history
from graupel.report.records import load


def report(folder: Path, output: Path | None, check: bool, against: str, least: float) -> int:
    """A check writes no page unless it is given an `output`. Returns the exit status."""
    if not folder.is_dir():
        raise Error(f"{folder} is not a folder; give the one that graupel-run's --records filled")
    if output and output.suffix == ".json":
        raise Error(f"the page cannot be named {output}, which would be taken for a record")
    records = load(folder)
    for reason in records.skipped:
        print(f"graupel: warning: skipped {reason}", file=sys.stderr)
    if not records.runs and (check or not records.parities):
        raise Error(f"{folder} holds no timings; add some with graupel-run bench --records")
    changes = history.compare(records.runs, against, least)
    if against and not changes:
        raise Error(f"no result of the newest commit has an earlier one at '{against}'")

    if output or not check:
        from graupel.report.page import render

        output = output or folder / "report.html"
        _tools.write(output, render(records, changes))
        print(f"Wrote {output}")
    if not check:
        return 0
    slower = [each for each in changes if each.is_slowdown]
    for each in slower:
        print(f"Slower: {each}\n")
    print(history.summarise(changes))
    return 1 if slower else 0
