"""Moves ops onto vectors without leading axes of size 1: `extract` before, `broadcast` after."""

from __future__ import annotations

from functools import partial

from transformd.interpreter.build.vectors import shape_of
from transformd.interpreter.transforms.vector_patterns.contractions import loops_of, without_loop
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    broadcast,
    extract,
    insert,
    insert_strided,
    is_lanewise,
    lanewise_like,
    shape_cast,
    strided_slice,
    transfer_like,
    transpose,
    unmask,
)
from transformd.ir.core import Operation, Type, Value
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _leading_units(type: Type) -> int:
    """The last axis always stays."""
    return [*(extent == UNIT_AXIS for extent in extents_of(type)[:-1]), False].index(False)


def _trimmed(rewriter: Rewriter, value: Value, count: int | None = None) -> Value:
    count = _leading_units(value.type) if count is None else count
    return extract(rewriter, value, *[0] * count) if count else value


def _restore(rewriter: Rewriter, op: Operation, value: Value) -> bool:
    rewriter.replace(op, [broadcast(rewriter, value, extents_of(op.results[0].type))])
    return True


@RULES.on(vector.ExtractStridedSlice)
def of_slice(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """extract_strided_slice(v) -> broadcast(extract_strided_slice(v[0]))"""
    if not (count := _leading_units(op.source.type)):
        return False
    source, offsets = _trimmed(rewriter, op.source), op.offsets[count:]
    return _restore(
        rewriter,
        op,
        strided_slice(rewriter, source, offsets, op.sizes[count:]) if offsets else source,
    )


@RULES.on(vector.InsertStridedSlice)
def of_inserted_slice(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert_strided_slice(v, w) -> broadcast(insert_strided_slice(v[0], w[0]))"""
    count = _leading_units(op.dest.type)
    if not count and not _leading_units(op.value.type):
        return False
    value, dest = _trimmed(rewriter, op.value), _trimmed(rewriter, op.dest)
    return _restore(rewriter, op, insert_strided(rewriter, value, dest, op.offsets[count:]))


@RULES.on(vector.Insert)
def of_insert(op: vector.Insert, rewriter: Rewriter) -> bool:
    """insert(v, w) -> broadcast(insert(v[0], w[0]))"""
    inner, outer = _leading_units(op.value.type), _leading_units(op.dest.type)
    if not (inner or outer) or not op.is_exact:
        return False
    value, dest = _trimmed(rewriter, op.value), _trimmed(rewriter, op.dest)
    return _restore(
        rewriter, op, insert(rewriter, value, dest, *[*op.position, *[0] * inner][outer:])
    )


@RULES.on(vector.ConstantMask)
def of_constant_mask(op: vector.ConstantMask, rewriter: Rewriter) -> bool:
    """constant_mask [1, n] -> broadcast(constant_mask [n])"""
    if not (count := _leading_units(op.result.type)):
        return False
    type = vector.Extract.part(op.result.type, count)
    return _restore(
        rewriter,
        op,
        rewriter.create(vector.ConstantMask, sizes=op.sizes[count:], result=type).result,
    )


@RULES.on(vector.Transfer)
def of_transfer(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """read -> broadcast(read of a row), and write(v) -> write(v[0]), if that row is in bounds"""
    count, whole = _leading_units(op.vector_type), op.vector_type
    if not count or op.is_masked or op.base.type.element is not whole.element:
        return False
    if not all(op.in_bounds[:count]):
        return False
    type = vector_of(extents_of(whole)[count:], whole.element)
    map = op.permutation_map.with_results(op.permutation_map.results[count:])
    own = (
        {"value": _trimmed(rewriter, op.value)}
        if isinstance(op, vector.TransferWrite)
        else {"result": type}
    )
    mask: Value | None = op.mask
    if mask:
        old, new = extents_of(mask.type), extents_of(vector.transfer_mask_type(type, map))
        extra = len(old) - len(new)
        mask = (
            _trimmed(rewriter, mask, extra)
            if old[extra:] == new
            else shape_cast(rewriter, mask, new)
        )
    smaller = transfer_like(
        rewriter, op, mask=mask, permutation_map=map, in_bounds=op.in_bounds[count:], **own
    )
    if isinstance(op, vector.TransferRead):
        return _restore(rewriter, op, smaller.results[0])
    rewriter.replace(op, smaller.results)
    return True


@RULES.on(Operation)
def of_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """f(v, ...) -> broadcast(f(v[0], ...))"""
    if not is_lanewise(op) or not (count := _leading_units(op.results[0].type)):
        return False
    extents = extents_of(op.results[0].type)[count:]
    return _restore(rewriter, op, lanewise_like(rewriter, op, extents, partial(_trimmed, rewriter)))


def _unit_axis_first(rewriter: Rewriter, value: Value, axis: int) -> Value:
    if _leading_units(value.type) >= axis:
        return value
    return transpose(
        rewriter, value, [axis, *(n for n in range(len(shape_of(value))) if n != axis)]
    )


@RULES.on(vector.Contract)
def of_contraction(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, acc) -> broadcast(contract(a[0], b[0], acc[0])), less a loop of one trip"""
    if not _leading_units(op.acc.type):
        return False
    loop = loops_of(op)[2][0]
    root, mask = unmask(rewriter, op)

    def take(value: Value, axis: int | None) -> Value:
        return (
            value if axis is None else extract(rewriter, _unit_axis_first(rewriter, value, axis), 0)
        )

    return _restore(rewriter, root, without_loop(rewriter, op, loop, op.acc, mask, take))
