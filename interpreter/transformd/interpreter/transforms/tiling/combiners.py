"""The ops that a reduction may be regrouped over, and the neutral element of each."""

from __future__ import annotations

from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.overflow_flags import allow_wrapping
from transformd.ir.core import Block, FloatAttr, IntegerAttr, IRMapping, Operation, Region, Value
from transformd.ir.dialects import arith, linalg
from transformd.ir.interfaces.reduction import Combining
from transformd.ir.rewrite import Rewriter


def neutral_of(combiner: Operation) -> FloatAttr | IntegerAttr | None:
    model = Combining.of(combiner)
    return model.neutral() if model else None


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
        self._running = op.payload.arguments[op.num_inputs + init]

    def start(self, rewriter: Rewriter) -> Value:
        """What a partial result starts from. It may wrap where the whole one did not."""
        allow_wrapping(rewriter, self._running)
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
