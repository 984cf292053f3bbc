"""Vector accesses to slices: those that drop unit axes, and those that have gaps."""

from itertools import combinations, product

import pytest

from payloads import around, assert_same, shaped
from scripts import match, schedule

SLICES = sorted(
    {
        (sizes, tuple(size for axis, size in enumerate(sizes) if axis not in dropped))
        for units in product((True, False), repeat=4)
        for sizes in [tuple(1 if is_unit else axis + 2 for axis, is_unit in enumerate(units))]
        for count in (1, 2)
        for dropped in combinations([axis for axis in range(4) if units[axis]], count)
    }
)


@pytest.mark.parametrize("is_masked", [False, True])
def test_a_vectorized_insertion_writes_along_the_axes_that_it_keeps(is_masked):
    for sizes, kept in SLICES:
        part, whole = shaped(kept), shaped([size + 2 for size in sizes])
        body = f"""%r = tensor.insert_slice %a0 into %a1[1, 0, 1, 0] {[*sizes]} [1, 1, 1, 1]
          : {part} into {whole}"""
        lanes = f"vector_sizes {[size + 1 for size in kept]}" * is_masked
        steps = f"{match('%op', 'tensor.insert_slice')} transform.structured.vectorize %op {lanes}"
        assert_same(around([part, whole], body, whole), schedule(f"{steps} : !op"))


def test_a_gather_skips_the_gaps_of_the_buffer_behind_its_tensor():
    rows, table, out = "memref<4x4xf32, strided<[8, 1]>>", "tensor<4x4xf32>", "tensor<4xf32>"
    body = f"""%t = bufferization.to_tensor %a0 restrict : {rows} to {table}
      %r = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]}}
          outs(%a1 : {out}) {{
        ^bb0(%old: f32): %i = linalg.index 0 : index
          %x = tensor.extract %t[%i, %i] : {table}  linalg.yield %x : f32
      }} -> {out}"""
    steps = match("%op", "linalg.generic")
    steps += "transform.structured.vectorize %op {vectorize_nd_extract} : !op"
    assert (
        "tensor.collapse_shape" in assert_same(around([rows, out], body, out), schedule(steps)).ir
    )
