"""Loading a library, and calling it in place. This needs no LLVM."""

import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graupel import _runtime
from graupel._tools import PathLike
from graupel.errors import Error

if TYPE_CHECKING:
    import xarray

_DTYPES = ("float64", "float32", "int32", "int64", "int32")
_INTENTS = ("in", "out", "inout")
_LOGICAL = 4
_CUDA, _ROCM, _CUDA_MANAGED = 2, 10, 13  # DLPack's device types


@dataclass(frozen=True)
class Parameter:
    """One dummy argument. Arrays of logicals hold int32."""

    name: str
    dtype: str
    intent: str
    rank: int
    logical: bool
    default: str
    """What it is on a Dataset unless it is given: a number, "columns", "levels" or nothing."""


def _current_stream(array: Any) -> int:
    """The stream on which the array's own package is working."""
    packages = {kind.__module__.partition(".")[0] for kind in type(array).__mro__}
    if "torch" in packages:
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)
    if "cupy" in packages:
        with array.device:
            return int(sys.modules["cupy"].cuda.get_current_stream().ptr)
    return 0


def _is_capture(dataset: object) -> bool:
    return "graupel_capture_version" in getattr(dataset, "attrs", {})


class _Exchange:
    """The DLPack side of one call. The first device array chooses the stream for all."""

    __slots__ = ("_stream",)

    def __init__(self, stream: int | None) -> None:
        self._stream = stream

    def stream(self) -> int:
        return self._stream or 0

    def export(self, array: Any, name: str) -> object:
        if not hasattr(array, "__dlpack__"):
            raise TypeError(
                f"argument '{name}' must be a NumPy array or support DLPack, "
                f"but is of type {type(array).__name__}"
            )
        try:
            options = self._stream_option(array)
            try:
                return array.__dlpack__(**options, max_version=(1, 0), copy=False)
            except TypeError:  # from before DLPack 1
                return array.__dlpack__(**options)
        except Exception as error:
            raise ValueError(f"argument '{name}' cannot be used in place: {error}") from error

    def _stream_option(self, array: Any) -> dict[str, int]:
        device = array.__dlpack_device__()[0]
        if device not in (_CUDA, _ROCM, _CUDA_MANAGED):
            return {}
        if self._stream is None:
            self._stream = _current_stream(array)
        # DLPack numbers CUDA's default stream 1.
        return {"stream": self._stream or int(device != _ROCM)}


class Library:
    """A compiled kernel. Get one from `load` or `Program.compile`."""

    def __init__(self, path: Path, kernel: _runtime.Kernel, stream: int | None = None) -> None:
        self._kernel, self._stream = kernel, stream
        facts = kernel.describe()
        self.path = path
        self.entry = facts["entry"]
        self.target = facts["target"]
        self.math = facts["math"]
        self.schedule = facts["schedule"]
        self.dropped_guards = tuple(filter(None, facts["dropped_guards"].split(",")))
        self.assumed_parallel = tuple(
            dict.fromkeys(re.findall(r"sdf-assume-parallel\{name=(.*?)\}", self.schedule))
        )
        self.parameters = tuple(
            Parameter(name, _DTYPES[kind], _INTENTS[intent], rank, kind == _LOGICAL, default)
            for name, kind, intent, rank, default in facts["parameters"]
        )

    def __repr__(self) -> str:
        names = ", ".join(parameter.name for parameter in self.parameters)
        return f"<graupel.Library {self.entry}({names}) for {self.target}>"

    def __call__(self, /, *positional: object, **named: object) -> None:
        """Runs the kernel in place, without the GIL, and returns when it has finished.

        Arguments go by position or by their Fortran names. Arrays have their Fortran shapes, and
        the first axis is contiguous. A scalar that is written is an array with no dimensions.
        A TypeError or ValueError names the argument at fault, and then nothing was written.
        """
        exchange = _Exchange(self._stream)
        self._kernel.call(positional, named, exchange.export, exchange.stream)

    def on(self, stream: object) -> "Library":
        """The same library, working on a CuPy or PyTorch stream in place of the current one."""
        handle = getattr(stream, "ptr", getattr(stream, "cuda_stream", None))
        if not isinstance(handle, int):
            raise TypeError(f"the stream must be CuPy's or PyTorch's, not {type(stream).__name__}")
        return Library(self.path, self._kernel, handle)

    def bind(
        self,
        dataset: "xarray.Dataset",
        names: Mapping[str, str] | None = None,
        /,
        **given: object,
    ) -> dict[str, Any]:
        """The arguments for a call on model output or a capture, as views of its variables.

        Outputs that the dataset lacks are added to it. `names` maps arguments to variables where
        their names are not the usual ones, and `given` sets arguments, such as `dt=30`.
        """
        from graupel.datasets import bind

        return bind(self, dataset, names or {}, given)

    def run(
        self,
        dataset: "xarray.Dataset",
        names: Mapping[str, str] | None = None,
        /,
        **given: object,
    ) -> None:
        """Runs one step on the dataset in place. See `bind`.

        The `out` arguments are zeroed first, except in a capture.
        """
        arguments = self.bind(dataset, names, **given)
        for parameter in self.parameters:
            if (
                parameter.intent == "out"
                and parameter.name not in given
                and not _is_capture(dataset)
            ):
                arguments[parameter.name][...] = 0
        self(**arguments)


# Libraries stay loaded, since threads keep contexts in them.
_loaded: dict[Path, dict[tuple[int, int, int], _runtime.Kernel]] = {}
_loading = threading.Lock()


def load(path: PathLike) -> Library:
    """Loads a libNAME.so that graupel built. A file that has been rebuilt is loaded afresh."""
    file = Path(path).resolve()
    try:
        status = file.stat()
    except OSError as error:
        raise Error(f"cannot open the library {path}: {error.strerror}") from None
    identity = (status.st_ino, status.st_size, status.st_ctime_ns)
    with _loading:
        versions = _loaded.setdefault(file, {})
        if not versions:
            versions[identity] = _runtime.Kernel(os.fsencode(file))
        elif identity not in versions:
            # The dynamic loader would answer a name that it knows with the old code.
            with tempfile.TemporaryDirectory(prefix="graupel-") as folder:
                versions[identity] = _runtime.Kernel(os.fsencode(shutil.copy(file, folder)))
        return Library(file, versions[identity])
