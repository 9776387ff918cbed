"""Builds a kernel in several ways, and compares the libraries on seeded random data.

    same.py SOURCE... [NAME=VALUE]... [options] -- OPTIONS [-- OPTIONS]...

Each group of graupel-opt OPTIONS is compared with the left side. Math is strict unless a group
says otherwise. Reals are drawn from -1..1, integers from 1..3, and logicals are 0 or 1. Integer
scalars must be given. An explicit-shape array finds its own extents; another takes its --shape,
or the leading extents of the shape '*', which defaults to the integer scalars in the order given.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from library import CallError, Guarded, Library

PLAIN = "--schedule=none"
NATIVE = "--emit=baseline --fc='gfortran -O0 -ffp-contract=off'"


def parse(words):
    groups = [[]]
    for word in words:
        if word == "--":
            groups.append([])
        else:
            groups[-1].append(word)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="+", metavar="SOURCE|NAME=VALUE")
    parser.add_argument("--shape", action="append", default=[], metavar="NAME=37x5")
    parser.add_argument("--range", action="append", default=[], metavar="NAME=LOW:HIGH")
    parser.add_argument("--rtol", type=float, default=0, help="of each array's largest magnitude")
    parser.add_argument("--allow-nan", action="store_true", help="let NaN match NaN")
    parser.add_argument("--common", default="", help="options for every build")
    parser.add_argument("--left", help="options for the left side")
    parser.add_argument("--threads", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tool", default="graupel-opt")
    options = parser.parse_intermixed_args(groups[0])
    if len(groups) == 1:
        parser.error("give the right side's options after --")
    scalars = [word for word in options.words if re.match(r"\w+=", word)]
    options.sources = [word for word in options.words if word not in scalars]
    options.scalars = dict(word.split("=") for word in scalars)
    options.shape = split_values(options.shape, "x", int)
    options.range = split_values(options.range, ":", float)
    if options.left is None:
        options.left = PLAIN if options.sources[0].endswith(".mlir") else NATIVE
    return options, groups[1:]


def split_values(words, separator, convert):
    pairs = (word.split("=") for word in words)
    return {name: [convert(part) for part in text.split(separator)] for name, text in pairs}


def build(options, group, path):
    flags = shlex.split(options.common) + group
    if "--emit=baseline" not in flags:
        flags.append("--emit=shared")
        if not any(flag.startswith("--math") for flag in flags):
            flags.append("--math=strict")
    command = [options.tool, *options.sources, *flags, "-o", str(path)]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(f"same: failed: {shlex.join(command)}")
    return Library(path)


def draw(options, p, shape):
    if p.name in options.scalars or p.inquiry:
        text = options.scalars.get(p.name, "1")
        return np.full(shape, float({"true": 1, "false": 0}.get(text, text)), p.dtype, order="F")
    random = np.random.default_rng([options.seed, zlib.crc32(p.name.encode())])
    if p.dtype.kind == "f":
        low, high = options.range.get(p.name, options.range.get("*", (-1, 1)))
        return np.array(random.uniform(low, high, shape), p.dtype, order="F")
    if p.rank == 0 and p.intent == "in" and not p.logical and p.name not in options.range:
        sys.exit(f"same: give the integer '{p.name}' a value")
    low, high = options.range.get(p.name, (0, 1) if p.logical else (1, 3))
    return np.array(random.integers(int(low), int(high) + 1, shape), p.dtype, order="F")


def make_inputs(options, library):
    parameters = {p.name: p for p in library.parameters}
    for name in {*options.scalars, *options.shape, *options.range} - {"*", *parameters}:
        sys.exit(f"same: the kernel has no argument '{name}'")
    sizes = [
        max(int(text), 0)
        for name, text in options.scalars.items()
        if parameters[name].dtype.kind == "i" and not parameters[name].logical
    ]
    leading = options.shape.get("*", sizes) + [3] * 7
    inputs = {
        name: draw(options, p, options.shape.get(name, leading[: p.rank]))
        for name, p in parameters.items()
    }
    while True:
        try:
            library.reserve(**inputs)
        except CallError as error:
            wanted = re.search(r"'(\w+)' .* dimension (\d).* declared with (\d+)", str(error))
            if not wanted or wanted[1] in options.shape:
                sys.exit(f"same: {error}")
            shape = list(inputs[wanted[1]].shape)
            shape[int(wanted[2]) - 1] = int(wanted[3])
            inputs[wanted[1]] = draw(options, parameters[wanted[1]], shape)
        else:
            return inputs


def run(library, inputs, label):
    guarded = {p.name: Guarded(inputs[p.name].astype(p.dtype)) for p in library.parameters}
    outputs = {name: copy.array for name, copy in guarded.items()}
    before = {name: array.tobytes() for name, array in outputs.items()}
    try:
        library(**outputs)
    except CallError as error:
        sys.exit(f"same: {label}: {error}")
    changed = {name for name, array in outputs.items() if array.tobytes() != before[name]}
    for p in library.parameters:
        if not guarded[p.name].intact():
            sys.exit(f"same: {label}: wrote outside '{p.name}'")
        if p.intent == "in" and p.name in changed:
            sys.exit(f"same: {label}: changed the input '{p.name}'")
    if not changed:
        sys.exit(f"same: {label}: the call changed nothing")
    return outputs


def mismatches(options, left, right):
    if left.dtype.kind != "f":
        return left != right
    wrong = (left != right) | (np.signbit(left) != np.signbit(right))
    if options.rtol:
        peak = np.abs(left[np.isfinite(left)]).max(initial=0)
        with np.errstate(invalid="ignore"):
            wrong &= ~(np.abs(left - right) <= options.rtol * peak)
    if options.allow_nan:
        wrong &= ~(np.isnan(left) & np.isnan(right))
    return wrong


def compare(options, left, right, label):
    same = True
    for name, expected in left.items():
        wrong = np.argwhere(np.atleast_1d(mismatches(options, expected, right[name])))
        if len(wrong):
            same = False
            first = tuple(wrong[0])
            values = [np.atleast_1d(side[name])[first] for side in (left, right)]
            hint = " (set a --range, or --allow-nan)" if np.isnan(values).all() else ""
            print(
                f"same: {label}: {len(wrong)} of {expected.size} elements differ, the first being "
                f"{name}({','.join(str(i + 1) for i in first)}): "
                f"{values[0]!r} on the left, {values[1]!r} on the right{hint}",
                file=sys.stderr,
            )
    return same


def main():
    options, groups = parse(sys.argv[1:])
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    same = True
    with tempfile.TemporaryDirectory() as folder:
        library = build(options, shlex.split(options.left), Path(folder, "libleft.so"))
        inputs = make_inputs(options, library)
        left = run(library, inputs, "left side")
        for number, group in enumerate(groups):
            library = build(options, group, Path(folder, f"libright{number}.so"))
            label = shlex.join(group) or "right side"
            same &= compare(options, left, run(library, inputs, label), label)
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
