"""Binds a library's arguments to the variables of an xarray Dataset, without copying them."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import xarray
from numpy.typing import NDArray

from graupel import _runtime
from graupel._missing import refuse_missing
from graupel.library import Library, Parameter

Array: TypeAlias = NDArray[Any]


class Quantity(NamedTuple):
    """A field of a library's manifest."""

    argument: str
    variable: str
    other_names: str
    standard_names: str
    units: str
    long_name: str
    rank: int | None


class Binder:
    """Fields are (levels, columns), after any leading dimensions of length 1, such as a time."""

    def __init__(self, library: Library, dataset: xarray.Dataset, names: Mapping[str, str]) -> None:
        if not isinstance(dataset, xarray.Dataset):
            raise TypeError(f"expected an xarray Dataset, not {type(dataset).__name__}")
        self.parameters, self.dataset, self.names = library.parameters, dataset, names
        self.kernel = library._kernel
        self.has_own_manifest = self.kernel.describe()["own_manifest"]
        self.check_known([name for name in names if name != "zg"])
        self.grid: tuple[Hashable, ...] = ()
        self.levels = self.columns = 0
        self.order = slice(None)
        self.checked: set[str] = set()

    def quantity_of(self, name: str, rank: int) -> Quantity | None:
        found = self.kernel.find_quantity(name)
        return Quantity(*found) if found and found[-1] in (rank, None) else None

    def check_known(self, names: list[str]) -> None:
        for name in names:
            if all(name != parameter.name for parameter in self.parameters):
                raise TypeError(f"the library has no argument '{name}'")

    def check_values(self, what: str, name: str) -> None:
        if name not in self.checked:
            refuse_missing(self.dataset.variables[name].load(), what)
            self.checked.add(name)

    def bind(self, given: Mapping[str, object]) -> dict[str, Any]:
        self.check_known(list(given))
        self.find_grid([each for each in self.parameters if each.name not in given])
        arguments: dict[str, Any] = {}
        # Outputs come last, so that a refusal of an input leaves the dataset as it was.
        for parameter in sorted(self.parameters, key=lambda each: each.intent == "out"):
            value = given.get(parameter.name)
            if value is None:
                value = self.default(parameter)
            if parameter.rank > 0 and isinstance(value, int | float | np.number):
                if parameter.intent != "in":
                    raise TypeError(f"argument '{parameter.name}' is written, so give an array")
                value = np.full(self.shape(parameter), value, parameter.dtype).T
            arguments[parameter.name] = value
        return arguments

    def find(self, argument: str, rank: int) -> str | None:
        if argument in self.names:
            if self.names[argument] not in self.dataset.variables:
                raise ValueError(f"there is no variable '{self.names[argument]}' for '{argument}'")
            return self.names[argument]
        quantity = self.quantity_of(argument, rank)
        usual = [quantity.variable, argument, *quantity.other_names.split()] if quantity else []
        for name in usual or [argument]:
            if name in self.dataset.variables and name not in self.dataset.dims:
                return name
        matches = [
            str(name)
            for name, variable in self.dataset.variables.items()
            if quantity
            and variable.ndim >= rank
            and variable.attrs.get("standard_name") in quantity.standard_names.split()
        ]
        if len(matches) > 1:
            raise ValueError(f"each of {', '.join(matches)} could be '{argument}'; name one")
        return matches[0] if matches else None

    def find_grid(self, parameters: list[Parameter]) -> None:
        fields = [self.find(each.name, 2) for each in parameters if each.rank == 2]
        first = next(filter(None, fields), None)
        if first is None or self.dataset[first].ndim < 2:
            wanted = ", ".join(each.name for each in parameters if each.rank == 2)
            raise ValueError(f"the dataset has no (levels, columns) variable for any of: {wanted}")
        self.grid = self.dataset[first].dims[-2:]
        self.levels, self.columns = self.dataset[first].shape[-2:]
        for argument, downwards in (("zg", -1), ("p", 1), ("rho", 1)):
            name = self.find(argument, 2)
            if name and self.dataset[name].dims[-2:] == self.grid and self.dataset[name].size:
                self.order = self.find_order(name, downwards)
                return

    def find_order(self, name: str, downwards: int) -> slice:
        """From a variable that grows with the sign `downwards` towards the ground."""
        self.check_values(f"variable '{name}'", name)
        values = self.dataset[name].values
        along = np.mean(values[..., -1, :] - values[..., 0, :], dtype=float)
        across = np.mean(values[..., -1] - values[..., 0], dtype=float)
        if abs(across) > abs(along) and (np.diff(values) * across > 0).all() and self.levels > 1:
            raise ValueError(
                f"'{name}' has its levels along its last dimension, {self.grid[1]}; "
                "the dimensions must be (levels, columns)"
            )
        return slice(None, None, -1 if along * downwards < 0 else 1)

    def shape(self, parameter: Parameter) -> tuple[int, ...]:
        if parameter.rank > 2:
            raise ValueError(f"argument '{parameter.name}' has rank {parameter.rank}; give it")
        return (self.levels, self.columns)[2 - parameter.rank :]

    def default(self, parameter: Parameter) -> object:
        if name := self.find(parameter.name, parameter.rank):
            is_number = parameter.rank == 0 and parameter.intent == "in"
            value = self.dataset[name].item() if is_number else self.view(parameter, name)
            if parameter.intent != "out":
                self.check_values(f"argument '{parameter.name}' (variable '{name}')", name)
            return value
        if parameter.intent == "out":
            return self.view(parameter, self.add_output(parameter))
        if parameter.name == "dz" and (heights := self.find("zg", 2)):
            return self.thickness(heights).astype(parameter.dtype, copy=False).T
        if parameter.default:
            sizes = {"columns": self.columns, "levels": self.levels, "levels+1": self.levels + 1}
            number = float if parameter.dtype.startswith("float") else int
            return number(sizes.get(parameter.default, parameter.default))
        raise ValueError(
            f"the dataset has no variable for the argument '{parameter.name}'; "
            f"name one, or give {parameter.name}=VALUE"
        )

    def add_output(self, parameter: Parameter) -> str:
        quantity = self.quantity_of(parameter.name, parameter.rank)
        name = quantity.variable if quantity else parameter.name
        attributes = {"units": quantity.units, "long_name": quantity.long_name} if quantity else {}
        zeros = np.zeros(self.shape(parameter), parameter.dtype)
        self.dataset[name] = (self.grid[2 - parameter.rank :], zeros, attributes)
        return name

    def values(self, argument: str, name: str, rank: int) -> Array:
        """The variable's own memory, top down. One that is still in its file is read first."""
        variable = self.dataset.variables[name].load()
        what = f"argument '{argument}' (variable '{name}')"
        if variable.ndim < rank or (rank > 0 and variable.dims[-1] != self.grid[1]):
            raise ValueError(f"{what} has the dimensions {variable.dims}, not {self.grid}")
        leading = variable.ndim - rank
        for dimension in variable.dims[:leading]:
            if variable.sizes[dimension] != 1:
                raise ValueError(f"{what} has several of '{dimension}'; choose one with isel")
        quantity = self.quantity_of(argument, rank)
        units = str(variable.attrs.get("units", ""))
        if quantity and quantity.units:
            conversion = _runtime.conversion(units, quantity.units)
            # Without a manifest of its own, a kernel's `p` need not be a pressure.
            if conversion != (1, 1, 0) and (
                conversion or self.has_own_manifest or name != argument
            ):
                raise ValueError(f"{what} is in '{units}'; convert it to '{quantity.units}'")
        if not isinstance(variable.data, np.ndarray) or name in self.dataset.indexes:
            raise TypeError(f"{what} is not a NumPy array that can be used in place")
        values: Array = variable.data[(0,) * leading + (...,)]
        return values[self.order] if rank == 2 else values

    def view(self, parameter: Parameter, name: str) -> Array:
        values = self.values(parameter.name, name, parameter.rank)
        if values.dtype != parameter.dtype:
            raise TypeError(
                f"argument '{parameter.name}' (variable '{name}') must hold {parameter.dtype}, but "
                f"holds {values.dtype}; convert the dataset with astype('{parameter.dtype}')"
            )
        if parameter.intent != "in" and not values.flags.writeable:
            raise ValueError(f"argument '{parameter.name}' (variable '{name}') is read-only")
        return values.T

    def thickness(self, name: str) -> Array:
        heights = np.array(self.values("zg", name, 2), np.float64, order="C")
        self.check_values(f"variable '{name}'", name)
        if len(heights) == self.levels + 1:
            heights = heights if heights[0].mean() > heights[-1].mean() else heights[::-1]
            heights = heights[:-1] - heights[1:]
        else:
            _runtime.make_thickness(heights)
        if len(heights) != self.levels or not (heights > 0).all():
            raise ValueError(f"the heights '{name}' give no positive thickness 'dz' for each level")
        return heights
