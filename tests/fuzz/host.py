"""Writes, builds and runs the Fortran program that calls a kernel, in its original module or in the
generated one. Both are in one executable, and each run calls only one of them."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from commands import call, execute
from program import wrap_lines

HEAD = """\
#include "kernel.f90"
#include "built_mod.f90"
program host
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int32_t, c_ptr
  use fuzz, only: {original}
  use built_mod, only: {built}
  implicit none
  interface
    integer(c_int32_t) function next_case() bind(c)
      import
    end function
    type(c_ptr) function next_argument() bind(c)
      import
    end function
  end interface
  logical :: is_built, is_first = .true.
"""
# If a generator errs, the original stops at a bad subscript or at a real that it has not set.
FLAGS = (
    *("-O0", "-ffp-contract=off", "-fcheck=bounds", "-fno-backtrace", "-w", "-pipe"),
    *("-finit-real=snan", "-finit-integer=-99999", "-finit-derived"),
    *("-ffpe-trap=invalid,zero,overflow", "-ffpe-summary=none", "-fuse-ld=gold"),
)
# Threads that outnumber the cores must not spin. Fresh memory from malloc is not zero.
ENVIRONMENT = {"OMP_NUM_THREADS": 3, "OMP_WAIT_POLICY": "passive", "MALLOC_PERTURB_": 1}


class Stop(NamedTuple):
    """The end of the host during a call."""

    status: int
    message: str


def compile_fences(path):
    call(path.parent, "gcc", "-O1", "-c", Path(__file__).with_name("fences.c"), "-o", path)


def _call_either(name, actual):
    calls = (f"call built_{name}({actual})", f"call {name}({actual})")
    return ["if (is_built) then", calls[0], "else", calls[1], "end if"]


def write_host(program):
    host = program.host
    procedures = ["kernel", *host.setups]
    lines, reads = list(host.declarations), []
    for name, type_, shape in program.arguments:
        deferred = f", contiguous, dimension({','.join(':' * len(shape))})" if shape else ""
        extents = f", [{', '.join(shape)}]" if shape else ""
        lines.append(f"{type_}, pointer{deferred} :: {name}")
        reads.append(f"call c_f_pointer(next_argument(), {name}{extents})")
    lines += ["is_built = command_argument_count() > 0", "do while (next_case() /= 0)", *reads]
    for name, actual in host.setups.items():
        lines += ["if (is_first) then", *_call_either(name, actual), "end if"]
    lines += ["is_first = .false."] * (not host.repeats_setups)
    lines += [*host.before, *_call_either("kernel", host.call), *host.after, "end do"]
    head = HEAD.format(
        original=", &\n    ".join([*procedures, *host.uses]),
        built=", &\n    ".join(f"built_{name} => {name}" for name in procedures),
    )
    return head + wrap_lines(lines) + "end program\n"


def build_host(program, folder, fences):
    (folder / "host.F90").write_text(write_host(program))
    link = (fences, "libbuilt.so", "-Wl,-rpath,$ORIGIN")
    call(folder, "gfortran", *FLAGS, "host.F90", *link, "-o", "host")


def _encode(program, case):
    blocks = (case[argument.name].tobytes("F") for argument in program.arguments)
    return b"+" + b"".join(struct.pack("=Q", len(block)) + block for block in blocks)


def _decode(program, case, output, offset):
    results = {}
    for name, _, _ in program.arguments:
        like = case[name]
        values = np.frombuffer(output, like.dtype, like.size, offset)
        results[name] = values.reshape(like.shape, order="F")
        offset += like.nbytes
    return results


def run_host(program, folder, is_built, **environment):
    """Gives each call's results, or its Stop. The calls after a Stop get a new process."""
    outcomes = []
    while cases := program.cases[len(outcomes) :]:
        stdin = b"".join(_encode(program, case) for case in cases)
        if not outcomes:
            (folder / "cases.bin").write_bytes(stdin)
        command = ("./host", "built") if is_built else ("./host",)
        result = execute(folder, *command, stdin=stdin, **ENVIRONMENT, **environment)
        offset = 0
        for case in cases:
            size = sum(case[argument.name].nbytes for argument in program.arguments)
            if offset + size > len(result.stdout):
                outcomes.append(Stop(result.returncode, result.stderr.strip()[-1000:]))
                break
            outcomes.append(_decode(program, case, result.stdout, offset))
            offset += size
    return outcomes
