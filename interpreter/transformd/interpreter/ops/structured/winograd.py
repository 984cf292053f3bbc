"""The ops that compute a convolution by Winograd's method."""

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
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.winograd.convolution import winograd_conv2d
from transformd.interpreter.transforms.winograd.decomposition import decompose_winograd
from transformd.ir.core import I32, Operation
from transformd.ir.define import attribute
from transformd.ir.define.kinds import integer_enum
from transformd.ir.dialects import linalg


class _OneForOne(EachOp, traits=(StrictTracking,)):
    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"


class WinogradConv2D(_OneForOne, name="transform.structured.winograd_conv2d"):
    """Spells each `nhwc_fhwc` convolution as Winograd transforms around a linalg.batch_matmul."""

    fmr = attribute(integer_enum(("F_2_3", "F_4_3", "F_2_5"), I32))
    accepts = linalg.Structured

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity | None]:
        if not isinstance(target, linalg.Windowed) or target.name != "linalg.conv_2d_nhwc_fhwc":
            raise step.fail(
                "this operation is not supported to convert to Winograd Conv2D",
                "it takes a linalg.conv_2d_nhwc_fhwc",
            )
        try:
            return [winograd_conv2d(step.rewriter, target, self.fmr).op]
        except CannotApply as reason:
            raise step.fail("apply Winograd Conv2D failed", str(reason)) from None


class DecomposeWinograd(_OneForOne, name="transform.structured.decompose_winograd_op"):
    """Spells each Winograd transform as loops of small matrix products."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        if not isinstance(target, linalg.Winograd):
            failure = step.fail(
                "this operation is not supported to decompose into other operations"
            )
            raise failure.note("target op", target.location)
        try:
            return [decompose_winograd(step.rewriter, target)]
        except CannotApply as reason:
            failure = step.fail("decompose Winograd operations failed", str(reason))
            raise failure.note("target op", target.location) from None
