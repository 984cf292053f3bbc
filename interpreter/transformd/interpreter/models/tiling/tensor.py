"""Tiles `tensor.pad`: a tile pads its share of the source, or is all padding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.build.indices import (
    affine_apply,
    affine_max,
    affine_min,
    as_value,
    index_constant,
)
from transformd.interpreter.build.shapes import dim, empty_tensor, result_sizes, slice_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Steps, Tile, Tiling
from transformd.ir.core import AffineMap, Block, IRMapping, RankedTensorType, Region, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult, split_mixed
from transformd.ir.define.interface import model_for
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, scf, tensor
from transformd.ir.rewrite import Point, Rewriter

_PAIR = AffineMap.identity(2)


class _Share(NamedTuple):
    """Along one axis, what a tile takes from the source, and how it pads that."""

    offset: OpFoldResult
    size: OpFoldResult
    low: OpFoldResult
    high: OpFoldResult


@model_for(tensor.Pad)
class PadTiling(Tiling[tensor.Pad]):
    def extents(self) -> Sequence[int]:
        return self.op.result.type.shape

    def check(self, steps: Steps) -> None:
        if self.op.padding_value is None:
            raise CannotApply("its padding value is computed in its body: hoist that out first")
        if self.op.result.type.encoding is not None:
            raise CannotApply("its type has an encoding, which a padded tile would lose")

    def check_result(self, number: int, wanted: Box) -> None:
        self.check(())

    def allows_empty_tile(self, loop: int) -> bool:
        return True

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        sizes = result_sizes(rewriter, self.op.result)
        assert sizes is not None
        return sizes

    def destinations(self, rewriter: Rewriter) -> list[Value]:
        return [empty_tensor(rewriter, self.domain(rewriter), self.op.result.type.element)]

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        return pad_tile(rewriter, self.op, box)


def pad_tile(rewriter: Rewriter, op: tensor.Pad, box: Box, *, guard: bool = True) -> Tile:
    """One box of a pad's result. Without `guard`, the box must hold some of the source."""
    cutter = _Cutter(rewriter, op)
    shares = [cutter.share(axis, *span) for axis, span in enumerate(zip(*box, strict=True))]
    type = RankedTensorType(split_mixed(box.sizes)[0], op.result.type.element)
    if cutter.is_empty is True:
        return _all_padding(rewriter, op, box, type)
    if cutter.is_empty is False or not guard:
        return _padded_share(rewriter, op, shares, type)
    choice = rewriter.create(
        scf.If,
        condition=cutter.is_empty,
        outputs=[type],
        then_region=Region([Block()]),
        else_region=Region([Block()]),
    )
    with rewriter.at(Point.end(choice.then_region.entry)):
        rewriter.create(scf.Yield, values=_all_padding(rewriter, op, box, type).values)
        rewriter.point = Point.end(choice.else_region.entry)
        made = _padded_share(rewriter, op, shares, type)
        rewriter.create(scf.Yield, values=made.values)
    return made._replace(values=choice.results)


class _Cutter:
    """`is_empty` tells whether any share so far takes nothing from the source."""

    def __init__(self, rewriter: Rewriter, op: tensor.Pad) -> None:
        self.rewriter, self.op = rewriter, op
        self.is_empty: Value | bool = False

    def share(self, axis: int, offset: OpFoldResult, length: OpFoldResult) -> _Share:
        rewriter, low, high = self.rewriter, self.op.low[axis], self.op.high[axis]
        has_low, has_high = constant_int(low) != 0, constant_int(high) != 0
        extent = dim(rewriter, self.op.source, axis)
        if not has_low and not has_high:
            return _Share(offset, length, low, high)
        before: OpFoldResult = 0
        if has_low:
            before = affine_max(rewriter, _PAIR, [0, self._minus(low, offset)])
            offset = affine_max(rewriter, _PAIR, [self._minus(offset, low), 0])
        start = affine_min(rewriter, _PAIR, [offset, extent])
        size = affine_min(
            rewriter, _PAIR, [self._minus(extent, start), self._minus(length, before)]
        )
        if has_low:
            size = affine_max(rewriter, _PAIR, [size, 0])
        self._note_size(size)
        after = self._minus(self._minus(length, size), before) if has_high else 0
        return _Share(start, size, before, after)

    def _minus(self, lhs: OpFoldResult, rhs: OpFoldResult) -> OpFoldResult:
        return affine_apply(self.rewriter, Dim(0) - Dim(1), [lhs, rhs])

    def _note_size(self, size: OpFoldResult) -> None:
        rewriter = self.rewriter
        if constant_int(size) == 0 or self.is_empty is True:
            self.is_empty = True
            return
        lhs, zero = as_value(rewriter, size), index_constant(rewriter, 0)
        test = rewriter.create(arith.CmpI, predicate="eq", lhs=lhs, rhs=zero).result
        self.is_empty = (
            rewriter.create(arith.OrI, lhs=test, rhs=self.is_empty).result
            if self.is_empty
            else test
        )


def _all_padding(rewriter: Rewriter, op: tensor.Pad, box: Box, type: RankedTensorType) -> Tile:
    body, sizes = IRMapping().clone_region(op.body), split_mixed(box.sizes)[1]
    made = rewriter.create(tensor.Generate, dynamic_sizes=sizes, body=body, result=type)
    return Tile(made, made.results, ())


def _padded_share(
    rewriter: Rewriter, op: tensor.Pad, shares: Sequence[_Share], type: RankedTensorType
) -> Tile:
    offsets, sizes, low, high = ([share[part] for share in shares] for part in range(4))
    source = slice_of(rewriter, op.source, offsets, sizes)
    assert isinstance(source.type, RankedTensorType)
    padded = tensor.Pad.build(
        rewriter.location,
        op.discardable,
        source=source,
        low=low,
        high=high,
        nofold=op.nofold,
        body=IRMapping().clone_region(op.body),
        result=tensor.Pad.padded_type(source.type, low, high),
    )
    value: Value = rewriter.insert(padded).result
    if value.type is not type:
        value = rewriter.create(tensor.Cast, source=value, result=type).result
    return Tile(padded, [value], [source])
