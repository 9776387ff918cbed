"""The libraries of a release's folder. They are not stored: that release's compiler builds them."""

import shutil
import tempfile
from pathlib import Path

from programs import BIN, run
from releases import command_line


def compiler_of(release):
    """Where scripts/build-releases puts it."""
    return BIN.parent / "releases" / release.name / "bin/graupel-opt"


def add_libraries(release, copy):
    """Builds them into a copy of the folder, beside the stored header, module and schedules."""

    def build(target, *options):
        with tempfile.TemporaryDirectory() as scratch:
            built = Path(scratch, target.name)
            options += ("--target=cpu:x86-64", "--emit=shared", "-o", built)
            run(compiler_of(release), *options, cwd=copy)
            shutil.copy(built, target)

    build(copy / "built/libphysics.so", *command_line(release, "scheme"))
    for schedule in copy.glob("tuning/*/*/kernel.schedule"):
        math = ["--math=strict"] if schedule.parents[1].name == "oracles" else []
        target = schedule.with_name("libkernel.so")
        build(target, "tuning/program.mlir", f"--schedule={schedule}", *math)
