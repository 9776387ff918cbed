"""What a call does with its arguments, its context and its threads."""

import ctypes
import mmap
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from library import BAD_ARGUMENT, KERNEL_FAILED, OUT_OF_MEMORY, CallError, Guarded, Library
from programs import INPUTS, ROOT, run

PLAIN = ("--schedule=none", "--math=strict")


@pytest.fixture
def columns(build):
    return Library(build(INPUTS / "columns.mlir", *PLAIN, name="columns"))


@pytest.fixture
def checked(build):
    return Library(build(INPUTS / "checked.mlir", *PLAIN, name="checked"))


def field(*shape, seed=0):
    return np.asfortranarray(np.random.default_rng(seed).uniform(-1, 1, shape))


def arguments(n, levels=3, **changes):
    arrays = {"a": field(n, levels), "b": field(n, levels, seed=1), "total": field(n, seed=2)}
    return {"first": 1, "last": n, "levels": levels, "factor": 0.3} | arrays | changes


def call_and_check(library, given):
    box = slice(given["first"] - 1, max(given["last"], 0)), slice(given["levels"])
    a, total = given["a"].copy(), given["total"].copy()
    a[box] = a[box] * given["factor"] + given["b"][box]
    total[box[0]] = np.cumsum(a[box], axis=1)[:, -1]
    library(**given)
    assert np.array_equal(given["a"], a)
    assert np.array_equal(given["total"], total)


def assert_refused(library, given, message):
    before = given["a"].copy()
    with pytest.raises(CallError, match=message) as caught:
        library(**given)
    assert caught.value.status == BAD_ARGUMENT
    assert np.array_equal(given["a"], before)


def test_describes_itself(columns):
    info = columns.info
    assert (info["name"], info["entry"]) == ("columns", "columns")
    assert (info["kind"], info["math"], info["dropped_guards"]) == ("generated", "strict", "")
    assert [(p.name, p.intent, p.rank) for p in columns.parameters[3:]] == [
        ("factor", "in", 0),
        ("a", "inout", 2),
        ("b", "in", 2),
        ("total", "out", 1),
    ]


@pytest.mark.parametrize("n", [1, 63, 65, 100_003])
def test_sizes_between_guard_zones(columns, n):
    guarded = {name: Guarded(arguments(n)[name]) for name in ("a", "b", "total")}
    call_and_check(columns, arguments(n, **{name: g.array for name, g in guarded.items()}))
    assert all(g.intact() for g in guarded.values())


def test_more_than_two_to_the_31_elements(columns):
    n, levels, reserve_nothing = 2**30 + 7, 3, 0x4000
    try:
        memory = mmap.mmap(-1, 8 * n * levels, mmap.MAP_PRIVATE | reserve_nothing)
    except OSError:
        pytest.skip("this system does not allow a sparse mapping of 24 GiB")
    a = np.frombuffer(memory).reshape((n, levels), order="F")
    given = arguments(40, a=a)
    columns(**given)
    assert np.array_equal(a[:40], given["b"])
    assert not a[40:99].any()


def test_no_columns(columns):
    call_and_check(columns, arguments(0))
    call_and_check(columns, arguments(5, first=4, last=3))
    values = columns.values(arguments(0))
    values[4].data = None
    columns.check(columns.abi.call(columns.context, values, 7))


def test_later_calls_take_other_buffers_and_bounds(columns):
    call_and_check(columns, arguments(70))
    call_and_check(columns, arguments(500, 4, first=9, last=480, factor=-2.0) | {"levels": 2})
    call_and_check(columns, arguments(3))


@pytest.mark.parametrize(
    ("view", "is_copied"),
    [
        (lambda big: big[2:39, 1:4], False),
        (lambda big: big[:37, 7:1:-2], False),
        (lambda big: big[1:75:2, :3], True),
        (lambda big: big[40:3:-1, 5:2:-1], True),
        (lambda big: big[:3, :37].T, True),
    ],
)
def test_slices(columns, view, is_copied):
    columns(**arguments(37, first=2))
    needed = columns.scratch_bytes()
    big = field(80, 40)
    call_and_check(columns, arguments(37, first=2, a=view(big), b=view(field(80, 40, seed=5))))
    assert (columns.scratch_bytes() > needed) == is_copied
    view(big)[...] = view(field(80, 40))
    assert np.array_equal(big, field(80, 40))


