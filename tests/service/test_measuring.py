"""`bench`, `sweep --measure` and `tune`, here and on a server. No test asserts a speed."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import linalg_kernels as k
from scripts import ALIASES, main
from servers import EXAMPLES, PAYLOAD, SCRIPT, TRANSFORMD, running_server, unanswered, wait_until
from transformd.interpreter import api
from transformd.interpreter.tuning.flops import flops
from transformd.service.client import Client
from transformd.service.delegation.engines import Program
from transformd.service.measuring import jobs
from transformd.service.measuring.numpy_calls import names_of, numpy_calls
from transformd.service.measuring.schemas import MeasureRequest, MeasureResponse
from transformd.service.native.signatures import entry_point

QUICK = "--seconds=0.01"
TILE = ALIASES + main("""
  %size = transform.tune.knob<"size"> = 4 from options = [4, 8] -> !int
  %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %t, %l = transform.structured.tile_using_for %op tile_sizes [%size] : (!op, !int) -> (!op, !op)
""")
FILES = {"p.mlir": k.matmul(16, 16, 16, bias_axis=1), "s.mlir": TILE}

# The script sets a constant, and so makes the function right (0), wrong, crash, or hang.
FAULTY = """
func.func @f(%x: f32) -> f32 {
  %mode = arith.constant {mode} 0 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %is_fine = arith.cmpi ne, %mode, %c2 : i64
  cf.assert %is_fine, "mode 2 is not fine"
  %hangs = arith.cmpi eq, %mode, %c3 : i64
  %is_number = arith.cmpf oeq, %x, %x : f32
  scf.while : () -> () { scf.condition(%hangs) } do {
    cf.assert %is_number, "an effect, which keeps the loop"
    scf.yield
  }
  %extra = arith.sitofp %mode : i64 to f32
  %y = arith.addf %x, %extra : f32
  return %y : f32
}
"""
SET_MODE = ALIASES + main("""
  %mode = transform.tune.knob<"mode"> = 1 from options = [1, 2, 3, 4, 0] -> !int
  transform.smt.constrain_params(%mode) : (!int) -> () {
  ^bb0(%m: !smt.int):
    %four = smt.int.constant 4
    %is_allowed = smt.distinct %m, %four : !smt.int
    smt.assert %is_allowed
  }
  %op = transform.structured.match attributes {mode} in %root : (!op) -> !op
  transform.annotate %op "value" = %mode : !op, !int
