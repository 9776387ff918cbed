"""Calls that a library has recorded in a running model, as xarray Datasets."""

import tempfile
from pathlib import Path

import xarray

from graupel import _tools
from graupel._tools import PathLike
from graupel.errors import Error


def read_capture(
    *paths: PathLike, time: int = 0, independent_columns: bool = False
) -> xarray.Dataset:
    """One group of a capture's calls, joined into a call on all their columns.

    Each argument is a variable, and `NAME.after` is what the model got for a written one.
    """
    with tempfile.TemporaryDirectory(prefix="graupel-") as folder:
        file = Path(folder, "capture.nc")
        options = [
            f"--output={file}",
            f"--time={time}",
            *["--independent-columns"] * independent_columns,
        ]
        result = _tools.run("graupel-run", ["convert", *options, "--", *paths])
        if result.returncode != 0:
            raise Error(_tools.complaint(result))
        return xarray.load_dataset(file, decode_cf=False)
