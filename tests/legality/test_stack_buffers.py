"""A stack buffer lives as long as it is used, and a loop does not pile such buffers up."""

import pytest

from payloads import around, assert_same
from scripts import answer, match, schedule, step
from transformd.interpreter import api

M = "memref<4xf32>"
CONSTANTS = "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index"
FILLED = f"%m = memref.alloca() : {M}  linalg.fill ins(%a0 : f32) outs(%m : {M})"
USED = f"{FILLED}  memref.copy %m, %a1 : {M} to {M}"
ARGUMENTS = ["f32", M, "index", "i1"]
LOOPS = {
    "for": "scf.for %i = %c0 to %a2 step %c1 { BODY }",
    "forall": "scf.forall (%i) in (%a2) { BODY }",
    "branch": "scf.for %i = %c0 to %a2 step %c1 { scf.if %a3 { BODY } }",
    "while": "scf.while : () -> () { BODY scf.condition(%a3) } do { scf.yield }",
    "blocks": "cf.br ^again  ^again: BODY cf.cond_br %a3, ^again, ^done  ^done:",
}


def outlining(name):
    return match("%op", name) + step('loop.outline {} {func_name = "g"}', 2)


def function(body, result=None):
    return around(ARGUMENTS, f"{CONSTANTS}\n{body}", result)


def after(payload, name):
    report = api.run(api.Request(payload, passes=[name], entry_point=None))
    assert report.status == "ok", report.diagnostics
    return report


@pytest.mark.parametrize(
    "body",
    [
        f"""%x = scf.execute_region -> {M} {{ {FILLED} scf.yield %m : {M} }}""",
        f"""%box = memref.alloc() : memref<{M}>
        scf.execute_region {{ {FILLED} memref.store %m, %box[] : memref<{M}>  scf.yield }}
        %x = memref.load %box[] : memref<{M}>""",
        f"""%t = scf.execute_region -> tensor<4xf32> {{ {FILLED}
          %own = bufferization.to_tensor %m restrict : {M} to tensor<4xf32>
          scf.yield %own : tensor<4xf32> }}
        %x = bufferization.to_buffer %t read_only : tensor<4xf32> to {M}""",
    ],
    ids=["yielded", "stored", "as a tensor"],
)
def test_a_buffer_that_outlives_the_outlined_op_stays_in_the_caller(body):
    payload = function(f"{body}  %r = memref.load %x[%c1] : {M}", "f32")
    ir = api.run(api.Request(payload, schedule(outlining("scf.execute_region")))).ir
    assert ir.index("func.func @g") < ir.index("func.func @f") < ir.index("memref.alloca")
    if "%box" not in body:  # the executor has no buffers of buffers
        assert api.compare(api.CompareRequest(payload, ir)).check.verdict == "same"


def test_a_buffer_that_cannot_stay_in_the_caller_is_unverified():
    body = """%x = scf.execute_region -> memref<?xf32> {
        %n = arith.addi %a2, %c1 : index  %m = memref.alloca(%n) : memref<?xf32>
        memref.store %a0, %m[%c0] : memref<?xf32>  scf.yield %m : memref<?xf32> }
      %r = memref.load %x[%c0] : memref<?xf32>"""
    payload, steps = function(body, "f32"), outlining("scf.execute_region")
    assert answer(payload, steps) == "unverified"
    assert answer(payload, steps, check="off") == "trusted"


def test_a_scratch_buffer_is_outlined_with_its_loop():
    payload = function(LOOPS["for"].replace("BODY", USED))
    ir = assert_same(payload, schedule(outlining("scf.for")), [[], [], [3], []]).ir
    assert ir.index("memref.alloca") < ir.index("func.func @f")


CALLEE = f"func.func private @g(%a0: f32, %a1: {M}) {{ BODY return }}"
CALL = f"func.call @g(%a0, %a1) : (f32, {M}) -> ()"


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_a_call_that_gives_a_loop_its_stack_back_stays(loop):
    report = after(CALLEE.replace("BODY", USED) + function(loop.replace("BODY", CALL)), "inline")
    assert "call @g" in report.ir
    assert "left-in-place" in [each.code for each in report.hints]


def test_other_calls_are_inlined():
    assert "@g" not in after(CALLEE.replace("BODY", USED) + function(CALL), "inline").ir
    on_heap = CALLEE.replace("BODY", USED.replace("alloca", "alloc"))
    assert "@g" not in after(on_heap + function(LOOPS["for"].replace("BODY", CALL)), "inline").ir


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
@pytest.mark.parametrize("body", [USED, f"scf.for %j = %c0 to %a2 step %c1 {{ {USED} }}"])
def test_a_scope_that_gives_a_loop_its_stack_back_stays(loop, body):
    payload = function(loop.replace("BODY", f"memref.alloca_scope {{ {body} }}"))
    ir = after(payload, "canonicalize").ir
    ahead = ir[: ir.index("memref.alloca()")]
    assert "memref.alloca_scope" in ahead or ("scf.while" in loop and "scf.while" not in ahead)
