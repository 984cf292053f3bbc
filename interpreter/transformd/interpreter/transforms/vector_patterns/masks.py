"""Lowers the ops that make masks, and `vector.mask` around an access to memory."""

from __future__ import annotations

from transformd.interpreter.canonical.indices import index_constant
from transformd.interpreter.canonical.shapes import dim_value
from transformd.interpreter.canonical.vector.masks import select
from transformd.interpreter.canonical.vector.values import mask_state
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    binary,
    broadcast,
    convert,
    dense,
    insert,
    positions,
    row_type,
    stacked,
    transfer_like,
    unrollable_rows,
    zeros,
)
from transformd.ir.core import I1, I64, Value
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

TO_ROWS, INTO_ACCESSES, TO_COMPARISONS = RuleTable(), RuleTable(), RuleTable()


@TO_ROWS.on(vector.CreateMask)
def mask_by_rows(op: vector.CreateMask, rw: Rewriter) -> bool:
    """create_mask(n, ...) -> [select(i < n, create_mask(...), false) for each i]"""
    type = op.result.type
    if not unrollable_rows(type):
        return False
    on = rw.create(vector.CreateMask, sizes=op.sizes[1:], result=row_type(type)).result
    off = zeros(rw, row_type(type))

    def row(at: int) -> Value:
        is_on = rw.create(arith.CmpI, predicate="slt", lhs=index_constant(rw, at), rhs=op.sizes[0])
        return select(rw, is_on.result, on, off)

    rw.replace(op, [stacked(rw, zeros(rw, type), row)])
    return True


@TO_ROWS.on(vector.ConstantMask)
def constant_mask_by_rows(op: vector.ConstantMask, rw: Rewriter) -> bool:
    """constant_mask [n, ...] -> n rows of constant_mask [...], and at last a constant"""
    type, count = op.result.type, op.sizes[0]
    if unrollable_rows(type):
        on = rw.create(vector.ConstantMask, sizes=op.sizes[1:], result=row_type(type)).result
        mask = zeros(rw, type)
        for at in positions(rw, [count]):
            mask = insert(rw, on, mask, *at)
    elif type.rank == 1 and not type.is_scalable:
        rw.budget.reserve_output(type.count, op.location)
        mask = dense(rw, type, [lane < count for lane in range(type.count)])
    else:
        return False
    rw.replace(op, [mask])
    return True


@INTO_ACCESSES.on(vector.Mask)
def mask_into_transfer(op: vector.Mask, rw: Rewriter) -> bool:
    """mask(m) { transfer } -> transfer(mask = m)"""
    inner = op.masked
    if not isinstance(inner, vector.Transfer) or op.passthru:
        return False
    mask = binary(rw, arith.AndI, op.mask, inner.mask) if inner.mask else op.mask
    rw.replace(op, transfer_like(rw, inner, mask=mask).results)
    return True


@INTO_ACCESSES.on(vector.Mask)
def mask_into_gather(op: vector.Mask, rw: Rewriter) -> bool:
    """mask(m) { gather(own) } -> gather(m & own)"""
    inner = op.masked
    if not isinstance(inner, vector.Gather):
        return False
    is_full = mask_state(inner.mask)
    fallback = (op.passthru or zeros(rw, inner.result.type)) if is_full else inner.pass_thru
    lanes = rw.create(
        vector.Gather,
        base=inner.base,
        offsets=inner.offsets,
        indices=inner.indices,
        mask=op.mask if is_full else binary(rw, arith.AndI, op.mask, inner.mask),
        pass_thru=fallback,
    ).results[0]
    rw.replace(
        op, [select(rw, op.mask, lanes, op.passthru) if op.passthru and not is_full else lanes]
    )
    return True


@TO_COMPARISONS.on(vector.CreateMask)
def mask_by_comparison(op: vector.CreateMask, rw: Rewriter) -> bool:
    """create_mask(n) -> [0, 1, ...] < broadcast(n)"""
    type = op.result.type
    if type.rank > 1 or type.is_scalable:
        return False
    rw.budget.reserve_output(type.count, op.location)
    lanes = dense(rw, type.with_element(I64), range(type.count))
    bound = broadcast(rw, convert(rw, arith.IndexCast, op.sizes[0], I64), extents_of(type))
    rw.replace_with(op, arith.CmpI, predicate="slt", lhs=lanes, rhs=bound)
    return True


@TO_COMPARISONS.on(vector.Transfer)
def bounds_as_mask(op: vector.Transfer, rw: Rewriter) -> bool:
    """transfer(t[i]) -> transfer(t[i], create_mask(dim(t) - i)), which is in bounds"""
    if op.is_in_bounds or op.vector_type.rank != 1 or op.is_masked or (axis := op.axes[0]) is None:
        return False
    room = binary(rw, arith.SubI, dim_value(rw, op.base, axis), op.indices[axis])
    mask: Value = rw.create(vector.CreateMask, sizes=[room], result=op.mask_type).result
    rw.update(op, mask=binary(rw, arith.AndI, mask, op.mask) if op.mask else mask, in_bounds=[True])
    return True


@TO_COMPARISONS.on(arith.Select)
def choice_of_truth(op: arith.Select, rw: Rewriter) -> bool:
    """select(c, [true], [false]) -> broadcast(c)"""
    if op.result.type is not vector_of([UNIT_AXIS], I1) or op.condition.type is not I1:
        return False
    if (mask_state(op.true_value), mask_state(op.false_value)) != (True, False):
        return False
    rw.replace(op, [broadcast(rw, op.condition, [UNIT_AXIS])])
    return True
