"""Schedules in Python."""

import inspect
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts import PAYLOAD
from transformd.interpreter import api
from transformd.schedule import Schedule, ScheduleError, ScheduleHint

ROOT = Path(__file__).parents[2]


@pytest.fixture
def s():
    return Schedule(PAYLOAD)


def find(s, name):
    return s.structured.match(s.root, ops=[name])


def test_mlir_opt_runs_the_example_to_the_same_result(llvm_tool, tmp_path):
    example = runpy.run_path(str(ROOT / "examples/schedule.py"))
    s = example["s"]
    (tmp_path / "script.mlir").write_text(s.script)

    def reference(text, *flags):
        command = [llvm_tool("mlir-opt"), *flags, "--transform-interpreter"]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    library = f"--transform-preload-library=transform-library-paths={tmp_path}/script.mlir"
    assert reference(example["PAYLOAD"], library).strip() == s.ir.strip()
    assert api.run(api.Request(reference(s.with_script()), entry_point=None)).ir == s.ir
    [threads] = [op for op in s.payload.walk() if op.name == "scf.forall"]
    assert all(threads.contains(op) for op in s.payload.walk() if op.dialect == "linalg")


def test_a_step_applies_at_once_and_handles_show_what_they_point_at(s):
    matmul = find(s, "linalg.matmul")
    assert repr(matmul) == "<!transform.any_op: linalg.matmul -> tensor<8x8xf32> from payload:2:8>"
    tile, [rows, columns] = s.structured.tile_using_for(matmul, tile_sizes=[4, 2])
    assert tile[0].parent is columns[0] and columns[0].parent is rows[0]
    assert "tensor<4x2xf32>" in str(tile) and "+    %c4 = arith.constant 4" in s.steps[-1].diff
    assert not matmul.is_valid and "invalidated" in repr(matmul)
    assert s.compare().verdict == "same"


def test_a_failure_has_the_engines_diagnostic_at_the_python_line(s):
    matmul = find(s, "linalg.matmul")
    s.structured.generalize(matmul)
    with pytest.raises(ScheduleError) as caught:
        s.structured.generalize(matmul)
    error = caught.value
    assert error.status == "failed" and "uses a handle invalidated" in error.message
    assert error.diagnostics[0].location.position[:2] == (__file__, caught.tb.tb_lineno)
    assert str(error).endswith(f"help: {error.help}")


def test_a_step_that_fails_halfway_leaves_nothing(s):
    both = s.merge_handles([find(s, "linalg.matmul"), find(s, "func.return")])
    before = s.ir, s.script
    with pytest.raises(ScheduleError, match="wrong op kind"):
        s.structured.generalize(both)
    assert (s.ir, s.script) == before and len(both) == 3


def test_undo(s):
    matmul, before = find(s, "linalg.matmul"), s.ir
    tile, _ = s.structured.tile_using_for(matmul, [4])
    s.undo()
    assert s.ir == before and len(matmul) == 1 and not tile.is_valid
    with pytest.raises(ValueError, match="undone"):
        s.structured.generalize(tile)


def test_a_handle_follows_its_op_through_later_steps(s):
    tile, _ = s.structured.tile_using_for(find(s, "linalg.matmul"), [3])
    functions = find(s, "func.func")
    s.loop.peel(s.get_parent_op(tile, op_name="scf.for"))
    tiles = find(s, "linalg.matmul")
    s.apply_patterns(functions, [s.apply_patterns.canonicalization()])
    assert [str(op.results[0].type) for op in tiles] == ["tensor<3x8xf32>", "tensor<2x8xf32>"]


def test_a_lost_handle_fails_where_it_is_used():
    s = Schedule("""func.func @f(%x: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %0 = arith.addi %x, %zero : i32
      return %0 : i32 }""")
    lost = find(s, "arith.addi")
    s.apply_patterns(find(s, "func.func"))
    assert "silence" not in s.script and "lost" in repr(lost)
    with pytest.raises(ScheduleError, match="failed to find replacement op"):
        s.annotate(lost, "seen")


