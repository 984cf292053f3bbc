import random

import pytest

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.shapes import result_sizes
from transformd.interpreter.canonical.regrouping import collapsing_groups
from transformd.interpreter.passes.registered.canonicalize import Canonicalizer
from transformd.ir.core import DYNAMIC
from transformd.ir.define import verify
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.reassociation import collapsed_shape, groups_of
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse

T = "tensor<?x?xf32>"
FILL = "{ ^bb0(%i: index, %j: index): tensor.yield %x : f32 }"


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("tensor.splat %x[%two] : tensor<7x?xf32>", [7, 2]),
        (f"tensor.extract_slice %t[0, 0] [1, %two] [1, 1] : {T} to tensor<?xf32>", [2]),
        (f"tensor.insert_slice %t into %t[0, 0] [%two, %two] [1, 1] : {T} into {T}", [6, 5]),
        (f"tensor.pad %t low[%two, 0] high[1, 4] {FILL} : {T} to {T}", [9, 9]),
        (f"tensor.concat dim(1) %t, %t, %t : ({T}, {T}, {T}) -> {T}", [6, 15]),
        (f"tensor.collapse_shape %t [[0, 1]] : {T} into tensor<?xf32>", [30]),
        (
            "tensor.expand_shape %t [[0, 1], [2]] output_shape [3, %two, 5] "
            f": {T} into tensor<3x?x?xf32>",
            [3, 2, 5],
        ),
        (f"bufferization.alloc_tensor() copy(%t) : {T}", [6, 5]),
    ],
)
def test_result_sizes_follow_from_the_operands(op, expected):
    module = parse(f"""
        func.func @f(%known: tensor<6x5xf32>, %x: f32) {{
          %two = arith.constant 2 : index
          %t = tensor.cast %known : tensor<6x5xf32> to {T}
          %result = {op}
          "keep"() : () -> ()
          return
        }}""")
    keep = next(each for each in module.walk() if each.name == "keep")
    rewriter = Rewriter()
    rewriter.set_before(keep)
    sizes = result_sizes(rewriter, keep.previous.results[0])
    rewriter.set_operands(keep, [as_value(rewriter, size) for size in sizes])
    Canonicalizer().rewrite(rewriter, module)
    verify(module)
    assert [constant_int(size) for size in keep.operands] == expected


def test_collapsing_groups_give_the_target_and_are_always_found_for_static_shapes():
    generator = random.Random(0)
    for _ in range(500):
        lengths = [generator.randint(1, 3) for _ in range(generator.randint(1, 3))]
        source = generator.choices([1, 2, 3, DYNAMIC], k=sum(lengths))
        target = collapsed_shape(source, groups_of(lengths))
        groups = collapsing_groups(source, target)
        if groups is None:
            assert DYNAMIC in source
        else:
            assert collapsed_shape(source, groups) == target


def test_a_size_that_could_join_either_dynamic_neighbour_has_no_group():
    assert collapsing_groups([DYNAMIC, 3, DYNAMIC], [DYNAMIC, DYNAMIC]) is None
