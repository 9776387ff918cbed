"""All that the GPU tests build, by file name. As a program, it builds what the tests on a card
need into GRAUPEL_GPU_LIBRARIES, for a machine that has no compilers."""

import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import crowded
import in_range
import stencils
import table_rows
import tabulated
from emulation import compile_kernels
from programs import BIN, OPT, ROOT, build_host, run

INPUTS = Path(__file__).with_name("inputs")
# "card", or "cuda" or "hip" for a mock of that driver.
DEVICE = os.environ.get("GRAUPEL_GPU", "card")
TARGET = os.environ.get("GRAUPEL_GPU_TARGET", "hip:gfx942" if DEVICE == "hip" else "cuda:sm_90")
VENDOR = TARGET.split(":")[0]
PRECISIONS = ("f64", "f32")
SCHEDULES = {
    "auto": (),
    "strict": ("--math=strict", "--schedule=reference"),
    "strict_auto": ("--math=strict",),
    **{variant: (f"--variant={variant}",) for variant in "ABCDEFGH"},
}
CUT = ("local_array", "levels_first", "pointwise", "checked")
UNCUT = ("numbered", "counted", "neighbours", "normalised")
LATER_PTX = ".version 8.7\n.target sm_120\n.address_size 64\n.entry classify() { ret; }\n"
ENTRIES = (
    "between",
    "chosen",
    "converge",
    "private",
    "reduce",
    "rows",
    "sparse",
    "failing",
    "switched",
)
ENTRIES += ("compressed", "substeps", "late")
SHAPES = {
    **{f"{entry}_auto": () for entry in ENTRIES},
    **{f"{entry}_reference": ("--schedule=reference",) for entry in ("private", "reduce")},
    "between_none": ("--schedule=none",),
    "sparse_packed": ("--sdf-pack=loop=i.1 columns=32 levels=3",),
    "sparse_listed": ("--sdf-pack=loop=i.1 columns=4096 levels=16",),
    "late_chosen": ("--guard=WET=wet", f"--schedule={INPUTS / 'chosen.schedule'}"),
}
PROFILED = ("auto_f64", "sparse_auto", "sparse_packed")
FUNCTIONS = {"exp2": 2, "exp": 2, "log2": 3, "log": 4, "log10": 4, "div": 0.51, "div_estimated": 2}

_scratch = tempfile.TemporaryDirectory(prefix="graupel-gpu-")
FOLDER = Path(os.environ.get("GRAUPEL_GPU_LIBRARIES", _scratch.name))


def compile_library(arguments, path):
    run(OPT, *arguments, "--emit=shared", "-o", path)


def compile_profile(name, path):
    compile_library((*dict(_libraries())[name], "--profile"), path)


def copy_baseline(path):
    run("cmake", "--build", BIN.parent, "--target", "cuda-baseline")
    shutil.copy(BIN.parent / "benchmarks/cuda" / path.name, path)


def write_clouds(path):
    """Graupel's input arrays."""
    from runner import clouds, read, thickness  # here, because it needs netCDF4

    data = read(clouds("--columns", 100, "--levels", 20, "--scattered"))
    names = {"t": "ta", "p": "pfull", "qv": "hus", "qc": "clw", "qi": "cli"}
    fields = {n: data[names.get(n, n)] for n in (*names, "rho", "qr", "qs", "qg")}
    fields["dz"] = thickness(data["zg"])
    np.savez(path, **{n: x.reshape(20, 100).T.astype(float) for n, x in fields.items()})


def compile_host(compiler, source, path):
    with tempfile.TemporaryDirectory() as folder:
        library = get("libpointwise.so")
        shutil.copy(build_host(Path(folder), compiler, [INPUTS / source], [library]), path)


def compile_mock(path):
    options = ("-std=c++20", "-shared", "-fPIC", "-DREAL=double", f"-I{ROOT}")
    run("g++", *options, INPUTS / f"{VENDOR}_mock.cpp", f"-Wl,-soname={path.name}", "-o", path)


def wrap_image(name, image, path):
    """The baseline's host code around another image."""
    texts = {"IMAGE": "image", "OPTIONS": "", "NAME": name, "ARCHITECTURE": name}
    macros = {macro: f'"{text}"' for macro, text in texts.items()}
    macros |= {f"RESOURCES_{k}": "96, 8, 0" for k in ("classify", "transitions", "sedimentation")}
    macros |= {"GRAUPEL_VERSION": '"0"', **({"GRAUPEL_CUDA": "1"} if VENDOR == "hip" else {})}
    guest = [
        file
        for file in (ROOT / "runtime/guest").rglob("*.c")
        if file.stem not in ("threads", "openmp", "capture")
    ]
    options = ("-shared", "-fPIC", "-ffreestanding", "-DREAL=double", "-I.", f"-I{ROOT}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image").write_text(image + "\0")
        header = "".join(f"#define {macro} {value}\n" for macro, value in macros.items())
        Path(folder, "resources.h").write_text(header)
        run("gcc", *options, ROOT / "benchmarks/cuda/library.c", *guest, "-o", path, cwd=folder)


