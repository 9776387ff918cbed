"""The CF conventions: missing data, units, what results inherit, and groups."""

import missing
import netCDF4
import numpy as np
import pytest
from runner import (
    RESULTS,
    assert_same_bits,
    clouds,
    gfortran_graupel,
    handmade,
    mpirun,
    needs_mpi,
    read,
    refusal,
    results,
    runner,
    standard,
    write,
)

LEVELS, COLUMNS = 6, 10


@pytest.fixture
def fields():
    return read(clouds("--columns", COLUMNS, "--levels", LEVELS, "--cloud-cover", 1))


@pytest.fixture
def copier():
    return handmade(
        "x f64 in 1, y f64 out 1", "for (int i = 0; i < EXTENT(x, 0); ++i) y[i] = x[i];"
    )


def refused(library, source, *options, **environment):
    command = ("run", library, "--input", source, "--output", source.with_name("out.nc"))
    return refusal(*command, *options, **environment)


@pytest.mark.parametrize("name", missing.MISSING)
def test_missing_data_is_refused_and_its_neighbours_are_not(name, copier, tmp_path):
    case, path = missing.MISSING[name], tmp_path / "in.nc"
    message = refused(copier, write(path, {"x": missing.variable(case)}))
    assert f"'x' in {path} holds the " in message
    assert message.endswith(" at (ncells=2)")
    copied = results(copier, "--input", write(path, {"x": missing.variable(case, 2)}))["y"]
    np.testing.assert_array_equal(copied, missing.unpacked(case, 2))


@pytest.mark.parametrize("name", missing.COMPLETE)
def test_values_that_only_look_missing(name, copier, tmp_path):
    case = missing.COMPLETE[name]
    source = write(tmp_path / "in.nc", {"x": missing.variable(case)})
    np.testing.assert_array_equal(results(copier, "--input", source)["y"], missing.unpacked(case))


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [
        ({"missing_value": "-999 (no data)"}, "missing_value '-999 (no data)', which is not a"),
        ({"valid_range": 1.0}, "valid_range of length 1, not 2"),
        ({"scale_factor": [1.0, 2.0]}, "scale_factor of length 2, not 1"),
    ],
)
def test_an_attribute_that_is_not_understood(attributes, complaint, copier, tmp_path):
    source = write(tmp_path / "in.nc", {"x": (("ncells",), np.ones(3), attributes)})
    assert complaint in refused(copier, source)


def test_units_are_converted(fields, tmp_path):
    variables = standard(fields)
    for name, units, stored, si in (
        ("pfull", "N/m2", np.asarray, np.asarray),
        ("ta", "°C", lambda x: x - 273.15, lambda x: x + 273.15),
        ("zg", "gpm", np.asarray, np.asarray),
        ("hus", "kg kg^{-1}", np.asarray, np.asarray),
        ("qr", "ug/g", lambda x: x * 1e6, lambda x: x / 1e6),
        ("rho", "g cm-3", lambda x: x / 1000, lambda x: x * 1000),
    ):
        variables[name] = (("height", "ncells"), stored(fields[name]), {"units": units})
        fields[name] = si(stored(fields[name]))
    source, plain = (
        write(tmp_path / "in.nc", variables),
        write(tmp_path / "si.nc", standard(fields)),
    )
    library = gfortran_graupel()
    assert_same_bits(results(library, "--input", source), results(library, "--input", plain))

    message = refused(library, source, UDUNITS2_XML_PATH=tmp_path / "absent.xml")
    assert f"database of units, {tmp_path}/absent.xml; install it" in message


