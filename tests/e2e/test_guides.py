"""The commands in the guides run as they are printed."""

import os
import re
import shutil

import pytest
from programs import BIN, ROOT, run

PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def follow(guide, folder):
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / guide).read_text(), re.DOTALL)
    return run("bash", "-ec", "".join(commands), cwd=folder, PATH=PATH, OMP_NUM_THREADS=2)


@pytest.mark.skipif(not (BIN / "graupel").exists(), reason="needs the Python package")
def test_port_your_scheme(tmp_path):
    folder = shutil.copytree(ROOT / "examples/porting", tmp_path / "a model")
    printed = follow("porting.md", folder)
    original, *ported = map(float, re.findall(r"rain: +(\S+) mm", printed))
    assert original > 0.01
    assert ported == [pytest.approx(original, abs=2e-9)] * 3
    assert "1000 columns, 40 levels, from 16 of 16 captured calls" in printed
    assert re.search(r"\nenergy .* ok\n", printed)

    def make():
        return run("make", "ported", cwd=folder, PATH=PATH)

    assert "graupel-opt" not in make()
    constants = folder / "src/constants.inc"
    constants.write_text(constants.read_text().replace("2.5e6", "2.0e6"))
    assert "graupel-opt" in make()
    run("make", "original", cwd=folder)
    assert run(folder / "ported", cwd=folder) == run(folder / "original", cwd=folder)
    assert f"{original:.9f}" not in run(folder / "ported", cwd=folder)


def test_add_a_pass():
    printed = follow("adding-a-pass.md", ROOT)
    assert "def UnrollPass" in printed
    assert "Passed: 1" in printed
