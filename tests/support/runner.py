"""For tests of graupel-run: calling it, NetCDF files, and libraries written by hand."""

import shutil
import tempfile
from functools import cache
from pathlib import Path
from string import Template

import netCDF4
import numpy as np
import pytest
from programs import BIN, INPUTS, ROOT, run

RUN = BIN / "graupel-run"
DATA = ROOT.parent / "shared/data"
STATE = ("ta", "hus", "clw", "cli", "qr", "qs", "qg")
RESULTS = (*STATE, "pflx", "prr_gsp", "pri_gsp", "prs_gsp", "prg_gsp", "pre_gsp")
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no reference data in {DATA}")
needs_mpi = pytest.mark.skipif(
    not shutil.which("mpirun") or b"MPI_Init_thread" not in RUN.read_bytes(),
    reason="needs mpirun, and a graupel-run built with MPI",
)

_scratch = tempfile.TemporaryDirectory(prefix="graupel-")


def _new_folder():
    return Path(tempfile.mkdtemp(dir=_scratch.name))


def runner(*arguments, **options):
    return run(RUN, *arguments, **options)


def mpirun(ranks, *arguments, status=0, threads=1, through=()):
    """Open MPI on this machine alone, through shared memory. `through` starts each rank."""
    leaks = ROOT / "tests/support/open-mpi.supp"
    return run(
        *("mpirun", "-n", ranks, *through, RUN, *arguments),
        status=status,
        OMP_NUM_THREADS=threads,
        OMPI_ALLOW_RUN_AS_ROOT=1,
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1,
        OMPI_MCA_rmaps_base_oversubscribe=1,
        OMPI_MCA_mpi_yield_when_idle=1,
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self,vader",
        OMPI_MCA_plm="isolated",
        OMPI_MCA_odls_base_sigkill_timeout=0,
        MPIEXEC_TIMEOUT=120,
        # Open MPI has no frame pointers, so only the slow unwinder finds the suppressed callers.
        LSAN_OPTIONS=f"suppressions='{leaks}':print_suppressions=0:fast_unwind_on_malloc=0",
    )


def refusal(*arguments, status=1, **environment):
    """The one error message of a command that must fail."""
    printed = runner(*arguments, status=status, **environment)
    errors = [line for line in printed.splitlines() if "error:" in line]
    assert len(errors) == 1, errors
    return errors[0]


def read(path):
    """Every variable of a file, by name."""
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return {name: variable[...] for name, variable in file.variables.items()}


def write(path, variables, format="NETCDF4", unlimited=(), **storage):
    """Writes {name: (dimensions, values[, attributes])}, with the values exactly as given."""
    with netCDF4.Dataset(path, "w", format=format) as file:
        for name, (dimensions, values, *more) in variables.items():
            values, attributes = np.asarray(values), dict(*more)
            for dimension, length in zip(dimensions, values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, None if dimension in unlimited else length)
            fill = attributes.pop("_FillValue", None)
            variable = file.createVariable(
                name, values.dtype, dimensions, fill_value=fill, **storage
            )
            variable.setncatts(attributes)
            variable.set_auto_maskandscale(False)
            variable[...] = values
    return path


def standard(fields):
    """Fields of shape (height, ncells), as `write` takes them."""
    return {name: (("height", "ncells"), values.copy(), {}) for name, values in fields.items()}


def results(library, *options, **environment):
    output = _new_folder() / "out.nc"
    runner("run", library, "--output", output, *options, **environment)
    fields = read(output)
    output.unlink()
    return fields


def assert_same_bits(actual, expected, names=RESULTS):
    for name in names:
        np.testing.assert_array_equal(actual[name], expected[name], name)
        assert actual[name].tobytes() == expected[name].tobytes(), name


@cache
def clouds(*options):
    """The path of a generated field."""
    path = _new_folder() / "clouds.nc"
    runner("generate", "--output", path, *options)
    return path


