"""Ops that tidy, mark or check the payload in place, and so keep their handles valid."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    Navigation,
    OpHandle,
    Param,
    Step,
    StrictTracking,
    TransformOp,
    reads,
    reads_optional,
)
from transformd.interpreter.engine.declare import Cleanup
from transformd.interpreter.transforms.licm import hoist_loop_invariants, is_loop
from transformd.ir.core import UNIT, Attribute, InvalidIR, Operation
from transformd.ir.define import attribute, verify
from transformd.ir.define.kinds import String
from transformd.ir.rewrite.cse import eliminate_common_subexpressions
from transformd.ir.rewrite.dce import eliminate_dead_code


class _Cleanup(EachOp, traits=(StrictTracking, Cleanup)):
    target = reads(OpHandle)
    syntax = "'to' target attributes ':' type(target)"


class ApplyCse(_Cleanup, name="transform.apply_cse"):
    """Merges the equal ops inside each target."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        step.require_outside(target)
        eliminate_common_subexpressions(step.rewriter, target)
        return ()


class ApplyDce(_Cleanup, name="transform.apply_dce"):
    """Erases the unused ops inside each target that have no effect."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        step.require_outside(target)
        eliminate_dead_code(step.rewriter, target)
        return ()


class ApplyLicm(_Cleanup, name="transform.apply_licm"):
    """Moves out of each target loop the pure ops that do not depend on it."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        if not is_loop(target):
            raise step.wrong_kind(target, "`interface{LoopLikeInterface}` matches the loops")
        hoist_loop_invariants(step.rewriter, target)
        return ()


class Verify(EachOp, name="transform.verify", traits=(Navigation,)):
    """Ends the run if a target does not verify."""

    target = reads(OpHandle)
    syntax = "target attributes ':' type(target)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        try:
            verify(target)
        except InvalidIR as error:
            step.emit(error.diagnostic)
            raise step.abort("failed to verify payload op").note(
                "payload op", target.location
            ) from None
        return ()


class Annotate(TransformOp, name="transform.annotate"):
    """Sets an attribute on each target: to the param's one value, its own value, or `unit`."""

    target = reads(OpHandle)
    key = attribute(String, key="name")
    param = reads_optional(Param)
    syntax = "target key attributes ['=' param] ':' type(target) [',' type(param)]"

    def verify(self) -> None:
        if not self.key:
            raise self.error("expects a name that is not empty")

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        values: list[Attribute] = step.params(self.param) if self.param else [UNIT]
        if len(values) == 1:
            values *= len(targets)
        if len(values) != len(targets):
            raise step.fail(
                f"parameter and target have different payload lengths ({len(values)} vs "
                f"{len(targets)})",
                "give one value for all the targets, or one for each",
            )
        for op, value in zip(targets, values, strict=True):
            step.rewriter.set_attribute(op, self.key, value)
