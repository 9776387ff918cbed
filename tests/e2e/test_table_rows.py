"""Fast math rounds to the same whole numbers as gfortran."""

import numpy as np
import pytest
from library import Library
from processors import PROCESSORS, Kernel
from programs import OPT, run
from table_rows import FLAGS, SOURCE, make_arguments

CASES = [(processor, "auto") for processor in PROCESSORS]
CASES += [("avx2", schedule) for schedule in ("none", "reference", "split", "grid")]


@pytest.mark.parametrize(("processor", "schedule"), CASES)
@pytest.mark.parametrize("precision", FLAGS)
def test_roundings_are_gfortrans(build, tmp_path, precision, processor, schedule):
    source = (SOURCE, *FLAGS[precision])
    expected = make_arguments(precision)
    Library(build(*source, "--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off"))(**expected)
    assert not np.isnan(expected["r"]).any()

    scheduled = tmp_path / "scheduled.mlir"
    target = f"--target=cpu:{PROCESSORS[processor][0]}"
    run(OPT, *source, target, f"--schedule={schedule}", "-o", scheduled)
    kernel = Kernel(build, tmp_path, processor, scheduled.read_text(), "fast")
    rows = kernel(*make_arguments(precision).values())[-1]
    for column, (actual, wanted) in enumerate(zip(rows.T, expected["r"].T, strict=True), 1):
        np.testing.assert_array_equal(actual, wanted, f"r(:, {column})")
