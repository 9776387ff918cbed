"""The Burgers and Vlasov kernels, against a processor's strict build, which has gfortran's bits."""

import numpy as np
import pytest
import stencils
from cases import assert_same, copied, on_device
from catalogue import DEVICE, get
from library import Library

pytestmark = pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated")


def each_case(name):
    """The given arguments, those of them that the entry takes, and the processor's results."""
    processor = Library(get(f"lib{name}_cpu.so"))
    for given in stencils.cases(name):
        taken = {p.name: given[p.name] for p in processor.parameters}
        expected = copied(taken)
        processor(**expected)
        yield given, taken, expected


@pytest.mark.parametrize("name", ["burgers", "vlasov"])
def test_strict_math_gives_the_processors_bits(gpu, load, name):
    library = load(f"{name}_strict")
    for _, taken, expected in each_case(name):
        assert_same(on_device(gpu, library, taken), expected)


@pytest.mark.parametrize("name", stencils.ENTRIES)
def test_fast_math_is_within_the_tolerances_and_repeats(gpu, load, name):
    library = load(f"{name}_fast")
    for given, taken, expected in each_case(name):
        results = on_device(gpu, library, taken)
        assert stencils.used_tolerance(name, given, results, expected) <= 1
        assert_same(on_device(gpu, library, taken), results)


@pytest.mark.parametrize("padded", [None, 0, 1, 2, 3])
def test_host_arrays_of_rank_five(gpu, load, padded):
    _, taken, expected = next(each_case("burgers"))
    if padded is not None:
        widths = [(0, 3 * (axis == padded)) for axis in range(5)]
        for name in [name for name, value in taken.items() if np.ndim(value) == 5]:
            whole = np.asfortranarray(np.pad(taken[name], widths))
            taken[name] = whole[tuple(map(slice, taken[name].shape))]
    load("burgers_strict").call_host(**taken)
    assert_same(taken, expected)
