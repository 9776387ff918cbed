"""A stand-in for the arrays of CuPy and PyTorch."""

import ctypes


def capsule_pointer(capsule):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")


class Tensor:
    """A NumPy array that shows only DLPack, and may claim to lie on a device."""

    def __init__(self, array, kind=1, number=0):
        self.array, self.kind, self.number, self.streams = array, kind, number, []

    def __dlpack_device__(self):
        return self.kind, self.number

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        capsule = self.array.__dlpack__()
        (ctypes.c_int32 * 2).from_address(capsule_pointer(capsule) + 8)[:] = self.kind, self.number
        return capsule
