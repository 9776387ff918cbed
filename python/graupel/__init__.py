"""Lift Fortran kernels, transform and tune them, and call the result on your arrays.

`load` needs only the runtime. `kernel`, `lift` and `read` also need the compiler, and LLVM.
"""

import importlib
from typing import TYPE_CHECKING

from graupel.errors import (
    CompileError,
    Error,
    IllegalTransformation,
    NoEffectWarning,
    SourceWarning,
)
from graupel.library import Library, Parameter, load

if TYPE_CHECKING:
    from graupel.captures import read_capture
    from graupel.program import Move, Program, kernel, lift, read
    from graupel.tuning.measure import Workload
    from graupel.tuning.result import Result
    from graupel.tuning.search import Tuner, tune

__all__ = [
    "CompileError",
    "Error",
    "IllegalTransformation",
    "Library",
    "Move",
    "NoEffectWarning",
    "Parameter",
    "Program",
    "Result",
    "SourceWarning",
    "Tuner",
    "Workload",
    "kernel",
    "lift",
    "load",
    "read",
    "read_capture",
    "tune",
]

_LATE = {
    **dict.fromkeys(["Move", "Program", "kernel", "lift", "read"], "program"),
    **dict.fromkeys(["Tuner", "tune"], "tuning.search"),
    "read_capture": "captures",
    "Result": "tuning.result",
    "Workload": "tuning.measure",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports the compiler only when it is asked for."""
        if name not in _LATE:
            raise AttributeError(f"module 'graupel' has no attribute {name!r}")
        return getattr(importlib.import_module(f"graupel.{_LATE[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