def test_broadcast_is_read_but_not_written(columns):
    call_and_check(columns, arguments(9, b=np.broadcast_to(field(1, 3), (9, 3))))
    call_and_check(columns, arguments(9, b=np.broadcast_to(field(9, 1), (9, 3))))
    given = arguments(9, a=np.broadcast_to(field(9, 1), (9, 3)))
    assert_refused(columns, given, "'a' is written, but its strides")


def test_overlap_is_exact(columns):
    random = np.random.default_rng(0)
    big = field(12, 4, 12)

    def section():
        steps = random.choice([1, 2, 3, -1, -2], 2)
        starts = [random.integers(4) if step > 0 else -1 - random.integers(4) for step in steps]
        plane = big[:, random.integers(2), :] if random.integers(3) else big[:, :, 1].T
        return plane[starts[0] :: steps[0], starts[1] :: steps[1]]

    seen = set()
    for _ in range(1500):
        given = arguments(0, a=section(), b=section())
        shared = np.shares_memory(given["a"], given["b"])
        seen.add((shared, np.may_share_memory(given["a"], given["b"])))
        if shared:
            assert_refused(columns, given, "'a' is written, but overlaps argument 'b'")
        else:
            columns(**given)
    assert seen == {(True, True), (False, True), (False, False)}


def test_slices_of_one_array(columns):
    q = field(20, 3, 4, 2)
    call_and_check(columns, arguments(20, a=q[:, :, 1, 0], b=q[:, :, 2, 0], total=q[:, 0, 3, 0]))
    call_and_check(columns, arguments(20, 2, a=q[:, 0, 0, :], b=q[:, 1, 0, :]))
    assert_refused(columns, arguments(20, a=q[:, :, 0, 0], total=q[:, 2, 0, 0]), "'total'")


def test_bounds_are_checked(columns):
    assert_refused(columns, arguments(5, last=6), r"'a' has extent 5 in dimension 1.* 1\.\.6")
    assert_refused(columns, arguments(5, first=0), r"'a' .* 0\.\.5")
    assert_refused(columns, arguments(5, b=field(5, 2)), "'b' has extent 2 in dimension 2")
    assert_refused(columns, arguments(5, last=2**31 - 1), "'a' has extent 5")
    assert columns.scratch_bytes() == 0
    call_and_check(columns, arguments(5))
    assert columns.abi.error(columns.context) == b""


@pytest.mark.parametrize(
    ("spoil", "count", "message"),
    [
        (lambda values: None, 6, "columns takes 7 arguments, but was given 6"),
        (lambda values: setattr(values[3], "data", None), 7, "'factor' is a null pointer"),
        (lambda values: setattr(values[5], "data", values[5].data + 4), 7, "'b' is not aligned"),
        (lambda values: values[5].extent.__setitem__(1, -1), 7, "'b' has the negative extent"),
        (lambda values: values[4].stride.__setitem__(1, 2**62), 7, "'a' reach outside"),
    ],
)
def test_malformed_values(columns, spoil, count, message):
    values = columns.values(arguments(5))
    spoil(values)
    with pytest.raises(CallError, match=message):
        columns.check(columns.abi.call(columns.context, values, count))


def test_declared_shapes_are_checked(checked):
    given = {"n": 4, "divisor": np.ones(2, "f"), "x": np.ones(4, "f"), "y": np.ones(4, "f")}
    with pytest.raises(CallError, match="'y' has extent 5 in dimension 1, but is declared with 4"):
        checked(**given | {"y": np.ones(5, "f")})
    with pytest.raises(CallError, match=r"'divisor' has extent 1 .* declared with 2"):
        checked(**given | {"divisor": np.ones(1, "f")})


def test_lowest_failure_is_reported(checked):
    x = np.ones(100_000, "f")
    given = {"n": len(x), "divisor": np.ones(2, "f"), "x": x, "y": x.copy()}
    x[49_000:] = -1
    for _ in range(20):
        with pytest.raises(CallError) as caught:
            checked(**given)
        assert caught.value.status == KERNEL_FAILED
        assert str(caught.value) == 'x is negative, 100%s "sure" (at iteration 49001)'
    x[:] = 1
    checked(**given)


