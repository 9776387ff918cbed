"""The compiled Graupel kernel: every schedule against ICON, gfortran and the equations."""

import copy
import json
import re
from functools import cache

import numpy as np
import physics
import pytest
from library import Guarded, Library
from programs import OPT, ROOT, run
from runner import (
    DATA,
    RESULTS,
    assert_same_bits,
    clouds,
    graupel_arguments,
    needs_data,
    read,
    results,
    runner,
)

SOURCE = ROOT / "kernels/graupel.f90"
GFORTRAN = ("--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off")
STRICT = "--math=strict"
SCHEDULES = {
    "auto": (),
    "strict": (STRICT, "--schedule=reference"),
    **{variant: (f"--variant={variant}",) for variant in "ABCDEFGH"},
}
PRECISIONS = {"f64": (), "f32": ("--precision=f32",)}
WITHOUT_MASK, WITHOUT_SIG = set("EFGH"), set("BDFH")
WATER = ("qv", "qc", "qi", "qr", "qs", "qg")
WRITTEN = ("t", *WATER, *RESULTS[7:])

each_schedule = pytest.mark.parametrize("schedule", SCHEDULES)
each_precision = pytest.mark.parametrize("precision", PRECISIONS)


def generated():
    """An odd number of columns, which holds every kind of weather."""
    return ("--input", clouds("--columns", 1101, "--levels", 40), "--qnc", 2e8)


def verify_on(library, name, reference, *options):
    qnc = 100 if name.startswith("icon") else 2e8
    files = ("--input", DATA / f"{name}.nc", "--reference", DATA / f"{name}.{reference}-f64.nc")
    runner("verify", library, *files, "--qnc", qnc, *options)


def call(library, arguments):
    """Returns the arguments as the library leaves them, having checked the memory around them."""
    guarded = {name: Guarded(x) for name, x in arguments.items() if isinstance(x, np.ndarray)}
    arguments = arguments | {name: each.array for name, each in guarded.items()}
    Library(library)(**arguments)
    assert all(each.intact() for each in guarded.values())
    return arguments


@pytest.fixture(scope="module")
def gfortran(build, tmp_path_factory):
    """gfortran's build of the source; without SIG, of a copy in which that is always true."""
    text, count = re.subn(r"sig\(iv,k\) = .*", "sig(iv,k) = .true.", SOURCE.read_text())
    assert count == 1
    sig_off = tmp_path_factory.mktemp("source") / "sig_off.f90"
    sig_off.write_text(text)

    def build_baseline(*defines, sig=True, entry="graupel_run"):
        return build(SOURCE if sig else sig_off, f"--entry={entry}", *GFORTRAN, *defines)

    return build_baseline


@needs_data
@each_precision
@each_schedule
def test_against_icons_results(graupel, schedule, precision):
    library = graupel(*SCHEDULES[schedule], *PRECISIONS[precision])
    for name in ("icon-sample", "storms"):
        verify_on(library, name, "ref", "--reference-f32", DATA / f"{name}.ref-f32.nc")
    if precision == "f64":
        verify_on(library, "branches", "sig-off" if schedule in WITHOUT_SIG else "ref")


@each_precision
@each_schedule
def test_against_gfortran(graupel, gfortran, schedule, precision):
    library = graupel(*SCHEDULES[schedule], *PRECISIONS[precision])
    sig = schedule not in WITHOUT_SIG
    others = (
        "--against",
        gfortran(sig=sig),
        "--against-f32",
        gfortran("-DSINGLE_PRECISION", sig=sig),
    )
    assert f"({precision}:" in runner("verify", library, *generated(), *others)


def test_the_generated_clouds_tell_the_physics_apart(gfortran):
    for other in (gfortran(sig=False), gfortran("-DICON_2024_01"), gfortran(entry="graupel_step")):
        assert "FAIL" in runner("verify", other, *generated(), "--against", gfortran(), status=1)


@needs_data
def test_release_2024_01_gives_the_published_results(build):
    for name in ("icon-sample", "icon-tiny"):
        verify_on(build(SOURCE, "--entry=graupel_run", "-DICON_2024_01"), name, "published")


@needs_data
def test_the_full_step_gives_icons_results(build):
    verify_on(build(SOURCE, "--entry=graupel_step"), "branches", "step")


@pytest.mark.parametrize(
    ("entry", "defines"),
    [("graupel_run", ["-DICON_2024_01"]), ("graupel_step", []), ("saturation_adjustment", [])],
)
def test_the_other_entries_against_gfortran(build, gfortran, entry, defines):
    library = build(SOURCE, f"--entry={entry}", *defines)
    runner("verify", library, *generated(), "--against", gfortran(*defines, entry=entry))


