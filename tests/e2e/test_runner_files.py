"""Files as they really come, bad data, and the output file."""

import os
import resource
import signal
import subprocess

import netCDF4
import numpy as np
import pytest
from runner import (
    RESULTS,
    RUN,
    STATE,
    assert_same_bits,
    clouds,
    gfortran_graupel,
    read,
    refusal,
    results,
    runner,
    standard,
    thickness,
    write,
)

LEVELS, COLUMNS = 12, 60
CLASSIC = ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA")


@pytest.fixture
def fields():
    return read(clouds("--columns", COLUMNS, "--levels", LEVELS, "--scattered", "--cloud-cover", 1))


@pytest.fixture
def run_on(tmp_path):
    """Writes variables to a file, and returns Graupel's results on it, whole and in chunks."""

    def write_and_run(variables, *options, **storage):
        options = ("--input", write(tmp_path / "in.nc", variables, **storage), *options)
        whole = results(gfortran_graupel(), *options)
        assert_same_bits(results(gfortran_graupel(), *options, "--chunk-columns", 17), whole)
        return whole

    return write_and_run


@pytest.fixture
def refused(tmp_path):
    """The message for a file or for variables, after a run that must not call the kernel."""

    def write_and_refuse(source, *options, **storage):
        path = write(tmp_path / "in.nc", source, **storage) if isinstance(source, dict) else source
        before = set(os.listdir(tmp_path))
        options = ("--input", path, "--output", tmp_path / "out.nc", *options)
        message = refusal("run", gfortran_graupel(then="abort();"), *options)
        assert set(os.listdir(tmp_path)) == before
        return message

    return write_and_refuse


@pytest.fixture
def clean(fields, run_on):
    return run_on(standard(fields))


def reshaped(fields, dimensions, change=np.asarray):
    return {name: (dimensions, change(values)) for name, values in fields.items()}


def with_time(fields, name, steps=(0, 1, 0)):
    """Only the steps marked 1 hold the fields; the heights have no time axis."""
    stacked = reshaped(
        fields, (name, "height", "ncells"), lambda x: [x if own else 1.01 * x for own in steps]
    )
    return stacked | standard({"zg": fields["zg"]})


def half_levels(fields):
    """Half levels, in whole metres so that their differences are exact, and those differences."""
    dz = np.round(thickness(fields.pop("zg")))
    return np.vstack([np.cumsum(dz[::-1], axis=0)[::-1], np.zeros(COLUMNS)]), dz


@pytest.mark.parametrize(
    "storage",
    [{"format": format} for format in (*CLASSIC, "NETCDF4_CLASSIC")]
    + [{"zlib": True}, {"fletcher32": True}],
    ids=str,
)
def test_formats(storage, fields, run_on, clean):
    variables = with_time(fields, "time", [1])
    assert_same_bits(run_on(variables, unlimited=["time"], **storage), clean)


def test_floats_and_packed_integers(fields, run_on):
    variables = reshaped(fields, ("height", "ncells"), np.float32)
    exact = {name: values.astype(float) for name, (_, values) in variables.items()}
    for name, dtype, low, high in (
        ("ta", np.int16, -32767, 32767),
        ("pfull", np.int32, 0, 10**9),
        ("hus", np.uint16, 0, 65000),
    ):
        scale = np.ptp(fields[name]) / (high - low)
        offset = fields[name].min() - low * scale
        packed = np.round((fields[name] - offset) / scale).astype(dtype)
        exact[name] = packed * scale + offset
        attributes = {"scale_factor": scale, "add_offset": offset}
        if dtype == np.uint16:
            packed, attributes["_Unsigned"] = packed.view(np.int16), "true"
        variables[name] = (("height", "ncells"), packed, attributes)
    assert_same_bits(run_on(variables), run_on(standard(exact)))


@pytest.mark.parametrize(("name", "unlimited"), [("time", True), ("time", False), ("frame", False)])
def test_a_step_among_several(name, unlimited, fields, run_on, clean):
    variables = with_time(fields, name)
    assert_same_bits(run_on(variables, "--time", 1, unlimited=[name] * unlimited), clean)


@pytest.mark.parametrize("names", [("lev", "cell"), ("a", "ncells"), ("height_2", "b"), ("a", "b")])
def test_other_dimension_names_in_either_order(names, fields, run_on, clean):
    assert_same_bits(run_on(reshaped(fields, names)), clean)
    turned = run_on(reshaped(fields, names[::-1], np.transpose), unlimited=names[1:])
    assert_same_bits({name: values.T for name, values in turned.items()}, clean)


