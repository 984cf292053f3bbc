"""The ops that a reduction may be regrouped over, and the neutral element of each."""

from __future__ import annotations

import math
from collections.abc import Callable

from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import (
    Block,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    IRMapping,
    Operation,
    Region,
    Value,
    floats,
)
from transformd.ir.dialects import arith, linalg
from transformd.ir.rewrite import Rewriter

_FLOAT_NEUTRALS = {
    "arith.addf": 0.0,
    "arith.mulf": 1.0,
    "arith.maximumf": -math.inf,
    "arith.minimumf": math.inf,
    "arith.maxnumf": -math.nan,
    "arith.minnumf": math.nan,
}
_INTEGER_NEUTRALS: dict[str, Callable[[int], int]] = {
    "arith.addi": lambda width: 0,
    "arith.ori": lambda width: 0,
    "arith.xori": lambda width: 0,
    "arith.maxui": lambda width: 0,
    "arith.muli": lambda width: 1,
    "arith.andi": lambda width: -1,
    "arith.minui": lambda width: -1,
    "arith.maxsi": lambda width: -(1 << width - 1),
    "arith.minsi": lambda width: (1 << width - 1) - 1,
}


def neutral_of(combiner: Operation) -> FloatAttr | IntegerAttr | None:
    type, name = combiner.results[0].type, combiner.name
    if isinstance(type, IntegerType | IndexType) and name in _INTEGER_NEUTRALS:
        return IntegerAttr(_INTEGER_NEUTRALS[name](type.width), type)
    if not isinstance(type, FloatType) or name not in _FLOAT_NEUTRALS:
        return None
    value, flags = _FLOAT_NEUTRALS[name], getattr(combiner, "fastmath", ())
    if math.isnan(value) and "nnan" in flags:
        value = math.copysign(math.inf, value)
    if math.isinf(value) and "ninf" in flags:
        value = math.copysign(floats.largest(type), value)
    return FloatAttr.of(value, type)


def is_regroupable(op: linalg.Structured) -> bool:
    """Whether its terms may be taken in any order, rounding aside."""
    combiners = (reduction_combiner(op, init) for init in range(len(op.inits)))
    return all(each and (neutral_of(each) or each.name == "complex.add") for each in combiners)


class Combiner:
    """How one result of a reduction takes in a term."""

    def __init__(self, op: linalg.Structured, init: int) -> None:
        found = reduction_combiner(op, init)
        if found is None:
            raise CannotApply(
                f"result #{init} is not one op that joins the old value with a term, so partial "
                "results cannot be merged"
            )
        neutral = neutral_of(found)
        if neutral is None:
            raise CannotApply(
                f"'{found.name}' is not known to be associative with a neutral element"
            )
        self.op, self.neutral = found, neutral

    def constant(self, rewriter: Rewriter) -> Value:
        return rewriter.create(arith.Constant, value=self.neutral, result=self.neutral.type).result

    def body(self) -> Region:
        """Joins a partial result with the final one."""
        block = Block([self.neutral.type] * 2, self.op.location)
        joined = block.insert(IRMapping().clone(self.op, block.arguments))
        block.insert(linalg.Yield.build(self.op.location, values=joined.results))
        return Region([block])


def fill(rewriter: Rewriter, value: Value, tensor: Value) -> linalg.Fill:
    return rewriter.create(linalg.Fill, inputs=[value], outputs=[tensor])


def require_tensors(op: linalg.Structured) -> None:
    if not op.has_tensor_semantics:
        raise CannotApply("partial results are kept in tensors, and this op works on memrefs")


def copy_body(op: linalg.Structured) -> Region:
    """The op's body, spelled out, for a `linalg.generic`."""
    op.body.expand()
    body = IRMapping().clone_region(op.body)
    body.is_implied = False
    return body
