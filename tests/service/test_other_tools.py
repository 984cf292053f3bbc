"""Bytecode, a project's own tool, other versions of MLIR, and the advice where there is no tool."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from servers import PAYLOAD, SCRIPT, TRANSFORMD, running_server, wait_until
from transformd.interpreter import api
from transformd.service.delegation import children, engines
from transformd.service.escapes import unescape

STABLEHLO = """
func.func @main(%a: tensor<32x64xf32>, %b: tensor<64x16xf32>) -> tensor<32x16xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]
    : (tensor<32x64xf32>, tensor<64x16xf32>) -> tensor<32x16xf32>
  return %0 : tensor<32x16xf32>
}
"""
OWN_OP = """!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %same = transform.test_copy_payload %matmul : (!op) -> !op
  %tiled, %loop = transform.structured.tile_using_for %same tile_sizes [8] : (!op) -> (!op, !op)
  transform.yield
}"""


@pytest.fixture
def bytecode(llvm_tool):
    return subprocess.check_output(
        [llvm_tool("mlir-opt"), "-emit-bytecode"], input=PAYLOAD.encode()
    )


@pytest.fixture
def launcher(tmp_path, llvm_tool):
    """A script in front of mlir-opt, as pip installs for iree-opt. It can tell another version."""

    def make(version, then=""):
        path = tmp_path / f"opt-{version}"
        path.write_text(
            f"#!{sys.executable}\nimport subprocess, sys\n"
            f"if sys.argv[1:] == ['--version']: sys.exit(print('LLVM version {version}'))\n"
            f"{then}\nsys.exit(subprocess.call([{llvm_tool('mlir-opt')!r}, *sys.argv[1:]]))\n"
        )
        path.chmod(0o700)
        return str(path)

    return make


def test_bytecode_goes_in_and_comes_out(cli, tmp_path, llvm_tool, bytecode):
    (tmp_path / "in.mlirbc").write_bytes(bytecode)
    tool = f"--mlir-opt={llvm_tool('mlir-opt')}"
    assert cli("opt", tool, "in.mlirbc", "-cse", "-emit-bytecode", "-o", "out.mlirbc")[0] == 0
    assert (tmp_path / "out.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert (
        cli("opt", tool, "out.mlirbc")[:2] == cli("opt", "in.mlir", files={"in.mlir": PAYLOAD})[:2]
    )


def test_a_server_takes_bytecode_sweeps_and_keeps_its_tool_loaded(llvm_tool, bytecode):
    with running_server("--workers", "1", "--mlir-opt", llvm_tool("mlir-opt")) as server:
        form = {"payload": ("in.mlirbc", bytecode), "script": ("tile.mlir", SCRIPT)}
        options = {"passes": "scf-for-to-while", "check": "off"}
        first = server.post("/v1/transform", files=form, data=options | {"trace": "true"}).json()
        assert [step["engine"] for step in first["steps"]][-2:] == ["builtin", "mlir-opt"]
        assert first["tool"]["version"].startswith("22.")
        assert server.get("/v1/version").json()["tool"] == first["tool"]
        for _ in range(3):
            assert (
                server.post("/v1/transform", files=form, data=options).json()["ir"] == first["ir"]
            )
        options["printing"] = json.dumps({"bytecode": True})
        written = server.post("/v1/transform", files=form, data=options).json()["ir"]
        raw = unescape(written).encode(errors="surrogateescape")
        assert (
            subprocess.check_output([llvm_tool("mlir-opt")], input=raw).decode()
            == first["ir"] + "\n"
        )
        sweep = {
            "payload": PAYLOAD,
            "script": SCRIPT,
            "passes": ["scf-for-to-while"],
            "check": "off",
        }
        assert server.post("/v1/sweep", json=sweep).json()["status"] == "ok"


def test_a_child_that_stands_by_takes_its_arguments_later(llvm_tool):
    for flag in ("--pass-pipeline=builtin.module(cse)", "--canonicalize=top-down=false"):
        with children.Child(llvm_tool("mlir-opt"), 1 << 20) as child:
            child.stand_by()
            assert child.run([flag]) == 0
            child.stdout.seek(0)
            assert child.stdout.read().startswith(b"module")


def test_the_child_of_a_launcher_ends_with_the_caller(tmp_path):
    pid_file, program = tmp_path / "pid", tmp_path / "slow-opt"
    program.write_text(f"#!/bin/sh\nsleep 600 &\necho $! > {pid_file}\nwait\n")
    program.chmod(0o700)
    code = f"from {children.__name__} import Child; Child({str(program)!r}, 1000).run([])"
    with subprocess.Popen([sys.executable, "-c", code]) as caller:
        wait_until(lambda: pid_file.exists() and pid_file.read_text().endswith("\n"))
        caller.kill()
    # A process that has ended has no program, even while nobody has waited for it.
    wait_until(lambda: not os.path.exists(f"/proc/{pid_file.read_text().strip()}/exe"))


def test_a_tools_own_op_and_pass_run_once_the_operator_lists_them(launcher, tmp_path):
    tool, listed = launcher("24.0.0git"), tmp_path / "allowed.txt"
    listed.write_text(
        "\ufeff# Ours\r\ntransform.test_copy_payload\r\ntest-single-fold  # a pass\r\n"
    )
    request = api.Request(PAYLOAD, OWN_OP, check="off")
    refusal = engines.run(request, "auto", tool).diagnostics[0]
    assert (refusal.location.position.line, "--mlir-opt-allow" in refusal.help) == (4, True)
    report = engines.run(request, "auto", engines.Program(tool, str(listed)))
    assert "scf.for" in report.ir
    request = api.Request(PAYLOAD, entry_point=None, passes=["test-single-fold{max-iterations=1}"])
    report = engines.run(request, "auto", engines.Program(tool, str(listed)))
    assert "the option 'max-iterations'" in report.diagnostics[0].message


def test_params_and_values_cross_both_ways(llvm_tool, tmp_path):
    listed = tmp_path / "allowed.txt"
    names = "produce_param", "produce_value_handle_to_result", "consume_operand"
    listed.write_text("".join(f"transform.test_{name}\n" for name in names))
    script = """!op = !transform.any_op
    transform.named_sequence @__transform_main(%root: !op) {
      %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
      %size = transform.test_produce_param (7 : i32) : !transform.param<i32>
      %value = transform.test_produce_value_handle_to_result %matmul, 0
        : (!op) -> !transform.any_value
      %same = transform.get_defining_op %value : (!transform.any_value) -> !op
      %tiled, %loop = transform.structured.tile_using_for %same tile_sizes [%size]
        : (!op, !transform.param<i32>) -> (!op, !op)
      %input = transform.get_operand %tiled[0] : (!op) -> !transform.any_value
      transform.test_consume_operand %input : !transform.any_value
      transform.yield
    }"""
    request = api.Request(PAYLOAD, script)
    report = engines.run(request, "auto", engines.Program(llvm_tool("mlir-opt"), str(listed)))
    assert [each.message for each in report.diagnostics] == []
    assert "step %c7" in report.ir


def test_a_fault_in_the_list_names_its_line(cli, llvm_tool):
    files = {"list": "cse\n--my-pass\n", "in.mlir": ""}
    flags = f"--mlir-opt={llvm_tool('mlir-opt')}", "--mlir-opt-allow=list"
    assert (
        "list:2: expected a transform op, or a pass"
        in cli("run", "in.mlir", *flags, files=files)[2]
    )


def test_another_version_is_named_and_what_it_lacks_is_refused(launcher, cli):
    lacking = "sys.argv = [a.replace('sccp', 'sccq') for a in sys.argv]"
    tool = launcher("21.1.8", lacking)
    report = engines.run(api.Request("", entry_point=None, passes=["sccp"]), "mlir-opt", tool)
    assert report.status == "unsupported"
    assert "(MLIR 21.1.8) does not have the pass" in report.diagnostics[0].message
    errors = cli("compare", "in.mlir", "--mlir-opt", tool, files={"in.mlir": ""})[2]
    assert "is MLIR 21.1.8, and transformd speaks MLIR 22" in errors
    report = engines.run(api.Request("", entry_point=None), "mlir-opt", launcher("19.1.7"))
    assert "(MLIR 19.1.7) is too old" in report.diagnostics[0].message


def test_an_attribute_that_another_version_would_drop_is_refused(launcher):
    forgetful = """if "-o" in sys.argv and sys.argv[-3].startswith("/"):
        text = open(sys.argv[-3]).read().replace("<{unsignedCmp}>", "")
        open(sys.argv[-3], "w").write(text)"""
    loop = "func.func @f(%n: i8) { scf.for unsigned %i = %n to %n step %n : i8 {}\nreturn }"
    request = api.Request(loop, entry_point=None, passes=["scf-for-to-while"])
    report = engines.run(request, "auto", launcher("21.1.8", forgetful))
    assert report.status == "unsupported"
    assert "the attribute 'unsignedCmp' of 'scf.for'" in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("payload", "command"),
    [
        (STABLEHLO, "iree-opt --iree-stablehlo-input-transformation-pipeline"),
        ("ML\udcefR\rStableHLO\0builtin\0vhlo\0module\0", "iree-opt --iree-stablehlo"),
        ("ML\udcefR\rMLIR22\0builtin\0func\0module\0", "mlir-opt-22 --mlir-print-op-generic"),
        ("%0 = tosa.abs %1", "mlir-opt-22 --mlir-print-op-generic"),
        ("util.global private @g : i32", "iree-opt --mlir-print-op-generic"),
        ("%0 = torch.constant.none", "iree-opt --torch-backend-to-linalg"),
        ("%0 = torch.operator // torch.onnx_meta", "iree-opt --torch-onnx-to-torch-backend"),
        ("%0 = onnx.Constant dense<1>", "onnx-mlir-opt --mlir-print-op-generic"),
    ],
)
def test_a_refusal_names_a_tool_that_can_convert_the_file(payload, command):
    report = engines.run(api.Request(payload))
    assert (report.status, command in report.diagnostics[0].help) == ("unsupported", True)


def test_mlir_opt_is_not_recommended_for_what_it_lacks(llvm_tool):
    report = engines.run(api.Request(STABLEHLO), "auto", llvm_tool("mlir-opt"))
    assert (report.status, "iree-opt" in report.diagnostics[0].help) == ("unsupported", True)
    report = engines.run(api.Request("", passes=["iree-codegen-tile"]))
    assert engines.HOW_TO_DELEGATE not in report.diagnostics[0].help


@pytest.mark.parametrize("content", [b"ML\xefR\r\x1b[2J\0\x07", b'"a.b"() \x1b]0;title\x07 \x08'])
def test_no_control_byte_reaches_the_terminal(cli, tmp_path, content):
    (tmp_path / "in.mlir").write_bytes(content)
    status, _, errors = cli("opt", "in.mlir")
    assert (status, errors.replace("\n", "").isprintable()) == (1, True)


@pytest.mark.skipif(not shutil.which("iree-opt"), reason="needs `pip install iree-base-compiler`")
def test_iree_opt_lowers_stablehlo_for_a_builtin_schedule(tmp_path):
    name, listed = "iree-stablehlo-input-transformation-pipeline", tmp_path / "allowed.txt"
    listed.write_text(name)
    lowering = f'%all = transform.apply_registered_pass "{name}" to %root : (!op) -> !op\n'
    script = OWN_OP.replace("in %root", "in %all").replace("  %matmul", f"{lowering}%matmul")
    script = script.replace("test_copy_payload %matmul : (!op) ->", "cast %matmul : !op to")
    report = engines.run(
        api.Request(STABLEHLO, script), "auto", engines.Program("iree-opt", str(listed))
    )
    assert "scf.for" in report.ir


def test_a_wrapper_that_tells_no_version_serves(llvm_tool, tmp_path):
    wrapper = tmp_path / "our-opt"
    wrapper.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo our-opt 1.0\n'
        f'exec {llvm_tool("mlir-opt")} "$@"\n'
    )
    wrapper.chmod(0o700)
    with running_server("--workers", "1", "--mlir-opt", str(wrapper)) as server:
        assert server.get("/v1/version").json()["tool"] == {"name": "our-opt", "version": "unknown"}
        for engine in ("auto", "mlir-opt"):
            job = {"payload": "func.func @f() { return }", "passes": ["convert-to-llvm"]}
            job |= {"engine": engine, "entry_point": None}
            assert "llvm.func @f" in server.post("/v1/transform", json=job).json()["ir"]


INTEGRATION_TEST = """
// RUN: mlir-opt %s -transform-interpreter -test-transform-dialect-erase-schedule \\
// RUN:   -one-shot-bufferize=bufferize-function-boundaries -buffer-deallocation-pipeline \\
// RUN:   -convert-bufferization-to-memref -test-lower-to-llvm \\
// RUN: | mlir-runner -e main -entry-point-result=f32 | FileCheck %s
// CHECK: 4.200000e+01
func.func @main() -> f32 {
  %a = arith.constant dense<2.0> : tensor<7x7xf32>
  %b = arith.constant dense<3.0> : tensor<7x7xf32>
  %c = arith.constant dense<0.0> : tensor<7x7xf32>
  %d = linalg.matmul ins(%a, %b : tensor<7x7xf32>, tensor<7x7xf32>)
    outs(%c : tensor<7x7xf32>) -> tensor<7x7xf32>
  %last = arith.constant 6 : index
  %x = tensor.extract %d[%last, %last] : tensor<7x7xf32>
  return %x : f32
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [2, 0, 4]
      : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
"""


def test_the_real_lit_runs_an_integration_test(llvm_tool, tmp_path):
    tools = {name: llvm_tool(name) for name in ("mlir-runner", "FileCheck")}
    tools["mlir-opt"] = f"{shlex.join(TRANSFORMD)} opt --mlir-opt={llvm_tool('mlir-opt')}"
    (tmp_path / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name, config.suffixes = 'ours', ['.mlir']\n"
        f"config.test_format, config.substitutions = lit.formats.ShTest(), {[*tools.items()]}\n"
    )
    (tmp_path / "matmul.mlir").write_text(INTEGRATION_TEST)
    command = [sys.executable, "-c", "from lit.main import main; main()", "-v", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "PASS: ours :: matmul.mlir" in done.stdout) == (0, True), done.stdout
