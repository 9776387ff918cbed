"""Calls that a library has recorded in a running model, as xarray Datasets."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from graupel import _tools
from graupel._tools import PathLike
from graupel.errors import Error
from graupel.library import Library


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


def bind_capture(
    library: Library, dataset: xarray.Dataset, names: Mapping[str, str], given: Mapping[str, object]
) -> dict[str, Any]:
    """The arguments, as views of the dataset's variables."""
    if unknown := {*names, *given} - {parameter.name for parameter in library.parameters}:
        raise TypeError(f"the library has no argument '{min(unknown)}'")
    arguments: dict[str, Any] = dict(given)
    for parameter in library.parameters:
        if parameter.name in given:
            continue
        name = names.get(parameter.name, parameter.name)
        if name not in dataset.variables:
            raise ValueError(f"the capture has no argument '{name}'; give {parameter.name}=VALUE")
        variable = dataset.variables[name].load()
        if "counts_columns" in variable.attrs:
            arguments[parameter.name] = dataset.sizes["column"]
        elif parameter.rank == 0 and parameter.intent == "in":
            value = variable.values.item()
            arguments[parameter.name] = bool(value) if parameter.logical else value
        else:
            arguments[parameter.name] = np.asarray(variable.data).T
    return arguments
