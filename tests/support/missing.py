"""Variables of three stored values and their attributes, for the rules on missing data."""

import numpy as np
from numpy import float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64

PACKED = {"scale_factor": 0.5, "add_offset": 100.0}
REVERSED = {"scale_factor": -0.5, "add_offset": 100.0}
UNSIGNED = {"_Unsigned": "true"}

# Only the last value is missing, and the others lie as close to it as they may.
MISSING = {
    "valid_range": (float64, [0, 1, -999], {"valid_range": [0.0, 1.0]}),
    "valid_range of integers": (float64, [0, 1, 1.001], {"valid_range": int32([0, 1])}),
    "valid_range as text": (float64, [0, 1, 2], {"valid_range": "0.f, 1.f"}),
    "valid_min": (float64, [0, 1e30, -1e-300], {"valid_min": 0.0}),
    "valid_max": (int32, [-5, 7, 8], {"valid_max": int32(7)}),
    "a double limit on floats": (float32, [0, 0.1, 0.1001], {"valid_max": 0.1}),
    "a float limit on doubles": (float64, [0.1, 1, 0.0999], {"valid_min": float32(0.1)}),
    "a float missing_value": (float64, [0, 0.9999e20, 1e20], {"missing_value": float32(1e20)}),
    "a double missing_value": (float32, [0, 1, 1e20], {"missing_value": 1e20}),
    "doubles that were floats": (float64, [0, 1, float32(1e20)], {"missing_value": 1e20}),
    "a missing_value as text": (float32, [0, 1, -999.9], {"missing_value": "-999.9"}),
    "several missing values": (int16, [0, -2, -3], {"missing_value": int16([-1, -3])}),
    "several as strings": (float64, [0, -2, -3], {"missing_value": ["-1", "-3"]}),
    "a missing zero": (float64, [1e-300, -1e-300, 0], {"missing_value": float32(0)}),
    "unwritten ushort": (uint16, [0, 65534, 65535], {}),
    "unwritten packed ushort": (uint16, [0, 65534, 65535], PACKED),
    "unwritten uint": (uint32, [0, 2**32 - 2, 2**32 - 1], {}),
    "unwritten int64": (int64, [0, -(2**62), 2 - 2**63], {}),
    "unwritten uint64": (uint64, [0, 2**63, 2**64 - 2], {}),
    "unwritten above a valid_min": (float32, [0, 1, 9.969209968386869e36], {"valid_min": 0.0}),
    "unwritten with another fill": (float64, [0, 1, 9.969209968386869e36], {"_FillValue": np.nan}),
    "a packed range": (int16, [-10, 10, 11], PACKED | {"valid_range": int16([-10, 10])}),
    "an unpacked range": (int16, [-10, 10, 11], PACKED | {"valid_range": [95.0, 105.0]}),
    "a negative scale": (int16, [-999, 10, 11], REVERSED | {"valid_min": 95.0}),
    "an unpacked missing_value": (int16, [0, -201, -202], PACKED | {"missing_value": -1.0}),
    "an unsigned range": (int16, [0, -3, -2], UNSIGNED | {"valid_range": int16([0, -3])}),
    "an unsigned missing_value": (int8, [0, -2, -1], UNSIGNED | {"missing_value": int16(255)}),
}

# All of these are data.
COMPLETE = {
    "bytes": (int8, [-128, -127, 127], {}),
    "unsigned bytes": (uint8, [0, 254, 255], {}),
    "packed shorts": (int16, [-32767, 0, 32767], PACKED),
    "another fill": (uint16, [1, 2, 65535], {"_FillValue": 0}),
    "a range with the fill": (uint16, [0, 1, 65535], PACKED | {"valid_range": uint16([0, 65535])}),
    "beside the fill": (float64, [-1000, np.nextafter(-999, 0), 0], {"_FillValue": -999.0}),
    "text without a number": (float64, [0, 1, 2], {"missing_value": "none"}),
}


def variable(case, count=3):
    """The first values of a case, as `runner.write` takes them."""
    dtype, values, attributes = case
    return ("ncells",), np.array(values[:count], dtype), attributes


def unpacked(case, count=3):
    _, values, attributes = variable(case, count)
    if "_Unsigned" in attributes:
        values = values.view(f"u{values.itemsize}")
    return values.astype(float) * attributes.get("scale_factor", 1) + attributes.get(
        "add_offset", 0
    )
