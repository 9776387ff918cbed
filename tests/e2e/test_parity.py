"""The evidence that verify gives: planted faults, phases, steps, envelopes and idle input."""

import json
import re

import numpy as np
import pytest
from programs import INPUTS, OPT, ROOT, run
from runner import clouds, gfortran_graupel, handmade, read, refusal, results, runner

DRIZZLE = (INPUTS / "drizzle.F90", "--guard=WET=wet")
BASELINE = ("--emit=baseline", "--fc=gfortran -O0 -ffp-contract=off")


@pytest.fixture(scope="module")
def data():
    return ("--input", clouds("--columns", 300, "--levels", 20, "--scattered"))


@pytest.fixture
def verify(tmp_path):
    def verify(*arguments, status=0):
        printed = runner("verify", *arguments, "--json", tmp_path / "parity.json", status=status)
        return printed, json.loads((tmp_path / "parity.json").read_text())

    return verify


@pytest.fixture(scope="module")
def drizzle(build):
    return lambda *flags: build(*DRIZZLE, "--profile", *flags)


def failing_phases(record):
    return [
        each["name"] for each in record["phases"] if not all(f["passed"] for f in each["fields"])
    ]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("4.43_wp*qc", "4.43000443_wp*qc"),
        ("rate = 0.5_wp*qc*(qs*rho)**(3.0_wp/4.0_wp)", "rate = 0.0_wp"),
        ("(qs(iv,below))", "(qs(iv,k))"),
    ],
    ids=["a constant off by 1e-6", "a skipped process", "a shifted level"],
)
def test_a_fault_in_graupel_is_caught(right, wrong, build, data, verify, tmp_path):
    """None of them disturbs the budgets, so it is the comparison that finds them."""
    source = (ROOT / "kernels/graupel.f90").read_text()
    assert source.count(right) == 1
    (tmp_path / "faulty.f90").write_text(source.replace(right, wrong))
    faulty = build(tmp_path / "faulty.f90", "--entry=graupel_run", *BASELINE)
    _, record = verify(faulty, "--against", gfortran_graupel(), *data, "--qnc", 2e8, status=1)
    assert "ta" in record["failed"]
    assert [each["max_change"] < 1e-14 for each in record["budgets"]] == [True, True]


@pytest.mark.parametrize(
    ("fault", "phase"), [("CONSTANT", "k.2"), ("SKIPPED", "k.2"), ("SHIFTED", "k.3")]
)
def test_a_fault_shows_in_its_own_phase_alone(fault, phase, drizzle, data, verify):
    printed, record = verify(drizzle(f"-D{fault}"), "--against", drizzle(), *data, status=1)
    assert failing_phases(record) == [phase]
    assert {"qr", f"qr in phase {phase}"} <= set(record["failed"])
    assert re.search(rf"\n{phase} drizzle.F90:\d+ .* FAIL\n", printed)


def test_phases_of_fast_math_against_the_source(build, drizzle, data, verify):
    _, record = verify(drizzle(), "--against", build(*DRIZZLE, *BASELINE), *data)
    assert "its own source" in record["phases_against"]
    assert [(each["place"], [f["name"] for f in each["fields"]]) for each in record["phases"]] == [
        ("drizzle.F90:12", ["share", "wet"]),
        ("drizzle.F90:19", ["clw", "qr"]),
        ("drizzle.F90:37", ["qr", "surface"]),
    ]
    # The exponential differs. Later phases start from the same bits, so only their own show.
    share = record["phases"][0]["fields"][0]
    assert 0 < share["max_error"] < 1e-15 and re.fullmatch(r"\(\d+, \d+\)", share["at"])


def test_strict_schedules_have_equal_bits_in_every_phase(drizzle, data, verify):
    auto, reference = drizzle("--math=strict"), drizzle("--math=strict", "--schedule=reference")
    _, record = verify(auto, "--against", reference, "--exact", *data)
    assert {f["equal_bits"] for each in record["phases"] for f in each["fields"]} == {1}
    _, record = verify(drizzle(), "--against", reference, "--exact", *data, status=1)
    assert failing_phases(record)[0] == "k.1"


def test_a_dropped_guard_changes_a_flag_that_is_shown_but_not_judged(drizzle, data, verify):
    dropped = drizzle("--sdf-guard=name=WET mode=off")
    printed, record = verify(dropped, "--against", drizzle(), *data, status=1)
    assert re.search(r" wet .* differs\n", printed)
    assert failing_phases(record) == []
    assert "clw" in record["failed"]


def test_a_schedule_that_joins_phases_gives_way_to_auto(drizzle, data, verify):
    fused = drizzle("--sdf-fuse=loop=k.1")
    assert "these use auto" in verify(fused, "--against", drizzle(), *data)[1]["phases_against"]


def test_the_envelope_is_that_of_the_users_own_kernel_and_data(build, drizzle, data, verify):
    plain = ("--math=strict", "--schedule=none")
    double, single = build(*DRIZZLE, *plain), build(*DRIZZLE, *plain, "--precision=f32")
    wide, narrow = results(double, *data), results(single, *data)
    _, record = verify(drizzle("--precision=f32"), "--against", double, *data)
    assert "the source in f32 and in f64" in record["rule"]
    for field in record["fields"]:
        envelope = np.abs(narrow[field["name"]] - wide[field["name"]]).max()
        assert field["envelope"] == envelope > 0
        assert field["tolerance"] == 3 * envelope
        assert field["used"] == field["max_error"] / field["tolerance"]
    faulty = drizzle("--precision=f32", "-DSHIFTED")
    assert failing_phases(verify(faulty, "--against", drizzle(), *data, status=1)[1]) == ["k.3"]


