"""The arithmetic and elementary functions of the CPU back end, on each family of processor."""

import ctypes
import ctypes.util
import itertools
import platform
import subprocess
import sys

import numpy as np
import pytest
from processors import HERE, PROCESSORS, Kernel, apply_elementwise, assert_same_bits, elementwise

TYPES = {"f64": np.float64, "f32": np.float32}
# docs/numerics.md states these bounds, in units in the last place.
BOUNDS = {"exp2": 2, "exp": 2, "log2": 3, "log": 3, "log10": 4}
SAMPLES = 40_001

on_each_processor = pytest.mark.parametrize("processor", PROCESSORS)
in_each_type = pytest.mark.parametrize("element", TYPES)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def evaluate(build, tmp_path, processor):
    def run(element, lines, columns, widths, math="strict"):
        text = elementwise(element, "abc"[: len(columns)], lines, widths)
        kernel = Kernel(build, tmp_path, processor, text, math)
        return apply_elementwise(kernel, columns, lines, widths)

    return run


def specials(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.tiny, 0.5, 1, 2, 2.5, 3, 1500, 1e15, 1e30, limits.max, np.inf, np.nan]
    return np.array([*sizes, *np.negative(sizes, dtype=float)], dtype)


def pairs(values):
    return list(np.array(list(itertools.product(values, repeat=2)), values.dtype).T)


def check_error(actual, exact, bound, what):
    """Results below 1.5 times the smallest normal number may be flushed to zero."""
    rounded = exact.astype(actual.dtype)
    special = ~np.isfinite(rounded) | (exact == 0)
    assert_same_bits(actual[special], rounded[special], what)
    flushed = (np.abs(exact) < 1.5 * np.finfo(actual.dtype).tiny) & (actual == 0)
    unit = np.ldexp(np.longdouble(1), np.frexp(exact)[1] - 1 - np.finfo(actual.dtype).nmant)
    ratio = (np.abs(actual - exact) / unit / bound)[~special & ~flushed]
    print(f"{what}: {ratio.max():.2f} of the bound")
    assert ratio.max() <= 1, what


