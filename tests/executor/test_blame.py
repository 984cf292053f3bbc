"""The check within a run: when it happens, and whom it blames."""

import subprocess
import sys

import pytest

import scripts
from transformd.interpreter import api

ORDERED = """
func.func @average(%x: tensor<3x5xf32>, %acc: tensor<f32>) -> tensor<f32> {
  %half = arith.constant 0.5 : f32
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
                       iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<3x5xf32>) outs(%acc : tensor<f32>) {
  ^bb0(%v: f32, %a: f32):
    %d = arith.mulf %a, %half : f32
    %s = arith.addf %d, %v : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
"""
FIND = scripts.match("%op", "linalg.generic")
SWAP = "%x = transform.structured.interchange %op iterator_interchange = [1, 0] : (!op) -> !op\n"


def marks(*numbers):
    """Steps that change the payload, and not its numbers."""
    return "".join(f'transform.annotate %root "test.mark{n}" : !op\n' for n in numbers)


def run(body, payload=ORDERED, **fields):
    script = scripts.ALIASES + scripts.main(body)
    return script, api.run(api.Request(payload, script, **fields))


@pytest.mark.parametrize(("earlier", "later"), [(0, 0), (2, 1), (37, 50)])
def test_a_difference_is_laid_at_its_step(earlier, later):
    script, report = run(marks(*range(earlier)) + FIND + SWAP + marks(*range(100, 100 + later)))
    assert (report.status, report.ir, report.check.kind) == ("mismatch", None, "values")
    step, (error,) = report.check.first_bad_step, report.diagnostics
    assert step.name == "transform.structured.interchange"
    assert "interchange" in script.split("\n")[step.location.position.line - 1]
    assert error.location.position == step.location.position
    assert "right only if" in error.help


def test_off_hands_back_what_was_asked_for():
    _, report = run(FIND + SWAP, check="off")
    assert (report.status, report.check.verdict, report.hints) == ("ok", "not_checked", [])


def test_a_default_run_never_loads_numpy():
    tile = "%t:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)"
    script = scripts.ALIASES + scripts.main(scripts.match("%op", "linalg.matmul") + tile)
    program = f"""import sys
from transformd.interpreter import api
print(api.run(api.Request({scripts.PAYLOAD!r}, {script!r})).status, "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "ok False\n"
