"""graupel-run on kernels other than Graupel: binding by name, --set, --map and --shape."""

import json

import netCDF4
import numpy as np
import pytest
from programs import OPT
from runner import clouds, handmade, read, refusal, results, runner, standard, thickness, write

EACH = "for (int64_t i = 0; i < EXTENT({0}, 0) * EXTENT({0}, 1); ++i)"
X = np.arange(12.0).reshape(3, 4)


def test_arrays_bind_by_name_and_scalars_by_set(tmp_path):
    library = handmade(
        "n i32 in 0, a f32 in 0, negate logical in 0, b f64 in 0, x f64 in 1, y f32 inout 1,"
        "sign i32 out 1, total f64 out 0",
        "for (int i = 0; i < *n; ++i) { y[i] = (*negate ? -*a : *a) * x[i] + y[i] + *b;"
        "sign[i] = y[i] > 0; *total += y[i]; }",
    )
    variables = {"X": (("n",), X[0]), "v": (("n",), X[1], {"units": "furlong"}), "b": ((), 0.5)}
    options = ["--input", write(tmp_path / "in.nc", variables), "--output", tmp_path / "out.nc"]
    assert "--set a=VALUE" in refusal("run", library, *options)
    options += ["--set", "A=3d0", "--set", "negate=.true."]
    assert "--map y=VARIABLE" in refusal("run", library, *options)
    assert "no variable 'w'" in refusal("run", library, *options, "--map", "y=w")
    assert "a = 3, negate = 1, x from 'X'" in runner("run", library, *options, "--map", "y=v")
    with netCDF4.Dataset(tmp_path / "out.nc") as file:
        assert file["v"][:].tolist() == [4.5, 2.5, 0.5, -1.5]
        assert (file["v"].dtype, file["v"].units, file.argument_a) == (np.float32, "furlong", 3)
        assert (file["sign"][:].tolist(), file["total"][...]) == ([1, 1, 1, 0], 6)


def test_without_a_vertical_axis_arrays_are_passed_as_stored(tmp_path):
    library = handmade(
        "u f64 inout 3, m f64 in 2, shape i32 out 1",
        "for (int i = 0; i < 3; ++i) shape[i] = EXTENT(u, i);"
        "shape[3] = EXTENT(m, 0); u[1 + 4 * 2] = m[1];",
    )
    u = np.arange(48.0).reshape(2, 2, 3, 4)
    variables = {"u": (("time", "c", "b", "a"), u), "m": (("a", "b"), X.T)}
    options = ("--input", write(tmp_path / "in.nc", variables), "--time", 1)
    fields = results(library, *options, "--shape", "shape=4")
    u[1, 0, 2, 1] = X.T[0, 1]
    assert (fields["u"].tolist(), fields["shape"].tolist()) == (u[1].tolist(), [4, 3, 2, 3])
    assert "--shape shape=N" in refusal(
        "bench", handmade("u f64 in 3, shape f64 out 4", ""), *options
    )
    assert "has rank 1" in refusal("bench", handmade("u f64 in 1", ""), *options)
    assert "--level-dim" in refusal("bench", handmade("u f64 in 3", ""), *options, "--columns", 9)


def test_icons_names_are_defaults_and_its_arguments_can_be_mapped():
    library = handmade(
        "ncol i32 in 0, nlev i32 in 0, dt f64 in 0, temp f64 inout 2, depth f64 in 2,"
        "pres f64 in 2, edges f64 out 2",
        "for (int i = 0; i < *ncol * *nlev; ++i) temp[i] += *dt * depth[i] + pres[i];"
        "edges[*ncol * *nlev] = 1;",
    )
    path = clouds("--columns", 50, "--levels", 7)
    fields = read(path)
    options = ("--input", path, "--map", "depth=dz", "--shape", "edges=columns,levels+1")
    actual = results(library, *options)
    wanted = fields["ta"] + (30 * thickness(fields["zg"]) + fields["pfull"])
    np.testing.assert_array_equal(actual["ta"], wanted)
    assert (actual["edges"].shape, actual["edges"][7, 0], actual["edges"].sum()) == ((8, 50), 1, 1)


