"""Calls on NumPy and DLPack arrays, and every kind of bad argument."""

import ctypes
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import graupel
import numpy as np
import pytest
from programs import ROOT, run
from tensors import Tensor, capsule_pointer


@pytest.fixture(scope="module")
def library(settle):
    return settle.using(math="strict").compile()


@pytest.fixture(scope="module")
def mixed(source):
    return graupel.lift(source, entry="mixed").compile()


@pytest.fixture(scope="module")
def mock_gpu(source, tmp_path_factory):
    path = tmp_path_factory.mktemp("mock") / "libmock.so"
    run("gcc", "-shared", "-fPIC", f"-I{ROOT}", source.with_name("mock_gpu.c"), "-o", path)
    return graupel.load(path)


def arguments(**changes):
    random = np.random.default_rng(1)
    rho, qr = (random.integers(-8, 8, (5, 37)).astype(float).T for _ in range(2))
    return {"ncol": 37, "nlev": 5, "dt": 2.0, "rho": rho, "qr": qr, "fallen": np.ones(37)} | changes


def check(qr, fallen):
    before = arguments()
    expected = before["qr"] + 0.25 * (before["qr"] > 0)
    assert np.array_equal(qr, expected)
    assert np.array_equal(fallen, (2 * before["rho"] * expected).sum(axis=1))


class Versioned(Tensor):
    """The same under DLPack 1, with its flags."""

    def __init__(self, array, flags):
        super().__init__(array)
        self.flags = flags

    def __dlpack__(self, max_version, copy):
        self.old = super().__dlpack__()
        self.header = (ctypes.c_uint64 * 10)(1, 0, 0, self.flags)
        ctypes.memmove(ctypes.addressof(self.header) + 32, capsule_pointer(self.old), 48)
        new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        return new(("PyCapsule_New", ctypes.pythonapi))(self.header, b"dltensor_versioned", None)


def test_by_name_and_by_position(library):
    named, positional = arguments(), arguments()
    library(**named)
    library(*positional.values())
    check(named["qr"], named["fallen"])
    check(positional["qr"], positional["fallen"])


def test_description(library):
    assert (library.entry, library.math, library.dropped_guards) == ("settle", "strict", ())
    assert [(p.name, p.dtype, p.intent, p.rank) for p in library.parameters[-2:]] == [
        ("qr", "float64", "inout", 2),
        ("fallen", "float64", "out", 1),
    ]


def test_padded_and_reversed_section(library):
    whole = np.full((50, 12), -7.0, order="F")
    given = arguments(qr=whole[3:40, 10:0:-2])
    given["qr"][...] = arguments()["qr"]
    library(**given)
    check(given["qr"], given["fallen"])
    given["qr"][...] = -7
    assert (whole == -7).all()


@pytest.mark.parametrize("wrap", [Tensor, lambda array: Versioned(array, 0)])
def test_dlpack_is_used_in_place(library, wrap):
    given = arguments()
    library(**given | {name: wrap(given[name]) for name in ("rho", "qr", "fallen")})
    check(given["qr"], given["fallen"])


def test_no_reference_is_kept(library):
    given = arguments()
    counts = [sys.getrefcount(given[name]) for name in ("rho", "qr")]
    library(**given | {"qr": Tensor(given["qr"])})
    with pytest.raises(TypeError):
        library(**given | {"qr": Tensor(given["qr"]), "fallen": None})
    assert counts == [sys.getrefcount(given[name]) for name in ("rho", "qr")]


def read_only(array):
    array.flags.writeable = False
    return array


def field(dtype=float, shape=(37, 5)):
    return np.ones(shape, dtype, order="F")


@pytest.mark.parametrize(
    ("name", "value", "kind", "message"),
    [
        ("qr", field("f4"), TypeError, "float64, but holds float32"),
        ("qr", field("i8"), TypeError, "holds int64"),
        ("qr", field(">f8"), TypeError, "byte order"),
        ("qr", field(object), TypeError, "another dtype"),
        ("qr", field("M8[s]"), ValueError, "cannot be used in place"),
        ("qr", Tensor(field("c8")), TypeError, "another dtype"),
        ("qr", field().tolist(), TypeError, "list"),
        ("qr", None, TypeError, "NoneType"),
        ("qr", field(shape=(37, 4)), ValueError, "extent 4"),
        ("qr", field(shape=(37, 5, 1, 1, 1, 1, 1, 1, 1)), ValueError, "2 dimensions"),
        ("qr", np.ones((37, 5)), ValueError, "stride 5"),
        ("rho", Tensor(np.ones((37, 5))), ValueError, "stride 5"),
        ("fallen", np.ones(37, "f8,i4")["f0"], ValueError, "12 bytes"),
        ("fallen", np.frombuffer(bytearray(297), offset=1), ValueError, "aligned"),
        ("qr", read_only(field()), ValueError, "read-only"),
        ("qr", Versioned(field(), 1), ValueError, "read-only"),
        ("qr", Versioned(field(), 2), ValueError, "a copy"),
        ("qr", np.lib.stride_tricks.as_strided(field(), strides=(8, 0)), ValueError, "overlap"),
        ("qr", Tensor(field(), kind=2), ValueError, "device"),
        ("qr", SimpleNamespace(__dlpack__=lambda: 3), ValueError, "cannot be used"),
        (
            "qr",
            SimpleNamespace(__dlpack__=lambda: 3, __dlpack_device__=lambda: (1, 0)),
            TypeError,
            "capsule",
        ),
        ("ncol", 37.0, TypeError, "integer"),
        ("ncol", 2**32 + 37, ValueError, "int32"),
        ("ncol", 10**30, ValueError, "int32"),
        ("dt", "2", TypeError, "real number"),
        ("dt", 10**400, TypeError, "real number"),
        ("other", 1, TypeError, "has no"),
    ],
)
def test_bad_argument_is_named(library, name, value, kind, message):
    given = arguments()
    with pytest.raises(kind, match=message) as caught:
        library(**given | {name: value})
    assert f"argument '{name}'" in str(caught.value)
    assert np.array_equal(given["qr"], arguments()["qr"])


