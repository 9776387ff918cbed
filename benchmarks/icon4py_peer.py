"""Checks and times icon4py's Graupel, compiled by GT4Py and DaCe, as `graupel-run bench` would.

Needs Python 3.12, `pip install icon4py-atmosphere-muphys==0.4.1 dace==2.0.0a6` (GT4Py 1.2.1 fails
with DaCe 2.0.0b2), and CuPy for the GPU. The time step, the droplet number and the bounds are
compiled in, so inputs with equally many levels share one compilation. That takes about half an
hour; GT4PY_BUILD_CACHE_LIFETIME=persistent keeps it for the next run.
"""

import argparse
import functools
import os
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # NumPy's or CuPy's, shaped (levels, columns)
Fields = dict[str, Array]

# Fields go by their names in the files.
SPECIES = {"v": "hus", "c": "clw", "r": "qr", "s": "qs", "i": "cli", "g": "qg"}
UPDATED = ("ta", *SPECIES.values())
READ_ONLY = ("dz", "pfull", "rho")
SURFACE = {"pr": "prr_gsp", "ps": "prs_gsp", "pi": "pri_gsp", "pg": "prg_gsp", "pre": "pre_gsp"}
FLUXES = ("pflx", *SURFACE.values())

# Occupies the GPU for about a millisecond, so that the time Python takes to launch is not counted.
DELAY = """extern "C" __global__ void delay() {
  for (long long began = clock64(); clock64() - began < 2000000;) {}
}"""


@dataclass
class Kernel:
    """A compiled program, bound to the arrays that it works on."""

    arrays: Fields
    call: Callable[[], None]


def read_variables(path: Path) -> Fields:
    """The first time step of each of the file's fields that the scheme uses."""
    import netCDF4

    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return {
            name: np.atleast_2d(variable[0] if variable.ndim == 3 else variable[:]).astype("f8")
            for name, variable in file.variables.items()
            if name in ("zg", *READ_ONLY, *UPDATED, *FLUXES)
        }


def read_input(path: Path) -> Fields:
    fields = read_variables(path)
    if "dz" not in fields and "zg" in fields:
        heights = fields["zg"]
        fields["dz"] = np.empty_like(heights)
        below = 1.5 * heights[-1] - 0.5 * heights[-2]
        for level in reversed(range(len(heights))):
            above = 2 * heights[level] - below
            fields["dz"][level] = above - below
            below = above
    if missing := [name for name in (*READ_ONLY, *UPDATED) if name not in fields]:
        sys.exit(f"{path} lacks {', '.join(missing)}")
    if not (fields["dz"] > 0).all():
        sys.exit(f"{path}: the levels must run from the top down")
    return {name: fields[name] for name in (*READ_ONLY, *UPDATED)}


def read_reference(path: Path, inputs: Fields) -> Fields:
    fields = read_variables(path)
    if missing := [name for name in UPDATED if name not in fields]:
        sys.exit(f"{path} lacks {', '.join(missing)}")
    if fields["ta"].shape != inputs["ta"].shape:
        sys.exit(f"{path} has the shape {fields['ta'].shape}, its input {inputs['ta'].shape}")
    return {name: fields[name] for name in (*UPDATED, *FLUXES) if name in fields}


def configure(options: argparse.Namespace) -> None:
    """Sets what icon4py and GT4Py read from the environment when they are imported."""
    os.environ["FLOAT_PRECISION"] = {"f64": "double", "f32": "single"}[options.precision]
    os.environ.setdefault("GT4PY_BUILD_JOBS_MODE", "serial")
    if options.fast_math:
        os.environ.setdefault("CXXFLAGS", "-fPIC -O3 -march=native -ffast-math")
        os.environ.setdefault("CUDAFLAGS", "-O3 --use_fast_math")