def hybrid_levels(fields):
    """Two steps on hybrid levels, with the terms of CF's appendix D and their bounds."""
    middle = np.linspace(0.1, 0.9, LEVELS)
    edges = np.add.outer(middle, [-0.08, 0.08])
    terms = "ap: {} b: {} ps: surface"
    level = {"positive": "down", "bounds": "edges", "formula_terms": terms.format("ap", "b")}
    return {name: (("time", "lev", "ncells"), [x, x], {}) for name, x in fields.items()} | {
        "time": (("time",), [2**60, 2**60 + 1], {"units": "nanoseconds since 1970-01-01"}),
        "lev": (("lev",), middle, level),
        "edges": (("lev", "nv"), edges, {"formula_terms": terms.format("ap_edges", "b_edges")}),
        "ap": (("lev",), 100 * middle),
        "b": (("lev",), middle**2),
        "ap_edges": (("lev", "nv"), 100 * edges),
        "b_edges": (("lev", "nv"), edges**2),
        "surface": (("time", "ncells"), 1e5 + np.arange(2 * COLUMNS).reshape(2, -1)),
    }


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
def test_formula_terms_come_with_their_variables(ranks, fields, tmp_path):
    variables, output = hybrid_levels(fields), tmp_path / "out.nc"
    source = write(tmp_path / "in.nc", variables)
    command = ("run", gfortran_graupel(), "--input", source, "--time", 1, "--output", output)
    mpirun(ranks, *command) if ranks > 1 else runner(*command)
    kept = read(output)
    assert set(kept) == {*RESULTS, *variables} - {"pfull", "rho", "zg"}
    for name in ("lev", "edges", "ap", "b", "ap_edges", "b_edges"):
        np.testing.assert_array_equal(kept[name], variables[name][1])
    np.testing.assert_array_equal(kept["surface"], variables["surface"][1][1])
    assert int(kept["time"]) == 2**60 + 1
    with netCDF4.Dataset(output) as file:
        assert file["lev"].formula_terms == "ap: ap b: b ps: surface"


def test_formula_terms_that_the_input_lacks_are_dropped(fields, tmp_path):
    variables, output = hybrid_levels(fields), tmp_path / "out.nc"
    del variables["surface"]
    source = write(tmp_path / "in.nc", variables)
    runner("run", gfortran_graupel(), "--input", source, "--output", output)
    with netCDF4.Dataset(output) as file:
        assert file["lev"].ncattrs() == ["positive", "bounds"]
        assert "ap" not in file.variables


@pytest.mark.parametrize("dtype", ["S1", "i4", str])
@pytest.mark.parametrize("mapping", ["pole", "pole: east north"])
def test_a_grid_mapping_and_labels_of_any_type(dtype, mapping, fields, tmp_path):
    variables, output = standard(fields), tmp_path / "out.nc"
    variables["ta"][2].update(grid_mapping=mapping, coordinates="station")
    stations = np.array([list(f"s{i:02}") for i in range(COLUMNS)], "S1")
    variables["station"] = (("ncells", "letters"), stations)
    variables |= dict.fromkeys(("east", "north"), (("ncells",), np.arange(COLUMNS)))
    source = write(tmp_path / "in.nc", variables)
    with netCDF4.Dataset(source, "a") as file:
        file.createVariable("pole", dtype).grid_north_pole_latitude = 40.0
    runner("run", gfortran_graupel(), "--input", source, "--output", output)
    with netCDF4.Dataset(output) as file:
        assert (file["ta"].grid_mapping, file["ta"].coordinates) == (mapping, "station")
        assert (file["pole"].dtype, file["pole"].grid_north_pole_latitude) == (dtype, 40)
        assert ("north" in file.variables) == ("north" in mapping)
        np.testing.assert_array_equal(file["station"][...], stations)


@pytest.mark.parametrize("options", [(), ("--set=dz=100",), ("--map=zg=forecast/zg",)])
def test_variables_in_groups(options, fields, tmp_path):
    with netCDF4.Dataset(tmp_path / "in.nc", "w") as file:
        group = file.createGroup("forecast")
        group.createDimension("height", LEVELS)
        group.createDimension("ncells", COLUMNS)
        for name, values in fields.items():
            group.createVariable(name, "f8", ("height", "ncells"))[...] = values
    message = refused(gfortran_graupel(), tmp_path / "in.nc", *options)
    assert "in.nc has groups (forecast), but only its root group is read" in message