def retuned(folder, width, tile):
    """The strict `auto` schedule, with another vector width and tile size."""
    text = run(OPT, ROOT / "kernels/graupel.mlir", STRICT, "--schedule=auto", "--emit=schedule")
    text, widths = re.subn(r"\bwidth=\d+", f"width={width}", text)
    text, tiles = re.subn(r"\bsize=\d+", f"size={tile}", text)
    assert widths > 0 < tiles
    (folder / "schedule").write_text(text)
    return f"--schedule={folder / 'schedule'}"


@pytest.mark.parametrize(
    ("precision", "options"),
    [
        ("f64", ("--schedule=none",)),
        ("f64", ("--schedule=auto",)),
        ("f64", ("--variant=G",)),  # MASK off changes nothing without negative input.
        ("f64", ("--sdf-guard=name=MASK mode=gather",)),
        ("f64", (2, 50)),
        ("f64", (16, 64)),
        ("f32", ("--schedule=auto",)),
        ("f32", (1, 7)),
    ],
    ids=str,
)
def test_strict_math_gives_the_same_bits(graupel, precision, options, tmp_path):
    if isinstance(options[0], int):
        options = (retuned(tmp_path, *options),)
    library = graupel(STRICT, *options, *PRECISIONS[precision])
    reference = graupel(*SCHEDULES["strict"], *PRECISIONS[precision])
    inputs = [generated()]
    if DATA.is_dir():
        inputs.append(("--input", DATA / "branches.nc", "--qnc", 2e8))
    for data in inputs:
        expected = results(reference, *data, OMP_NUM_THREADS=2)
        for threads, chunk in ((1, 5000), (3, 5000), (8, 333)):
            actual = results(library, *data, "--chunk-columns", chunk, OMP_NUM_THREADS=threads)
            assert_same_bits(actual, expected)


def select(arguments, columns):
    arrays = {name: x[columns] for name, x in arguments.items() if isinstance(x, np.ndarray)}
    return arguments | arrays | {"nvec": len(columns), "ivend": len(columns)}


@each_precision
@pytest.mark.parametrize("schedule", ["auto", "A", "H"])
def test_fast_math_bits_survive_permuting_and_reblocking(graupel, schedule, precision):
    library = graupel(*SCHEDULES[schedule], *PRECISIONS[precision])
    dtype = {"f64": np.float64, "f32": np.float32}[precision]
    arguments = graupel_arguments(read(generated()[1]), dtype)
    whole = call(library, arguments)
    shuffled = np.random.default_rng(1).permutation(arguments["nvec"])
    for columns in (shuffled, *np.split(shuffled, [1, 4, 36, 99, 164, 421])):
        assert_same_bits(call(library, select(arguments, columns)), select(whole, columns), WRITTEN)


@each_precision
def test_scratch_does_not_grow_with_the_columns(graupel, precision, tmp_path):
    def scratch(columns):
        libraries = [graupel(*SCHEDULES[name], *PRECISIONS[precision]) for name in ("auto", "A")]
        options = ("--columns", columns, "--levels=10", "--warmup=0", "--repeats=1")
        runner("bench", *libraries, *options, "--json", tmp_path / "b.json", OMP_NUM_THREADS=2)
        return [
            each["scratch_bytes"]
            for each in json.loads((tmp_path / "b.json").read_text())["results"]
        ]

    few, many = scratch(4096), scratch(100_003)
    assert many[0] == few[0]
    assert many[1] > 20 * few[1]  # The reference schedule's does, so the measure is alive.


@cache
def corner_cases():
    """Columns whose species lie on, just above and below the thresholds, or are negative. Outside
    the range to work on, everything is a signalling NaN; pflx holds a sentinel inside it."""
    rng = np.random.default_rng(1)
    shape = columns, levels = 3001, 5

    def choose(*values):
        """Most columns are uniform, so that no large value hides a small one."""
        field = rng.choice(values, shape)
        field[:2500] = field[:2500, :1]
        return field

    a = {"nvec": columns, "ke": levels, "ivstart": 4, "ivend": columns - 6, "kstart": 3, "dt": 30}
    a["dz"] = rng.uniform(50, 400, shape)
    a["t"] = choose(230.0, 245.0, 260.0, 270.0, 274.0, 285.0)
    a["p"] = np.full(shape, 7e4)
    a["rho"] = a["p"] / (physics.RD * a["t"])
    a["qv"] = choose(-1e-9, 0.4, 0.4, 0.97, 1.02, 1.02) * np.vectorize(physics.qsw)(
        a["t"], a["rho"]
    )
    for name, more in (("qc", [1e-6]), ("qi", []), ("qr", []), ("qs", [1e-7]), ("qg", [])):
        on = [physics.EPS, *more]
        a[name] = choose(0, 0, -1e-13, 1e-4, physics.EPS, *on, *np.nextafter(on, 1))
    a["qnc"] = rng.uniform(5e7, 5e8, columns)
    a |= {name: np.full(columns, -7.0) for name in RESULTS[-5:]} | {"pflx": np.full(shape, -7.0)}

    for x in a.values():
        if isinstance(x, np.ndarray):
            outside = np.ones(x.shape, bool)
            outside[(slice(3, -6), slice(2, None))[: x.ndim]] = False
            x.view(np.uint64)[outside] = 0x7FF0_0000_0000_0001
    return a