def test_each_variable_may_have_its_own_order(fields, run_on, clean):
    variables = standard(fields) | {"qr": (("ncells", "height"), fields["qr"].T)}
    actual = run_on(variables | {"zg": (("height_3", "ncells"), fields["zg"])})
    assert_same_bits(actual | {"qr": actual["qr"].T}, clean)


def test_a_lat_lon_grid(fields, run_on, clean):
    variables = reshaped(fields, ("lev", "lat", "lon"), lambda x: x.reshape(LEVELS, 6, 10))
    variables["rho"] = (("lon", "lev", "lat"), variables["rho"][1].transpose(2, 0, 1))
    actual = run_on(variables)
    assert (actual["ta"].shape, actual["prr_gsp"].shape) == ((LEVELS, 6, 10), (6, 10))
    assert_same_bits({name: actual[name].reshape(clean[name].shape) for name in RESULTS}, clean)


def test_levels_from_the_bottom_up_go_back_in_that_order(fields, run_on, clean, tmp_path):
    actual = run_on(reshaped(fields, ("height", "ncells"), np.flipud))
    assert_same_bits({name: x[::-1] if x.ndim == 2 else x for name, x in actual.items()}, clean)
    reference = write(tmp_path / "ref.nc", standard({"qr": actual["qr"]}))
    runner("verify", gfortran_graupel(), "--input", tmp_path / "in.nc", "--reference", reference)


def test_icons_other_names_cf_names_and_map(fields, run_on, clean):
    icon = {"ta": "temp", "pfull": "pres", "hus": "qv", "clw": "qc", "cli": "qi", "zg": "z_mc"}
    renamed = {icon.get(name, name): values for name, values in fields.items()}
    assert_same_bits(run_on(standard(renamed)), clean)

    variables = standard(fields)
    for number, (name, standard_name) in enumerate(
        {
            "ta": "air_temperature",
            "pfull": "air_pressure",
            "rho": "air_density",
            "hus": "specific_humidity",
            "clw": "mass_fraction_of_cloud_liquid_water_in_air",
            "qs": "mass_fraction_of_snow_in_air",
            "zg": "altitude",
        }.items()
    ):
        attributes = {"standard_name": standard_name} | ({"units": "m"} if name == "zg" else {})
        variables[f"var{number}"] = (*variables.pop(name)[:2], attributes)
    assert_same_bits(run_on(variables), clean)

    variables = standard({f"my_{name}" if name in icon else name: x for name, x in fields.items()})
    keys = {"ta": "t", "pfull": "pfull", "hus": "qv", "clw": "clw", "cli": "qi", "zg": "zg"}
    assert_same_bits(run_on(variables, *(f"--map={key}=my_{x}" for x, key in keys.items())), clean)


def test_half_levels(fields, run_on):
    half, dz = half_levels(fields)
    actual = run_on(standard(fields) | {"z_ifc": (("height_2", "ncells"), half)})
    assert_same_bits(actual, run_on(standard(fields | {"dz": dz})))


def test_one_profile_of_heights(fields, run_on):
    profile = fields.pop("zg")[:, 0]
    height = (("height",), profile, {"standard_name": "height", "units": "m"})
    everywhere = standard(fields | {"zg": np.outer(profile, np.ones(COLUMNS))})
    assert_same_bits(run_on(standard(fields) | {"height": height}), run_on(everywhere))


@pytest.mark.parametrize("order", [np.asarray, np.flipud])
def test_heights_in_a_second_file_in_its_own_order(order, fields, run_on, clean, tmp_path):
    heights = {"z_mc": (("time", "lev", "cell"), [order(fields.pop("zg"))])}
    options = ("--heights", write(tmp_path / "z.nc", heights), "--time", 1)
    variables = with_time(fields | {"zg": np.zeros((LEVELS, COLUMNS))}, "time")
    assert_same_bits(run_on(variables, *options), clean)


def test_units(fields, run_on):
    variables = standard(fields)
    for name, units, stored, si in (
        ("pfull", "hPa", lambda x: x / 100, lambda x: x * 100),
        ("hus", "g/kg", lambda x: x * 1000, lambda x: x / 1000),
        ("qr", "g kg**-1", lambda x: x * 1000, lambda x: x / 1000),
        ("ta", "degC", lambda x: x - 273.15, lambda x: x + 273.15),
        ("zg", "km", lambda x: x / 1000, lambda x: x * 1000),
    ):
        variables[name] = (("height", "ncells"), stored(fields[name]), {"units": units})
        fields[name] = si(stored(fields[name]))
    assert_same_bits(run_on(variables), run_on(standard(fields)))


