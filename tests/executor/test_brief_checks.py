"""The test of a crossing tries fewer values where only indices and control flow changed."""

import pytest

from transformd.interpreter.executor.check import compare
from transformd.interpreter.executor.runner import Runner
from transformd.ir.text import parse

LOOP = """func.func @f(%m: memref<64xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %low = arith.constant -1.0e30 : f32
  %r = scf.for %i = %c0 to %end step %c1 iter_args(%s = %low) -> f32 {
    %x = memref.load %m[%i] : memref<64xf32>
    %t = arith.maximumf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}"""


def verdict(after, before=LOOP, is_brief=True):
    return compare(parse(before), parse(after), is_brief=is_brief).check.verdict


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("constant 64", "constant 63"),
        ("%i = %c0", "%i = %c1"),
        ("%s = %low", "%s = %zero"),
        ("maximumf", "maxnumf"),
    ],
)
def test_it_sees_what_few_values_show(right, wrong):
    assert verdict(LOOP.replace(right, wrong)) == "different"


def test_it_runs_less_where_the_arithmetic_is_the_same(monkeypatch):
    runs, real = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda *a, **k: runs.append(None) or real(*a, **k))
    shifted = LOOP.replace(
        "%x = memref.load %m[%i]", "%j = arith.addi %i, %c0 : index\n%x = memref.load %m[%j]"
    )
    assert verdict(shifted) == "same"
    brief = len(runs)
    assert verdict(shifted, is_brief=False) == "same"
    assert brief < len(runs) - brief


def test_a_branch_that_only_a_nan_takes_is_still_run():
    def branching(place):
        return f"""func.func @f(%m: memref<64xf32>, %o: memref<64x2xi32>, %k: i32) {{
          affine.for %i = 0 to 64 {{
            %x = affine.load %m[%i] : memref<64xf32>
            %nan = arith.cmpf uno, %x, %x : f32
            scf.if %nan {{ affine.store %k, %o[%i, {place}] : memref<64x2xi32> }}
          }}
          return }}"""

    assert verdict(branching(1), branching(0)) == "different"
