"""Pads the iteration domain of a structured op, and its operands to suit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

from transformd.interpreter.analysis.bounds import constant_upper_bound, provably_le
from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size
from transformd.interpreter.build.indices import affine_apply, affine_max
from transformd.interpreter.build.shapes import dim, shaped_type
from transformd.interpreter.legality.added_iterations import AddsNothing
from transformd.interpreter.legality.extents import fits, positive
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.padding.fillers import constant, filler_for, pad_high
from transformd.interpreter.transforms.padding.padded_op import (
    Padded,
    compute_on,
    ramp_of,
    require_paddable,
)
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import DYNAMIC, AffineMap, Attribute, RankedTensorType, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


def pad_domain(
    rewriter: Rewriter,
    op: linalg.Structured,
    sizes: Sequence[OpFoldResult],
    given: Sequence[Attribute],
    *,
    to_multiples: bool,
) -> Padded:
    """Each loop grows to its size, or a multiple; 0 leaves it. The caller replaces `op`."""
    rank = len(op.iterators)
    sizes = [*map(as_mixed, sizes), *[0] * rank][:rank]
    growing = [
        loop
        for loop, extent in enumerate(op.static_loop_ranges)
        if _may_grow(loop, extent, sizes[loop], to_multiples)
    ]
    require_paddable(op, growing)
    fillers = [
        filler_for(op, number, given) if isinstance(value.type, RankedTensorType) else None
        for number, value in enumerate(op.operands)
    ]
    for loop in () if to_multiples else growing:
        number, axis = op.loop_sources[loop]
        claim, size = f"loop {loop} is no longer than its padding size", sizes[loop]
        extent = Size(op.operands[number], axis)
        require(
            rewriter,
            fits(op, extent, partial(BoundsReader.form, quantity=size), f"loop {loop}", claim),
        )
    for loop in growing if to_multiples else ():
        if isinstance(multiple := sizes[loop], Value):
            require(rewriter, positive(op, multiple, f"the multiple for loop {loop}"))
    require(rewriter, AddsNothing(op, growing, fillers))
    domain = _Domain(rewriter, StructuredTiling(op).domain(rewriter), sizes, to_multiples)
    operands = [
        domain.pad(value, map, filler) if filler else value
        for value, map, filler in zip(op.operands, op.maps, fillers, strict=True)
    ]
    return compute_on(rewriter, op, operands)


def _may_grow(loop: int, extent: int, size: OpFoldResult, to_multiples: bool) -> bool:
    if isinstance(size, Value):
        return True
    if size < 0:
        raise CannotApply(f"the padding size of loop {loop} is {size}, and cannot be negative")
    if size == 0 or (to_multiples and size == 1):
        return False
    if not to_multiples and size < extent:
        raise CannotApply(
            f"loop {loop} is {extent} long, which is more than its padding size, {size}: "
            "add `pad_to_multiple_of`, or tile it first"
        )
    return extent == DYNAMIC or extent % size != 0 or (not to_multiples and extent != size)


class _Domain:
    def __init__(
        self,
        rewriter: Rewriter,
        extents: Sequence[OpFoldResult],
        sizes: Sequence[OpFoldResult],
        to_multiples: bool,
    ) -> None:
        self.rewriter, self.extents, self.sizes = rewriter, extents, sizes
        self.to_multiples = to_multiples

    def pad(self, value: Value, map: AffineMap, filler: Attribute) -> Value:
        sizes = [self._size(value, map, axis) for axis in range(len(map.results))]
        return pad_high(
            self.rewriter, value, sizes, constant(self.rewriter, filler, shaped_type(value).element)
        )

    def _size(self, value: Value, map: AffineMap, axis: int) -> OpFoldResult:
        ramp = ramp_of(map.results[axis], map.num_dims)
        if ramp is None or not ramp.factors:
            return dim(self.rewriter, value, axis)
        lasts = [self._last(loop, factor) for loop, factor in ramp.factors.items()]
        total = reduce(add, [Dim(n) for n in range(len(lasts))]) + (ramp.start + 1)
        reach = affine_apply(self.rewriter, total, lasts)
        if map.positions[axis] is not None or provably_le(Size(value, axis), reach):
            return reach
        # The last window may stop short of the end of its image.
        return affine_max(
            self.rewriter, AffineMap.identity(2), [reach, dim(self.rewriter, value, axis)]
        )

    def _last(self, loop: int, factor: int) -> OpFoldResult:
        """`factor` times the last index of the padded loop."""
        extent, size = self.extents[loop], self.sizes[loop]
        is_one_tile = isinstance(extent, Value) and constant_upper_bound(extent) == size
        # A multiple of 1 adds no iteration, even to a loop that is empty.
        if self.to_multiples and size != 0 and (size == 1 or not is_one_tile):
            rounded = Dim(0).ceildiv(Symbol(0)) * Symbol(0)
            end = affine_apply(self.rewriter, rounded * factor, [extent, size])
        else:
            end = affine_apply(self.rewriter, Dim(0) * factor, [size or extent])
        return affine_apply(self.rewriter, Dim(0) - factor, [end])