def test_small_negative_mixing_ratios_are_ordinary(fields, run_on):
    fields["clw"][0] = -1e-12
    assert (run_on(standard(fields))["clw"][0] == -1e-12).all()


def test_what_is_ambiguous_says_why(fields, refused, run_on, clean):
    variables = standard(fields)
    ta = variables.pop("ta")
    twins = {name: (*ta[:2], {"standard_name": "air_temperature"}) for name in ("early", "late")}
    assert "each of early, late could be 't'" in refused(variables | twins)
    assert_same_bits(run_on(variables | twins, "--map", "t=late"), clean)

    slope = np.linspace(1, 1.01, COLUMNS)
    fields |= {name: fields[name][:, :1] * slope for name in ("zg", "pfull")}
    assert "--level-dim" in refused(reshaped(fields, ("a", "b")))
    actual = run_on(reshaped(fields, ("a", "b")), "--level-dim", "a")
    assert_same_bits(actual, run_on(standard(fields)))


@pytest.mark.parametrize("options", [(), ("--chunk-columns", 7)])
@pytest.mark.parametrize(
    ("name", "value", "attributes", "complaint"),
    [
        ("qs", np.nan, {}, "holds NaN"),
        ("hus", np.inf, {}, "holds an infinite value"),
        ("ta", 9.969209968386869e36, {}, "holds the fill value 9.96921e+36"),
        ("qr", -999.0, {"_FillValue": -999.0}, "holds the fill value -999"),
        ("zg", -1.0, {"missing_value": -1.0}, "holds the fill value -1"),
        ("rho", 0.0, {}, "must be positive, but is 0"),
        ("pfull", -5.0, {}, "must be positive, but is -5"),
    ],
)
def test_a_bad_value_is_refused_with_its_first_index(
    name, value, attributes, complaint, options, fields, refused
):
    fields[name][4, 51] = fields[name][9, 30] = value
    message = refused(
        standard(fields) | {name: (("height", "ncells"), fields[name], attributes)}, *options
    )
    assert f"'{name}' in " in message
    assert message.endswith(f"{complaint} at (height=4, ncells=51)")


def test_bad_thickness_and_settings(fields, refused):
    for option, value in (("dt", 0), ("dt", -30), ("qnc", 0)):
        assert f"{option} must be positive" in refused(standard(fields), f"--{option}={value}")
    fields["zg"][2, 40] = fields["zg"][3, 40]
    message = refused(standard(fields))
    assert "thickness dz from 'zg'" in message
    assert "ncells=40" in message


def test_a_value_that_overflows_f32(fields, tmp_path):
    fields["qg"][1, 2] = 1e300
    options = ("--input", write(tmp_path / "in.nc", standard(fields)))
    assert "not fit in f32" in refusal("bench", gfortran_graupel("-DSINGLE_PRECISION"), *options)


def test_what_is_missing_or_mismatched(fields, refused, tmp_path):
    variables = standard(fields)
    assert "absent.nc: No such file" in refused(tmp_path / "absent.nc")
    assert "Unknown file format" in refused(gfortran_graupel())
    for name in fields:
        assert f"'{name}'" in refused({key: x for key, x in variables.items() if key != name})
    level_numbers = (("height",), np.arange(LEVELS) + 1.0, {"standard_name": "height"})
    assert "no heights" in refused(
        standard({x: fields[x] for x in fields if x != "zg"}) | {"height": level_numbers}
    )
    assert "unknown units 'm2 s-2'" in refused(
        variables | {"pfull": (*variables["pfull"][:2], {"units": "m2 s-2"})}
    )
    for name, dimensions, values in (
        ("qr", ("height", "fewer"), fields["qr"][:, 1:]),
        ("qr", ("height_2", "ncells"), fields["qr"][1:]),
        ("qr", ("ncells",), fields["qr"][0]),
        ("zg", ("height_2", "ncells"), fields["zg"][1:]),
    ):
        assert f"'{name}' in {tmp_path}/in.nc has the shape" in refused(
            variables | {name: (dimensions, values)}
        )
    assert "is empty" in refused(standard({name: x[:, :0] for name, x in fields.items()}))


def test_a_time_index_out_of_range(fields, refused):
    assert "time index 3 is out of range" in refused(with_time(fields, "time"), "--time", 3)
    assert "time index -1 is out of range" in refused(with_time(fields, "time"), "--time", -1)
    assert "time index 1 is out of range" in refused(with_time(fields, "time", [1]), "--time", 1)
    assert "time index 1 is out of range" in refused(standard(fields), "--time", 1)


