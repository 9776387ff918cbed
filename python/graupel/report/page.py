"""Chooses what each section of the page shows. The page has no script, and fetches nothing."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

from graupel.report import plots, tables
from graupel.report.history import Change, revision, summarise
from graupel.report.markup import figure, note, tag
from graupel.report.records import Records, Run, group, latest

# Figures take nearly all the time, so a large folder gets those of its newest results.
_MOST_FIGURES, _MOST_SIZES = 6, 3
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 1240px; margin: 0 auto; padding: 8px 24px 48px; overflow-wrap: anywhere; }
h2 { margin: 32px 0 4px; border-bottom: 1px solid #ccc; }
h3 { font-size: 15px; margin: 20px 0 4px; }
nav a { margin-right: 16px; color: #005a8c; display: inline-block; }
.note, small, figcaption { color: #555; font-weight: normal; }
.note { margin: 6px 0; }
strong { color: #1c1c1c; }
.missing { color: #666; font-style: italic; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(540px, 100%), 1fr));
          gap: 4px 32px; }
figure { margin: 12px 0; }
figcaption { font-size: 14px; }
img { width: 100%; max-width: 740px; }
.scroll { overflow-x: auto; margin: 8px 0; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums;
        overflow-wrap: normal; }
td, th { padding: 3px 9px; text-align: right; border-bottom: 1px solid #e4e4e4; }
td { white-space: nowrap; }
thead th { border-bottom: 2px solid #888; vertical-align: bottom; }
.text { text-align: left; white-space: normal; }
.wide { text-align: center; }
.group { background: #f3f3f3; }
.depth1 { padding-left: 24px; } .depth2 { padding-left: 40px; } .depth3 { padding-left: 56px; }
.good { background: #dcefe0; } .fair { background: #fcefc7; } .bad { background: #f8d5cf; }
summary { cursor: pointer; }
"""


