"""Rules for masks, and for the accesses whose mask is known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.build.casts import skip_memref_casts
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.vectors import dense_of, mask_state
from transformd.interpreter.legality.narrow_vectors import is_narrow
from transformd.ir.core import DenseElementsAttr, MemRefType, Type, Value, VectorType
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Point, Rewriter
from transformd.ir.rewrite.rules import Folded


def clipped_sizes(sizes: Sequence[int], type: VectorType) -> list[int]:
    """As a `constant_mask` takes them: within the shape, and all 0 if one is."""
    return list(map(min, sizes, type.shape or (1,))) if min(sizes) > 0 else [0] * len(sizes)


@patterns.on(vector.CreateMask)
def mask_of_constants(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """create_mask(constants) -> constant_mask"""
    type, sizes = op.result.type, []
    for size, extent in zip(op.sizes, extents_of(type) or [Extent(1)], strict=True):
        known = constant_int(size)
        if known is None:
            known = _vscale_multiple(size)
            if known is None or known < extent.size:
                return False
        elif extent.scalable and known >= 0:
            return False
        sizes.append(known)
    rewriter.replace_with(op, vector.ConstantMask, sizes=clipped_sizes(sizes, type), result=type)
    return True


def _vscale_multiple(size: Value) -> int | None:
    if product := size.defined_by(arith.MulI):
        for factor, other in (product.operands, product.operands[::-1]):
            if other.defined_by(vector.VScale):
                return constant_int(factor)
    return 1 if size.defined_by(vector.VScale) else None


@folds.on(vector.ConstantMask)
def uniform_mask(op: vector.ConstantMask, rewriter: Rewriter) -> Folded | None:
    """constant_mask -> splat, where all lanes are alike"""
    state = mask_state(op.result)
    return None if state is None else DenseElementsAttr.from_scalars(op.result.type, [state])


@folds.on(vector.Mask)
def needless_mask(op: vector.Mask, rewriter: Rewriter) -> list[Value] | bool:
    """mask(true) { f } -> f, and mask(m) { yield x } -> x"""
    values = list(op.body.entry.terminator.operands)
    if not op.masked:
        return False if op.passthru else values
    if not mask_state(op.mask):
        return False
    rewriter.move(op.masked, Point.before(op))
    return values or True


@patterns.on(vector.Mask)
def mask_of_values(op: vector.Mask, rewriter: Rewriter) -> bool:
    """mask(m, p) { yield x } -> select(m, x, p)"""
    values = op.body.entry.terminator.operands
    if op.masked or not op.passthru:
        return False
    if len(values) != 1 or extents_of(values[0].type) != extents_of(op.mask.type):
        return False
    rewriter.replace(op, [select(rewriter, op.mask, values[0], op.passthru)])
    return True


folds.on(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)(skip_memref_casts)


@patterns.on(vector.LoadOfLanes, vector.Gather)
def load_of_no_lane(op: vector.LoadOfLanes | vector.Gather, rewriter: Rewriter) -> bool:
    """load(false, pass_thru) -> pass_thru"""
    if mask_state(op.mask) is not False:
        return False
    rewriter.replace(op, [op.pass_thru])
    return True


@patterns.on(vector.StoreOfLanes, vector.Scatter)
def store_of_no_lane(op: vector.StoreOfLanes | vector.Scatter, rewriter: Rewriter) -> bool:
    """store(false) -> nothing"""
    if mask_state(op.mask) is not False:
        return False
    rewriter.replace(op, [op.base for _ in op.results])
    return True


def _has_rows_for(base: Type, moved: VectorType) -> bool:
    if not isinstance(base, MemRefType) or base.rank < moved.rank:
        return False
    layout = strided_layout(base)
    return layout is not None and layout.strides[-1] == 1


@patterns.on(vector.LoadOfLanes, vector.StoreOfLanes)
def access_of_every_lane(op: vector.LoadOfLanes | vector.StoreOfLanes, rewriter: Rewriter) -> bool:
    """maskedload(true) -> load, and maskedstore(true) -> store"""
    if not mask_state(op.mask) or not _has_rows_for(op.base.type, op.mask.type):
        return False
    if op.mask.type.rank > 1 and isinstance(op, vector.ExpandLoad | vector.CompressStore):
        return False  # Its rows lie end to end in memory.
    if isinstance(op, vector.LoadOfLanes):
        rewriter.replace_with(
            op, vector.Load, base=op.base, indices=op.indices, result=op.result.type
        )
    else:
        rewriter.replace_with(op, vector.Store, value=op.value, base=op.base, indices=op.indices)
    return True


@patterns.on(vector.Gather, vector.Scatter)
def access_of_consecutive_lanes(op: vector.Gather | vector.Scatter, rewriter: Rewriter) -> bool:
    """gather(step) -> maskedload, and scatter(step) -> maskedstore"""
    lanes, known = op.indices.type, dense_of(op.indices)
    if lanes.rank != 1 or lanes.is_scalable or not _has_rows_for(op.base.type, lanes):
        return False
    if is_narrow(op.base.type.element):  # LLVM would pack its bits
        return False
    numbers = known.scalars() if known else []
    is_step = len(numbers) == lanes.count and numbers == list(range(lanes.count))
    if not (is_step or op.indices.defined_by(vector.Step)) or isinstance(op.parent, vector.Mask):
        return False
    place: dict[str, Any] = {"base": op.base, "indices": op.offsets, "mask": op.mask}
    if isinstance(op, vector.Gather):
        type = op.result.type
        rewriter.replace_with(op, vector.MaskedLoad, pass_thru=op.pass_thru, result=type, **place)
    else:
        rewriter.replace_with(op, vector.MaskedStore, value=op.value, **place)
    return True
