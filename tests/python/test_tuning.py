"""The tuner, on a small kernel. No test depends on which candidate is the fastest."""

import csv
import json
import re
import shutil
import sys
from pathlib import Path

import graupel
import numpy as np
import pytest
import xarray
from graupel import _steps, _tools
from graupel.tuning import measure, rules, space
from graupel.tuning.study import Problem, locked
from programs import BIN, OPT, run

WORKLOAD = graupel.Workload(columns=64)


def wrap(folder, monkeypatch, **scripts):
    """Puts shell lines before the tools."""
    folder.mkdir()
    for tool, lines in scripts.items():
        path = folder / f"graupel-{tool}"
        path.write_text(f'#!/bin/sh\n{lines}\nexec "{BIN / path.name}" "$@"\n')
        path.chmod(0o755)
    monkeypatch.setattr(_tools, "BIN", folder)


def test_space_follows_from_the_schedule(settle):
    steps = _steps.parse("sdf-fuse{most-shift=2},sdf-tile{size=256},sdf-thread{grain=0}")

    def changes(*allowed):
        problem = Problem("", "", "", "cpu", ["MASK", "SIG"], list(allowed))
        return {name: _steps.pipeline(each) for name, each in space.neighbours(steps, problem)}

    assert changes()["tile size=512"] == _steps.pipeline(steps).replace("256", "512")
    assert {"no fuse", "flip", "MASK gather", "thread grain=64"} <= changes().keys()
    assert not any("mode=off" in pipeline for pipeline in changes().values())
    assert changes("SIG").keys() - changes().keys() == {"SIG off"}


def test_search_on_a_dataset(source, settle, tmp_path):
    random = np.random.default_rng(0)
    fields = {
        name: (("height", "ncells"), random.uniform(0.5, 1, (4, 33))) for name in ("rho", "qr")
    }
    result = graupel.tune(settle, xarray.Dataset(fields), columns=100, trials=5, budget=9000)
    table = result.to_dataframe()
    assert len(table) == 5
    assert table.change[:2].tolist() == ["reference", "auto"]
    assert set(table.status) <= {"ok", "duplicate"}
    assert table.final_seconds[table.winner].item() == table.final_seconds.min()
    assert result.speedups["reference"] >= 1
    assert result.library().dropped_guards == ()

    result.save_schedule(tmp_path / "best")
    flags = ["--entry=settle", "--guard=MASK=wet", f"--schedule={tmp_path / 'best'}"]
    run(OPT, source, *flags, "--emit=shared", "-o", tmp_path / "libkernel.so")
    assert (tmp_path / "libkernel.so").read_bytes() == result.library().path.read_bytes()


def test_a_dropped_guard_is_reported(settle, tmp_path, monkeypatch):
    def race(bench, trials, repeats):
        return [[1.0 if trial.dropped else 2.0 if trial.number else 3.0] for trial in trials]

    monkeypatch.setattr(measure.Bench, "race", race)
    result = graupel.tune(settle, columns=64, allow_drop=["mask"], trials=3, budget=9000)
    assert result.library().dropped_guards == ("MASK",)
    assert result.changes["qr"] == 0.25
    assert result.changes["fallen"] > 0
    assert "It drops MASK" in str(result)
    assert "mode=off" in result.schedule
    with pytest.raises(graupel.Error, match="no guard 'SIG'"):
        graupel.tune(settle, allow_drop=["SIG"])


def test_no_guard_is_dropped_for_next_to_nothing(settle, monkeypatch):
    def race(bench, trials, repeats):
        return [[0.99 if trial.dropped else 1.0] for trial in trials]

    monkeypatch.setattr(measure.Bench, "race", race)
    result = graupel.tune(settle, allow_drop=["MASK"], trials=3, budget=9000)
    assert (result.trials[2].dropped, result.trials[2].status) == (["MASK"], "ok")
    assert result.best.dropped == []


def test_noise_does_not_lead_the_search(settle, monkeypatch):
    def race(bench, trials, repeats):
        lucky = {2: 0.1} if repeats < 7 else {}
        costs = {0: 2.0, 1: 1.0, 3: 0.99} | lucky
        return [[costs.get(trial.number, 1.5), 9.0] for trial in trials]

    monkeypatch.setattr(measure.Bench, "race", race)
    result = graupel.tune(settle, trials=6, budget=9000)
    assert [trial.parent for trial in result.trials] == [None, None, 1, 1, 1, 1]
    assert [trial.relative for trial in result.trials[:4]] == [1, 0.5, 0.75, 0.495]


