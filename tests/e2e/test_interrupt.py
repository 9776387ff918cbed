"""A signal ends the compiler and what it is running, and leaves no temporary folder."""

import os
import signal
import subprocess

import pytest
from programs import OPT


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_behind(tmp_path, number):
    # Flang waits for the included file, which is a pipe that stays empty.
    os.mkfifo(tmp_path / "slow.inc")
    (tmp_path / "kernel.f90").write_text('subroutine work(x)\ninclude "slow.inc"\nend\n')
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    compiler = subprocess.Popen(
        [OPT, tmp_path / "kernel.f90"],
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    with (tmp_path / "slow.inc").open("w"):
        assert list(temporary.iterdir())
        compiler.send_signal(number)
        assert compiler.wait(timeout=60) == -number
    assert not list(temporary.iterdir())