def compile_program(options: argparse.Namespace, levels: int) -> Callable[..., None]:
    """Compiles as icon4py's own driver does, with its hooks and its tuned options."""
    from gt4py.next.program_processors.runners.dace.transformations import TransientMemoryMode
    from icon4py.model.atmosphere.subgrid_scale_physics.muphys.config import MuphysScheme
    from icon4py.model.atmosphere.subgrid_scale_physics.muphys.driver import run_graupel_only
    from icon4py.model.common import model_backends

    # icon4py asks for persistent temporaries by a name that this GT4Py ignores.
    persistent = {"optimization_args": {"transient_memory_mode": TransientMemoryMode.PERSISTENT}}
    with redirect_stdout(sys.stderr):  # the hooks report each rewrite
        program: Callable[..., None] = run_graupel_only.setup_graupel(
            dt=options.dt,
            qnc=options.qnc,
            backend=model_backends.BACKENDS[f"dace_{options.device}"] | persistent,
            horizontal_start=0,
            horizontal_end=options.columns,
            vertical_start=0,
            vertical_end=levels,
            # ICON 2025.04's physics. AES_GRAUPEL has a later revision of the rain processes.
            scheme=MuphysScheme.KOKKOS_MUPHYS,
        )
    return program


def build_kernel(options: argparse.Namespace, levels: int) -> Kernel:
    """Binds the program to fields of GT4Py's own layout. It updates them in place."""
    from gt4py import next as gtx
    from icon4py.model.atmosphere.subgrid_scale_physics.muphys.core.definitions import Q
    from icon4py.model.common import dimension, model_backends, type_alias

    allocator = model_backends.get_allocator(model_backends.BACKENDS[f"dace_{options.device}"])

    def allocate(name: str) -> Any:
        top = levels - 1 if name in SURFACE.values() else 0
        domain = gtx.domain({dimension.CellDim: options.columns, dimension.KDim: (top, levels)})
        return gtx.zeros(domain, dtype=type_alias.wpfloat, allocator=allocator)

    fields = {name: allocate(name) for name in (*READ_ONLY, *UPDATED, *FLUXES)}
    species = Q(**{letter: fields[name] for letter, name in SPECIES.items()})
    call = functools.partial(
        compile_program(options, levels),
        dz=fields["dz"],
        te=fields["ta"],
        p=fields["pfull"],
        rho=fields["rho"],
        q_in=species,
        t_out=fields["ta"],
        q_out=species,
        pflx=fields["pflx"],
        **{argument: fields[name] for argument, name in SURFACE.items()},
    )
    return Kernel({name: field.ndarray.T for name, field in fields.items()}, call)


def array_module(device: str) -> Any:
    if device == "cpu":
        return np
    import cupy

    return cupy


def repeated(values: Array, columns: int, xp: Any) -> Array:
    """Repeats the columns cyclically, in the memory of the array module `xp`."""
    return xp.take(xp.asarray(values), xp.arange(columns) % values.shape[1], axis=1)


def tolerance(expected: Array, incoming: Array, expected_f32: Array | None) -> Array:
    """The limit of `graupel-run verify` at each point."""
    if expected_f32 is not None:
        return np.full_like(expected, 3 * abs(expected_f32 - expected).max())
    size = np.maximum(abs(expected), abs(incoming))
    return np.minimum(1e-11 * size.max(), 1e-8 * (size + 1e-6 * size.max()))


def check(results: Fields, inputs: Fields, reference: Fields, f32: Fields | None, xp: Any) -> bool:
    """Judges every column of each result, and prints the share of its tolerance that is used."""
    shares = {}
    for name, expected in reference.items():
        limit = tolerance(expected, inputs.get(name, 0), f32[name] if f32 else None)
        columns = results[name].shape[1]
        error = abs(results[name] - repeated(expected, columns, xp))
        limit = repeated(np.maximum(limit, sys.float_info.min), columns, xp)
        shares[name] = float((error / limit).max())
    passed = all(share <= 1 for share in shares.values())  # NaN never passes
    used = ", ".join(f"{name} {share:.2%}" for name, share in shares.items())
    print(f"  {'PASS' if passed else 'FAIL'}; tolerance used: {used}")
    return passed


