"""bench's efficiencies, sweeps and records, on libraries whose losses are planted.

Their work is sleep, so that the times do not depend on the processor or on what else it does.
"""

import json
import os
import re

import pytest
from programs import run
from runner import clouds, gfortran_graupel, handmade, mpirun, needs_mpi, read, refusal, runner

SMALL = ("--columns", 64, "--levels", 4, "--independent-columns")
ONCE = ("--warmup", 0, "--repeats", 1)
OPENMP = ("ompLoadBalance", "ompSerializationEfficiency", "ompSchedulingEfficiency")
MPI = ("mpiLoadBalance", "mpiCommunicationEfficiency")


def sleeper(serial, parallel):
    """Milliseconds, as C expressions in `thread` and `rank`."""
    return handmade(
        "t f64 inout 2",
        f"""const char *launched = getenv("OMPI_COMM_WORLD_RANK");
            int rank = launched ? atoi(launched) : 0;
            usleep(1000 * ({serial}));
            _Pragma("omp parallel") {{
              int thread = omp_get_thread_num();
              usleep(1000 * ({parallel}));
            }}""",
    )


def records(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*/**/*.json"))]


def assert_factors(record, **planted):
    region = record["Application"]["Global"]
    expected = dict.fromkeys(OPENMP + MPI, 1) | planted
    assert {name: region[name] for name in expected} == pytest.approx(expected, abs=0.05)
    product = 1
    for name in OPENMP + MPI:
        product *= region[name]
    assert region["parallelEfficiency"] == pytest.approx(product)


def shares(record):
    elapsed = record["Application"]["Global"]["elapsedTime"] * 1e-9
    return {part["kind"]: part["seconds"] / elapsed for part in record["graupel"]["parts"]}


def measure(library, folder, ranks=1, threads=1):
    options = ("bench", library, *SMALL, "--warmup", 1, "--repeats", 5, "--records", folder)
    if ranks > 1:
        mpirun(ranks, *options, threads=threads)
    else:
        runner(*options, OMP_NUM_THREADS=threads)
    (record,) = records(folder)
    return record


def test_a_planted_imbalance(tmp_path):
    record = measure(sleeper(0, "thread == 2 ? 400 : 100"), tmp_path, threads=4)
    assert_factors(record, ompLoadBalance=(400 + 3 * 100) / (4 * 400))


def test_a_planted_serial_section(tmp_path):
    record = measure(sleeper(160, 240), tmp_path, threads=4)
    assert_factors(record, ompSerializationEfficiency=(160 + 4 * 240) / (4 * 400))
    assert shares(record) == pytest.approx({"serial": 0.4, "kernel": 0.6}, abs=0.05)


@needs_mpi
def test_a_planted_imbalance_between_ranks(tmp_path):
    record = measure(sleeper(0, "rank == 1 ? 400 : 100"), tmp_path, ranks=2, threads=2)
    assert_factors(record, mpiLoadBalance=(100 + 400) / (2 * 400))
    assert record["resources"] == {"numCpus": 4, "numNodes": 1, "numMpiRanks": 2, "numGpus": 0}
    assert shares(record)["mpi"] == pytest.approx(150 / 400, abs=0.05)


def spy():
    return handmade(
        "ncol i32 in 0, t f64 inout 2",
        'printf("call %d %d %a\\n", omp_get_max_threads(), *ncol, t[3 * *ncol]);',
    )


def calls(printed):
    found = re.findall(r"^call (\d+) (\d+) (\S+)", printed, re.MULTILINE)
    return [(int(threads), int(count), float.fromhex(value)) for threads, count, value in found]


def test_sweeps(tmp_path):
    def swept(*options):
        json_file = ("--json", tmp_path / "bench.json")
        printed = runner("bench", spy(), *SMALL, *ONCE, *options, *json_file, OMP_NUM_THREADS=1)
        return [call[:2] for call in calls(printed)], json.loads(json_file[1].read_text())["sweep"]

    seen, points = swept("--sweep", "grid=R2B0,R2B1", "--sweep", "threads=1,3")
    assert seen == [(1, 80), (3, 80), (1, 320), (3, 320)]
    assert [(each["threads"], each["columns"]) for each in points] == seen
    assert [len(each["binding"]) for each in points] == [1, 3, 1, 3]
    assert swept("--sweep", "threads=1,3", "--weak")[0] == [(1, 64), (3, 192)]
    assert swept("--sweep", "nproma=40,64")[0] == [(1, 40), (1, 24), (1, 64)]
    _, points = swept("--sweep", "cloud-cover=0,0.25")
    assert [re.search("cover ([0-9.]+)", each["input"])[1] for each in points] == ["0", "0.25"]


@pytest.mark.parametrize(
    "options",
    [
        "--sweep threads",
        "--sweep threads=0",
        "--sweep nproma=1.5",
        "--sweep cloud-cover=2",
        "--sweep cloud-cover=0 --input in.nc",
        "--sweep colour=red",
        "--sweep columns=1 --sweep grid=R2B1",
        "--sweep ranks=2",
    ],
)
def test_a_bad_sweep_is_bad_usage(options):
    assert "--sweep" in refusal("bench", spy(), *options.split(), status=2)


@needs_mpi
def test_ranks_share_the_repeated_columns():
    path = clouds("--columns", 50, "--levels", 4)
    lowest = read(path)["ta"][3]
    options = ("--input", path, "--independent-columns", "--columns", 120, *ONCE)
    seen = calls(mpirun(3, "bench", spy(), *options, "--sweep", "ranks=1,3"))
    wanted = [(120, lowest[0]), (40, lowest[0]), (40, lowest[40]), (40, lowest[30])]
    assert sorted(call[1:] for call in seen) == sorted(wanted)


@needs_mpi
def test_a_failure_on_one_rank_ends_all_with_its_message(tmp_path):
    library = handmade(
        "t f64 inout 2",
        'if (atoi(getenv("OMPI_COMM_WORLD_RANK")) == 1) FAIL(GRAUPEL_KERNEL_FAILED, "rank one");',
    )
    options = ("--sweep", "ranks=1,2", "--records", tmp_path)
    printed = mpirun(3, "bench", library, *SMALL, *ONCE, *options, status=1)
    assert re.findall("error: .*failed: (.*)", printed) == ["rank one"]
    assert not os.listdir(tmp_path)


def test_the_binding_is_recorded(tmp_path):
    cpu = max(os.sched_getaffinity(0))
    binding = {"OMP_NUM_THREADS": 2, "OMP_PROC_BIND": "true", "OMP_PLACES": f"{{{cpu}}}"}
    printed = runner("bench", spy(), *SMALL, *ONCE, "--records", tmp_path, **binding)
    assert "2 of 2 threads pinned" in printed
    own = records(tmp_path)[0]["graupel"]
    assert [(each["cpu"], each["allowed_cpus"]) for each in own["binding"]] == [(cpu, 1)] * 2
    assert (own["omp_places"], own["omp_proc_bind"]) == (f"{{{cpu}}}", "true")


def test_a_record_names_its_commit_machine_schedule_and_producer(tmp_path):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    run("git", "init", "-q", "-b", "trunk", cwd=tmp_path)
    date = {"GIT_COMMITTER_DATE": "2025-03-04T05:06:07Z"}
    run("git", *identity, "commit", "--allow-empty", "-m", "Start", cwd=tmp_path, **date)
    commit = run("git", "rev-parse", "HEAD", cwd=tmp_path).strip()
    options = ("bench", gfortran_graupel(), *SMALL, *ONCE, "--records", "kept")
    runner(*options, "--machine", "../a b", cwd=tmp_path)
    runner(*options, "--machine", "other", "--commit", "$(v1)", cwd=tmp_path)
    assert sorted(os.listdir(tmp_path / "kept")) == ["_a_b", "other"]
    first, second = records(tmp_path / "kept")
    assert first["metadata"] == {
        "gitCommit": commit,
        "gitBranch": "trunk",
        "gitTimestamp": "2025-03-04T05:06:07",
        "gitDirty": False,
    }
    assert second["metadata"]["gitCommit"] == "$(v1)"
    assert (first["graupel"]["machine"], first["graupel"]["schedule"]) == ("../a b", "by hand")
    assert first["dlbVersion"] == "3.6" and first["producer"].startswith("graupel-run ")
    has_counters = first["Application"]["Global"]["instructions"] > 0
    assert first["graupel"]["counters"] == ("present" if has_counters else "absent")


def test_what_cannot_be_done_is_refused_before_any_call(tmp_path):
    (tmp_path / "file").touch()
    for option, message in (
        (("--records", tmp_path / "file"), "cannot keep records"),
        (("--transfer",), "needs a GPU's library"),
    ):
        printed = runner("bench", spy(), *SMALL, *option, status=1)
        assert message in printed and not calls(printed)
