"""Spells memref ops in simpler ones."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import affine_apply, index_constant
from transformd.interpreter.build.shapes import as_index
from transformd.interpreter.build.slices import all_equal, inline_constants
from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.legality.judge import require
from transformd.ir.core import DYNAMIC, MemRefType, Value
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, memref, vector
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.rewrite import Rewriter, RuleTable

RESHAPES = RuleTable()
ADDRESSES = RuleTable()


@RESHAPES.on(memref.Reshape)
def reshape_of_known_rank(op: memref.Reshape, rewriter: Rewriter) -> bool:
    """reshape(m, shape) -> reinterpret_cast(m) with the sizes that `shape` holds"""
    type = op.result.type
    if not isinstance(type, MemRefType):
        return False
    sizes: list[OpFoldResult] = list(type.shape)
    strides: list[OpFoldResult] = [1] * type.rank
    for axis in reversed(range(type.rank)):
        if type.shape[axis] == DYNAMIC:
            at = index_constant(rewriter, axis)
            loaded = rewriter.create(memref.Load, memref=op.shape, indices=[at]).result
            sizes[axis] = extent = as_index(rewriter, loaded)
        else:
            extent = index_constant(rewriter, type.shape[axis])
        if axis:
            stride, size = strides[axis], sizes[axis]
            if isinstance(stride, int) and isinstance(size, int):
                strides[axis - 1] = stride * size
            else:
                lhs = stride if isinstance(stride, Value) else index_constant(rewriter, stride)
                strides[axis - 1] = rewriter.create(arith.MulI, lhs=lhs, rhs=extent).results[0]
    rewriter.replace_with(
        op,
        memref.ReinterpretCast,
        source=op.source,
        offsets=[0],
        sizes=sizes,
        strides=strides,
        result=type,
    )
    return True


@ADDRESSES.on(memref.Load, memref.Store)
def element_at_origin(op: memref.Load | memref.Store, rewriter: Rewriter) -> bool:
    """m[i] -> subview(m, i)[0]"""
    if not _has_offset(op.memref, op.indices):
        return False
    view, zeros = _view_from(rewriter, op.memref, op.indices, [1] * len(op.indices))
    rewriter.update(op, memref=view, indices=zeros)
    return True


@ADDRESSES.on(vector.TransferRead, vector.TransferWrite)
def transfer_at_origin(op: vector.TransferRead | vector.TransferWrite, rewriter: Rewriter) -> bool:
    """transfer(m, i) -> transfer(subview(m, from i to the end), 0)"""
    type = op.base.type
    if op.is_masked or not isinstance(type, MemRefType) or not _has_offset(op.base, op.indices):
        return False
    if not op.is_in_bounds:
        require(rewriter, Assumption(op, "it starts inside its buffer, as a subview must"))
    kind = memref.ExtractStridedMetadata
    parts = rewriter.insert(kind([op.base], kind.part_types(type)))
    sizes = [
        affine_apply(rewriter, Symbol(0) - Symbol(1), [found if size == DYNAMIC else size, start])
        for size, found, start in zip(type.shape, parts.sizes, op.indices, strict=True)
    ]
    view, zeros = _view_from(rewriter, op.base, op.indices, sizes)
    rewriter.update(op, base=view, indices=zeros)
    return True


def _has_offset(buffer: Value, indices: Sequence[Value]) -> bool:
    """False also for a start that is known to lie outside, where no view may start."""
    type = buffer.type
    if not isinstance(type, MemRefType) or not strided_layout(type) or all_equal(indices, 0):
        return False
    starts = zip(map(constant_int, indices), type.shape, strict=True)
    return all(at is None or (at >= 0 and (size == DYNAMIC or at < size)) for at, size in starts)


def _view_from(
    rewriter: Rewriter, buffer: Value, indices: Sequence[Value], sizes: list[OpFoldResult]
) -> tuple[Value, list[Value]]:
    """The view, and the indices of its first element."""
    assert isinstance(buffer.type, MemRefType)
    offsets, ones = inline_constants(indices), [1] * len(indices)
    type = memref.SubView.view_type(buffer.type, offsets, sizes, ones)
    view = rewriter.create(
        memref.SubView, source=buffer, offsets=offsets, sizes=sizes, strides=ones, result=type
    )
    return view.result, [index_constant(rewriter, 0)] * len(indices)
