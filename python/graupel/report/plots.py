"""The figures, as SVG. Margins are fixed, since fitting them would double the time."""

import io
import itertools
import warnings
from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, ParamSpec

from graupel.errors import Error
from graupel.report.history import revision, typical
from graupel.report.records import Run, Work, group

try:
    import matplotlib
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
except ImportError:
    raise Error("the page needs matplotlib; install it, or graupel[report]") from None

MOST_BARS, MOST_LINES, MOST_COMMITS = 16, 8, 60

# Okabe and Ito's, which most people with a colour deficiency can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_GREY, _WIDTH = "#777777", 7.4
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "graupel",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 10,
    "axes.titley": 1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_Arguments = ParamSpec("_Arguments")


def _as_svg(draw: Callable[_Arguments, Any]) -> Callable[_Arguments, bytes]:
    @wraps(draw)
    def render(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> bytes:
        file = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has fonts
            draw(*arguments, **options).savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()

    return render


def _short(name: str, most: int = 20) -> str:
    return name if len(name) <= most else f"{name[: most - 10]}…{name[-9:]}"


def _bars(axes: Any, corner: tuple[float, int], names: Sequence[str], runs: list[Run]) -> None:
    """One panel, 1 wide and a row high for each name."""
    left, top = corner
    found = {run.variant: run for run in runs}
    newest = max(runs, key=lambda run: run.stamp.order).stamp.commit if runs else ""
    scale = 0.75 / max((run.quartiles[1] for run in runs), default=1)
    bars, colours, lines = [], [], [[(left, top - 0.5), (left, top + len(names) - 0.5)]]
    for row, name in enumerate(names, top):
        run = found.get(name)
        if not run:
            axes.text(left + 0.02, row, "not measured", va="center", color=_GREY, style="italic")
            continue
        lower, end, upper = (left + scale * each for each in sorted((*run.quartiles, run.median)))
        is_old = run.stamp.commit != newest
        bars.append([(left, row - 0.35), (end, row - 0.35), (end, row + 0.35), (left, row + 0.35)])
        colours.append((_GREY if run.is_baseline else _COLOURS[0]) + ("66" if is_old else "ff"))
        lines.append([(lower, row), (upper, row)])
        label = f"{1e3 * run.median:,.0f}" if run.median >= 0.1 else f"{1e3 * run.median:#.3g}"
        axes.text(upper + 0.02, row, label + " (older)" * is_old, va="center")
    axes.add_collection(PolyCollection(bars, facecolors=colours), autolim=False)
    axes.add_collection(LineCollection(lines, colors="black", linewidths=1), autolim=False)


@_as_svg
def variants(runs: list[Run], names: Sequence[str]) -> Any:
    """A row of panels for each size, largest first, with f64 on the left and f32 on the right.
    They share one Axes, since making one costs more than all that is drawn in it."""
    sizes = sorted({run.columns for run in runs}, reverse=True)
    rows = len(names) + 2
    figure = Figure(figsize=(_WIDTH, 0.24 * rows * len(sizes)))
    margin = (0.15 + 0.075 * max(len(_short(name)) for name in names)) / _WIDTH
    axes = figure.add_axes((margin, 0, 1 - margin, 1), xlim=(-0.01, 2))
    axes.set_ylim(rows * len(sizes) - 2, -2)
    axes.set_axis_off()
    for top, size in zip(itertools.count(0, rows), sizes):
        for left, precision in enumerate(("f64", "f32")):
            axes.text(left, top - 0.8, f"{precision}, {size:,} columns: ms for a call")
            own = [run for run in runs if (run.columns, run.precision) == (size, precision)]
            _bars(axes, (left, top), names, own)
        for row, name in enumerate(names, top):
            axes.text(-0.02, row, _short(name), ha="right", va="center")
    return figure


def place(work: Work | None, seconds: float) -> tuple[float, float] | None:
    """Operations for each byte, and billions of them in a second."""
    if work and work.operations >= 1 and work.bytes >= 1 and seconds > 1e-12:
        return work.operations / work.bytes, 1e-9 * work.operations / seconds
    return None


def _legend(figure: Any, handles: list[Any], labels: list[str]) -> None:
    figure.legend(handles, map(_short, labels), loc="upper left", bbox_to_anchor=(0.72, 0.98))


@_as_svg
def roofline(runs: list[Run], bandwidth: float, peak: float | None, names: list[str]) -> Any:
    """Each run must have a place. Its variant's place in `names` gives its colour."""
    figure = Figure(figsize=(_WIDTH, 3.4))
    axes = figure.subplots(gridspec_kw={"left": 0.11, "right": 0.71, "top": 0.96, "bottom": 0.15})
    handles, points = [], []
    for run in runs:
        colour = _COLOURS[names.index(run.variant)]
        kernels = [place(p.work, p.seconds) for p in run.parts if p.seconds > 0.05 * run.median]
        own = [each for each in (place(run.work, run.median), *kernels) if each]
        handles += axes.plot(*own[0], "o", color=colour, markersize=8)
        for point in own[1:] if len(own) > 2 else ():
            axes.plot(*point, "o", color=colour, markersize=5, fillstyle="none")
        points += own
    intensities, rates = zip(*points)
    ridge = peak / bandwidth if peak else 4 * max(intensities)
    low, high = min(*intensities, ridge) / 4, 4 * max(*intensities, ridge)
    roof = [1e-9 * bandwidth * each for each in (low, ridge, ridge)]
    axes.plot([low, ridge, high if peak else ridge], roof, color="black")
    limits = f"{peak * 1e-9:,.0f} Gflop/s" if peak else "peak not measured"
    axes.text(
        0.02,
        0.97,
        f"Roofs: {bandwidth * 1e-9:,.0f} GB/s, {limits}",
        va="top",
        transform=axes.transAxes,
    )
    axes.set(xscale="log", yscale="log", xlabel="operations for each byte", ylabel="Gflop/s")
    axes.set(xlim=(low, high), ylim=(min(*rates, roof[0]) / 2, 3 * max(*rates, roof[1])))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid(color="#e4e4e4")
    _legend(figure, handles, [run.variant for run in runs])
    return figure


@_as_svg
def history(runs: list[Run]) -> Any:
    """Time and parallel efficiency in one case. A line breaks where a commit was not measured."""
    commits: dict[Hashable, list[Run]] = dict(list(group(runs, revision).items())[-MOST_COMMITS:])
    names = list(dict.fromkeys(run.variant for run in reversed(runs)))[:MOST_LINES][::-1]
    figure = Figure(figsize=(_WIDTH, 3.6))
    margins = {"left": 0.11, "right": 0.71, "top": 0.96, "bottom": 0.22}
    times, shares = figure.subplots(2, gridspec_kw=margins | {"height_ratios": (2, 1)})
    handles, places, gap = [], range(len(commits)), float("nan")
    for name, colour in zip(names, _COLOURS):
        chosen = [[run for run in same if run.variant == name] for same in commits.values()]
        line = [typical(same) if same else None for same in chosen]
        style = {"color": colour, "marker": "o", "markersize": 3}
        handles += times.plot(places, [1e3 * r.median if r else gap for r in line], **style)
        band = [[1e3 * r.quartiles[side] if r else gap for r in line] for side in (0, 1)]
        times.fill_between(places, *band, color=colour, alpha=0.2, linewidth=0)
        shares.plot(places, [r.factors["parallelEfficiency"] if r else gap for r in line], **style)
    labels = [_short(same[0].stamp.label.split(" ")[-1], 12) for same in commits.values()]
    shown = places[::-1][:: len(labels) // 8 + 1]
    span = (-0.5, len(labels) - 0.5)
    times.set(xlim=span, ylim=(0, 1.08 * times.get_ylim()[1]), xticks=[], ylabel="ms for a call")
    times.yaxis.set_major_locator(MaxNLocator(4))
    shares.set(xlim=span, ylim=(0, 1.1), yticks=(0, 0.5, 1), ylabel="parallel eff.")
    shares.set_xticks(shown, [labels[each] for each in shown], rotation=40, ha="right")
    _legend(figure, handles, names)
    return figure
