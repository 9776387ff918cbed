"""Compile time follows the amount of code, so that must grow linearly with the source."""

import runpy

from programs import OPT, ROOT, run

write_long_kernel = runpy.run_path(ROOT / "benchmarks/compile_time.py")["write_long_kernel"]


def test_code_grows_linearly(tmp_path):
    lines = []
    for statements in (10, 100, 1000):
        write_long_kernel(tmp_path / "long.f90", statements)
        lines.append(run(OPT, tmp_path / "long.f90", "--emit=llvm").count("\n"))
    assert lines[0] < lines[1] < 11 * lines[0]
    assert lines[1] < lines[2] < 11 * lines[1]
