"""graupel demo and graupel doctor, and the tutorial."""

import re
import sys

from programs import BIN, ROOT, run


def test_demo(tmp_path):
    output = run(BIN / "graupel", "demo", "--columns=64", cwd=tmp_path)
    assert "\nPASS\n" in output
    assert re.search(r"^libgraupel.so .* [\d.]+x ", output, re.MULTILINE)
    assert not list(tmp_path.iterdir())


def test_doctor(tmp_path):
    output = run(BIN / "graupel", "doctor", CUDA_HOME=tmp_path)
    assert re.match(r"cpu\n +build +yes\n +run +yes\n", output)
    assert re.search(r"\ncpu:.*\n +build +yes\n +run +no: .*another processor", output)
    assert re.search(r"\ncuda:sm_90\n +build +no: ", output)


def test_tutorial(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text()
    script = tmp_path / "tutorial.py"
    script.write_text(
        "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    )
    output = run(sys.executable, script, cwd=tmp_path, MPLBACKEND="agg")
    assert "the speed of reference" in output
    assert (tmp_path / "variants.png").read_bytes().startswith(b"\x89PNG")
    assert "PASS" in run(
        BIN / "graupel-run", "verify", "libtuned.so", "--input=clouds.nc", "--against=libplain.so",
        cwd=tmp_path,
    )  # fmt: skip