def test_a_bad_candidate_loses_only_itself(settle, tmp_path, monkeypatch):
    folder = tmp_path / "search"
    crash = 'case "$*" in */trials/2/*) kill -SEGV $$;; esac'
    wrap(tmp_path / "first", monkeypatch, opt=crash)
    assert graupel.Tuner(folder).build(settle, trials=8, budget=9000) >= 5
    trials = json.loads((folder / "study.json").read_text())["trials"]
    wrong, crashing, hanging = [each["number"] for each in trials if each["status"] == "built"][2:5]
    monkeypatch.undo()
    shutil.copy(settle.mask("off").compile().path, folder / f"trials/{wrong}/libkernel.so")

    # The compute node has another path for the folder, and no compiler.
    tuner = graupel.Tuner(folder.rename(tmp_path / "moved"), timeout=10)
    faults = f"*/trials/{crashing}/*) kill -SEGV $$;; */trials/{hanging}/*) exec sleep 600;;"
    wrap(tmp_path / "second", monkeypatch, run=f'case "$*" in {faults} esac')
    with pytest.raises(graupel.Error, match="have not been timed"):
        tuner.choose()
    tuner.time(WORKLOAD, budget=9000)
    result = tuner.choose()
    statuses = [result.trials[number].status for number in (2, wrong, crashing, hanging)]
    assert statuses == ["crashed", "wrong", "crashed", "timeout"]
    assert "qr" in result.trials[wrong].detail
    assert result.best.status == "ok"


