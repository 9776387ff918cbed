"""Compares random Fortran programs, as graupel builds them, with an unoptimised gfortran build.
A seed decides the program, its data, and one way to build it. See docs/testing.md.

    fuzz.py --count 3000 [--grids] [--first SEED] [--jobs N] [--keep FOLDER]
"""

import argparse
import random
import shutil
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("support", "gpu")]
import builds
import catalogue
import columns.kernel
import grids
from commands import Fault, Refusal
from comparison import compare
from host import build_host, compile_fences, run_host


class Fuzzer:
    def __init__(self, folder, is_grid, keep):
        self.folder, self.is_grid, self.keep = folder, is_grid, keep
        self.fences = folder / "fences.o"
        compile_fences(self.fences)
        self.lock = threading.Lock()

    def emulator_settings(self, folder):
        with self.lock:  # The mock of the driver is built when it is first needed.
            driver = catalogue.get("mock/libcuda.so.1")
        return {"LD_LIBRARY_PATH": driver.parent, "MOCK_EMULATES": folder / "kernels.so"}

    def check(self, dice, plan, program, folder):
        (folder / "kernel.f90").write_text(program.source)
        builds.build_library(dice, plan, program, folder)
        build_host(program, folder, self.fences)
        settings = self.emulator_settings(folder) if plan.device == "gpu" else {}
        originals = run_host(program, folder, is_built=False)
        compare(program, originals, run_host(program, folder, is_built=True, **settings))

    def run_seed(self, seed):
        dice = random.Random(f"build {seed}")
        if self.is_grid:
            plan = builds.draw_plan(dice, builds.GRID_WAYS, fast_share=0.65)
            program = grids.write_program(seed)
        else:
            plan = builds.draw_plan(dice, builds.COLUMN_WAYS, fast_share=0.45)
            program = columns.kernel.write_program(seed, plan.dialect)
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            try:
                self.check(dice, plan, program, Path(folder))
            except Refusal:
                return "refused"
            except Fault as fault:
                print(f"seed {seed} ({plan}): {fault}\n", end="", flush=True)
                if self.keep:
                    shutil.copytree(folder, self.keep / str(seed), dirs_exist_ok=True)
                return "failed"
        return "passed"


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
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        fuzzer = Fuzzer(Path(folder), options.grids, options.keep)
        verdicts = list(pool.map(fuzzer.run_seed, seeds))
    failed, refused = verdicts.count("failed"), verdicts.count("refused")
    print(f"{len(seeds) - failed} passed ({refused} by an allowed refusal), {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
