"""A handle follows its op's replacement, or the step says that it lost the handle."""

import pytest

from scripts import ALIASES, main, match
from transformd.interpreter import api

PAYLOAD = """
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %product = arith.muli %x, %y : i32
  %sum = arith.addi %KEPT, %zero : i32
  %all = arith.xori %sum, %product : i32
  return %all : i32
}
"""
USE = 'transform.debug.emit_remark_at %sum, "here" : !op\n'


def fold(kept, attributes="", then=USE):
    step = f"transform.apply_patterns to %f {{}} {attributes} : !op\n"
    script = ALIASES + main(match("%sum", "arith.addi") + match("%f", "func.func") + step + then)
    return api.run(api.Request(PAYLOAD.replace("KEPT", kept), script))


@pytest.mark.parametrize(
    ("kept", "why"),
    [
        ("x", "replacement values belong to different ops"),
        ("product", "ran out of suitable replacement values"),
    ],
)
def test_a_step_fails_if_it_loses_a_handle_that_is_used_later(kept, why):
    report = fold(kept)
    [error] = report.diagnostics
    assert report.status == "failed" and "failed to find replacement op" in error.message
    assert [note.message for note in error.notes] == [
        why,
        "replacement is required because this handle must be updated",
        "[0] replaced op",
        "[0] replacement value 0",
    ]
    assert error.notes[2].location.position.line == 5


def test_a_handle_that_is_never_used_again_may_be_lost():
    assert fold("x", then="").status == "ok"


def test_a_silenced_loss_leaves_the_handle_empty():
    report = fold("x", "{transform.silence_tracking_failures}")
    assert (report.status, report.diagnostics) == ("ok", [])
