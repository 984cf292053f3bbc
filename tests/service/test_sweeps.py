import csv
import json
import subprocess

import pytest

from servers import EXAMPLES, TRANSFORMD
from transformd.service import host
from transformd.service.cli.target import knob_values

KNOBS = (EXAMPLES / "knobs.mlir").read_text()
SMALL_CACHE = {"CPU": {"cache": {"L1": {"size_in_bytes": 4096}}}}


def test_a_sweep_tries_every_option_on_every_target(server):
    request = {"payload": KNOBS, "knobs": {"m": [16]}, "targets": {"own": {}, "small": SMALL_CACHE}}
    points = [json.loads(line) for line in server.post("/v1/sweep", json=request).text.splitlines()]
    assert sorted(point["index"] for point in points) == list(range(18))
    assert {(point["status"], point["check"]["verdict"]) for point in points} == {("ok", "same")}
    fits = {
        (p["target"], p["knobs"]["n"], p["knobs"]["k"]): p["tilings"][0]["fits"] for p in points
    }
    assert [fits["own", 16, 16], fits["own", 80, 64], fits["small", 80, 64]] == ["L1", "L2", None]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"knobs": {"m": [16, 17]}}, "`knobs.m`: 17 is not one of"),
        ({"knobs": {"rows": [16]}}, "`knobs.rows`: the script has no such knob"),
        ({"targets": {"own": {}, "edge": {"L1_cache_size_in_bytes": "4K"}}}, "the target 'edge'"),
        ({"devices": [{"name": "gpu"}]}, "`devices.0.name`"),
        ({"targets": {str(n): {} for n in range(30)}}, "this one has 1,080"),
        ({"knobs": {str(n): [*range(10)] for n in range(4400)}}, "has over 1,000,000,000,000"),
    ],
)
def test_a_sweep_that_cannot_start_says_why(server, fields, said):
    response = server.post("/v1/sweep", json={"payload": KNOBS} | fields)
    assert response.status_code == 422
    assert said in response.json()["diagnostics"][0]["message"]


def sweep(*arguments):
    command = [*TRANSFORMD, "sweep", *arguments]
    return subprocess.run(command, cwd=EXAMPLES, capture_output=True, text=True)


def test_one_script_gives_three_targets_different_checked_schedules(server):
    targets = [f"--target=targets/{name}.json" for name in ("microcontroller", "laptop", "server")]
    arguments = ["cache-blocking.mlir", *targets, "--format=csv"]
    text = sweep(*arguments).stdout
    assert [(row["tile"], row["check"]) for row in csv.DictReader(text.splitlines())] == [
        ("16x4x48", "same"),
        ("83x32x48", "same"),
        ("118x64x48", "same"),
    ]
    assert sweep(*arguments, f"--server={server.base_url}").stdout == text


def test_a_refused_sweep_names_the_file_wherever_it_runs(server):
    for flags in ([], [f"--server={server.base_url}"]):
        done = sweep("knobs.mlir", "--knob=m=17", *flags)
        assert (done.returncode, done.stdout) == (3, "")
        assert done.stderr.startswith("knobs.mlir:18:10: error: `knobs.m`: 17 is not one of")


def test_a_point_says_why_it_was_not_checked_and_runs_once():
    knobs = ["--knob=m=16,16", "--knob=n=16", "--knob=k=16"]
    done = sweep("knobs.mlir", *knobs, "--shapes=other=4", "--format=csv")
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (row["check"], row["note"]) == (
        "not_checked",
        "`shapes` names @other, which is no function",
    )


def test_the_output_never_overwrites_an_input(tmp_path):
    (payload := tmp_path / "knobs.mlir").write_text(KNOBS)
    assert sweep(payload, "-o", payload).returncode == 2
    assert payload.read_text() == KNOBS


def test_devices_come_from_the_request_and_from_the_command_line(server):
    example = EXAMPLES / "layout-by-device.mlir"
    device = {"name": "/gpu:0", "description": "compute capability: 6.1"}
    answer = server.post(
        "/v1/transform", json={"payload": example.read_text(), "devices": [device]}
    )
    assert "cc_major = 6, cc_minor = 1" in answer.json()["ir"]
    for flags in ([], [f"--server={server.base_url}"]):
        command = [*TRANSFORMD, "run", example, "--device", "/gpu:0=6.1", *flags]
        assert subprocess.check_output(command, text=True) == answer.json()["ir"]


