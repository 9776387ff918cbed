"""A release's result files, records and tuning folder, beside what is written today."""

import json
from pathlib import Path

import graupel
import netCDF4
import pytest
from graupel import _tools
from programs import BIN, OPT, ROOT, run
from releases import assert_close
from runner import gfortran_graupel, read, refusal, results, runner

GRAUPEL = BIN / "graupel"


def build_graupel(*options):
    """Under the name that the records have."""
    run(OPT, ROOT / "kernels/graupel.mlir", *options, "--emit=shared", "-o", "libkernel.so")
    return "libkernel.so"


def load(path):
    return json.loads(Path(path).read_text())


def keys(value, path=""):
    """The paths to all that a JSON value holds."""
    if isinstance(value, dict):
        return {path}.union(*(keys(each, f"{path}/{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {path}.union(*(keys(each, path) for each in value))
    return {path}


def test_a_result_file_is_a_reference_and_todays_holds_as_much(release):
    run(OPT, "ir/rain.mlir", "--emit=shared", "-o", "librain.so")
    options = ("librain.so", "--input=inputs/rain.nc")
    runner("verify", *options, "--reference=results/rain.nc")
    assert "cloud" in refusal("verify", *options, "--reference=results/rain-variant-D.nc")
    runner("run", *options, "--output=today.nc")
    with netCDF4.Dataset("results/rain.nc") as old, netCDF4.Dataset("today.nc") as new:
        assert set(old.ncattrs()) <= set(new.ncattrs())
        for name, variable in old.variables.items():
            assert (new[name].dimensions, new[name].dtype) == (variable.dimensions, variable.dtype)


def test_todays_json_has_every_key_of_the_releases(release):
    options = ("--columns=64", "--levels=12", "--json=today.json")
    runner("bench", build_graupel("--schedule=none"), *options, "--repeats=2")
    # Only some machines have counters.
    assert {x for x in keys(load("bench.json")) if "/counters/" not in x} <= keys(
        load("today.json")
    )
    runner("verify", build_graupel("--profile"), *options, "--against", gfortran_graupel())
    assert keys(load("parity.json")) <= keys(load("today.json"))


def test_the_report_reads_every_record_and_finds_the_slowdown(release):
    assert run(GRAUPEL, "report", "records") == "Wrote records/report.html\n"
    page = Path("records/report.html").read_text()
    assert "libbase.so" in page
    assert "graupel_run, Synthetic clouds" in page
    verdict = run(GRAUPEL, "report", "records", "--check", status=1)
    assert verdict.count("Slower:") == 1
    assert "kernel" in verdict


def test_a_new_record_continues_the_history(release):
    build_graupel("--schedule=none")
    options = ("--columns=64", "--levels=12", "--machine=node", "--records=records", "--repeats=2")
    runner("bench", "libkernel.so", *options, "--commit=today", OMP_NUM_THREADS=1)
    # It fails if there is no result to compare with, and no time can exceed this margin.
    run(GRAUPEL, "report", "records", "--check", "--against=second", "--least=999999")


def test_the_winner_of_a_search(release):
    schedule, table = (Path("tuning", name).read_text() for name in ("best.schedule", "trials.csv"))
    run(GRAUPEL, "tune", "--folder=tuning", "--step=choose", "-o", "mine", "--csv=mine.csv")
    assert Path("mine").read_text() == schedule
    assert Path("mine.csv").read_text().startswith(table)  # One candidate was built after it.
    run(OPT, "ir/rain.mlir", "--schedule=mine", "--emit=shared", "-o", "libbest.so")
    assert_close(results("libbest.so", "--input=inputs/rain.nc"), read("results/rain.nc"))


@pytest.mark.x86
@pytest.mark.parametrize("source", ["ir/rain.mlir", "tuning/program.mlir", "moved.mlir"])
def test_a_search_resumes(source, release):
    # Timings from another processor are refused, so pretend that these were made here.
    before, processor = load("tuning/study.json"), _tools.processor()["model name"]
    before["conditions"]["processor"] = processor
    Path("tuning/study.json").write_text(json.dumps(before))
    # Other text for the same program, as another version of the compiler may print it.
    Path("moved.mlir").write_text(Path("ir/rain.mlir").read_text().replace("rain.f90", "moved.f90"))

    options = ("--target=cpu:x86-64", "--folder=tuning", "--input=inputs/rain.nc", "--trials=4")
    run(GRAUPEL, "tune", source, *options, OMP_NUM_THREADS=1)
    trials = load("tuning/study.json")["trials"]
    assert [each["status"] for each in before["trials"]] == ["ok", "ok", "built"]
    assert [each["status"] for each in trials[:3]] == ["ok"] * 3
    assert trials[3]["status"] in ("ok", "duplicate")
    assert [each["seconds"] for each in trials[:2]] == [x["seconds"] for x in before["trials"][:2]]
    best = graupel.Tuner("tuning").choose().library().path
    assert_close(results(best, "--input=inputs/rain.nc"), read("results/rain.nc"))


def test_a_search_refuses_another_program(release):
    Path("other.mlir").write_text(Path("ir/rain.mlir").read_text().replace("addf", "subf"))
    options = ("--target=cpu:x86-64", "--folder=tuning", "--step=build")
    assert "another program" in run(GRAUPEL, "tune", "other.mlir", *options, status=1)
