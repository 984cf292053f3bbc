"""Builds the reshapes, pads and transposes that changes of layout are made of."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeVar

from transformd.interpreter.canonical.indices import as_value, index_constant
from transformd.interpreter.canonical.rules import create_folded
from transformd.interpreter.canonical.shapes import shaped_type, sizes_of
from transformd.ir.core import DYNAMIC, INDEX, Block, MemRefType, Region, ShapedType, Value
from transformd.ir.define import Mixed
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


def collapse(rw: Rewriter, source: Value, groups: Groups) -> Value:
    """For a tensor, or a memref whose groups are contiguous."""
    type = shaped_type(source)
    if isinstance(type, MemRefType):
        viewed = memref.CollapseShape.collapsed_type(type, groups)
        return rw.create(
            memref.CollapseShape, src=source, reassociation=groups, result=viewed
        ).result
    result = type.with_shape(collapsed_shape(type.shape, groups))
    return rw.create(tensor.CollapseShape, src=source, reassociation=groups, result=result).result


def expand(rw: Rewriter, source: Value, groups: Groups, result: ShapedType) -> Value:
    """For a tensor `result` with at most one `?` in each group."""
    sizes: list[Mixed] = list(result.shape)
    for total, group in zip(sizes_of(rw, source), groups, strict=True):
        for axis in group:
            if sizes[axis] == DYNAMIC:
                rest = math.prod(result.shape[other] for other in group if other != axis)
                sizes[axis] = create_folded(
                    rw, arith.DivSI, lhs=as_value(rw, total), rhs=index_constant(rw, rest)
                )
    return rw.create(
        tensor.ExpandShape, src=source, reassociation=groups, output_shape=sizes, result=result
    ).result


def pad_with(
    rw: Rewriter,
    source: Value,
    value: Value,
    shape: Sequence[int],
    high: Sequence[Mixed],
    low: Sequence[Mixed] | None = None,
    *,
    nofold: bool = False,
) -> tensor.Pad:
    """Pads `source` to `shape` with one value."""
    body = Block([INDEX] * len(shape), rw.location)
    body.insert(tensor.Yield.build(rw.location, value=value))
    return rw.create(
        tensor.Pad,
        source=source,
        low=low or [0] * len(shape),
        high=high,
        nofold=nofold,
        body=Region([body]),
        result=shaped_type(source).with_shape(shape),
    )


def padding_outside(rw: Rewriter, op: tensor.Pad) -> Value:
    """The one padding value of `op`, where ops in front of `op` may use it."""
    value = op.padding_value
    assert value
    return rw.clone(value.op).results[0] if value.op and op.defines_inside(value) else value


def transpose(rw: Rewriter, source: Value, init: Value, order: Sequence[int]) -> linalg.Transpose:
    return rw.create(linalg.Transpose, input=source, init=init, permutation=tuple(order))
