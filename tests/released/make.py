"""Fills a release's folder with what that release makes of the folder's sources and hosts.

    make.py FOLDER

GRAUPEL_BIN names the release's build/bin. This runs once, when the release is made, on x86-64.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from hosts import run_host
from programs import BIN, OPT, run
from runner import runner, write

CPU, GPU = "--target=cpu:x86-64", "--target=cuda:sm_90"
BASELINE = ("--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off")
GRAUPEL = (BIN.parents[1] / "kernels/graupel.mlir").resolve()
LIFT = {
    "rain": "sources/rain.f90 --guard MASK=wet --guard SIG=rain.f90:21",
    "grid": "sources/grid.f90",
    "scheme": "sources/scheme.F90 sources/types.f90 -DLONGEST=100 --entry scheme_run "
    "--init scheme_init --ignore-call timer_start --fail-call finish",
}
# A name is KERNEL-PURPOSE. Its purpose starts with "gpu" if the target is a GPU.
NAMED = {
    "rain-auto": "--schedule=auto",
    "rain-variant-D": "--variant=D",
    "rain-f32": "--precision=f32",
    "rain-gpu-fused": "--schedule=fused",
    "rain-gpu-split": "--schedule=split",
    "grid-grid": "--schedule=grid",
    "grid-gpu-grid": "--schedule=grid",
    "scheme-auto": "--schedule=auto",
    "graupel-auto": "--sdf-guard=name=MASK --sdf-guard=name=SIG --schedule=auto",
    "graupel-gpu-auto": "--schedule=auto",
}
# Between them, these use every pass and option, and each kind of label that a pass makes.
WRITTEN = {
    "rain-tiles": """inline normalize unroll{loop=s.1} scalarize hoist-maps{from-scans=true}
        fuse{loop=i.1} fuse{loop=top.1} shrink{most-window=2} carry{loop=k.2} peel{loop=k.2}
        search-to-flags{loop=k.1} fuse{loop=k.1 most-shift=1} shrink tile{loop=i.1 size=8}
        sink-maps{loop=i.1} vectorize{loop=i.1.before width=2} vectorize{loop=i.1.after width=4}
        thread{loop=i.1.tile grain=2}""",
    "rain-gather": """guard{name=MASK mode=gather} specialize{argument=tau value=8} inline
        unroll{most=2} scalarize powers reciprocals algebra share defer blend{most=4} contract
        vectorize{loop=i.1.list width=4}""",
    "rain-gpu-pack": """inline unroll scalarize flip interchange{loop=k.1} fuse shrink
        search-to-reduction{loop=k.1} pack{loop=i.1 columns=32 levels=2} estimate
        blocks{size=32 registers=64 tile-registers=80} prefetch{distance=2}""",
    "grid-labels": """recompute{array=flux} recompute{most=4} fission{loop=j.4 after=1}
        fission{loop=j.4.2 around-maps=true} thread{loop=j.4.2.2} collapse{loop=j.2}
        fuse{whole-nests=true} reduce{loop=j.5 outer=1 fan-in=4} vectorize{loop=peak_parts.2}""",
    "grid-gpu-runs": """distribute{loop=j.4} reduce blocks{loop=j.4.3 size=64} blocks
        coarsen{size=2}""",
    "grid-runs": "blocks coarsen{size=4} tile{loop=j.3.run size=2} thread{loop=j.3.run.tile}",
    "rain-pack": """inline unroll scalarize hoist-maps fuse shrink search-to-reduction
        pack{loop=i.1 columns=8 levels=2} vectorize{loop=i.1.list width=2}
        tile{loop=k.1.sort size=2} thread{loop=i.1.tile}""",
}
SCHEDULED = ("rain-auto", "rain-gather", "rain-gpu-pack", "grid-gpu-runs", "scheme-auto")


def make_inputs():
    random = np.random.default_rng(1)

    def fields(names, **sizes):
        shape = tuple(sizes.values())
        return {x: (tuple(sizes), random.integers(0, 1024, shape) / 1024) for x in names.split()}

    def scalars(**values):
        return {name: ((), value) for name, value in values.items()}

    rain = fields("heat cloud drops", nlev=5, ncol=19) | fields("ground", ncol=19)
    grid = fields("u v", ny=6, nx=19) | fields("weight", nx=19)
    scheme = fields("air_heat", ny=4, nx=19) | fields("extra", nx=19)
    for kernel, variables in {
        "rain": rain | scalars(tau=8.0),
        "grid": grid,
        "scheme": scheme | scalars(dt=2.0, air_ground_albedo=0.25, factor=1.5),
    }.items():
        write(f"inputs/{kernel}.nc", variables, "NETCDF3_CLASSIC")


def make_results(name, *options):
    run(OPT, *options, "-o", "scratch/libkernel.so")
    source = f"inputs/{name.split('-')[0]}.nc"
    output = f"--output=results/{name}.nc"
    run("graupel-run", "run", "scratch/libkernel.so", f"--input={source}", output)


def make_programs():
    Path("commands.json").write_text(json.dumps(LIFT, indent=1) + "\n")
    for kernel, command in LIFT.items():
        run(OPT, *command.split(), "-o", f"ir/{kernel}.mlir")
    # gfortran cannot link the scheme, whose ignored calls have no definition.
    make_results("scheme", "ir/scheme.mlir", CPU, "--math=strict", "--emit=shared")
    for kernel in ("rain", "grid"):
        make_results(kernel, f"sources/{kernel}.f90", *BASELINE)
    make_results("rain-variant-D", "ir/rain.mlir", CPU, "--variant=D", "--emit=shared")
    run(OPT, *LIFT["scheme"].split(), CPU, "--emit=shared", "-o", "built/libphysics.so")


def make_schedules():
    for name in NAMED | WRITTEN:
        kernel, path = name.split("-")[0], Path(f"schedules/{name}.schedule")
        source = (
            GRAUPEL if kernel == "graupel" else f"ir/{kernel}.mlir",
            GPU if "-gpu" in name else CPU,
        )
        if name in NAMED:
            run(OPT, *source, *NAMED[name].split(), "--emit=schedule", "-o", path)
        else:
            steps = re.findall(r"[\w-]+(?:\{.*?\})?", WRITTEN[name])
            path.write_text("graupel-schedule 1\n" + "".join(f"sdf-{step}\n" for step in steps))
        output = f"ir/{name}.mlir" if name in SCHEDULED else "scratch/scheduled.mlir"
        run(OPT, *source, f"--schedule={path}", "-o", output)

    from graupel._passes import OPTIONS

    text = "".join(path.read_text() for path in Path("schedules").iterdir())
    for name, options in OPTIONS.items():
        for pattern in (rf"{name}\b", *(rf"{name}.*[{{ ]{option}=" for option in options)):
            assert re.search(pattern, text), f"no schedule has {pattern}"


def make_records():
    """Graupel's, which are the fullest. The second commit has the slower library."""
    os.chdir("scratch")
    options = ("--columns=64", "--levels=12", "--machine=node", "--records=../records")
    run(
        OPT,
        GRAUPEL.with_suffix(".f90").name,
        *BASELINE,
        "--entry=graupel_run",
        "-o",
        Path("libbase.so").resolve(),
        cwd=GRAUPEL.parent,
    )
    for commit, schedule in (("first", "auto"), ("second", "none")):
        run(OPT, GRAUPEL, CPU, f"--schedule={schedule}", "--emit=shared", "-o", "libkernel.so")
        bench = ("bench", "libkernel.so", "--repeats=9", "--json=../bench.json")
        runner(*bench, *options, f"--commit={commit}")
    run(OPT, GRAUPEL, CPU, "--profile", "--emit=shared", "-o", "libprofile.so")
    runner("bench", "libprofile.so", "--repeats=3", *options, "--commit=second")
    verify = ("verify", "libprofile.so", "--against=libbase.so", "--json=../parity.json")
    runner(*verify, *options, "--commit=second")
    os.chdir("..")