def test_an_interrupted_search_resumes(settle, tmp_path, monkeypatch):
    verified, verify = [], measure.Bench.verify

    def interrupted_once(bench, trial):
        verified.append(trial.number)
        if verified == [0, 1]:
            raise KeyboardInterrupt
        verify(bench, trial)

    monkeypatch.setattr(measure.Bench, "verify", interrupted_once)
    tuner = graupel.Tuner(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        tuner.run(settle, WORKLOAD, budget=1e-3)
    assert len(tuner.run(settle, WORKLOAD, budget=1e-3).trials) == 2
    assert verified == [0, 1, 1]

    with pytest.raises(graupel.Error, match="timed with other options"):
        tuner.run(settle, graupel.Workload(columns=65))
    with pytest.raises(graupel.Error, match="another program"):
        tuner.run(settle.flip(), WORKLOAD)
    with locked(tmp_path), pytest.raises(graupel.Error, match="another search is running"):
        tuner.run(settle, WORKLOAD)
    record = tmp_path / "study.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 3}))
    with pytest.raises(graupel.Error, match="format version 3"):
        tuner.choose()
    record.write_text("{")
    with pytest.raises(graupel.Error, match="damaged"):
        tuner.choose()


def test_command_in_steps(source, tmp_path):
    def tune(*arguments, **options):
        return run(BIN / "graupel", "tune", *arguments, cwd=tmp_path, **options)

    kernel = [source, "--entry=settle", "--precision=f32", "--math=strict"]
    assert "2 candidates wait" in tune(*kernel, "--step=build", "--trials=2")
    assert "--set" in tune("--step=time", "--set=nothing=1", status=1)

    # A compute node's package has no compiler.
    ignore = shutil.ignore_patterns("bin", "_compiler*", "_passes*")
    bare = shutil.copytree(Path(graupel.__file__).parent, tmp_path / "node/graupel", ignore=ignore)
    (bare / "bin").mkdir()
    (bare / "bin/graupel-run").symlink_to(BIN / "graupel-run")
    node = [sys.executable, "-m", "graupel", "tune"]
    run(*node, "--step=time", "--columns=64", "--dt=2", cwd=tmp_path, PYTHONPATH=bare.parent)
    assert "without its compiler" in run(*node, cwd=tmp_path, PYTHONPATH=bare.parent, status=1)

    assert "the speed of reference" in tune("--step=choose", "-o", "best", "--csv=all.csv")
    assert "\nsdf-precision{type=f32}\n" in (tmp_path / "best").read_text()
    with open(tmp_path / "all.csv") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["ok", "ok"]

    assert "is also an input" in tune(*kernel, "-o", source, status=1)
    assert "holds other files" in tune(*kernel, "--folder=.", status=1)
    assert "build the candidates first" in tune("--step=time", "--folder=no", status=1)
    assert "positive" in tune("--budget=-1", status=2)


def test_rules_separate_sizes_and_then_clouds():
    a, b, c = (_steps.parse(f"sdf-tile{{size={size}}}") for size in (1, 2, 3))

    def written(*cases):
        return _steps.pipeline(rules.write_rules([rules.Case(*case) for case in cases]))

    assert written((100, {}, a), (10_000, {}, a)) == "sdf-tile{size=1}"
    assert written((10_000, {}, b), (100, {}, a)) == (
        "when{columns-below=1001},sdf-tile{size=1},otherwise,sdf-tile{size=2},end"
    )
    wet, dry = {"MASK": 50, "SIG": 11}, {"MASK": 10, "SIG": 10}
    assert written((100, wet, a), (100, dry, b), (100, dry | {"MASK": 11}, c), (400, wet, c)) == (
        "when{columns-below=201 guard=MASK percent-below=30},sdf-tile{size=2},"
        "when{columns-below=201},sdf-tile{size=1},otherwise,sdf-tile{size=3},end"
    )


def test_several_workloads_give_one_library(source, settle, tmp_path, monkeypatch):
    def clouds(share):
        qr = np.where(np.random.default_rng(0).random((4, 64)) < share, 0.5, -0.5)
        return xarray.Dataset(
            {"rho": (("height", "ncells"), qr + 1), "qr": (("height", "ncells"), qr)}
        )

    real_race = measure.Bench.race

    def race(bench, trials, repeats):
        """Each workload favours another change."""
        real_race(bench, trials[:1], 1)
        favourite = {"workload-2": "distance=2", "workload-3": "width="}.get(
            bench.study.folder.name[:10], "auto"
        )
        return [[1.0 if favourite in trial.change else 2.0] for trial in trials]

    monkeypatch.setattr(measure.Bench, "race", race)
    also = [graupel.Workload(clouds(0.1), 64), graupel.Workload(clouds(0.9), 6400)]
    result = graupel.tune(settle, clouds(0.9), columns=64, also=also, trials=3, budget=9000)
    conditions = [line for line in result.schedule.splitlines() if line.startswith("when")]
    assert re.fullmatch(r"when{columns-below=641 guard=MASK percent-below=(4|5)\d}", conditions[0])
    assert conditions[1:] == ["when{columns-below=641}"]
    assert set(result.to_dataframe().workload) == {1, 2, 3}

    result.save_schedule(tmp_path / "best")
    flags = ["--entry=settle", "--guard=MASK=wet", f"--schedule={tmp_path / 'best'}"]
    run(OPT, source, *flags, "--emit=shared", "-o", tmp_path / "libkernel.so")
    assert (tmp_path / "libkernel.so").read_bytes() == result.library().path.read_bytes()


@pytest.mark.parametrize(("error_budget", "status"), [(1e-4, "ok"), (1e-12, "inexact")])
def test_parts_in_f32_keep_to_the_error_budget(monkeypatch, error_budget, status):
    def race(bench, trials, repeats):
        return [[1.0 if trial.in_f32 else 2.0 if trial.number else 3.0] for trial in trials]

    monkeypatch.setattr(measure.Bench, "race", race)
    result = graupel.tune(allow_f32="fall_speed", error_budget=error_budget, trials=3, budget=9000)
    assert (result.trials[2].in_f32, result.trials[2].status) == (["fall_speed"], status)
    assert ("sdf-narrow{where=fall_speed}" in result.schedule) == (status == "ok")
    if status == "ok":
        assert 0 < result.changes["qr"] < 1e-7
        assert "It computes fall_speed in f32" in str(result)
    with pytest.raises(graupel.Error, match="must be given together"):
        graupel.tune(allow_f32="fall_speed")
    with pytest.raises(graupel.Error, match="cannot compute 'fall_sped' in f32"):
        graupel.tune(allow_f32="fall_sped", error_budget=error_budget)
