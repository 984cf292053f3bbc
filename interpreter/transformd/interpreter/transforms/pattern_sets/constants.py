"""Works out tensors whose every element is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from transformd.interpreter.build.casts import replace_by_cast
from transformd.ir.core import (
    DenseElementsAttr,
    FloatAttr,
    IntegerAttr,
    Operation,
    Value,
    constant_of,
)
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, tensor
from transformd.ir.rewrite import Rewriter, RuleTable


def _number(value: Value | None) -> IntegerAttr | FloatAttr | None:
    found = constant_of(value) if value else None
    return found if isinstance(found, IntegerAttr | FloatAttr) else None


def _become(rewriter: Rewriter, op: Operation, value: DenseElementsAttr) -> bool:
    replace_by_cast(
        rewriter, op, rewriter.create(arith.Constant, value=value, result=value.type).result
    )
    return True


def generate_of_constant(op: tensor.Generate, rewriter: Rewriter) -> bool:
    """generate(yield c) -> the splat of c"""
    element, type = _number(op.body.entry.terminator.operands[0]), op.result.type
    if element is None or not type.is_static or any(each.effects() for each in op.body.entry):
        return False
    return _become(rewriter, op, DenseElementsAttr.of(type, [element]))


def _surround(
    data: bytes, filler: bytes, shape: Sequence[int], low: Sequence[int], high: Sequence[int]
) -> bytes:
    """Row-major `data` of `shape`, padded one axis at a time from the innermost."""
    for axis in reversed(range(len(shape))):
        length = shape[axis] * len(filler)
        before, after = filler * low[axis], filler * high[axis]
        rows = (data[n * length : (n + 1) * length] for n in range(math.prod(shape[:axis])))
        data = b"".join(before + row + after for row in rows)
        filler *= low[axis] + shape[axis] + high[axis]
    return data


def pad_of_constant(op: tensor.Pad, rewriter: Rewriter, *, aggressive: bool) -> bool:
    """pad(constant, c) -> constant. Only `aggressive` copies a constant that has other users."""
    source, element = constant_of(op.source), _number(op.padding_value)
    if not isinstance(source, DenseElementsAttr) or element is None or op.nofold:
        return False
    amounts = [n for n in map(constant_int, op.low + op.high) if n is not None and n >= 0]
    rank = source.type.rank
    if len(amounts) != 2 * rank or not (aggressive or op.source.has_one_use):
        return False
    low, high = amounts[:rank], amounts[rank:]
    type = source.type.with_shape(map(sum, zip(low, source.type.shape, high, strict=True)))
    filler = DenseElementsAttr.of(type, [element])
    if source.splat is element or not source.type.count:
        return _become(rewriter, op, filler)
    rewriter.budget.reserve_output(type.count * len(filler.data), op.location)
    data = source.data * source.type.count if source.is_splat else source.data
    padded = _surround(data, filler.data, source.type.shape, low, high)
    return _become(rewriter, op, DenseElementsAttr(type, padded))


def rules(*, aggressive: bool) -> RuleTable:
    table = RuleTable()
    table.on(tensor.Generate)(generate_of_constant)
    table.on(tensor.Pad)(partial(pad_of_constant, aggressive=aggressive))
    return table
