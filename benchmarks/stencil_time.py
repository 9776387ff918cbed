#!/usr/bin/python3
"""Times the Burgers and Vlasov kernels: on a processor beside gfortran, or on a GPU.

    benchmarks/stencil_time.py [--target cuda:sm_90] [--folder FOLDER] [--build-only] [ENTRY...]

The libraries are built into the folder unless they are there, so a machine with a card needs no
compiler. Any further libENTRY_NAME.so in the folder is timed too.
"""

import argparse
import ctypes
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests/support"), str(ROOT / "tests/gpu")]
os.environ.setdefault("OMP_NUM_THREADS", "1")

import stencils  # noqa: E402
from device import Gpu, GpuLibrary  # noqa: E402
from library import Library  # noqa: E402
from programs import OPT, run  # noqa: E402

Arguments = dict[str, Any]
GFORTRAN = ("--emit=baseline", "--fc=gfortran -O3 -ffast-math -march=native")


def build(entry: str, target: str, folder: Path) -> None:
    kernel, procedure = stencils.ENTRIES[entry]
    builds: dict[str, tuple[str, ...]] = {
        schedule: (f"--target={target}", f"--schedule={schedule}", "--emit=shared")
        for schedule in ("auto", "reference")
    }
    if target.startswith("cpu"):
        builds["gfortran"] = GFORTRAN
    # In the source's order, a GPU gives the moments to one thread.
    elif entry in ("vlasov", "moments"):
        del builds["reference"]
    for name, flags in builds.items():
        path = folder / f"lib{entry}_{name}.so"
        if not path.exists():
            run(OPT, ROOT / f"kernels/{kernel}.f90", f"--entry={procedure}", *flags, "-o", path)


def workloads(entry: str, side: int) -> Iterator[tuple[str, int, Arguments]]:
    """A title, the number of cells, and the arguments."""
    if entry == "burgers":
        for block in (8, 32):
            count = (side // block) ** 3
            arguments = stencils.burgers(block, block, block, count, rough=False)
            yield f"{count} blocks of {block}^3", side**3, arguments
    else:
        for rough in (False, True):
            title = f"256^3, {'rough' if rough else 'smooth'} fields"
            yield title, 256**3, stencils.vlasov(256, 256, 256, rough)


def measure(calls: Mapping[str, Callable[[], None]], repeats: int) -> dict[str, float]:
    """The median seconds of each call. They take turns, and the first round is discarded."""
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats + 1):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def keep_freed_memory() -> None:
    """Spares gfortran's local arrays their page faults, as a context spares its scratch memory."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, -1)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


def time_on_cpu(entry: str, paths: dict[str, Path], side: int, repeats: int) -> None:
    for title, cells, arguments in workloads(entry, side):
        libraries = {name: Library(path) for name, path in paths.items()}
        times = measure({n: partial(each, **arguments) for n, each in libraries.items()}, repeats)
        print(f"{entry}, {title}")
        for name, seconds in times.items():
            print(
                f"  {name:12} {seconds / cells * 1e9:8.2f} ns a cell"
                f" {times['gfortran'] / seconds:6.2f} x gfortran"
                f" {libraries[name].scratch_bytes():14,} bytes of scratch"
            )


def time_on_gpu(entry: str, paths: dict[str, Path], side: int, repeats: int, gpu: Gpu) -> None:
    def queue(launch: Callable[[], object], count: int) -> None:
        for _ in range(count):
            launch()
        gpu.finish()

    for title, cells, on_host in workloads(entry, side):
        arguments = gpu.upload(on_host)
        libraries = {name: GpuLibrary(path) for name, path in paths.items()}
        launches = {name: partial(each.launch, **arguments) for name, each in libraries.items()}
        if entry != "burgers":
            launches["copy"] = partial(gpu.copy, arguments["moved"], arguments["f"])
        # A batch hides the latency of a launch, which is nothing beside Burgers' reference.
        counts = {name: 1 if (entry, name) == ("burgers", "reference") else 20 for name in launches}
        batches = {name: partial(queue, each, counts[name]) for name, each in launches.items()}
        times = {name: total / counts[name] for name, total in measure(batches, repeats).items()}
        print(f"{entry}, {title}")
        for name, seconds in times.items():
            line = f"  {name:12} {seconds * 1e3:8.4f} ms {cells / seconds:9.3g} cells/s"
            if "copy" in times:
                line += f" {times['copy'] / seconds:5.0%} of the copy's speed"
            if name in libraries:
                line += f" {libraries[name].scratch_bytes():14,} bytes of scratch"
            print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("entries", nargs="*", metavar="ENTRY", help=", ".join(stencils.ENTRIES))
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--folder", type=Path, help="keep the libraries here")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--side", type=int, help="of Burgers' mesh: 64, or 128 on a GPU")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    if unknown := set(options.entries) - set(stencils.ENTRIES):
        parser.error(f"there is no entry {unknown.pop()}")
    vendor = options.target.split(":")[0]
    side = options.side or (64 if vendor == "cpu" else 128)
    if side < 32 or side % 32 or options.repeats < 1:
        parser.error("--side must be a multiple of 32, and --repeats at least 1")

    keep_freed_memory()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for entry in options.entries or stencils.ENTRIES:
            build(entry, options.target, folder)
            if options.build_only:
                continue
            found = sorted(folder.glob(f"lib{entry}_*.so"))
            paths = {path.stem.removeprefix(f"lib{entry}_"): path for path in found}
            if vendor == "cpu":
                time_on_cpu(entry, paths, side, options.repeats)
            else:
                gpu = Gpu(vendor, "libamdhip64.so" if vendor == "hip" else "libcuda.so.1")
                time_on_gpu(entry, paths, side, options.repeats, gpu)


if __name__ == "__main__":
    main()
