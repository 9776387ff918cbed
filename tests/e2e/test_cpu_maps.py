"""Vectorised and threaded maps do what their iterations would do one after another."""

import os

import numpy as np
import pytest
from library import OUT_OF_MEMORY, CallError, Library
from processors import HERE, PROCESSORS, Kernel, assert_same_bits
from random_maps import LEVELS, KernelFailedError, Program

SHAPES = ("flat", "tiled", "grid", "serial")
WIDTHS = (4, 8, 2, 16, 1, 4, 32)
# Set GRAUPEL_RANDOM_MAPS for a longer search.
SEEDS = range(int(os.environ.get("GRAUPEL_RANDOM_MAPS", "32")))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_map(build, tmp_path, seed):
    processor = list(PROCESSORS)[seed // len(SHAPES) % len(PROCESSORS)]
    program = Program(seed, SHAPES[seed % len(SHAPES)], WIDTHS[seed % len(WIDTHS)])
    kernel = Kernel(build, tmp_path, processor, program.text)
    random = np.random.default_rng(seed)
    # columns, lo, hi, doom, threads, fence
    for n, lo, hi, doom, threads, fence in (
        (67, 1, 67, 0, 3, "after"),
        (64, 1, 64, 0, 1, "before"),
        (41, 4, 37, 0, 2, "after"),
        (1, 1, 1, 0, 3, "after"),
        (5, 4, 3, 0, 3, "before"),
        (67, 2, 67, 2, 3, "after"),
        (67, 1, 67, 5, 2, "before"),
    ):
        x, y = random.uniform(-1, 1, (2, n, LEVELS))
        arguments = (lo, hi, doom, x, y.copy(), 0.0, np.full(n, -1, np.int32), 0)
        try:
            total, listed = program.run(lo, hi, doom, x, y)
        except KernelFailedError as failure:
            with pytest.raises(CallError, match=str(failure)):
                kernel(*arguments, fence=fence, threads=threads)
            continue
        *_, new_y, new_total, entries, length = kernel(*arguments, fence=fence, threads=threads)
        assert_same_bits(new_y, y, "y")
        assert new_total == total
        assert length == len(listed)
        assert list(entries) == listed + [-1] * (n - len(listed))


@pytest.mark.parametrize("processor", PROCESSORS)
def test_reductions_keep_their_order(build, tmp_path, processor):
    text = (HERE.parent / "codegen/cpu-reductions.mlir").read_text()
    random = np.random.default_rng(0)
    x, bin_of = random.normal(size=(37, 5)), random.integers(1, 4, 37, np.int32)
    kernel = Kernel(build, tmp_path, processor, text)
    *_, rows, bins, peak, total = kernel(x, bin_of, np.zeros(37), np.zeros(3), -np.inf, 0.0)
    # cumsum adds in order.
    assert_same_bits(rows, x.cumsum(axis=1)[:, -1], "rows")
    assert list(bins) == [x[bin_of == k].T.cumsum()[-1] for k in (1, 2, 3)]
    assert peak == x.max()
    assert total == x.cumsum()[-1]


def test_transients_are_reserved_ahead(build):
    library = Library(build(str(HERE / "inputs/scratch.mlir"), "--schedule=none"))
    y, i = np.zeros(23), np.arange(1, 24)
    library.reserve(size=7, y=y)
    reserved = library.scratch_bytes()
    assert reserved >= 100_000 * 4 * 8
    library(size=7, y=y)
    assert library.scratch_bytes() == reserved
    assert_same_bits(y, np.array([0.5, 2, 4])[i % 3] * i * 7, "y")

    # This many bytes are 0 modulo 2**64.
    with pytest.raises(CallError) as refusal:
        library(size=2**32, y=y)
    assert refusal.value.status == OUT_OF_MEMORY


@pytest.mark.parametrize("step", [1, 3])
def test_subscripts_beyond_32_bits(build, tmp_path, step):
    first = 2**32 - 20
    source = tmp_path / "far.mlir"
    source.write_text(f"""
      sdf.program @f(%y: !sdf.array<?xf32> {{sdf.name = "y", sdf.intent = "inout"}}) {{
        %first = arith.constant {first + 1} : index
        %step = arith.constant {step} : index
        %n = sdf.extent %y, 0 : <?xf32>
        sdf.map "end" %i = %first to %n step %step {{
          %old = sdf.read %y[%i] : <?xf32>
          %new = arith.negf %old : f32
          sdf.write %new, %y[%i] : <?xf32>
        }} {{threads = 1, vector = 8}}
      }}""")
    # The file is sparse, so only the pages that are touched take room.
    y = np.memmap(tmp_path / "field", np.float32, "w+", shape=first + 45)
    (tmp_path / "field").unlink()
    y[first:] = expected = np.arange(1.0, 46)
    Library(build(str(source), "--schedule=none"))(y=y)
    expected[::step] *= -1
    assert_same_bits(y[first:], expected, "y")
