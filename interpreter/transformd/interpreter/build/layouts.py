"""Builds the reshapes, pads and transposes that changes of layout are made of."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeVar

from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import shaped_type, sizes_of
from transformd.ir.core import DYNAMIC, INDEX, Block, MemRefType, Region, ShapedType, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, linalg, memref, tensor
from transformd.ir.dialects.reassociation import Groups, collapsed_shape
from transformd.ir.rewrite import Rewriter

T = TypeVar("T")


def permuted(items: Sequence[T], order: Sequence[int]) -> tuple[T, ...]:
    """Entry `n` is `items[order[n]]`."""
    return tuple([items[position] for position in order])


def sorting_order(keys: Sequence[int]) -> tuple[int, ...]:
    """The order that sorts `keys`. For a permutation, that is its inverse."""
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def is_permutation(order: Sequence[int]) -> bool:
    return sorted(order) == list(range(len(order)))


def collapse(rewriter: Rewriter, source: Value, groups: Groups) -> Value:
    """For a tensor, or a memref whose groups are contiguous."""
    type = shaped_type(source)
    if isinstance(type, MemRefType):
        viewed = memref.CollapseShape.collapsed_type(type, groups)
        return rewriter.create(
            memref.CollapseShape, src=source, reassociation=groups, result=viewed
        ).result
    result = type.with_shape(collapsed_shape(type.shape, groups))
    return rewriter.create(
        tensor.CollapseShape, src=source, reassociation=groups, result=result
    ).result


def expand(rewriter: Rewriter, source: Value, groups: Groups, result: ShapedType) -> Value:
    """For a tensor `result` with at most one `?` in each group."""
    sizes: list[OpFoldResult] = list(result.shape)
    for total, group in zip(sizes_of(rewriter, source), groups, strict=True):
        for axis in group:
            if sizes[axis] == DYNAMIC:
                rest = math.prod(result.shape[other] for other in group if other != axis)
                sizes[axis] = create_folded(
                    rewriter,
                    arith.DivSI,
                    lhs=as_value(rewriter, total),
                    rhs=index_constant(rewriter, rest),
                )
    return rewriter.create(
        tensor.ExpandShape, src=source, reassociation=groups, output_shape=sizes, result=result
    ).result


def pad_with(
    rewriter: Rewriter,
    source: Value,
    value: Value,
    shape: Sequence[int],
    high: Sequence[OpFoldResult],
    low: Sequence[OpFoldResult] | None = None,
    *,
    nofold: bool = False,
) -> tensor.Pad:
    """Pads `source` to `shape` with one value."""
    body = Block([INDEX] * len(shape), rewriter.location)
    body.insert(tensor.Yield.build(rewriter.location, value=value))
    return rewriter.create(
        tensor.Pad,
        source=source,
        low=low or [0] * len(shape),
        high=high,
        nofold=nofold,
        body=Region([body]),
        result=shaped_type(source).with_shape(shape),
    )


def padding_outside(rewriter: Rewriter, op: tensor.Pad) -> Value:
    """The one padding value of `op`, where ops in front of `op` may use it."""
    value = op.padding_value
    assert value
    return rewriter.clone(value.op).results[0] if value.op and op.defines_inside(value) else value


def transpose(
    rewriter: Rewriter, source: Value, init: Value, order: Sequence[int]
) -> linalg.Transpose:
    return rewriter.create(linalg.Transpose, input=source, init=init, permutation=tuple(order))
