"""Calls on xarray Datasets, against what graupel-run makes of the same file."""

import graupel
import missing
import numpy as np
import pytest
import xarray
from runner import RESULTS, handmade, read, runner, write


@pytest.fixture(scope="module")
def library():
    return graupel.kernel().compile()


@pytest.fixture(scope="module")
def files(library, tmp_path_factory):
    clouds, results = (tmp_path_factory.mktemp("data") / name for name in ("in.nc", "out.nc"))
    runner("generate", "--columns=50", "--levels=30", "--cloud-cover=1", "--output", clouds)
    runner("run", library.path, "--input", clouds, "--qnc=2e8", "--output", results)
    return clouds, read(results)


@pytest.fixture
def dataset(files):
    return xarray.load_dataset(files[0]).astype("float64")


def check(dataset, files):
    assert files[1]["prr_gsp"].max() > 0
    for name in RESULTS:
        assert np.array_equal(dataset[name].values.squeeze(), files[1][name].squeeze()), name


def test_in_place(library, dataset, files):
    memory = dataset["ta"].values
    assert np.shares_memory(library.bind(dataset)["t"], memory)
    dataset["pflx"][...] = 5
    library.run(dataset, qnc=2e8)
    check(dataset, files)
    assert np.array_equal(memory, dataset["ta"].values)
    assert dataset["pflx"].attrs["units"] == "kg m-2 s-1"


def test_a_dataset_that_is_still_in_its_file(library, dataset, files, tmp_path):
    dataset.to_netcdf(tmp_path / "f64.nc")
    with xarray.open_dataset(tmp_path / "f64.nc", cache=False) as lazy:
        library.run(lazy, qnc=2e8)
        check(lazy, files)


def test_other_names_and_bottom_up_levels(library, dataset, files):
    turn = {dataset["ta"].dims[-2]: slice(None, None, -1)}
    other = dataset.isel(turn).copy(deep=True).rename(ta="temp", hus="vapour", clw="x")
    other = other.rename(pfull="p").assign(pres=other.pfull * 2)
    other["x"].attrs = {}
    other["vapour"].attrs["standard_name"] = "specific_humidity"
    library.run(other, {"qc": "x"}, qnc=2e8)
    check(other.isel(turn).rename(temp="ta", vapour="hus", x="clw"), files)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.astype("float32"), r"'t' \(variable 'ta'\) must hold float64"),
        (lambda d: d.drop_vars("qs"), "no variable 'qs' .* keyword qs=VALUE"),
        (lambda d: d.drop_vars("zg"), "no heights 'zg' .* to derive 'dz'"),
        (lambda d: d.assign(pfull=d.pfull.assign_attrs(units="hPa")), "'p'.* is in 'hPa'"),
        (lambda d: d.assign(ta=d.ta.expand_dims(member=2)), "'ta'.* several of 'member'"),
        (lambda d: d.squeeze().transpose(), r"must be \(levels, columns\)"),
        (lambda d: d.assign(qs=d.qs.transpose(..., d.qs.dims[-2])), "does not fit 'qs'"),
        (lambda d: d.assign(qs=d.qr), "overlaps"),
        (lambda d: d.assign(pflx=(d.ta.dims, np.broadcast_to(0.0, d.ta.shape))), "'pflx'.*only"),
        (lambda d: d.assign(qr=d.qr.where(d.ta < 280)), r"'qr'.* holds NaN .* at \(height="),
        (lambda d: d.assign(zg=d.zg.assign_attrs(valid_max=9e3)), "'zg'.* outside its valid"),
        (lambda d: d.assign(qr=d.qr.assign_attrs(scale_factor=2)), "'qr'.* still packed"),
        (lambda d: d.assign(qr=d.qr.assign_attrs(valid_range=1.0)), "'qr'.* length 1, not 2"),
        (lambda d: d.ta, "expected an xarray Dataset"),
    ],
)
def test_refusals(library, dataset, spoil, message):
    before = dataset["ta"].values.copy()
    with pytest.raises((TypeError, ValueError), match=message):
        library.run(spoil(dataset))
    assert np.array_equal(before, dataset["ta"].values)


