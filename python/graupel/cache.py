"""Built libraries, kept under a hash of all that went into them.

An entry is a folder that appears by one rename, so processes need no locks. Any entry, or the
whole cache, may be deleted while no build is under way.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from graupel import _tools
from graupel._passes import LLVM_BIN
from graupel.errors import Error

LAYOUT = "v1"
_PROCESSOR_KEYS = ("vendor_id", "cpu family", "model", "flags", "CPU part", "Features")
# These cover every place in which the compiler looks for AMD's device libraries.
_AMD_FOLDERS = (
    "",
    "lib/*/",
    *(f"{llvm}lib/clang/*/{inner}" for llvm in ("", "lib/llvm*/") for inner in ("", "lib/")),
)


def folder() -> Path:
    """$GRAUPEL_CACHE, or else graupel under the user's cache folder."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graupel"
    return Path(os.environ.get("GRAUPEL_CACHE") or usual).absolute() / LAYOUT


def toolchain(target: str) -> list[object]:
    """What the bytes of a library depend on, beside the program and the options."""
    packaged = _tools.BIN.parent / "llvm/bin"
    llvm = packaged if packaged.exists() else Path(LLVM_BIN)
    files = [
        _tools.find("graupel-opt"),
        llvm / "ld.lld",
        *sorted(llvm.parent.glob("lib/libMLIR.so*")),
    ]
    files += sorted(llvm.parent.glob("lib/libLLVM.so*"))
    if target.startswith("cuda"):
        roots = [
            os.environ.get("CUDA_HOME", ""),
            str(_tools.BIN.parents[1] / "nvidia/cuda_nvcc"),
            "/usr/local/cuda",
        ]
        files += [Path(shutil.which("ptxas") or ""), *(Path(root, "bin/ptxas") for root in roots)]
    if target.startswith("hip"):
        named = os.environ.get("ROCM_PATH")
        for root in [named] if named else ["/opt/rocm", "/usr"]:
            for place in _AMD_FOLDERS:
                files += sorted(Path(root).glob(f"{place}amdgcn/bitcode/ocml.bc"))
    facts: list[object] = [
        (file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()
    ]
    # A cache in a shared home folder serves nodes with different processors.
    if "cpu" in target.split(":")[-1:] or target.endswith("native"):
        processor = _tools.processor()
        facts += [processor.get(key) for key in _PROCESSOR_KEYS]
    return facts


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _is_sound(library: Path) -> bool:
    try:
        return _digest(library) == library.with_name("sha256").read_text(errors="replace")
    except OSError:
        return False


def fetch(key: object, file_name: str, build: Callable[[Path], None]) -> Path:
    """The library for `key`, which `build(path)` writes unless the cache holds it undamaged."""
    entry = folder() / hashlib.sha256(repr((key, file_name)).encode()).hexdigest()[:40]
    library = entry / file_name
    if _is_sound(library):
        return library
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".building-", dir=entry.parent) as scratch:
            draft = Path(scratch, "entry")
            draft.mkdir()
            build(draft / file_name)
            (draft / "sha256").write_text(_digest(draft / file_name))
            try:
                draft.rename(entry)
            except OSError:
                # Another process was first, or the entry is damaged. Equal keys give equal bytes.
                if not _is_sound(library):
                    for file in draft.iterdir():
                        file.replace(entry / file.name)
    except OSError as error:
        raise Error(
            f"cannot write to the cache {entry.parent}: {error.strerror}; set GRAUPEL_CACHE"
        ) from None
    return library
