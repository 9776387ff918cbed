"""graupel report: its page in a browser, its check, and the same records in talp-pages."""

import base64
import copy
import json
import random
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from browser import offline, open_page
from graupel.cli import main
from graupel.report import factors, records
from programs import BIN, INPUTS, OPT, ROOT, run
from runner import runner

SMALL = ("--levels", 8, "--independent-columns")
HOSTILE = "</td><script>document.title='owned'</script><img src=x>&amp; $\\frac{$ _雲"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """Real records of two commits: a profiling build and a baseline, on one thread and on two."""
    folder = tmp_path_factory.mktemp("measured")
    source, kept = (INPUTS / "drizzle.F90", "--guard=WET=wet"), folder / "records"
    libraries = folder / "libauto.so", folder / "libgfortran.so"
    run(OPT, *source, "--emit=shared", "--profile", "-o", libraries[0])
    run(OPT, *source, "--emit=baseline", "-o", libraries[1])
    for commit, threads in (("first", "2"), ("second", "1,2")):
        options = ("--columns", 600, *SMALL, "--records", kept, "--commit", commit)
        runner("bench", *libraries, *options, "--repeats", 5, "--sweep", f"threads={threads}")
    runner("verify", libraries[0], "--against", libraries[1], *options, "--steps", 2)
    return kept


@pytest.fixture
def make(measured, tmp_path):
    """Writes a record like a real one, with chosen times: `kernel` and `serial` in ms, on two
    threads that lose `imbalance` of the kernel's time."""
    template = json.loads(next(measured.rglob("auto_*/talp_1x2_second*.json")).read_text())
    written = []

    def make(commit, kernel=10, serial=0, imbalance=0, spread=0.002, counters=None, **own):
        record, total = copy.deepcopy(template), 1e-3 * (kernel + serial)
        time = f"2025-01-01T00:00:00.{len(written):06}"
        record |= {"timestamp": time, "metadata": {"gitCommit": commit, "gitTimestamp": time}}
        record["graupel"] |= {"samples_s": [total * (1 + spread * n) for n in range(-2, 3)], **own}
        first, *_, last = record["graupel"]["parts"]
        record["graupel"]["parts"] = [
            first | {"name": "sweep", "seconds": 1e-3 * kernel},
            last | {"seconds": 1e-3 * serial},
        ]
        useful = serial + 2 * kernel * (1 - imbalance)
        region = record["Application"]["Global"]
        region |= dict.fromkeys(records.FACTORS, 1) | {
            "usefulTime": 1e6 * useful,
            "ompSerializationEfficiency": useful / (useful + serial),
            "ompLoadBalance": (useful + serial) / (2e3 * total),
            "parallelEfficiency": useful / (2e3 * total),
            "ompParallelEfficiency": useful / (2e3 * total),
        }
        region["instructions"], region["cycles"] = counters or (0, 0)
        written.append(tmp_path / f"{len(written)}.json")
        written[-1].write_text(json.dumps(record))
        return written[-1]

    return make


@pytest.fixture
def report(capsys):
    def report(*arguments, status=0):
        assert main(["report", *map(str, arguments)]) == status
        return "".join(capsys.readouterr())

    return report


def figure_texts(section):
    sources = [base64.b64decode(image["source"].partition(",")[2]) for image in section["images"]]
    return [[text.strip() for text in ElementTree.fromstring(svg).itertext()] for svg in sources]


