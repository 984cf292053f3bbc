"""Lowers `vector.multi_reduction`: first to two axes, the reduced one outside or inside."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial

from transformd.interpreter.build.layouts import permuted
from transformd.interpreter.build.vectors import combiner_of, vector_type
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    broadcast,
    combine,
    extract,
    masked,
    positions,
    shape_cast,
    stacked,
    transpose,
    unmask,
    zeros,
)
from transformd.ir.core import Value
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Rewriter, RuleTable

INNER_PARALLEL, INNER_REDUCTION = RuleTable(), RuleTable()
BY_STRATEGY = {"innerparallel": INNER_PARALLEL, "innerreduction": INNER_REDUCTION}


def _axes(op: vector.MultiReduction) -> tuple[list[int], list[int]]:
    """The kept axes and the reduced ones."""
    kept = [axis for axis in range(op.source.type.rank) if axis not in op.reduction_dims]
    return kept, sorted(op.reduction_dims)


def _reduce(
    rewriter: Rewriter,
    op: vector.MultiReduction,
    source: Value,
    acc: Value,
    axes: Iterable[int],
    mask: Value | None,
) -> Value:
    return masked(
        rewriter,
        mask,
        vector.MultiReduction,
        kind=op.kind,
        source=source,
        acc=acc,
        reduction_dims=tuple(axes),
    )


def _merged(extents: Sequence[Extent]) -> Extent:
    return Extent(math.prod(e.size for e in extents), any(e.scalable for e in extents))


def group_axes(op: vector.MultiReduction, rewriter: Rewriter, *, inner: bool) -> bool:
    """multi_reduction(x) -> multi_reduction(transpose(x)), with the reduced axes at one end"""
    kept, reduced = _axes(op)
    order = kept + reduced if inner else reduced + kept
    if order == sorted(order):
        return False
    root, mask = unmask(rewriter, op)
    mask = mask and transpose(rewriter, mask, order)
    source = transpose(rewriter, op.source, order)
    rewriter.replace(root, [_reduce(rewriter, op, source, op.acc, map(order.index, reduced), mask)])
    return True


def merge_axes(op: vector.MultiReduction, rewriter: Rewriter, *, inner: bool) -> bool:
    """multi_reduction(x) -> multi_reduction(shape_cast(x)), with one axis of each kind"""
    kept, reduced = _axes(op)
    extents = extents_of(op.source.type)
    if not reduced or max(len(kept), len(reduced)) < 2 or sum(op.source.type.scalable) > 1:
        return False
    groups = [axes for axes in ((kept, reduced) if inner else (reduced, kept)) if axes]
    flat = [_merged(permuted(extents, axes)) for axes in groups]
    root, mask = unmask(rewriter, op)
    mask = mask and shape_cast(rewriter, mask, flat)
    source = shape_cast(rewriter, op.source, flat)
    acc = shape_cast(rewriter, op.acc, [flat[groups.index(kept)]]) if kept else op.acc
    total = _reduce(rewriter, op, source, acc, [groups.index(reduced)], mask)
    rewriter.replace(
        root, [shape_cast(rewriter, total, extents_of(op.acc.type)) if kept else total]
    )
    return True


def add_kept_axis(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(row) -> multi_reduction([row])[0]"""
    if _axes(op) != ([], [0]):
        return False
    root, mask = unmask(rewriter, op)
    extents = UNIT_AXIS, *extents_of(op.source.type)
    source, acc = shape_cast(rewriter, op.source, extents), broadcast(rewriter, op.acc, [UNIT_AXIS])
    mask = mask and broadcast(rewriter, mask, extents)
    rewriter.replace(root, [extract(rewriter, _reduce(rewriter, op, source, acc, [1], mask), 0)])
    return True


def of_no_axis(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(x, acc) [] -> x + acc"""
    if op.reduction_dims or not combiner_of(op.kind, op.source.type):
        return False
    root, mask = unmask(rewriter, op)
    rewriter.replace(root, [combine(rewriter, op.kind, op.source, op.acc, mask)])
    return True


for _table, _inner in ((INNER_PARALLEL, False), (INNER_REDUCTION, True)):
    for _rule in (partial(group_axes, inner=_inner), partial(merge_axes, inner=_inner)):
        _table.on(vector.MultiReduction)(_rule)
    _table.on(vector.MultiReduction)(add_kept_axis)
    _table.on(vector.MultiReduction)(of_no_axis)


@INNER_PARALLEL.on(vector.MultiReduction)
def combine_rows(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(x, acc) [0] -> x[n] + ... + (x[0] + acc)"""
    type = op.source.type
    if _axes(op) != ([1], [0]) or type.scalable[0] or not combiner_of(op.kind, type):
        return False
    root, mask = unmask(rewriter, op)
    total = op.acc
    for at in positions(rewriter, type.shape[:1]):
        row = extract(rewriter, op.source, *at)
        total = combine(rewriter, op.kind, row, total, mask and extract(rewriter, mask, *at))
    rewriter.replace(root, [total])
    return True


@INNER_REDUCTION.on(vector.MultiReduction)
def reduce_each_row(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(x, acc) [1] -> [reduction(x[i], acc[i]) for each i]"""
    if _axes(op) != ([0], [1]) or op.source.type.scalable[0]:
        return False
    root, mask = unmask(rewriter, op)

    def reduce(at: int) -> Value:
        row, acc = extract(rewriter, op.source, at), extract(rewriter, op.acc, at)
        lanes = mask and extract(rewriter, mask, at)
        return masked(rewriter, lanes, vector.Reduction, kind=op.kind, source=row, acc=acc)

    rewriter.replace(root, [stacked(rewriter, zeros(rewriter, vector_type(op.result)), reduce)])
    return True
