"""The search space: the named schedules, and what one change makes of a schedule.

It follows from the schedules' text and the pass definitions, so a new pass or option joins it as
soon as a named schedule uses it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graupel import _compiler, _steps
from graupel._passes import OPTIONS
from graupel._steps import Step, Steps
from graupel.tuning.study import Problem, Study, Trial

FLIP = Step("sdf-flip")
_BOLD = (" off", " in f32")  # The changes that the user has had to allow.


@dataclass(frozen=True)
class Proposal:
    parent: int | None
    change: str
    steps: Steps


def _guard(name: str, mode: str) -> Step:
    return Step("sdf-guard", (("name", name), ("mode", mode)))


def _narrow(parts: Sequence[str]) -> Steps:
    return (Step("sdf-narrow", (("where", "+".join(sorted(parts))),)),) if parts else ()


def parts_in_f32(steps: Steps) -> list[str]:
    wheres = [step.get("where") or "" for step in steps if step.name == "sdf-narrow"]
    return [part for where in wheres for part in where.split("+")]


def _choices_of_f32(now: list[str], allowed: list[str]) -> Iterator[tuple[list[str], str]]:
    """All at once comes first, since a single part may gain too little to show."""
    if len(allowed) > 1 and not now:
        yield allowed, "all allowed in f32"
    for part in allowed:
        if part in now:
            yield [each for each in now if each != part], f"{part} in f64"
        else:
            yield [*now, part], f"{part} in f32"


def _toggles(steps: Steps, problem: Problem) -> Iterator[tuple[str, Steps]]:
    """Parts in f32, guard modes and FLIP, which stand before all other steps."""
    if problem.keeps_bits:
        return
    narrowed = parts_in_f32(steps)
    plain = tuple(step for step in steps if step.name != "sdf-narrow")
    for parts, change in _choices_of_f32(narrowed, problem.allow_f32):
        yield change, (*_narrow(parts), *plain)
    for change, changed in _guard_toggles(plain, problem):
        yield change, (*_narrow(narrowed), *changed)


def _guard_toggles(steps: Steps, problem: Problem) -> Iterator[tuple[str, Steps]]:
    for name in problem.guards:
        others = tuple(
            each for each in steps if each.name != "sdf-guard" or each.get("name") != name
        )
        modes = ["off"] * (name in problem.allow_drop) + ["branch", "gather"]
        for mode in modes:
            own = () if mode == "branch" else (_guard(name, mode),)
            if {*own, *others} != set(steps):
                guards = [each for each in (*own, *others) if each.name == "sdf-guard"]
                rest = [each for each in others if each.name != "sdf-guard"]
                yield f"{name} {mode}", (*sorted(guards, key=str), *rest)
    if FLIP not in steps:
        at = sum(step.name == "sdf-guard" for step in steps)
        yield "flip", (*steps[:at], FLIP, *steps[at:])


def _resized(
    steps: Steps, at: int, factors: Sequence[float] = (), from_zero: Sequence[int] = ()
) -> Iterator[tuple[str, Steps]]:
    """Scales the options that are set, and sets those whose 0 leaves the choice to the compiler."""
    step = steps[at]
    for option, text in step.options:
        if OPTIONS.get(step.name, {}).get(option) != "int":
            continue
        old = int(text)
        values = [round(old * factor) for factor in factors] if old else [*from_zero]
        for value in values:
            if value not in (0, old):
                change = f"{step.name.removeprefix('sdf-')} {option}={value}"
                yield change, (*steps[:at], step.having(option, value), *steps[at + 1 :])


def neighbours(steps: Steps, problem: Problem) -> Iterator[tuple[str, Steps]]:
    """The likeliest gains come first. Late passes fit the code to the machine, so they lead."""
    backwards = [
        at
        for at, step in reversed(list(enumerate(steps)))
        if step.name not in ("sdf-guard", "sdf-narrow") and not step.is_marker
    ]
    toggles = list(_toggles(steps, problem))
    yield from (toggle for toggle in toggles if toggle[0].endswith(_BOLD))
    for at in backwards:
        yield from _resized(steps, at, (2, 1 / 2))
    for at in backwards:
        yield from _resized(steps, at, from_zero=(128, 64, 256))
    yield from (toggle for toggle in toggles if not toggle[0].endswith(_BOLD))
    for at in backwards:
        if steps[at].get("near") and problem.target.startswith("cuda"):
            flipped = steps[at].having("near", str(steps[at].get("near") != "true").lower())
            yield f"prefetch near={flipped.get('near')}", (*steps[:at], flipped, *steps[at + 1 :])
    for at in backwards:
        yield f"no {steps[at].name.removeprefix('sdf-')}", steps[:at] + steps[at + 1 :]
    for at in backwards:
        yield from _resized(steps, at, (4, 1 / 4, 4 / 3, 3 / 4))


def own_steps(study: Study, trial: Trial) -> Steps:
    """A trial's steps after the user's own, with their options written out."""
    steps = _steps.parse(trial.schedule)[-len(_steps.parse(trial.asked)) :] if trial.asked else ()
    if trial.schedule_version < _steps.VERSION:
        older = _steps.schedule_file(steps, version=trial.schedule_version)
        steps = _steps.parse(_compiler.parse_schedule(older.encode()))
    return tuple(
        _guard(step.get("name") or "", step.get("mode") or "") if step.name == "sdf-guard" else step
        for step in steps
    )


def propose(study: Study) -> Iterator[Proposal]:
    """All that is worth trying next: the seeds, and then the leader's neighbours."""
    tried = {trial.asked for trial in study.trials}
    seeds = [(name, text) for name, text in study.seeds.items() if text not in tried]
    if seeds:
        for text, name in {text: name for name, text in seeds}.items():
            yield Proposal(None, name, _steps.parse(text))
        return

    built = [trial for trial in study.trials if trial.status in ("built", "ok")]
    tried |= {_steps.pipeline(own_steps(study, trial)) for trial in built}
    # Before anything is timed, the last seed is the best guess.
    best = study.leader()
    for leader in [best] if best else [each for each in reversed(built) if each.parent is None]:
        # A change that was tried on an earlier leader waits for those that were not.
        counts = Counter(trial.change for trial in study.trials)
        around = neighbours(own_steps(study, leader), study.problem)
        for change, steps in sorted(around, key=lambda each: counts[each[0]]):
            if (text := _steps.pipeline(steps)) not in tried:
                tried.add(text)
                yield Proposal(leader.number, change, steps)