def test_the_page_in_a_browser(measured, tmp_path):
    shutil.copytree(measured, tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("gfortran_*/*.json"):
        record = json.loads(path.read_text())
        record["graupel"]["variant"] = "$\\frac{$<b>"
        path.write_text(json.dumps(record))
    for path in tmp_path.rglob("*.json"):
        machine = json.dumps({"machine": HOSTILE})[1:-1].replace("\\", "\\\\")
        path.write_text(re.sub(r'"machine": "[^"]*"', machine, path.read_text()))
    (tmp_path / "<i>cut.json").write_text('{"dlbVersion": "3.')
    assert "skipped <i>cut.json" in run(BIN / "graupel", "report", tmp_path)

    page = open_page(tmp_path / "report.html")
    assert page["title"] == "graupel report"
    assert not {"script", "link", "b", "i", "iframe"} & set(page["tags"])
    assert page["requests"] == [] and not page["scrollsSideways"]
    assert "<i>cut.json: it is not complete JSON" in page["text"]
    sections = page["sections"]
    assert list(sections) == ["variants", "roofline", "kernels", "parity", "scaling", "history"]
    for name, section in sections.items():
        assert HOSTILE in section["text"], name
        assert len(section["images"]) == (name in ("variants", "roofline", "history"))
        assert all(image["width"] > 400 for image in section["images"])

    (bars,) = figure_texts(sections["variants"])
    (newest,) = (
        run
        for run in records.load(tmp_path).runs
        if run.is_profile and run.cpus == 2 and run.stamp.commit == "second"
    )
    assert {"auto", "$\\frac{$<b>, nproma 32"[:10], f"{1e3 * newest.median:#.3g}"} <= {
        text[:10] for text in bars
    }
    assert bars.count("not measured") == 2  # in f32
    assert "for want of a profiling build: $\\frac{$<b> (f64)" in sections["roofline"]["text"]
    assert "drizzle.F90:" in sections["kernels"]["text"]
    assert "not counted" in sections["kernels"]["text"]
    assert "Phase k.2 drizzle.F90:19" in sections["parity"]["text"]
    assert "Strong scaling of auto" in sections["scaling"]["text"]
    assert ("IPC scalingabsent" in sections["scaling"]["text"]) == (newest.cycles == 0)
    assert {"first", "second"} <= set(figure_texts(sections["history"])[0])


def test_the_page_says_what_is_missing(make, report, tmp_path):
    make("a", variant="old")
    make("b", variant="new")
    report(tmp_path)
    text = (tmp_path / "report.html").read_text()
    assert "no record of verify at that commit: new (f64), old (f64)" in text
    assert "Nothing was measured on more than one" in text
    assert "Nothing was compared" in text
    assert b"(older)" in base64.b64decode(re.search('base64,([^"]+)', text)[1])


def test_a_failed_check_is_shown(measured, report, tmp_path):
    faulty, right = tmp_path / "libfaulty.so", measured.with_name("libgfortran.so")
    run(OPT, INPUTS / "drizzle.F90", "-DSHIFTED", "--emit=baseline", "-o", faulty)
    runner(
        "verify",
        faulty,
        "--against",
        right,
        "--columns",
        99,
        *SMALL,
        "--records",
        tmp_path,
        status=1,
    )
    report(tmp_path)
    text = (tmp_path / "report.html").read_text()
    assert ">FAIL<" in text and "Out of tolerance: qr, surface." in text
    assert "There are no records for this." in text


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 1)):
            yield from places(value[key], (*path, key))


def test_no_damage_stops_the_page(measured, report, tmp_path):
    """Each value of each kind of record is spoilt in each of several ways."""
    bad, count = [None, "text", -1, 0, 1e300, 10**400, float("nan"), [], {}, "\ud800\x1b"], 0
    for original in next(measured.rglob("auto_*/*.json")), next(measured.glob("parity*")):
        text = original.read_text()
        for *path, last in list(places(json.loads(text)))[1:]:
            for value in bad:
                owner = record = json.loads(text)
                for key in path:
                    owner = owner[key]
                owner[last] = value
                count += 1
                (tmp_path / f"{count}.json").write_text(json.dumps(record))
    for name, content in {"empty": b"", "binary": b"\xff\x00\xfe", "deep": b"[" * 10**5}.items():
        (tmp_path / f"{name}.json").write_bytes(content)
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "foreign.json").write_text('{"dlbVersion": "3.6.0", "Application": {}}')
    (tmp_path / "later.json").write_text('{"format": "graupel-parity", "version": 2}')
    printed = report(tmp_path)
    assert count / 4 < printed.count("warning: skipped") < count
    for reason in (
        "empty.json: it is not complete",
        "foreign.json: it was not written",
        "version 2",
    ):
        assert reason in printed
    assert "'samples_s' is out of range" in printed
    assert "\x1b" not in (tmp_path / "report.html").read_text()


def test_refusals(make, report, tmp_path):
    assert "not a folder" in report(tmp_path / "absent", status=1)
    assert "holds no timings" in report(tmp_path, "--check", status=1)
    record = make("a")
    assert "taken for a record" in report(tmp_path, "-o", record, status=1)
    assert "cannot write" in report(tmp_path, "-o", tmp_path / "absent/page.html", status=1)
    assert "Nothing was compared" in report(tmp_path, "--check")
    assert "at 'b'" in report(tmp_path, "--check", "--against", "b", status=1)
    assert list(tmp_path.iterdir()) == [record]


@pytest.mark.parametrize(
    ("change", "phase", "factor"),
    [
        ({"kernel": 8, "serial": 4}, "serial", "OpenMP serialisation (1.00, now 0.83)"),
        ({"serial": 3}, "serial", "Computation scaling (1.00, now 0.87), and OpenMP serialisation"),
        ({"kernel": 12.5, "imbalance": 0.2}, "sweep", "OpenMP load balance (1.00, now 0.80)"),
        ({"kernel": 12.5}, "sweep", "Computation scaling (1.00, now 0.80)"),
        ({"kernel": 12.5, "counters": (125, 125)}, "sweep", "Instruction scaling (1.00, now 0.80)"),
        ({"kernel": 12.5, "counters": (100, 125)}, "sweep", "IPC scaling (1.00, now 0.80)"),
        ({"kernel": 12.5, "counters": (100, 100)}, "sweep", "Frequency scaling (1.00, now 0.80)"),
    ],
)
def test_the_check_names_the_phase_and_the_factor(change, phase, factor, make, report, tmp_path):
    make("a", counters=(100, 100))
    make("b", **change)
    printed = report(tmp_path, "--check", status=1)
    assert f"phase:  {phase} " in printed and f"factor: {factor}" in printed


