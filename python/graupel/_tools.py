"""The programs and files that come with the package, and small helpers for files."""

import os
import secrets
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path

from graupel.errors import CompileError, Error

PathLike = str | os.PathLike[str]

BIN = Path(__file__).parent / "bin"
KERNELS = Path(__file__).parent / "kernels"
NO_COMPILER = "graupel was built without its compiler; build it where LLVM, MLIR and Flang 22 are"


def find(tool: str) -> Path:
    if not (BIN / tool).exists():
        raise Error(NO_COMPILER if tool == "graupel-opt" else f"{BIN / tool} is missing")
    return BIN / tool


def run(
    tool: str, arguments: Iterable[PathLike], timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [find(tool), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    """Why a tool failed."""
    if result.returncode < 0:
        return f"{Path(result.args[0]).name} crashed: {signal.strsignal(-result.returncode)}"
    return result.stderr.strip().removeprefix(f"{Path(result.args[0]).name}: error: ")


def opt(*arguments: PathLike) -> str:
    """Runs graupel-opt in a process of its own, where no input can harm the interpreter.

    Returns its warnings.
    """
    result = run("graupel-opt", arguments)
    if result.returncode != 0:
        raise CompileError(complaint(result))
    return result.stderr


def target_options(math: str, target: str) -> list[str]:
    """An empty `math` keeps the program's own."""
    return [f"--target={target}", *([f"--math={math}"] if math else [])]


def processor() -> dict[str, str]:
    """The first processor's entry in /proc/cpuinfo."""
    entry = {}
    with open("/proc/cpuinfo") as lines:
        for line in lines:
            if not line.strip():
                break
            key, _, value = line.partition(":")
            entry[key.strip()] = value.strip()
    return entry


def write(path: PathLike, contents: str | bytes) -> None:
    """Writes by rename, so that a file is never seen half written."""
    final = Path(path).resolve()
    if final.exists() and not final.is_file():
        raise Error(f"cannot write {path}: it exists and is not a regular file")
    draft = final.with_name(f".graupel-{secrets.token_hex(8)}.partial")
    try:
        draft.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        draft.replace(final)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
