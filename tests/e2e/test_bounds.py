"""A call that data keep within its arrays is run, and touches nothing beyond them."""

import in_range
import numpy as np
import pytest
from library import Library
from processors import PROCESSORS, Kernel, assert_same_bits
from programs import INPUTS, OPT, build_host, run

NATIVE = ("--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off")
CASES = [
    *(("masked", processor, "--schedule=auto") for processor in PROCESSORS),
    ("masked", "avx2", "--sdf-carry"),
    ("reduced", "avx2", "--sdf-reduce"),
    ("leaving", "avx2", "--schedule=auto"),
    ("leaving", "neon", "--schedule=auto"),
]


@pytest.mark.parametrize(("entry", "processor", "schedule"), CASES)
def test_arrays_between_faulting_pages(build, tmp_path, entry, processor, schedule):
    source = (in_range.SOURCE, f"--entry={entry}")
    scheduled = tmp_path / "scheduled.mlir"
    target = f"--target=cpu:{PROCESSORS[processor][0]}"
    run(OPT, *source, schedule, target, "--math=strict", "-o", scheduled)
    kernel = Kernel(build, tmp_path, processor, scheduled.read_text())
    native = Library(build(*source, *NATIVE))
    for size in in_range.SIZES:
        expected = in_range.draw(*size)
        native(**expected)
        for fence in ("before", "after"):
            results = kernel(*in_range.draw(*size).values(), fence=fence)
            for (name, values), result in zip(expected.items(), results, strict=True):
                assert_same_bits(result, values, f"{name} for {size}")


@pytest.mark.parametrize(
    ("compiler", "host"), [("gcc -std=c99", "empty_host.c"), ("gfortran", "empty_host.f90")]
)
def test_empty_blocks_from_a_host(build, tmp_path, compiler, host):
    library = build(in_range.SOURCE, "--entry=leaving")
    assert run(build_host(tmp_path, compiler.split(), [INPUTS / host], [library])) == "passed\n"


def test_the_sum_of_nothing_is_plus_zero_in_fast_math(build):
    total = np.array(1.0)
    Library(build(in_range.SOURCE, "--entry=summed"))(x=np.zeros(0), total=total)
    assert_same_bits(total, np.array(0.0), "total")
