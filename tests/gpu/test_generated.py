"""What the back end generates gives the right results: on a card, or emulated by CUDA's mock."""

import crowded
import in_range
import numpy as np
import pytest
import table_rows
from cases import assert_same, atmosphere, copied, on_device, refusal
from catalogue import DEVICE, FUNCTIONS, SHAPES, get
from library import KERNEL_FAILED, CallError, Library

pytestmark = [
    pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


def draw(n, m, s):
    random = np.random.default_rng(n)
    a, b = random.uniform(-1, 1, (m, n)).T, random.uniform(-1, 1, n)
    return {"n": n, "m": m, "a": a, "b": b, "s": np.array(s)}


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_processors_bits(gpu, load, name):
    library, processor = load(name), Library(get(f"lib{name.split('_')[0]}_cpu.so"))
    for size in ((1, 2, 0.7), (131, 7, 0.7), (600, 3, 1.2), (70, 33, 2.0)):
        arguments, expected = draw(*size), draw(*size)
        try:
            processor(**expected)
        except CallError as error:
            assert refusal(KERNEL_FAILED, library, **gpu.upload(arguments)) == str(error)
        else:
            assert_same(on_device(gpu, library, arguments), expected)


def test_a_written_scalar_may_stay_on_the_host(gpu, load):
    changed = False
    for name in ("between", "reduce"):
        arguments, expected = draw(131, 7, 0.7), draw(131, 7, 0.7)
        Library(get(f"lib{name}_cpu.so"))(**expected)
        scalar = arguments.pop("s")
        resident = gpu.upload(arguments)
        load(f"{name}_auto")(s=scalar, **resident)
        assert_same(gpu.download(resident) | {"s": scalar}, expected)
        changed |= scalar != 0.7
    assert changed


@pytest.mark.parametrize("name", ["masked", "reduced"])
def test_host_arrays_that_a_mask_keeps_in_range(load, name):
    library, processor = load(name), Library(get(f"lib{name}_cpu.so"))
    for size in in_range.SIZES:
        arguments, expected = in_range.draw(*size), in_range.draw(*size)
        processor(**expected)
        library.call_host(**arguments)
        assert_same(arguments, expected)


@pytest.mark.parametrize("used", [0, 200, 300])
def test_chunks_do_not_lengthen_a_local_array(load, used):
    library, arguments = load("fewer"), in_range.draw(300, 8, used or 300, 8) | {"used": used}
    expected = copied(arguments)
    Library(get("libfewer_cpu.so"))(**expected)
    # Only a call whose arrays have all the columns can be cut, and so fit into less memory.
    library.limit_memory(arguments["a"].nbytes if used == 300 else 0)
    library.call_host(**arguments)
    assert_same(arguments, expected)


@pytest.mark.parametrize("padded", [False, True])
def test_more_parameters_than_a_launch_holds(gpu, load, padded):
    library, given = load("crowded"), crowded.arguments(131, 1, padded)
    expected = crowded.expected(given)
    assert np.array_equal(on_device(gpu, library, given)["total"], expected)
    library.call_host(**given)
    assert np.array_equal(given["total"], expected)
    given["total"][70] = -1
    assert "negative" in refusal(KERNEL_FAILED, library, **gpu.upload(given))


def test_a_graph_keeps_all_its_parameters(gpu, load):
    library, stream = load("crowded"), gpu.stream()
    library.set_stream(stream)
    cases = [crowded.arguments(70, seed, padded=seed == 2) for seed in (1, 2, 3)]
    residents = [gpu.upload(case) for case in cases]
    with gpu.capture(stream) as replay:
        library.launch(**residents[0])
        library.launch(**residents[1])
    library(**residents[2])
    replay()
    for case, resident in zip(cases, residents, strict=True):
        assert np.array_equal(gpu.download(resident, stream)["total"], crowded.expected(case))


def test_a_size_from_the_data_is_checked(gpu, load):
    library, given = load("substeps_auto"), draw(5, 2, 1e6)
    message = refusal(KERNEL_FAILED, library, **gpu.upload(given))
    assert "the local array 'history' is too large for a GPU" in message


def test_graupel_with_equal_and_with_unequal_strides(gpu, load):
    library, arguments = load("auto_f64"), atmosphere(150, ivstart=3, ivend=141, kstart=2)
    expected = copied(arguments)
    Library(get("libcpu.so"))(**expected)
    narrow = on_device(gpu, library, arguments)
    for name in ("t", "qv", "qc", "qi", "qr", "qs", "qg", "pflx", "prr_gsp", "pre_gsp"):
        assert np.abs(narrow[name] - expected[name]).max() <= 1e-11 * np.abs(expected[name]).max()

    wide = on_device(gpu, library, arguments | {"t": np.pad(arguments["t"], ((0, 5), (0, 0)))})
    assert_same(wide | {"t": wide["t"][:150]}, narrow)


def test_fast_functions_keep_their_bounds(gpu, load):
    """docs/gpu.md states these bounds, in units in the last place."""
    random = np.random.default_rng(1)
    sizes = [0, np.finfo(float).tiny, 0.5, 1, 2, 1500, 1e30, 1e300, np.inf, np.nan]
    specials = np.array([*sizes, *np.negative(sizes)])
    small = np.exp2(random.uniform(-60, 0, 3000))
    parts = (random.uniform(-1100, 1100, 3000), np.exp2(random.uniform(-1000, 1000, 3000)))
    parts += (random.uniform(-2, 2, 9000), small, 1 + small, 1 - small)
    x = np.concatenate((*parts, np.repeat(specials, len(specials))))
    y = np.concatenate(
        (random.uniform(-9, 9, sum(map(len, parts))), np.tile(specials, len(specials)))
    )
    results = np.zeros((len(x), len(FUNCTIONS)), order="F")
    results = on_device(gpu, load("functions"), {"x": x, "y": y, "r": results})["r"]

    wide = x.astype(np.longdouble)
    for (name, bound), result in zip(FUNCTIONS.items(), results.T, strict=True):
        exact = wide / y if "div" in name else getattr(np, name)(wide)
        rounded = exact.astype(float)
        is_special = ~np.isfinite(rounded) | (exact == 0)
        assert np.array_equal(result[is_special], rounded[is_special], equal_nan=True), name
        is_usual = ~is_special & (np.abs(exact) > 1e-307) & (np.abs(exact) < 1e308)
        if name == "div":
            is_usual &= np.abs(x) > 1e-290  # or else the remainder that corrects it is subnormal
        errors = np.abs(result - exact) / np.spacing(np.abs(rounded))
        assert errors[is_usual].max() <= bound, name


@pytest.mark.parametrize("precision", table_rows.FLAGS)
def test_fast_math_picks_the_table_rows_of_strict_math(gpu, load, precision):
    expected = table_rows.make_arguments(precision)
    Library(get(f"librows_{precision}_cpu.so"))(**expected)
    actual = on_device(gpu, load(f"rows_{precision}"), table_rows.make_arguments(precision))
    for column, (rows, wanted) in enumerate(zip(actual["r"].T, expected["r"].T, strict=True), 1):
        np.testing.assert_array_equal(rows, wanted, f"r(:, {column})")


def test_functions_that_reach_a_rounding_are_rounded_once(gpu, load):
    random = np.random.default_rng(2)
    sizes = np.array([0, 0.5, 1, 2, 3, 1500, np.inf, np.nan])
    specials = np.concatenate((sizes, -sizes))
    parts = [
        (random.uniform(-700, 700, 3000), random.integers(-9, 9, 3000)),
        (np.exp2(random.uniform(-1000, 1000, 3000)), random.uniform(-1, 1, 3000)),
        (random.uniform(0.5, 2, 3000), random.uniform(-1000, 1000, 3000)),
        (1 + random.uniform(-1e-9, 1e-9, 999), random.uniform(-1e11, 1e11, 999)),
        (np.full(23, 10), np.arange(23)),
        ([10**k for k in range(19)], np.full(19, 0.5)),
        (np.repeat(specials, len(specials)), np.tile(specials, len(specials))),
    ]
    x, y = (np.concatenate(side, dtype=float) for side in zip(*parts, strict=True))
    arguments = {"n": len(x), "x": x, "y": y, "rounded": np.zeros_like(x)}
    arguments["r"] = np.zeros((len(x), 5), order="F")
    results = on_device(gpu, load("accurate"), arguments)["r"]

    wide = x.astype(np.longdouble)
    functions = (np.exp(wide), np.log(wide), np.log10(wide), wide**y, wide / y)
    for column, (result, exact) in enumerate(zip(results.T, functions, strict=True)):
        rounded = exact.astype(float)
        is_special = ~np.isfinite(rounded) | (exact == 0)
        np.testing.assert_array_equal(result[is_special], rounded[is_special], f"column {column}")
        is_usual = (np.abs(exact) > 1e-307) & (np.abs(exact) < 1e307)
        errors = np.abs(result - exact) / np.spacing(np.abs(rounded))
        assert errors[is_usual].max() <= 0.502, column
