"""An idle thread's slice of an image lies outside it, so no step may have it copied."""

import pytest

from payloads import assert_same, function
from scripts import answer, match, schedule

STRIDED = "conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}"
CONVOLUTION = function(STRIDED, [(1, "?", 6, 2), (1, 1, 2, 2), (1, "?", 3, 2)])
COLUMNS = """%column, %columns = transform.structured.tile_using_for %tile tile_sizes [0, 0, 1]
  : (!op) -> (!op, !op)\n"""
COPYING = {
    "promote_tensor": """%image = transform.get_operand %tile[0] : (!op) -> !transform.any_value
      %copy = transform.structured.promote_tensor %image : !transform.any_value""",
    "outline": f"""{COLUMNS}
      %g, %call = transform.loop.outline %columns {{func_name = "g"}} : (!op) -> (!op, !op)""",
    "reshapes": f"""{COLUMNS} %generic = transform.structured.generalize %column : (!op) -> !op
      transform.apply_patterns to %loop {{
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes }} : !op""",
}


@pytest.mark.parametrize("step", COPYING)
@pytest.mark.parametrize(("rows", "is_right"), [(8, True), (5, False)])
def test_a_copy_of_a_window_needs_every_thread_to_be_busy(step, rows, is_right):
    steps = f"""{match("%op", "linalg.conv_2d_nhwc_hwcf")}
      %tile, %loop = transform.structured.tile_using_forall %op num_threads [0, 4]
        : (!op) -> (!op, !op)
      {COPYING[step]}"""
    shapes = [[1, 2 * rows, 6, 2], [], [1, rows, 3, 2]]
    assert (answer(CONVOLUTION, steps, shapes={"f": shapes}) == "proved") == is_right
    if is_right:
        assert_same(CONVOLUTION, schedule(steps), shapes)
