"""Makes transfers run along the last axes, in order, and moves the rest into vector ops."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.layouts import permuted, sorting_order
from transformd.ir.core import AffineMap, Value, VectorType
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _is_plain(op: vector.Transfer) -> bool:
    """A `vector.mask` has no room for a second op."""
    return not op.is_masked and bool(op.axes) and not isinstance(op.base.type.element, VectorType)


def _places(op: vector.Transfer) -> list[int] | None:
    """Where each vector axis stands once all are in the base's order, if they are its last ones.

    Broadcast axes fill the gaps.
    """
    first = op.base.type.rank - len(op.axes)
    taken = [axis - first for axis in op.axes if axis is not None]
    if min(taken, default=0) < 0:
        return None
    gaps = (place for place in range(len(op.axes)) if place not in taken)
    return [next(gaps) if axis is None else axis - first for axis in op.axes]


def _read_axes(rewriter: Rewriter, op: vector.TransferRead, order: Sequence[int]) -> Value:
    map, type = op.permutation_map, op.vector_type
    return rewriter.create(
        vector.TransferRead,
        base=op.base,
        indices=op.indices,
        padding=op.padding,
        mask=op.mask,
        permutation_map=map.with_results(permuted(map.results, order)),
        in_bounds=permuted(op.in_bounds, order),
        result=vector_of(permuted(extents_of(type), order), type.element),
    ).result


def _with_leading_units(rewriter: Rewriter, value: Value[VectorType], count: int) -> Value:
    type = vector_of((Extent(1),) * count + extents_of(value.type), value.type.element)
    return rewriter.create(vector.Broadcast, source=value, result=type).result


@RULES.on(vector.TransferRead)
def read_in_order(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """read(t, permuted axes) -> transpose(read(t, axes in order))"""
    places = _places(op) if _is_plain(op) else None
    if places is None or places == sorted(places):
        return False
    read = _read_axes(rewriter, op, sorting_order(places))
    rewriter.replace_with(op, vector.Transpose, source=read, permutation=places)
    return True


@RULES.on(vector.TransferRead)
def read_then_broadcast(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """read(t, leading broadcast axes) -> broadcast(read(t))"""
    if not _is_plain(op) or op.axes[0] is not None:
        return False
    rank = len(op.axes)
    kept = range(next((n for n, axis in enumerate(op.axes) if axis is not None), rank), rank)
    first = op.base.type.rank - rank
    if any(op.axes[n] not in (None, first + n) for n in kept) or first + kept.start < 0:
        return False
    if op.mask and not kept:
        return False
    rewriter.replace_with(
        op, vector.Broadcast, source=_read_axes(rewriter, op, kept), result=op.vector_type
    )
    return True


@RULES.on(vector.TransferWrite)
def write_in_order(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """write(v, t, permuted axes) -> write(transpose(v), t, axes in order)"""
    places = _places(op) if _is_plain(op) else None
    if places is None or places == sorted(places):
        return False
    order, map = sorting_order(places), op.permutation_map
    rewriter.replace_with(
        op,
        vector.TransferWrite,
        value=rewriter.create(vector.Transpose, source=op.value, permutation=order).result,
        base=op.base,
        indices=op.indices,
        mask=op.mask,
        permutation_map=map.with_results(permuted(map.results, order)),
        in_bounds=permuted(op.in_bounds, order),
    )
    return True


@RULES.on(vector.TransferWrite)
def write_skipped_axes(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """write(v, t) -> write(broadcast(v), t), with a unit axis for each inner one that it skips"""
    if not _is_plain(op) or _places(op) is not None:
        return False
    rank = op.base.type.rank
    written = sorted(axis for axis in op.axes if axis is not None)
    skipped = [axis for axis in range(written[0], rank) if axis not in written]
    value = _with_leading_units(rewriter, op.value, len(skipped))
    mask: Value | None = None
    if op.mask:
        mask = _with_leading_units(rewriter, op.mask, len(skipped))
        order = sorting_order(skipped + written)
        mask = rewriter.create(vector.Transpose, source=mask, permutation=order).result
    rewriter.replace_with(
        op,
        vector.TransferWrite,
        value=value,
        base=op.base,
        indices=op.indices,
        mask=mask,
        permutation_map=AffineMap(rank, 0, (*map(Dim, skipped), *op.permutation_map.results)),
        in_bounds=[True] * len(skipped) + list(op.in_bounds),
    )
    return True
