"""Runs sdf text on each family of processor, natively or under QEMU, between faulting pages."""

import functools
import os
import platform
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from library import KERNEL_FAILED, MAX_RANK, OK, WRONG_MACHINE, CallError

HERE = Path(__file__).parent
PROCESSORS = {
    "sse2": ("x86-64", "x86_64"),
    "avx2": ("x86-64-v3", "x86_64"),
    "avx512": ("x86-64-v4", "x86_64"),
    "neon": ("neoverse-n1", "aarch64"),
}


@functools.cache
def host_command(architecture, folder):
    """Builds the host program, and returns the command that starts it."""
    compiler, launcher = "cc", []
    if architecture != platform.machine():
        compiler = shutil.which("clang-22")
        root = Path(f"/usr/{architecture}-linux-gnu")
        launcher = [f"qemu-{architecture}", "-L", root]
        if not (compiler and shutil.which(launcher[0]) and (root / "lib/crt1.o").exists()):
            pytest.skip(f"needs clang-22, {launcher[0]} and a C library in {root}")
    cross = [f"--target={architecture}-linux-gnu", "-fuse-ld=lld"] if launcher else []
    host = folder / f"host-{architecture}"
    source = HERE / "inputs/fenced_host.c"
    subprocess.run(
        [compiler, *cross, "-I", HERE.parents[1], source, "-ldl", "-o", host], check=True
    )
    return [*launcher, host]


class Kernel:
    """A library for one processor. A call takes the arguments in order, and returns them all."""

    def __init__(self, build, folder, processor, text, math="strict"):
        cpu, architecture = PROCESSORS[processor]
        self.host = host_command(architecture, folder.parent)
        source = folder / f"source{len(list(folder.iterdir()))}.mlir"
        source.write_text(text)
        self.path = build(str(source), "--schedule=none", f"--math={math}", f"--target=cpu:{cpu}")

    def __call__(self, *arguments, fence="after", threads=3):
        arrays = [np.asarray(argument) for argument in arguments]
        request = b"".join(
            np.array([a.nbytes, *a.shape, *[0] * (MAX_RANK - a.ndim)], np.int64).tobytes()
            + a.tobytes("F")
            for a in arrays
        )
        symbol = self.path.stem.removeprefix("lib") + "_graupel_library"
        done = subprocess.run(
            [*self.host, self.path, symbol, fence],
            input=request,
            capture_output=True,
            env={**os.environ, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"},
            timeout=300,
            check=False,
        )
        if done.returncode == WRONG_MACHINE:
            pytest.skip(done.stderr.decode())
        if done.returncode == KERNEL_FAILED:
            raise CallError(KERNEL_FAILED, done.stderr.decode())
        assert done.returncode == OK, (done.returncode, done.stderr.decode())
        offsets = np.cumsum([0, *(a.nbytes for a in arrays)])
        return [
            np.frombuffer(done.stdout, a.dtype, a.size, offset).reshape(a.shape, order="F")
            for a, offset in zip(arrays, offsets, strict=False)
        ]


def elementwise(element, operands, lines, widths):
    """A program (x, y) that applies each line to the columns of x, named by `operands`.

    y[i, line, w] gets the line's last value %r, computed in vectors of widths[w] lanes.
    """
    text = [
        f'sdf.program @f(%x: !sdf.array<?x?x{element}> {{sdf.name = "x", sdf.intent = "in"}},',
        f'  %y: !sdf.array<?x?x?x{element}> {{sdf.name = "y", sdf.intent = "out"}}) {{',
        f"%n = sdf.extent %x, 0 : <?x?x{element}>",
        *(f"%c{k} = arith.constant {k} : index" for k in range(1, len(lines) + len(widths) + 3)),
    ]
    for w, width in enumerate(widths, 1):
        for k, line in enumerate(lines, 1):
            text += [
                f'sdf.map "m{w}_{k}" %i = %c1 to %n step %c1 {{',
                *(
                    f"%{name} = sdf.read %x[%i, %c{column}] : <?x?x{element}>"
                    for column, name in enumerate(operands, 1)
                ),
                line.replace("$T", element),
                f"sdf.write %r, %y[%i, %c{k}, %c{w}] : <?x?x?x{element}>",
                f"}} {{vector = {width}}}",
            ]
    return "\n".join([*text, "}"])


def apply_elementwise(kernel, columns, lines, widths):
    """Runs an `elementwise` program, checks that all widths agree, and returns the results."""
    x = np.stack(columns, axis=1)
    y = kernel(x, np.zeros((len(x), len(lines), len(widths)), x.dtype))[1]
    for w in range(1, len(widths)):
        for k, line in enumerate(lines):
            assert_same_bits(y[:, k, w], y[:, k, 0], f"{line} in {widths[w]} lanes")
    return list(y[:, :, 0].T)


def assert_same_bits(actual, expected, what):
    """Any NaN matches any other."""
    np.testing.assert_array_equal(actual, expected, what)
    known = expected == expected
    np.testing.assert_array_equal(np.signbit(actual)[known], np.signbit(expected)[known], what)
