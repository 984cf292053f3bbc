"""The small ops that deallocation code is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.ir.core import FALSE, I1, TRUE, Block, Region, Type, Value
from transformd.ir.dialects import arith, bufferization, scf
from transformd.ir.rewrite import Point, Rewriter

Entry = tuple[Value, Value]
"""A buffer, and the condition under which it is to be freed."""


def boolean(rewriter: Rewriter, truth: bool) -> Value:
    op = arith.Constant((), (I1,), {"value": TRUE if truth else FALSE})
    return rewriter.insert(op).results[0]


def both(rewriter: Rewriter, lhs: Value, rhs: Value) -> Value:
    return rewriter.create(arith.AndI, lhs=lhs, rhs=rhs).results[0]


def either(rewriter: Rewriter, lhs: Value, rhs: Value) -> Value:
    return rewriter.create(arith.OrI, lhs=lhs, rhs=rhs).results[0]


def differ(rewriter: Rewriter, lhs: Value, rhs: Value) -> Value:
    return rewriter.create(arith.XOrI, lhs=lhs, rhs=rhs).results[0]


def dealloc(
    rewriter: Rewriter, entries: Sequence[Entry], retained: Sequence[Value]
) -> bufferization.Dealloc:
    return rewriter.create(
        bufferization.Dealloc,
        memrefs=[buffer for buffer, _ in entries],
        conditions=[condition for _, condition in entries],
        retained=retained,
        updated_conditions=[I1] * len(retained),
    )


def branch(
    rewriter: Rewriter, condition: Value, *arms: Callable[[], object], type: Type | None = None
) -> scf.If:
    """An `scf.if` of one or two arms. With a `type`, each arm gives the value that it yields."""
    regions = [Region([Block()] if at < len(arms) else []) for at in range(2)]
    op = rewriter.insert(scf.If([condition], [type] if type else [], {}, regions))
    for region, arm in zip(regions, arms, strict=False):
        with rewriter.at(Point.end(region.entry)):
            value = arm()
            rewriter.create(scf.Yield, values=[value] if type and isinstance(value, Value) else [])
    return op


def counted_loop(
    rewriter: Rewriter,
    bounds: tuple[Value, Value, Value],
    body: Callable[..., object],
    *inits: Value,
) -> scf.For:
    """`body` takes the index and what is carried. With an init, it gives the next value."""
    loop = rewriter.insert(scf.For.empty(rewriter.location, *bounds, inits))
    with rewriter.at(Point.end(loop.body.entry)):
        value = body(*loop.body.entry.arguments)
        rewriter.create(scf.Yield, values=[value] if inits and isinstance(value, Value) else [])
    return loop
