"""Loading plugins. Each runs in a process of its own, since a plugin cannot be unloaded."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from servers import EXAMPLES, TRANSFORMD, running_server

TUTORIAL, SCAN = EXAMPLES / "plugins/tutorial.py", EXAMPLES / "plugins/scan"
CALLS = """
func.func private @first(i32) -> i32
func.func private @second(i32) -> i32
func.func @f(%x: i32, %y: i32) -> i32 {
  %0 = call @first(%x) : (i32) -> i32
  %1 = arith.addi %y, %0 : i32
  return %1 : i32
}
"""


def script(body):
    return f"""!op = !transform.any_op
    transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
      {body}
      transform.yield
    }}"""


def transformd(folder, *arguments, text="", **variables):
    command, env = [*TRANSFORMD, *map(str, arguments)], os.environ | variables
    return subprocess.run(command, input=text, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The scan example, laid out as pip installs it."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(SCAN / "src", site, dirs_exist_ok=True)
    project = tomllib.loads((SCAN / "pyproject.toml").read_text())["project"]
    [(group, entries)] = project["entry-points"].items()
    info = site / "transformd_scan-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\n")
    lines = [f"[{group}]", *(f"{name} = {module}" for name, module in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return {"PYTHONPATH": str(site)}


@pytest.fixture(scope="module")
def server(installed, tmp_path_factory):
    faulty = tmp_path_factory.mktemp("plugins") / "faulty.py"
    faulty.write_text(
        "from transformd.plugin import TransformOp\n"
        "class Crash(TransformOp, name='transform.my.crash'):\n"
        "    syntax = 'attributes'\n"
        "    def apply(self, step):\n"
        "        return 1 / 0\n"
    )
    flags = ["--workers", "1", "--load", str(TUTORIAL), f"--load={faulty}"]
    with running_server(*flags, **installed) as client:
        yield client


def post(server, payload, body=None, **fields):
    request = {"payload": payload, "script": body and script(body), **fields}
    return server.post("/v1/transform", json=request).json()


def test_workers_have_the_plugins_and_list_their_ops(server):
    rows = {row["name"]: row for row in server.get("/v1/ops").json() if row["plugin"]}
    assert rows["transform.my.call_to_op"]["plugin"] == "tutorial"
    assert rows["transform.my.call_to_op"]["consumes"] == ["call"]
    assert server.get("/v1/ops?dialect=scan").json() == [rows["scan.cumsum"]]
    assert rows["scan.cumsum"]["tile"] and rows["scan.cumsum"]["execute"]


def test_the_tutorials_ops_run_and_are_traced(server):
    body = """
      %sum = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
      %at, %call = transform.match.my.has_operand_satisfying %sum
          : (!op) -> (!transform.param<i32>, !op) {
      ^bb0(%operand: !transform.any_value):
        %maker = transform.get_defining_op %operand : (!transform.any_value) -> !op
        transform.yield %maker : !op
      }
      transform.debug.emit_param_as_remark %at : !transform.param<i32>
      transform.my.change_call_target %call, "second" : !op
      %typed = transform.cast %call : !op to !transform.my.call_op_interface
      transform.my.call_to_op %typed : (!transform.my.call_op_interface) -> !op
    """
    answer = post(server, CALLS, body, trace=True)
    assert '"my.mm4"(%arg0)' in answer["ir"] and answer["diagnostics"][0]["message"] == "1 : i32"
    diffs = {step["name"]: step["diff"] for step in answer["steps"]}
    assert "call @second" in diffs["transform.my.change_call_target"]


def test_a_handle_type_refuses_an_op(server):
    body = "transform.cast %root : !op to !transform.my.call_op_interface"
    [error] = post(server, CALLS, body)["diagnostics"]
    assert "CallOpInterface" in error["message"]


def test_an_exception_in_a_plugin_is_a_located_error(server):
    answer = post(server, CALLS, "transform.my.crash")
    [error] = answer["diagnostics"]
    assert answer["status"] == "failed" and error["location"]["line"] == 3
    assert "faulty.py:5: ZeroDivisionError" in error["message"]


def test_a_payload_op_tiles_fuses_and_is_checked(server):
    answer = post(server, (SCAN / "fuse.mlir").read_text(), check="on", passes=["canonicalize"])
    assert answer["check"]["verdict"] == "same"
    assert answer["ir"].count("scan.cumsum") == 1 and "tensor<1x16xf32>" in answer["ir"]


def test_a_payload_op_refuses_a_wrong_tiling(server):
    answer = post(server, (SCAN / "fuse.mlir").read_text().replace("[1, 0]", "[0, 4]"))
    assert answer["status"] == "failed" and "give that size 0" in json.dumps(answer)


def test_the_check_runs_a_plugins_meaning(server):
    before = (SCAN / "fuse.mlir").read_text()
    request = {"before": before, "after": before.replace("along 1", "along 0")}
    assert server.post("/v1/check", json=request).json()["status"] == "mismatch"


def test_no_request_loads_a_plugin(server, tmp_path):
    plugin, mark = tmp_path / "plugin.py", tmp_path / "loaded"
    plugin.write_text(f"open({str(mark)!r}, 'w')")
    answer = server.post("/v1/test", json={"text": f"// RUN: transformd opt --load={plugin} %s"})
    assert "a RUN line cannot load" in answer.text and not mark.exists()
    answer = server.post("/v1/test", json={"text": "// RUN: transformd opt --load=tutorial.py %s"})
    assert answer.status_code == 200


def test_a_plugin_cannot_go_with_a_server(server, tmp_path):
    done = transformd(tmp_path, "opt", "--load", TUTORIAL, f"--server={server.base_url}")
    assert done.returncode == 1 and "--load cannot go with --server" in done.stderr


OP = "from transformd.plugin import *\nclass X(Op, name={!r}):\n    syntax = {!r}\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "bad.py: there is no such file"),
        ("def f(:\n", "bad.py:1: SyntaxError"),
        ("\0", "'bad': SyntaxError: source code string cannot contain null bytes"),
        ("\nimport nothing_here\n", "bad.py:2: ModuleNotFoundError"),
        (OP.format("math.exp", "attributes"), "bad.py:2: the op 'math.exp' is already declared"),
        (OP.format("transform.loop.peel", "attributes"), "'transform.loop.peel' is already"),
        (OP.format("my.x", "inptu attributes"), "the syntax of 'my.x' is wrong at 'inptu'"),
        ("from transformd.plugin import *\nDialect('scf').register()", "the dialect 'scf' is"),
        ("from transformd.plugin import *\nclass P(Pass, name='cse'): ...", "the pass 'cse' is"),
    ],
)
def test_a_broken_plugin_is_a_clear_error(source, message, tmp_path):
    if source:
        (tmp_path / "bad.py").write_text(source)
    done = transformd(tmp_path, "ops", "--load", "bad.py")
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("['big.ops']", "ops.py:2: the op 'math.exp' is already declared"),
        ("rules='big.absent'", "No module named 'big.absent'"),
        ("passes='big'", "the pass 'cse' is already declared"),
    ],
)
def test_a_fault_in_a_part_that_loads_late(parts, message, tmp_path):
    (tmp_path / "big").mkdir()
    (tmp_path / "big/cse.py").write_text("")
    (tmp_path / "big/ops.py").write_text(OP.format("math.exp", "attributes"))
    head = "from transformd.plugin import Dialect"
    (tmp_path / "big/__init__.py").write_text(f"{head}\nDialect('big', {parts}).register()")
    (tmp_path / "big-1.dist-info").mkdir()
    (tmp_path / "big-1.dist-info/entry_points.txt").write_text("[transformd.plugins]\nbig = big")
    done = transformd(tmp_path, "ops", PYTHONPATH=str(tmp_path))
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_a_file_imports_an_earlier_one_and_hides_no_module(tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/first.py").write_text(OP.format("my.x", "attributes"))
    (tmp_path / "plugins/csv.py").write_text(
        "import csv, first\nprint(csv.QUOTE_ALL, first.X.name)"
    )
    done = transformd(tmp_path, "opt", "--load=plugins/first.py", "--load=plugins/csv.py")
    assert done.stdout.startswith("1 my.x"), done.stderr


def test_a_plugins_op_bufferizes_in_place(tmp_path):
    (tmp_path / "negate.py").write_text("""
