"""Calls any graupel library on NumPy arrays, through the description that it exports."""

import ctypes as c
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

OK, BAD_ARGUMENT, WRONG_MACHINE, OUT_OF_MEMORY, KERNEL_FAILED, MISMATCH, DEVICE_FAILED = range(7)
MAX_RANK = 7
DTYPES = (np.float64, np.float32, np.int32, np.int64, np.int32)
LOGICAL = 4
INQUIRY = 4


class Value(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("extent", c.c_int64 * MAX_RANK),
        ("stride", c.c_int64 * MAX_RANK),
    )


class _Parameter(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        *((field, c.c_int32) for field in ("type", "intent", "rank", "flags")),
    )


_TEXTS = ("name", "entry", "kind", "target", "math", "schedule", "dropped_guards", "compiler")
_CALL = c.CFUNCTYPE(c.c_int32, c.c_void_p, c.POINTER(Value), c.c_int32)


class _Description(c.Structure):
    _fields_ = (
        ("abi_version", c.c_int32),
        ("parameter_count", c.c_int32),
        ("parameters", c.POINTER(_Parameter)),
        *((field, c.c_char_p) for field in _TEXTS),
        ("signature", c.c_uint64),
        ("create", c.CFUNCTYPE(c.c_void_p)),
        ("destroy", c.CFUNCTYPE(None, c.c_void_p)),
        ("call", _CALL),
        ("reserve", _CALL),
        ("release", c.CFUNCTYPE(None, c.c_void_p)),
        ("scratch_bytes", c.CFUNCTYPE(c.c_int64, c.c_void_p)),
        ("error", c.CFUNCTYPE(c.c_char_p, c.c_void_p)),
        ("gpu", c.c_void_p),
    )


class Parameter(NamedTuple):
    name: str
    dtype: np.dtype
    intent: str
    rank: int
    logical: bool
    inquiry: bool


class CallError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class Library:
    """A loaded libNAME.so with one context. `info` holds the texts of its description."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        name = re.sub(r"\W", "_", self.path.stem.removeprefix("lib"))
        describe = getattr(c.CDLL(str(self.path)), f"{name}_graupel_library")
        describe.restype = c.POINTER(_Description)
        self.abi = describe().contents
        self.info = {field: getattr(self.abi, field).decode() for field in _TEXTS}
        self.parameters = [
            Parameter(
                p.name.decode(),
                np.dtype(DTYPES[p.type]),
                ("in", "out", "inout")[p.intent],
                p.rank,
                p.type == LOGICAL,
                bool(p.flags & INQUIRY),
            )
            for p in self.abi.parameters[: self.abi.parameter_count]
        ]
        self.context = self.abi.create()

    def __del__(self):
        if hasattr(self, "context"):
            self.abi.destroy(self.context)

    def values(self, arguments):
        """The C form of a mapping from names to arrays, which are not copied, and numbers."""
        values = (Value * len(self.parameters))()
        values.arrays = []
        for value, p in zip(values, self.parameters, strict=True):
            array = arguments[p.name]
            if p.rank == 0 and p.intent == "in":
                array = np.asarray(array, p.dtype)
            if not isinstance(array, np.ndarray) or (array.dtype, array.ndim) != (p.dtype, p.rank):
                raise TypeError(f"'{p.name}' must be an array of {p.dtype} with rank {p.rank}")
            values.arrays.append(array)
            value.data = array.ctypes.data
            value.extent[: p.rank] = array.shape
            value.stride[: p.rank] = [stride // array.itemsize for stride in array.strides]
        return values

    def check(self, status):
        if status != OK:
            raise CallError(status, self.abi.error(self.context).decode())

    def __call__(self, /, **arguments):
        self.check(self.abi.call(self.context, self.values(arguments), len(self.parameters)))

    def reserve(self, /, **arguments):
        self.check(self.abi.reserve(self.context, self.values(arguments), len(self.parameters)))

    def release(self):
        self.abi.release(self.context)

    def scratch_bytes(self):
        return self.abi.scratch_bytes(self.context)


class Guarded:
    """A column-major copy of `source`, as `array`, between two zones that must stay as they are."""

    ZONE = 512
    FILL = 0xFF  # a NaN or -1, so that a stray read shows too

    def __init__(self, source):
        self.bytes = np.full(source.nbytes + 2 * self.ZONE, self.FILL, np.uint8)
        inside = self.bytes[self.ZONE : -self.ZONE].view(source.dtype)
        self.array = inside.reshape(source.shape, order="F")
        self.array[...] = source

    def intact(self):
        zones = np.concatenate((self.bytes[: self.ZONE], self.bytes[-self.ZONE :]))
        return bool((zones == self.FILL).all())