@on_each_processor
@in_each_type
def test_fast_functions_keep_their_bounds(evaluate, element):
    dtype, random = TYPES[element], np.random.default_rng(1)
    top = np.finfo(dtype).maxexp
    small = np.exp2(random.uniform(-60, 0, SAMPLES)) * random.choice([-1, 1], SAMPLES)
    whole = np.arange(3.0 - top, top)
    parts = [
        random.uniform(-top - 60, top + 60, SAMPLES),
        random.uniform(-2, 2, SAMPLES),
        random.uniform(0.5, 2, 2 * SAMPLES),
        np.exp2(random.uniform(2 - top, top - 1e-4, SAMPLES)),
        -np.exp2(random.uniform(0, top - 1e-4, SAMPLES // 10)),
        small,
        1 + small,
        specials(dtype),
        whole,
        np.exp2(whole),
    ]
    a = np.concatenate(parts).astype(dtype)
    b = random.uniform(-4, 4, len(a)).astype(dtype)
    b[::3] = np.round(b[::3])
    a, b = np.concatenate(([a, b], pairs(specials(dtype))), axis=1)

    lines = [*(f"%r = math.{name} %a : $T" for name in BOUNDS), "%r = math.powf %a, %b : $T"]
    *results, power = evaluate(element, lines, [a, b], (1, 4, 32), "fast")
    wide = a.astype(np.longdouble)
    for (name, bound), result in zip(BOUNDS.items(), results, strict=True):
        check_error(result, getattr(np, name)(wide), bound, name)

    results = dict(zip(BOUNDS, results, strict=True))
    chosen = np.isin(a, whole)
    assert_same_bits(results["exp2"][chosen], np.ldexp(dtype(1), a[chosen].astype(int)), "exp2")
    chosen = np.isin(a, np.exp2(whole))
    assert_same_bits(results["log2"][chosen], np.log2(a[chosen]), "log2")

    # Within its error of the largest finite number, a power may overflow.
    exact = np.power(wide, b)
    chosen = ~np.isclose(np.abs(exact), np.finfo(dtype).max, rtol=1e-4)
    bound = 2 + 4 * np.abs(np.nan_to_num(b * np.log2(np.abs(wide))))
    check_error(power[chosen], exact[chosen], bound[chosen], "pow")


@on_each_processor
@in_each_type
def test_strict_functions_are_those_of_the_c_library(evaluate, element, processor):
    dtype = TYPES[element]
    random = np.random.default_rng(2).uniform(0, 3, (2, 301)).astype(dtype)
    a, b = np.concatenate((random, pairs(specials(dtype))), axis=1)
    calls = {f"math.{name} %a": (name, a) for name in (*BOUNDS, "sin", "tanh", "erf", "cbrt")}
    calls["math.powf %a, %b"] = ("pow", a, b)
    calls["math.atan2 %a, %b"] = ("atan2", a, b)
    calls["arith.remf %a, %b"] = ("fmod", a, b)
    results = evaluate(element, [f"%r = {call} : $T" for call in calls], [a, b], (1, 8))

    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    for (name, *operands), result in zip(calls.values(), results, strict=True):
        function = getattr(libm, name + ("f" if element == "f32" else ""))
        function.restype = np.ctypeslib.as_ctypes_type(dtype)
        function.argtypes = [function.restype] * len(operands)
        expected = np.array(list(map(function, *operands)), dtype)
        if PROCESSORS[processor][1] == platform.machine():
            assert_same_bits(result, expected, name)
        else:
            np.testing.assert_allclose(result, expected, 4 * np.finfo(dtype).eps, err_msg=name)


def repeated_squaring(x, n):
    result, left = np.ones_like(x), np.abs(n)
    while np.any(left):
        result, x, left = np.where(left % 2, result * x, result), x * x, left // 2
    return np.where(n < 0, 1 / result, result)


@on_each_processor
@in_each_type
def test_exact_operations_on_reals(evaluate, element):
    a, b = pairs(np.append(specials(TYPES[element]), TYPES[element](1.1)))
    n = np.resize(np.arange(-9, 10), len(a))
    cases = {
        "%r = arith.divf %a, %b : $T": a / b,
        "%r = arith.maxnumf %a, %b : $T": np.where((a > b) | np.isnan(b), a, b),
        "%r = arith.minnumf %a, %b : $T": np.where((a < b) | np.isnan(b), a, b),
        "%r = math.copysign %a, %b : $T": np.copysign(a, b),
        "%r = math.rsqrt %a : $T": 1 / np.sqrt(a),
        "%r = math.floor %a : $T": np.floor(a),
        "%r = math.roundeven %a : $T": np.rint(a),
        "%e = arith.constant -7 : i32 %r = math.fpowi %a, %e : $T, i32": repeated_squaring(a, -7),
        "%e = arith.fptosi %c : $T to i32 %r = math.fpowi %a, %e : $T, i32": repeated_squaring(
            a, n
        ),
    }
    unordered = np.isnan(a) | np.isnan(b)
    ordered = {"eq": a == b, "gt": a > b, "ge": a >= b, "lt": a < b, "le": a <= b}
    ordered["ne"] = (a < b) | (a > b)
    truths = {"ord": ~unordered, "uno": unordered}
    for name, truth in ordered.items():
        truths |= {f"o{name}": truth, f"u{name}": truth | unordered}
    for name, truth in truths.items():
        cases[f"%t = arith.cmpf {name}, %a, %b : $T %r = arith.uitofp %t : i1 to $T"] = truth * 1.0
    results = evaluate(element, list(cases), [a, b, n.astype(a.dtype)], (1, 4))
    for (line, expected), result in zip(cases.items(), results, strict=True):
        assert_same_bits(result, expected, line)


@on_each_processor
def test_integer_operations_never_trap(evaluate):
    a, b = pairs(np.array([0, 1, -1, 2, -2, 3, 7, -7, 31, 2**31 - 1, -(2**31)], np.int32))
    x, y = a.astype(np.int64), b.astype(np.int64)
    divisor = np.where(y == 0, 1, y)
    powers = [
        pow(int(p), abs(int(q)), 2**32) * (q >= 0 or abs(p) == 1) for p, q in zip(x, y, strict=True)
    ]
    cases = {
        "arith.divsi": (x - np.fmod(x, divisor)) // divisor,
        "arith.remsi": np.fmod(x, divisor),
        "arith.divui": (x % 2**32) // (divisor % 2**32),
        "arith.floordivsi": np.where(y == 0, x, x // divisor),
        "arith.ceildivsi": np.where(y == 0, x, -(-x // divisor)),
        "arith.maxui": np.maximum(x % 2**32, y % 2**32),
        "arith.minsi": np.minimum(x, y),
        "math.ipowi": np.array(powers),
    }
    cases = {f"%r = {name} %a, %b : $T": value for name, value in cases.items()}
    cases["%low, %r = arith.mulsi_extended %a, %b : $T"] = x * y >> 32
    cases["%r = math.absi %a : $T"] = np.abs(x)
    for (line, expected), result in zip(
        cases.items(), evaluate("i32", list(cases), [a, b], (1, 8)), strict=True
    ):
        np.testing.assert_array_equal(result, expected.astype(np.int32), line)


def test_coefficients_are_up_to_date():
    folder = HERE.parents[1] / "codegen/math"
    derived = subprocess.check_output([sys.executable, folder / "coefficients.py"], text=True)
    assert derived == (folder / "Coefficients.inc").read_text()
