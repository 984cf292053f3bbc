"""Folds and patterns of comparisons and select."""

from __future__ import annotations

import math
from functools import partial

from transformd.interpreter.analysis.constants import is_poison
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.numbers import integers, reals
from transformd.interpreter.canonical.numbers.elements import (
    create_filled,
    evaluate,
    filled,
    is_integer,
    map_elements,
    width_of,
)
from transformd.ir.core import (
    FALSE,
    I1,
    TRUE,
    Attribute,
    ComplexType,
    FloatAttr,
    IntegerType,
    Value,
    constant_of,
    element_of,
    floats,
)
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}


def _changed(predicate: str, relations: dict[str, str]) -> str:
    return predicate[:-2] + relations[predicate[-2:]]


@folds.on(arith.CmpI)
def compare_with_itself(op: arith.CmpI, rewriter: Rewriter) -> Attribute | None:
    """x <= x -> true, x < x -> false"""
    if op.lhs is not op.rhs:
        return None
    return filled(op.result.type, integers.compare(op.predicate, 1, 0, 0))


@folds.on(arith.CmpI)
def compare_truth(op: arith.CmpI, rewriter: Rewriter) -> Value | None:
    """b != false -> b, b == true -> b, ext(b) != 0 -> b"""
    value = op.lhs
    if op.predicate == "ne" and is_integer(op.rhs, 0):
        value = value.op.input if isinstance(value.op, arith.IntegerExtension) else value
    elif op.predicate != "eq" or not is_integer(op.rhs, 1):
        return None
    return value if value.type is op.result.type else None


@folds.on(arith.CmpI)
def compare_integers(op: arith.CmpI, rewriter: Rewriter) -> Attribute | bool | None:
    """c < x -> x > c; a comparison of constants is a constant"""
    if constant_of(op.lhs) is None:
        return None
    if constant_of(op.rhs) is None:
        rewriter.update(op, predicate=_changed(op.predicate, _MIRRORED), lhs=op.rhs, rhs=op.lhs)
        return True
    if any(map(is_poison, op.operands)):
        return None
    return evaluate(op, partial(integers.compare, op.predicate, width_of(op.lhs)))


@folds.on(arith.CmpF, behind=ConstantLike)
def compare_floats(op: arith.CmpF, rewriter: Rewriter) -> Attribute | None:
    """A comparison of scalar constants, or with a NaN, is a constant."""
    constants = map(constant_of, op.operands)
    known = [reals.exact(c.bits, c.type) for c in constants if isinstance(c, FloatAttr)]
    predicate = op.predicate
    if any(map(reals.is_nan, known)):
        holds = predicate[0] == "u" or predicate == "true"
    elif len(known) < 2:
        return None
    elif relation := integers.RELATIONS.get(predicate[1:]):
        holds = relation(*known)
    else:
        holds = predicate in ("ord", "true")
    return TRUE if holds else FALSE


@patterns.on(arith.CmpF, behind=arith.IntegerToFloat)
def compare_converted(op: arith.CmpF, rewriter: Rewriter) -> bool:
    """sitofp(x) < c -> x < c as integers, where rounding x cannot decide it"""
    cast, constant = op.lhs.defined_by(arith.IntegerToFloat), constant_of(op.rhs)
    if cast is None or not isinstance(constant, FloatAttr) or op.predicate in ("true", "false"):
        return False
    signed, width = isinstance(cast, arith.SIToFP), width_of(cast.input)
    limit = reals.exact(constant.bits, constant.type)
    if reals.is_nan(limit) or _is_blurred(constant, width, signed=signed):
        return False
    least, greatest = integers.bounds(width, signed=signed)
    name = op.predicate[1:]
    relation = integers.RELATIONS.get(name)
    if relation is None:
        verdict = op.predicate == "ord"
    elif not least <= limit <= greatest or (limit % 1 and name in ("eq", "ne")):
        verdict = relation(least, limit)
    else:
        whole = math.trunc(limit)
        if whole != limit:
            name = name[0] + ("e" if relation(whole, limit) else "t")
        predicate = name if name in ("eq", "ne") else "us"[signed] + name
        bound = create_filled(rewriter, cast.input.type, whole)
        rewriter.replace_with(op, arith.CmpI, predicate=predicate, lhs=cast.input, rhs=bound)
        return True
    rewriter.replace(op, [create_filled(rewriter, I1, verdict)])
    return True