def test_overlap_and_argument_count(library):
    given = arguments()
    with pytest.raises(ValueError, match=r"'qr' is written, but overlaps argument 'rho'"):
        library(**given | {"rho": given["qr"]})
    with pytest.raises(TypeError, match="'nlev' is missing"):
        library(37)
    with pytest.raises(TypeError, match="'ncol' is given twice"):
        library(37, **given)
    with pytest.raises(TypeError, match="takes 6 arguments"):
        library(*range(7))


def test_scalars_of_every_type(mixed):
    counts, marks, total = np.zeros(3, "i4"), read_only(np.array([1, 0, 1], "i4")), np.zeros(())
    mixed(2**40, 0.5, np.True_, counts, marks, total)
    assert (counts.tolist(), total) == ([1, 0, 1], 2**40)
    mixed(np.int8(1), np.float64(0.5), False, counts[:0], marks[:0], total)
    assert total == 0.5
    with pytest.raises(TypeError, match="'total'"):
        mixed(1, 0.5, True, counts, marks, 0.0)
    with pytest.raises(ValueError, match="'total' is written, but is read-only"):
        mixed(1, 0.5, True, counts, marks, np.float64(0))
    with pytest.raises(TypeError, match="'flag'"):
        mixed(1, 0.5, "no", counts, marks, total)
    with pytest.raises(ValueError, match="'small' does not fit"):
        mixed(1, 1e300, True, counts, marks, total)
    with pytest.raises(graupel.Error, match="small is negative"):
        mixed(1, -1, True, counts, marks, total)


def test_threads_share_a_library(library):
    def call(_):
        given = arguments()
        library(**given)
        check(given["qr"], given["fallen"])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(call, range(100)))


def test_gil_is_released(mock_gpu):
    record = np.zeros(2, "i8")

    def answer():
        while not record[0]:
            time.sleep(0.001)
        record[1] = 1

    threading.Thread(target=answer, daemon=True).start()
    mock_gpu(True, np.ones(1), record)
    assert record[1] == 1


def test_device_arrays_use_their_stream(mock_gpu, monkeypatch):
    record = np.zeros(2, "i8")
    x, out = Tensor(np.ones(1), kind=2), Tensor(record, kind=2)
    mock_gpu(False, x, out)
    assert (record.tolist(), x.streams) == ([1, 0], [1])
    mock_gpu.on(SimpleNamespace(ptr=64))(False, x, out)
    assert (record.tolist(), x.streams[-1], out.streams[-1]) == ([1, 64], 64, 64)

    cuda = SimpleNamespace(current_stream=lambda device: SimpleNamespace(cuda_stream=96))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    torch_tensor = type("Tensor", (Tensor,), {"__module__": "torch", "device": "cuda:0"})
    mock_gpu(False, torch_tensor(np.ones(1), kind=2), out)
    assert (record.tolist(), out.streams[-1]) == ([1, 96], 96)

    cuda = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=128))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    cupy_array = type("ndarray", (Tensor,), {"__module__": "cupy", "device": threading.Lock()})
    mock_gpu(False, cupy_array(np.ones(1), kind=2), out)
    assert record.tolist() == [1, 128]


def test_gpu_library_and_other_memory(mock_gpu):
    record = np.zeros(2, "i8")
    mock_gpu(False, np.ones(1), record)
    assert record[0] == 2
    with pytest.raises(ValueError, match="'record' lies on the host, but 'x' on the device"):
        mock_gpu(False, Tensor(np.ones(1), kind=2), record)
    with pytest.raises(ValueError, match="'x' lies on a device"):
        mock_gpu(False, Tensor(np.ones(1), kind=10), record)
    with pytest.raises(ValueError, match="'x' lies on device 0, but 'record' on device 1"):
        mock_gpu(False, Tensor(np.ones(1), kind=2), Tensor(record, kind=2, number=1))
    assert record[0] == 2
    # Any card can use managed memory.
    mock_gpu(False, Tensor(np.ones(1), kind=13, number=1), Tensor(record, kind=2))
    assert record[0] == 1
    with pytest.raises(TypeError, match="stream"):
        mock_gpu.on(12345)


def test_a_rebuilt_file_is_loaded_afresh(library, mixed, tmp_path):
    for each in (library, mixed, library):
        shutil.copy(each.path, tmp_path / "new")
        (tmp_path / "new").replace(tmp_path / "libk.so")
        assert graupel.load(tmp_path / "libk.so").entry == each.entry


def test_what_is_no_library(source, tmp_path):
    for path, message in [(source, "not a shared library"), (tmp_path / "no", "cannot open")]:
        with pytest.raises(graupel.Error, match=message):
            graupel.load(path)


def test_calling_loads_no_llvm(library):
    script = (
        "import sys, graupel, numpy as np\n"
        "out = np.zeros(1)\n"
        "graupel.load(sys.argv[1])(1, 1, 2, np.ones((1, 1)), np.ones((1, 1)), out)\n"
        "maps = open('/proc/self/maps').read()\n"
        "print(out[0], [name for name in ('LLVM', 'MLIR', 'netcdf', '_runtime') if name in maps])"
    )
    assert run(sys.executable, "-c", script, library.path) == "2.5 ['_runtime']\n"
