"""The runner learns shapes and columns from a library, and meanings from its manifest."""

import json

import numpy as np
import pytest
from programs import INPUTS, OPT, run
from runner import clouds, handmade, read, refusal, results, runner, standard, write

X = np.arange(1.0, 13).reshape(3, 4)
SOURCE = """
subroutine drain(n, m, rate, water, lost)
  integer, intent(in) :: n, m
  real(8), intent(in) :: rate
  real(8), intent(inout) :: water(n,m)
  real(8), intent(out) :: lost(n)
  do i = 1, n
    lost(i) = SHARE*rate*sum(water(i,:))
    water(i,:) = (1 - rate)*water(i,:)
  end do
end
"""
MANIFEST = {
    "format": "graupel-manifest",
    "version": 1,
    "arguments": {
        "water": {"variable": "w", "units": "kg", "positive": True, "peak": [0, 100]},
        "rate": {"default": 0.25},
    },
    "budgets": [{"name": "mass", "terms": ["water"], "outflow": "lost"}],
}


@pytest.fixture(scope="module")
def drain(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drain")
    (folder / "drain.F90").write_text(SOURCE)
    (folder / "drain.manifest.json").write_text("\ufeff" + json.dumps(MANIFEST))
    return lambda *flags, share=1: build(folder / "drain.F90", f"-DSHARE={share}", *flags)


def water(folder, values, **attributes):
    return "--input", write(folder / "in.nc", {"w": (("lev", "cell"), values, attributes)})


def test_shapes_and_ranges_come_from_the_library(build, tmp_path):
    library = build(INPUTS / "captured.F90", "-DFACTOR=1", "--math=strict")
    q = np.stack([X, 2 * X, 4 * X])
    fields = {"t": (("lev", "cell"), X), "q": (("species", "lev", "cell"), q)}
    table = {"weights": (("row",), np.ones(2000))}
    options = [
        f"--input={write(tmp_path / name, each)}" for name, each in (("a", fields), ("b", table))
    ]
    actual = results(library, *options, "--dt=1", "--chunk-columns=3")
    assert actual["t"].tolist() == (-2 * X).tolist()
    assert actual["edges"].tolist() == [[0] * 4, *(-4 * X * X).tolist()]
    assert "independent" in runner("info", library).split("columns ")[1].split()[:1]
    fixed = build(INPUTS / "captured.F90", "-DFACTOR=1", "--sdf-specialize=argument=width value=4")
    assert "not known to be independent" in runner("info", fixed)
    coupled = build(INPUTS / "captured.F90", "-DFACTOR=1", "-DNEIGHBOURS")
    assert "--independent-columns" in refusal("bench", coupled, *options, "--blocks")
    # These columns are coupled only in long steps. A trial is enough for a timing.
    rarely = build(INPUTS / "captured.F90", "-DFACTOR=1", "-DRUNNING=99")
    assert "in blocks of 32" in runner("bench", rarely, *options, "--blocks", "--dt=1")
    assert "--independent-columns" in refusal("bench", rarely, *options, "--blocks", "--dt=100")
    chunks = ("--dt=1", "--chunk-columns=3", "--output", tmp_path / "out.nc")
    assert "--independent-columns" in refusal("run", rarely, *options, *chunks)


def test_files_must_agree_in_their_coordinates(drain, tmp_path):
    files = [write(tmp_path / f"{a}.nc", {"lev": (("lev",), [a, 2.0, 4 - a])}) for a in (1, 3)]
    assert "coordinate 'lev'" in refusal("bench", drain(), *(f"--input={each}" for each in files))


def test_names_units_defaults_and_ranges(drain, tmp_path):
    actual = results(drain(), *water(tmp_path, 1000 * X, units="g"))
    assert actual["w"].tolist() == (0.75 * X).tolist()
    assert "must be positive" in refusal("bench", drain(), *water(tmp_path, -X))
    assert "between 0 and 100 kg" in runner("bench", drain(), *water(tmp_path, 1000 * X))
    assert "warning" not in runner("bench", drain(), *water(tmp_path, X))


def test_a_budget_fails_where_the_fields_agree(drain, tmp_path):
    data = water(tmp_path, X)
    assert "\nmass " in runner("verify", drain(), "--against", drain("--emit=baseline"), *data)
    leaking = drain(share="0.999d0")
    assert refusal("verify", leaking, "--against", leaking, *data).endswith("tolerance: mass")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, '"version": 1'),
        ({"budget": []}, "the key 'budget' is none of"),
        ({"arguments": {"wter": {"units": "kg"}}}, "has no argument 'wter'"),
        ({"arguments": {"water": {"peak": 3}}}, "argument 'water': "),
        ({"budgets": [{"name": "m", "terms": ["water *"]}]}, "needs a number or a name"),
        ({"budgets": [{"name": "m", "terms": ["ice"]}]}, "'ice', which is neither"),
        ({"budgets": [{"name": "m", "terms": ["1"], "outflow": "water"}]}, "for each column"),
        ({"budgets": [{"name": "m", "terms": ["a"]}], "definitions": {"a": "2*a"}}, "of itself"),
    ],
)
def test_mistakes_in_a_manifest(drain, tmp_path, change, message):
    (tmp_path / "m.json").write_text(json.dumps(MANIFEST | change))
    options = ("--against", drain(), "--manifest", tmp_path / "m.json", *water(tmp_path, X))
    assert message in refusal("verify", drain(), *options)


def test_the_compiler_refuses_a_manifest_that_is_not_json(tmp_path):
    (tmp_path / "m.json").write_text("{")
    flags = ("-DFACTOR=1", "--manifest", tmp_path / "m.json")
    assert "is not JSON" in run(OPT, INPUTS / "captured.F90", *flags, status=1)


def test_icons_rules_need_icons_quantities(graupel, tmp_path):
    library = handmade("dt f64 in 0, rho f64 inout 2, p f64 inout 2", "")
    fields = {name: (("lev", "cell"), -X, {"units": "C m-3"}) for name in ("rho", "anomaly")}
    options = ("--input", write(tmp_path / "in.nc", fields), "--map=p=anomaly", "--dt=-1")
    assert results(library, *options)["rho"].tolist() == (-X).tolist()

    fields = read(clouds("--columns", 9))
    fields["pfull"] = fields["pfull"] / 100
    data = (
        "--input",
        write(tmp_path / "hpa.nc", standard(fields)),
        "--output",
        tmp_path / "out.nc",
    )
    assert "warning: 'pfull'" in runner("run", graupel(), *data)


def test_set_may_name_an_argument_of_one_library():
    one, other = handmade("t f64 inout 2, a f64 in 0", ""), handmade("t f64 inout 2", "")
    assert "a = 2" in runner("bench", one, other, "--set=a=2", "--repeats=1")
    runner("verify", other, "--against", one, "--set=a=2")
    assert "--set names 'b'" in refusal("bench", other, one, "--set=a=2", "--set=b=1", status=2)
