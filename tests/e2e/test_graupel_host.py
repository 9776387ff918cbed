"""Graupel under every schedule, called through its Fortran module by a host that traps."""

import numpy as np
import pytest
from programs import INPUTS, ROOT, build_host, run

COLUMNS, LEVELS, IVSTART, IVEND, KSTART = 83, 24, 4, 78, 3
FIELDS = ("dz", "p", "rho", "t", "qv", "qc", "qi", "qr", "qs", "qg", "pflx")
SURFACE = ("qnc", "prr_gsp", "pri_gsp", "prs_gsp", "prg_gsp", "pre_gsp")
SIGNALLING_NAN = 0x7FF4000000000001
SENTINEL = -12345.0
NATIVE = ("--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off")
# A row for each level of each field, and then one for each surface field.
ROWS = np.array([name for name in FIELDS for _ in range(LEVELS)] + list(SURFACE))


@pytest.fixture(scope="module")
def state():
    random = np.random.default_rng(1)
    shape = (LEVELS, COLUMNS)
    height = np.linspace(1, 0, LEVELS)[:, None]
    t = random.uniform(255, 295, COLUMNS) - 50 * height + random.uniform(-6, 6, shape)
    p = 1e5 * np.exp(-1.3 * height) * random.uniform(0.98, 1.02, shape)
    qv = 380 / p * np.exp(17.3 * (t - 273) / (t - 36)) * random.uniform(0.5, 1.1, shape)
    cloudy = np.arange(LEVELS)[:, None] >= random.integers(0, LEVELS + 4, COLUMNS)
    masses = 10 ** random.uniform(-7, -2.7, (5, *shape)) * (random.random((5, *shape)) < 0.4)
    qnc = 10 ** random.uniform(7, 9, (1, COLUMNS))
    dz = random.uniform(100, 500, shape)
    outputs = np.full((LEVELS + 5, COLUMNS), SENTINEL)
    rows = np.vstack(
        (dz, p, p / (287 * t), t, qv, *(masses * cloudy), outputs[:LEVELS], qnc, outputs[LEVELS:])
    )
    bits = rows.view(np.uint64)
    bits[:, : IVSTART - 1] = bits[:, IVEND:] = SIGNALLING_NAN
    bits[: -len(SURFACE)].reshape(-1, *shape)[:, : KSTART - 1] = SIGNALLING_NAN
    return rows


@pytest.fixture(scope="module")
def step(tmp_path_factory, graupel, state):
    folder = tmp_path_factory.mktemp("graupel_host")
    compiler = ("gfortran", "-O2", "-fopenmp", "-ffpe-trap=invalid,zero,overflow")
    host = build_host(folder, compiler, [INPUTS / "graupel_host.f90"], [graupel(*NATIVE)])
    scalars = (
        np.int32([COLUMNS, LEVELS, IVSTART, IVEND, KSTART]).tobytes() + np.float64(30).tobytes()
    )
    (folder / "in").write_bytes(scalars + state.tobytes())

    def step_with(library):
        run(host, "in", "out", cwd=folder, LD_LIBRARY_PATH=library.parent, OMP_NUM_THREADS=3)
        return np.fromfile(folder / "out").reshape(state.shape)

    return step_with


@pytest.fixture(scope="module")
def expected(tmp_path_factory, build, graupel, step):
    """The results of gfortran's build, with SIG and without."""
    without = tmp_path_factory.mktemp("sig") / "graupel.f90"
    text = (ROOT / "kernels/graupel.f90").read_text()
    without.write_text(text.replace("sig(iv,k) = ", "sig(iv,k) = .true. .or. "))
    return {
        True: step(graupel(*NATIVE)),
        False: step(build(without, "--entry=graupel_run", *NATIVE)),
    }


def test_the_state_tells_the_cases_apart(state, expected):
    inside = ~np.isnan(state)
    assert np.isfinite(expected[True][inside]).all()
    assert not np.allclose(expected[True][inside], expected[False][inside], rtol=1e-6, atol=0)
    pflx = expected[True][ROWS == "pflx"]
    assert (pflx == SENTINEL).sum() > 100
    assert (pflx > 0).sum() > 100
    # Every species reaches the ground somewhere, so no tolerance is relative to rounding noise.
    assert (expected[True][-5:-1, IVSTART - 1 : IVEND].max(axis=1) > 1e-6).all()


@pytest.mark.parametrize(
    "flags",
    ["", "--math=strict", "--schedule=reference", "--schedule=reference --math=strict"]
    + [f"--variant={letter}" for letter in "ABCDEFGH"],
)
def test_matches_gfortran(graupel, state, step, expected, flags):
    reference = expected[flags[-1:] not in tuple("BDFH")]
    result = step(graupel(*flags.split()))

    kept = np.isnan(state) | (reference == SENTINEL)
    kept[np.isin(ROWS, ("dz", "p", "rho", "qnc"))] = True
    assert np.array_equal(result.view(np.uint64)[kept], state.view(np.uint64)[kept])
    for name in (*FIELDS[3:], *SURFACE[1:]):
        where = ~kept & (name == ROWS)[:, None]
        incoming = np.where(state[where] == SENTINEL, 0, state[where])
        size = np.maximum(np.abs(reference[where]), np.abs(incoming))
        limit = np.minimum(1e-11 * size.max(), 1e-8 * (size + 1e-6 * size.max()))
        assert (np.abs(result[where] - reference[where]) <= limit).all(), name
