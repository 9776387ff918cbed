"""Builds candidates, each in a process of its own. This step needs LLVM, and no data."""

import hashlib
import itertools
import os
import re
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from graupel import _steps, _tools
from graupel._steps import Steps
from graupel.errors import Error
from graupel.program import Program, read
from graupel.tuning import space
from graupel.tuning.study import Allowed, Failure, Problem, Study, Trial

_RECORD = re.compile(rb'sdf\.schedule = "([^"]*)"')


def _require_same_program(study: Study, program: Program) -> None:
    """Compares the IR as this version prints it, since another one may have begun the search."""
    if not study.source.exists() or read(study.source).ir != Program(program._origin).ir:
        raise Error(
            f"{study.folder} holds a search for another program or options; use another folder. "
            f"If only graupel's version has changed, give {study.source} as the source"
        )


def _check_f32(program: Program, allowed: Allowed) -> None:
    if bool(allowed.f32) != (allowed.error_budget is not None):
        raise Error("parts in f32 and an error budget must be given together")
    if allowed.error_budget is not None and not 0 < allowed.error_budget < 1:
        raise Error(
            f"the error budget is a share of each output's peak, between 0 and 1, "
            f"not {allowed.error_budget}"
        )
    if allowed.f32:
        program.narrow("+".join(allowed.f32))


def start(
    folder: Path, program: Program, allowed: Allowed, seeds: Mapping[str, Steps] | None = None
) -> Study:
    """Begins a search, or takes up the one that the folder holds.

    With `seeds` in place of the named schedules, only passes that keep the bits are searched.
    """
    _check_f32(program, allowed)
    allow_drop = allowed.drop
    guards = {guard.upper(): guard for guard in program.guards}
    for name in allow_drop:
        if name.upper() not in guards:
            raise Error(
                f"there is no guard '{name}' to drop; there are: {', '.join(guards) or 'none'}"
            )
    problem = Problem(
        hashlib.sha256(program._origin).hexdigest(),
        _steps.pipeline(program._steps),
        program._math,
        program.target,
        list(program.guards),
        sorted({guards[name.upper()] for name in allow_drop}),
        sorted(set(allowed.f32)),
        allowed.error_budget or 0,
        seeds is not None,
    )
    if (folder / "study.json").exists():
        study = Study.open(folder)
        if replace(problem, program=study.problem.program) != study.problem:
            raise Error(
                f"{folder} holds a search for another program or options; use another folder"
            )
        if problem.program != study.problem.program:
            _require_same_program(study, program)
            return study
    elif any(file.name != "lock" for file in folder.iterdir()):
        raise Error(f"{folder} holds other files; give the search a folder of its own")
    else:
        study = Study(folder, problem)
        others = () if problem.target.startswith("cpu") else ("split", "fused")
        seeds = seeds or {
            name: program.finish(name)._steps[len(program._steps) :]
            for name in ("reference", *others, "auto")
        }
        study.seeds = {name: _steps.pipeline(steps) for name, steps in seeds.items()}
        study.save()
    _tools.write(study.source, program._origin)
    return study


def _opt(study: Study, steps: Steps, output: Path, options: list[str], timeout: float) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    schedule = output.with_name("kernel.schedule")
    _tools.write(schedule, _steps.schedule_file(steps))
    emit = "--emit=shared" if output.suffix == ".so" else "--emit=mlir"
    arguments = [str(study.source), f"--schedule={schedule}", emit, *options, "-o", str(output)]
    try:
        result = _tools.run("graupel-opt", arguments, timeout)
    except subprocess.TimeoutExpired:
        raise Failure("timeout", f"the build took over {timeout:g} s") from None
    if result.returncode != 0:
        raise Failure("refused" if result.returncode > 0 else "crashed", _tools.complaint(result))


def _build_oracle(study: Study, trial: Trial, timeout: float) -> None:
    """It runs on a CPU; for a GPU's candidates, on any of this architecture."""
    if study.oracle(trial.dropped).exists():
        return
    target = study.problem.target
    if not target.startswith("cpu"):
        host = target.split(":")[2:] or [os.uname().machine.replace("_", "-")]
        target = f"cpu:{host[0]}"
    steps = (*study.prefix(), *_steps.parse(trial.asked))
    # IR that was transformed under fast math has no strict form any more.
    math = "" if b'sdf.math = "fast"' in study.source.read_bytes() else "strict"
    try:
        _opt(
            study,
            tuple(step for step in steps if step.changes_results),
            study.oracle(trial.dropped),
            _tools.target_options(math, target),
            timeout,
        )
    except Failure as failure:
        raise Error(f"cannot build the plain kernel to verify against: {failure.args[1]}") from None


def _build(study: Study, trial: Trial, known: dict[str, int], timeout: float) -> Trial:
    steps = (*study.prefix(), *_steps.parse(trial.asked))
    options = _tools.target_options(study.problem.math, study.problem.target)
    scheduled = study.library(trial).with_name("scheduled.mlir")
    try:
        # The passes cost much less than machine code, and many changes make no difference.
        _opt(study, steps, scheduled, [*options, "--locations=false"], timeout)
        text = scheduled.read_bytes()
        scheduled.unlink()
        trial.schedule = b"".join(_RECORD.findall(text)).decode()
        trial.digest = hashlib.sha256(_RECORD.sub(b"", text)).hexdigest()[:16]
        if (first := known.setdefault(trial.digest, trial.number)) != trial.number:
            raise Failure("duplicate", f"the same code as trial {first}")
        _opt(study, steps, study.library(trial), options, timeout)
    except Failure as failure:
        trial.status, trial.detail = failure.args
    return trial


def build_next(study: Study, count: int, timeout: float) -> list[Trial]:
    """Builds up to `count` new candidates side by side. None is left if it returns none."""
    trials: list[Trial] = []
    for proposal in itertools.islice(space.propose(study), count):
        number = len(study.trials) + len(trials)
        trial = Trial(number, proposal.parent, proposal.change, _steps.pipeline(proposal.steps))
        trial.dropped = [step.get("name") or "" for step in proposal.steps if step.drops_guard]
        trial.in_f32 = space.parts_in_f32(proposal.steps)
        _build_oracle(study, trial, timeout)
        trials.append(trial)
    known = {trial.digest: trial.number for trial in reversed(study.trials) if trial.digest}
    with ThreadPoolExecutor(count) as pool:
        study.trials += list(pool.map(lambda trial: _build(study, trial, known, timeout), trials))
    study.save()
    if study.trials[0].status not in ("built", "ok", "duplicate"):
        # Nothing is kept, since the cause lies outside the search, as a missing toolkit does.
        reason, study.trials = study.trials[0].detail, []
        study.save()
        raise Error(f"the reference schedule fails: {reason}")
    return trials
