"""Compares random kernels under random schedules, in strict math, with an unoptimised gfortran
build. A seed decides the kernel, its schedules and its data. Grid kernels are exact, and are
compared in fast math too.

    fuzz.py --count 5000 [--grids] [--first SEED] [--jobs N] [--keep FOLDER]
"""

import argparse
import ctypes
import multiprocessing
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import grids
from library import Guarded, Library
from programs import OPT

from kernels import Kernel

WHOLE = (
    *("inline", "unroll", "scalarize", "hoist-maps", "fuse", "shrink", "carry", "peel"),
    *("search-to-flags", "share", "defer", "blend", "sink-maps", "collapse", "fission", "flip"),
    *("hoist-maps", "fuse", "shrink", "tile=size=4", "guard=name=WET mode=gather"),
    *("reduce", "recompute", "distribute", "fuse=whole-nests=true", "hoist-maps=from-scans=true"),
    *("search-to-reduction", "fission=around-maps=true"),
)
ON_ONE_LOOP = (
    *("interchange=", "fuse=", "fission=", "fission=after=2 ", "tile=size=3 ", "sink-maps="),
    *("interchange=", "fuse=", "unroll=", "carry=", "vectorize=width=4 ", "thread=grain=1 "),
    *("reduce=", "reduce=outer=2 fan-in=3 "),
)


class Fault(Exception):
    pass