def test_the_check_allows_for_the_noise_that_was_measured(make, report, tmp_path):
    def verdict(history, *options, spread=0.002):
        for path in tmp_path.iterdir():
            path.unlink()
        for number, kernel in enumerate(history):
            make(f"c{number}", kernel, spread=spread)
        return main(["report", str(tmp_path), "--check", *options])

    assert verdict([10, 10.1]) == verdict([10, 5]) == 0
    assert verdict([10, 10.8]) == 1
    assert verdict([10, 10.8], "--least", "10") == 0
    assert verdict([10, 10.8], spread=0.03) == 0  # between the calls of a run
    assert verdict([10, 10.5, 10, 10.4, 10, 10.8]) == 0  # between the runs
    assert verdict([20, 20, 10, 10, 10, 10.8]) == 1  # a real change is not noise
    assert verdict([10, 10, 10, 10, 10.8], spread=0.03) == 0  # a median of so few calls
    assert verdict([10, 10.15, 10.3, 10.45]) == 0
    assert verdict([10, 10.15, 10.3, 10.45, 10.6, 10.75], "--against", "c0") == 1


def test_a_variant_that_is_no_longer_measured_does_not_fail_the_check(make, report, tmp_path):
    make("a", 10, variant="retired")
    make("b", 20, variant="retired")
    report(tmp_path, "--check", status=1)
    make("c", 10)
    report(tmp_path, "--check")


@pytest.mark.parametrize("options", [(), ("--weak",)])
def test_the_scaling_table_multiplies_out(options, measured, report, tmp_path):
    sweep = ("--sweep", "threads=1,2", "--repeats", 1, "--records", tmp_path, *options)
    runner("bench", measured.with_name("libgfortran.so"), "--columns", 600, *SMALL, *sweep)
    one, two = sorted(records.load(tmp_path).runs, key=lambda run: run.cpus)
    speedup = (two.points / two.median) / (one.points / one.median)
    expected = one.factors["parallelEfficiency"] * speedup / 2
    assert factors.hierarchy(two, one)[0].value == pytest.approx(expected, rel=1e-3)
    report(tmp_path)
    assert f"{'Weak' if options else 'Strong'} scaling" in (tmp_path / "report.html").read_text()


def test_a_thousand_records_draw_a_bounded_number_of_figures(make, report, tmp_path):
    draw = random.Random(1)
    for number in range(1000):
        own = {"machine": f"m{number % 10}", "variant": f"v{number // 10 % 5}"}
        make(f"c{number // 50}", draw.uniform(10, 11), **own)
    report(tmp_path)
    text = (tmp_path / "report.html").read_text()
    assert "1000 timings" in text and text.count("<img") == 18
    assert text.count("4 figures of older results are left out") == 3


# It would fetch the badge's picture from shields.io. The stand-in draws what it was asked for.
TALP_WITHOUT_NETWORK = """
import io, sys, talp_pages.svg.badge, talp_pages.talp
talp_pages.svg.badge.urlopen = lambda ask: io.BytesIO(f"<svg>{ask.full_url}</svg>".encode())
sys.exit(talp_pages.talp.main())
"""


@pytest.fixture
def talp():
    """talp-pages from PyPI, which is installed under the build folder once."""
    wanted, venv = ROOT / "tests/python/inputs/talp-requirements.txt", BIN.parent / "talp-pages"
    installed = venv / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        run(sys.executable, "-m", "venv", venv)
        run(venv / "bin/pip", "install", "--no-compile", "--requirement", wanted)
        shutil.copy(wanted, installed)
    return *offline(), venv / "bin/python", "-I", "-c", TALP_WITHOUT_NETWORK


def test_talp_pages_renders_the_records(talp, measured, tmp_path):
    run(*talp, "ci-report", "-i", measured, "-o", tmp_path / "site")
    (newest,) = measured.rglob("auto_*/talp_1x2_second*.json")
    efficiency = json.loads(newest.read_text())["Application"]["Global"]["parallelEfficiency"]
    pages = tmp_path / "site" / newest.parent.relative_to(measured)
    (badge,) = pages.glob("badge_2xOpenMP*.svg")
    assert f"Parallel_efficiency-{round(efficiency, 2)}-" in badge.read_text()
    assert newest.parent.name in (tmp_path / "site/index.html").read_text()
    text = "".join(page.read_text() for page in pages.glob("*.html"))
    assert "OpenMP Serialization efficiency" in text and "second" in text


def test_the_example_job(tmp_path):
    text = (ROOT / "examples/performance.gitlab-ci.yml").read_text()
    script = "\n".join(re.findall(r"^    - (.*)", text, re.MULTILINE))
    (tmp_path / "drizzle.F90").symlink_to(INPUTS / "drizzle.F90")
    variables = {"KERNEL": "drizzle.F90", "DATA": "--levels 8", "SIZE": "--columns 64"}
    assert "PASS" in run("sh", "-ec", script, cwd=tmp_path, **variables)
    assert "2 timings and 1 checks" in (tmp_path / "report.html").read_text()
