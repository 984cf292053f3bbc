import json

import pytest

from servers import PAYLOAD, SCRIPT
from transformd.interpreter import api
from transformd.ir.core import Limits
from transformd.service.delegation import engines

FOREIGN = ["scf-for-to-while"]
HEAD, _, BODY = SCRIPT.partition("transform.named_sequence")


@pytest.fixture
def run(llvm_tool):
    def delegated(payload=PAYLOAD, script=SCRIPT, engine="auto", **fields):
        return engines.run(api.Request(payload, script, **fields), engine, llvm_tool("mlir-opt"))

    return delegated


def running_pass(text):
    step = f"transform.apply_registered_pass {text} to %loop : (!op) -> !op\ntransform.yield"
    return SCRIPT.replace("transform.yield", step)


def test_what_is_builtin_stays_builtin(run):
    assert run().engine == "builtin"


def test_an_unsupported_pass_runs_in_mlir_opt_and_is_checked(run):
    report = run(passes=FOREIGN)
    assert (report.status, report.engine, report.check.verdict) == ("ok", "mlir-opt", "same")
    assert "scf.while" in report.ir


def test_asking_for_a_trace_does_not_fail_a_strict_run(run):
    report = run(engine="mlir-opt", trace=True, strict=True)
    assert (report.status, [hint.code for hint in report.hints]) == ("ok", ["no-trace"])


def test_without_mlir_opt_the_refusal_says_how_to_get_it():
    report = engines.run(api.Request(PAYLOAD, SCRIPT, passes=FOREIGN))
    assert report.status == "unsupported"
    assert "--mlir-opt" in report.diagnostics[0].help


@pytest.mark.parametrize("keep_script", [True, False])
def test_both_engines_give_the_same_text(run, keep_script):
    module = (
        f"module attributes {{transform.with_named_sequence}} {{transform.named_sequence{BODY}}}"
    )
    reports = [
        run(HEAD + PAYLOAD + module, None, engine, keep_script=keep_script)
        for engine in ("builtin", "mlir-opt")
    ]
    assert reports[0].ir == reports[1].ir is not None


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"payload": PAYLOAD.replace("return %0", "return %9")}, "invalid"),
        ({"payload": PAYLOAD.replace("-> tensor<128x64xf32> {", "{")}, "invalid"),
        ({"script": SCRIPT.replace('["tile"]', '["absent"]')}, "failed"),
    ],
)
def test_both_engines_fail_alike(run, fields, status):
    def gist(report):
        return report.status, [
            (each.message, each.location.position) for each in report.diagnostics
        ]

    assert gist(run(engine="mlir-opt", **fields)) == gist(run(engine="builtin", **fields))
    assert run(engine="mlir-opt", **fields).status == status


def test_a_miscompile_of_mlir_opt_is_caught(run):
    wrapping_copy = """
    func.func @f(%a: tensor<12xf32>, %c: tensor<12xf32>) -> tensor<12xf32> {
      %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 5)>, affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]} ins(%a : tensor<12xf32>) outs(%c : tensor<12xf32>) {
      ^bb0(%x: f32, %y: f32):
        linalg.yield %x : f32
      } -> tensor<12xf32>
      return %0 : tensor<12xf32>
    }"""
    payload = f'module attributes {{dlti.map = #dlti.map<"tile" = 4>}} {{{wrapping_copy}}}'
    report = run(payload, SCRIPT.replace("linalg.matmul", "linalg.generic"), "mlir-opt")
    assert (report.status, report.ir) == ("mismatch", None)


@pytest.mark.parametrize(
    "fields",
    [
        {"passes": ["snapshot-op-locations{filename=FILE}"]},
        {"passes": ["func.func(snapshot-op-locations{filename=FILE})"]},
        {"passes": ["inline{default-pipeline='snapshot-op-locations{filename=FILE}'}"]},
        {"passes": ["transform-preload-library{transform-library-paths=FILE}"]},
        {"passes": ["o{x=FILE}"]},
        {"entry_point": "main -o FILE"},
        {"script": running_pass('"snapshot-op-locations" with options = {filename = "FILE"}')},
        {"script": running_pass('"snapshot-op-location\\73" with options = {filename = "FILE"}')},
        {"script": running_pass('"inline" with options = {"max-iterations" = "1 op-pipelines=x"}')},
        {"script": None, "libraries": {"lib": running_pass('"gpu-module-to-binary"')}},
    ],
)
def test_what_could_touch_a_file_is_refused(run, fields, tmp_path):
    target = tmp_path / "written"
    placed = json.loads(json.dumps(fields).replace("FILE", str(target)))
    report = run(engine="mlir-opt", **placed)
    assert report.status == "unsupported"
    assert "not allowed" in report.diagnostics[0].message
    assert not target.exists()


@pytest.mark.parametrize("name", ["{}/secret", "secret", "./secret", "../..{}/secret"])
def test_a_location_does_not_make_mlir_opt_open_its_file(run, tmp_path, monkeypatch, name):
    (tmp_path / "secret").write_text("classified\n")
    monkeypatch.chdir(tmp_path)
    secret = name.format(tmp_path)
    payload = f'func.func @f() -> i32 {{ return loc("{secret}":1:1) }}'
    (error,) = run(payload, engine="mlir-opt").diagnostics
    assert error.location.position == (secret, 1, 1)
    assert "classified" not in error.message


ASSERTING = """gpu.module @m { gpu.func @f(%c: i1) kernel {
  cf.assert %c, "/dev/null/kept" loc("NAME":1:1)
  gpu.return
} }"""


@pytest.mark.parametrize(("name", "hints"), [("a/b.py", []), ("/a/b.py", ["copied-file-name"])])
def test_a_file_name_that_a_pass_copies_leaves_valid_ir(run, name, hints):
    passes = ["gpu.module(convert-gpu-to-nvvm)"]
    report = run(ASSERTING.replace("NAME", name), None, entry_point=None, passes=passes)
    assert [hint.code for hint in report.hints] == hints
    assert '("/dev/null/kept\\00")' in report.ir
    assert (f'("{name}\\00")' in report.ir) == (not hints)
    assert run(report.ir, None, "mlir-opt", entry_point=None).status == "ok"


def test_output_past_its_limit_is_refused(run):
    report = run(engine="mlir-opt", limits=Limits(output_bytes=500))
    assert (report.status, "of output" in report.diagnostics[0].message) == ("limit", True)


def test_a_crash_is_a_clear_error(tmp_path):
    program = tmp_path / "crashing-opt"
    program.write_text("#!/bin/sh\nkill -SEGV $$\n")
    program.chmod(0o700)
    report = engines.run(api.Request(PAYLOAD, SCRIPT), "mlir-opt", str(program))
    assert report.status == "failed"
    assert report.diagnostics[0].message == "mlir-opt crashed on this input (Segmentation fault)"


def test_a_script_and_a_nested_pipeline_go_together(run):
    report = run(engine="mlir-opt", passes=["func.func(scf-for-to-while)"], check="off")
    assert "scf.while" in report.ir
