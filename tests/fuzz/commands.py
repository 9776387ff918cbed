"""Runs commands in a seed's folder, and logs them there so that a failure can be repeated."""

import os
import shlex
import subprocess

SECONDS = 300


class Fault(Exception):
    pass


class Refusal(Exception):
    """One that the caller allowed."""


def execute(folder, *command, stdin=b"", **environment):
    words = [str(word) for word in command]
    settings = {name: str(value) for name, value in environment.items()}
    with (folder / "commands.sh").open("a") as log:
        print(shlex.join([*(f"{n}={v}" for n, v in settings.items()), *words]), file=log)
    try:
        result = subprocess.run(
            words,
            input=stdin,
            capture_output=True,
            cwd=folder,
            env=os.environ | settings,
            timeout=SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Fault(f"{shlex.join(words)} ran for more than {SECONDS} s") from None
    result.stderr = result.stderr.decode(errors="replace")
    return result


def call(folder, *command, refusal=None):
    """Gives the diagnostics. Raises Refusal for an error that holds that text, and else Fault."""
    result = execute(folder, *command)
    if result.returncode == 1 and refusal and refusal in result.stderr.partition("error")[2]:
        raise Refusal
    if result.returncode != 0:
        ending = f"ended with status {result.returncode}:\n{result.stderr[-2000:]}"
        raise Fault(f"{shlex.join(result.args)} {ending}")
    return result.stderr