def _is_blurred(limit: FloatAttr, width: int, *, signed: bool) -> bool:
    """Whether an integer of this width could be rounded onto `limit`, or past it."""
    type, magnitude = limit.type, reals.magnitude(reals.exact(limit.bits, limit.type))
    may_overflow = floats.largest(type) < 1 << (width - signed)
    if may_overflow and (type.specials != "ieee" or magnitude == math.inf):
        return True
    digits = type.mantissa_bits + 1
    return width > digits and 1 << digits <= magnitude < 2 << (width - signed)


@patterns.on(arith.XOrI)
def negate_comparison(op: arith.XOrI, rewriter: Rewriter) -> bool:
    """!(a < b) -> a >= b"""
    inner = op.lhs.defined_by(arith.CmpI)
    if inner is None or constant_of(op.rhs) is not TRUE:
        return False
    predicate = _changed(inner.predicate, _OPPOSITE)
    rewriter.replace_with(op, arith.CmpI, predicate=predicate, lhs=inner.lhs, rhs=inner.rhs)
    return True


@folds.on(arith.Select)
def decided_select(op: arith.Select, rewriter: Rewriter) -> Folded | None:
    """A select is one of its operands where the condition is known or makes no difference."""
    condition, first, second = op.operands
    if first is second or is_integer(condition, 1):
        return first
    if is_integer(condition, 0) or is_poison(first):
        return second
    if is_poison(second):
        return first
    if constant_of(first) is TRUE and constant_of(second) is FALSE:
        return condition
    test = condition.defined_by(arith.CmpI)
    if test and test.operands in ([first, second], [second, first]):
        return {"eq": second, "ne": first}.get(test.predicate)
    if constant_of(condition) is None or isinstance(element_of(first.type), ComplexType):
        return None
    constants = [constant_of(each) for each in op.operands]
    return map_elements(first.type, constants, lambda bit, a, b: a if bit else b)


@patterns.on(arith.Select, behind=arith.Select)
def nested_select(op: arith.Select, rewriter: Rewriter) -> bool:
    """select(c, a, select(c, _, b)) -> select(c, a, b), and likewise on the other side"""
    for side in ("false_value", "true_value"):
        inner = getattr(op, side).defined_by(arith.Select)
        if inner and inner.condition is op.condition:
            values = {"true_value": op.true_value, "false_value": op.false_value}
            values[side] = getattr(inner, side)
            rewriter.replace_with(op, arith.Select, condition=op.condition, **values)
            return True
    return False


@patterns.on(arith.Select, behind=arith.XOrI)
def select_on_negation(op: arith.Select, rewriter: Rewriter) -> bool:
    """select(!c, a, b) -> select(c, b, a)"""
    flip = op.condition.defined_by(arith.XOrI)
    if flip is None or constant_of(flip.rhs) is not TRUE:
        return False
    rewriter.replace_with(
        op, arith.Select, condition=flip.lhs, true_value=op.false_value, false_value=op.true_value
    )
    return True


@patterns.on(arith.Select, behind=ConstantLike)
def select_of_bits(op: arith.Select, rewriter: Rewriter) -> bool:
    """select(c, 1, 0) -> extui(c), select(c, 0, 1) -> extui(!c)"""
    bit, type = op.condition, op.result.type
    if not isinstance(type, IntegerType):
        return False
    if is_integer(op.true_value, 0) and is_integer(op.false_value, 1):
        bit = rewriter.create(arith.XOrI, lhs=bit, rhs=create_filled(rewriter, I1, 1)).result
    elif not (is_integer(op.true_value, 1) and is_integer(op.false_value, 0)):
        return False
    if type is not I1:
        bit = rewriter.create(arith.ExtUI, input=bit, result=type).result
    rewriter.replace(op, [bit])
    return True
