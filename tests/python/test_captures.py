"""Captures in Python."""

import graupel
import numpy as np
import pytest
from programs import ROOT, run
from runner import clouds, runner


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capture")
    library = folder / "libcapturing.so"
    flags = ("--capture", "--math=strict", "--emit=shared", "-o", library)
    run(graupel._tools.find("graupel-opt"), ROOT / "kernels/graupel.mlir", *flags)
    data = ("--input", clouds("--columns", 100), "--chunk-columns", 32)
    runner("run", library, *data, "--output", folder / "out.nc", GRAUPEL_CAPTURE=folder / "calls")
    return folder / "calls"


def test_a_capture_replays_to_the_models_bits(calls):
    dataset = graupel.read_capture(calls)
    assert dataset.sizes["column"] == 100
    assert not np.array_equal(dataset["t"], dataset["t.after"])
    library = graupel.kernel().using(math="strict").compile()
    part = dataset.isel(column=slice(40, 70)).copy(deep=True)
    for each in (dataset, part):
        library.run(each)
        for name in ("t", "qr", "prr_gsp"):
            np.testing.assert_array_equal(each[name], each[f"{name}.after"])
    with pytest.raises(TypeError, match="no argument 'x'"):
        library.bind(dataset, x=1)
    with pytest.raises(graupel.Error, match="out of range"):
        graupel.read_capture(calls, time=1)
