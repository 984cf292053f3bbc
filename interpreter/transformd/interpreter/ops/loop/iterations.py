"""The ops that reshape sequential loops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.canonical.scf.parallel import inline_only_iteration
from transformd.interpreter.engine import EachOp, Entity, OpHandle, Step, consumes, produces
from transformd.interpreter.engine.handles import OpHandleType
from transformd.interpreter.ops.core.patterns import pattern_set
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.licm import is_loop
from transformd.interpreter.transforms.loops.coalescing import bands_under, coalesce
from transformd.interpreter.transforms.loops.jamming import unroll_and_jam
from transformd.interpreter.transforms.loops.parts import inline_if_short
from transformd.interpreter.transforms.loops.peeling import peel_first, peel_last
from transformd.interpreter.transforms.loops.unrolling import unroll
from transformd.ir.core import Operation
from transformd.ir.define import attribute
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import Boolean, Int64
from transformd.ir.dialects import scf
from transformd.ir.interfaces.loop_like import ForLoop

ForHandle = AnyType.where(
    "Transform IR handle to scf.for operations", lambda type: type is OpHandleType("scf.for")
)
FUNCTIONAL = "target attributes ':' functional(operands, results)"
WITHOUT_RESULTS = "target attributes ':' type(target)"

pattern_set(
    "scf.for_loop_canonicalization",
    "transforms.loops.simplification:RULES",
    "Decides affine.min and affine.max from loop bounds, and takes sizes from loop inits.",
)


@contextmanager
def failing_as(step: Step, message: str) -> Iterator[None]:
    """Turns a transform's refusal into a silenceable failure, with the reason as its help."""
    try:
        yield
    except CannotApply as reason:
        raise step.fail(message, str(reason)) from None


class _ByFactor(EachOp):
    target = consumes(OpHandle)
    factor = attribute(
        Int64.where("64-bit signless integer attribute whose value is positive", lambda n: n > 0)
    )
    syntax = WITHOUT_RESULTS

    def sequential(self, step: Step, target: Operation, verb: str) -> ForLoop:
        if not isinstance(target, ForLoop):
            raise step.fail(
                f"failed to {verb}, incorrect type of payload",
                f"'{target.name}' is neither an scf.for nor an affine.for",
            )
        return target


class Unroll(_ByFactor, name="transform.loop.unroll"):
    """Gives each loop `factor` copies of its body, and a second loop for what is left over."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        loop = self.sequential(step, target, "unroll")
        with failing_as(step, "failed to unroll"):
            if not unroll(step.rewriter, loop, self.factor):
                step.hint(
                    "factor-above-trip-count",
                    f"a loop runs fewer than {self.factor} times, so it was not unrolled",
                    "give the trip count as the factor to unroll it fully",
                )
        return ()


class Peel(EachOp, name="transform.loop.peel"):
    """Moves the partial last iteration of each loop, or its first one, to a loop of its own."""

    target = consumes(ForHandle)
    peel_front = attribute(Boolean, default=False)
    fail_if_already_divisible = attribute(Boolean, default=False)
    peeled_loop = produces(OpHandle)
    remainder_loop = produces(OpHandle)
    syntax = FUNCTIONAL

    def result_names(self) -> Sequence[str]:
        return "peeled_loop", "remainder_loop"

    def apply_to(self, step: Step, target: scf.For) -> Sequence[Entity]:
        peel, which = (peel_first, "first") if self.peel_front else (peel_last, "last")
        with failing_as(step, f"failed to peel the {which} iteration"):
            return [target, peel(step.rewriter, target)]


class UnrollAndJam(_ByFactor, name="transform.loop.unroll_and_jam"):
    """Unrolls each loop, and merges the copies of the loops inside it."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        loop = self.sequential(step, target, "unroll and jam")
        with failing_as(step, "failed to unroll and jam"):
            unroll_and_jam(step.rewriter, loop, self.factor)
        return ()


class Coalesce(EachOp, name="transform.loop.coalesce"):
    """Turns the perfect nest under each loop into one loop."""

    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = FUNCTIONAL

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        with failing_as(step, "failed to coalesce"):
            if not isinstance(target, ForLoop):
                raise CannotApply(f"'{target.name}' is neither an scf.for nor an affine.for")
            coalesce(step.rewriter, bands_under(target))
        return [target]


class PromoteIfOneIteration(EachOp, name="transform.loop.promote_if_one_iteration"):
    """Replaces each scf.for or scf.forall that runs once by its body."""

    target = consumes(OpHandle)
    syntax = WITHOUT_RESULTS

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        if not is_loop(target):
            raise step.wrong_kind(target)
        if isinstance(target, scf.For):
            inline_if_short(step.rewriter, target)
        elif isinstance(target, scf.Forall) and set(trip_counts(target)) <= {1}:
            inline_only_iteration(step.rewriter, target)
        elif not isinstance(target, scf.Forall):
            step.hint(
                "loop-not-promoted",
                f"'{target.name}' is never promoted, however often it runs",
                "canonicalization inlines an scf.parallel, and unrolling by 1 an affine.for",
            )
        return ()