from transformd.plugin import Pure, constraints, model_for, operand, result_of
from transformd.plugin.bufferization import WritesInits
from transformd.plugin.models import DestinationStyle
from transformd.ir.core import UnknownOp

class Negate(DestinationStyle, name="my.negate", traits=(Pure,)):
    data = operand(constraints.RankedTensor)
    result = result_of(constraints.RankedTensor, like="data")
    def init_positions(self):
        return [0]

@model_for(Negate)
class InPlace(WritesInits):
    def bufferize(self, b):
        buffer = b.buffer(self.op.data)
        b.rewriter.insert(UnknownOp.named("other.negate", [buffer], []))
        b.replace(self.op, [buffer])
""")
    text = """func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = "my.negate"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      return %0 : tensor<4xf32> }"""
    flag = "--one-shot-bufferize=bufferize-function-boundaries"
    done = transformd(tmp_path, "opt", "--load=negate.py", flag, text=text)
    assert '"other.negate"(%arg0)' in done.stdout and "alloc" not in done.stdout, done.stderr


def test_a_plugins_handle_lives_through_a_step_in_mlir_opt(tmp_path, llvm_tool):
    (tmp_path / "payload.mlir").write_text(CALLS)
    body = """
      %call = transform.structured.match ops{["func.call"]} in %root
          : (!op) -> !transform.my.call_op_interface
      %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
      transform.apply_patterns to %f {
        transform.apply_patterns.x86vector.vector_contract_to_fma
      } : !op
      transform.my.change_call_target %call, "second" : !transform.my.call_op_interface
    """
    (tmp_path / "script.mlir").write_text(script(body))
    flags = ["--load", TUTORIAL, "--mlir-opt", llvm_tool("mlir-opt")]
    done = transformd(tmp_path, "run", "payload.mlir", "script.mlir", *flags)
    assert "call @second" in done.stdout, done.stderr


def test_a_schedule_has_a_plugins_ops(tmp_path):
    program = f"""
