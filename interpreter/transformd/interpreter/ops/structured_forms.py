"""The ops that spell a linalg op another way."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Step,
    StrictTracking,
    consumes,
    produces,
)
from transformd.interpreter.transforms.generalization import generalize, interchange, order_matters
from transformd.ir.define import attribute
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects import linalg


class _Respelling(EachOp, traits=(StrictTracking,)):
    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"


class Generalize(_Respelling, name="transform.structured.generalize"):
    """Turns each named linalg op into a linalg.generic."""

    accepts = linalg.Structured

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity]:
        return [generalize(step.rewriter, target)]


class Interchange(_Respelling, name="transform.structured.interchange"):
    """Reorders the loops of each linalg.generic."""

    iterator_interchange = attribute(
        I64Array.where(
            "i64 dense array attribute whose value is non-negative",
            lambda loops: all(loop >= 0 for loop in loops),
        ),
        default=(),
        stored=False,
    )
    syntax = """
        target ['iterator_interchange' '=' iterator_interchange] attributes
        ':' functional(operands, results)
    """
    accepts = linalg.Generic

    def verify(self) -> None:
        order = self.iterator_interchange
        if sorted(order) != list(range(len(order))):
            found = ", ".join(map(str, order))
            raise self.error(f"expects iterator_interchange to be a permutation, found {found}")

    def apply_to(self, step: Step, target: linalg.Generic) -> Sequence[Entity]:
        order, rank = self.iterator_interchange, len(target.iterators)
        if not order:
            return [target]
        if len(order) != rank:
            raise step.fail(
                f'"iterator_interchange" has length ({len(order)}) different from the number of '
                f"loops in the target operation ({rank})"
            )
        if order_matters(target, order):
            step.promise("the result does not depend on the order of the interchanged loops")
        interchange(step.rewriter, target, order)
        return [target]
