"""Ops that make params, and ops that report on params and payload."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis import dlti
from transformd.interpreter.engine import (
    EachOp,
    Handle,
    Matcher,
    Navigation,
    OpHandle,
    Param,
    Step,
    TransformOp,
    produces,
    reads,
    reads_optional,
)
from transformd.ir.core import Attribute, Diagnostic, Operation, StringAttr, TypeAttr, Value
from transformd.ir.define import attribute, optional_attribute
from transformd.ir.define.kinds import AnyAttr, AttrList, String
from transformd.ir.dialects.dlti import Queryable


class ParamConstant(TransformOp, name="transform.param.constant", traits=(Matcher,)):
    """Makes a param of an attribute."""

    value = attribute(AnyAttr)
    param = produces(Param)
    syntax = "value attributes '->' type(param)"

    def apply(self, step: Step) -> None:
        step.bind(self.param, [self.value])


class DltiQuery(EachOp, name="transform.dlti.query", traits=(Navigation,)):
    """Looks a path of keys up in the DLTI attribute nearest to each target."""

    target = reads(OpHandle)
    keys = attribute(AttrList)
    associated_attr = produces(Param)
    syntax = "keys 'at' target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Attribute]:
        keys = self.keys
        if not all(isinstance(key, StringAttr | TypeAttr) for key in keys):
            raise step.abort(
                f"'{self.name}' keys of wrong type: only StringAttr and TypeAttr are allowed"
            )
        scope = next(dlti.scopes(target), None)
        if not keys:
            reason, where = "no keys provided to attempt query with", target
        elif scope is None:
            reason, where = "no DLTI-queryable attrs on target op or any of its ancestors", target
        else:
            reached, depth = dlti.follow(scope.attribute, keys)
            if depth == len(keys):
                return [reached]
            reason, where = _dead_end(reached, keys, depth), scope.op
        note = Diagnostic("note", reason, where.location)
        step.emit(Diagnostic("error", "target op of failed DLTI query", target.location, [note]))
        raise step.fail(f"'{self.name}' op failed to apply", _advice(target, keys))


def _dead_end(reached: Attribute, keys: Sequence[Attribute], depth: int) -> str:
    if isinstance(reached, Queryable):
        return f"key {keys[depth]} has no DLTI-mapping per attr: {reached}"
    path = ",".join(map(str, keys[:depth]))
    return f"got non-DLTI-queryable attribute upon looking up keys [{path}] at op"


def _advice(target: Operation, keys: Sequence[Attribute]) -> str:
    scopes = list(dlti.scopes(target))
    if not scopes or not keys:
        return 'a query needs keys, and an attribute such as #dlti.map<"key" = 1> around its target'
    nearest, *shadowed = scopes
    reached, depth = dlti.follow(nearest.attribute, keys)
    place = f"under [{', '.join(map(str, keys[:depth]))}]" if depth else f"in '{nearest.name}'"
    if isinstance(reached, Queryable):
        advice = f"the keys {place} are: {', '.join(map(str, reached.mapping)) or 'none'}"
    else:
        advice = f"the value {place} is {reached}, which has no keys"
    for scope in shadowed:
        if dlti.follow(scope.attribute, keys).depth == len(keys):
            return (
                f"{advice}. '{scope.name}' on the '{scope.op.name}' at "
                f"{scope.op.location.position} holds this key, but '{nearest.name}' shadows it: "
                "only the nearest DLTI attribute is consulted"
            )
    return advice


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