@pytest.mark.parametrize("stored", [("lev", "cell"), ("cell", "lev")])
@pytest.mark.parametrize("levels_first", [False, True])
def test_either_index_order_on_either_file_order(stored, levels_first, tmp_path):
    at = "k + *nz * i" if levels_first else "i + *n * k"
    library = handmade(
        "n i32 in 0, nz i32 in 0, weight f64 in 1, a f64 inout 2, b f32 out 2",
        "for (int i = 0; i < *n; ++i) for (int k = 0; k < *nz; ++k)"
        f"b[{at}] = a[{at}] *= weight[k];",
    )
    turn = np.asarray if stored[0] == "lev" else np.transpose
    path = write(tmp_path / "in.nc", {"a": (stored, turn(X)), "weight": (("lev",), [1.0, 2, 3])})
    options = ["--input", path, "--set", "n=columns", "--set", "nz=levels"]
    options += ["--levels-first"] * levels_first
    for more in ((), ("--independent-columns", "--chunk-columns", 3)):
        fields = results(library, *options, *more)
        assert fields["a"].tolist() == fields["b"].tolist() == turn(X * [[1], [2], [3]]).tolist()
    runner("run", library, *options, "--output", tmp_path / "ref.nc")
    runner("verify", library, *options, "--reference", tmp_path / "ref.nc", "--exact")


def test_columns_are_split_only_where_they_are_declared_independent(tmp_path):
    library = handmade("a f64 inout 2", EACH.format("a") + " a[i] += 1;", kind="baseline")
    data = ("--input", write(tmp_path / "in.nc", standard({"a": X})))
    chunks = ("--output", tmp_path / "out.nc", "--chunk-columns", 2)
    assert "--independent-columns" in refusal("run", library, *data, *chunks)
    assert "--independent-columns" in refusal("bench", library, *data, "--blocks")
    for options, nproma in (((), None), (("--independent-columns",), 32)):
        runner("bench", library, *data, *options, "--columns", 99, "--json", tmp_path / "b.json")
        assert json.loads((tmp_path / "b.json").read_text())["results"][0]["nproma"] == nproma
    sized = ("bench", handmade("n i32 in 0, a f64 inout 2", ""), *data, "--columns", 99)
    assert "--set n=columns" in refusal(*sized, "--set", "n=4")
    reducing = handmade("a f64 in 2, total f64 out 0", "")
    assert "'total'" in refusal("run", reducing, *data, *chunks, "--independent-columns")


def test_verify_compares_any_kernel_and_integers_exactly(tmp_path):
    def kernel(factor, count):
        body = EACH.format("a") + f" a[i] *= {factor}; *tally = {count};"
        return handmade("a f64 inout 2, tally i32 out 0", body)

    options = ("--input", write(tmp_path / "in.nc", standard({"a": X})), "--against", kernel(2, 5))
    runner("verify", kernel("2 + 1e-12", 5), *options)
    assert refusal("verify", kernel("2 + 1e-9", 5), *options).endswith(": a")
    assert refusal("verify", kernel(2, 6), *options).endswith(": tally")


@pytest.mark.skipif(not OPT.exists(), reason="needs the compiler")
def test_an_optional_argument_counts_as_present(build, tmp_path):
    source = tmp_path / "warm.f90"
    source.write_text(
        "subroutine warm(t, by)\n real(8) :: t(:,:)\n real(8), optional :: by\n"
        " if (present(by)) t = t + by\nend\n"
    )
    warmed = results(build(source), "--input", clouds("--columns", 9), "--set=by=2")
    assert np.array_equal(warmed["ta"], read(clouds("--columns", 9))["ta"] + 2)
