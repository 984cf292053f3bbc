"""Ops that make params, and ops that report on params and payload."""

from __future__ import annotations

from transformd.interpreter.engine import (
    Handle,
    Matcher,
    OpHandle,
    Param,
    Step,
    TransformOp,
    produces,
    reads,
    reads_optional,
)
from transformd.ir.core import Diagnostic, Value
from transformd.ir.define import attribute, optional_attribute
from transformd.ir.define.kinds import AnyAttr, String


class ParamConstant(TransformOp, name="transform.param.constant", traits=(Matcher,)):
    """Makes a param of an attribute."""

    value = attribute(AnyAttr)
    param = produces(Param)
    syntax = "value attributes '->' type(param)"

    def apply(self, step: Step) -> None:
        step.bind(self.param, [self.value])


class EmitParamAsRemark(
    TransformOp, name="transform.debug.emit_param_as_remark", traits=(Matcher,)
):
    """Reports a param's values as a remark, at each anchor op or at itself."""

    param = reads(Param)
    anchor = reads_optional(OpHandle)
    message = optional_attribute(String)
    syntax = "param [',' message] ['at' anchor] attributes ':' type(param) [',' type(anchor)]"

    def apply(self, step: Step) -> None:
        values = ", ".join(map(str, step.params(self.param)))
        text = values if self.message is None else f"{self.message} {values}"
        for op in step.ops(self.anchor) if self.anchor else [self]:
            step.remark(text, op.location)


class EmitRemarkAt(TransformOp, name="transform.debug.emit_remark_at", traits=(Matcher,)):
    """Reports a message at each op or value of a handle."""

    at = reads(Handle)
    message = attribute(String)
    syntax = "at ',' message attributes ':' type(at)"

    def apply(self, step: Step) -> None:
        for entity in step.payload(self.at):
            remark = Diagnostic("remark", self.message, entity.location)
            if isinstance(entity, Value):
                note = f"value handle points to {_describe(entity)}"
                remark.notes.append(Diagnostic("note", note, entity.location))
            step.emit(remark)


def _describe(value: Value) -> str:
    block = value.block
    if value.op or not (block and block.region and block.region.op):
        return f"an op result #{value.index}"
    region = block.region
    return (
        f"a block argument #{value.index} in block #{region.blocks.index(block)} in region "
        f"#{list(block.region.op.regions).index(region)}"
    )
