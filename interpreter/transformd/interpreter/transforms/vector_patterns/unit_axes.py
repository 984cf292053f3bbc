"""Drops axes of size 1: from vectors with `shape_cast`, and from memrefs with `subview`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial, reduce
from operator import add, is_not
from typing import Any

from transformd.interpreter.analysis.affine_sums import simplify
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.layouts import permuted
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import sizes_of
from transformd.interpreter.build.transfers import starts_at_origin
from transformd.interpreter.transforms.loops.parts import carried_positions
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    is_lanewise,
    lanewise_like,
    shape_cast,
    subview,
    transpose,
    unmask,
)
from transformd.ir.core import DYNAMIC, I1, AffineMap, Attribute, MemRefType, Operation, Type, Value
from transformd.ir.core.affine_expr import Constant, Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import memref, scf, vector
from transformd.ir.dialects.layouts import is_plain, layout_of, row_major, strided_layout
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Point, Rewriter, RuleTable

WITH_SHAPE_CASTS, WITH_SUBVIEWS, INNERMOST = RuleTable(), RuleTable(), RuleTable()


def _long_axes(type: Type) -> list[int]:
    return [axis for axis, extent in enumerate(extents_of(type)) if extent != UNIT_AXIS]


def _squeezed(type: Type) -> tuple[Extent, ...]:
    """One axis always stays."""
    return permuted(extents_of(type), _long_axes(type)) or (UNIT_AXIS,)


def _can_squeeze(type: Type) -> bool:
    return len(_squeezed(type)) < len(extents_of(type))


def _squeeze(rewriter: Rewriter, value: Value) -> Value:
    return shape_cast(rewriter, value, _squeezed(value.type))


@WITH_SHAPE_CASTS.on(Operation)
def of_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """f(v, ...) -> shape_cast(f(shape_cast(v), ...))"""
    if not is_lanewise(op) or not _can_squeeze(op.operands[0].type):
        return False
    type = op.results[0].type
    result = lanewise_like(rewriter, op, _squeezed(type), partial(_squeeze, rewriter))
    rewriter.replace(op, [shape_cast(rewriter, result, extents_of(type))])
    return True


@WITH_SHAPE_CASTS.on(vector.Transpose)
def of_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(v) -> shape_cast(transpose(shape_cast(v)))"""
    if not _can_squeeze(op.source.type):
        return False
    kept = _long_axes(op.source.type)
    order = [kept.index(axis) for axis in op.permutation if axis in kept]
    result = transpose(rewriter, _squeeze(rewriter, op.source), order)
    rewriter.replace(op, [shape_cast(rewriter, result, extents_of(op.result.type))])
    return True


@WITH_SHAPE_CASTS.on(scf.For)
def of_carried_vector(op: scf.For, rewriter: Rewriter) -> bool:
    """for (v) -> shape_cast(for (shape_cast(v))), with casts at both ends of the body"""
    lane = next((n for n, type in enumerate(op.result_types) if _can_squeeze(type)), None)
    if lane is None:
        return False
    start, body = _squeeze(rewriter, op.inits[lane]), op.body.entry
    rewriter.set_operand(op, carried_positions(op)[lane], start)
    with rewriter.at(Point.before(body.terminator)):
        rewriter.set_operand(body.terminator, lane, _squeeze(rewriter, op.yielded[lane]))
    for value, point in (
        (op.iter_args[lane], Point.start(body)),
        (op.results[lane], Point.after(op)),
    ):
        with rewriter.at(point):
            whole = shape_cast(rewriter, value, extents_of(value.type))
        rewriter.replace_uses(value, whole, partial(is_not, whole.op))
        rewriter.set_type(value, start.type)
    return True


def _view_without(
    rewriter: Rewriter, op: vector.Transfer, dropped: Sequence[int], *, plainly: bool = False
) -> Value:
    """The whole base, less some axes. `plainly` spells its layout as a map, or as none."""
    base = op.base.type
    assert isinstance(base, MemRefType)
    sizes, origin = sizes_of(rewriter, op.base), [0] * base.rank
    type = memref.SubView.view_type(base, origin, sizes, [1] * base.rank, dropped)
    if plainly and not is_plain(type):
        type = MemRefType(type.shape, type.element, _plain_layout(type), type.memory_space)
    return subview(rewriter, op.base, origin, sizes, type)


