"""Folds and patterns of the index dialect. Each holds whether an index has 32 bits or 64."""

from __future__ import annotations

from collections.abc import Callable

from transformd.interpreter.build.rules import arith_constant, create_folded, folds, patterns
from transformd.interpreter.canonical.numbers import integers
from transformd.interpreter.canonical.numbers.elements import filled, width_of
from transformd.ir.core import I1, INDEX, Attribute, IntegerAttr, Location, Operation, Type, Value
from transformd.ir.core.attributes import as_signed
from transformd.ir.define import registry
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import index
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_KERNELS: dict[type[index.Binary], integers.Kernel] = {
    index.Add: integers.add,
    index.Sub: integers.subtract,
    index.Mul: integers.multiply,
    index.DivS: integers.divide_signed,
    index.DivU: integers.divide_unsigned,
    index.CeilDivS: integers.ceil_divide_signed,
    index.CeilDivU: integers.ceil_divide_unsigned,
    index.FloorDivS: integers.floor_divide_signed,
    index.RemS: integers.remainder_signed,
    index.RemU: integers.remainder_unsigned,
    index.MaxS: integers.max_signed,
    index.MaxU: integers.max_unsigned,
    index.MinS: integers.min_signed,
    index.MinU: integers.min_unsigned,
    index.Shl: integers.shift_left,
    index.ShrS: integers.shift_right_signed,
    index.ShrU: integers.shift_right_unsigned,
    index.And: integers.bitwise_and,
    index.Or: integers.bitwise_or,
    index.XOr: integers.bitwise_xor,
}
_NEUTRAL: dict[type[index.Binary], int] = {index.Add: 0, index.Sub: 0, index.Mul: 1}


def _portably(kernel: Callable[..., int | None], *numbers: int, kept: int = 32) -> int | None:
    """The result at 64 bits, if its `kept` low bits are those of the result at 32."""
    narrow, wide = (kernel(width, *[n % (1 << width) for n in numbers]) for width in (32, 64))
    return None if narrow is None or wide is None or (narrow - wide) % (1 << kept) else wide


@folds.on(index.Binary)
def constant_indices(op: index.Binary, rewriter: Rewriter) -> Folded | None:
    """An op of constants is a constant; x + 0 -> x, x * 1 -> x, x * 0 -> 0"""
    lhs, rhs = constant_int(op.lhs), constant_int(op.rhs)
    if rhs is None:
        return None
    if lhs is not None:
        result = _portably(_KERNELS[type(op)], lhs, rhs)
        return None if result is None else IntegerAttr(result, INDEX)
    if rhs == _NEUTRAL.get(type(op)):
        return op.lhs
    return IntegerAttr(0, INDEX) if isinstance(op, index.Mul) and not rhs else None


@patterns.on(index.Associative)
def merge_constants(op: index.Associative, rewriter: Rewriter) -> bool:
    """(x + a) + b -> x + (a + b)"""
    inner = op.lhs.defined_by(type(op))
    if inner is None or constant_int(op.rhs) is None or constant_int(inner.rhs) is None:
        return False
    merged = create_folded(rewriter, type(op), lhs=op.rhs, rhs=inner.rhs)
    if isinstance(merged.op, index.Associative):
        rewriter.erase(merged.op)
        return False
    rewriter.replace_with(op, type(op), lhs=inner.lhs, rhs=merged)
    return True


@folds.on(index.Cast)
def constant_cast(op: index.Cast, rewriter: Rewriter) -> Attribute | None:
    """A cast of a constant is a constant."""

    def extend(width: int, bits: int) -> int:
        return as_signed(bits, width) if isinstance(op, index.CastS) else bits % (1 << width)

    number = constant_int(op.input)
    if number is None:
        return None
    if op.result.type is INDEX:
        return IntegerAttr(extend(width_of(op.input), number), INDEX)
    result = _portably(extend, number, kept=width_of(op.result))
    return None if result is None else filled(op.result.type, result)


def _extremes(value: Value, predicate: str, width: int) -> tuple[int, int] | None:
    """The least and greatest that `value` may be, in the order that `predicate` uses."""
    op, known = value.op, constant_int(value)
    if known is not None:
        return known, known
    if not isinstance(op, index.MaxS | index.MaxU | index.MinS | index.MinU):
        return None
    limit, signed = constant_int(op.rhs), isinstance(op, index.MaxS | index.MinS)
    if limit is None:
        return None
    least, greatest = integers.bounds(width, signed=signed)
    limit = as_signed(limit, width) if signed else limit % (1 << width)
    ends = (limit, greatest) if isinstance(op, index.MaxS | index.MaxU) else (least, limit)
    is_other_order = predicate[0] == ("u" if signed else "s")
    wraps = ends[0] < 0 <= ends[1] or ends[0] < 1 << (width - 1) <= ends[1]
    return None if is_other_order and wraps else ends


@folds.on(index.Cmp)
def decided_comparison(op: index.Cmp, rewriter: Rewriter) -> Attribute | None:
    """A constant decides a comparison with a constant, or with a min or max that has one."""
    predicate = op.pred

    def decide(width: int, limit: int) -> int | None:
        ends = _extremes(op.lhs, predicate, width)
        if ends is None:
            return None
        low, high = ends
        samples = [low, high, limit] if (limit - low) % (1 << width) <= high - low else [low, high]
        verdicts = {integers.compare(predicate, width, n % (1 << width), limit) for n in samples}
        return verdicts.pop() if len(verdicts) == 1 else None

    if op.lhs is op.rhs:
        return filled(I1, integers.compare(predicate, 1, 0, 0))
    limit = constant_int(op.rhs)
    verdict = None if limit is None else _portably(decide, limit)
    return None if verdict is None else filled(I1, verdict)


@patterns.on(index.Cmp)
def compare_difference(op: index.Cmp, rewriter: Rewriter) -> bool:
    """x - y == 0 -> x == y. No order follows from a difference, which may wrap."""
    for one, other, step in ((op.lhs, op.rhs, 1), (op.rhs, op.lhs, -1)):
        if isinstance(one.op, index.Sub) and constant_int(other) == 0 and op.pred in ("eq", "ne"):
            lhs, rhs = one.op.operands[::step]
            rewriter.replace_with(op, index.Cmp, pred=op.pred, lhs=lhs, rhs=rhs)
            return True
    return False


@registry.constant_materializer("index")
def _constant(value: Attribute, type: Type, location: Location) -> Operation | None:
    if not isinstance(value, IntegerAttr):
        return arith_constant(value, type, location)
    kind = {INDEX: index.Constant, I1: index.BoolConstant}.get(type)
    if kind is None or value.type is not type:
        return None
    return kind.build(location, {"value": value}, result=type)
