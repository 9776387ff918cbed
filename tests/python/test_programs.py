"""Lifting, transforming and viewing programs, their schedules, and the cache."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import graupel
import numpy as np
import pytest
from graupel import _tools
from programs import OPT, ROOT, run


def test_each_pass_has_a_documented_method():
    flags = set(re.findall(r"--sdf-([\w-]+)", run(OPT, "--help")))
    assert {"tile", "hoist-maps"} <= flags
    for flag in flags:
        assert getattr(graupel.Program, flag.replace("-", "_")).__doc__
    assert "size: Iterations in a tile (default: 256)" in graupel.Program.tile.__doc__


def test_programs_are_immutable(settle):
    before = settle.ir
    changed = settle.mask("off").flip().tile(16)
    assert settle.ir == before != changed.ir
    assert (settle.steps, changed.steps[1:]) == ((), ("sdf-flip", "sdf-tile{size=16}"))
    assert (settle.guards, changed.guards) == (("MASK",), ())
    assert pickle.loads(pickle.dumps(changed)).ir == changed.ir
    with pytest.raises(AttributeError):
        settle.target = "cpu:x86-64"


def test_refusals_carry_their_reason(source, settle):
    skewed = graupel.lift(source, entry="skewed")
    with pytest.raises(graupel.IllegalTransformation) as caught:
        skewed.flip()
    assert re.match(r".*kernels.f90:30: cannot flip .*'a' is read at line 32", caught.value.reason)
    with pytest.raises(graupel.IllegalTransformation, match="'a' is read"):
        skewed.interchange("k.1")
    with pytest.raises(graupel.IllegalTransformation, match="the labels are"):
        settle.tile(loop="nowhere")
    with pytest.raises(graupel.IllegalTransformation, match="no such guard"):
        settle.sig("off")
    with pytest.raises(graupel.IllegalTransformation, match="valid options"):
        settle.tile("many")
    with pytest.raises(graupel.IllegalTransformation):
        settle.vectorize(-3)
    with pytest.raises(ValueError, match="option 'loop'"):
        settle.tile(loop="i.1},sdf-flip{")
    with pytest.raises(graupel.IllegalTransformation, match="abacus"):
        settle.using(target="abacus").compile()
    with pytest.warns(graupel.NoEffectWarning, match="math is strict"):
        settle.using(math="strict").powers()


def test_bad_sources(source, tmp_path):
    with pytest.raises(graupel.CompileError, match="settle, skewed, mixed"):
        graupel.lift(source)
    with pytest.raises(graupel.CompileError, match="no such file"):
        graupel.lift("--version")
    (tmp_path / "bad.mlir").write_text("module {" * 100_000)
    with pytest.raises(graupel.CompileError, match="nests more than"):
        graupel.read(tmp_path / "bad.mlir")


def test_moves_are_those_that_succeed(source, settle):
    moves = settle.moves()
    assert {"flip()", "guard(name='MASK', mode='off')", "tile(loop='i.1')"} <= set(map(repr, moves))
    for move in moves:
        assert getattr(settle, move.method)(**move.options).ir == move.result.ir
        assert settle.diff(move.result, "ir")
    assert "flip" not in [move.method for move in graupel.lift(source, entry="skewed").moves()]


def test_views(settle):
    assert re.search(r'scan "k.2".*\n *map "i.3"', str(settle))
    assert re.search(r'^\+ *map "i.3"', settle.diff(settle.flip()), re.MULTILINE)
    assert settle.diff(settle) == ""
    assert "fallen" in settle.dot()
    if shutil.which("dot"):
        assert re.search("<svg.*fallen", settle._repr_svg_(), re.DOTALL)


def test_saved_ir_is_read_back(settle, tmp_path):
    settle.flip().save(tmp_path / "flipped.mlir")
    again = graupel.read(tmp_path / "flipped.mlir")
    assert again.loops() == settle.flip().loops()
    assert again.tile(8).steps == ("sdf-tile{size=8}",)


def test_schedule_replays_to_the_same_bytes(tmp_path):
    program = graupel.kernel().precision("f32").mask("off").flip().fuse()
    schedule, library = tmp_path / "mine.schedule", tmp_path / "libkernel.so"
    program.save_schedule(schedule)
    run(
        OPT, ROOT / "kernels/graupel.mlir", f"--schedule={schedule}", "--emit=shared", "-o", library
    )
    assert library.read_bytes() == program.compile().path.read_bytes()
    assert graupel.load(library).dropped_guards == ("MASK",)


def test_an_assumption_is_a_recorded_step_that_keeps_the_default_schedule():
    program = graupel.lift(ROOT / "tests/e2e/inputs/vouched.F90")
    assumed = program.assume_parallel("i")
    assert 'scan "i.1"' in program.loops()
    assert 'map "i.1"' in assumed.loops()
    assert assumed.finish().steps == assumed.finish("auto").steps
    assert assumed.compile().assumed_parallel == ("i",)
    with pytest.raises(graupel.IllegalTransformation, match="no loop has that variable"):
        program.assume_parallel("column")


def test_default_schedules_are_those_of_the_command(source, settle, tmp_path):
    command = [OPT, source, "--entry=settle", "--guard=MASK=wet", "--emit=shared"]
    for program, flags in [(settle, []), (settle.flip(), ["--sdf-flip"])]:
        run(*command, *flags, "-o", tmp_path / "libk.so")
        assert (tmp_path / "libk.so").read_bytes() == program.compile("k").path.read_bytes()
        program.save_schedule(tmp_path / "saved")
        assert settle.finish(tmp_path / "saved").steps == program.finish().steps
    assert graupel.load(settle.export(tmp_path / "libmine.so")).entry == "settle"
    assert (tmp_path / "mine_mod.f90").exists()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "used.f90").write_text("module used\nreal(8), parameter :: two = 2\nend module\n")
    (tmp_path / "three.inc").write_text("real(8), parameter :: three = 3\n")
    (tmp_path / "main.f90").write_text(
        "subroutine s(a)\nuse used\ninclude 'three.inc'\nreal(8) :: a(:)\n"
        "a = 1*two*three*FACTOR\nend subroutine\n"
    )
    return tmp_path


def test_cache_is_never_stale(project, monkeypatch):
    def lift(factor=5):
        return graupel.lift(*project.glob("*.f90"), defines=f"FACTOR={factor}")

    def value(program):
        a = np.zeros(1)
        program.compile()(a)
        return a[0]

    def edit(name, old, new):
        (project / name).write_text((project / name).read_text().replace(old, new))

    assert (value(lift()), value(lift(7))) == (30, 42)
    for name, old, new, expected in [
        ("main.f90", "= 1*", "= 2*", 60),
        ("used.f90", "= 2", "= 4", 120),
        ("three.inc", "= 3", "= 6", 240),
    ]:
        edit(name, old, new)
        assert value(lift()) == expected

    program = lift()
    baseline = "cpu:" + os.uname().machine.replace("_", "-")
    others = [program.using(math="strict"), program.using(target=baseline), program.finish("none")]
    paths = [each.compile().path for each in (program, *others)]
    with monkeypatch.context() as patch:
        patch.setattr(_tools, "processor", lambda: {"flags": "other"})
        paths.append(program.compile().path)
    with monkeypatch.context() as patch:
        patch.setattr(_tools, "BIN", project)
        (project / "graupel-opt").write_text(f'#!/bin/sh\nexec "{OPT}" "$@"\n')
        (project / "graupel-opt").chmod(0o755)
        paths.append(program.compile().path)
    assert len(set(paths)) == len(paths)

    same = lift()
    monkeypatch.setattr(_tools, "run", None)
    assert same.compile().path == paths[0]


def test_cache_under_concurrent_processes_and_damage(settle, tmp_path):
    (tmp_path / "program").write_bytes(pickle.dumps(settle))
    script = "import pickle; print(pickle.load(open('program', 'rb')).compile().path)"
    environment = os.environ | {"GRAUPEL_CACHE": str(tmp_path / "cache")}

    def compile_in(count):
        options = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "text": True}
        racers = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(count)]
        (path,) = {racer.communicate()[0].strip() for racer in racers}
        assert [racer.returncode for racer in racers] == [0] * count
        return Path(path)

    library = compile_in(4)
    assert list(library.parents[1].iterdir()) == [library.parent]
    sound = library.read_bytes()
    library.write_bytes(sound[:1000])
    assert compile_in(2).read_bytes() == sound
