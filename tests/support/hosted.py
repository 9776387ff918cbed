"""Runs a Fortran host on a source's own module and on generated ones, and compares its output.

    hosted.py SOURCE MODULE [-DNAME]... [--builds strict,fast,baseline] -- OPTIONS

The host is the part of SOURCE under `#ifdef HOST`, and it uses the module that HOST names. OPTIONS
go to graupel-opt. The generated module must be valid Fortran 2008. The output is printed once.
"""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BUILDS = {
    "strict": ["--emit=shared", "--math=strict"],
    "fast": ["--emit=shared", "--math=fast"],
    "baseline": ["--emit=baseline", "--fc=gfortran -O0"],
}


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"hosted: failed: {' '.join(map(str, command))}\n{done.stdout}")
    return done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=lambda path: Path(path).resolve())
    parser.add_argument("module")
    parser.add_argument("-D", action="append", default=[], dest="defines")
    parser.add_argument("--builds", default="strict,fast")
    parser.add_argument("--compiler", default="gfortran -O0", help="compiles both hosts")
    parser.add_argument("--reference", help="another compiler, for the original alone")
    split = sys.argv.index("--")
    options = parser.parse_args(sys.argv[1:split])
    source = [options.source, *(f"-D{name}" for name in options.defines)]
    fortran = [*options.compiler.split(), "-cpp", "-ffp-contract=off"]
    checks = ["-std=f2008", "-fcheck=all"] if fortran[0] == "gfortran" else []
    os.environ.update(OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")

    with tempfile.TemporaryDirectory() as folder:
        reference = [options.reference or fortran[0], *fortran[1:], f"-DHOST={options.module}"]
        run(*reference, *source, "-o", "original", folder=folder)
        expected = run("./original", folder=folder)
        for build in options.builds.split(","):
            flags = [*sys.argv[split + 1 :], *BUILDS[build], "-o", "libgenerated.so"]
            run("graupel-opt", *source, *flags, folder=folder)
            run(*fortran, *checks, "-c", "generated_mod.f90", folder=folder)
            link = ["generated_mod.o", "-L.", "-lgenerated", f"-Wl,-rpath,{folder}"]
            run(*fortran, *source, "-DHOST=generated_mod", *link, "-o", "host", folder=folder)
            printed = run("./host", folder=folder)
            if printed != expected:
                lines = (text.splitlines(keepends=True) for text in (expected, printed))
                sys.exit("".join(difflib.unified_diff(*lines, reference[0], build)))
    print(expected, end="")


if __name__ == "__main__":
    main()
