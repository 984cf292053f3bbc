"""Spells a softmax as a maximum, an exponential, a sum and a division."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from transformd.interpreter.build.shapes import empty_tensor, sizes_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import (
    AffineMap,
    Block,
    FloatAttr,
    FloatType,
    RankedTensorType,
    Region,
    Value,
)
from transformd.ir.define import Op
from transformd.ir.dialects import arith, linalg
from transformd.ir.dialects import math as math_ops
from transformd.ir.rewrite import Point, Rewriter


def decompose_softmax(rewriter: Rewriter, op: linalg.Softmax) -> linalg.Generic:
    """Replaces `op`, and returns the division."""
    source, axis = op.input.type, op.dimension
    if not (isinstance(source, RankedTensorType) and isinstance(source.element, FloatType)):
        raise CannotApply("only a softmax on tensors of floats can be decomposed")
    if not op.results:
        raise CannotApply("the output of the softmax must be a tensor")
    element, loops = source.element, range(source.rank)
    whole = AffineMap.identity(source.rank)
    rows = AffineMap.selecting(source.rank, (loop for loop in loops if loop != axis))

    def generic(
        operands: Sequence[Value], maps: Sequence[AffineMap], compute: Callable[..., Value]
    ) -> linalg.Generic:
        body = Block([element] * len(operands), op.location)
        kinds = [linalg.PARALLEL if n in maps[-1].positions else linalg.REDUCTION for n in loops]
        made = rewriter.insert(
            linalg.Generic.of(operands[:-1], operands[-1:], maps, kinds, Region([body]))
        )
        with rewriter.at(Point.end(body)):
            rewriter.create(linalg.Yield, values=[compute(*body.arguments[:2])])
        return made

    def binary(kind: type[Op]) -> Callable[[Value, Value], Value]:
        return lambda lhs, rhs: rewriter.create(kind, lhs=lhs, rhs=rhs).results[0]

    def reduce(terms: Value, kind: type[Op], neutral: float) -> Value:
        seed = rewriter.create(arith.Constant, value=FloatAttr.of(neutral, element), result=element)
        filled = rewriter.create(linalg.Fill, inputs=seed.results, outputs=[scratch])
        return generic([terms, *filled.results], [whole, rows], binary(kind)).results[0]

    def shifted_exp(x: Value, largest: Value) -> Value:
        return rewriter.create(math_ops.Exp, input=binary(arith.SubF)(x, largest)).results[0]

    with rewriter.at(Point.before(op), op.location):
        sizes = sizes_of(rewriter, op.input)
        scratch = empty_tensor(rewriter, sizes[:axis] + sizes[axis + 1 :], element)
        largest = reduce(op.input, arith.MaxNumF, -math.nan)
        [powers] = generic(
            [op.input, largest, op.output], [whole, rows, whole], shifted_exp
        ).results
        total = reduce(powers, arith.AddF, 0.0)
        quotient = generic([powers, total, op.output], [whole, rows, whole], binary(arith.DivF))
    rewriter.replace(op, quotient.results)
    return quotient