def thickness(z):
    """Layer thicknesses from full-level heights, which run top down along the first axis."""
    half = [(3 * z[-1] - z[-2]) / 2]
    for level in z[::-1]:
        half.insert(0, 2 * level - half[0])
    return np.array(half[:-1]) - np.array(half[1:])


@cache
def handmade(signature, body, *objects, entry="kernel", kind="generated", abi_version=1):
    """Builds a library from "NAME TYPE INTENT RANK, ..." and C statements, in which each NAME is a
    pointer."""
    types = {"f64": "double", "f32": "float", "i32": "int32_t", "logical": "int32_t"}
    parameters, declarations = [], []
    for i, (name, type_, intent, rank) in enumerate(map(str.split, signature.split(","))):
        parameters.append(
            f'{{"{name}", GRAUPEL_{type_.upper()}, GRAUPEL_{intent.upper()}, {rank}}}'
        )
        declarations.append(
            f"enum {{ {name}_index = {i} }}; {types[type_]} *{name} = arguments[{i}].data;"
        )
    folder = _new_folder()
    source = Template((INPUTS / "handmade.c.in").read_text()).substitute(
        parameters=", ".join(parameters),
        declarations="\n".join(declarations),
        body=body,
        entry=entry,
        kind=kind,
        abi_version=abi_version,
    )
    (folder / "handmade.c").write_text(source)
    library = folder / "libhandmade.so"
    flags = ("-shared", "-fPIC", "-fopenmp", f"-I{ROOT}")
    run("gfortran", *flags, folder / "handmade.c", *objects, "-o", library)
    return library


@cache
def _graupel_objects(*defines):
    folder = _new_folder()
    sources = (ROOT / "kernels/graupel.f90", INPUTS / "by_address.f90")
    flags = ("-c", "-cpp", "-fPIC", "-frecursive", "-O0", "-ffp-contract=off")
    run("gfortran", *flags, *defines, *sources, cwd=folder)
    return sorted(folder.glob("*.o"))


def gfortran_graupel(*defines, then="", kind="baseline"):
    """graupel_run as gfortran alone builds it, followed by the C statements `then`."""
    real = "f32" if "-DSINGLE_PRECISION" in defines else "f64"
    groups = (
        ("nvec ke ivstart ivend kstart", "i32 in 0"),
        ("dt", f"{real} in 0"),
        ("dz", f"{real} in 2"),
        ("t", f"{real} inout 2"),
        ("p rho", f"{real} in 2"),
        ("qv qc qi qr qs qg", f"{real} inout 2"),
        ("qnc", f"{real} in 1"),
        ("prr_gsp pri_gsp prs_gsp prg_gsp", f"{real} out 1"),
        ("pflx", f"{real} out 2"),
        ("pre_gsp", f"{real} out 1"),
    )
    parameters = {name: rest for names, rest in groups for name in names.split()}
    signature = ",".join(f"{name} {rest}" for name, rest in parameters.items())
    body = f"graupel_by_address({', '.join(parameters)}); {then}"
    return handmade(signature, body, *_graupel_objects(*defines), entry="graupel_run", kind=kind)


def graupel_arguments(fields, dtype=np.float64):
    """The arguments of graupel_run, as (columns, levels), from fields in the standard format."""
    levels, columns = fields["zg"].shape
    names = dict(
        zip(("t", "qv", "qc", "qi", "qr", "qs", "qg", "p", "rho"), (*STATE, "pfull", "rho"))
    )
    arrays = {name: fields[variable].reshape(levels, columns).T for name, variable in names.items()}
    arrays |= {"dz": thickness(fields["zg"]).T, "qnc": np.full(columns, 2e8)}
    arrays |= {"pflx": np.zeros((columns, levels))} | dict.fromkeys(RESULTS[-5:], np.zeros(columns))
    scalars = {"nvec": columns, "ke": levels, "ivstart": 1, "ivend": columns, "kstart": 1, "dt": 30}
    return scalars | {name: np.array(array, dtype, order="F") for name, array in arrays.items()}