def _plain_layout(type: MemRefType) -> Attribute | None:
    layout = layout_of(type)
    if layout is row_major(type.shape) and DYNAMIC not in type.shape[1:]:
        return None
    if not type.rank:
        return layout
    symbols = itertools.count()
    address, *strides = (
        Symbol(next(symbols)) if number == DYNAMIC else Constant(number)
        for number in (layout.offset, *layout.strides)
    )
    terms = (Dim(axis) * stride for axis, stride in enumerate(strides))
    return AffineMap(type.rank, next(symbols), (simplify(reduce(add, terms, address)),))


def _is_on_strided_memref(op: vector.Transfer) -> bool:
    base = op.base.type
    is_strided = isinstance(base, MemRefType) and strided_layout(base) is not None
    return is_strided and op.is_minor_identity and base.element is op.vector_type.element


def _replace_transfer(
    rewriter: Rewriter, op: vector.Transfer, extents: Sequence[Extent], **fields: Any
) -> None:
    """By one along the last axes, on a vector of `extents`."""
    root, mask = unmask(rewriter, op)
    type = vector_of(extents, op.vector_type.element)
    if isinstance(op, vector.TransferRead):
        new: Operation = vector.TransferRead.build(
            op.location, padding=op.padding, result=type, **fields
        )
    else:
        value = create_folded(rewriter, vector.ShapeCast, source=op.operands[0], result=type)
        new = vector.TransferWrite.build(op.location, value=value, **fields)
    if mask:
        lanes = create_folded(rewriter, vector.ShapeCast, source=mask, result=type.with_element(I1))
        new = vector.Mask.around(new, lanes)
    rewriter.replace(
        root,
        [shape_cast(rewriter, v, extents_of(op.vector_type)) for v in rewriter.insert(new).results],
    )


def _mask_maker(op: vector.Transfer) -> vector.CreateMask | vector.ConstantMask | None:
    """The op that makes the mask, if that turns on each unit axis."""
    maker = op.mask.op if op.mask else None
    if not isinstance(maker, vector.CreateMask | vector.ConstantMask):
        return None
    kept = _long_axes(maker.result.type)
    sizes: Sequence[OpFoldResult] = maker.sizes
    return (
        maker if all(n in kept or constant_int(size) == 1 for n, size in enumerate(sizes)) else None
    )


@WITH_SUBVIEWS.on(vector.Transfer)
def of_whole_memref(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer(m[0, ...]) -> transfer(subview(m) without unit axes)"""
    if not (_is_on_strided_memref(op) and op.is_in_bounds and starts_at_origin(op)):
        return False
    dropped = [axis for axis, size in enumerate(op.base.type.shape) if size == 1]
    kept, maker = _long_axes(op.vector_type), _mask_maker(op)
    if not dropped or len(kept) != op.base.type.rank - len(dropped) or (op.mask and not maker):
        return False
    if (not kept and (op.is_masked or op.mask)) or any(op.axes[n] in dropped for n in kept):
        return False
    unmask(rewriter, op)
    extents, mask = permuted(extents_of(op.vector_type), kept), None
    if maker:
        sizes: Sequence[OpFoldResult] = maker.sizes
        mask = rewriter.create(
            type(maker), sizes=permuted(sizes, kept), result=vector_of(extents, I1)
        ).results[0]
    view = _view_without(rewriter, op, dropped, plainly=True)
    origin = [index_constant(rewriter, 0)] * len(kept)
    _replace_transfer(
        rewriter, op, extents, base=view, indices=origin, mask=mask, in_bounds=[True] * len(kept)
    )
    return True


@INNERMOST.on(vector.Transfer)
def of_last_axes(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer(m) -> transfer(subview(m) without the last axes), where those have size 1"""
    base, extents = op.base.type, extents_of(op.vector_type)
    if not _is_on_strided_memref(op) or op.mask or op.is_masked or len(extents) < 2:
        return False
    layout = strided_layout(base) if isinstance(base, MemRefType) else None
    assert layout
    last = zip(extents[::-1], base.shape[::-1], layout.strides[::-1], strict=False)
    count = [*(axis == (UNIT_AXIS, 1, 1) for axis in last), False].index(False)
    if not count or not all(op.in_bounds[-count:]):
        return False
    view = _view_without(rewriter, op, range(base.rank - count, base.rank))
    _replace_transfer(
        rewriter,
        op,
        extents[:-count],
        base=view,
        indices=op.indices[:-count],
        in_bounds=op.in_bounds[:-count],
    )
    return True