EDGES = """
subroutine edges(m, nz, kinds, flux, total, weight, p, q)
  integer, intent(in) :: m, nz, kinds
  real(8), intent(in) :: weight(nz), p(m,nz), q(m,nz,kinds)
  real(8), intent(out) :: flux(m,nz+1), total(m,nz,kinds)
  flux(:,1) = 0
  do k = 1, nz
    flux(:,k+1) = flux(:,k) + weight(k)*p(:,k)
    total(:,k,:) = k*q(:,k,:)
  end do
end subroutine
"""


@pytest.mark.parametrize("order", [1, -1], ids=["top down", "bottom up"])
def test_sizes_and_shapes_follow_from_the_declarations_as_in_the_runner(order, tmp_path):
    (tmp_path / "edges.f90").write_text(EDGES)
    library = graupel.lift(tmp_path / "edges.f90").compile()
    values = np.arange(1.0, 41).reshape(2, 4, 5)
    variables = {
        "weight": (("lev",), np.arange(2.0, 6)[::order].copy()),
        "p": (("lev", "ncells"), values[0, ::order].copy()),
        "q": (("kind", "lev", "ncells"), values[:, ::order].copy()),
    }
    file, result = write(tmp_path / "in.nc", variables), tmp_path / "out.nc"
    stored = "top-down" if order == 1 else "bottom-up"
    runner("run", library.path, "--input", file, "--level-order", stored, "--output", result)
    dataset = xarray.load_dataset(file)
    for _ in range(2):  # The second call finds the outputs of the first.
        library.run(dataset)
    assert dataset["flux"].shape == (5, 5)
    assert dataset["flux"].values[::order][-1, 0] == 2 * 1 + 3 * 6 + 4 * 11 + 5 * 16
    for name in ("flux", "total"):
        np.testing.assert_array_equal(dataset[name], read(result)[name])


@pytest.mark.parametrize("order", [1, -1])
def test_half_levels_may_run_either_way(library, dataset, order):
    levels, columns = dataset["ta"].shape[-2:]
    half = np.arange(levels, -1, -1.0)[:, None] ** 2 * np.ones(columns)
    other = dataset.drop_vars("zg").assign(z_ifc=(("half", dataset["ta"].dims[-1]), half[::order]))
    arguments = library.bind(other)
    np.testing.assert_array_equal(arguments["dz"].T, half[:-1] - half[1:])
    np.testing.assert_array_equal(arguments["t"].T, dataset["ta"].squeeze())


def bind_file(case, count, path, **decoding):
    """Binds a case's values to `x`, as xarray reads them."""
    variables = {"x": missing.variable(case, count), "a": (("lev", "ncells"), np.ones((2, count)))}
    dataset = xarray.load_dataset(write(path, variables), **decoding)
    dataset["x"].data = dataset["x"].data.astype(float)
    return graupel.load(handmade("a f64 in 2, x f64 in 1", "")).bind(dataset)["x"]


# xarray warns of several of these, and cannot decode a list of strings.
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(missing.MISSING.keys() - {"several as strings"}))
def test_missing_data_is_refused_and_its_neighbours_are_not(name, tmp_path):
    case = missing.MISSING[name]
    is_plain = not case[2].keys() & {"scale_factor", "_Unsigned"}
    for decode in (True, False) if is_plain else (True,):
        with pytest.raises(ValueError, match=r"variable 'x'\) holds .* at \(ncells=2\)"):
            bind_file(case, 3, tmp_path / "in.nc", mask_and_scale=decode)
        values = bind_file(case, 2, tmp_path / "in.nc", mask_and_scale=decode)
        np.testing.assert_array_equal(values, missing.unpacked(case, 2))


@pytest.mark.parametrize("name", missing.COMPLETE)
def test_values_that_only_look_missing(name, tmp_path):
    case = missing.COMPLETE[name]
    np.testing.assert_array_equal(bind_file(case, 3, tmp_path / "in.nc"), missing.unpacked(case))


def test_a_packed_range_does_not_apply_once_the_packing_is_forgotten(library, dataset, files):
    dataset["pfull"].attrs["valid_range"] = np.int16([-32000, 32000])
    dataset["pfull"].encoding = {}
    library.run(dataset, qnc=2e8)
    check(dataset, files)
