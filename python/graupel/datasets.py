"""Turns an xarray Dataset into a library's arguments, without copying its variables.

The binder of graupel-run decides which variable, value and shape each argument gets.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from graupel import _runtime
from graupel._missing import Attribute, describe_attribute, refuse_missing
from graupel.library import Library, Parameter, _is_capture

# xarray may have decoded the values that these describe. refuse_missing allows for that.
_MISSING = ("_FillValue", "missing_value", "valid_range", "valid_min", "valid_max")


class Source:
    """What the binder asks of a dataset."""

    def __init__(self, dataset: xarray.Dataset) -> None:
        self.dataset = dataset

    def sizes(self) -> dict[str, int]:
        return {str(name): length for name, length in self.dataset.sizes.items()}

    def variables(self) -> list[tuple[str, list[str]]]:
        return [
            (name, [str(dimension) for dimension in variable.dims])
            for name, variable in self.dataset.variables.items()
            if isinstance(name, str)
            and name not in self.dataset.dims
            and variable.dtype.kind in "biuf"
        ]

    def attribute(self, variable: str, name: str) -> Attribute:
        """Without a variable, it is one of the dataset's own."""
        attributes = self.dataset.variables[variable].attrs if variable else self.dataset.attrs
        return describe_attribute(None if name in _MISSING else attributes.get(name))

    def read(self, variable: str, start: list[int], count: list[int]) -> NDArray[np.float64]:
        box = tuple(slice(first, first + length) for first, length in zip(start, count))
        return np.ascontiguousarray(self.dataset.variables[variable][box].values, np.float64)


def _view(
    dataset: xarray.Dataset, name: str, parameter: Parameter, bound: "_runtime.Bound"
) -> NDArray[Any]:
    """The variable's own memory, top down. One that is still in its file is read first."""
    values = dataset.variables[name].load().data
    what = f"argument '{parameter.name}' (variable '{name}')"
    if not isinstance(values, np.ndarray) or name in dataset.indexes:
        raise TypeError(f"{what} is not a NumPy array that can be used in place")
    if values.dtype != parameter.dtype:
        raise TypeError(
            f"{what} must hold {parameter.dtype}, but holds {values.dtype}; "
            f"convert the dataset with astype('{parameter.dtype}')"
        )
    if parameter.intent != "in" and not values.flags.writeable:
        raise ValueError(f"{what} is read-only")
    if bound["reversed"] >= 0:
        values = np.flip(values, bound["reversed"])
    view: NDArray[Any] = values[(0,) * (values.ndim - parameter.rank) + (...,)].T
    # Reversed levels in the first Fortran dimension are not contiguous.
    is_reversed = view.ndim > 0 and view.strides[0] < 0
    return view.copy("F") if is_reversed and parameter.intent == "in" else view


def _spread(number: Any, parameter: Parameter, bound: "_runtime.Bound") -> object:
    if parameter.rank == 0:
        return number
    if parameter.intent != "in":
        raise TypeError(f"argument '{parameter.name}' is written, so give an array")
    return np.full(bound["shape"], number, parameter.dtype, order="F")


def _argument(dataset: xarray.Dataset, parameter: Parameter, bound: "_runtime.Bound") -> object:
    name = bound["variable"]
    if name and parameter.intent != "out" and not _is_capture(dataset):
        what = f"argument '{parameter.name}' (variable '{name}')"
        refuse_missing(dataset.variables[name].load(), what)
    if thickness := bound["thickness"]:
        values = np.frombuffer(thickness()).reshape(bound["shape"], order="F")
        return values.astype(parameter.dtype, copy=False)
    if name and parameter.rank == 0 and parameter.intent == "in":
        number = dataset.variables[name].values.item()
        return bool(number) if parameter.logical else number
    if not name and parameter.intent != "out":
        is_real = parameter.dtype.startswith("float")
        return _spread(bound["value"] if is_real else int(bound["value"]), parameter, bound)
    if not name:
        name, zeros = bound["result"], np.zeros(bound["shape"][::-1], parameter.dtype)
        extra = len(bound["dimensions"]) - parameter.rank
        dataset[name] = (bound["dimensions"][extra:], zeros, bound["attributes"])
        bound["reversed"] -= extra
    return _view(dataset, name, parameter, bound)


def bind(
    library: Library, dataset: xarray.Dataset, names: Mapping[str, str], given: Mapping[str, object]
) -> dict[str, Any]:
    """See Library.bind."""
    if not isinstance(dataset, xarray.Dataset):
        raise TypeError(f"expected an xarray Dataset, not {type(dataset).__name__}")
    known = {parameter.name for parameter in library.parameters}
    if unknown := ({*names} - {"zg"} | {*given}) - known:
        raise TypeError(f"the library has no argument '{min(unknown)}'")
    arguments = {name: value for name, value in given.items() if value is not None}
    numbers = {
        name.lower(): float(value) if isinstance(value, int | float | np.number) else None
        for name, value in arguments.items()
    }
    try:
        lowered = {name.lower(): variable for name, variable in names.items()}
        found = zip(library.parameters, library._kernel.bind(Source(dataset), lowered, numbers))
        # Outputs come last, so that a refusal of an input leaves the dataset as it was.
        for parameter, bound in sorted(found, key=lambda each: each[0].intent == "out"):
            if parameter.name not in arguments:
                arguments[parameter.name] = _argument(dataset, parameter, bound)
            elif numbers[parameter.name.lower()] is not None:
                arguments[parameter.name] = _spread(arguments[parameter.name], parameter, bound)
    except _runtime.Error as error:
        raise ValueError(str(error)) from None
    return arguments
