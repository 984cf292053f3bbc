"""The ops that spell a linalg op another way."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.generalization import generalize, interchange
from transformd.interpreter.transforms.loops.from_linalg import (
    convert_to_loops,
    indexes_only_buffers,
)
from transformd.interpreter.transforms.softmax import decompose_softmax
from transformd.interpreter.transforms.specialization import named_form, specialize
from transformd.interpreter.transforms.tiling import tiling_of
from transformd.ir.core import Operation
from transformd.ir.define import attribute
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects import linalg


class _Respelling(EachOp, traits=(StrictTracking,)):
    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' semi_functional(target, transformed)"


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
        ':' semi_functional(target, transformed)
    """
    accepts = linalg.Generic
    advice_on_kind = "`structured.generalize` turns a named op into a linalg.generic"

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
        interchange(step.rewriter, target, order)
        return [target]


class Specialize(_Respelling, name="transform.structured.specialize"):
    """Turns each linalg.generic into the named op that computes the same."""

    accepts = linalg.Structured

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity]:
        if not isinstance(target, linalg.Generic):
            return [target]
        named = named_form(target)
        return [specialize(step.rewriter, target, named)]


class DecomposeInterface(_Respelling, name="transform.structured.decompose_interface"):
    """Spells each linalg.softmax as simpler ops, and gives the last of them."""

    syntax = "target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        if not isinstance(target, linalg.Softmax):
            raise CannotApply(f"'{target.name}' is not made of simpler ops, as linalg.softmax is")
        return [decompose_softmax(step.rewriter, target)]


class ConvertToLoops(
    TransformOp, name="transform.structured.convert_to_loops", traits=(StrictTracking,)
):
    """Writes out each linalg op on buffers as scf.for loops, and gives all the loops."""

    target = consumes(OpHandle)
    loops = produces(OpHandle)
    syntax = DecomposeInterface.syntax

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        step.require_innermost_first(targets)
        step.bind(self.loops, [loop for op in targets for loop in self._convert(step, op)])

    def _convert(self, step: Step, op: Operation) -> Sequence[Operation]:
        if tiling_of(op) is None:
            raise step.fail("expected the payload to implement TilingInterface").note(
                "payload op", op.location
            )
        if not (isinstance(op, linalg.Structured) and indexes_only_buffers(op)):
            raise step.abort(
                "failed to apply", "only an op with indexing maps, on memrefs, can become loops"
            ).note("attempted to apply to this op", op.location)
        return convert_to_loops(step.rewriter, op)
