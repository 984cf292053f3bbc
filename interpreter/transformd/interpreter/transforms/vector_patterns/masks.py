"""Lowers the ops that make masks, and `vector.mask` around an access to memory."""

from __future__ import annotations

from transformd.interpreter.build.arithmetic import binary, select
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.shapes import dim_value
from transformd.interpreter.build.vectors import mask_state
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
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
def mask_by_rows(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """create_mask(n, ...) -> [select(i < n, create_mask(...), false) for each i]"""
    type = op.result.type
    if not unrollable_rows(type):
        return False
    on = rewriter.create(vector.CreateMask, sizes=op.sizes[1:], result=row_type(type)).result
    off = zeros(rewriter, row_type(type))

    def row(at: int) -> Value:
        is_on = rewriter.create(
            arith.CmpI, predicate="slt", lhs=index_constant(rewriter, at), rhs=op.sizes[0]
        )
        return select(rewriter, is_on.result, on, off)

    rewriter.replace(op, [stacked(rewriter, zeros(rewriter, type), row)])
    return True


@TO_ROWS.on(vector.ConstantMask)
def constant_mask_by_rows(op: vector.ConstantMask, rewriter: Rewriter) -> bool:
    """constant_mask [n, ...] -> n rows of constant_mask [...], and at last a constant"""
    type, count = op.result.type, op.sizes[0]
    if unrollable_rows(type):
        on = rewriter.create(vector.ConstantMask, sizes=op.sizes[1:], result=row_type(type)).result
        mask = zeros(rewriter, type)
        for at in positions(rewriter, [count]):
            mask = insert(rewriter, on, mask, *at)
    elif type.rank == 1 and not type.is_scalable:
        rewriter.budget.reserve_output(type.count, op.location)
        mask = dense(rewriter, type, [lane < count for lane in range(type.count)])
    else:
        return False
    rewriter.replace(op, [mask])
    return True


@INTO_ACCESSES.on(vector.Mask)
def mask_into_transfer(op: vector.Mask, rewriter: Rewriter) -> bool:
    """mask(m) { transfer } -> transfer(mask = m)"""
    inner = op.masked
    if not isinstance(inner, vector.Transfer) or op.passthru:
        return False
    mask = binary(rewriter, arith.AndI, op.mask, inner.mask) if inner.mask else op.mask
    rewriter.replace(op, transfer_like(rewriter, inner, mask=mask).results)
    return True


@INTO_ACCESSES.on(vector.Mask)
def mask_into_gather(op: vector.Mask, rewriter: Rewriter) -> bool:
    """mask(m) { gather(own) } -> gather(m & own)"""
    inner = op.masked
    if not isinstance(inner, vector.Gather):
        return False
    is_full = mask_state(inner.mask)
    fallback = (op.passthru or zeros(rewriter, inner.result.type)) if is_full else inner.pass_thru
    lanes = rewriter.create(
        vector.Gather,
        base=inner.base,
        offsets=inner.offsets,
        indices=inner.indices,
        mask=op.mask if is_full else binary(rewriter, arith.AndI, op.mask, inner.mask),
        pass_thru=fallback,
    ).results[0]
    rewriter.replace(
        op,
        [select(rewriter, op.mask, lanes, op.passthru) if op.passthru and not is_full else lanes],
    )
    return True


@TO_COMPARISONS.on(vector.CreateMask)
def mask_by_comparison(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """create_mask(n) -> [0, 1, ...] < broadcast(n)"""
    type = op.result.type
    if type.rank > 1 or type.is_scalable:
        return False
    rewriter.budget.reserve_output(type.count, op.location)
    lanes = dense(rewriter, type.with_element(I64), range(type.count))
    bound = broadcast(
        rewriter, convert(rewriter, arith.IndexCast, op.sizes[0], I64), extents_of(type)
    )
    rewriter.replace_with(op, arith.CmpI, predicate="slt", lhs=lanes, rhs=bound)
    return True


@TO_COMPARISONS.on(vector.Transfer)
def bounds_as_mask(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer(t[i]) -> transfer(t[i], create_mask(dim(t) - i)), which is in bounds"""
    if op.is_in_bounds or op.vector_type.rank != 1 or op.is_masked or (axis := op.axes[0]) is None:
        return False
    room = binary(rewriter, arith.SubI, dim_value(rewriter, op.base, axis), op.indices[axis])
    mask: Value = rewriter.create(vector.CreateMask, sizes=[room], result=op.mask_type).result
    rewriter.update(
        op, mask=binary(rewriter, arith.AndI, mask, op.mask) if op.mask else mask, in_bounds=[True]
    )
    return True


@TO_COMPARISONS.on(arith.Select)
def choice_of_truth(op: arith.Select, rewriter: Rewriter) -> bool:
    """select(c, [true], [false]) -> broadcast(c)"""
    if op.result.type is not vector_of([UNIT_AXIS], I1) or op.condition.type is not I1:
        return False
    if (mask_state(op.true_value), mask_state(op.false_value)) != (True, False):
        return False
    rewriter.replace(op, [broadcast(rewriter, op.condition, [UNIT_AXIS])])
    return True