def _newest_first(runs: list[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups = group(runs, key).values()
    return sorted(groups, key=lambda same: max(run.stamp.order for run in same), reverse=True)


def _at_most(
    runs: list[Run], key: Callable[[Run], Hashable], size: Callable[[Run], tuple[int, ...]]
) -> list[Run]:
    """Of the runs with the same key, those of the largest size."""
    kept = []
    for same in group(runs, key).values():
        largest = max(map(size, same))
        kept += [run for run in same if size(run) == largest]
    return kept


def _fullest(runs: list[Run]) -> list[Run]:
    """On all of the machine that was used. The others belong to the scaling tables."""
    usual = [run for run in runs if not run.is_weak]
    measured = {(run.machine, run.workload) for run in usual}
    usual += [run for run in runs if (run.machine, run.workload) not in measured]
    return _at_most(
        usual, lambda run: (run.machine, run.workload), lambda run: (run.cpus, -run.ranks)
    )


def _largest(runs: list[Run]) -> list[Run]:
    """Each variant once, at its largest size."""

    def key(run: Run) -> Hashable:
        return run.machine, run.workload, run.variant, run.precision

    return _at_most(runs, key, lambda run: (run.columns, run.cpus, -run.ranks))


def _panels(groups: list[list[Run]], draw: Callable[[list[Run]], Element]) -> Iterator[Element]:
    yield tag("div", *map(draw, groups[:_MOST_FIGURES]), class_="panels")
    if len(groups) > _MOST_FIGURES:
        yield note(
            f"{len(groups) - _MOST_FIGURES} figures of older results are left out. "
            "A report on a subfolder shows them."
        )


def _variants(current: list[Run]) -> Iterator[Element]:
    def draw(runs: list[Run]) -> Element:
        sizes = sorted({run.columns for run in runs})[-_MOST_SIZES:]
        everything = {run.variant: not run.is_baseline for run in runs}
        names = sorted(everything, key=lambda name: (everything[name], name))[: plots.MOST_BARS]
        shown = [run for run in runs if run.columns in sizes and run.variant in names]
        caption = runs[0].workload
        if len(shown) < len(runs):
            caption += f". {len(runs) - len(shown)} more results are only in the table below."
        title = f"{runs[0].machine}, {runs[0].resources}"
        return figure(plots.variants(shown or runs[:1], names), title, caption)

    yield note(
        "The newest median of each; shorter is faster. Each panel has a scale of its own. "
        "A black line spans the quartiles, and a grey bar is a baseline."
    )
    yield from _panels(
        _newest_first(_fullest(current), lambda run: (run.machine, run.workload)), draw
    )
    yield tag("details", tag("summary", f"All {len(current)} results"), tables.results(current))


def _roofline(current: list[Run]) -> Iterator[Element]:
    def draw(runs: list[Run]) -> Element:
        newest = max(runs, key=lambda run: run.stamp.order)
        caption = newest.workload
        if len(runs) > plots.MOST_LINES:
            caption += (
                f". {len(runs) - plots.MOST_LINES} more variants are only in the kernel table."
            )
        shown = runs[: plots.MOST_LINES]
        # A variant keeps its colour from figure to figure, while there are enough colours.
        names = sorted({run.variant for run in placed})
        names = names if len(names) <= plots.MOST_LINES else [run.variant for run in shown]
        svg = plots.roofline(shown, newest.bandwidth or 0, newest.peak, names)
        return figure(svg, f"{newest.machine}, {newest.resources}, {newest.precision}", caption)

    chosen = _largest(_fullest(current))
    placed = [run for run in chosen if run.bandwidth and plots.place(run.work, run.median)]
    if placed:
        yield note(
            "Operations and bytes are counted from the IR on the timed data; the roofs are "
            "the best measured on the machine. A dot is a whole call, and a ring one of its larger "
            "kernels. Data that fits in a cache can lie above the slope."
        )
        machines = _newest_first(placed, lambda run: (run.machine, run.workload))
        panels = [same for runs in machines for same in group(runs, lambda r: r.precision).values()]
        yield from _panels(panels, draw)
    for machine, runs in group(chosen, lambda run: run.machine).items():
        if absent := [f"{run.name} ({run.precision})" for run in runs if not run.work]:
            names = ", ".join(dict.fromkeys(absent))
            yield note(f"Not placed on {machine}, for want of a profiling build: {names}.")


def _kernels(current: list[Run]) -> Iterator[Element]:
    yield note("Where a call's time goes, for each variant at its largest size.")
    for runs in _newest_first(_largest(current), lambda run: (run.machine, run.workload)):
        yield tag("h3", runs[0].machine, tag("small", f": {runs[0].workload}"))
        if profiles := [run for run in runs if run.is_profile]:
            yield tables.kernels(profiles)
        if others := [run for run in runs if not run.is_profile]:
            title = tag("summary", f"{len(others)} without a profiling build, which have no counts")
            yield tag("details", title, tables.kernels(others))


def _parity(records: Records, current: list[Run]) -> Iterator[Element]:
    checks = group(
        records.parities, lambda p: (p.machine, p.name, p.precision, p.against, p.input, p.steps)
    )
    newest = sorted((same[-1] for same in checks.values()), key=lambda each: each.passed)
    if newest:
        yield tables.parity(newest)
        yield from map(tables.parity_details, newest)
    checked = {(p.machine, p.name, p.precision, p.stamp.commit) for p in records.parities}
    for machine, runs in group(current, lambda run: run.machine).items():
        unchecked = {
            f"{run.name} ({run.precision})"
            for run in runs
            if not run.is_baseline
            and (machine, run.name, run.precision, run.stamp.commit) not in checked
        }
        if unchecked:
            names = ", ".join(sorted(unchecked))
            yield note(f"Timed on {machine}, but with no record of verify at that commit: {names}.")


def _scaling(runs: list[Run]) -> Iterator[Element]:
    def experiment(run: Run) -> Hashable:
        size = run.columns / run.cpus if run.is_weak else run.columns
        return (
            run.machine,
            run.workload,
            run.variant,
            run.precision,
            run.is_weak,
            size,
            run.gpus > 0,
        )

    panels = []
    for same in _newest_first(runs, experiment):
        # The newest commit that was run on several resources, or else the newest run on each.
        alike = [latest(runs) for runs in group(same, lambda run: run.stamp.commit).values()]
        chosen = next((runs for runs in reversed(alike) if len(runs) > 1), latest(same))
        ranked = sorted(chosen, key=lambda run: (run.cpus, run.ranks))
        if len(ranked) > 1:
            first = ranked[0]
            kind = "Weak" if first.is_weak else "Strong"
            title = f"{kind} scaling of {first.variant}, {first.precision}"
            heading = tag(
                "h3", f"{title}, on {first.machine}", tag("br"), tag("small", first.workload)
            )
            panels.append(tag("div", heading, tables.scaling(ranked)))
    if not panels:
        yield note("Nothing was measured on more than one number of threads or ranks.")
        return
    yield note(
        "Each factor is the product of those indented below it. Computation scaling compares the "
        "useful time for each column with that of the first run. Its own factors need the "
        "processor's counters, and are absent without them."
    )
    yield tag("div", *panels, class_="panels")


def _history(runs: list[Run], changes: list[Change]) -> Iterator[Element]:
    def draw(same: list[Run]) -> Element:
        caption = same[0].workload
        if len({revision(run) for run in same}) > plots.MOST_COMMITS:
            caption += f". The last {plots.MOST_COMMITS} commits."
        if len({run.variant for run in same}) > plots.MOST_LINES:
            caption += f". The {plots.MOST_LINES} variants that were measured last."
        return figure(plots.history(same), same[0].title, caption)

    yield tag("p", summarise(changes))
    if slower := [each for each in changes if each.is_slowdown]:
        yield tables.slowdowns(slower)
    cases = [
        same
        for same in _newest_first(runs, lambda run: run.case)
        if len({(run.variant, revision(run)) for run in same}) > len({run.variant for run in same})
    ]
    if cases:
        yield note("A band spans the quartiles. A line breaks where a commit was not measured.")
        yield from _panels(cases, draw)


def _with_best_roofs(runs: list[Run]) -> list[Run]:
    """Other work on a machine can lower a measured roof, but nothing can raise it."""
    raised = []
    for same in group(runs, lambda run: (run.machine, run.resources)).values():
        bandwidth = max(run.bandwidth or 0 for run in same) or None
        for alike in group(same, lambda run: run.precision).values():
            peak = max(run.peak or 0 for run in alike) or None
            raised += [replace(run, bandwidth=bandwidth, peak=peak) for run in alike]
    return raised


def render(records: Records, changes: list[Change]) -> str:
    current = _with_best_roofs(latest(records.runs))
    current.sort(key=lambda run: (run.machine, run.workload, run.precision != "f64", run.variant))
    sections = {
        "Variants": _variants(current),
        "Roofline": _roofline(current),
        "Kernels": _kernels(current),
        "Parity": _parity(records, current),
        "Scaling": _scaling(records.runs),
        "History": _history(records.runs, changes),
    }
    stamps = [each.stamp for each in records.runs] + [each.stamp for each in records.parities]
    newest = max(stamps, key=lambda stamp: stamp.order)
    body = tag(
        "body",
        tag("h1", "graupel report"),
        note(
            f"{len(records.runs)} timings and {len(records.parities)} checks, "
            f"up to {newest.label}{f' ({newest.measured:%Y-%m-%d})' * bool(newest.commit)}."
        ),
        tag("nav", *(tag("a", title, href=f"#{title.lower()}") for title in sections)),
    )
    if records.skipped:
        title = tag("summary", f"{len(records.skipped)} files were skipped", class_="fair")
        body.append(
            tag("details", title, tag("ul", *(tag("li", each) for each in records.skipped)))
        )
    for name, content in sections.items():
        parts = list(content) if current or name == "Parity" else []
        empty = [] if parts else [note("There are no records for this.")]
        body.append(tag("section", tag("h2", name), *parts, *empty, id=name.lower()))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "graupel report"),
        tag("style", _STYLE),
    )
    page = tag("html", head, body, lang="en")
    return f"<!DOCTYPE html>\n{tostring(page, 'unicode', method='html')}\n"