from transformd.schedule import Schedule
s = Schedule({CALLS!r})
s.my.call_to_op(s.structured.match(s.root, ops=["func.call"]))
print(dir(s.my), s.ir, s.script)
"""
    env = os.environ | {"TRANSFORMD_LOAD": str(TUTORIAL)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert "['call_to_op', 'change_call_target']" in printed and '"my.mm4"' in printed
    assert "to !transform.my.call_op_interface" in printed


@pytest.mark.parametrize(("effects", "clones"), [("FREES", 0), ("FREES | READS", 1)])
def test_a_clone_folds_against_any_op_that_only_frees(tmp_path, effects, clones):
    (tmp_path / "pool.py").write_text(f"""
from transformd.ir.core.traits import FREES, READS
from transformd.ir.define.constraints import AnyMemRef
from transformd.plugin import Op, operand

class Release(Op, name="pool.release", effects={effects}):
    "Gives a buffer back."
    buffer = operand(AnyMemRef)
""")
    payload = """func.func @f(%m: memref<4xf32>) -> memref<4xf32> {
      %copy = bufferization.clone %m : memref<4xf32> to memref<4xf32>
      "pool.release"(%m) : (memref<4xf32>) -> ()
      return %copy : memref<4xf32> }"""
    done = transformd(tmp_path, "opt", "--load", "pool.py", "-canonicalize", text=payload)
    assert done.returncode == 0, done.stderr
    assert (done.stdout.count("clone"), done.stdout.count("pool.release")) == (clones, clones)