def seconds_of(call: Callable[[], None], xp: Any) -> float:
    if xp is np:
        began = time.perf_counter()
        call()
        return time.perf_counter() - began
    start, stop = xp.cuda.Event(), xp.cuda.Event()
    xp.RawKernel(DELAY, "delay")((1,), (1,), ())
    start.record()
    call()
    stop.record()
    stop.synchronize()
    return float(xp.cuda.get_elapsed_time(start, stop)) / 1e3


def measure(options: argparse.Namespace, kernel_for: Callable[[int], Kernel]) -> bool:
    """Checks and times each input. Stops at the first wrong result, and then returns false."""
    xp = array_module(options.device)
    for path, reference_path, f32_path in zip_longest(
        options.input, options.reference, options.reference_f32
    ):
        inputs = read_input(path)
        reference = reference_path and read_reference(reference_path, inputs)
        f32 = f32_path and read_reference(f32_path, inputs)
        levels = len(inputs["ta"])
        kernel = kernel_for(levels)
        dtype = kernel.arrays["ta"].dtype
        saved = {
            name: repeated(values.astype(dtype), options.columns, xp)
            for name, values in inputs.items()
        }
        for name in (*READ_ONLY, *FLUXES):
            kernel.arrays[name][...] = saved.pop(name, 0)

        def timed_call(kernel: Kernel = kernel, saved: Fields = saved) -> float:
            for name, values in saved.items():
                kernel.arrays[name][...] = values
            return seconds_of(kernel.call, xp)

        print(f"{path.name}: {options.columns} columns, {levels} levels")
        timed_call()
        if not reference:
            print("  not checked: it has no reference")
        elif not check(kernel.arrays, inputs, reference, f32, xp):
            return False
        samples = [timed_call() for _ in range(options.warmup + options.repeats)][options.warmup :]
        median = statistics.median(samples)
        low, high = np.percentile(samples, (25, 75))
        print(
            f"  median {median * 1e3:.3f} ms, quartiles {low * 1e3:.3f}-{high * 1e3:.3f},"
            f" {median * 1e9 / (options.columns * levels):.4g} ns/point",
            flush=True,
        )
    return True


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    files: dict[str, Any] = {"nargs": "+", "type": Path, "metavar": "FILE"}
    add("--input", **files, required=True)
    add("--reference", **files, required=True, help="f64 results of the first inputs, in order")
    add("--reference-f32", **files, default=[], help="their f32 results, which set f32's tolerance")
    add("--columns", type=int, required=True, help="each input is repeated to this many")
    add("--device", choices=("cpu", "gpu"), default="cpu")
    add("--precision", choices=("f64", "f32"), default="f64")
    add("--fast-math", action="store_true", help="which GT4Py leaves off")
    add("--dt", type=float, default=30.0)
    add("--qnc", type=float, default=100.0)
    add("--warmup", type=int, default=5)
    add("--repeats", type=int, default=100)
    options = parser.parse_args(arguments)
    if options.columns < 1 or options.repeats < 1 or options.warmup < 0:
        parser.error("--columns and --repeats must be positive, and --warmup not negative")
    if len(options.reference) > len(options.input):
        parser.error("there are more references than inputs")
    if len(options.reference_f32) != (len(options.reference) if options.precision == "f32" else 0):
        parser.error("--precision f32, and only that, takes a --reference-f32 for each --reference")
    for path in (*options.input, *options.reference, *options.reference_f32):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    return options


def main() -> int:
    options = parse_options(sys.argv[1:])
    configure(options)
    print(
        f"icon4py on the {options.device.upper()}, {options.precision},"
        f" {'fast' if options.fast_math else 'default'} math, dt = {options.dt:g},"
        f" qnc = {options.qnc:g}; median of {options.repeats} calls"
    )
    try:
        passed = measure(options, functools.cache(functools.partial(build_kernel, options)))
    except ModuleNotFoundError as error:
        sys.exit(f"{error.name} is not installed; --help says what is needed")
    except OSError as error:
        sys.exit(str(error))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
