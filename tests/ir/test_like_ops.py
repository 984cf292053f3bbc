"""Like ops share their attributes and are verified once, yet each is its own."""

import gc

import pytest

from transformd.interpreter import api
from transformd.ir.core import F32, UNIT, InvalidIR, StringAttr, clone
from transformd.ir.core.uniquer import forget_recent
from transformd.ir.define import verify
from transformd.ir.text import print_ir

SUMS = """func.func @f(%x: i32) {
  %a = arith.addi %x, %x {mark} : i32
  %b = arith.addi %x, %x {mark} : i32
  %c = arith.addi %x, %x {mark} : i32
  %d = arith.addi %x, %x {mark} : i32
  return
}"""


def sums():
    root = api.read(SUMS, "sums")
    return root, [op for op in root.walk() if op.name == "arith.addi"]


def module(value, body=""):
    return f'module attributes {{dlti.dl_spec = #dlti.dl_spec<"x.key" = {value}>}} {{{body}}}\n'


def test_a_layout_that_fits_in_one_place_may_not_fit_in_another():
    report = api.run(api.Request(module(1) + module(2, module(1)), entry_point=None))
    assert report.status == "invalid"
    assert "does not combine with layouts of enclosing ops" in report.diagnostics[0].message


def test_changing_the_attributes_of_one_changes_no_other():
    root, ops = sums()
    copy = clone(ops[2])
    ops[2].attributes["own"] = UNIT
    del copy.attributes["mark"]
    lines = print_ir(root).splitlines()[2:6]
    assert ["{mark}" in line for line in lines] == [True, True, False, True]
    assert "{mark, own}" in lines[2]
    assert "own" not in copy.attributes


@pytest.mark.parametrize("part", ["result", "operand", "attribute"])
def test_an_op_that_was_valid_is_verified_again_after_a_change(part):
    root, ops = sums()
    attributes = ops[2].attributes
    verify(root)
    if part == "attribute":
        attributes["overflowFlags"] = UNIT
    else:
        (ops[2].results if part == "result" else ops[2].operands)[0].type = F32
    with pytest.raises(InvalidIR):
        verify(ops[2], symbol_uses=False)


def test_a_value_that_is_held_stays_the_only_one_of_its_kind():
    held = StringAttr("held")
    StringAttr("dropped")
    forget_recent()
    gc.collect()
    assert StringAttr("held") is held
    assert StringAttr("dropped").value == "dropped"
