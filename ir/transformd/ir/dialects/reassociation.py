"""Reshapes that split dimensions into groups, or merge the groups back."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from transformd.ir.core import DYNAMIC, ShapedType
from transformd.ir.core.traits import Pure
from transformd.ir.define import attribute, mixed_indices, operand, result_of
from transformd.ir.define.constraints import Shaped
from transformd.ir.define.kinds import Int64List, array_of
from transformd.ir.dialects.layouts import product
from transformd.ir.dialects.shaped import Hinted

Groups = tuple[tuple[int, ...], ...]
"""For each collapsed dimension, the expanded dimensions that it stands for."""


def groups_of(lengths: Iterable[int]) -> Groups:
    """Consecutive groups of the given lengths."""
    groups, start = [], 0
    for length in lengths:
        groups.append(tuple(range(start, start + length)))
        start += length
    return tuple(groups)


def collapsed_shape(shape: Sequence[int], groups: Sequence[Sequence[int]]) -> tuple[int, ...]:
    return tuple([product(shape[axis] for axis in group) for group in groups])


class Regrouping(Hinted, traits=(Pure,)):
    """An expansion or a collapse."""

    src = operand(Shaped)
    reassociation = attribute(array_of(Int64List, "Array of 64-bit integer array attributes"))
    result = result_of(Shaped)

    def verify_group_sizes(self, collapsed: ShapedType, expanded: ShapedType) -> None:
        for axis, group in enumerate(self.reassociation):
            sizes, size = [expanded.shape[member] for member in group], collapsed.shape[axis]
            if DYNAMIC in sizes and size != DYNAMIC:
                raise self.error(
                    f"expected dimension {axis} of collapsed type to be dynamic since one or more "
                    "of the corresponding dimensions in the expanded type is dynamic"
                )
            if DYNAMIC not in sizes and size != math.prod(sizes):
                raise self.error(
                    f"expected dimension {axis} of collapsed type to be static value of "
                    f"{math.prod(sizes)}"
                )


class Collapsing(Regrouping):
    syntax = "src reassociation attributes ':' type(src) 'into' type(result)"


class Expanding(Regrouping):
    output_shape = mixed_indices("static_output_shape")
    syntax = (
        "src reassociation 'output_shape' output_shape attributes ':' type(src) 'into' type(result)"
    )
