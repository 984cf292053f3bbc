import pytest

from transformd.interpreter.analysis.bounds import (
    constant_difference,
    constant_lower_bound,
    constant_upper_bound,
    provably_equal,
    provably_le,
)
from transformd.interpreter.analysis.value_bounds import Size
from transformd.ir.text import parse

TILED = """
!rows = tensor<?x10xf32>
func.func @f(%t: !rows, %n: index, %flag: i1, %zero: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %rows = tensor.dim %t, %c0 : !rows
  %loop:2 = scf.for %i = %c0 to %rows step %c4 iter_args(%kept = %t, %grown = %t)
      -> (!rows, !rows) {
    %size = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%rows]
    %end = arith.addi %i, %size : index
    %rest = arith.subi %c4, %size : index
    %tile = tensor.extract_slice %kept[%i, 0] [%size, 10] [1, 1] : !rows to !rows
    %padded = tensor.pad %tile low[0, 0] high[%rest, 0] {
    ^bb0(%a: index, %b: index):
      tensor.yield %zero : f32
    } : !rows to !rows
    %next = tensor.insert_slice %tile into %kept[%i, 0] [%size, 10] [1, 1] : !rows into !rows
    %wrapped = affine.apply affine_map<(d0) -> (d0 mod 7)>(%n)
    %rounded = affine.apply affine_map<(d0) -> ((d0 ceildiv 8) * 8)>(%n)
    %either = arith.select %flag, %c10, %size : index
    %digits:2 = affine.delinearize_index %n into (6) : index, index
    scf.forall (%k) in (5) {
      %scaled = arith.muli %k, %c10 : index
      "test.probe"(%scaled, %size, %end, %rows, %n) : (index, index, index, index, index) -> ()
      "test.probe"(%wrapped, %rounded, %either, %digits#1) : (index, index, index, index) -> ()
      "test.probe"(%tile, %padded, %kept, %grown) : (!rows, !rows, !rows, !rows) -> ()
    }
    scf.yield %next, %padded : !rows, !rows
  }
  return
}
"""
NAMES = "scaled size end rows n wrapped rounded either digit tile padded kept grown"


@pytest.fixture(scope="module")
def probed():
    """Each probed index by name, and the first size of each probed tensor."""
    values = [each for op in parse(TILED).walk() if op.name == "test.probe" for each in op.operands]
    quantities = [Size(each, 0) if hasattr(each.type, "shape") else each for each in values]
    return dict(zip(NAMES.split(), quantities, strict=True))


@pytest.mark.parametrize(
    ("name", "lower", "upper"),
    [
        ("scaled", 0, 40),
        ("size", 1, 4),
        ("tile", 1, 4),
        ("padded", 4, 4),
        ("rows", 0, None),
        ("wrapped", 0, 6),
        ("either", 1, 10),
        ("digit", 0, 5),
        ("n", None, None),
    ],
)
def test_constant_bounds(probed, name, lower, upper):
    quantity = probed[name]
    assert (constant_lower_bound(quantity), constant_upper_bound(quantity)) == (lower, upper)


@pytest.mark.parametrize(("less", "more"), [("end", "rows"), ("n", "rounded"), ("tile", "padded")])
def test_orders_hold_one_way_only(probed, less, more):
    assert provably_le(probed[less], probed[more])
    assert not provably_le(probed[more], probed[less])


def test_a_carried_size_is_known_only_if_each_iteration_keeps_it(probed):
    assert provably_equal(probed["kept"], probed["rows"])
    assert not provably_equal(probed["grown"], probed["rows"])


def test_constant_difference(probed):
    assert constant_difference(probed["padded"], 1) == 3
    assert constant_difference(probed["rounded"], probed["n"]) is None
