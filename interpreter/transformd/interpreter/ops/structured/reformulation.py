"""Replacing an op by another way to compute the same thing."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.structured import is_elementwise
from transformd.interpreter.engine import (
    EachOp,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
)
from transformd.interpreter.legality.conditions import Condition, Verdict, refuted, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.ops.structured.promotion import OneForOne
from transformd.interpreter.transforms.downscaling import downscale
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.flattening import flatten
from transformd.interpreter.transforms.img2col import img2col
from transformd.interpreter.transforms.transposition import transpose_filter, transpose_matmul
from transformd.ir.core import I32, Operation
from transformd.ir.core.traits import GraphRegions, Isolated, NoTerminator
from transformd.ir.define import attribute, region
from transformd.ir.define.kinds import integer_enum
from transformd.ir.dialects import func, linalg

_SIDES = ("lhs", "rhs")


class _OnStructured(OneForOne, traits=(StrictTracking,)):
    accepts = linalg.Structured


class Decompose(_OnStructured, name="transform.structured.decompose"):
    """Turns each 2-D convolution or pooling over one row or column into a 1-D one."""

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation]:
        return [downscale(step.rewriter, target)]


class TransposeConv2D(_OnStructured, name="transform.structured.transpose_conv2d"):
    """Transposes the filter of each `nhwc_fhwc` convolution, to make it an `nhwc_hwcf` one."""

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation]:
        return [transpose_filter(step.rewriter, target)]


class TransposeMatmul(_OnStructured, name="transform.structured.transpose_matmul"):
    """Makes each matmul read one of its inputs from a transposed copy."""

    side = attribute(integer_enum(_SIDES, I32), default="lhs", key="inputToTranspose")
    syntax = "target ['<' ^side '>'] attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation]:
        try:
            return [transpose_matmul(step.rewriter, target, _SIDES.index(self.side))]
        except CannotApply as reason:
            raise Silenceable("not supported", target.location, str(reason)) from None


class FlattenElementwise(_OnStructured, name="transform.structured.flatten_elementwise"):
    """Collapses the loops of each elementwise op into one."""

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation]:
        if not is_elementwise(target):
            raise Silenceable("only elementwise flattening is supported", target.location, None)
        try:
            return [flatten(step.rewriter, target)]
        except CannotApply as reason:
            message = "attempted to flatten, but failed"
            raise Silenceable(message, target.location, str(reason)) from None


class ConvertConv2DToImg2Col(
    EachOp, name="transform.structured.convert_conv2d_to_img2col", traits=(StrictTracking,)
):
    """Turns each 2-D convolution into a copy of its windows, and a contraction."""

    accepts = linalg.Structured
    target = consumes(OpHandle)
    img2col_tensor = produces(OpHandle)
    transformed = produces(OpHandle)
    syntax = OneForOne.syntax

    def result_names(self) -> Sequence[str]:
        return "img2col_tensor", "transformed"

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation | None]:
        return img2col(step.rewriter, target)


class Replace(
    TransformOp,
    name="transform.structured.replace",
    traits=(Isolated, GraphRegions, NoTerminator, StrictTracking),
):
    """Replaces each target, which has no operands, by a copy of the one op in its body."""

    target = consumes(OpHandle)
    replacement = produces(OpHandle)
    body = region("one")
    syntax = "target attributes_with_keyword body ':' semi_functional(target, replacement)"

    def verify(self) -> None:
        ops = list(self.body.entry)
        if len(ops) != 1:
            raise self.error("expected one operation in block")
        if ops[0].operands:
            raise ops[0].error("expected replacement without operands")
        if ops[0].regions and Isolated not in ops[0].traits:
            raise ops[0].error("expect op that is isolated from above")

    def apply(self, step: Step) -> None:
        [model], rewriter, copies = self.body.entry, step.rewriter, []
        targets = [op for op in step.ops(self.target) if not self.contains(op)]
        step.require_innermost_first(targets)
        for op in targets:
            _require_replaceable(step, op, model)
        for op in targets:
            rewriter.set_before(op)
            copies.append(rewriter.clone(model))
            step.require(_ComputesTheSame(op, copies[-1]))
            rewriter.replace(op, copies[-1].results)
        step.bind(self.replacement, copies)


class _ComputesTheSame(Condition):
    """No analysis can decide this, so the two are run."""

    def __init__(self, op: Operation, replacement: Operation) -> None:
        super().__init__(op, "the replacement computes what its target did")
        self.replacement = replacement

    def decide(self, facts: Facts) -> Verdict:
        from transformd.interpreter.executor.replacements import compare_function, compare_ops

        old, new = self.op, self.replacement
        if isinstance(old, func.Func) and isinstance(new, func.Func):
            check = compare_function(old, new, facts.shapes)
        else:
            check = compare_ops([old], [new])
        if check.verdict == "different":
            self.kind = check.kind or self.kind
            return refuted(check.reason or "")
        return Verdict("tested") if check.verdict == "same" else unverified(check.reason)


def _require_replaceable(step: Step, op: Operation, model: Operation) -> None:
    if op.operands:
        raise step.abort("expected target without operands")
    if op.regions and Isolated not in op.traits:
        raise step.abort("expected target that is isolated from above")
    step.require_outside(op)
    if op.block is None:
        raise step.abort("cannot replace the top-level op")
    if len(op.results) != len(model.results):
        raise step.abort(
            f"expected the replacement to have as many results ({len(model.results)}) as the "
            f"target ({len(op.results)})"
        ).note("target op", op.location)