def test_scratch_is_reserved_kept_and_released(columns):
    given = arguments(1000)
    columns.reserve(**given)
    assert np.array_equal(given["a"], arguments(1000)["a"])
    reserved = columns.scratch_bytes()
    assert reserved >= 8000
    call_and_check(columns, given)
    call_and_check(columns, arguments(10))
    assert columns.scratch_bytes() == reserved
    columns.release()
    assert columns.scratch_bytes() == 0
    call_and_check(columns, given)


def test_out_of_memory(columns):
    huge = np.broadcast_to(field(1, 1), (2**30, 2**25))
    with pytest.raises(CallError, match="out of memory") as caught:
        columns(**arguments(5, b=huge))
    assert caught.value.status == OUT_OF_MEMORY
    call_and_check(columns, arguments(5))


def test_threads_share_a_strided_array(columns):
    given = arguments(40_000, a=field(3, 40_000).T, factor=1.0, b=np.ones((40_000, 3), order="F"))
    given["a"][...] = 0

    def work(part):
        library = Library(columns.path)
        for _ in range(30):
            library(**given | {"first": 10_000 * part + 1, "last": 10_000 * (part + 1)})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (given["a"] == 30).all()


def test_default_contexts_are_separate(columns):
    columns.check(columns.abi.call(None, columns.values(arguments(50)), 7))
    assert columns.abi.scratch_bytes(ctypes.c_void_p()) > 0
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(columns.abi.scratch_bytes, None).result() == 0


def test_python_gets_threads_only_for_threaded_maps_and_survives_a_fork(build, columns, tmp_path):
    serial = tmp_path / "serial.mlir"
    serial.write_text(re.sub(r"{threads.*}", "", (INPUTS / "columns.mlir").read_text()))
    script = f"""
import os, numpy as np, library
def call(path):
    columns = library.Library(path)
    a, b = np.ones((2, 999, 1))
    columns(first=1, last=999, levels=1, factor=2, a=a, b=b, total=np.ones(999))
    assert (a == 3).all()
before = len(os.listdir("/proc/self/task"))
call({str(build(serial, *PLAIN))!r})
assert "libgomp" not in open("/proc/self/maps").read()
call({str(columns.path)!r})
assert len(os.listdir("/proc/self/task")) == before + 2
if os.fork() == 0:
    call({str(columns.path)!r})
else:
    assert os.wait()[1] == 0
"""
    run(sys.executable, "-c", script, OMP_NUM_THREADS=3, PYTHONPATH=ROOT / "tests/support")


@pytest.mark.parametrize(
    ("in_parent", "in_child", "threads"),
    [
        ("call(first); second = Library(second)", "call(second)", 1),
        ("call(first)", "call(Library(second))", 1),
        ("use_openmp()", "call(first)", 1),
        ("", "call(first)", 3),
    ],
    ids=["loaded before", "loaded after", "the host's own threads", "no threads before"],
)
def test_a_fork_never_waits_for_its_parents_threads(
    columns, tmp_path, in_parent, in_child, threads
):
    script = f"""
import ctypes, os, shutil, signal, numpy as np
from library import Library
def call(columns):
    a, b = np.ones((2, 999, 1))
    columns(first=1, last=999, levels=1, factor=2, a=a, b=b, total=np.ones(999))
    assert (a == 3).all()
def use_openmp():
    body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda data: None)
    ctypes.CDLL("libgomp.so.1").GOMP_parallel(body, None, 0, 0)
first = Library({str(columns.path)!r})
second = shutil.copy(first.path, {str(tmp_path)!r})
{in_parent}
if os.fork() == 0:
    signal.alarm(60)
    {in_child}
    print(len(os.listdir("/proc/self/task")))
else:
    assert os.wait()[1] == 0
"""
    environment = {"OMP_NUM_THREADS": 3, "PYTHONPATH": ROOT / "tests/support"}
    assert run(sys.executable, "-c", script, **environment) == f"{threads}\n"
