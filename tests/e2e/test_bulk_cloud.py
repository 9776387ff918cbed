"""A whole scheme with the level loop outside becomes one sweep down each column."""

import re
from pathlib import Path

import numpy as np
import pytest
from library import CallError, Library
from programs import OPT, run

SOURCE = Path(__file__).parent / "inputs/bulk_cloud.f90"
LEVELS = 23


def build(folder, name, *options):
    run(OPT, SOURCE, "--entry=step", *options, "-o", folder / f"lib{name}.so")
    return Library(folder / f"lib{name}.so")


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bulk_cloud")
    return {
        "native": build(folder, "native", "--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off"),
        "strict": build(folder, "strict", "--emit=shared", "--werror", "--math=strict"),
        "fast": build(folder, "fast", "--emit=shared", "--werror"),
    }


def make_arguments(n, **changes):
    dice = np.random.default_rng(5)
    edge = np.linspace(2e4, 1e5, LEVELS + 1) * dice.uniform(0.95, 1, (n, 1))
    q = dice.uniform(0, 1e-3, (n, LEVELS, 4)) * (dice.random((n, LEVELS, 4)) < 0.7)
    q[..., 3] = dice.uniform(1e-5, 8e-3, (n, LEVELS))
    arrays = {
        "edge": edge,
        "p": (edge[:, 1:] + edge[:, :-1]) / 2,
        "t": np.linspace(225, 295, LEVELS) + dice.uniform(-5, 5, (n, LEVELS)),
        "q": q,
        "radius": dice.uniform(0.1, 0.5, (n, LEVELS)),
        "heating": np.full((n, LEVELS), 7.0),
        "change": np.full(q.shape, 7.0),
        "flux": np.full(edge.shape, 7.0),
        "budget": np.full(edge.shape, 7.0),
        "melted": np.full(n, 7.0),
    }
    scalars = {"first": 3, "last": n - 2, "n": n, "m": LEVELS, "top": 4, "closure": 1, "sized": 0}
    arrays = {name: np.asfortranarray(array) for name, array in arrays.items()}
    return arrays | scalars | {"dt": 60.0, "dried": np.array(7, np.int32)} | changes


@pytest.mark.parametrize("target", ["cpu", "cuda:sm_90"])
def test_one_sweep_holds_all_the_physics(target):
    loops = run(
        OPT, SOURCE, "--entry=step", f"--target={target}", "--schedule=auto", "--emit=loops"
    )
    assert len(re.findall(r'scan "k', loops)) == 1 + loops.count("if columns <")
    assert not re.search(r'scan "i', loops)
    assert not re.search(r"transient \w+\(.*\b[nm]\b", loops)


@pytest.mark.parametrize(
    "changes", [{}, {"sized": 1, "closure": 0}, {"top": LEVELS + 2}, {"first": 9, "last": 8}]
)
def test_results_are_the_source_s(libraries, changes):
    results = {}
    for name, library in libraries.items():
        results[name] = make_arguments(1101, **changes)
        library(**results[name])
    for name in ("heating", "change", "flux", "budget", "melted", "dried"):
        expected = results["native"][name]
        np.testing.assert_array_equal(results["strict"][name], expected)
        np.testing.assert_allclose(results["fast"][name], expected, rtol=1e-9, atol=1e-13)


def test_scratch_does_not_grow_with_the_columns(libraries):
    sizes = []
    for n in (2000, 20000):
        libraries["fast"].release()
        libraries["fast"].reserve(**make_arguments(n))
        sizes.append(libraries["fast"].scratch_bytes())
    assert sizes[0] == sizes[1]


def test_the_same_failure_is_reported_every_time(libraries):
    arguments = make_arguments(1101)
    arguments["p"][[1000, 700, 700], [2, 9, 11]] = -1
    for _ in range(5):
        with pytest.raises(CallError, match=r"positive at bulk_cloud.f90:\d+, k = 10, i = 701"):
            libraries["fast"](**arguments)