@cache
def corner_results(mask, sig):
    expected = copy.deepcopy(corner_cases())
    physics.graupel_run(expected, mask=mask, sig=sig)
    return expected


def assert_corner_cases(actual, mask=True, sig=True):
    """Each species is judged against its own size in the column, which may be as small as 1e-15."""
    given, expected = corner_cases(), corner_results(mask, sig)

    def size(*names):
        fields = [abs(a[name][3:-6, 2:]) for a in (given, expected) for name in names]
        return np.max(fields, axis=(0, 2))

    sizes = {name: size(name) for name in WATER} | {"t": 1e-3 * size("t")}
    sizes |= {f"pr{x}_gsp": 10 * size("q" + x) + abs(expected[f"pr{x}_gsp"][3:-6]) for x in "risg"}
    sizes["pflx"] = sum(sizes[f"pr{x}_gsp"] for x in "risg")
    sizes["pre_gsp"] = 3e6 * sizes["pflx"]
    for name in WRITTEN:
        untouched = np.isnan(expected[name]) | (expected[name] == -7)
        assert actual[name][untouched].tobytes() == given[name][untouched].tobytes(), name
        x, wanted = (np.where(untouched, 0, a[name])[3:-6].T for a in (actual, expected))
        wrong = ~(abs(x - wanted) <= 1e-9 * sizes[name])
        assert not wrong.any(), (name, np.argwhere(wrong)[:5])


def test_the_corner_cases_hold_what_they_claim():
    given, expected = corner_cases(), corner_results(True, True)
    assert 0.02 < (expected["pflx"] == -7).mean() < 0.5
    assert (expected["qr"] < 0).any()
    assert ((given["qr"] < 0) & (expected["qr"] == 0)).any()
    assert not (corner_results(False, True)["qr"] < 0).any()


def test_corner_cases_in_the_source(gfortran):
    assert_corner_cases(call(gfortran(), corner_cases()))


@each_schedule
def test_corner_cases(graupel, schedule):
    actual = call(graupel(*SCHEDULES[schedule]), corner_cases())
    assert_corner_cases(actual, schedule not in WITHOUT_MASK, schedule not in WITHOUT_SIG)


@pytest.mark.parametrize("options", [(), (STRICT,), GFORTRAN], ids=["fast", "strict", "gfortran"])
def test_the_adjustment_takes_exactly_six_newton_steps(build, options):
    # Far above saturation, where the iteration has not yet converged; then ordinary points.
    points = [(230, 0.04, 0), (250, 0.06, 0), (280, 0.009, 1e-4), (280, 0.002, 1e-4)]
    t, qv, qc = (np.array(values, float).reshape(-1, 1) for values in zip(*points))
    fixed = {"rho": 1.0, "qi": 1e-5, "qr": 2e-4, "qs": 3e-5, "qg": 4e-5}
    arguments = {"ke": 1, "ivstart": 1, "ivend": len(t), "kstart": 1, "t": t, "qv": qv, "qc": qc}
    arguments |= {name: np.full_like(t, value) for name, value in fixed.items()}
    after = call(build(SOURCE, "--entry=saturation_adjustment", *options), arguments)
    actual = np.hstack([after["t"], after["qv"], after["qc"]])

    def expected(steps):
        others = {x: fixed["q" + x] for x in "irsg"}
        return [physics.adjust(t, 1.0, others | {"v": v, "c": c}, steps) for t, v, c in points]

    np.testing.assert_allclose(actual, expected(6), rtol=1e-11)
    for steps in (5, 7):
        assert not np.allclose(actual, expected(steps), rtol=1e-8, atol=0)


@pytest.mark.parametrize("path", sorted(ROOT.glob("kernels/tuned/*")), ids=lambda path: path.stem)
def test_shipped_schedules_against_gfortran(graupel, gfortran, path):
    """A processor ignores what is meant for a GPU, so it can check those too."""
    others = ("--against", gfortran(), "--against-f32", gfortran("-DSINGLE_PRECISION"))
    printed = runner("verify", graupel(f"--schedule={path}"), *generated(), *others)
    assert f"({path.stem[-3:]}:" in printed
