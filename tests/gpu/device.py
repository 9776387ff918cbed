"""Device memory, streams and graphs through the driver, and the GPU's part of a library."""

import ctypes as c
import weakref
from contextlib import contextmanager

import numpy as np
from library import Library, Value

HIP_NAMES = {
    "cuMemAlloc_v2": "hipMalloc",
    "cuMemFree_v2": "hipFree",
    "cuStreamCreate": "hipStreamCreateWithFlags",
}
HOST_FUNCTION = c.CFUNCTYPE(None, c.c_void_p)


class DeviceArray(np.ndarray):
    """It can be sliced and passed to a library, but the host must not read it."""

    def __repr__(self):
        return f"DeviceArray{self.shape}"

    __str__ = __repr__


class Gpu:
    """Raises OSError where there is no driver or no device."""

    def __init__(self, vendor, file):
        self.is_hip = vendor == "hip"
        self.driver = c.CDLL(str(file))
        self.call("cuInit", 0)
        self.use(0)

    def call(self, name, *arguments):
        """Takes CUDA's name for the function. Integers are passed with 64 bits."""
        if self.is_hip:
            name = HIP_NAMES.get(name, name.replace("cu", "hip", 1).removesuffix("_v2"))
        wide = [c.c_int64(each) if isinstance(each, int) else each for each in arguments]
        if code := getattr(self.driver, name)(*wide):
            raise OSError(f"{name} gave error {code}")

    def make(self, name, *arguments):
        handle = c.c_void_p()
        self.call(name, c.byref(handle), *arguments)
        return handle.value

    def use(self, device):
        if self.is_hip:
            self.call("hipSetDevice", device)
        else:
            self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", device))

    def calls(self):
        """The kinds of call that a mock has had since the last time."""
        self.driver.mock_calls.restype = c.c_char_p
        return self.driver.mock_calls().decode().split()

    def free_bytes(self):
        left, total = c.c_size_t(), c.c_size_t()
        self.call("cuMemGetInfo_v2", c.byref(left), c.byref(total))
        return left.value

    def reaches_all_memory(self):
        value = c.c_int()
        self.call("cuDeviceGetAttribute", c.byref(value), 65 if self.is_hip else 88, 0)
        return bool(value.value)

    def empty(self, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        address = self.make("cuMemAlloc_v2", max(size, 1))
        memory = (c.c_char * size).from_address(address)
        weakref.finalize(memory, self.call, "cuMemFree_v2", address).atexit = False
        return DeviceArray(shape, dtype, memory, order="F")

    def copy(self, target, source, stream=None):
        """Queues a copy between contiguous arrays."""
        direction = (4,) if self.is_hip else ()
        self.call(
            "cuMemcpyAsync",
            target.ctypes.data,
            source.ctypes.data,
            source.nbytes,
            *direction,
            stream,
        )
        return target

    def finish(self, stream=None):
        self.call("cuStreamSynchronize", stream)

    def _move(self, arguments, allocate, stream):
        moved, sources = dict(arguments), []
        for name, array in arguments.items():
            if isinstance(array, np.ndarray):
                sources.append(array if array.flags.f_contiguous else np.asfortranarray(array))
                moved[name] = self.copy(allocate(array.shape, array.dtype), sources[-1], stream)
        self.finish(stream)
        return moved

    def upload(self, arguments, stream=None):
        return self._move(arguments, self.empty, stream)

    def download(self, arguments, stream=None):
        """Waits for that stream alone."""
        return self._move(arguments, lambda *kind: np.empty(*kind, order="F"), stream)

    def stream(self):
        """One that does not wait for the default stream."""
        return self.make("cuStreamCreate", 1)

    @contextmanager
    def capture(self, stream):
        """Gives a function that launches the graph, once the capture has ended."""
        graph = c.c_void_p()
        self.call("cuStreamBeginCapture_v2", stream, 0)
        try:
            yield lambda: self.call("cuGraphLaunch", executable, stream)
        finally:
            self.call("cuStreamEndCapture", stream, c.byref(graph))
        executable = self.make("cuGraphInstantiateWithFlags", graph, 0)


def _function(*parameters):
    return c.CFUNCTYPE(c.c_int32, c.c_void_p, *parameters)


class _Gpu(c.Structure):
    _fields_ = (
        ("vendor", c.c_int32),
        ("kernel_count", c.c_int32),
        ("kernels", c.c_void_p),
        ("set_stream", _function(c.c_void_p)),
        ("launch", _function(c.POINTER(Value), c.c_int32)),
        ("wait", _function()),
        ("call_host", _function(c.POINTER(Value), c.c_int32)),
        ("limit_memory", _function(c.c_int64)),
    )


class GpuLibrary(Library):
    def __init__(self, path):
        super().__init__(path)
        self.gpu = _Gpu.from_address(self.abi.gpu)

    def set_stream(self, stream):
        self.check(self.gpu.set_stream(self.context, stream))

    def launch(self, /, **arguments):
        self.check(self.gpu.launch(self.context, self.values(arguments), len(self.parameters)))

    def wait(self):
        self.check(self.gpu.wait(self.context))

    def call_host(self, /, **arguments):
        self.check(self.gpu.call_host(self.context, self.values(arguments), len(self.parameters)))

    def limit_memory(self, size):
        self.check(self.gpu.limit_memory(self.context, size))
