"""Replaces a mapped loop by its body, indexed by ids and closed to idle members."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import composed_apply, index_constant
from transformd.interpreter.transforms.gpu.distribution import Distribution
from transformd.ir.core import I64, INDEX, Block, IntegerAttr, Operation, Region, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim, Symbol
from transformd.ir.dialects import arith, gpu, scf
from transformd.ir.dialects import math as math_ops
from transformd.ir.rewrite import Point, Rewriter

Place = tuple[list[Value], list[Value]]
"""A member's place in the basis, and the tests that it passes if it is not idle."""

_OPERAND: AffineExpr = Dim(0)


def replace_by_ids(rewriter: Rewriter, plan: Distribution) -> None:
    loop, kind = plan.loop, gpu.BlockId if plan.level == "block" else gpu.ThreadId
    rewriter.set_before(loop)
    member = _ids(rewriter, kind)
    place, tests = (_in_line if plan.is_linear else _in_box)(rewriter, plan, member)
    point = _only_if(rewriter, tests) if tests else Point.before(loop)
    rewriter.erase(loop.in_parallel)
    rewriter.inline_block(loop.body.entry, point, [place[id.axis] for id in plan.ids])
    rewriter.erase(loop)


def leave_to_first_thread(rewriter: Rewriter, op: Operation) -> None:
    rewriter.set_before(op)
    tests = [_below(rewriter, id, 1) for id in _ids(rewriter, gpu.ThreadId)]
    rewriter.move(op, _only_if(rewriter, tests))


def _ids(rewriter: Rewriter, kind: type[gpu.IndexOp]) -> list[Value]:
    return [rewriter.create(kind, axis=axis).result for axis in range(len(gpu.DIMENSIONS))]


def _in_box(rewriter: Rewriter, plan: Distribution, member: list[Value]) -> Place:
    x, *others = member
    if plan.width > 1:
        x = composed_apply(rewriter, _OPERAND // plan.width, [x])
    rows = zip(member, (plan.basis[0] * plan.width, *plan.basis[1:]), plan.team, strict=True)
    return [x, *others], [_below(rewriter, id, busy) for id, busy, size in rows if busy != size]


def _in_line(rewriter: Rewriter, plan: Distribution, member: list[Value]) -> Place:
    symbols: list[AffineExpr] = [Symbol(axis) for axis in range(len(member))]
    linear = composed_apply(rewriter, plan.linear_id(symbols), member)
    unit = composed_apply(rewriter, plan.unit(_OPERAND), [linear])
    if plan.mask is not None:
        return _under_mask(rewriter, plan, unit, plan.mask)
    place, busy = _digits(rewriter, plan, unit), plan.count * plan.width
    if busy == math.prod(plan.team):
        return place, []
    return place, [_below(rewriter, unit if plan.level == "lane" else linear, busy)]


def _under_mask(rewriter: Rewriter, plan: Distribution, unit: Value, mask: int) -> Place:
    """A unit's iteration is the number of set bits below its own."""

    def constant(number: int) -> Value:
        signed = number - (number >> 63 << 64)
        return rewriter.create(arith.Constant, value=IntegerAttr(signed, I64), result=I64).result

    def cast(value: Value) -> Value:
        type = I64 if value.type is INDEX else INDEX
        return rewriter.insert(arith.IndexCastUI([value], [type], {})).results[0]

    position, bits, one = cast(unit), constant(mask), constant(1)
    lower = binary(rewriter, arith.SubI, binary(rewriter, arith.ShLI, one, position), one)
    rank = rewriter.insert(math_ops.CtPop([binary(rewriter, arith.AndI, bits, lower)], [I64], {}))
    place = _digits(rewriter, plan, cast(rank.results[0]))
    bits, one = constant(mask), constant(1)
    own = binary(rewriter, arith.AndI, bits, binary(rewriter, arith.ShLI, one, position))
    return place, [rewriter.create(arith.CmpI, predicate="ne", lhs=own, rhs=constant(0)).result]


def _digits(rewriter: Rewriter, plan: Distribution, unit: Value) -> list[Value]:
    return [composed_apply(rewriter, digit, [unit]) for digit in plan.digits(_OPERAND)]


def _below(rewriter: Rewriter, id: Value, end: int) -> Value:
    bound = index_constant(rewriter, end)
    return rewriter.create(arith.CmpI, predicate="ult", lhs=id, rhs=bound).result


def _only_if(rewriter: Rewriter, tests: Sequence[Value]) -> Point:
    """Builds a branch, and gives the place inside it."""
    every = reduce(lambda lhs, rhs: rewriter.create(arith.AndI, lhs=lhs, rhs=rhs).result, tests)
    block = Block()
    block.insert(scf.Yield.build(rewriter.location))
    rewriter.create(scf.If, condition=every, then_region=Region([block]), else_region=Region())
    return Point.start(block)
