"""The Python package on CuPy's and PyTorch's arrays. Each of the three must be importable."""

import numpy as np
import pytest
from cases import assert_same, atmosphere, each_array, on_device
from catalogue import get
from device import GpuLibrary

pytestmark = pytest.mark.card


class Cupy:
    def __init__(self):
        self.package = pytest.importorskip("cupy")
        self.stream = self.package.cuda.Stream(non_blocking=True)
        self.download = self.package.asnumpy

    def upload(self, array):
        return self.package.asarray(array, order="F")

    def on_stream(self):
        return self.stream


class Torch:
    def __init__(self):
        self.package = pytest.importorskip("torch")
        self.stream = self.package.cuda.Stream()

    def upload(self, array):
        return self.package.from_numpy(array).cuda()

    def download(self, tensor):
        return tensor.cpu().numpy()

    def on_stream(self):
        return self.package.cuda.stream(self.stream)


@pytest.fixture(params=[Cupy, Torch])
def arrays(request, gpu):
    return request.param()


@pytest.fixture
def library():
    return pytest.importorskip("graupel").load(get("libauto_f64.so"))


def test_a_call_follows_the_work_on_the_current_stream(gpu, arrays, library):
    arguments = atmosphere(3000)
    expected = on_device(gpu, GpuLibrary(library.path), arguments)
    with arrays.on_stream():
        resident = each_array(arguments, arrays.upload)
        ballast = arrays.upload(np.ones(2**25))
        # The temperatures are wrong until the stream has worked off its queue.
        resident["t"] *= 0.5
        for _ in range(200):
            ballast *= 1.0
        resident["t"] *= 2.0
        library(**resident)
        for name, value in arguments.items():
            if isinstance(value, np.ndarray):
                resident[name] = arrays.download(resident[name])
    assert_same(resident, expected)


def test_wrong_device_arrays_are_named(arrays, library):
    arguments = atmosphere(30)
    resident = each_array(arguments, arrays.upload)
    with pytest.raises(TypeError, match="'qv'"):
        library(**resident | {"qv": arrays.upload(arguments["qv"].astype(np.float32))})
    with pytest.raises(ValueError, match="'qv'"):
        library(**resident | {"qv": arguments["qv"]})
    assert np.array_equal(arrays.download(resident["t"]), arguments["t"])