def test_params_passes_and_text(s):
    size = s.param.constant(4)
    assert repr(size) == "<!transform.param<i64>: 4 : i64>"
    tile, _ = s.structured.tile_using_for(find(s, "linalg.matmul"), [size])
    s.apply_text(
        """transform.foreach %tile : !transform.any_op {
           ^bb0(%op: !transform.any_op):
             transform.annotate %op "seen" : !transform.any_op
           }""",
        tile=tile,
    )
    s.apply_registered_pass(s.root, "canonicalize", options={"top-down": False})
    assert "{seen}" in s.ir and api.run(api.Request(PAYLOAD, s.script)).ir == s.ir
    with pytest.raises(ScheduleError, match="cannot apply transform to itself"):
        s.with_script()


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda s: s.structured.tile_usingfor, AttributeError, "did you mean"),
        (lambda s: s.structured.match(s.root, op=[]), TypeError, "unexpected keyword"),
        (lambda s: s.structured.match(s.root, ops="a.b"), TypeError, "expected string array"),
        (lambda s: s.structured.match(s.root, interface="X"), TypeError, "'LinalgOp' or"),
        (lambda s: s.structured.match(s.root[0]), TypeError, "expected a Handle"),
        (lambda s: s.structured.match(Schedule("").root), ValueError, "another schedule"),
        (lambda s: s.structured.tile_using_for(s.root, [1.5]), TypeError, "got 1.5"),
        (lambda s: s.loop.unroll(s.root, 0), TypeError, "positive"),
        (lambda s: s.apply_patterns.x86vector.vector_contract_to_fma(), TypeError, "not supp"),
        (lambda s: s.foreach(s.root), TypeError, "control flow"),
        (lambda s: s.apply_patterns(s.root, ["nonsense"]), TypeError, "set of patterns"),
        (lambda s: s.apply_text("transform.yeild"), ScheduleError, "script:1:1: error"),
        (lambda s: Schedule("func.func"), ScheduleError, "payload:1"),
    ],
)
def test_a_mistake_is_named_and_records_nothing(s, mistake, error, message):
    before = s.script
    with pytest.raises(error, match=message):
        mistake(s)
    assert s.script == before


def test_a_hint_is_a_warning(s):
    with pytest.warns(ScheduleHint, match="linalg.matmul"):
        find(s, "linalg.matmull")


def test_a_notebook_shows_each_diff_as_text(s, monkeypatch):
    shown = []
    shell = SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=shown.append))
    s.structured.generalize(find(s, "linalg.matmul"))
    [html] = [step._repr_html_() for step in shown]
    assert "linalg.generic" in html and "tensor&lt;8x8xf32&gt;" in html


def test_completion_at_run_time(s):
    assert "structured" in dir(s) and "tile_using_for" in dir(s.structured)
    assert list(inspect.signature(s.loop.unroll).parameters) == ["target", "factor", "trusted"]
    assert "Consumes target" in s.loop.unroll.__doc__


def test_the_stub_is_current():
    command = [sys.executable, "-m", "transformd.schedule.stubs"]
    fresh = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    stored = ROOT / "interpreter/transformd/schedule/functions.pyi"
    assert fresh == stored.read_text(), "run `make refresh`"


DYNAMIC = """
func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
"""


def test_the_legality_rules_hold():
    s = Schedule(DYNAMIC)
    exp = find(s, "linalg.exp")
    with pytest.raises(ScheduleError) as caught:
        s.structured.vectorize(exp, [4])
    assert caught.value.status == "unverified" and "vector." not in s.ir
    s.structured.vectorize(exp, [4], trusted=True)
    assert "transformd.trusted" in s.script and [f.outcome for f in s.legality] == ["trusted"]