def call(*command, refusal=None):
    """Returns the output, or None for a refusal that holds the given text."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    if result.returncode == 1 and refusal and refusal in result.stderr:
        return None
    if result.returncode != 0:
        raise Fault(f"{shlex.join(map(str, command))}\n{result.stderr[-2000:]}")
    return result.stdout


def draw_passes(dice, lifted, math="strict"):
    """Applies random passes one by one, leaving out those that are refused."""
    ir = lifted.read_text()
    step = lifted.with_name("step.mlir")
    passes = []
    for _ in range(dice.randint(2, 6)):
        labels = re.findall(r'sdf\.(?:map|scan) "([^"]+)"', ir)
        if labels and dice.random() < 0.6:
            flags = [f"--sdf-{dice.choice(ON_ONE_LOOP)}loop={dice.choice(labels)}"]
        else:
            flags = [f"--sdf-{name}" for name in dice.sample(WHOLE, 2)]
        step.write_text(ir)
        if after := call(OPT, step, f"--math={math}", *flags, refusal="error: cannot"):
            ir = after
            passes += flags
    step.write_text(ir)
    return step, passes


def draw_arguments(seed):
    """Several sizes, among them tails, one level and empty ranges."""
    dice = np.random.default_rng(seed)
    for n, m, i0, i1, k0 in ((21, 7, 2, 20, 2), (9, 4, 1, 9, 1), (3, 1, 1, 3, 1), (5, 3, 4, 3, 4)):
        arguments = {"n": n, "m": m, "i0": i0, "i1": i1, "k0": k0, "way": dice.choice((-1, 1))}
        arguments = {name: np.array(value, np.int32) for name, value in arguments.items()}
        shapes = {"dt": (), **dict.fromkeys("abcp", (n + 2, m + 4)), "s": n + 2, "r": m + 4}
        arguments |= {name: np.array(dice.uniform(-1, 1, shape)) for name, shape in shapes.items()}
        arguments["at"] = dice.integers(1, m + 1, n + 2, np.int32)
        arguments["total"] = np.array(0.25)
        yield arguments


def run(function, arguments):
    guarded = {name: Guarded(value) for name, value in arguments.items()}
    arrays = {name: copy.array for name, copy in guarded.items()}
    function(**arrays)
    if not all(copy.intact() for copy in guarded.values()):
        raise Fault("it wrote outside an array")
    return arrays


def load_native(source):
    path = source.with_name("native.so")
    flags = ("-O0", "-ffp-contract=off", "-shared", "-fPIC", "-frecursive", f"-J{source.parent}")
    call("gfortran", *flags, source, "-o", path)
    kernel = getattr(ctypes.CDLL(str(path)), "__fuzz_MOD_kernel")
    return lambda **arrays: kernel(*(ctypes.c_void_p(a.ctypes.data) for a in arrays.values()))


def check(seed, folder):
    source = folder / "kernel.f90"
    source.write_text(Kernel(seed).text())
    lifted = folder / "kernel.mlir"
    lift = (OPT, source, "--entry=kernel", "-o", lifted)
    if (
        "wet(i,k))" not in source.read_text()
        or call(*lift, "--guard=WET=wet", refusal="guard WET") is None
    ):
        call(*lift)
    native = load_native(source)
    cases = [(arguments, run(native, arguments)) for arguments in draw_arguments(seed)]
    # Fortran leaves MAX and MIN of a NaN to the compiler, and an overflow would lead to one.
    cases = [case for case in cases if all((abs(a) < 1e100).all() for a in case[1].values())]

    dice = random.Random(seed)
    transformed, passes = draw_passes(dice, lifted)
    schedule = f"--schedule={dice.choice(('reference', 'split', 'auto', 'none'))}"
    builds = ((lifted, [], "--schedule=auto"), (transformed, passes, schedule))
    compare(builds, cases, folder)


def check_grid(seed, folder):
    source = folder / "kernel.f90"
    source.write_text(grids.Kernel(seed).text())
    lifted, for_gpu = folder / "kernel.mlir", folder / "gpu.mlir"
    call(OPT, source, "-o", lifted)
    native = load_native(source)
    cases = [(arguments, run(native, arguments)) for arguments in grids.draw_arguments(seed)]
    # An update in place can double a value at each step, beyond what is exact.
    cases = [case for case in cases if all((abs(a) < 2**40).all() for a in case[1].values())]

    dice = random.Random(seed)
    math = dice.choice(("fast", "fast", "strict"))
    # A processor runs the loops that a GPU's schedule leaves, in their order.
    gpu_flags = ["--target=cuda:sm_90", "--schedule=grid"]
    call(OPT, lifted, f"--math={math}", *gpu_flags, "-o", for_gpu)
    transformed, passes = draw_passes(dice, lifted, math)
    builds = (
        (lifted, [], f"--schedule={dice.choice(('grid', 'grid', 'fused'))}"),
        (for_gpu, gpu_flags, "--schedule=none"),
        (transformed, passes, "--schedule=reference"),
    )
    compare(builds, cases, folder, math)


def compare(builds, cases, folder, math="strict"):
    for number, (ir, applied, last) in enumerate(builds):
        path = folder / f"libfuzz{number}.so"
        call(OPT, ir, f"--math={math}", last, "--emit=shared", "-o", path)
        library = Library(path)
        for arguments, expected in cases:
            for name, array in run(library, arguments).items():
                if not np.array_equal(array, expected[name]):
                    size = f"n={arguments['n']} m={arguments['m']}"
                    raise Fault(
                        f"'{name}' differs with {size} under {shlex.join([*applied, last])}"
                    )


def check_or_exit(seed, folder, is_grid):
    try:
        (check_grid if is_grid else check)(seed, folder)
    except Fault as fault:
        sys.exit(f"seed {seed}: {fault}")


def check_alone(seed, keep, is_grid):
    """Runs one seed in a process of its own, which a crash or a hang takes with it."""
    with tempfile.TemporaryDirectory() as folder:
        process = multiprocessing.Process(target=check_or_exit, args=(seed, Path(folder), is_grid))
        process.start()
        process.join(600)
        process.kill()
        process.join()
        if process.exitcode != 0:
            print(f"seed {seed} ended with status {process.exitcode}", flush=True)
            if keep:
                shutil.copytree(folder, keep / str(seed), dirs_exist_ok=True)
    return process.exitcode == 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--grids", action="store_true", help="write grid kernels, not columns")
    parser.add_argument("--keep", type=Path, help="keep the files of failing seeds here")
    options = parser.parse_args()
    multiprocessing.set_start_method("forkserver")
    multiprocessing.set_forkserver_preload(["numpy"])
    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(lambda seed: check_alone(seed, options.keep, options.grids), seeds))
    print(f"{passed} passed, {len(seeds) - passed} failed")
    return passed != len(seeds)


if __name__ == "__main__":
    sys.exit(main())
