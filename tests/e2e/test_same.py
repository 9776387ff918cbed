"""The comparison that the lit tests rely on can fail."""

import sys

import pytest
from programs import INPUTS, OPT, ROOT, run

SAME = (sys.executable, ROOT / "tests/support/same.py", f"--tool={OPT}", INPUTS / "columns.mlir")
SIZES = ("first=2", "levels=4", "--shape", "*=40x5")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("last=39", "--", "--schedule=none"), 0, ""),
        (("last=39", "--", "--precision=f32"), 1, "elements differ"),
        (("last=39", "--rtol=1e-5", "--", "--precision=f32"), 0, ""),
        (("last=39", "factor=nan", "--", "--schedule=none"), 1, "--allow-nan"),
        (("last=1", "--", "--schedule=none"), 1, "the call changed nothing"),
    ],
)
def test_verdict(arguments, status, message):
    assert message in run(*SAME, *SIZES, *arguments, status=status)