""")


@pytest.fixture(autouse=True)
def tools(llvm_tool):
    llvm_tool("llc")


@pytest.fixture(scope="module")
def measuring_server(llvm_tool):
    llvm_tool("llc")
    with running_server("--workers", "1", "--measure") as client:
        yield client


@pytest.mark.parametrize(
    ("payload", "count", "calls"),
    [
        (k.matmul(3, 4, 5, bias_axis=1), 2 * 60 + 2 * 12, ["matmul", "add", "maximum"]),
        (PAYLOAD, 2 * 128 * 64 * 64, ["matmul", "add"]),
        (k.reduction((3, 4), [0]), 12, ["add.reduce"]),
        (k.convolution("nhwc_hwcf", 2, 3, 5), 2 * 4 * 5 * 27, None),
        (k.matmul(3, 4, 5, element="i32"), 0, None),
    ],
)
def test_flops_and_numpys_counterpart(payload, count, calls):
    function = entry_point(api.read(payload, "payload"), None)
    assert flops(function, [each.shape for each in function.function_type.inputs]) == count
    steps = numpy_calls(function)
    assert (steps and names_of(steps)) == calls


def test_bench_gives_both_ratios(cli):
    code, out, _ = cli("bench", "p.mlir", "s.mlir", QUICK, files=FILES)
    assert code == 0
    assert re.search(r"^time +[\d.]+ \ws ±[\d.]+% +[\d.]+ GFLOP/s$", out, re.MULTILINE)
    assert re.search(r"^unscheduled .* speedup [\d.]+x$", out, re.MULTILINE)
    assert re.search(r"^numpy .* speedup [\d.]+x \(matmul, add, maximum\)$", out, re.MULTILINE)


def test_dynamic_sizes_must_be_given(cli):
    files = {"p.mlir": re.sub(r"tensor<\d+x", "tensor<?x", PAYLOAD)}
    assert "give its `shapes`" in cli("bench", "p.mlir", files=files)[2]
    out = cli("bench", "p.mlir", QUICK, "--json", "--shapes=matmul=5x64,64x64,5x64")[1]
    assert json.loads(out)["flops"] == 2 * 5 * 64 * 64
    code, _, said = cli("bench", "p.mlir", QUICK, "--shapes=matmul=9x64,64x64,5x64")
    assert code == 1 and "has 9 iterations for axis 0 of operand 2, whose size is 5" in said


def test_tuning_a_function_that_is_not_there_names_those_that_are(cli):
    files = {"p.mlir": "func.func @dense() { return }"}
    code, _, said = cli("tune", "p.mlir", "--function=dens", files=files)
    assert code == 2 and "no public function @dens: did you mean 'dense'" in said


def test_a_sweep_times_and_saves_each_point(cli, tmp_path):
    flags = "--measure", QUICK, "--save-ir=ir", "--format=csv"
    code, out, _ = cli("sweep", "p.mlir", "s.mlir", *flags, files=FILES)
    rows = list(csv.DictReader(out.splitlines()))
    assert code == 0 and [row["size"] for row in rows] == ["4", "8"]
    for row in rows:
        assert min(float(row[key]) for key in ("ms", "gflops", "vs_unscheduled", "vs_numpy")) > 0
        assert f"tensor<{row['size']}x16xf32>" in (tmp_path / row["ir"]).read_text()


def test_a_bad_point_is_reported_and_harms_no_other(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("transformd.service.measuring.search._LONGEST_FINAL", 0)
    monkeypatch.setattr("transformd.service.measuring.search._SHARE_OF_A_POINT_FOR_ONE_CALL", 1e-9)
    files = {"p.mlir": FAULTY, "s.mlir": SET_MODE}
    flags = "--seconds=600", "--report=r.json", "--pin=pinned.mlir", "-obest.mlir"
    code, out, said = cli("tune", "p.mlir", "s.mlir", *flags, files=files)
    assert code == 0 and "mode=0" in out
    assert "mode=1: the compiled code is wrong: 1 of 1 elements of result 0 differ" in said
    assert "mode=2: the compiled code crashed (Aborted: mode 2 is not fine)" in said
    assert "mode=3: the compiled code was stopped after" in said
    points = json.loads((tmp_path / "r.json").read_text())["searches"][0]["points"]
    assert [each["outcome"] for each in points] == [*["failed"] * 3, "skipped", "measured", "final"]
    assert cli("run", "p.mlir", "pinned.mlir")[1] == (tmp_path / "best.mlir").read_text()


def test_a_model_is_tuned_kernel_by_kernel(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("transformd.service.measuring.search.Tuner._final", lambda *_: [])
    model = k.matmul(4, 16, 9, name="a") + k.matmul(4, 16, 9, name="b") + k.reduction((9, 64), [1])
    knobs = [
        f"--knob={each}"
        for each in ("rows=4", "vectors=2", "panels=0", "unroll=0", "lanes=8", "l1_percent=25")
    ]
    flags = "--seconds=600", *knobs, "--pin=pinned.mlir", "-obest.mlir"
    code, out, _ = cli("tune", "m.mlir", *flags, files={"m.mlir": model})
    best = (tmp_path / "best.mlir").read_text()
    assert code == 0 and "2 of 2 kernels tuned" in out
    assert re.search(r"linalg.matmul 4x16x9 \+ 1 fused +2 ", out)
    assert "linalg.matmul" not in best and "linalg.reduce ins(%arg0" not in best
    signatures = re.compile(r"func.func .*")
    assert signatures.findall(best) == signatures.findall(
        api.run(api.Request(model, entry_point=None)).ir
    )
    assert cli("run", "m.mlir", "pinned.mlir")[1] == best


def test_an_interrupt_keeps_the_best_so_far(tmp_path):
    (tmp_path / "p.mlir").write_text(FILES["p.mlir"])
    (tmp_path / "s.mlir").write_text(TILE.replace("[4, 8]", str([*range(1, 100)])))
    command = [*TRANSFORMD, "tune", "p.mlir", "s.mlir", "--seconds=600", "-obest.mlir"]
    with subprocess.Popen(
        [*command, "--report=r.json"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as tuner:
        try:
            wait_until((tmp_path / "best.mlir").exists)
        finally:
            tuner.send_signal(signal.SIGTERM)
        assert b"best  " in tuner.communicate()[0]
    assert tuner.returncode == 130 and "scf.for" in (tmp_path / "best.mlir").read_text()
    assert json.loads((tmp_path / "r.json").read_text())["searches"][0]["best"]["timing"]


def test_a_stream_gets_the_winner_once_and_nothing_else(cli):
    flags = QUICK, "--pin=-", "-obest.mlir"
    code, out, _ = cli("tune", "p.mlir", "s.mlir", *flags, files=FILES)
    assert code == 0 and cli("run", "p.mlir", "pinned", files={"pinned": out})[0] == 0
    out = cli("tune", "p.mlir", "s.mlir", QUICK, "-o/dev/stdout")[1]
    assert out == Path("best.mlir").read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is full")
def test_a_full_disk_under_one_output_of_tune_loses_no_other(cli):
    assert "scf.for" in cli("tune", "p.mlir", "s.mlir", QUICK, "--report=/dev/full", files=FILES)[1]
    assert cli("tune", "p.mlir", "s.mlir", QUICK, "--report=r.json", "-o/dev/full")[0] == 7
    assert Path("r.json").exists()


@pytest.fixture
def stuck_linker(tmp_path):
    """Variables under which `cc` leaves a temporary file, and never ends."""
    for name in ("bin", "tmp"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin/cc").write_text('#!/bin/sh\n: > "$TMPDIR/linking"\nexec sleep 600\n')
    (tmp_path / "bin/cc").chmod(0o700)
    return {"PATH": f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}", "TMPDIR": f"{tmp_path}/tmp"}


@pytest.mark.parametrize("command", ["compile -o p.so", "bench", "sweep --measure s.mlir"])
def test_sigterm_leaves_no_temporary_folder(tmp_path, stuck_linker, command):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    name, *flags = command.split()
    arguments = [*TRANSFORMD, name, "p.mlir", *flags]
    with subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | stuck_linker) as process:
        try:
            wait_until((tmp_path / "tmp/linking").exists)
        finally:
            process.terminate()
    assert (process.returncode, os.listdir(tmp_path / "tmp")) == (-signal.SIGTERM, ["linking"])


def test_a_measurement_that_is_cut_short_leaves_no_file(tmp_path, stuck_linker):
    folder, job = tmp_path / "tmp", {"payload": FILES["p.mlir"]}
    with running_server("--workers", "1", "--measure", **stuck_linker) as server:
        with unanswered(server, job, "measure"):
            wait_until(lambda: any("linking" in names for *_, names in os.walk(folder)))
        wait_until(lambda: not os.listdir(folder))
        folder.rmdir()
        answer = server.post("/v1/measure", json=job)
        assert (answer.status_code, "could not get a temporary file" in answer.text) == (422, True)


def test_a_tool_that_has_gone_is_named_by_a_measurement(tmp_path):
    reply = jobs.measure(MeasureRequest(payload=""), Program("gone-opt", None), str(tmp_path))
    assert reply.status == "unsupported" and b"gone-opt is not a program" in reply.body


def test_the_tutorial_runs(tmp_path):
    text = (EXAMPLES.parent / "docs/tuning.md").read_text().partition("## Compiling")[0]
    commands = re.findall(r"^\$ (.*)$", text, re.MULTILINE)
    assert len(commands) == 5
    shutil.copytree(EXAMPLES / "tuning", tmp_path / "examples/tuning")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        # One point of the search, and no waiting for the unscheduled loops.
        shortened = re.sub(r"--seconds \d+", QUICK, command)
        shortened += f" {QUICK}" if " bench " in command else ""
        done = subprocess.run(
            shortened,
            shell=True,
            cwd=tmp_path,
            env=os.environ | path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
    assert done.stdout == "y[0][0] = 256, y[0][511] = 0\n" and done.stdout in text


def test_a_plain_server_runs_and_generates_nothing(server):
    version = server.get("/v1/version").json()
    assert (version["assembly"], version["measure"]) == (False, False)
    for route, flag in ("/v1/measure", "--measure"), ("/v1/compile", "--mlir-opt"):
        answer = server.post(route, json={"payload": PAYLOAD})
        assert (answer.status_code, answer.json()["status"]) == (422, "unsupported")
        assert flag in answer.json()["diagnostics"][0]["message"]


def test_assembly_over_http(measuring_server, cli):
    url = f"--server={measuring_server.base_url}"
    code, out, _ = cli(
        "compile", "p.mlir", "s.mlir", url, files={"p.mlir": PAYLOAD, "s.mlir": SCRIPT}
    )
    assert code == 0 and "_mlir_ciface_matmul:" in out
    inline = 'func.func @f() {\n llvm.inline_asm has_side_effects "nop", "" : () -> ()\n return\n}'
    answer = measuring_server.post("/v1/compile", json={"payload": inline}).json()
    assert answer["code"] is None and "inline assembly" in answer["diagnostics"][-1]["message"]


def test_a_search_compares_times_of_one_kind_of_cpu(measuring_server, cli, tmp_path, monkeypatch):
    real, asked = Client.measure, []

    def behind_a_balancer(client, request):
        """Every other request reaches a replica of another kind, which refuses it."""
        asked.append(request)
        if len(asked) % 2:
            return real(client, request)
        refusal = real(client, request.model_copy(update={"cpu": "another"}))
        assert refusal.status == "unsupported" and not refusal.points
        return MeasureResponse(**dict(refusal) | {"cpu": "another"})

    monkeypatch.setattr(Client, "measure", behind_a_balancer)
    monkeypatch.setattr("transformd.service.measuring.search._LONGEST_FINAL", 0)
    flags = f"--server={measuring_server.base_url}", "--seconds=600", "-obest.mlir"
    code, out, _ = cli("tune", "p.mlir", "s.mlir", *flags, files=FILES)
    assert code == 0 and "2 of 2 points" in out and "2 measured" in out and "numpy" in out
    assert len(asked) == 5 and len({each.cpu for each in asked[1:]} - {None}) == 1
    assert "scf.for" in (tmp_path / "best.mlir").read_text()