def make_tuning():
    """A search with a winner, and one candidate that waits to be timed."""
    program = ("ir/rain.mlir", CPU, "--folder=tuning", "--jobs=1")
    run("graupel", "tune", *program, "--input=inputs/rain.nc", "--trials=2")
    run("graupel", "tune", *program, "--step=build", "--trials=3")
    for name in ("bench.json", "lock"):  # The first names the folder's absolute path.
        Path("tuning", name).unlink()
    for path in [*Path("tuning").rglob("kernel.h"), *Path("tuning").rglob("kernel_mod.f90")]:
        path.unlink()


def make_printouts():
    shutil.copytree(".", "scratch/copy", ignore=shutil.ignore_patterns("scratch"))
    copy = Path("scratch/copy").resolve()
    for host in ("host.c", "host.f90", "host.py"):
        Path(f"hosts/{host}.out").write_text(run_host(copy, host))


def main():
    os.chdir(sys.argv[1])
    sys.path.insert(0, str(BIN.parent / "python"))
    os.environ |= {"PATH": f"{BIN}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
    for folder in ("inputs", "results", "ir", "schedules", "built", "scratch"):
        Path(folder).mkdir()
    make_inputs()
    make_programs()
    make_schedules()
    make_records()
    make_tuning()
    make_printouts()
    shutil.rmtree("scratch")
    for library in Path().rglob("*.so"):  # libraries.py builds them again.
        library.unlink()


if __name__ == "__main__":
    main()
