"""A library runs an initialiser once for each set of inputs, and shares what it keeps."""

import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from library import BAD_ARGUMENT, KERNEL_FAILED, CallError, Library
from programs import OPT, run
from tabulated import LOOK_UP, draw, expect, refresh

MILLION = 1_000_000


def check(library, arguments):
    expected = expect(arguments)
    library(**arguments)
    assert np.array_equal(arguments["t"], expected)


@pytest.fixture
def path(build, tmp_path):
    """A copy of the library, which has kept nothing yet."""
    return Path(shutil.copy(build(*LOOK_UP), tmp_path))


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("--math=strict", "--schedule=reference"),
        ("--schedule=none",),
        ("--schedule=grid",),
        ("--sdf-specialize=argument=n value=70",),
    ],
)
def test_other_inputs_take_effect(build, flags):
    library = Library(build(*LOOK_UP, *flags))
    for rows, growth in ((1000, 3.0), (1000, 5.0), (MILLION, 5.0), (1000, 3.0), (2, -0.0)):
        check(library, draw(70, rows, growth))
        assert library.scratch_bytes() < 1000
    arguments = draw()
    check(library, arguments)
    arguments["profile"][:] = np.roll(arguments["profile"], 1)
    check(library, arguments)
    check(library, arguments | {"profile": np.repeat(arguments["profile"][::-1], 2)[::2]})


def test_saved_ir_keeps_its_set_up(build, tmp_path):
    saved = tmp_path / "saved.mlir"
    run(OPT, *LOOK_UP, "--schedule=auto", "--werror", "-o", saved)
    for flags in ((), ("--schedule=auto",)):
        check(Library(build(saved, *flags)), draw())


def test_after_a_refresh_an_array_is_read_once(path):
    first, second, arguments = Library(path), Library(path), draw()
    refresh(first)
    check(first, arguments)
    unchanged = expect(arguments)
    arguments["profile"] += 1
    second(**arguments)
    assert np.array_equal(arguments["t"], unchanged)
    refresh(first)
    check(second, arguments)
    check(first, arguments)


def test_errors_are_reported_by_every_call(path):
    library = Library(path)
    for _ in range(2):
        for arguments, status, text in (
            (draw(rows=1), KERNEL_FAILED, "a table needs two rows"),
            (draw() | {"profile": np.ones(99)}, BAD_ARGUMENT, "'profile' has extent 99"),
        ):
            with pytest.raises(CallError, match=text) as caught:
                library(**arguments)
            assert caught.value.status == status
            assert np.array_equal(arguments["t"], draw()["t"])
        check(library, draw())


def test_threads_with_the_same_and_with_other_inputs(path):
    def work(thread):
        library = Library(path)
        for step in range(60):
            check(library, draw(32 + thread % 2, 20_000, float((thread + step // 3) % 5)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_memory_is_bounded(path):
    def count_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    library, before = Library(path), count_bytes()
    for growth in range(60):
        check(library, draw(32, MILLION, float(growth)))
    # A sanitizer holds on to 256 MB of freed memory.
    assert count_bytes() - before < 40 * 8 * MILLION


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_sets_up(path):
    done = threading.Event()

    def keep_setting_up():
        library, growth = Library(path), 0.0
        while not done.is_set():
            growth += 1
            library(**draw(1, 4 * MILLION, growth))

    thread = threading.Thread(target=keep_setting_up)
    thread.start()
    try:
        for _ in range(5):
            done.wait(0.02)
            if (child := os.fork()) == 0:
                status = 1
                try:
                    signal.alarm(60)
                    check(Library(path), draw())
                    status = 0
                finally:
                    os._exit(status)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        done.set()
        thread.join()