def test_branches_are_counted(drizzle, data, verify):
    fields = read(data[1])
    wet = fields["clw"] > 1e-6
    cold = wet & (fields["ta"] < 260)
    printed, record = verify(drizzle(), "--against", drizzle(), *data, "--branches")
    counts = {
        each["guard"] or each["place"]: (each["holds"], each["fails"])
        for each in record["branches"]
    }
    assert counts["WET"] == counts["drizzle.F90:21"] == (wet.sum(), (~wet).sum())
    assert counts["drizzle.F90:28"] == (cold.sum(), wet.sum() - cold.sum())
    assert re.search(rf"\ndrizzle.F90:28 +{cold.sum()} ", printed)
    assert record["warnings"] == [] and "Warning" not in printed


def test_a_fault_that_idle_input_hides_comes_with_a_warning(drizzle, verify):
    clear = ("--cloud-cover", 0, "--columns", 50, "--levels", 10)
    printed, _ = verify(drizzle("-DSKIPPED"), "--against", drizzle(), *clear)
    assert "Warning: this input is too idle to prove anything" in printed
    assert re.search(r"never hold on this input: WET .*drizzle.F90:28\n", printed)
    plain = gfortran_graupel()
    assert "too idle" in verify(plain, "--against", plain, *clear)[0]
    assert "--profile" in refusal("verify", plain, "--against", plain, *clear, "--branches")


def drifting(step):
    return handmade(
        "t f64 inout 2", f"static int n; ++n; for (int i = 0; i < 6000; ++i) t[i] += {step};"
    )


@pytest.mark.parametrize(("step", "power"), [("0x1p-36", 1), ("0x1p-36 * (2 * n - 1)", 2)])
def test_the_growth_of_the_difference(step, power, data, verify):
    printed, record = verify(drifting(step), "--against", drifting(0), *data, "--steps", 9)
    peak = read(data[1])["ta"].max()
    errors = [each["error_over_peak"] for each in record["growth"]]
    assert errors == pytest.approx(
        [2**-36 * n**power / peak for n in range(1, 10)], rel=1e-2, abs=0
    )
    assert record["fields"][0]["tolerance"] == pytest.approx(9e-11 * peak)
    assert f"grows as steps^{power}.00" in printed


def test_a_fault_in_any_step_fails(data, verify):
    passing = drifting("n == 3 ? 0x1p-20 : n == 4 ? -0x1p-20 : 0")
    printed, record = verify(passing, "--against", drifting(0), *data, "--steps", 6, status=1)
    assert record["failed"] == ["ta at step 3"]
    assert re.search(r"\n3 .* FAIL\n4 .* ok\n", printed)
    leaking = gfortran_graupel(then="static int n; if (++n == 2) prr_gsp[4] += 1e-12;")
    runner("verify", leaking, "--against", gfortran_graupel(), *data)
    assert "water" in refusal(
        "verify", leaking, "--against", gfortran_graupel(), *data, "--steps", 3
    )


def test_a_file_is_the_reference_for_the_last_step(data, tmp_path):
    library, reference = gfortran_graupel(), tmp_path / "third.nc"
    runner("run", library, *data, "--steps", 3, "--output", reference)
    runner("verify", library, *data, "--reference", reference, "--steps", 3, "--exact")
    runner("verify", library, *data, "--reference", reference, "--steps", 2, status=1)


def summing(order, fault=0):
    """Sums the levels' departures from their mean, which leaves only rounding."""
    return handmade(
        "t f64 in 2, rho f64 in 2, net f64 out 1",
        f"""for (int i = 0; i < 300; ++i) {{
              double mean = 0;
              for (int k = 0; k < 20; ++k) mean += t[300 * k + i] * rho[300 * k + i] / 20;
              for (int n = 0; n < 20; ++n) {{
                int at = 300 * ({order}) + i;
                net[i] += t[at] * rho[at] - mean;
              }}
            }}
            net[7] += {fault};""",
    )


def test_a_signed_sum_is_judged_against_its_terms(data, verify):
    options = ("--against", summing("n"), *data)
    runner("verify", summing("19 - n"), *options, status=1)
    fields = read(data[1])
    size = (fields["ta"] * fields["rho"]).reshape(20, 300).sum(axis=0).max()
    _, record = verify(summing("19 - n"), *options, "--terms", "net=t*rho")
    assert record["fields"][0]["tolerance"] == pytest.approx(1e-11 * size)
    runner("verify", summing("19 - n", 1e-9 * size), *options, "--terms", "net=t*rho", status=1)
    for terms in ("net=nosuch", "nosuch=t", "t=rho", "net=+"):
        assert "--terms" in refusal("verify", summing("n"), *options, "--terms", terms, status=2)


def test_only_a_generated_library_has_a_profile(tmp_path):
    for emit in ("baseline", "asm"):
        options = ("--profile", f"--emit={emit}", "-o", tmp_path / "libx.so")
        assert "--emit=shared" in run(OPT, *DRIZZLE, *options, status=2)
