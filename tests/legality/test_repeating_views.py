"""Views in which two indices name one element, behind a `?`. Expectations are model-labelled."""

import pytest

from payloads import around, generic_op
from scripts import LINALG_OPS, answer

WHOLE, SLIDING = "memref<16xf32>", "memref<4x4xf32, strided<[1, 1]>>"


def view(sizes, strides, type):
    layout = f"offset: [0], sizes: [{sizes}], strides: [{strides}]"
    return f"memref.reinterpret_cast %a0 to {layout} : {WHOLE} to {type}"


@pytest.mark.parametrize(
    ("made", "type", "expected"),
    [
        (view("%c4, %c4", "2, 1", "{}"), "memref<?x?xf32, strided<[2, 1]>>", "unverified"),
        (view("4, 4", "%c1, 1", "{}"), "memref<4x4xf32, strided<[?, 1]>>", "unverified"),
        (f"memref.cast %w : {SLIDING} to {{}}", "memref<4x4xf32, strided<[?, ?]>>", "unverified"),
        (view("4, 4", "%c4, 1", "{}"), "memref<4x4xf32, strided<[?, 1]>>", "proved"),
        (view("4, 4", "%a1, 1", "{}"), "memref<4x4xf32, strided<[?, 1]>>", "proved"),
    ],
)
def test_a_view_that_repeats_elements_is_not_updated_at_once(made, type, expected):
    body = f"""%c1 = arith.constant 1 : index  %c4 = arith.constant 4 : index
      %w = {view("4, 4", "1, 1", SLIDING)}  %v = {made.replace("{}", type)}
      linalg.{generic_op(2, [[0, 1]])} outs(%v : {type}) {{
      ^bb0(%x: f32): %s = arith.addf %x, %x : f32  linalg.yield %s : f32 }}"""
    steps = LINALG_OPS + "transform.structured.vectorize %op vector_sizes [4, 4] : !op"
    assert answer(around([WHOLE, "index"], body), steps) == expected
