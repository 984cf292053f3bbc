"""Unrolls ops of several axes into the same op on rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from transformd.interpreter.build.vectors import combiner_of, poison, vector_type
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    broadcast,
    combine,
    extract,
    insert,
    insert_strided,
    positions,
    row_type,
    shape_cast,
    shuffle,
    stacked,
    strided_slice,
    unrollable_rows,
    zeros,
)
from transformd.ir.core import IRMapping, Value, VectorType
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import extents_of
from transformd.ir.rewrite import Rewriter, RuleTable

BROADCASTS, BIT_CASTS, INTERLEAVES, INTERLEAVE_SHUFFLES = (RuleTable() for _ in range(4))
FROM_ELEMENTS, TO_ELEMENTS, SCANS, GATHERS = (RuleTable() for _ in range(4))


@BROADCASTS.on(vector.Broadcast)
def broadcast_by_rows(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(v) -> [broadcast(v or its row) for each row], and at last broadcast(scalar)"""
    source, type = op.source.type, op.result.type
    if not isinstance(source, VectorType) or source is type:
        return False
    if type.rank == 1:
        rewriter.replace(
            op,
            [
                broadcast(
                    rewriter, extract(rewriter, op.source, *[0] * source.rank), extents_of(type)
                )
            ],
        )
        return True
    if not unrollable_rows(type):
        return False
    inner = extents_of(type)[1:]
    row = broadcast(rewriter, op.source, inner) if op.added else None
    start = poison(rewriter, type)
    if not row and source.shape[0] != type.shape[0]:
        row = broadcast(rewriter, extract(rewriter, op.source, 0), inner)
    result = stacked(
        rewriter,
        start,
        lambda at: row or broadcast(rewriter, extract(rewriter, op.source, at), inner),
    )
    rewriter.replace(op, [result])
    return True


def _on_rows(
    op: vector.BitCast | vector.Interleave | vector.Deinterleave,
    rewriter: Rewriter,
    start: Callable[[Rewriter, VectorType], Value],
) -> bool:
    """Unrolls the leading axes, up to the last or to a scalable one."""
    type = vector_type(op.results[0])
    depth = [*type.scalable[:-1], True].index(True)
    if not depth:
        return False
    results, part = [start(rewriter, type)] * len(op.results), vector.Extract.part(type, depth)
    for at in positions(rewriter, type.shape[:depth]):
        rows = [extract(rewriter, operand, *at) for operand in op.operands]
        small = rewriter.insert(IRMapping().clone(op, rows, [part] * len(results)))
        results = [
            insert(rewriter, row, whole, *at)
            for row, whole in zip(small.results, results, strict=True)
        ]
    rewriter.replace(op, results)
    return True


@BIT_CASTS.on(vector.BitCast)
def bit_cast_by_rows(op: vector.BitCast, rewriter: Rewriter) -> bool:
    """bitcast(v) -> [bitcast(row) for each row]"""
    return _on_rows(op, rewriter, poison)


@INTERLEAVES.on(vector.Interleave, vector.Deinterleave)
def interleave_by_rows(op: vector.Interleave | vector.Deinterleave, rewriter: Rewriter) -> bool:
    """interleave(a, b) -> [interleave(a[i], b[i]) for each row i], and likewise its inverse"""
    return _on_rows(op, rewriter, zeros)


@INTERLEAVE_SHUFFLES.on(vector.Interleave)
def interleave_as_shuffle(op: vector.Interleave, rewriter: Rewriter) -> bool:
    """interleave(a, b) -> shuffle(a, b) [0, n, 1, n + 1, ...]"""
    type = op.lhs.type
    if type.rank != 1 or type.is_scalable:
        return False
    rewriter.budget.reserve_output(type.count, op.location)
    lanes = (lane + side for lane in range(type.count) for side in (0, type.count))
    rewriter.replace(op, [shuffle(rewriter, op.lhs, op.rhs, lanes)])
    return True


@FROM_ELEMENTS.on(vector.FromElements)
def from_elements_by_rows(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements(xs) -> [from_elements(the xs of a row) for each row]"""
    if not unrollable_rows(op.result.type):
        return False
    type, elements = row_type(op.result.type), op.elements

    def row(at: int) -> Value:
        own = elements[at * type.count : (at + 1) * type.count]
        return rewriter.create(vector.FromElements, elements=own, result=type).result

    rewriter.replace(op, [stacked(rewriter, poison(rewriter, op.result.type), row)])
    return True


@TO_ELEMENTS.on(vector.ToElements)
def to_elements_by_rows(op: vector.ToElements, rewriter: Rewriter) -> bool:
    """to_elements(v) -> to_elements(row) for each row"""
    if not unrollable_rows(op.source.type):
        return False
    rows = [extract(rewriter, op.source, at) for at in range(op.source.type.shape[0])]
    rewriter.replace(
        op, [x for row in rows for x in rewriter.create(vector.ToElements, source=row).results]
    )
    return True


@SCANS.on(vector.Scan)
def scan_by_slices(op: vector.Scan, rewriter: Rewriter) -> bool:
    """scan(v) -> slice n is slice n - 1 combined with v[n], or with v[n - 1] if exclusive"""
    type, axis = op.source.type, op.reduction_dim
    if type.scalable[axis] or not combiner_of(op.kind, type):
        return False
    extents = [UNIT_AXIS if n == axis else extent for n, extent in enumerate(extents_of(type))]
    result, total, previous = zeros(rewriter, type), None, None
    for (at,) in positions(rewriter, [type.shape[axis]]):
        offsets = [at * (n == axis) for n in range(type.rank)]
        current = strided_slice(rewriter, op.source, offsets, [extent.size for extent in extents])
        if total and previous:
            total = combine(rewriter, op.kind, total, current if op.inclusive else previous)
        elif op.inclusive:
            total = current
        else:
            total = (shape_cast if type.rank > 1 else broadcast)(
                rewriter, op.initial_value, extents
            )
        result, previous = insert_strided(rewriter, total, result, offsets), current
    assert total
    if type.rank > 1:
        last = shape_cast(rewriter, total, extents_of(op.initial_value.type))
    else:
        last = broadcast(rewriter, extract(rewriter, total, 0), ())
    rewriter.replace(op, [result, last])
    return True


def _gather_like(rewriter: Rewriter, op: vector.Gather, **changes: Any) -> Value:
    names = "base", "offsets", "indices", "mask", "pass_thru", "alignment"
    return rewriter.create(
        vector.Gather, **{name: getattr(op, name) for name in names} | changes
    ).result


@GATHERS.on(vector.Gather)
def gather_by_rows(op: vector.Gather, rewriter: Rewriter) -> bool:
    """gather(indices) -> [gather(row of indices) for each row]"""
    if op.is_masked or not unrollable_rows(op.result.type):
        return False

    def row(at: int) -> Value:
        parts = {n: extract(rewriter, getattr(op, n), at) for n in ("indices", "mask", "pass_thru")}
        return _gather_like(rewriter, op, **parts)

    rewriter.replace(op, [stacked(rewriter, poison(rewriter, op.result.type), row)])
    return True