@pytest.mark.parametrize("format", [*CLASSIC, "NETCDF4"])
@pytest.mark.parametrize("unlimited", [(), ("time",)])
def test_a_truncated_file(format, unlimited, fields, refused, tmp_path):
    path = write(tmp_path / "in.nc", with_time(fields, "time"), format, unlimited)
    for size in (path.stat().st_size - 1, 5000, 60):
        os.truncate(path, size)
        assert "truncated" in refused(path)


def test_an_absurd_size_is_refused_at_once(fields, refused, tmp_path):
    with netCDF4.Dataset(tmp_path / "huge.nc", "w") as file:
        file.createDimension("height", 2**20)
        file.createDimension("ncells", 2**31)
        for name in fields:
            file.createVariable(name, "f8", ("height", "ncells"), chunksizes=(1, 1024))
    assert "claims the size" in refused(tmp_path / "huge.nc")

    path = write(tmp_path / "in.nc", standard(fields), "NETCDF3_CLASSIC")
    length = b"ncells\0\0" + COLUMNS.to_bytes(4, "big")
    path.write_bytes(path.read_bytes().replace(length, length[:8] + b"\x7f\xff\xff\xff"))
    assert "its header claims" in refused(path)


def test_the_output_is_cf_and_keeps_the_coordinates(fields, tmp_path):
    xarray = pytest.importorskip("xarray")
    variables = with_time(fields, "time")
    variables["ta"] += ({"coordinates": "clon"},)
    longitude = np.arange(COLUMNS, dtype=np.float32)
    variables |= {
        "time": (("time",), [0.0, 6, 12], {"units": "hours since 2020-01-01"}),
        "height": (("height",), np.arange(LEVELS), {"axis": "Z"}),
        "clon": (("ncells",), longitude, {"units": "degrees_east", "bounds": "clon_bnds"}),
        "clon_bnds": (("ncells", "vertices"), np.add.outer(longitude, [-0.5, 0.5])),
    }
    options = ("--input", write(tmp_path / "in.nc", variables), "--time", 1)
    runner("run", gfortran_graupel(), *options, "--output", tmp_path / "out.nc")
    with xarray.open_dataset(tmp_path / "out.nc") as data:
        assert set(data.data_vars) == {*RESULTS, "clon_bnds"}
        assert set(data.prr_gsp.coords) == {"time", "clon"}
        assert data.time.values == np.datetime64("2020-01-01T06")
        np.testing.assert_array_equal(data.clon_bnds, variables["clon_bnds"][1])
        np.testing.assert_array_equal(data.height, np.arange(LEVELS))
        assert (data.Conventions, data.ta.standard_name) == ("CF-1.8", "air_temperature")
        assert all(data[name].dims == ("height", "ncells") and data[name].units for name in STATE)


def test_no_input_is_overwritten(fields, tmp_path):
    source = write(tmp_path / "in.nc", standard(fields))
    heights = write(tmp_path / "z.nc", standard(fields))
    (tmp_path / "soft.nc").symlink_to(source)
    (tmp_path / "hard.nc").hardlink_to(source)
    content = source.read_bytes()
    command = ("run", gfortran_graupel(), "--input", source, "--heights", heights, "--output")
    for output in (source, tmp_path / "soft.nc", tmp_path / "hard.nc", heights, gfortran_graupel()):
        assert "would overwrite the input" in refusal(*command, output)
    assert source.read_bytes() == content
    assert "not a regular file" in refusal(*command, tmp_path)
    assert "No such file or directory" in refusal(*command, tmp_path / "absent/out.nc")


@pytest.mark.parametrize("mishap", ["SIGKILL", "SIGTERM", 100, 20_000, 200_000])
def test_a_kill_or_a_full_disk_leaves_the_earlier_output(mishap, tmp_path):
    """A number limits the size of files, which fails a write as a full disk does."""
    killed = isinstance(mishap, str)
    library = gfortran_graupel(then=f"if (*nvec < 200) raise({mishap});" if killed else "")
    output = tmp_path / "out.nc"
    output.write_text("earlier")
    source = clouds("--columns", 500, "--levels", LEVELS)
    outcome = subprocess.run(
        [RUN, "run", library, "--input", source, "--output", output, "--chunk-columns=200"],
        preexec_fn=lambda: killed or resource.setrlimit(resource.RLIMIT_FSIZE, (mishap, mishap)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert outcome.returncode == (-signal.Signals[mishap] if killed else 1)
    assert killed or (outcome.stderr.count("\n") == 1 and "cannot write" in outcome.stderr)
    assert output.read_text() == "earlier"
    assert mishap == "SIGKILL" or os.listdir(tmp_path) == ["out.nc"]
