"""The tables of the page."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from graupel.report.factors import hierarchy
from graupel.report.history import Change
from graupel.report.markup import Content, missing, note, table, tag
from graupel.report.records import Difference, Parity, Part, Run

Row = list[Content]


def _milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.3f}"


def _percent(share: float) -> str:
    if not math.isfinite(share):
        return "not finite"
    if 0 < share < 1e-3:
        return "<0.1%"
    if 1 - 1e-3 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if share < 100 else f"{100 * share:.1e}%"


def _error(value: float) -> str:
    return "0" if value == 0 else f"{value:.2e}" if math.isfinite(value) else "not finite"


def _size(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.0f} {unit}"
        count /= 1024
    return f"{count:,.1f} GiB"


def _verdict(passed: bool, good: str = "pass", bad: str = "FAIL") -> Element:
    return tag("td", good if passed else bad, class_="text good" if passed else "text bad")


def _work_cells(run: Run, part: Part) -> Row:
    work = part.work
    if part.kind != "kernel" and not (work and work.operations + work.bytes):
        return [""] * 6
    if not work:
        return [tag("td", missing("not counted"), colspan="6", class_="wide")]
    seconds, of_roof = max(part.seconds, 1e-12), None
    if run.bandwidth and run.peak:
        of_roof = max(work.bytes / run.bandwidth, work.operations / run.peak) / seconds
    return [
        f"{work.operations / run.points:,.1f}",
        f"{work.bytes / run.points:,.1f}",
        f"{1e-9 * work.operations / seconds:,.1f}",
        f"{1e-9 * work.bytes / seconds:,.1f}",
        missing() if of_roof is None else _percent(of_roof),
        "" if work.lane_use is None else _percent(work.lane_use),
    ]


def _resource_cells(part: Part) -> Row:
    if own := part.resources:
        sizes = [_size(own["spill_bytes"]), _size(own["shared_bytes"])]
        return [f"{own['registers']:.0f}", *sizes, _percent(own["occupancy"])]
    return [tag("td", missing() if part.kind == "kernel" else "", colspan="4", class_="wide")]


def kernels(runs: list[Run]) -> Element:
    """Of runs on one machine. Kernels that take under 1% of a call share a row."""
    on_gpu = any(run.gpus for run in runs)
    heading = [
        "part",
        "source",
        "ms",
        "share",
        "flop/point",
        "B/point",
        "Gflop/s",
        "GB/s",
        "of roof",
    ]
    heading += (
        ["warp use", "registers", "spilled", "shared", "occupancy"] if on_gpu else ["lane use"]
    )
    rows: list[Row] = []
    for run in runs:
        facts = [
            f"{run.points / run.median * 1e-6:,.1f} Mpoints/s",
            f"{_size(run.scratch)} of scratch",
        ]
        if run.device_memory is not None:
            facts.append(f"{_size(run.device_memory)} in use on the GPU")
        title = f"{run.variant}, {run.precision}, {run.columns:,} columns, {run.resources}"
        rows.append([tag("span", title, tag("small", ": " + ", ".join(facts)))])
        total = max(sum(part.seconds for part in run.parts), 1e-12)
        small = [p for p in run.parts if p.kind == "kernel" and p.seconds < 0.01 * total]
        small = small if len(small) > 1 else []
        for part in run.parts:
            if small and part is small[-1]:
                seconds = sum(each.seconds for each in small)
                times = [_milliseconds(seconds), _percent(seconds / total)]
                rows.append([f"{len(small)} small kernels", "", *times, *[""] * (len(heading) - 4)])
            elif part not in small and (part.seconds != 0 or part.kind == "kernel"):
                times = [_milliseconds(part.seconds), _percent(part.seconds / total)]
                row = [part.name, part.place, *times, *_work_cells(run, part)]
                rows.append(row + (_resource_cells(part) if on_gpu else []))
    return table(heading, rows, texts=2)


def _difference_rows(title: str, fields: list[Difference]) -> Iterator[Row]:
    yield [title]
    for each in fields:
        figures: Row = [each.name, each.at, _error(each.error), _percent(each.equal_bits)]
        if each.used is None:
            yield [*figures, "", "", missing("not judged")]
        else:
            yield [*figures, _error(each.tolerance), _percent(each.used), _verdict(each.passed)]


def parity_details(parity: Parity) -> Element:
    rows = list(_difference_rows(f"After step {parity.steps}", parity.fields))
    for phase, fields in parity.phases.items():
        rows += _difference_rows(f"Phase {phase}, on identical input", fields)
    heading = ["field", "largest error at", "largest error", "equal bits", "tolerance", "used", ""]
    title = f"{parity.name}, {parity.precision}, on {parity.machine}, against {parity.against}"
    words = note(f"Tolerance: {parity.rule}. Input: {parity.input}.")
    return tag("details", tag("summary", title), words, table(heading, rows, texts=2))


def parity(parities: list[Parity]) -> Element:
    rows: list[Row] = []
    for each in parities:
        used = [field.used or 0 for fields in each.phases.values() for field in fields]
        remarks = [f"Out of tolerance: {', '.join(each.failed)}."] * bool(each.failed)
        remarks += [f"Warning: {warning}." for warning in each.warnings]
        rows.append(
            [
                *(each.machine, f"{each.name}, {each.precision}", each.against, each.stamp.label),
                _verdict(each.passed, good="pass, with gaps" if each.warnings else "pass"),
                str(each.steps),
                _percent(each.step_used),
                _percent(max(used)) if used else missing("not run"),
                "" if each.budget_used is None else _percent(each.budget_used),
                _percent(min(field.equal_bits for field in each.fields)),
                "{} of {}".format(*each.sides) if each.sides else missing("not counted"),
            ]
        )
        rows += [[tag("small", remark)] for remark in remarks]
    heading = ["machine", "variant", "against", "commit", "verdict", "steps", "tolerance used"]
    heading += ["in a phase", "by a budget", "equal bits, at least", "branch sides taken"]
    return table(heading, rows, texts=5)


def scaling(runs: list[Run]) -> Element:
    """The first run, which has the fewest resources, is the reference."""

    def cell(value: float | None) -> Element:
        if value is None:
            return tag("td", missing("absent"))
        return tag(
            "td",
            f"{value:.2f}",
            class_="good" if value >= 0.8 else "fair" if value >= 0.6 else "bad",
        )

    first = runs[0]
    speeds = [(run.points / run.median) / (first.points / first.median) for run in runs]
    rows: list[Row] = [
        ["Commit", *(run.stamp.label for run in runs)],
        ["Columns", *(f"{run.columns:,}" for run in runs)],
        ["Time (ms)", *(_milliseconds(run.median) for run in runs)],
        ["Speed-up", *(f"{speed:.2f}" for speed in speeds)],
    ]
    has_ranks = any(run.ranks > 1 for run in runs)
    has_threads = any(run.cpus > run.ranks for run in runs)
    for factors in zip(*(hierarchy(run, first) for run in runs)):
        name, depth = factors[0].name, factors[0].depth
        if (has_ranks or "MPI" not in name) and (has_threads or "OpenMP" not in name):
            title = tag("td", name, class_=f"text depth{depth}")
            rows.append([title, *(cell(each.value) for each in factors)])
    if first.gpus:
        rows.append(["In use on a GPU", *(_size(run.device_memory or 0) for run in runs)])
    return table(["", *(run.resources for run in runs)], rows)


def slowdowns(changes: list[Change]) -> Element:
    rows: list[Row] = [
        [
            f"{each.after.variant} on {each.after.title}",
            f"{each.before.stamp.label} to {each.after.stamp.label}",
            *(each.phase(), each.factor()),
            tag("td", f"{each.ratio - 1:+.1%}", class_="bad"),
            f"{each.noise:.1%}",
        ]
        for each in changes
    ]
    return table(["result", "commits", "phase", "factor", "time", "noise"], rows, texts=4)


def results(runs: list[Run]) -> Element:
    rows: list[Row] = [
        [
            *(
                run.machine,
                run.workload,
                run.variant,
                run.precision,
                run.resources,
                run.stamp.label,
            ),
            f"{run.columns:,}",
            _milliseconds(run.median),
            " to ".join(map(_milliseconds, run.quartiles)),
            str(len(run.samples)),
            "" if run.gpus else f"{run.pinned} of {run.cpus}",
        ]
        for run in runs
    ]
    heading = ["machine", "workload", "variant", "type", "on", "commit", "columns", "median ms"]
    return table([*heading, "quartiles", "calls", "threads pinned"], rows, texts=6)