def _libraries():
    graupel, kernels = ROOT / "kernels/graupel.mlir", INPUTS / "kernels.f90"
    card, processor = f"--target={TARGET}", ("--math=strict", "--schedule=none")
    # The tests may run on another processor than the one that builds them.
    processor += (f"--target=cpu:{os.uname().machine.replace('_', '-')}",)
    yield "cpu", (graupel, *processor)
    for precision in PRECISIONS:
        for name, flags in SCHEDULES.items():
            yield f"{name}_{precision}", (graupel, card, f"--precision={precision}", *flags)
    for entry in CUT + UNCUT:
        yield entry, (kernels, f"--entry={entry}", card, "--math=strict")
        yield f"{entry}_cpu", (kernels, f"--entry={entry}", *processor)
    shapes = INPUTS / "shapes.f90"
    for entry in ENTRIES:
        yield f"{entry}_cpu", (shapes, f"--entry={entry}", *processor)
    for name, flags in SHAPES.items():
        yield name, (shapes, f"--entry={name.split('_')[0]}", card, "--math=strict", *flags)
    for name, (kernel, procedure) in stencils.ENTRIES.items():
        source = (ROOT / f"kernels/{kernel}.f90", f"--entry={procedure}")
        yield f"{name}_cpu", (*source, *processor)
        yield f"{name}_fast", (*source, card)
        if name == kernel:
            yield f"{name}_strict", (*source, card, "--math=strict")
    for entry in ("masked", "reduced", "fewer"):
        yield entry, (in_range.SOURCE, f"--entry={entry}", card, "--math=strict")
        yield f"{entry}_cpu", (in_range.SOURCE, f"--entry={entry}", *processor)
    yield "tabulated", (*tabulated.LOOK_UP, card)
    yield "weighed", (*tabulated.WEIGH, card)
    many = Path(_scratch.name, "crowded.f90")
    many.write_text(crowded.SOURCE)
    yield "crowded", (many, card, "--math=strict")
    yield "functions", (INPUTS / "functions.mlir", card)
    yield "accurate", (INPUTS / "accurate.f90", card)
    for precision, flags in table_rows.FLAGS.items():
        yield f"rows_{precision}", (table_rows.SOURCE, *flags, card)
        yield f"rows_{precision}_cpu", (table_rows.SOURCE, *flags, *processor)
    other = "hip:gfx90a" if VENDOR == "hip" else "cuda:sm_80"
    yield "other_card", (graupel, f"--target={other}")


FOR_CARDS = {
    **{f"lib{name}.so": partial(compile_library, arguments) for name, arguments in _libraries()},
    **{f"libcuda_{precision}.so": copy_baseline for precision in PRECISIONS},
    **{f"lib{name}_profile.so": partial(compile_profile, name) for name in PROFILED},
    "libsm_120.so": partial(wrap_image, "sm_120", LATER_PTX),
    "clouds.npz": write_clouds,
}
HOSTS = {
    "c_host": partial(compile_host, ["gcc", "-std=c99", "-pedantic", "-Werror"], "host.c"),
    "fortran_host": partial(
        compile_host, ["gfortran", "-cpp", "-std=f2008", "-Werror"], "host.F90"
    ),
    "openmp_host": partial(
        compile_host, ["gfortran", "-cpp", "-fopenmp", "-foffload=disable"], "offload_host.f90"
    ),
    "openacc_host": partial(
        compile_host, ["gfortran", "-cpp", "-fopenacc", "-foffload=disable"], "host.F90"
    ),
}
MOCK = "libamdhip64.so" if VENDOR == "hip" else "libcuda.so.1"
RECIPES = (
    FOR_CARDS
    | HOSTS
    | {
        f"mock/{MOCK}": compile_mock,
        "libemulated.so": partial(wrap_image, "emulated", "emulated"),
    }
)
RECIPES |= {f"kernels_{name}.so": partial(compile_kernels, flags) for name, flags in _libraries()}


def get(name):
    path = FOLDER / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        RECIPES[name](path)
    return path


if __name__ == "__main__":
    get("libcuda_f64.so")
    for names in (FOR_CARDS, HOSTS):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(get, names))
