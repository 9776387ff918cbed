"""The Burgers and Vlasov kernels on the processor, against gfortran and against their physics."""

import ctypes
import re

import numpy as np
import pytest
import stencils
from library import Guarded, Library
from programs import ROOT, build_host, run

GFORTRAN = ("--emit=baseline", "--fc=gfortran -O1 -ffp-contract=off")


@pytest.fixture
def compiled(build):
    def build_entry(name, *flags):
        kernel, procedure = stencils.ENTRIES[name]
        is_lifted = name == kernel and "--emit=baseline" not in flags
        source = ROOT / "kernels" / f"{kernel}.{'mlir' if is_lifted else 'f90'}"
        return build(source, f"--entry={procedure}", *flags, name=name)

    return build_entry


def call(path, arguments):
    library = Library(path)
    guarded = {p.name: Guarded(np.asarray(arguments[p.name], p.dtype)) for p in library.parameters}
    library(**{name: copy.array for name, copy in guarded.items()})
    assert all(copy.intact() for copy in guarded.values())
    return {name: copy.array for name, copy in guarded.items()}


def assert_same_bits(results, expected):
    for name, values in expected.items():
        assert results[name].tobytes() == values.tobytes(), name


@pytest.mark.parametrize("schedule", ["auto", "reference"])
@pytest.mark.parametrize("name", ["burgers", "vlasov"])
def test_strict_math_gives_gfortrans_bits(compiled, name, schedule):
    path = compiled(name, "--math=strict", f"--schedule={schedule}")
    for given in stencils.cases(name):
        assert_same_bits(call(path, given), call(compiled(name, *GFORTRAN), given))


@pytest.mark.parametrize("name", stencils.ENTRIES)
def test_fast_math_is_within_the_tolerances(compiled, name):
    for given in stencils.cases(name):
        expected = call(compiled(name, *GFORTRAN), given)
        assert stencils.used_tolerance(name, given, call(compiled(name), given), expected) <= 1


def test_step_limit_of_the_same_state_has_the_same_bits(compiled):
    given = stencils.burgers(5, 3, 2, 37) | {"dt": 0.0, "keep": 0.0}
    assert_same_bits(call(compiled("burgers"), given), call(compiled("burgers", *GFORTRAN), given))


@pytest.mark.parametrize("name", ["burgers", "vlasov"])
def test_bits_do_not_depend_on_the_threads(compiled, name):
    given = stencils.burgers(5, 3, 2, 37) if name == "burgers" else stencils.vlasov(37, 19, 70)
    openmp = ctypes.CDLL("libgomp.so.1")
    usual = openmp.omp_get_max_threads()
    results = []
    for threads in (1, 2, 3, 7, 7):
        openmp.omp_set_num_threads(threads)
        results.append(call(compiled(name), given))
    openmp.omp_set_num_threads(usual)
    for other in results[1:]:
        assert_same_bits(other, results[0])


def test_fusion_shrinks_burgers_scratch(compiled):
    """Nothing is run, so the memory is never touched."""
    given = stencils.burgers(8, 8, 8, 1)
    shape = (*given["u"].shape[:-1], 512)
    given |= {name: np.empty(shape, order="F") for name in ("u0", "u", "unew")}
    given |= {"nblocks": shape[-1], "width": np.ones(shape[-1])}
    openmp = ctypes.CDLL("libgomp.so.1")
    usual = openmp.omp_get_max_threads()
    openmp.omp_set_num_threads(16)
    sizes = []
    for schedule in ("reference", "auto"):
        library = Library(compiled("burgers", "--math=strict", f"--schedule={schedule}"))
        library.reserve(**given)
        sizes.append(library.scratch_bytes())
    openmp.omp_set_num_threads(usual)
    assert sizes[0] >= 7 * given["u"].nbytes
    assert 0 < 60 * sizes[1] <= sizes[0]


def run_driver(compiled, folder, name):
    source = ROOT / f"examples/stencils/{name}_driver.f90"
    text = run(build_host(folder, ["gfortran", "-O1", "-std=f2008"], [source], [compiled(name)]))
    return lambda label: [float(x) for x in re.findall(rf"{label}[^:\n]*: *([-+.\dE]+)", text)]


def test_burgers_conserves_and_converges(compiled, tmp_path):
    figures = run_driver(compiled, tmp_path, "burgers")
    assert figures("drift") == [pytest.approx(0, abs=1e-13)]
    assert figures("order in space") == [pytest.approx(5, abs=0.1)] * 3
    assert figures("order in time") == [pytest.approx(2, abs=0.1)] * 3


def test_vlasov_conserves_and_shifts(compiled, tmp_path):
    figures = run_driver(compiled, tmp_path, "vlasov")
    assert figures("drift") == [pytest.approx(0, abs=1e-13)] * 2
    assert figures("mean velocity") == [pytest.approx(0, abs=1e-12)] * 2
    assert figures("shifted shape")[1] < 2e-4
    assert figures("order")[0] > 4
