"""Rewrites that hang on a size or a position which the types do not show."""

import pytest

from payloads import affine_map, around, assert_same
from scripts import patterns, schedule

T = "tensor<?xf32>"
NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in range(5))


def after(payload, name, shapes=None):
    return assert_same(payload, shapes=shapes, passes=[name], entry_point=None).ir


@pytest.mark.parametrize("condition", [0, 1])
def test_a_select_of_whole_tensors_keeps_the_size_of_the_chosen_one(condition):
    payload = around(["i1", T, T], f"%r = arith.select %a0, %a1, %a2 : {T}", T)
    assert "linalg" not in after(payload, "convert-elementwise-to-linalg", [[condition], [2], [4]])


def test_a_select_of_tensors_of_one_size_is_converted():
    body = f"%x = arith.negf %a1 : {T}  %r = arith.select %a0, %a1, %x : {T}"
    ir = after(around(["i1", T], body, T), "convert-elementwise-to-linalg")
    assert ir.count("linalg.generic") == 2


@pytest.mark.parametrize(
    ("position", "is_narrowed"),
    [
        ("arith.addi %a1, %c0", False),
        ("arith.remui %a1, %c4", True),
        ("arith.addi %c4, %c0", False),
    ],
)
def test_a_load_is_narrowed_only_to_a_position_in_its_vector(position, is_narrowed):
    body = f"""{NUMBERS} %at = {position} : index
      %v = vector.load %a0[%c0] : memref<4xf32>, vector<4xf32>
      %ok = arith.cmpi ult, %a1, %c4 : index
      %r = scf.if %ok -> f32 {{
        %x = vector.extract %v[%at] : f32 from vector<4xf32>  scf.yield %x : f32
      }} else {{ scf.yield %a2 : f32 }}"""
    payload = around(["memref<4xf32>", "index", "f32"], body, "f32")
    ir = assert_same(payload, schedule(patterns("vector.sink_mem_ops")), [[], [1000], []]).ir
    assert ("memref.load" in ir) == is_narrowed


@pytest.mark.parametrize(("row", "is_folded"), [(2, False), (3, True), (4, True)])
@pytest.mark.parametrize(
    "access", ["%r = vector.load %m[AT]", "%r = arith.negf %a1 : V  vector.store %r, %m[AT]"]
)
def test_the_rows_of_a_vector_stay_within_an_axis_of_the_source(access, row, is_folded):
    source, vector = "memref<2x3x4xf32>", "vector<2x4xf32>"
    access = access.replace("AT", f"%c{row}, %c0").replace("V", vector)
    body = f"""{NUMBERS}
      %m = memref.collapse_shape %a0 [[0, 1], [2]] : {source} into memref<6x4xf32>
      {access} : memref<6x4xf32>, {vector}"""
    ir = after(around([source, vector], body, vector), "fold-memref-alias-ops")
    assert ("collapse_shape" not in ir) == is_folded


def test_a_vector_runs_on_into_the_next_row_only_in_a_contiguous_buffer():
    source, view = "memref<2x3x4xf32, strided<[20, 4, 1]>>", "memref<2x12xf32, strided<[20, 1]>>"
    body = f"""{NUMBERS} %m = memref.collapse_shape %a0 [[0], [1, 2]] : {source} into {view}
      %r = vector.load %m[%c1, %c2] : {view}, vector<4xf32>"""
    ir = after(around([source], body, "vector<4xf32>"), "fold-memref-alias-ops")
    assert "collapse_shape" in ir


def test_a_contraction_to_a_scalar_keeps_every_loop_in_both_factors():
    body = """%x = vector.broadcast %a1 : vector<3xi32> to vector<1x3xi32>
      %m = arith.muli %x, %a0 : vector<1x3xi32>
      %r = vector.multi_reduction <add>, %m, %a2 [0, 1] : vector<1x3xi32> to i32"""
    payload = around(["vector<1x3xi32>", "vector<3xi32>", "i32"], body, "i32")
    ir = assert_same(payload, schedule(patterns("vector.reduction_to_contract"))).ir
    assert "vector.contract" in ir


@pytest.mark.parametrize(("terms", "is_lowered"), [(1, True), (3, False)])
def test_a_sum_along_one_factor_is_unrolled_before_the_last_parallel_loop(terms, is_lowered):
    types = ["vector<2x4xi32>", f"vector<2x4x{terms}xi32>", "vector<2xi32>"]
    maps = ", ".join(affine_map(3, axes) for axes in ([0, 1], [0, 1, 2], [0]))
    body = f"""%r = vector.contract {{indexing_maps = [{maps}],
      iterator_types = ["parallel", "reduction", "reduction"]}}
      %a0, %a1, %a2 : {types[0]}, {types[1]} into {types[2]}"""
    script = schedule(patterns("vector.lower_contraction"))
    ir = assert_same(around(types, body, types[2]), script).ir
    assert ("vector.contract" not in ir) == is_lowered


@pytest.mark.parametrize(
    ("loop", "size", "is_affine"),
    [
        ("scf.for %i = %c0 to %c4 step %c1", "%i", False),
        ("affine.for %i = 0 to 4", "%least", False),
        ("affine.for %i = 0 to 4", "%i", True),
        ("scf.for %i = %c0 to %c4 step %c1", "%a2", True),
    ],
)
def test_a_size_that_is_not_affine_bounds_an_scf_loop(loop, size, is_affine):
    view = "memref<?xf32, strided<[1]>>"
    body = f"""{NUMBERS} {loop} {{
      %least = affine.min affine_map<(i) -> (2, 4 - i)>(%i)
      %part = memref.subview %a0[0] [{size}] [1] : memref<4xf32> to {view}
      linalg.fill ins(%a1 : f32) outs(%part : {view}) }}"""
    payload = around(["memref<4xf32>", "f32", "index"], body)
    ir = after(payload, "convert-linalg-to-affine-loops", [[], [], [3]])
    assert "linalg" not in ir
    assert ("affine.store" in ir) == is_affine
