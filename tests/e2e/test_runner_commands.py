"""graupel-run's commands, on gfortran's build of Graupel and on libraries written by hand."""

import json
import os
import re
import shutil

import netCDF4
import numpy as np
import physics
import pytest
from programs import run
from runner import (
    DATA,
    RESULTS,
    STATE,
    assert_same_bits,
    clouds,
    gfortran_graupel,
    graupel_arguments,
    handmade,
    needs_data,
    read,
    refusal,
    results,
    runner,
    standard,
    write,
)

SMALL = ("--columns", 300, "--levels", 20)
SINGLE = "-DSINGLE_PRECISION"


@pytest.fixture(scope="module")
def data():
    return ("--input", clouds(*SMALL), "--qnc", 2e8)


@pytest.fixture(scope="module")
def expected(data):
    return results(gfortran_graupel(), *data)


def as_reference(path, fields):
    dimensions = ("height", "ncells")
    return write(path, {name: (dimensions[-x.ndim :], x) for name, x in fields.items()})


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "run LIB",
        "run LIB --output o.nc --steps 0",
        "run LIB --output o.nc --dt soon",
        "run LIB --output o.nc --set dt",
        "run LIB --output o.nc --set nosuch=1",
        "run LIB --output o.nc --set kstart=1.5",
        "run LIB --output o.nc --map nosuch=ta",
        "run LIB --output o.nc --input i.nc --seed 2",
        "run LIB --output o.nc --cloud-cover 1.5",
        "verify LIB",
        "verify LIB --reference r.nc --against LIB",
        "bench LIB --grid R2",
        "bench LIB --grid R2B20",
        "bench LIB --grid R2B4 --columns 5",
        "bench LIB --repeats 0",
    ],
)
def test_bad_usage_exits_with_2(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refusal(*arguments.replace("LIB", str(gfortran_graupel())).split(), status=2)
    assert not os.listdir()


def test_help_and_version():
    assert "--reference-f32" in runner("verify", "--help")
    assert re.fullmatch(r"graupel-run \d+\.\d+\.\d+\n", runner("--version"))


def test_info_opens_a_renamed_library_in_the_current_folder(tmp_path):
    shutil.copy(gfortran_graupel(SINGLE), tmp_path / "another name")
    report = runner("info", "another name", cwd=tmp_path)
    for line in ("entry +graupel_run", "kind +baseline", "precision +f32", "pflx +f32 +out +2"):
        assert re.search(line, report)


def test_what_is_no_library_is_refused(tmp_path):
    def damaged(name, content):
        (tmp_path / name).write_bytes(content)
        return refusal("info", tmp_path / name)

    good = gfortran_graupel().read_bytes()
    assert "No such file" in refusal("info", tmp_path / "absent.so")
    assert "not a regular file" in refusal("info", tmp_path)
    assert "not a shared library" in damaged("empty.so", b"")
    assert "not a shared library" in damaged("text.so", b"subroutine graupel_run\n" * 9)
    assert "truncated" in damaged("half.so", good[: len(good) // 2])
    riscv = (243).to_bytes(2, "little")
    assert "another processor" in damaged("foreign.so", good[:18] + riscv + good[20:])
    (tmp_path / "other.c").write_text("int other(void) { return 0; }")
    run("gfortran", "-shared", "-fPIC", "other.c", "-o", "other.so", cwd=tmp_path)
    assert "not a graupel library" in refusal("info", tmp_path / "other.so")
    assert "ABI version 99" in refusal("info", handmade("t f64 inout 2", "", abi_version=99))


@pytest.mark.parametrize(
    ("status", "message"),
    [("WRONG_MACHINE", "another processor: the reason"), ("KERNEL_FAILED", "failed: the reason")],
)
def test_a_failed_call_gives_the_librarys_reason_and_no_output(status, message, data, tmp_path):
    library = gfortran_graupel(then=f'FAIL(GRAUPEL_{status}, "the reason");')
    assert message in refusal("run", library, *data, "--output", tmp_path / "out.nc")
    assert message in refusal("bench", library, *data, "--json", tmp_path / "out.json")
    assert not os.listdir(tmp_path)


def test_run_agrees_with_the_equations_and_the_clouds_reach_every_process():
    path = clouds("--columns", 1100, "--levels", 40)
    arguments, reached = graupel_arguments(read(path)), set()
    physics.graupel_run(arguments, reached=reached)
    actual = results(gfortran_graupel(), "--input", path, "--qnc", 2e8)
    for variable, name in zip(RESULTS, ("t", "qv", "qc", "qi", "qr", "qs", "qg", *RESULTS[7:])):
        wanted = arguments[name].T
        assert wanted.any()
        np.testing.assert_allclose(actual[variable], wanted, rtol=0, atol=1e-11 * abs(wanted).max())
    assert reached == {
        *("autoconversion cr", "accretion cr", "evaporation rv", "nucleation vi", "growth is"),
        *("aggregation is", "collection ig", "collection by rain ig", "heavy riming sg"),
        *("freezing ci", "freezing rg", "immersion rg", "contact rg"),
        *("melting ic", "melting sr", "melting gr"),
        *("snow riming cs", "snow riming cr", "graupel riming cg", "graupel riming cr"),
        *("cold vi", "cold iv", "cold vs", "cold sv", "cold vg", "cold gv"),
        *("wet sv", "wet gv", "dry sv", "dry gv"),
    }


def test_the_cloud_options():
    def cloudy(*options):
        fields = read(clouds("--columns", 1920, "--levels", 60, *options))
        return np.max([fields[name] for name in STATE[2:]], axis=(0, 1)) > 0

    def edges(columns):
        return np.count_nonzero(np.diff(columns))

    assert not cloudy("--cloud-cover", 0).any()
    assert cloudy("--cloud-cover", 1).mean() > 0.98
    for options in ((), ("--scattered",)):
        assert cloudy("--cloud-cover", 0.3, *options).mean() == pytest.approx(0.3, abs=0.05)
    assert edges(cloudy()) <= 40 < 800 < edges(cloudy("--scattered"))
    assert (cloudy("--seed", 1) == cloudy()).all()
    assert (cloudy("--seed", 2) != cloudy()).any()


def test_without_input_the_field_is_the_one_that_generate_writes(expected):
    assert_same_bits(results(gfortran_graupel(), *SMALL, "--qnc", 2e8), expected)


def test_the_settings_are_printed_and_stored(tmp_path):
    output = tmp_path / "out.nc"
    for options, dt, qnc in (((), 30, 100), (("--dt", 12.5, "--qnc", 5e7), 12.5, 5e7)):
        printed = runner("run", gfortran_graupel(), *SMALL, *options, "--output", output)
        assert f"dt = {dt}, qnc = {int(qnc)}" in printed
        with netCDF4.Dataset(output) as file:
            assert (file.dt, file.qnc, file.steps) == (dt, qnc, 1)
            assert (file.entry, file.target, file.schedule) == ("graupel_run", "cpu", "by hand")
            assert file.source.startswith("graupel ")


def test_two_steps_are_two_runs(data, expected, tmp_path):
    halfway = write(tmp_path / "in.nc", standard(read(data[1]) | {x: expected[x] for x in STATE}))
    second = results(gfortran_graupel(), "--input", halfway, "--qnc", 2e8)
    assert_same_bits(results(gfortran_graupel(), *data, "--steps", 2), second)


def test_out_arguments_are_zeroed_before_each_step(data):
    library = handmade("t f64 inout 2, total f64 out 1", "t[0] += 1; total[0] += 7;")
    fields = results(library, *data, "--steps", 3)
    assert fields["total"][:2].tolist() == [7, 0]
    assert fields["ta"][0, 0] == pytest.approx(read(data[1])["ta"][0, 0] + 3)


def test_run_warns_of_results_that_are_not_finite(data, tmp_path):
    library = gfortran_graupel(then="t[5] = NAN;")
    assert "1 results are NaN" in runner("run", library, *data, "--output", tmp_path / "out.nc")


@needs_data
@pytest.mark.parametrize(
    ("defines", "name", "reference", "qnc"),
    [
        ((), "icon-sample", "ref", 100),
        ((), "storms", "ref", 2e8),
        ((), "branches", "ref", 2e8),
        ((SINGLE,), "icon-sample", "ref", 100),
        ((SINGLE,), "storms", "ref", 2e8),
        (("-DICON_2024_01",), "icon-sample", "published", 100),
        (("-DICON_2024_01",), "icon-tiny", "published", 100),
    ],
)
def test_the_fortran_source_meets_icons_results(defines, name, reference, qnc):
    options = ["--input", DATA / f"{name}.nc", "--reference", DATA / f"{name}.{reference}-f64.nc"]
    if SINGLE in defines:
        options += ["--reference-f32", DATA / f"{name}.ref-f32.nc"]
    assert "PASS" in runner("verify", gfortran_graupel(*defines), *options, "--qnc", qnc)


@pytest.mark.parametrize(("share", "status"), [(0.9, 0), (1.1, 1)])
def test_verify_applies_both_f64_tolerances(share, status, data, expected, tmp_path):
    def verify(where, error):
        field = expected["qr"].copy()
        field.flat[where] += share * error
        reference = as_reference(tmp_path / "ref.nc", {"qr": field})
        report = runner(
            "verify", gfortran_graupel(), *data, "--reference", reference, status=status
        )
        return re.search(r"\nqr .*", report)[0]

    incoming = read(data[1])["qr"]
    peak = max(incoming.max(), expected["qr"].max())
    assert f"{100 * share:.2f}%" in verify(expected["qr"].argmax(), 1e-11 * peak)
    assert incoming[0, 3] == expected["qr"][0, 3] == 0
    assert re.search(f"height=0, ncells=3 .* {100 * share:.2f}%", verify(3, 1e-14 * peak))


def test_verify_in_f32(data, expected, tmp_path):
    library, single = gfortran_graupel(SINGLE), results(gfortran_graupel(SINGLE), *data)
    options = ("verify", library, *data, "--reference", as_reference(tmp_path / "a.nc", expected))
    assert "--reference-f32" in refusal(*options)
    for factor, status in ((2.9, 0), (3.1, 1)):
        closer = {name: x + (single[name] - x) / factor for name, x in expected.items()}
        runner(*options, "--reference-f32", as_reference(tmp_path / "b.nc", closer), status=status)
    partial = as_reference(tmp_path / "b.nc", {"ta": single["ta"]})
    assert "lacks 'hus'" in refusal(*options, "--reference-f32", partial)


def test_verify_against_another_library(data):
    double, single = gfortran_graupel(), gfortran_graupel(SINGLE)
    runner("verify", double, *data, "--against", double, "--exact")
    assert "33.33%" in runner("verify", single, *data, "--against", double, "--against-f32", single)
    assert "estimated" in runner("verify", single, *data, "--against", double)
    assert "cli" in refusal(
        "verify", gfortran_graupel("-DICON_2024_01"), *data, "--against", double
    )
    wrong = gfortran_graupel(SINGLE, "-DICON_2024_01")
    assert "cli" in refusal("verify", wrong, *data, "--against", single)
    nudged = gfortran_graupel(then="t[0] = nextafter(t[0], 0);")
    runner("verify", nudged, *data, "--against", double)
    assert refusal("verify", nudged, *data, "--against", double, "--exact").endswith(": ta")


def test_nan_never_passes(data, expected, tmp_path):
    library = gfortran_graupel(then="pflx[7] = NAN;")
    for options in ((), ("--exact",)):
        assert "pflx" in refusal("verify", library, *data, "--against", library, *options)
    reference = as_reference(tmp_path / "ref.nc", {"ta": expected["ta"]})
    assert "pflx" in refusal("verify", library, *data, "--reference", reference)
    reference = as_reference(tmp_path / "ref.nc", {"ta": expected["ta"] * np.nan})
    assert "NaN" in refusal("verify", gfortran_graupel(), *data, "--reference", reference)


def test_a_reference_that_does_not_belong_fails(data, expected, tmp_path):
    def verify(fields):
        reference = as_reference(tmp_path / "ref.nc", fields)
        return refusal("verify", gfortran_graupel(), *data, "--reference", reference)

    assert "none of the results" in verify({"ua": expected["ta"]})
    assert "another input" in verify({"ta": expected["ta"][:, 1:]})
    assert "another input" in verify({"ta": expected["ta"][1:]})


def test_verify_notes_a_reference_made_with_other_settings(data, tmp_path):
    runner("run", gfortran_graupel(), *data, "--output", tmp_path / "ref.nc")
    options = ("--input", data[1], "--reference", tmp_path / "ref.nc")
    assert "made with qnc = 2e+08" in runner("verify", gfortran_graupel(), *options, status=1)


def test_conservation_is_judged_on_columns_without_negative_input(data, tmp_path):
    def verdict(fault, *options):
        library = gfortran_graupel(then=fault)
        return refusal("verify", library, *data, "--against", library, *options)

    assert verdict("prr_gsp[4] += 1e-12;").endswith(": water")
    assert verdict("pre_gsp[4] += 1e-4;").endswith(": energy")
    fields = read(data[1])
    fields["clw"][0, 4] = -1e-20
    library = gfortran_graupel(then="prr_gsp[4] += 1e-12;")
    negative = write(tmp_path / "in.nc", standard(fields))
    assert " 299 " in runner("verify", library, "--input", negative, "--against", library)


def bench(tmp_path, *arguments, **environment):
    printed = runner("bench", *arguments, "--json", tmp_path / "bench.json", **environment)
    return printed, json.loads((tmp_path / "bench.json").read_text())


def test_bench_reports_each_library_in_order(data, tmp_path):
    libraries = (gfortran_graupel(SINGLE, kind="generated"), gfortran_graupel())
    printed, record = bench(tmp_path, *libraries, *data, "--grid", "R2B0", "--repeats", 3)
    assert (record["version"], record["columns"], record["levels"]) == (1, 80, 20)
    assert record["settings"] == {"dt": 30, "qnc": 2e8}
    generated, baseline = record["results"]
    assert [generated["library"], baseline["library"]] == list(map(str, libraries))
    assert (generated["nproma"], baseline["nproma"], baseline["speedup"]) == (None, 32, 1)
    assert generated["median_s"] == sorted(generated["samples_s"])[1]
    assert generated["speedup"] == baseline["median_s"] / generated["median_s"]
    assert generated["ns_per_point"] == pytest.approx(1e9 * generated["median_s"] / (80 * 20))
    assert f"{generated['speedup']:.2f}x" in printed


def spy(label, kind):
    """A library with Graupel's interface that prints what it is given, and then spoils it."""
    return handmade(
        "ke i32 in 0, ivstart i32 in 0, ivend i32 in 0, kstart i32 in 0, t f64 inout 2,"
        + ",".join(f"{name} f64 in 2" for name in ("rho", "qv", "qc", "qi", "qr", "qs", "qg")),
        f'printf("call {label} %d %p %d %a %a\\n", omp_get_thread_num(), (void *)context, *ivend,'
        "t[0], t[*ivend * *ke - 1]); t[0] = t[*ivend * *ke - 1] = 0;",
        entry="saturation_adjustment",
        kind=kind,
    )


def calls(printed):
    return [
        (label, thread, context, int(count), float.fromhex(first), float.fromhex(last))
        for _, label, thread, context, count, first, last in map(
            str.split, re.findall("^call .*", printed, re.MULTILINE)
        )
    ]


def test_bench_alternates_repeats_columns_and_restores_them(data):
    seen = calls(
        runner("bench", spy("a", "generated"), spy("b", "generated"), *data, "--columns", 650)
    )
    t = read(data[1])["ta"]
    assert "".join(call[0] for call in seen) == "ab" * 105
    assert {call[3:] for call in seen} == {(650, t[0, 0], t[-1, 49])}


@pytest.mark.parametrize(
    ("kind", "options", "nproma"),
    [("baseline", (), 32), ("generated", ("--blocks", "--nproma", 7), 7)],
)
def test_bench_calls_blocks_with_a_context_for_each_thread(kind, options, nproma, data):
    options = (*options, "--columns", 650, "--warmup", 1, "--repeats", 2)
    seen = calls(runner("bench", spy("a", kind), *data, *options, OMP_NUM_THREADS=3))
    t = read(data[1])["ta"]
    blocks = [range(650)[first : first + nproma] for first in range(0, 650, nproma)]
    wanted = [(len(block), t[0, block[0] % 300], t[-1, block[-1] % 300]) for block in blocks]
    assert sorted(call[3:] for call in seen) == sorted(3 * wanted)
    threads, contexts, pairs = ({call[part] for call in seen} for part in (1, 2, slice(1, 3)))
    assert len(threads) == len(contexts) == len(pairs)


def test_bench_refuses_what_cannot_fit_and_never_overwrites_its_input(data):
    assert "of memory" in refusal("bench", gfortran_graupel(), *data, "--columns", 2**31 - 1)
    assert "overwrite" in refusal("bench", gfortran_graupel(), *data, "--json", data[1])