def test_csv_keeps_a_name_from_becoming_a_formula(tmp_path):
    (tmp_path / "=SUM(1)").write_bytes(b"\xef\xbb\xbf" + json.dumps(SMALL_CACHE).encode())
    flags = ["--knob", "m=16", "--knob", "n=16,32", "--knob", "k=16", "--target", "=SUM(1)"]
    command = [*TRANSFORMD, "sweep", EXAMPLES / "knobs.mlir", *flags, "--format", "csv"]
    text = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    rows = [
        (row["target"], row["tile"], row["tile_bytes"], row["fits"])
        for row in csv.DictReader(text.splitlines())
    ]
    assert rows == [
        ("'=SUM(1)", "16x16x16", "3072", "L1"),
        ("'=SUM(1)", "16x32x16", "5120", "none"),
    ]


def test_the_host_is_read_from_the_kernels_files(tmp_path, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Linux")
    for number, (level, kind, size) in enumerate(
        [(1, "Data", 48), (1, "Instruction", 32), (2, "Unified", 2048)]
    ):
        folder = tmp_path / f"sys/devices/system/cpu/cpu0/cache/index{number}"
        folder.mkdir(parents=True)
        for name, text in {"level": level, "type": kind, "size": f"{size}K"}.items():
            (folder / name).write_text(f"{text}\n")
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cpuinfo").write_text("flags : sse2 avx avx2\n")
    found = host.describe(tmp_path)["CPU"]
    assert found["vector_width_in_bits"] == 256
    assert found["cache"] == {"L1": {"size_in_bytes": 49152}, "L2": {"size_in_bytes": 2097152}}


@pytest.mark.parametrize(("quota", "cores"), [("max", 8), ("150000", 2), ("1600000", 8)])
def test_cores_are_within_a_containers_quota(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "sys/fs/cgroup").mkdir(parents=True)
    (tmp_path / "sys/fs/cgroup/cpu.max").write_text(f"{quota} 100000\n")
    assert host.cores(tmp_path) == cores


def test_the_op_table_filters_and_says_what_works(server):
    rows = {row["name"]: row for row in server.get("/v1/ops", params={"dialect": "linalg"}).json()}
    assert list(rows) == sorted(rows)
    assert [rows["linalg.matmul"][key] for key in ("read", "tile", "execute")] == [True] * 3
    delegated = [row["name"] for row in server.get("/v1/ops", params={"engine": "mlir-opt"}).json()]
    assert "transform.apply_conversion_patterns" in delegated
    assert "transform.dlti.query" not in delegated
    generic = {row["name"]: row for row in server.get("/v1/ops", params={"dialect": "tf"}).json()}
    assert (generic["tf.Conv2D"]["read"], generic["tf.Conv2D"]["execute"]) == (False, True)
    assert server.get("/v1/ops", params={"dialect": "lin"}).status_code == 400


def test_the_op_table_in_the_docs_is_current():
    # In a process of its own, since other tests declare ops in this one.
    fresh = subprocess.run([*TRANSFORMD, "ops"], capture_output=True, text=True, check=True).stdout
    assert (EXAMPLES.parent / "docs/ops.md").read_text() == fresh, "run `make refresh`"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"CPU": {"cores": 2}, "CPU": {}}', 'the key "CPU" is repeated'),
        ('{"a": ' * 50_000, "200 levels of nesting"),
        ('// my laptop\n{"CPU": {}}', "a JSON object, with no comments"),
        ("CPU:\n  cores: 2\n", "a JSON object, with no comments"),
    ],
    ids=["repeated key", "deep", "comment", "yaml"],
)
def test_a_target_file_that_cannot_be_read_says_why(tmp_path, text, said):
    (target := tmp_path / "target").write_text(text)
    done = sweep("cache-blocking.mlir", "--target", target)
    assert done.returncode in (2, 3)
    assert said in done.stderr


def test_a_knobs_values_may_hold_commas():
    values = ["[4, 8]", "a,b", 16, "affine_map<(i, j) -> (j, i)>", True]
    assert knob_values('k=[4, 8],"a,b", 16,affine_map<(i, j) -> (j, i)>,true') == ("k", values)
