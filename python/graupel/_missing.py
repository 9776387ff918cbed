"""Finds missing data in an xarray variable, by the rules that graupel-run applies to a file.

xarray turns `_FillValue` and `missing_value` into NaN where they match exactly. It leaves valid
ranges and netCDF's default fill values alone, and a Dataset may not have been decoded at all.
"""

from typing import Any, TypeAlias

import numpy as np
import xarray

from graupel import _runtime

Attribute: TypeAlias = tuple[tuple[str, int], list[float], str]


def describe_attribute(attribute: Any) -> Attribute:
    """Its dtype's kind and size, its numbers and its text, as the runtime takes them."""
    value = np.ravel([] if attribute is None else attribute)
    if value.dtype.kind not in "iuf":
        return ("f", 8), [], " ".join(value.astype(str))
    return (value.dtype.kind, value.itemsize), value.tolist(), ""


def _encoding(variable: xarray.Variable, what: str) -> _runtime.Encoding:
    """How the variable was stored. xarray moves the attributes that it applied to `encoding`."""
    attributes: dict[Any, Any] = {**variable.encoding, **variable.attrs}
    stored = np.dtype(variable.encoding.get("dtype", variable.dtype))
    # Without its encoding, which astype drops, a range of packed shorts says nothing about reals.
    lost_packing = stored.kind == "f" and "dtype" not in variable.encoding

    def read(name: str) -> Attribute:
        dtype, numbers, text = describe_attribute(attributes.get(name))
        is_void = lost_packing and name.startswith("valid_") and dtype[1] <= 2
        return dtype, [] if is_void else numbers, text

    try:
        return _runtime.Encoding((stored.kind, stored.itemsize), read, what)
    except _runtime.Error as error:
        raise ValueError(str(error)) from None


def refuse_missing(variable: xarray.Variable, what: str) -> None:
    """Raises ValueError, with `what` and the first index, if the variable is not all data."""
    if variable.dtype.kind not in "iuf" or variable.size == 0:
        return
    if variable.attrs.get("scale_factor", 1) != 1 or variable.attrs.get("add_offset", 0) != 0:
        raise ValueError(f"{what} is still packed; unpack it with xarray.decode_cf")
    encoding = _encoding(variable, what)
    raw = variable.values
    if encoding.scale != 0 and (encoding.scale, encoding.offset) != (1, 0):
        raw = (raw.astype(np.float64) - encoding.offset) / encoding.scale
        if np.dtype(variable.encoding.get("dtype", float)).kind != "f":
            raw = np.rint(raw)

    # One pass settles most cases, with no temporary arrays. A NaN makes the maximum NaN.
    high, valid = float(raw.max()), encoding.valid
    fills = [fill for fill in encoding.fills if not fill.low > high]
    low = float(raw.min()) if fills or valid.low > -np.inf else -np.inf
    fills = [fill for fill in fills if not fill.high < low]
    if valid.low <= low and high <= valid.high and not fills:
        return
    raw = raw.astype(np.float64, copy=False)
    missing = ~((raw >= valid.low) & (raw <= valid.high))
    for fill in fills:
        missing |= (raw >= fill.low) & (raw <= fill.high)
    if missing.any():
        index = np.unravel_index(missing.argmax(), missing.shape)
        why = encoding.why_missing(float(raw[index])) or "holds NaN or a masked value"
        place = ", ".join(f"{name}={at}" for name, at in zip(variable.dims, index))
        raise ValueError(f"{what} {why} at ({place})")
