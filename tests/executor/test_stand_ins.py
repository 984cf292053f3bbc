"""Unknown ops, external calls and the memory that a function frees."""

import pytest

from transformd.interpreter import api


def compare(before, after, declarations=""):
    def module(body):
        return f"""!m = memref<4xf32>
        {declarations}
        func.func @f(%x: !m, %y: !m) {{
          %c0 = arith.constant 0 : index
          {body}
          return
        }}"""

    report = api.compare(api.CompareRequest(module(before), module(after)))
    assert report.status in ("ok", "mismatch"), report.diagnostics
    return report.check


ADD = "linalg.add ins(%x, %y : !m, !m) outs(%y : !m)\n"
COMMUTED, SUB = ADD.replace("%x, %y", "%y, %x"), ADD.replace("add", "sub")
CALL, EXTERNAL = "func.call @g(%y) : (!m) -> ()\n", "func.func private @g(!m)"


def test_what_an_external_function_is_given_is_an_output():
    assert str(compare(ADD + CALL, COMMUTED + CALL, EXTERNAL)) == "same: what @g gives was made up"
    assert compare(ADD + CALL, SUB + CALL, EXTERNAL).example.output == "operand 0 of run 1 of @g"


@pytest.mark.parametrize("after", [CALL + ADD, ADD, ADD + CALL + CALL])
def test_an_external_call_cannot_move_or_be_lost(after):
    assert compare(ADD + CALL, after, EXTERNAL).verdict == "different"


def test_a_change_inside_an_unknown_op_is_run():
    def wrapped(body):
        return f'"my.scope"() ({{ {body} "my.end"() : () -> () }}) : () -> ()'

    assert compare(wrapped(ADD), wrapped(COMMUTED)).verdict == "same"
    assert compare(wrapped(ADD), wrapped(SUB)).verdict == "different"


def test_a_value_of_an_unknown_type_is_passed_along():
    opaque = '%h = "my.open"() : () -> !my.handle\n"my.send"(%h, %y) : (!my.handle, !m) -> ()\n'
    assert compare(ADD + opaque, COMMUTED + opaque).verdict == "same"


def test_an_unknown_function_of_scalars_may_run_in_any_order():
    body = """%v = affine.load %x[AT] : !m
      %w = "my.gelu"(%v) : (f32) -> f32
      affine.store %w, %y[AT] : !m"""
    forwards, backwards = (
        f"affine.for %i = 0 to 4 {{ {body.replace('AT', at)} }}" for at in ("%i", "3 - %i")
    )
    assert compare(forwards, backwards).verdict == "same"
    assert compare(forwards, backwards.replace("%x[3 - %i]", "%x[%i]")).verdict == "different"


UNKNOWN = '"my.op"(%x, %y) : (!m, !m) -> ()\n'


@pytest.mark.parametrize(
    "after", ["", UNKNOWN * 2, UNKNOWN.replace("%x, %y", "%y, %x"), UNKNOWN.replace("op", "other")]
)
def test_a_change_to_an_unknown_op_is_not_judged(after):
    found = compare(UNKNOWN, after)
    assert (found.verdict, "'my.o" in found.reason) == ("not_checked", True)


ALLOC, FREE = "%t = memref.alloc() : !m\n", "memref.dealloc %t : !m\n"
COPIES = "memref.copy %x, %t : !m to !m\nmemref.copy %t, %y : !m to !m\n"


@pytest.mark.parametrize(
    ("after", "kind", "reason"),
    [
        (ALLOC + COPIES, "leak", "neither freed nor returned"),
        (ALLOC + COPIES + FREE + FREE, "undefined_behavior", "frees memory twice"),
        (ALLOC + FREE + COPIES, "undefined_behavior", "uses memory that was freed"),
        (ALLOC.replace("alloc", "alloca") + COPIES + FREE, "undefined_behavior", "on the stack"),
    ],
)
def test_faults_in_freeing(after, kind, reason):
    found = compare(ALLOC + COPIES + FREE, after)
    assert (found.kind, reason in found.reason) == (kind, True)


def test_a_new_buffer_may_wait_for_a_later_pass_to_free_it():
    found = compare("memref.copy %x, %y : !m to !m", ALLOC + COPIES)
    assert (found.verdict, "leaks its buffer" in found.reason) == ("same", True)


def test_a_vector_may_be_printed_an_element_at_a_time():
    whole = "%v = vector.load %x[%c0] : !m, vector<4xf32>\nvector.print %v : vector<4xf32>"
    each = "affine.for %i = 0 to 4 { %v = affine.load %x[%i] : !m\nvector.print %v : f32 }"
    assert compare(whole, each).verdict == "same"
    assert compare(whole, each.replace("[%i]", "[3 - %i]")).verdict == "different"
